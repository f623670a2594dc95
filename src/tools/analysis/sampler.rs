//! Takes large samples of an effect's particles by running its hooks on scripted births.
//!
//! A script repeats the births of the real schedule, with their ids, ticks and times, under one seed after another. A
//! burst of 128 particles therefore gives as large a sample as a continuous stream does.

use std::sync::Arc;

use super::model_surface::ModelSurface;
use crate::{
    effect::{
        diagnostic::Result,
        source::{Player, Transform},
    },
    engine::{
        runtime::{Births, Commit, HookTime, Intent, ScriptedBirth, SpawnScript, TickPlan},
        sim::Particles,
    },
    project::CompiledScene,
    session::{ProbeRun, SceneSnapshot},
};

/// The number of particles in each emitter's sample.
pub const SAMPLE_SIZE: usize = 32_768;
/// The maximum length of the schedule that births are taken from.
const MAX_SCHEDULE_SECONDS: f64 = 30.0;
/// Particles that are spawned by events have ids from this one upwards.
const FIRST_CHILD_ID: u32 = 1 << 31;

/// A probe run with several identical players of one effect, all at the origin.
pub struct SpawnSampler {
    probe: ProbeRun,
    /// The plan of the first tick as the runtime would run it, which is the template of every scripted tick.
    first_plan: TickPlan,
    /// For each emitter, the births of one play of its schedule.
    births: Vec<Vec<ScriptedBirth>>,
}

impl SpawnSampler {
    /// Player 0 takes spawn samples, and the other three run at different tick rates.
    pub const PLAYER_COUNT: usize = 4;

    /// Copies the effect, seed and parameters of the snapshot's player with the index `player`.
    pub fn new(snapshot: &SceneSnapshot, player: usize) -> Result<Self> {
        let mut compiled = snapshot.scene_of_players(&[player; Self::PLAYER_COUNT], |_, source| {
            source.capacity = SAMPLE_SIZE as u32;
            source.events = Vec::new();
            source.channels = Vec::new();
        });
        compiled.scene.inputs.clear();
        for scene_player in &mut compiled.scene.players {
            *scene_player = Player {
                transform: Transform::IDENTITY,
                playing: true,
                start_tick: 0,
                time_scale: 1.0,
                motion: None,
                attach: None,
                surface: scene_player
                    .surface
                    .clone()
                    .or(scene_player.attach.clone().map(|attachment| attachment.model)),
                ..scene_player.clone()
            };
        }
        let emitters = &snapshot.runtime.players()[player].effect.emitters;
        let seconds =
            emitters.iter().map(|emitter| emitter.source.schedule.last_burst_time()).fold(0.0, f64::max) + 4.0;
        let probe = snapshot.probe_run(compiled, &[player; Self::PLAYER_COUNT])?;
        let mut plans = probe.plans();
        let mut first_plan = plans.next().expect("plans never end");
        let ticks = (seconds.min(MAX_SCHEDULE_SECONDS) * snapshot.runtime.rate().hz()).min(2000.0) as usize;
        let plans: Vec<_> = std::iter::once(first_plan.clone()).chain(plans.take(ticks)).collect();
        let mut intents = vec![Vec::new(); emitters.len()];
        for intent in plans.iter().flat_map(|plan| &plan.intents).filter(|intent| intent.player == 0) {
            intents[intent.emitter].push(intent);
        }
        let births = intents.iter().map(|intents| scheduled_births(intents));
        // The template is an ordinary tick, which has no warm-up before it and is never of zero length.
        first_plan.intents.retain(|intent| intent.steps_ahead == 0);
        first_plan.intents.iter_mut().for_each(|intent| intent.delta = snapshot.runtime.rate().hz().recip() as f32);
        Ok(Self { births: births.collect(), first_plan, probe })
    }

    /// The number of an emitter's scripted births after which the next seed starts.
    pub fn births_per_seed(&self, emitter: usize) -> usize {
        self.births[emitter].len()
    }

