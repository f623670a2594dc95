//! The render targets that have the size of the picture. A resize replaces all of them, and every bind group that
//! uses them.

use glam::UVec2;
use wgpu::{Features, TextureFormat, TextureUsages as Usage, TextureView};

use crate::{
    DepthConvention, GBUFFER, TargetFormats,
    engine::gpu::{Gpu, pipeline::HDR},
};

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// The formats of the stage's render targets, as the particle engine needs to know them.
pub const FORMATS: TargetFormats =
    TargetFormats { has_gbuffer: true, ..TargetFormats::new(HDR, DEPTH_FORMAT, DepthConvention::Reversed) };

/// Returns [`FORMATS`], but with single-precision light on a software driver that can blend it. The engine can then
/// rasterise sprites without losing faint light, which such a driver does far faster than blending them in tiles.
pub fn formats_for(gpu: &Gpu) -> TargetFormats {
    let can_blend = gpu.device.features().contains(Features::FLOAT32_BLENDABLE | Features::FLOAT32_FILTERABLE);
    let color = if gpu.tuning.prefers_rasteriser && can_blend { TextureFormat::Rgba32Float } else { FORMATS.color };
    TargetFormats { color, ..FORMATS }
}

/// The textures that the passes of one frame read and write.
#[derive(Clone)]
pub struct StageTargets {
    pub size: UVec2,
    pub gbuffer: [TextureView; 3],
    /// The depth of the floor, the props, the models and opaque mesh particles.
    pub stage_depth: TextureView,
    /// The output of the lighting pass. It is reused while nothing moves.
    pub lit: TextureView,
    /// The colour and the distances of the models' blended surfaces, while there are any. They are redrawn with `lit`.
    pub glass: Option<[TextureView; 2]>,
    /// The lit image after anti-aliasing. It is also reused while nothing moves.
    pub antialiased: TextureView,
    /// A copy of `stage_depth` for cutout particles to write to.
    pub scratch_depth: TextureView,
    /// The stage with the particles drawn over it, in linear light.
    pub hdr: TextureView,
    /// The finished picture, in 8-bit sRGB.
    pub picture: TextureView,
}

impl StageTargets {
    pub fn new(gpu: &Gpu, size: UVec2, has_glass: bool) -> Self {
        let attachment = Usage::RENDER_ATTACHMENT;
        let storage = Usage::STORAGE_BINDING;
        let light_format = formats_for(gpu).color;
        Self {
            size,
            gbuffer: GBUFFER.map(|format| gpu.texture("G-buffer", size, format, attachment)),
            stage_depth: gpu.texture("stage depth", size, DEPTH_FORMAT, attachment | Usage::COPY_SRC),
            lit: gpu.texture("lit stage", size, HDR, storage | attachment),
            glass: has_glass
                .then(|| ["glass", "glass distances"].map(|name| gpu.texture(name, size, HDR, storage | attachment))),
            antialiased: gpu.texture("stage", size, light_format, storage | Usage::COPY_SRC),
            scratch_depth: gpu.texture("depth", size, DEPTH_FORMAT, attachment | Usage::COPY_DST),
            hdr: gpu.texture("light", size, light_format, attachment | storage | Usage::COPY_SRC | Usage::COPY_DST),
            picture: gpu.texture("picture", size, TextureFormat::Rgba8Unorm, storage | Usage::COPY_SRC),
        }
    }
}
