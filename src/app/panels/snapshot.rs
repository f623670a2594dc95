//! The Snapshot panel, which shows the live `inspectPlayers` tree.

use egui::{CollapsingHeader, RichText, Ui};
use egui_material_icons::icons::ICON_CONTENT_COPY;
use serde_json::Value;

use super::{
    PanelContext,
    common::{player_name, scrolling},
};
use crate::{
    app::{theme, widgets},
    live::Playback,
};

pub fn ui(ui: &mut Ui, cx: &PanelContext<'_>, playback: &Playback) {
    let players = 0..playback.counters.len();
    let button = ui.button((ICON_CONTENT_COPY.rich_text().size(14.0), "Copy as JSON"));
    if button.on_hover_text("Copies the snapshots of all players.").clicked() {
        ui.ctx().copy_text(format!("{:#}", players.clone().map(|player| playback.snapshot(player)).collect::<Value>()));
    }
    scrolling(ui, |ui| {
        ui.spacing_mut().interact_size.y = 17.0;
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().indent = 14.0;
        // A player's snapshot is built only while its header is expanded.
        for player in players {
            let header = CollapsingHeader::new(player_name(playback, player))
                .id_salt(player)
                .default_open(player == cx.selection.player);
            header.show(ui, |ui| members_ui(ui, &playback.snapshot(player)));
        }
    });
}

fn members_ui(ui: &mut Ui, value: &Value) {
    match value {
        Value::Object(members) => members.iter().for_each(|(key, value)| value_ui(ui, key, value)),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                let name = ["id", "kind", "code"].iter().find_map(|key| item[key].as_str());
                value_ui(ui, &format!("{index}  {}", name.unwrap_or_default()), item);
            }
        }
        _ => {}
    }
}

fn value_ui(ui: &mut Ui, key: &str, value: &Value) {
    if value.is_object() || value.as_array().is_some_and(|items| items.iter().any(Value::is_object)) {
        CollapsingHeader::new(RichText::new(key).size(12.5))
            .default_open(key == "emitters")
            .show(ui, |ui| members_ui(ui, value));
        return;
    }
    let color = match value {
        Value::Number(_) => theme::COOL,
        Value::String(_) => theme::GOOD,
        Value::Bool(_) => theme::EMBER,
        _ => theme::DIM,
    };
    let text = value.to_string();
    let short = if text.chars().count() > 20 { text.chars().take(18).chain(['…']).collect() } else { text.clone() };
    widgets::row(
        ui,
        |ui| _ = ui.label(RichText::new(short).monospace().size(11.5).color(color)).on_hover_text(text),
        |ui| {
            ui.add_space(14.0);
            ui.label(RichText::new(key).size(12.5).color(theme::DIM));
        },
    );
}
