//! The state of one emitter of one player: its clock, its mask and its culling.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::{
    intent::Commit,
    schedule::{Spawner, TickRate},
};
use crate::{
    cook::{Bits, CookedEmitter, Interface},
    source::{Camera, CullPolicy, Space, Transform},
};

#[derive(Clone, Debug)]
pub struct EmitterState {
    /// The session mask. A masked emitter neither ticks nor draws, and its clock stops.
    pub enabled: bool,
    /// Replaces the authored culling policy for this session.
    pub policy_override: Option<CullPolicy>,
    /// Its newest intent.
    pub last: Option<Commit>,
    pub(super) spawner: Spawner,
    pub(super) parameters: Arc<[Bits]>,
    /// The tick of the one clock on which its schedule last spawned.
    pub(super) last_birth_tick: Option<u32>,
    /// Its next tick starts a new cycle.
    pub(super) reset_pending: bool,
    /// `restart-on-visible` has frozen it.
    pub(super) awaits_view: bool,
}

impl EmitterState {
    pub(super) fn new(emitter: &CookedEmitter, rate: TickRate) -> Self {
        Self {
            enabled: true,
            policy_override: None,
            last: None,
            spawner: Spawner::new(&emitter.source.schedule, rate),
            parameters: Arc::default(),
            last_birth_tick: None,
            reset_pending: true,
            awaits_view: false,
        }
    }

    pub fn policy(&self, emitter: &CookedEmitter) -> CullPolicy {
        self.policy_override.unwrap_or(emitter.source.when_culled)
    }

    /// Seconds on its own clock.
    pub fn elapsed(&self) -> f64 {
        self.spawner.elapsed_seconds()
    }

    /// Whether its schedule has nothing more to spawn in this cycle.
    pub fn is_spent(&self) -> bool {
        !self.reset_pending && self.spawner.is_spent()
    }

    /// Applies the culling policy, and says whether the emitter may tick.
    pub(super) fn may_tick(&mut self, emitter: &CookedEmitter, player: &Transform, camera: &Camera) -> bool {
        let policy = self.policy(emitter);
        if policy != CullPolicy::Continue && !emitter.is_seen(player, camera) {
            self.awaits_view = policy == CullPolicy::RestartOnVisible;
            return false;
        }
        self.reset_pending |= std::mem::take(&mut self.awaits_view) && policy == CullPolicy::RestartOnVisible;
        self.enabled
    }
}

impl CookedEmitter {
    /// Returns whether the emitter's shader calls `player_pose`, so that each tick must upload the player's transforms.
    /// The player library, scene depth collisions and force fields all do.
    pub fn reads_player_pose(&self) -> bool {
        const PLAYER_LIBRARY: &str = "emberscope::player";
        self.program.imports(PLAYER_LIBRARY)
            || self.program.uses(Interface::SceneDepth)
            || !self.source.force_fields.is_empty()
    }

    /// What takes its particles' positions into the world.
    pub fn world_from_emitter(&self, player: &Transform) -> Affine3A {
        match self.source.space {
            Space::Local => player.affine(),
            Space::World => Affine3A::IDENTITY,
        }
    }

    /// The transform that places its bounds in the world.
    pub fn bounds_transform(&self, player: &Transform) -> Transform {
        if self.follows_player() { *player } else { Transform::IDENTITY }
    }

    /// The centre and radius, in the world, of the sphere around its bounds.
    pub fn bounding_sphere(&self, player: &Transform) -> (Vec3, f32) {
        let (center, radius) = self.source.bounds.sphere();
        let Transform { position, rotation, scale } = self.bounds_transform(player);
        (position + rotation * (center * scale), radius * scale.abs().max_element())
    }

    /// Whether that sphere reaches into the view.
    pub fn is_seen(&self, player: &Transform, camera: &Camera) -> bool {
        let (center, radius) = self.bounding_sphere(player);
        camera.sees(center, radius)
    }
}
