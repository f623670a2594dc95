//! The deferred lighting pass, which shades the G-buffer, and the anti-aliasing pass that follows it.

use glam::UVec2;
use wgpu::{
    BindGroup,
    BindingResource::{Sampler, TextureView as Texture},
    ComputePipeline,
};

use super::{
    sky::{Backdrop, SHADOW_MAP_SIZE, Sky},
    targets::{DEPTH_FORMAT, StageTargets, formats_for},
};
use crate::{
    Recorder,
    engine::gpu::{BindingKind, Gpu, pipeline::dispatch_per_pixel},
};

/// The pipelines and resources of the two passes that do not depend on the picture's size.
pub struct LightingPass {
    backdrop: wgpu::Buffer,
    pub shadow_map: wgpu::TextureView,
    shadow_sampler: wgpu::Sampler,
    bilinear: wgpu::Sampler,
    frame_layout: wgpu::BindGroupLayout,
    gbuffer_layout: wgpu::BindGroupLayout,
    light: ComputePipeline,
    antialias: ComputePipeline,
}

/// The bind groups for one size of picture.
pub struct LightingBindGroups {
    /// Binds the view, the lights, the shadow map and the depth texture.
    frame: BindGroup,
    light: BindGroup,
    antialias: BindGroup,
}

impl LightingPass {
    pub fn new(gpu: &Gpu) -> Self {
        let gbuffer_layout = gpu.bind_group_layout(
            "lighting",
            &[
                BindingKind::Texture,
                BindingKind::Texture,
                BindingKind::Texture,
                BindingKind::WriteOnlyStorageTexture,
                BindingKind::Uniform,
            ],
        );
        let frame_layout = gpu.bind_group_layout(
            "lighting frame",
            &[
                BindingKind::Uniform,
                BindingKind::Uniform,
                BindingKind::DepthTexture,
                BindingKind::ComparisonSampler,
                BindingKind::DepthTexture,
            ],
        );
        let layout = gpu.sparse_pipeline_layout(&[Some(&gbuffer_layout), None, None, Some(&frame_layout)]);
        let clamp_to_edge = crate::effect::source::Sampler::trilinear(wgpu::AddressMode::ClampToEdge);
        Self {
            backdrop: gpu.uniform_buffer::<Backdrop>("backdrop"),
            shadow_map: gpu.texture(
                "shadow map",
                UVec2::splat(SHADOW_MAP_SIZE),
                DEPTH_FORMAT,
                wgpu::TextureUsages::RENDER_ATTACHMENT,
            ),
            shadow_sampler: gpu.sampler(clamp_to_edge, Some(wgpu::CompareFunction::GreaterEqual)),
            bilinear: gpu.sampler(clamp_to_edge, None),
            frame_layout,
            light: gpu.compute_pipeline_with_layout(
                &gpu.engine_shader("stage/lighting.wgsl", &[]),
                "light_pixel",
                Some(&layout),
            ),
            antialias: gpu.compute_pipeline(
                &gpu.engine_shader(
                    "stage/antialias.wgsl",
                    if formats_for(gpu).is_float32() { &["FLOAT32_TARGET"] } else { &[] },
                ),
                "antialias_pixel",
                &[],
            ),
            gbuffer_layout,
        }
    }

    /// Creates the bind groups for `targets`. `view` and `lights` are the engine's buffers, and the second includes
    /// the particles' lights.
    pub fn bind_groups(
        &self,
        gpu: &Gpu,
        targets: &StageTargets,
        view: &wgpu::Buffer,
        lights: &wgpu::Buffer,
    ) -> LightingBindGroups {
        let view = view.as_entire_binding();
        let lights = lights.as_entire_binding();
        let textures = targets.gbuffer.iter().chain([&targets.lit]).map(Texture);
        LightingBindGroups {
            frame: gpu.bind_group(
                &self.frame_layout,
                [view, lights, Texture(&self.shadow_map), Sampler(&self.shadow_sampler), Texture(&targets.stage_depth)],
            ),
            light: gpu.bind_group(&self.gbuffer_layout, textures.chain([self.backdrop.as_entire_binding()])),
            antialias: gpu.bind_group(
                &self.antialias.get_bind_group_layout(0),
                [Texture(&targets.lit), Sampler(&self.bilinear), Texture(&targets.antialiased)],
            ),
        }
    }

    /// Reads the G-buffer and the shadow map, and writes `targets.antialiased`.
    pub fn draw(
        &self,
        recorder: &mut Recorder<'_>,
        bind_groups: &LightingBindGroups,
        targets: &StageTargets,
        sky: &Sky,
    ) {
        recorder.write(&[(&self.backdrop, bytemuck::bytes_of(&sky.backdrop))]);
        recorder.compute("lighting", |pass| {
            pass.set_bind_group(3, &bind_groups.frame, &[]);
            dispatch_per_pixel(pass, &self.light, &bind_groups.light, &targets.lit);
        });
        recorder.compute("anti-alias", |pass| {
            dispatch_per_pixel(pass, &self.antialias, &bind_groups.antialias, &targets.antialiased)
        });
    }
}
