//! Code that keeps time by ticks is found, and its repair does at any rate what it did at the present one.

use serde_json::json;

use super::{kit::*, repair_kit::*};
use crate::tools::analysis::FindingKind::TickRateDependent;

fn rising(head: &str, update: &str) -> Fixture {
    foreign_effect(head, "it.velocity.y = 2.0;", update, json!({}))
}

#[test]
fn a_repaired_drag_gives_the_old_result_at_another_rate() {
    let fixture = rising("const DAMP = vec3(0.9, 0.95, 0.9);", "own.velocity *= DAMP;");
    let drag = repaired(&fixture, &[TickRateDependent]);
    drag.assert_has("DAMP,");

    let speed = drag.fixture.scene(json!({ "hz": 120 })).field(20, "velocity")[0].y;
    assert!((speed - fixture.field(10, "velocity")[0].y).abs() < 1e-3, "{speed}");
}

#[test]
fn a_helper_without_the_context_is_given_it() {
    let head = "fn slow(q: ptr<function, VfxParticle>) { q.velocity *= 0.9; }";
    let drag = repaired(&rising(head, "slow(own);"), &[TickRateDependent]);
    drag.assert_has(
        "fn slow(ctx: VfxUpdateContext, q: ptr<function, VfxParticle>) { q.velocity *= pow(0.9, ctx.delta * 60.0); }",
    );
    drag.assert_has("slow(now, own);");
}

#[test]
fn a_factor_that_is_passed_to_a_helper_is_scaled_by_the_caller() {
    let fixture =
        rising("fn damp(v: vec3f, k: f32) -> vec3f { return v * k; }", "own.velocity = damp(own.velocity, 0.9);");
    repaired(&fixture, &[TickRateDependent]).assert_has("damp(own.velocity, pow(0.9, now.delta * 60.0))");
}

#[test]
fn a_constant_for_the_ticks_length_gives_way_to_delta() {
    let fall = repaired(&rising("const DT = 1.0 / 60.0;", "own.velocity.y -= 9.8 * DT;"), &[TickRateDependent]);
    fall.assert_has("own.velocity.y -= 9.8 * now.delta;");
    fall.assert_lacks("DT");
}

#[test]
fn a_turn_by_the_tick_has_its_angle_scaled() {
    let update = "let v = own.velocity; let s = sin(TURN); let c = cos(TURN);
        own.velocity = vec3(v.x * c - v.y * s, v.x * s + v.y * c, v.z);";
    repaired(&rising("const TURN = 0.05;", update), &[TickRateDependent]).assert_has("sin(TURN * now.delta * 60.0)");
}

#[test]
fn slow_and_late_feedback_is_found() {
    for update in [
        "own.color = vec4(mix(own.color.rgb, vec3(0.6, 0.0, 0.9), own.age / own.lifetime), 1.0);",
        "if own.age > 1.8 { own.color.a *= 0.9; }",
    ] {
        repaired(&foreign_effect("", "it.lifetime = 2.2;", update, json!({})), &[TickRateDependent]);
    }
}

#[test]
fn the_tick_as_a_clock_becomes_the_time() {
    let wobble = "fn wobble(step: u32) -> f32 { return sin(f32(step) * 0.2); }";
    for (head, update, repair) in [
        ("", "own.position.x = sin(0.5 * f32(now.tick));", "sin(now.time * 30.0)"),
        ("", "own.sub_image = f32(now.tick);", "own.sub_image = now.time * 60.0;"),
        (wobble, "own.position.x = wobble(now.tick);", "wobble(u32(round(now.time * 60.0)))"),
    ] {
        repaired(&rising(head, update), &[TickRateDependent]).assert_has(repair);
    }
}

#[test]
fn a_stream_that_turns_by_the_tick_is_found() {
    let spawn = "let turn = f32(birth.tick) * 0.1; it.velocity = vec3(cos(turn), 1.0, sin(turn));";
    repaired(&foreign_effect("", spawn, "", rate(60.0)), &[TickRateDependent]).assert_has("birth.time * 6.0");
}

#[test]
fn sound_uses_of_the_tick_and_of_feedback_are_left_alone() {
    let update = "own.position.x = sin(f32(now.tick) * now.delta * 3.0);
        own.color = vec4(1.0);
        own.color.a *= f32(vfx_hash(now.tick + now.particleId * 977u) % 100u) / 100.0;
        own.velocity *= exp(-2.0 * now.delta);
        if own.position.y > 0.1 && own.velocity.y > 0.0 { own.velocity.y *= -0.5; own.sprite_size *= 0.7; }";
    assert_eq!(kinds(&rising("#import forgeax_vfx::prelude::vfx_hash", update)), []);
}
