//! Judges unit vectors: their axis, how far they reach from it, and whether they are even.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat3, DVec2, DVec3, DVec4};

use super::{
    Bias,
    moments::{eigen, outer, quantile, share_below, sorted},
};

/// Chooses the sign of an axis that has none. It leans, so that no axis of the world is a tie.
pub const UPWARDS: DVec3 = DVec3::new(0.1, 1.0, 0.01);

/// The unit vectors from `centre` to each point.
pub fn seen_from(centre: DVec3, points: &[DVec3]) -> Vec<DVec3> {
    points.iter().filter_map(|point| (point - centre).try_normalize()).collect()
}

/// Where a vector lies around `axis`, as a point on the unit circle.
pub fn around(axis: DVec3) -> impl Fn(DVec3) -> DVec2 {
    let (x, y) = axis.any_orthonormal_pair();
    move |way| DVec2::new(way.dot(x), way.dot(y)).normalize_or_zero()
}

/// How strongly the vectors cluster in one, two, three and four places around `axis`, from 0 to 1.
pub fn lobes(ways: &[DVec3], axis: DVec3) -> [f64; 4] {
    let mut sums = [DVec2::ZERO; 4];
    for turn in ways.iter().copied().map(around(axis)) {
        sums.iter_mut().fold(turn, |power, sum| {
            *sum += power;
            power.rotate(turn)
        });
    }
    sums.map(|sum| sum.length() / ways.len() as f64)
}

fn second_moments(ways: &[DVec3]) -> [(DVec3, f64); 3] {
    eigen(ways.iter().map(|way| outer(*way)).sum::<DMat3>() / ways.len().max(1) as f64)
}

/// The axis that the vectors gather on or around. An even sphere has none, and gets Y.
pub fn axis_of(ways: &[DVec3]) -> DVec3 {
    let (pull, [(long, most), (_, middle), (short, least)]) =
        (ways.iter().sum::<DVec3>() / ways.len().max(1) as f64, second_moments(ways));
    let (odd_one, gap) = if most - middle > middle - least { (long, most - middle) } else { (short, middle - least) };
    // Each estimate is as precise as its signal is strong.
    match (pull.length(), gap) {
        (pulled, _) if pulled > 0.03 && pulled > gap.min(0.2) => pull / pulled,
        (_, 0.02..) => odd_one * odd_one.dot(if pull.length() > 0.03 { pull } else { UPWARDS }).signum(),
        _ => DVec3::Y,
    }
}

pub fn polar_angles(ways: &[DVec3], axis: DVec3) -> Vec<f64> {
    sorted(ways.iter().map(|way| 2.0 * (way.distance(axis) / 2.0).min(1.0).asin()))
}

/// In proportion to the solid angle within `angle` of an axis.
fn solid(angle: f64) -> f64 {
    (angle.min(PI) / 2.0).sin().powi(2)
}

/// The power in the spherical harmonics of degrees 2 and 4, which no rotation changes.
fn powers(ways: &[DVec3]) -> [f64; 2] {
    let (mut second, mut fourth) = ([0.0; 6], [[0.0; 6]; 6]);
    for &DVec3 { x, y, z } in ways {
        let root = std::f64::consts::SQRT_2;
        let pairs = [x * x, y * y, z * z, root * x * y, root * y * z, root * z * x];
        for ((sum, row), own) in second.iter_mut().zip(&mut fourth).zip(pairs) {
            *sum += own;
            row.iter_mut().zip(pairs).for_each(|(sum, other)| *sum += own * other);
        }
    }
    let norm = |sums: &[f64]| sums.iter().map(|sum| (sum / ways.len() as f64).powi(2)).sum::<f64>();
    let (second, fourth) = (norm(&second), norm(fourth.as_flattened()));
    [(3.0 * second - 1.0) / 2.0, (35.0 * fourth - 30.0 * second + 3.0) / 8.0]
}

