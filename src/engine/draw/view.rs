//! The camera of a frame, its layout in a uniform buffer, and the bind group layouts through which passes read it.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use wgpu::{BindGroup, BindGroupLayout};

use super::{
    map_pass::MapPass,
    pipeline::{DepthConvention, HDR},
};
use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, Result},
        source::Camera,
    },
    engine::{
        Error,
        gpu::{BindingKind, Gpu},
    },
};

/// The camera that stands in for an orthographic view is this many times as far away as the view is wide or high.
const STAND_IN_DISTANCE: f32 = 25.0;

/// A perspective or orthographic camera, given as the two matrices that a host's renderer has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The view matrix. It must only rotate and translate, and must not scale.
    pub view_from_world: Mat4,
    /// The projection matrix, with depths from 0 to 1. It may be off-centre or jittered. A perspective one needs no far
    /// plane, and an orthographic one may have its near plane behind the camera.
    pub clip_from_view: Mat4,
}

impl From<&Camera> for View {
    fn from(camera: &Camera) -> Self {
        Self { view_from_world: camera.view_from_world(), clip_from_view: camera.clip_from_view() }
    }
}

impl View {
    fn is_orthographic(&self) -> bool {
        self.clip_from_view.row(3) == Vec4::W
    }

    /// Returns 1 if the camera looks along +z in view space, and -1 if it looks along -z. An orthographic matrix only
    /// says in which direction depth grows, so the convention decides.
    fn handedness(&self, convention: DepthConvention) -> f32 {
        let z_axis = self.clip_from_view.z_axis;
        if self.is_orthographic() { z_axis.z.signum() * (2.0 * convention.far() - 1.0) } else { z_axis.w }
    }

    fn forward(&self, convention: DepthConvention) -> Vec3 {
        self.view_from_world.row(2).truncate() * self.handedness(convention)
    }

    fn eye(&self) -> Vec3 {
        self.view_from_world.inverse().w_axis.truncate()
    }

    /// Refuses a view that is not a finite perspective or orthographic view with the given depth convention.
    pub(crate) fn check(&self, convention: DepthConvention) -> Result<()> {
        let Self { view_from_world, clip_from_view: projection } = self;
        let is_perspective = projection.z_axis.w.abs() == 1.0 && projection.w_axis.w == 0.0;
        let is_orthographic = self.is_orthographic() && projection.z_axis.xy() == Vec2::ZERO;
        let is_reversed = projection.w_axis.z > 0.0;
        let (message, hint) = if !(*projection * *view_from_world).inverse().is_finite() {
            (
                "the view's matrices are not finite, or cannot be inverted",
                "check the camera, and the aspect of an empty window",
            )
        } else if !is_perspective && !is_orthographic {
            (
                "the projection is neither perspective nor orthographic",
                "pass a matrix of one of those kinds, without shear",
            )
        } else if is_perspective && is_reversed != (convention == DepthConvention::Reversed) {
            ("the projection's depth runs the other way", "make the matrix and the engine's `DepthConvention` agree")
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(Code::HostInvalid, message, format!("a view with {convention:?} depth"), hint))
    }

    /// Converts the view to the camera that culling and effects use, and that a scene can store. That camera has +Y up
    /// and is centred. If this view is rolled or off-centre, the camera's field of view is widened to contain all of
    /// it. An orthographic view becomes a narrow one from far behind.
    pub(crate) fn upright_camera(&self, convention: DepthConvention) -> Camera {
        let forward = self.forward(convention);
        let projection = &self.clip_from_view;
        let zoom = Vec2::new(projection.x_axis.x, projection.y_axis.y);
        let (position, zoom, center) = if self.is_orthographic() {
            let near_center = Vec3::Z * (1.0 - convention.far());
            let near_center = (*projection * self.view_from_world).inverse().project_point3(near_center);
            let distance = STAND_IN_DISTANCE * 2.0 / zoom.abs().min_element();
            (near_center - forward * distance, zoom * distance, Vec2::ZERO)
        } else {
            (self.eye(), zoom, self.center())
        };
        // The target is far enough away that rounding does not turn the camera.
        let camera = Camera { position, target: position + forward * position.length().max(1.0), ..Camera::default() };
        let (right, up) = camera.right_and_up();
        let corners = [Vec2::new(-1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::new(1.0, -1.0), Vec2::ONE].map(|corner| {
            let slope = (corner - center) / zoom;
            let sideways =
                self.view_from_world.row(0).truncate() * slope.x + self.view_from_world.row(1).truncate() * slope.y;
            Vec2::new(sideways.dot(right), sideways.dot(up)).abs()
        });
        let half_extent = corners.into_iter().fold(Vec2::ZERO, Vec2::max);
        let fov_degrees = (half_extent.y.atan() * 2.0).to_degrees().clamp(0.125, 179.0);
        Camera { fov_degrees, aspect: (half_extent.x / half_extent.y).clamp(0.0001, 10_000.0), ..camera }
    }

    /// Returns the principal point, which lies straight ahead, in normalised device coordinates.
    fn center(&self) -> Vec2 {
        let Mat4 { z_axis, w_axis, .. } = self.clip_from_view;
        if self.is_orthographic() { w_axis.xy() } else { z_axis.xy() * z_axis.w }
    }
}

/// A camera as shaders read it: the contents of [`Frame::view`](crate::Frame::view). The WGSL side is `View` in
/// `shaders/engine/draw/view.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct GpuView {
    /// The projection matrix times the view matrix.
    pub clip_from_world: Mat4,
    /// The camera's position.
    pub eye: Vec3,
    /// The distance of the near plane.
    pub near: f32,
    /// The unit vector that points to the right of the picture.
    pub right: Vec3,
    depth_offset: f32,
    /// The unit vector that points to the top of the picture.
    pub up: Vec3,
    depth_scale: f32,
    /// The unit vector along which the camera looks.
    pub forward: Vec3,
    far_depth: f32,
    /// The size of the target in pixels.
    pub size: Vec2,
    /// The number of pixels that one world unit covers at a distance of one unit or, in an orthographic view, at any.
    pub focal_length: Vec2,
    center: Vec2,
    is_orthographic: u32,
    map: u32,
    map_range: Vec2,
    /// The GPU writes this field itself.
    distortion_depth: f32,
    padding: u32,
}

