//! Draws one input of a block, in the form that suits its value, and the menu that changes the kind of that value.

use std::{mem::discriminant, sync::Arc};

use egui::{ComboBox, Ui};
use egui_material_icons::{MaterialIcon, icons::*};
use strum::VariantArray;

use super::{
    card::code_text,
    curve_editor, gradient_editor,
    sliders::{NumberStyle, is_radians, label_with_unit},
    stack_list::{Place, StackView, request_change},
};
use crate::{
    app::{
        panels::{PanelContext, Request},
        theme,
        widgets::{self, color, labelled, numbers},
    },
    edit::{
        Change, NewParameter,
        stack::{Call, Driver, HookKind, Input, InputType, StackEdit, Value, ValueKind},
    },
};

/// The width of the button that opens the menu of kinds, with the gap before it.
const KIND_BUTTON_WIDTH: f32 = 22.0;
/// A curve over the effect's time repeats no faster than this, in seconds, so that it never divides by zero.
const SHORTEST_PERIOD: f64 = 0.01;

fn style_of(input: &Input) -> NumberStyle<'_> {
    NumberStyle {
        label: &input.label,
        range: input.range,
        is_integer: !matches!(input.ty, InputType::Float { .. }),
        is_in_radians: is_radians(&input.unit),
        // An angle and a share are spread evenly. A size, a duration or a speed is more often small than large.
        favours_small: input.range.is_some_and(|[low, _]| low >= 0.0) && ["m", "s", "m/s"].contains(&&*input.unit),
    }
}

fn kind_style(kind: ValueKind, input: &Input) -> (MaterialIcon, &'static str) {
    match kind {
        ValueKind::Constant => (ICON_HORIZONTAL_RULE, "Constant"),
        ValueKind::Random => (ICON_CASINO, "Random between two"),
        ValueKind::Curve if input.is_color => (ICON_GRADIENT, "Gradient"),
        ValueKind::Curve => (ICON_SHOW_CHART, "Curve"),
    }
}

/// Draws `contents` in the part of a row that the button of kinds leaves.
fn value_area_ui(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let size = egui::vec2(ui.available_width() - KIND_BUTTON_WIDTH, 20.0);
    let (_, rect) = ui.allocate_space(size);
    contents(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect)));
}

/// Draws the slider, the colour button or the fields for plain numbers, with the range and the unit of `input`.
pub fn constant_ui(ui: &mut Ui, input: &Input, numbers: &mut [f64]) {
    let style = style_of(input);
    match numbers {
        [number] => style.slider_ui(ui, number),
        channels if input.is_color => _ = color::button_ui(ui, &input.label, channels),
        components => {
            let mut shown: Vec<_> = components.iter().map(|component| style.shown(*component)).collect();
            let speed = numbers::step_for(input.range.map_or(1.0, |[low, high]| style.shown(high - low) / 2.0));
            numbers::fields_ui(ui, &mut shown, &numbers::AXES, speed);
            components.iter_mut().zip(shown).for_each(|(component, given)| style.store(component, given));
        }
    }
}

fn driver_name(driver: &Driver) -> &'static str {
    match driver {
        Driver::Life => "Over life",
        Driver::Speed { .. } => "By speed",
        Driver::Time { .. } => "Over time",
        Driver::Random { .. } => "At random",
        Driver::Code(_) => "By code",
    }
}

/// Draws the drop-down that chooses what a curve is read by, and leaves room for the button of shapes.
fn driver_ui(ui: &mut Ui, label: &str, hook: HookKind, driver: &mut Driver) {
    let combo = ComboBox::from_id_salt("driver").selected_text(driver_name(driver)).width(ui.available_width() - 80.0);
    let shown = combo.truncate().show_ui(ui, |ui| {
        for choice in Driver::choices(hook) {
            let is_current = discriminant(&choice) == discriminant(driver);
            if ui.selectable_label(is_current, driver_name(&choice)).clicked() && !is_current {
                *driver = choice;
            }
        }
    });
    shown.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, format!("{label} is read")));
}

