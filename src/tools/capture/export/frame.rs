//! Holds the pixels of one exported frame, and converts their colour space and alpha.

use std::sync::LazyLock;

use glam::Vec4;
use image::{DynamicImage, Rgba32FImage, RgbaImage};
use rayon::prelude::*;

use crate::{
    effect::{
        diagnostic::Result,
        source::{linear_from_srgb, srgb_from_linear},
    },
    session::Picture,
};

/// The pixels of one frame. Colour is premultiplied, and alpha is the fraction of the backdrop that is covered.
pub enum Frame {
    /// Tone-mapped 8-bit sRGB pixels.
    Srgb(RgbaImage),
    /// Linear HDR pixels.
    Linear(Rgba32FImage),
}

fn to_unorm8(value: f32) -> u8 {
    (value * 255.0).round() as u8
}

fn decode_srgb(pixel: &[u8]) -> Vec4 {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|index| linear_from_srgb(index as f32 / 255.0)));
    let [red, green, blue] = [0, 1, 2].map(|index| LINEAR[usize::from(pixel[index])]);
    Vec4::new(red, green, blue, f32::from(pixel[3]) / 255.0)
}

fn encode_srgb(color: Vec4) -> [u8; 4] {
    color.truncate().map(srgb_from_linear).extend(color.w).to_array().map(to_unorm8)
}

impl Frame {
    /// Reads a rendered picture back from the GPU. Alpha is 1 everywhere unless `is_transparent` is set.
    pub fn read(picture: &Picture, is_linear: bool, is_transparent: bool) -> Result<Self> {
        if is_linear {
            let mut linear = picture.read_linear()?;
            linear.pixels_mut().for_each(|pixel| pixel[3] = if is_transparent { pixel[3].min(1.0) } else { 1.0 });
            return Ok(Self::Linear(linear));
        }
        let mut srgb = picture.read_opaque()?;
        if is_transparent {
            srgb.pixels_mut()
                .zip(picture.read_linear()?.pixels())
                .for_each(|(pixel, linear)| pixel[3] = to_unorm8(linear[3]));
        }
        Ok(Self::Srgb(srgb))
    }

    fn color(&self, index: usize) -> Vec4 {
        match self {
            Self::Srgb(image) => decode_srgb(&image.as_raw()[index * 4..]),
            Self::Linear(image) => Vec4::from_slice(&image.as_raw()[index * 4..]),
        }
    }

    /// Replaces each pixel with the result of `map`, which receives the pixel's index and linear colour.
    fn map_pixels(&mut self, map: impl Fn(usize, Vec4) -> Vec4 + Sync) {
        match self {
            Self::Srgb(image) => image.par_chunks_exact_mut(4).enumerate().for_each(|(index, pixel)| {
                let color = map(index, decode_srgb(pixel));
                pixel.copy_from_slice(&encode_srgb(color));
            }),
            Self::Linear(image) => image
                .par_chunks_exact_mut(4)
                .enumerate()
                .for_each(|(index, pixel)| map(index, Vec4::from_slice(pixel)).write_to_slice(pixel)),
        }
    }

    /// Cross-fades this frame towards `other`. A `weight` of 1 gives `other`.
    pub fn fade_to(&mut self, other: &Self, weight: f32) {
        self.map_pixels(|index, color| color.lerp(other.color(index), weight));
    }

    /// Converts premultiplied alpha to straight alpha. Additive light, which covers nothing, gets the smallest alpha
    /// that can carry it, so the frame looks the same over black.
    /// Browsers and image viewers blend sRGB values, so those are what is divided.
    pub fn unpremultiply(&mut self) {
        let straight = |color: Vec4| {
            let alpha = (color.max_element() * 255.0).ceil().min(255.0) / 255.0;
            if alpha > 0.0 { (color.truncate() / alpha).extend(alpha) } else { Vec4::ZERO }
        };
        match self {
            Self::Srgb(image) => image.par_chunks_exact_mut(4).for_each(|pixel| {
                let color = straight(Vec4::from([0, 1, 2, 3].map(|index| f32::from(pixel[index]) / 255.0)));
                pixel.copy_from_slice(&color.to_array().map(to_unorm8));
            }),
            Self::Linear(_) => self.map_pixels(|_, color| straight(color)),
        }
    }

    pub fn into_image(self) -> DynamicImage {
        match self {
            Self::Srgb(image) => image.into(),
            Self::Linear(image) => image.into(),
        }
    }
}
