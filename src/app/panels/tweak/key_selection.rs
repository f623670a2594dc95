//! What the editors of curves and of gradients share: one selected key, and the ways to add and to delete keys.

use egui::{Id, Rect, Response, Sense, Ui};
use egui_material_icons::icons::ICON_DELETE;

use super::{
    handles::{between_neighbours, time_at},
    sliders::NumberStyle,
};
use crate::{
    app::{theme, widgets},
    edit::stack::MAX_KEYS,
};

/// A curve or a gradient needs this many keys.
const MIN_KEYS: usize = 2;

/// The selected key of one editor, which is remembered from frame to frame.
pub struct KeySelection {
    id: Id,
    pub index: Option<usize>,
    /// The key to delete at the end of this frame.
    doomed: Option<usize>,
}

impl KeySelection {
    pub fn load(ui: &Ui, key_count: usize) -> Self {
        let id = ui.scope_id().with("selected key");
        let index = ui.data(|data| data.get_temp(id)).flatten().filter(|index| *index < key_count);
        Self { id, index, doomed: None }
    }

    /// Makes the editor's area clickable. If a click there adds a key, selects it and returns its index and its time.
    pub fn added_key(
        &mut self,
        ui: &Ui,
        label: &str,
        area: Rect,
        times_across: Rect,
        times: &[f64],
    ) -> Option<(usize, f64)> {
        let response = ui.interact(area, self.id, Sense::click());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, format!("{label} keys")));
        if self.index.is_some() && ui.rect_contains_pointer(area) && widgets::take_delete_key(ui) {
            self.doomed = self.index;
        }
        let is_added = response.clicked_by(egui::PointerButton::Primary) && times.len() < MAX_KEYS;
        let time = time_at(times_across, response.interact_pointer_pos().filter(|_| is_added)?.x);
        let index = times.partition_point(|other| *other <= time);
        self.index = Some(index);
        Some((index, time))
    }

    /// A press on a key's handle selects it, and a right click deletes it.
    pub fn watch(&mut self, handle: &Response, index: usize) {
        if handle.secondary_clicked() {
            self.doomed = Some(index);
        } else if handle.clicked() || handle.drag_started() {
            self.index = Some(index);
        }
    }

    /// Draws the row of the selected key: its time, then `contents`, then a button that deletes it.
    pub fn row_ui(&mut self, ui: &mut Ui, times: &[f64], time: &mut f64, contents: impl FnOnce(&mut Ui)) {
        let Some(index) = self.index else { return };
        let delete_ui = |ui: &mut Ui| {
            let button = |ui: &mut Ui| widgets::icon_button(ui, ICON_DELETE, "Delete the key", None, 20.0);
            if ui.add_enabled_ui(times.len() > MIN_KEYS, button).inner.on_hover_text("Delete the key").clicked() {
                self.doomed = Some(index);
            }
        };
        widgets::row(ui, delete_ui, |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.colored_label(theme::DIM, "At");
            let mut given = *time;
            NumberStyle { range: Some([0.0, 1.0]), ..NumberStyle::default() }.field_ui(ui, "Key's time", &mut given);
            if given != *time {
                *time = between_neighbours(given, times, index);
            }
            contents(ui);
        });
    }

    /// Deletes the key that the user has asked to, and remembers the selection.
    pub fn finish<K>(mut self, ui: &Ui, keys: &mut Vec<K>) {
        if let Some(index) = self.doomed.filter(|_| keys.len() > MIN_KEYS) {
            keys.remove(index);
            self.index = None;
        }
        ui.data_mut(|data| data.insert_temp(self.id, self.index));
    }
}

/// Draws a button with a menu of named choices, each with a picture that `paint` makes. Returns the index of the choice.
pub fn gallery_ui(
    ui: &mut Ui,
    word: &str,
    label: &str,
    names: &[&str],
    paint: impl Fn(&Ui, Rect, usize),
) -> Option<usize> {
    let button = ui.add_sized([ui.available_width(), 20.0], egui::Button::new(word));
    button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{word} for {label}")));
    let shown = egui::Popup::menu(&button).align(egui::RectAlign::BOTTOM_END).show(|ui| {
        let clicked = names.iter().enumerate().filter(|(index, name)| {
            let row = ui.add(egui::Button::new(**name).min_size(egui::vec2(190.0, 28.0)));
            paint(ui, row.rect.shrink(4.0).with_min_x(row.rect.right() - 90.0), *index);
            row.clicked()
        });
        clicked.last().map(|(index, _)| index)
    });
    shown?.inner
}
