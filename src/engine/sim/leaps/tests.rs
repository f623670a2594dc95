//! A seek, which leaps over ticks where it can, ends in the state that playing tick by tick gives.

use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::{
    engine::{
        runtime::{Runtime, TickRate},
        sim::Kernels,
    },
    session::Session,
    tests::kit::*,
};

const SPAWN: &str = "p.lifetime = 0.05 + a * 0.6; p.velocity = vec3(b, c, d);";
const UPDATE: &str = "p.velocity.y -= ctx.delta * f32(ctx.tick % 3u); vfx_integrate(ctx, p);";
const TICKS: u32 = 100;

fn stream(head: &str, spawn: &str, update: &str, emitter: Value) -> Fixture {
    Fixture::new(
        &module(head, &format!("{SPAWN} {spawn}"), &format!("{UPDATE} {update}")),
        merged(rate(900.0), emitter),
    )
}

/// Checks the state and the counters after a seek, and returns the session that has made it.
fn assert_seek_equals_play(fixture: &Fixture) -> Session {
    let (mut sought, mut played) = (fixture.at(TICKS), fixture.at(0));
    (0..TICKS).for_each(|_| played.play(1).unwrap());
    played.seek(TICKS).unwrap();
    assert_eq!(sought.counters(), played.counters());
    assert_eq!(sought.timeline_mut().snapshot().unwrap(), played.timeline_mut().snapshot().unwrap());
    assert!(sought.counters()[0][0].alive > 0);
    sought
}

#[test]
fn a_leap_follows_the_inputs_of_each_tick() {
    let head = "#import emberscope::player::place_in_world\nstruct VfxParameters { lift: f32 }";
    let fixture = stream(head, "place_in_world(ctx, p);", "p.position.y += forgeax_vfx_parameters.lift;", json!({}))
        .players([json!({}), json!({ "timeScale": 0.5 })])
        .inputs(json!([
            { "tick": 10, "player": 0, "parameters": { "lift": 0.5 } },
            { "tick": 20, "player": 0, "position": [1, 2, 3] },
            { "tick": 45, "player": 1, "restart": true },
        ]));
    assert_seek_equals_play(&fixture);
}

#[test]
fn a_leap_finds_a_peak_inside_it() {
    let schedule = json!({ "schedule": { "rate": 900, "bursts": [{ "time": 0.2, "count": 2000 }] } });
    let counters = assert_seek_equals_play(&stream("", "", "", schedule)).counters()[0][0].clone();
    assert!(counters.peak_alive > 2000 && counters.alive < 500, "{counters:?}");
}

#[test]
fn a_seek_drops_the_spawns_that_playing_drops() {
    let session = assert_seek_equals_play(&stream("", "", "", json!({ "capacity": 280 })));
    assert!(session.counters()[0][0].dropped > 0);
}

#[test]
fn a_seek_names_the_tick_of_a_passing_fault() {
    let update = "p.color.x = select(1.0, bitcast<f32>(0x7f800000u + ctx.tick), ctx.tick == 41u);";
    assert_eq!(assert_seek_equals_play(&stream("", "", update, json!({}))).counters()[0][0].first_fault, Some(41));
}

#[test]
fn private_variables_start_anew_on_each_tick_of_a_seek() {
    assert_seek_equals_play(&stream("var<private> sum: f32;", "", "sum += 1.0; p.color.x = sum;", json!({})));
}

#[test]
fn a_seek_finds_the_longest_life_of_particles_that_set_their_age() {
    assert_seek_equals_play(&stream("", "p.age = b * 3.0; p.lifetime += p.age;", "", json!({})));
}

/// Returns the number of ticks in each dispatch with which an emitter of this capacity runs 40 ticks of 10 births.
fn leap_lengths(capacity: u32) -> Vec<usize> {
    let emitter = merged(rate(600.0), json!({ "capacity": capacity }));
    let scene = Arc::new(Fixture::new(&spawning(""), emitter).compile());
    let kernels = Arc::new(Kernels::new(CONTEXT.gpu()));
    let mut simulation = Simulation::new(&kernels, &scene, &kernels.prepare(&scene).unwrap()).unwrap();
    simulation.stepping = Stepping::Leaping;
    let mut runtime = Runtime::new(&scene, TickRate::default());
    let plans = (0..40).flat_map(|_| {
        runtime.tick().unwrap();
        runtime.take_queued()
    });
    let plans: Vec<_> = plans.collect();
    let leaps = simulation.plan_leaps(&Vec::from_iter(plans.iter().map(|plan| &plan.intents[..])));
    leaps.iter().flatten().map(|leap| 1 + leap.later_ticks.len()).collect()
}

#[test]
fn leaps_are_as_long_as_the_capacity_allows() {
    assert_eq!(leap_lengths(100_000), [32, 7, 1]);
    assert_eq!(leap_lengths(1200), [15, 15, 9, 1]);
}
