//! Thin helpers over wgpu that the simulation and the drawing share: resource creation, command recording, batched
//! dispatches and readbacks.

mod batch;
mod handle;
mod readback;
mod recorder;
mod resources;
#[cfg(test)]
pub mod twin;

pub use batch::{BLOCK, Batch, Dispatch, JobTable};
pub use handle::{Gpu, SubmitAndWait, failed};
pub use readback::Readback;
pub use recorder::{PassTargets, Recorder};
pub use resources::{Growing, Slot, pipelines_built_on_this_thread};
