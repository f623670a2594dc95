//! The CPU side of playback: players, spawn schedules, emitter masks and culling. The runtime takes timed inputs, and
//! produces for each tick a plan of intents that the GPU simulation executes.
//!
//! The runtime is plain data and never touches the GPU, so running it again from tick 0 gives the same intents.

mod arithmetic;
mod attachment;
mod capacity;
mod clock;
mod continuity;
mod counters;
mod diagnostics;
mod emitter;
mod intent;
mod model_state;
mod motion_rig;
mod parameters;
mod player;
mod scaling;
mod snapshot;
mod spawner;
mod tick_loop;
mod tick_path;

pub use capacity::required_capacity;
pub use clock::{FrameClock, TickRate};
pub use counters::{Counters, LinkCounters};
pub use diagnostics::{player_diagnostics, player_snapshot, queue_overflow, suggested_capacity};
pub use intent::{Commit, HookTime, Intent, ScriptedBirth, SpawnScript, TickPlan};
pub use model_state::ModelState;
pub use player::PlayerState;
pub use scaling::ForceFrame;
pub use spawner::Births;
pub use tick_loop::{MAX_QUEUED_TICKS, QueueFull, Runtime};
