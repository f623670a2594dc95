//! Finds the form of a cloud of points, with its centre and axis, wherever it stands and points.

use std::f64::consts::TAU;

use glam::DVec3;

use super::{
    Form, Quantity,
    directions::{around, axis_of, lean, seen_from},
    moments::{Moments, equal_bins, is_independent, quantile, sorted},
};

/// The form, its centre and, for one that is flat or a cylinder, its axis.
pub fn fit(points: &[DVec3], moments: &Moments, quantity: Quantity) -> (Form, DVec3, Option<DVec3>) {
    let Moments { middle, axes, rank, .. } = *moments;
    let loose = if quantity == Quantity::Velocity { DVec3::ZERO } else { middle };
    if rank < 2 {
        return ([Form::Point, Form::Line][rank], loose, None);
    }
    let (fitted, is_round) = moments.fit_round(points);
    let collapses = |centre: DVec3, points: &[DVec3]| {
        let ways = seen_from(centre, points);
        Moments::of(&ways).is_odd_curve(&ways)
    };
    let upwards = |axis: DVec3| axis * axis.dot(DVec3::new(0.1, 1.0, 0.01)).signum();
    // One random for both direction and speed is sound, so a velocity is judged by its direction.
    if moments.is_odd_curve(points) && (quantity == Quantity::Position || is_round || collapses(DVec3::ZERO, points)) {
        return (Form::Curve, if is_round { fitted } else { loose }, None);
    }
    if rank == 2 {
        let (normal, below_origin) = (upwards(axes[2]), middle.project_onto(axes[2]));
        let disc = [below_origin, fitted, middle].into_iter().find(|centre| is_round_about(points, *centre, normal));
        return match (is_round, disc) {
            (true, _) => (Form::Circle, fitted, Some(normal)),
            (_, Some(centre)) => (Form::Disc, centre, Some(normal)),
            _ => (Form::Cloud, loose, None),
        };
    }
    if is_round {
        return (Form::Sphere, fitted, None);
    }
    if collapses(DVec3::ZERO, points) {
        return (Form::Curve, DVec3::ZERO, None);
    }
    // From far away, any small thing is at one distance in every direction.
    let is_near = middle.length() < moments.spreads[0] * 12.0;
    if is_near && is_ball(points, DVec3::ZERO) {
        return (Form::Ball, DVec3::ZERO, None);
    }
    let some: Vec<_> = points.iter().copied().step_by(points.len().div_ceil(4096)).collect();
    // A principal axis is precise only if its spread stands apart.
    let stands_apart = |at: &usize| {
        (0..3).all(|other| other == *at || (moments.spreads[other] / moments.spreads[*at]).ln().abs() > 0.15)
    };
    let independent = (0..3).map(|start| independent_axis(points, moments, start));
    let mut candidates =
        DVec3::AXES.into_iter().chain((0..3).filter(stands_apart).map(|at| axes[at])).chain(independent).chain(axes);
    if let Some(axis) = candidates.find(|axis| is_cylinder(&some, middle, *axis) && is_cylinder(points, middle, *axis))
    {
        return (Form::Cylinder, middle, Some(upwards(axis)));
    }
    let lines = axes.into_iter().chain((fitted - middle).try_normalize());
    let apexes = lines.flat_map(|axis| apexes(points, &some, moments, axis));
    if let Some(centre) = [middle, fitted].into_iter().chain(apexes).find(|centre| is_ball(points, *centre)) {
        return (Form::Ball, centre, None);
    }
    let centre = enclosing_centre(&some);
    match collapses(centre, &beyond(points, centre, 0.5)) {
        true => (Form::Curve, centre, None),
        false => (Form::Cloud, loose, None),
    }
}

/// The points without the `share` that is nearest to `centre`.
fn beyond(points: &[DVec3], centre: DVec3, share: f64) -> Vec<DVec3> {
    let least = quantile(&sorted(points.iter().step_by(7).map(|point| point.distance(centre))), share);
    points.iter().copied().filter(|point| point.distance(centre) >= least).collect()
}

