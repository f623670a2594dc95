//! The lights that a model brings with it.

use glam::Vec3;

/// A light at a node, as glTF's `KHR_lights_punctual` defines it. Spot and directional lights shine along the node's −Z.
#[derive(Clone, Copy, Debug)]
pub struct PunctualLight {
    pub node: usize,
    pub kind: LightKind,
    /// Linear RGB.
    pub color: Vec3,
    /// In candela, or in lux for a directional light.
    pub intensity: f32,
    /// The distance at which the light ends, if the file gives one.
    pub range: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Directional,
    Point,
    /// The light fades from the inner angle to the outer. Both are in radians from the axis.
    Spot {
        inner_angle: f32,
        outer_angle: f32,
    },
}
