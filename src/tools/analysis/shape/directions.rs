//! Directional statistics: finds the axis of a sample of unit vectors and their angles from it, and tests whether
//! they are distributed uniformly.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat3, DVec2, DVec3, DVec4};

use super::{
    kinds::Bias,
    statistics::{empirical_cdf, outer_product, quantile, sorted, symmetric_eigen},
};

/// An axis whose sign is arbitrary is flipped to point along this vector. The vector is tilted so that no world
/// axis is perpendicular to it.
pub const PREFERRED_UP: DVec3 = DVec3::new(0.1, 1.0, 0.01);

/// Returns the unit vectors from `centre` to each point.
pub fn directions_from(centre: DVec3, points: &[DVec3]) -> Vec<DVec3> {
    points.iter().filter_map(|point| (point - centre).try_normalize()).collect()
}

/// Returns a function that gives a vector's azimuth around `axis`, as a point on the unit circle.
pub fn azimuth_around(axis: DVec3) -> impl Fn(DVec3) -> DVec2 {
    let (x, y) = axis.any_orthonormal_pair();
    move |direction| DVec2::new(direction.dot(x), direction.dot(y)).normalize_or_zero()
}

/// Returns the magnitudes of the first four circular harmonics of the azimuths around `axis`. Each runs from 0 to
/// 1, and says how strongly the vectors cluster in one, two, three or four evenly spaced lobes.
pub fn circular_harmonics(directions: &[DVec3], axis: DVec3) -> [f64; 4] {
    let mut sums = [DVec2::ZERO; 4];
    for azimuth in directions.iter().copied().map(azimuth_around(axis)) {
        sums.iter_mut().fold(azimuth, |power, sum| {
            *sum += power;
            power.rotate(azimuth)
        });
    }
    sums.map(|sum| sum.length() / directions.len() as f64)
}

/// Returns the eigenvectors and eigenvalues of the directions' scatter matrix, largest first.
fn second_moments(directions: &[DVec3]) -> [(DVec3, f64); 3] {
    symmetric_eigen(
        directions.iter().map(|direction| outer_product(*direction)).sum::<DMat3>() / directions.len().max(1) as f64,
    )
}

/// Estimates the axis that the vectors cluster on or around. A uniform sphere has no such axis, and gets Y.
pub fn symmetry_axis(directions: &[DVec3]) -> DVec3 {
    let mean_vector = directions.iter().sum::<DVec3>() / directions.len().max(1) as f64;
    let [(major_axis, largest), (_, middle), (minor_axis, smallest)] = second_moments(directions);
    let (distinct_axis, gap) = if largest - middle > middle - smallest {
        (major_axis, largest - middle)
    } else {
        (minor_axis, middle - smallest)
    };
    // The mean vector and the most distinct eigenvector both estimate the axis. The one with the stronger signal is
    // the more precise.
    match (mean_vector.length(), gap) {
        (mean_length, _) if mean_length > 0.03 && mean_length > gap.min(0.2) => mean_vector / mean_length,
        (_, 0.02..) => {
            distinct_axis
                * distinct_axis.dot(if mean_vector.length() > 0.03 { mean_vector } else { PREFERRED_UP }).signum()
        }
        _ => DVec3::Y,
    }
}

/// Returns the angle of each direction from `axis`, in ascending order.
pub fn polar_angles(directions: &[DVec3], axis: DVec3) -> Vec<f64> {
    sorted(directions.iter().map(|direction| 2.0 * (direction.distance(axis) / 2.0).min(1.0).asin()))
}

/// Returns the fraction of the sphere that lies within `angle` of an axis.
fn cap_fraction(angle: f64) -> f64 {
    (angle.min(PI) / 2.0).sin().powi(2)
}

/// Returns the power in the spherical harmonics of degrees 2 and 4, which does not change under rotation.
fn harmonic_powers(directions: &[DVec3]) -> [f64; 2] {
    let mut second = [0.0; 6];
    let mut fourth = [[0.0; 6]; 6];
    for &DVec3 { x, y, z } in directions {
        let sqrt_2 = std::f64::consts::SQRT_2;
        let products = [x * x, y * y, z * z, sqrt_2 * x * y, sqrt_2 * y * z, sqrt_2 * z * x];
        for ((sum, row), product) in second.iter_mut().zip(&mut fourth).zip(products) {
            *sum += product;
            row.iter_mut().zip(products).for_each(|(sum, other)| *sum += product * other);
        }
    }
    let norm = |sums: &[f64]| sums.iter().map(|sum| (sum / directions.len() as f64).powi(2)).sum::<f64>();
    let (second, fourth) = (norm(&second), norm(fourth.as_flattened()));
    [(3.0 * second - 1.0) / 2.0, (35.0 * fourth - 30.0 * second + 3.0) / 8.0]
}

