//! The play-through analysis: plays an effect as its scene sets it up, for long enough to cover its particles'
//! lifetimes, and observes the particles at intervals. This finds overflows, wrong bounds, non-finite values and
//! invisible emitters, and estimates the bounds and capacity that each emitter needs.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use rayon::prelude::*;

use super::{
    bounds::Reach,
    emitter_stats::{EmitterStats, capacity_overflow},
    finding::Finding,
    renderer_stats::{RendererRef, RendererStats},
    sampling_plan::{SamplingPlan, observation_ticks, sampling_plans},
};
use crate::{
    effect::{
        cook::CookedEffect,
        diagnostic::{Diagnostic, Result},
        source::{Action, Camera, HostEvent, Input, Motion, TimedInput},
    },
    engine::{
        runtime::{Counters, PlayerState, required_capacity},
        sim::Particles,
    },
    project::CompiledScene,
    session::{ProbeRun, SceneSnapshot, suggested_capacity},
};

/// The budget, in particles times ticks, for the exact run that decides whether a nearly full emitter overflows.
const MAX_RECOUNT_WORK: u64 = 1 << 28;

/// A player that starts later than this is observed from here.
const MAX_START_TICK: u32 = 36_000;
/// Bounds are fitted to this many further seeds where few particles are spawned, and to the lower number otherwise.
const SEED_COUNTS: std::ops::RangeInclusive<u64> = 16..=256;
/// The further seeds are thinned so that together they have about this many particles of an emitter alive.
const SEED_RUN_PARTICLES: u64 = 8192;

/// Chooses the emitters whose bounds are fitted, which takes a run under many more seeds.
#[derive(Clone, Copy, PartialEq)]
pub enum FitScope {
    All,
    /// Only those that exceed the bounds that they have.
    Exceeded,
}

/// The results of playing one effect through.
pub struct Playthrough {
    pub findings: Vec<Finding>,
    /// The runtime errors that stopped an emitter.
    pub errors: Vec<Diagnostic>,
    /// For each emitter, a sample of particles of every age.
    pub lifetime_samples: Vec<Particles>,
    /// For each emitter, the tick at which it showed the most of itself.
    pub fullest_ticks: Vec<u32>,
    pub fits: Vec<EmitterFit>,
}

/// The bounds and capacity that one emitter needs, with a safety margin. Each is `None` if the emitter produced no
/// particles to estimate it from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EmitterFit {
    /// The minimum and maximum corners of an axis-aligned box.
    pub bounds: Option<[Vec3; 2]>,
    pub capacity: Option<u64>,
}

/// Sends one event at `tick` on each channel that only the host can trigger, so that its sub-emitters run too. A
/// scene that already sends events is left as it is.
fn add_host_events(compiled: &mut CompiledScene, effect: &CookedEffect, tick: u32) {
    let scene = &mut compiled.scene;
    if scene.inputs.iter().any(|timed| matches!(timed.input, Input::Player(_, Action::Event(_))))
        || scene.players.iter().any(|player| player.motion.as_ref().is_some_and(|motion| motion.channel().is_some()))
    {
        return;
    }
    let listeners = effect.emitters.iter().filter(|emitter| !emitter.raises_events());
    let events = listeners.flat_map(|emitter| {
        emitter.source.events.iter().map(|event| {
            let (center, radius) = effect.emitters[event.sub_emitter].source.bounds.sphere();
            let position = if center.length() < radius { Vec3::ZERO } else { center };
            HostEvent { channel: emitter.source.channels[event.channel].id.clone(), position, strength: 1.0 }
        })
    });
    let mut channels = HashSet::new();
    let one_per_channel = events.filter(|event| channels.insert(event.channel.clone()));
    let inputs = one_per_channel.map(|event| Input::Player(None, Action::Event(event)));
    scene.inputs.extend(inputs.map(|input| TimedInput { tick, input, span: None }));
    scene.inputs.sort_by_key(|timed| timed.tick);
}

