//! Removes metadata from images without decoding them. Blender and Photoshop store the path of an image's source
//! file in its metadata.

use std::io::Cursor;

use image::{ImageDecoder, codecs::jpeg::JpegDecoder, metadata::Orientation};

use crate::{effect::source::png_chunks, project::paths::has_suffix};

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The PNG chunk types that affect the decoded pixels.
const PNG_CHUNKS: [&[u8]; 9] = [b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"sBIT"];

/// Returns the image with the same pixels and no text metadata, or `None` if its structure cannot be parsed.
pub fn without_metadata(path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    match bytes {
        _ if bytes.starts_with(PNG_SIGNATURE) => png(bytes),
        [0xff, 0xd8, ..] => jpeg(bytes),
        [0x76, 0x2f, 0x31, 0x01, ..] => exr(bytes),
        [b'#', b'?', ..] => radiance(bytes),
        _ if bytes.starts_with(b"RIFF") => webp(bytes),
        _ if bytes.starts_with(b"DDS ") => dds(bytes),
        _ if bytes.starts_with(&ktx2::MAGIC) => ktx(bytes),
        _ if has_suffix(path, ".tga") => tga(bytes),
        _ => None,
    }
}

fn png(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut output = PNG_SIGNATURE.to_vec();
    for chunk in png_chunks(bytes) {
        if PNG_CHUNKS.contains(&&chunk[4..8]) {
            output.extend(chunk);
        }
        if &chunk[4..8] == b"IEND" {
            return Some(output);
        }
    }
    None
}

fn jpeg(bytes: &[u8]) -> Option<Vec<u8>> {
    const START_OF_SCAN: u8 = 0xda;
    let mut output = bytes[..2].to_vec();
    let mut rest = &bytes[2..];
    loop {
        let &[0xff, marker, high, low] = rest.first_chunk()? else { return None };
        if marker == START_OF_SCAN {
            let orientation = JpegDecoder::new(Cursor::new(bytes)).and_then(|mut decoder| decoder.orientation());
            let orientation = orientation.ok().filter(|orientation| *orientation != Orientation::NoTransforms);
            output.extend(orientation.map(exif_segment).unwrap_or_default());
            return Some([&output, rest].concat());
        }
        let segment = rest.split_off(..usize::from(u16::from_be_bytes([high, low])) + 2)?;
        // Comments and application segments are dropped, except for the JFIF and Adobe segments, which define the
        // colour encoding.
        if !matches!(marker, 0xe1..=0xed | 0xef | 0xfe) {
            output.extend(segment);
        }
    }
}

/// Returns a JPEG segment of Exif data whose only entry is the orientation.
fn exif_segment(orientation: Orientation) -> Vec<u8> {
    let segment_header = b"\xff\xe1\0\x22Exif\0\0";
    let tiff_header = b"MM\0\x2a\0\0\0\x08";
    // The directory has one entry, with the tag 0x112 and one 16-bit value. No other directory follows.
    let directory = [0, 1, 0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, orientation.to_exif(), 0, 0, 0, 0, 0, 0];
    [&segment_header[..], tiff_header, &directory].concat()
}

