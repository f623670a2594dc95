//! What the rows of the timeline have in common.

use egui::{Align2, FontId, Rect, Ui, vec2};

use super::scale::Scale;
use crate::app::theme;

pub const ROW_HEIGHT: f32 = 20.0;

/// Paints a row's name in the left column, and returns the rest of the row, which is its lane.
pub fn row_lane(ui: &Ui, row: Rect, scale: Scale, name: &str, color: egui::Color32) -> Rect {
    let (gutter, lane) = row.split_left_right_at_x(scale.rect.left());
    paint_row_name(ui, gutter, name, color);
    lane
}

/// Paints a dot and a name, cut off at the end of `gutter`.
pub fn paint_row_name(ui: &Ui, gutter: Rect, name: &str, color: egui::Color32) {
    let painter = ui.painter_at(gutter.shrink2(vec2(2.0, 0.0)));
    painter.circle_filled(gutter.left_center() + vec2(9.0, 0.0), 3.5, color);
    painter.text(
        gutter.left_center() + vec2(20.0, 0.0),
        Align2::LEFT_CENTER,
        name,
        FontId::proportional(12.5),
        theme::TEXT,
    );
}
