//! Decodes the pixel formats of GPU textures, which DDS and KTX2 files hold: block-compressed, packed and wide.

use glam::{UVec2, Vec2};
use half::f16;
use image::{DynamicImage, ImageBuffer, Pixel, Rgba};
use rayon::prelude::*;

use super::ReadError;

/// A compressed block covers this many pixels each way.
const BLOCK_SIDE: usize = 4;

#[derive(Clone, Copy)]
pub enum PixelFormat {
    Bc1,
    Bc2,
    Bc3,
    Bc4 { is_signed: bool },
    Bc5 { is_signed: bool },
    Bc6h { is_signed: bool },
    Bc7,
    Packed(BitMasks),
    Unorm16 { channels: usize },
    Float16 { channels: usize },
    Float32 { channels: usize },
}

/// Where the channels lie in a little-endian pixel of up to four bytes. A channel that is absent has the mask 0.
#[derive(Clone, Copy)]
pub struct BitMasks {
    pub bytes: usize,
    pub red: u32,
    pub green: u32,
    pub blue: u32,
    pub alpha: u32,
}

impl BitMasks {
    pub const GREY8: Self = Self { bytes: 1, red: 0xff, green: 0xff, blue: 0xff, alpha: 0 };
    pub const ALPHA8: Self = Self { bytes: 1, red: 0, green: 0, blue: 0, alpha: 0xff };
    pub const RG8: Self = Self { bytes: 2, red: 0xff, green: 0xff00, blue: 0, alpha: 0 };
    pub const RGB8: Self = Self { bytes: 3, blue: 0xff_0000, ..Self::RG8 };
    pub const BGR8: Self = Self { red: 0xff_0000, blue: 0xff, ..Self::RGB8 };
    pub const RGBA8: Self = Self { bytes: 4, alpha: 0xff00_0000, ..Self::RGB8 };
    pub const BGRA8: Self = Self { bytes: 4, alpha: 0xff00_0000, ..Self::BGR8 };
    pub const B5G6R5: Self = Self { bytes: 2, red: 0xf800, green: 0x07e0, blue: 0x001f, alpha: 0 };
    pub const B5G5R5A1: Self = Self { bytes: 2, red: 0x7c00, green: 0x03e0, blue: 0x001f, alpha: 0x8000 };
    pub const RGB10A2: Self = Self { bytes: 4, red: 0x3ff, green: 0xf_fc00, blue: 0x3ff0_0000, alpha: 0xc000_0000 };

    /// Widens or narrows each channel to 8 bits. A pixel that has only alpha is white.
    fn unpack(self, pixel: &[u8]) -> [u8; 4] {
        let bits = pixel.iter().rev().fold(0, |bits, byte| bits << 8 | u32::from(*byte));
        let channel = |mask: u32, absent: u8| match u64::from(mask) {
            0 => absent,
            max => ((u64::from(bits & mask) * 255 + max / 2) / max) as u8,
        };
        let absent = if self.red | self.green | self.blue == 0 { 255 } else { 0 };
        [channel(self.red, absent), channel(self.green, absent), channel(self.blue, absent), channel(self.alpha, 255)]
    }
}

impl PixelFormat {
    /// Returns how many bytes an image of this size takes.
    pub fn byte_count(self, size: UVec2) -> usize {
        let blocks = size.map(|side| side.div_ceil(BLOCK_SIDE as u32)).element_product() as usize;
        let pixels = size.element_product() as usize;
        match self {
            Self::Bc1 | Self::Bc4 { .. } => blocks * 8,
            Self::Bc2 | Self::Bc3 | Self::Bc5 { .. } | Self::Bc6h { .. } | Self::Bc7 => blocks * 16,
            Self::Packed(masks) => pixels * masks.bytes,
            Self::Unorm16 { channels } | Self::Float16 { channels } => pixels * channels * 2,
            Self::Float32 { channels } => pixels * channels * 4,
        }
    }

