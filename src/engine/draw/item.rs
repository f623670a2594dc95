//! The draw item, which is the unit that a frame is planned in: one renderer of one player.

use bytemuck::{Pod, Zeroable};

use super::work::{DrawGeometry, ParticleCost};
use crate::{effect::source::Blend, engine::gpu::Tuning};

/// Tells the shaders where one draw item's particles are. The WGSL side is `DrawJob` in `renderer_params.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DrawJob {
    pub world_from_emitter: [[f32; 4]; 3],
    /// The columns of the matrix that takes the axes of a mesh particle to the world.
    pub world_from_mesh_axes: [[f32; 4]; 3],
    /// The cell of the particle buffer at which the index of living particles starts.
    pub index_offset: u32,
    /// The cell of the particle buffer at which the particles' fields start.
    pub records_offset: u32,
    /// The player's first row in the trail history.
    pub first_row: u32,
    /// The clock by which the images on a ribbon scroll.
    pub seconds: f32,
    /// 1 for the second item of a decal that paints, which adds its glow after the scene has been lit.
    pub is_glow: u32,
    /// 1 if only the billboards beyond the farthest distortion are drawn, -1 if only the others are, and 0 for all.
    pub distortion_side: i32,
    /// The factor by which the player's scale multiplies sizes and widths.
    pub size_scale: f32,
    /// 1 if the particles may belong to different ribbons, or to different pieces of one.
    pub has_several_ribbons: u32,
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
    /// Decals that paint the albedo, before the host lights it.
    Paint,
    /// Decals that are drawn over the lit scene.
    Decal,
    Cutout,
    /// The blended particles that are behind every distortion.
    BehindDistortion,
    Distortion,
    Blended,
}

impl Layer {
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::GBuffer | Self::Cutout)
    }

    /// Whether the layer is drawn into the engine's overlay texture, and not into a target of the host.
    pub fn is_overlay(self) -> bool {
        matches!(self, Self::Paint | Self::Distortion)
    }
}

/// How an item's pixels are found and blended. Within a run of items that may be reordered, the variants are in drawing
/// order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DrawPath {
    /// Compute passes draw the item's billboards, in screen tiles.
    Tiles,
    /// A compute pass splats the item's small particles, and the rasteriser draws the others.
    SplatAndRaster,
    Raster,
}

/// One renderer of one player, with all that is needed to order, batch and draw it.
#[derive(Clone, Copy)]
pub struct DrawItem {
    pub batch_key: BatchKey,
    pub job: DrawJob,
    /// The number of workgroups that cover the item's particles or triangles. It depends on when counters were read back.
    pub workgroups: u32,
    /// An upper bound on the number of particles. Unlike `workgroups`, it never depends on timing.
    pub max_particles: u32,
    pub layer: Layer,
    pub is_sorted: bool,
    pub geometry: DrawGeometry,
    pub cost: ParticleCost,
    pub blend: Blend,
    pub path: DrawPath,
}

impl DrawItem {
    /// Returns the size in pixels up to which the item's quads are splatted. Only trails have several quads.
    pub fn max_splat_size(&self, tuning: &Tuning) -> u32 {
        let wanted = if self.geometry.quads() > 1 { tuning.max_segment_size } else { tuning.max_splat_size };
        // One thread may have to walk the bounding boxes of two triangles of that size.
        wanted.min((tuning.max_loop_turns / self.cost.loop_turns / 2).isqrt())
    }

    /// Whether two items, if they are adjacent, can be drawn by the same dispatches or the same draw call.
    pub fn shares_draw_with(&self, other: &Self) -> bool {
        self.batch_key == other.batch_key && self.path == other.path && self.layer == other.layer
    }

    /// Whether each triangle of the item's meshes is selected and drawn by itself.
    pub fn has_triangle_slots(&self) -> bool {
        matches!(self.geometry, DrawGeometry::Triangles)
    }

    /// Whether the item's particles are put on the draw list. Tiles need that list only if they must be sorted.
    pub fn is_listed(&self) -> bool {
        self.path != DrawPath::Tiles || self.is_sorted
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(DrawJob, "engine/draw/renderer_params.wgsl", "DrawJob",
        world_from_emitter world_from_mesh_axes index_offset records_offset first_row seconds is_glow
        size_scale has_several_ribbons distortion_side);
}
