//! The viewport's switches for the tone map, the exposure and the bloom.

use egui::{Popup, PopupCloseBehavior, Ui};
use egui_material_icons::icons::*;
use strum::VariantArray;

use super::PanelContext;
use crate::{
    app::{
        theme,
        widgets::{self, numbers},
    },
    edit::json,
    effect::source::{Environment, ToneMap},
    live::{Command, Playback},
    session::StageChoice,
};

/// Draws the toolbar button, and its popup while that is open. The button is lit while the picture differs from the
/// scene's own.
pub fn button_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let settings = |environment: &Environment| (environment.tone_map, environment.exposure, environment.bloom);
    let is_changed = settings(&playback.environment) != settings(&playback.runtime.compiled_scene().scene.environment);
    let label = "Tone map, exposure and bloom";
    let button = widgets::icon_button(ui, ICON_EXPOSURE, label, is_changed.then_some(theme::EMBER), 26.0);
    Popup::from_toggle_button_response(&button.on_hover_text(label))
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .show(|ui| {
            ui.set_width(300.0);
            switches_ui(ui, cx, playback);
            ui.add_space(4.0);
            ui.add_enabled_ui(is_changed, |ui| ui.horizontal(|ui| keep_or_reset_ui(ui, cx, playback)));
        });
}

fn switches_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let Playback { environment, stage_choice, .. } = playback;
    let mut choice = *stage_choice;
    widgets::labelled(ui, "Tone map", |ui| {
        for &tone_map in ToneMap::VARIANTS {
            let (label, help) = match tone_map {
                ToneMap::Soft => ("Soft", "Dim colours stay as they are, and bright ones roll off."),
                ToneMap::None => ("None", "Bright colours clip, as with ForgeaX's default camera."),
                ToneMap::Aces => ("ACES", "The contrast of film, as in many game engines."),
                ToneMap::Agx => ("AgX", "Bright colours keep their hue as they fade to white, as in Blender."),
            };
            if ui.selectable_label(environment.tone_map == tone_map, label).on_hover_text(help).clicked() {
                choice.tone_map = Some(tone_map);
            }
        }
    });
    let mut slider = |label: &str, help: &str, value: f32, range| {
        let mut value = f64::from(value);
        let (is_changed, label) =
            widgets::labelled(ui, label, |ui| numbers::slider_ui(ui, label, &mut value, Some(range), false));
        label.on_hover_text(help);
        is_changed.then_some(value as f32)
    };
    if let Some(stops) = slider("Exposure", "Each stop doubles the light.", environment.exposure, [-4.0, 4.0]) {
        choice.exposure = Some(stops.clamp(-Environment::MAX_STOPS, Environment::MAX_STOPS));
    }
    if let Some(share) = slider("Bloom", "The share of light that glows.", environment.bloom, [0.0, 0.5]) {
        choice.bloom = Some(share.clamp(0.0, 1.0));
    }
    if choice != *stage_choice {
        cx.send(Command::Stage(choice));
    }
}

/// Draws the buttons that end the viewer's own choice, by dropping it or by writing it into the scene's file.
fn keep_or_reset_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let mut is_done = ui.button("Reset").on_hover_text("Goes back to the scene's own settings.").clicked();
    if let Some(scene) = cx.scene()
        && ui.button("Keep in the scene").clicked()
    {
        let Environment { tone_map, exposure, bloom, .. } = playback.environment;
        cx.modify("Change the tone map", &scene, |scene| {
            scene["toneMap"] = tone_map.to_string().into();
            scene["exposure"] = json::number(exposure.into());
            scene["bloom"] = json::number(bloom.into());
        });
        is_done = true;
    }
    if is_done {
        cx.send(Command::Stage(StageChoice { tone_map: None, exposure: None, bloom: None, ..playback.stage_choice }));
    }
}
