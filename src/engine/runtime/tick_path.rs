//! Traces the curved path that a motion rig or a moving bone gives a player within one tick.

use std::borrow::Cow;

use super::{attachment::Anchor, motion_rig::MotionRig};
use crate::effect::source::Transform;

/// The number of straight pieces in which the arc of one tick is followed.
const ARC_SEGMENTS: u8 = 16;

/// The way of a player through one tick, where that is not a straight line.
#[derive(Debug)]
pub struct TickPath {
    pub(super) anchor: Option<Anchor>,
    pub(super) rig: Option<MotionRig>,
    /// The transforms at which the inputs have placed the player, at the start and at the end of the tick.
    pub(super) from: Transform,
    pub(super) to: Transform,
}

impl TickPath {
    /// Returns the poses of `curved`, or without such a path the two ends of the straight one.
    pub(super) fn or_straight<'a>(curved: Option<&Self>, ends: &'a [Transform; 2]) -> Cow<'a, [Transform]> {
        curved.map_or(Cow::Borrowed(ends), |path| path.poses().into())
    }

    /// Returns the player's transforms in the world at evenly spaced moments, from the tick's start to its end.
    fn poses(&self) -> Vec<Transform> {
        let Self { anchor, rig, from, to } = self;
        let carry = anchor.as_ref().map(Anchor::carrier);
        let pose = |moment: f32| {
            let home = Transform {
                position: from.position.lerp(to.position, moment),
                rotation: from.rotation.lerp(to.rotation, moment),
                scale: from.scale.lerp(to.scale, moment),
            };
            let relative = rig.as_ref().map_or(home, |rig| rig.pose_in_tick(home, moment));
            carry.as_ref().map_or(relative, |carry| carry(relative, moment))
        };
        (0..=ARC_SEGMENTS).map(|step| pose(f32::from(step) / f32::from(ARC_SEGMENTS))).collect()
    }
}
