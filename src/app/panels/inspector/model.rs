//! The inspector's page for a model: its name, its clips and its place.

use egui::{RichText, Ui};
use egui_material_icons::icons::*;

use super::{
    form::{field_ui, small_button, text_ui},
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
    edit::{Address, SceneChange, Schema},
    effect::source::SchemaKind,
    live::{Command, Playback},
    project::PlacedModel,
};

/// The list of a model's changes of clip shows at most this many.
const MAX_LISTED_CHANGES: usize = 64;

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
            } else {
                figure_clip_ui(ui, cx, playback, placed);
            }
            clip_changes_ui(ui, cx, playback, placed, address.is_some());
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

/// The figure's first clip is a change of clip at tick 0.
fn figure_clip_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback, placed: &PlacedModel) {
    let first = clip_changes(playback, &placed.source.id).take_while(|(tick, _)| *tick == 0).last();
    let own_clip = || placed.source.animation.as_ref().map(|clip| clip.name.clone());
    let clip = first.map_or_else(own_clip, |(_, change)| change.clip.clone());
    let loops = first.and_then(|(_, change)| change.loops);
    if let Some(clip) = clip_picker_ui(ui, placed, clip.as_deref()) {
        cx.requests.push(Request::ChangeScene(SceneChange::SetClip {
            model: placed.source.id.clone(),
            tick: 0,
            clip,
            loops,
        }));
    }
}

fn clip_changes_ui(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    playback: &Playback,
    placed: &PlacedModel,
    lists_tick_zero: bool,
) {
    let id = &placed.source.id;
    let changes = clip_changes(playback, id).filter(|(tick, _)| lists_tick_zero || *tick > 0);
    for (number, (tick, change)) in changes.take(MAX_LISTED_CHANGES).enumerate() {
        let set_clip = |clip, loops| SceneChange::SetClip { model: id.clone(), tick, clip, loops };
        let row = |ui: &mut Ui| {
            let loops = change.loops.unwrap_or(placed.source.loops);
            let button = widgets::icon_button(
                ui,
                ICON_REPEAT,
                &format!("Loop from tick {tick}"),
                loops.then_some(theme::EMBER),
                20.0,
            );
            let toggled = button.on_hover_text("Loop").clicked().then(|| set_clip(change.clip.clone(), Some(!loops)));
            let label = format!("Clip from tick {tick}");
            let chosen =
                field_ui(ui, |ui| picker_ui(ui, &label, change.clip.as_deref(), REST_POSE, clip_names(placed)));
            let deleted = small_button(ui, ICON_CLOSE, &format!("Delete the change at tick {tick}"))
                .then(|| SceneChange::DeleteClipChange { model: id.clone(), tick });
            toggled.or(chosen.map(|clip| set_clip(clip, change.loops))).or(deleted)
        };
        let name = format!("From {:.2} s", f64::from(tick) / playback.runtime.rate().hz());
        let (edit, label) = ui.push_id(number, |ui| labelled(ui, RichText::new(name).color(theme::COOL), row)).inner;
        cx.requests.extend(edit.map(Request::ChangeScene));
        if label.on_hover_text(format!("Click to go to tick {tick}.")).clicked() {
            cx.send(Command::Play(false));
            cx.send(Command::Seek(tick));
        }
    }
    clip_at_playhead_menu(ui.button((ICON_ADD.rich_text().size(15.0), "Clip at the playhead")), cx, placed);
}
