//! The editor of a gradient: a click adds a key, a drag moves one, and a click on one opens the colour picker.

use egui::{Rect, Ui, pos2, vec2};

use super::{
    handles::{self, between_neighbours, dragged_to, handle, time_at, x_at},
    key_selection::{KeySelection, gallery_ui},
    sliders::NumberStyle,
};
use crate::{
    app::{theme, widgets::color},
    edit::stack::{ColorKey, GRADIENTS, gradient_at},
};

fn paint(ui: &Ui, rect: Rect, keys: &[ColorKey]) {
    handles::paint_gradient(ui, rect, &keys.iter().map(|key| (key.time, key.color.to_vec())).collect::<Vec<_>>());
}

/// Draws the button that replaces the gradient by a common one.
pub fn presets_ui(ui: &mut Ui, label: &str, keys: &mut Vec<ColorKey>) {
    let paint_preset = |ui: &Ui, rect, index: usize| paint(ui, rect, GRADIENTS[index].keys);
    if let Some(index) = gallery_ui(ui, "Preset", label, &GRADIENTS.map(|preset| preset.name), paint_preset) {
        *keys = GRADIENTS[index].keys.to_vec();
    }
}

/// Draws the editor. `channels` is 3 for an input that has no opacity, and otherwise 4.
pub fn ui(ui: &mut Ui, label: &str, channels: usize, keys: &mut Vec<ColorKey>) {
    let (_, area) = ui.allocate_space(vec2(ui.available_width(), 42.0));
    let bar = area.shrink2(vec2(8.0, 0.0)).with_min_y(area.top() + 2.0).with_max_y(area.top() + 24.0);
    let times_of = |keys: &[ColorKey]| keys.iter().map(|key| key.time).collect::<Vec<_>>();
    let mut selection = KeySelection::load(ui, keys.len());
    if let Some((index, time)) = selection.added_key(ui, label, area, bar, &times_of(keys)) {
        let color = gradient_at(keys, time).map(|channel| (channel * 1e3).round() / 1e3);
        keys.insert(index, ColorKey { time, color });
    }
    paint(ui, bar, keys);
    let times = times_of(keys);
    for (index, key) in keys.iter_mut().enumerate() {
        let response = handle(ui, label, index, pos2(x_at(bar, key.time), bar.bottom() + 9.0));
        selection.watch(&response, index);
        handles::paint_marker(ui, &response, &key.color, selection.index == Some(index));
        color::popup_ui(&response, &mut key.color[..channels]);
        if let Some(pointer) = dragged_to(&response) {
            key.time = between_neighbours(time_at(bar, pointer.x), &times, index);
        }
    }
    if let Some(ColorKey { time, color }) = selection.index.map(|index| &mut keys[index]) {
        selection.row_ui(ui, &times, time, |ui| {
            if channels == 4 {
                ui.colored_label(theme::DIM, "Opacity");
                let style = NumberStyle { label: "Key's opacity", range: Some([0.0, 1.0]), ..NumberStyle::default() };
                style.slider_ui(ui, &mut color[3]);
            }
        });
    }
    selection.finish(ui, keys);
}
