//! Damages sound files at random, and loads them. No damage may panic.
//!
//! Each test first loads the undamaged files, because damage to a file that is refused anyway would reach
//! little of the loader. It then runs a few seeded cases. With `FUZZ_SECONDS` set, it goes on for that long, and
//! `FUZZ_SEED` sets the first seed.

mod damage;
mod tour;

use std::{
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, SourceFile},
        source::{GameSnapshot, Manifest, SpannedName, Texture},
    },
    project::{Files, Folder, Loaded, PackedSources, Project},
    tools::capture::GameComparison,
};
use fastrand::Rng;
use serde_json::json;

use self::damage::{damage_bytes, damage_value};
use super::{game_snapshots, kit::*, model_file_kit::*};

/// The seeds of a fuzzer: the first `count`, and with `FUZZ_SECONDS` as many more as fit into that time. They start at
/// `FUZZ_SEED`, or at 0.
pub fn seeds(count: u64) -> impl Iterator<Item = u64> {
    let setting = |name| std::env::var(name).map_or(0, |number| number.parse().unwrap());
    let (first, end) = (setting("FUZZ_SEED"), Instant::now() + Duration::from_secs(setting("FUZZ_SECONDS")));
    (first..).take_while(move |seed| *seed < first + count || Instant::now() < end)
}

/// `load` is given the files, of which one whose name ends in one of `endings` is damaged, and that one's path.
fn fuzz(files: &Files, endings: &[&str], load: impl FnMut(Files, &str)) {
    fuzz_with(60, &[damage_bytes, damage_value], files, endings, load);
}

/// Like [`fuzz`], for `count` cases that each have one of these kinds of damage.
fn fuzz_with(
    count: u64,
    damages: &[fn(&mut Vec<u8>, &mut Rng)],
    files: &Files,
    endings: &[&str],
    mut load: impl FnMut(Files, &str),
) {
    let mut panics = Vec::new();
    let targets: Vec<_> = files.keys().filter(|path| endings.iter().any(|ending| path.ends_with(ending))).collect();
    let cases = seeds(count).inspect(|seed| {
        let mut rng = Rng::with_seed(*seed);
        let (path, mut files) = (targets[rng.usize(..targets.len())], files.clone());
        let (mut bytes, damage) = (files[path].to_vec(), damages[rng.usize(..damages.len())]);
        (0..rng.u8(1..4)).for_each(|_| damage(&mut bytes, &mut rng));
        files.insert(path.clone(), bytes[..].into());
        if catch_unwind(AssertUnwindSafe(|| load(files, path))).is_err() {
            println!("Seed {seed} has made this of {path}:\n{:.4000}", String::from_utf8_lossy(&bytes));
            panics.push(*seed);
        }
    });
    println!("{} cases of {endings:?}", cases.count());
    assert_eq!(panics, [0; 0], "these seeds panic");
}

/// Fails if a problem is Emberscope's own fault, or does not say what to do.
#[track_caller]
pub fn assert_is_users_mistake(problem: &Diagnostic) {
    assert!(![Code::InternalError, Code::GpuFailed].contains(&problem.code), "{problem}");
    assert!(!problem.to_string().is_empty() && !problem.hint.is_empty(), "{problem:?}");
}

/// Reads all files of a folder in `tests/samples`.
pub fn sample_files(folder: &str) -> Files {
    let folder = Folder::on_disk(&Path::new("tests/samples").join(folder));
    folder.with_suffix("").map(|path| (path.to_owned(), folder.bytes(path).unwrap())).collect()
}

fn in_memory(files: Files) -> Folder {
    Folder::in_memory("", Arc::new(files))
}

fn check(project: &Project) {
    project.check(true).iter().for_each(assert_is_users_mistake);
}

/// Returns the project and its first load.
#[track_caller]
fn assert_loads(files: &Files, entry: &str) -> (Project, Loaded) {
    let project = Project::new(in_memory(files.clone()), Some(entry.to_owned()));
    let loaded = project.load();
    assert_eq!(loaded.compiled.as_ref().err(), None, "the undamaged {entry} does not load");
    (project, loaded)
}

