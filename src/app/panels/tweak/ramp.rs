//! Draws the curves and gradients in hand-written code, whose number of keys is fixed by the function that is called.

use egui::{Rect, Stroke, Ui, pos2, vec2};

use super::handles::{self, dragged_to, handle, x_at};
use crate::{
    app::{
        theme,
        widgets::{color, mesh, numbers},
    },
    edit::{Key, LiteralEdit, RampNumber},
};

/// Returns the time for a key that is dragged to `x`.
fn time_at(rect: Rect, keys: &[Key], index: usize, x: f32) -> f64 {
    let times: Vec<_> = keys.iter().map(|key| key.time.get()).collect();
    handles::between_neighbours(handles::time_at(rect, x), &times, index)
}

pub fn curve_ui(ui: &mut Ui, label: &str, keys: &[Key]) -> Vec<LiteralEdit> {
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), 50.0));
    let (rect, values) = (whole.shrink(7.0), keys.iter().map(|key| key.value[0].get()).collect::<Vec<_>>());
    let is_fixed = keys.iter().all(|key| matches!(key.value[0], RampNumber::Fixed(_)));
    let [low, high] = if is_fixed { [0.0, 1.0] } else { numbers::auto_range(ui, &values).map(|end| end * 0.7) };
    let y_of = |value: f64| rect.bottom() - rect.height() * ((value - low) / (high - low)).clamp(0.0, 1.0) as f32;
    let points: Vec<_> =
        keys.iter().zip(&values).map(|(key, value)| pos2(x_at(rect, key.time.get()), y_of(*value))).collect();
    ui.painter().rect_filled(whole, 5.0, theme::BAR);
    mesh::paint_area(ui.painter(), points.clone(), y_of(0.0), Stroke::new(1.5, theme::EMBER));
    let mut edits = Vec::new();
    for (index, key) in
        keys.iter().enumerate().filter(|(_, key)| key.time.edit_to(0.0).or(key.value[0].edit_to(0.0)).is_some())
    {
        let response = handle(ui, label, index, points[index]);
        handles::paint_dot(ui, &response, false);
        if let Some(pointer) = dragged_to(&response) {
            let value = low + (high - low) * f64::from((rect.bottom() - pointer.y) / rect.height());
            edits.extend(key.time.edit_to(time_at(rect, keys, index, pointer.x)));
            edits.extend(key.value[0].edit_to(handles::rounded(value.max(low), high)));
        }
        let text = format!("{} at {:.0}%", values[index] as f32, key.time.get() * 100.0);
        if response.dragged() || response.hovered() {
            ui.painter().text(
                whole.right_top() + vec2(-6.0, 3.0),
                egui::Align2::RIGHT_TOP,
                text,
                egui::FontId::proportional(11.0),
                theme::TEXT,
            );
        }
    }
    edits
}

pub fn gradient_ui(ui: &mut Ui, label: &str, keys: &[Key]) -> Vec<LiteralEdit> {
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), 40.0));
    let rect = whole.shrink2(vec2(7.0, 0.0)).with_max_y(whole.top() + 22.0);
    let stops: Vec<_> =
        keys.iter().map(|key| (key.time.get(), key.value.iter().map(RampNumber::get).collect())).collect();
    handles::paint_gradient(ui, rect, &stops);
    let mut edits = Vec::new();
    for (index, (key, (time, mut channels))) in keys.iter().zip(stops).enumerate() {
        let response = handle(ui, label, index, pos2(x_at(rect, time), rect.bottom() + 9.0));
        handles::paint_marker(ui, &response, &channels, false);
        edits.extend(dragged_to(&response).and_then(|pointer| key.time.edit_to(time_at(rect, keys, index, pointer.x))));
        if color::popup_ui(&response, &mut channels) {
            edits.extend(key.value.iter().zip(channels).filter_map(|(slot, value)| slot.edit_to(value)));
        }
    }
    edits
}
