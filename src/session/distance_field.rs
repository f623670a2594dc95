//! Draws the debug view of what a scene's particles collide with.

use super::context::GpuContext;
use crate::{
    effect::{diagnostic::Result, source::Camera},
    engine::{gpu::Gpu, runtime::Runtime, sim::bodies::Bodies},
    stage::DistanceFieldPass,
};

pub(super) struct DistanceFieldView {
    pass: DistanceFieldPass,
    /// The bodies of the latest picture, which keep their colliders in the cache for the next.
    bodies: Bodies,
}

impl DistanceFieldView {
    pub fn new(gpu: &Gpu) -> Self {
        Self { pass: DistanceFieldPass::new(gpu), bodies: Bodies::default() }
    }

    /// Replaces `picture`. If no effect collides with the scene, the first call waits for its colliders to be built.
    pub fn draw(
        &mut self,
        context: &GpuContext,
        runtime: &Runtime,
        camera: &Camera,
        picture: &wgpu::TextureView,
    ) -> Result<()> {
        self.bodies = context.solid_bodies(runtime.compiled_scene())?;
        let scene = self.bodies.collision_data(runtime.models()).expect("the colliders have been uploaded");
        context.gpu().record(None, |recorder| {
            self.pass.draw(recorder, camera, &scene.texture, &scene.cells, picture);
            Ok(())
        })
    }
}
