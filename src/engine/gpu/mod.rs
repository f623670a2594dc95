//! General plumbing over wgpu: resource creation, render pipelines, command recording, batched dispatches and
//! readbacks. It uses nothing else of the engine, and is the only private part of it that the stage may use too.

mod batch;
mod handle;
#[cfg(test)]
pub mod layout_test;
pub mod pipeline;
mod readback;
mod recorder;
mod resources;
mod tuning;

pub use batch::{BLOCK_SIZE, Batch, Dispatch, JobTable};
#[cfg(test)]
pub use handle::ShaderLog;
pub use handle::{Gpu, SubmitAndWait, gpu_failure};
pub use readback::Readback;
pub use recorder::{LastWrite, PassTargets, Recorder};
pub use resources::{BindingKind, GrowableBuffer, RECENT_PIPELINES, pipelines_built_on_this_thread};
pub use tuning::Tuning;
