//! Defines the position, rotation and scale that place a player in the world.

use glam::{Affine3A, Quat, Vec3};

use super::{
    format::json_object,
    input::{position_key, rotation_key, scale_key},
};

json_object! {
    /// A player's placement in the world. The scale is applied first, then the rotation, then the translation.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Transform {
        /// Where it stands, in metres.
        pub position: Vec3 = position_key().hidden_default(Self::IDENTITY.position),
        /// How it is turned, as a unit quaternion.
        pub rotation: Quat = rotation_key().hidden_default(Self::IDENTITY.rotation),
        /// Its size along each of its own axes.
        pub scale: Vec3 = scale_key().hidden_default(Self::IDENTITY.scale),
    }
}

impl Transform {
    /// The transform at the origin, with no rotation and a scale of 1.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Returns the scale of the axis that is scaled most, without its sign.
    pub(crate) fn largest_scale(&self) -> f32 {
        self.scale.abs().max_element()
    }

    /// Returns the transform as an affine matrix.
    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}
