//! Converts between ticks and horizontal positions on the timeline.

use std::ops::{Range, RangeInclusive};

use egui::Rect;

#[derive(Clone, Copy)]
pub struct Scale {
    pub rect: Rect,
    /// The tick at the left edge. `span` is the number of ticks from there to the right edge.
    pub start: f64,
    pub span: f64,
}

impl Scale {
    /// Returns the screen x of a tick. Ticks far out of view are clamped, so that coordinates stay small.
    pub fn x(self, tick: f64) -> f32 {
        self.rect.left() + ((tick - self.start) / self.span).clamp(-10.0, 10.0) as f32 * self.rect.width()
    }

    pub fn tick_at(self, x: f32) -> u32 {
        (self.start + f64::from((x - self.rect.left()) / self.rect.width()) * self.span).round() as u32
    }

    pub fn ticks(self) -> RangeInclusive<u32> {
        self.start as u32..=(self.start + self.span).ceil() as u32
    }

    /// Returns the full-height rectangle that covers a range of ticks.
    pub fn band(self, ticks: Range<u32>) -> Rect {
        Rect::from_x_y_ranges(self.x(ticks.start.into())..=self.x(ticks.end.into()), self.rect.y_range())
    }
}
