//! Limits the work in each submission, so that no frame keeps the GPU busy for so long that its driver is reset.
//!
//! The unit of work is one plain blended pixel. The CPU knows what the compute passes cost, but only the GPU knows how
//! large the particles are on screen. The kernels that select particles therefore also add up their cost (`cost.wgsl`),
//! and if a frame's total is over the limit, the GPU draws none of them. Tiles count the work that they really do, and give
//! up at the limit. The renderer then reads the costs back, and draws that frame again in several submissions.

use std::{cell::Cell, ops::Range};

use wgpu::LoadOp;

use super::arguments::SelectArguments;
use crate::{
    effect::{
        cook::CookedRenderer,
        diagnostic::Result,
        source::{Renderer, Shape},
    },
    engine::gpu::{BLOCK_SIZE, PassTargets, Recorder},
};

/// The GPU sums costs as integer multiples of this unit. It must equal `WORK_UNIT` in `cost.wgsl`.
pub const WORK_UNIT: f64 = 256.0;
/// The cost of one triangle, apart from its pixels.
pub const TRIANGLE_COST: f32 = 16.0;
/// The cost of one particle in a pass that selects or sorts.
pub const SLOT_COST: f64 = 32.0;

/// This must equal `MAX_TAPS` in `texture.wgsl`.
const MAX_TEXTURE_TAPS: u32 = 32;

/// The largest amount of work in one submission. Integrated graphics take about half a second for it.
const WORK_LIMIT: f64 = (1_u64 << 31) as f64;

#[cfg(test)]
thread_local! {
    /// Lets a test make a small frame count as a heavy one.
    pub static TEST_WORK_LIMIT: Cell<f64> = const { Cell::new(WORK_LIMIT) };
    /// The number of times that this thread has split a frame by ending a submission early.
    pub static SUBMISSIONS_SPLIT: Cell<u32> = const { Cell::new(0) };
}

/// Returns the largest amount of work that one submission may hold.
pub fn work_limit() -> f64 {
    #[cfg(test)]
    return TEST_WORK_LIMIT.get();
    #[cfg(not(test))]
    WORK_LIMIT
}

/// What one particle of a renderer costs to draw, apart from its size on screen.
#[derive(Clone, Copy)]
pub struct ParticleCost {
    /// The cost of the particle's triangles, whether or not they are on screen.
    geometry: f32,
    /// The cost of each pixel that the particle covers.
    pub per_pixel: f32,
    /// The largest number of loop iterations that shading one pixel takes, counting each loop's exit as one.
    pub loop_turns: u32,
    /// The largest number of times that the particle covers one pixel.
    layers: f32,
    /// A mesh's bounding radius around its origin, and the area of its triangles, at a scale of 1.
    radius: f32,
    area: f32,
    casts_shadow: bool,
}

impl ParticleCost {
    pub fn new(renderer: &Renderer, cooked: &CookedRenderer) -> Self {
        let radius = cooked.mesh_size.half_extents.length();
        let area = cooked.mesh_size.area;
        let (triangles, layers) = match renderer.shape {
            Shape::Mesh { .. } => (cooked.mesh_range.len() as f32 / 3.0, (area / (radius * radius)).max(2.0)),
            Shape::Trail { history_length, .. } => {
                (2.0 * cooked.quads_per_particle(renderer) as f32, history_length as f32)
            }
            _ => (2.0 * cooked.quads_per_particle(renderer) as f32, 1.0),
        };
        let per_pixel = match renderer.shape {
            _ if cooked.hook.is_some() || cooked.shader.is_some() => 16.0,
            Shape::Mesh { lit: true, .. } => 8.0,
            _ if cooked.texture.is_some() => 2.0,
            _ => 1.0,
        };
        let looks = &cooked.material.looks;
        let noises = [looks.mask.is_some(), looks.erosion.is_some(), cooked.distorts(), looks.is_decal];
        let per_pixel = per_pixel + 2.0 * (cooked.maps.len() + noises.into_iter().filter(|has| *has).count()) as f32;
        let frames = u32::from(cooked.texture.is_some())
            * (1 + u32::from(cooked.material.frame_blend || looks.motion_vectors.is_some()));
        let loop_turns =
            2 + frames * (MAX_TEXTURE_TAPS + 1) + cooked.hook.as_ref().map_or(0, |hook| 2 * hook.max_loop_turns);
        let casts_shadow = matches!(renderer.shape, Shape::Mesh { casts_shadows: true, .. });
        Self { geometry: triangles * TRIANGLE_COST, per_pixel, loop_turns, layers, radius, area, casts_shadow }
    }

