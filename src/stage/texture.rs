//! Uploads the textures of models and panoramas, and draws their mip levels on the GPU.

use std::sync::{Arc, OnceLock};

use glam::UVec2;
use wgpu::{BindingResource, RenderPipeline, TextureFormat, TextureUsages, TextureView};

use crate::{
    effect::{
        cook::on_compiler_threads,
        diagnostic::Result,
        source::{MipLayout, MipRows, Sampler, Texture},
    },
    engine::gpu::{BindingKind, Gpu, pipeline::HDR},
};

/// The formats that textures are stored in.
const FORMATS: [TextureFormat; 3] = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm, HDR];

/// A texture on the GPU. It keeps the original alive, so that no other texture can get the original's address, by which
/// it is cached.
pub struct UploadedTexture {
    _original: Arc<Texture>,
    pub view: TextureView,
}

pub struct TextureUploader {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    bilinear: wgpu::Sampler,
    /// The pipeline that draws a mip level, for each of [`FORMATS`]. Each is built when it is first needed.
    mip_pipelines: [OnceLock<RenderPipeline>; FORMATS.len()],
}

impl TextureUploader {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            layout: gpu.bind_group_layout("mip", &[BindingKind::Texture, BindingKind::Sampler]),
            bilinear: gpu.sampler(Sampler::trilinear(wgpu::AddressMode::ClampToEdge), None),
            mip_pipelines: Default::default(),
        }
    }

    /// Uploads a model's texture. It stays in 8 bits, unless it has more or its colours must be multiplied by alpha.
    pub fn upload(&self, texture: &Arc<Texture>) -> Result<UploadedTexture> {
        let format = match texture.can_stay_in_8_bits() && !texture.has_straight_alpha() {
            true if texture.is_srgb => TextureFormat::Rgba8UnormSrgb,
            true => TextureFormat::Rgba8Unorm,
            false => HDR,
        };
        self.upload_as(texture, format, |_| {})
    }

    /// Uploads a texture in one of [`FORMATS`], and shows each band of its rows to `inspect`.
    pub fn upload_as(
        &self,
        texture: &Arc<Texture>,
        format: TextureFormat,
        mut inspect: impl FnMut(&MipRows<'_>),
    ) -> Result<UploadedTexture> {
        let view = self.create(texture.size, format, |target| {
            let layout = MipLayout { has_mips: false, has_separate_base: format != HDR, ..MipLayout::PLAIN };
            texture.write_levels(layout, |band| {
                inspect(&band);
                self.gpu.write_rows(target, 0, band.rows, band.bytes)
            })
        })?;
        Ok(UploadedTexture { _original: Arc::clone(texture), view })
    }

    /// Creates a texture with a full mip chain. `write_base` fills its first level, and the others are drawn from that.
    pub fn create(
        &self,
        size: UVec2,
        format: TextureFormat,
        write_base: impl FnOnce(&wgpu::Texture) -> Result<()>,
    ) -> Result<TextureView> {
        let gpu = &self.gpu;
        let usage = TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT;
        let level_count = size.max_element().ilog2() + 1;
        let texture =
            gpu.catch_errors(|| gpu.texture_with_levels("model texture", size, level_count, format, usage))?;
        write_base(&texture)?;
        gpu.catch_errors(|| {
            let mut encoder = gpu.encoder();
            (1..level_count).for_each(|level| self.draw_level(&mut encoder, &texture, level));
            gpu.flush(&mut encoder).map(|()| texture.create_view(&Default::default()))
        })?
    }

    fn draw_level(&self, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture, level: u32) {
        let view_of = |base_mip_level| {
            let mip_level_count = Some(1);
            texture.create_view(&wgpu::TextureViewDescriptor { base_mip_level, mip_level_count, ..Default::default() })
        };
        let (larger, target) = (view_of(level - 1), view_of(level));
        let resources = [BindingResource::TextureView(&larger), BindingResource::Sampler(&self.bilinear)];
        let attachment = wgpu::RenderPassColorAttachment {
            view: &target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(self.mip_pipeline(texture.format()));
        pass.set_bind_group(0, &self.gpu.bind_group(&self.layout, resources), &[]);
        pass.draw(0..3, 0..1);
    }

    fn mip_pipeline(&self, format: TextureFormat) -> &RenderPipeline {
        let index = FORMATS.iter().position(|known| *known == format).expect("textures have one of these formats");
        let build = || {
            let module = &self.gpu.engine_shader("stage/mip.wgsl", &[]);
            self.gpu.render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("mip"),
                layout: Some(&self.gpu.pipeline_layout(&[&self.layout])),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &[Some(format.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        // Any other thread would hold the cell while it waits for the compiler's threads, which may all wait for it.
        on_compiler_threads(|| self.mip_pipelines[index].get_or_init(build))
    }
}
