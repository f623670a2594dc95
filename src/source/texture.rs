//! Decodes an image into linear, premultiplied mip levels.

use std::io::Cursor;

use glam::Vec4;
use half::f16;
use image::{ColorType, ImageFormat, ImageReader};
use rayon::prelude::*;

use super::{json::Named, limits, material::ColorSpace, srgb::linear_from_srgb};
use crate::diagnostic::{Code, Diagnostic, Outcome};

/// Alpha is premultiplied, so that clear texels lend no colour to their neighbours when filtered.
#[derive(Debug)]
pub struct Texture {
    pub width: u32,
    pub height: u32,
    /// From full size down to one texel, each row by row from the top.
    pub levels: Vec<Vec<[f16; 4]>>,
}

impl Texture {
    pub fn white() -> Self {
        Self { width: 1, height: 1, levels: vec![vec![[f16::ONE; 4]]] }
    }

    pub fn decode(bytes: &[u8], file: &Named, space: Option<ColorSpace>, premultiplied: Option<bool>) -> Outcome<Self> {
        let refuse = |cause: &dyn std::fmt::Display| {
            let message = format!("`{}` cannot be read as an image: {cause}", file.name);
            let expected = "a PNG, TGA, JPEG or EXR file";
            Diagnostic::new(Code::TextureInvalid, message, expected, "export it again in one of these formats")
                .at(&file.place)
        };
        // Only a TGA has nothing at its start to be told by.
        let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
        let format = format.map_or_else(|| ImageFormat::from_path(&file.name), Ok).map_err(|error| refuse(&error))?;
        let reader = || ImageReader::with_format(Cursor::new(bytes), format);
        let (width, height) = reader().into_dimensions().map_err(|error| refuse(&error))?;
        limits::TEXTURE_SIDE.check(width.max(height) as usize, &file.place)?;
        if width.min(height) == 0 {
            return Err(refuse(&"it has no pixels"));
        }
        let mut reader = reader();
        reader.no_limits();
        let image = reader.decode().map_err(|error| refuse(&error))?;

        // By its own convention, EXR holds linear light that is premultiplied already.
        let is_exr = matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F);
        let is_srgb = space.map_or(!is_exr, |space| space == ColorSpace::Srgb);
        let image = image.into_rgba32f();
        let texels = image.par_chunks_exact(4).map(|texel| {
            let texel = Vec4::from_slice(texel).max(Vec4::ZERO).min(Vec4::splat(f16::MAX.to_f32()));
            let color = if is_srgb { texel.truncate().map(linear_from_srgb) } else { texel.truncate() };
            let alpha = texel.w.min(1.0);
            pack((color * if premultiplied.unwrap_or(is_exr) { 1.0 } else { alpha }).extend(alpha))
        });
        let mut levels = vec![texels.collect::<Vec<_>>()];
        let mut size = (width as usize, height as usize);
        while size != (1, 1) {
            let half = ((size.0 / 2).max(1), (size.1 / 2).max(1));
            levels.push(shrink(&levels[levels.len() - 1], size, half));
            size = half;
        }
        Ok(Self { width, height, levels })
    }
}

fn pack(texel: Vec4) -> [f16; 4] {
    texel.to_array().map(f16::from_f32)
}

/// Averages the texels that each smaller one covers. The image crate's filters clamp HDR values.
fn shrink(texels: &[[f16; 4]], from: (usize, usize), to: (usize, usize)) -> Vec<[f16; 4]> {
    let covered = |at: usize, from: usize, to: usize| at * from / to..(at + 1) * from / to;
    let average = |index: usize| {
        let (columns, rows) = (covered(index % to.0, from.0, to.0), covered(index / to.0, from.1, to.1));
        let count = columns.len() * rows.len();
        let block = rows.flat_map(|y| &texels[y * from.0..][columns.clone()]);
        pack(block.map(|texel| Vec4::from(texel.map(f16::to_f32))).sum::<Vec4>() / count as f32)
    };
    (0..to.0 * to.1).into_par_iter().map(average).collect()
}
