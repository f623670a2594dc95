//! The Culling panel, which shows whether the camera sees each emitter, and overrides its policy for this session.

use egui::{ComboBox, RichText, Ui};
use egui_material_icons::icons::*;
use strum::VariantArray;

use super::{
    PanelContext,
    common::{player_name, scrolling},
};
use crate::{
    app::{actions::Action, theme, widgets},
    effect::source::{self, CullPolicy, Input},
    live::{Command, Playback},
};

fn explanation(policy: CullPolicy) -> &'static str {
    match policy {
        CullPolicy::Continue => "Out of view, it simulates on.",
        CullPolicy::Pause => "Out of view, it freezes, and it resumes when seen.",
        CullPolicy::RestartOnVisible => "Out of view, it freezes, and it starts again when seen.",
    }
}

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let player_index = cx.selection.player;
    let player = &playback.runtime.players()[player_index];
    scrolling(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            cx.labelled_ui(ui, Action::FreezeCull);
            cx.labelled_ui(ui, Action::ToggleBounds);
        });
        widgets::section(ui, &player_name(playback, player_index));
        if player.world_bounds.is_some() {
            ui.weak("The player's world bounds decide what is in view.");
        }
        for (emitter_index, (state, emitter)) in player.emitters.iter().zip(&player.effect.emitters).enumerate() {
            let (id, authored) = (&emitter.source.id, emitter.source.cull_policy);
            let policy_ui = |ui: &mut Ui| {
                let color = if state.policy_override.is_some() { theme::EMBER } else { theme::TEXT };
                let mut chosen = state.policy_override;
                let shown = RichText::new(state.policy(emitter).to_string()).size(12.5).color(color);
                let combo = ComboBox::from_id_salt(emitter_index).selected_text(shown).width(132.0).show_ui(ui, |ui| {
                    ui.selectable_value(&mut chosen, None, format!("As authored: {authored}"));
                    for &policy in CullPolicy::VARIANTS {
                        ui.selectable_value(&mut chosen, Some(policy), policy.to_string())
                            .on_hover_text(explanation(policy));
                    }
                });
                combo
                    .response
                    .on_hover_text(format!("{} Choosing another changes no file.", explanation(state.policy(emitter))));
                if chosen != state.policy_override {
                    cx.send(Command::Input(Input::Player(
                        Some(player_index),
                        source::Action::Culling(id.clone(), chosen),
                    )));
                }
            };
            widgets::row(ui, policy_ui, |ui| {
                let is_seen = playback.runtime.is_in_view(player_index, emitter_index);
                let (icon, color, word) = if is_seen {
                    (ICON_VIDEOCAM, theme::GOOD, "in view")
                } else {
                    (ICON_VIDEOCAM_OFF, theme::WARNING, "culled")
                };
                ui.label(widgets::icon(icon, color)).on_hover_text(format!("cameraVisible: {is_seen}"));
                ui.label(id);
                ui.label(RichText::new(word).size(11.5).color(color));
            });
        }
    });
}
