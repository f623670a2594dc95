//! Reads a PNG file with the gamma that it declares.

use std::io::Cursor;

use image::codecs::png::PngDecoder;

use super::{DecodedImage, ReadError, TransferFunction, decode};

const SIGNATURE_BYTES: usize = 8;

/// Yields a PNG's chunks. Each consists of four bytes of length, four of type, its data and four of checksum.
pub fn png_chunks(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = bytes.get(SIGNATURE_BYTES..).unwrap_or_default();
    std::iter::from_fn(move || rest.split_off(..u32::from_be_bytes(*rest.first_chunk()?) as usize + 12))
}

pub fn read(bytes: &[u8]) -> Result<DecodedImage, ReadError> {
    let image = decode(PngDecoder::new(Cursor::new(bytes))?)?;
    let find = |kind: &[u8]| png_chunks(bytes).find(|chunk| &chunk[4..8] == kind);
    let gamma = find(b"gAMA").filter(|_| find(b"sRGB").is_none()).and_then(|chunk| chunk[8..].first_chunk());
    // Paint programs write a gamma of 2.2 when they mean sRGB.
    let transfer = match gamma.map(|gamma| 100_000.0 / u32::from_be_bytes(*gamma) as f32) {
        Some(0.99..1.01) => TransferFunction::Linear,
        Some(exponent @ (0.1..2.15 | 2.25..10.0)) => TransferFunction::Gamma(exponent),
        _ => TransferFunction::Srgb,
    };
    Ok(DecodedImage { transfer, ..image })
}
