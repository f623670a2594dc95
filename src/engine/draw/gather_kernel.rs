//! Builds the compute pipeline that copies regions of many particle pools into one buffer.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroupLayout, ComputePipeline};

use crate::{
    effect::cook::engine_shader_with,
    engine::gpu::{BLOCK_SIZE, BindingKind, Gpu},
};

/// The number of cells that one workgroup copies.
pub const CELLS_PER_WORKGROUP: u32 = 4 * BLOCK_SIZE;
/// The number of storage buffers that the kernel binds besides its sources: two of the job table, and the destination.
const OTHER_BUFFERS: usize = 3;
/// With those and the job table's uniform, this many sources fill the 29 buffers that a Metal kernel can bind.
const MAX_SOURCES: usize = 25;

/// One job of `gather.wgsl`. Offsets and lengths count 16-byte cells.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CopyRegion {
    /// The index of the source buffer among those that the dispatch binds.
    pub source: u32,
    pub start: u32,
    pub cell_count: u32,
    pub destination: u32,
}

/// The pipeline of `gather.wgsl`, with as many source bindings as the device allows.
pub struct GatherKernel {
    /// The number of pools that one dispatch can read.
    pub source_count: usize,
    pub layout: BindGroupLayout,
    pub pipeline: ComputePipeline,
}

impl GatherKernel {
    pub fn new(gpu: &Gpu, jobs: &BindGroupLayout) -> Self {
        let max_buffers = gpu.device.limits().max_storage_buffers_per_shader_stage as usize;
        let source_count = (max_buffers - OTHER_BUFFERS).min(MAX_SOURCES);
        let layout = gpu.bind_group_layout(
            "gathering",
            &[vec![BindingKind::ReadWriteStorage], vec![BindingKind::ReadOnlyStorage; source_count]].concat(),
        );
        let module = engine_shader_with("engine/draw/gather.wgsl", &source_declarations(source_count), &[]);
        let pipeline = gpu.compute_pipeline(&gpu.shader("gather", module), "gather", &[jobs, &layout]);
        Self { source_count, layout, pipeline }
    }
}

/// Generates the WGSL that binds the source buffers, and the function that reads a cell of any one of them.
fn source_declarations(source_count: usize) -> String {
    let mut bindings = String::new();
    let mut cases = String::new();
    for source in 0..source_count {
        let binding = source + 1;
        bindings += &format!("@group(1) @binding({binding}) var<storage, read> pool_{source}: array<vec4<u32>>;\n");
        cases += &format!("case {source}u: {{ return pool_{source}[cell]; }}\n");
    }
    format!(
        "{bindings}fn load_source_cell(source: u32, cell: u32) -> vec4<u32> {{
            switch source {{ {cases} default: {{ return vec4(0u); }} }}
        }}"
    )
}

#[test]
fn layout_matches_the_shader() {
    let module = engine_shader_with("engine/draw/gather.wgsl", &source_declarations(1), &[]);
    crate::engine::gpu::layout_test::assert_same_layout!(CopyRegion, in &module, "CopyRegion", source start cell_count destination);
}
