//! Runs one effect's hooks on particles whose births are scripted.
//!
//! A script repeats the births that the schedule really has, ids and ticks and all, under one seed
//! after another. So a burst of 128 gives as large a sample as a stream does.

use std::sync::Arc;

use crate::{
    diagnostic::Outcome,
    runtime::{Births, Commit, Intent, Script, TickPlan},
    session::{Specimen, Trial},
    sim::Particles,
    source::{Player, Transform},
};

/// The particles of each emitter's sample.
pub const SAMPLE: usize = 32_768;
const LONGEST_WATCH: f64 = 30.0;
const FIRST_CHILD_ID: u32 = 1 << 31;

/// Its players are all alike, and stand at the origin.
pub struct Rig {
    trial: Trial,
    /// The first tick, as the runtime would run it.
    first: TickPlan,
    /// For each emitter, the id, tick and moment of births of one play.
    births: Vec<Vec<(u32, u32, f32)>>,
}

impl Rig {
    pub const PLAYERS: usize = 4;

    /// `player` is the specimen's player whose effect, seed and parameters it takes.
    pub fn new(specimen: &Specimen, player: usize) -> Outcome<Self> {
        let mut show = specimen.part(&[player; Self::PLAYERS], |_, source| {
            (source.capacity, source.events, source.channels) = (SAMPLE as u32, Vec::new(), Vec::new());
        });
        show.scene.inputs.clear();
        for own in &mut show.scene.players {
            *own = Player {
                transform: Transform::IDENTITY,
                playing: true,
                start_tick: 0,
                time_scale: 1.0,
                motion: None,
                ..own.clone()
            };
        }
        let emitters = &specimen.runtime.players()[player].effect.emitters;
        let seconds = emitters.iter().map(|emitter| emitter.source.schedule.last_burst()).fold(0.0, f64::max) + 4.0;
        let trial = specimen.trial(show, &[player; Self::PLAYERS])?;
        let mut plans = trial.plans();
        let first = plans.next().expect("plans never end");
        let ticks = (seconds.min(LONGEST_WATCH) * specimen.runtime.rate().hz()).min(2000.0) as usize;
        let plans: Vec<_> = std::iter::once(first.clone()).chain(plans.take(ticks)).collect();
        let births = (0..emitters.len()).map(|emitter| births_of(plans.iter().map(|plan| &plan.intents[emitter])));
        Ok(Self { births: births.collect(), first, trial })
    }

    /// After how many of an emitter's scripted births the next seed starts.
    pub fn period(&self, emitter: usize) -> usize {
        self.births[emitter].len()
    }

    pub fn delta(&self) -> f32 {
        self.first.intents[0].delta
    }

    /// The intents of one tick of one player. On tick 0 it spawns `count` particles of each emitter,
    /// and then each tick lasts `1 / parts` of a real one; with no parts, nothing is updated.
    pub fn intents(&self, player: usize, tick: u32, count: usize, parts: u32) -> impl Iterator<Item = Intent> {
        self.first.intents.iter().filter(move |intent| intent.player == player).map(move |intent| {
            let (births, count) = (&self.births[intent.emitter], if tick == 0 { count } else { 0 });
            // A sample smaller than one play is spread over all of it.
            let scripted = (0..count).map(|at| at * births.len().div_ceil(count)).map(|at| {
                let (id, tick, moment) = births[at % births.len()];
                [id, tick, intent.seed.wrapping_add((at / births.len()) as u32), moment.to_bits()]
            });
            Intent {
                commit: Commit { phase_tick: tick, reset: tick == 0, ..intent.commit },
                births: Births { count: count as u32, ..Births::default() },
                script: (count > 0).then(|| Arc::new(Script { births: scripted.collect(), only_spawns: parts == 0 })),
                delta: intent.delta / parts.max(1) as f32,
                ..intent.clone()
            }
        })
    }

    /// Runs ticks, and gives the particles of each player that `wanted` picks, emitter by emitter.
    pub fn run(&mut self, ticks: Vec<Vec<Intent>>, wanted: impl Fn(usize) -> bool) -> Outcome<Vec<Particles>> {
        let plans: Vec<_> = ticks.into_iter().map(|intents| TickPlan { camera: self.first.camera, intents }).collect();
        self.trial.run(&plans)?;
        self.trial.particles(|player, _| wanted(player))
    }

    /// For each emitter, its particles as `vfx_spawn` leaves them.
    pub fn spawned(&mut self, count: usize) -> Outcome<Vec<Particles>> {
        self.run(vec![self.intents(0, 0, count, 0).collect()], |player| player == 0)
    }
}

/// At most half a sample, so that there are always two seeds. An emitter with no births of its own gets children's.
fn births_of<'a>(intents: impl Iterator<Item = &'a Intent> + Clone) -> Vec<(u32, u32, f32)> {
    let total: u64 = intents.clone().map(|intent| u64::from(intent.births.count)).sum();
    if total == 0 {
        return (0..1024).map(|at| (FIRST_CHILD_ID | at, 1 + at / 16, 1.0)).collect();
    }
    let step = Trial::fair_step(total as f64 / (SAMPLE / 2) as f64);
    let each = intents.flat_map(|&Intent { births, commit, .. }| {
        let skipped = (step - commit.first_particle_id % step) % step;
        (skipped..births.count).step_by(step as usize).map(move |number| {
            let moment = (births.first_moment + number as f32 * births.moment_step).min(1.0);
            (
                commit.first_particle_id.wrapping_add(number),
                commit.phase_tick,
                if number < births.steady { moment } else { 1.0 },
            )
        })
    });
    each.take(SAMPLE / 2).collect()
}
