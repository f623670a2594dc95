//! The command line bakes flipbooks, from its options or from the project file.

use serde_json::json;

use crate::{
    fixture::{Fixture, burst, spawning},
    shell::Shell,
};

const OPTIONS: &str = "--grid 2x1 --sheet 32x16 --from 0.1 --seconds 0.1 --maps color,motion --for unreal";

fn runner() -> Shell {
    Shell::with(&Fixture::new(&spawning("p.sprite_size = vec2(1.0); p.velocity.y = 2.0;"), burst(1)))
}

#[test]
fn saved_settings_bake_what_the_same_options_do() {
    let shell = runner();
    let bake = json!({
        "file": "game/fx.tga", "grid": [2, 1], "sheet": [32, 16], "from": 0.1, "seconds": 0.1,
        "maps": ["color", "motion"], "for": "unreal",
    });
    shell
        .write("emberscope.project.json", json!({ "projectVersion": 1, "bakes": { "fx.vfx.json": bake } }).to_string());
    shell.run("bake fx.vfx.json", 0);
    shell.run(&format!("export fx.vfx.json -o fx.tga {OPTIONS}"), 0);
    for name in ["fx.tga", "fx.motion.tga", "fx.flipbook.material.json", "fx.flipbook.txt"] {
        let [saved, given] = [&format!("game/{name}"), name].map(|name| std::fs::read(shell.path(name)).unwrap());
        assert!(saved == given, "{name} differs");
    }
}

#[test]
fn a_saved_setup_bakes_what_the_same_options_do() {
    let scattered = spawning("p.sprite_size = vec2(0.3); p.position.x = vfx_random_spawn(ctx, 0u) * 2.0;");
    let shell =
        Shell::with(&Fixture::new(&scattered, burst(4)).emitter("far", &spawning("p.position.y = 9.0;"), burst(1)));
    let setup = json!({ "exposure": -1, "players": [{ "seed": 7, "mute": ["far"] }] });
    let bake =
        json!({ "file": "saved.png", "grid": [2, 1], "sheet": [32, 16], "from": 0.1, "seconds": 0.1, "setup": setup });
    shell
        .write("emberscope.project.json", json!({ "projectVersion": 1, "bakes": { "fx.vfx.json": bake } }).to_string());
    let sheets = [("", 7), ("--seed 8", 8)].map(|(option, seed)| {
        shell.run(format!("bake fx.vfx.json {option}").trim(), 0);
        shell.run(&format!("export fx.vfx.json -o given.png {OPTIONS} --exposure=-1 --mute far --seed {seed}"), 0);
        let [saved, given] = ["saved.png", "given.png"].map(|name| std::fs::read(shell.path(name)).unwrap());
        assert!(saved == given, "the sheets of seed {seed} differ");
        saved
    });
    assert!(sheets[0] != sheets[1]);

    shell.write("fx.vfx.json", shell.read("fx.vfx.json").replace(r#""far""#, r#""fars""#));
    let (_, error) = shell.run("bake fx.vfx.json", 1);
    assert!(error.contains("emberscope.project.json") && error.contains("did you mean `fars`?"), "{error}");
}

#[test]
fn a_bake_survives_a_lost_device() {
    let shell = runner();
    shell.run(&format!("export fx.vfx.json -o a.png {OPTIONS}"), 0);
    shell.run(&format!("export fx.vfx.json -o b.png {OPTIONS} --lose-device-at 40"), 0);
    assert!(std::fs::read(shell.path("a.motion.png")).unwrap() == std::fs::read(shell.path("b.motion.png")).unwrap());
}

#[test]
fn a_flipbooks_options_are_refused_for_other_forms() {
    let shell = runner();
    assert!(shell.run("export fx.vfx.json -o x.gif --maps normal", 1).1.contains("cannot hold a flipbook"));
    assert!(shell.run("export fx.vfx.json -o x.png --as still --follow", 1).1.contains("only a flipbook"));
    assert!(shell.run("export fx.vfx.json -o x.png --maps colour", 2).1.contains("six-way"));
}
