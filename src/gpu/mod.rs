//! The GPU device that the editor and the command line own and lend to the engine, with recovery from device loss and
//! timing of passes.

mod commands;
mod connection;
mod device;
mod owner;
mod timer;

pub use connection::unavailable;
pub use device::{Gpu, mention_software};
pub use timer::{PassTime, Timer};

pub use crate::engine::gpu::failed;
