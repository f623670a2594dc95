//! Opens the ForgeaX project in `tests/samples/game`, and looks at its effects.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    edit::{Address, Change, Documents},
    effect::{
        diagnostic::{Code, Diagnostic},
        source::RandomStream,
    },
    project::{CompiledScene, Files, Folder, PackedSources, Project},
    tools::capture::capture,
};
use glam::Vec3;
use serde_json::json;

use super::kit::*;

fn assets() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/game/assets")
}

/// The effect in the black scene of [`Fixture`], under these unsaved files.
fn staged(effect: &str, folder: &Folder, mut drafts: Files) -> Result<CompiledScene, Vec<Diagnostic>> {
    let scene =
        Fixture::new("", json!({})).players([json!({ "effect": format!("vfx/{effect}") })]).all_files().swap_remove(1);
    drafts.insert(scene.0.clone(), scene.1.into());
    Project::new(folder.with_overlay(drafts), Some(scene.0)).load().compiled
}

fn compile(effect: &str) -> CompiledScene {
    staged(effect, &Folder::on_disk(&assets()), Files::new()).unwrap_or_else(|errors| panic!("{}", errors[0]))
}

fn error(effect: &str) -> Diagnostic {
    staged(effect, &Folder::on_disk(&assets()), Files::new()).unwrap_err().swap_remove(0)
}

fn light(effect: &str) -> Light {
    let compiled = compile(effect);
    assert_eq!(compiled.warnings().next(), None);
    Light::of(&mut play(&CONTEXT, compiled, 1), SIZE)
}

#[test]
fn a_fault_in_a_folder_spoils_only_its_own_effect() {
    let project = Project::open(&assets(), None).unwrap();
    let entries = project.entries();
    assert_eq!(
        (entries.len(), &*entries[0], &*entries[14]),
        (15, "vfx/more.pack.json#effect/tile", "vfx/cut-short.pack.json")
    );
    let mut codes: Vec<_> = project.check(false).iter().map(|found| found.code.to_string()).collect();
    codes.sort();
    let faults = [
        "field-asset-missing",
        "material-shader-unusable",
        "pack-invalid",
        "source-invalid",
        "source-invalid",
        "source-version-unsupported",
    ];
    assert_eq!(codes, faults.map(|fault| format!("vfx-{fault}")));
    let broken = error("plain.pack.json#broken");
    assert_eq!(broken.detail("path").unwrap(), "emitters[0].capacity");
    assert!(broken.span.is_some_and(|span| span.file.text[span.line_range()].contains("\"capacity\": 0")));
}

#[test]
fn an_effect_of_a_pack_opens_by_any_of_its_names() {
    let mut project = Project::open(&assets().join("vfx/more.pack.json"), None).unwrap();
    assert!(project.load().compiled.unwrap_err()[0].hint.contains("`effect/band`"));
    let guid = uuid::Uuid::new_v5(&"5a3b1e00-0000-7000-8000-000000000002".parse().unwrap(), b"effect/band");
    for name in ["band", "effect/band", &guid.to_string().to_uppercase()] {
        project.choose(name).unwrap();
        assert_eq!(project.load().only_effect().unwrap().guid, guid);
    }
    assert!(project.choose("glow").is_err());
    assert_eq!(Project::open(&assets().join("looks/looks.pack.json"), None).unwrap().check(true), []);
}

#[test]
fn the_built_in_billboard_takes_its_look_from_a_packs_material() {
    let glow = light("plain.pack.json#glow");
    assert_close(glow.at(0.0, 0.0), [0.5, 2.0, 0.0], 0.03);
    assert_close(glow.at(0.43, 0.0), [0.5, 0.7, 0.0], 0.03);
    assert!(!glow.is_lit(0.8, 0.8));
    let picture = light("plain.pack.json#picture");
    assert_close(picture.at(-0.1, 0.1), Vec3::X, 0.01);
    assert_close(picture.at(-0.1, -0.1), Vec3::Z, 0.01);
}

#[test]
fn a_packs_strip_is_drawn_as_in_forgeax() {
    let beam = light("plain.pack.json#beam");
    assert_close(beam.at(0.5, 0.0), Vec3::ONE, 0.02);
    assert_eq!(beam.lit().iter().filter(|pixel| pixel.x == 95).count(), 12);
}