    /// Returns the cost of a particle that fills a whole target of `pixels` pixels, and the whole shadow map.
    pub fn worst_case(&self, pixels: u32, shadow_map_pixels: u32) -> f64 {
        let shadow_pixels = if self.casts_shadow { shadow_map_pixels } else { 0 };
        f64::from(self.geometry + self.per_pixel * self.layers * (pixels + shadow_pixels) as f32)
    }

    /// Returns the arguments of the kernel that selects particles with this cost.
    pub fn select_arguments(&self) -> SelectArguments {
        SelectArguments {
            max_splat_size: 0,
            geometry_cost: self.geometry,
            pixel_cost: self.per_pixel,
            mesh_radius: self.radius,
            mesh_area: self.area,
            casts_shadow: f32::from(self.casts_shadow),
        }
    }
}

/// Counts the work that has been recorded since the last submission.
#[derive(Default)]
pub struct WorkMeter(Cell<f64>);

/// The consecutive steps of one pass that fit into the same submission.
pub struct PassChunk<'a, T> {
    pub steps: &'a [T],
    pub is_first: bool,
    pub is_last: bool,
}

impl<T> PassChunk<'_, T> {
    /// Returns the targets of this chunk of a render pass. Only the first chunk may clear them, and later chunks load
    /// them.
    pub fn targets<'a>(&self, full: PassTargets<'a>) -> PassTargets<'a> {
        let continued =
            PassTargets { color_load: LoadOp::Load, depth_load: full.depth_load.map(|_| LoadOp::Load), ..full };
        if self.is_first { full } else { continued }
    }
}

impl WorkMeter {
    /// Calls `record` with consecutive chunks of `steps`, and ends the submission wherever the next step would not fit
    /// into it. `record` is called at least once, even if there are no steps.
    pub fn record<T>(
        &self,
        recorder: &mut Recorder<'_>,
        steps: &[T],
        cost: impl Fn(&T) -> f64,
        mut record: impl FnMut(&mut Recorder<'_>, PassChunk<'_, T>),
    ) -> Result<()> {
        let mut start = 0;
        for (index, step) in steps.iter().enumerate() {
            if self.0.get() > 0.0 && self.0.get() + cost(step) > work_limit() {
                if start < index {
                    record(recorder, PassChunk { steps: &steps[start..index], is_first: start == 0, is_last: false });
                }
                recorder.flush()?;
                #[cfg(test)]
                SUBMISSIONS_SPLIT.set(SUBMISSIONS_SPLIT.get() + 1);
                self.0.set(0.0);
                start = index;
            }
            self.0.set(self.0.get() + cost(step));
        }
        record(recorder, PassChunk { steps: &steps[start..], is_first: start == 0, is_last: true });
        Ok(())
    }
}

/// The number of particles in one draw and their cost, as measured by the GPU.
#[derive(Clone, Copy, Default)]
pub struct MeasuredDraw {
    pub particles: u32,
    /// The cost of all the draw's particles together.
    pub total_cost: f64,
    /// The cost of the most expensive particle.
    pub max_particle_cost: f64,
}

