//! Files of each format as version 0.1.0 wrote or took them. They are never made again, and must always open whole.

use std::{fs, path::Path};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{fixture::*, shell::Shell};

fn samples() -> Shell {
    let (shell, root) =
        (Shell(TempDir::new().unwrap()), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/released"));
    for entry in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        shell.write(entry.path().strip_prefix(&root).unwrap().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    shell
}

fn alive(snapshot: &Value) -> Vec<u64> {
    let players = snapshot["players"].as_array().unwrap().iter();
    players.map(|player| player["emitters"][0]["counters"]["alive"].as_u64().unwrap()).collect()
}

#[test]
fn every_stored_form_of_an_effect_plays_as_it_did() {
    let shell = samples();
    for path in ["project/dots.vfx.json", "assets/dots.pack.json", "dots.vfxprogram"] {
        assert_eq!(shell.json(&format!("check {path} --json"), 0)["diagnostics"], json!([]), "{path}");
        // The option is the changelog's upgrade step for a pack.
        let option = if path.ends_with(".pack.json") { " --random emberscope" } else { "" };
        let table = shell.run(&format!("dump {path} --tick 20{option}"), 0).0;
        let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
        let first = |name: &str| rows[1][rows[0].iter().position(|own| *own == name).unwrap()].parse().unwrap();
        // These are 0.1.0's numbers. The vector field has moved the particle along x, and the shared module along y.
        assert_eq!(rows.len(), 15, "{path}");
        assert_near(first("position.x"), 0.6, 1e-4);
        assert_near(first("position.y"), 0.666_667, 1e-4);
    }
}

#[test]
fn a_stored_scene_shows_what_its_repro_recorded() {
    let shell = samples();
    let replayed = shell.json("replay dots.vfxrepro", 0);
    assert_eq!(replayed["replay"]["check"], "tolerances");
    // The new key is the changelog's upgrade step for a scene that has ForgeaX's randoms.
    let scene = fs::read_to_string(shell.path("project/dots.scene.json")).unwrap();
    shell.write("project/dots.scene.json", scene.replace(r#""random""#, r#""schedule": "exact", "random""#));
    let played = shell.json("inspect project/dots.scene.json --hz 30 --tick 12", 0);
    assert_eq!((alive(&played), &played["stateHash"]), (vec![14, 7], &replayed["stateHash"]));
}

#[test]
fn a_repro_with_a_tiny_screenshot_reproduces() {
    for stored in ["ticks/ours.vfxrepro", "ticks/theirs.vfxrepro"] {
        assert_eq!(samples().json(&format!("replay {stored}"), 0)["replay"]["reproduced"], true);
    }
}

#[test]
fn a_flipbook_material_plays_its_sheet() {
    let shell = samples();
    let renderer = json!({ "kind": "billboard", "material": "dots.flipbook" });
    Fixture::new(&spawning("p.sprite_size = vec2(2.0);"), drawn(1, renderer)).write_to(shell.0.path());
    let [early, late] = [1, 20].map(|tick| {
        let said = shell.run(&format!("render test.scene.json --tick {tick} --size 32x32 -o out.png"), 0).1;
        assert!(!said.contains("warning"), "{said}");
        image::open(shell.path("out.png")).unwrap().into_rgb8()
    });
    assert!(early.pixels().any(|pixel| pixel.0 != [0; 3]) && early != late);
}

#[test]
fn a_repro_with_gaps_says_why_it_differs() {
    let shell = samples();
    let (table, warned) = shell.run("dump gaps.vfxrepro --tick 327", 0);
    assert_eq!(table.lines().count(), 328);
    assert!(warned.contains("warning") && warned.contains("left out some ticks"), "{warned}");
    let said = shell.run("replay gaps.vfxrepro", 1).1;
    let error = said.split_once("error[vfx-repro-mismatch]").unwrap().1;
    assert!(error.contains("ticks left out") && error.contains("Emberscope 0.1.0"), "{said}");
}

/// Returns the first particle's `position.x` and `position.y`, which `ticks.vfx.wgsl` sets to a random number and to the
/// tick of its birth.
fn random_and_birth_tick(shell: &Shell, target: &str) -> [f32; 2] {
    let table = shell.run(&format!("dump {target} --tick 20"), 0).0;
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
    ["position.x", "position.y"]
        .map(|name| rows[1][rows[0].iter().position(|own| *own == name).unwrap()].parse().unwrap())
}

#[test]
fn what_was_stored_from_a_pack_keeps_its_particles() {
    let shell = samples();
    let ours = random_and_birth_tick(&shell, "ticks/ticks.pack.json --random emberscope");
    assert_eq!((ours[1], random_and_birth_tick(&shell, "ticks/ticks.pack.json")[1]), (11.0, 12.0));
    for stored in ["ticks/ours.vfxrepro", "ticks/ours.vfxprogram", "ticks/with-library.vfxrepro"] {
        assert_eq!(random_and_birth_tick(&shell, stored), ours, "{stored}");
    }
}

#[test]
fn a_repro_with_forgeaxs_randoms_keeps_the_exact_schedule() {
    let shell = samples();
    shell.run("capture ticks/theirs.vfxrepro --tick 20 --size 16x16 -o again.vfxrepro", 0);
    shell.run("unpack ticks/theirs.vfxrepro unpacked", 0);
    for stored in ["ticks/theirs.vfxrepro", "again.vfxrepro", "unpacked/repro.scene.json"] {
        let [random, tick] = random_and_birth_tick(&shell, stored);
        assert_eq!(tick, 11.0, "{stored}");
        assert_near(random, 0.3333, 1e-4);
    }
}
