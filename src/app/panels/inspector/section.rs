//! The parts that the inspector's pages are built from.

use egui::{CollapsingHeader, RichText, Ui};
use serde_json::Value;

use super::{
    asset_picker::AssetPicker,
    form::{Form, label_of},
    names,
};
use crate::{
    app::{
        panels::{PanelContext, Request},
        theme,
    },
    edit::{Address, Schema},
    effect::source::SchemaKind,
    live::Playback,
};

/// Draws the form for the JSON object at `address`. After a change, `fix_up` receives the old and the new object, and
/// may make further changes to the new one.
pub fn form_ui(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    address: &Address,
    schema: Schema,
    skipped: &[&str],
    fix_up: impl FnOnce(&Value, &mut Value),
) {
    let Some(before) = cx.documents.value(address) else {
        ui.colored_label(theme::WARNING, format!("{} is not valid now; mend it in the Code panel.", address.path));
        return;
    };
    let (mut value, folder) = (before.clone(), cx.documents.folder());
    let assets = AssetPicker { folder: &folder, path: &address.path, browse: Default::default() };
    let mut form =
        Form { choices: &|key| names::choices(key, cx, &folder, &address.path), assets: Some(&assets), changed: None };
    ui.push_id(address, |ui| form.object_ui(ui, schema, &mut value, skipped));
    let changed = form.changed;
    cx.requests.extend(assets.browse.take().map(Request::Browse));
    if let Some(key) = changed {
        fix_up(&before, &mut value);
        let label = label_of(key, schema.chosen(&value).property(key));
        cx.modify(&format!("Change {}", label.to_lowercase()), address, |object| *object = value);
    }
}

/// Draws the settings of the scene as a whole, if a scene plays.
pub fn stage_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let Some(scene) = cx.scene() else { return };
    let plays_only_packs = playback.runtime.compiled_scene().plays_only_packs();
    let schema = if plays_only_packs { Schema::of_pack_scene() } else { Schema::of(SchemaKind::Scene) };
    group(ui, "Stage", 0, |ui| form_ui(ui, cx, &scene, schema, &["players", "models", "inputs", "camera"], |_, _| ()));
}

pub fn group(ui: &mut Ui, title: &str, number: usize, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(4.0);
    CollapsingHeader::new(RichText::new(title).size(14.0))
        .id_salt((title, number))
        .default_open(true)
        .show_unindented(ui, contents);
}
