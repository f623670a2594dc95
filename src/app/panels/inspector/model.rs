//! The inspector's page for a model: its name, its clips and its place.

use egui::{RichText, Ui};
use egui_material_icons::icons::*;
use serde_json::{Value, json};

use super::{
    form::{Form, field_ui, small_button, text_ui, title},
    section::{form_ui, group, stage_ui},
};
use crate::{
    app::{
        actions::Action,
        panels::{
            PanelContext, Request,
            models::{REST_POSE, clip_at_playhead_menu, clip_changes, clip_names, model_icon},
        },
        theme,
        widgets::{self, labelled, picker_ui, pluralized},
    },
    edit::{Address, SceneChange, Schema, find_clip_change},
    effect::source::{ClipChange, SchemaKind},
    live::{Command, Playback},
    project::PlacedModel,
};

/// The list of a model's changes of clip shows at most this many.
const MAX_LISTED_CHANGES: usize = 64;
/// Few characters are larger than this.
const MAX_CHARACTER_METRES: f32 = 40.0;

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback, index: usize) {
    let compiled = playback.runtime.compiled_scene();
    let placed = &compiled.models[index];
    // The studio's figure has no entry in the scene.
    let address = cx.scene().filter(|_| index < compiled.scene.models.len());
    let address = address.map(|scene| scene.below(format_args!("models/{index}")));
    let schema = Schema::of(SchemaKind::Scene).definition("model");
    heading_ui(ui, cx, placed, address.is_some());
    if cx.repro().is_some() {
        return widgets::empty_state(ui, ICON_LOCK, cx.read_only_reason());
    }
    if let Some(address) = &address {
        centimetres_ui(ui, cx, placed, address);
    }
    if !placed.model.clips.is_empty() {
        group(ui, "Animation", 0, |ui| {
            if let Some(address) = &address {
                first_clip_ui(ui, cx, placed, address);
                form_ui(
                    ui,
                    cx,
                    address,
                    schema,
                    &["id", "file", "animation", "position", "rotation", "scale"],
                    |_, _| (),
                );
            }
            clip_changes_ui(ui, cx, playback, placed, address.is_none());
        });
    }
    if let Some(address) = &address {
        group(ui, "Model", 0, |ui| form_ui(ui, cx, address, schema, &["id", "animation", "loop", "speed"], |_, _| ()));
    }
    stage_ui(ui, cx, playback);
}

fn heading_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, placed: &PlacedModel, is_editable: bool) {
    let (id, mut renamed) = (&placed.source.id, None);
    let buttons = |ui: &mut Ui| {
        [Action::Delete, Action::Duplicate]
            .into_iter()
            .filter(|_| is_editable)
            .for_each(|action| cx.button_ui(ui, action));
    };
    widgets::row(ui, buttons, |ui| {
        ui.label(widgets::icon(model_icon(placed), theme::COOL));
        ui.style_mut().override_font_id = Some(egui::FontId::proportional(16.0));
        match is_editable {
            true => renamed = text_ui(ui, "Model's name", id, ui.available_width() - 12.0),
            false => _ = ui.label(id),
        }
    });
    let rename = |new_id: String| SceneChange::RenameModel { id: id.clone(), new_id: new_id.trim().to_owned() };
    cx.requests.extend(renamed.map(rename).map(Request::ChangeScene));
    let bounds = placed.model.bounds;
    let size = ((bounds.max - bounds.min).max(glam::Vec3::ZERO) * placed.source.transform.scale.abs()).to_array();
    let triangles = pluralized(placed.model.triangle_count(), "triangle");
    ui.weak(format!("{triangles}, {} m", size.map(widgets::short).join(" × ")));
}

/// Offers to shrink an animated model that is so large that its unit is likely to be the centimetre.
fn centimetres_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, placed: &PlacedModel, address: &Address) {
    let length = (placed.model.bounds.max - placed.model.bounds.min).max_element();
    if length < MAX_CHARACTER_METRES
        || placed.model.clips.is_empty()
        || placed.source.transform.scale != glam::Vec3::ONE
    {
        return;
    }
    let text = format!("It is {length:.0} m across, so it may have been made in centimetres.");
    widgets::notice(ui, widgets::icon(ICON_INFO, theme::COOL), text);
    if ui.button("Scale to 0.01").clicked() {
        cx.modify("Scale the model", address, |model| model["scale"] = json!(0.01));
    }
}

