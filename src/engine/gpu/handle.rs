//! The device and the queue that a host has lent to the engine.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Outcome, catch_panic};

/// Submits some commands, and returns when the GPU has finished them; or says why it could not.
///
/// The engine never submits or waits by itself. A tool that can afford to wait may give it this, and
/// the engine then splits work that would hold the GPU for seconds between several submissions.
pub type SubmitAndWait = Arc<dyn Fn(wgpu::CommandBuffer) -> Result<(), String> + Send + Sync>;

/// Clones share the device.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    submit_and_wait: Option<SubmitAndWait>,
}

pub fn failed(cause: impl std::fmt::Display) -> Diagnostic {
    let hint = "try a smaller effect or picture; if that does not help, update the driver and start again";
    Diagnostic::new(Code::GpuFailed, format!("the GPU refused the work: {cause}"), "a working device", hint)
}

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, submit_and_wait: Option<SubmitAndWait>) -> Self {
        Self { device: device.clone(), queue: queue.clone(), submit_and_wait }
    }

    /// Whether the shaders run on the CPU.
    pub fn is_software(&self) -> bool {
        self.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Whether the host has given a [`SubmitAndWait`].
    pub fn can_flush(&self) -> bool {
        self.submit_and_wait.is_some()
    }

    /// Has the host run all that `encoder` holds and all queued uploads, and leaves the encoder empty.
    /// It does nothing for a host that cannot wait.
    pub fn flush(&self, encoder: &mut wgpu::CommandEncoder) -> Outcome<()> {
        let Some(submit_and_wait) = &self.submit_and_wait else { return Ok(()) };
        submit_and_wait(std::mem::replace(encoder, self.encoder()).finish()).map_err(failed)
    }

    /// Runs `make`, and fails if the device refuses anything that it asks for, or if a shader compiler panics.
    pub fn attempt<T>(&self, make: impl FnOnce() -> T) -> Outcome<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let made = catch_panic("building pipelines or buffers", make);
        // On native back ends, a scope has its answer as soon as it is popped.
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(made, |error| Err(failed(error)))
    }

    /// The most bytes that one storage buffer can hold. Shaders address 16-byte cells in 32 bits.
    pub fn largest_buffer(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(u32::MAX.into())
    }

    /// Refuses a buffer that the device cannot bind. `what` starts the sentence that says so.
    pub fn check_fits(&self, bytes: u64, what: impl FnOnce() -> String, hint: &str) -> Outcome<()> {
        if bytes <= self.largest_buffer() {
            return Ok(());
        }
        let (needed, most) = (bytes.div_ceil(1 << 20), self.largest_buffer() >> 20);
        let message = format!("{} need {needed} MiB in one buffer, and this device gives {most} MiB", what());
        Err(Diagnostic::limit(message, format!("{most} MiB"), hint))
    }
}
