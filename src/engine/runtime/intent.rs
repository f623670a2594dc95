//! The plain data through which the runtime tells the GPU simulation what to do in one tick.

use std::{borrow::Cow, sync::Arc};

use glam::Vec4;
use serde::Serialize;

use super::{model_state::ModelState, spawner::Births, tick_path::TickPath};
use crate::effect::{
    cook::Bits,
    source::{Camera, StructuredInput, Transform},
};

/// The work of one tick for all players.
#[derive(Clone, Debug)]
pub struct TickPlan {
    /// The camera that is used for culling, and that effects read.
    pub camera: Camera,
    /// An intent for each emitter that ticks, ordered by player and then as the emitters are authored. The steps of
    /// warm-ups come before those, earliest first.
    pub intents: Vec<Intent>,
    /// The state of each of the scene's models over this tick.
    pub models: Arc<[ModelState]>,
    /// The length of the tick on the clock that all players share.
    pub seconds: f32,
}

impl TickPlan {
    /// Returns a plan of the same tick with other intents.
    pub fn with_intents(&self, intents: Vec<Intent>) -> Self {
        Self { camera: self.camera, intents, models: Arc::clone(&self.models), seconds: self.seconds }
    }

    /// Splits the intents into the steps that must run one after the other. No emitter has two intents in one step.
    pub fn steps(&self) -> impl Iterator<Item = &[Intent]> {
        self.intents.chunk_by(|a, b| a.steps_ahead == b.steps_ahead)
    }
}

/// The seconds that hooks see at the end of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HookTime {
    /// The emitter's time in this play cycle, which includes its warm-up and follows the player's time scale.
    pub cycle: f64,
    /// The time of the clock that all players share.
    pub world: f64,
}

/// The inputs of one tick of one emitter of one player.
#[derive(Clone, Debug)]
pub struct Intent {
    pub player: usize,
    pub emitter: usize,
    pub commit: Commit,
    /// The number of steps by which this step of a warm-up precedes the tick's own step, for which it is 0.
    pub steps_ahead: u32,
    pub time: HookTime,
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
    pub structured_input: StructuredInput,
    /// The player's transforms at the start and at the end of the tick.
    pub poses: [Transform; 2],
    /// The way between those two, if a motion rig or a moving node bends it.
    pub curved_path: Option<Arc<TickPath>>,
    /// Where the emitter's previous tick left the player, if this tick starts somewhere else.
    pub jumped_from: Option<Box<Transform>>,
    /// The length of the step in ticks at normal speed, which is the unit of a trail's `historyLength`.
    pub trail_ticks: f32,
    /// The piece of ribbon that the newborn particles belong to.
    pub ribbon_piece: u32,
    /// The index of the model, or of the host's body, that the player emits from.
    pub surface: Option<usize>,
    /// The events that the host has sent. Each has the index of its channel, and a vector with the position in `xyz`
    /// and the strength in `w`.
    pub events: Vec<(usize, Vec4)>,
}

impl Intent {
    /// Returns the player's transforms at evenly spaced moments, from the start of the tick to its end.
    pub fn path(&self) -> Cow<'_, [Transform]> {
        TickPath::or_straight(self.curved_path.as_deref(), &self.poses)
    }
}

/// Specifies the inputs of each particle that a tick spawns, in place of those that the schedule would give.
#[derive(Debug)]
pub struct SpawnScript {
    pub births: Vec<ScriptedBirth>,
    /// Skips `vfx_update`, so that the particles stay as `vfx_spawn` leaves them.
    pub only_spawns: bool,
}

/// What `vfx_spawn` sees of one particle of a [`SpawnScript`].
#[derive(Clone, Copy, Debug)]
pub struct ScriptedBirth {
    pub id: u32,
    pub tick: u32,
    pub seed: u32,
    /// The time of the birth within its tick, from 0 to 1.
    pub moment: f32,
    pub time: HookTime,
}

/// The part of an intent that snapshots show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Commit {
    /// The number of intents that came before this one in the run.
    pub sequence: u64,
    /// The tick number on the clock that all players share.
    pub tick: u32,
    /// The number of steps that the emitter has run since its last reset, including those of its warm-up.
    pub phase_tick: u32,
    pub play_cycle: u32,
    pub spawn_count: u32,
    pub first_particle_id: u32,
    /// Whether the emitter's particles and counters are cleared before this tick.
    pub reset: bool,
    pub instance_generation: u32,
    pub instance_patch_count: u32,
}