/// Draws the row with a driver's own numbers, if it has any.
fn driver_numbers_ui(ui: &mut Ui, driver: &mut Driver) {
    let row = |ui: &mut Ui, label, unit, contents: &mut dyn FnMut(&mut Ui, NumberStyle<'_>)| {
        let style = NumberStyle { label, range: Some([0.0, 20.0]), favours_small: true, ..NumberStyle::default() };
        labelled(ui, label_with_unit(label, unit), |ui| value_area_ui(ui, |ui| contents(ui, style)));
    };
    match driver {
        Driver::Speed { slow, fast } => row(ui, "Speeds", "m/s", &mut |ui, style| style.between_ui(ui, slow, fast)),
        Driver::Time { seconds } => row(ui, "Repeat after", "s", &mut |ui, style| {
            let before = *seconds;
            style.slider_ui(ui, seconds);
            *seconds = if *seconds == before { before } else { seconds.max(SHORTEST_PERIOD) };
        }),
        Driver::Life | Driver::Random { .. } | Driver::Code(_) => {}
    }
}

/// Draws the part of a value that stands beside its label.
fn first_row_ui(ui: &mut Ui, input: &Input, hook: HookKind, value: &mut Value) {
    match value {
        Value::Switch(is_on) => {
            let response = ui.checkbox(is_on, "");
            response.widget_info(|| egui::WidgetInfo::selected(egui::Role::CheckBox, true, *is_on, &input.label));
        }
        Value::Constant(numbers) => constant_ui(ui, input, numbers),
        Value::Random { low, high, .. } => match (&mut low[..], &mut high[..]) {
            ([low], [high]) => style_of(input).between_ui(ui, low, high),
            (low, _) => constant_ui(ui, input, low),
        },
        Value::Curve { driver, keys, .. } => {
            driver_ui(ui, &input.label, hook, driver);
            curve_editor::shapes_ui(ui, &input.label, keys);
        }
        Value::Gradient { driver, keys } => {
            driver_ui(ui, &input.label, hook, driver);
            gradient_editor::presets_ui(ui, &input.label, keys);
        }
        Value::Parameter { name, .. } => {
            let chip = widgets::chip(ui, ICON_INPUT, name, theme::COOL);
            chip.on_hover_text("The game sets this. Try values in the Parameters panel.");
        }
        Value::Code(code) => _ = ui.add(egui::Label::new(code_text(&code.replace('\n', " "))).truncate()),
    }
}

/// Draws the parts of a value that stand below its label.
fn further_rows_ui(ui: &mut Ui, input: &Input, value: &mut Value) {
    let vector_row = |ui: &mut Ui, word: &str, numbers: &mut [f64]| {
        let label = egui::RichText::new(word).color(theme::DIM);
        ui.push_id(word, |ui| labelled(ui, label, |ui| value_area_ui(ui, |ui| constant_ui(ui, input, numbers))));
    };
    match value {
        Value::Random { high, .. } if high.len() > 1 => vector_row(ui, "  up to", high),
        Value::Curve { vector, driver, keys } => {
            driver_numbers_ui(ui, driver);
            let mut style = style_of(input);
            if !vector.is_empty() {
                vector_row(ui, "  times", vector);
                style = NumberStyle { label: &input.label, ..NumberStyle::default() };
            }
            curve_editor::ui(ui, NumberStyle { is_integer: false, ..style }, keys);
        }
        Value::Gradient { driver, keys } => {
            driver_numbers_ui(ui, driver);
            gradient_editor::ui(ui, &input.label, input.ty.width(), keys);
        }
        _ => {}
    }
}

