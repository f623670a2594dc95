//! Reads the largest level of a DirectDraw Surface.

use ddsfile::{AlphaMode, Caps2, DxgiFormat, FourCC, Header, Header10, MiscFlag, PixelFormatFlags};

use super::{
    DecodedImage, ReadError, checked_size,
    pixel_format::{BitMasks, PixelFormat},
};

/// Whether a format's name ends in sRGB is ignored, because most tools leave that out for colour textures too.
pub fn read(bytes: &[u8]) -> Result<DecodedImage, ReadError> {
    let mut rest = &bytes[b"DDS ".len()..];
    let header = Header::read(&mut rest)?;
    let size = checked_size(header.width as usize, header.height as usize)?;
    if header.caps2.intersects(Caps2::CUBEMAP | Caps2::VOLUME) {
        return Err(ReadError::several_images());
    }
    let (format, is_premultiplied) = match header.spf.fourcc {
        Some(FourCC(FourCC::DX10)) => {
            let extension = Header10::read(&mut rest)?;
            if extension.array_size > 1 || extension.misc_flag.contains(MiscFlag::TEXTURECUBE) {
                return Err(ReadError::several_images());
            }
            (from_dxgi(extension.dxgi_format)?, extension.alpha_mode == AlphaMode::PreMultiplied)
        }
        Some(FourCC(code)) => (from_four_cc(code)?, matches!(code, FourCC::DXT2 | FourCC::DXT4)),
        None => (from_masks(&header.spf)?, false),
    };
    Ok(DecodedImage { is_premultiplied, ..DecodedImage::new(format.decode(rest, size)?) })
}

fn from_dxgi(format: DxgiFormat) -> Result<PixelFormat, ReadError> {
    use DxgiFormat::*;
    use PixelFormat::*;
    Ok(match format {
        BC1_Typeless | BC1_UNorm | BC1_UNorm_sRGB => Bc1,
        BC2_Typeless | BC2_UNorm | BC2_UNorm_sRGB => Bc2,
        BC3_Typeless | BC3_UNorm | BC3_UNorm_sRGB => Bc3,
        BC4_Typeless | BC4_UNorm | BC4_SNorm => Bc4 { is_signed: format == BC4_SNorm },
        BC5_Typeless | BC5_UNorm | BC5_SNorm => Bc5 { is_signed: format == BC5_SNorm },
        BC6H_Typeless | BC6H_UF16 | BC6H_SF16 => Bc6h { is_signed: format == BC6H_SF16 },
        BC7_Typeless | BC7_UNorm | BC7_UNorm_sRGB => Bc7,
        R8G8B8A8_Typeless | R8G8B8A8_UNorm | R8G8B8A8_UNorm_sRGB => Packed(BitMasks::RGBA8),
        B8G8R8A8_Typeless | B8G8R8A8_UNorm | B8G8R8A8_UNorm_sRGB => Packed(BitMasks::BGRA8),
        B8G8R8X8_Typeless | B8G8R8X8_UNorm | B8G8R8X8_UNorm_sRGB => Packed(BitMasks { alpha: 0, ..BitMasks::BGRA8 }),
        R8_UNorm => Packed(BitMasks::GREY8),
        A8_UNorm => Packed(BitMasks::ALPHA8),
        R8G8_UNorm => Packed(BitMasks::RG8),
        B5G6R5_UNorm => Packed(BitMasks::B5G6R5),
        B5G5R5A1_UNorm => Packed(BitMasks::B5G5R5A1),
        R10G10B10A2_UNorm => Packed(BitMasks::RGB10A2),
        R16_UNorm => Unorm16 { channels: 1 },
        R16G16_UNorm => Unorm16 { channels: 2 },
        R16G16B16A16_UNorm => Unorm16 { channels: 4 },
        R16_Float => Float16 { channels: 1 },
        R16G16_Float => Float16 { channels: 2 },
        R16G16B16A16_Float => Float16 { channels: 4 },
        R32_Float => Float32 { channels: 1 },
        R32G32_Float => Float32 { channels: 2 },
        R32G32B32_Float => Float32 { channels: 3 },
        R32G32B32A32_Float => Float32 { channels: 4 },
        _ => return Err(ReadError::unsupported_format(format!("{format:?}"))),
    })
}

fn from_four_cc(code: u32) -> Result<PixelFormat, ReadError> {
    use PixelFormat::*;
    Ok(match (&code.to_le_bytes(), code) {
        (b"DXT1", _) => Bc1,
        (b"DXT2" | b"DXT3", _) => Bc2,
        (b"DXT4" | b"DXT5", _) => Bc3,
        (b"ATI1" | b"BC4U" | b"BC4S", _) => Bc4 { is_signed: code == FourCC::BC4_SNORM },
        (b"ATI2" | b"BC5U" | b"BC5S", _) => Bc5 { is_signed: code == FourCC::BC5_SNORM },
        (_, FourCC::A16B16G16R16) => Unorm16 { channels: 4 },
        (_, FourCC::R16F) => Float16 { channels: 1 },
        (_, FourCC::G16R16F) => Float16 { channels: 2 },
        (_, FourCC::A16B16G16R16F) => Float16 { channels: 4 },
        (_, FourCC::R32F) => Float32 { channels: 1 },
        (_, FourCC::G32R32F) => Float32 { channels: 2 },
        (_, FourCC::A32B32G32R32F) => Float32 { channels: 4 },
        (letters, _) => return Err(ReadError::unsupported_format(letters.escape_ascii())),
    })
}

fn from_masks(format: &ddsfile::PixelFormat) -> Result<PixelFormat, ReadError> {
    let alpha = format.a_bit_mask.unwrap_or(0);
    let masks = match format.rgb_bit_count {
        Some(bits @ (8 | 16 | 24 | 32)) => {
            // A luminance format has grey in all the bits that are not alpha.
            let grey = u32::MAX >> (32 - bits) & !alpha;
            let [red, green, blue] =
                [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask].map(|mask| mask.unwrap_or(grey));
            BitMasks { bytes: bits as usize / 8, red, green, blue, alpha }
        }
        None if format.flags.contains(PixelFormatFlags::ALPHA) => BitMasks::ALPHA8,
        _ => return Err(ReadError::unsupported_format("neither RGB nor grey")),
    };
    Ok(PixelFormat::Packed(masks))
}
