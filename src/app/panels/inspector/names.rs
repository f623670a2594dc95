//! The names that a key can hold: files of the project, and ids and fields of the effect.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{
    app::panels::PanelContext,
    project::{
        Folder,
        paths::{EFFECT, FIELDS, IMAGES, MATERIAL, MESHES, MODULE, PACK, file_name, has_suffix, parent, relative},
    },
};

/// For a key of the file at `path`. `key` is its name, or what its schema has for `x-choices`.
pub fn choices(key: &str, cx: &PanelContext<'_>, folder: &Folder, path: &str) -> Vec<String> {
    let Some(playback) = &cx.status.playback else { return Vec::new() };
    let emitters = &playback.runtime.players()[cx.selection.player].effect.emitters;
    let selected = emitters
        .iter()
        .enumerate()
        .filter(|(at, _)| cx.selection.emitter.is_none_or(|own| own == *at))
        .map(|(_, own)| own);
    let files = |suffixes: &[&'static str]| -> Vec<String> {
        suffixes.iter().flat_map(|suffix| folder.with_suffix(suffix)).map(|file| relative(parent(path), file)).collect()
    };
    let bare = |suffix, kept| {
        folder
            .with_suffix(suffix)
            .map(|file| format!("{}{kept}", &file_name(file)[..file_name(file).len() - str::len(suffix)]))
            .collect()
    };
    match key {
        // In a pack, the GUIDs that the effect has already.
        "material" | "mesh" if has_suffix(path, PACK) => {
            let renderers =
                emitters.iter().flat_map(|own| own.source.authored["renderers"].as_array().into_iter().flatten());
            renderers
                .filter_map(|renderer| renderer[key].as_str())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .map(str::to_owned)
                .collect()
        }
        "module" => bare(MODULE, MODULE),
        "material" => bare(MATERIAL, ""),
        "mesh" => files(&MESHES),
        "image" => files(&IMAGES),
        "texture" => files(&FIELDS),
        "hook" => files(&[".wgsl"]).into_iter().filter(|file| !file.ends_with(MODULE)).collect(),
        "effect" => files(&[EFFECT]),
        "channel" => selected.flat_map(|own| &own.source.channels).map(|channel| channel.id.clone()).collect(),
        "subEmitter" => emitters.iter().rev().map(|own| own.source.id.clone()).collect(),
        "name" | "materialInputs" => {
            selected.flat_map(|own| own.program.record.columns.iter().rev()).map(|column| column.name.clone()).collect()
        }
        _ => Vec::new(),
    }
}

/// Makes an emitter's events follow a channel that has been renamed, and go with one that has been deleted.
pub fn follow_channels(before: &Value, after: &mut Value) {
    let ids = |emitter: &Value| {
        emitter["channels"].as_array().into_iter().flatten().map(|channel| channel["id"].clone()).collect::<Vec<_>>()
    };
    let (old, new) = (ids(before), ids(after));
    let Some(events) = after.get_mut("events").and_then(Value::as_array_mut) else { return };
    events.retain_mut(|event| match old.iter().position(|id| *id == event["channel"] && !new.contains(id)) {
        Some(at) if old.len() == new.len() => {
            event["channel"] = new[at].clone();
            true
        }
        lost => lost.is_none(),
    });
}
