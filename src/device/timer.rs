//! Measures how long named passes take on the GPU, frame by frame, with timestamp queries.

use std::{
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering},
};

use wgpu_profiler::{GpuProfiler, GpuProfilerSettings};

use super::handle::Device;

/// Once a frame has this many passes, its further submissions are not timed. A long seek is one frame, and each 2,048
/// passes would take another query set. Metal has only a few of those, and wgpu gives up the device when they run out.
const MAX_TIMED_PASSES: usize = 1024;

/// The interval in which the GPU ran one pass, in seconds from an arbitrary origin.
#[derive(Clone, Debug)]
pub struct PassTime {
    pub name: String,
    pub seconds: Range<f64>,
}

/// Collects the GPU times of passes. It reports none if the device lacks timestamp queries.
pub struct GpuTimer {
    profiler: GpuProfiler,
    passes_in_frame: AtomicUsize,
}

impl GpuTimer {
    pub fn new(gpu: &Device) -> Self {
        let settings = GpuProfilerSettings { enable_debug_groups: false, ..Default::default() };
        let profiler = GpuProfiler::new(&gpu.device, settings).expect("the default settings are valid");
        Self { profiler, passes_in_frame: AtomicUsize::new(0) }
    }

    /// Returns the profiler for the next submission, unless the frame has used up its queries.
    pub(super) fn profiler(&self) -> Option<&GpuProfiler> {
        (self.passes_in_frame.load(Ordering::Relaxed) < MAX_TIMED_PASSES).then_some(&self.profiler)
    }

    pub(super) fn count_passes(&self, count: usize) {
        self.passes_in_frame.fetch_add(count, Ordering::Relaxed);
    }

    /// Closes the current frame, which holds all passes since the last call, and submits the resolve of its queries.
    pub fn end_frame(&mut self, gpu: &Device) {
        let mut encoder = gpu.encoder();
        self.profiler.resolve_queries(&mut encoder);
        gpu.submit([encoder.finish()]);
        self.profiler.end_frame().expect("every pass closes its own query");
        *self.passes_in_frame.get_mut() = 0;
    }

    /// Returns the pass times of the newest frame that the GPU has finished since the last call. Passes that the GPU
    /// did not stamp are left out.
    pub fn take_finished_frame(&mut self, gpu: &Device) -> Option<Vec<PassTime>> {
        let period = gpu.queue.get_timestamp_period();
        let passes = std::iter::from_fn(|| self.profiler.process_finished_frame(period)).last()?.into_iter();
        let timed = passes.filter_map(|pass| Some(PassTime { seconds: pass.time?, name: pass.label }));
        Some(timed.filter(|pass| was_stamped(&pass.seconds, period)).collect())
    }
}

/// Metal may leave the timestamps of an empty pass at 0, and sets all the bits of one that it has failed to take.
fn was_stamped(seconds: &Range<f64>, nanoseconds_per_count: f32) -> bool {
    let counts = [seconds.start, seconds.end].map(|seconds| seconds * 1e9 / f64::from(nanoseconds_per_count));
    counts.iter().all(|count| *count > 0.0 && *count < u64::MAX as f64 * 0.999)
}

#[test]
fn missing_and_failed_timestamps_are_no_times() {
    for period in [1.0, 83.333] {
        let failed = u64::MAX as f64 * f64::from(period) * 1e-9;
        let stamped = [5.0..5.1, 0.0..0.0, 0.0..5.1, 5.0..0.0, 5.0..failed].map(|pass| was_stamped(&pass, period));
        assert_eq!(stamped, [true, false, false, false, false]);
    }
}

#[test]
fn a_frame_that_never_ends_stops_taking_queries() {
    let gpu = crate::tests::kit::CONTEXT.gpu();
    let mut timer = GpuTimer::new(gpu);
    let mut times_all = |submissions| {
        for _ in 0..submissions {
            let record = |recorder: &mut crate::Recorder<'_>| {
                (0..MAX_TIMED_PASSES / 2).for_each(|_| recorder.compute("empty", |_| {}));
                Ok(recorder.profiler.is_some())
            };
            if !gpu.record(Some(&timer), record).unwrap() {
                timer.end_frame(gpu);
                return false;
            }
        }
        true
    };
    assert!(!times_all(3));
    assert!(times_all(1), "the next frame is timed again");
}
