//! The fixed-point sums that small additive particles are drawn into, and their way into the picture.

use glam::UVec2;
use wgpu::{BindGroup, BindingResource, ComputePass, ComputePipeline};

use crate::{gpu::Gpu, render::targets::Targets};

/// The twin of `TILE` in `sums.wgsl`.
const TILE: u32 = 16;

/// Half the size, in pixels, of the largest particle that skips the rasteriser.
pub fn largest_splat(gpu: &Gpu) -> u32 {
    // Accelerators have hardly any raster hardware. On other GPUs, atomics win only on the smallest.
    let name = gpu.adapter.get_info().name;
    let is_accelerator = name.split([' ', '-']).any(|word| ["A100", "H100", "H200", "B200"].contains(&word));
    if is_accelerator { 24 } else { 4 }
}

/// The sums for one size of picture. They are all zero between runs.
pub struct Sums {
    pub(super) totals: wgpu::Buffer,
    pub(super) touched: wgpu::Buffer,
    tiles: UVec2,
    composite: ComputePipeline,
    group: BindGroup,
}

impl Sums {
    /// `None` if the picture is too large for the device to bind its sums.
    pub(super) fn new(gpu: &Gpu, composite: &ComputePipeline, targets: &Targets) -> Option<Self> {
        let tiles = targets.size.map(|side| side.div_ceil(TILE));
        let count = u64::from(tiles.element_product());
        let bytes = Some(count * u64::from(TILE * TILE) * 16).filter(|bytes| *bytes <= gpu.largest_buffer())?;
        let (totals, touched) = (gpu.storage("splat sums", bytes), gpu.storage("touched tiles", count * 4));
        let resources =
            [totals.as_entire_binding(), touched.as_entire_binding(), BindingResource::TextureView(&targets.hdr)];
        let group = gpu.bind(&composite.get_bind_group_layout(0), resources);
        Some(Self { totals, touched, tiles, composite: composite.clone(), group })
    }

    /// Adds the sums to the picture and clears them.
    pub(super) fn composite(&self, pass: &mut ComputePass<'_>) {
        pass.set_pipeline(&self.composite);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(self.tiles.x, self.tiles.y, 1);
    }
}
