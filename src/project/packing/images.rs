//! Removes metadata from images without decoding them. Blender and Photoshop store the path of an image's source
//! file in its metadata.

use crate::project::paths::has_suffix;

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The PNG chunk types that affect the decoded pixels.
const PNG_CHUNKS: [&[u8]; 9] = [b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"sBIT"];

/// Returns the image with the same pixels and no text metadata, or `None` if its structure cannot be parsed.
pub fn without_metadata(path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    match bytes {
        _ if bytes.starts_with(PNG_SIGNATURE) => png(bytes),
        [0xff, 0xd8, ..] => jpeg(bytes),
        [0x76, 0x2f, 0x31, 0x01, ..] => exr(bytes),
        _ if has_suffix(path, ".tga") => tga(bytes),
        _ => None,
    }
}

fn png(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut output = PNG_SIGNATURE.to_vec();
    let mut rest = &bytes[PNG_SIGNATURE.len()..];
    loop {
        // A chunk consists of its length, its type, its data and a checksum.
        let chunk = rest.split_off(..u32::from_be_bytes(*rest.first_chunk()?) as usize + 12)?;
        if PNG_CHUNKS.contains(&&chunk[4..8]) {
            output.extend(chunk);
        }
        if &chunk[4..8] == b"IEND" {
            return Some(output);
        }
    }
}

fn jpeg(bytes: &[u8]) -> Option<Vec<u8>> {
    const START_OF_SCAN: u8 = 0xda;
    let mut output = bytes[..2].to_vec();
    let mut rest = &bytes[2..];
    loop {
        let &[0xff, marker, high, low] = rest.first_chunk()? else { return None };
        if marker == START_OF_SCAN {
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
