//! Opens a device, submits to it, and turns its errors into diagnostics.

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

use super::owner::DeviceOwner;
use super::{Timer, failed};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome, say},
    engine::gpu::{self as engine, Readback, Recorder, SubmitAndWait},
};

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
static WAITED_FOR_ENGINE: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// One open device. Clones share it.
#[derive(Clone)]
pub struct Connection {
    pub adapter: wgpu::Adapter,
    lent: engine::Gpu,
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
        let submitting = Arc::<RwLock<()>>::default();
        let submit_and_wait: SubmitAndWait = {
            let (device, queue, submitting, is_lost) =
                (device.clone(), queue.clone(), Arc::clone(&submitting), Arc::clone(&is_lost));
            Arc::new(move |commands| {
                let submission_index = Some(submit(&queue, &submitting, [commands]));
                let begin = Instant::now();
                let polled = device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
                WAITED_FOR_ENGINE.set(WAITED_FOR_ENGINE.get() + begin.elapsed());
                polled.map_err(|error| error.to_string())?;
                take_failure(&is_lost).map_or(Ok(()), Err)
            })
        };
        Ok(Self { lent: engine::Gpu::new(&device, &queue, Some(submit_and_wait)), adapter, is_lost, submitting })
    }

    /// Whether the device has said that it is lost.
    pub fn is_known_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }
}

impl Deref for Connection {
    type Target = engine::Gpu;

    fn deref(&self) -> &engine::Gpu {
        &self.lent
    }
}

fn submit(
    queue: &wgpu::Queue,
    submitting: &RwLock<()>,
    commands: impl IntoIterator<Item = wgpu::CommandBuffer>,
) -> wgpu::SubmissionIndex {
    let _shared = submitting.read().unwrap_or_else(PoisonError::into_inner);
    queue.submit(commands)
}

/// The first thing that the device with this flag has refused this thread since the last call.
fn take_failure(is_lost: &Arc<AtomicBool>) -> Option<String> {
    let is_ours = |(device, _): &mut (Weak<AtomicBool>, String)| device.as_ptr() == Arc::as_ptr(is_lost);
    let failure = UNCAUGHT.with_borrow_mut(|first| first.take_if(is_ours)).map(|(_, cause)| cause);
    is_lost.load(Ordering::Relaxed).then(|| "the device was lost".to_owned()).or(failure)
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

    /// Reports, once, the first thing that the device has refused this thread since the last call.
    pub fn check(&self) -> Outcome<()> {
        take_failure(&self.is_lost).map_or(Ok(()), |cause| Err(failed(cause)))
    }

    /// Submits all that `work` records, also if it fails halfway, and does not wait for it.
    pub fn record<T>(&self, timer: Option<&Timer>, work: impl FnOnce(&mut Recorder<'_>) -> Outcome<T>) -> Outcome<T> {
        self.record_submission(timer, work).map(|(made, _)| made)
    }

    /// The same, and returns what to wait for.
    pub fn record_submission<T>(
        &self,
        timer: Option<&Timer>,
        work: impl FnOnce(&mut Recorder<'_>) -> Outcome<T>,
    ) -> Outcome<(T, wgpu::SubmissionIndex)> {
        let mut encoder = self.encoder();
        let mut recorder = Recorder::new(self, &mut encoder);
        recorder.profiler = timer.map(|timer| &timer.profiler);
        let made = work(&mut recorder);
        let submission = self.submit([encoder.finish()]);
        self.check().and(made).map(|made| (made, submission))
    }

    /// Reads a texture's texels, row by row from the top, and waits for them.
    pub fn read_texels(&self, texture: &wgpu::Texture) -> Outcome<Vec<u8>> {
        let row = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded), ..Default::default() };
        let (readback, submission) = self.record_submission(None, |recorder| {
            Ok(Readback::record(recorder, u64::from(padded) * u64::from(texture.height()), |encoder, buffer| {
                let target = wgpu::TexelCopyBufferInfo { buffer, layout };
                encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
            }))
        })?;
        self.wait(Some(submission))?;
        let words = readback.take()?;
        let rows = bytemuck::cast_slice::<u32, u8>(&words).chunks(padded as usize);
        Ok(rows.flat_map(|padded| &padded[..row as usize]).copied().collect())
    }

    /// How long this thread has slept, all in all, because the engine asked for the GPU to catch up.
    pub fn time_waited_for_engine() -> Duration {
        WAITED_FOR_ENGINE.get()
    }

    /// The bytes of all its buffers and textures, on the backends that count them.
    pub fn allocated_bytes(&self) -> Option<u64> {
        self.device.generate_allocator_report().map(|report| report.total_allocated_bytes)
    }

    pub fn submit(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        submit(&self.queue, &self.submitting, commands)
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
