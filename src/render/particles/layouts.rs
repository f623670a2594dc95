//! The bind group layouts that all particle pipelines share.

use wgpu::BindGroupLayout;

use crate::{
    gpu::{Gpu, JobTable, Slot},
    render::frame::FrameLayouts,
};

/// A side of a pool, a look, its texture and sampler, trail history, and the texture's base level.
pub const PAINTER: [Slot; crate::cook::FIRST_BINDING as usize] =
    [Slot::Read, Slot::Uniform, Slot::Texture, Slot::Sampler, Slot::Read, Slot::Texture];

#[derive(Clone)]
pub struct Layouts {
    pub jobs: BindGroupLayout,
    pub painter: BindGroupLayout,
    /// Two of the scratch buffers.
    pub two_read: BindGroupLayout,
    pub two_written: BindGroupLayout,
    /// The index of the selected and the sort keys, then the sums and their touched tiles.
    pub splatting: BindGroupLayout,
    /// The sums, their touched tiles and the picture; `None` on the few devices that cannot add to it in place.
    pub compositing: Option<BindGroupLayout>,
    /// The lamps that particles make.
    pub glowing: BindGroupLayout,
    pub frame: FrameLayouts,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let asked = gpu.device.features().contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
        let offered = gpu.adapter.get_texture_format_features(crate::render::pipeline::HDR).flags;
        let can_splat = asked && offered.contains(wgpu::TextureFormatFeatureFlags::STORAGE_READ_WRITE);
        Self {
            jobs: JobTable::layout(gpu),
            painter: gpu.layout("painter", &PAINTER),
            two_read: gpu.layout("scratch, read", &[Slot::Read; 2]),
            two_written: gpu.layout("scratch, written", &[Slot::Write; 2]),
            splatting: gpu.layout("splatting", &[Slot::Write; 4]),
            compositing: can_splat.then(|| gpu.layout("compositing", &[Slot::Write, Slot::Write, Slot::Changed])),
            glowing: gpu.layout("glowing", &[Slot::Write]),
            frame: FrameLayouts::new(gpu),
        }
    }
}