/// The triangles that are drawn for each particle.
#[derive(Clone, Copy)]
pub enum DrawGeometry {
    /// Billboards and strips. One instance holds the quads of many particles.
    Quads { per_particle: u32 },
    /// Single triangles of meshes, which count as particles from the selection on. One instance holds many of them.
    Triangles,
    /// A range of a mesh's index buffer. Each particle is one instance.
    Mesh { first_index: u32, index_count: u32 },
}

impl DrawGeometry {
    /// Returns the number of quads of each particle, which is 0 for a mesh.
    pub fn quads(self) -> u32 {
        match self {
            Self::Quads { per_particle } => per_particle,
            Self::Triangles | Self::Mesh { .. } => 0,
        }
    }

    /// Returns the number of triangles that each entry of the draw list adds to the instances of 512 triangles, which is
    /// 0 for a mesh that is an instance by itself.
    pub fn batched_triangles(self) -> u32 {
        if matches!(self, Self::Triangles) { 1 } else { 2 * self.quads() }
    }
}

/// Some of a draw's triangles, as the arguments of a direct draw call.
pub struct DrawSlice {
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    pub cost: f64,
}

impl MeasuredDraw {
    /// Cuts the draw into slices that each fit a submission. Together they draw the same triangles in the same order.
    pub fn slices(self, geometry: DrawGeometry) -> Vec<DrawSlice> {
        let indices;
        let instances;
        let instance_cost;
        match geometry {
            DrawGeometry::Quads { .. } | DrawGeometry::Triangles => {
                let triangles = self.particles * geometry.batched_triangles();
                let per_instance = triangles.min(2 * BLOCK_SIZE);
                indices = 0..per_instance * 3;
                instances = triangles.div_ceil(2 * BLOCK_SIZE);
                instance_cost =
                    self.max_particle_cost * f64::from(per_instance) / f64::from(geometry.batched_triangles());
            }
            DrawGeometry::Mesh { first_index, index_count } => {
                indices = first_index..first_index + index_count;
                instances = self.particles;
                instance_cost = self.max_particle_cost;
            }
        }
        if self.total_cost <= work_limit() {
            return vec![DrawSlice { indices, instances: 0..instances, cost: self.total_cost }];
        }
        let split = |full: Range<u32>, length: u32| {
            full.clone().step_by(length as usize).map(move |start| start..full.end.min(start.saturating_add(length)))
        };
        // Either several instances fit a submission, or only some triangles of one.
        let instances_per_submission = work_limit() / instance_cost;
        let triangles = ((indices.len() / 3) as f64 * instances_per_submission.min(1.0)) as u32;
        let slices = split(0..instances, (instances_per_submission as u32).max(1)).flat_map(|instances| {
            let index_cost = instance_cost * instances.len() as f64 / indices.len() as f64;
            split(indices.clone(), triangles.max(1) * 3).map(move |indices| DrawSlice {
                cost: index_cost * indices.len() as f64,
                indices,
                instances: instances.clone(),
            })
        });
        slices.collect()
    }
}

#[test]
fn a_heavy_draw_is_partitioned_into_slices_that_fit_a_submission() {
    let screen = 3840.0 * 2160.0;
    for (geometry, particles, max_particle_cost, triangles) in [
        (DrawGeometry::Quads { per_particle: 1 }, 1 << 20, screen, 2 << 20),
        (DrawGeometry::Quads { per_particle: 1 }, 512, screen * 16.0, 1024),
        (DrawGeometry::Mesh { first_index: 30, index_count: 3000 }, 2_000_000, 2e4, 2_000_000_000),
    ] {
        let slices =
            MeasuredDraw { particles, total_cost: max_particle_cost * f64::from(particles), max_particle_cost }
                .slices(geometry);
        assert_eq!(
            slices.iter().map(|slice| slice.indices.len() / 3 * slice.instances.len()).sum::<usize>(),
            triangles
        );
        assert!(slices.iter().all(|slice| slice.cost <= WORK_LIMIT));
    }
}
