//! The device, and the small tools with which `sim` and `render` use it.

mod batch;
mod device;
mod owner;
mod readback;
mod recorder;
mod resources;
#[cfg(test)]
pub mod twin;

pub use batch::{BLOCK, Batch, Dispatch, JobTable};
pub use device::Gpu;
pub use device::{failed, mention_software, unavailable};
pub use readback::Readback;
pub use recorder::Recorder;
pub use recorder::{PassTime, Timer};
pub use resources::{Growing, Slot};
