//! naga can write every kernel and every preset's shaders in Metal's language and in DirectX's.
//!
//! `HLSL_FOLDER=DIR` keeps the HLSL, in a file named `NUMBER.ENTRY.PROFILE.hlsl` for each entry point, for DXC to compile.

use std::{collections::BTreeSet, fs, path::Path};

use naga::{
    ShaderStage,
    back::{hlsl, msl},
    valid::{Capabilities, ValidationFlags, Validator},
};
use rayon::prelude::*;

use super::kit::*;
use crate::{
    effect::cook::{TickFeatures, engine_shader, on_compiler_threads},
    engine::gpu::{ShaderLog, Tuning},
    project::{Project, paths::with_slashes, presets},
    session::GpuContext,
};

/// Returns the shaders that a graphics card would build for the presets, with their labels.
fn preset_shaders() -> Vec<(String, naga::Module)> {
    let log = ShaderLog::default();
    let context = GpuContext::new(&CONTEXT.gpu().with_tuning(Tuning::GPU).with_shader_log(&log));
    // The scenes are kept, so that they share the pipelines that they have in common.
    let scenes = presets::ALL.map(|(name, _)| {
        let compiled = Project::open(format!("preset:{name}").as_ref(), None).unwrap().load().compiled.unwrap();
        context.prepare_to_draw(compiled).unwrap()
    });
    context.renderer_cache().prepare_gather_pipeline().unwrap();
    let mut shaders = std::mem::take(&mut *log.lock().unwrap());
    // A tick kernel has other parts on a graphics card than on a software driver.
    let program = &scenes[0].compiled_scene().effects[0].emitters[0].program;
    for finishes_small_pools in [false, true] {
        let features = TickFeatures {
            spawns_children: false,
            raises_events: false,
            has_strip_lanes: false,
            can_leap: program.can_repeat_ticks(),
            finishes_small_pools,
            has_fixed_numbers: !finishes_small_pools,
        };
        shaders.push(("tick".to_owned(), program.shader.specialized(features)));
    }
    shaders
}

/// Returns the path of each shader file, with the names of the entry points in it.
fn entry_points_by_file() -> Vec<(String, Vec<String>)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    let files = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let with_entry_points = |file: walkdir::DirEntry| {
        let text = fs::read_to_string(file.path()).unwrap();
        let starts = ["\n@compute", "\n@vertex", "\n@fragment"].into_iter().flat_map(|stage| text.split(stage).skip(1));
        let names = starts.map(|rest| rest.split_once("fn ").unwrap().1.split('(').next().unwrap().to_owned());
        (with_slashes(file.path().strip_prefix(&root).unwrap()).unwrap(), names.collect())
    };
    files.map(with_entry_points).collect()
}

/// Translates all the entry points of a module, for the oldest language versions that wgpu chooses.
fn translate(number: usize, label: &str, module: &naga::Module) {
    // wgpu has validated the modules that it was given, so this only gathers the types that the writers need.
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(module).expect(label);

    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (_, translation) = msl::write_string(module, &info, &options, &Default::default()).expect(label);
    assert!(translation.entry_point_names.iter().all(Result::is_ok), "{label}: {:?}", translation.entry_point_names);

    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let mut text = String::new();
    let reflection =
        hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, &info, None).expect(label);
    for (entry, name) in module.entry_points.iter().zip(reflection.entry_point_names) {
        let name = name.expect(label);
        let profile = match entry.stage {
            ShaderStage::Vertex => "vs_6_0",
            ShaderStage::Fragment => "ps_6_0",
            _ => "cs_6_0",
        };
        if let Some(folder) = std::env::var_os("HLSL_FOLDER") {
            fs::write(Path::new(&folder).join(format!("{number}.{name}.{profile}.hlsl")), &text).unwrap();
        }
    }
}

#[test]
fn every_kernel_and_preset_translates_to_msl_and_hlsl() {
    let mut shaders = preset_shaders();
    let labels: BTreeSet<_> = shaders.iter().map(|(label, _)| label.clone()).collect();
    let entry_points = shaders.iter().flat_map(|(_, module)| &module.entry_points);
    let built: BTreeSet<_> = entry_points.map(|entry| entry.name.clone()).collect();
    for (path, names) in entry_points_by_file() {
        // What no preset needs must be whole by itself. Files that are joined to an author's code are not.
        if !labels.contains(&path) && !names.iter().all(|name| built.contains(name)) {
            let defines: &[&str] =
                if path.ends_with("occlusion.wgsl") { &["MESH", "NEEDS_WORLD_POSITION"] } else { &[] };
            shaders.push((path.clone(), engine_shader(&path, defines)));
        }
    }
    on_compiler_threads(|| {
        shaders.par_iter().enumerate().for_each(|(number, (label, module))| translate(number, label, module));
    });
}
