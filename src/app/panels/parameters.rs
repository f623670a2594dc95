//! The Parameters panel, with a widget for each field of the selected player's `VfxParameters`.

use egui::{DragValue, Ui};
use egui_material_icons::icons::*;

use super::{
    PanelContext,
    common::{player_name, scrolling},
    parameter_inputs::ParameterInputs,
    tweak::{constant_ui, label_with_unit},
};
use crate::{
    app::{
        theme,
        widgets::{self, color, numbers},
    },
    edit::stack::Input as BlockInput,
    effect::{
        cook::{Field, ValueType},
        source::{Action, Input},
    },
    live::{Command, Playback},
};

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback, inputs: &mut ParameterInputs) {
    let player_index = cx.selection.player;
    let player = &playback.runtime.players()[player_index];
    if player.effect.parameters.is_empty() {
        return widgets::empty_state(
            ui,
            ICON_TUNE,
            "In Tweak, click the arrow at the right of an input,\nand choose New game parameter.",
        );
    }
    inputs.update(&player.effect);
    scrolling(ui, |ui| {
        widgets::section(ui, &player_name(playback, player_index));
        for (field_index, field) in player.effect.parameters.iter().enumerate() {
            let (before, default) =
                (field.ty.decode(player.parameter(field_index)), field.ty.decode(field.default.unwrap_or_default()));
            let (mut numbers, input) = (before.clone(), inputs.fed_by(field, &player.effect));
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
                let mut label = label_with_unit(&field.name, input.map_or("", |input| &input.unit));
                label.sections[0].format.color = color;
                ui.label(label).on_hover_text(format!("{}, at {}", field.ty, field.span));
            });
            let widget_ui = |ui: &mut Ui| match input {
                Some(input) => {
                    constant_ui(ui, &BlockInput { label: field.name.clone(), ..input.clone() }, &mut numbers)
                }
                None => value_ui(ui, field, &mut numbers),
            };
            ui.push_id(field_index, |ui| ui.horizontal(widget_ui));
            if field.ty.encode(&numbers).is_some_and(|bits| bits != player.parameter(field_index)) {
                cx.send(Command::Input(Input::Player(
                    Some(player_index),
                    Action::Set(vec![(field.name.clone(), numbers)]),
                )));
            }
        }
        ui.add_space(4.0);
        let when = if cx.status.is_playing { "" } else { " They reach the particles on the next tick." };
        ui.label(egui::RichText::new(format!("Changes here touch no file.{when}")).size(11.5).color(theme::DIM));
    });
}

/// Draws the widget that suits the field's type and name.
pub(super) fn value_ui(ui: &mut Ui, field: &Field, numbers: &mut [f64]) {
    let name = field.name.to_lowercase();
    match field.ty {
        ValueType::Vec3 | ValueType::Vec4 if ["color", "colour", "tint"].iter().any(|word| name.contains(word)) => {
            _ = color::button_ui(ui, &field.name, numbers)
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
        ValueType::F32 => _ = numbers::slider_ui(ui, &field.name, &mut numbers[0], None, false),
        _ => _ = numbers::vector_ui(ui, numbers, &numbers::AXES),
    }
}
