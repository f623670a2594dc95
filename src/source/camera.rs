//! The camera, and the matrices that follow from it.

use glam::{Mat4, Vec3, camera::rh};

use super::json::Node;
use crate::diagnostic::Outcome;

pub(super) const CAMERA_KEYS: &[&str] = &["position", "target", "fovDegrees", "aspect"];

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
        let fov = self.fov_degrees.to_radians();
        rh::proj::directx::perspective_infinite_reverse(fov, self.aspect, Self::NEAR) * self.view_from_world()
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

/// The parts of a camera that a scene or an input sets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraChange {
    pub position: Option<Vec3>,
    pub target: Option<Vec3>,
    pub fov_degrees: Option<f32>,
    pub aspect: Option<f32>,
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

    pub(super) fn read(node: &Node<'_>) -> Outcome<Self> {
        node.closed(CAMERA_KEYS)?;
        let change = Self {
            position: node.get("position").optional(Node::vec3)?,
            target: node.get("target").optional(Node::vec3)?,
            fov_degrees: node.get("fovDegrees").optional(|n| n.between(0.125, 179.0))?,
            aspect: node.get("aspect").optional(|n| n.between(0.0001, 10_000.0))?,
        };
        if change.position.is_some() && change.position == change.target {
            return Err(node.get("target").unexpected("a point other than the camera's position"));
        }
        Ok(change)
    }
}