    /// Returns the surface that the sampled player emits from, as it is posed for the samples.
    pub fn surface(&self, scene: &CompiledScene) -> Option<ModelSurface> {
        let index = self.first_plan.intents.first()?.surface?;
        let model = &scene.models[index].model;
        ModelSurface::new(model, &self.first_plan.models[index].pose(model, 1.0))
    }

    /// The length of a real tick, in seconds.
    pub fn delta(&self) -> f32 {
        self.first_plan.intents[0].delta
    }

    /// Builds the intents of one tick of one player. Tick 0 spawns `count` particles of each emitter. Each tick
    /// lasts `1 / substeps` of a real tick; if `substeps` is 0, the particles are spawned but not updated.
    pub fn intents(&self, player: usize, tick: u32, count: usize, substeps: u32) -> impl Iterator<Item = Intent> {
        self.first_plan.intents.iter().filter(move |intent| intent.player == player).map(move |intent| {
            let births = &self.births[intent.emitter];
            let count = if tick == 0 { count } else { 0 };
            // A sample that is smaller than one play of the schedule is spread over the whole schedule.
            let scripted = (0..count).map(|index| index * births.len().div_ceil(count)).map(|index| {
                let seed = intent.seed.wrapping_add((index / births.len()) as u32);
                ScriptedBirth { seed, ..births[index % births.len()] }
            });
            let delta = intent.delta / substeps.max(1) as f32;
            let seconds = f64::from(tick + 1) * f64::from(delta);
            Intent {
                commit: Commit { phase_tick: tick, reset: tick == 0, ..intent.commit },
                births: Births { count: count as u32, ..Births::default() },
                script: (count > 0)
                    .then(|| Arc::new(SpawnScript { births: scripted.collect(), only_spawns: substeps == 0 })),
                delta,
                time: HookTime { cycle: seconds, world: seconds },
                ..intent.clone()
            }
        })
    }

    /// Runs the ticks, and returns the particles of each emitter of each player that `wanted` selects.
    pub fn run(&mut self, ticks: Vec<Vec<Intent>>, wanted: impl Fn(usize) -> bool) -> Result<Vec<Particles>> {
        let plans: Vec<_> = ticks.into_iter().map(|intents| self.first_plan.with_intents(intents)).collect();
        self.probe.run(&plans)?;
        self.probe.particles(|player, _| wanted(player))
    }

    /// Returns, for each emitter, `count` particles as `vfx_spawn` leaves them.
    pub fn spawn_samples(&mut self, count: usize) -> Result<Vec<Particles>> {
        self.run(vec![self.intents(0, 0, count, 0).collect()], |player| player == 0)
    }
}

/// Lists an emitter's births, thinned to at most half a sample so that a sample always covers two seeds. An emitter
/// without scheduled births gets births like those that events cause.
fn scheduled_births(intents: &[&Intent]) -> Vec<ScriptedBirth> {
    let total: u64 = intents.iter().map(|intent| u64::from(intent.births.count)).sum();
    if total == 0 {
        let child = |index: u32| {
            let tick = 1 + index / 16;
            let Intent { seed, time, .. } = *intents[(tick as usize).min(intents.len() - 1)];
            ScriptedBirth { id: FIRST_CHILD_ID | index, tick, seed, moment: 1.0, time }
        };
        return (0..1024).map(child).collect();
    }
    let stride = ProbeRun::fair_step(total as f64 / (SAMPLE_SIZE / 2) as f64);
    let sampled = intents.iter().flat_map(|&&Intent { births, commit, seed, time, .. }| {
        let skipped = (stride - commit.first_particle_id % stride) % stride;
        (skipped..births.count).step_by(stride as usize).map(move |number| {
            let moment = (births.first_subtick + number as f32 * births.subtick_step).min(1.0);
            ScriptedBirth {
                seed,
                time,
                id: commit.first_particle_id.wrapping_add(number),
                tick: commit.phase_tick,
                moment: if number < births.from_rate { moment } else { 1.0 },
            }
        })
    });
    sampled.take(SAMPLE_SIZE / 2).collect()
}
