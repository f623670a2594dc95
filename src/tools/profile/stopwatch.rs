//! Times GPU work with timestamp queries, and waits for the answer.

use std::time::Duration;

use crate::{
    Recorder,
    device::{Device, GpuTimer},
    effect::diagnostic::Result,
};

/// The name of the empty pass that marks the start of the work.
const MARKER: &str = "start";

pub struct Stopwatch {
    gpu: Device,
    timer: GpuTimer,
    /// Whether the device has stamped any pass. Some offer timestamps, and then leave them all empty.
    pub has_worked: bool,
}

impl Stopwatch {
    /// Returns `None` for a device without timestamp queries.
    pub fn new(gpu: &Device) -> Option<Self> {
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        has_timestamps.then(|| Self { gpu: gpu.clone(), timer: GpuTimer::new(gpu), has_worked: false })
    }

    /// Submits what `work` records, and returns the milliseconds from its start to the end of its last pass.
    pub fn time(&mut self, work: impl FnOnce(&mut Recorder<'_>) -> Result<()>) -> Result<f32> {
        self.gpu.record(Some(&self.timer), |recorder| {
            // An empty pass marks the start. Adding up the passes' own times would leave out the uploads and barriers
            // between them, and Mesa 22.3 stamps the start of a compute pass only after its first dispatch.
            recorder.compute(MARKER, |_| {});
            work(recorder)
        })?;
        self.timer.end_frame(&self.gpu);
        loop {
            self.gpu.wait(None)?;
            if let Some(passes) = self.timer.take_finished_frame(&self.gpu) {
                self.has_worked |= !passes.is_empty();
                // Where the empty pass has got no timestamp, the time counts from the start of the first real one.
                let start = passes
                    .first()
                    .map_or(0.0, |first| if first.name == MARKER { first.seconds.end } else { first.seconds.start });
                let end = passes.iter().map(|pass| pass.seconds.end).fold(start, f64::max);
                return Ok(((end - start) * 1e3) as f32);
            }
            // Another thread's poll has taken the readback's callback, and is about to call it.
            std::thread::sleep(Duration::from_micros(100));
        }
    }
}
