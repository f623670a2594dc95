//! `emberscope profile` prints a table, and fails where a budget is exceeded.

use serde_json::json;

use crate::{fixture::*, shell::Shell};

const PROFILE: &str = "profile test.scene.json --seconds 0.05 --size 64x48";

fn shell() -> Shell {
    Shell::with(&Fixture::new(&spawning(""), burst(1)).emitter(
        "crowd",
        &spawning("p.sprite_size = vec2(1.0);"),
        burst(50),
    ))
}

#[test]
fn the_table_has_a_row_for_each_emitter() {
    let (out, _) = shell().run(PROFILE, 0);
    let alive = |name: &str| {
        let row = out.lines().find(|line| line.starts_with(&format!("{name} "))).unwrap();
        row.rsplit(" ms").next().unwrap().split_whitespace().next().unwrap()
    };
    assert_eq!(["e", "crowd", "total"].map(alive), ["1", "50", "51"]);
    assert!(out.contains("crowd: It uses at most 50 of its capacity of 50,000."), "{out}");
}

#[test]
fn only_the_limit_that_is_exceeded_is_named() {
    let shell = shell();
    shell.write("b.json", json!({ "peakAlive": 51, "peakOverdraw": 20 }).to_string());
    let (out, err) = shell.run(&format!("{PROFILE} --json --budget b.json"), 1);
    assert!(err.contains("`peakOverdraw`") && err.contains("`crowd`") && !err.contains("peakAlive"), "{err}");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&out).unwrap()["total"]["peakAlive"], 51);
}

#[test]
fn a_project_budget_fails_only_when_it_is_asked_for() {
    let shell = shell();
    shell.write("emberscope.project.json", json!({ "projectVersion": 1, "budget": { "peakAlive": 50 } }).to_string());
    for (option, status) in [("", 0), (" --budget", 1), (" --budget emberscope.project.json", 1)] {
        assert!(shell.run(&format!("{PROFILE}{option}"), status).1.contains("vfx-budget-exceeded"));
    }
}

#[test]
fn a_budget_that_cannot_be_used_is_refused_before_any_work() {
    let shell = shell();
    shell.write("b.json", "{\n  \"peakAlive\": -1\n}");
    for (file, words) in [(" b.json", "b.json:2:16"), (" gone.json", "gone.json"), ("", "there is no budget")] {
        let (out, err) = shell.run(&format!("{PROFILE} --budget{file}"), 1);
        assert!(out.is_empty() && err.contains(words) && !err.contains("software driver"), "{err}");
    }
}

#[test]
fn check_finds_a_mistake_in_a_project_budget() {
    let shell = shell();
    shell.write("emberscope.project.json", json!({ "projectVersion": 1, "budget": { "alive": 5 } }).to_string());
    assert_eq!(shell.json("check . --json", 1)["diagnostics"][0]["code"], "vfx-budget-invalid");
}
