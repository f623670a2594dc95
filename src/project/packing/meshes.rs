//! Removes folder names from mesh files, in which exporters leave the paths of textures and of the source scene.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::{images::without_metadata, json::for_each_string, last_component, path_map::PathMap, without_folders};
use crate::{
    effect::source::{MtlMap, for_each_obj_statement, obj_library_names, split_glb},
    project::{Files, paths::has_suffix},
};

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Returns the sanitized bytes of a `.gltf` or `.glb` file, or `None` if it cannot be parsed. The images that it keeps
/// in buffer files are sanitized in `buffer_files`, which has those files by their original paths.
pub fn sanitize_gltf(path_map: &PathMap<'_>, path: &str, bytes: &[u8], buffer_files: &mut Files) -> Option<Vec<u8>> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let (json, binary) = split_glb(bytes)?;
    let (mut document, mut binary): (Value, _) = (serde_json::from_slice(json).ok()?, binary.to_vec());
    remove_extras(&mut document);
    document.get_mut("images").and_then(Value::as_array_mut).into_iter().flatten().for_each(|image| {
        change_data_uri(image, |data| *data = without_metadata("", data).unwrap_or_else(|| data.clone()));
    });
    for (index, ranges) in image_ranges(&document) {
        let sanitize = |buffer: &mut [u8]| ranges.iter().for_each(|range| _ = sanitize_in_place(buffer, range.clone()));
        let Some(buffer) = document.get_mut("buffers").and_then(|buffers| buffers.get_mut(index)) else { continue };
        match buffer["uri"].as_str() {
            None => sanitize(&mut binary),
            Some(uri) if uri.starts_with("data:") => _ = change_data_uri(buffer, |data| sanitize(data)),
            Some(uri) => {
                let target = path_map.compiled.usage.target_of(path, &percent_decode_str(uri).decode_utf8_lossy());
                if let Some(file) = target.and_then(|target| buffer_files.get_mut(&target.path)) {
                    sanitize(Arc::make_mut(file));
                }
            }
        }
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
    let json = serde_json::to_vec(&document).ok()?;
    if !bytes.starts_with(b"glTF") {
        return Some(json);
    }
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: json.into(), bin: (!binary.is_empty()).then(|| binary.into()) }.to_vec().ok()
}

/// Changes the data in the `uri` of an image or a buffer. Returns `None` if that is no data URI.
fn change_data_uri(owner: &mut Value, change: impl FnOnce(&mut Vec<u8>)) -> Option<()> {
    let (head, data) = owner["uri"].as_str()?.split_once(";base64,")?;
    let mut data = BASE64_STANDARD.decode(data).ok()?;
    change(&mut data);
    owner["uri"] = format!("{head};base64,{}", BASE64_STANDARD.encode(data)).into();
    Some(())
}

/// Returns the bytes that images take in each buffer, by the buffer's index.
fn image_ranges(document: &Value) -> BTreeMap<usize, Vec<Range<usize>>> {
    let mut ranges: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let views = document["images"].as_array().into_iter().flatten().filter_map(|image| image["bufferView"].as_u64());
    for view in views.map(|view| &document["bufferViews"][view as usize]) {
        let [buffer, start, length] =
            ["buffer", "byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
        ranges.entry(buffer).or_default().push(start..start.saturating_add(length));
    }
    ranges
}

/// Removes the metadata of the image in a range of a buffer. Zeros follow the image's end, where no decoder reads.
fn sanitize_in_place(buffer: &mut [u8], range: Range<usize>) -> Option<()> {
    let stored = buffer.get_mut(range)?;
    let sanitized = without_metadata("", stored)?;
    let (image, rest) = stored.split_at_mut_checked(sanitized.len())?;
    image.copy_from_slice(&sanitized);
    rest.fill(0);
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

/// Returns an OBJ or MTL file without its comments, and with no path but those of the files that are packed with it.
pub fn sanitize_obj(path_map: &PathMap<'_>, path: &str, bytes: &[u8]) -> Vec<u8> {
    let reference = |name: &str| path_map.new_reference(path, name).unwrap_or_else(|| last_component(name).to_owned());
    let mut text = String::new();
    for_each_obj_statement(bytes, |keyword, arguments| {
        let arguments = match keyword {
            "" => return,
            "f" | "l" | "p" => arguments.to_owned(),
            "mtllib" => Vec::from_iter(obj_library_names(arguments).map(reference)).join(" "),
            _ if has_suffix(path, ".mtl") && keyword != "newmtl" => {
                let MtlMap { options, file } = MtlMap::parse(arguments);
                last_component(options).to_owned() + &reference(file)
            }
            _ => last_component(arguments).to_owned(),
        };
        text.extend([last_component(keyword), if arguments.is_empty() { "" } else { " " }, &arguments, "\n"]);
    });
    text.into_bytes()
}