/// A normalised cube, or half of one, has a power of 0.013 in degree 4 and none in degree 2.
/// A box is first stretched back into a cube, and an eighth of one is mirrored into a whole.
fn is_normalised_box(ways: &[DVec3], is_symmetric: bool) -> bool {
    let is_cube = |ways: &[DVec3]| matches!(powers(ways), [..0.002, 0.006..0.022]);
    if is_cube(ways) || is_symmetric {
        return is_cube(ways);
    }
    let (low, high) = ways.iter().fold((DVec3::MAX, DVec3::MIN), |(low, high), way| (low.min(*way), high.max(*way)));
    // It must reach all the way along each axis, as a box around the origin or touching it does.
    let is_eighth = low.abs().min(high.abs()).cmplt(DVec3::splat(0.02)).bitmask().count_ones() >= 2
        && low.abs().max(high.abs()).min_element() > 0.9;
    let signs = |at: usize| DVec3::from([1, 2, 4].map(|bit| if is_eighth && at & bit != 0 { -1.0 } else { 1.0 }));
    let mut some: Vec<_> = ways.iter().step_by(3).enumerate().map(|(at, way)| way * signs(at)).collect();
    if some.iter().sum::<DVec3>().length() > 0.8 * some.len() as f64 {
        return false;
    }
    for _ in 0..10 {
        let stretch = second_moments(&some).map(|(axis, value)| outer(axis) / value.sqrt()).into_iter().sum::<DMat3>();
        some.iter_mut().for_each(|way| *way = (stretch * *way).normalize_or_zero());
    }
    is_cube(&some)
}

/// What is uneven about vectors that cover a part of the sphere.
pub fn bias_of(ways: &[DVec3], axis: DVec3) -> Option<Bias> {
    let is_symmetric = lobes(ways, axis).iter().all(|lobe| *lobe < 0.06);
    if is_normalised_box(ways, is_symmetric) {
        return Some(Bias::Cube { ratio: 27_f64.sqrt() });
    }
    let angles = polar_angles(ways, axis);
    let [inner, near, middle, outer] = [0.001, 0.04, 0.24, 0.999].map(|share| quantile(&angles, share));
    let width = outer - inner;
    let density =
        |from: f64, to: f64| (share_below(&angles, to) - share_below(&angles, from)) / (solid(to) - solid(from));
    let far = (outer - width * 0.08).min(FRAC_PI_2).max(inner + width * 0.3);
    let ratio = density(inner, inner + width / 9.0) / density(far - width * 0.07, far + width * 0.07);
    // Near the axis, any smooth spread gains particles as fast as it gains area. This one has a spike.
    let is_spiked = (solid(middle) / solid(near)).ln() / 6_f64.ln() > 1.3;
    // A hollow cone has no axis to spike on, but its angles give it away by being even.
    let is_even_in_angle = (1..10)
        .map(|at| f64::from(at) / 10.0)
        .all(|share| (share_below(&angles, inner + width * share) - share).abs() < 0.015);
    (is_symmetric && ratio > 1.5 && (is_spiked || is_even_in_angle)).then_some(Bias::Polar { ratio })
}

/// What is uneven about vectors in the plane across `normal`. A normalised square has four lobes of 0.14.
pub fn flat_bias_of(ways: &[DVec3], normal: DVec3) -> Option<Bias> {
    matches!(lobes(ways, normal), [..0.04, ..0.04, ..0.04, 0.1..0.19]).then_some(Bias::Cube { ratio: 2.0 })
}

/// How much a point's distance from `centre` goes with how near to `axis` it is seen from there.
/// Far points count most, because the direction of a near one swings with the least move of the centre.
pub fn lean(points: &[DVec3], centre: DVec3, axis: DVec3) -> f64 {
    let terms = |point: &DVec3| {
        let (radius, along) = (point.distance(centre), (point - centre).dot(axis));
        DVec4::new(radius, radius * radius, along, along * radius) * radius
    };
    let sums = points.iter().map(terms).sum::<DVec4>();
    sums.w / sums.x - sums.y / sums.x * sums.z / sums.x
}
