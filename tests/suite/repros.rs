//! Repros and `diff`, through the command line.

use std::{
    fs,
    io::{Cursor, Read, Write},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{fixture::*, shell::Shell};

const VERSION_1: &[u8] = include_bytes!("../samples/version-1.vfxrepro");

type Entries = Vec<(String, Vec<u8>)>;

pub fn entries(repro: &[u8]) -> Entries {
    let mut zip = ZipArchive::new(Cursor::new(repro)).unwrap();
    let each = (0..zip.len()).map(|at| {
        let (mut entry, mut bytes) = (zip.by_index(at).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name().unwrap().into_owned(), bytes)
    });
    each.collect()
}

pub fn zipped(entries: Entries) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name, SimpleFileOptions::DEFAULT).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn with_manifest(repro: &[u8], fields: Value) -> Vec<u8> {
    let mut entries = entries(repro);
    entries[0].1 = merged(serde_json::from_slice(&entries[0].1).unwrap(), fields).to_string().into_bytes();
    zipped(entries)
}

/// A folder that holds nothing but `a.vfxrepro`.
pub fn elsewhere(repro: &[u8]) -> Shell {
    let shell = Shell(TempDir::new().unwrap());
    fs::write(shell.0.path().join("a.vfxrepro"), repro).unwrap();
    shell
}

fn captured(shell: &Shell) -> Vec<u8> {
    shell.run("capture test.scene.json --tick 90 --size 96x72 --note look -o a.vfxrepro", 0);
    fs::read(shell.0.path().join("a.vfxrepro")).unwrap()
}

#[test]
fn a_repro_is_independent_of_the_original_folders() {
    let library = TempDir::new().unwrap();
    let texture = library.path().join("dot.png");
    image::RgbImage::from_pixel(2, 2, [255, 0, 0].into()).save(&texture).unwrap();
    let fixture = busy(0.1)
        .emitter("dots", &spawning("p.sprite_size = vec2(0.5);"), drawn(1, billboard(json!({ "material": "dot" }))))
        .material("dot", json!({ "texture": texture }))
        .file("private.txt", "not part of the effect");
    let shell = Shell::with(&fixture);
    let (repro, hash) = (captured(&shell), shell.json("inspect test.scene.json --tick 90", 0)["stateHash"].take());
    for (name, bytes) in entries(&repro) {
        let text = format!("{name} {}", String::from_utf8_lossy(&bytes));
        let folders = [shell.0.path(), library.path()].map(|folder| folder.file_name().unwrap().to_str().unwrap());
        assert!(!folders.into_iter().chain(["private"]).any(|word| text.contains(word)), "{name} tells too much");
    }
    drop((shell, library));

    let shell = elsewhere(&repro);
    let replayed = shell.json("replay a.vfxrepro", 0);
    assert_eq!((&replayed["stateHash"], &replayed["replay"]["check"]), (&hash, &json!("hash")));
    let scene = shell.run("unpack a.vfxrepro opened", 0).0;
    assert_eq!(shell.json(&format!("inspect {} --tick 90", scene.trim()), 0)["stateHash"], hash);
    fs::write(shell.0.path().join("opened/e.vfx.wgsl"), "mine").unwrap();
    shell.run("unpack a.vfxrepro opened", 1);
    assert_eq!(fs::read(shell.0.path().join("opened/e.vfx.wgsl")).unwrap(), b"mine");
}

#[test]
fn unpacking_inside_the_project_leaves_the_original_playing_the_same() {
    let fixture = Fixture::new(&module("#import paint::red", "p.color.x = red();", ""), burst(1));
    let shell =
        Shell::with(&fixture.file("lib/paint.wgsl", "#define_import_path paint\nfn red() -> f32 { return 0.5; }"));
    captured(&shell);
    shell.run("unpack a.vfxrepro copy", 0);
    shell.run("diff test.scene.json copy/repro.scene.json --ticks 2", 0);
}

