//! Opens one wgpu device, submits to it, detects its loss, and turns its errors into diagnostics.

use std::{
    cell::{Cell, RefCell},
    ops::Deref,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, PoisonError, RwLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use wgpu::Features;

use crate::{
    effect::diagnostic::{Code, Diagnostic, Result},
    engine::gpu::{self as engine, SubmitAndWait, gpu_failure},
};

/// These features are enabled if the adapter has them. Nothing requires them.
const OPTIONAL_FEATURES: Features = Features::TIMESTAMP_QUERY
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::POLYGON_MODE_LINE);

/// Which limits and features to request from an adapter.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DeviceLimits {
    /// The adapter's own limits, and the optional features that it has.
    Adapter,
    /// wgpu's default limits and no optional feature, as on the smallest GPUs.
    #[cfg(test)]
    Default,
}

/// A wgpu error that was raised outside any error scope.
struct UncapturedError {
    /// The lost flag of the device that raised the error, which serves as that device's identity.
    device: Weak<AtomicBool>,
    message: String,
}

thread_local! {
    /// The first uncaptured error that this thread has caused, until it is reported. This is thread-local because
    /// wgpu reports an error on the thread that made the call.
    static UNCAPTURED_ERROR: RefCell<Option<UncapturedError>> = const { RefCell::new(None) };
    /// The total time that this thread has been blocked in the engine's `submit_and_wait` callback.
    pub(super) static WAITED_FOR_ENGINE: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// One open device. Clones share it.
#[derive(Clone)]
pub struct Connection {
    pub adapter: wgpu::Adapter,
    /// The device and queue, in the form that the engine uses.
    pub(super) engine_gpu: engine::Gpu,
    pub(super) is_lost: Arc<AtomicBool>,
    /// Submits take this lock for reading and surface configuration takes it for writing, because a surface can be
    /// configured only while no thread submits.
    submit_lock: Arc<RwLock<()>>,
}

impl Connection {
    pub(super) fn open(adapter: wgpu::Adapter, limits: DeviceLimits) -> Result<Self> {
        let mut descriptor = wgpu::DeviceDescriptor::default();
        if limits == DeviceLimits::Adapter {
            descriptor.required_features = adapter.features() & OPTIONAL_FEATURES;
            descriptor.required_limits = adapter.limits();
        }
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(unavailable)?;
        let is_lost = Arc::new(AtomicBool::new(false));
        let (identity, lost_flag) = (Arc::downgrade(&is_lost), Arc::clone(&is_lost));
        device.on_uncaptured_error(Arc::new(move |error| {
            UNCAPTURED_ERROR.with_borrow_mut(|first| {
                if !first.as_ref().is_some_and(|earlier| earlier.device.ptr_eq(&identity)) {
                    *first = Some(UncapturedError { device: identity.clone(), message: error.to_string() });
                }
            });
        }));
        // This callback may run inside wgpu, so it only sets a flag.
        device.set_device_lost_callback(move |_, _| lost_flag.store(true, Ordering::Relaxed));
        let submit_lock = Arc::<RwLock<()>>::default();
        let submit_and_wait: SubmitAndWait = {
            let (device, queue, submit_lock, is_lost) =
                (device.clone(), queue.clone(), Arc::clone(&submit_lock), Arc::clone(&is_lost));
            Arc::new(move |commands| {
                let submission_index = Some(submit(&queue, &submit_lock, [commands]));
                let started = Instant::now();
                let polled = device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
                WAITED_FOR_ENGINE.set(WAITED_FOR_ENGINE.get() + started.elapsed());
                polled.map_err(|error| error.to_string())?;
                take_device_error(&is_lost).map_or(Ok(()), Err)
            })
        };
        Ok(Self { engine_gpu: engine::Gpu::new(&device, &queue, Some(submit_and_wait)), adapter, is_lost, submit_lock })
    }

    /// Whether the device has already reported its loss. Unlike [`Self::is_lost`], this never blocks.
    pub fn is_known_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    /// Probes whether the device is lost. This may block until the device has finished its work.
    pub fn is_lost(&self) -> bool {
        let responds = || {
            _ = self.device.poll(wgpu::PollType::wait_indefinitely());
            // Another thread's poll may have taken the loss callback and not yet called it. A lost device refuses uploads at once.
            let probe = self.buffer("probe", 4, wgpu::BufferUsages::COPY_DST);
            self.queue.write_buffer_with(&probe, 0, wgpu::BufferSize::new(4).expect("it is not 0")).is_some()
        };
        // wgpu panics when it polls a device whose driver has gone.
        if !self.is_known_lost() && !catch_unwind(AssertUnwindSafe(responds)).unwrap_or(false) {
            self.is_lost.store(true, Ordering::Relaxed);
        }
        self.is_known_lost()
    }

    /// Fails if the device is lost, or with the first uncaptured error that this thread has caused since the last call.
    pub fn check(&self) -> Result<()> {
        take_device_error(&self.is_lost).map_or(Ok(()), |cause| Err(gpu_failure(cause)))
    }

    /// Returns the total size of the device's buffers and textures, on the backends that report it.
    pub fn allocated_bytes(&self) -> Option<u64> {
        self.device.generate_allocator_report().map(|report| report.total_allocated_bytes)
    }

    pub fn submit(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        submit(&self.queue, &self.submit_lock, commands)
    }

    /// Configures a surface, and keeps other threads from submitting meanwhile.
    pub fn configure(&self, surface: &wgpu::Surface<'_>, configuration: &wgpu::SurfaceConfiguration) {
        let _exclusive = self.submit_lock.write().unwrap_or_else(PoisonError::into_inner);
        surface.configure(&self.device, configuration);
    }

    /// Blocks until `submission`, or everything submitted, is done.
    pub fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.device.poll(wgpu::PollType::Wait { submission_index: submission, timeout: None }).map_err(gpu_failure)?;
        self.check()
    }

    /// Finishes the readbacks that are ready, without blocking.
    pub fn poll(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::Poll).map(drop).map_err(gpu_failure)
    }
}

