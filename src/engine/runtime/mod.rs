//! Players, schedules, masks and culling: timed inputs go in, and tick intents come out.
//!
//! It is plain data with no GPU, so running it again from tick 0 gives the same intents.

mod clock;
mod emitter;
mod intent;
mod mover;
mod player;
mod problems;
mod queue;
mod schedule;
mod snapshot;

pub use clock::FrameClock;
pub use intent::{Commit, Intent, Script, TickPlan};
pub use player::PlayerState;
pub use problems::{capacity_that_holds, player_snapshot, problems_of, queue_overflow};
pub use queue::{MAX_QUEUED_TICKS, QueueFull, Runtime};
pub use schedule::{Births, TickRate, capacity_to_hold};
pub use snapshot::{Counters, LinkCounters};
