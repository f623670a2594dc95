//! The lights that a host hands to the engine, and their form on the GPU.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

/// The most point lights of the host's that a frame takes. Later ones are left out.
pub const MAX_HOST_LIGHTS: usize = 16;
/// The most renderers, over all players, whose particles give off light at once.
pub const MAX_PARTICLE_LIGHTS: usize = 32;

/// All colours are linear, in the units of the colour target.
#[derive(Clone, Copy)]
pub struct Lights<'a> {
    /// A unit vector that points at the sun.
    pub to_sun: Vec3,
    /// The sun's light on a surface that faces it.
    pub sun: Vec3,
    /// The sky straight above.
    pub zenith: Vec3,
    /// The sky at the horizon.
    pub horizon: Vec3,
    /// The light that comes from below.
    pub ground: Vec3,
    /// The first 16 of these count.
    pub point_lights: &'a [PointLight],
    /// Without this, the sun reaches everything.
    pub shadow: Option<SunShadow<'a>>,
}

/// Plain daylight.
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
    /// It has the format and the convention of the depth target, no stencil and one sample.
    pub map: &'a wgpu::TextureView,
    /// An orthographic projection, with its view.
    pub clip_from_world: Mat4,
    /// The width of one of its texels, in world units.
    pub texel_size: f32,
}

/// A light that falls off with the square of the distance. The twin of `PointLight` in `light.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct PointLight {
    /// Its centre in the world.
    pub position: Vec3,
    /// Its size, which keeps it finite up close.
    pub radius: f32,
    /// Its light at a distance of one unit.
    pub color: Vec3,
    /// The distance at which it has faded to nothing.
    pub range: f32,
}

/// The twin of `Lights` in `light.wgsl`.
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
    /// The host's, and then those that the GPU makes from particles.
    point_lights: [PointLight; MAX_HOST_LIGHTS + MAX_PARTICLE_LIGHTS],
}

impl Lights<'_> {
    fn counted(&self) -> &[PointLight] {
        &self.point_lights[..self.point_lights.len().min(MAX_HOST_LIGHTS)]
    }

    /// Where the particles' lights start in [`GpuLights`], in bytes.
    pub(super) fn particle_lights_offset(&self) -> u64 {
        (std::mem::offset_of!(GpuLights, point_lights) + size_of_val(self.counted())) as u64
    }

    pub(super) fn packed(&self, particle_lights: usize) -> GpuLights {
        // Shaders take whatever lies beside the shadow map to be in the sun.
        let beside_the_map = Mat4::from_cols(Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::new(2.0, 2.0, 0.0, 1.0));
        GpuLights {
            shadow_from_world: self.shadow.map_or(beside_the_map, |shadow| shadow.clip_from_world),
            to_sun: self.to_sun,
            shadow_texel: self.shadow.map_or(0.0, |shadow| shadow.texel_size),
            sun: self.sun.extend(0.0),
            zenith: self.zenith.extend(0.0),
            horizon: self.horizon.extend(0.0),
            ground: self.ground,
            point_light_count: (self.counted().len() + particle_lights) as u32,
            point_lights: std::array::from_fn(|at| self.counted().get(at).copied().unwrap_or(PointLight::zeroed())),
        }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(PointLight, "engine/draw/light.wgsl", "PointLight",
        position radius color range);
    crate::engine::gpu::twin::assert_twins!(GpuLights, "engine/draw/light.wgsl", "Lights",
        shadow_from_world to_sun shadow_texel sun zenith horizon ground point_light_count point_lights);
}
