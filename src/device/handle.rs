//! Defines [`Device`], the handle through which the app opens, uses and renews its device.

use std::{ops::Deref, sync::Arc, time::Duration};

use super::{
    backends::CreateSurface,
    connection::{Connection, DeviceLimits, WAITED_FOR_ENGINE},
    owner::DeviceOwner,
};
use crate::effect::diagnostic::{Result, print_to_stderr};

/// A handle to an open device, which can also obtain the replacement when that device is lost.
#[derive(Clone)]
pub struct Device {
    connection: Connection,
    owner: Arc<DeviceOwner>,
}

impl Deref for Device {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

/// Prints a note to standard error if the device is a software driver, which runs shaders on the CPU.
pub fn warn_if_software(gpu: &Device) {
    if gpu.is_software() {
        print_to_stderr(format_args!(
            "note: no GPU was found, so this runs on the software driver {}",
            gpu.adapter.get_info().name
        ));
    }
}

impl Device {
    /// Opens the fastest adapter, with no window.
    pub fn headless() -> Result<Self> {
        Self::open(None, DeviceLimits::Adapter)
    }

    /// Opens a device with wgpu's default limits and no optional feature, as on the smallest GPUs.
    #[cfg(test)]
    pub fn minimal() -> Result<Self> {
        Self::open(None, DeviceLimits::Default)
    }

    /// The same device, dividing its drawing in another way.
    #[cfg(test)]
    pub fn with_tuning(&self, tuning: crate::engine::gpu::Tuning) -> Self {
        let mut tuned = self.clone();
        tuned.connection.engine_gpu.tuning = tuning;
        tuned
    }

    /// The same device, keeping a copy of every shader that is built on it.
    #[cfg(test)]
    pub fn with_shader_log(&self, log: &crate::engine::gpu::ShaderLog) -> Self {
        let mut logged = self.clone();
        logged.connection.engine_gpu.shader_log = Some(Arc::clone(log));
        logged
    }

    /// Opens the fastest adapter that can present to a window. Each back end that is tried needs a surface of its own.
    pub fn for_window(create_surface: CreateSurface<'_>) -> Result<Self> {
        Self::open(Some(create_surface), DeviceLimits::Adapter)
    }

    /// The instance that this device and its replacements belong to.
    pub fn instance(&self) -> &wgpu::Instance {
        &self.owner.instance
    }

    fn open(create_surface: Option<CreateSurface<'_>>, limits: DeviceLimits) -> Result<Self> {
        let (owner, connection) = DeviceOwner::open(create_surface, limits)?;
        Ok(Self { connection, owner: Arc::new(owner) })
    }

    /// Returns a handle to the current device, and opens a new device first if the last one was lost.
    /// Every caller gets the same replacement, on the same adapter if that adapter still exists.
    pub fn renewed(&self) -> Result<Self> {
        Ok(Self { connection: self.owner.working_connection()?, owner: Arc::clone(&self.owner) })
    }

    /// Whether devices have been lost so often that effects must wait for [`Device::allow_retry`].
    /// The window still gets a device, so that it can tell the user.
    pub fn is_halted(&self) -> bool {
        self.owner.is_halted()
    }

    /// Lets effects run again after a halt, at the user's request.
    pub fn allow_retry(&self) {
        self.owner.allow_retry();
    }

    /// Destroys the device as a driver's reset would, to exercise recovery.
    pub fn simulate_device_loss(&self) {
        self.device.destroy();
    }

    /// Whether two handles refer to the same device.
    pub fn is_same_device(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.is_lost, &other.is_lost)
    }

    /// Returns the total time that this thread has been blocked because the engine waited for the GPU to catch up.
    pub fn time_waited_for_engine() -> Duration {
        WAITED_FOR_ENGINE.get()
    }
}
