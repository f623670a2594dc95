//! The arguments that each drawing kernel finds in its batch.
//!
//! `arguments.wgsl` declares the same structs. A cell is 16 bytes, and a block is 256 particle slots.

use bytemuck::{Pod, Zeroable};

/// The arguments of `select.wgsl` and `splat.wgsl`. Costs are in the units of [`super::work`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SelectArguments {
    /// The cell at which the selection's index of selected particles starts.
    pub index_start: u32,
    /// Half the size, in pixels, of the largest sprite that is splatted.
    pub max_splat_half_size: u32,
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
    /// The cell at which the selection's index of selected particles starts.
    pub index_start: u32,
    /// The entry of the draw list at which the selection's part starts.
    pub list_start: u32,
    /// The index of the selection's header in the draw records. The records of its draws follow the header.
    pub header_record: u32,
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
    /// The number of quads of each particle or, for a mesh, the mesh's first index.
    pub quads_or_first_index: u32,
    /// The number of a mesh's indices, or 0 if the particles are drawn as quads.
    pub index_count: u32,
}

/// The arguments of one pass of `sort.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SortArguments {
    /// The entries of the draw list at which the pass starts to read and to write.
    pub source_start: u32,
    pub destination_start: u32,
    /// The draw record that holds the number of items to sort.
    pub header_record: u32,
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
        index_start max_splat_half_size geometry_cost pixel_cost mesh_radius mesh_area casts_shadow);
    assert_same_layout!(DrawListArguments, "engine/draw/arguments.wgsl", "DrawListArguments",
        index_start list_start header_record draw_count cost_limit_cell sorted_blocks sort_input_start);
    assert_same_layout!(DrawDescription, "engine/draw/draw_list.wgsl", "DrawDescription",
        first_block end_block quads_or_first_index index_count);
    assert_same_layout!(SortArguments, "engine/draw/arguments.wgsl", "SortArguments",
        source_start destination_start header_record pass_index tile_count);
    assert_same_layout!(DrawArguments, "engine/draw/arguments.wgsl", "DrawArguments", record);
    assert_same_layout!(LightArguments, "engine/draw/arguments.wgsl", "LightArguments", light_index);
}
