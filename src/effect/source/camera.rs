//! Defines the scene camera, its view and projection matrices, and the partial changes that scenes and inputs make to
//! it.

use glam::{Mat4, Vec3, camera::rh};

use super::format::{DEFINITION_KEYWORD, Format, between, json_object, key, vec3};

/// A perspective camera with +Y up, reverse depth and no far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    /// The vertical field of view.
    pub fov_degrees: f32,
    /// The ratio of width to height that culling and effects use.
    pub aspect: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: Vec3::new(0.0, 2.0, 6.0), target: Vec3::Y, fov_degrees: 45.0, aspect: 16.0 / 9.0 }
    }
}

impl Camera {
    /// The distance of the near plane. The depth buffer stores this distance divided by the view-space depth.
    pub const NEAR: f32 = 0.02;

    pub fn forward(&self) -> Vec3 {
        (self.target - self.position).normalize_or(Vec3::NEG_Z)
    }

    /// Returns the world-space unit vectors that point right and up in the picture.
    pub fn right_and_up(&self) -> (Vec3, Vec3) {
        let right = self.forward().cross(Vec3::Y).normalize_or(Vec3::X);
        (right, right.cross(self.forward()))
    }

    /// Returns the tangent of half the vertical field of view, which is half the view's height at a distance of one
    /// unit.
    pub fn tan_half_fov(&self) -> f32 {
        (self.fov_degrees.to_radians() / 2.0).tan()
    }

    pub fn clip_from_world(&self) -> Mat4 {
        self.clip_from_view() * self.view_from_world()
    }

    pub fn clip_from_view(&self) -> Mat4 {
        rh::proj::directx::perspective_infinite_reverse(self.fov_degrees.to_radians(), self.aspect, Self::NEAR)
    }

    pub fn view_from_world(&self) -> Mat4 {
        rh::view::look_to_mat4(self.position, self.forward(), self.right_and_up().1)
    }

    /// Tests a sphere against the view frustum. Returns true if the sphere reaches inside each of the five planes.
    pub fn intersects_sphere(&self, center: Vec3, radius: f32) -> bool {
        let (right, up) = self.right_and_up();
        let offset = center - self.position;
        let depth = offset.dot(self.forward());
        let is_within_planes =
            |axis: Vec3, slope: f32| offset.dot(axis).abs() - depth * slope <= radius * slope.hypot(1.0);
        depth + radius >= Self::NEAR
            && is_within_planes(up, self.tan_half_fov())
            && is_within_planes(right, self.tan_half_fov() * self.aspect)
    }

    /// Returns the camera with `change` applied.
    pub fn with_change(self, change: CameraChange) -> Self {
        Self {
            position: change.position.unwrap_or(self.position),
            target: change.target.unwrap_or(self.target),
            fov_degrees: change.fov_degrees.unwrap_or(self.fov_degrees),
            aspect: change.aspect.unwrap_or(self.aspect),
        }
    }
}

json_object! {
    /// A partial update of a camera, from a scene or an input. A field that is `None` is left unchanged.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct CameraChange {
        /// Without it, the camera frames the particles.
        pub position: Option<Vec3> = key("position", vec3()).optional(),
        /// The point it looks at.
        pub target: Option<Vec3> = key("target", vec3()).optional(),
        /// From the bottom of the view to its top.
        pub fov_degrees: Option<f32> =
            key("fovDegrees", between(0.125, 179.0)).label("Field of view").optional().annotated("default", Camera::default().fov_degrees),
        /// Width over height, as culling sees it.
        pub aspect: Option<f32> = key("aspect", between(0.0001, 10_000.0)).optional(),
    }
}

impl From<Camera> for CameraChange {
    fn from(camera: Camera) -> Self {
        Self {
            position: Some(camera.position),
            target: Some(camera.target),
            fov_degrees: Some(camera.fov_degrees),
            aspect: Some(camera.aspect),
        }
    }
}

impl CameraChange {
    /// Merges two changes into one that has the effect of this change followed by `next`.
    pub fn followed_by(self, next: Self) -> Self {
        Self {
            position: next.position.or(self.position),
            target: next.target.or(self.target),
            fov_degrees: next.fov_degrees.or(self.fov_degrees),
            aspect: next.aspect.or(self.aspect),
        }
    }

    /// Whether the change puts the camera at its own target, which is not allowed in a file.
    pub(super) fn is_at_target(self) -> bool {
        self.position.is_some() && self.position == self.target
    }

    /// Returns the nearest change that is allowed in a file. A camera that is at its target looks along -Z, so the
    /// target is moved in that direction.
    fn writable(&self) -> Self {
        let ahead = |point: Vec3| point - Vec3::Z * (point.z.abs() * 1e-3).max(1.0);
        Self { target: if self.is_at_target() { self.target.map(ahead) } else { self.target }, ..*self }
    }

    pub fn to_json(self) -> serde_json::Value {
        Self::format().write(&self)
    }

    pub(super) fn format() -> Format<Self> {
        let format = Self::keys()
            .closed_object()
            .convert(|change| change, Self::writable)
            .annotated(DEFINITION_KEYWORD, "camera");
        format.with_reader(|format, node| {
            let (change, target) = (format.read(node), node.get("target"));
            if target.vec3().is_ok_and(|point| node.get("position").vec3() == Ok(point)) {
                return node.report(Err(target.unexpected("a point other than the camera's position")));
            }
            change
        })
    }
}
