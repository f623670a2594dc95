//! The fixed-point accumulation buffer into which a compute pass splats small additive particles, and the pass that
//! composites the buffer into the colour target.

use wgpu::{BindGroup, BindingResource, ComputePass, ComputePipeline, TextureView};

use super::{draw_list::ScratchGroups, selection::Selection};
use crate::engine::gpu::Gpu;

/// This must equal `RUN_WIDTH` in `accumulation.wgsl`, and be no less than `TILE_ROWS` there.
const RUN_WIDTH: u32 = 8;

/// The accumulation buffer for one size of colour target. Between splat batches, all its accumulators are zero.
pub struct AccumulationBuffer {
    pub(super) accumulators: wgpu::Buffer,
    /// The list of the tiles that the current batch has added to.
    pub(super) touched_tiles: wgpu::Buffer,
    composite_workgroups: u32,
    composite: ComputePipeline,
    /// The colour target that `group` binds.
    color: TextureView,
    group: BindGroup,
}

fn create_group(
    gpu: &Gpu,
    composite: &ComputePipeline,
    accumulators: &wgpu::Buffer,
    touched_tiles: &wgpu::Buffer,
    color: &TextureView,
) -> BindGroup {
    let resources =
        [accumulators.as_entire_binding(), touched_tiles.as_entire_binding(), BindingResource::TextureView(color)];
    gpu.bind_group(&composite.get_bind_group_layout(3), resources)
}

impl AccumulationBuffer {
    /// Returns `None` if the colour target is so large that the device cannot bind a buffer for it.
    pub(super) fn new(gpu: &Gpu, composite: &ComputePipeline, color: &TextureView) -> Option<Self> {
        let size = glam::UVec2::new(color.texture().width(), color.texture().height());
        let pixels = u64::from(size.map(|length| length.next_multiple_of(RUN_WIDTH)).element_product());
        let bytes = Some(pixels * 16).filter(|bytes| *bytes <= gpu.max_buffer_size())?;
        let accumulators = gpu.storage_buffer("splat accumulators", bytes);
        let touched_tiles = gpu.storage_buffer("touched tiles", (1 + pixels / u64::from(RUN_WIDTH) * 2) * 4);
        let group = create_group(gpu, composite, &accumulators, &touched_tiles, color);
        Some(Self {
            accumulators,
            touched_tiles,
            composite_workgroups: gpu.splat_tuning.composite_workgroups,
            composite: composite.clone(),
            color: color.clone(),
            group,
        })
    }

    /// Switches to another colour target of the same size. Returns false, and changes nothing, if the size differs.
    pub(super) fn rebind(&mut self, gpu: &Gpu, color: &TextureView) -> bool {
        let is_same_size = self.color.texture().size() == color.texture().size();
        if is_same_size && self.color != *color {
            self.group = create_group(gpu, &self.composite, &self.accumulators, &self.touched_tiles, color);
            self.color = color.clone();
        }
        is_same_size
    }

    /// Empties the list of touched tiles. Call this before each splat batch.
    pub(super) fn begin(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.touched_tiles, 0, Some(4));
    }

    /// Adds the accumulated light to the colour target and clears the accumulators. The same dispatch builds the draw
    /// list of the selection's sprites that were too large to splat.
    pub(super) fn composite(
        &self,
        pass: &mut ComputePass<'_>,
        selection: &Selection,
        table: &BindGroup,
        groups: &ScratchGroups,
    ) {
        pass.set_pipeline(&self.composite);
        pass.set_bind_group(0, table, &[selection.list_dispatch.offset]);
        groups.bind_for_draw_list(pass);
        pass.set_bind_group(3, &self.group, &[]);
        pass.dispatch_workgroups(selection.list_dispatch.workgroups + self.composite_workgroups, 1, 1);
    }
}
