//! Decides which opaque mesh particles are culled triangle by triangle, and holds the kernels that do so. See
//! `occlusion.wgsl`.

use glam::UVec2;
use wgpu::ComputePipeline;

use super::{gpu_renderer::GpuRenderers, item::DrawItem, layouts::Layouts, work::DrawGeometry};
use crate::engine::gpu::Gpu;

/// The largest number of triangles in a frame that are culled one by one. Each takes eight bytes of the draw list.
const MAX_TRIANGLES: u64 = 4 << 20;

/// The largest mesh whose triangles can be culled. Every device can bind a buffer of this size.
pub const MAX_MESH_BYTES: u64 = 16 << 20;

pub struct OcclusionKernels {
    pub write_occluders: ComputePipeline,
    pub select_triangles: ComputePipeline,
}

impl OcclusionKernels {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let shader = gpu.engine_shader("engine/draw/occlusion.wgsl", &["MESH", "NEEDS_WORLD_POSITION"]);
        let groups = [&layouts.jobs, &layouts.renderer, &layouts.scratch_write, &layouts.frame.view_only];
        let kernel = |entry| gpu.compute_pipeline(&shader, entry, &groups);
        Self { write_occluders: kernel("write_occluders"), select_triangles: kernel("select_triangles") }
    }
}

/// Returns the size of the depth buffer that the kernels keep for a picture.
pub fn occluder_bytes(picture_size: UVec2) -> u64 {
    u64::from(picture_size.element_product()) * 4
}

/// Gives a slot to each triangle of the runs that have enough particles to hide each other.
pub fn split_into_triangles(items: &mut [DrawItem], renderers: &GpuRenderers, min_particles: u64) {
    let mut total_triangles = 0;
    for run in items.chunk_by_mut(DrawItem::shares_draw_with) {
        let DrawGeometry::Mesh { index_count, .. } = run[0].geometry else { continue };
        let particles: u64 = run.iter().map(|item| u64::from(item.max_particles)).sum();
        let triangles = particles * u64::from(index_count / 3);
        let can_cull = renderers.get(run[0].batch_key).pipelines.draw_triangles.is_some();
        if can_cull && particles >= min_particles && total_triangles + triangles <= MAX_TRIANGLES {
            total_triangles += triangles;
            for item in run {
                item.workgroups *= index_count / 3;
                item.geometry = DrawGeometry::Triangles;
            }
        }
    }
}
