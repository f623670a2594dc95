//! ForgeaX's schedule, and the warm-up, jitter and spread bursts of either schedule, with no GPU.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{
    kit::*,
    runtime::{intents as run, runtime as start},
};
use crate::{
    effect::source::{RandomStream, ScheduleArithmetic},
    engine::runtime::{Runtime, required_capacity},
};

fn fixture(schedule: Value, random: &str) -> Fixture {
    Fixture::new("", json!({ "program": { "module": "forgeax_vfx::default" }, "schedule": schedule }))
        .scene(json!({ "random": random }))
}

fn spawning_ticks(fixture: &Fixture, ticks: u32) -> Vec<u32> {
    let intents = run(&mut start(fixture, 60.0), ticks).into_iter();
    intents.filter(|intent| intent.births.count > 0).map(|intent| intent.commit.phase_tick).collect()
}

fn one_burst(time: f64) -> Value {
    json!({ "rate": 0, "bursts": [{ "time": time, "count": 1 }] })
}

#[test]
fn forgeaxs_schedule_fires_on_that_engines_ticks() {
    let ticks = |schedule, ticks| spawning_ticks(&fixture(schedule, "forgeax"), ticks);
    assert_eq!(ticks(one_burst(0.1), 30), [6]);
    assert_eq!(ticks(one_burst(0.2), 30), [12]);
    assert_eq!(ticks(merged(one_burst(0.0), json!({ "loopDuration": 0.6 })), 150), [0, 35, 71, 108, 144]);
    assert_eq!(ticks(json!({ "rate": 18 }), 21), [3, 6, 10, 13, 16, 20]);
}

#[test]
fn extreme_numbers_saturate_in_either_arithmetic() {
    let burst = json!({ "time": 0, "count": 1e30, "spreadSeconds": 1e-300 });
    let schedule =
        json!({ "rate": 1e300, "randomness": 1, "warmupSeconds": 1e-300, "loopDuration": 1e-300, "bursts": [burst] });
    for random in ["emberscope", "forgeax"] {
        let intents = run(&mut start(&fixture(schedule.clone(), random), 60.0), 3);
        assert_eq!(intents.last().unwrap().births.count, 1 << 31, "{random}");
    }
}

#[test]
fn each_player_has_the_pair_of_its_own_kind_of_file() {
    let both =
        fixture(one_burst(0.2), "auto").also_as_pack([]).players([json!({}), json!({ "effect": "fx.pack.json" })]);
    let pairs = |random: &str| {
        let effects = both.clone().scene(json!({ "random": random })).compile().effects.into_iter();
        let settings = effects.map(|effect| effect.random_settings());
        Vec::from_iter(settings.map(|settings| settings.stream.zip(settings.arithmetic).unwrap()))
    };
    let ours = (RandomStream::Emberscope, ScheduleArithmetic::Exact);
    let theirs = (RandomStream::Forgeax, ScheduleArithmetic::Forgeax);
    assert_eq!(
        [pairs("auto"), pairs("emberscope"), pairs("forgeax")],
        [[ours, theirs], [ours, ours], [theirs, theirs]]
    );
    assert_eq!(spawning_ticks(&both, 20), [11, 12]);
}

#[test]
fn the_timeline_foresees_the_ticks_of_the_schedule_in_use() {
    let schedule = merged(one_burst(0.0), json!({ "loopDuration": 0.6 }));
    for (random, ticks) in [("emberscope", [71, 107]), ("forgeax", [71, 108])] {
        let mut runtime = start(&fixture(schedule.clone(), random), 60.0);
        run(&mut runtime, 40);
        assert_eq!(Vec::from_iter(runtime.coming_bursts(0, 0, 120)), ticks);
    }
}

#[test]
fn only_a_new_player_gets_the_zero_length_step() {
    let schedule = json!({ "rate": 0, "bursts": [{ "time": 0, "count": 5 }, { "time": 0.1, "count": 1 }] });
    let fixture = fixture(schedule, "forgeax")
        .scene(json!({ "zeroLengthFirstStep": true }))
        .inputs(json!([{ "tick": 10, "restart": true }]));
    assert_eq!(spawning_ticks(&fixture, 20), [0, 7, 0, 6]);
    let intents = run(&mut start(&fixture, 60.0), 11);
    assert_eq!([0, 1, 10].map(|tick| intents[tick].delta), [0.0, DT, DT]);
}

#[test]
fn a_warm_up_runs_before_each_cycle_without_the_ticks_events() {
    let fields = json!({
        "program": { "module": "forgeax_vfx::default" },
        "schedule": { "rate": 0, "warmupSeconds": 0.04 },
        "channels": [{ "id": "hit", "capacity": 4, "overflow": "drop-newest" }],
    });
    let inputs = json!([{ "tick": 1, "restart": true, "event": { "channel": "hit" } }]);
    let intents = run(&mut start(&Fixture::new("", fields).inputs(inputs), 30.0), 2);
    let steps = intents.iter().map(|intent| (intent.commit.phase_tick, intent.commit.reset, intent.events.len()));
    let cycle = |events| [(0, true, 0), (1, false, 0), (2, false, 0), (3, false, events)];
    assert_eq!(Vec::from_iter(steps), [cycle(0), cycle(1)].concat());
    assert_near(intents[0].delta, 0.04 / 3.0, 1e-9);
    assert_near(intents[7].time.cycle as f32, 0.04 + 1.0 / 30.0, 1e-7);
    assert_near(intents[7].time.world as f32, 2.0 / 30.0, 1e-7);
}