/// Whether the distance from `centre` is the same in every direction.
fn is_ball(points: &[DVec3], centre: DVec3) -> bool {
    let points = beyond(points, centre, 0.3);
    let ways = seen_from(centre, &points);
    let axis = axis_of(&ways);
    let (band, around) = (equal_bins(ways.iter().map(|way| way.dot(axis)), 8), around(axis));
    let eighth = |way: DVec3| {
        let turn = around(way);
        usize::from(turn.x < 0.0) * 4 + usize::from(turn.y < 0.0) * 2 + usize::from(turn.x.abs() < turn.y.abs())
    };
    let radii = points.iter().map(|point| point.distance(centre));
    is_independent(ways.iter().map(|way| band(way.dot(axis)) * 8 + eighth(*way)).zip(radii), 64)
}

/// Whether the distance from a line is the same all round it.
fn is_round_about(points: &[DVec3], centre: DVec3, axis: DVec3) -> bool {
    let around = around(axis);
    let sector = |point: &DVec3| ((around(point - centre).to_angle() / TAU + 0.5) * 24.0) as usize;
    is_independent(
        points.iter().map(|point| (sector(point), (point - centre).reject_from_normalized(axis).length())),
        24,
    )
}

/// Whether it is the same all along it too.
fn is_cylinder(points: &[DVec3], centre: DVec3, axis: DVec3) -> bool {
    let height = equal_bins(points.iter().map(|point| point.dot(axis)), 8);
    let radii =
        points.iter().map(|point| (height(point.dot(axis)), (point - centre).reject_from_normalized(axis).length()));
    is_independent(radii, 8) && is_round_about(points, centre, axis)
}

/// An axis along which the points are independent of the rest, by fixed-point iteration on their
/// kurtosis. It finds the axis of a cylinder that spreads alike in every direction.
fn independent_axis(points: &[DVec3], moments: &Moments, start: usize) -> DVec3 {
    let white: Vec<_> = points.iter().map(|point| moments.whitened(*point)).collect();
    let found = (0..12).fold(DVec3::AXES[start], |axis, _| {
        let pull = white.iter().map(|point| point * point.dot(axis).powi(3)).sum::<DVec3>() / white.len() as f64;
        (pull - axis * 3.0).normalize_or(axis)
    });
    (0..3).map(|at| moments.axes[at] * found[at] / moments.spreads[at]).sum::<DVec3>().normalize()
}

/// The points on the line through the middle that could be the tip of a solid cone.
fn apexes(points: &[DVec3], some: &[DVec3], moments: &Moments, axis: DVec3) -> Vec<DVec3> {
    let across = axis.any_orthonormal_pair();
    let variance = |way: DVec3| (0..3).map(|at| (moments.axes[at].dot(way) * moments.spreads[at]).powi(2)).sum::<f64>();
    if !(0.9..1.1).contains(&(variance(across.0) / variance(across.1))) {
        return Vec::new();
    }
    let at = |step: f64| moments.middle + axis * moments.spreads[0] * step.sinh();
    let steps = (-12..=12).map(|step| f64::from(step) * 0.25);
    let leans: Vec<_> = steps.map(|step| (step, lean(some, at(step), axis))).collect();
    let refined = |pair: &[(f64, f64)]| {
        let mut ends = [pair[0].0, pair[1].0].map(|step| (step, lean(points, at(step), axis)));
        for _ in 0..3 {
            let step = ends[1].0 - ends[1].1 * (ends[1].0 - ends[0].0) / (ends[1].1 - ends[0].1);
            ends = [ends[1], (step, lean(points, at(step), axis))];
        }
        Some(at(ends[1].0)).filter(|apex| apex.is_finite())
    };
    leans.windows(2).filter(|pair| pair[0].1 * pair[1].1 < 0.0).filter_map(refined).collect()
}

/// About the centre of the smallest ball that holds the points.
fn enclosing_centre(points: &[DVec3]) -> DVec3 {
    (1..200).fold(points[0], |centre, step| {
        let furthest = points.iter().max_by(|a, b| a.distance_squared(centre).total_cmp(&b.distance_squared(centre)));
        centre.lerp(furthest.copied().unwrap_or(centre), 1.0 / f64::from(step + 1))
    })
}
