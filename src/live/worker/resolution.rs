//! Draws fewer pixels while playing on a GPU that cannot keep up, and all of them when paused.

use std::time::Duration;

/// The fractions of the viewport's width and height that can be drawn.
const SCALES: [f32; 3] = [1.0, 0.75, 0.5];
/// The picture shrinks after a few frames that take longer than this. A little longer would overflow the tick queue.
const SLOW_FRAME_SECONDS: f32 = 0.11;
const FRAMES_BEFORE_CHANGE: u32 = 3;

#[derive(Default)]
pub struct DynamicResolution {
    level: usize,
    /// The number of consecutive frames that were too slow. `fast_frames` counts those fast enough for a larger size.
    slow_frames: u32,
    fast_frames: u32,
}

impl DynamicResolution {
    pub fn scale(&self) -> f32 {
        SCALES[self.level]
    }

    /// Records how long a frame took to draw at the current scale, and adjusts the scale.
    pub fn record_frame(&mut self, frame_time: Duration) {
        let next_pixel_ratio = (SCALES[self.level.saturating_sub(1)] / self.scale()).powi(2);
        self.slow_frames = if frame_time.as_secs_f32() > SLOW_FRAME_SECONDS { self.slow_frames + 1 } else { 0 };
        self.fast_frames = if frame_time.as_secs_f32() * next_pixel_ratio < SLOW_FRAME_SECONDS * 0.7 {
            self.fast_frames.saturating_add(1)
        } else {
            0
        };
        if self.slow_frames >= FRAMES_BEFORE_CHANGE {
            *self = Self { level: (self.level + 1).min(SCALES.len() - 1), ..Self::default() };
        } else if self.fast_frames >= FRAMES_BEFORE_CHANGE * 10 {
            *self = Self { level: self.level.saturating_sub(1), ..Self::default() };
        }
    }
}
