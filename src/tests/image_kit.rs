//! Builds image files in the formats that artists' tools write, each with a private path in its metadata.

use std::io::Cursor;

use exr::prelude::{self as openexr, WritableImage};
use image::{DynamicImage, ImageEncoder, ImageFormat, RgbaImage};

/// The path that the files' metadata holds.
pub const PRIVATE_PATH: &str = "/home/acme/boss.psd";

/// Returns an image of 6 by 5 pixels, which is no whole number of compressed blocks. Its blocks are red, green, blue
/// and white, and its first pixel is clear.
pub fn quarters() -> RgbaImage {
    RgbaImage::from_fn(6, 5, |x, y| match (x / 4, y / 4) {
        _ if (x, y) == (0, 0) => [0, 0, 0, 0].into(),
        (0, 0) => [255, 0, 0, 255].into(),
        (_, 0) => [0, 255, 0, 255].into(),
        (0, _) => [0, 0, 255, 255].into(),
        _ => [255; 4].into(),
    })
}

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Returns the blocks of [`quarters`] in BC1, BC2, BC3 or BC7.
pub fn quarters_in_blocks(number: u8) -> Vec<u8> {
    let block = |(index, color): (usize, [u128; 3])| {
        let [red, green, blue] = color;
        let is_clear = u128::from(index == 0);
        let rgb565 = (red * 0xf800) | (green * 0x07e0) | (blue * 0x1f);
        // In each format, all pixels but a clear one take the block's first colour and alpha.
        let bits = match number {
            1 => rgb565 | (rgb565 << 16) | ((is_clear * 3) << 32),
            2 => (u128::from(u64::MAX) - is_clear * 0xf) | (rgb565 << 64),
            3 => 0xff | (is_clear << 16) | (rgb565 << 64),
            // Mode 5 has 7-bit colours and 8-bit alphas. The first pixel's index has one bit, so its alpha comes first.
            _ => {
                let colors = (red | (green << 14) | (blue << 28)) * 0x7f;
                0x20 | (colors << 8) | (((1 - is_clear) * 0xff) << 50) | (0xff << 58) | (u128::MAX << 98)
            }
        };
        bits.to_le_bytes().into_iter().take(if number == 1 { 8 } else { 16 })
    };
    [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]].into_iter().enumerate().flat_map(block).collect()
}

/// `format` is the header's pixel format: its flags, four letters, bit count and four masks.
pub fn dds(width: u32, height: u32, format: [u32; 7], data: &[u8]) -> Vec<u8> {
    let reserved = format!("{PRIVATE_PATH:44}");
    let (start, end) = (words(&[124, 0x1007, height, width, 0, 0, 0]), words(&[0x1000, 0, 0, 0, 0]));
    [b"DDS ", &start[..], reserved.as_bytes(), &words(&[32]), &words(&format), &end, data].concat()
}

pub fn dds_four_cc(width: u32, height: u32, letters: &[u8; 4], data: &[u8]) -> Vec<u8> {
    dds(width, height, [4, u32::from_le_bytes(*letters), 0, 0, 0, 0, 0], data)
}

pub fn dds_dxgi(width: u32, height: u32, format: ddsfile::DxgiFormat, data: &[u8]) -> Vec<u8> {
    dds_four_cc(width, height, b"DX10", &[&words(&[format as u32, 3, 0, 1, 0]), data].concat())
}

pub struct Ktx2<'a> {
    pub width: u32,
    pub height: u32,
    /// `None` stands for Basis Universal.
    pub format: Option<ktx2::Format>,
    pub uses_zstd: bool,
    /// A key and its value, with a zero byte between them.
    pub entry: &'a str,
    pub data: &'a [u8],
}

impl Ktx2<'_> {
    /// Returns a file of the size of [`quarters`].
    pub fn new(format: ktx2::Format, data: &[u8]) -> Ktx2<'_> {
        Ktx2 { width: 6, height: 5, format: Some(format), uses_zstd: false, entry: "KTXorientation\0rd", data }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let described = self.format.unwrap_or(ktx2::Format::R8_UNORM);
        let descriptor = ktx2::dfd::Block::Basic(ktx2::dfd::Basic::from_format(described).unwrap().0).to_vec();
        let entries = [&format!("KTXwriter\0{PRIVATE_PATH}"), self.entry].map(|entry| {
            let padded = format!("{entry:\0<0$}", (entry.len() + 1).next_multiple_of(4));
            [words(&[entry.len() as u32 + 1]), padded.into_bytes()].concat()
        });
        let entries = entries.concat();
        let data = match self.uses_zstd {
            true => ruzstd::encoding::compress_to_vec(self.data, ruzstd::encoding::CompressionLevel::Fastest),
            false => self.data.to_vec(),
        };
        let (format, scheme) = (self.format.map_or(0, |format| format.value()), u32::from(self.uses_zstd) * 2);
        let (descriptor_length, entries_length) = (descriptor.len() as u32 + 4, entries.len() as u32);
        let entries_start = 104 + descriptor_length;
        let header = words(&[format, 1, self.width, self.height, 0, 0, 1, 1, scheme]);
        let index = words(&[104, descriptor_length, entries_start, entries_length, 0, 0, 0, 0]);
        let level = words(&[entries_start + entries_length, 0, data.len() as u32, 0, self.data.len() as u32, 0]);
        [ktx2::MAGIC.to_vec(), header, index, level, words(&[descriptor_length]), descriptor, entries, data].concat()
    }
}

