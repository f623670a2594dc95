//! Reads a TGA file, including the alpha bit of 16-bit pixels, which the `image` crate drops.

use std::io::Read;

use glam::UVec2;
use image::codecs::tga::TgaDecoder;

use super::{
    DecodedImage, ReadError, decode,
    pixel_format::{BitMasks, PixelFormat},
};

const HEADER_BYTES: usize = 18;
/// The offset of the image type, which is 2 for colour and 3 for grey, plus 8 if the pixels are run-length encoded.
const IMAGE_TYPE: usize = 2;
const BITS_PER_PIXEL: usize = 16;
/// The offset of the byte whose low four bits count the alpha bits of a pixel.
const DESCRIPTOR: usize = 17;

pub fn read(bytes: &[u8]) -> Result<DecodedImage, ReadError> {
    let has_alpha_bit = |header: &[u8; HEADER_BYTES]| {
        matches!(header[IMAGE_TYPE], 2 | 10) && header[BITS_PER_PIXEL] == 16 && header[DESCRIPTOR] & 0xf == 1
    };
    let Some(mut header) = bytes.first_chunk().copied().filter(has_alpha_bit) else {
        return decode(TgaDecoder::new(bytes)?);
    };
    // When it is told that the pixels are 8 bits of grey and 8 of alpha, the decoder returns both bytes untouched.
    header[IMAGE_TYPE] += 1;
    header[DESCRIPTOR] = header[DESCRIPTOR] & 0xf0 | 8;
    let packed = decode(TgaDecoder::new(header.chain(&bytes[HEADER_BYTES..]))?)?.pixels;
    // Some programs declare the bit and never set it. Such an image is meant to be opaque.
    let is_alpha_used = packed.as_bytes().chunks(2).any(|pixel| pixel[1] >= 0x80);
    let masks = if is_alpha_used { BitMasks::B5G5R5A1 } else { BitMasks { alpha: 0, ..BitMasks::B5G5R5A1 } };
    let size = UVec2::new(packed.width(), packed.height());
    Ok(DecodedImage::new(PixelFormat::Packed(masks).decode(packed.as_bytes(), size)?))
}
