//! Damages sound files at random, and loads them. No damage may panic.
//!
//! Each test first loads the undamaged files, because damage to a file that is refused anyway would reach
//! little of the loader. It then runs 150 seeded cases. With `FUZZ_SECONDS` set, it goes on for that long.

use std::{
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    effect::{
        diagnostic::SourceFile,
        source::{Manifest, SpannedName, Texture},
    },
    project::{Files, Folder, Loaded, PackedSources, Project},
};
use fastrand::Rng;
use serde_json::json;

use super::{kit::*, model_file_kit::*};

const WORDS: [&str; 40] = [
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    ",",
    ":",
    ";",
    "\"",
    "\n",
    "#",
    "@",
    "::",
    "/*",
    "//",
    "\\",
    "é",
    "\0",
    "-1",
    "0",
    "1e39",
    "4294967296",
    "NaN",
    "null",
    "[]",
    "{}",
    "\"\"",
    "#import ",
    "#ifdef A\n",
    "#endif\n",
    "#define_import_path ",
    "fn ",
    "struct ",
    "const ",
    " as ",
    "@location(",
    "->",
];

fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let offset = rng.usize(..=bytes.len());
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let word = offset - bytes[..offset].iter().rev().take_while(is_word).count()
        ..offset + bytes[offset..].iter().take_while(is_word).count();
    let (other, chosen) = (rng.usize(..=bytes.len()), WORDS[rng.usize(..WORDS.len())].as_bytes().to_vec());
    let near = |offset: usize, rng: &mut Rng| offset..(offset + rng.usize(..40)).min(bytes.len());
    let (range, new) = match rng.u8(..12) {
        0 => (offset..bytes.len(), Vec::new()),
        1 | 2 => (near(offset, rng), Vec::new()),
        3 => (offset..offset, bytes[near(other, rng)].to_vec()),
        4 => (offset..(offset + 1).min(bytes.len()), vec![rng.u8(..)]),
        5 | 6 => (offset..offset, chosen),
        7 | 8 => (word, bytes[other..].iter().take_while(is_word).copied().collect()),
        _ => (word, chosen),
    };
    bytes.splice(range, new);
}

/// `load` is given the files, of which one whose name ends in one of `endings` is damaged, and that one's path.
fn fuzz(files: &Files, endings: &[&str], mut load: impl FnMut(Files, &str)) {
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (end, mut panics) = (Instant::now() + Duration::from_secs(seconds), Vec::new());
    let targets: Vec<_> = files.keys().filter(|path| endings.iter().any(|ending| path.ends_with(ending))).collect();
    let cases = (0..).take_while(|seed| *seed < 150 || Instant::now() < end).inspect(|seed| {
        let mut rng = Rng::with_seed(*seed);
        let (path, mut files) = (targets[rng.usize(..targets.len())], files.clone());
        let mut bytes = files[path].to_vec();
        (0..rng.u8(1..4)).for_each(|_| damage(&mut bytes, &mut rng));
        files.insert(path.clone(), bytes.into());
        panics.extend(catch_unwind(AssertUnwindSafe(|| load(files, path))).is_err().then_some(*seed));
    });
    println!("{} cases of {endings:?}", cases.count());
    assert_eq!(panics, [0; 0], "these seeds panic");
}

fn in_memory(files: Files) -> Folder {
    Folder::in_memory("", Arc::new(files))
}

fn check(project: &Project) {
    assert!(project.check(true).iter().all(|one| !one.to_string().is_empty() && !one.hint.is_empty()));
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
    let folder = Folder::on_disk(Path::new("tests/samples/game/assets"));
    let files = folder.with_suffix("").map(|path| (path.to_owned(), folder.bytes(path).unwrap())).collect();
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
