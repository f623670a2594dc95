//! The textures whose size is the picture's. A resize replaces all of them, and all that binds them.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages as Usage, TextureView};

use crate::{
    DepthConvention, GBUFFER, TargetFormats,
    engine::{draw::pipeline::HDR, gpu::Gpu},
};

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// What the stage tells the engine about these textures.
pub const FORMATS: TargetFormats =
    TargetFormats { has_gbuffer: true, ..TargetFormats::new(HDR, DEPTH, DepthConvention::Reversed) };

#[derive(Clone)]
pub struct StageTargets {
    pub size: UVec2,
    pub gbuffer: [TextureView; 3],
    /// The depth of the stage and of opaque meshes.
    pub stage_depth: TextureView,
    /// The stage when lit, and again when its edges are smoothed. Both are kept while nothing moves.
    pub lit: TextureView,
    pub stage: TextureView,
    /// A copy of `stage_depth` for cutout particles to write to.
    pub depth: TextureView,
    /// Linear light: the stage, and the particles over it.
    pub hdr: TextureView,
    /// The finished picture, in 8-bit sRGB.
    pub picture: TextureView,
}

impl StageTargets {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let (drawn, stored) = (Usage::RENDER_ATTACHMENT, Usage::STORAGE_BINDING);
        Self {
            size,
            gbuffer: GBUFFER.map(|format| gpu.texture("G-buffer", size, format, drawn)),
            stage_depth: gpu.texture("stage depth", size, DEPTH, drawn | Usage::COPY_SRC),
            lit: gpu.texture("lit stage", size, HDR, stored),
            stage: gpu.texture("stage", size, HDR, stored | Usage::COPY_SRC),
            depth: gpu.texture("depth", size, DEPTH, drawn | Usage::COPY_DST),
            hdr: gpu.texture("light", size, HDR, drawn | stored | Usage::COPY_SRC | Usage::COPY_DST),
            picture: gpu.texture("picture", size, TextureFormat::Rgba8Unorm, stored | Usage::COPY_SRC),
        }
    }
}
