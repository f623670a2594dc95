//! The bind group layouts that all particle pipelines share.

use wgpu::BindGroupLayout;

use crate::{
    gpu::{Gpu, JobTable, Slot},
    render::frame::FrameLayouts,
};

/// A side of a pool, a look, its texture and sampler, and trail history.
pub const PAINTER: [Slot; crate::cook::FIRST_BINDING as usize] =
    [Slot::Read, Slot::Uniform, Slot::Texture, Slot::Sampler, Slot::Read];

#[derive(Clone)]
pub struct Layouts {
    pub jobs: BindGroupLayout,
    pub painter: BindGroupLayout,
    /// The index of the selected, and sort keys or draw records.
    pub selecting: BindGroupLayout,
    /// That index and the sort keys, then the sums and their touched tiles.
    pub splatting: BindGroupLayout,
    /// The draw records and the list.
    pub drawing: BindGroupLayout,
    /// The lamps that particles make.
    pub glowing: BindGroupLayout,
    pub frame: FrameLayouts,
    /// Adding sums to the picture in place needs a feature that a few devices lack.
    pub can_splat: bool,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let asked = gpu.device.features().contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
        let offered = gpu.adapter.get_texture_format_features(crate::render::pipeline::HDR).flags;
        Self {
            jobs: JobTable::layout(gpu),
            painter: gpu.layout("painter", &PAINTER),
            selecting: gpu.layout("selecting", &[Slot::Write; 2]),
            splatting: gpu.layout("splatting", &[Slot::Write; 4]),
            drawing: gpu.layout("drawing", &[Slot::Read; 2]),
            glowing: gpu.layout("glowing", &[Slot::Write]),
            frame: FrameLayouts::new(gpu),
            can_splat: asked && offered.contains(wgpu::TextureFormatFeatureFlags::STORAGE_READ_WRITE),
        }
    }
}
