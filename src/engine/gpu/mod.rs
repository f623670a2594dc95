//! Thin helpers over wgpu that the simulation and the drawing share: resource creation, command recording, batched
//! dispatches and readbacks.

mod batch;
mod handle;
#[cfg(test)]
pub mod layout_test;
mod readback;
mod recorder;
mod resources;
mod splat_tuning;

pub use batch::{BLOCK_SIZE, Batch, Dispatch, JobTable};
pub use handle::{Gpu, SubmitAndWait, gpu_failure};
pub use readback::Readback;
pub use recorder::{LastWrite, PassTargets, Recorder};
pub use resources::{BindingKind, GrowableBuffer, pipelines_built_on_this_thread};
pub use splat_tuning::SplatTuning;
