//! Plays a scene once without drawing it, to count its particles on every tick and to find how long its life is.

use super::{
    MAX_SECONDS, Progress, Stop,
    curve::Curve,
    parts::{Part, Parts},
    play_to,
};
use crate::{
    effect::diagnostic::{Diagnostic, Result},
    session::{Session, Timing},
};

/// The limit on a profile's ticks times its emitters and renderers, which bounds the memory of its curves.
const MAX_CURVE_VALUES: usize = 1 << 23;
/// An effect that has not ended or settled is followed for this many seconds past its expected length.
const MAX_EXTRA_SECONDS: f64 = 20.0;
/// A stream has settled once its peak has grown by less than this factor within a whole loop.
const SETTLED_GROWTH: f32 = 1.05;
/// A one-shot has ended after this many ticks without particles. Children are born a tick after their parent's event.
const EMPTY_TICKS: usize = 2;

/// The particles of each emitter over the ticks that a profile covers.
pub struct Survey {
    /// The number of ticks that have run at step 0.
    pub first_tick: u32,
    pub alive: Curve,
    pub emitters: Vec<EmitterSurvey>,
}

#[derive(Clone, Default)]
pub struct EmitterSurvey {
    /// The live particles in all players together.
    pub alive: Curve,
    /// The most slots that the emitter has needed in any one player.
    pub fullest: u32,
    /// The GPU memory of the pool and its trails, once it has grown to its largest.
    pub pool_bytes: u64,
    /// The part of that memory that each renderer's trail history takes.
    pub trail_bytes: Vec<u64>,
}

/// Says when the survey ends.
struct Length {
    min_steps: usize,
    max_steps: usize,
    /// The steps over which a stream must have stopped growing.
    loop_steps: usize,
}

impl Length {
    fn steps_in(seconds: f64, hz: f64) -> usize {
        ((seconds * hz - 1e-6).ceil() as usize).max(1)
    }

    fn exactly(seconds: f64, hz: f64, step_limit: usize) -> Result<Self> {
        let steps = Self::steps_in(seconds, hz);
        if steps > step_limit {
            let message = format!("{steps} ticks of this scene are too many to profile");
            return Err(Diagnostic::limit(message, format!("{step_limit} ticks"), "profile fewer seconds"));
        }
        Ok(Self { min_steps: steps, max_steps: steps, loop_steps: steps })
    }

    /// The effect's own life or loop from its start, or the range of a repro.
    fn natural(session: &Session, timing: Timing, step_limit: usize) -> Self {
        let (scene, hz) = (session.compiled_scene(), session.runtime().rate().hz());
        let steps_in = |seconds: f64| Self::steps_in(seconds.min(MAX_SECONDS), hz).min(step_limit);
        let loop_steps = steps_in(timing.length);
        if scene.repro.is_some() {
            return Self { min_steps: loop_steps, max_steps: loop_steps, loop_steps };
        }
        // `Timing` chooses what is worth watching, and may end before a late burst or the end of a long script.
        let last_burst = scene.emitters().map(|emitter| emitter.source.schedule.last_burst_time()).fold(0.0, f64::max);
        let starts = scene.scene.players.iter().map(|player| player.start_tick);
        let last_input = starts.chain(scene.scene.inputs.last().map(|timed| timed.tick)).max().unwrap_or(0);
        let expected = (timing.start + timing.length).max(last_burst + (f64::from(last_input) + 2.0) / hz);
        Self { min_steps: steps_in(expected), max_steps: steps_in(expected + MAX_EXTRA_SECONDS), loop_steps }
    }
}

impl Survey {
    /// Plays for `seconds` or, without them, until a one-shot has ended or a stream has settled.
    pub fn run(
        session: &mut Session,
        parts: &Parts,
        seconds: Option<f64>,
        progress: Progress<'_>,
    ) -> Result<Self, Stop> {
        let hz = session.runtime().rate().hz();
        let step_limit = MAX_CURVE_VALUES / (1 + parts.emitters.len() + parts.renderers_of(Part::Scene).len());
        let length = match seconds {
            Some(seconds) => Length::exactly(seconds, hz, step_limit)?,
            None => Length::natural(session, Timing::of(session.timeline())?, step_limit),
        };
        let start = if parts.scene.repro.is_some() { Timing::of(session.timeline())?.start } else { 0.0 };
        let mut survey = Self {
            first_tick: ((start * hz).round() as u32).max(1),
            alive: Curve::default(),
            emitters: vec![EmitterSurvey::default(); parts.emitters.len()],
        };
        for step in 0..length.max_steps {
            progress((step as f32 / length.min_steps as f32).min(1.0))?;
            play_to(session, survey.tick_at(step))?;
            survey.count_particles(session, parts);
            if step + 1 >= length.min_steps && survey.has_seen_enough(session, length.loop_steps) {
                break;
            }
        }
        if seconds.is_none() && has_finished_spawning(session) {
            survey.drop_empty_end();
        }
        for (emitter, pool) in survey.emitters.iter_mut().zip(&session.drawable()?.simulation.pools) {
            emitter.pool_bytes = pool.bytes();
            emitter.trail_bytes =
                pool.trails.iter().map(|trail| trail.as_ref().map_or(0, |trail| trail.history.size())).collect();
        }
        Ok(survey)
    }

    pub fn steps(&self) -> usize {
        self.alive.0.len()
    }

    pub fn tick_at(&self, step: usize) -> u32 {
        self.first_tick.saturating_add(step as u32)
    }

    /// The live particles that a part simulates or draws.
    pub fn alive_in(&self, part: Part) -> &Curve {
        match part {
            Part::Scene => &self.alive,
            Part::Emitter(emitter) => &self.emitters[emitter].alive,
            Part::Renderer(id) => &self.emitters[id.emitter].alive,
        }
    }

    /// Adds a step with the session's present counters.
    fn count_particles(&mut self, session: &Session, parts: &Parts) {
        for (emitter, part) in self.emitters.iter_mut().zip(&parts.emitters) {
            let counters = parts.players[part.effect].iter().map(|player| &session.counters()[*player][part.index]);
            emitter.alive.0.push(counters.clone().map(|counters| u64::from(counters.alive)).sum::<u64>() as f32);
            emitter.fullest = counters.map(|counters| counters.peak_alive).fold(emitter.fullest, u32::max);
        }
        self.alive.0.push(session.timeline().run().alive() as f32);
    }

    fn has_seen_enough(&self, session: &Session, loop_steps: usize) -> bool {
        if has_finished_spawning(session) {
            return self.alive.0.iter().rev().take(EMPTY_TICKS).all(|alive| *alive == 0.0);
        }
        let peak = |counts: &[f32]| counts.iter().copied().fold(0.0, f32::max);
        let (earlier, last_loop) = self.alive.0.split_at(self.steps().saturating_sub(loop_steps));
        peak(last_loop) <= peak(earlier) * SETTLED_GROWTH
    }

    /// Leaves out the ticks after a one-shot's last particle, which would only lower its means.
    fn drop_empty_end(&mut self) {
        let Some(last) = self.alive.0.iter().rposition(|alive| *alive > 0.0) else { return };
        self.alive.0.truncate(last + 1);
        self.emitters.iter_mut().for_each(|emitter| emitter.alive.0.truncate(last + 1));
    }
}

/// Whether no schedule will spawn again. A motion rig restarts its player, so that player never finishes.
fn has_finished_spawning(session: &Session) -> bool {
    session.runtime().players().iter().all(|player| {
        player.motion_rig.is_none()
            && player.emitters.iter().all(|state| !state.enabled || state.has_finished_spawning())
    })
}