impl GpuView {
    pub(super) const DISTORTION_DEPTH_OFFSET: u64 = std::mem::offset_of!(Self, distortion_depth) as u64;

    /// Packs a view for a target of `size` pixels. A host needs this only for a pass that it records outside a frame,
    /// such as the one that draws [`Engine::scene_depth`](crate::Engine::scene_depth).
    pub fn new(view: &View, size: UVec2, convention: DepthConvention) -> Result<Self, Error> {
        view.check(convention)?;
        let projection = &view.clip_from_view;
        let half_size = size.as_vec2() / 2.0;
        let near_depth = 1.0 - convention.far();
        let (slope, constant) = (projection.z_axis.z * view.handedness(convention), projection.w_axis.z);
        let (depth_offset, depth_scale, near) = match view.is_orthographic() {
            true => (constant, slope, (near_depth - constant) / slope),
            false => (slope, constant, constant / (near_depth - slope)),
        };
        Ok(Self {
            clip_from_world: *projection * view.view_from_world,
            eye: view.eye(),
            near,
            right: view.view_from_world.row(0).truncate(),
            depth_offset,
            up: view.view_from_world.row(1).truncate(),
            depth_scale,
            forward: view.forward(convention),
            far_depth: convention.far(),
            size: size.as_vec2(),
            focal_length: half_size * Vec2::new(projection.x_axis.x, projection.y_axis.y),
            center: half_size * (view.center() * Vec2::new(1.0, -1.0) + 1.0),
            is_orthographic: view.is_orthographic().into(),
            ..Self::zeroed()
        })
    }

    pub(super) fn with_map_pass(self, pass: MapPass) -> Self {
        Self { map: pass.index(), map_range: pass.range(), ..self }
    }

    /// Returns a number that is never negative, and that grows as a point gets further from the viewer.
    pub(super) fn remoteness(&self, point: Vec3) -> f32 {
        match self.is_orthographic {
            0 => point.distance_squared(self.eye),
            _ => ((point - self.eye).dot(self.forward) - self.near).max(0.0),
        }
    }

    /// Returns the view for a shadow pass, which has the light's matrix and is otherwise the same as this camera.
    pub(super) fn for_shadow_pass(self, clip_from_world: Mat4) -> Self {
        Self { clip_from_world, ..self }
    }
}

/// The two layouts that bind group 3 of a pass can have.
#[derive(Clone)]
pub struct FrameLayouts {
    /// Only the view, for passes that write the shadow map or the depth and so cannot read them.
    pub view_only: BindGroupLayout,
    /// The view, the lights, the shadow map, the shadow sampler, the scene's depth and its two textures of glass.
    pub shading: BindGroupLayout,
}

impl FrameLayouts {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            view_only: gpu.bind_group_layout("view", &[BindingKind::Uniform]),
            shading: gpu.bind_group_layout(
                "frame",
                &[
                    BindingKind::Uniform,
                    BindingKind::Uniform,
                    BindingKind::DepthTexture,
                    BindingKind::ComparisonSampler,
                    BindingKind::DepthTexture,
                    BindingKind::ReadOnlyStorageTexture(HDR),
                    BindingKind::ReadOnlyStorageTexture(HDR),
                ],
            ),
        }
    }
}

/// A view's uniform buffer, and a bind group that holds only that buffer.
pub struct BoundView {
    pub buffer: wgpu::Buffer,
    pub group: BindGroup,
}

impl BoundView {
    pub fn new(gpu: &Gpu, layouts: &FrameLayouts, label: &str) -> Self {
        let buffer = gpu.uniform_buffer::<GpuView>(label);
        Self { group: gpu.bind_buffers(&layouts.view_only, &[&buffer]), buffer }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(GpuView, "engine/draw/view.wgsl", "View",
        clip_from_world eye near right depth_offset up depth_scale forward far_depth size focal_length center
        is_orthographic map map_range distortion_depth);
}
