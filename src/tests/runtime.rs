//! Schedules, inputs, masks and culling, with no GPU.

use std::sync::Arc;

use crate::{
    effect::source::{Action, Input},
    engine::runtime::{Intent, MAX_QUEUED_TICKS, QueueFull, Runtime, TickRate, required_capacity},
};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::kit::*;

fn fixture(fields: Value) -> Fixture {
    Fixture::new("", merged(json!({ "program": { "module": "forgeax_vfx::default" } }), fields))
}

pub(super) fn runtime(fixture: &Fixture, hz: f64) -> Runtime {
    Runtime::new(&Arc::new(fixture.compile()), TickRate::new(hz).unwrap())
}

pub(super) fn intents(runtime: &mut Runtime, ticks: u32) -> Vec<Intent> {
    let tick = |_| {
        runtime.tick().unwrap();
        runtime.take_queued().remove(0).intents
    };
    (0..ticks).flat_map(tick).collect()
}

fn spawning_ticks(schedule: Value, ticks: u32) -> Vec<u32> {
    let all = intents(&mut runtime(&fixture(json!({ "schedule": schedule })), 60.0), ticks);
    all.iter().filter(|intent| intent.births.count > 0).map(|intent| intent.commit.tick).collect()
}

#[test]
fn times_count_as_the_decimals_written() {
    assert_eq!(spawning_ticks(json!({ "rate": 0, "bursts": [{ "time": 0.2, "count": 1 }] }), 30), [11]);
    assert_eq!(
        spawning_ticks(json!({ "rate": 0, "loopDuration": 0.6, "bursts": [{ "time": 0, "count": 1 }] }), 150),
        [0, 35, 71, 107, 143]
    );
    assert_eq!(spawning_ticks(json!({ "rate": 18 }), 21), [3, 6, 9, 13, 16, 19]);
    assert_eq!(
        spawning_ticks(json!({ "rate": 1e-300, "loopDuration": 1e300, "bursts": [{ "time": 1e300, "count": 1 }] }), 9),
        [0; 0]
    );
    assert_eq!(
        spawning_ticks(json!({ "rate": 1e300, "loopDuration": 1e-300, "bursts": [{ "time": 0, "count": 1e30 }] }), 2),
        [0, 1]
    );
}

/// The one clock's tick, the phase tick, the play cycle and the spawns of each intent.
fn story(fixture: &Fixture, ticks: u32) -> Vec<[u32; 4]> {
    let all = intents(&mut runtime(fixture, 60.0), ticks);
    all.iter()
        .map(|intent| intent.commit)
        .map(|commit| [commit.tick, commit.phase_tick, commit.play_cycle, commit.spawn_count])
        .collect()
}

#[test]
fn inputs_do_what_the_format_says() {
    let schedule = json!({ "schedule": { "rate": 60, "bursts": [{ "time": 0, "count": 5 }] } });
    let with = |first: Value, second: Value| {
        story(
            &fixture(schedule.clone())
                .inputs(json!([merged(json!({ "tick": 1 }), first), merged(json!({ "tick": 3 }), second)])),
            4,
        )[1..]
            .to_vec()
    };
    assert_eq!(with(json!({ "playing": false }), json!({ "playing": true })), [[3, 0, 1, 6]]);
    assert_eq!(with(json!({ "timeScale": 0 }), json!({ "timeScale": 2 })), [[3, 1, 0, 2]]);
    assert_eq!(
        with(json!({ "mask": { "e": false }, "restart": true }), json!({ "mask": { "e": true } })),
        [[3, 0, 1, 6]]
    );
    assert_eq!(with(json!({ "playing": false, "replay": true }), json!({})), [[1, 0, 1, 6]]);
    assert_eq!(with(json!({ "seed": 0 }), json!({ "seed": 1 })), [[1, 1, 0, 1], [2, 2, 0, 1], [3, 0, 1, 6]]);
    assert_eq!(
        with(json!({ "emitting": false }), json!({ "emitting": true, "rateScale": 3 })),
        [[1, 1, 0, 0], [2, 2, 0, 0], [3, 3, 0, 3]]
    );
    assert_eq!(story(&fixture(schedule).players([json!({ "startTick": 2, "timeScale": 0 })]), 5), [[2, 0, 0, 5]]);
}

