//! Plans a play-through: how long each emitter is observed, how much its particles are thinned, and at which ticks
//! they are read back.

use std::collections::BTreeSet;

use super::shape::statistics::mean;
use crate::{
    effect::cook::{CookedEffect, CookedEmitter},
    engine::{runtime::required_capacity, sim::Particles},
    session::ProbeRun,
};

/// An emitter with more live particles than this is observed through a systematic sample of them.
const MAX_ALIVE: f64 = 4096.0;
/// The limit is higher in an effect with events, because thinning a parent emitter also thins its children.
const MAX_ALIVE_WITH_EVENTS: f64 = 65_536.0;
const MAX_OBSERVED_SECONDS: f64 = 40.0;

/// Statistics of the lifetimes, in seconds, that an emitter gives its particles at birth.
#[derive(Clone, Copy)]
pub struct Lifetimes {
    pub mean: f64,
    pub max: f64,
}

impl Lifetimes {
    fn from_sample(spawn_sample: &Particles) -> Self {
        let clamped = spawn_sample.field("lifetime").into_iter().map(|lifetime| f64::from(lifetime.x).clamp(0.0, 1e6));
        let finite: Vec<_> = clamped.filter(|lifetime| lifetime.is_finite()).collect();
        Self { mean: mean(finite.iter().copied()), max: finite.into_iter().fold(0.0, f64::max) }
    }
}

/// Says how one emitter is observed.
pub struct SamplingPlan {
    pub lifetimes: Lifetimes,
    /// The length of the observation in seconds.
    pub seconds: f64,
    /// The length of the observation in ticks, which has a limit of its own.
    pub ticks: u32,
    /// One particle in every `stride` is spawned.
    pub stride: u32,
}

impl CookedEmitter {
    /// Whether the emitter spawns over a span of time or of distance, and not only in bursts that take one tick.
    pub(super) fn is_stream(&self) -> bool {
        let schedule = &self.source.schedule;
        let is_spread = schedule.bursts.iter().any(|burst| burst.spread_seconds > 0.0);
        schedule.rate > 0.0 || is_spread || self.program.distance_rate.is_some()
    }
}

/// Returns the longest time, in seconds, by which a particle's descendants can outlive it.
fn descendant_seconds(effect: &CookedEffect, lifetimes: &[Lifetimes]) -> f64 {
    let add_generation = |seconds: Vec<f64>, _| {
        let per_emitter = effect.emitters.iter().map(|emitter| {
            let children = emitter.source.events.iter().map(|event| event.sub_emitter);
            children.map(|child| lifetimes[child].max + seconds[child]).fold(0.0, f64::max)
        });
        per_emitter.collect()
    };
    let depth = effect.events().map(|event| event.recursion_depth).max().unwrap_or(0);
    (0..depth).fold(vec![0.0; lifetimes.len()], add_generation).into_iter().fold(0.0, f64::max)
}

/// Makes a plan for each emitter. `motion_seconds` is the time that the players' motion takes to repeat.
pub fn sampling_plans(
    effect: &CookedEffect,
    spawn_samples: &[Particles],
    motion_seconds: f64,
    hz: f64,
) -> Vec<SamplingPlan> {
    let lifetimes: Vec<_> = spawn_samples.iter().map(Lifetimes::from_sample).collect();
    let durations = effect.emitters.iter().zip(&lifetimes).map(|(emitter, lifetimes)| {
        let schedule = &emitter.source.schedule;
        // A looping emitter reaches its peak population only once a particle from an earlier loop has had time to die.
        let period = schedule.loop_duration.filter(|period| *period < lifetimes.max).unwrap_or(0.0);
        let second_loop = schedule.loop_duration.map_or(0.0, |_| schedule.last_burst_time().min(lifetimes.max));
        schedule.last_burst_time().max(period).max(motion_seconds) + second_loop + lifetimes.max * 1.2
    });
    // Events tie emitters together, so in an effect with events all emitters are observed for equally long.
    let shared_duration =
        effect.events().next().map(|_| durations.clone().fold(0.0, f64::max) + descendant_seconds(effect, &lifetimes));
    let max_alive = if shared_duration.is_some() { MAX_ALIVE_WITH_EVENTS } else { MAX_ALIVE };
    let plans = effect.emitters.iter().zip(&lifetimes).zip(durations).map(|((emitter, &lifetimes), duration)| {
        let seconds = shared_duration.unwrap_or(duration).min(MAX_OBSERVED_SECONDS);
        let alive = required_capacity(&emitter.source.schedule, 1.0, lifetimes.max.min(seconds) + 1.0 / hz);
        let stride = ProbeRun::fair_step(alive.min(emitter.source.capacity.into()) as f64 / max_alive);
        SamplingPlan { lifetimes, seconds, ticks: ((seconds * hz) as u32 + 2).min(2400), stride }
    });
    plans.collect()
}

/// Chooses the ticks at which the particles are read back: densely at the start, and just after each burst.
pub fn observation_ticks(effect: &CookedEffect, plans: &[SamplingPlan], hz: f64) -> BTreeSet<u32> {
    let last_tick = plans.iter().map(|plan| plan.ticks).max().unwrap_or(1);
    let schedules = effect.emitters.iter().map(|emitter| &emitter.source.schedule);
    let burst_ends = schedules.flat_map(|schedule| {
        schedule.bursts.iter().map(|burst| burst.time + burst.spread_seconds - schedule.warmup_seconds)
    });
    let burst_ticks = burst_ends.take(16).map(|seconds| (seconds * hz) as u32 + 2).filter(|tick| *tick < last_tick);
    // The interval grows with time, but stays short enough to observe each emitter a dozen times or more.
    let next_tick = |tick: &u32| {
        let next_end = plans.iter().map(|plan| plan.ticks).filter(|end| end > tick).min()?;
        Some((tick + 1 + (tick * 3 / 4).min(next_end / 12)).min(next_end))
    };
    std::iter::successors(Some(1), next_tick).chain(burst_ticks).collect()
}
