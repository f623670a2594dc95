//! Reads the size of an image from its header, so that too many large images can be refused before any is decoded.

use std::io::Cursor;

use image::{ImageFormat, ImageReader};

use super::{Texture, file::FileFormat};
use crate::effect::source::limits;

impl Texture {
    /// Returns the number of texels that a file declares, or `None` if decoding it will fail at once.
    pub fn declared_texel_count(bytes: &[u8], name: &str) -> Option<usize> {
        let word_at = |offset: usize| Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?));
        let (width, height) = match FileFormat::detect(bytes, name).ok()? {
            FileFormat::Dds => (word_at(16)?, word_at(12)?),
            FileFormat::Ktx2 => (word_at(20)?, word_at(24)?),
            FileFormat::Tga => word_at(12).map(|size| (size & 0xffff, size >> 16))?,
            _ => {
                let format = image::guess_format(bytes).unwrap_or(ImageFormat::Hdr);
                ImageReader::with_format(Cursor::new(bytes), format).into_dimensions().ok()?
            }
        };
        (width.max(height) as usize <= limits::TEXTURE_SIDE.max).then_some(width as usize * height as usize)
    }
}
