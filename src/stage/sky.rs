//! The lighting presets of the stage: the sun, the sky and the lamps at each time of day, and the sun's shadow
//! projection.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, camera::rh, vec3};

use super::props::LAMP_POSITIONS;
use crate::{
    Lights, PointLight, SunShadow,
    effect::source::{Camera, Environment, EnvironmentKind, Lighting},
};

/// The width and height of the sun's shadow map, in texels.
pub const SHADOW_MAP_SIZE: u32 = 2048;

/// The uniform that only the stage's lighting pass reads. Its layout matches `Backdrop` in `lighting.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Backdrop {
    floor_height: f32,
    star_brightness: f32,
    has_sky: u32,
}

/// The lights and the shadow projection of one frame.
pub struct Sky {
    preset: SkyPreset,
    lamps: [PointLight; LAMP_POSITIONS.len()],
    pub shadow_from_world: Mat4,
    /// The size of one shadow map texel in world units.
    shadow_texel_size: f32,
    pub backdrop: Backdrop,
}

/// The light at one time of day. Colours are linear, for an exposure of 1.
struct SkyPreset {
    to_sun: Vec3,
    sun: Vec3,
    zenith: Vec3,
    horizon: Vec3,
    lamp_intensity: f32,
    star_brightness: f32,
}

fn sky_preset(lighting: Lighting) -> SkyPreset {
    match lighting {
        Lighting::Day => SkyPreset {
            to_sun: vec3(-0.55, 0.75, 0.42),
            sun: vec3(4.0, 3.6, 3.0),
            zenith: vec3(0.08, 0.21, 0.58),
            horizon: vec3(0.5, 0.63, 0.8),
            lamp_intensity: 0.0,
            star_brightness: 0.0,
        },
        Lighting::Dusk => SkyPreset {
            to_sun: vec3(-0.6, 0.37, 0.74),
            sun: vec3(1.15, 0.82, 0.56),
            zenith: vec3(0.008, 0.024, 0.062),
            horizon: vec3(0.06, 0.1, 0.155),
            lamp_intensity: 1.6,
            star_brightness: 0.08,
        },
        Lighting::Night => SkyPreset {
            to_sun: vec3(0.6, 0.62, 0.35),
            sun: vec3(0.05, 0.075, 0.14),
            zenith: vec3(0.001, 0.002, 0.006),
            horizon: vec3(0.006, 0.009, 0.02),
            lamp_intensity: 1.6,
            star_brightness: 0.6,
        },
    }
}

impl Sky {
    /// The emissive colour of the lamps' globes, which is also the colour of their light.
    pub fn lamp_color(lighting: Lighting) -> Vec3 {
        vec3(1.0, 0.72, 0.42) * sky_preset(lighting).lamp_intensity * 2.5
    }

    pub fn new(environment: &Environment, camera: &Camera) -> Self {
        let preset = sky_preset(environment.lighting);
        let to_sun = preset.to_sun.normalize();
        let floor_height = environment.floor().unwrap_or(0.0);
        let floor = Vec3::Y * floor_height;
        // The shadow map covers the area near the camera. Its extent changes in powers of two, so that shadow edges
        // do not crawl as the camera moves.
        let needed_extent = camera.target.distance(floor) + camera.target.distance(camera.position) * 0.5;
        let half_extent = (needed_extent / 10.0).log2().ceil().clamp(0.0, 6.0).exp2() * 10.0;
        // Near and far are swapped, because depth is reversed in every pass.
        let shadow_from_world = rh::proj::directx::orthographic(
            -half_extent,
            half_extent,
            -half_extent,
            half_extent,
            half_extent * 3.0,
            -half_extent * 3.0,
        ) * rh::view::look_to_mat4(floor, -to_sun, Vec3::Y);
        let color = if environment.floor().is_some() { Self::lamp_color(environment.lighting) } else { Vec3::ZERO };
        Self {
            lamps: LAMP_POSITIONS.map(|offset| PointLight {
                position: offset + floor,
                radius: 0.5,
                color,
                range: 14.0,
            }),
            shadow_from_world,
            shadow_texel_size: 2.0 * half_extent / SHADOW_MAP_SIZE as f32,
            backdrop: Backdrop {
                floor_height,
                star_brightness: preset.star_brightness,
                has_sky: (environment.kind == EnvironmentKind::Studio).into(),
            },
            preset: SkyPreset { to_sun, ..preset },
        }
    }

    /// Describes this frame's lights in the form that the particle engine takes.
    pub fn lights<'a>(&'a self, shadow_map: &'a wgpu::TextureView) -> Lights<'a> {
        let SkyPreset { to_sun, sun, zenith, horizon, .. } = self.preset;
        Lights {
            to_sun,
            sun,
            zenith,
            horizon,
            // The floor reflects about a fifth of the light that falls on it.
            ground: (sun * to_sun.y / std::f32::consts::PI + zenith.lerp(horizon, 0.45)) * 0.2,
            point_lights: &self.lamps,
            shadow: Some(SunShadow {
                map: shadow_map,
                clip_from_world: self.shadow_from_world,
                texel_size: self.shadow_texel_size,
            }),
        }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(Backdrop, "stage/lighting.wgsl", "Backdrop",
        floor_height star_brightness has_sky);
}
