//! The middle and the principal axes of a cloud of points, and what follows from them.

use std::collections::HashSet;

use glam::{DMat3, DQuat, DVec3};

/// A cloud is flat along an axis on which it spreads less than this share of its widest.
const FLAT: f64 = 5e-4;

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0_u32), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The value below which `share` of some sorted values lie.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted.get((share * sorted.len().saturating_sub(1) as f64) as usize).copied().unwrap_or(0.0)
}

/// The share of some sorted values that lie below `value`.
pub fn share_below(sorted: &[f64], value: f64) -> f64 {
    sorted.partition_point(|own| *own < value) as f64 / sorted.len().max(1) as f64
}

pub fn outer(point: DVec3) -> DMat3 {
    DMat3::from_cols(point * point.x, point * point.y, point * point.z)
}

/// The axes and values of a symmetric matrix, largest first, by Jacobi rotations.
pub fn eigen(mut matrix: DMat3) -> [(DVec3, f64); 3] {
    let mut axes = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (1, 2), (2, 0)].into_iter().cycle().take(24) {
        let angle = 0.5 * f64::atan2(2.0 * matrix.col(p)[q], matrix.col(p)[p] - matrix.col(q)[q]);
        let angle = angle - (angle / std::f64::consts::FRAC_PI_2).round() * std::f64::consts::FRAC_PI_2;
        let turn = DMat3::from_quat(DQuat::from_axis_angle(DVec3::AXES[3 - p - q], angle));
        (matrix, axes) = (turn.transpose() * matrix * turn, axes * turn);
    }
    let mut found = [0, 1, 2].map(|at| (axes.col(at), matrix.col(at)[at].max(0.0)));
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found
}

#[derive(Clone, Copy)]
pub struct Moments {
    pub middle: DVec3,
    /// From the widest to the narrowest, and the standard deviation along each.
    pub axes: [DVec3; 3],
    pub spreads: [f64; 3],
    /// On how many of them it spreads at all.
    pub rank: usize,
}

impl Moments {
    pub fn of(points: &[DVec3]) -> Self {
        let count = points.len().max(1) as f64;
        let middle = points.iter().sum::<DVec3>() / count;
        let found = eigen(points.iter().map(|point| outer(point - middle)).sum::<DMat3>() / count);
        let spreads = found.map(|(_, variance)| variance.sqrt());
        // The points were rounded to 32-bit floats.
        let least = (spreads[0] * FLAT).max(middle.length() * 3e-7).max(1e-12);
        Self {
            middle,
            axes: found.map(|(axis, _)| axis),
            spreads,
            rank: spreads.iter().filter(|own| **own > least).count(),
        }
    }

    /// A point in standard deviations along the axes.
    pub fn whitened(&self, point: DVec3) -> DVec3 {
        let along = |at: usize| (point - self.middle).dot(self.axes[at]) / self.spreads[at];
        DVec3::from([0, 1, 2].map(|at| if at < self.rank { along(at) } else { 0.0 }))
    }

    /// The centre of the sphere, or for a flat cloud the circle, that fits best; and whether the points lie on it.
    pub fn fit_round(&self, points: &[DVec3]) -> (DVec3, bool) {
        let skew =
            points.iter().map(|point| (point - self.middle) * point.distance_squared(self.middle)).sum::<DVec3>()
                / points.len() as f64;
        let along = |at: usize| self.axes[at] * skew.dot(self.axes[at]) / (2.0 * self.spreads[at].powi(2));
        let centre = self.middle + (0..self.rank).map(along).sum::<DVec3>();
        let radius = mean(points.iter().map(|point| point.distance(centre)));
        let miss = mean(points.iter().map(|point| (point.distance(centre) - radius).powi(2))).sqrt();
        (centre, miss < (0.004 * radius).min(0.05 * self.spreads[self.rank.max(1) - 1]))
    }

    /// Whether the points lie on a curve other than a line, a circle or an ellipse. A grid that is
    /// twice as fine has twice as many cells on a curve, and four times as many on a surface.
    pub fn is_odd_curve(&self, points: &[DVec3]) -> bool {
        let white: Vec<_> = points.iter().map(|point| self.whitened(*point)).collect();
        let cells = |fineness: f64| {
            let mut cells = HashSet::new();
            white
                .iter()
                .all(|point| {
                    cells.insert((point * fineness).floor().as_ivec3());
                    cells.len() < points.len() / 10
                })
                .then_some(cells.len() as f64)
        };
        let is_curve =
            cells(16.0).is_some_and(|fine| cells(8.0).is_some_and(|coarse| (1.6..2.6).contains(&(fine / coarse))));
        let is_round = || self.fit_round(points).1 || Self::of(&white).fit_round(&white).1;
        is_curve && (self.rank == 3 || self.rank == 2 && !is_round())
    }
}

/// How much the squares of `radii` differ from bin to bin. Below 1, that is noise or too little to see.
/// Squares, because it is the edge of a shape that tells.
pub fn dependence(radii: impl Iterator<Item = (usize, f64)>, bins: usize) -> f64 {
    let (mut sums, mut squares) = (vec![(0.0, 0.0); bins], 0.0);
    for (bin, value) in radii.map(|(bin, radius)| (bin, radius * radius)) {
        let sum = &mut sums[bin.min(bins - 1)];
        (sum.0, sum.1, squares) = (sum.0 + 1.0, sum.1 + value, squares + value * value);
    }
    let (count, total) = sums.iter().fold((0.0, 0.0), |all, own| (all.0 + own.0, all.1 + own.1));
    let (mean, filled) = (total / count, sums.iter().filter(|sum| sum.0 > 0.0));
    let between = filled.map(|(count, sum)| count * (sum / count - mean).powi(2)).sum::<f64>() / count;
    between / ((squares / count - mean * mean) * (0.008 + 1.5 * bins as f64 / count) + (0.006 * mean).powi(2))
}

/// Sorts values into `bins` bins that hold equally many.
pub fn equal_bins(values: impl Iterator<Item = f64>, bins: usize) -> impl Fn(f64) -> usize {
    let some = sorted(values.step_by(7));
    let edges: Vec<_> = (1..bins).map(|at| quantile(&some, at as f64 / bins as f64)).collect();
    move |value| edges.partition_point(|edge| *edge < value)
}
