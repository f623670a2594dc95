//! The sun, the sky and the lamps at each time of day.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, camera::rh, vec3};

use super::props::LAMPS;
use crate::{
    Lights, PointLight, SunShadow,
    source::{Camera, Lighting, Stage, StageKind},
};

pub const SHADOW_SIDE: u32 = 2048;

/// What only the stage's own lighting pass needs. The twin of `Backdrop` in `lighting.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Backdrop {
    floor_height: f32,
    stars: f32,
    has_sky: u32,
}

/// The light of one frame.
pub struct Sky {
    preset: Hour,
    lamps: [PointLight; LAMPS.len()],
    pub shadow_from_world: Mat4,
    shadow_texel: f32,
    pub backdrop: Backdrop,
}

/// Linear light, at an exposure of 1.
struct Hour {
    to_sun: Vec3,
    sun: Vec3,
    zenith: Vec3,
    horizon: Vec3,
    lamp: f32,
    stars: f32,
}

fn hour(lighting: Lighting) -> Hour {
    match lighting {
        Lighting::Day => Hour {
            to_sun: vec3(-0.55, 0.75, 0.42),
            sun: vec3(4.0, 3.6, 3.0),
            zenith: vec3(0.08, 0.21, 0.58),
            horizon: vec3(0.5, 0.63, 0.8),
            lamp: 0.0,
            stars: 0.0,
        },
        Lighting::Dusk => Hour {
            to_sun: vec3(-0.6, 0.37, 0.74),
            sun: vec3(1.15, 0.82, 0.56),
            zenith: vec3(0.008, 0.024, 0.062),
            horizon: vec3(0.06, 0.1, 0.155),
            lamp: 1.6,
            stars: 0.08,
        },
        Lighting::Night => Hour {
            to_sun: vec3(0.6, 0.62, 0.35),
            sun: vec3(0.05, 0.075, 0.14),
            zenith: vec3(0.001, 0.002, 0.006),
            horizon: vec3(0.006, 0.009, 0.02),
            lamp: 1.6,
            stars: 0.6,
        },
    }
}

impl Sky {
    /// The brightness of the lamps' globes.
    pub fn globe(lighting: Lighting) -> Vec3 {
        vec3(1.0, 0.72, 0.42) * hour(lighting).lamp * 2.5
    }

    pub fn new(stage: &Stage, camera: &Camera) -> Self {
        let preset = hour(stage.lighting);
        let (to_sun, floor_height) = (preset.to_sun.normalize(), stage.floor().unwrap_or(0.0));
        let floor = Vec3::Y * floor_height;
        // Shadows cover what the camera is near, in steps, so that they do not crawl as it moves.
        let wanted = camera.target.distance(floor) + camera.target.distance(camera.position) * 0.5;
        let reach = (wanted / 10.0).log2().ceil().clamp(0.0, 6.0).exp2() * 10.0;
        // Near and far are swapped, because depth is reversed in every pass.
        let shadow_from_world =
            rh::proj::directx::orthographic(-reach, reach, -reach, reach, reach * 3.0, -reach * 3.0)
                * rh::view::look_to_mat4(floor, -to_sun, Vec3::Y);
        let color = if stage.floor().is_some() { Self::globe(stage.lighting) } else { Vec3::ZERO };
        Self {
            lamps: LAMPS.map(|place| PointLight { position: place + floor, radius: 0.5, color, range: 14.0 }),
            shadow_from_world,
            shadow_texel: 2.0 * reach / SHADOW_SIDE as f32,
            backdrop: Backdrop { floor_height, stars: preset.stars, has_sky: (stage.kind == StageKind::Studio).into() },
            preset: Hour { to_sun, ..preset },
        }
    }

    /// The same light as the engine takes it.
    pub fn lights<'a>(&'a self, shadow_map: &'a wgpu::TextureView) -> Lights<'a> {
        let Hour { to_sun, sun, zenith, horizon, .. } = self.preset;
        Lights {
            to_sun,
            sun,
            zenith,
            horizon,
            // The floor sends back about a fifth of what falls on it.
            ground: (sun * to_sun.y / std::f32::consts::PI + zenith.lerp(horizon, 0.45)) * 0.2,
            point_lights: &self.lamps,
            shadow: Some(SunShadow {
                map: shadow_map,
                clip_from_world: self.shadow_from_world,
                texel_size: self.shadow_texel,
            }),
        }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(Backdrop, "stage/lighting.wgsl", "Backdrop",
        floor_height stars has_sky);
}
