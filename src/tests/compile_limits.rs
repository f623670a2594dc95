//! What a driver would take minutes to compile is refused, and what is large but cheap is not.

use super::kit::*;
use crate::effect::diagnostic::Code;

#[track_caller]
fn assert_refused(fixture: &Fixture, words: &str) {
    let error = fixture.error();
    assert!(error.code == Code::LimitExceeded && error.message.contains(words), "{error}");
}

fn updating(head: &str, update: &str) -> Fixture {
    Fixture::new(&module(head, "", update), burst(1))
}

#[test]
fn a_long_hook_is_judged_by_what_its_lines_cost() {
    assert_refused(&updating("", &"p.velocity += sin(p.position);\n".repeat(1000)), "operations");
    assert_eq!(updating("", &"p.velocity.x += p.age;\n".repeat(5000)).compile().effects.len(), 1);
    let half = "p.velocity += sin(p.position);\n".repeat(500);
    assert_refused(&Fixture::new(&module("", &half, &half), burst(1)), "operations");
}

#[test]
fn the_arrays_of_all_variables_count_together() {
    let head = "struct History { values: array<f32, 512> }\nvar<private> history: History;";
    assert_eq!(updating(head, "var more: array<f32, 512>;").compile().effects.len(), 1);
    assert_refused(&updating(head, "var more: array<f32, 513>;"), "bytes of arrays");
}

#[test]
fn a_large_constant_table_is_refused_only_by_a_software_driver() {
    for declared in ["TABLE", "TABLE: array<f32, 2000>"] {
        let head = format!("const {declared} = array({});", "1.5, ".repeat(2000));
        let refusal = CONTEXT.prepare(updating(&head, "p.age = TABLE[p.id];").compile()).err();
        assert_eq!(refusal.map(|error| error.code), CONTEXT.gpu().is_software().then_some(Code::LimitExceeded));
    }
}

#[test]
fn only_modules_with_different_code_count_towards_an_effects_limit() {
    let effect = |spawn: fn(u32) -> String| {
        (0..128).fold(updating("", ""), |fixture, index| fixture.emitter(&format!("e{index}"), &spawn(index), burst(1)))
    };
    assert_refused(&effect(|index| spawning(&format!("let v{index} = 1.0;"))), "different code");
    // These are broken, so that the test need not wait for them to be compiled.
    assert_eq!(effect(|index| format!("const n = {index};")).error().code, Code::HookMissing);
}

#[test]
fn an_effect_of_many_emitters_is_framed_by_all_of_them() {
    let spawning_at = |x: u32| spawning(&format!("p.position.x = {x}.0; p.lifetime = 0.3;"));
    let shared = merged(burst(1), serde_json::json!({ "program": { "module": "e.vfx.wgsl" } }));
    // The far one is not among those that the pilot plays to the end.
    let fixture = Fixture::new(&spawning_at(0), burst(1)).emitter("far", &spawning_at(10), burst(1));
    let fixture = (0..70).fold(fixture, |fixture, number| fixture.emitter(&format!("e{number}"), "", shared.clone()));
    let session = play(&CONTEXT, fixture.project("fx.vfx.json").load().compiled.unwrap(), 1);
    assert_near(session.runtime().camera().target.x, 5.0, 0.1);
}
