//! Lists the names that a key can refer to: the project's files, and the effect's ids and particle fields.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{
    app::panels::PanelContext,
    project::{
        Folder,
        paths::{EFFECT, FIELDS, MATERIAL, MODULE, PACK, file_name, has_suffix, parent, relative},
    },
};

/// Returns the names to offer for a key in the file at `path`. `key` is the key's name or its schema's `x-choices`.
pub fn choices(key: &str, cx: &PanelContext<'_>, folder: &Folder, path: &str) -> Vec<String> {
    let Some(playback) = &cx.status.playback else { return Vec::new() };
    let emitters = &playback.runtime.players()[cx.selection.player].effect.emitters;
    let selected = emitters
        .iter()
        .enumerate()
        .filter(|(index, _)| cx.selection.emitter.is_none_or(|selected| selected == *index))
        .map(|(_, emitter)| emitter);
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
        // A pack refers to assets by GUID, so offer the GUIDs that the effect already uses.
        "material" | "mesh" if has_suffix(path, PACK) => {
            let renderers = emitters
                .iter()
                .flat_map(|emitter| emitter.source.authored["renderers"].as_array().into_iter().flatten());
            renderers
                .filter_map(|renderer| renderer[key].as_str())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .map(str::to_owned)
                .collect()
        }
        "module" => bare(MODULE, MODULE),
        "material" => bare(MATERIAL, ""),
        "texture" => files(&FIELDS),
        "hook" => files(&[".wgsl"]).into_iter().filter(|file| !file.ends_with(MODULE)).collect(),
        "effect" => files(&[EFFECT]),
        "channel" => selected.flat_map(|emitter| &emitter.source.channels).map(|channel| channel.id.clone()).collect(),
        "subEmitter" => emitters.iter().rev().map(|emitter| emitter.source.id.clone()).collect(),
        "name" | "materialInputs" => selected
            .flat_map(|emitter| emitter.program.layout.columns.iter().rev())
            .map(|column| column.name.clone())
            .collect(),
        _ => Vec::new(),
    }
}

/// Updates an emitter's events after one of its channels has been renamed, and removes those of a deleted channel.
pub fn update_event_channels(before: &Value, after: &mut Value) {
    let ids = |emitter: &Value| {
        emitter["channels"].as_array().into_iter().flatten().map(|channel| channel["id"].clone()).collect::<Vec<_>>()
    };
    let (old, new) = (ids(before), ids(after));
    let Some(events) = after.get_mut("events").and_then(Value::as_array_mut) else { return };
    events.retain_mut(|event| match old.iter().position(|id| *id == event["channel"] && !new.contains(id)) {
        Some(index) if old.len() == new.len() => {
            event["channel"] = new[index].clone();
            true
        }
        lost => lost.is_none(),
    });
}
