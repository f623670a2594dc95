//! One frame's pixels, and the arithmetic of their alpha.

use std::sync::LazyLock;

use glam::Vec4;
use image::{DynamicImage, Rgba32FImage, RgbaImage};
use rayon::prelude::*;

use crate::{
    diagnostic::Outcome,
    session::Picture,
    source::{linear_from_srgb, srgb_from_linear},
};

/// Light is premultiplied, and alpha is how much of the backdrop is covered.
pub enum Frame {
    /// Tone-mapped, in sRGB.
    Shown(RgbaImage),
    Linear(Rgba32FImage),
}

/// The numbers in which a straight image is going to be blended.
#[derive(Clone, Copy)]
pub enum Blending {
    /// As browsers and image viewers do.
    Srgb,
    /// As game engines do.
    Linear,
}

fn byte(share: f32) -> u8 {
    (share * 255.0).round() as u8
}

fn decoded(pixel: &[u8]) -> Vec4 {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|at| linear_from_srgb(at as f32 / 255.0)));
    let [red, green, blue] = [0, 1, 2].map(|at| LINEAR[usize::from(pixel[at])]);
    Vec4::new(red, green, blue, f32::from(pixel[3]) / 255.0)
}

fn encoded(color: Vec4) -> [u8; 4] {
    color.truncate().map(srgb_from_linear).extend(color.w).to_array().map(byte)
}

impl Frame {
    pub fn read(picture: &Picture, is_linear: bool, is_clear: bool) -> Outcome<Self> {
        if is_linear {
            let mut light = picture.read_linear()?;
            light.pixels_mut().for_each(|pixel| pixel[3] = if is_clear { pixel[3].min(1.0) } else { 1.0 });
            return Ok(Self::Linear(light));
        }
        let mut shown = picture.read_opaque()?;
        if is_clear {
            shown.pixels_mut().zip(picture.read_linear()?.pixels()).for_each(|(own, light)| own[3] = byte(light[3]));
        }
        Ok(Self::Shown(shown))
    }

    fn color(&self, index: usize) -> Vec4 {
        match self {
            Self::Shown(image) => decoded(&image.as_raw()[index * 4..]),
            Self::Linear(image) => Vec4::from_slice(&image.as_raw()[index * 4..]),
        }
    }

    /// Replaces each pixel, given its index and its linear colour.
    pub fn change(&mut self, change: impl Fn(usize, Vec4) -> Vec4 + Sync) {
        match self {
            Self::Shown(image) => image.par_chunks_exact_mut(4).enumerate().for_each(|(at, pixel)| {
                let color = change(at, decoded(pixel));
                pixel.copy_from_slice(&encoded(color));
            }),
            Self::Linear(image) => image
                .par_chunks_exact_mut(4)
                .enumerate()
                .for_each(|(at, pixel)| change(at, Vec4::from_slice(pixel)).write_to_slice(pixel)),
        }
    }

    pub fn fade_to(&mut self, other: &Self, share: f32) {
        self.change(|at, own| own.lerp(other.color(at), share));
    }

    /// Divides the colours by alpha. Light that covers nothing gets the least alpha that can carry it,
    /// so the result over black is what it was.
    pub fn straighten(&mut self, blending: Blending) {
        let straight = |color: Vec4| {
            let alpha = (color.max_element() * 255.0).ceil().min(255.0) / 255.0;
            if alpha > 0.0 { (color.truncate() / alpha).extend(alpha) } else { Vec4::ZERO }
        };
        match (blending, &mut *self) {
            (Blending::Srgb, Self::Shown(image)) => image.par_chunks_exact_mut(4).for_each(|pixel| {
                let color = straight(Vec4::from([0, 1, 2, 3].map(|at| f32::from(pixel[at]) / 255.0)));
                pixel.copy_from_slice(&color.to_array().map(byte));
            }),
            _ => self.change(|_, color| straight(color)),
        }
    }

    pub fn into_image(self) -> DynamicImage {
        match self {
            Self::Shown(image) => image.into(),
            Self::Linear(image) => image.into(),
        }
    }
}
