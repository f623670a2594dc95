//! The categories of shape recognition: which vector is measured, which form it fills, and how it is biased.

use serde::Serialize;

/// The geometric form that a sample of points fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    Point,
    Line,
    Circle,
    /// A disc or a flat ring.
    Disc,
    /// The surface of a sphere, or a cap of it.
    Sphere,
    /// A volume whose radius does not depend on direction: a ball, a shell or a solid cone.
    Ball,
    Cylinder,
    /// A curve other than a line, a circle or an ellipse.
    Curve,
    /// The surface of the model that the player emits from.
    Surface,
    /// Any other form, including a box.
    Cloud,
}

/// A way in which a sample fails to fill its form uniformly. Each `ratio` is the density of the crowded part
/// divided by the density of the sparse part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bias {
    /// Directions crowd around the axis.
    Polar { ratio: f64 },
    /// Directions come from normalising points in a cube or a square, so they crowd towards its corners.
    Cube { ratio: f64 },
    /// Points crowd the centre or, if the ratio is below 1, the rim.
    Radial { ratio: f64 },
    /// Points crowd some parts of a model's surface.
    UnevenSurface { ratio: f64 },
    /// The coordinates depend on each other, so the points collapse onto a curve.
    Correlated,
}

/// The vector field of a particle that is analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Quantity {
    Velocity,
    Position,
}

impl Form {
    /// Whether the form is round about one axis, so that it is best seen along that axis.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Circle | Self::Disc | Self::Cylinder)
    }

    /// The power of the radius with which the enclosed area or volume grows, for forms that have an interior.
    pub fn dimensions(self) -> Option<i32> {
        match self {
            Self::Disc | Self::Cylinder => Some(2),
            Self::Ball => Some(3),
            _ => None,
        }
    }
}
