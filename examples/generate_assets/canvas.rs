//! Turns functions of a point into images: single sprites, sheets of frames, tiles and normal maps.

use glam::{UVec2, Vec2, Vec3, vec2};
use image::{DynamicImage, ImageBuffer, LumaA, Pixel, Rgb};
use rayon::prelude::*;

use crate::noise::smoothstep;

/// One texel of a grey image, which particles tint.
#[derive(Clone, Copy)]
pub struct Shade {
    /// Linear brightness, from 0 to 1.
    pub brightness: f32,
    pub alpha: f32,
}

impl Shade {
    pub fn white(alpha: f32) -> Self {
        Self { brightness: 1.0, alpha }
    }

    fn pixel(self) -> LumaA<u8> {
        LumaA([self.brightness.powf(1.0 / 2.2), self.alpha].map(to_byte))
    }
}

pub fn to_byte(value: f32) -> u8 {
    (value.clamp(0.0, 1.0) * 255.0).round() as u8
}

fn paint_pixels<P: Pixel + Send + Sync>(
    size: UVec2,
    paint: impl Fn(UVec2) -> P + Sync,
) -> ImageBuffer<P, Vec<P::Subpixel>> {
    let pixels: Vec<_> = (0..size.element_product())
        .into_par_iter()
        .map(|index| paint(UVec2::new(index % size.x, index / size.x)))
        .collect();
    ImageBuffer::from_fn(size.x, size.y, |x, y| pixels[(y * size.x + x) as usize])
}

/// Converts a uv, which counts from the top left, to a point from -1 to 1 with y up.
pub fn centred(uv: Vec2) -> Vec2 {
    (uv * 2.0 - 1.0) * vec2(1.0, -1.0)
}

fn texel_center(texel: UVec2, size: UVec2) -> Vec2 {
    (texel.as_vec2() + 0.5) / size.as_vec2()
}

/// A square of frames that fade out at their borders. `paint` takes a [`centred`] point, and the frame's place in the
/// sheet from 0 to 1.
pub fn sheet(frames_across: u32, side: u32, paint: impl Fn(Vec2, f32) -> Shade + Sync) -> DynamicImage {
    let last_frame = (frames_across * frames_across - 1).max(1);
    let pixel = |texel: UVec2| {
        let frame = texel.y / side * frames_across + texel.x / side;
        let point = centred(texel_center(texel % side, UVec2::splat(side)));
        let shade = paint(point, frame as f32 / last_frame as f32);
        Shade { alpha: shade.alpha * smoothstep(1.0, 0.9, point.abs().max_element()), ..shade }.pixel()
    };
    paint_pixels(UVec2::splat(frames_across * side), pixel).into()
}

/// A single white frame. `alpha` takes a [`centred`] point.
pub fn sprite(side: u32, alpha: impl Fn(Vec2) -> f32 + Sync) -> DynamicImage {
    sheet(1, side, |point, _| Shade::white(alpha(point)))
}

/// An image that reaches its borders, so that it can repeat. `paint` takes a uv.
pub fn shaded_tile(size: UVec2, paint: impl Fn(Vec2) -> Shade + Sync) -> DynamicImage {
    paint_pixels(size, |texel| paint(texel_center(texel, size)).pixel()).into()
}

/// A white [`shaded_tile`]. The pattern is in alpha, so that it serves as a texture, a mask and an erosion map alike.
pub fn tile(size: UVec2, alpha: impl Fn(Vec2) -> f32 + Sync) -> DynamicImage {
    shaded_tile(size, |uv| Shade::white(alpha(uv)))
}

/// Returns the normal of a height field at a point, in the axes of that point.
pub fn surface_normal(point: Vec2, height: impl Fn(Vec2) -> f32) -> Vec3 {
    const STEP: f32 = 0.002;
    let slope = Vec2::AXES.map(|axis| (height(point + axis * STEP) - height(point - axis * STEP)) / (2.0 * STEP));
    (-Vec2::from(slope)).extend(1.0).normalize()
}

/// A normal map with green up. `height` takes a uv, and is in units of the image's width.
pub fn normal_map(side: u32, height: impl Fn(Vec2) -> f32 + Sync) -> DynamicImage {
    let size = UVec2::splat(side);
    let pixel = |texel| {
        let normal = surface_normal(texel_center(texel, size), &height) * Vec3::new(1.0, -1.0, 1.0);
        Rgb((normal * 0.5 + 0.5).to_array().map(to_byte))
    };
    paint_pixels(size, pixel).into()
}
