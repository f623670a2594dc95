//! Builds and uploads the colliders and surfaces of a scene, and shares them between its revisions.

use std::{collections::HashSet, convert::Infallible, sync::Arc};

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::{Animation, Bodies, Body, BodyMotion, ColliderTexture, Shape, ShapePose, SurfaceMesh};
use crate::{
    effect::{
        cook::{Cache, on_compiler_threads},
        diagnostic::Result,
        source::Model,
    },
    engine::gpu::Gpu,
    project::CompiledScene,
};

/// The colliders and surfaces that are in use on one device. Moving a model or editing an effect builds nothing anew.
pub struct BodyCache {
    gpu: Gpu,
    /// By the fingerprint of the model.
    shapes: Cache<Shape>,
    /// These two go by the addresses of their shapes, which they keep alive.
    colliders: Cache<ColliderTexture, Vec<usize>>,
    surfaces: Cache<SurfaceMesh, usize>,
}

fn address(shape: &Arc<Shape>) -> usize {
    Arc::as_ptr(shape).addr()
}

/// Lists each shape of the solid bodies once.
fn solid_shapes(bodies: &Bodies) -> Vec<Arc<Shape>> {
    let mut seen = HashSet::new();
    bodies.solid().map(|body| &body.shape).filter(|shape| seen.insert(address(shape))).cloned().collect()
}

impl BodyCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), shapes: Cache::default(), colliders: Cache::default(), surfaces: Cache::default() }
    }

    /// Prepares as much of a scene's bodies as its effects need, which for most effects is nothing. `props` returns
    /// the model that stands on the studio's floor.
    pub fn prepare(&self, scene: &CompiledScene, props: impl FnOnce() -> Arc<Model>) -> Result<Bodies> {
        let collides = scene.emitters().any(|emitter| emitter.program.collides_with_scene);
        if !collides && !scene.emitters().any(|emitter| emitter.program.samples_surface) {
            return Ok(Bodies::default());
        }
        let mut bodies = self.bodies_of(scene, props);
        for player in 0..scene.player_effects.len() {
            let emits = scene.effect_of(player).emitters.iter().any(|emitter| emitter.program.samples_surface);
            if let Some(model) = scene.surface_of(player).filter(|_| emits) {
                self.upload_surface(&mut bodies.list[model])?;
            }
        }
        if collides {
            self.upload_colliders(&mut bodies)?;
        }
        Ok(bodies)
    }

    /// Lists a body for each of a scene's models, in their order, and then one for the props. It uploads nothing.
    pub fn bodies_of(&self, scene: &CompiledScene, props: impl FnOnce() -> Arc<Model>) -> Bodies {
        let floor = scene.scene.environment.floor();
        let body = |model: &Arc<Model>, animation, is_solid| {
            let create = || Ok::<_, Infallible>(Shape::new(model));
            let Ok(shape) = self.shapes.get_or_create(model.fingerprint.clone(), create);
            Body { shape, animation, is_solid, surface: None }
        };
        // A built-in model belongs to the studio, and is there only with its floor.
        let models = scene.models.iter().enumerate();
        let models = models.map(|(index, placed)| {
            body(&placed.model, Animation::Model(index), placed.path.is_some() || floor.is_some())
        });
        let props = floor.map(|height| {
            let matrices = vec![Affine3A::from_translation(Vec3::Y * height)];
            body(
                &props(),
                Animation::Given(BodyMotion::at_rest(ShapePose { matrices, morph_weights: Vec::new() })),
                true,
            )
        });
        Bodies { list: models.chain(props).collect(), floor, colliders: None }
    }

    /// Lets players emit from a body.
    pub fn upload_surface(&self, body: &mut Body) -> Result<()> {
        let create = || SurfaceMesh::new(&self.gpu, &body.shape);
        body.surface = Some(self.surfaces.get_or_create(address(&body.shape), create)?);
        Ok(())
    }

    /// Whether the colliders of the solid bodies are on the GPU already.
    pub fn has_colliders(&self, bodies: &Bodies) -> bool {
        self.colliders.get(&solid_shapes(bodies).iter().map(address).collect()).is_some()
    }

    /// Lets particles collide with the solid bodies.
    pub fn upload_colliders(&self, bodies: &mut Bodies) -> Result<()> {
        let shapes = solid_shapes(bodies);
        let create = || {
            on_compiler_threads(|| shapes.par_iter().for_each(|shape| _ = shape.collider()));
            ColliderTexture::new(&self.gpu, &shapes)
        };
        bodies.colliders = Some(self.colliders.get_or_create(shapes.iter().map(address).collect(), create)?);
        Ok(())
    }
}
