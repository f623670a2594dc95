//! Draws the floor and the props, without particles, into the depth texture that effects read as `scene_depth`.

use glam::UVec2;
use wgpu::{LoadOp, TextureView};

use super::geometry::StageGeometry;
use crate::{
    PassTargets, Recorder,
    effect::{
        diagnostic::Result,
        source::{Camera, Environment},
    },
    engine::{
        draw::view::{BoundView, FrameLayouts, GpuView},
        gpu::Gpu,
    },
};

/// The depth-only pass that lets particles collide with the stage.
pub struct SceneDepth {
    geometry: StageGeometry,
    view: BoundView,
    /// The camera and environment that the texture was last drawn with.
    last_drawn: Option<(Camera, Environment)>,
}

impl SceneDepth {
    pub fn new(gpu: &Gpu) -> Self {
        let layouts = FrameLayouts::new(gpu);
        Self {
            geometry: StageGeometry::new(gpu, &layouts),
            view: BoundView::new(gpu, &layouts, "scene depth view"),
            last_drawn: None,
        }
    }

    /// Draws the environment into `depth`, unless neither it nor the camera has changed since the last call.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        depth: &TextureView,
        camera: &Camera,
        environment: &Environment,
    ) -> Result<()> {
        if self.last_drawn.replace((*camera, *environment)) == Some((*camera, *environment)) {
            return Ok(());
        }
        let size = UVec2::new(depth.texture().width(), depth.texture().height());
        let view = GpuView::of_camera(camera, size)?;
        recorder.write(&[(&self.view.buffer, bytemuck::bytes_of(&view))]);
        self.geometry.prepare(recorder, environment);
        let targets =
            PassTargets { colors: &[], color_load: LoadOp::Load, depth, depth_load: Some(LoadOp::Clear(0.0)) };
        recorder.render("scene depth", targets, |pass| self.geometry.draw_depth(pass, environment, &self.view.group));
        Ok(())
    }
}
