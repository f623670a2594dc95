//! Takes folder names out of mesh files, where exporters leave the paths of textures and of the scene.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::{json::change_strings, last_part, layout::Layout, without_folders};
use crate::diagnostic::SourceFile;

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The new bytes of a `.gltf` or `.glb`, or `None` if they cannot be parsed.
pub fn cleaned_gltf(layout: &Layout<'_>, path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if !bytes.starts_with(b"glTF") {
        return cleaned_document(layout, path, bytes);
    }
    let glb = gltf::Glb::from_slice(bytes).ok()?;
    gltf::Glb { json: cleaned_document(layout, path, &glb.json)?.into(), ..glb }.to_vec().ok()
}

fn cleaned_document(layout: &Layout<'_>, path: &str, json: &[u8]) -> Option<Vec<u8>> {
    let mut document: Value = serde_json::from_slice(json).ok()?;
    remove_extras(&mut document);
    change_strings(&mut document, "", &mut |key, text| match key {
        "uri" if text.starts_with("data:") => {}
        "uri" => {
            let name = percent_decode_str(text).decode_utf8_lossy();
            let new = layout.renamed(path, &name).unwrap_or_else(|| last_part(&name).to_owned());
            *text = utf8_percent_encode(&new, ESCAPED_IN_URI).to_string();
        }
        _ => *text = without_folders(text),
    });
    serde_json::to_vec(&document).ok()
}

/// `extras` hold whatever the exporting program likes, and nothing here reads them.
fn remove_extras(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_extras),
        Value::Object(members) => {
            members.shift_remove("extras");
            members.values_mut().for_each(remove_extras);
        }
        _ => {}
    }
}

/// An OBJ without its comments, and with only the file names of its material libraries and maps.
pub fn cleaned_obj(bytes: &[u8]) -> Vec<u8> {
    let text = SourceFile::new("", &String::from_utf8_lossy(bytes)).text.replace("\\\n", " ");
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or(line).trim()).filter(|line| !line.is_empty());
    let cleaned = lines.map(|line| match line.split_once(char::is_whitespace) {
        Some(("f" | "l" | "p", _)) => format!("{line}\n"),
        Some((keyword, rest)) => format!("{} {}\n", last_part(keyword), last_part(rest)),
        None => format!("{}\n", last_part(line)),
    });
    cleaned.collect::<String>().into_bytes()
}
