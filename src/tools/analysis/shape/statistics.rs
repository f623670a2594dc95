//! Descriptive statistics for samples of numbers and points: quantiles, principal component analysis, sphere
//! fitting and a test of independence.

use std::collections::HashSet;

use glam::{DMat3, DQuat, DVec3, Vec4};

/// A sample counts as flat along an axis whose standard deviation is below this fraction of the largest one.
const FLATNESS_THRESHOLD: f64 = 5e-4;

/// Returns the arithmetic mean, or 0 for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0_u32), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

/// Returns the root of the mean squared length of the finite vectors.
pub fn root_mean_square(values: impl Iterator<Item = Vec4>) -> f64 {
    mean(values.filter(|value| value.is_finite()).map(|value| value.as_dvec4().length_squared())).sqrt()
}

pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Returns the value below which the fraction `probability` of the sorted values lie.
pub fn quantile(sorted: &[f64], probability: f64) -> f64 {
    sorted.get((probability * sorted.len().saturating_sub(1) as f64) as usize).copied().unwrap_or(0.0)
}

/// Returns the fraction of the sorted values that lie below `value`.
pub fn empirical_cdf(sorted: &[f64], value: f64) -> f64 {
    sorted.partition_point(|other| *other < value) as f64 / sorted.len().max(1) as f64
}

/// Returns the outer product of a vector with itself.
pub fn outer_product(point: DVec3) -> DMat3 {
    DMat3::from_cols(point * point.x, point * point.y, point * point.z)
}

/// Returns the eigenvectors and eigenvalues of a symmetric matrix, largest first, using Jacobi rotations.
pub fn symmetric_eigen(mut matrix: DMat3) -> [(DVec3, f64); 3] {
    let mut axes = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (1, 2), (2, 0)].into_iter().cycle().take(24) {
        let angle = 0.5 * f64::atan2(2.0 * matrix.col(p)[q], matrix.col(p)[p] - matrix.col(q)[q]);
        let angle = angle - (angle / std::f64::consts::FRAC_PI_2).round() * std::f64::consts::FRAC_PI_2;
        let rotation = DMat3::from_quat(DQuat::from_axis_angle(DVec3::AXES[3 - p - q], angle));
        matrix = rotation.transpose() * matrix * rotation;
        axes *= rotation;
    }
    let mut eigenpairs = [0, 1, 2].map(|index| (axes.col(index), matrix.col(index)[index].max(0.0)));
    eigenpairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    eigenpairs
}

/// The mean and the principal components of a sample of points.
#[derive(Clone, Copy)]
pub struct Moments {
    pub mean: DVec3,
    /// The principal axes, from the largest variance to the smallest.
    pub axes: [DVec3; 3],
    /// The standard deviation along each principal axis.
    pub std_devs: [f64; 3],
    /// The number of principal axes along which the points vary at all.
    pub rank: usize,
}

impl Moments {
    pub fn of(points: &[DVec3]) -> Self {
        let count = points.len().max(1) as f64;
        let centroid = points.iter().sum::<DVec3>() / count;
        let eigenpairs =
            symmetric_eigen(points.iter().map(|point| outer_product(point - centroid)).sum::<DMat3>() / count);
        let std_devs = eigenpairs.map(|(_, variance)| variance.sqrt());
        // The threshold allows for the points having been rounded to 32-bit floats.
        let threshold = (std_devs[0] * FLATNESS_THRESHOLD).max(centroid.length() * 3e-7).max(1e-12);
        Self {
            mean: centroid,
            axes: eigenpairs.map(|(axis, _)| axis),
            std_devs,
            rank: std_devs.iter().filter(|std_dev| **std_dev > threshold).count(),
        }
    }

    /// Returns a point's coordinates along the principal axes, in standard deviations from the mean.
    pub fn whitened(&self, point: DVec3) -> DVec3 {
        let along = |index: usize| (point - self.mean).dot(self.axes[index]) / self.std_devs[index];
        DVec3::from([0, 1, 2].map(|index| if index < self.rank { along(index) } else { 0.0 }))
    }