fn webp(bytes: &[u8]) -> Option<Vec<u8>> {
    const PIXEL_CHUNKS: [&[u8]; 6] = [b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF"];
    /// The flags of the `VP8X` chunk which say that a colour profile, Exif data and XMP data follow.
    const METADATA_FLAGS: u8 = 0x2c;
    let length_in = |header: &[u8]| Some(u32::from_le_bytes(*header.get(4..)?.first_chunk()?) as usize);
    let mut output = bytes.get(..12)?.to_vec();
    let mut rest = bytes.get(12..bytes.len().min(length_in(bytes)? + 8))?;
    while let Some(length) = length_in(rest) {
        // A chunk consists of its type, its length and its data, padded to an even length.
        let chunk = rest.split_off(..rest.len().min(8 + length.next_multiple_of(2)))?;
        let start = output.len();
        if PIXEL_CHUNKS.contains(&&chunk[..4]) {
            output.extend(chunk);
        }
        if chunk.starts_with(b"VP8X") {
            *output.get_mut(start + 8)? &= !METADATA_FLAGS;
        }
    }
    let length = output.len() as u32 - 8;
    output[4..8].copy_from_slice(&length.to_le_bytes());
    Some(output)
}

/// Drops the comments and command lines from the header of a Radiance HDR file, which ends at an empty line.
fn radiance(bytes: &[u8]) -> Option<Vec<u8>> {
    let header_end = bytes.windows(2).position(|pair| pair == b"\n\n")?;
    Some([b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe", &bytes[header_end..]].concat())
}

/// Blanks the reserved words of a DDS header, in which tools leave their name.
fn dds(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut blanked = bytes.to_vec();
    blanked.get_mut(32..76)?.fill(0);
    Some(blanked)
}

/// Removes the keys and values of a KTX2 file, except those that affect the picture. The space that they took is
/// blanked, because the file contains absolute offsets.
fn ktx(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut header = ktx2::Header::from_bytes(bytes.first_chunk()?).ok()?;
    let mut blanked = bytes.to_vec();
    let entries =
        blanked.get_mut(header.index.kvd_byte_offset as usize..)?.get_mut(..header.index.kvd_byte_length as usize)?;
    let mut kept = Vec::new();
    for (key, value) in
        ktx2::KeyValueDataIterator::new(entries).filter(|(key, _)| matches!(*key, "KTXorientation" | "KTXswizzle"))
    {
        let entry = [key.as_bytes(), value].join(&0);
        kept.extend((entry.len() as u32).to_le_bytes());
        kept.extend(entry);
        kept.resize(kept.len().next_multiple_of(4), 0);
    }
    kept.truncate(entries.len());
    entries.fill(0);
    entries[..kept.len()].copy_from_slice(&kept);
    header.index.kvd_byte_length = kept.len() as u32;
    blanked[..ktx2::Header::LENGTH].copy_from_slice(&header.as_bytes());
    Some(blanked)
}

/// Blanks the string attributes of an EXR in place. They cannot be removed, because the file contains absolute
/// offsets.
fn exr(bytes: &[u8]) -> Option<Vec<u8>> {
    const MULTI_PART: u8 = 0x10;
    let mut blanked = bytes.to_vec();
    let mut offset = 8;
    let string_at = |offset: usize| bytes.get(offset..)?.split(|byte| *byte == 0).next();
    loop {
        let name = string_at(offset)?;
        offset += name.len() + 1;
        if name.is_empty() {
            if bytes[5] & MULTI_PART == 0 || string_at(offset)?.is_empty() {
                return Some(blanked);
            }
            continue;
        }
        let kind = string_at(offset)?;
        let start = offset + kind.len() + 5;
        offset = start + u32::from_le_bytes(*bytes.get(start - 4..)?.first_chunk()?) as usize;
        if kind == b"string" && name != b"name" && name != b"type" {
            blanked.get_mut(start..offset)?.fill(b' ');
        }
    }
}

/// Blanks a TGA's image ID and the text fields of its extension area.
fn tga(bytes: &[u8]) -> Option<Vec<u8>> {
    const HEADER_BYTES: usize = 18;
    let mut blanked = bytes.to_vec();
    blanked.get_mut(HEADER_BYTES..HEADER_BYTES + usize::from(*bytes.first()?))?.fill(0);
    // The footer gives the offset of the extension area, which begins with the author, comments and the job's name.
    if let Some(footer) = bytes.last_chunk::<26>().filter(|footer| footer.ends_with(b"TRUEVISION-XFILE.\0")) {
        let extension_offset = u32::from_le_bytes(*footer.first_chunk()?) as usize;
        if extension_offset > 0 {
            blanked.get_mut(extension_offset + 2..extension_offset + 420)?.fill(0);
        }
    }
    Some(blanked)
}

#[cfg(all(test, feature = "editor"))]
mod tests {
    #[test]
    fn a_damaged_image_never_panics_or_grows() {
        for (name, whole) in crate::tests::image_kit::all_files() {
            for offset in 0..whole.len() {
                let overwritten = [&whole[..offset], &[0xff], &whole[offset + 1..]].concat();
                for damaged in [&whole[..offset], &overwritten] {
                    let length = super::without_metadata(name, damaged).map_or(0, |packed| packed.len());
                    assert!(length <= whole.len(), "{name} at {offset}");
                }
            }
        }
    }
}
