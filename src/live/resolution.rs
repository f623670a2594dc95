//! Draws fewer pixels while playing on a GPU that cannot keep up, and all of them when paused.

use std::time::Duration;

/// The shares of the viewport's width and height that are drawn.
const SCALES: [f32; 3] = [1.0, 0.75, 0.5];
/// Slower than this for a few frames, the picture shrinks. A little slower still, the tick queue would overflow.
const SLOW: f32 = 0.11;
const PATIENCE: u32 = 3;

#[derive(Default)]
pub struct Resolution {
    level: usize,
    /// How many frames in a row have been too slow, or fast enough for the next size up.
    slow: u32,
    fast: u32,
}

impl Resolution {
    pub fn scale(&self) -> f32 {
        SCALES[self.level]
    }

    /// Takes note of how long a frame at the present scale took to draw.
    pub fn observe(&mut self, took: Duration) {
        let larger = (SCALES[self.level.saturating_sub(1)] / self.scale()).powi(2);
        self.slow = if took.as_secs_f32() > SLOW { self.slow + 1 } else { 0 };
        self.fast = if took.as_secs_f32() * larger < SLOW * 0.7 { self.fast.saturating_add(1) } else { 0 };
        if self.slow >= PATIENCE {
            *self = Self { level: (self.level + 1).min(SCALES.len() - 1), ..Self::default() };
        } else if self.fast >= PATIENCE * 10 {
            *self = Self { level: self.level.saturating_sub(1), ..Self::default() };
        }
    }
}