/// Returns a TGA file of 16-bit pixels whose header declares one bit of alpha.
pub fn tga16(image: &RgbaImage) -> Vec<u8> {
    let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, image.width() as u8, 0, image.height() as u8, 0, 16, 0x01];
    let pixels = image.rows().rev().flatten().flat_map(|pixel| {
        let [red, green, blue, alpha] = pixel.0.map(u16::from);
        ((alpha >> 7) << 15 | (red >> 3) << 10 | (green >> 3) << 5 | blue >> 3).to_le_bytes()
    });
    header.into_iter().chain(pixels).collect()
}

/// Returns Exif data that holds an orientation, followed by the private path.
fn exif(orientation: u8) -> Vec<u8> {
    [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation, 0, 0, 0, 0, 0, 0, 0][..], PRIVATE_PATH.as_bytes()]
        .concat()
}

pub fn webp(image: &RgbaImage) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut file);
    encoder.set_exif_metadata(exif(1)).unwrap();
    encoder.write_image(image, image.width(), image.height(), image::ExtendedColorType::Rgba8).unwrap();
    file
}

pub fn jpeg(image: &RgbaImage, orientation: u8) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(exif(orientation)).unwrap();
    encoder.encode_image(&DynamicImage::from(image.clone()).into_rgb8()).unwrap();
    file
}

/// Returns a Radiance file of one pixel, whose red, green and blue are 4, 2 and 1.
pub fn radiance() -> Vec<u8> {
    [format!("#?RGBE\n# {PRIVATE_PATH}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n").as_bytes(), &[128, 64, 32, 131]]
        .concat()
}

/// Returns a PNG of one pixel of the grey 128, with a `gAMA` chunk.
pub fn png_with_gamma(gamma: u32) -> Vec<u8> {
    let plain = encoded(RgbaImage::from_pixel(1, 1, [128, 128, 128, 255].into()), ImageFormat::Png);
    let chunk = [&b"gAMA"[..], &gamma.to_be_bytes()].concat();
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    let crc = !chunk.iter().fold(u32::MAX, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), shift));
    [&plain[..33], &4_u32.to_be_bytes(), &chunk, &crc.to_be_bytes(), &plain[33..]].concat()
}

/// Returns an EXR of one pixel. `chromaticities` are the x and y of red, green, blue and white.
pub fn exr(channels: &[(&str, f32)], chromaticities: Option<[(f32, f32); 4]>) -> Vec<u8> {
    let channel =
        |(name, value): &(&str, f32)| openexr::AnyChannel::new(*name, openexr::FlatSamples::F32(vec![*value]));
    let channels = openexr::AnyChannels::sort(channels.iter().map(channel).collect());
    let mut image = openexr::Image::from_channels((1, 1), channels);
    image.layer_data.attributes.comments = Some(PRIVATE_PATH.into());
    image.attributes.chromaticities = chromaticities.map(|points| {
        let [red, green, blue, white] = points.map(Into::into);
        exr::meta::attribute::Chromaticities { red, green, blue, white }
    });
    let mut file = Cursor::new(Vec::new());
    image.write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

/// Returns [`quarters`] in each format that can hold it exactly, with the file's name.
pub fn lossless_files() -> Vec<(&'static str, Vec<u8>)> {
    use ddsfile::DxgiFormat;
    use ktx2::Format;
    let image = quarters();
    let bgra: Vec<_> = image.pixels().flat_map(|pixel| [pixel[2], pixel[1], pixel[0], pixel[3]]).collect();
    let halves: Vec<_> = image.iter().flat_map(|value| half::f16::from(*value / 255).to_le_bytes()).collect();
    let upside_down = image::imageops::flip_vertical(&image);
    vec![
        ("bc1.dds", dds_four_cc(6, 5, b"DXT1", &quarters_in_blocks(1))),
        ("bc2.dds", dds_four_cc(6, 5, b"DXT3", &quarters_in_blocks(2))),
        ("bc3.dds", dds_four_cc(6, 5, b"DXT5", &quarters_in_blocks(3))),
        ("bc7.dds", dds_dxgi(6, 5, DxgiFormat::BC7_UNorm, &quarters_in_blocks(7))),
        ("masks.dds", dds(6, 5, [0x41, 0, 32, 0xff_0000, 0xff00, 0xff, 0xff00_0000], &bgra)),
        ("half.dds", dds_dxgi(6, 5, DxgiFormat::R16G16B16A16_Float, &halves)),
        ("plain.ktx2", Ktx2::new(Format::R8G8B8A8_SRGB, &image).to_bytes()),
        ("zstd.ktx2", Ktx2 { uses_zstd: true, ..Ktx2::new(Format::BC7_SRGB_BLOCK, &quarters_in_blocks(7)) }.to_bytes()),
        ("up.ktx2", Ktx2 { entry: "KTXorientation\0ru", ..Ktx2::new(Format::R8G8B8A8_SRGB, &upside_down) }.to_bytes()),
        ("swizzle.ktx2", Ktx2 { entry: "KTXswizzle\0bgra", ..Ktx2::new(Format::R8G8B8A8_SRGB, &bgra) }.to_bytes()),
        ("lossless.webp", webp(&image)),
        ("16.tga", tga16(&image)),
    ]
}

/// Returns a file of every kind, with its name.
pub fn all_files() -> Vec<(&'static str, Vec<u8>)> {
    let others = [
        ("turned.jpg", jpeg(&quarters(), 6)),
        ("gamma.png", png_with_gamma(55_556)),
        ("sky.hdr", radiance()),
        ("layers.exr", exr(&[("Z", 9.0), ("beauty.R", 1.0), ("beauty.G", 0.5), ("beauty.B", 0.0)], None)),
        ("bc6.dds", dds_dxgi(6, 5, ddsfile::DxgiFormat::BC6H_SF16, &quarters_in_blocks(3))),
        ("bc5.dds", dds_four_cc(6, 5, b"BC5S", &quarters_in_blocks(3))),
    ];
    lossless_files().into_iter().chain(others).collect()
}