#[test]
fn a_packs_meshes_follow_the_forward_pass() {
    let wedge = light("plain.pack.json#wedge");
    assert_close(wedge.at(0.3, 0.3), Vec3::splat(0.214), 0.01);
    assert!(!wedge.is_lit(0.7, 0.7) && !wedge.is_lit(-0.3, 0.3));
    assert_close(light("plain.pack.json#pane").at(0.3, -0.3), Vec3::Z, 0.01);
    let mut behind = play(&CONTEXT, compile("plain.pack.json#pane"), 1);
    behind.set_camera(crate::effect::source::CameraChange { position: Some(Vec3::NEG_Z * 5.0), ..Default::default() });
    assert_eq!(Light::of(&mut behind, SIZE).sum(), Vec3::ZERO, "its back is culled");
}

#[test]
fn a_billboards_own_shader_gets_all_that_forgeax_gives_it() {
    let tile = light("more.pack.json#effect/tile");
    assert_close(tile.at(-0.9, 0.9), Vec3::X * 1.5, 0.01);
    assert_close(tile.at(0.9, -0.6), Vec3::splat(1.5), 0.01);
    assert!(!tile.is_lit(0.9, -0.9) && !tile.is_lit(1.1, 0.0));
}

#[test]
fn a_strips_own_shader_draws_in_spite_of_an_endless_loop() {
    let band = light("more.pack.json#effect/band");
    assert_close(band.at(0.9, 0.15), [1.0, 0.0, 1.0], 0.01);
    assert_eq!(band.lit().len(), 29 * 12);
    let pack = fs::read_to_string(assets().join("vfx/more.pack.json")).unwrap();
    for (kind, key) in [("trail", "\"historyLength\": 4"), ("ribbon", "\"stripKey\": \"alive-index\"")] {
        let pack = pack
            .replace("\"beam\"", &format!("\"{kind}\""))
            .replace("\"endpointField\": \"velocity\"", key)
            .replace("\"count\": 1", "\"count\": 2");
        let module = module("", "p.position.x = n * 0.5; p.velocity.x = 30.0;", "");
        let files = [("vfx/more.pack.json", pack), ("modules/still.vfx.wgsl", module)]
            .map(|(path, text)| (path.to_owned(), text.into_bytes().into()));
        let compiled = staged("more.pack.json#effect/band", &Folder::on_disk(&assets()), files.into()).unwrap();
        assert_close(Light::of(&mut play(&CONTEXT, compiled, 2), SIZE).at(1.25, 0.0), [1.0, 0.0, 1.0], 0.01);
    }
}

#[test]
fn a_meshs_own_shader_has_its_bindings_read_from_it() {
    let shell = light("more.pack.json#effect/shell");
    assert_close(shell.at(1.3, 0.3), Vec3::Y * 5.0, 0.02);
    assert!(!shell.is_lit(0.3, 0.3));
}

#[test]
fn a_broken_shader_falls_back_with_a_reason() {
    let compiled = compile("more.pack.json#effect/stale");
    let warning = compiled.warnings().next().unwrap();
    assert!(warning.message.contains("@location(10)") && warning.hint.contains("v2"), "{warning}");
    assert!(warning.span.as_ref().unwrap().file.name.ends_with("stale.wgsl"));
    assert_close(Light::of(&mut play(&CONTEXT, compiled, 1), SIZE).at(0.3, 0.3), Vec3::X, 0.01);

    let band = fs::read_to_string(assets().join("shaders/band.wgsl"))
        .unwrap()
        .replace("fs_main()", "fs_main(@location(2) uv: vec2f)");
    let drafts = [("shaders/band.wgsl".to_owned(), band.into_bytes().into())].into();
    let compiled = staged("more.pack.json#effect/band", &Folder::on_disk(&assets()), drafts).unwrap();
    assert!(compiled.warnings().any(|warning| warning.message.contains("@location(2)")));
    assert_close(Light::of(&mut play(&CONTEXT, compiled, 1), SIZE).at(0.5, 0.0), Vec3::ONE, 0.02);
}

#[test]
fn an_asset_of_a_build_script_can_be_mapped() {
    let velocity = |compiled| play(&CONTEXT, compiled, 1).particles().unwrap()[0].field("velocity")[0].truncate();
    assert_close(velocity(compile("more.pack.json#effect/breeze")), [2.0, 1.0, -0.5], 1e-4);
    let missing = error("more.pack.json#effect/storm");
    assert!(
        missing.message.contains("`field/storm` of the build script") && missing.message.contains("fields.pack.ts"),
        "{missing}"
    );
    let folder = Folder::on_disk(&assets());
    let mut documents = Documents::new(&folder);
    documents.map_guid(missing.detail("guid").unwrap().as_str().unwrap(), "builtin:vortex").unwrap();
    assert_eq!(documents.edited().collect::<Vec<_>>(), ["emberscope.project.json"]);
    let mapped = staged("more.pack.json#effect/storm", &folder, documents.drafts());
    assert_close(velocity(mapped.unwrap()), Vec3::Z, 1e-4);
}

