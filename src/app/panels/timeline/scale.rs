//! Maps ticks to places on the timeline.

use std::ops::{Range, RangeInclusive};

use egui::Rect;

#[derive(Clone, Copy)]
pub struct Scale {
    pub rect: Rect,
    /// The tick at the left edge, and the ticks from there to the right.
    pub start: f64,
    pub span: f64,
}

impl Scale {
    /// What is far out of view is brought near, so that it stays a small number.
    pub fn x(self, tick: f64) -> f32 {
        self.rect.left() + ((tick - self.start) / self.span).clamp(-10.0, 10.0) as f32 * self.rect.width()
    }

    pub fn tick_at(self, x: f32) -> u32 {
        (self.start + f64::from((x - self.rect.left()) / self.rect.width()) * self.span).round() as u32
    }

    pub fn ticks(self) -> RangeInclusive<u32> {
        self.start as u32..=(self.start + self.span).ceil() as u32
    }

    /// The whole height over some ticks.
    pub fn band(self, ticks: Range<u32>) -> Rect {
        Rect::from_x_y_ranges(self.x(ticks.start.into())..=self.x(ticks.end.into()), self.rect.y_range())
    }
}
