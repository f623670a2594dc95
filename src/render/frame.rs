//! What every pass knows of its frame: the camera and, where it shades, the lights and the depth.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec4};
use wgpu::{BindGroup, BindGroupLayout};

use crate::{
    gpu::{Gpu, Slot},
    source::Camera,
};

/// The twin of `View` in `view.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct View {
    clip_from_world: Mat4,
    eye_and_near: Vec4,
    rightward: Vec4,
    upward: Vec4,
    ahead: Vec4,
    pixels: Vec2,
    zoom: Vec2,
}

impl View {
    pub fn new(camera: &Camera, size: UVec2) -> Self {
        let (rightward, upward) = camera.right_and_up();
        Self {
            clip_from_world: camera.clip_from_world(),
            eye_and_near: camera.position.extend(Camera::NEAR),
            rightward: rightward.extend(0.0),
            upward: upward.extend(0.0),
            ahead: camera.forward().extend(0.0),
            pixels: size.as_vec2(),
            zoom: size.as_vec2() / (2.0 * camera.half_height() * Vec2::new(camera.aspect, 1.0)),
        }
    }

    /// The view of a shadow pass: the light's matrix, with all else as this camera has it.
    pub fn with_light(self, clip_from_world: Mat4) -> Self {
        Self { clip_from_world, ..self }
    }

    /// All of a view that the stage's shadow depends on.
    pub fn only_matrix(self) -> Self {
        Self::zeroed().with_light(self.clip_from_world)
    }
}

/// The layouts of the last bind group of every pass.
#[derive(Clone)]
pub struct FrameLayouts {
    /// The view alone, for passes that write the shadow map or the depth.
    pub bare: BindGroupLayout,
    /// The view, the lights, the shadow map and its sampler, and the depth.
    pub full: BindGroupLayout,
}

impl FrameLayouts {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            bare: gpu.layout("view", &[Slot::Uniform]),
            full: gpu.layout("frame", &[Slot::Uniform, Slot::Uniform, Slot::Depth, Slot::Comparison, Slot::Depth]),
        }
    }
}

/// A view's buffer, bound by itself.
pub struct BoundView {
    pub buffer: wgpu::Buffer,
    pub group: BindGroup,
}

impl BoundView {
    pub fn new(gpu: &Gpu, layouts: &FrameLayouts, label: &str) -> Self {
        let buffer = gpu.uniform::<View>(label);
        Self { group: gpu.bind_buffers(&layouts.bare, &[&buffer]), buffer }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::gpu::twin::assert_twins!(View, "render/view.wgsl", "View",
        clip_from_world rightward upward ahead pixels zoom);
}
