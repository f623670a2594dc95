//! The device, and the small tools with which `sim` and `render` use it.

mod batch;
mod device;
mod readback;
mod recorder;
mod resources;
#[cfg(test)]
pub(crate) mod twin;

pub(crate) use batch::{BLOCK, Batch, Dispatch, JobTable};
pub use device::Gpu;
pub(crate) use device::{failed, mention_software, unavailable};
pub(crate) use readback::Readback;
pub(crate) use recorder::Recorder;
pub use recorder::{PassTime, Timer};
pub(crate) use resources::{Growing, Slot};
