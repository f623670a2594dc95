//! The draw item, which is the unit that a frame is planned in: one renderer of one player.

use bytemuck::{Pod, Zeroable};

use super::work::{DrawGeometry, ParticleCost};

/// Tells the shaders where one draw item's particles are. The WGSL side is `DrawJob` in `renderer_params.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DrawJob {
    pub world_from_emitter: [[f32; 4]; 3],
    /// The cell of the particle buffer at which the index of living particles starts.
    pub index_offset: u32,
    /// The cell of the particle buffer at which the particles' fields start.
    pub records_offset: u32,
    /// The player's first row in the trail history.
    pub first_row: u32,
    pub padding: u32,
}

/// The buffer from which a draw item's particles are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParticleBuffer {
    /// One of the two ping-pong buffers of the particles' own pool.
    Pool(usize),
    /// The buffer into which [`super::gather`] copies small pools.
    Gathered,
}

/// Identifies a renderer and the buffer that it reads. Items with equal keys can share a dispatch or a draw call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BatchKey {
    pub pool: usize,
    pub renderer: usize,
    pub buffer: ParticleBuffer,
}

/// The pass that draws an item. The variants are in the order in which the passes run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    GBuffer,
    Cutout,
    Blended,
}

/// One renderer of one player, with all that is needed to order, batch and draw it.
#[derive(Clone, Copy)]
pub struct DrawItem {
    pub batch_key: BatchKey,
    pub job: DrawJob,
    /// The number of workgroups that cover the item's particles. It depends on when counters were read back.
    pub workgroups: u32,
    /// An upper bound on the number of particles. Unlike `workgroups`, it never depends on timing.
    pub max_particles: u32,
    pub layer: Layer,
    pub is_sorted: bool,
    pub geometry: DrawGeometry,
    pub cost: ParticleCost,
    /// The index of the item's selection: 0 if the item is only rasterised, and k + 1 if it is in splat batch k.
    pub selection: usize,
    pub is_additive: bool,
    /// An upper bound on the number of particles that could be splatted, which is 0 if the renderer cannot splat.
    pub max_splatted: u32,
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(DrawJob, "engine/draw/renderer_params.wgsl", "DrawJob",
        world_from_emitter index_offset records_offset first_row);
}
