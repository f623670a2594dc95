//! Lights the G-buffer and smooths the edges of the result.

use glam::UVec2;
use wgpu::{
    BindGroup,
    BindingResource::{Sampler, TextureView as Texture},
    ComputePipeline,
};

use super::{
    sky::{Backdrop, SHADOW_SIDE, Sky},
    targets::{DEPTH, StageTargets},
};
use crate::engine::{
    draw::{pipeline::cover, view::FrameLayouts},
    gpu::{Gpu, Recorder, Slot},
};

pub struct Lighting {
    backdrop: wgpu::Buffer,
    pub shadow_map: wgpu::TextureView,
    shadow_sampler: wgpu::Sampler,
    bilinear: wgpu::Sampler,
    layouts: FrameLayouts,
    own: wgpu::BindGroupLayout,
    light: ComputePipeline,
    smooth: ComputePipeline,
}

/// The bind groups for one size of picture.
pub struct LightingPasses {
    /// The view, the lights, the shadow map and the depth.
    frame: BindGroup,
    light: BindGroup,
    smooth: BindGroup,
}

impl Lighting {
    pub fn new(gpu: &Gpu, layouts: &FrameLayouts) -> Self {
        let own = gpu.layout("lighting", &[Slot::Texture, Slot::Texture, Slot::Texture, Slot::Target, Slot::Uniform]);
        let layout = gpu.sparse_pipeline_layout(&[Some(&own), None, None, Some(&layouts.full)]);
        let edge = crate::source::Sampler::smooth(wgpu::AddressMode::ClampToEdge);
        Self {
            backdrop: gpu.uniform::<Backdrop>("backdrop"),
            shadow_map: gpu.texture(
                "shadow map",
                UVec2::splat(SHADOW_SIDE),
                DEPTH,
                wgpu::TextureUsages::RENDER_ATTACHMENT,
            ),
            shadow_sampler: gpu.sampler(edge, Some(wgpu::CompareFunction::GreaterEqual)),
            bilinear: gpu.sampler(edge, None),
            layouts: layouts.clone(),
            light: gpu.kernel_in(&gpu.engine_shader("stage/lighting.wgsl", &[]), "light_pixel", Some(&layout)),
            smooth: gpu.kernel(&gpu.engine_shader("stage/antialias.wgsl", &[]), "smooth_pixel", &[]),
            own,
        }
    }

    /// `lights` is the engine's buffer, which has the particles' lights too.
    pub fn passes(
        &self,
        gpu: &Gpu,
        targets: &StageTargets,
        view: &wgpu::Buffer,
        lights: &wgpu::Buffer,
    ) -> LightingPasses {
        let (view, lights) = (view.as_entire_binding(), lights.as_entire_binding());
        let textures = targets.gbuffer.iter().chain([&targets.lit]).map(Texture);
        LightingPasses {
            frame: gpu.bind(
                &self.layouts.full,
                [view, lights, Texture(&self.shadow_map), Sampler(&self.shadow_sampler), Texture(&targets.stage_depth)],
            ),
            light: gpu.bind(&self.own, textures.chain([self.backdrop.as_entire_binding()])),
            smooth: gpu.bind(
                &self.smooth.get_bind_group_layout(0),
                [Texture(&targets.lit), Sampler(&self.bilinear), Texture(&targets.stage)],
            ),
        }
    }

    /// Reads the G-buffer and the shadow map, and writes `targets.stage`.
    pub fn draw(&self, recorder: &mut Recorder<'_>, passes: &LightingPasses, targets: &StageTargets, sky: &Sky) {
        recorder.write(&[(&self.backdrop, bytemuck::bytes_of(&sky.backdrop))]);
        recorder.compute("lighting", |pass| {
            pass.set_bind_group(3, &passes.frame, &[]);
            cover(pass, &self.light, &passes.light, &targets.lit);
        });
        recorder.compute("anti-alias", |pass| cover(pass, &self.smooth, &passes.smooth, &targets.stage));
    }
}
