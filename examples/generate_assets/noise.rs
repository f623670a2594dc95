//! Repeatable noise, and the small shaping functions that are used with it.

use std::f32::consts::TAU;

use glam::{IVec2, IVec3, Vec2, Vec3};

/// A number in [0, 1) for a lattice point.
pub fn chance(cell: IVec3) -> f32 {
    let mix = |state: u32, word: i32| {
        let state = (state ^ word.cast_unsigned()).wrapping_mul(0x9e37_79b9);
        (state ^ state >> 15).wrapping_mul(0x6a09_e667).rotate_right(13)
    };
    (cell.to_array().into_iter().fold(0x3c6e_f373, mix) >> 8) as f32 / (1 << 24) as f32
}

pub fn chances(cell: IVec3) -> Vec3 {
    Vec3::from([0, 1000, 2000].map(|shift| chance(cell + shift)))
}

pub fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    let t = ((value - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Gradient noise, from about -1 to 1.
pub fn noise(point: Vec3) -> f32 {
    let (cell, inside) = (point.floor(), point - point.floor());
    let blend = inside.map(|t| smoothstep(0.0, 1.0, t));
    let corner = |index: i32| {
        let step = IVec3::new(index & 1, index >> 1 & 1, index >> 2);
        let weight = (Vec3::ONE - step.as_vec3() - blend).abs().element_product();
        (chances(cell.as_ivec3() + step) * 2.0 - 1.0).dot(inside - step.as_vec3()) * weight
    };
    (0..8).map(corner).sum::<f32>() * 1.8
}

/// Sums octaves of `shape` applied to noise, each twice as fine and half as strong.
pub fn octaves(point: Vec3, count: i32, shape: impl Fn(f32) -> f32) -> f32 {
    (0..count).map(|octave| shape(noise(point * 2_f32.powi(octave) + 19.7 * octave as f32)) / 2_f32.powi(octave)).sum()
}

/// Gradient noise, from about -1 to 1, that repeats over the unit square. `bumps` is its frequency along each side.
pub fn tiling_noise(uv: Vec2, bumps: IVec2, seed: i32) -> f32 {
    let point = uv * bumps.as_vec2();
    let (cell, inside) = (point.floor(), point - point.floor());
    let blend = inside.map(|t| t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
    let corner = |index: i32| {
        let step = IVec2::new(index & 1, index >> 1);
        let gradient = Vec2::from_angle(chance((cell.as_ivec2() + step).rem_euclid(bumps).extend(seed)) * TAU);
        gradient.dot(inside - step.as_vec2()) * (Vec2::ONE - step.as_vec2() - blend).abs().element_product()
    };
    (0..4).map(corner).sum::<f32>() * 1.5
}

/// Sums octaves of [`tiling_noise`], each twice as fine and half as strong.
pub fn tiling_octaves(uv: Vec2, bumps: IVec2, seed: i32, count: i32) -> f32 {
    (0..count).map(|octave| tiling_noise(uv, bumps << octave, seed + octave) / 2_f32.powi(octave)).sum()
}

/// Displaces a point by up to about `distance`, in a way that repeats over the unit square.
pub fn tiling_warp(uv: Vec2, bumps: IVec2, seed: i32, distance: f32) -> Vec2 {
    uv + Vec2::from([seed, seed + 50].map(|seed| tiling_octaves(uv, bumps, seed, 2))) * distance
}

/// Where a point lies in Worley noise. Distances are in cells.
pub struct Worley {
    /// The distance to the nearest feature point.
    pub nearest: f32,
    /// About the distance to the border of the cell, with the corners rounded.
    pub border: f32,
    /// A random from 0 to 1 that is the same all over the cell.
    pub random: f32,
}

/// Worley noise that repeats over the unit square, with `cells` along each side.
pub fn tiling_worley(uv: Vec2, cells: IVec2, seed: i32) -> Worley {
    const ROUNDING: f32 = 9.0;
    let point = uv * cells.as_vec2();
    let mut features: [Vec2; 9] = std::array::from_fn(|index| {
        let cell = point.floor().as_ivec2() + IVec2::new(index as i32 % 3, index as i32 / 3) - 1;
        let random = chances(cell.rem_euclid(cells).extend(seed));
        Vec2::new(point.distance(cell.as_vec2() + 0.1 + 0.8 * random.truncate()), random.z)
    });
    features.sort_by(|left, right| left.x.total_cmp(&right.x));
    let second = features[1..].iter().map(|feature| (-ROUNDING * feature.x).exp()).sum::<f32>().ln() / -ROUNDING;
    Worley { nearest: features[0].x, border: (second - features[0].x) / 2.0, random: features[0].y }
}

/// A repeatable stream of randoms.
pub struct Randoms(IVec3);

impl Randoms {
    pub fn new(seed: i32) -> Self {
        Self(IVec3::new(0, seed, 77))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0.x += 1;
        low + (high - low) * chance(self.0)
    }
}

/// The larger of two values, with the crease between them rounded over `width`.
pub fn smooth_max(a: f32, b: f32, width: f32) -> f32 {
    a.max(b) + (width - (a - b).abs()).max(0.0).powi(2) / (4.0 * width)
}

/// A Gaussian bell that is 1 at zero and 1/e at `width`.
pub fn bell(distance: f32, width: f32) -> f32 {
    (-(distance / width).powi(2)).exp()
}
