//! The one facade: commands go in, and snapshots and pictures come out.
//!
//! A [`Session`] blocks, and serves the command line. [`live::Live`] runs one on its own thread
//! for the window, and reloads it when files change.

mod dump;
mod engine;
mod facade;
mod framing;
mod inputs;
pub mod live;
mod looping;
mod picture;
mod problems;
mod run;
mod shortcut;
mod visibility;

pub use dump::write_csv;
pub use engine::{Engine, Prepared};
pub use facade::Session;
pub use picture::{Picture, StageChoice};
pub use problems::capacity_that_holds;
pub use visibility::{EmitterKey, Visibility};
