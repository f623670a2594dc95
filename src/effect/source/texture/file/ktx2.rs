//! Reads the largest level of a KTX2 texture.

use std::{borrow::Cow, io::Read};

use image::DynamicImage;
use ktx2::{Format, Header, KeyValueDataIterator, LevelIndex, SupercompressionScheme};
use ruzstd::decoding::StreamingDecoder;

use super::{
    DecodedImage, ReadError, TransferFunction, checked_size,
    pixel_format::{BitMasks, PixelFormat},
};

/// The offset of the transfer function in the data format descriptor. The descriptor's flags follow it.
const TRANSFER_FUNCTION: usize = 14;
const SRGB: u8 = 2;
const PREMULTIPLIED_FLAG: u8 = 1;

/// The parts of the file are looked up here, because `ktx2::Reader` panics on some damaged descriptors.
pub fn read(bytes: &[u8]) -> Result<DecodedImage, ReadError> {
    let truncated = || ReadError::damaged("it ends too soon");
    let part = |offset: u64, length: u64| bytes.get(offset as usize..)?.get(..length as usize);
    let (header, levels) = bytes.split_first_chunk().ok_or_else(truncated)?;
    let header = Header::from_bytes(header).map_err(ReadError::damaged)?;
    let size = checked_size(header.pixel_width as usize, header.pixel_height.max(1) as usize)?;
    let vulkan_format = header.format.ok_or_else(|| ReadError::unsupported_format("Basis Universal"))?;
    let format = from_vulkan(vulkan_format)?;
    if header.pixel_depth.max(header.layer_count).max(header.face_count) > 1 {
        return Err(ReadError::several_images());
    }
    let level = LevelIndex::from_bytes(levels.first_chunk().ok_or_else(truncated)?);
    let level = part(level.byte_offset, level.byte_length).ok_or_else(truncated)?;
    let data = match header.supercompression_scheme {
        None => Cow::Borrowed(level),
        Some(SupercompressionScheme::Zstandard) => {
            let mut data = Vec::new();
            StreamingDecoder::new(level)?.take(format.byte_count(size) as u64).read_to_end(&mut data)?;
            Cow::Owned(data)
        }
        Some(scheme) => {
            let cause = format!("it is compressed with {scheme:?}");
            return Err(ReadError::Unreadable { cause, hint: "export it with Zstandard, or without supercompression" });
        }
    };
    let mut pixels = format.decode(&data, size)?;
    if matches!(vulkan_format, Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK) {
        swizzle(&mut pixels, b"rgb1");
    }
    let entries = part(header.index.kvd_byte_offset.into(), header.index.kvd_byte_length.into());
    for (key, value) in KeyValueDataIterator::new(entries.ok_or_else(truncated)?) {
        match (key, value.first_chunk()) {
            ("KTXorientation", _) if value.get(1) == Some(&b'u') => pixels = pixels.flipv(),
            ("KTXswizzle", Some(sources)) => swizzle(&mut pixels, sources),
            _ => {}
        }
    }
    let descriptor = part(header.index.dfd_byte_offset.into(), header.index.dfd_byte_length.into());
    let Some(&[transfer, flags, ..]) = descriptor.and_then(|descriptor| descriptor.get(TRANSFER_FUNCTION..)) else {
        return Err(truncated());
    };
    Ok(DecodedImage {
        pixels,
        transfer: if transfer == SRGB { TransferFunction::Srgb } else { TransferFunction::Linear },
        is_premultiplied: flags & PREMULTIPLIED_FLAG != 0,
    })
}

/// Rearranges the channels. Each of `sources` is one of the letters `rgba`, or the digit 0 or 1.
fn swizzle(image: &mut DynamicImage, sources: &[u8; 4]) {
    fn apply<T: Copy + Default>(values: &mut [T], sources: &[u8; 4], one: T) {
        let indices = sources.map(|source| b"rgba1".iter().position(|letter| *letter == source));
        for pixel in values.as_chunks_mut().0 {
            let [red, green, blue, alpha] = *pixel;
            *pixel = indices.map(|index| index.map_or(T::default(), |index| [red, green, blue, alpha, one][index]));
        }
    }
    match image {
        DynamicImage::ImageRgba8(values) => apply(values, sources, u8::MAX),
        DynamicImage::ImageRgba16(values) => apply(values, sources, u16::MAX),
        DynamicImage::ImageRgba32F(values) => apply(values, sources, 1.0),
        _ => unreachable!("every pixel format decodes to RGBA"),
    }
}

fn from_vulkan(format: Format) -> Result<PixelFormat, ReadError> {
    use Format as F;
    use PixelFormat::*;
    Ok(match format {
        F::BC1_RGB_UNORM_BLOCK | F::BC1_RGB_SRGB_BLOCK | F::BC1_RGBA_UNORM_BLOCK | F::BC1_RGBA_SRGB_BLOCK => Bc1,
        F::BC2_UNORM_BLOCK | F::BC2_SRGB_BLOCK => Bc2,
        F::BC3_UNORM_BLOCK | F::BC3_SRGB_BLOCK => Bc3,
        F::BC4_UNORM_BLOCK | F::BC4_SNORM_BLOCK => Bc4 { is_signed: format == F::BC4_SNORM_BLOCK },
        F::BC5_UNORM_BLOCK | F::BC5_SNORM_BLOCK => Bc5 { is_signed: format == F::BC5_SNORM_BLOCK },
        F::BC6H_UFLOAT_BLOCK | F::BC6H_SFLOAT_BLOCK => Bc6h { is_signed: format == F::BC6H_SFLOAT_BLOCK },
        F::BC7_UNORM_BLOCK | F::BC7_SRGB_BLOCK => Bc7,
        F::R8_UNORM | F::R8_SRGB => Packed(BitMasks::GREY8),
        F::R8G8_UNORM | F::R8G8_SRGB => Packed(BitMasks::RG8),
        F::R8G8B8_UNORM | F::R8G8B8_SRGB => Packed(BitMasks::RGB8),
        F::B8G8R8_UNORM | F::B8G8R8_SRGB => Packed(BitMasks::BGR8),
        F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB => Packed(BitMasks::RGBA8),
        F::B8G8R8A8_UNORM | F::B8G8R8A8_SRGB => Packed(BitMasks::BGRA8),
        F::R5G6B5_UNORM_PACK16 => Packed(BitMasks::B5G6R5),
        F::A1R5G5B5_UNORM_PACK16 => Packed(BitMasks::B5G5R5A1),
        F::A2B10G10R10_UNORM_PACK32 => Packed(BitMasks::RGB10A2),
        F::R16_UNORM => Unorm16 { channels: 1 },
        F::R16G16_UNORM => Unorm16 { channels: 2 },
        F::R16G16B16_UNORM => Unorm16 { channels: 3 },
        F::R16G16B16A16_UNORM => Unorm16 { channels: 4 },
        F::R16_SFLOAT => Float16 { channels: 1 },
        F::R16G16_SFLOAT => Float16 { channels: 2 },
        F::R16G16B16_SFLOAT => Float16 { channels: 3 },
        F::R16G16B16A16_SFLOAT => Float16 { channels: 4 },
        F::R32_SFLOAT => Float32 { channels: 1 },
        F::R32G32_SFLOAT => Float32 { channels: 2 },
        F::R32G32B32_SFLOAT => Float32 { channels: 3 },
        F::R32G32B32A32_SFLOAT => Float32 { channels: 4 },
        _ => return Err(ReadError::unsupported_format(format!("{format:?}"))),
    })
}
