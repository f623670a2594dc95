//! Holds the pixels of one map of all frames on the CPU, and encodes them as a file.

use std::io::Cursor;

use exr::prelude::{SpecificChannels, WritableImage};
use glam::UVec2;
use half::f16;
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, RgbaImage};
use rayon::prelude::*;

use super::plan::{Layout, SheetFormat};
use crate::effect::source::{BakeMap, encode_png};

/// The depth of the pixels of a frame that shows nothing.
pub const NO_DEPTH: f32 = -1.0;
/// Zipped scan lines from the top down, which every importer reads, and whose order does not depend on threads.
const EXR_ENCODING: exr::image::Encoding = exr::image::Encoding::SMALL_LOSSLESS;

/// One image file of a bake. Its name in kebab case is part of the file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum SheetKind {
    Color,
    Albedo,
    Normal,
    Motion,
    Emission,
    Depth,
    SixWayA,
    SixWayB,
}

impl SheetKind {
    pub fn of(map: BakeMap) -> &'static [Self] {
        match map {
            BakeMap::Color => &[Self::Color],
            BakeMap::Albedo => &[Self::Albedo],
            BakeMap::Normal => &[Self::Normal],
            BakeMap::Motion => &[Self::Motion],
            BakeMap::Emission => &[Self::Emission],
            BakeMap::Depth => &[Self::Depth],
            BakeMap::SixWay => &[Self::SixWayA, Self::SixWayB],
        }
    }

    /// Whether it holds colours, which 8 bits store in sRGB, and not data.
    pub fn is_color(self) -> bool {
        matches!(self, Self::Color | Self::Albedo | Self::Emission)
    }

    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Color | Self::Albedo | Self::SixWayA | Self::SixWayB)
    }

    /// Returns how its frames are read back. A map that is scaled afterwards needs more than its file's precision.
    pub fn encoding(self, format: SheetFormat) -> Encoding {
        match self {
            Self::Depth => Encoding::RedFloat,
            Self::Motion | Self::Emission => Encoding::HalfFloats,
            _ if format == SheetFormat::Exr => Encoding::HalfFloats,
            _ if self.is_color() => Encoding::SrgbBytes,
            _ => Encoding::LinearBytes,
        }
    }
}

/// How the GPU packs pixels. `pack.wgsl` depends on the order of the variants.
#[derive(Clone, Copy)]
pub enum Encoding {
    SrgbBytes,
    LinearBytes,
    HalfFloats,
    RedFloat,
}

impl Encoding {
    pub fn bytes_per_pixel(self) -> usize {
        if matches!(self, Self::HalfFloats) { 8 } else { 4 }
    }
}

/// The pixels of a sheet, row by row from the top.
#[derive(Clone)]
pub enum Pixels {
    Bytes(Vec<[u8; 4]>),
    Halves(Vec<[f16; 4]>),
    Grey(Vec<f32>),
}

impl Pixels {
    /// Returns a sheet of empty cells.
    pub fn new(encoding: Encoding, size: UVec2) -> Self {
        let count = size.element_product() as usize;
        match encoding {
            Encoding::SrgbBytes | Encoding::LinearBytes => Self::Bytes(vec![[0; 4]; count]),
            Encoding::HalfFloats => Self::Halves(vec![[f16::ZERO; 4]; count]),
            Encoding::RedFloat => Self::Grey(vec![NO_DEPTH; count]),
        }
    }

    /// Copies the words that the GPU has packed into a frame's cell.
    pub fn set_frame(&mut self, layout: &Layout, frame: u32, words: &[u32]) {
        let sheet: &mut [u8] = match self {
            Self::Bytes(pixels) => bytemuck::cast_slice_mut(pixels),
            Self::Halves(pixels) => bytemuck::cast_slice_mut(pixels),
            Self::Grey(pixels) => bytemuck::cast_slice_mut(pixels),
        };
        let cell: &[u8] = bytemuck::cast_slice(words);
        let row_bytes = cell.len() / layout.cell.y as usize;
        let start = (frame % layout.grid.x) as usize * row_bytes;
        let sheet_rows = sheet.chunks_mut(row_bytes * layout.grid.x as usize).skip(layout.corner(frame).y as usize);
        for (sheet_row, row) in sheet_rows.zip(cell.chunks(row_bytes)) {
            sheet_row[start..start + row_bytes].copy_from_slice(row);
        }
    }

    /// Returns the share of the pixels that hold any coverage or, if `light_counts`, any light.
    pub fn used_share(&self, light_counts: bool) -> f32 {
        fn share<T: Sync + PartialOrd>(pixels: &[[T; 4]], zero: T, first_channel: usize) -> f32 {
            let used = pixels.par_iter().filter(|pixel| pixel[first_channel..].iter().any(|value| *value > zero));
            used.count() as f32 / pixels.len() as f32
        }
        let first_channel = if light_counts { 0 } else { 3 };
        match self {
            Self::Bytes(pixels) => share(pixels, 0, first_channel),
            Self::Halves(pixels) => share(pixels, f16::from_f32(0.001), first_channel),
            Self::Grey(_) => 1.0,
        }
    }

    /// Returns the bytes of an image file. Half floats go into an EXR, and bytes into the other formats.
    pub fn encode(self, size: UVec2, format: SheetFormat, has_alpha: bool) -> Vec<u8> {
        const HAS_ALL_PIXELS: &str = "a sheet has all its pixels";
        let mut file = Cursor::new(Vec::new());
        let resolution = (size.x as usize, size.y as usize);
        let index = |position: exr::math::Vec2<usize>| position.y() * size.x as usize + position.x();
        match self {
            Self::Bytes(pixels) => {
                let image = RgbaImage::from_vec(size.x, size.y, pixels.into_flattened()).expect(HAS_ALL_PIXELS);
                let image = DynamicImage::from(image);
                let image = if has_alpha { image } else { image.into_rgb8().into() };
                if format == SheetFormat::Png {
                    return encode_png(image);
                }
                image.write_to(&mut file, ImageFormat::Tga).expect("a TGA can be encoded in memory");
            }
            Self::Grey(values) if format == SheetFormat::Png => {
                let levels = values.par_iter().map(|value| (value * f32::from(u16::MAX) + 0.5) as u16).collect();
                return encode_png(
                    ImageBuffer::<Luma<u16>, _>::from_vec(size.x, size.y, levels).expect(HAS_ALL_PIXELS),
                );
            }
            Self::Grey(values) => {
                // Not every importer reads an EXR with a single channel.
                let grey = SpecificChannels::rgb(|position| <(f32, f32, f32)>::from([values[index(position)]; 3]));
                let image = exr::image::Image::from_encoded_channels(resolution, EXR_ENCODING, grey);
                image.write().to_buffered(&mut file).expect("an EXR can be encoded in memory");
            }
            Self::Halves(pixels) => {
                let rgba = SpecificChannels::rgba(|position| <(f16, f16, f16, f16)>::from(pixels[index(position)]));
                let image = exr::image::Image::from_encoded_channels(resolution, EXR_ENCODING, rgba);
                image.write().to_buffered(&mut file).expect("an EXR can be encoded in memory");
            }
        }
        file.into_inner()
    }
}
