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

/// The upload of a level with more texels than this waits for the GPU after each band of rows.
const MAX_QUEUED_TEXELS: u32 = 1024 * 1024;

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
            let size = texture.level_size(first_level);
            gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("material"),
                size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
                mip_level_count,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
                view_formats: &[],
            })
        };
        let first_mip = u32::from(layout.has_separate_base);
        let (base, mips) = gpu.catch_errors(|| {
            let mips = create(first_mip, texture.level_count(layout) - first_mip, HDR);
            let format = if texture.is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
            (if layout.has_separate_base { create(0, 1, format) } else { mips.clone() }, mips)
        })?;
        texture.write_levels(layout, |MipRows { level, rows, bytes }| {
            let (target, mip_level) = if level < first_mip { (&base, 0) } else { (&mips, level - first_mip) };
            let size = texture.level_size(level);
            let height = rows.len() as u32;
            let origin = wgpu::Origin3d { x: 0, y: rows.start, z: 0 };
            gpu.catch_errors(|| {
                gpu.queue.write_texture(
                    wgpu::TexelCopyTextureInfo { mip_level, origin, ..target.as_image_copy() },
                    bytes,
                    wgpu::TexelCopyBufferLayout {
                        bytes_per_row: Some(bytes.len() as u32 / height),
                        ..Default::default()
                    },
                    wgpu::Extent3d { width: size.x, height, depth_or_array_layers: 1 },
                );
            })?;
            // The queue keeps a copy of the written bytes until the GPU has taken them, so large levels must not pile
            // up.
            if size.element_product() > MAX_QUEUED_TEXELS { gpu.flush(&mut gpu.encoder()) } else { Ok(()) }
        })?;
        Ok(Self { base: base.create_view(&Default::default()), mips: mips.create_view(&Default::default()) })
    }
}