/// Estimates the capacity that an emitter needs from its schedule and from the counters of the sampled run.
fn capacity_needed(player: &PlayerState, index: usize, counters: &Counters, plan: &SamplingPlan) -> Option<u64> {
    let estimated = counters.scaled(plan.stride);
    let scheduled =
        required_capacity(&player.effect.emitters[index].source.schedule, 1.0, plan.lifetimes.max + player.delta);
    match (counters.dropped > 0, player.effect.is_sub_emitter(index)) {
        _ if counters.spawned == 0 => None,
        (true, _) => Some(suggested_capacity(player, index, &estimated)),
        // Another seed may bring more events at once.
        (_, true) => Some((u64::from(counters.peak_alive) * u64::from(plan.stride) * 3).div_ceil(2).max(scheduled)),
        _ => Some(scheduled),
    }
}

/// Returns an emitter's counters from the player in which it dropped the most spawns, or else spawned the most.
fn busiest_counters(probe: &ProbeRun, emitter: usize) -> &Counters {
    let player_counters = probe.counters().iter().map(|counters| &counters[emitter]);
    player_counters.max_by_key(|counters| (counters.dropped, counters.spawned)).expect("there is a player")
}

/// Replays nearly full emitters with all of their particles, because a sample cannot tell whether they overflow.
/// Returns their exact counters by emitter index, or nothing if the replay would be too much work.
fn recount_nearly_full(
    snapshot: &SceneSnapshot,
    players: &[usize],
    plans: &[SamplingPlan],
    sampled_run: &ProbeRun,
    start_tick: u32,
) -> Result<HashMap<usize, Counters>> {
    let effect = &*snapshot.runtime.players()[players[0]].effect;
    let peak =
        |index: usize| u64::from(busiest_counters(sampled_run, index).peak_alive) * u64::from(plans[index].stride);
    let is_uncertain = |&index: &usize| {
        let is_nearly_full = peak(index) * 100 >= u64::from(effect.emitters[index].source.capacity) * 97;
        plans[index].stride > 1 && busiest_counters(sampled_run, index).dropped == 0 && is_nearly_full
    };
    let uncertain: Vec<_> = (0..plans.len()).filter(is_uncertain).collect();
    // Sub-emitters need their parents, so every emitter plays in an effect that has events.
    let must_play = |index: &usize| effect.events().next().is_some() || uncertain.contains(index);
    let ticks = uncertain.iter().map(|index| plans[*index].ticks).max().unwrap_or(0);
    let work = (0..plans.len()).filter(must_play).map(peak).sum::<u64>() * u64::from(ticks) * players.len() as u64;
    if uncertain.is_empty() || work > MAX_RECOUNT_WORK {
        return Ok(HashMap::new());
    }
    let mut compiled = snapshot.scene_of_players(players, |_, _| {});
    add_host_events(&mut compiled, effect, start_tick);
    let mut probe = snapshot.probe_run(compiled, players)?;
    probe.play_to(start_tick + ticks, |intent| must_play(&intent.emitter).then_some(1))?;
    // This reads no particles, but waits until the counters have arrived.
    probe.particles(|_, _| false)?;
    Ok(uncertain.iter().map(|&index| (index, busiest_counters(&probe, index).clone())).collect())
}

/// Plays `probe` through the ticks at which the plans observe it. `records` has an entry for each emitter, to which
/// `observe` adds that emitter's particles in each player, with the tick and the number of ticks until the next
/// observation. The emitters are observed in parallel, while the GPU already runs the next ticks.
fn observe_run<T: Send>(
    probe: &mut ProbeRun,
    effect: &CookedEffect,
    plans: &[SamplingPlan],
    start_tick: u32,
    records: &mut [T],
    observe: impl Fn(&mut T, &PlayerState, &Particles, u32, u32) + Sync,
) -> Result<()> {
    let ticks = Vec::from_iter(observation_ticks(effect, plans, probe.runtime().rate().hz()));
    let mut play_to = |elapsed_ticks: u32| -> Result<_> {
        let is_observed = |emitter: usize| elapsed_ticks <= plans[emitter].ticks;
        probe.play_to(start_tick + elapsed_ticks, |intent| {
            is_observed(intent.emitter).then_some(plans[intent.emitter].stride)
        })?;
        Ok((elapsed_ticks, probe.particles(|_, emitter| is_observed(emitter))?, probe.runtime().players().to_vec()))
    };
    let mut ticks = ticks.into_iter();
    let mut observation = ticks.next().map(&mut play_to);
    while let Some((elapsed_ticks, populations, players)) = observation.transpose()? {
        let next_tick = ticks.next();
        let interval = next_tick.map_or(0, |next| next - elapsed_ticks);
        let observe_emitter = |(emitter, record): (usize, &mut T)| {
            for particles in populations.iter().filter(|particles| particles.emitter == emitter) {
                observe(record, &players[particles.player], particles, start_tick + elapsed_ticks, interval);
            }
        };
        (observation, ()) = rayon::join(
            || next_tick.map(&mut play_to),
            || records.par_iter_mut().enumerate().for_each(observe_emitter),
        );
    }
    Ok(())
}

