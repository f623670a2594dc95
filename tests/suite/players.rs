//! A player's mesh and world bounds, and emitters that only simulate, on their way through repros and packs.

use serde_json::{Value, json};

use crate::{fixture::*, shell::Shell};

/// An effect that draws its player's mesh, beside an emitter that only simulates.
pub fn with_player_mesh() -> Fixture {
    let renderer = json!({ "kind": "mesh", "mesh": { "source": "player" }, "lighting": "unlit" });
    Fixture::new(&spawning(""), merged(drawn(1, renderer), json!({ "simulationWhenCulled": "pause" })))
        .emitter("unseen", &spawning(""), merged(rate(60.0), json!({ "renderers": [] })))
        .file("art/wedge.obj", "v -2 -2 0\nv 2 -2 0\nv 0 2 0\nf 1 2 3\n")
}

#[test]
fn a_players_keys_survive_a_repro() {
    let bounds = json!({ "min": [-1, -1, -1], "max": [1, 1, 1] });
    let player = json!({ "effect": "../fx.vfx.json", "mesh": "../art/wedge.obj", "worldBounds": bounds, "preparePipelines": true });
    let camera = json!({ "position": [0, 0, 5], "target": [0, 0, 0] });
    let scene = json!({ "sceneVersion": 1, "stage": "none", "camera": camera, "players": [player] });
    let shell = Shell::with(&with_player_mesh().file("scenes/a.scene.json", scene.to_string()));
    shell.run("capture scenes/a.scene.json --tick 3 --size 32x32 -o a.vfxrepro", 0);
    shell.run("replay a.vfxrepro", 0);
    shell.run("unpack a.vfxrepro out", 0);
    let unpacked: Value = serde_json::from_str(&shell.read("out/repro.scene.json")).unwrap();
    assert_eq!(
        (&unpacked["players"][0]["worldBounds"], &unpacked["players"][0]["preparePipelines"]),
        (&bounds, &json!(true))
    );
    let pictures = ["scenes/a.scene.json", "a.vfxrepro", "out/repro.scene.json"].map(|path| {
        assert!(!shell.run(&format!("render {path} --tick 3 --size 32x32 -o a.png"), 0).1.contains("stands in"));
        std::fs::read(shell.path("a.png")).unwrap()
    });
    assert!(pictures.iter().all(|picture| *picture == pictures[0]));
}

#[test]
fn renderers_keep_their_form_in_an_exported_pack() {
    let shell = Shell::with(&with_player_mesh());
    shell.run("export fx.vfx.json -o a.pack.json", 0);
    let pack: Value = serde_json::from_str(&shell.read("a.pack.json")).unwrap();
    let emitters = &pack["assets"]["effect/fx"]["payload"]["emitters"];
    assert_eq!(
        (&emitters[0]["renderers"][0]["mesh"], &emitters[1]["renderers"]),
        (&json!({ "source": "player" }), &json!([]))
    );
    shell.run("check a.pack.json --portable", 0);
    shell.run("export a.pack.json --size 32x32 -o a.png", 0);
    shell.run("analyze a.pack.json", 0);
}
