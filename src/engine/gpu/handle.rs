//! Wraps the wgpu device and queue that a host has lent to the engine.

use std::sync::Arc;

use super::Tuning;
use crate::effect::diagnostic::{Code, Diagnostic, Result, catch_panic};

/// A host's function that submits a command buffer and returns when the GPU has finished it, or returns why it failed.
///
/// The engine never submits or waits by itself. A tool that can afford to wait may supply this function, and the engine
/// then splits work that would hold the GPU for seconds between several submissions.
pub type SubmitAndWait = Arc<dyn Fn(wgpu::CommandBuffer) -> Result<(), String> + Send + Sync>;

/// A handle to the host's device and queue. Clones share the same device.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub tuning: Tuning,
    submit_and_wait: Option<SubmitAndWait>,
    #[cfg(test)]
    pub shader_log: Option<ShaderLog>,
}

/// The shaders that have been built, with their labels.
#[cfg(test)]
pub type ShaderLog = Arc<std::sync::Mutex<Vec<(String, naga::Module)>>>;

/// Returns the diagnostic for work that the device has refused.
pub fn gpu_failure(cause: impl std::fmt::Display) -> Diagnostic {
    let hint = "try a smaller effect or picture; if that does not help, update the driver and start again";
    Diagnostic::new(Code::GpuFailed, format!("the GPU refused the work: {cause}"), "a working device", hint)
}

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, submit_and_wait: Option<SubmitAndWait>) -> Self {
        let tuning = Tuning::for_device_type(device.adapter_info().device_type);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            tuning,
            submit_and_wait,
            #[cfg(test)]
            shader_log: None,
        }
    }

    /// Returns whether the device is a software renderer, which runs shaders on the CPU.
    pub fn is_software(&self) -> bool {
        self.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Returns whether the host has supplied a [`SubmitAndWait`].
    pub fn can_flush(&self) -> bool {
        self.submit_and_wait.is_some()
    }

    /// Has the host submit the encoder's commands and all queued uploads, waits for them, and leaves the encoder empty.
    /// This does nothing for a host that cannot wait.
    pub fn flush(&self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let Some(submit_and_wait) = &self.submit_and_wait else { return Ok(()) };
        submit_and_wait(std::mem::replace(encoder, self.encoder()).finish()).map_err(gpu_failure)
    }

    /// Runs `create` inside error scopes, and fails if the device reports an error or a shader compiler panics.
    pub fn catch_errors<T>(&self, create: impl FnOnce() -> T) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = catch_panic("building pipelines or buffers", create);
        // On native back ends, an error scope's result is ready as soon as the scope is popped, so this does not wait.
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(result, |error| Err(gpu_failure(error)))
    }

    /// Returns the largest size of a storage buffer in bytes. It is capped because shaders use 32-bit offsets.
    pub fn max_buffer_size(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(u32::MAX.into())
    }

    /// Refuses a picture that is larger than the device's textures, or than 8,192 pixels a side.
    pub fn check_picture_size(&self, size: glam::UVec2) -> Result<()> {
        let max_side = self.device.limits().max_texture_dimension_2d.min(8192);
        if size.max_element() <= max_side {
            return Ok(());
        }
        let message = format!("a picture of {} by {} pixels is too large", size.x, size.y);
        Err(Diagnostic::limit(message, format!("{max_side} pixels a side"), "ask for a smaller size"))
    }

    /// Refuses a buffer that is too large for the device to bind. `subject` names the contents for the error message.
    pub fn check_fits(&self, bytes: u64, subject: impl FnOnce() -> String, hint: &str) -> Result<()> {
        if bytes <= self.max_buffer_size() {
            return Ok(());
        }
        let needed_mib = bytes.div_ceil(1 << 20);
        let max_mib = self.max_buffer_size() >> 20;
        let message = format!("{} need {needed_mib} MiB in one buffer, and this device gives {max_mib} MiB", subject());
        Err(Diagnostic::limit(message, format!("{max_mib} MiB"), hint))
    }
}
