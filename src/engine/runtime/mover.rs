//! Carries a player along its motion rig.

use crate::source::{Flight, Motion, Transform};

#[derive(Clone, Debug)]
pub struct Mover {
    motion: Motion,
    floor: Option<f32>,
    /// Since the player last started.
    seconds: f64,
}

impl Mover {
    pub fn new(motion: &Motion, floor: Option<f32>) -> Self {
        Self { motion: motion.clone(), floor, seconds: 0.0 }
    }

    /// `None` unless it is a projectile.
    pub fn flight(&self, home: Transform) -> Option<Flight> {
        self.motion.flight(self.floor.map(|floor| home.position.y - floor))
    }

    /// The seconds after which all of it repeats.
    pub fn period(&self, home: Transform) -> f64 {
        self.flight(home).map_or(self.motion.seconds(), |flight| flight.again)
    }

    pub fn pose(&self, home: Transform) -> Transform {
        self.motion.pose(home, self.flight(home).map_or(self.seconds, |flight| flight.hit.min(self.seconds)))
    }

    /// Its way through one round, as points in the world.
    pub fn path(&self, home: Transform) -> impl Iterator<Item = glam::Vec3> {
        let end = self.flight(home).map_or(self.motion.seconds(), |flight| flight.hit);
        (0..=64).map(move |step| self.motion.pose(home, end * f64::from(step) / 64.0).position)
    }

    pub fn has_landed(&self, home: Transform) -> bool {
        self.flight(home).is_some_and(|flight| self.seconds >= flight.hit)
    }

    /// Whether a projectile has rested long enough to be fired again.
    pub fn has_rested(&self, home: Transform) -> bool {
        self.flight(home).is_some_and(|flight| self.seconds >= flight.again)
    }

    pub(super) fn rewind(&mut self) {
        self.seconds = 0.0;
    }

    /// Moves on, and gives the channel to fire if that brings a projectile down.
    pub(super) fn advance(&mut self, home: Transform, seconds: f64) -> Option<String> {
        let was_flying = !self.has_landed(home);
        self.seconds += seconds;
        self.motion.channel().filter(|_| was_flying && self.has_landed(home)).map(|channel| channel.name.clone())
    }
}
