//! Moves a player along the path of its motion rig.
//!
//! In this module, `home` is the transform at which the player was placed. The path is relative to it.

use std::sync::Arc;

use crate::effect::source::{Flight, Motion, Transform};

/// A player's motion rig, and how far along its path the player is.
#[derive(Clone, Debug)]
pub struct MotionRig {
    motion: Arc<Motion>,
    /// The height of the floor on which a projectile lands, if the environment has one.
    floor: Option<f32>,
    /// The seconds since the player last started.
    seconds: f64,
    /// The same at the start of the latest tick.
    seconds_before: f64,
}

impl MotionRig {
    pub fn new(motion: &Motion, floor: Option<f32>) -> Self {
        Self { motion: Arc::new(motion.clone()), floor, seconds: 0.0, seconds_before: 0.0 }
    }

    /// Returns the timing of a projectile's flight, or `None` if the motion is not a projectile.
    pub fn flight(&self, home: Transform) -> Option<Flight> {
        self.motion.flight(self.floor.map(|floor| home.position.y - floor))
    }

    /// Returns the seconds after which the motion repeats.
    pub fn period(&self, home: Transform) -> f64 {
        self.flight(home).map_or(self.motion.seconds(), |flight| flight.relaunch_time)
    }

    /// Returns the player's current transform. A projectile stays where it has landed.
    pub fn pose(&self, home: Transform) -> Transform {
        self.pose_in_tick(home, 1.0)
    }

    /// Returns the player's transform at a moment of the latest tick, from 0 to 1.
    pub(super) fn pose_in_tick(&self, home: Transform, moment: f32) -> Transform {
        let seconds = self.seconds_before * f64::from(1.0 - moment) + self.seconds * f64::from(moment);
        self.motion.pose(home, self.flight(home).map_or(seconds, |flight| flight.impact_time.min(seconds)))
    }

    /// Samples one period of the path as points in world space.
    pub fn path(&self, home: Transform) -> impl Iterator<Item = glam::Vec3> {
        let end = self.flight(home).map_or(self.motion.seconds(), |flight| flight.impact_time);
        (0..=64).map(move |step| self.motion.pose(home, end * f64::from(step) / 64.0).position)
    }

    pub fn has_landed(&self, home: Transform) -> bool {
        self.flight(home).is_some_and(|flight| self.seconds >= flight.impact_time)
    }

    /// Returns whether a projectile has rested long enough to be fired again.
    pub fn has_rested(&self, home: Transform) -> bool {
        self.flight(home).is_some_and(|flight| self.seconds >= flight.relaunch_time)
    }

    pub(super) fn rewind(&mut self) {
        self.seconds = 0.0;
        self.seconds_before = 0.0;
    }

    /// Advances the motion by `seconds`. If a projectile lands in that time, returns the channel on which to send its
    /// impact event.
    pub(super) fn advance(&mut self, home: Transform, seconds: f64) -> Option<String> {
        let was_flying = !self.has_landed(home);
        self.seconds_before = self.seconds;
        self.seconds += seconds;
        self.motion.channel().filter(|_| was_flying && self.has_landed(home)).map(|channel| channel.name.clone())
    }
}
