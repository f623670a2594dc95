//! The device that the editor and the command line own, and lend to the engine.

mod device;
mod owner;
mod timer;

pub use device::{Gpu, mention_software, unavailable};
pub use timer::{PassTime, Timer};

pub use crate::engine::gpu::failed;
