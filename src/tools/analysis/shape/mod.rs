//! Recognises the shape that a sample of positions or velocities fills, and how unevenly.
//!
//! A bias is named only for a shape that is recognised, and only if it is large enough to see.

pub(super) mod directions;
mod fitting;
pub(super) mod moments;

use glam::{DVec3, Vec3};
use serde::Serialize;

use self::{
    directions::{axis_of, bias_of, flat_bias_of, polar_angles, seen_from},
    moments::{Moments, quantile, share_below, sorted},
};

/// With fewer different points than this, noise could pass for bias.
const FEWEST_JUDGED: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    Point,
    Line,
    Circle,
    /// Or a flat ring.
    Disc,
    /// The surface of a sphere, or a cap of it.
    Sphere,
    /// Directions at any distance: a ball, a shell or a solid cone.
    Ball,
    Cylinder,
    Curve,
    /// Anything else, boxes too.
    Cloud,
}

/// Each `ratio` is how many times denser the crowded part is than the sparse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bias {
    Polar {
        ratio: f64,
    },
    Cube {
        ratio: f64,
    },
    /// Below 1, the rim is the crowded part.
    Radial {
        ratio: f64,
    },
    Correlated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Quantity {
    Velocity,
    Position,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shape {
    pub form: Form,
    pub centre: Vec3,
    pub axis: Vec3,
    /// The least and the greatest angle from the axis, in radians.
    pub angles: [f32; 2],
    /// The least and the greatest distance from the centre; for a cylinder, from its axis.
    pub radii: [f32; 2],
    pub min: Vec3,
    pub max: Vec3,
    #[serde(skip)]
    pub biases: Vec<Bias>,
    /// Of x and z, those that run from 0 to one side although the shape does not point that way.
    #[serde(skip)]
    pub one_sided: Vec<usize>,
}

impl Form {
    /// The power of the radius with which the room inside it grows.
    pub fn dimensions(self) -> Option<i32> {
        match self {
            Self::Disc | Self::Cylinder => Some(2),
            Self::Ball => Some(3),
            _ => None,
        }
    }
}

impl Shape {
    /// `is_random` is false for points that no seed changes, which are a pattern and no sample.
    pub fn of(points: impl Iterator<Item = Vec3>, quantity: Quantity, is_random: bool) -> Self {
        let mut seen = std::collections::HashSet::new();
        let distinct = points.filter(|point| point.is_finite() && seen.insert(point.to_array().map(f32::to_bits)));
        let points: Vec<_> = distinct.map(Vec3::as_dvec3).collect();
        let moments = Moments::of(&points);
        let (form, centre, normal) = fitting::fit(&points, &moments, quantity);
        let radius = |point: &DVec3| normal.map_or(point - centre, |axis| (point - centre).reject_from(axis)).length();
        let radii = sorted(points.iter().map(radius));
        // Near a centre that is only estimated, directions mean little.
        let inner = if form == Form::Ball { quantile(&radii, 0.3) } else { 0.0 };
        let outer: Vec<_> = points.iter().copied().filter(|point| radius(point) >= inner).collect();
        let ways = seen_from(centre, &outer);
        let axis = normal.unwrap_or_else(|| axis_of(&ways));

        let mut biases = Vec::new();
        if is_random && points.len() >= FEWEST_JUDGED {
            biases.extend(match form {
                Form::Sphere | Form::Ball => bias_of(&ways, axis),
                Form::Circle | Form::Disc => flat_bias_of(&ways, axis),
                Form::Curve => Some(Bias::Correlated),
                _ => None,
            });
            let crowding = form.dimensions().and_then(|dimensions| crowding(&radii, dimensions));
            // A flat spread across a forward speed is a cone, and its radius is an angle.
            let is_cone =
                form != Form::Ball && centre.dot(axis).abs() > (centre.length() * 0.999).max(moments.spreads[0] * 0.3);
            biases.extend(match quantity {
                Quantity::Position => crowding.map(|ratio| Bias::Radial { ratio }),
                Quantity::Velocity => {
                    crowding.filter(|ratio| is_cone && *ratio > 3.0).map(|ratio| Bias::Polar { ratio })
                }
            });
        }
        let angles = polar_angles(&ways, axis);
        let ends = |sorted: &[f64]| [0.0, 1.0].map(|share| quantile(sorted, share) as f32);
        let corner =
            |pick: fn(DVec3, DVec3) -> DVec3| points.iter().copied().reduce(pick).unwrap_or_default().as_vec3();
        let (min, max) = (corner(DVec3::min), corner(DVec3::max));
        let mut shape = Self {
            form,
            centre: centre.as_vec3(),
            axis: axis.as_vec3(),
            angles: ends(&angles),
            radii: ends(&radii),
            min,
            max,
            biases,
            one_sided: Vec::new(),
        };
        if is_random && points.len() >= FEWEST_JUDGED && !matches!(form, Form::Curve) {
            shape.one_sided = shape.one_sided_axes(&points, &moments, quantity);
        }
        shape
    }

    fn one_sided_axes(&self, points: &[DVec3], moments: &Moments, quantity: Quantity) -> Vec<usize> {
        let starts_at_zero = |axis: &usize| {
            let [near, far] = [f32::min, f32::max].map(|pick| pick(self.min[*axis].abs(), self.max[*axis].abs()));
            // A hard edge at 0 has its share of the points, which the rim of a ball that touches 0 has not.
            let beside = points.iter().filter(|point| point[*axis].abs() < f64::from(far) * 0.05).count();
            near < far * 0.005 && beside * 40 > points.len()
        };
        let mut axes: Vec<_> = [0, 2].into_iter().filter(starts_at_zero).collect();
        let is_round = !matches!(self.form, Form::Cloud | Form::Line);
        let is_meant = match quantity {
            _ if is_round => axes.len() < 2,
            Quantity::Position => self.form == Form::Line,
            Quantity::Velocity => {
                self.form == Form::Line && moments.middle.cross(moments.axes[0]).length() < moments.spreads[0] * 0.01
            }
        };
        // The way in which it mostly flies is not sideways.
        let forward = (quantity == Quantity::Velocity && axes.len() < 2).then(|| moments.middle.abs().max_position());
        axes.retain(|axis| !is_meant && Some(*axis) != forward);
        axes
    }

    /// The point that directions are seen from. A velocity's direction is the particle's own.
    pub fn apex(&self, quantity: Quantity) -> Vec3 {
        let is_round = matches!(self.form, Form::Sphere | Form::Ball);
        if is_round || quantity == Quantity::Position { self.centre } else { Vec3::ZERO }
    }
}

/// The density in the innermost tenth of the room against that in the outer half, if the inner half
/// holds clearly more or less than the outer. A cloud that fades out is meant to be uneven.
fn crowding(radii: &[f64], dimensions: i32) -> Option<f64> {
    let [inner, outer] = [0.001, 0.999].map(|share| quantile(radii, share));
    let within = |room: f64| {
        let power = inner.powi(dimensions) * (1.0 - room) + outer.powi(dimensions) * room;
        share_below(radii, power.powf(1.0 / f64::from(dimensions)))
    };
    let has_edge = share_below(radii, outer - (outer - inner) * 0.05) < 0.983 && outer > inner * 1.15;
    (has_edge && (within(0.5) - 0.5).abs() > 0.05).then(|| within(0.1) / 0.1 / ((1.0 - within(0.5)) / 0.5))
}