#[test]
fn a_wrong_schedule_key_is_refused_at_its_value() {
    let spread = json!([{ "time": 0, "count": 1, "spreadSeconds": 1.5 }]);
    for (fields, marked) in [
        (json!({ "warmupSeconds": 10.5 }), "10.5"),
        (json!({ "randomness": -0.1 }), "-0.1"),
        (json!({ "loopDuration": 1, "bursts": spread }), "1.5"),
    ] {
        assert_eq!(fixture(merged(json!({ "rate": 1 }), fields), "auto").error().span.unwrap().text(), marked);
    }
}

#[test]
fn a_crowd_whose_warm_ups_cannot_be_planned_is_refused() {
    let crowd = fixture(json!({ "rate": 1, "warmupSeconds": 10 }), "auto").players(vec![json!({}); 500]);
    assert_eq!(crowd.error().code.to_string(), "vfx-limit-exceeded");
}

/// A random schedule of one emitter, `e`, and how it is played.
#[derive(Clone, Debug)]
struct Case {
    rate: f64,
    bursts: Vec<CaseBurst>,
    period: Option<f64>,
    warmup: f64,
    randomness: f64,
    hz: f64,
    seed: u32,
}

#[derive(Clone, Debug)]
struct CaseBurst {
    time: f64,
    count: u32,
    spread: f64,
}

fn cases() -> impl Strategy<Value = Case> {
    let hundredths = |range: std::ops::Range<u32>| range.prop_map(|number| f64::from(number) / 100.0);
    let often_zero = |range| prop_oneof![Just(0.0), hundredths(range)];
    let burst = (often_zero(1..150), 1..40_u32, often_zero(1..90)).prop_map(|(time, count, spread)| CaseBurst {
        time,
        count,
        spread,
    });
    let rate = prop_oneof![often_zero(1..30_000), (1..200_u32).prop_map(f64::from)];
    let hz = prop_oneof![Just(60.0), Just(144.0), hundredths(1000..24_000)];
    let timing = (proptest::option::of(hundredths(1..120)), often_zero(1..80), often_zero(1..101));
    (rate, proptest::collection::vec(burst, 0..4), timing, hz, any::<u32>()).prop_map(
        |(rate, mut bursts, (period, warmup, randomness), hz, seed)| {
            bursts.iter_mut().for_each(|burst| burst.spread = burst.spread.min(period.unwrap_or(f64::MAX)));
            Case { rate, bursts, period, warmup, randomness, hz, seed }
        },
    )
}

impl Case {
    fn runtime(&self, random: &str) -> Runtime {
        let bursts = self.bursts.iter();
        let bursts =
            bursts.map(|burst| json!({ "time": burst.time, "count": burst.count, "spreadSeconds": burst.spread }));
        let mut schedule = json!({
            "rate": self.rate, "bursts": Value::from_iter(bursts), "warmupSeconds": self.warmup, "randomness": self.randomness,
        });
        if let Some(period) = self.period {
            schedule["loopDuration"] = period.into();
        }
        start(&fixture(schedule, random).players([json!({ "seed": self.seed })]), self.hz)
    }

    /// The player's seed, mixed with the FNV-1a hash of `e`.
    fn key(&self) -> u32 {
        self.seed ^ (2_166_136_261 ^ u32::from(b'e')).wrapping_mul(16_777_619)
    }

    /// Counts the particles that are due by `seconds` at a jittered rate, by trying one after the other.
    fn due_at_rate(&self, rate: f64, key: u32, seconds: f64, max: u32) -> u32 {
        let uniform = |index: u32| {
            let bits = key ^ index.wrapping_mul(0x9e37_79b9);
            let bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
            let bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
            f64::from(bits ^ (bits >> 16)) / 2_f64.powi(32)
        };
        let due = |index: u32| (f64::from(index) + 1.0 - self.randomness + self.randomness * uniform(index)) / rate;
        (0..max).take_while(|index| due(*index) <= seconds).count() as u32
    }

