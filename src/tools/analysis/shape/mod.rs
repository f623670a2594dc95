//! Recognises the shape that a sample of positions or velocities fills, and tests whether it is filled uniformly.
//!
//! A bias is reported only for a recognised shape, and only if it is large enough to be visible.

pub(super) mod directions;
mod fit;
mod kinds;
mod patterns;
pub(super) mod statistics;
mod stretch;

use glam::{DVec3, Mat3, Vec3};
use rayon::prelude::*;
use serde::Serialize;

pub use self::kinds::{Bias, Form, Quantity};
use self::{
    directions::{directions_from, planar_bias, polar_angles, spherical_bias, symmetry_axis},
    fit::{FormFit, fit_form},
    patterns::{has_spokes, is_laid_out_by_birth, is_made_of_lines},
    statistics::{Moments, empirical_cdf, quantile, sorted},
    stretch::{Rounding, roundings},
};

/// Bias is tested only on at least this many distinct points, because with fewer, noise could pass for bias.
const MIN_POINTS_FOR_BIAS: usize = 4000;

/// The shape that was fitted to a sample. The field names are keys of the JSON report.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shape {
    pub form: Form,
    pub centre: Vec3,
    pub axis: Vec3,
    /// The minimum and maximum angle from the axis, in radians.
    pub angles: [f32; 2],
    /// The minimum and maximum distance from the centre or, for a cylinder, from its axis.
    pub radii: [f32; 2],
    pub min: Vec3,
    pub max: Vec3,
    /// The matrix that stretches a round shape about its centre into this one, if this one is not round. The axis, the
    /// angles and the radii are those of the round shape.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stretch: Option<Mat3>,
    /// The standard deviations along the principal axes, from the largest to the smallest.
    #[serde(skip)]
    pub std_devs: Vec3,
    /// Whether the points are random, and many enough to be tested for bias.
    #[serde(skip)]
    pub is_tested: bool,
    #[serde(skip)]
    pub biases: Vec<Bias>,
    /// The horizontal axes (0 for x, 2 for z) on which the points run only from 0 to one side, although the shape
    /// does not point that way.
    #[serde(skip)]
    pub one_sided: Vec<usize>,
}

impl Shape {
    /// Fits a shape to a sample, in which the same births come again under a new seed after `births_per_seed` points.
    /// `is_random` is false if no seed changes them; such points are a deliberate pattern, so they are not tested for
    /// bias.
    pub fn fit(sample: &[Vec3], births_per_seed: usize, quantity: Quantity, is_random: bool) -> Self {
        let mut visited = std::collections::HashSet::new();
        let distinct =
            sample.iter().filter(|point| point.is_finite() && visited.insert(point.to_array().map(f32::to_bits)));
        let points: Vec<_> = distinct.map(|point| point.as_dvec3()).collect();
        let moments = Moments::of(&points);
        let is_tested = is_random && points.len() >= MIN_POINTS_FOR_BIAS;
        let mut shape = Self::fit_unstretched(&points, &moments, quantity, is_tested);
        // An ellipse far from the origin can pass for a part of a ring around the origin.
        let is_off_centre = |shape: &Self| shape.centre.as_dvec3().distance(moments.mean) > moments.std_devs[0] * 0.5;
        if is_tested && shape.form == Form::Cloud {
            shape = shape.refitted_as_stretched(&points, &moments, quantity).unwrap_or(shape);
        } else if is_tested && matches!(shape.form, Form::Disc | Form::Ball) && is_off_centre(&shape) {
            let whole = shape.refitted_as_stretched(&points, &moments, quantity);
            shape = whole.filter(|whole| whole.form == shape.form && !is_off_centre(whole)).unwrap_or(shape);
        }
        if shape.form == Form::Curve {
            if is_laid_out_by_birth(sample, births_per_seed, &moments) || is_made_of_lines(&points, &moments) {
                shape.biases.clear();
            }
        } else if is_tested {
            shape.one_sided = shape.one_sided_axes(&points, &moments, quantity);
        }
        shape
    }

    /// Returns the round shape that the points are a stretched copy of, if there is one.
    fn refitted_as_stretched(&self, points: &[DVec3], moments: &Moments, quantity: Quantity) -> Option<Self> {
        roundings(points, moments).into_par_iter().find_map_first(|Rounding { centre, matrix }| {
            // A shape is fitted most surely about the origin. But a flat spread of velocities is a cone only where it is.
            let origin = if quantity == Quantity::Velocity && moments.rank == 2 { centre } else { DVec3::ZERO };
            let rounded: Vec<_> = points.iter().map(|point| origin + matrix * (point - centre)).collect();
            let shape = Self::fit_unstretched(&rounded, &Moments::of(&rounded), quantity, true);
            let shift = matrix.inverse() * (shape.centre.as_dvec3() - origin);
            let is_round = !matches!(shape.form, Form::Cloud | Form::Curve | Form::Line | Form::Point);
            (is_round && shift.length() < moments.std_devs[0] * 0.1).then(|| Self {
                centre: (centre + shift).as_vec3(),
                stretch: Some(matrix.inverse().as_mat3()),
                min: self.min,
                max: self.max,
                std_devs: self.std_devs,
                ..shape
            })
        })
    }

