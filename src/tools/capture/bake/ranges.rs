//! Scales the maps whose range is known only once all frames have been drawn: motion, emission and depth.

use glam::Vec3;
use half::f16;
use rayon::prelude::*;

use super::{plan::SheetFormat, sheet::Pixels};
use crate::effect::source::srgb_from_linear;

/// Motion that is shorter than this, in uv, is rounding and is not scaled up to the full range.
const MIN_MOTION_SCALE: f32 = 1e-3;
/// The same for a spread of depths, as a share of the depth layer's range.
const MIN_DEPTH_SPREAD: f32 = 1e-3;
/// 8 bits of emission reach at most this light, so that a short flash leaves enough levels for the glow after it.
const MAX_EMISSION_INTENSITY: f32 = 16.0;

/// Returns the result of `convert` for every half float, by its bits.
fn table<T: Send>(convert: impl Fn(f32) -> T + Sync) -> Vec<T> {
    (0..=u16::MAX).into_par_iter().map(|bits| convert(f16::from_bits(bits).to_f32())).collect()
}

fn entry<T: Copy>(table: &[T], value: f16) -> T {
    table[usize::from(value.to_bits())]
}

fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// Returns the brightest of a pixel's colour channels. Half floats that are not negative sort as their bits do.
fn brightest([red, green, blue, _]: &[f16; 4]) -> f16 {
    f16::from_bits(red.to_bits().max(green.to_bits()).max(blue.to_bits()))
}

/// The motion map as its file holds it.
pub struct ScaledMotion {
    pub pixels: Pixels,
    /// The length of the longest motion, in one frame's uv.
    pub scale: f32,
}

pub fn scale_motion(motion: &[[f16; 4]], format: SheetFormat) -> ScaledMotion {
    let squares = table(|value| value * value);
    let longest =
        motion.par_iter().map(|pixel| entry(&squares, pixel[0]) + entry(&squares, pixel[1])).reduce(|| 0.0, f32::max);
    let scale = longest.sqrt().max(MIN_MOTION_SCALE);
    let stored = |value: f32| value / scale * 0.5 + 0.5;
    let pixels = if format == SheetFormat::Exr {
        let halves = table(|value| f16::from_f32(stored(value)));
        Pixels::Halves(
            motion.par_iter().map(|&[x, y, ..]| [entry(&halves, x), entry(&halves, y), f16::ZERO, f16::ONE]).collect(),
        )
    } else {
        // No motion lies between two levels, and rounding must not pick one of them by chance.
        let bytes = table(|value| to_byte(stored(value) + 0.001));
        Pixels::Bytes(motion.par_iter().map(|&[x, y, ..]| [entry(&bytes, x), entry(&bytes, y), 0, u8::MAX]).collect())
    };
    ScaledMotion { pixels, scale }
}

/// The light that an effect gives off.
#[derive(Clone, Copy, Debug, Default)]
pub struct Glow {
    /// The light that a value of 1 stands for, in the emission map and in the six-way map's channel.
    pub intensity: f32,
    /// Its mean colour, whose brightest channel is 1. It is black if the effect gives off nothing.
    pub hue: Vec3,
}

impl Glow {
    pub fn of(emission: &[[f16; 4]], format: SheetFormat) -> Self {
        let peak = emission.par_iter().map(|pixel| brightest(pixel).to_bits()).max().unwrap_or(0);
        let intensity = match format {
            SheetFormat::Exr => 1.0,
            _ => f16::from_bits(peak).to_f32().clamp(1.0, MAX_EMISSION_INTENSITY),
        };
        // Whole numbers add up to the same sum in any order.
        let levels = table(|value| (value.min(MAX_EMISSION_INTENSITY) * 4096.0) as u64);
        let sum = |channel: usize| emission.par_iter().map(|pixel| entry(&levels, pixel[channel])).sum::<u64>() as f32;
        let total = Vec3::from([0, 1, 2].map(sum));
        Self { intensity, hue: total / total.max_element().max(1.0) }
    }

    /// Returns the emission map as a file of 8 bits holds it.
    pub fn to_srgb(self, emission: &[[f16; 4]]) -> Pixels {
        let bytes = table(|value| to_byte(srgb_from_linear(value / self.intensity)));
        let convert = |&[red, green, blue, _]: &[f16; 4]| {
            [entry(&bytes, red), entry(&bytes, green), entry(&bytes, blue), u8::MAX]
        };
        Pixels::Bytes(emission.par_iter().map(convert).collect())
    }

    /// Writes the brightness of the emission into the alpha of the second six-way map.
    pub fn write_to_alpha(self, emission: &[[f16; 4]], six_way: &mut Pixels) {
        match six_way {
            Pixels::Bytes(pixels) => {
                let bytes = table(|value| to_byte(value / self.intensity));
                pixels
                    .par_iter_mut()
                    .zip(emission)
                    .for_each(|(pixel, light)| pixel[3] = entry(&bytes, brightest(light)));
            }
            Pixels::Halves(pixels) => {
                pixels.par_iter_mut().zip(emission).for_each(|(pixel, light)| pixel[3] = brightest(light))
            }
            Pixels::Grey(_) => unreachable!("a six-way map has four channels"),
        }
    }
}

/// Stretches the depths to run from 0 to 1, and returns how far apart those two were. Empty frames become 1.
pub fn stretch_depths(depths: &mut [f32]) -> f32 {
    let known = || depths.par_iter().copied().filter(|depth| *depth >= 0.0);
    let nearest = known().reduce(|| 1.0, f32::min);
    let spread = (known().reduce(|| 0.0, f32::max) - nearest).max(MIN_DEPTH_SPREAD);
    depths.par_iter_mut().for_each(|depth| *depth = if *depth < 0.0 { 1.0 } else { (*depth - nearest) / spread });
    spread
}