/// Each damaged project is a reload of the sound one, which cooks again only what the damage has touched.
fn fuzz_project(files: &Files, entry: &str, endings: &[&str]) {
    let (mut project, sound) = assert_loads(files, entry);
    for ending in endings {
        assert!(sound.files.keys().any(|path| path.ends_with(ending)), "{entry} reads no {ending} file");
    }
    fuzz(files, endings, |files, _| {
        project.replace_folder(in_memory(files));
        check(&project);
    });
}

fn files_of(fixture: &Fixture) -> Files {
    fixture.all_files().into_iter().map(|(path, bytes)| (path, bytes.into())).collect()
}

#[test]
fn damaged_geometry_files_never_panic() {
    let field = |name| json!({ "kind": "vector", "transform": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "strength": 1, "attenuation": 0, "texture": name, "sampling": "nearest" });
    let fields = merged(
        drawn(1, json!({ "kind": "mesh", "mesh": "a.obj" })),
        json!({ "forceFields": [field("a.fga"), field("a.vf")] }),
    );
    let fixture = Fixture::new(&module("#import forgeax_vfx::data::force_fields", "", ""), fields)
        .file("a.fga", format!("2,2,1,-1,-1,-1,1,1,1,\n{}", "0.5,1,-2,\n".repeat(4)))
        .file("a.vf", [&b"VF_V\x02\0\x01\0\x01\0"[..], &[0; 24]].concat())
        .file("a.obj", "o a\nv 0 0 0\nv 1 0 0 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1 -1/1/1\n");
    fuzz_project(&files_of(&fixture), "fx.vfx.json", &[".fga", ".vf", ".obj"]);
}

#[test]
fn damaged_gltf_files_never_panic() {
    let attributes = json!({ "attributes": { "POSITION": 0, "NORMAL": 1, "COLOR_0": 1 } });
    let fixture = Fixture::new(&spawning(""), drawn(1, json!({ "kind": "mesh", "mesh": "a.gltf" })))
        .file("a.gltf", super::source::gltf(attributes, json!({ "byteOffset": 0 })));
    fuzz_project(&files_of(&fixture), "fx.vfx.json", &[".gltf"]);
}

#[test]
fn damaged_models_never_panic() {
    let (rigged, textured) = (GltfFile::rigged(), GltfFile::textured("t.png", json!({})));
    let [text_fbx, binary_fbx] = FbxFile::character("t.png", Some(&png([9; 4]))).both_encodings();
    for (name, bytes) in [
        ("m.gltf", rigged.to_text().into_bytes()),
        ("m.gltf", textured.to_text().into_bytes()),
        ("m.glb", GltfFile::compressed().to_glb()),
        ("m.fbx", text_fbx),
        ("m.fbx", binary_fbx),
    ] {
        let files = files_of(&scene_with(name, bytes).players([]).file("t.png", png([9; 4])));
        assert_loads(&files, "test.scene.json");
        fuzz(&files, &[name], |files, _| {
            let project = Project::new(Folder::in_memory("", Arc::new(files)), Some("test.scene.json".into()));
            let Ok(compiled) = project.load().compiled else { return };
            let model = &compiled.models[0].model;
            drop(positions(model, (!model.clips.is_empty()).then_some(0.5)));
            drop(PackedSources::new(&compiled));
        });
    }
}

#[test]
fn damaged_images_never_panic() {
    for (name, bytes) in super::image_kit::all_files() {
        let file = SpannedName { name: name.to_owned(), span: SourceFile::new("m.material.json", "").span(0..0) };
        let files = Files::from([(name.to_owned(), bytes.into())]);
        Texture::decode(&files[name], &file, None, None).unwrap();
        // A header has many fields of one byte, and each of them is given its largest value.
        for offset in 0..files[name].len().min(200) {
            let damaged = [&files[name][..offset], &[0xff], &files[name][offset + 1..]].concat();
            drop(Texture::decode(&damaged.into(), &file, None, None));
        }
        fuzz(&files, &[name], |files, path| drop(Texture::decode(&files[path], &file, None, None)));
    }
}

