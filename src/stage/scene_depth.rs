//! Draws the stage alone into the depth texture that effects read as `scene_depth`.

use glam::UVec2;
use wgpu::{LoadOp, TextureView};

use super::{geometry::Geometry, targets::FORMATS};
use crate::{
    PassTargets, Recorder, View,
    diagnostic::Outcome,
    engine::{
        draw::view::{BoundView, FrameLayouts, GpuView},
        gpu::Gpu,
    },
    source::{Camera, Stage},
};

pub struct SceneDepth {
    geometry: Geometry,
    view: BoundView,
    /// What the texture holds.
    drawn: Option<(Camera, Stage)>,
}

impl SceneDepth {
    pub fn new(gpu: &Gpu) -> Self {
        let layouts = FrameLayouts::new(gpu);
        Self {
            geometry: Geometry::new(gpu, &layouts),
            view: BoundView::new(gpu, &layouts, "scene depth view"),
            drawn: None,
        }
    }

    /// Does nothing if `depth` shows this already.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        depth: &TextureView,
        camera: &Camera,
        stage: &Stage,
    ) -> Outcome<()> {
        if self.drawn.replace((*camera, *stage)) == Some((*camera, *stage)) {
            return Ok(());
        }
        let size = UVec2::new(depth.texture().width(), depth.texture().height());
        let view = GpuView::new(&View::from(camera), size, FORMATS.depth_convention)?;
        recorder.write(&[(&self.view.buffer, bytemuck::bytes_of(&view))]);
        self.geometry.prepare(recorder, stage);
        let targets =
            PassTargets { colors: &[], color_load: LoadOp::Load, depth, depth_load: Some(LoadOp::Clear(0.0)) };
        recorder.render("scene depth", targets, |pass| self.geometry.draw_depth(pass, stage, &self.view.group));
        Ok(())
    }
}
