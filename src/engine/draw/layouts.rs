//! The bind group layouts that all particle pipelines share.

use wgpu::BindGroupLayout;

use super::{TargetFormats, pipeline::HDR, view::FrameLayouts};
use crate::engine::gpu::{Gpu, JobTable, Slot};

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
    pub formats: TargetFormats,
}

impl Layouts {
    pub fn new(gpu: &Gpu, formats: TargetFormats) -> Self {
        // The device refuses this layout if it cannot read and write such a texture in one kernel.
        let compositing = || gpu.attempt(|| gpu.layout("compositing", &[Slot::Write, Slot::Write, Slot::Changed])).ok();
        Self {
            jobs: JobTable::layout(gpu),
            painter: gpu.layout("painter", &PAINTER),
            two_read: gpu.layout("scratch, read", &[Slot::Read; 2]),
            two_written: gpu.layout("scratch, written", &[Slot::Write; 2]),
            splatting: gpu.layout("splatting", &[Slot::Write; 4]),
            compositing: (formats.color == HDR && formats.sample_count == 1).then(compositing).flatten(),
            glowing: gpu.layout("glowing", &[Slot::Write]),
            frame: FrameLayouts::new(gpu),
            formats,
        }
    }
}
