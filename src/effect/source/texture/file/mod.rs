//! Reads the pixels of an image file in any of the supported formats, together with what the file says they mean.

mod dds;
mod exr;
mod ktx2;
mod pixel_format;
mod png;
mod tga;

use std::{fmt::Display, io::Cursor};

use glam::UVec2;
use image::{
    DynamicImage, ImageDecoder, ImageFormat,
    codecs::{hdr::HdrDecoder, jpeg::JpegDecoder, webp::WebPDecoder},
};

pub use self::png::png_chunks;
use crate::effect::source::{limits, srgb::linear_from_srgb};

/// How the colour values in a file relate to light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TransferFunction {
    Linear,
    Srgb,
    /// Light is the value raised to this power.
    Gamma(f32),
}

impl TransferFunction {
    pub fn to_linear(self, value: f32) -> f32 {
        match self {
            Self::Linear => value,
            Self::Srgb => linear_from_srgb(value),
            Self::Gamma(exponent) => value.powf(exponent),
        }
    }
}

/// The pixels of an image file, row by row from the top.
pub struct DecodedImage {
    pub pixels: DynamicImage,
    pub transfer: TransferFunction,
    pub is_premultiplied: bool,
}

impl DecodedImage {
    /// Applies the usual convention: floats hold linear light, integers hold sRGB, and alpha is straight.
    fn new(pixels: DynamicImage) -> Self {
        let is_float = matches!(pixels, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_));
        let transfer = if is_float { TransferFunction::Linear } else { TransferFunction::Srgb };
        Self { pixels, transfer, is_premultiplied: false }
    }
}

#[derive(Debug)]
pub enum ReadError {
    /// The longer side, in pixels, is past the limit.
    TooLarge {
        side: usize,
    },
    Unreadable {
        cause: String,
        hint: &'static str,
    },
}

impl ReadError {
    fn damaged(cause: impl Display) -> Self {
        Self::Unreadable { cause: cause.to_string(), hint: "export it again in one of these formats" }
    }

    /// The error for a GPU texture file whose pixel format has the given name and cannot be decoded.
    fn unsupported_format(name: impl Display) -> Self {
        let hint = "export it with BC1 to BC7 or as uncompressed RGBA, or use the PNG that it was made from";
        Self::Unreadable { cause: format!("its pixel format is {name}"), hint }
    }

    fn several_images() -> Self {
        let cause = "it is a cube map, an array or a volume".into();
        Self::Unreadable { cause, hint: "export one flat image: a sheet for frames, or a panorama for a sky" }
    }
}

impl<E: std::error::Error> From<E> for ReadError {
    fn from(error: E) -> Self {
        Self::damaged(error)
    }
}

#[derive(Clone, Copy)]
pub enum FileFormat {
    Png,
    Jpeg,
    WebP,
    Tga,
    Radiance,
    Exr,
    Dds,
    Ktx2,
}

impl FileFormat {
    /// Recognizes a file by its first bytes. TGA has no magic number, so it is recognized by the file's name.
    pub fn detect(bytes: &[u8], name: &str) -> Result<Self, ReadError> {
        Ok(match image::guess_format(bytes) {
            Ok(ImageFormat::Png) => Self::Png,
            Ok(ImageFormat::Jpeg) => Self::Jpeg,
            Ok(ImageFormat::WebP) => Self::WebP,
            Ok(ImageFormat::OpenExr) => Self::Exr,
            Ok(ImageFormat::Dds) => Self::Dds,
            _ if bytes.starts_with(b"#?") => Self::Radiance,
            _ if bytes.starts_with(&::ktx2::MAGIC) => Self::Ktx2,
            _ if name.to_lowercase().ends_with(".tga") => Self::Tga,
            _ if bytes.starts_with(b"\xabKTX 11") => return Err(ReadError::damaged("it is a KTX 1 file")),
            _ if bytes.starts_with(b"\x13\xab\xa1\x5c") => return Err(ReadError::unsupported_format("ASTC")),
            _ if bytes.starts_with(b"sB") => return Err(ReadError::unsupported_format("Basis Universal")),
            Ok(other) => {
                return Err(ReadError::damaged(format!("it is a {} file", format!("{other:?}").to_uppercase())));
            }
            Err(_) => return Err(ReadError::damaged("it does not begin as any known image format does")),
        })
    }

    /// Decodes the largest level of an image. Its size is checked against the limit before any pixel is read.
    pub fn read(self, bytes: &[u8]) -> Result<DecodedImage, ReadError> {
        let file = Cursor::new(bytes);
        match self {
            Self::Png => png::read(bytes),
            Self::Jpeg => {
                let mut decoder = JpegDecoder::new(file)?;
                let orientation = decoder.orientation()?;
                let mut image = decode(decoder)?;
                image.pixels.apply_orientation(orientation);
                Ok(image)
            }
            Self::WebP => decode(WebPDecoder::new(file)?),
            // The strict reader refuses the signature `#?RGBE`, which many programs write.
            Self::Radiance => decode(HdrDecoder::new_nonstrict(file)?),
            Self::Tga => tga::read(bytes),
            Self::Exr => exr::read(bytes),
            Self::Dds => dds::read(bytes),
            Self::Ktx2 => ktx2::read(bytes),
        }
    }
}

fn decode(decoder: impl ImageDecoder) -> Result<DecodedImage, ReadError> {
    let (width, height) = decoder.dimensions();
    checked_size(width as usize, height as usize)?;
    Ok(DecodedImage::new(DynamicImage::from_decoder(decoder)?))
}

/// Returns the size that a header declares, unless it is empty or past the limit.
fn checked_size(width: usize, height: usize) -> Result<UVec2, ReadError> {
    if width.max(height) > limits::TEXTURE_SIDE.max {
        return Err(ReadError::TooLarge { side: width.max(height) });
    }
    if width.min(height) == 0 {
        return Err(ReadError::damaged("it has no pixels"));
    }
    Ok(UVec2::new(width as u32, height as u32))
}
