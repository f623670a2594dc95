//! What every pass knows of its frame: the camera and, where it shades, the lights and the depth.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3};
use wgpu::{BindGroup, BindGroupLayout};

use super::DepthConvention;
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    engine::gpu::{Gpu, Slot},
    source::Camera,
};

/// A perspective camera, as a host's renderer has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Turns and moves the world, and does not scale it.
    pub view_from_world: Mat4,
    /// It may be off-centre or jittered, with or without a far plane, and gives depths from 0 to 1.
    pub clip_from_view: Mat4,
}

impl From<&Camera> for View {
    fn from(camera: &Camera) -> Self {
        Self { view_from_world: camera.view_from_world(), clip_from_view: camera.clip_from_view() }
    }
}

impl View {
    /// Whether z in view space rises (1) or falls (-1) in front of the camera.
    fn handedness(&self) -> f32 {
        self.clip_from_view.z_axis.w
    }

    fn ahead(&self) -> Vec3 {
        self.view_from_world.row(2).truncate() * self.handedness()
    }

    fn eye(&self) -> Vec3 {
        self.view_from_world.inverse().w_axis.truncate()
    }

    /// Refuses all but a finite perspective view with this depth convention.
    pub(crate) fn check(&self, convention: DepthConvention) -> Outcome<()> {
        let Self { view_from_world, clip_from_view: projection } = self;
        let is_perspective = self.handedness().abs() == 1.0 && projection.w_axis.w == 0.0;
        let is_reversed = projection.w_axis.z > 0.0;
        let (message, hint) = if !(*projection * *view_from_world).inverse().is_finite() {
            (
                "the view's matrices are not finite, or cannot be inverted",
                "check the camera, and the aspect of an empty window",
            )
        } else if !is_perspective {
            ("the projection is not a perspective one", "pass a perspective matrix; orthographic ones cannot be drawn")
        } else if is_reversed != (convention == DepthConvention::Reversed) {
            ("the projection's depth runs the other way", "make the matrix and the engine's `DepthConvention` agree")
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(Code::HostInvalid, message, format!("a perspective view with {convention:?} depth"), hint))
    }

    /// The camera that culling and effects see, which a scene can store. It has +Y up and is centred,
    /// so where this view is rolled or off-centre, it is wider, and holds all of it.
    pub(crate) fn upright_camera(&self) -> Camera {
        let (position, ahead) = (self.eye(), self.ahead());
        // The target is far enough away that rounding does not turn the camera.
        let aimed = Camera { position, target: position + ahead * position.length().max(1.0), ..Camera::default() };
        let ((right, up), projection) = (aimed.right_and_up(), &self.clip_from_view);
        let corners = [Vec2::new(-1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::new(1.0, -1.0), Vec2::ONE].map(|corner| {
            let slope = (corner - self.center()) / Vec2::new(projection.x_axis.x, projection.y_axis.y);
            let sideways =
                self.view_from_world.row(0).truncate() * slope.x + self.view_from_world.row(1).truncate() * slope.y;
            Vec2::new(sideways.dot(right), sideways.dot(up)).abs()
        });
        let half = corners.into_iter().fold(Vec2::ZERO, Vec2::max);
        let fov_degrees = (half.y.atan() * 2.0).to_degrees().clamp(0.125, 179.0);
        Camera { fov_degrees, aspect: (half.x / half.y).clamp(0.0001, 10_000.0), ..aimed }
    }

    /// Where straight ahead is, in normalised device coordinates.
    fn center(&self) -> Vec2 {
        self.clip_from_view.z_axis.truncate().truncate() * self.handedness()
    }
}

/// The twin of `View` in `view.wgsl`, which explains each field.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct GpuView {
    pub clip_from_world: Mat4,
    pub eye: Vec3,
    pub near: f32,
    pub rightward: Vec3,
    depth_offset: f32,
    pub upward: Vec3,
    depth_scale: f32,
    pub ahead: Vec3,
    far_depth: f32,
    pub pixels: Vec2,
    zoom: Vec2,
    center: Vec2,
    padding: Vec2,
}

impl GpuView {
    pub fn new(view: &View, size: UVec2, convention: DepthConvention) -> Outcome<Self> {
        view.check(convention)?;
        let (projection, half_size) = (&view.clip_from_view, size.as_vec2() / 2.0);
        let (depth_offset, depth_scale) = (projection.z_axis.z * view.handedness(), projection.w_axis.z);
        Ok(Self {
            clip_from_world: *projection * view.view_from_world,
            eye: view.eye(),
            near: depth_scale / (1.0 - convention.far() - depth_offset),
            rightward: view.view_from_world.row(0).truncate(),
            depth_offset,
            upward: view.view_from_world.row(1).truncate(),
            depth_scale,
            ahead: view.ahead(),
            far_depth: convention.far(),
            pixels: size.as_vec2(),
            zoom: half_size * Vec2::new(projection.x_axis.x, projection.y_axis.y),
            center: half_size * (view.center() * Vec2::new(1.0, -1.0) + 1.0),
            padding: Vec2::ZERO,
        })
    }

    /// The view of a shadow pass: the light's matrix, with all else as this camera has it.
    pub fn with_light(self, clip_from_world: Mat4) -> Self {
        Self { clip_from_world, ..self }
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
        let buffer = gpu.uniform::<GpuView>(label);
        Self { group: gpu.bind_buffers(&layouts.bare, &[&buffer]), buffer }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(GpuView, "engine/draw/view.wgsl", "View",
        clip_from_world eye near rightward depth_offset upward depth_scale ahead far_depth pixels zoom center);
}
