//! The deferred lighting pass, which shades the G-buffer, and the two that follow it: the models' blended materials
//! and anti-aliasing.

use glam::UVec2;
use wgpu::{
    BindGroupLayout,
    BindingResource::{Sampler, TextureView as Texture},
    ComputePipeline, LoadOp,
};

use super::{
    models::{DrawList, ModelLight, ModelPass},
    panorama::GpuPanorama,
    shadows::Shadows,
    sky::{Backdrop, MAX_MODEL_LIGHTS, Sky},
    targets::{StageTargets, formats_for},
};
use crate::{
    Frame, PassTargets, Recorder,
    effect::source,
    engine::gpu::{
        BindingKind, Gpu,
        pipeline::{HDR, dispatch_per_pixel},
    },
};

/// The layouts of the bind groups that every pass which lights a surface has.
pub struct LightingLayouts {
    /// Group 2, which `stage_light.wgsl` declares.
    pub stage: BindGroupLayout,
    /// Group 3: the view, the lights, the near shadow map and the depth texture.
    pub frame: BindGroupLayout,
}

impl LightingLayouts {
    pub fn new(gpu: &Gpu) -> Self {
        use BindingKind::{ComparisonSampler, DepthTexture, ReadOnlyStorage, Sampler, Texture, Uniform};
        Self {
            stage: gpu
                .bind_group_layout("stage light", &[Uniform, DepthTexture, ReadOnlyStorage, Texture, Texture, Sampler]),
            frame: gpu.bind_group_layout(
                "lighting frame",
                &[Uniform, Uniform, DepthTexture, ComparisonSampler, DepthTexture],
            ),
        }
    }
}

/// The light of one frame.
#[derive(Clone, Copy)]
pub struct LightingInputs<'a> {
    pub sky: &'a Sky,
    pub shadows: &'a Shadows,
    pub panorama: Option<&'a GpuPanorama>,
    /// It supplies the view, and the lights that include the particles' own.
    pub particles: &'a Frame<'a>,
    /// What decals paint over the albedo.
    pub decals: Option<&'a wgpu::TextureView>,
}

/// The pipelines and resources of the passes that do not depend on the picture's size.
pub struct LightingPass {
    backdrop: wgpu::Buffer,
    model_lights: wgpu::Buffer,
    /// One clear texel, which is bound where there is no panorama or no decal.
    empty_texture: wgpu::TextureView,
    panorama_sampler: wgpu::Sampler,
    shadow_sampler: wgpu::Sampler,
    bilinear: wgpu::Sampler,
    layouts: LightingLayouts,
    gbuffer_layout: BindGroupLayout,
    light: ComputePipeline,
    antialias: ComputePipeline,
}

impl LightingPass {
    pub fn new(gpu: &Gpu) -> Self {
        let gbuffer_layout = gpu.bind_group_layout(
            "lighting",
            &[
                BindingKind::Texture,
                BindingKind::Texture,
                BindingKind::Texture,
                BindingKind::WriteOnlyStorageTexture(wgpu::TextureFormat::Rgba16Float),
                BindingKind::UnfilteredTexture,
            ],
        );
        let layouts = LightingLayouts::new(gpu);
        let layout =
            gpu.sparse_pipeline_layout(&[Some(&gbuffer_layout), None, Some(&layouts.stage), Some(&layouts.frame)]);
        let clamp_to_edge = source::Sampler::trilinear(wgpu::AddressMode::ClampToEdge);
        let around_the_horizon = [wgpu::AddressMode::Repeat, wgpu::AddressMode::ClampToEdge];
        Self {
            backdrop: gpu.uniform_buffer::<Backdrop>("backdrop"),
            model_lights: gpu.storage_buffer("model lights", size_of::<[ModelLight; MAX_MODEL_LIGHTS]>() as u64),
            empty_texture: gpu.texture("nothing", UVec2::ONE, HDR, wgpu::TextureUsages::empty()),
            panorama_sampler: gpu.sampler(source::Sampler { address: around_the_horizon, ..clamp_to_edge }, None),
            shadow_sampler: gpu.sampler(clamp_to_edge, Some(wgpu::CompareFunction::GreaterEqual)),
            bilinear: gpu.sampler(clamp_to_edge, None),
            layouts,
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

    /// Shades the G-buffer, draws the blended models over it, and writes `targets.antialiased` and `targets.glass`.
    pub fn draw<'a>(
        &self,
        recorder: &mut Recorder<'_>,
        LightingInputs { sky, shadows, panorama, particles, decals }: LightingInputs<'_>,
        targets: &StageTargets,
        visible_models: impl Fn(ModelPass) -> DrawList<'a>,
    ) {
        let gpu = &recorder.gpu;
        let stage_group = gpu.bind_group(
            &self.layouts.stage,
            [
                self.backdrop.as_entire_binding(),
                Texture(shadows.far_map()),
                self.model_lights.as_entire_binding(),
                Texture(panorama.map_or(&self.empty_texture, |panorama| &panorama.image.view)),
                Texture(panorama.map_or(&self.empty_texture, |panorama| &panorama.reflections)),
                Sampler(&self.panorama_sampler),
            ],
        );
        let frame_group = gpu.bind_group(
            &self.layouts.frame,
            [
                particles.view().as_entire_binding(),
                particles.lights().as_entire_binding(),
                Texture(shadows.near_map()),
                Sampler(&self.shadow_sampler),
                Texture(&targets.stage_depth),
            ],
        );
        let gbuffer_group = gpu.bind_group(
            &self.gbuffer_layout,
            targets.gbuffer.iter().chain([&targets.lit, decals.unwrap_or(&self.empty_texture)]).map(Texture),
        );
        let antialias_group = gpu.bind_group(
            &self.antialias.get_bind_group_layout(0),
            [Texture(&targets.lit), Sampler(&self.bilinear), Texture(&targets.antialiased)],
        );

        recorder.write(&[
            (&self.backdrop, bytemuck::bytes_of(&sky.backdrop)),
            (&self.model_lights, bytemuck::cast_slice(&sky.model_lights)),
        ]);
        recorder.compute("lighting", |pass| {
            pass.set_bind_group(2, &stage_group, &[]);
            pass.set_bind_group(3, &frame_group, &[]);
            dispatch_per_pixel(pass, &self.light, &gbuffer_group, &targets.lit);
        });
        if let Some([glass, distances]) = &targets.glass {
            let clear = LoadOp::Clear(wgpu::Color::TRANSPARENT);
            let passes: [(&[_], _, _); 3] = [
                (&[glass], clear, None),
                (&[&targets.lit, glass], LoadOp::Load, Some(ModelPass::Blended)),
                (&[distances], clear, Some(ModelPass::BlendedDistances)),
            ];
            for (colors, color_load, models) in passes {
                let target = PassTargets { colors, color_load, depth: &targets.stage_depth, depth_load: None };
                recorder.render("blended models", target, |pass| {
                    pass.set_bind_group(2, &stage_group, &[]);
                    pass.set_bind_group(3, &frame_group, &[]);
                    models.into_iter().for_each(|models| visible_models(models).record(pass));
                });
            }
        }
        recorder.compute("anti-alias", |pass| {
            dispatch_per_pixel(pass, &self.antialias, &antialias_group, &targets.antialiased)
        });
    }
}
