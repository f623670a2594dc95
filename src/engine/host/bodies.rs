//! The host's own levels and characters, which effects collide with and emit from.

use std::{collections::BTreeMap, sync::Arc};

use glam::Affine3A;

use super::{BodyMesh, Engine, PlayerId, engine::invalid_argument};
use crate::{
    effect::source::Pose,
    engine::{
        Error,
        gpu::Gpu,
        sim::bodies::{self, Animation, Bodies, BodyCache, BodyMotion, Shape, ShapePose},
    },
};

/// A mesh that is ready for [`Engine::add_body`]. Clones share their memory, and so do all bodies that are added from it.
#[derive(Clone)]
pub struct Body {
    shape: Arc<Shape>,
    is_solid: bool,
}

impl Body {
    /// Prepares a mesh that players can emit from, and that particles pass through.
    pub fn surface(mesh: &BodyMesh) -> Result<Self, Error> {
        Ok(Self { shape: Arc::new(Shape::with_moving(&Arc::new(mesh.to_model()?), |_| true)), is_solid: false })
    }

    /// Prepares a mesh that particles also collide with. This takes time in proportion to its triangles, so call it on a
    /// thread that loads the level.
    pub fn solid(mesh: &BodyMesh) -> Result<Self, Error> {
        let Self { shape, .. } = Self::surface(mesh)?;
        shape.collider();
        Ok(Self { shape, is_solid: true })
    }
}

/// Identifies a body within one [`Engine`]. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(u64);

/// The bodies that a host has added.
pub(super) struct HostBodies {
    cache: BodyCache,
    by_id: BTreeMap<BodyId, bodies::Body>,
    added: u64,
    /// What the simulation has been given last. It keeps the colliders' texture in the cache.
    current: Bodies,
}

impl HostBodies {
    pub fn new(gpu: &Gpu) -> Self {
        Self { cache: BodyCache::new(gpu), by_id: BTreeMap::new(), added: 0, current: Bodies::default() }
    }

    /// Returns the index that a body has in the result of [`Self::advance`].
    pub fn index_of(&self, body: BodyId) -> Option<usize> {
        self.by_id.keys().position(|id| *id == body)
    }

    /// Returns the bodies for the ticks of one update, in which each moves to the pose that it was given last.
    /// If the colliders do not fit on the device, that is reported, and particles pass through the bodies from then on.
    pub fn advance(&mut self, problems: &mut Vec<Error>) -> Bodies {
        let mut bodies = Bodies { list: self.by_id.values().cloned().collect(), ..Bodies::default() };
        if bodies.list.iter().any(|body| body.is_solid)
            && let Err(problem) = self.cache.upload_colliders(&mut bodies)
        {
            problems.push(problem.into());
            self.by_id.values_mut().for_each(|body| body.is_solid = false);
        }
        for body in self.by_id.values_mut() {
            if let Animation::Given(motion) = &mut body.animation {
                motion.start = Arc::clone(&motion.end);
            }
        }
        self.current.clone_from(&bodies);
        bodies
    }
}

fn checked_pose(shape: &Shape, matrices: &[Affine3A]) -> Result<ShapePose, Error> {
    let needed = shape.model.nodes.len();
    if matrices.len() < needed || !matrices.iter().all(Affine3A::is_finite) {
        let expected = format!("at least {needed} matrices, all finite");
        return Err(invalid_argument("a body's pose is too short or not finite", &expected).into());
    }
    let pose = || Pose { node_matrices: matrices.to_vec(), morph_weights: vec![Vec::new(); needed] };
    Ok(shape.pose(Affine3A::IDENTITY, pose))
}

impl Engine {
    /// Puts a body into the world, from the next tick on. `pose` has the matrix from the mesh to the world for each of
    /// its joints, or just one if it has none.
    pub fn add_body(&mut self, body: &Body, pose: &[Affine3A]) -> Result<BodyId, Error> {
        let animation = Animation::Given(BodyMotion::at_rest(checked_pose(&body.shape, pose)?));
        let id = BodyId(self.bodies.added);
        self.bodies.added += 1;
        let added = bodies::Body { shape: Arc::clone(&body.shape), animation, is_solid: body.is_solid, surface: None };
        self.bodies.by_id.insert(id, added);
        Ok(id)
    }

    /// Moves a body. It travels to the pose during the next update that has a tick, and pushes particles on its way.
    pub fn set_body_pose(&mut self, body: BodyId, pose: &[Affine3A]) -> Result<(), Error> {
        if let Some(bodies::Body { shape, animation: Animation::Given(motion), .. }) = self.bodies.by_id.get_mut(&body)
        {
            motion.end = Arc::new(checked_pose(shape, pose)?);
        }
        Ok(())
    }

    /// Takes a body out of the world.
    pub fn remove_body(&mut self, body: BodyId) {
        self.bodies.by_id.remove(&body);
    }

    /// Makes a player's `sample_surface` emit from a body. Without one, it gives the world's origin.
    pub fn set_surface(&mut self, player: PlayerId, body: BodyId) -> Result<(), Error> {
        if let Some((player, added)) = self.players.get_mut(&player).zip(self.bodies.by_id.get_mut(&body)) {
            self.bodies.cache.upload_surface(added)?;
            player.surface = Some(body);
        }
        Ok(())
    }
}
