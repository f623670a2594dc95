//! Draws the numbers of a module that are not inputs of blocks: its constants, and the ranges and ramps in its code.

use egui::Ui;

use super::{
    ramp,
    sliders::{self, NumberStyle},
};
use crate::{
    app::{
        panels::{PanelContext, Request},
        widgets::{self, color, labelled, numbers},
    },
    edit::{Control, Knob, LiteralEdit},
    effect::cook::NumberKind,
};

/// Draws knobs of the file at `path` under a heading, if there are any.
pub fn section_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, title: &str, path: &str, knobs: Vec<&Knob>) {
    if !knobs.is_empty() {
        widgets::section(ui, title);
        rows_ui(ui, cx, path, knobs);
    }
}

pub fn rows_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, path: &str, knobs: Vec<&Knob>) {
    for (index, knob) in knobs.into_iter().enumerate() {
        let name = sliders::label_with_unit(&knob.label, if knob.is_angle() { "radians" } else { "" });
        let row = |ui: &mut Ui| labelled(ui, name, |ui| knob_ui(ui, knob));
        let (edits, label) = ui.push_id((path, index, &knob.label), row).inner;
        let help = format!("{}\nDouble-click to see it in the code.", knob.help);
        if label.on_hover_text(help.trim()).double_clicked() {
            cx.requests.push(Request::ShowCode { path: path.to_owned(), bytes: Some(knob.offset..knob.offset) });
        }
        if !edits.is_empty() {
            cx.documents.set_literals(path, &edits);
        }
    }
}

fn knob_ui(ui: &mut Ui, knob: &Knob) -> Vec<LiteralEdit> {
    let literals = match &knob.control {
        Control::Ramp(keys) if keys[0].value.len() == 1 => return ramp::curve_ui(ui, &knob.label, keys),
        Control::Ramp(keys) => return ramp::gradient_ui(ui, &knob.label, keys),
        Control::Numbers(literals) | Control::Color(literals) | Control::Between(literals) => literals,
    };
    let before: Vec<_> = literals.iter().map(|literal| literal.value).collect();
    let style = NumberStyle {
        label: &knob.label,
        range: knob.range,
        is_integer: literals[0].kind != NumberKind::Float,
        is_in_radians: knob.is_angle(),
        favours_small: false,
    };
    let mut values = before.clone();
    match (&knob.control, &mut values[..]) {
        (Control::Color(_), channels) => _ = color::button_ui(ui, &knob.label, channels),
        (Control::Between(_), [low, high]) => style.between_ui(ui, low, high),
        (_, [value]) => style.slider_ui(ui, value),
        (_, components) => _ = numbers::vector_ui(ui, components, &numbers::AXES),
    }
    if values == before { Vec::new() } else { LiteralEdit::zip(literals, &values) }
}
