//! The one facade: commands go in, and snapshots and pictures come out.
//!
//! Everything that moves a [`Session`] through time is one operation: bring a run to a tick.

mod checkpoints;
mod dump;
mod engine;
mod facade;
mod framing;
mod history;
mod inputs;
mod inspection;
mod looping;
mod picture;
mod placement;
mod recording;
mod recovery;
mod reload_restart;
mod revisions;
mod run;
mod skipping;
mod timing;
mod trial;
mod visibility;

pub use dump::write_csv;
pub use engine::{Engine, Prepared};
pub use facade::{CHECKPOINT_BUDGET, Session};
pub use history::History;
pub use inputs::InputLog;
pub use picture::{Picture, StageChoice};
pub use placement::BelowFloor;
pub use recovery::recovered;
pub use trial::{Specimen, Trial};
pub use visibility::{EmitterKey, Visibility};

pub use crate::{
    Coloring,
    runtime::{capacity_that_holds, player_snapshot},
    stage::DebugView,
};
