//! The state of one emitter of one player: its clock, its mask and its culling.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rust_decimal::Decimal;

use super::{
    clock::TickRate,
    continuity::Continuity,
    intent::Commit,
    spawner::{SpawnSettings, Spawner, Step},
};
use crate::effect::{
    cook::{Bits, CookedEmitter, DataInterface},
    source::{Camera, CullPolicy, Space, Transform, WorldBounds},
};

/// The CPU state of one emitter of one player.
#[derive(Clone, Debug)]
pub struct EmitterState {
    /// Is false while the session masks the emitter. A masked emitter neither ticks nor draws, and its clock stops.
    pub enabled: bool,
    /// Replaces the authored culling policy for this session.
    pub policy_override: Option<CullPolicy>,
    /// The commit of the emitter's latest intent.
    pub last_commit: Option<Commit>,
    pub(super) spawner: Spawner,
    pub(super) continuity: Continuity,
    has_rate: bool,
    pub(super) parameters: Arc<[Bits]>,
    /// The global tick on which the emitter's schedule last spawned a particle.
    pub(super) last_birth_tick: Option<u32>,
    /// Whether the emitter's next tick starts a new play cycle.
    pub(super) reset_pending: bool,
    /// Whether the `restart-on-visible` policy has frozen the emitter until it comes into view.
    pub(super) restarts_when_visible: bool,
}

impl EmitterState {
    pub(super) fn new(emitter: &CookedEmitter, rate: TickRate) -> Self {
        Self {
            enabled: true,
            policy_override: None,
            last_commit: None,
            spawner: Spawner::new(&emitter.source, rate),
            continuity: Continuity::default(),
            has_rate: emitter.has_rate(),
            parameters: Arc::default(),
            last_birth_tick: None,
            reset_pending: true,
            restarts_when_visible: false,
        }
    }

    /// Returns the culling policy in force: the session's override if there is one, and otherwise the authored policy.
    pub fn policy(&self, emitter: &CookedEmitter) -> CullPolicy {
        self.policy_override.unwrap_or(emitter.source.cull_policy)
    }

    /// Returns the seconds that have passed on the emitter's clock in this play cycle.
    pub fn elapsed(&self) -> f64 {
        self.spawner.elapsed_seconds()
    }

    /// Returns whether the emitter's schedule has nothing more to spawn in this play cycle.
    pub fn has_finished_spawning(&self) -> bool {
        !self.reset_pending && !self.has_rate && self.spawner.has_finished_bursts()
    }

    /// Returns whether the emitter's ribbons have broken in this play cycle.
    pub fn has_ribbon_breaks(&self) -> bool {
        self.continuity.has_ribbon_breaks()
    }

    /// Looks ahead over the next `ticks` ticks, each stretched by `scale`, and lists those on which a burst fires all
    /// at once. The next tick is 0.
    pub(super) fn coming_bursts(
        &self,
        emitter: &CookedEmitter,
        rate: TickRate,
        scale: Decimal,
        ticks: u32,
    ) -> Vec<u32> {
        let schedule = &emitter.source.schedule;
        let settings = SpawnSettings { seed: 0, rate_scale: Decimal::ZERO };
        let mut spawner = self.spawner.clone();
        if self.reset_pending {
            spawner = Spawner::new(&emitter.source, rate);
            (0..schedule.warmup_steps()).for_each(|index| _ = spawner.advance(schedule, Step::Warmup(index), settings));
        }
        let fires = |_: &u32| {
            let births = spawner.advance(schedule, Step::Ticks { scale, count: 1 }, settings);
            births.count > births.from_rate
        };
        (0..ticks).filter(fires).collect()
    }

    /// Applies the culling policy, and returns whether the emitter may tick.
    pub(super) fn may_tick(&mut self, emitter: &CookedEmitter, is_in_view: impl FnOnce() -> bool) -> bool {
        let policy = self.policy(emitter);
        if policy != CullPolicy::Continue && !is_in_view() {
            self.restarts_when_visible = policy == CullPolicy::RestartOnVisible;
            return false;
        }
        self.reset_pending |= std::mem::take(&mut self.restarts_when_visible) && policy == CullPolicy::RestartOnVisible;
        self.enabled
    }
}

impl CookedEmitter {
    /// Returns whether the emitter's shader calls `player_pose`, so that each tick must upload the player's transforms.
    /// The player library, collisions with the scene and force fields all do.
    pub fn reads_player_pose(&self) -> bool {
        self.program.uses_player_library()
            || self.program.uses_space_library()
            || self.program.uses(DataInterface::SceneDepth)
            || self.program.collides_with_scene
            || !self.source.force_fields.is_empty()
    }

    /// Returns the matrix from the emitter's simulation space to world space.
    pub fn world_from_emitter(&self, player: &Transform) -> Affine3A {
        match self.source.space {
            Space::Local => player.affine(),
            Space::World => Affine3A::IDENTITY,
        }
    }

    /// Returns the transform from the space of the emitter's bounds to world space.
    pub fn bounds_transform(&self, player: &Transform) -> Transform {
        if self.follows_player() { *player } else { Transform::IDENTITY }
    }

    /// Returns the world-space centre and radius of the sphere around the emitter's bounds.
    pub fn bounding_sphere(&self, player: &Transform) -> (Vec3, f32) {
        let (center, radius) = self.source.bounds.sphere();
        let transform @ Transform { position, rotation, scale } = self.bounds_transform(player);
        (position + rotation * (center * scale), radius * transform.largest_scale())
    }

    /// Returns whether the camera's frustum intersects the player's world bounds or, if it has none, the emitter's
    /// bounding sphere.
    pub fn is_in_view(&self, player: &Transform, world_bounds: Option<WorldBounds>, camera: &Camera) -> bool {
        if let Some(bounds) = world_bounds {
            return bounds.is_in_view(camera);
        }
        let (center, radius) = self.bounding_sphere(player);
        camera.intersects_sphere(center, radius)
    }
}
