//! Removes folder names from mesh files, in which exporters leave the paths of textures and of the source scene.

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::{images::without_metadata, json::for_each_string, last_component, path_map::PathMap, without_folders};
use crate::effect::diagnostic::SourceFile;

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Returns the sanitized bytes of a `.gltf` or `.glb` file, or `None` if it cannot be parsed.
pub fn sanitize_gltf(path_map: &PathMap<'_>, path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if !bytes.starts_with(b"glTF") {
        return sanitize_document(path_map, path, bytes, &mut []);
    }
    let glb = gltf::Glb::from_slice(bytes).ok()?;
    let mut binary = glb.bin.map(|binary| binary.into_owned());
    let json = sanitize_document(path_map, path, &glb.json, binary.as_deref_mut().unwrap_or_default())?;
    gltf::Glb { header: glb.header, json: json.into(), bin: binary.map(Into::into) }.to_vec().ok()
}

/// Sanitizes the JSON document of a glTF. `binary` is the binary chunk of a GLB, whose images are sanitized in
/// place.
fn sanitize_document(path_map: &PathMap<'_>, path: &str, json: &[u8], binary: &mut [u8]) -> Option<Vec<u8>> {
    let mut document: Value = serde_json::from_slice(json).ok()?;
    remove_extras(&mut document);
    for image in 0..document["images"].as_array().map_or(0, Vec::len) {
        sanitize_embedded_image(&mut document, image, binary);
    }
    for_each_string(&mut document, "", &mut |key, text| match key {
        "uri" if text.starts_with("data:") => {}
        "uri" => {
            let name = percent_decode_str(text).decode_utf8_lossy();
            let new_path = path_map.new_reference(path, &name).unwrap_or_else(|| last_component(&name).to_owned());
            *text = utf8_percent_encode(&new_path, ESCAPED_IN_URI).to_string();
        }
        _ => *text = without_folders(text),
    });
    serde_json::to_vec(&document).ok()
}

/// Removes the metadata from an image that is stored as a data URI or in `binary`. Other images are left alone.
fn sanitize_embedded_image(document: &mut Value, index: usize, binary: &mut [u8]) -> Option<()> {
    let image = document["images"].get_mut(index)?;
    if let Some((head, data)) = image["uri"].as_str().and_then(|uri| uri.split_once(";base64,")) {
        let sanitized = without_metadata("", &BASE64_STANDARD.decode(data).ok()?)?;
        image["uri"] = format!("{head};base64,{}", BASE64_STANDARD.encode(sanitized)).into();
        return Some(());
    }
    let view = image["bufferView"].as_u64()? as usize;
    let view = document.get_mut("bufferViews")?.get_mut(view).filter(|view| view["buffer"] == 0)?;
    let start = view["byteOffset"].as_u64().unwrap_or(0) as usize;
    let length = view["byteLength"].as_u64()? as usize;
    let stored = binary.get_mut(start..)?.get_mut(..length)?;
    let sanitized = without_metadata("", stored)?;
    stored.fill(0);
    stored[..sanitized.len()].copy_from_slice(&sanitized);
    view["byteLength"] = sanitized.len().into();
    Some(())
}

/// Removes all `extras`, which hold arbitrary data of the exporting program and which Emberscope never reads.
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

/// Returns an OBJ without its comments, and with the paths of its material libraries and maps reduced to file
/// names.
pub fn sanitize_obj(bytes: &[u8]) -> Vec<u8> {
    let text = SourceFile::new("", &String::from_utf8_lossy(bytes)).text.replace("\\\n", " ");
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or(line).trim()).filter(|line| !line.is_empty());
    let sanitized = lines.map(|line| match line.split_once(char::is_whitespace) {
        Some(("f" | "l" | "p", _)) => format!("{line}\n"),
        Some((keyword, rest)) => format!("{} {}\n", last_component(keyword), last_component(rest)),
        None => format!("{}\n", last_component(line)),
    });
    sanitized.collect::<String>().into_bytes()
}
