//! The frame and the row of buttons that all modal dialogs share.

use egui::{Button, Frame, Modal, Ui};

use crate::app::widgets;

pub struct CardResponse<T> {
    /// `None` until the user answers.
    pub answer: Option<T>,
    pub is_escaped: bool,
}

/// Shows a modal dialog in the middle of the window. `contents` returns the answer once there is one.
pub fn card<T>(ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui) -> Option<T>) -> CardResponse<T> {
    let frame = Frame::popup(ui.style()).inner_margin(18).corner_radius(10);
    let shown = Modal::new(egui::Id::unique(title)).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(width.min(ui.ctx().content_rect().width() - 60.0));
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.heading(title);
        contents(ui)
    });
    let is_escaped =
        shown.is_top_modal && !shown.any_popup_open && ui.input(|input| input.key_pressed(egui::Key::Escape));
    CardResponse { answer: shown.inner, is_escaped }
}

/// Draws a right-aligned row of buttons, the first of them highlighted. Returns the value of the one clicked.
pub fn choices<T: Copy>(ui: &mut Ui, choices: &[(&str, T)]) -> Option<T> {
    ui.add_space(4.0);
    let row = ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let each = choices.iter().enumerate().filter(|(index, (label, _))| {
                let button = if *index == 0 { widgets::primary_button(label) } else { Button::new(*label) };
                ui.add(button.min_size(egui::vec2(76.0, 26.0))).clicked()
            });
            each.last().map(|(_, (_, answer))| *answer)
        })
    });
    row.inner.inner
}