#[test]
fn each_culling_policy_acts_apart_from_the_mask() {
    let camera_moves = json!([{ "tick": 1, "camera": { "position": [0, 0, 50], "target": [0, 0, 99] } }, { "tick": 2, "camera": { "target": [0, 0, 0] } }]);
    let under = |policy: &str| {
        fixture(merged(rate(60.0), json!({ "simulationWhenCulled": policy }))).inputs(camera_moves.clone())
    };
    assert_eq!(story(&under("continue"), 3)[1..], [[1, 1, 0, 1], [2, 2, 0, 1]]);
    assert_eq!(story(&under("pause"), 3)[1..], [[2, 1, 0, 1]]);
    assert_eq!(story(&under("restart-on-visible"), 3)[1..], [[2, 0, 1, 1]]);

    let mut overridden = runtime(&under("pause"), 60.0);
    overridden.apply(&Input::Player(None, Action::Culling("e".to_owned(), Some(Default::default()))));
    assert_eq!(intents(&mut overridden, 2).len(), 2);
    assert!(!overridden.is_in_view(0, 0) && overridden.players()[0].emitters[0].enabled);
}

#[test]
fn bounds_follow_the_player_only_in_local_space_or_by_import() {
    let is_seen = |head: &str, space: &str| {
        runtime(
            &Fixture::new(&module(head, "", ""), json!({ "space": space }))
                .players([json!({ "position": [500, 0, 0] })]),
            60.0,
        )
        .is_in_view(0, 0)
    };
    assert_eq!(
        [is_seen("", "world"), is_seen("", "local"), is_seen("#import emberscope::player", "world")],
        [true, false, false]
    );
}

#[test]
fn a_full_queue_loses_no_tick() {
    let mut runtime = runtime(&fixture(rate(60.0)).players([json!({}), json!({})]), 60.0);
    assert_eq!((0..20).try_for_each(|_| runtime.tick()), Err(QueueFull));
    assert_eq!(runtime.snapshot(1, &[Default::default()], &[])["queuedTicks"], MAX_QUEUED_TICKS);
    let mut all: Vec<_> = runtime.take_queued().into_iter().flat_map(|plan| plan.intents).collect();
    all.extend(intents(&mut runtime, 2));
    assert!(
        all.iter()
            .zip(0..)
            .all(|(intent, index)| intent.commit.sequence == index && u64::from(intent.commit.tick) == index / 2)
    );
    assert_eq!(all.len(), 20);
}

proptest! {
    #![proptest_config(seeded(48))]

    /// Everything is in thousandths, so that integers give the exact answer.
    #[test]
    fn schedules_are_exact(rate in 0..9_000_000_u64, scale in 1..3000_u64, hz in 10..240_u64, time in 0..900_u64, period in 1..900_u64, life in 1..90_usize) {
        let thousandths = |value: u64| value as f64 / 1000.0;
        let schedule = json!({ "rate": thousandths(rate), "loopDuration": thousandths(period), "bursts": [{ "time": thousandths(time), "count": 7 }] });
        let fixture = fixture(json!({ "schedule": schedule })).players([json!({ "timeScale": thousandths(scale) })]);
        let mut runtime = runtime(&fixture, hz as f64);
        let counts: Vec<_> = intents(&mut runtime, 300).iter().map(|intent| u64::from(intent.births.count)).collect();
        for ticks in 1..=300 {
            let bursts = (ticks * scale).checked_sub(time * hz).map_or(0, |since| since / (period * hz) + 1);
            prop_assert_eq!(counts[..ticks as usize].iter().sum::<u64>(), rate * ticks * scale / (hz * 1_000_000) + bursts * 7);
        }
        let seconds = (life as f64 + 0.01) * thousandths(scale) / hz as f64;
        let holds = required_capacity(&runtime.compiled_scene().effects[0].emitters[0].source.schedule, 1.0, seconds);
        prop_assert!(counts.windows(life).all(|window| window.iter().sum::<u64>() <= holds));
    }
}