impl StackView<'_> {
    /// Draws the input at `position` among the parameters of an entry's block, and applies what the user does to it.
    pub fn input_ui(&self, ui: &mut Ui, cx: &mut PanelContext<'_>, place: Place, call: &Call, position: usize) {
        let (Some(input), argument) = (call.block.input(position), &call.arguments[position]) else { return };
        let mut value = argument.value.clone();
        let ((), label) = labelled(ui, label_with_unit(&input.label, &input.unit), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            value_area_ui(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 5.0;
                first_row_ui(ui, input, place.hook, &mut value);
            });
            if input.ty != InputType::Switch || argument.value.kind().is_none() {
                self.kinds_ui(ui, cx, place, call, position);
            }
        });
        if !input.help.is_empty() {
            label.on_hover_text(&input.help);
        }
        further_rows_ui(ui, input, &mut value);
        if value == argument.value {
            return;
        }
        // A drag changes only numbers, which needs no new shader. Anything else writes the whole argument anew.
        let literal_edits = argument.literal_edits(&value);
        let edit = StackEdit::SetInput { entry: place.entry, position, value };
        match (self.path, literal_edits) {
            (Some(path), Some(edits)) => cx.documents.set_literals(path, &edits),
            (Some(path), None) => match self.stack.edited(place.hook, &edit) {
                Ok(text) => cx.documents.set_while_dragging(path, &text),
                Err(problem) => cx.requests.push(Request::ShowProblem(problem)),
            },
            (None, _) => self.request_edit(cx, place.hook, edit),
        }
    }

    /// Draws the button and the menu that make an input a constant, a random, a curve or a parameter.
    fn kinds_ui(
        &self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        Place { hook, entry }: Place,
        call: &Call,
        position: usize,
    ) {
        let (Some(input), value) = (call.block.input(position), &call.arguments[position].value) else { return };
        let button = widgets::icon_button(ui, ICON_ARROW_DROP_DOWN, &format!("Kind of {}", input.label), None, 20.0);
        let button = button.on_hover_text("Constant, random, curve or parameter");
        egui::Popup::menu(&button).align(egui::RectAlign::BOTTOM_END).show(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let item = |ui: &mut Ui, icon, label: &str, is_current: bool| {
                let button = egui::Button::selectable(is_current, (widgets::icon(icon, theme::DIM), label));
                ui.add(button).clicked() && !is_current
            };
            let (program, mut chosen) = (&self.effect.emitters[self.emitter].program, None);
            // An input that stops being a parameter keeps that parameter's default.
            let is_read = |name: &str| matches!(value, Value::Parameter { name: current, .. } if current == name);
            let read = program.parameters.iter().find(|field| is_read(&field.name));
            let known = read.filter(|field| Some(field.ty) == input.ty.parameter_type());
            let known = known.map(|field| Value::Constant(field.ty.decode(field.default.unwrap_or_default())));
            for &kind in
                &ValueKind::VARIANTS[..if input.ty == InputType::Switch { 1 } else { ValueKind::VARIANTS.len() }]
            {
                let (icon, label) = kind_style(kind, input);
                if item(ui, icon, label, value.kind() == Some(kind)) {
                    chosen = Some(known.as_ref().unwrap_or(value).converted(kind, input, hook));
                }
            }
            ui.separator();
            let is_from_table = !program.parameter_table().is_empty();
            for field in program.parameters.iter().filter(|field| Some(field.ty) == input.ty.parameter_type()) {
                if item(ui, ICON_INPUT, &field.name, is_read(&field.name)) {
                    chosen = Some(Value::Parameter { name: field.name.clone(), is_from_table });
                }
            }
            // A struct in a shared module belongs to other effects too, so it is not extended from here.
            let is_shared =
                !is_from_table && program.parameters.iter().any(|field| field.span.file.name != program.span.file.name);
            if !is_shared && input.ty != InputType::Switch && item(ui, ICON_ADD, "New game parameter", false) {
                let new = NewParameter {
                    catalog: Arc::clone(self.catalog),
                    hook,
                    entry,
                    position,
                    taken_names: self.effect.parameters.iter().map(|field| field.name.clone()).collect(),
                    is_hand_written: !is_from_table && !self.effect.parameters.is_empty(),
                };
                request_change(cx, self.emitter, Change::AddParameter(new));
            }
            chosen
                .into_iter()
                .for_each(|value| self.request_edit(cx, hook, StackEdit::SetInput { entry, position, value }));
        });
    }
}
