//! Removes folder names and authors from FBX files. Exporters leave the paths of the scene and of every texture in
//! them, and the metadata of the images that they embed.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{images::without_metadata, last_component, path_map::PathMap, without_folders};

const BINARY_MAGIC: &[u8] = b"Kaydara FBX Binary  \0";
/// The length of a binary file's header, which ends with its version.
const HEADER_BYTES: usize = 27;
/// The record that holds the document's author, title and paths, none of which affects the model.
const DOCUMENT_INFO: &str = "SceneInfo";
/// The record that holds an embedded image.
const CONTENT: &str = "Content";
/// Real files nest their records about 6 deep.
const MAX_DEPTH: usize = 64;

/// Rewrites the strings of the FBX at `path`.
struct Sanitizer<'a> {
    path_map: &'a PathMap<'a>,
    path: &'a str,
}

/// Returns the sanitized bytes of an FBX file, or `None` if its structure cannot be parsed.
pub fn sanitize_fbx(path_map: &PathMap<'_>, path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let sanitizer = Sanitizer { path_map, path };
    if !bytes.starts_with(BINARY_MAGIC) {
        return Some(sanitizer.text_file(&String::from_utf8_lossy(bytes)).into_bytes());
    }
    let (header, mut rest) = bytes.split_at_checked(HEADER_BYTES)?;
    let version = u32::from_le_bytes(*header.last_chunk()?);
    let records = BinaryRecords { sanitizer, file_length: bytes.len(), word_bytes: if version < 7500 { 4 } else { 8 } };
    let mut output = header.to_vec();
    while records.copy_next(&mut rest, &mut output, 0)? {}
    // The footer has no text.
    output.extend(rest);
    Some(output)
}

impl Sanitizer<'_> {
    /// Returns what replaces a string in a record of this name.
    fn string(&self, record: &str, text: &str) -> String {
        let as_reference = self.path_map.new_reference(self.path, text);
        // The name of an object is followed by a NUL and its class.
        let name = text.split('\0').next().unwrap_or(text);
        let has_extension = last_component(name).rsplit_once('.').is_some_and(|(_, extension)| {
            (2..=5).contains(&extension.len()) && extension.starts_with(|letter: char| letter.is_ascii_alphabetic())
        });
        match as_reference {
            Some(reference) => reference,
            None if record.to_lowercase().ends_with("filename") => last_component(text).to_owned(),
            // A scene attaches players to nodes and plays clips by their names, which may look like paths.
            None if has_extension && !matches!(record, "Model" | "AnimationStack") => last_component(text).to_owned(),
            None => without_folders(text),
        }
    }

    fn text_file(&self, text: &str) -> String {
        let mut output = String::new();
        let (mut record, mut skipped_depth) = ("", None);
        let mut rest = text;
        while let Some(stop) = rest.find(['"', ';', ':', '{', '}']) {
            let (plain, mark) = (&rest[..stop], &rest[stop..=stop]);
            rest = &rest[stop + 1..];
            let written = match mark {
                ":" => {
                    record = plain.rsplit(char::is_whitespace).next().unwrap_or(plain);
                    mark.to_owned()
                }
                ";" => {
                    let (comment, after) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
                    rest = after;
                    // The first comment gives the version. Others repeat the names of objects.
                    format!(";{}", if comment.contains(['/', '\\']) { "" } else { comment })
                }
                "\"" if record == CONTENT => format!("\"{}\"", take_embedded_image(&mut rest)),
                "\"" => format!("\"{}\"", self.string(record, take_string(&mut rest))),
                _ => mark.to_owned(),
            };
            if skipped_depth.is_none() {
                output += plain;
                output += &written;
            }
            skipped_depth = match (mark, skipped_depth) {
                ("{", None) if record == DOCUMENT_INFO => Some(0_usize),
                ("{", Some(depth)) => Some(depth + 1),
                ("}", Some(0)) => {
                    output += "\n}";
                    None
                }
                ("}", Some(depth)) => Some(depth - 1),
                _ => skipped_depth,
            };
        }
        output + rest
    }
}

