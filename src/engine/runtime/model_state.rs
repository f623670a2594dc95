//! The clock of each model of a scene, from which the stage and the simulation take its pose.

use glam::Affine3A;
use rust_decimal::Decimal;

use super::clock::TickRate;
use crate::{
    effect::source::{ClipChange, ClipTime, Model, Pose, Transform},
    project::PlacedModel,
};

/// Where a model stands and how far its clip has played, over the latest tick. It is a function of the tick and the
/// inputs alone.
///
/// The methods take a `moment` of that tick, from 0 at its start to 1 at its end, which is what a picture shows. A
/// change of clip is a cut: the whole tick after it lies in the new clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModelState {
    pub placement: Transform,
    /// An index into the model's clips, or `None` at rest.
    pub clip: Option<usize>,
    pub loops: bool,
    /// The length of the clip in seconds.
    duration: f64,
    /// The seconds of the clip that one tick plays while the scene's speed is 1.
    seconds_per_tick: f64,
    /// The ticks that the clip had played at the start of the latest tick, each weighted by the scene's speed. Decimals
    /// add up exactly, so a seek that skips ticks arrives at the same time.
    ticks_before: Decimal,
    /// The same count at the end of the latest tick.
    ticks_after: Decimal,
}

impl ModelState {
    /// Creates the state before tick 0.
    pub(super) fn new(placed: &PlacedModel, rate: TickRate) -> Self {
        let source = &placed.source;
        let mut state = Self {
            placement: source.transform,
            clip: None,
            loops: source.loops,
            duration: 0.0,
            seconds_per_tick: source.speed / rate.hz(),
            ticks_before: Decimal::ZERO,
            ticks_after: Decimal::ZERO,
        };
        state.start_clip(&placed.model, source.animation.as_ref().and_then(|clip| placed.model.find_clip(&clip.name)));
        state
    }

    /// Applies a change of clip. One that names a clip which the model lacks is ignored.
    pub(super) fn apply(&mut self, change: &ClipChange, placed: &PlacedModel, rate: TickRate) {
        let clip = change.clip.as_ref().map(|name| placed.model.find_clip(name));
        if clip != Some(None) {
            self.loops = change.loops.unwrap_or(placed.source.loops);
            self.seconds_per_tick = change.speed.unwrap_or(placed.source.speed) / rate.hz();
            self.start_clip(&placed.model, clip.flatten());
        }
    }

    fn start_clip(&mut self, model: &Model, clip: Option<usize>) {
        let duration = clip.map_or(0.0, |clip| model.clips[clip].duration.into());
        *self = Self { clip, duration, ticks_before: Decimal::ZERO, ticks_after: Decimal::ZERO, ..*self };
    }

    /// Plays `count` ticks, each for `speed` of its length.
    pub(super) fn advance(&mut self, count: u32, speed: Decimal) {
        if self.clip.is_some() {
            self.ticks_before = self.ticks_after.saturating_add(speed.saturating_mul((count - 1).into()));
            self.ticks_after = self.ticks_before.saturating_add(speed);
        }
    }

    /// Returns the seconds that the clip has played, over all of its rounds.
    pub fn played_seconds(&self, moment: f32) -> f64 {
        let (before, after) = (self.ticks_before.as_f64(), self.ticks_after.as_f64());
        (before * f64::from(1.0 - moment) + after * f64::from(moment)) * self.seconds_per_tick
    }

    /// Returns the clip and the time within it, or `None` at rest. A round of a loop includes its end.
    pub fn clip_time(&self, moment: f32) -> Option<ClipTime> {
        let played = self.played_seconds(moment);
        let seconds = (played - self.finished_rounds(played) * self.duration).min(self.duration);
        Some(ClipTime { clip: self.clip?, seconds: seconds as f32 })
    }

    /// Whether the clip starts another round within the latest tick. The pose jumps there unless the clip ends as it
    /// begins.
    pub fn wraps_around(&self) -> bool {
        self.finished_rounds(self.played_seconds(0.0)) != self.finished_rounds(self.played_seconds(1.0))
    }

    fn finished_rounds(&self, played_seconds: f64) -> f64 {
        /// Keeps the rounding of a clip's length from deciding in which round a tick ends.
        const TOLERANCE: f64 = 1e-6;
        let repeats = self.loops && self.duration > 0.0;
        if repeats { (played_seconds / self.duration - TOLERANCE).floor().max(0.0) } else { 0.0 }
    }

    /// Poses `model`, which must be the one that this is the state of, in the world.
    pub fn pose(&self, model: &Model, moment: f32) -> Pose {
        model.pose(self.placement.affine(), self.clip_time(moment))
    }

    /// Returns the matrix from one node of `model` to the world.
    pub fn node_matrix(&self, model: &Model, node: usize, moment: f32) -> Affine3A {
        model.node_matrix(node, self.placement.affine(), self.clip_time(moment))
    }
}
