//! The arguments that each drawing kernel finds in its batch.
//!
//! `arguments.wgsl` declares the same structs. A cell is 16 bytes, and a block is 256 particle slots.

use bytemuck::{Pod, Zeroable};

/// The arguments of `select.wgsl`. Costs are in the units of [`super::work`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SelectArguments {
    /// A particle whose quads are all at most this many pixels across is not selected, because it is splatted. With 0,
    /// all are selected.
    pub max_splat_size: u32,
    /// The cost of one particle's triangles, and the cost of each pixel that it covers.
    pub geometry_cost: f32,
    pub pixel_cost: f32,
    /// A mesh's bounding radius and surface area, at a scale of 1.
    pub mesh_radius: f32,
    pub mesh_area: f32,
    /// 1 if the particles are drawn into the shadow map too, and otherwise 0.
    pub casts_shadow: f32,
}

/// The arguments of `draw_list.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DrawListArguments {
    pub draw_count: u32,
    /// The cell of the job data that holds the limit on the draws' cost. One [`DrawDescription`] for each draw
    /// follows that cell.
    pub cost_limit_cell: u32,
    /// The number of blocks, from the first on, whose particles are sorted.
    pub sorted_blocks: u32,
    /// The entry of the draw list from which the first sort pass reads.
    pub sort_input_start: u32,
}

/// Describes one draw to `draw_list.wgsl`, in one cell of the job data.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DrawDescription {
    pub first_block: u32,
    pub end_block: u32,
    /// The number of triangles of each entry or, for a whole mesh, the mesh's first index.
    pub triangles_or_first_index: u32,
    /// The number of a mesh's indices, or 0 if an instance is 512 triangles.
    pub index_count: u32,
}

/// The arguments of one pass of `sort.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SortArguments {
    /// The entries of the draw list at which the pass starts to read and to write.
    pub source_start: u32,
    pub destination_start: u32,
    pub pass_index: u32,
    pub tile_count: u32,
}

/// The arguments of a vertex shader that imports `draw_items.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DrawArguments {
    /// The index of the draw's record.
    pub record: u32,
}

/// The arguments of the kernels that bin, splat, blend and composite one piece of a run. A position counts threads in
/// the job table's numbering.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TileArguments {
    /// The draw record of a sorted run, as in [`DrawArguments`], or 0 if the run is drawn in the order of its slots.
    pub record: u32,
    /// The cell of the job data that holds the [`Band`].
    pub band_cell: u32,
    /// The piece's index in the frame, which is also the cell of its header in the buffer of bins.
    pub piece: u32,
    pub first_position: u32,
    pub end_position: u32,
    /// The cost of one pixel, in the units of [`super::work`].
    pub pixel_cost: u32,
    /// 1 if nearer particles may have covered some pixels already, and otherwise 0.
    pub is_behind_cover: u32,
}

/// The rows of the picture that are being drawn, and the limits of the kernels that draw them. It takes two cells of
/// the job data.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Band {
    pub picture_size: glam::UVec2,
    pub first_row: u32,
    pub end_row: u32,
    /// The cell of the buffer of bins that follows the pieces' headers.
    pub bins_start: u32,
    /// See [`Tuning`](crate::engine::gpu::Tuning) for these two.
    pub max_splat_size: u32,
    pub max_slices: u32,
    /// The work after which the frame's tiles give up, in multiples of [`WORK_UNIT`](super::work::WORK_UNIT).
    pub work_limit: u32,
}

/// The arguments of `particle_light.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct LightArguments {
    /// The index of the point light that the kernel writes.
    pub light_index: u32,
}

#[test]
fn layout_matches_the_shader() {
    use crate::engine::gpu::layout_test::assert_same_layout;
    assert_same_layout!(SelectArguments, "engine/draw/arguments.wgsl", "SelectArguments",
        max_splat_size geometry_cost pixel_cost mesh_radius mesh_area casts_shadow);
    assert_same_layout!(DrawListArguments, "engine/draw/arguments.wgsl", "DrawListArguments",
        draw_count cost_limit_cell sorted_blocks sort_input_start);
    assert_same_layout!(DrawDescription, "engine/draw/draw_list.wgsl", "DrawDescription",
        first_block end_block triangles_or_first_index index_count);
    assert_same_layout!(SortArguments, "engine/draw/arguments.wgsl", "SortArguments",
        source_start destination_start pass_index tile_count);
    assert_same_layout!(DrawArguments, "engine/draw/arguments.wgsl", "DrawArguments", record);
    assert_same_layout!(TileArguments, "engine/draw/arguments.wgsl", "TileArguments",
        record band_cell piece first_position end_position pixel_cost is_behind_cover);
    assert_same_layout!(Band, "engine/draw/band.wgsl", "Band",
        picture_size first_row end_row bins_start max_splat_size max_slices work_limit);
    assert_same_layout!(LightArguments, "engine/draw/arguments.wgsl", "LightArguments", light_index);
}
