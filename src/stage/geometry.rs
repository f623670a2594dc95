//! Draws the floor and the props: into the G-buffer, the shadow map, or a bare depth texture.

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::{BindGroup, RenderPass, RenderPipeline};

use super::{props, sky::Sky, targets::FORMATS};
use crate::{
    GBUFFER, Recorder,
    engine::{
        draw::{
            pipeline::{MeshBuffers, Raster},
            view::FrameLayouts,
        },
        gpu::{Gpu, Slot},
    },
    source::Stage,
};

/// The twin of `Floor` in `geometry.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Floor {
    lamp_glow: Vec3,
    height: f32,
    footprints: [[f32; 8]; 8],
}

pub struct Geometry {
    gpu: Gpu,
    layouts: FrameLayouts,
    /// An empty stage never needs it.
    built: OnceLock<Built>,
}

struct Built {
    props: MeshBuffers,
    index_count: u32,
    floor: wgpu::Buffer,
    group: BindGroup,
    /// For the props and for the floor.
    painted: [RenderPipeline; 2],
    depth_only: [RenderPipeline; 2],
}

impl Geometry {
    pub fn new(gpu: &Gpu, layouts: &FrameLayouts) -> Self {
        Self { gpu: gpu.clone(), layouts: layouts.clone(), built: OnceLock::new() }
    }

    fn build(&self) -> Built {
        let gpu = &self.gpu;
        let (shader, own) = (gpu.engine_shader("stage/geometry.wgsl", &[]), gpu.layout("floor", &[Slot::Uniform]));
        let layout = gpu.sparse_pipeline_layout(&[Some(&own), None, None, Some(&self.layouts.bare)]);
        let props = Raster {
            shader: &shader,
            layout: &layout,
            vertex: "place_prop",
            fragment: None,
            reads_mesh: true,
            primitive: Default::default(),
            targets: &[],
            formats: FORMATS,
            blend: None,
        };
        let floor = Raster { vertex: "cover_view", fragment: Some("floor_depth"), reads_mesh: false, ..props };
        let painted = [
            Raster { fragment: Some("paint_prop"), targets: &GBUFFER, ..props },
            Raster { fragment: Some("paint_floor"), targets: &GBUFFER, ..floor },
        ];
        let (mesh, buffer) = (props::build(), gpu.uniform::<Floor>("floor"));
        Built {
            props: MeshBuffers::new(gpu, &mesh),
            index_count: mesh.indices.len() as u32,
            group: gpu.bind_buffers(&own, &[&buffer]),
            floor: buffer,
            painted: painted.map(|raster| raster.build(gpu)),
            depth_only: [props, floor].map(|raster| raster.build(gpu)),
        }
    }

    /// Uploads what the next pass needs to know of the stage.
    pub fn prepare(&self, recorder: &mut Recorder<'_>, stage: &Stage) {
        let Some(height) = stage.floor() else { return };
        let floor = Floor { lamp_glow: Sky::globe(stage.lighting), height, footprints: props::FOOTPRINTS };
        recorder.write(&[(&self.built.get_or_init(|| self.build()).floor, bytemuck::bytes_of(&floor))]);
    }

    fn draw(
        &self,
        pass: &mut RenderPass<'_>,
        stage: &Stage,
        view: &BindGroup,
        pipelines: impl Fn(&Built) -> &[RenderPipeline],
    ) {
        let Some(built) = stage.floor().and(self.built.get()) else { return };
        pass.set_bind_group(0, &built.group, &[]);
        pass.set_bind_group(3, view, &[]);
        pass.set_pipeline(&pipelines(built)[0]);
        built.props.bind(pass);
        pass.draw_indexed(0..built.index_count, 0, 0..1);
        if let Some(floor) = pipelines(built).get(1) {
            pass.set_pipeline(floor);
            pass.draw(0..3, 0..1);
        }
    }

    pub fn draw_gbuffer(&self, pass: &mut RenderPass<'_>, stage: &Stage, view: &BindGroup) {
        self.draw(pass, stage, view, |built| &built.painted);
    }

    pub fn draw_depth(&self, pass: &mut RenderPass<'_>, stage: &Stage, view: &BindGroup) {
        self.draw(pass, stage, view, |built| &built.depth_only);
    }

    /// The floor shadows nothing that can be seen from above it.
    pub fn draw_shadow(&self, pass: &mut RenderPass<'_>, stage: &Stage, view: &BindGroup) {
        self.draw(pass, stage, view, |built| &built.depth_only[..1]);
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(Floor, "stage/geometry.wgsl", "Floor",
        lamp_glow height footprints);
}
