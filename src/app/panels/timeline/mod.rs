//! The Timeline panel, with a ruler to scrub on, the input markers, the clips, and a track for each emitter.

mod bursts;
mod clips;
mod markers;
mod row;
mod scale;
mod schedule;
mod tracks;

use egui::{Align2, FontId, Painter, Response, Sense, Shape, Stroke, Ui, UiBuilder, pos2, vec2};

use self::{row::ROW_HEIGHT, scale::Scale};
use super::PanelContext;
use crate::{
    app::{actions::Action, theme},
    live::{Command, Playback},
};

/// The width of the column of names at the left, in points.
const GUTTER: f32 = 150.0;
const RULER_HEIGHT: f32 = 24.0;

pub struct Timeline {
    /// The first visible tick. `span` is the number of visible ticks.
    start: f64,
    span: f64,
    /// The playhead's tick when the view last followed it.
    followed: u32,
    /// The tick at which the current drag of a loop range began.
    loop_drag_start: Option<u32>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { start: 0.0, span: 360.0, followed: 0, loop_drag_start: None }
    }
}

impl Timeline {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let whole = ui.available_rect_before_wrap();
        let (names, lanes) = whole.split_left_right_at_x(whole.left() + GUTTER.min(whole.width() / 3.0));
        let response = ui.interact(lanes, ui.scope_id().with("lanes"), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Group, true, "Timeline lanes"));
        self.navigate(ui, &response, cx);
        let scale = Scale { rect: lanes, start: self.start, span: self.span };
        let painter = ui.painter_at(lanes);
        painter.rect_filled(lanes, 5.0, theme::BAR);
        ranges(&painter, scale, cx);
        ruler(&painter, scale, playback.runtime.rate().hz());

        ui.scope_builder(UiBuilder::new().max_rect(names), |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.horizontal(|ui| {
                for action in [
                    Action::LoopFromHere,
                    Action::LoopToHere,
                    Action::ClearLoop,
                    Action::FollowCamera,
                    Action::SaveScene,
                ] {
                    cx.button_ui(ui, action);
                }
            });
        });
        let (inputs, rest) = whole
            .with_min_y(whole.top() + RULER_HEIGHT + 2.0)
            .split_top_bottom_at_y(whole.top() + RULER_HEIGHT + 2.0 + ROW_HEIGHT);
        markers::ui(ui, inputs, scale, cx, playback);
        let rest = clips::ui(ui, rest, scale, cx, playback);
        ui.scope_builder(UiBuilder::new().max_rect(rest), |ui| tracks::ui(ui, scale, cx, playback));
        self.scrub(ui, &response, scale, cx);
        playhead(&painter, scale, cx.status.timeline.playhead);
    }

    /// Keeps the playhead in view when it moves. Ctrl and the wheel zoom; the middle button or a sideways scroll pans.
    fn navigate(&mut self, ui: &Ui, response: &Response, cx: &PanelContext<'_>) {
        let (playhead, width) = (cx.status.timeline.playhead, f64::from(response.rect.width()));
        if std::mem::replace(&mut self.followed, playhead) != playhead && !response.dragged() {
            self.start =
                self.start.clamp(f64::from(playhead) - self.span * 0.9, f64::from(playhead) - self.span * 0.02);
        }
        if let Some(pointer) = ui.input(|input| input.pointer.hover_pos()).filter(|_| response.contains_pointer()) {
            let (zoom, scroll) =
                ui.input(|input| (f64::from(input.zoom_delta()), f64::from(input.smooth_scroll_delta.x)));
            let (share, span) =
                (f64::from(pointer.x - response.rect.left()) / width, (self.span / zoom).clamp(12.0, 1e7));
            self.start += (self.span - span) * share - scroll / width * span;
            self.span = span;
        }
        if response.dragged_by(egui::PointerButton::Middle) {
            self.start -= f64::from(response.drag_delta().x) / width * self.span;
        }
        self.start = self.start.max(-self.span * 0.02);
    }

    fn scrub(&mut self, ui: &Ui, response: &Response, scale: Scale, cx: &mut PanelContext<'_>) {
        let is_held = response.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_down());
        let Some(pointer) = response.interact_pointer_pos().filter(|_| is_held || response.clicked()) else {
            self.loop_drag_start = None;
            return;
        };
        let tick = scale.tick_at(pointer.x);
        if ui.input(|input| input.modifiers.shift) || self.loop_drag_start.is_some() {
            let from = *self.loop_drag_start.get_or_insert(tick);
            let range = Some(from.min(tick)..from.max(tick)).filter(|range| !range.is_empty());
            if range != cx.status.timeline.loop_range {
                cx.send(Command::LoopRange(range));
            }
        } else if tick != cx.status.timeline.playhead || cx.status.is_playing {
            cx.send(Command::Play(false));
            cx.send(Command::Seek(tick));
        }
    }
}

/// Shades what has not been played yet and the loop range, and marks the checkpoints.
fn ranges(painter: &Painter, scale: Scale, cx: &PanelContext<'_>) {
    let timeline = &cx.status.timeline;
    painter.rect_filled(scale.band(timeline.furthest..u32::MAX), 0.0, theme::GUTTER);
    if let Some(range) = &timeline.loop_range {
        let band = scale.band(range.clone());
        painter.rect_filled(band, 0.0, theme::COOL.gamma_multiply(0.07));
        painter.rect_filled(band.with_max_y(band.top() + 3.0), 0.0, theme::COOL);
    }
    for &tick in &timeline.checkpoint_ticks {
        painter.circle_filled(pos2(scale.x(tick.into()), scale.rect.top() + RULER_HEIGHT - 3.0), 1.2, theme::FAINT);
    }
}

fn ruler(painter: &Painter, scale: Scale, hz: f64) {
    // The step is the smallest round number of seconds that leaves room for a label.
    let min = scale.span / hz * 70.0 / f64::from(scale.rect.width().max(1.0));
    let decade = 10_f64.powf(min.log10().floor());
    let step =
        [1.0, 2.0, 5.0].map(|factor| factor * decade).into_iter().find(|step| *step >= min).unwrap_or(decade * 10.0);
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    for mark in (scale.start / hz / step).ceil().max(0.0) as u64..=((scale.start + scale.span) / hz / step) as u64 {
        let (seconds, top) = (mark as f64 * step, scale.rect.top());
        let x = scale.x(seconds * hz);
        painter.vline(x, top + 6.0..=scale.rect.bottom(), Stroke::new(1.0, theme::RAISED));
        painter.text(
            pos2(x + 4.0, top + 6.0),
            Align2::LEFT_TOP,
            format!("{seconds:.decimals$} s"),
            FontId::proportional(11.0),
            theme::DIM,
        );
    }
    painter.hline(scale.rect.x_range(), scale.rect.top() + RULER_HEIGHT, Stroke::new(1.0, theme::RAISED));
}

fn playhead(painter: &Painter, scale: Scale, tick: u32) {
    let top = pos2(scale.x(tick.into()), scale.rect.top());
    painter.vline(top.x, scale.rect.y_range(), Stroke::new(1.5, theme::EMBER));
    let corners = [vec2(-6.0, 0.0), vec2(6.0, 0.0), vec2(6.0, 6.0), vec2(0.0, 12.0), vec2(-6.0, 6.0)];
    painter.add(Shape::convex_polygon(corners.map(|corner| top + corner).to_vec(), theme::EMBER, Stroke::NONE));
}
