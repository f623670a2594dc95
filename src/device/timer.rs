//! Measures how long named passes take on the GPU, frame by frame, with timestamp queries.

use wgpu_profiler::{GpuProfiler, GpuProfilerSettings};

use super::handle::Device;

/// The interval in which the GPU ran one pass, in seconds from an arbitrary origin.
#[derive(Clone, Debug)]
pub struct PassTime {
    pub name: String,
    pub seconds: std::ops::Range<f64>,
}

/// Collects the GPU times of passes. It reports none if the device lacks timestamp queries.
pub struct GpuTimer {
    pub(super) profiler: GpuProfiler,
}

impl GpuTimer {
    pub fn new(gpu: &Device) -> Self {
        let settings = GpuProfilerSettings { enable_debug_groups: false, ..Default::default() };
        Self { profiler: GpuProfiler::new(&gpu.device, settings).expect("the default settings are valid") }
    }

    /// Closes the current frame, which holds all passes since the last call, and submits the resolve of its queries.
    pub fn end_frame(&mut self, gpu: &Device) {
        let mut encoder = gpu.encoder();
        self.profiler.resolve_queries(&mut encoder);
        gpu.submit([encoder.finish()]);
        self.profiler.end_frame().expect("every pass closes its own query");
    }

    /// Returns the pass times of the newest frame that the GPU has finished since the last call.
    pub fn take_finished_frame(&mut self, gpu: &Device) -> Option<Vec<PassTime>> {
        let frames = std::iter::from_fn(|| self.profiler.process_finished_frame(gpu.queue.get_timestamp_period()));
        let passes = frames.last()?.into_iter();
        Some(passes.filter_map(|pass| Some(PassTime { seconds: pass.time?, name: pass.label })).collect())
    }
}