impl Deref for Connection {
    type Target = engine::Gpu;

    fn deref(&self) -> &engine::Gpu {
        &self.engine_gpu
    }
}

fn submit(
    queue: &wgpu::Queue,
    submit_lock: &RwLock<()>,
    commands: impl IntoIterator<Item = wgpu::CommandBuffer>,
) -> wgpu::SubmissionIndex {
    let _shared = submit_lock.read().unwrap_or_else(PoisonError::into_inner);
    queue.submit(commands)
}

/// Takes this thread's uncaptured error for the device that owns the flag `is_lost`. A lost device always gives an
/// error.
fn take_device_error(is_lost: &Arc<AtomicBool>) -> Option<String> {
    let is_ours = |error: &mut UncapturedError| error.device.as_ptr() == Arc::as_ptr(is_lost);
    let failure = UNCAPTURED_ERROR.with_borrow_mut(|first| first.take_if(is_ours)).map(|error| error.message);
    is_lost.load(Ordering::Relaxed).then(|| "the device was lost".to_owned()).or(failure)
}

pub(super) const NO_USABLE_GPU: &str = "no usable GPU: ";

/// Builds the error for a GPU that cannot be opened.
pub(super) fn unavailable(cause: impl std::fmt::Display) -> Diagnostic {
    let (expected, hint) = if cfg!(windows) {
        (
            "a Vulkan or DirectX 12 device",
            "install the newest driver from the maker of your graphics card, and keep `dxcompiler.dll` from the \
            release archive beside `emberscope.exe`",
        )
    } else if cfg!(target_os = "macos") {
        ("a Metal device", "update macOS, and run Emberscope on the Mac itself rather than in a virtual machine")
    } else {
        (
            "a Vulkan device",
            "install your GPU's Vulkan driver; without a GPU, `mesa-vulkan-drivers` (on Arch, `vulkan-swrast`) will do",
        )
    };
    Diagnostic::new(Code::GpuUnavailable, format!("{NO_USABLE_GPU}{cause}"), expected, hint)
}
