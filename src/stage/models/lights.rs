//! Turns the lights of a model's file into those of the stage.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::{
    PointLight,
    effect::source::{LightKind, Model, Pose, PunctualLight},
};

/// The stage's daylight is about 4, so a file with a brighter light than this is in real photometric units.
const PHOTOMETRIC_INTENSITY: f32 = 300.0;
/// The lumens to a watt, by which exporters convert their own lights to photometric units.
const LUMINOUS_EFFICACY: f32 = 683.0;
/// A light without a range ends where it would have fallen to this.
const FAINTEST_LIGHT: f32 = 0.002;

/// A point, spot or directional light in the world. The layout matches `ModelLight` in `stage_light.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ModelLight {
    /// A directional light has a range of 0.
    pub source: PointLight,
    /// The direction in which it shines.
    pub direction: Vec3,
    cone_scale: f32,
    cone_offset: f32,
    padding: Vec3,
}

impl ModelLight {
    /// Returns the lights of a posed model.
    pub(super) fn all_of(model: &Model, pose: &Pose) -> Vec<Self> {
        let is_photometric = model.lights.iter().any(|light| light.intensity > PHOTOMETRIC_INTENSITY);
        let scale = if is_photometric { LUMINOUS_EFFICACY.recip() } else { 1.0 };
        let shining = model.lights.iter().filter(|light| (light.color * light.intensity).max_element() > 0.0);
        shining.map(|light| Self::new(light, pose, scale)).collect()
    }

    fn new(light: &PunctualLight, pose: &Pose, scale: f32) -> Self {
        let matrix = pose.node_matrices[light.node];
        let color = light.color * light.intensity * scale;
        let range = match light.kind {
            LightKind::Directional => 0.0,
            _ => light.range.unwrap_or((color.max_element() / FAINTEST_LIGHT).sqrt()).max(1e-3),
        };
        let (cone_scale, cone_offset) = match light.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                let cone_scale = (inner_angle.cos() - outer_angle.cos()).max(1e-3).recip();
                (cone_scale, -outer_angle.cos() * cone_scale)
            }
            _ => (0.0, 1.0),
        };
        Self {
            source: PointLight { position: matrix.translation.into(), radius: 0.1, color, range },
            direction: matrix.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Y),
            cone_scale,
            cone_offset,
            padding: Vec3::ZERO,
        }
    }

    pub fn is_directional(&self) -> bool {
        self.source.range == 0.0
    }

    /// Returns a point light that gives the same light as this one around `point`.
    pub fn as_point_light_at(&self, point: Vec3) -> PointLight {
        let cosine = self.direction.dot((point - self.source.position).normalize_or(self.direction));
        let cone = (cosine * self.cone_scale + self.cone_offset).clamp(0.0, 1.0);
        PointLight { color: self.source.color * cone * cone, ..self.source }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(ModelLight, "stage/stage_light.wgsl", "ModelLight",
        source direction cone_scale cone_offset);
}