#[test]
fn a_source_of_another_version_is_named_as_such() {
    let old = error("more.pack.json#effect/old");
    assert!(
        ["`schemaVersion`", "`back-to-front`", "`sprite_size`"].iter().all(|step| old.hint.contains(step)),
        "{old}"
    );
    assert!(!old.hint.contains("mesh_scale") && !old.hint.contains("beam"), "{old}");
    let only_code = Fixture::new(&spawning("p.size_rotation.x = 1.0;"), burst(1)).error();
    assert!(
        only_code.code == Code::SourceVersionUnsupported && !only_code.hint.contains("schemaVersion"),
        "{only_code}"
    );

    let later = [
        Fixture::new(&spawning(""), json!({ "pool": {} })).error(),
        Fixture::new(&module("#import forgeax_vfx::data::water_surface", "", ""), burst(1)).error(),
        Fixture::new(&spawning(""), drawn(1, billboard(json!({ "shading": "lit" })))).error(),
        Fixture::new(&spawning(""), json!({ "waterGridEmission": {} })).error(),
    ];
    later.iter().for_each(|error| assert!(error.message.contains("later addition"), "{error}"));
}

#[test]
fn an_edit_changes_only_its_own_bytes_of_a_pack() {
    let (compiled, mut documents) =
        (compile("more.pack.json#effect/band"), Documents::new(&Folder::on_disk(&assets())));
    let effect = Address { path: "vfx/more.pack.json".to_owned(), pointer: compiled.effects[0].pointer.clone() };
    let before = documents.text(&effect.path).unwrap();
    documents.modify("Change", &effect.below("emitters/0"), |emitter| emitter["capacity"] = 9.into()).unwrap();
    let (after, band) = (documents.text(&effect.path).unwrap(), before.find("effect/band").unwrap());
    assert_eq!(*after, before[..band].to_owned() + &before[band..].replacen("\"capacity\": 8", "\"capacity\": 9", 1));
    documents.change(&effect, 0, &Change::DuplicateEmitter).unwrap();
    let edited = staged("more.pack.json#effect/band", &documents.folder(), documents.drafts());
    assert_eq!(edited.unwrap().effects[0].emitters.len(), 2);
}

#[test]
fn a_repro_holds_all_that_a_packs_effect_needs() {
    let project = Project::open(&assets().join("vfx/more.pack.json#effect/tile"), None).unwrap();
    let (mut session, folder) = (play(&CONTEXT, project.load().compiled.unwrap(), 3), tempfile::tempdir().unwrap());
    let path = folder.path().join("tile.vfxrepro");
    fs::write(&path, capture(&mut session, SIZE, "").unwrap().to_bytes()).unwrap();
    let again = Project::open(&path, None).unwrap().load().compiled.unwrap();
    assert_eq!((again.warnings().count(), again.scene.random.stream), (0, Some(RandomStream::Forgeax)));
    let unpacked = crate::tools::capture::unpack(&again, &folder.path().join("files"), &Default::default()).unwrap();
    let scene = Project::open(&unpacked, None).unwrap().load().compiled.unwrap();
    assert_eq!(scene.effects[0].fingerprint, session.compiled_scene().effects[0].fingerprint);
    assert!(Light::of(&mut play(&CONTEXT, again, 3), SIZE) == Light::of(&mut session, SIZE));
}

#[test]
fn the_forgeax_stream_gives_that_engines_numbers() {
    let table: [([u32; 4], f32); 6] = [
        ([0, 0, 0, 0], 0.0),
        ([0, 1, 0, 0], 0.088_370_87),
        ([42, 1, 0, 1], 0.965_634_05),
        ([42, 7, 3, 2], 0.312_585_6),
        ([12_345, 65_535, 1000, 17], 0.230_439_53),
        ([u32::MAX, u32::MAX, 1, 3], 0.630_461_9),
    ];
    let calls = table.iter().enumerate().map(|(index, ([a, b, c, d], _))| {
        format!("if n == {index}.0 {{ p.position.x = vfx_random_words({a}u, {b}u, {c}u, {d}u); }}")
    });
    let fixture = Fixture::new(
        &module("#import forgeax_vfx::prelude::vfx_random_words", &calls.collect::<String>(), ""),
        burst(6),
    );
    assert_ne!(fixture.field(1, "position")[0].x, 0.0);
    let drawn = fixture.scene(json!({ "random": "forgeax" })).field(1, "position");
    table.iter().zip(drawn).for_each(|((_, want), got)| assert_near(got.x, *want, 2e-7));
}

