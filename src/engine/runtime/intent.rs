//! The plain data through which the runtime tells the GPU simulation what to do in one tick.

use std::sync::Arc;

use glam::Vec4;
use serde::Serialize;

use super::schedule::Births;
use crate::effect::{
    cook::Bits,
    source::{Camera, Transform},
};

/// The work of one tick for all players.
#[derive(Clone, Debug)]
pub struct TickPlan {
    /// The camera that is used for culling, and that effects read.
    pub camera: Camera,
    /// An intent for each emitter that ticks, ordered by player and then as the emitters are authored.
    pub intents: Vec<Intent>,
}

/// The inputs of one tick of one emitter of one player.
#[derive(Clone, Debug)]
pub struct Intent {
    pub player: usize,
    pub emitter: usize,
    pub commit: Commit,
    pub births: Births,
    /// The difference between the ids of consecutive spawns. It is 1, except in a run that spawns only a sample.
    pub id_step: u32,
    /// Overrides the inputs of each spawn. Only the Lab's experiments use this.
    pub script: Option<Arc<SpawnScript>>,
    /// The length of the tick in seconds, with the time scale applied.
    pub delta: f32,
    pub seed: u32,
    /// One value for each field of the emitter's `VfxParameters`.
    pub parameters: Arc<[Bits]>,
    /// The player's transforms at the start and at the end of the tick.
    pub poses: [Transform; 2],
    /// The events that the host has sent. Each has the index of its channel, and a vector with the position in `xyz`
    /// and the strength in `w`.
    pub events: Vec<(usize, Vec4)>,
}

/// Specifies the inputs of each particle that a tick spawns, in place of those that the schedule would give.
#[derive(Debug)]
pub struct SpawnScript {
    /// One GPU cell for each particle: its id, the tick and the seed that it sees, and the bits of the fraction of the
    /// tick at which it is born.
    pub births: Vec<[u32; 4]>,
    /// Skips `vfx_update`, so that the particles stay as `vfx_spawn` leaves them.
    pub only_spawns: bool,
}

/// The part of an intent that snapshots show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Commit {
    /// The number of intents that came before this one in the run.
    pub sequence: u64,
    /// The tick number on the clock that all players share.
    pub tick: u32,
    /// The number of ticks that the emitter has run since its last reset.
    pub phase_tick: u32,
    pub play_cycle: u32,
    pub spawn_count: u32,
    pub first_particle_id: u32,
    /// Whether the emitter's particles and counters are cleared before this tick.
    pub reset: bool,
    pub instance_generation: u32,
    pub instance_patch_count: u32,
}