#[test]
fn damaged_directives_never_panic() {
    let shared = "#define_import_path own::things\n#import emberscope::noise::{curl_noise as curl}\n#ifdef FAST\nconst GAIN: f32 = 2.0;\n#else\nconst GAIN: f32 = 1.0;\n#endif
        // forgeax-vfx-default wind = vec3<f32>(1, 0, 0.5)\nstruct VfxParameters { wind: vec3<f32>, }";
    let head = "#define FAST\n#import own::things::{GAIN, VfxParameters}\n#import forgeax_vfx::data::noise
        // #vfx stage damp entry=slow domain=particle resources=particles:read-write dependsOn=update iterationBudget=2
        // #vfx stage again entry=slow domain=particle resources=particles:read dependsOn=damp iterationBudget=1
        fn slow(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) { p.velocity *= GAIN; }";
    let fixture = Fixture::new(&module(head, "", ""), burst(1)).file("things.wgsl", shared);
    fuzz_project(&files_of(&fixture), "fx.vfx.json", &[".wgsl"]);
}

fn fuzz_preset(name: &str, ending: &str) {
    let loaded = Project::open(format!("preset:{name}").as_ref(), None).unwrap().load();
    fuzz_project(&loaded.files, loaded.entry.as_deref().unwrap(), &[ending]);
}

#[test]
fn damaged_wgsl_never_panics() {
    fuzz_preset("embers", ".wgsl");
}

#[test]
fn damaged_json_never_panics() {
    fuzz_preset("fireball", ".json");
}

#[test]
fn damaged_packs_never_panic() {
    let files = sample_files("game/assets");
    for name in ["tile", "shell", "band"] {
        let read = assert_loads(&files, &format!("vfx/more.pack.json#effect/{name}")).1.files;
        assert!(read.contains_key(&format!("shaders/{name}.wgsl")) && read.contains_key("looks/looks.pack.json"));
    }
    fuzz(&files, &[".json", "tile.wgsl", "shell.wgsl", "band.wgsl"], |files, path| {
        let shader = path
            .strip_prefix("shaders/")
            .map(|name| format!("vfx/more.pack.json#effect/{}", name.replace(".wgsl", "")));
        check(&Project::new(in_memory(files), shader));
    });
}

#[test]
fn damaged_repros_never_panic() {
    let (folder, sample) = (tempfile::tempdir().unwrap(), Path::new("tests/samples/version-1.vfxrepro"));
    let (path, whole) = (folder.path().join("a.vfxrepro"), fs::read(sample).unwrap());
    let repro = Project::open(sample, None).unwrap().load().compiled.unwrap().repro.unwrap();
    let manifest = repro.manifest.to_text();
    assert!(Manifest::parse(&SourceFile::new("repro.json", &manifest)).is_ok());
    let files = [("a.vfxrepro", whole), ("repro.json", manifest.into_bytes())];
    fuzz(&files.map(|(name, bytes)| (name.to_owned(), bytes.into())).into(), &[""], |files, damaged| {
        if damaged == "repro.json" {
            let file = SourceFile::new(damaged, &String::from_utf8_lossy(&files[damaged]));
            return drop(Manifest::parse(&file));
        }
        fs::write(&path, &files[damaged]).unwrap();
        Project::open(&path, None).unwrap().check(false);
    });
}

#[test]
fn damaged_game_snapshots_never_panic() {
    let (mut project, player) = (game_snapshots::game(64).project("test.scene.json"), game_snapshots::player());
    let saved = [("plain.json", format!("{player:#}")), ("quoted.log", format!("[vfx] {}", json!(player.to_string())))];
    let mut compare = |bytes: &[u8]| {
        project.open_snapshot(Arc::new(GameSnapshot::parse(&GameSnapshot::decode("saved", bytes))?))?;
        let compiled = project.load().compiled.map_err(Diagnostic::first)?;
        Ok(compiled.game_moment.as_ref().map(|moment| GameComparison::at_moment(moment, &compiled)))
    };
    assert!(saved.iter().all(|(_, text)| matches!(compare(text.as_bytes()), Ok(Some(_)))));
    fuzz(&saved.map(|(name, text)| (name.to_owned(), text.into_bytes().into())).into(), &[""], |files, path| {
        compare(&files[path]).err().iter().for_each(assert_is_users_mistake);
    });
}
