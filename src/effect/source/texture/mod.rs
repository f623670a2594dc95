//! Decodes an image file into a texture with linear, premultiplied-alpha texels.

mod encode;
mod file;
mod header;
mod mips;

use std::sync::{Arc, Mutex, PoisonError};

use glam::{UVec2, Vec4};
use half::f16;
use image::{DynamicImage, GenericImageView};
pub use mips::{MipLayout, MipRows};
use rayon::prelude::*;

use self::file::{FileFormat, ReadError, TransferFunction};
pub use self::{encode::encode_png, file::png_chunks};
use super::{json::SpannedName, limits, material::ColorSpace};
use crate::effect::diagnostic::{Code, Diagnostic, Result};

/// An 8-bit image with more texels than this would take too much memory as half floats, so its base level stays in 8
/// bits.
const MAX_HALF_FLOAT_TEXELS: u32 = 4096 * 4096;

const SAMPLE_COUNT: usize = 1024;

/// An image that has been decoded successfully. The texture keeps the encoded file rather than the texels, which may
/// be a hundred times larger.
pub struct Texture {
    pub size: UVec2,
    pub is_srgb: bool,
    pub has_alpha_channel: bool,
    /// Some texels from all over the image, which show what kind of image it is.
    pub samples: Vec<Vec4>,
    transfer: TransferFunction,
    is_premultiplied: bool,
    is_8_bit: bool,
    is_opaque: bool,
    file: Arc<[u8]>,
    format: FileFormat,
    /// The texels from the decode that validated the file. The first user takes them, and later users decode the file
    /// again.
    decoded: Mutex<Option<Texels>>,
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Texture {}", self.size)
    }
}

/// The texels of one mip level, row by row from the top.
enum Texels {
    /// 8-bit RGBA values as the file has them. `linear` is a look-up table from a colour channel's value to linear
    /// light.
    Bytes { rgba: Vec<u8>, linear: Box<[f32; 256]>, is_premultiplied: bool },
    /// Half-float RGBA values in linear light, with premultiplied alpha.
    HalfFloats(Vec<[f16; 4]>),
}

impl Texels {
    /// Returns a texel in linear light. Alpha is premultiplied, so that transparent texels do not bleed colour into
    /// their neighbours.
    fn get(&self, index: usize) -> Vec4 {
        match self {
            Self::Bytes { rgba, linear, is_premultiplied } => {
                let [red, green, blue, alpha] = rgba.as_chunks().0[index];
                let alpha = f32::from(alpha) / 255.0;
                let to_linear = |value: u8| linear[usize::from(value)] * if *is_premultiplied { 1.0 } else { alpha };
                Vec4::new(to_linear(red), to_linear(green), to_linear(blue), alpha)
            }
            Self::HalfFloats(texels) => Vec4::from(texels[index].map(f16::to_f32)),
        }
    }

    /// Frees all but the first `count` texels.
    fn truncate(&mut self, count: usize) {
        match self {
            Self::Bytes { rgba, .. } => {
                rgba.truncate(count * 4);
                rgba.shrink_to_fit();
            }
            Self::HalfFloats(texels) => {
                texels.truncate(count);
                texels.shrink_to_fit();
            }
        }
    }
}

fn is_opaque(image: &DynamicImage) -> bool {
    match image.as_rgba8() {
        // The commonest format is read without a conversion of each pixel.
        Some(bytes) => bytes.as_raw().iter().skip(3).step_by(4).all(|alpha| *alpha == u8::MAX),
        None => !image.color().has_alpha() || image.pixels().all(|(_, _, pixel)| pixel[3] == u8::MAX),
    }
}

impl Texture {
    /// The files that can be read, as a phrase for error messages.
    pub const EXPECTED_FILE: &str = "a PNG, JPEG, WebP, TGA, DDS, KTX2, EXR or HDR file";

