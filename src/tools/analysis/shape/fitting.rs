//! Finds the form of a cloud of points, with its centre and axis, wherever it stands and points.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::{
    Form, Quantity,
    directions::{UPWARDS, around, axis_of, lean, seen_from},
    moments::{Moments, dependence, equal_bins, quantile, sorted},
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
    let upwards = |axis: DVec3| axis * axis.dot(UPWARDS).signum();
    // One random for both direction and speed is sound, so a velocity is judged by its direction.
    if moments.is_odd_curve(points) && (quantity == Quantity::Position || is_round || collapses(DVec3::ZERO, points)) {
        return (Form::Curve, if is_round { fitted } else { loose }, None);
    }
    if rank == 2 {
        let (normal, below_origin) = (upwards(axes[2]), middle.project_onto(axes[2]));
        let disc = [below_origin, fitted, middle].into_iter().find(|centre| {
            centre.distance(middle) < moments.spreads[0] * 3.0 && unlike_disc(points, *centre, normal) < 1.0
        });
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
    if is_near && unlike_ball(points, DVec3::ZERO) < 1.0 {
        return (Form::Ball, DVec3::ZERO, None);
    }
    let some: Vec<_> = points.iter().copied().step_by(points.len().div_ceil(4096)).collect();
    // A few of the points rule out most candidates, and all of them choose among the rest.
    let best = |candidates: Vec<DVec3>, unlike: &dyn Fn(&[DVec3], DVec3) -> f64| {
        let scored =
            candidates.into_iter().filter(|own| unlike(&some, *own) < 1.5).map(|own| (unlike(points, own), own));
        scored.filter(|(score, _)| *score < 1.0).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let white: Vec<_> = points.iter().map(|point| moments.whitened(*point)).collect();
    let candidates = [DVec3::AXES, axes, DVec3::AXES.map(|start| independent_axis(&white, moments, start))].concat();
    let cylinder = best(candidates, &|points, axis| unlike_cylinder(points, middle, axis));
    let lines = axes.into_iter().chain((fitted - middle).try_normalize());
    let apexes = lines.flat_map(|axis| apexes(points, &some, moments, axis));
    let ball = best(apexes.chain([middle, fitted]).collect(), &unlike_ball);
    match (cylinder, ball) {
        (Some((score, axis)), ball) if ball.is_none_or(|(other, _)| score < other) => {
            return (Form::Cylinder, middle, Some(upwards(axis)));
        }
        (_, Some((_, centre))) => return (Form::Ball, centre, None),
        _ => {}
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

/// The [`dependence`] of the distance from `centre` on the direction.
fn unlike_ball(points: &[DVec3], centre: DVec3) -> f64 {
    let points = beyond(points, centre, 0.3);
    let ways = seen_from(centre, &points);
    let axis = axis_of(&ways);
    let (band, around) = (equal_bins(ways.iter().map(|way| way.dot(axis)), 8), around(axis));
    let eighth = |way: DVec3| {
        let turn = around(way);
        usize::from(turn.x < 0.0) * 4 + usize::from(turn.y < 0.0) * 2 + usize::from(turn.x.abs() < turn.y.abs())
    };
    let radii = points.iter().map(|point| point.distance(centre));
    dependence(ways.iter().map(|way| band(way.dot(axis)) * 8 + eighth(*way)).zip(radii), 64)
}

/// That of the distance from a line on the angle around it.
fn unlike_disc(points: &[DVec3], centre: DVec3, axis: DVec3) -> f64 {
    let around = around(axis);
    let radius = |point: &DVec3| (point - centre).reject_from_normalized(axis).length();
    dependence(points.iter().map(|point| (sector(around(point - centre), 24), radius(point))), 24)
}

/// The same, and on the place along the line. A wrong axis shows only where both are looked at together.
fn unlike_cylinder(points: &[DVec3], centre: DVec3, axis: DVec3) -> f64 {
    let height = equal_bins(points.iter().map(|point| point.dot(axis)), 8);
    let (around, radius) = (around(axis), |point: &DVec3| (point - centre).reject_from_normalized(axis).length());
    dependence(
        points.iter().map(|point| (height(point.dot(axis)) * 12 + sector(around(point - centre), 12), radius(point))),
        96,
    )
}

fn sector(turn: DVec2, sectors: usize) -> usize {
    ((turn.to_angle() / TAU + 0.5) * sectors as f64) as usize % sectors
}

/// An axis along which the points are independent of the rest, by fixed-point iteration on their
/// kurtosis. It finds the axis of a cylinder that spreads alike in every direction.
fn independent_axis(white: &[DVec3], moments: &Moments, start: DVec3) -> DVec3 {
    let found = (0..10).fold(start, |axis, _| {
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
            let step = step.clamp(pair[0].0 - 0.25, pair[1].0 + 0.25);
            ends = if step.is_finite() { [ends[1], (step, lean(points, at(step), axis))] } else { ends };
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