/// Takes a string of a text file, after its opening quote, together with its closing quote.
fn take_string<'a>(rest: &mut &'a str) -> &'a str {
    let (string, after) = rest.split_once('"').unwrap_or((rest, ""));
    *rest = after;
    string
}

/// Takes the strings into which a text file cuts an image's Base64, and returns one for the image without metadata.
fn take_embedded_image(rest: &mut &str) -> String {
    let mut image = Vec::new();
    loop {
        image.extend(BASE64_STANDARD.decode(take_string(rest)).unwrap_or_default());
        match rest.trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace()).strip_prefix('"') {
            Some(next) => *rest = next,
            None => return BASE64_STANDARD.encode(without_metadata("", &image).unwrap_or(image)),
        }
    }
}

/// Copies the records of a binary file. Each begins with three words: the offset of its end, the number of its
/// properties and their length. Its name, its properties and its nested records follow.
struct BinaryRecords<'a> {
    sanitizer: Sanitizer<'a>,
    file_length: usize,
    word_bytes: usize,
}

fn take_number(rest: &mut &[u8], length: usize) -> Option<usize> {
    Some(rest.split_off(..length)?.iter().rfold(0, |number, byte| number << 8 | usize::from(*byte)))
}

impl BinaryRecords<'_> {
    /// Copies one record. Returns `false` for the record of zeros that ends a list.
    fn copy_next(&self, rest: &mut &[u8], output: &mut Vec<u8>, depth: usize) -> Option<bool> {
        let (start, word) = (output.len(), self.word_bytes);
        let (end, count, _) = (take_number(rest, word)?, take_number(rest, word)?, take_number(rest, word)?);
        let name_length = take_number(rest, 1)?;
        let name = rest.split_off(..name_length).filter(|_| depth < MAX_DEPTH)?;
        output.resize(start + 3 * word, 0);
        output.push(name_length as u8);
        output.extend(name);
        if end == 0 {
            return Some(false);
        }
        let (name, properties_start) = (String::from_utf8_lossy(name), output.len());
        for _ in 0..count {
            self.copy_property(&name, rest, output)?;
        }
        let properties_length = output.len() - properties_start;
        while self.file_length - rest.len() < end && self.copy_next(rest, output, depth + 1)? {}
        *rest = rest.get(end.checked_sub(self.file_length - rest.len())?..)?;
        for (slot, number) in [output.len(), count, properties_length].into_iter().enumerate() {
            output[start + slot * word..][..word].copy_from_slice(&(number as u64).to_le_bytes()[..word]);
        }
        if name == DOCUMENT_INFO {
            output.truncate(start);
        }
        Some(true)
    }

    fn copy_property(&self, record: &str, rest: &mut &[u8], output: &mut Vec<u8>) -> Option<()> {
        let kind = *rest.split_off_first()?;
        output.push(kind);
        let length = match kind {
            b'B' | b'C' | b'Z' => 1,
            b'Y' => 2,
            b'I' | b'F' => 4,
            b'L' | b'D' => 8,
            // An array begins with its number of items, its encoding and its length in bytes.
            b'b' | b'c' | b'i' | b'l' | b'f' | b'd' => 12 + take_number(&mut rest.get(8..)?, 4)?,
            b'S' | b'R' => {
                let length = take_number(rest, 4)?;
                let data = rest.split_off(..length)?;
                let sanitized = match (record, String::from_utf8_lossy(data)) {
                    (CONTENT, _) => without_metadata("", data),
                    (_, text) if kind == b'S' && text.contains(['/', '\\', '.']) => {
                        Some(self.sanitizer.string(record, &text).into_bytes())
                    }
                    _ => None,
                };
                let data = sanitized.as_deref().unwrap_or(data);
                output.extend((data.len() as u32).to_le_bytes());
                output.extend(data);
                return Some(());
            }
            _ => return None,
        };
        output.extend(rest.split_off(..length)?);
        Some(())
    }
}
