//! Lights the G-buffer and smooths the edges of the result.

use glam::UVec2;
use wgpu::{
    BindGroup,
    BindingResource::{Sampler, TextureView as Texture},
    BufferUsages, ComputePipeline,
};

use super::{Lamp, Lights, MAX_GLOWS, lights::SHADOW_SIDE};
use crate::{
    gpu::{Gpu, Recorder, Slot},
    render::{
        frame::FrameLayouts,
        pipeline::{DEPTH, cover},
        targets::Targets,
    },
};

pub struct Lighting {
    /// `Lights`, and then a `Lamp` for each glow.
    pub lights: wgpu::Buffer,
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
    /// The frame's full group with the stage's depth, and with the copy that cutouts write.
    pub frames: [BindGroup; 2],
    light: BindGroup,
    smooth: BindGroup,
}

impl Lighting {
    pub fn new(gpu: &Gpu, layouts: &FrameLayouts) -> Self {
        let own = gpu.layout("lighting", &[Slot::Texture, Slot::Texture, Slot::Texture, Slot::Target]);
        let (layout, bytes) = (
            gpu.sparse_pipeline_layout(&[Some(&own), None, None, Some(&layouts.full)]),
            size_of::<Lights>() + MAX_GLOWS * size_of::<Lamp>(),
        );
        let edge = crate::source::Sampler::smooth(wgpu::AddressMode::ClampToEdge);
        Self {
            lights: gpu.buffer("lights", bytes as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            shadow_map: gpu.texture(
                "shadow map",
                UVec2::splat(SHADOW_SIDE),
                DEPTH,
                wgpu::TextureUsages::RENDER_ATTACHMENT,
            ),
            shadow_sampler: gpu.sampler(edge, Some(wgpu::CompareFunction::GreaterEqual)),
            bilinear: gpu.sampler(edge, None),
            layouts: layouts.clone(),
            light: gpu.kernel_in(&gpu.engine_shader("render/stage/lighting.wgsl", &[]), "light_pixel", Some(&layout)),
            smooth: gpu.kernel(&gpu.engine_shader("render/stage/antialias.wgsl", &[]), "smooth_pixel", &[]),
            own,
        }
    }

    pub fn passes(&self, gpu: &Gpu, targets: &Targets, view: &wgpu::Buffer) -> LightingPasses {
        let frame = |depth| {
            let (view, lights) = (view.as_entire_binding(), self.lights.as_entire_binding());
            gpu.bind(
                &self.layouts.full,
                [view, lights, Texture(&self.shadow_map), Sampler(&self.shadow_sampler), Texture(depth)],
            )
        };
        LightingPasses {
            frames: [&targets.stage_depth, &targets.depth].map(frame),
            light: gpu.bind(&self.own, targets.gbuffer.iter().chain([&targets.lit]).map(Texture)),
            smooth: gpu.bind(
                &self.smooth.get_bind_group_layout(0),
                [Texture(&targets.lit), Sampler(&self.bilinear), Texture(&targets.stage)],
            ),
        }
    }

    /// Reads the G-buffer and the shadow map, and writes `targets.stage`.
    pub fn draw(&self, recorder: &mut Recorder<'_>, passes: &LightingPasses, targets: &Targets) {
        recorder.compute("lighting", |pass| {
            pass.set_bind_group(3, &passes.frames[0], &[]);
            cover(pass, &self.light, &passes.light, &targets.lit);
        });
        recorder.compute("anti-alias", |pass| cover(pass, &self.smooth, &passes.smooth, &targets.stage));
    }
}