/// Widens `reaches` by what the emitters do under many other seeds of one player. An emitter whose reach is `None` is not
/// wanted. Returns the number of particles of each emitter that were seen.
fn reach_under_other_seeds(
    snapshot: &SceneSnapshot,
    player: usize,
    plans: &[SamplingPlan],
    sampled_run: &ProbeRun,
    reaches: &mut [Option<Reach>],
) -> Result<Vec<u64>> {
    let (effect, hz) = (&*snapshot.runtime.players()[player].effect, snapshot.runtime.rate().hz());
    // Sub-emitters need their parents, so every emitter plays in an effect that has events.
    let must_play = |index: &usize| effect.events().next().is_some() || reaches[*index].is_some();
    let peak = |index: usize| u64::from(busiest_counters(sampled_run, index).peak_alive).max(1);
    let largest_peak = (0..plans.len()).filter(must_play).map(peak).max().unwrap_or(1);
    let seeds = (SEED_RUN_PARTICLES / largest_peak).clamp(*SEED_COUNTS.start(), *SEED_COUNTS.end());
    let thinned = plans.iter().enumerate().map(|(index, plan)| SamplingPlan {
        stride: ProbeRun::fair_step(f64::from(plan.stride) * (peak(index) * seeds / SEED_RUN_PARTICLES).max(1) as f64),
        ticks: if must_play(&index) { plan.ticks } else { 0 },
        ..*plan
    });
    let plans: Vec<_> = thinned.collect();
    let players = vec![player; seeds as usize];
    let mut compiled = snapshot.scene_of_players(&players, |_, _| {});
    let first_seed = compiled.scene.players[0].seed;
    compiled.scene.players.iter_mut().zip(1..).for_each(|(copy, offset)| copy.seed = first_seed.wrapping_add(offset));
    // The player's inputs go to all of its copies, except those that would give them one seed.
    compiled.scene.inputs.retain_mut(|timed| match &mut timed.input {
        Input::Player(target, action) => {
            *target = None;
            !matches!(action, Action::Seed(_))
        }
        _ => true,
    });
    let start_tick = compiled.scene.players[0].start_tick.min(MAX_START_TICK);
    add_host_events(&mut compiled, effect, start_tick);
    let mut probe = snapshot.probe_run(compiled, &players)?;
    observe_run(&mut probe, effect, &plans, start_tick, reaches, |reach, player, particles, tick, interval| {
        if let Some(reach) = reach {
            let interval = (f64::from(interval) / hz) as f32;
            reach.observe(&effect.emitters[particles.emitter], player, particles, f64::from(tick) / hz, interval);
        }
    })?;
    Ok((0..plans.len()).map(|index| probe.counters().iter().map(|counters| counters[index].spawned).sum()).collect())
}

