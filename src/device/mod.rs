//! The GPU device that the editor and the command line own and lend to the engine, with recovery from device loss and
//! timing of passes.

mod backends;
mod commands;
mod connection;
mod handle;
mod owner;
mod timer;

pub use backends::backend_name;
pub use handle::{Device, warn_if_software};
pub use timer::{GpuTimer, PassTime};

pub use crate::engine::gpu::gpu_failure;
