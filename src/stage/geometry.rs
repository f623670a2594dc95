//! Draws the floor and the props into the G-buffer, the shadow map or a depth-only target.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::{BindGroup, RenderPass, RenderPipeline};

use super::{
    pipelines::StagePipelines,
    props::{self, Footprint},
    sky::Sky,
    targets::FORMATS,
};
use crate::{
    GBUFFER, Recorder,
    effect::source::Environment,
    engine::gpu::{
        BindingKind, Gpu,
        pipeline::{MeshBuffers, RenderPipelineDesc},
    },
};

/// The uniform of the floor and the props. Its layout matches `Floor` in `geometry.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Floor {
    lamp_emissive: Vec3,
    height: f32,
    footprints: [Footprint; 8],
}

/// The renderer of the floor and the props.
pub struct StageGeometry {
    pipelines: Arc<StagePipelines>,
    floor: wgpu::Buffer,
    bind_group: BindGroup,
}

/// The props' mesh, and the pipelines that draw it and the floor.
pub struct GeometryPipelines {
    props: MeshBuffers,
    index_count: u32,
    gbuffer: Pipelines,
    depth_only: Pipelines,
}

/// The two pipelines that draw the stage in one kind of pass.
struct Pipelines {
    props: RenderPipeline,
    floor: RenderPipeline,
}

/// The kinds of pass that the stage is drawn in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PassKind {
    GBuffer,
    Depth,
    Shadow,
}

pub fn view_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.bind_group_layout("stage view", &[BindingKind::Uniform])
}

/// Creates the bind group through which the props and models are seen from a camera. `view` holds a
/// [`GpuView`](crate::GpuView).
pub fn bind_view(gpu: &Gpu, view: &wgpu::Buffer) -> BindGroup {
    gpu.bind_buffers(&view_layout(gpu), &[view])
}

fn floor_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.bind_group_layout("floor", &[BindingKind::Uniform])
}

impl GeometryPipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let shader = gpu.engine_shader("stage/geometry.wgsl", &[]);
        let layout = gpu.sparse_pipeline_layout(&[Some(&floor_layout(gpu)), None, None, Some(&view_layout(gpu))]);
        let props = RenderPipelineDesc {
            shader: &shader,
            layout: &layout,
            vertex: "prop_vertex",
            fragment: None,
            reads_mesh: true,
            primitive: Default::default(),
            targets: &[],
            formats: FORMATS,
            blend: None,
        };
        let floor = RenderPipelineDesc {
            vertex: "fullscreen_vertex",
            fragment: Some("floor_depth"),
            reads_mesh: false,
            ..props
        };
        let mesh = props::build();
        Self {
            props: MeshBuffers::new(gpu, &mesh),
            index_count: mesh.indices.len() as u32,
            gbuffer: Pipelines {
                props: RenderPipelineDesc { fragment: Some("prop_gbuffer"), targets: &GBUFFER, ..props }.build(gpu),
                floor: RenderPipelineDesc { fragment: Some("floor_gbuffer"), targets: &GBUFFER, ..floor }.build(gpu),
            },
            depth_only: Pipelines { props: props.build(gpu), floor: floor.build(gpu) },
        }
    }
}

impl StageGeometry {
    pub fn new(gpu: &Gpu, pipelines: &Arc<StagePipelines>) -> Self {
        let floor = gpu.uniform_buffer::<Floor>("floor");
        Self { pipelines: Arc::clone(pipelines), bind_group: gpu.bind_buffers(&floor_layout(gpu), &[&floor]), floor }
    }

    /// Uploads the environment's floor uniform. Call this before recording a pass that draws the geometry.
    pub fn prepare(&self, recorder: &mut Recorder<'_>, environment: &Environment) {
        let Some(height) = environment.floor() else { return };
        let floor =
            Floor { lamp_emissive: Sky::lamp_color(environment.lighting), height, footprints: props::FOOTPRINTS };
        recorder.write(&[(&self.floor, bytemuck::bytes_of(&floor))]);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, environment: &Environment, view: &BindGroup, kind: PassKind) {
        let Some(resources) = environment.floor().map(|_| self.pipelines.geometry()) else { return };
        let pipelines = if kind == PassKind::GBuffer { &resources.gbuffer } else { &resources.depth_only };
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.set_bind_group(3, view, &[]);
        pass.set_pipeline(&pipelines.props);
        resources.props.bind(pass);
        pass.draw_indexed(0..resources.index_count, 0, 0..1);
        // The floor is left out of the shadow map, because it shadows nothing that can be seen from above it.
        if kind != PassKind::Shadow {
            pass.set_pipeline(&pipelines.floor);
            pass.draw(0..3, 0..1);
        }
    }

    pub fn draw_gbuffer(&self, pass: &mut RenderPass<'_>, environment: &Environment, view: &BindGroup) {
        self.draw(pass, environment, view, PassKind::GBuffer);
    }

    pub fn draw_depth(&self, pass: &mut RenderPass<'_>, environment: &Environment, view: &BindGroup) {
        self.draw(pass, environment, view, PassKind::Depth);
    }

    pub fn draw_shadow(&self, pass: &mut RenderPass<'_>, environment: &Environment, view: &BindGroup) {
        self.draw(pass, environment, view, PassKind::Shadow);
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(Floor, "stage/geometry.wgsl", "Floor",
        lamp_emissive height footprints);
}
