//! Takes the metadata out of images without decoding them. Blender and Photoshop store there the path of
//! the file that an image was made from.

use crate::project::paths::has_suffix;

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The chunks that decide a PNG's pixels.
const PNG_CHUNKS: [&[u8]; 9] = [b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"sBIT"];

/// The image with the same pixels and no text, or `None` if its structure cannot be followed.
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
    let (mut kept, mut rest) = (PNG_SIGNATURE.to_vec(), &bytes[PNG_SIGNATURE.len()..]);
    loop {
        // A chunk is its length, its type, its data and a checksum.
        let chunk = rest.split_off(..u32::from_be_bytes(*rest.first_chunk()?) as usize + 12)?;
        if PNG_CHUNKS.contains(&&chunk[4..8]) {
            kept.extend(chunk);
        }
        if &chunk[4..8] == b"IEND" {
            return Some(kept);
        }
    }
}

fn jpeg(bytes: &[u8]) -> Option<Vec<u8>> {
    const START_OF_SCAN: u8 = 0xda;
    let (mut kept, mut rest) = (bytes[..2].to_vec(), &bytes[2..]);
    loop {
        let &[0xff, marker, high, low] = rest.first_chunk()? else { return None };
        if marker == START_OF_SCAN {
            return Some([&kept, rest].concat());
        }
        let segment = rest.split_off(..usize::from(u16::from_be_bytes([high, low])) + 2)?;
        // Comments and application segments go, but for JFIF's and Adobe's, which say how colours are coded.
        if !matches!(marker, 0xe1..=0xed | 0xef | 0xfe) {
            kept.extend(segment);
        }
    }
}

/// Strings are blanked where they stand, because the file holds offsets from its start.
fn exr(bytes: &[u8]) -> Option<Vec<u8>> {
    const MULTI_PART: u8 = 0x10;
    let (mut blanked, mut at) = (bytes.to_vec(), 8);
    let word_at = |at: usize| bytes.get(at..)?.split(|byte| *byte == 0).next();
    loop {
        let name = word_at(at)?;
        at += name.len() + 1;
        if name.is_empty() {
            if bytes[5] & MULTI_PART == 0 || word_at(at)?.is_empty() {
                return Some(blanked);
            }
            continue;
        }
        let kind = word_at(at)?;
        let start = at + kind.len() + 5;
        at = start + u32::from_le_bytes(*bytes.get(start - 4..)?.first_chunk()?) as usize;
        if kind == b"string" && name != b"name" && name != b"type" {
            blanked.get_mut(start..at)?.fill(b' ');
        }
    }
}

fn tga(bytes: &[u8]) -> Option<Vec<u8>> {
    const HEADER_BYTES: usize = 18;
    let mut blanked = bytes.to_vec();
    blanked.get_mut(HEADER_BYTES..HEADER_BYTES + usize::from(*bytes.first()?))?.fill(0);
    // The footer gives the offset of the extension area, which begins with the author, comments and the job's name.
    if let Some(footer) = bytes.last_chunk::<26>().filter(|footer| footer.ends_with(b"TRUEVISION-XFILE.\0")) {
        let area = u32::from_le_bytes(*footer.first_chunk()?) as usize;
        if area > 0 {
            blanked.get_mut(area + 2..area + 420)?.fill(0);
        }
    }
    Some(blanked)
}