#[test]
fn a_shader_with_unusual_declarations_draws() {
    let shader = "#define_import_path game::tile\n#import game::help::{glow}\ndiagnostic(off, derivative_uniformity);
        @vertex fn vs_main(@builtin(vertex_index) at: u32) -> @builtin(position) vec4f { return vec4(f32(at % 2u) * 4.0 - 1.0, f32(at == 2u) * 4.0 - 1.0, 0.5, 1.0) * f32(at < 3u); }
        @fragment fn fs_main() -> @location(0) vec4f {\n#if SOFT == true\nreturn vec4(0.0);\n#else\nreturn vec4(material.glow * glow());\n#endif\n}";
    let pack = fs::read_to_string(assets().join("looks/looks.pack.json")).unwrap().replace("gain2", "glow");
    let files = [
        ("looks/looks.pack.json", &*pack),
        ("shaders/tile.wgsl", shader),
        ("help.wgsl", "#define_import_path game::help\nfn glow() -> f32 { return 0.5; }"),
    ];
    let files = files.map(|(path, text)| (path.to_owned(), text.as_bytes().into()));
    let compiled = staged("more.pack.json#effect/tile", &Folder::on_disk(&assets()), files.into()).unwrap();
    assert_eq!(compiled.warnings().next(), None);
    assert_close(Light::of(&mut play(&CONTEXT, compiled, 1), SIZE).at(0.0, 0.0), Vec3::splat(1.5), 0.01);
}

#[test]
fn a_shaders_entry_points_can_pass_pointers_to_parts_of_variables() {
    let shader = "#define_import_path game::tile
        requires unrestricted_pointer_parameters;
        var<private> shades: array<vec4f, 2>;
        fn fill(color: ptr<private, vec4f>) { *color = vec4(0.75); }
        fn stretch(x: ptr<function, f32>) { *x = *x * 4.0 - 1.0; }
        @vertex fn vs_main(@builtin(vertex_index) at: u32) -> @builtin(position) vec4f {
            var corner = array(f32(at % 2u), f32(at == 2u));
            stretch(&corner[0]);
            stretch(&corner[1]);
            return vec4(corner[0], corner[1], 0.5, 1.0) * f32(at < 3u);
        }
        @fragment fn fs_main() -> @location(0) vec4f { fill(&shades[1]); return shades[1]; }";
    let files = [("shaders/tile.wgsl".to_owned(), shader.as_bytes().into())];
    let compiled = staged("more.pack.json#effect/tile", &Folder::on_disk(&assets()), files.into()).unwrap();
    assert_eq!(compiled.warnings().next(), None);
    assert_close(Light::of(&mut play(&CONTEXT, compiled, 1), SIZE).at(0.0, 0.0), Vec3::splat(0.75), 0.01);
}

#[test]
fn a_repro_includes_a_pack_outside_the_root() {
    let (folder, pack) = (tempfile::tempdir().unwrap(), assets().join("vfx/plain.pack.json"));
    let root = folder.path().join("scenes");
    let fixture = Fixture::new(&spawning(""), burst(1)).file("still.vfx.wgsl", spawning(""));
    fs::copy(&pack, folder.path().join("plain.pack.json")).unwrap();
    for named in ["../plain.pack.json", pack.to_str().unwrap()] {
        fixture.clone().players([json!({ "effect": format!("{named}#beam") })]).write_to(&root);
        let project = Project::open(&root, None).unwrap();
        assert_eq!(project.check(false).iter().find(|found| found.is_error()), None);
        let compiled = project.load().compiled.unwrap();
        let packed = PackedSources::new(&compiled).unwrap();
        let alone = Project::new(Folder::in_memory("", packed.files.into()), Some(packed.entry)).load();
        assert_eq!(alone.only_effect().unwrap().fingerprint, compiled.effects[0].fingerprint);
    }
}
