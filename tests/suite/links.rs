//! Projects that are reached through symbolic links, or hold some.
#![cfg(unix)]

use std::{fs, os::unix::fs::symlink};

use serde_json::json;
use tempfile::TempDir;

use crate::{fixture::*, shell::Shell};

/// A project in `real`, whose shared module, material and texture are each in a folder of their own.
fn project() -> Shell {
    let shell = Shell(TempDir::new().unwrap());
    let code = module("#import paint::red", "p.color.x = red();", "");
    Fixture::new(&code, drawn(1, billboard(json!({ "material": "dot" }))))
        .file("lib/paint.wgsl", "#define_import_path paint\nfn red() -> f32 { return 0.5; }")
        .material("looks/dot", json!({ "texture": "../art/dot.png" }))
        .file("art/dot.png", include_bytes!("../samples/game/assets/art/quadrants.png"))
        .write_to(&shell.path("real"));
    shell
}

fn link(shell: &Shell, name: &str, target: &str) {
    fs::create_dir_all(shell.path(name).parent().unwrap()).unwrap();
    symlink(shell.path(target), shell.path(name)).unwrap();
}

#[track_caller]
fn assert_opens_and_replays(shell: &Shell, path: &str) {
    assert_eq!(shell.json(&format!("check {path} --json"), 0)["diagnostics"], json!([]));
    shell.run(&format!("capture {path} --tick 1 --size 16x16 -o a.vfxrepro"), 0);
    assert!(!shell.run("replay a.vfxrepro", 0).1.contains("warning"));
}

#[test]
fn a_project_opens_through_a_link_to_its_folder() {
    let shell = project();
    link(&shell, "way/in", "real");
    assert_opens_and_replays(&shell, "way/in");
    assert_opens_and_replays(&shell, "way/in/fx.vfx.json --root real");
}

#[test]
fn a_link_to_an_effect_or_a_scene_finds_the_files_around_its_target() {
    let shell = project();
    for name in ["fx.vfx.json", "test.scene.json"] {
        link(&shell, &format!("to-{name}/{name}"), &format!("real/{name}"));
        assert_opens_and_replays(&shell, &format!("to-{name}/{name}"));
    }
}

#[test]
fn a_file_that_is_reached_in_two_ways_counts_once() {
    let shell = project();
    for (name, target) in [("alias", "lib"), ("more/paint.wgsl", "lib/paint.wgsl"), ("current", "looks"), ("again", "")]
    {
        link(&shell, &format!("real/{name}"), &format!("real/{target}"));
    }
    link(&shell, "real/copy.scene.json", "real/test.scene.json");
    assert_opens_and_replays(&shell, "real");
}

#[test]
fn a_linked_folder_inside_a_project_may_lead_anywhere() {
    let shell = project();
    fs::create_dir(shell.path("studio")).unwrap();
    for folder in ["lib", "looks", "art"] {
        fs::rename(shell.path(&format!("real/{folder}")), shell.path(&format!("studio/{folder}"))).unwrap();
    }
    for (name, target) in [("lib", "lib"), ("shared", "lib"), ("looks", "looks")] {
        link(&shell, &format!("real/{name}"), &format!("studio/{target}"));
    }
    assert_opens_and_replays(&shell, "real/fx.vfx.json");
}

#[test]
fn the_assets_folder_of_a_pack_may_be_a_link() {
    let shell = project();
    shell.run("export real/fx.vfx.json -o store/vfx/fx.pack.json", 0);
    fs::rename(shell.path("store/vfx/fx.e.vfx.wgsl"), shell.path("store/fx.e.vfx.wgsl")).unwrap();
    link(&shell, "game/assets", "store");
    assert_opens_and_replays(&shell, "game/assets/vfx/fx.pack.json");
}
