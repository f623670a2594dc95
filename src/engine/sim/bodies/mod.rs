//! The bodies that effects collide with and emit from: a scene's models and props, or a host's own meshes.
//!
//! All slow work is done by [`BodyCache`] before a simulation gets its [`Bodies`], so no tick can run without it. A tick
//! then only describes in the job data where the bodies stand.

mod area_table;
mod bvh;
mod cache;
mod cell_texture;
mod collider;
mod collision_scene;
mod entry_grid;
mod joint_blend;
mod shape;
mod surface;
mod ticking;
mod triangle_tree;

use std::sync::Arc;

pub(super) use self::{
    area_table::AreaKernel,
    ticking::{BodyInputs, BodyTextures, BodyTicker},
};
pub use self::{
    cache::BodyCache,
    shape::{Shape, ShapePose},
};
use self::{cell_texture::Cell, collision_scene::ColliderTexture, surface::SurfaceMesh};
use crate::engine::runtime::ModelState;

/// A body's poses at the start and at the end of some time.
#[derive(Clone, PartialEq)]
pub struct BodyMotion {
    pub start: Arc<ShapePose>,
    pub end: Arc<ShapePose>,
}

impl BodyMotion {
    pub fn at_rest(pose: ShapePose) -> Self {
        let pose = Arc::new(pose);
        Self { start: Arc::clone(&pose), end: pose }
    }
}

/// What poses a body.
#[derive(Clone)]
pub enum Animation {
    /// The state of the scene's model with this index.
    Model(usize),
    /// A motion that is spread over all the ticks which are recorded together.
    Given(BodyMotion),
}

/// A shape in the world.
#[derive(Clone)]
pub struct Body {
    pub shape: Arc<Shape>,
    pub animation: Animation,
    /// Whether particles collide with it.
    pub is_solid: bool,
    /// Its mesh, if a player emits from it.
    pub surface: Option<Arc<SurfaceMesh>>,
}

/// The time that one step of the simulation covers.
#[derive(Clone, Copy)]
pub(super) struct StepTime<'a> {
    pub models: &'a [ModelState],
    /// The length of the tick.
    pub seconds: f32,
    /// The index of the tick among those that are recorded together, and their number.
    pub tick: usize,
    pub tick_count: usize,
    /// In a warm-up, all bodies stand still as they are at the start of the tick.
    pub is_warmup: bool,
}

impl Body {
    /// Returns the body's motion over one step.
    fn motion(&self, time: StepTime<'_>) -> BodyMotion {
        let moments = [0.0, if time.is_warmup { 0.0 } else { 1.0 }];
        let [start, end] = match &self.animation {
            Animation::Given(motion) if motion.start == motion.end => return motion.clone(),
            Animation::Given(BodyMotion { start, end }) => {
                moments.map(|moment| start.lerp(end, (time.tick as f32 + moment) / time.tick_count as f32))
            }
            Animation::Model(index) => {
                let (model, state) = (&self.shape.model, &time.models[*index]);
                let placement = state.placement.affine();
                let clip_time = state.unbroken_clip_time(model);
                moments.map(|moment| self.shape.pose(placement, || model.pose(placement, clip_time(moment))))
            }
        };
        BodyMotion { start: Arc::new(start), end: Arc::new(end) }
    }
}

/// All bodies of a simulation. [`Intent::surface`](crate::engine::runtime::Intent::surface) is an index into `list`.
#[derive(Clone, Default)]
pub struct Bodies {
    pub list: Vec<Body>,
    /// The height of the endless floor, if there is one.
    pub floor: Option<f32>,
    /// The colliders of the solid bodies, if an effect collides with the scene.
    pub colliders: Option<Arc<ColliderTexture>>,
}

/// What `colliders.wgsl` needs in order to search a scene outside a simulation.
pub struct CollisionData {
    pub texture: wgpu::TextureView,
    pub cells: Vec<Cell>,
}

impl Bodies {
    fn solid(&self) -> impl Iterator<Item = &Body> {
        self.list.iter().filter(|body| body.is_solid)
    }

    /// Describes the solid bodies as the latest tick has left them, if their colliders have been uploaded.
    pub fn collision_data(&self, models: &[ModelState]) -> Option<CollisionData> {
        let colliders = self.colliders.as_ref()?;
        let time = StepTime { models, seconds: 0.0, tick: 0, tick_count: 1, is_warmup: false };
        let motions: Vec<_> = self.solid().map(|body| body.motion(time)).collect();
        let cells = colliders.describe(self.solid().map(|body| &body.shape).zip(&motions), self.floor);
        Some(CollisionData { texture: colliders.view.clone(), cells })
    }
}
