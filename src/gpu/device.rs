//! Opens a device, submits to it, and turns its errors into diagnostics.

use std::{
    cell::RefCell,
    ops::Deref,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, PoisonError, RwLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
};

use wgpu::Features;

use super::owner::DeviceOwner;
use crate::diagnostic::{Code, Diagnostic, Outcome, catch_panic, say};

/// Used where the adapter has them; nothing needs them.
const OPTIONAL: Features = Features::TIMESTAMP_QUERY
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    .union(Features::POLYGON_MODE_LINE);

/// What is asked of an adapter.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DeviceLimits {
    /// Its own limits, and the optional features that it has.
    Adapter,
    /// wgpu's default limits and no optional feature, as on the smallest GPUs.
    #[cfg(test)]
    Default,
}

thread_local! {
    /// The first error that this thread has caused outside any error scope, until it is reported, and the
    /// lost flag of its device. wgpu reports an error on the thread that made the call.
    static UNCAUGHT: RefCell<Option<(Weak<AtomicBool>, String)>> = const { RefCell::new(None) };
}

/// One open device. Clones share it.
#[derive(Clone)]
pub struct Connection {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    is_lost: Arc<AtomicBool>,
    /// A surface can be configured only while no thread submits.
    submitting: Arc<RwLock<()>>,
}

impl Connection {
    pub(super) fn open(adapter: wgpu::Adapter, limits: DeviceLimits) -> Outcome<Self> {
        let mut descriptor = wgpu::DeviceDescriptor::default();
        if limits == DeviceLimits::Adapter {
            descriptor.required_features = adapter.features() & OPTIONAL;
            descriptor.required_limits = adapter.limits();
        }
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(unavailable)?;
        let is_lost = Arc::new(AtomicBool::new(false));
        let (identity, on_loss) = (Arc::downgrade(&is_lost), Arc::clone(&is_lost));
        device.on_uncaptured_error(Arc::new(move |error| {
            UNCAUGHT.with_borrow_mut(|first| {
                if !first.as_ref().is_some_and(|(device, _)| device.ptr_eq(&identity)) {
                    *first = Some((identity.clone(), error.to_string()));
                }
            });
        }));
        // This may be called from inside wgpu, so it only sets a flag.
        device.set_device_lost_callback(move |_, _| on_loss.store(true, Ordering::Relaxed));
        Ok(Self { adapter, device, queue, is_lost, submitting: Arc::default() })
    }

    /// Whether the device has said that it is lost.
    pub fn is_known_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }
}

/// An open device, and the way to the one that replaces it when it is lost.
#[derive(Clone)]
pub struct Gpu {
    connection: Connection,
    pub(super) owner: Arc<DeviceOwner>,
}

impl Deref for Gpu {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

pub fn unavailable(cause: impl std::fmt::Display) -> Diagnostic {
    let hint = "install your GPU's driver or, on Debian without a GPU, `mesa-vulkan-drivers`";
    Diagnostic::new(
        Code::GpuUnavailable,
        format!("no usable GPU: {cause}"),
        "a Vulkan, Metal or DirectX 12 device",
        hint,
    )
}

pub fn failed(cause: impl std::fmt::Display) -> Diagnostic {
    let hint = "try a smaller effect or picture; if that does not help, update the driver and start again";
    Diagnostic::new(Code::GpuFailed, format!("the GPU refused the work: {cause}"), "a working device", hint)
}

/// Says on standard error that the shaders run on the CPU, if they do.
pub fn mention_software(gpu: &Gpu) {
    if gpu.is_software() {
        say(format_args!(
            "note: no GPU was found, so this runs on the software driver {}",
            gpu.adapter.get_info().name
        ));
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
        DeviceOwner::open(&Self::instance(), None, DeviceLimits::Adapter)
    }

    /// Opens a device with wgpu's default limits and no optional feature, as on the smallest GPUs.
    #[cfg(test)]
    pub fn minimal() -> Outcome<Self> {
        DeviceOwner::open(&Self::instance(), None, DeviceLimits::Default)
    }

    pub fn for_surface(instance: &wgpu::Instance, surface: &wgpu::Surface<'_>) -> Outcome<Self> {
        DeviceOwner::open(instance, Some(surface), DeviceLimits::Adapter)
    }

    pub(super) fn new(connection: Connection, owner: Arc<DeviceOwner>) -> Self {
        Self { connection, owner }
    }

    /// Asks the device whether it is lost. It may have to finish its work before it can say.
    pub fn is_lost(&self) -> bool {
        let answers = || {
            _ = self.device.poll(wgpu::PollType::wait_indefinitely());
            // Another thread's poll may have taken the loss callback and not yet called it. A lost device refuses uploads at once.
            let probe = self.buffer("probe", 4, wgpu::BufferUsages::COPY_DST);
            self.queue.write_buffer_with(&probe, 0, wgpu::BufferSize::new(4).expect("it is not 0")).is_some()
        };
        // wgpu unwinds from a poll of a device whose driver has gone.
        if !self.is_known_lost() && !catch_unwind(AssertUnwindSafe(answers)).unwrap_or(false) {
            self.is_lost.store(true, Ordering::Relaxed);
        }
        self.is_known_lost()
    }

    /// Destroys the device as a driver's reset would, to exercise recovery.
    pub fn lose(&self) {
        self.device.destroy();
    }

    /// Whether two handles are of one device.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.is_lost, &other.is_lost)
    }

    /// Whether the shaders run on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Reports, once, the first thing that the device has refused this thread since the last call.
    pub fn check(&self) -> Outcome<()> {
        let is_ours = |(device, _): &mut (Weak<AtomicBool>, String)| device.as_ptr() == Arc::as_ptr(&self.is_lost);
        let failure = UNCAUGHT.with_borrow_mut(|first| first.take_if(is_ours)).map(|(_, cause)| cause);
        let failure = self.is_known_lost().then(|| "the device was lost".to_owned()).or(failure);
        failure.map_or(Ok(()), |cause| Err(failed(cause)))
    }

    /// Runs `make`, and fails if the device refuses anything that it asks for, or if a shader compiler panics.
    pub fn attempt<T>(&self, make: impl FnOnce() -> T) -> Outcome<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let made = catch_panic("building pipelines or buffers", make);
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(made, |error| Err(failed(error)))
    }

    /// The most bytes that one storage buffer can hold. Shaders address 16-byte cells in 32 bits.
    pub fn largest_buffer(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(u32::MAX.into())
    }

    /// The bytes of all its buffers and textures, on the backends that count them.
    pub fn allocated_bytes(&self) -> Option<u64> {
        self.device.generate_allocator_report().map(|report| report.total_allocated_bytes)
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
    pub fn poll(&self) -> Outcome<()> {
        self.device.poll(wgpu::PollType::Poll).map(drop).map_err(failed)
    }
}
