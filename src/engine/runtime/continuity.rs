//! Follows what one emitter of one player does from tick to tick without a break: how far it has travelled, whether it
//! has jumped, and whether its emission has paused.

use glam::Vec3;

use super::spawner::Births;
use crate::effect::{
    cook::CookedEmitter,
    source::{Space, Transform},
};

/// The rounding, relative to the size of the numbers, by which a tick may start away from where the last one ended.
const JUMP_TOLERANCE: f32 = 1e-5;

/// The state that an emitter carries from one step to the next. A reset clears it.
#[derive(Clone, Debug, Default)]
pub(super) struct Continuity {
    /// The player's transform at the end of the emitter's latest step.
    last_pose: Option<Transform>,
    /// The part of the way to the next birth by distance that has been travelled, from 0 to 1.
    travelled: f64,
    /// The number of breaks in the emitter's ribbons so far. Only particles that are born with the same number are
    /// joined.
    ribbon_piece: u32,
    /// Whether the next birth begins a new piece of ribbon.
    is_ribbon_broken: bool,
    has_births: bool,
}

/// What an emitter has done in one step, as far as that can break a ribbon.
pub(super) struct Emission {
    pub has_jumped: bool,
    pub has_births: bool,
    /// Whether the player is emitting.
    pub is_on: bool,
    /// Whether a rate or a spread burst goes on after the step.
    pub is_flowing: bool,
}

impl Continuity {
    /// Notes that a step takes the player from `start` to `end`. If the previous step left it somewhere else, the
    /// player has jumped, and that earlier transform is returned.
    pub fn follow(&mut self, start: Transform, end: Transform) -> Option<Transform> {
        let is_near = |a: Vec3, b: Vec3| a.abs_diff_eq(b, JUMP_TOLERANCE * (1.0 + a.abs().max_element()));
        self.last_pose.replace(end).filter(|last| {
            let is_turned = last.rotation.dot(start.rotation).abs() < 1.0 - JUMP_TOLERANCE;
            *last != start
                && (is_turned || !is_near(last.position, start.position) || !is_near(last.scale, start.scale))
        })
    }

    /// Returns the particles that are born on the way through `poses`. A unit of distance scales with the player.
    pub fn travel(&mut self, poses: &[Transform], births_per_unit: f64) -> Births {
        let lengths =
            poses.windows(2).map(|pair| pair[0].position.distance(pair[1].position) / pair[1].largest_scale());
        let added = f64::from(lengths.filter(|length| length.is_finite()).sum::<f32>()) * births_per_unit;
        let carried = self.travelled;
        // The margin keeps the rounding of positions from moving a birth at the very end of the way into the next tick.
        let count = (carried + added + 1e-4).floor();
        self.travelled = if count.is_finite() { carried + added - count } else { 0.0 };
        Births::spaced(count as u32, (1.0 - carried) / added, added.recip())
    }

    /// Returns the piece of ribbon that the particles of a step belong to.
    pub fn advance_ribbon(&mut self, emitter: &CookedEmitter, emission: Emission) -> u32 {
        if emitter.ribbon_lane().is_none() {
            return 0;
        }
        // An emitter without a schedule spawns only children. When those are born is known only to the GPU.
        let spawns_only_children = !emitter.has_schedule();
        let has_births = emission.has_births || spawns_only_children && emission.is_on;
        // A local-space ribbon jumps as a whole, and a world-space one that ignores its player does not notice.
        let is_left_behind = emitter.source.space == Space::World && (emitter.follows_player() || spawns_only_children);
        self.is_ribbon_broken |= emission.has_jumped && is_left_behind;
        let previous_piece = self.ribbon_piece;
        if has_births && std::mem::take(&mut self.is_ribbon_broken) && self.has_births {
            self.ribbon_piece = self.ribbon_piece.wrapping_add(1);
        }
        self.has_births |= has_births;
        self.is_ribbon_broken |= !emission.is_on || !(emission.is_flowing || joins_bursts(emitter));
        // Children are born from the events of the previous tick.
        if spawns_only_children { previous_piece } else { self.ribbon_piece }
    }

    /// Whether a ribbon has broken since the last reset.
    pub fn has_ribbon_breaks(&self) -> bool {
        self.ribbon_piece != 0
    }
}

/// Whether the gaps between an emitter's bursts are no pauses, because each burst only adds a point to its ribbons.
fn joins_bursts(emitter: &CookedEmitter) -> bool {
    let mut bursts = emitter.source.schedule.bursts.iter();
    !emitter.has_rate()
        && bursts.all(|burst| burst.spread_seconds == 0.0 && (burst.count <= 1 || emitter.program.ribbon.has_ids))
}