    /// Decodes the image at the start of `data`. A single channel is shown as grey.
    pub fn decode(self, data: &[u8], size: UVec2) -> Result<DynamicImage, ReadError> {
        let data =
            data.get(..self.byte_count(size)).ok_or_else(|| ReadError::damaged("it ends before its pixels do"))?;
        let color_blocks = |decode: fn(&[u8], &mut [u8], usize)| {
            decode_blocks(data, size, |block| {
                let mut pixels = [[0_u8; 4]; 16];
                decode(block, pixels.as_flattened_mut(), BLOCK_SIDE * 4);
                pixels
            })
        };
        Ok(match self {
            Self::Bc1 => color_blocks(bcdec_rs::bc1).into(),
            Self::Bc2 => color_blocks(bcdec_rs::bc2).into(),
            Self::Bc3 => color_blocks(bcdec_rs::bc3).into(),
            Self::Bc7 => color_blocks(bcdec_rs::bc7).into(),
            Self::Bc4 { is_signed } => {
                decode_blocks(data, size, |block| bc4_values(block, is_signed).map(|grey| [grey, grey, grey, 255]))
                    .into()
            }
            Self::Bc5 { is_signed } => decode_blocks(data, size, |block| bc5_normals(block, is_signed)).into(),
            Self::Bc6h { is_signed } => decode_blocks(data, size, |block| {
                let mut pixels = [[0.0; 3]; 16];
                bcdec_rs::bc6h_float(block, pixels.as_flattened_mut(), BLOCK_SIDE * 3, is_signed);
                pixels.map(|[red, green, blue]| [red, green, blue, 1.0])
            })
            .into(),
            Self::Packed(masks) => decode_pixels(data, size, |pixel| masks.unpack(pixel)).into(),
            Self::Unorm16 { .. } => {
                decode_pixels(data, size, |pixel| to_rgba(pixel, u16::from_le_bytes, u16::MAX)).into()
            }
            Self::Float16 { .. } => {
                decode_pixels(data, size, |pixel| to_rgba(pixel, |half| f16::from_le_bytes(half).to_f32(), 1.0)).into()
            }
            Self::Float32 { .. } => decode_pixels(data, size, |pixel| to_rgba(pixel, f32::from_le_bytes, 1.0)).into(),
        })
    }
}

/// Decodes one channel of a block. Signed values are shifted so that zero is mid-grey.
fn bc4_values(block: &[u8], is_signed: bool) -> [u8; 16] {
    let mut values = [0; 16];
    bcdec_rs::bc4(block, &mut values, BLOCK_SIDE, is_signed);
    if is_signed { values.map(|value| value ^ 0x80) } else { values }
}

/// BC5 is the format of normal maps. It holds X and Y, and Z follows from the normal's unit length.
fn bc5_normals(block: &[u8], is_signed: bool) -> [[u8; 4]; 16] {
    let (red, green) = (bc4_values(&block[..8], is_signed), bc4_values(&block[8..], is_signed));
    std::array::from_fn(|index| {
        let xy = Vec2::new(red[index].into(), green[index].into()) / 127.5 - 1.0;
        let z = (1.0 - xy.length_squared()).max(0.0).sqrt();
        [red[index], green[index], (z * 127.5 + 128.0) as u8, 255]
    })
}

/// Reads a pixel of one to four channels of `N` bytes each.
fn to_rgba<T: Copy + Default, const N: usize>(pixel: &[u8], read: impl Fn([u8; N]) -> T, opaque: T) -> [T; 4] {
    let mut rgba = [T::default(), T::default(), T::default(), opaque];
    match pixel.as_chunks().0 {
        [grey] => rgba[..3].fill(read(*grey)),
        channels => rgba.iter_mut().zip(channels).for_each(|(value, bytes)| *value = read(*bytes)),
    }
    rgba
}

fn decode_pixels<T: Send>(
    data: &[u8],
    size: UVec2,
    decode: impl Fn(&[u8]) -> [T; 4] + Sync,
) -> ImageBuffer<Rgba<T>, Vec<T>>
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let pixels: Vec<_> = data.par_chunks(data.len() / size.element_product() as usize).map(&decode).collect();
    ImageBuffer::from_vec(size.x, size.y, pixels.into_flattened()).expect("the data has one chunk for each pixel")
}

fn decode_blocks<T: Copy + Send>(
    data: &[u8],
    size: UVec2,
    decode: impl Fn(&[u8]) -> [[T; 4]; 16] + Sync,
) -> ImageBuffer<Rgba<T>, Vec<T>>
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let width = size.x as usize;
    let row_bytes = data.len() / (size.y as usize).div_ceil(BLOCK_SIDE);
    let block_bytes = row_bytes / width.div_ceil(BLOCK_SIDE);
    let mut image = ImageBuffer::new(size.x, size.y);
    let bands = image.as_chunks_mut::<4>().0.par_chunks_mut(width * BLOCK_SIDE);
    bands.zip(data.par_chunks(row_bytes)).for_each(|(band, blocks)| {
        for (block, left) in blocks.chunks(block_bytes).zip((0..).step_by(BLOCK_SIDE)) {
            // The blocks at the right and bottom edges may reach past the image.
            let visible = BLOCK_SIDE.min(width - left);
            for (row, pixels) in band.chunks_mut(width).zip(decode(block).chunks(BLOCK_SIDE)) {
                row[left..left + visible].copy_from_slice(&pixels[..visible]);
            }
        }
    });
    image
}