    /// Fits a sphere, or a circle if the sample is flat, by least squares. Returns its centre, and whether the
    /// points lie on it.
    pub fn fit_sphere(&self, points: &[DVec3]) -> (DVec3, bool) {
        let skew = points.iter().map(|point| (point - self.mean) * point.distance_squared(self.mean)).sum::<DVec3>()
            / points.len() as f64;
        let along = |index: usize| self.axes[index] * skew.dot(self.axes[index]) / (2.0 * self.std_devs[index].powi(2));
        let centre = self.mean + (0..self.rank).map(along).sum::<DVec3>();
        let radius = mean(points.iter().map(|point| point.distance(centre)));
        let rms_error = mean(points.iter().map(|point| (point.distance(centre) - radius).powi(2))).sqrt();
        (centre, rms_error < (0.004 * radius).min(0.05 * self.std_devs[self.rank.max(1) - 1]))
    }

    /// Tests whether the points lie on a curve other than a line, a circle or an ellipse. The test is box counting:
    /// on a grid that is twice as fine, a curve occupies twice as many cells, and a surface four times as many.
    pub fn is_irregular_curve(&self, points: &[DVec3]) -> bool {
        let whitened: Vec<_> = points.iter().map(|point| self.whitened(*point)).collect();
        let cells = |resolution: f64| {
            let mut cells = HashSet::new();
            whitened
                .iter()
                .all(|point| {
                    cells.insert((point * resolution).floor().as_ivec3());
                    cells.len() < points.len() / 10
                })
                .then_some(cells.len() as f64)
        };
        let is_curve =
            cells(16.0).is_some_and(|fine| cells(8.0).is_some_and(|coarse| (1.6..2.6).contains(&(fine / coarse))));
        let is_round = || self.fit_sphere(points).1 || Self::of(&whitened).fit_sphere(&whitened).1;
        is_curve && (self.rank == 3 || self.rank == 2 && !is_round())
    }
}

/// The running totals of the values in one bin.
#[derive(Clone, Copy, Default)]
struct BinTotals {
    count: f64,
    sum: f64,
}

/// Scores how strongly the radius depends on the bin, by an analysis of variance. `radii` yields each point's bin and
/// radius. A score below 1 is noise, or too small to see. The radii are squared, because the edge of a shape says the
/// most about it.
pub fn dependence_score(radii: impl Iterator<Item = (usize, f64)>, bins: usize) -> f64 {
    let mut totals = vec![BinTotals::default(); bins];
    let mut sum_of_squares = 0.0;
    for (bin, value) in radii.map(|(bin, radius)| (bin, radius * radius)) {
        let bin = &mut totals[bin.min(bins - 1)];
        bin.count += 1.0;
        bin.sum += value;
        sum_of_squares += value * value;
    }
    let count = totals.iter().fold(0.0, |count, bin| count + bin.count);
    let mean = totals.iter().fold(0.0, |sum, bin| sum + bin.sum) / count;
    let filled = totals.iter().filter(|bin| bin.count > 0.0);
    let between_bin_variance = filled.map(|bin| bin.count * (bin.sum / bin.count - mean).powi(2)).sum::<f64>() / count;
    between_bin_variance
        / ((sum_of_squares / count - mean * mean) * (0.008 + 1.5 * bins as f64 / count) + (0.006 * mean).powi(2))
}

/// Returns a function that maps a value to one of `bins` bins, which hold about equally many of `values`.
pub fn quantile_bins(values: impl Iterator<Item = f64>, bins: usize) -> impl Fn(f64) -> usize {
    let subsample = sorted(values.step_by(7));
    let edges: Vec<_> = (1..bins).map(|index| quantile(&subsample, index as f64 / bins as f64)).collect();
    move |value| edges.partition_point(|edge| *edge < value)
}
