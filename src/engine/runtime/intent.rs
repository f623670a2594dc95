//! What the runtime asks of the GPU for one tick, as plain data.

use std::sync::Arc;

use glam::Vec4;
use serde::Serialize;

use super::schedule::Births;
use crate::{
    cook::Bits,
    source::{Camera, Transform},
};

/// One tick of the one clock.
#[derive(Clone, Debug)]
pub struct TickPlan {
    /// The camera that culling and effects see.
    pub camera: Camera,
    /// One for each emitter that ticks, by player and then in authored order.
    pub intents: Vec<Intent>,
}

/// One tick of one emitter of one player.
#[derive(Clone, Debug)]
pub struct Intent {
    pub player: usize,
    pub emitter: usize,
    pub commit: Commit,
    pub births: Births,
    /// From one newborn's id to the next. It is 1, except in a run that spawns only a sample.
    pub id_step: u32,
    /// Only in the Lab's experiments.
    pub script: Option<Arc<Script>>,
    /// Seconds, after the time scale.
    pub delta: f32,
    pub seed: u32,
    /// One value for each field of the emitter's `VfxParameters`.
    pub parameters: Arc<[Bits]>,
    /// Where the player is when the tick starts and when it ends.
    pub travel: [Transform; 2],
    /// The host's events: the index of the channel, and position with strength.
    pub events: Vec<(usize, Vec4)>,
}

/// Dictates each birth of a tick.
#[derive(Debug)]
pub struct Script {
    /// The id, the tick and the seed that each newborn sees, and the bits of its moment in the tick.
    pub births: Vec<[u32; 4]>,
    /// They stay as `vfx_spawn` leaves them.
    pub only_spawns: bool,
}

/// The part of an intent that snapshots show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Commit {
    /// Counts all intents of the run.
    pub sequence: u64,
    /// The tick of the one clock.
    pub tick: u32,
    /// The emitter's own ticks since its last reset.
    pub phase_tick: u32,
    pub play_cycle: u32,
    pub spawn_count: u32,
    pub first_particle_id: u32,
    /// Its particles and counters are cleared first.
    pub reset: bool,
    pub instance_generation: u32,
    pub instance_patch_count: u32,
}
