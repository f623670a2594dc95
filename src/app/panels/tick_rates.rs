//! Shows the effect at three tick rates, in three columns of the viewport.

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke, pos2, vec2};

use super::PanelContext;
use crate::{app::theme, live::COMPARED_RATES};

/// Returns the part of the viewport that shows the tick rate with this index.
pub fn column(viewport: Rect, index: usize) -> Rect {
    let width = viewport.width() / COMPARED_RATES.len() as f32;
    Rect::from_min_size(viewport.min + vec2(width * index as f32, 0.0), vec2(width, viewport.height()))
}

/// Paints each rate's picture and its caption.
pub fn paint(painter: &Painter, viewport: Rect, cx: &PanelContext<'_>) {
    for (index, (rate, texture)) in cx.status.tick_rates.iter().flatten().zip(cx.textures.tick_rates).enumerate() {
        let rect = column(viewport, index);
        if let Some(texture) = texture {
            painter.image(texture, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        }
        if index > 0 {
            painter.vline(rect.left(), rect.y_range(), Stroke::new(2.0, theme::GUTTER));
        }
        let caption = Rect::from_center_size(rect.center_top() + vec2(0.0, 72.0), vec2(168.0, 42.0));
        painter.rect_filled(caption, 7.0, theme::GLASS);
        let line = |offset: f32, text: String, size: f32, color| {
            painter.text(
                caption.center() + vec2(0.0, offset),
                Align2::CENTER_CENTER,
                text,
                FontId::proportional(size),
                color,
            )
        };
        line(-8.0, format!("{} Hz", rate.hz), 15.0, theme::EMBER);
        line(10.0, format!("tick {}, {} alive", rate.ticks, rate.alive), 11.5, theme::DIM);
    }
}
