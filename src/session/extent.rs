//! An axis-aligned box around particles, and the camera that frames it.

use glam::Vec3;

use crate::{effect::source::Camera, engine::runtime::Runtime};

/// The direction from the target to a camera that nobody has placed: in front, to the right and above.
pub const FIRST_VIEW: Vec3 = Vec3::new(0.26, 0.17, 0.95);

/// An axis-aligned box in world space.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub min: Vec3,
    pub max: Vec3,
}

impl Extent {
    /// The box around `boxes`, without the few that lie furthest out at each side. `None` if there are none.
    pub fn without_outliers(boxes: &[Self]) -> Option<Self> {
        let outliers = (boxes.len().checked_sub(1)? as f32 * OUTLIER_SHARE) as usize;
        let low_quantile = |corner: fn(&Self) -> Vec3| {
            Vec3::from([0, 1, 2].map(|axis| {
                let mut values: Vec<_> = boxes.iter().map(|extent| corner(extent)[axis]).collect();
                *values.select_nth_unstable_by(outliers, f32::total_cmp).1
            }))
        };
        Some(Self { min: low_quantile(|extent| extent.min), max: -low_quantile(|extent| -extent.max) })
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The height of its lowest point.
    pub fn bottom(self) -> f32 {
        self.min.y
    }

    /// The box around the bounds of all players.
    pub fn of_bounds(runtime: &Runtime) -> Self {
        let emitters = runtime
            .players()
            .iter()
            .flat_map(|player| player.effect.emitters.iter().map(move |emitter| (player, emitter)));
        let boxes = emitters.map(|(player, emitter)| {
            let (center, radius) = emitter.bounding_sphere(&player.transform);
            Self { min: center - radius.min(4.0) * 0.6, max: center + radius.min(4.0) * 0.6 }
        });
        boxes
            .filter(|extent| extent.min.is_finite())
            .reduce(Self::union)
            .unwrap_or(Self { min: Vec3::NEG_ONE, max: Vec3::ONE })
    }

    /// Particles that have left their bounds are culled unless those are seen too. So for a lone
    /// player, this adds the centre of all bounds that `camera` does not see.
    pub fn with_culled_bounds(self, runtime: &Runtime, camera: &Camera) -> Self {
        let [player] = runtime.players() else { return self };
        let culled = player
            .effect
            .emitters
            .iter()
            .filter(|emitter| !emitter.is_in_view(&player.transform, player.world_bounds, camera));
        let centers =
            culled.map(|emitter| emitter.bounding_sphere(&player.transform).0).filter(|center| center.is_finite());
        centers.fold(self, |extent, center| extent.union(Self { min: center, max: center }))
    }

    /// A camera with the lens of `lens` that looks at the box from `direction`, and holds all of it.
    pub fn camera(mut self, lens: &Camera, direction: Vec3, floor: Option<f32>) -> Camera {
        // The floor hides what is on its other side. So the camera stays above it, unless there is nothing to see there.
        let (ceiling, floor) = (floor.filter(|floor| self.max.y < *floor), floor.filter(|floor| self.max.y >= *floor));
        self.min.y = self.min.y.max(floor.unwrap_or(f32::MIN));
        let (target, half) = (self.min.midpoint(self.max), ((self.max - self.min) / 2.0).max(Vec3::splat(0.15)));
        let aimed = Camera { position: target + direction, target, ..*lens };
        let ((right, up), ahead) = (aimed.right_and_up(), aimed.forward());
        // Clouds are rounder than their boxes, so it is the ellipsoid inside the box that must fit.
        let distance = |side: Vec3, slope: f32| {
            let slope = slope / 1.3;
            [1.0, -1.0].map(|sign| ((side * sign / slope - ahead) * half).length()).into_iter().fold(0.0, f32::max)
        };
        let distance =
            distance(up, lens.tan_half_fov()).max(distance(right, lens.tan_half_fov() * lens.aspect.min(1.5)));
        let mut position = target - ahead * distance;
        if let Some(floor) = floor {
            position.y = position.y.max(floor + 0.05 * distance);
        }
        if let Some(ceiling) = ceiling {
            position.y = position.y.min(ceiling - 0.05 * distance);
        }
        Camera { position, ..aimed }
    }
}

/// The share of the boxes, at each side, that may fall outside a robust extent.
const OUTLIER_SHARE: f32 = 0.008;
