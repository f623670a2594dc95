//! Shows the pinned picture, A, against the live one in the viewport.

use super::PanelContext;
use crate::app::theme;
use egui::{Align2, Color32, CursorIcon, FontId, Rect, Sense, Stroke, Ui, pos2, vec2};

/// The offset of the dividing line from the viewport's centre, as a fraction of its width.
#[derive(Default)]
pub struct Wipe(f32);

impl Wipe {
    /// Paints the pinned picture over or beside the live picture, which has been painted in `rect` already.
    pub fn ui(&mut self, ui: &Ui, rect: Rect, cx: &PanelContext<'_>) {
        let Some(texture) = cx.textures.pinned else { return };
        let share = if cx.is_side_by_side { 0.5 } else { 0.5 + self.0 };
        let (painter, (left, _)) = (ui.painter_at(rect), rect.split_left_right_at_fraction(share));
        let shown = Rect::from_min_max(pos2(0.0, 0.0), pos2(if cx.is_side_by_side { 1.0 } else { share }, 1.0));
        painter.image(texture, left, shown, Color32::WHITE);
        painter.vline(left.right(), rect.y_range(), Stroke::new(1.5, Color32::WHITE.gamma_multiply(0.8)));
        for (name, side, color) in [("A", -1.0, theme::COOL), ("B", 1.0, theme::EMBER)] {
            let center = pos2(left.right() + side * 17.0, rect.top() + 64.0);
            painter.circle_filled(center, 11.0, theme::GLASS);
            painter.text(center, Align2::CENTER_CENTER, name, FontId::proportional(14.0), color);
        }
        if !cx.is_side_by_side {
            let handle = Rect::from_center_size(left.right_center(), vec2(14.0, rect.height()));
            let dragged = ui
                .interact(handle, ui.scope_id().with("wipe"), Sense::drag())
                .on_hover_cursor(CursorIcon::ResizeHorizontal);
            self.0 = (self.0 + dragged.drag_delta().x / rect.width()).clamp(-0.49, 0.49);
        }
    }
}
