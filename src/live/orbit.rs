//! The ways in which a pointer moves the camera.

use glam::{Quat, Vec2, Vec3};

use crate::source::Camera;

/// Offsets are shares of the viewport's height, with y down.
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
}

const RADIANS_PER_HEIGHT: f32 = 3.6;
/// Just short of straight up or down, where the camera would flip.
const STEEPEST: f32 = 1.55;

pub fn orbit(camera: &Camera, by: Vec2) -> Camera {
    let (away, distance) = (-camera.forward(), camera.position.distance(camera.target));
    let yaw = away.x.atan2(away.z) - by.x * RADIANS_PER_HEIGHT;
    let pitch = (away.y.clamp(-1.0, 1.0).asin() + by.y * RADIANS_PER_HEIGHT).clamp(-STEEPEST, STEEPEST);
    let away = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch) * Vec3::Z;
    Camera { position: camera.target + away * distance, ..*camera }
}

pub fn pan(camera: &Camera, by: Vec2) -> Camera {
    let ((right, up), distance) = (camera.right_and_up(), camera.position.distance(camera.target));
    let shift = (up * by.y - right * by.x) * 2.0 * distance * camera.half_height();
    Camera { position: camera.position + shift, target: camera.target + shift, ..*camera }
}

pub fn zoom(camera: &Camera, factor: f32) -> Camera {
    let distance = (camera.position.distance(camera.target) * factor).clamp(Camera::NEAR * 4.0, 1e5);
    Camera { position: camera.target - camera.forward() * distance, ..*camera }
}
