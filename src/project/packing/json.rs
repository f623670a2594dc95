//! Rewrites the paths in packed JSON files to point at the files' new locations, and removes the data that the load
//! did not use.

use jsonc_parser::ast;
use serde_json::{Value, json};

use super::{last_component, path_map::PathMap, without_folders};
use crate::{
    effect::{
        diagnostic::{SourceFile, replace_ranges},
        source::{self, ImageImport, PROJECT_FILE, Pack, PackAsset, ProjectFile, printer::pretty_print},
    },
    project::paths::{MATERIAL, PACK, file_name, has_suffix, split_asset},
};

/// The values of these keys are never paths, even if a file happens to have the same name.
const NON_PATH_KEYS: [&str; 8] = ["id", "name", "channel", "subEmitter", "model", "node", "surface", "animation"];

/// Returns the sanitized bytes of the JSON file at `path`, or `None` if the file needs no change.
pub fn sanitize(path_map: &PathMap<'_>, path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let file = SourceFile::new(path, &String::from_utf8_lossy(bytes));
    let is_valid = |_: &ast::Value<'_>| file_name(path) != PROJECT_FILE || ProjectFile::parse(&file).is_ok();
    // An effect still plays when the project file is broken. The paths in a broken file cannot be found, so the
    // file is emptied.
    let Some(parsed) = source::json::parse(&file.text).ok().flatten().filter(is_valid) else { return Some(Vec::new()) };
    let pruned = if has_suffix(path, PACK) {
        pruned_pack(path_map, path, &Pack::parse(&file).ok()?, &parsed.into())
    } else if has_suffix(path, ImageImport::SUFFIX) {
        pruned_sidecar(path_map, path, parsed.into())
    } else if file_name(path) == PROJECT_FILE {
        let mut project = Value::from(parsed);
        let guids = project["guids"].as_object_mut()?;
        guids.retain(|guid, _| path_map.compiled.usage.uses_entry(path, &guid.to_lowercase()));
        project
    } else {
        return rewrite_paths(path_map, path, &file.text).map(String::into_bytes);
    };
    let text = pretty_print(&pruned);
    Some(rewrite_paths(path_map, path, &text).unwrap_or(text).into_bytes())
}

/// Returns `text` with only its paths rewritten, or `None` if no path needs to change.
fn rewrite_paths(path_map: &PathMap<'_>, path: &str, text: &str) -> Option<String> {
    let root = source::json::parse(text).ok()??;
    let mut changes = Vec::new();
    let mut pending = vec![("", &root)];
    while let Some((key, value)) = pending.pop() {
        match value {
            ast::Value::Object(object) => {
                pending.extend(object.properties.iter().map(|member| (member.name.as_str(), &member.value)))
            }
            ast::Value::Array(array) => pending.extend(array.elements.iter().map(|item| (key, item))),
            ast::Value::StringLit(string)
                if !NON_PATH_KEYS.contains(&key) && !path_map.compiled.usage.is_guid(&string.value) =>
            {
                let new_path = match key {
                    "material" if !has_suffix(&string.value, ".json") => {
                        let file = path_map.new_reference(path, &format!("{}{MATERIAL}", string.value));
                        file.map(|file| file.strip_suffix(MATERIAL).unwrap_or(&file).to_owned())
                    }
                    _ => path_map.new_reference(path, &string.value),
                };
                let changed = new_path.filter(|new_path| *new_path != string.value);
                changes.extend(
                    changed.map(|new_path| (string.range.start..string.range.end, Value::from(new_path).to_string())),
                );
            }
            _ => {}
        }
    }
    (!changes.is_empty()).then(|| replace_ranges(text, changes))
}

/// Calls `change` on every string in `value`, together with the nearest object key above that string.
pub fn for_each_string(value: &mut Value, key: &str, change: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => change(key, text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_string(item, key, change)),
        Value::Object(members) => members.iter_mut().for_each(|(key, member)| for_each_string(member, key, change)),
        _ => {}
    }
}

