//! The render pipelines of models, one for each pass and kind of surface.

use std::{
    collections::HashMap,
    sync::{Mutex, OnceLock, PoisonError},
};

use wgpu::{BindGroupLayout, RenderPipeline};

use super::material::{material_layout, solid_alpha};
use crate::{
    GBUFFER,
    effect::{
        cook::on_compiler_threads,
        source::{AlphaMode, PbrMaterial},
    },
    engine::gpu::{
        BindingKind, Gpu,
        pipeline::{HDR, RenderPipelineDesc},
    },
    stage::{geometry::view_layout, lighting::LightingLayouts, targets::FORMATS},
};

/// Draws a model a hair nearer than it is, so that a level's floor wins over the studio's at the same height.
const TOWARDS_THE_CAMERA: wgpu::DepthBiasState = wgpu::DepthBiasState { constant: 32, slope_scale: 0.05, clamp: 0.0 };
const GREATEST: wgpu::BlendComponent = wgpu::BlendComponent {
    src_factor: wgpu::BlendFactor::One,
    dst_factor: wgpu::BlendFactor::One,
    operation: wgpu::BlendOperation::Max,
};

/// The passes that models are drawn in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ModelPass {
    GBuffer,
    /// The depth that effects read as `scene_depth`.
    Depth,
    Shadow,
    /// Blended materials, over the lit stage and by themselves.
    Blended,
    /// The distances of the nearest and of the farthest blended surface.
    BlendedDistances,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PipelineKey {
    pass: ModelPass,
    tests_alpha: bool,
    is_double_sided: bool,
    /// A mirroring matrix makes front faces wind clockwise.
    is_mirrored: bool,
}

impl PipelineKey {
    /// Returns `None` if the material is not drawn in this pass.
    pub fn new(pass: ModelPass, material: &PbrMaterial, is_mirrored: bool) -> Option<Self> {
        let solid_alpha = solid_alpha(material);
        let is_drawn = match pass {
            ModelPass::Blended | ModelPass::BlendedDistances => material.alpha_mode == AlphaMode::Blend,
            _ => solid_alpha.is_none_or(|solid| material.base_color.w >= solid),
        };
        // A wall or a roof of one face casts its shadow whichever way it faces.
        let is_shadow = pass == ModelPass::Shadow;
        is_drawn.then_some(Self {
            pass,
            tests_alpha: solid_alpha.is_some(),
            is_double_sided: material.is_double_sided || is_shadow,
            is_mirrored: is_mirrored && !is_shadow,
        })
    }
}

/// Builds each pipeline once, on whichever thread first asks for it.
pub struct ModelPipelines {
    gpu: Gpu,
    pub pose_layout: BindGroupLayout,
    pub material_layout: BindGroupLayout,
    shader: OnceLock<wgpu::ShaderModule>,
    built: Mutex<HashMap<PipelineKey, RenderPipeline>>,
}

impl ModelPipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            pose_layout: gpu.bind_group_layout("model pose", &[BindingKind::ReadOnlyStorage; 4]),
            material_layout: material_layout(gpu),
            shader: OnceLock::new(),
            built: Mutex::default(),
        }
    }

    pub fn get(&self, key: PipelineKey) -> RenderPipeline {
        let built = || self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = built().get(&key) {
            return pipeline.clone();
        }
        // The lock is not held during the build, so that a frame never waits for another thread's pipeline.
        let pipeline = self.build(key);
        built().entry(key).or_insert(pipeline).clone()
    }

    fn build(&self, key: PipelineKey) -> RenderPipeline {
        let gpu = &self.gpu;
        let (lighting, view) = (LightingLayouts::new(gpu), view_layout(gpu));
        let blend = match key.pass {
            ModelPass::Blended => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ModelPass::BlendedDistances => Some(wgpu::BlendState { color: GREATEST, alpha: GREATEST }),
            _ => None,
        };
        let is_blended = blend.is_some();
        let (fragment, targets) = match key.pass {
            ModelPass::GBuffer if key.tests_alpha => (Some("masked_gbuffer"), &GBUFFER[..]),
            ModelPass::GBuffer => (Some("opaque_gbuffer"), &GBUFFER[..]),
            ModelPass::Depth | ModelPass::Shadow => (key.tests_alpha.then_some("masked_depth"), &[][..]),
            ModelPass::Blended => (Some("blended_color"), &[HDR, HDR][..]),
            ModelPass::BlendedDistances => (Some("blended_distances"), &[HDR][..]),
        };
        let desc = RenderPipelineDesc {
            // Any other thread would hold the cell while it waits for the compiler's threads, which may all wait for it.
            shader: on_compiler_threads(|| self.shader.get_or_init(|| gpu.engine_shader("stage/model.wgsl", &[]))),
            layout: &gpu.sparse_pipeline_layout(&[
                Some(&self.pose_layout),
                Some(&self.material_layout),
                is_blended.then_some(&lighting.stage),
                Some(if is_blended { &lighting.frame } else { &view }),
            ]),
            vertex: if fragment.is_some() { "surface_vertex" } else { "depth_vertex" },
            fragment,
            reads_mesh: true,
            primitive: wgpu::PrimitiveState {
                front_face: if key.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (!key.is_double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            targets,
            formats: FORMATS,
            blend,
        };
        let is_seen = is_blended || key.pass == ModelPass::GBuffer;
        desc.build_with_bias(gpu, if is_seen { TOWARDS_THE_CAMERA } else { Default::default() })
    }
}
