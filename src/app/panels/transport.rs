//! The transport bar, with the controls for play, pause, step, restart, speed and seed.

use egui::{DragValue, RichText, Slider, Ui};
use egui_material_icons::icons::*;

use super::PanelContext;
use crate::{
    app::{actions::Action, theme, widgets},
    effect::source::Input,
    live::{Command, Playback},
};

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let status = cx.status;
    ui.horizontal(|ui| {
        ui.set_height(30.0);
        ui.spacing_mut().item_spacing.x = 3.0;
        let Some(playback) = &status.playback else { return };
        cx.button_ui(ui, Action::Rewind);
        cx.button_ui(ui, Action::StepBack);
        let (icon, label) = if status.is_playing { (ICON_PAUSE, "Pause") } else { (ICON_PLAY_ARROW, "Play") };
        if Action::TogglePlay.with_tooltip(widgets::icon_button(ui, icon, label, Some(theme::EMBER), 30.0)).clicked() {
            cx.request_action(Action::TogglePlay);
        }
        for action in [Action::Step, Action::Restart, Action::AutoLoop] {
            cx.button_ui(ui, action);
        }
        ui.add_space(10.0);
        let selected = cx.selection.player;
        widgets::row(ui, |ui| settings_ui(ui, cx, playback), |ui| time_ui(ui, playback, selected));
    });
}

fn time_ui(ui: &mut Ui, playback: &Playback, player: usize) {
    let emitters = playback.runtime.players().get(player).into_iter().flat_map(|player| &player.emitters);
    let effect_seconds = emitters.map(|emitter| emitter.elapsed()).fold(0.0, f64::max);
    let ticks = playback.runtime.ticks_run();
    let seconds = f64::from(ticks) / playback.runtime.rate().hz();
    ui.label(RichText::new(format!("{seconds:6.2} s")).monospace().size(15.0))
        .on_hover_text("The playhead's time on the timeline.");
    ui.add_space(8.0);
    ui.label(RichText::new(format!("tick {ticks}")).monospace().color(theme::DIM));
    if (effect_seconds - seconds).abs() > 0.02 && ui.available_width() > 110.0 {
        ui.add_space(8.0);
        ui.label(RichText::new(format!("effect {effect_seconds:.2} s")).monospace().color(theme::DIM))
            .on_hover_text("The selected player's own time: since it last started, with any warm-up and slow motion.");
    }
}

/// Draws the seed and speed controls. The layout runs from right to left.
fn settings_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    // In a narrow bar the labels are left out, so that the current tick stays visible.
    let has_names = ui.available_width() > 370.0;
    cx.button_ui(ui, Action::NextSeed);
    let mut seed = playback.runtime.players().first().map_or(0, |player| player.seed);
    let help = "The first player's seed; the others count on from it.";
    if ui.add(DragValue::new(&mut seed).speed(0.1).update_while_editing(false)).on_hover_text(help).changed() {
        cx.send(Command::Seed(seed));
    }
    if has_names {
        ui.weak("Seed ");
        ui.add_space(14.0);
    }

    let mut speed = playback.runtime.speed();
    let help = "Stretches every tick, so slow motion stays smooth. Right-click for 1.";
    let number = ui.add(
        DragValue::new(&mut speed)
            .range(0.01..=8.0)
            .speed(0.01)
            .max_decimals(2)
            .suffix("×")
            .clamp_existing_to_range(false),
    );
    let mut response = number.on_hover_text(help);
    if ui.available_width() > 290.0 {
        ui.spacing_mut().slider_width = 90.0;
        ui.add_space(4.0);
        let slider = Slider::new(&mut speed, 0.05..=4.0).logarithmic(true).show_value(false).max_decimals(2);
        response |= ui.add(slider.clamping(egui::SliderClamping::Edits)).on_hover_text(help);
    }
    if has_names {
        ui.weak("Speed ");
    }
    if response.secondary_clicked() || response.changed() {
        cx.send(Command::Input(Input::Speed(if response.secondary_clicked() { 1.0 } else { speed })));
    }
}
