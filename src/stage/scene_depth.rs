//! Draws the floor, the props and the models, without particles, into the depth texture that effects read as `scene_depth`.

use glam::{UVec2, Vec2};
use wgpu::{LoadOp, TextureView};

use super::{
    geometry::{StageGeometry, bind_view},
    models::{DrawList, ModelPass, Motion, PosedModels},
    pass_cache::{PassCache, StageContents},
    scenery::{Scenery, SceneryCache},
};
use crate::{
    DepthConvention, GpuView, PassTargets, Recorder, View,
    effect::{
        diagnostic::Result,
        source::{Camera, Environment},
    },
    engine::gpu::Gpu,
};

/// The depth-only pass that lets particles collide with the stage.
pub struct SceneDepth {
    geometry: StageGeometry,
    view: wgpu::Buffer,
    view_group: wgpu::BindGroup,
    models: PosedModels,
    contents: PassCache<StageContents>,
}

impl SceneDepth {
    pub fn new(gpu: &Gpu, cache: &SceneryCache) -> Self {
        let view = gpu.uniform_buffer::<GpuView>("scene depth view");
        Self {
            geometry: StageGeometry::new(gpu, &cache.pipelines),
            view_group: bind_view(gpu, &view),
            view,
            models: PosedModels::new(&cache.models),
            contents: PassCache::default(),
        }
    }

    /// Draws the stage into `depth`, unless neither it nor the camera has changed since the last call. A submission
    /// may hold only one call.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        depth: &TextureView,
        camera: &Camera,
        environment: &Environment,
        scenery: &Scenery,
    ) -> Result<()> {
        self.models.update(&scenery.models)?;
        let contents =
            StageContents { camera: *camera, environment: *environment, models_version: self.models.version() };
        if !self.contents.needs_redraw(contents, false) {
            return Ok(());
        }
        let size = UVec2::new(depth.texture().width(), depth.texture().height());
        let view = exact_view(camera, size)?;
        recorder.write(&[(&self.view, bytemuck::bytes_of(&view))]);
        self.geometry.prepare(recorder, environment);
        let targets =
            PassTargets { colors: &[], color_load: LoadOp::Load, depth, depth_load: Some(LoadOp::Clear(0.0)) };
        recorder.render("scene depth", targets, |pass| {
            pass.set_bind_group(3, &self.view_group, &[]);
            DrawList::new(&self.models, ModelPass::Depth, view.clip_from_world, Motion::Any).record(pass);
            self.geometry.draw_depth(pass, environment, &self.view_group);
        });
        Ok(())
    }
}

/// Returns the view of a camera with the camera's own position, axes and focal length. Those that are recovered from
/// its matrices are rounded differently, and particles that collide with the depth would notice.
fn exact_view(camera: &Camera, size: UVec2) -> Result<GpuView> {
    let mut view = GpuView::new(&View::from(camera), size, DepthConvention::Reversed)?;
    (view.right, view.up) = camera.right_and_up();
    view.eye = camera.position;
    view.forward = camera.forward();
    view.focal_length = size.as_vec2() / (2.0 * camera.tan_half_fov() * Vec2::new(camera.aspect, 1.0));
    Ok(view)
}