/// Plays one effect through. `players` all play that effect, and `spawn_samples` has a sample of newly spawned
/// particles for each of its emitters.
pub fn play_through(
    snapshot: &SceneSnapshot,
    players: &[usize],
    spawn_samples: &[Particles],
    scope: FitScope,
) -> Result<Playthrough> {
    let mut original = snapshot.runtime.players()[players[0]].clone();
    let hz = snapshot.runtime.rate().hz();
    let effect = &*original.effect;
    let scene_players = players.iter().map(|player| &snapshot.runtime.compiled_scene().scene.players[*player]);
    let motion_seconds =
        scene_players.clone().filter_map(|player| player.motion.as_ref().map(Motion::seconds)).fold(0.0, f64::max);
    let start_tick = scene_players.map(|player| player.start_tick).min().unwrap_or(0).min(MAX_START_TICK);
    let plans = sampling_plans(effect, spawn_samples, motion_seconds, hz);
    // The size of a sample fluctuates, so it gets a little more than its proportion of the capacity.
    let mut compiled = snapshot.scene_of_players(players, |index, source| {
        let stride = plans[index].stride;
        source.capacity = if stride == 1 { source.capacity } else { source.capacity / stride * 103 / 100 + 2 };
    });
    add_host_events(&mut compiled, effect, start_tick);

    let mut probe = snapshot.probe_run(compiled, players)?;
    let records = effect.emitters.iter().zip(spawn_samples).map(|(emitter, sample)| {
        (EmitterStats::default(), vec![RendererStats::default(); emitter.renderers.len()], sample.subset(&[]))
    });
    let mut records: Vec<_> = records.collect();
    let placed_camera = snapshot.runtime.compiled_scene().scene.camera;
    let camera = placed_camera.position.map(|_| Camera::default().with_change(placed_camera));
    observe_run(&mut probe, effect, &plans, start_tick, &mut records, |record, player, particles, tick, interval| {
        let ((stats, renderer_stats, lifetime_sample), emitter_index) = (record, particles.emitter);
        let (seconds, interval) = (f64::from(tick) / hz, (f64::from(interval) / hz) as f32);
        lifetime_sample.append_sample(particles, 256);
        stats.observe(particles, tick);
        stats.reach.observe(&effect.emitters[emitter_index], player, particles, seconds, interval);
        for (index, stats) in renderer_stats.iter_mut().enumerate() {
            stats.observe(RendererRef { effect, emitter_index, index }, player, particles, camera.as_ref());
        }
    })?;
    let (stats, renderer_stats, lifetime_samples): (Vec<_>, Vec<_>, Vec<_>) = records.into_iter().collect();

    let is_fitted = |reach: &Reach| scope == FitScope::All || reach.exceeds_bounds();
    let mut reaches: Vec<_> = stats.iter().map(|stats| Some(stats.reach.clone()).filter(is_fitted)).collect();
    let seen = match reaches.iter().any(Option::is_some) {
        true => reach_under_other_seeds(snapshot, players[0], &plans, &probe, &mut reaches)?,
        false => vec![0; plans.len()],
    };
    let recounted = recount_nearly_full(snapshot, players, &plans, &probe, start_tick)?;
    // A capacity must allow for one tick beyond a particle's life. The snapshot's own tick length will not do, because
    // it is 0 until the player has run, and is shorter in slow motion.
    original.delta = probe.runtime().players().iter().map(|player| player.delta).fold(1.0 / hz, f64::max);
    let fullest_ticks = stats.iter().map(|stats| stats.fullest_tick.max(1)).collect();
    let mut playthrough =
        Playthrough { findings: Vec::new(), errors: Vec::new(), lifetime_samples, fullest_ticks, fits: Vec::new() };
    for (index, ((emitter, stats), plan)) in effect.emitters.iter().zip(&stats).zip(&plans).enumerate() {
        let player_counters: Vec<_> = probe.counters().iter().map(|counters| &counters[index]).collect();
        let busiest_counters = busiest_counters(&probe, index);
        let (best_counters, stride) = recounted.get(&index).map_or((busiest_counters, plan.stride), |exact| (exact, 1));
        let bounds = reaches[index].as_ref().and_then(|reach| reach.fitted_bounds(seen[index]));
        let findings = [
            stats.non_finite_finding(emitter, &spawn_samples[index], &player_counters),
            capacity_overflow(&original, index, best_counters, stride, plan),
            bounds.and_then(|bounds| stats.reach.finding(effect, index, bounds)),
            stats
                .invisible_finding(emitter, busiest_counters, effect.is_sub_emitter(index))
                .filter(|_| busiest_counters.loop_mark.is_none()),
        ];
        playthrough.findings.extend(findings.into_iter().flatten());
        for (renderer_index, drawn) in renderer_stats[index].iter().enumerate() {
            let renderer = RendererRef { effect, emitter_index: index, index: renderer_index };
            playthrough.findings.extend(drawn.findings(renderer, stats.reach.size()));
        }
        playthrough.errors.extend(busiest_counters.loop_mark.map(|mark| emitter.program.loop_fault(mark)));
        let capacity = capacity_needed(&original, index, busiest_counters, plan);
        playthrough.fits.push(EmitterFit { bounds, capacity });
    }
    Ok(playthrough)
}
