//! The lights that a host passes to the engine, and their layout in the uniform buffer.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

/// The largest number of the host's point lights that a frame uses. Further lights are ignored.
pub const MAX_HOST_LIGHTS: usize = 16;
/// The largest number of renderers, over all players, whose particles give off light in one frame.
pub const MAX_PARTICLE_LIGHTS: usize = 32;

/// The lights of a host's scene. All colours are linear, in the units of the colour target.
#[derive(Clone, Copy)]
pub struct Lights<'a> {
    /// A unit vector that points at the sun.
    pub to_sun: Vec3,
    /// The sun's light on a surface that faces it.
    pub sun: Vec3,
    /// The colour of the sky straight above.
    pub zenith: Vec3,
    /// The colour of the sky at the horizon.
    pub horizon: Vec3,
    /// The light that comes from below.
    pub ground: Vec3,
    /// The host's point lights. Only the first 16 are used.
    pub point_lights: &'a [PointLight],
    /// The sun's shadow map. Without one, the sun reaches everything.
    pub shadow: Option<SunShadow<'a>>,
}

/// The default lights are plain daylight.
impl Default for Lights<'_> {
    fn default() -> Self {
        Self {
            to_sun: Vec3::new(-0.48, 0.8, 0.36),
            sun: Vec3::splat(2.5),
            zenith: Vec3::new(0.15, 0.25, 0.45),
            horizon: Vec3::new(0.4, 0.45, 0.5),
            ground: Vec3::splat(0.15),
            point_lights: &[],
            shadow: None,
        }
    }
}

/// The sun's shadow map.
#[derive(Clone, Copy)]
pub struct SunShadow<'a> {
    /// The depth texture. It must have the depth target's format and convention, no stencil, and one sample.
    pub map: &'a wgpu::TextureView,
    /// The sun's view matrix, followed by an orthographic projection.
    pub clip_from_world: Mat4,
    /// The width of one texel of the shadow map, in world units.
    pub texel_size: f32,
}

/// A light that falls off with the square of the distance. The WGSL side is `PointLight` in `light.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct PointLight {
    /// The light's position in world space.
    pub position: Vec3,
    /// The radius of the light source, which keeps its brightness finite up close.
    pub radius: f32,
    /// The light's colour and intensity at a distance of one unit.
    pub color: Vec3,
    /// The distance at which the light has faded to nothing.
    pub range: f32,
}

/// The contents of the lights' uniform buffer. The WGSL side is `Lights` in `light.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuLights {
    shadow_from_world: Mat4,
    to_sun: Vec3,
    shadow_texel: f32,
    sun: Vec4,
    zenith: Vec4,
    horizon: Vec4,
    ground: Vec3,
    point_light_count: u32,
    /// The host's point lights come first, followed by those that the GPU computes from particles.
    point_lights: [PointLight; MAX_HOST_LIGHTS + MAX_PARTICLE_LIGHTS],
}

impl Lights<'_> {
    fn used_point_lights(&self) -> &[PointLight] {
        &self.point_lights[..self.point_lights.len().min(MAX_HOST_LIGHTS)]
    }

    /// Returns the byte offset in [`GpuLights`] at which the particles' lights start.
    pub(super) fn particle_lights_offset(&self) -> u64 {
        (std::mem::offset_of!(GpuLights, point_lights) + size_of_val(self.used_point_lights())) as u64
    }

    /// Packs the lights for the GPU, and leaves room for this number of particle lights.
    pub(super) fn pack(&self, particle_light_count: usize) -> GpuLights {
        // The shaders treat every point outside the shadow map as sunlit, and this matrix maps all points to outside
        // it.
        let outside_the_map = Mat4::from_cols(Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::new(2.0, 2.0, 0.0, 1.0));
        GpuLights {
            shadow_from_world: self.shadow.map_or(outside_the_map, |shadow| shadow.clip_from_world),
            to_sun: self.to_sun,
            shadow_texel: self.shadow.map_or(0.0, |shadow| shadow.texel_size),
            sun: self.sun.extend(0.0),
            zenith: self.zenith.extend(0.0),
            horizon: self.horizon.extend(0.0),
            ground: self.ground,
            point_light_count: (self.used_point_lights().len() + particle_light_count) as u32,
            point_lights: std::array::from_fn(|index| {
                self.used_point_lights().get(index).copied().unwrap_or(PointLight::zeroed())
            }),
        }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(PointLight, "engine/draw/light.wgsl", "PointLight",
        position radius color range);
    crate::engine::gpu::layout_test::assert_same_layout!(GpuLights, "engine/draw/light.wgsl", "Lights",
        shadow_from_world to_sun shadow_texel sun zenith horizon ground point_light_count point_lights);
}
