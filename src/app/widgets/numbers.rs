//! Widgets that edit numbers and vectors whose range is not known.

use egui::{DragValue, Slider, SliderClamping, Ui};

/// Returns the power of ten that is nearest to a hundredth of `value`.
pub fn step_for(value: f64) -> f64 {
    if value == 0.0 { 0.01 } else { 10_f64.powf((value.abs() / 2.0).log10().round() - 2.0) }
}

/// Returns a slider range with room on both sides of `values`. The range is remembered, and changes only after a drag
/// has ended with a value outside it.
pub fn auto_range(ui: &Ui, values: &[f64]) -> [f64; 2] {
    let (id, largest) =
        (ui.scope_id().with("range"), values.iter().fold(0.0, |largest, value| value.abs().max(largest)));
    let holds = |[low, high]: &[f64; 2]| values.iter().all(|value| value >= low) && largest < *high;
    let kept =
        ui.data(|data| data.get_temp(id)).filter(|range| holds(range) || ui.input(|input| input.pointer.any_down()));
    let high = if largest == 0.0 { 1.0 } else { format!("{:.0e}", largest * 2.5).parse().unwrap_or(1.0) };
    let range =
        kept.unwrap_or([if largest == 0.0 || values.iter().any(|value| *value < 0.0) { -high } else { 0.0 }, high]);
    ui.data_mut(|data| data.insert_temp(id, range));
    range
}

/// Draws a slider that fills its row, and a field that accepts values beyond its ends. Returns true on a change.
pub fn slider_ui(ui: &mut Ui, label: &str, value: &mut f64, range: Option<[f64; 2]>, is_integer: bool) -> bool {
    let [low, high] = range.unwrap_or_else(|| auto_range(ui, &[*value]));
    ui.spacing_mut().slider_width = (ui.available_width() - 62.0).max(30.0);
    let slider = Slider::new(value, low..=high).clamping(SliderClamping::Never).show_value(false);
    let response = ui.add(if is_integer { slider.step_by(1.0) } else { slider });
    response.widget_info(|| egui::WidgetInfo::slider(true, *value, label));
    let speed = step_for(high - low).max(if is_integer { 0.1 } else { 0.0 });
    response.changed() | ui.add_sized([56.0, 20.0], field(value, speed)).changed()
}

/// Returns a number field that can be dragged or typed in, and that shows only the digits that the number needs.
pub fn field(value: &mut f64, speed: f64) -> DragValue<'_> {
    let shortest = |value: f64, _| {
        let (plain, scientific) = ((value as f32).to_string(), format!("{:e}", value as f32));
        if plain.len() > scientific.len().max(7) { scientific } else { plain }
    };
    DragValue::new(value)
        .speed(speed)
        .custom_formatter(shortest)
        .update_while_editing(false)
        .clamp_existing_to_range(false)
}

/// Draws a field that shows an angle in degrees. Returns the new angle, in radians, if it has changed.
pub fn degrees_ui(ui: &mut Ui, label: &str, radians: f64) -> Option<f64> {
    let mut degrees = (radians.to_degrees() * 100.0).round() / 100.0;
    let response = ui.add_sized([ui.available_width(), 20.0], field(&mut degrees, 1.0).suffix("°"));
    response.widget_info(|| egui::WidgetInfo {
        label: Some(label.to_owned()),
        ..egui::WidgetInfo::drag_value(true, degrees)
    });
    response.changed().then(|| degrees.to_radians())
}

/// Draws a field for each component, side by side. Returns true if any has changed.
pub fn vector_ui(ui: &mut Ui, values: &mut [f64], names: &[&str]) -> bool {
    fields_ui(ui, values, names, step_for(values.iter().fold(0.0, |largest, value| value.abs().max(largest))))
}

/// Like [`vector_ui`], but dragging by one point changes a number by `speed`.
pub fn fields_ui(ui: &mut Ui, values: &mut [f64], names: &[&str], speed: f64) -> bool {
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.spacing_mut().button_padding.x = 2.0;
    let width = (ui.available_width() + 3.0) / values.len() as f32 - 3.0;
    let each = values
        .iter_mut()
        .zip(names)
        .map(|(value, name)| ui.add_sized([width, 20.0], field(value, speed)).on_hover_text(*name).changed());
    each.fold(false, |any, changed| any | changed)
}

pub const AXES: [&str; 4] = ["x", "y", "z", "w"];
