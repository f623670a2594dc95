//! Classifies a sample of points as a geometric form, and estimates its centre and axis at any position and
//! orientation.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::{
    directions::{PREFERRED_UP, azimuth_around, directions_from, radius_cosine_covariance, symmetry_axis},
    kinds::{Form, Quantity},
    statistics::{Moments, dependence_score, quantile, quantile_bins, sorted},
};

/// The form that fits a sample, and where it stands.
pub struct FormFit {
    pub form: Form,
    pub centre: DVec3,
    /// The normal of a circle or a disc, or the axis of a cylinder.
    pub axis: Option<DVec3>,
}

impl FormFit {
    fn new(form: Form, centre: DVec3) -> Self {
        Self { form, centre, axis: None }
    }

    fn with_axis(form: Form, centre: DVec3, axis: DVec3) -> Self {
        Self { form, centre, axis: Some(axis) }
    }
}

/// Tries the forms from the most specific to the least, and falls back on [`Form::Cloud`].
pub fn fit_form(points: &[DVec3], moments: &Moments, quantity: Quantity) -> FormFit {
    let Moments { mean, axes, rank, .. } = *moments;
    let default_centre = if quantity == Quantity::Velocity { DVec3::ZERO } else { mean };
    if rank < 2 {
        return FormFit::new([Form::Point, Form::Line][rank], default_centre);
    }
    let (sphere_centre, is_round) = moments.fit_sphere(points);
    let directions_form_curve = |centre: DVec3, points: &[DVec3]| {
        let directions = directions_from(centre, points);
        Moments::of(&directions).is_irregular_curve(&directions)
    };
    let upwards = |axis: DVec3| axis * axis.dot(PREFERRED_UP).signum();
    // Using one random number for both direction and speed is valid, so velocities count as a curve only if their
    // directions do.
    if moments.is_irregular_curve(points)
        && (quantity == Quantity::Position || is_round || directions_form_curve(DVec3::ZERO, points))
    {
        return FormFit::new(Form::Curve, if is_round { sphere_centre } else { default_centre });
    }
    if rank == 2 {
        let normal = upwards(axes[2]);
        let projected_origin = mean.project_onto(axes[2]);
        let disc = [projected_origin, sphere_centre, mean].into_iter().find(|centre| {
            centre.distance(mean) < moments.std_devs[0] * 3.0 && disc_misfit(points, *centre, normal) < 1.0
        });
        return match (is_round, disc) {
            (true, _) => FormFit::with_axis(Form::Circle, sphere_centre, normal),
            (_, Some(centre)) => FormFit::with_axis(Form::Disc, centre, normal),
            _ => FormFit::new(Form::Cloud, default_centre),
        };
    }
    if is_round {
        return FormFit::new(Form::Sphere, sphere_centre);
    }
    if directions_form_curve(DVec3::ZERO, points) {
        return FormFit::new(Form::Curve, DVec3::ZERO);
    }
    // Any small cloud far from the origin has about the same radius in every direction, and would pass for part of
    // a ball.
    let is_near = mean.length() < moments.std_devs[0] * 12.0;
    if is_near && ball_misfit(points, DVec3::ZERO) < 1.0 {
        return FormFit::new(Form::Ball, DVec3::ZERO);
    }
    let subsample: Vec<_> = points.iter().copied().step_by(points.len().div_ceil(4096)).collect();
    // A subsample rules out most candidates cheaply, and the whole sample chooses among the rest.
    let best = |candidates: Vec<DVec3>, misfit: &dyn Fn(&[DVec3], DVec3) -> f64| {
        let scored = candidates
            .into_iter()
            .filter(|candidate| misfit(&subsample, *candidate) < 1.5)
            .map(|candidate| (misfit(points, candidate), candidate));
        scored.filter(|(score, _)| *score < 1.0).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let whitened: Vec<_> = points.iter().map(|point| moments.whitened(*point)).collect();
    let candidates = [DVec3::AXES, axes, DVec3::AXES.map(|start| independent_axis(&whitened, moments, start))].concat();
    let cylinder = best(candidates, &|points, axis| cylinder_misfit(points, mean, axis));
    let lines = axes.into_iter().chain((sphere_centre - mean).try_normalize());
    let apexes = lines.flat_map(|axis| apexes(points, &subsample, moments, axis));
    let ball = best(apexes.chain([mean, sphere_centre]).collect(), &ball_misfit);
    match (cylinder, ball) {
        (Some((score, axis)), ball) if ball.is_none_or(|(other, _)| score < other) => {
            return FormFit::with_axis(Form::Cylinder, mean, upwards(axis));
        }
        (_, Some((_, centre))) => return FormFit::new(Form::Ball, centre),
        _ => {}
    }
    let centre = enclosing_centre(&subsample);
    match directions_form_curve(centre, &without_nearest(points, centre, 0.5)) {
        true => FormFit::new(Form::Curve, centre),
        false => FormFit::new(Form::Cloud, default_centre),
    }
}

/// Whether the points' distance from `centre` is about the same in every direction in which there are any.
pub fn is_round_about(points: &[DVec3], centre: DVec3) -> bool {
    ball_misfit(points, centre) < 1.5
}

/// Returns the points without the `fraction` of them that is nearest to `centre`.
fn without_nearest(points: &[DVec3], centre: DVec3, fraction: f64) -> Vec<DVec3> {
    let min_distance = quantile(&sorted(points.iter().step_by(7).map(|point| point.distance(centre))), fraction);
    points.iter().copied().filter(|point| point.distance(centre) >= min_distance).collect()
}

/// Scores how strongly the distance from `centre` depends on direction. A ball scores below 1; see
/// [`dependence_score`].
fn ball_misfit(points: &[DVec3], centre: DVec3) -> f64 {
    let points = without_nearest(points, centre, 0.3);
    let directions = directions_from(centre, &points);
    let axis = symmetry_axis(&directions);
    let band = quantile_bins(directions.iter().map(|direction| direction.dot(axis)), 8);
    let azimuth_of = azimuth_around(axis);
    let octant = |direction: DVec3| {
        let azimuth = azimuth_of(direction);
        usize::from(azimuth.x < 0.0) * 4
            + usize::from(azimuth.y < 0.0) * 2
            + usize::from(azimuth.x.abs() < azimuth.y.abs())
    };
    let radii = points.iter().map(|point| point.distance(centre));
    dependence_score(
        directions.iter().map(|direction| band(direction.dot(axis)) * 8 + octant(*direction)).zip(radii),
        64,
    )
}

/// Scores how strongly the distance from an axis depends on the azimuth around it. A disc scores below 1.
fn disc_misfit(points: &[DVec3], centre: DVec3, axis: DVec3) -> f64 {
    let azimuth_of = azimuth_around(axis);
    let radius = |point: &DVec3| (point - centre).reject_from_normalized(axis).length();
    dependence_score(points.iter().map(|point| (sector(azimuth_of(point - centre), 24), radius(point))), 24)
}

/// Scores how strongly the distance from an axis depends on azimuth and height. A cylinder scores below 1. A wrong
/// axis shows only when the points are binned by both together.
fn cylinder_misfit(points: &[DVec3], centre: DVec3, axis: DVec3) -> f64 {
    let height = quantile_bins(points.iter().map(|point| point.dot(axis)), 8);
    let azimuth_of = azimuth_around(axis);
    let radius = |point: &DVec3| (point - centre).reject_from_normalized(axis).length();
    dependence_score(
        points
            .iter()
            .map(|point| (height(point.dot(axis)) * 12 + sector(azimuth_of(point - centre), 12), radius(point))),
        96,
    )
}

/// Returns the index of the equal sector of the unit circle that contains `azimuth`.
fn sector(azimuth: DVec2, sectors: usize) -> usize {
    ((azimuth.to_angle() / TAU + 0.5) * sectors as f64) as usize % sectors
}

/// Finds an axis along which the points are independent of their other coordinates, by fixed-point iteration on
/// kurtosis (FastICA). This finds the axis of a cylinder even if its variance is the same in every direction.
fn independent_axis(whitened: &[DVec3], moments: &Moments, start: DVec3) -> DVec3 {
    let whitened_axis = (0..10).fold(start, |axis, _| {
        let gradient =
            whitened.iter().map(|point| point * point.dot(axis).powi(3)).sum::<DVec3>() / whitened.len() as f64;
        (gradient - axis * 3.0).normalize_or(axis)
    });
    (0..3).map(|index| moments.axes[index] * whitened_axis[index] / moments.std_devs[index]).sum::<DVec3>().normalize()
}

/// Finds the points on the line through the mean along `axis` that could be the apex of a solid cone. Seen from an
/// apex, radius and direction are uncorrelated, so this scans for sign changes of their covariance and refines each
/// with the secant method.
fn apexes(points: &[DVec3], subsample: &[DVec3], moments: &Moments, axis: DVec3) -> Vec<DVec3> {
    let across = axis.any_orthonormal_pair();
    let variance = |direction: DVec3| {
        (0..3).map(|index| (moments.axes[index].dot(direction) * moments.std_devs[index]).powi(2)).sum::<f64>()
    };
    if !(0.9..1.1).contains(&(variance(across.0) / variance(across.1))) {
        return Vec::new();
    }
    let point_at = |step: f64| moments.mean + axis * moments.std_devs[0] * step.sinh();
    let steps = (-12..=12).map(|step| f64::from(step) * 0.25);
    let covariances: Vec<_> =
        steps.map(|step| (step, radius_cosine_covariance(subsample, point_at(step), axis))).collect();
    let refined = |pair: &[(f64, f64)]| {
        let mut iterates =
            [pair[0].0, pair[1].0].map(|step| (step, radius_cosine_covariance(points, point_at(step), axis)));
        for _ in 0..3 {
            let step =
                iterates[1].0 - iterates[1].1 * (iterates[1].0 - iterates[0].0) / (iterates[1].1 - iterates[0].1);
            let step = step.clamp(pair[0].0 - 0.25, pair[1].0 + 0.25);
            iterates = if step.is_finite() {
                [iterates[1], (step, radius_cosine_covariance(points, point_at(step), axis))]
            } else {
                iterates
            };
        }
        Some(point_at(iterates[1].0)).filter(|apex| apex.is_finite())
    };
    covariances.windows(2).filter(|pair| pair[0].1 * pair[1].1 < 0.0).filter_map(refined).collect()
}

/// Approximates the centre of the smallest ball that encloses the points.
fn enclosing_centre(points: &[DVec3]) -> DVec3 {
    (1..200).fold(points[0], |centre, step| {
        let furthest = points.iter().max_by(|a, b| a.distance_squared(centre).total_cmp(&b.distance_squared(centre)));
        centre.lerp(furthest.copied().unwrap_or(centre), 1.0 / f64::from(step + 1))
    })
}
