//! The camera, and the matrices that follow from it.

use glam::{Mat4, Vec3, camera::rh};

use super::format::{DEFINITION, Format, between, json_object, key, vec3};

/// A perspective camera with +Y up, reverse depth and no far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    /// From the bottom of the view to its top.
    pub fov_degrees: f32,
    /// Width over height, as culling and effects see it.
    pub aspect: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: Vec3::new(0.0, 2.0, 6.0), target: Vec3::Y, fov_degrees: 45.0, aspect: 16.0 / 9.0 }
    }
}

impl Camera {
    /// The distance of the near plane. Stored depth is this over the distance along the view.
    pub const NEAR: f32 = 0.02;

    pub fn forward(&self) -> Vec3 {
        (self.target - self.position).normalize_or(Vec3::NEG_Z)
    }

    /// The unit vectors that point right and up in the picture.
    pub fn right_and_up(&self) -> (Vec3, Vec3) {
        let right = self.forward().cross(Vec3::Y).normalize_or(Vec3::X);
        (right, right.cross(self.forward()))
    }

    /// Half the view's height, one unit in front of the camera.
    pub fn half_height(&self) -> f32 {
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

    /// Whether any part of a sphere lies inside all five planes of the view.
    pub fn sees(&self, center: Vec3, radius: f32) -> bool {
        let (right, up) = self.right_and_up();
        let offset = center - self.position;
        let depth = offset.dot(self.forward());
        let within = |axis: Vec3, slope: f32| offset.dot(axis).abs() - depth * slope <= radius * slope.hypot(1.0);
        depth + radius >= Self::NEAR
            && within(up, self.half_height())
            && within(right, self.half_height() * self.aspect)
    }

    /// The camera after `change`.
    pub fn changed(self, change: CameraChange) -> Self {
        Self {
            position: change.position.unwrap_or(self.position),
            target: change.target.unwrap_or(self.target),
            fov_degrees: change.fov_degrees.unwrap_or(self.fov_degrees),
            aspect: change.aspect.unwrap_or(self.aspect),
        }
    }
}

json_object! {
    /// The parts of a camera that a scene or an input sets.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct CameraChange {
        /// Without it, the camera frames the particles.
        pub position: Option<Vec3> = key("position", vec3()).optional(),
        /// The point it looks at.
        pub target: Option<Vec3> = key("target", vec3()).optional(),
        /// From the bottom of the view to its top.
        pub fov_degrees: Option<f32> =
            key("fovDegrees", between(0.125, 179.0)).optional().annotated("default", Camera::default().fov_degrees),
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
    /// The one change that does this and then `then`.
    pub fn followed_by(self, then: Self) -> Self {
        Self {
            position: then.position.or(self.position),
            target: then.target.or(self.target),
            fov_degrees: then.fov_degrees.or(self.fov_degrees),
            aspect: then.aspect.or(self.aspect),
        }
    }

    /// Whether it puts the camera on its own target, which a file may not do.
    pub(super) fn stands_on_target(self) -> bool {
        self.position.is_some() && self.position == self.target
    }

    /// The nearest change that a file may hold. A camera that stands on its target looks along -Z, so its
    /// target moves that way.
    fn writable(&self) -> Self {
        let ahead = |point: Vec3| point - Vec3::Z * (point.z.abs() * 1e-3).max(1.0);
        Self { target: if self.stands_on_target() { self.target.map(ahead) } else { self.target }, ..*self }
    }

    pub fn to_json(self) -> serde_json::Value {
        Self::format().write(&self)
    }

    pub(super) fn format() -> Format<Self> {
        let format = Self::keys().closed().convert(|change| change, Self::writable).annotated(DEFINITION, "camera");
        format.reading(|format, node| {
            let (change, target) = (format.read(node), node.get("target"));
            if target.vec3().is_ok_and(|point| node.get("position").vec3() == Ok(point)) {
                return node.report(Err(target.unexpected("a point other than the camera's position")));
            }
            change
        })
    }
}
