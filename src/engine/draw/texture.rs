//! Uploads a material's texture and its mip levels to the GPU.

use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::pipeline::HDR;
use crate::{
    effect::{
        diagnostic::Result,
        source::{MipLayout, MipRows, Texture},
    },
    engine::gpu::Gpu,
};

/// The two textures that `texture.wgsl` binds. They are the same texture unless the mip layout has a separate base.
#[derive(Clone)]
pub struct GpuTexture {
    /// The texture that holds mip level 0.
    pub base: TextureView,
    /// The texture that holds all levels which are stored as half floats.
    pub mips: TextureView,
}

impl GpuTexture {
    pub fn upload(gpu: &Gpu, texture: &Texture, layout: MipLayout) -> Result<Self> {
        let create = |first_level: u32, mip_level_count, format| {
            gpu.texture_with_levels(
                "material",
                texture.level_size(first_level),
                mip_level_count,
                format,
                TextureUsages::COPY_DST,
            )
        };
        let first_mip = u32::from(layout.has_separate_base);
        let (base, mips) = gpu.catch_errors(|| {
            let mips = create(first_mip, texture.level_count(layout) - first_mip, HDR);
            let format = if texture.is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
            (if layout.has_separate_base { create(0, 1, format) } else { mips.clone() }, mips)
        })?;
        texture.write_levels(layout, |MipRows { level, rows, bytes }| {
            let (target, mip_level) = if level < first_mip { (&base, 0) } else { (&mips, level - first_mip) };
            gpu.write_rows(target, mip_level, rows, bytes)
        })?;
        Ok(Self { base: base.create_view(&Default::default()), mips: mips.create_view(&Default::default()) })
    }
}
