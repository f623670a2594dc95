//! The fixed-point sums that small additive particles are drawn into, and their way into the picture.

use wgpu::{BindGroup, BindingResource, ComputePass, ComputePipeline, TextureView};

use super::{
    arrange::{Groups, Selection},
    layouts::Layouts,
};
use crate::{cook::engine_shader_with, engine::gpu::Gpu};

/// The twin of `RUN` in `sums.wgsl`, and the most that `TILE_ROWS` can be.
const RUN: u32 = 8;

/// Half the size, in pixels, of the largest particle that skips the rasteriser.
pub fn largest_splat(gpu: &Gpu) -> u32 {
    // Accelerators have hardly any raster hardware. On other GPUs, atomics win only on the smallest.
    let name = gpu.device.adapter_info().name;
    let is_accelerator = name.split([' ', '-']).any(|word| ["A100", "H100", "H200", "B200"].contains(&word));
    if is_accelerator { 24 } else { 4 }
}

/// The workgroups that composite. A CPU has few cores to fill, and pays for each one that it starts.
fn crew(gpu: &Gpu) -> u32 {
    if gpu.is_software() { 16 } else { 512 }
}

/// The switches of every shader that imports `sums.wgsl`.
pub fn device_defines(gpu: &Gpu) -> &'static [&'static str] {
    if gpu.is_software() { &["ON_CPU"] } else { &[] }
}

/// The kernel that ends a splatted run, where the device can splat.
pub fn composite_kernel(gpu: &Gpu, layouts: &Layouts) -> Option<ComputePipeline> {
    let groups = [&layouts.jobs, &layouts.two_read, &layouts.two_written, layouts.compositing.as_ref()?];
    let crew = format!("const CREW = {}u;", crew(gpu));
    let module = engine_shader_with("engine/draw/composite.wgsl", &crew, device_defines(gpu));
    Some(gpu.kernel(&gpu.shader("composite", module), "composite", &groups))
}

/// The sums for one size of picture. They are all zero between runs, but for the list of touched tiles.
pub struct Sums {
    pub(super) totals: wgpu::Buffer,
    pub(super) touched: wgpu::Buffer,
    crew: u32,
    composite: ComputePipeline,
    /// The colour target that `group` binds.
    color: TextureView,
    group: BindGroup,
}

fn bind(gpu: &Gpu, composite: &ComputePipeline, buffers: [&wgpu::Buffer; 2], color: &TextureView) -> BindGroup {
    let resources =
        buffers.map(wgpu::Buffer::as_entire_binding).into_iter().chain([BindingResource::TextureView(color)]);
    gpu.bind(&composite.get_bind_group_layout(3), resources)
}

impl Sums {
    /// `None` if the picture is too large for the device to bind its sums.
    pub(super) fn new(gpu: &Gpu, composite: &ComputePipeline, color: &TextureView) -> Option<Self> {
        let size = glam::UVec2::new(color.texture().width(), color.texture().height());
        let pixels = u64::from(size.map(|side| side.next_multiple_of(RUN)).element_product());
        let bytes = Some(pixels * 16).filter(|bytes| *bytes <= gpu.largest_buffer())?;
        let (totals, touched) =
            (gpu.storage("splat sums", bytes), gpu.storage("touched tiles", (1 + pixels / u64::from(RUN) * 2) * 4));
        let group = bind(gpu, composite, [&totals, &touched], color);
        Some(Self { totals, touched, crew: crew(gpu), composite: composite.clone(), color: color.clone(), group })
    }

    /// Makes them serve `color`, and says whether they can: only if that is as large as their last target.
    pub(super) fn rebind(&mut self, gpu: &Gpu, color: &TextureView) -> bool {
        let fits = self.color.texture().size() == color.texture().size();
        if fits && self.color != *color {
            self.group = bind(gpu, &self.composite, [&self.totals, &self.touched], color);
            self.color = color.clone();
        }
        fits
    }

    /// Empties the list of touched tiles, before a run.
    pub(super) fn begin(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.touched, 0, Some(4));
    }

    /// Adds the sums to the picture and clears them, and arranges what is left of the run's selection.
    pub(super) fn composite(&self, pass: &mut ComputePass<'_>, rest: &Selection, table: &BindGroup, groups: &Groups) {
        pass.set_pipeline(&self.composite);
        pass.set_bind_group(0, table, &[rest.listing.offset]);
        groups.bind_arranging(pass);
        pass.set_bind_group(3, &self.group, &[]);
        pass.dispatch_workgroups(rest.listing.groups + self.crew, 1, 1);
    }
}
