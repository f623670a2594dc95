//! Opens a device, submits to it, and turns its errors into diagnostics.

use std::{
    io::Write,
    sync::{Arc, Mutex, PoisonError, RwLock},
};

use wgpu::Features;

use crate::diagnostic::{Code, Diagnostic, Outcome};

/// Used where the adapter has them; nothing needs them.
const OPTIONAL: Features = Features::TIMESTAMP_QUERY.union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

/// An open device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first error that no scope has caught, until it is reported.
    failure: Arc<Mutex<Option<String>>>,
    /// A surface can be configured only while no thread submits.
    submitting: Arc<RwLock<()>>,
}

pub(crate) fn unavailable(cause: impl std::fmt::Display) -> Diagnostic {
    let hint = "install your GPU's driver or, on Debian without a GPU, `mesa-vulkan-drivers`";
    Diagnostic::new(
        Code::GpuUnavailable,
        format!("no usable GPU: {cause}"),
        "a Vulkan, Metal or DirectX 12 device",
        hint,
    )
}

pub(crate) fn failed(cause: impl std::fmt::Display) -> Diagnostic {
    let hint = "try a smaller effect or picture; if that does not help, update the driver and start again";
    Diagnostic::new(Code::GpuFailed, format!("the GPU refused the work: {cause}"), "a working device", hint)
}

/// Says on standard error that the shaders run on the CPU, if they do.
pub(crate) fn mention_software(gpu: &Gpu) {
    if gpu.is_software() {
        _ = writeln!(
            std::io::stderr(),
            "note: no GPU was found, so this runs on the software driver {}",
            gpu.adapter.get_info().name
        );
    }
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        // Our own kernels write all indirect arguments, in range, so wgpu need not spend a dispatch on each.
        let descriptor = wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        wgpu::Instance::new(descriptor.with_env())
    }

    /// Opens the fastest adapter, with no window.
    pub fn headless() -> Outcome<Self> {
        Self::open(&Self::instance(), None, true)
    }

    /// Opens a device with wgpu's default limits and no optional feature, as on the smallest GPUs.
    pub fn minimal() -> Outcome<Self> {
        Self::open(&Self::instance(), None, false)
    }

    pub fn for_surface(instance: &wgpu::Instance, surface: &wgpu::Surface<'_>) -> Outcome<Self> {
        Self::open(instance, Some(surface), true)
    }

    fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>, takes_all: bool) -> Outcome<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(unavailable)?;
        let mut descriptor = wgpu::DeviceDescriptor::default();
        if takes_all {
            descriptor.required_features = adapter.features() & OPTIONAL;
            descriptor.required_limits = adapter.limits();
        }
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(unavailable)?;

        let failure = Arc::new(Mutex::new(None));
        let keep = |failure: &Mutex<Option<String>>, cause: String| {
            failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(cause);
        };
        let (on_error, on_loss) = (Arc::clone(&failure), Arc::clone(&failure));
        device.on_uncaptured_error(Arc::new(move |error| keep(&on_error, error.to_string())));
        device.set_device_lost_callback(move |_, cause| keep(&on_loss, format!("the device was lost. {cause}")));
        Ok(Self { adapter, device, queue, failure, submitting: Arc::default() })
    }

    /// Whether the shaders run on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Reports, once, the first thing that the device has refused since the last call.
    pub fn check(&self) -> Outcome<()> {
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        failure.map_or(Ok(()), |cause| Err(failed(cause)))
    }

    /// Runs `make`, and fails if the device refuses anything that it asks for.
    pub(crate) fn attempt<T>(&self, make: impl FnOnce() -> T) -> Outcome<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let made = make();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(Ok(made), |error| Err(failed(error)))
    }

    /// The most bytes that one storage buffer can hold. Shaders address 16-byte cells in 32 bits.
    pub fn largest_buffer(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(u32::MAX.into())
    }

    /// Refuses a buffer that the device cannot bind. `what` starts the sentence that says so.
    pub(crate) fn check_fits(&self, bytes: u64, what: impl FnOnce() -> String, hint: &str) -> Outcome<()> {
        if bytes <= self.largest_buffer() {
            return Ok(());
        }
        let (needed, most) = (bytes.div_ceil(1 << 20), self.largest_buffer() >> 20);
        let message = format!("{} need {needed} MiB in one buffer, and this device gives {most} MiB", what());
        Err(Diagnostic::limit(message, format!("{most} MiB"), hint))
    }

    pub fn submit(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        let _shared = self.submitting.read().unwrap_or_else(PoisonError::into_inner);
        self.queue.submit(commands)
    }

    pub fn configure(&self, surface: &wgpu::Surface<'_>, configuration: &wgpu::SurfaceConfiguration) {
        let _alone = self.submitting.write().unwrap_or_else(PoisonError::into_inner);
        surface.configure(&self.device, configuration);
    }

    /// Blocks until `submission`, or everything submitted, is done.
    pub fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Outcome<()> {
        self.device.poll(wgpu::PollType::Wait { submission_index: submission, timeout: None }).map_err(failed)?;
        self.check()
    }

    /// Finishes the readbacks that are ready, without blocking.
    pub(crate) fn poll(&self) -> Outcome<()> {
        self.device.poll(wgpu::PollType::Poll).map(drop).map_err(failed)
    }
}
