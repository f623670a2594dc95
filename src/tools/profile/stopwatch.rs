//! Times GPU work with timestamp queries, and waits for the answer.

use std::time::Duration;

use crate::{
    device::{Device, GpuTimer, PassTime},
    effect::diagnostic::Result,
};

pub struct Stopwatch {
    gpu: Device,
    timer: GpuTimer,
}

impl Stopwatch {
    /// Returns `None` for a device without timestamp queries.
    pub fn new(gpu: &Device) -> Option<Self> {
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        has_timestamps.then(|| Self { gpu: gpu.clone(), timer: GpuTimer::new(gpu) })
    }

    /// Returns the milliseconds that the GPU spends in all the passes that `submit` records with the timer.
    pub fn time(&mut self, submit: impl FnOnce(&GpuTimer) -> Result<()>) -> Result<f32> {
        submit(&self.timer)?;
        self.timer.end_frame(&self.gpu);
        loop {
            self.gpu.wait(None)?;
            if let Some(passes) = self.timer.take_finished_frame(&self.gpu) {
                return Ok(busy_milliseconds(&passes));
            }
            // Another thread's poll has taken the readback's callback, and is about to call it.
            std::thread::sleep(Duration::from_micros(100));
        }
    }
}

/// Adds up the time of passes that are in the order of their start. Where passes overlap, that time counts once.
fn busy_milliseconds(passes: &[PassTime]) -> f32 {
    let mut busy_until = f64::MIN;
    let mut seconds = 0.0;
    for pass in passes {
        seconds += (pass.seconds.end - pass.seconds.start.max(busy_until)).max(0.0);
        busy_until = busy_until.max(pass.seconds.end);
    }
    (seconds * 1e3) as f32
}

#[test]
fn overlapping_passes_count_once() {
    let passes = [1.0..1.002, 1.001..1.003, 1.010..1.011].map(|seconds| PassTime { name: String::new(), seconds });
    assert!((busy_milliseconds(&passes) - 4.0).abs() < 1e-4);
}