#[test]
fn another_adapter_is_judged_by_tolerances_which_a_changed_effect_fails() {
    let repro = captured(&Shell::with(&busy(0.1)));
    let (message, wrong_hash) = ("the state hash differs", json!({ "stateHash": "other" }));
    assert!(elsewhere(&with_manifest(&repro, wrong_hash.clone())).run("replay a.vfxrepro", 1).1.contains(message));

    let adapter = json!({ "adapter": { "name": "Another GPU", "backend": "vulkan", "driver": "1" } });
    let foreign = with_manifest(&repro, merged(wrong_hash, adapter));
    let said = elsewhere(&foreign).run("replay a.vfxrepro", 0).1;
    assert!(said.contains("within tolerances") && said.contains("Another GPU"), "{said}");

    let mut changed = entries(&foreign);
    let module = changed.iter_mut().find(|(name, _)| name == "project/e.vfx.wgsl").unwrap();
    module.1 = String::from_utf8_lossy(&module.1).replace("- 0.1;", "- 0.15;").into_bytes();
    assert!(elsewhere(&zipped(changed)).run("replay a.vfxrepro", 1).1.contains("is distributed differently"));
}

#[test]
fn the_sample_of_version_1_opens_at_its_moment() {
    let replayed = elsewhere(VERSION_1).json("replay a.vfxrepro", 0);
    let manifest: Value = serde_json::from_slice(&entries(VERSION_1)[0].1).unwrap();
    assert!(manifest["reproVersion"] == 1 && manifest["inputs"].as_array().unwrap().len() > 1);
    assert_eq!(
        replayed["players"][0]["emitters"][0]["counters"],
        manifest["snapshot"]["players"][0]["emitters"][0]["counters"]
    );
}

#[test]
fn a_program_that_is_cooked_from_a_repro_has_its_files() {
    let shell = elsewhere(VERSION_1);
    shell.run("cook a.vfxrepro -o a.vfxprogram", 0);
    assert_eq!(shell.json("describe a.vfxprogram", 0), shell.json("describe a.vfxrepro", 0));
}

#[test]
fn a_bad_repro_is_refused_before_anything_is_written() {
    let with_entry = |name: &str| zipped([entries(VERSION_1), vec![(name.to_owned(), b"x".to_vec())]].concat());
    // The last entry of the zip's directory claims to unpack to 2 GiB.
    let mut oversized = VERSION_1.to_vec();
    let header = oversized.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    oversized[header + 24..header + 28].copy_from_slice(&(2_u32 << 30).to_le_bytes());
    let cases = [
        (VERSION_1[..VERSION_1.len() / 2].to_vec(), "cut short"),
        (Vec::new(), "not a whole repro"),
        (with_manifest(VERSION_1, json!({ "reproVersion": 2 })), "from a newer Emberscope"),
        (with_manifest(VERSION_1, json!({ "entry": "../../etc/a.scene.json" })), "a.scene.json"),
        (oversized, "vfx-limit-exceeded"),
        (with_entry("project/../../out.txt"), "outside its folder"),
        (with_entry("project//tmp/out.txt"), "outside its folder"),
        (with_entry("project/..\\..\\out.txt"), "outside its folder"),
    ];
    for (repro, cause) in cases {
        let shell = elsewhere(&repro);
        let said = shell.run("unpack a.vfxrepro deep/opened", 1).1;
        assert!(said.contains(cause), "{said}");
        assert_eq!(fs::read_dir(shell.0.path()).unwrap().count(), 1);
    }
}

#[test]
fn diff_names_the_first_difference_even_if_it_passes() {
    let flashing = |red: &str| {
        let update = format!("p.color.x = select(1.0, {red}, ctx.tick == 40u && ctx.particleId >= 3u);");
        Fixture::new(&module("", "", &update), rate(60.0))
    };
    let shell = Shell(TempDir::new().unwrap());
    flashing("1.0").write_to(&shell.0.path().join("a"));
    flashing("0.5").write_to(&shell.0.path().join("b"));
    let found = shell.json("diff a/fx.vfx.json b/fx.vfx.json --ticks 60 --json", 1);
    let named = ["firstDifferentTick", "emitter", "particle", "field"].map(|key| found[key].clone());
    assert_eq!(named, [json!(41), json!("e"), json!(3), json!("color")]);
    shell.run("diff a/fx.vfx.json b/fx.vfx.json --ticks 40", 0);
}

