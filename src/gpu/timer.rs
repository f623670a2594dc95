//! Times named passes on the GPU, a frame at a time.

use wgpu_profiler::{GpuProfiler, GpuProfilerSettings};

use super::Gpu;

/// When the GPU ran one pass, in seconds from an arbitrary start.
#[derive(Clone, Debug)]
pub struct PassTime {
    pub name: String,
    pub seconds: std::ops::Range<f64>,
}

/// Collects the times of passes. Without timestamps on the device, it has none.
pub struct Timer {
    pub(super) profiler: GpuProfiler,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Self {
        let settings = GpuProfilerSettings { enable_debug_groups: false, ..Default::default() };
        Self { profiler: GpuProfiler::new(&gpu.device, settings).expect("the default settings are valid") }
    }

    /// Ends the frame that the passes since the last call belong to.
    pub fn end_frame(&mut self, gpu: &Gpu) {
        let mut encoder = gpu.encoder();
        self.profiler.resolve_queries(&mut encoder);
        gpu.submit([encoder.finish()]);
        self.profiler.end_frame().expect("every pass closes its own query");
    }

    /// The passes of the newest frame that the GPU has finished since the last call.
    pub fn finished(&mut self, gpu: &Gpu) -> Option<Vec<PassTime>> {
        let frames = std::iter::from_fn(|| self.profiler.process_finished_frame(gpu.queue.get_timestamp_period()));
        let passes = frames.last()?.into_iter();
        Some(passes.filter_map(|pass| Some(PassTime { seconds: pass.time?, name: pass.label })).collect())
    }
}
