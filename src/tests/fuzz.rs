//! Damages sound files at random, and loads them. No damage may panic.
//!
//! Each test runs 150 seeded cases. With `FUZZ_SECONDS` set, it goes on for that long.

use std::{
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::project::{Files, Folder, Project};
use fastrand::Rng;
use serde_json::json;

use super::kit::*;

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
    let at = rng.usize(..=bytes.len());
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let word =
        at - bytes[..at].iter().rev().take_while(is_word).count()..at + bytes[at..].iter().take_while(is_word).count();
    let (other, chosen) = (rng.usize(..=bytes.len()), WORDS[rng.usize(..WORDS.len())].as_bytes().to_vec());
    let near = |at: usize, rng: &mut Rng| at..(at + rng.usize(..40)).min(bytes.len());
    let (range, new) = match rng.u8(..12) {
        0 => (at..bytes.len(), Vec::new()),
        1 | 2 => (near(at, rng), Vec::new()),
        3 => (at..at, bytes[near(other, rng)].to_vec()),
        4 => (at..(at + 1).min(bytes.len()), vec![rng.u8(..)]),
        5 | 6 => (at..at, chosen),
        7 | 8 => (word, bytes[other..].iter().take_while(is_word).copied().collect()),
        _ => (word, chosen),
    };
    bytes.splice(range, new);
}

/// `load` is given the files, of which one whose name ends in one of `endings` is damaged, and that one's path.
fn fuzz(files: &Files, endings: &[&str], load: impl Fn(Files, &str)) {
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

fn check(files: Files, entry: Option<&str>) {
    let found = Project::new(Folder::in_memory("", Arc::new(files)), entry.map(str::to_owned)).check(true);
    assert!(found.iter().all(|one| !one.to_string().is_empty() && !one.hint.is_empty()));
}

fn files_of(fixture: &Fixture) -> Files {
    fixture.all_files().into_iter().map(|(path, bytes)| (path, bytes.into())).collect()
}

#[test]
fn fields_and_meshes() {
    let field = |name| json!({ "kind": "vector", "transform": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "strength": 1, "attenuation": 0, "texture": name, "sampling": "nearest" });
    let fields = merged(
        drawn(1, json!({ "kind": "mesh", "mesh": "a.obj" })),
        json!({ "forceFields": [field("a.fga"), field("a.vf")] }),
    );
    let fixture = Fixture::new(&module("#import forgeax_vfx::data::force_fields", "", ""), fields)
        .file("a.fga", format!("2,2,1,-1,-1,-1,1,1,1,\n{}", "0.5,1,-2,\n".repeat(4)))
        .file("a.vf", [&b"VF_V\x02\0\x01\0\x01\0"[..], &[0; 24]].concat())
        .file("a.obj", "o a\nv 0 0 0\nv 1 0 0 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1 -1/1/1\n");
    fuzz(&files_of(&fixture), &[".fga", ".vf", ".obj"], |files, _| check(files, Some("fx.vfx.json")));
}

#[test]
fn gltf_files() {
    let attributes = json!({ "attributes": { "POSITION": 0, "NORMAL": 1, "COLOR_0": 1 } });
    let fixture = Fixture::new(&spawning(""), drawn(1, json!({ "kind": "mesh", "mesh": "a.gltf" })))
        .file("a.gltf", super::source::gltf(attributes, json!({ "byteOffset": 0 })));
    fuzz(&files_of(&fixture), &[".gltf"], |files, _| check(files, Some("fx.vfx.json")));
}

#[test]
fn directives() {
    let shared = "#define_import_path own::things\n#import emberscope::noise::{curl_noise as curl}\n#ifdef FAST\nconst GAIN: f32 = 2.0;\n#else\nconst GAIN: f32 = 1.0;\n#endif
        // forgeax-vfx-default wind = vec3<f32>(1, 0, 0.5)\nstruct VfxParameters { wind: vec3<f32>, }";
    let head = "#define FAST\n#import own::things::{GAIN, VfxParameters}\n#import forgeax_vfx::data::noise
        // #vfx stage damp entry=slow domain=particle resources=particles:read-write dependsOn=update iterationBudget=2
        // #vfx stage again entry=slow domain=particle resources=particles:read dependsOn=damp iterationBudget=1
        fn slow(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) { p.velocity *= GAIN; }";
    let fixture = Fixture::new(&module(head, "", ""), burst(1)).file("things.wgsl", shared);
    fuzz(&files_of(&fixture), &[".wgsl"], |files, _| check(files, Some("fx.vfx.json")));
}

fn fuzz_preset(name: &str, ending: &str) {
    let loaded = Project::open(format!("preset:{name}").as_ref(), None).unwrap().load();
    fuzz(&loaded.files, &[ending], |files, _| check(files, loaded.entry.as_deref()));
}

#[test]
fn the_cooks_front() {
    fuzz_preset("embers", ".wgsl");
}

#[test]
fn effects_scenes_and_materials() {
    fuzz_preset("fireball", ".json");
}

#[test]
fn packs() {
    let folder = Folder::on_disk(Path::new("tests/samples/game/assets"));
    let files = folder.with_suffix("").map(|path| (path.to_owned(), folder.bytes(path).unwrap())).collect();
    fuzz(&files, &[".json", "tile.wgsl", "shell.wgsl", "band.wgsl"], |files, path| {
        let shader = path
            .strip_prefix("shaders/")
            .map(|name| format!("vfx/more.pack.json#effect/{}", name.replace(".wgsl", "")));
        check(files, shader.as_deref());
    });
}

#[test]
fn repros() {
    let (folder, sample) = (tempfile::tempdir().unwrap(), Path::new("tests/samples/version-1.vfxrepro"));
    let (path, whole) = (folder.path().join("a.vfxrepro"), fs::read(sample).unwrap());
    let repro = Project::open(sample, None).unwrap().load().show.unwrap().repro.unwrap();
    let files = [("a.vfxrepro", whole), ("repro.json", repro.manifest.to_text().into_bytes())];
    fuzz(&files.map(|(name, bytes)| (name.to_owned(), bytes.into())).into(), &[""], |files, damaged| {
        if damaged == "repro.json" {
            let file = crate::diagnostic::SourceFile::new(damaged, &String::from_utf8_lossy(&files[damaged]));
            return drop(crate::source::Manifest::parse(&file));
        }
        fs::write(&path, &files[damaged]).unwrap();
        Project::open(&path, None).unwrap().check(false);
    });
}
