//! A widget for each field of the selected player's `VfxParameters`.

use egui::{DragValue, Slider, SliderClamping, Ui};
use egui_material_icons::icons::*;

use super::{Scope, player_name, scrolling};
use crate::{
    app::{theme, widgets},
    cook::{Field, ValueType},
    live::{Command, Playback},
    source::{Action, Input},
};

pub fn ui(ui: &mut Ui, scope: &mut Scope<'_>, playback: &Playback) {
    let index = scope.selection.player;
    let player = &playback.runtime.players()[index];
    if player.effect.parameters.is_empty() {
        return widgets::nothing(
            ui,
            ICON_TUNE,
            "Declare struct VfxParameters in a module,\nand its fields appear here.",
        );
    }
    scrolling(ui, |ui| {
        widgets::section(ui, &player_name(playback, index));
        for (at, field) in player.effect.parameters.iter().enumerate() {
            let (before, default) =
                (field.ty.decode(player.parameter(at)), field.ty.decode(field.default.unwrap_or_default()));
            let mut numbers = before.clone();
            let reset_ui = |ui: &mut Ui| {
                if before != default
                    && widgets::icon_button(ui, ICON_UNDO, "Reset", None, 20.0)
                        .on_hover_text("Back to the default")
                        .clicked()
                {
                    numbers.clone_from(&default);
                }
            };
            widgets::row(ui, reset_ui, |ui| {
                let color = if before == default { theme::TEXT } else { theme::EMBER };
                ui.colored_label(color, &field.name).on_hover_text(format!("{}, at {}", field.ty, field.place));
            });
            ui.push_id(at, |ui| ui.horizontal(|ui| value_ui(ui, field, &mut numbers, &default)));
            if field.ty.encode(&numbers).is_some_and(|bits| bits != player.parameter(at)) {
                scope
                    .send(Command::Input(Input::Player(Some(index), Action::Set(vec![(field.name.clone(), numbers)]))));
            }
        }
        ui.add_space(4.0);
        let when = if scope.status.is_playing { "" } else { " They reach the particles on the next tick." };
        ui.label(egui::RichText::new(format!("Changes here touch no file.{when}")).size(11.5).color(theme::DIM));
    });
}

/// The widget follows the field's type, its name and the size of its default.
fn value_ui(ui: &mut Ui, field: &Field, numbers: &mut [f64], default: &[f64]) {
    let name = field.name.to_lowercase();
    let scale = default.iter().fold(0.0, |largest, number| number.abs().max(largest));
    let scale = if scale == 0.0 { 1.0 } else { scale };
    match field.ty {
        ValueType::Vec3 | ValueType::Vec4 if ["color", "colour", "tint"].iter().any(|word| name.contains(word)) => {
            color_ui(ui, numbers)
        }
        ValueType::U32 | ValueType::I32
            if ["is_", "has_", "use_", "enable"].iter().any(|start| name.starts_with(start)) =>
        {
            let mut is_on = numbers[0] != 0.0;
            if ui.checkbox(&mut is_on, "On").changed() {
                numbers[0] = is_on.into();
            }
        }
        ValueType::U32 | ValueType::I32 => {
            let range =
                if field.ty == ValueType::U32 { 0.0..=u32::MAX.into() } else { f64::from(i32::MIN)..=i32::MAX.into() };
            ui.add(DragValue::new(&mut numbers[0]).range(range).speed(0.1).fixed_decimals(0));
            numbers[0] = numbers[0].round();
        }
        ValueType::F32 => {
            ui.spacing_mut().slider_width = (ui.available_width() - 70.0).max(30.0);
            let least = if default[0] > 0.0 { 0.0 } else { -2.0 * scale };
            ui.add(Slider::new(&mut numbers[0], least..=2.0 * scale).clamping(SliderClamping::Never).max_decimals(4));
        }
        _ => components_ui(ui, numbers, ["x ", "y ", "z ", "w "], scale),
    }
}

fn components_ui(ui: &mut Ui, numbers: &mut [f64], names: [&str; 4], scale: f64) {
    let width =
        (ui.available_width() + ui.spacing().item_spacing.x) / numbers.len() as f32 - ui.spacing().item_spacing.x;
    for (number, name) in numbers.iter_mut().zip(names) {
        ui.add_sized([width, 22.0], DragValue::new(number).prefix(name).speed(scale * 0.01).max_decimals(3));
    }
}

/// The picker chooses the hue, and keeps the brightness of a colour that goes above 1.
fn color_ui(ui: &mut Ui, numbers: &mut [f64]) {
    let brightness = numbers[..3].iter().fold(1.0, |largest, number| number.max(largest));
    let mut rgb = [0, 1, 2].map(|at| (numbers[at].max(0.0) / brightness) as f32);
    if ui.color_edit_button_rgb(&mut rgb).changed() {
        numbers[..3].copy_from_slice(&rgb.map(|channel| f64::from(channel) * brightness));
    }
    components_ui(ui, numbers, ["r ", "g ", "b ", "a "], 1.0);
}
