//! Keeps each submission short, so that no frame holds the GPU until its driver is reset.
//!
//! Work is counted in plain blended pixels. The CPU knows what the compute passes cost, but only the GPU knows how
//! large particles are on screen. So the kernels that select them also add up their cost (`cost.wgsl`), and a frame
//! whose sum is over the limit draws none of them. The renderer then reads the costs back, and draws that frame again
//! in pieces.

use std::{cell::Cell, ops::Range};

use wgpu::LoadOp;

use crate::{
    cook::Look,
    diagnostic::Outcome,
    engine::gpu::{BLOCK, PassTargets, Recorder},
    source::{Renderer, Shape},
};

/// What the GPU's sums count in; the twin of `WORK_UNIT` in `cost.wgsl`.
pub const WORK_UNIT: f64 = 256.0;
/// The cost of one triangle, apart from its pixels.
const TRIANGLE_COST: f32 = 16.0;
/// The cost of one particle in a pass that selects or sorts.
pub const SLOT_COST: f64 = 32.0;

/// The most work in one submission. Integrated graphics take about half a second over it.
const WORK_LIMIT: f64 = (1_u64 << 31) as f64;

#[cfg(test)]
thread_local! {
    /// Lets a test make a small frame count as a heavy one.
    pub static TEST_WORK_LIMIT: Cell<f64> = const { Cell::new(WORK_LIMIT) };
    /// How often this thread has ended a piece of a frame.
    pub static PIECES_ENDED: Cell<u32> = const { Cell::new(0) };
}

pub fn work_limit() -> f64 {
    #[cfg(test)]
    return TEST_WORK_LIMIT.get();
    #[cfg(not(test))]
    WORK_LIMIT
}

/// What one particle of a renderer costs to draw, apart from its size on screen.
#[derive(Clone, Copy)]
pub struct ParticleCost {
    /// The cost of its triangles, wherever they are.
    geometry: f32,
    /// The cost of each pixel that it covers.
    pub per_pixel: f32,
    /// At most how many times it covers one pixel.
    layers: f32,
    /// For a mesh at a scale of 1: the radius around its origin, and the area of its triangles.
    radius: f32,
    area: f32,
    casts_shadow: bool,
}

impl ParticleCost {
    pub fn new(renderer: &Renderer, look: &Look) -> Self {
        let (radius, area) = (look.mesh_size.reach.length(), look.mesh_size.area);
        let (triangles, layers) = match renderer.shape {
            Shape::Mesh { .. } => (look.mesh_range.len() as f32 / 3.0, (area / (radius * radius)).max(2.0)),
            Shape::Trail { history_length, .. } => (2.0 * history_length as f32, history_length as f32),
            _ => (2.0, 1.0),
        };
        let per_pixel = match renderer.shape {
            _ if look.hook.is_some() || look.shader.is_some() => 16.0,
            Shape::Mesh { lit: true, .. } => 8.0,
            _ if look.texture.is_some() => 2.0,
            _ => 1.0,
        };
        let casts_shadow = matches!(renderer.shape, Shape::Mesh { casts_shadows: true, .. });
        Self { geometry: triangles * TRIANGLE_COST, per_pixel, layers, radius, area, casts_shadow }
    }

    /// The cost of a particle that fills a picture of this many pixels, and the shadow map.
    pub fn at_most(&self, pixels: u32, shadow_map_pixels: u32) -> f64 {
        let shadow_pixels = if self.casts_shadow { shadow_map_pixels } else { 0 };
        f64::from(self.geometry + self.per_pixel * self.layers * (pixels + shadow_pixels) as f32)
    }

    /// The batch arguments that `cost.wgsl` reads, from the third on.
    pub fn arguments(&self) -> [u32; 5] {
        [self.geometry, self.per_pixel, self.radius, self.area, f32::from(self.casts_shadow)].map(f32::to_bits)
    }
}

/// Counts the work that has been recorded since the last submission.
#[derive(Default)]
pub struct WorkMeter(Cell<f64>);

/// The steps of one pass that share a submission.
pub struct Piece<'a, T> {
    pub steps: &'a [T],
    pub is_first: bool,
    pub is_last: bool,
}

