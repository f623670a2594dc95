//! Repeatable noise.

use glam::{IVec3, Vec3};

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