/// Uses the samplers directly, the noise in a fragment hook, the forces through `player`, and the curves in a preset.
fn library_user() -> Shell {
    let head = "#import emberscope::sample::sample_box\n#import emberscope::player::place_in_world";
    let code = module(head, "p.position = sample_box(vec3(a, b, c)); place_in_world(ctx, p);", "");
    let hook = "#import emberscope::{material::VfxFragment, noise::value_noise}
        fn vfx_fragment(in: VfxFragment) -> vec4f { return in.color * value_noise(in.world_position); }";
    let fixture = Fixture::new(&code, drawn(50, billboard(json!({ "material": "m" }))))
        .material("m", json!({ "hook": "m.wgsl" }))
        .file("m.wgsl", hook)
        .players([json!({}), json!({ "effect": "preset:empty" })]);
    Shell::with(&fixture)
}

#[test]
fn a_repro_plays_with_the_library_modules_that_it_carries() {
    let repro = captured(&library_user());
    let names: Vec<_> = entries(&repro).into_iter().map(|(name, _)| name).collect();
    let carried: Vec<_> = names.iter().filter_map(|name| name.strip_prefix("project/emberscope-library/")).collect();
    let used = ["blocks/start", "curve", "forces", "keys", "noise", "prelude", "sample"];
    assert_eq!(carried, used.map(|name| format!("{name}.wgsl")));

    let shell = elsewhere(&repro);
    assert_eq!(shell.json("replay a.vfxrepro", 0)["replay"]["hashMatches"], true);
    shell.run("unpack a.vfxrepro opened", 0);
    assert_eq!(shell.files_in("opened/emberscope-library"), [""; 0]);
}

#[test]
fn a_repro_plays_with_its_own_sampler_where_that_differs_from_todays() {
    let repro = captured(&library_user());
    let with_sampler = |edit: &dyn Fn(String) -> String| {
        let mut entries = entries(&repro);
        let (_, sampler) = entries.iter_mut().find(|(name, _)| name.ends_with("/sample.wgsl")).unwrap();
        *sampler = edit(String::from_utf8(sampler.clone()).unwrap()).into_bytes();
        elsewhere(&zipped(entries))
    };
    // The box is somewhere else, and so is the shell that the preset uses.
    let shell = with_sampler(&|text| {
        text.replace("return u * 2.0 - 1.0;", "return vec3(7.0);")
            .replace("return sample_sphere(u.xy) * pow(", "return vec3(0.0, 9000.0, 0.0) + pow(")
    });
    let played = shell.run("dump a.vfxrepro --tick 5", 0).0;
    let heights: Vec<f32> = played.lines().skip(1).map(|row| row.split(',').nth(6).unwrap().parse().unwrap()).collect();
    let (own, preset) = heights.split_at(50);
    assert!(own.iter().all(|y| (y - 7.0).abs() < 1e-5), "{own:?}");
    assert!(!preset.is_empty() && preset.iter().all(|y| *y > 20.0), "{preset:?}");

    let scene = shell.run("unpack a.vfxrepro opened", 0).0;
    assert_eq!(shell.files_in("opened/emberscope-library"), ["sample.wgsl"]);
    shell.run(&format!("capture {} --tick 5 --size 32x32 -o again.vfxrepro", scene.trim()), 0);
    for path in [scene.trim(), "again.vfxrepro"] {
        assert_eq!(shell.run(&format!("dump {path} --tick 5"), 0).0, played);
    }

    let prying = with_sampler(&|text| text + "#import emberscope::engine::job::job\n");
    assert!(prying.run("dump a.vfxrepro --tick 1", 1).1.contains("cannot import"));
}
