//! The camera of a baked frame: where it looks from, and which part of its view the frame holds.

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, Vec4, camera::rh};

use crate::{View, effect::source::Camera};

/// An orthographic view reaches this many times the size of what it shows to the front and to the back.
const ORTHOGRAPHIC_REACH: f32 = 20.0;

/// A range of depths behind a [`Lens`]'s focus plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthRange {
    pub near: f32,
    pub far: f32,
}

impl DepthRange {
    pub fn length(self) -> f32 {
        self.far - self.near
    }

    pub fn union(self, other: Self) -> Self {
        Self { near: self.near.min(other.near), far: self.far.max(other.far) }
    }

    pub fn widened_by(self, margin: f32) -> Self {
        Self { near: self.near - margin, far: self.far + margin }
    }
}

/// A rectangle on a [`Lens`]'s focus plane, in world units to the right and upwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crop {
    pub center: Vec2,
    pub half_size: Vec2,
}

impl Crop {
    pub fn between(min: Vec2, max: Vec2) -> Self {
        Self { center: min.midpoint(max), half_size: (max - min) / 2.0 }
    }

    pub fn min(self) -> Vec2 {
        self.center - self.half_size
    }

    pub fn max(self) -> Vec2 {
        self.center + self.half_size
    }

    pub fn union(self, other: Self) -> Self {
        Self::between(self.min().min(other.min()), self.max().max(other.max()))
    }

    /// Returns the square around this rectangle, enlarged `factor` times.
    pub fn square(self, factor: f32) -> Self {
        Self { half_size: Vec2::splat(self.half_size.max_element().max(1e-4) * factor), ..self }
    }
}

/// A direction of view, and the plane across it on which a frame is cropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// A point of the focus plane.
    pub focus: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
    /// The distance from the eye to the focus plane, or `None` for an orthographic lens.
    pub eye_distance: Option<f32>,
}

impl Lens {
    /// Returns the perspective lens of a camera, focused on its target.
    pub fn of(camera: &Camera) -> Self {
        let (right, up) = camera.right_and_up();
        let eye_distance = Some(camera.position.distance(camera.target));
        Self { focus: camera.target, right, up, forward: camera.forward(), eye_distance }
    }

    /// Returns where a point is seen on the focus plane (xy), and how far behind that plane it is (z).
    pub fn project(&self, point: Vec3) -> Vec3 {
        let offset = point - self.focus;
        let local = Vec3::new(offset.dot(self.right), offset.dot(self.up), offset.dot(self.forward));
        // What is right in front of the eye would be endlessly large, so it counts as a little further away.
        let scale = self.eye_distance.map_or(1.0, |distance| distance / (distance + local.z).max(distance * 0.1));
        (local.xy() * scale).extend(local.z)
    }

    /// Returns the point in the world at a place of the focus plane.
    pub fn point_at(&self, place: Vec2) -> Vec3 {
        self.focus + self.right * place.x + self.up * place.y
    }

    /// Converts a depth behind the focus plane to the view depth that the engine measures.
    pub fn view_depth(&self, depth: f32) -> f32 {
        depth + self.eye_distance.unwrap_or(0.0)
    }
}

/// The camera of one picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub lens: Lens,
    pub crop: Crop,
    /// About where the particles are. An orthographic view reaches well beyond it.
    pub depths: DepthRange,
}

impl Shot {
    /// Returns all that a camera sees in a picture of this ratio of width to height.
    pub fn of(camera: &Camera, aspect: f32, depths: DepthRange) -> Self {
        let half_height = camera.position.distance(camera.target) * camera.tan_half_fov();
        Self {
            lens: Lens::of(camera),
            crop: Crop { center: Vec2::ZERO, half_size: Vec2::new(aspect, 1.0) * half_height },
            depths,
        }
    }

    /// Returns the view for the engine, with reversed depth.
    pub fn view(&self) -> View {
        let Self { lens, crop, depths } = self;
        let eye = lens.focus - lens.forward * lens.view_depth(0.0);
        let clip_from_view = match lens.eye_distance {
            None => {
                let reach = depths.widened_by(depths.length().max(crop.half_size.max_element()) * ORTHOGRAPHIC_REACH);
                let (min, max) = (crop.min(), crop.max());
                rh::proj::directx::orthographic(min.x, max.x, min.y, max.y, reach.far, reach.near)
            }
            Some(distance) => {
                let (zoom, shift) = (distance / crop.half_size, crop.center / crop.half_size);
                Mat4::from_cols(
                    Vec4::X * zoom.x,
                    Vec4::Y * zoom.y,
                    shift.extend(0.0).extend(-1.0),
                    Vec4::Z * Camera::NEAR,
                )
            }
        };
        View { view_from_world: rh::view::look_to_mat4(eye, lens.forward, lens.up), clip_from_view }
    }

    /// Returns the corners of the crop in the world, clockwise from the top left.
    pub fn corners(&self) -> [Vec3; 4] {
        [Vec2::new(-1.0, 1.0), Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::NEG_ONE]
            .map(|corner| self.lens.point_at(self.crop.center + self.crop.half_size * corner))
    }
}