impl<T> Piece<'_, T> {
    /// What this piece of a render pass draws into. All but the first go on from what is there.
    pub fn targets<'a>(&self, whole: PassTargets<'a>) -> PassTargets<'a> {
        let continued =
            PassTargets { color_load: LoadOp::Load, depth_load: whole.depth_load.map(|_| LoadOp::Load), ..whole };
        if self.is_first { whole } else { continued }
    }
}

impl WorkMeter {
    /// Calls `record` with runs of `steps`, at least once, and ends the submission wherever the next step would not fit.
    pub fn record<T>(
        &self,
        recorder: &mut Recorder<'_>,
        steps: &[T],
        cost: impl Fn(&T) -> f64,
        mut record: impl FnMut(&mut Recorder<'_>, Piece<'_, T>),
    ) -> Outcome<()> {
        let mut start = 0;
        for (at, step) in steps.iter().enumerate() {
            if self.0.get() > 0.0 && self.0.get() + cost(step) > work_limit() {
                if start < at {
                    record(recorder, Piece { steps: &steps[start..at], is_first: start == 0, is_last: false });
                }
                recorder.flush()?;
                #[cfg(test)]
                PIECES_ENDED.set(PIECES_ENDED.get() + 1);
                self.0.set(0.0);
                start = at;
            }
            self.0.set(self.0.get() + cost(step));
        }
        record(recorder, Piece { steps: &steps[start..], is_first: start == 0, is_last: true });
        Ok(())
    }
}

/// What the GPU has found one draw to hold.
#[derive(Clone, Copy, Default)]
pub struct MeasuredDraw {
    pub particles: u32,
    /// The cost of all its particles, and of the dearest.
    pub total: f64,
    pub largest: f64,
}

/// Some of a draw's triangles, as the arguments of a direct draw.
pub struct DrawSlice {
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    pub cost: f64,
}

impl MeasuredDraw {
    /// Cuts the draw into slices that each fit a submission, and that draw its triangles in the same order.
    /// `geometry` is that of [`super::plan::Item`].
    pub fn slices(self, geometry: [u32; 2]) -> Vec<DrawSlice> {
        let (indices, instances, instance_cost) = match geometry {
            [quads_each, 0] => {
                let quads = self.particles * quads_each;
                let per_instance = quads.min(BLOCK);
                (
                    0..per_instance * 6,
                    quads.div_ceil(BLOCK),
                    self.largest * f64::from(per_instance) / f64::from(quads_each),
                )
            }
            [first, count] => (first..first + count, self.particles, self.largest),
        };
        if self.total <= work_limit() {
            return vec![DrawSlice { indices, instances: 0..instances, cost: self.total }];
        }
        let runs = |whole: Range<u32>, length: u32| {
            whole.clone().step_by(length as usize).map(move |start| start..whole.end.min(start.saturating_add(length)))
        };
        // Either several instances fit a submission, or only some triangles of one.
        let fitting = work_limit() / instance_cost;
        let triangles = ((indices.len() / 3) as f64 * fitting.min(1.0)) as u32;
        let slices = runs(0..instances, (fitting as u32).max(1)).flat_map(|instances| {
            let index_cost = instance_cost * instances.len() as f64 / indices.len() as f64;
            runs(indices.clone(), triangles.max(1) * 3).map(move |indices| DrawSlice {
                cost: index_cost * indices.len() as f64,
                indices,
                instances: instances.clone(),
            })
        });
        slices.collect()
    }
}

#[test]
fn slices_hold_every_triangle_once_and_each_fits_a_submission() {
    let screen = 3840.0 * 2160.0;
    for (geometry, particles, largest, triangles) in [
        ([1, 0], 1 << 20, screen, 2 << 20),
        ([1, 0], 512, screen * 16.0, 1024),
        ([30, 3000], 2_000_000, 2e4, 2_000_000_000),
    ] {
        let slices = MeasuredDraw { particles, total: largest * f64::from(particles), largest }.slices(geometry);
        assert_eq!(
            slices.iter().map(|slice| slice.indices.len() / 3 * slice.instances.len()).sum::<usize>(),
            triangles
        );
        assert!(slices.iter().all(|slice| slice.cost <= WORK_LIMIT));
    }
}