    /// Counts the particles that are due by `seconds` from the bursts that are spread, or from all bursts.
    fn due_from_bursts(&self, seconds: f64, only_spread: bool) -> u32 {
        let mut due = 0;
        for (burst, number) in self.bursts.iter().zip(1_u32..).filter(|(burst, _)| burst.spread > 0.0 || !only_spread) {
            let rounds = (0..if self.period.is_some() { u32::MAX } else { 1 })
                .map(|round| (round, seconds - burst.time - f64::from(round) * self.period.unwrap_or(0.0)));
            for (round, since) in rounds.take_while(|(_, since)| *since >= 0.0) {
                let key = self.key() ^ number.wrapping_mul(0x85eb_ca6b) ^ round;
                due += match since >= burst.spread {
                    true => burst.count,
                    false => self.due_at_rate(f64::from(burst.count) / burst.spread, key, since, burst.count),
                };
            }
        }
        due
    }

    /// Returns the spawns of the bursts that fire all at once in the step from `previous` to `next`, by ForgeaX's rule.
    fn fired_at_once(&self, previous: f64, next: f64) -> u32 {
        let firings = |time: f64| match self.period {
            None => f64::from(previous < time && time <= next),
            Some(period) => (((next - time) / period).floor() - (((previous - time) / period).floor() + 1.0).max(0.0)
                + 1.0)
                .max(0.0),
        };
        let bursts = self.bursts.iter().filter(|burst| burst.spread == 0.0);
        bursts
            .map(|burst| (firings(burst.time) as u32 + u32::from(burst.time == 0.0 && previous == 0.0)) * burst.count)
            .sum()
    }
}

/// A birth that is due within this many seconds of a step's end may fall on either side, where no formula fixes the
/// order of the operations.
const TIE: f64 = 1e-10;
const TICKS: u32 = 150;

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn forgeaxs_schedule_follows_that_engines_formulas(case in cases()) {
        let intents = run(&mut case.runtime("forgeax"), TICKS);
        let warmup_steps = (case.warmup * 60.0).ceil() as usize;
        prop_assert_eq!(intents.len(), warmup_steps + TICKS as usize);
        let (mut elapsed, mut remainder, mut at_even_rate, mut spaced) = (0.0, 0.0, 0, 0);
        for (step, intent) in intents.iter().enumerate() {
            let previous = elapsed;
            elapsed += if step < warmup_steps { case.warmup / warmup_steps as f64 } else { 1.0 / case.hz };
            let owed: f64 = case.rate * (elapsed - previous) + remainder;
            at_even_rate += owed as u32;
            remainder = owed.fract();
            let at_rate = match case.randomness > 0.0 {
                true => case.due_at_rate(case.rate, case.key(), elapsed, u32::MAX),
                false => at_even_rate,
            };
            spaced += intent.births.from_rate;
            let [least, most] = [-TIE, TIE].map(|tie| at_rate + case.due_from_bursts(elapsed + tie, true));
            prop_assert!((least..=most).contains(&spaced), "step {step}: {spaced} is not in {least}..={most}");
            prop_assert_eq!(intent.births.count - intent.births.from_rate, case.fired_at_once(previous, elapsed));
            prop_assert_eq!(intent.time.cycle, elapsed);
        }
    }

    #[test]
    fn the_exact_schedule_spawns_all_that_is_due(case in cases()) {
        let mut spawned = 0;
        for intent in run(&mut case.runtime("emberscope"), TICKS) {
            spawned += intent.births.count;
            if intent.steps_ahead == 0 {
                // A birth that is due exactly at the end of a tick belongs to that tick.
                let seconds = case.warmup + f64::from(intent.commit.tick + 1) / case.hz + TIE;
                let due = case.due_at_rate(case.rate, case.key(), seconds, u32::MAX) + case.due_from_bursts(seconds, false);
                prop_assert_eq!(spawned, due, "tick {}", intent.commit.tick);
            }
        }
    }

    #[test]
    fn skipping_ahead_gives_the_same_intent_as_ticking(case in cases(), is_forgeax: bool) {
        let mut played = case.runtime(if is_forgeax { "forgeax" } else { "emberscope" });
        let mut skipped = played.clone();
        run(&mut skipped, 1);
        skipped.fast_forward(u32::MAX, TICKS);
        let [played, skipped] = [run(&mut played, TICKS), run(&mut skipped, 1)].map(|mut intents| intents.pop().unwrap());
        prop_assert_eq!((played.commit, played.births, played.time), (skipped.commit, skipped.births, skipped.time));
    }

    #[test]
    fn a_fitted_capacity_holds_every_window(case in cases(), is_forgeax: bool, life in 1..90_usize) {
        let mut runtime = case.runtime(if is_forgeax { "forgeax" } else { "emberscope" });
        let intents = run(&mut runtime, TICKS).into_iter().filter(|intent| intent.steps_ahead == 0);
        let counts: Vec<_> = intents.map(|intent| u64::from(intent.births.count)).collect();
        // The first tick also holds the bursts of time 0, for which the callers' extra tick allows.
        let schedule = &runtime.compiled_scene().effects[0].emitters[0].source.schedule;
        let holds = required_capacity(schedule, 1.0, (life as f64 + if is_forgeax { 0.0 } else { 1e-6 }) / case.hz);
        prop_assert!(counts[1..].windows(life).all(|window| window.iter().sum::<u64>() <= holds));
    }
}