/// Tests whether the directions come from normalising points in a box. A normalised cube, or half of one, has a
/// power of 0.013 in degree 4 and none in degree 2. Any other box is first stretched back into a cube, and an
/// octant of a box is mirrored into a whole one.
fn is_normalised_box(directions: &[DVec3], is_symmetric: bool) -> bool {
    let is_cube = |directions: &[DVec3]| matches!(harmonic_powers(directions), [..0.002, 0.006..0.022]);
    if is_cube(directions) || is_symmetric {
        return is_cube(directions);
    }
    let (low, high) = directions
        .iter()
        .fold((DVec3::MAX, DVec3::MIN), |(low, high), direction| (low.min(*direction), high.max(*direction)));
    // The directions must reach along every axis, as those of a box around the origin or touching it do.
    let is_octant = low.abs().min(high.abs()).cmplt(DVec3::splat(0.02)).bitmask().count_ones() >= 2
        && low.abs().max(high.abs()).min_element() > 0.9;
    let signs = |index: usize| DVec3::from([1, 2, 4].map(|bit| if is_octant && index & bit != 0 { -1.0 } else { 1.0 }));
    let mut subsample: Vec<_> =
        directions.iter().step_by(3).enumerate().map(|(index, direction)| direction * signs(index)).collect();
    if subsample.iter().sum::<DVec3>().length() > 0.8 * subsample.len() as f64 {
        return false;
    }
    for _ in 0..10 {
        let stretch = second_moments(&subsample)
            .map(|(axis, value)| outer_product(axis) / value.sqrt())
            .into_iter()
            .sum::<DMat3>();
        subsample.iter_mut().for_each(|direction| *direction = (stretch * *direction).normalize_or_zero());
    }
    is_cube(&subsample)
}

/// Tests directions that cover the sphere, or a part of it, for cube bias and polar bias.
pub fn spherical_bias(directions: &[DVec3], axis: DVec3) -> Option<Bias> {
    let is_symmetric = circular_harmonics(directions, axis).iter().all(|harmonic| *harmonic < 0.06);
    if is_normalised_box(directions, is_symmetric) {
        return Some(Bias::Cube { ratio: 27_f64.sqrt() });
    }
    let angles = polar_angles(directions, axis);
    let [min_angle, angle_p4, angle_p24, max_angle] =
        [0.001, 0.04, 0.24, 0.999].map(|fraction| quantile(&angles, fraction));
    let width = max_angle - min_angle;
    let density = |from: f64, to: f64| {
        (empirical_cdf(&angles, to) - empirical_cdf(&angles, from)) / (cap_fraction(to) - cap_fraction(from))
    };
    let far = (max_angle - width * 0.08).min(FRAC_PI_2).max(min_angle + width * 0.3);
    let ratio = density(min_angle, min_angle + width / 9.0) / density(far - width * 0.07, far + width * 0.07);
    // Near the axis, a smooth distribution gains particles in proportion to solid angle. Gaining them more slowly
    // than that means that the density has a spike on the axis.
    let is_spiked = (cap_fraction(angle_p24) / cap_fraction(angle_p4)).ln() / 6_f64.ln() > 1.3;
    // A hollow cone has no particles on its axis to form a spike, so its bias shows as uniformly distributed
    // angles.
    let is_uniform_in_angle = (1..10)
        .map(|index| f64::from(index) / 10.0)
        .all(|fraction| (empirical_cdf(&angles, min_angle + width * fraction) - fraction).abs() < 0.015);
    (is_symmetric && ratio > 1.5 && (is_spiked || is_uniform_in_angle)).then_some(Bias::Polar { ratio })
}

/// Tests directions in the plane perpendicular to `normal` for the bias of a normalised square, whose fourth
/// circular harmonic is 0.14.
pub fn planar_bias(directions: &[DVec3], normal: DVec3) -> Option<Bias> {
    matches!(circular_harmonics(directions, normal), [..0.04, ..0.04, ..0.04, 0.1..0.19])
        .then_some(Bias::Cube { ratio: 2.0 })
}

/// Returns the covariance between a point's distance from `centre` and the cosine of its angle from `axis`. Points
/// are weighted by distance, because the direction of a near point swings with the smallest move of the centre.
pub fn radius_cosine_covariance(points: &[DVec3], centre: DVec3, axis: DVec3) -> f64 {
    let terms = |point: &DVec3| {
        let radius = point.distance(centre);
        let along = (point - centre).dot(axis);
        DVec4::new(radius, radius * radius, along, along * radius) * radius
    };
    let sums = points.iter().map(terms).sum::<DVec4>();
    sums.w / sums.x - sums.y / sums.x * sums.z / sums.x
}
