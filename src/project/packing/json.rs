//! Points the paths in packed JSON files at their new places, and leaves out what the load did not read.

use jsonc_parser::ast;
use serde_json::{Value, json};

use super::{last_part, layout::Layout, without_folders};
use crate::{
    diagnostic::{SourceFile, spliced},
    project::paths::{MATERIAL, PACK, file_name, has_suffix, split_asset},
    source::{self, GuidMap, ImageImport, PROJECT_FILE, Pack, PackAsset, printer::printed},
};

/// The values of these keys are never paths, even if a file has the same name.
const NAMING_KEYS: [&str; 4] = ["id", "name", "channel", "subEmitter"];

/// The new bytes of the JSON file at `path`, or `None` if it stays as it is.
pub fn cleaned(layout: &Layout<'_>, path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let file = SourceFile::new(path, &String::from_utf8_lossy(bytes));
    let is_valid = |_: &ast::Value<'_>| file_name(path) != PROJECT_FILE || GuidMap::parse(&file).is_ok();
    // An effect plays on past a project file that is broken. The paths in it cannot be found, so it is emptied.
    let Some(parsed) = source::json::parse(&file.text).ok().flatten().filter(is_valid) else { return Some(Vec::new()) };
    let pruned = if has_suffix(path, PACK) {
        pruned_pack(layout, path, &Pack::parse(&file).ok()?, &parsed.into())
    } else if has_suffix(path, ImageImport::SUFFIX) {
        pruned_sidecar(layout, path, parsed.into())
    } else if file_name(path) == PROJECT_FILE {
        let mut project = Value::from(parsed);
        let guids = project["guids"].as_object_mut()?;
        guids.retain(|guid, _| layout.show.usage.uses_entry(path, &guid.to_lowercase()));
        project
    } else {
        return redirected(layout, path, &file.text).map(String::into_bytes);
    };
    let text = printed(&pruned);
    Some(redirected(layout, path, &text).unwrap_or(text).into_bytes())
}

/// The text with only its paths changed, or `None` if none has to be.
fn redirected(layout: &Layout<'_>, path: &str, text: &str) -> Option<String> {
    let (root, mut changes) = (source::json::parse(text).ok()??, Vec::new());
    let mut pending = vec![("", &root)];
    while let Some((key, value)) = pending.pop() {
        match value {
            ast::Value::Object(object) => {
                pending.extend(object.properties.iter().map(|member| (member.name.as_str(), &member.value)))
            }
            ast::Value::Array(array) => pending.extend(array.elements.iter().map(|item| (key, item))),
            ast::Value::StringLit(string)
                if !NAMING_KEYS.contains(&key) && !layout.show.usage.is_guid(&string.value) =>
            {
                let new = match key {
                    "material" if !has_suffix(&string.value, ".json") => {
                        let file = layout.renamed(path, &format!("{}{MATERIAL}", string.value));
                        file.map(|file| file.strip_suffix(MATERIAL).unwrap_or(&file).to_owned())
                    }
                    _ => layout.renamed(path, &string.value),
                };
                let changed = new.filter(|new| *new != string.value);
                changes.extend(changed.map(|new| (string.range.start..string.range.end, Value::from(new).to_string())));
            }
            _ => {}
        }
    }
    (!changes.is_empty()).then(|| spliced(text, changes))
}

/// Calls `change` on every string in `value`, with the key that it stands under.
pub fn change_strings(value: &mut Value, key: &str, change: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => change(key, text),
        Value::Array(items) => items.iter_mut().for_each(|item| change_strings(item, key, change)),
        Value::Object(members) => members.iter_mut().for_each(|(key, member)| change_strings(member, key, change)),
        _ => {}
    }
}

/// Other programs write what they like into packs and sidecars, and none of it leads to a file here.
fn strip_folders(layout: &Layout<'_>, value: &mut Value) {
    change_strings(value, "", &mut |_, text| {
        if !layout.show.usage.is_guid(text) {
            *text = last_part(text).to_owned();
        }
    });
}

fn only_keys(object: &Value, keys: &[&str]) -> Value {
    keys.iter().filter_map(|key| Some((*key, object.get(key)?.clone()))).collect()
}

/// A pack of only the assets that were used. It lists them with their GUIDs if a key is a path on this machine.
fn pruned_pack(layout: &Layout<'_>, path: &str, pack: &Pack, authored: &Value) -> Value {
    let used = pack.assets.iter().filter(|asset| layout.show.usage.uses_entry(path, &asset.pointer));
    let entries = used.filter_map(|asset| {
        let pointer = asset.pointer.strip_suffix("/payload")?;
        let key = pointer.strip_prefix("/assets/")?.replace("~1", "/").replace("~0", "~");
        Some((key, asset, pruned_asset(layout, asset, authored.pointer(pointer)?)))
    });
    let entries: Vec<_> = entries.collect();
    if authored["assets"].is_object() && entries.iter().all(|(key, ..)| without_folders(key) == *key) {
        let mut pruned = only_keys(authored, &["schemaVersion", "packageId"]);
        pruned["assets"] = Value::Object(entries.into_iter().map(|(key, _, entry)| (key, entry)).collect());
        return pruned;
    }
    let listed = entries.into_iter().map(|(key, asset, mut entry)| {
        entry["guid"] = asset.guid.clone().into();
        if authored["assets"].is_object() {
            entry["sourceKey"] = without_folders(&key).into();
        }
        entry
    });
    json!({ "schemaVersion": "2.0.0", "assets": listed.collect::<Value>() })
}

fn pruned_asset(layout: &Layout<'_>, asset: &PackAsset, authored: &Value) -> Value {
    let mut entry = only_keys(authored, &["kind", "name", "sourceKey", "payload"]);
    for key in ["name", "sourceKey"] {
        if let Some(Value::String(name)) = entry.get_mut(key) {
            let names_effect = layout.show.paths.iter().any(|played| split_asset(played).1 == Some(name));
            *name = if names_effect { without_folders(name) } else { last_part(name).to_owned() };
        }
    }
    if asset.kind != source::AssetKind::ParticleEffect {
        entry.get_mut("payload").into_iter().for_each(|payload| strip_folders(layout, payload));
    }
    entry
}

fn pruned_sidecar(layout: &Layout<'_>, path: &str, authored: Value) -> Value {
    let mut sidecar = only_keys(&authored, &["kind", "importer", "importSettings"]);
    let assets = authored["subAssets"].as_array().into_iter().flatten();
    sidecar["subAssets"] = assets.map(|asset| only_keys(asset, &["guid", "kind"])).collect();
    strip_folders(layout, &mut sidecar);
    // The image may get another name than the sidecar's, so the sidecar always says which it is.
    let names = [authored["source"].as_str(), file_name(path).get(..file_name(path).len() - ImageImport::SUFFIX.len())];
    let mut names = names.into_iter().flatten();
    if let Some(name) = names.rfind(|name| layout.show.usage.target_of(path, name).is_some()) {
        sidecar["source"] = name.into();
    }
    sidecar
}
