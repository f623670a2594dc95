//! The lights of a frame: the sun, the sky and the lamps of each time of day, or the panorama's and the models' own.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3, Vec4, vec3};

use super::{
    models::{ModelLight, PosedModels},
    panorama::GpuPanorama,
    props::{self, LAMP_POSITIONS},
    renderer::StageView,
    shadows::ShadowProjections,
};
use crate::{
    Lights, PointLight, SunShadow,
    effect::source::{Aabb, EnvironmentKind, Lighting},
};

/// The most lights of the models' files that shine on surfaces. Those nearest to the camera's target are used.
pub const MAX_MODEL_LIGHTS: usize = 256;
/// The most of them that shine on particles. With the lamps, they are as many point lights as the engine takes.
const MAX_MODEL_LIGHTS_ON_PARTICLES: usize = 16 - LAMP_POSITIONS.len();

/// The uniform that only the stage's own lighting reads. Its layout matches `Backdrop` in `stage_light.wgsl`, which
/// explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Backdrop {
    far_shadow_from_world: Mat4,
    ambient_harmonics: [Vec4; 9],
    far_shadow_texel: f32,
    floor_height: f32,
    star_brightness: f32,
    has_sky: u32,
    has_haze: u32,
    has_panorama: u32,
    model_light_count: u32,
    first_point_light: u32,
}

/// The lights and the shadow projections of one frame.
pub struct Sky {
    /// The sun and the sky. Its point lights and its shadow are not set.
    daylight: Lights<'static>,
    /// The stand-ins for the models' lights, followed by the lamps.
    point_lights: Vec<PointLight>,
    pub model_lights: Vec<ModelLight>,
    pub shadows: ShadowProjections,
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

impl SkyPreset {
    fn daylight(&self) -> Lights<'static> {
        let Self { sun, zenith, horizon, .. } = *self;
        let to_sun = self.to_sun.normalize();
        // The floor reflects about a fifth of the light that falls on it.
        let ground = (sun * to_sun.y / std::f32::consts::PI + zenith.lerp(horizon, 0.45)) * 0.2;
        Lights { to_sun, sun, zenith, horizon, ground, point_lights: &[], shadow: None }
    }
}

/// Sums a panorama up as the engine lights particles: by a sun, the light from above and the light from below.
fn panorama_daylight(panorama: &GpuPanorama) -> Lights<'static> {
    let (above, ground) = (panorama.ambient(Vec3::Y), panorama.ambient(Vec3::NEG_Y));
    Lights {
        to_sun: panorama.to_sun,
        sun: panorama.sun,
        zenith: above,
        horizon: above,
        ground,
        point_lights: &[],
        shadow: None,
    }
}

impl Sky {
    /// The emissive colour of the lamps' globes, which is also the colour of their light.
    pub fn lamp_color(lighting: Lighting) -> Vec3 {
        vec3(1.0, 0.72, 0.42) * sky_preset(lighting).lamp_intensity * 2.5
    }

    pub fn new(view: &StageView<'_>, models: &PosedModels, panorama: Option<&GpuPanorama>) -> Self {
        let StageView { camera, environment, scenery, .. } = view;
        let preset = sky_preset(environment.lighting);
        let mut daylight = panorama.map_or_else(|| preset.daylight(), panorama_daylight);
        let mut model_lights: Vec<_> = models.lights().collect();
        // Only the sun casts shadows, so a file's first directional light takes its place.
        if let Some(index) = model_lights.iter().position(ModelLight::is_directional) {
            let sun = model_lights.remove(index);
            (daylight.to_sun, daylight.sun) = (-sun.direction, sun.source.color);
        }
        let distance = |light: &ModelLight| {
            if light.is_directional() { 0.0 } else { light.source.position.distance(camera.target) }
        };
        model_lights.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        model_lights.truncate(MAX_MODEL_LIGHTS);
        let stand_ins = model_lights.iter().filter(|light| !light.is_directional()).take(MAX_MODEL_LIGHTS_ON_PARTICLES);
        let mut point_lights: Vec<_> = stand_ins.map(|light| light.as_point_light_at(camera.target)).collect();
        let first_point_light = point_lights.len() as u32;

        let floor_height = environment.floor().unwrap_or(0.0);
        let floor = Vec3::Y * floor_height;
        let color = if environment.floor().is_some() { Self::lamp_color(environment.lighting) } else { Vec3::ZERO };
        point_lights.extend(LAMP_POSITIONS.map(|offset| PointLight {
            position: offset + floor,
            radius: 0.5,
            color,
            range: 14.0,
        }));

        let shadows = match Some(models.bounds()).filter(|bounds| scenery.has_own_models && !bounds.is_empty()) {
            Some(bounds) => {
                let props = environment
                    .floor()
                    .map_or(Aabb::EMPTY, |_| props::BOUNDS.transformed(Affine3A::from_translation(floor)));
                ShadowProjections::for_level(daylight.to_sun, camera, bounds.union(props))
            }
            None => ShadowProjections::for_studio(daylight.to_sun, camera, floor),
        };
        let is_studio = environment.kind == EnvironmentKind::Studio;
        let backdrop = Backdrop {
            far_shadow_from_world: shadows.far.map_or(Mat4::ZERO, |far| far.clip_from_world),
            ambient_harmonics: panorama.map_or_else(Default::default, |panorama| panorama.ambient_harmonics),
            far_shadow_texel: shadows.far.map_or(0.0, |far| far.texel_size),
            floor_height,
            star_brightness: preset.star_brightness,
            has_sky: (is_studio || panorama.is_some() && !scenery.is_panorama_hidden).into(),
            has_haze: is_studio.into(),
            has_panorama: panorama.is_some().into(),
            model_light_count: model_lights.len() as u32,
            first_point_light,
        };
        Self { daylight, point_lights, model_lights, shadows, backdrop }
    }

    /// Describes this frame's lights in the form that the particle engine takes.
    pub fn lights<'a>(&'a self, near_shadow_map: &'a wgpu::TextureView) -> Lights<'a> {
        let near = self.shadows.near;
        let shadow =
            SunShadow { map: near_shadow_map, clip_from_world: near.clip_from_world, texel_size: near.texel_size };
        Lights { point_lights: &self.point_lights, shadow: Some(shadow), ..self.daylight }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(Backdrop, "stage/stage_light.wgsl", "Backdrop",
        far_shadow_from_world ambient_harmonics far_shadow_texel floor_height star_brightness has_sky has_haze
        has_panorama model_light_count first_point_light);
}