    fn fit_unstretched(points: &[DVec3], moments: &Moments, quantity: Quantity, is_tested: bool) -> Self {
        let FormFit { form, centre, axis: fitted_axis } = fit_form(points, moments, quantity);
        let radius =
            |point: &DVec3| fitted_axis.map_or(point - centre, |axis| (point - centre).reject_from(axis)).length();
        let radii = sorted(points.iter().map(radius));
        // The centre is only an estimate, so the directions of the points nearest to it are unreliable and are left
        // out.
        let min_radius = if form == Form::Ball { quantile(&radii, 0.3) } else { 0.0 };
        let outer_points: Vec<_> = points.iter().copied().filter(|point| radius(point) >= min_radius).collect();
        let directions = directions_from(centre, &outer_points);
        let axis = fitted_axis.unwrap_or_else(|| symmetry_axis(&directions));

        let mut biases = Vec::new();
        if is_tested && (form == Form::Curve || !has_spokes(&directions, axis)) {
            biases.extend(match form {
                Form::Sphere | Form::Ball => spherical_bias(&directions, axis),
                Form::Circle | Form::Disc => planar_bias(&directions, axis),
                Form::Curve => Some(Bias::Correlated),
                _ => None,
            });
            let radial_density_ratio =
                form.dimensions().and_then(|dimensions| radial_density_ratio(&radii, dimensions));
            // A flat spread of velocities across a forward speed is a cone, so its radial bias is really a polar
            // bias.
            let is_cone =
                form != Form::Ball && centre.dot(axis).abs() > (centre.length() * 0.999).max(moments.std_devs[0] * 0.3);
            biases.extend(match quantity {
                Quantity::Position => radial_density_ratio.map(|ratio| Bias::Radial { ratio }),
                Quantity::Velocity => {
                    radial_density_ratio.filter(|ratio| is_cone && *ratio > 3.0).map(|ratio| Bias::Polar { ratio })
                }
            });
        }
        let angles = polar_angles(&directions, axis);
        let min_and_max = |sorted: &[f64]| [0.0, 1.0].map(|probability| quantile(sorted, probability) as f32);
        let corner =
            |extreme: fn(DVec3, DVec3) -> DVec3| points.iter().copied().reduce(extreme).unwrap_or_default().as_vec3();
        let (min, max) = (corner(DVec3::min), corner(DVec3::max));
        Self {
            form,
            centre: centre.as_vec3(),
            axis: axis.as_vec3(),
            angles: min_and_max(&angles),
            radii: min_and_max(&radii),
            min,
            max,
            stretch: None,
            std_devs: DVec3::from(moments.std_devs).as_vec3(),
            is_tested,
            biases,
            one_sided: Vec::new(),
        }
    }

    /// Finds the horizontal axes whose values look like a random number from 0 to 1 that was never centred on 0.
    fn one_sided_axes(&self, points: &[DVec3], moments: &Moments, quantity: Quantity) -> Vec<usize> {
        let starts_at_zero = |axis: &usize| {
            let [near, far] = [f32::min, f32::max].map(|extreme| extreme(self.min[*axis].abs(), self.max[*axis].abs()));
            // A hard edge at 0 has many points next to it, unlike the rim of a ball that merely touches 0.
            let near_zero_count = points.iter().filter(|point| point[*axis].abs() < f64::from(far) * 0.05).count();
            near < far * 0.005 && near_zero_count * 40 > points.len()
        };
        let mut axes: Vec<_> = [0, 2].into_iter().filter(starts_at_zero).collect();
        let is_round = !matches!(self.form, Form::Cloud | Form::Line);
        let is_intended = match quantity {
            _ if is_round => axes.len() < 2,
            Quantity::Position => self.form == Form::Line,
            Quantity::Velocity => {
                self.form == Form::Line && moments.mean.cross(moments.axes[0]).length() < moments.std_devs[0] * 0.01
            }
        };
        // The main direction of flight is expected to be one-sided.
        let forward = (quantity == Quantity::Velocity && axes.len() < 2).then(|| moments.mean.abs().max_position());
        axes.retain(|axis| !is_intended && Some(*axis) != forward);
        axes
    }

    /// The point from which directions are measured. Velocities are measured from zero unless they fill a sphere or
    /// a ball.
    pub fn apex(&self, quantity: Quantity) -> Vec3 {
        let is_round = matches!(self.form, Form::Sphere | Form::Ball);
        if is_round || quantity == Quantity::Position { self.centre } else { Vec3::ZERO }
    }
}

/// Returns the density in the innermost tenth of the volume divided by the density in the outer half, if the two
/// halves hold clearly different numbers of points. A cloud without a sharp edge gives `None`, because one that
/// fades out is meant to be non-uniform.
fn radial_density_ratio(radii: &[f64], dimensions: i32) -> Option<f64> {
    let [inner, outer] = [0.001, 0.999].map(|probability| quantile(radii, probability));
    let fraction_within = |volume_fraction: f64| {
        let power = inner.powi(dimensions) * (1.0 - volume_fraction) + outer.powi(dimensions) * volume_fraction;
        empirical_cdf(radii, power.powf(1.0 / f64::from(dimensions)))
    };
    let has_edge = empirical_cdf(radii, outer - (outer - inner) * 0.05) < 0.983 && outer > inner * 1.15;
    let [core, inner_half] = [0.1, 0.5].map(|volume_fraction| fraction_within(volume_fraction) / volume_fraction);
    // A bias grows towards the middle. A torus, which is densest halfway out, does not.
    let grows_inwards = (core - inner_half) * (inner_half - 1.0).signum() > -0.05;
    (has_edge && grows_inwards && (inner_half - 1.0).abs() > 0.1).then(|| core / (2.0 - inner_half))
}
