//! Orbits, pans and zooms the camera.

use glam::{Quat, Vec2, Vec3};

use crate::effect::source::{Aabb, Camera};

/// A camera move. Offsets are fractions of the viewport's height, with y pointing down.
#[derive(Clone, Copy, Debug)]
pub enum CameraMove {
    /// Circles the target.
    Orbit(Vec2),
    /// Slides the camera and its target so that what is at the target follows the pointer.
    Pan(Vec2),
    /// Multiplies the distance to the target.
    Zoom(f32),
    /// Fits the particles into view, from the present direction.
    Frame,
    /// Fits a box of the world into view, from the present direction.
    FrameBox(Aabb),
}

const RADIANS_PER_HEIGHT: f32 = 3.6;
/// The pitch stops just short of straight up or down, where the camera would flip.
const MAX_PITCH_RADIANS: f32 = 1.55;

pub fn orbit(camera: &Camera, offset: Vec2) -> Camera {
    let (target_to_eye, distance) = (-camera.forward(), camera.position.distance(camera.target));
    let yaw = target_to_eye.x.atan2(target_to_eye.z) - offset.x * RADIANS_PER_HEIGHT;
    let pitch = (target_to_eye.y.clamp(-1.0, 1.0).asin() + offset.y * RADIANS_PER_HEIGHT)
        .clamp(-MAX_PITCH_RADIANS, MAX_PITCH_RADIANS);
    let target_to_eye = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch) * Vec3::Z;
    Camera { position: camera.target + target_to_eye * distance, ..*camera }
}

pub fn pan(camera: &Camera, offset: Vec2) -> Camera {
    let ((right, up), distance) = (camera.right_and_up(), camera.position.distance(camera.target));
    let shift = (up * offset.y - right * offset.x) * 2.0 * distance * camera.tan_half_fov();
    Camera { position: camera.position + shift, target: camera.target + shift, ..*camera }
}

pub fn zoom(camera: &Camera, factor: f32) -> Camera {
    let distance = (camera.position.distance(camera.target) * factor).clamp(Camera::NEAR * 4.0, 1e5);
    Camera { position: camera.target - camera.forward() * distance, ..*camera }
}

pub fn frame_box(camera: &Camera, bounds: Aabb) -> Camera {
    /// The share of the picture's height that the sphere around the box takes.
    const FILL: f32 = 0.8;
    let (target, radius) = (bounds.min.midpoint(bounds.max), bounds.min.distance(bounds.max) / 2.0);
    let centered = Camera { position: target - camera.forward(), target, ..*camera };
    zoom(&centered, radius / (camera.tan_half_fov() * FILL))
}
