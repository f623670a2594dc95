//! Recognises spokes and other patterns that are laid out on purpose, although randoms play a part in them.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::{
    directions::azimuth_around,
    statistics::{Moments, mean},
};

/// A figure of more straight lines than this is taken to be a curve.
const MAX_LINES: usize = 48;
const AZIMUTH_BINS: usize = 96;

/// Whether a particle's id or time of birth decides more of where it lies than its randoms do. Points that are
/// `births_per_seed` apart in `sample` are the same birth under two seeds.
pub fn is_laid_out_by_birth(sample: &[Vec3], births_per_seed: usize, moments: &Moments) -> bool {
    let pairs = sample.iter().zip(sample.iter().skip(births_per_seed)).filter(|(a, b)| a.is_finite() && b.is_finite());
    let gaps: Vec<_> = pairs.map(|(a, b)| moments.whitened(a.as_dvec3()) - moments.whitened(b.as_dvec3())).collect();
    // Two independent points are on average 2 apart in squared whitened coordinates.
    (0..moments.rank).any(|axis| !gaps.is_empty() && mean(gaps.iter().map(|gap| gap[axis] * gap[axis])) < 1.2)
}

/// Whether nearly all points lie on a few straight lines, as on spokes or on the edges of a polygon.
pub fn is_made_of_lines(points: &[DVec3], moments: &Moments) -> bool {
    let mut left: Vec<_> =
        points.iter().step_by(points.len().div_ceil(4096)).map(|point| moments.whitened(*point)).collect();
    let allowed_rest = left.len() / 20;
    for _ in 0..MAX_LINES {
        let Some(start) = left.pop().filter(|_| left.len() > allowed_rest) else { return true };
        // A neighbour that is very near would give the line's direction too roughly.
        let neighbours = left.iter().map(|point| point - start).filter(|offset| offset.length() > 0.02);
        let Some(nearest) = neighbours.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) else {
            return true;
        };
        left.retain(|point| (point - start).cross(nearest.normalize()).length() > 5e-4);
    }
    false
}

/// Whether the directions around `axis` fall into three or more separate rays, with most of the circle empty.
pub fn has_spokes(directions: &[DVec3], axis: DVec3) -> bool {
    let mut counts = [0_usize; AZIMUTH_BINS];
    for azimuth in directions.iter().copied().map(azimuth_around(axis)) {
        counts[((azimuth.to_angle() / TAU + 0.5) * AZIMUTH_BINS as f64) as usize % AZIMUTH_BINS] += 1;
    }
    let is_empty = |bin: usize| counts[bin % AZIMUTH_BINS] * AZIMUTH_BINS * 20 < directions.len();
    let rays = (0..AZIMUTH_BINS).filter(|bin| is_empty(*bin) && !is_empty(bin + 1)).count();
    rays >= 3 && (0..AZIMUTH_BINS).filter(|bin| is_empty(*bin)).count() * 4 > AZIMUTH_BINS
}