fn clip_picker_ui(ui: &mut Ui, placed: &PlacedModel, current: Option<&str>) -> Option<Option<String>> {
    let (chosen, label) =
        labelled(ui, "Clip", |ui| field_ui(ui, |ui| picker_ui(ui, "Clip", current, REST_POSE, clip_names(placed))));
    label.on_hover_text("The clip that plays from the scene's start.");
    chosen
}

fn first_clip_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, placed: &PlacedModel, address: &Address) {
    let Some(chosen) = clip_picker_ui(ui, placed, placed.source.animation.as_ref().map(|clip| &*clip.name)) else {
        return;
    };
    cx.modify("Change the clip", address, |model| {
        model.as_object_mut().map(|model| match chosen {
            Some(clip) => model.insert("animation".to_owned(), clip.into()),
            None => model.shift_remove("animation"),
        })
    });
}

/// Draws the model's changes of clip, and the button that adds one. With `has_no_entry`, the model is the studio's
/// figure, whose first clip is a change at tick 0.
fn clip_changes_ui(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    playback: &Playback,
    placed: &PlacedModel,
    has_no_entry: bool,
) {
    let model = &placed.source.id;
    let mut changes = clip_changes(playback, model).take(MAX_LISTED_CHANGES).enumerate().peekable();
    if has_no_entry {
        let first = changes.next_if(|(_, (tick, _))| *tick == 0).map(|(_, (_, change))| change);
        let chosen = clip_picker_ui(ui, placed, first.and_then(|change| change.clip.as_deref()));
        cx.requests.extend(
            chosen.map(|clip| Request::ChangeScene(SceneChange::SetClip { model: model.clone(), tick: 0, clip })),
        );
        if let Some(change) = first {
            loop_and_speed_ui(ui, cx, placed, 0, change);
        }
    }
    for (number, (tick, change)) in changes {
        let row = |ui: &mut Ui| {
            let label = format!("Clip from tick {tick}");
            let chosen =
                field_ui(ui, |ui| picker_ui(ui, &label, change.clip.as_deref(), REST_POSE, clip_names(placed)));
            let deleted = small_button(ui, ICON_CLOSE, &format!("Delete the change at tick {tick}"))
                .then(|| SceneChange::DeleteClipChange { model: model.clone(), tick });
            chosen.map(|clip| SceneChange::SetClip { model: model.clone(), tick, clip }).or(deleted)
        };
        ui.push_id(number, |ui| {
            let name = format!("From {:.2} s", f64::from(tick) / playback.runtime.rate().hz());
            let (edit, label) = labelled(ui, RichText::new(name).color(theme::COOL), row);
            cx.requests.extend(edit.map(Request::ChangeScene));
            if label.on_hover_text(format!("Click to go to tick {tick}.")).clicked() {
                cx.send(Command::Play(false));
                cx.send(Command::Seek(tick));
            }
            widgets::indented(ui, |ui| loop_and_speed_ui(ui, cx, placed, tick, change));
        });
    }
    clip_at_playhead_menu(ui.button((ICON_ADD.rich_text().size(15.0), "Clip at the playhead")), cx, placed);
}

/// Draws the settings of one change of clip. Those that it leaves out show the model's.
fn loop_and_speed_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, placed: &PlacedModel, tick: u32, change: &ClipChange) {
    let Some(list) = cx.scene().map(|scene| scene.below("inputs")).filter(|_| change.clip.is_some()) else { return };
    let Some(Value::Array(inputs)) = cx.documents.value(&list) else { return };
    let Some(index) = find_clip_change(&inputs, &change.model, tick) else { return };
    let schema = Schema::of(SchemaKind::Scene).definition("model");
    let form = Form::without_choices();
    for (model_key, key, default) in
        [("loop", "loop", json!(placed.source.loops)), ("speed", "clipSpeed", json!(placed.source.speed))]
    {
        let value = inputs[index].get(key).unwrap_or(&default);
        let field = |ui: &mut Ui| field_ui(ui, |ui| form.value_ui(ui, model_key, schema.property(model_key), value));
        if let (Some(value), _) = labelled(ui, title(model_key), field) {
            cx.modify("Change the clip", &list.below(index), |input| input[key] = value);
        }
    }
}
