//! What several panels need to know about the scene's models and their clips.

use egui::Ui;
use egui_material_icons::{MaterialIcon, icons::*};

use super::{PanelContext, Request};
use crate::{
    app::widgets::search_list_ui,
    edit::SceneChange,
    effect::source::{ClipChange, Input},
    live::{Command, Playback},
    project::{
        PlacedModel,
        paths::{EFFECT, parent, relative},
        presets,
    },
};

/// What a model's list of clips calls having none.
pub const REST_POSE: &str = "Rest pose";

/// Yields the models that stand on the stage, each with its index. The figure stands there only on the studio's floor.
pub fn shown_models(playback: &Playback) -> impl Iterator<Item = (usize, &PlacedModel)> {
    let compiled = playback.runtime.compiled_scene();
    let has_floor = playback.environment.floor().is_some();
    compiled.models.iter().enumerate().filter(move |(index, _)| has_floor || *index < compiled.scene.models.len())
}

pub fn model_icon(placed: &PlacedModel) -> MaterialIcon {
    if placed.model.skins.is_empty() { ICON_CATEGORY } else { ICON_ACCESSIBILITY_NEW }
}

pub fn clip_names(placed: &PlacedModel) -> impl Iterator<Item = &str> {
    placed.model.clips.iter().map(|clip| &*clip.name)
}

/// Yields the scene's changes of one model's clip, each with its tick, in order.
pub fn clip_changes<'a>(playback: &'a Playback, id: &'a str) -> impl Iterator<Item = (u32, &'a ClipChange)> {
    playback.runtime.compiled_scene().scene.inputs.iter().filter_map(move |timed| match &timed.input {
        Input::Clip(change) if change.model == id => Some((timed.tick, change)),
        _ => None,
    })
}

/// Makes `button` open the list of a model's clips. The one that is chosen starts at the playhead.
pub fn clip_at_playhead_menu(button: egui::Response, cx: &mut PanelContext<'_>, placed: &PlacedModel) {
    let chosen = list_popup(&button, |ui| search_list_ui(ui, Some(""), Some(REST_POSE), clip_names(placed)));
    // The playhead must stay on the tick that the user has chosen while the list is open.
    if button.clicked() {
        cx.send(Command::Play(false));
    }
    button.on_hover_text("Starts another clip at the playhead. The change is saved in the scene.");
    let (model, tick) = (placed.source.id.clone(), cx.status.timeline.playhead);
    cx.requests.extend(chosen.map(|clip| Request::ChangeScene(SceneChange::SetClip { model, tick, clip })));
}

/// Makes `button` open the list of the project's effects and the presets. The one that is chosen gets a player.
pub fn add_player_menu(button: &egui::Response, cx: &mut PanelContext<'_>) {
    let chosen = list_popup(button, |ui| {
        let folder = parent(cx.status.entry.as_deref().unwrap_or_default());
        let own = cx.status.entries.iter().filter(|entry| entry.ends_with(EFFECT)).map(|entry| relative(folder, entry));
        let effects: Vec<_> = own.chain(presets::ALL.map(|(name, _)| format!("{}{name}", presets::PREFIX))).collect();
        search_list_ui(ui, None, None, effects.iter().map(String::as_str))
    });
    cx.requests.extend(chosen.flatten().map(|effect| Request::ChangeScene(SceneChange::AddPlayer { effect })));
}

fn list_popup<T>(button: &egui::Response, list: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    let popup = egui::Popup::menu(button).width(220.0).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    popup.show(list)?.inner
}