    /// Creates a texture of one opaque white texel.
    pub fn white() -> Self {
        // These bytes are a TGA header for one 24-bit pixel, followed by that pixel.
        let file = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 255, 255, 255];
        Self {
            size: UVec2::ONE,
            is_srgb: true,
            has_alpha_channel: false,
            samples: vec![Vec4::ONE],
            transfer: TransferFunction::Srgb,
            is_premultiplied: true,
            is_8_bit: true,
            is_opaque: true,
            file: file.into(),
            format: FileFormat::Tga,
            decoded: Mutex::default(),
        }
    }

    /// Decodes and validates an image file. `space` and `premultiplied` override what the file says of itself.
    pub fn decode(
        bytes: &Arc<[u8]>,
        file: &SpannedName,
        space: Option<ColorSpace>,
        premultiplied: Option<bool>,
    ) -> Result<Self> {
        let to_diagnostic = |error| match error {
            ReadError::TooLarge { side } => limits::TEXTURE_SIDE.check(side, &file.span).expect_err("it is too large"),
            ReadError::Unreadable { cause, hint } => {
                let message = format!("`{}` cannot be read as an image: {cause}", file.name);
                Diagnostic::new(Code::TextureInvalid, message, Self::EXPECTED_FILE, hint).at(&file.span)
            }
        };
        let format = FileFormat::detect(bytes, &file.name).map_err(to_diagnostic)?;
        let image = format.read(bytes).map_err(to_diagnostic)?;
        let transfer = match space {
            Some(ColorSpace::Srgb) => TransferFunction::Srgb,
            Some(ColorSpace::Linear) => TransferFunction::Linear,
            None => image.transfer,
        };
        let color = image.pixels.color();
        let texture = Self {
            size: UVec2::new(image.pixels.width(), image.pixels.height()),
            is_srgb: transfer == TransferFunction::Srgb,
            has_alpha_channel: color.has_alpha(),
            samples: Vec::new(),
            transfer,
            is_premultiplied: premultiplied.unwrap_or(image.is_premultiplied) || !color.has_alpha(),
            is_8_bit: color.bytes_per_pixel() == color.channel_count(),
            is_opaque: is_opaque(&image.pixels),
            file: Arc::clone(bytes),
            format,
            decoded: Mutex::default(),
        };
        let texels = texture.texels_from_image(image.pixels);
        // A stride of the golden ratio visits rows and columns evenly, whatever the size of a sheet's frames.
        let count = texture.size.element_product() as usize;
        let scattered = |index: usize| {
            if count <= SAMPLE_COUNT {
                index
            } else {
                ((index as f64 * 0.618_033_988_749_895).fract() * count as f64) as usize
            }
        };
        let samples = (0..count.min(SAMPLE_COUNT)).map(|index| texels.get(scattered(index))).collect();
        Ok(Self { decoded: Mutex::new(Some(texels)), samples, ..texture })
    }

    /// Whether the GPU can decode the file's own 8-bit values.
    pub fn can_stay_in_8_bits(&self) -> bool {
        self.is_8_bit && !matches!(self.transfer, TransferFunction::Gamma(_))
    }

    /// Whether the base level should stay in the file's 8 bits on the GPU; see [`MipLayout::has_separate_base`].
    pub fn is_large_8_bit(&self) -> bool {
        self.can_stay_in_8_bits() && self.size.element_product() > MAX_HALF_FLOAT_TEXELS
    }

    /// Whether the colours in the file have not been multiplied by alpha.
    pub fn has_straight_alpha(&self) -> bool {
        !self.is_premultiplied
    }

    /// Whether no texel lets anything through.
    pub fn is_opaque(&self) -> bool {
        self.is_opaque
    }

    /// Iterates over the linear, premultiplied texels, row by row from the top.
    pub fn texels(&self) -> impl Iterator<Item = Vec4> + use<> {
        let texels = self.take_texels();
        (0..self.size.element_product() as usize).map(move |index| texels.get(index))
    }

    /// Takes the cached texels, or decodes the file again if they have already been taken.
    fn take_texels(&self) -> Texels {
        let decoded = self.decoded.lock().unwrap_or_else(PoisonError::into_inner).take();
        decoded.unwrap_or_else(|| {
            self.texels_from_image(self.format.read(&self.file).expect("it has decoded before").pixels)
        })
    }

    /// Converts a decoded image to texels: an 8-bit image stays in bytes, and any other becomes half floats.
    fn texels_from_image(&self, image: DynamicImage) -> Texels {
        let to_linear = |value: f32| self.transfer.to_linear(value);
        if self.is_8_bit {
            let linear = Box::new(std::array::from_fn(|value| to_linear(value as f32 / 255.0)));
            let rgba = image.into_rgba8().into_raw();
            return Texels::Bytes { rgba, linear, is_premultiplied: self.is_premultiplied };
        }
        // One row at a time is widened to floats, because the whole image would take 16 bytes a texel.
        let mut texels = vec![[f16::ZERO; 4]; self.size.element_product() as usize];
        texels.par_chunks_mut(self.size.x as usize).enumerate().for_each(|(y, row)| {
            let floats = image.crop_imm(0, y as u32, self.size.x, 1).into_rgba32f();
            for (texel, pixel) in row.iter_mut().zip(floats.pixels()) {
                let pixel = Vec4::from(pixel.0).max(Vec4::ZERO).min(Vec4::splat(f16::MAX.to_f32()));
                let (color, alpha) = (pixel.truncate().map(to_linear), pixel.w.min(1.0));
                *texel = to_half_floats((color * if self.is_premultiplied { 1.0 } else { alpha }).extend(alpha));
            }
        });
        Texels::HalfFloats(texels)
    }
}

fn to_half_floats(texel: Vec4) -> [f16; 4] {
    texel.to_array().map(f16::from_f32)
}
