//! Finds the scaling that makes a stretched shape round again, so that an ellipsoid is tested as the ball that it was
//! drawn as.

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::{
    fit::is_round_about,
    statistics::{Moments, mean, outer_product, symmetric_eigen},
};

/// The fit uses at most this many points.
const MAX_POINTS: usize = 8192;
const ITERATIONS: usize = 16;
/// For even directions, a step of 3.75 would be Newton's. A smaller one also converges for directions that are not.
const STEP: f64 = 2.5;

/// A linear map about a centre, which takes a stretched shape to a round one.
#[derive(Clone, Copy)]
pub struct Rounding {
    pub centre: DVec3,
    /// A symmetric matrix that leaves the shape's longest axis as it is.
    pub matrix: DMat3,
}

impl Rounding {
    fn apply(&self, point: DVec3) -> DVec3 {
        self.centre + self.matrix * (point - self.centre)
    }

    /// Creates the rounding under which `metric` gives the square of a distance. Axes from `rank` on are left alone.
    fn from_metric(centre: DVec3, metric: DMat3, moments: &Moments) -> Self {
        let normal = if moments.rank == 2 { outer_product(moments.axes[2]) } else { DMat3::ZERO };
        let in_plane = DMat3::IDENTITY - normal;
        let axes = &symmetric_eigen(in_plane * metric * in_plane)[..moments.rank];
        let longest = axes[moments.rank - 1].1;
        let matrix = axes.iter().map(|(axis, value)| outer_product(*axis) * (value / longest).sqrt()).sum::<DMat3>();
        Self { centre, matrix: matrix + normal }
    }
}

/// Returns the map that gives the points the same variance along every axis in which they have any.
fn whitening_of(moments: &Moments) -> DMat3 {
    (0..moments.rank).map(|index| outer_product(moments.axes[index]) / moments.std_devs[index]).sum()
}

/// Refines a map until the distance from `centre` no longer depends on direction. Unlike equal variances, that holds for
/// the right map however the directions are biased.
fn refined(points: &[DVec3], centre: DVec3, start: DMat3) -> DMat3 {
    (0..ITERATIONS).fold(start, |map, _| {
        let offsets: Vec<_> = points.iter().map(|point| map * (point - centre)).collect();
        let mean_square = mean(offsets.iter().map(|offset| offset.length_squared()));
        let excess =
            |offset: &DVec3| outer_product(offset.normalize_or_zero()) * (offset.length_squared() / mean_square - 1.0);
        let gradient = offsets.iter().map(excess).sum::<DMat3>() / offsets.len() as f64;
        (DMat3::IDENTITY - gradient * STEP) * map
    })
}

/// Returns the roundings that are worth trying on a cloud of points, with the likeliest first.
pub fn roundings(points: &[DVec3], moments: &Moments) -> Vec<Rounding> {
    let subsample: Vec<_> = points.iter().copied().step_by(points.len().div_ceil(MAX_POINTS)).collect();
    let (min, max) =
        points.iter().fold((DVec3::MAX, DVec3::MIN), |(min, max), point| (min.min(*point), max.max(*point)));
    let (middle, whitening) = (min.midpoint(max), whitening_of(moments));
    let rounding = |centre, map: DMat3| Rounding::from_metric(centre, map.transpose() * map, moments);
    // The last centre is that of a dome.
    let centres = [DVec3::ZERO, middle, moments.mean.with_y(min.y)].into_par_iter();
    let near_centres = centres.filter(|centre| (whitening * (centre - moments.mean)).length() < 2.5);
    let refine = |centre: DVec3| {
        let mirrored: Vec<_> = subsample.iter().flat_map(|point| [*point, centre * 2.0 - point]).collect();
        let start = if moments.rank == 3 { whitening_of(&Moments::of(&mirrored)) } else { whitening };
        rounding(centre, refined(&subsample, centre, start))
    };
    let balls = near_centres.map(refine).filter(|rounding| {
        let rounded: Vec<_> = subsample.iter().map(|point| rounding.apply(*point)).collect();
        rounding.matrix.is_finite() && is_round_about(&rounded, rounding.centre)
    });
    // A cylinder has no centre from which it is round, but equal variances make its cross-section so.
    balls.chain((moments.rank == 3).then(|| rounding(middle, whitening))).collect()
}
