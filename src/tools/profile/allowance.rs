//! Limits the work of a profile, so that a heavy scene is drawn on fewer ticks instead of taking minutes.
//!
//! Work is counted in pixels and not in seconds, so the same scene is always counted on the same ticks.

use glam::UVec2;

use crate::{DrawStyle, device::Device};

/// The pixels that one profile may spend. Each is a few seconds of work.
const ALLOWANCE_ON_GPU: f64 = 3e10;
const ALLOWANCE_IN_SOFTWARE: f64 = 6e8;
/// What a draw costs apart from its pixels, and what each of its triangles does.
const DRAW_COST: f64 = 4e5;
const TRIANGLE_COST: f64 = 48.0;
/// A shaded pixel costs about this many counted ones.
const SHADING_COST: f64 = 6.0;

/// Spreads the allowance evenly over the steps that have particles.
pub struct Allowance {
    pixels: f64,
    per_step: f64,
    balance: f64,
}

impl Allowance {
    pub fn new(gpu: &Device, size: UVec2, live_steps: usize) -> Self {
        let total = if gpu.is_software() { ALLOWANCE_IN_SOFTWARE } else { ALLOWANCE_ON_GPU };
        Self { pixels: size.element_product().into(), per_step: total / live_steps.max(1) as f64, balance: 0.0 }
    }

    /// Adds one step's share, and returns whether that has paid for all earlier work.
    pub fn earn_step(&mut self) -> bool {
        self.balance += self.per_step;
        self.balance > 0.0
    }

    /// Pays for one draw of `triangles` that fill `fill` screens.
    pub fn spend(&mut self, style: DrawStyle<'_>, triangles: f32, fill: f32) {
        let drawn = f64::from(triangles) * TRIANGLE_COST + self.pixels * f64::from(fill);
        // After a draw that counts layers, every pixel of the picture is read.
        self.balance -= DRAW_COST + if style == DrawStyle::Shaded { drawn * SHADING_COST } else { drawn + self.pixels };
    }
}
