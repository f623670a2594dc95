//! A running game's snapshot on the command line.

use std::{fs::File, process::Stdio};

use serde_json::json;

use crate::{fixture::*, shell::Shell};

/// A project, and in another folder a snapshot of its scene's two players after 40 ticks.
fn with_snapshot() -> Shell {
    let fixture = Fixture::new(&spawning("p.position.x = a;"), rate(50.0)).players([json!({}), json!({ "seed": 5 })]);
    let shell = Shell::with(&fixture);
    shell.write("downloads/bug.txt", shell.run("inspect test.scene.json --tick 40 --hz 30", 0).0);
    shell
}

#[test]
fn the_command_fails_once_the_files_differ_from_the_game() {
    let shell = with_snapshot();
    let report = shell.json("snapshot downloads/bug.txt --root . --json", 0);
    assert_eq!((&report["players"][1]["tick"], &report["players"][1]["effect"]), (&json!(40), &json!("fx.vfx.json")));
    let piped = Stdio::from(File::open(shell.path("downloads/bug.txt")).unwrap());
    assert!(shell.command("snapshot -").stdin(piped).output().unwrap().status.success());

    shell.write("fx.vfx.json", shell.read("fx.vfx.json").replace("50000", "40000"));
    let (table, _) = shell.run("snapshot downloads/bug.txt --root . --player 1", 1);
    let marked: Vec<_> = table.lines().filter(|line| line.contains('!')).flat_map(str::split_whitespace).collect();
    assert_eq!(marked, ["!", "capacity", "50000", "40000"]);
}

#[test]
fn other_commands_take_one_player_of_a_snapshot() {
    let shell = with_snapshot();
    assert!(shell.run("dump downloads/bug.txt --root . --tick 40", 1).1.contains("0 (fx), 1 (fx)"));
    let wanted = shell.run("dump fx.vfx.json --seed 5 --hz 30 --tick 40", 0).0;
    assert_eq!(shell.run("dump downloads/bug.txt --root . --player 1 --tick 40", 0).0, wanted);
    shell.run("capture downloads/bug.txt --root . --player 1 --tick 40 --size 32x32 -o a.vfxrepro", 0);
    assert_eq!(shell.run("dump a.vfxrepro --tick 40", 0).0, wanted);
}

#[test]
fn a_snapshot_of_an_unknown_effect_says_where_it_was_looked_for() {
    let (_, error) = with_snapshot().run("snapshot downloads/bug.txt", 1);
    assert!(error.contains("downloads`") && error.contains("--root"), "{error}");
}
