//! Draws fewer pixels while playing on a GPU that cannot keep up, and all of them when paused.

use std::time::Duration;

/// The shares of the viewport's width and height that are drawn.
const SCALES: [f32; 3] = [1.0, 0.75, 0.5];
/// Slower than this for a few frames, the picture shrinks. A little slower still, the tick queue would overflow.
const SLOW_FRAME_SECONDS: f32 = 0.11;
const FRAMES_BEFORE_CHANGE: u32 = 3;

#[derive(Default)]
pub struct DynamicResolution {
    level: usize,
    /// How many frames in a row have been too slow, or fast enough for the next size up.
    slow_frames: u32,
    fast_frames: u32,
}

impl DynamicResolution {
    pub fn scale(&self) -> f32 {
        SCALES[self.level]
    }

    /// Takes note of how long a frame at the present scale took to draw.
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
