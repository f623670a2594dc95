//! Encodes images as PNG files.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};

/// Returns the bytes of a PNG file with the channels and the depth of `image`, which must be 8 or 16 bits.
pub fn encode_png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, ImageFormat::Png).expect("whole numbers can be encoded in memory");
    bytes.into_inner()
}