/// Reduces every string other than a GUID to its last path component. Other programs write arbitrary data into
/// packs and sidecars, and Emberscope follows none of it to a file.
fn strip_folders(path_map: &PathMap<'_>, value: &mut Value) {
    for_each_string(value, "", &mut |_, text| {
        if !path_map.compiled.usage.is_guid(text) {
            *text = last_component(text).to_owned();
        }
    });
}

/// Copies the members of `object` that have one of the given keys.
fn only_keys(object: &Value, keys: &[&str]) -> Value {
    keys.iter().filter_map(|key| Some((*key, object.get(key)?.clone()))).collect()
}

/// An asset of a pack that the load used.
struct UsedAsset<'a> {
    /// The asset's key or index in the pack's `assets`.
    key: String,
    asset: &'a PackAsset,
    /// The sanitized JSON of the asset.
    json: Value,
}

/// Returns a pack with only the assets that were used. If an asset's key contains a path of this machine, the
/// assets are written as a list with explicit GUIDs instead.
fn pruned_pack(path_map: &PathMap<'_>, path: &str, pack: &Pack, authored: &Value) -> Value {
    let used = pack.assets.iter().filter(|asset| path_map.compiled.usage.uses_entry(path, &asset.pointer));
    let entries = used.filter_map(|asset| {
        let pointer = asset.pointer.strip_suffix("/payload")?;
        let key = pointer.strip_prefix("/assets/")?.replace("~1", "/").replace("~0", "~");
        Some(UsedAsset { key, asset, json: pruned_asset(path_map, asset, authored.pointer(pointer)?) })
    });
    let entries: Vec<_> = entries.collect();
    if authored["assets"].is_object() && entries.iter().all(|used| without_folders(&used.key) == used.key) {
        let mut pruned = only_keys(authored, &["schemaVersion", "packageId"]);
        pruned["assets"] = Value::Object(entries.into_iter().map(|used| (used.key, used.json)).collect());
        return pruned;
    }
    let listed = entries.into_iter().map(|UsedAsset { key, asset, json: mut entry }| {
        entry["guid"] = asset.guid.clone().into();
        if authored["assets"].is_object() {
            entry["sourceKey"] = without_folders(&key).into();
        }
        entry
    });
    json!({ "schemaVersion": "2.0.0", "assets": listed.collect::<Value>() })
}

/// Returns a pack asset's JSON without unused keys and without folder names.
fn pruned_asset(path_map: &PathMap<'_>, asset: &PackAsset, authored: &Value) -> Value {
    let mut entry = only_keys(authored, &["kind", "name", "sourceKey", "payload"]);
    for key in ["name", "sourceKey"] {
        if let Some(Value::String(name)) = entry.get_mut(key) {
            let names_effect =
                path_map.compiled.effect_paths.iter().any(|effect_path| split_asset(effect_path).1 == Some(name));
            *name = if names_effect { without_folders(name) } else { last_component(name).to_owned() };
        }
    }
    if asset.kind != source::AssetKind::ParticleEffect {
        entry.get_mut("payload").into_iter().for_each(|payload| strip_folders(path_map, payload));
    }
    entry
}

/// Returns an image's import sidecar without unused keys and without folder names.
fn pruned_sidecar(path_map: &PathMap<'_>, path: &str, authored: Value) -> Value {
    let mut sidecar = only_keys(&authored, &["kind", "importer", "importSettings"]);
    let assets = authored["subAssets"].as_array().into_iter().flatten();
    sidecar["subAssets"] = assets.map(|asset| only_keys(asset, &["guid", "kind"])).collect();
    strip_folders(path_map, &mut sidecar);
    // Packing may rename the image so that it no longer matches the sidecar's name, so the sidecar always names it
    // explicitly.
    let names = [authored["source"].as_str(), file_name(path).get(..file_name(path).len() - ImageImport::SUFFIX.len())];
    let mut names = names.into_iter().flatten();
    if let Some(name) = names.rfind(|name| path_map.compiled.usage.target_of(path, name).is_some()) {
        sidecar["source"] = name.into();
    }
    sidecar
}
