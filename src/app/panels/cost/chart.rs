//! Charts one figure over the effect's life. A click goes to the highest moment near the pointer.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::moment;
use crate::{
    app::{panels::PanelContext, theme, widgets::mesh},
    effect::source::Metric,
    tools::profile::{Curve, Profile, format_value},
};

const HEIGHT: f32 = 124.0;
/// The costliest emitters get a line each.
const MAX_LINES: usize = 7;
/// The pointer picks the highest step within this many points of it.
const SNAP_DISTANCE: f32 = 6.0;

/// Maps steps and values to the screen.
struct Axes {
    rect: Rect,
    steps: usize,
    max_value: f32,
}

impl Axes {
    fn x(&self, step: usize) -> f32 {
        egui::lerp(self.rect.x_range(), step as f32 / (self.steps - 1).max(1) as f32)
    }

    fn y(&self, value: f32) -> f32 {
        self.rect.bottom() - self.rect.height() * value / self.max_value
    }

    fn point(&self, curve: &Curve, step: usize) -> Pos2 {
        pos2(self.x(step), self.y(curve.0[step]))
    }

    fn step_at(&self, x: f32) -> usize {
        egui::remap_clamp(x, self.rect.x_range(), 0.0..=(self.steps - 1) as f32).round() as usize
    }

    /// The points of a curve, with at most one for each point of width. Each keeps the peak of the steps that it covers.
    fn line(&self, curve: &Curve) -> Vec<Pos2> {
        let stride = self.steps.div_ceil(self.rect.width().max(1.0) as usize);
        let starts = (0..self.steps).step_by(stride);
        starts.map(|start| self.point(curve, highest_step(curve, start..self.steps.min(start + stride)))).collect()
    }
}

/// The step with the highest value in a range that is not empty. In a tie, it is the one nearest to the middle.
fn highest_step(curve: &Curve, steps: Range<usize>) -> usize {
    let middle = steps.start.midpoint(steps.end - 1);
    let order =
        |a: &usize, b: &usize| curve.0[*a].total_cmp(&curve.0[*b]).then(b.abs_diff(middle).cmp(&a.abs_diff(middle)));
    steps.max_by(order).unwrap_or(middle)
}

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, profile: &Profile, metric: Metric, limit: Option<f64>) {
    let Some(total) = profile.total.curve(metric) else { return };
    let unit = metric.info().unit;
    let (frame, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Cost over time"));
    // A limit far above the curve would flatten it, so such a limit is not drawn.
    let limit = limit.filter(|limit| *limit <= total.peak() * 3.0);
    let axes = Axes {
        rect: Rect::from_min_max(frame.min + vec2(10.0, 24.0), frame.max - vec2(10.0, 19.0)),
        steps: profile.steps(),
        max_value: (total.peak().max(limit.unwrap_or(0.0)) as f32).max(f32::MIN_POSITIVE),
    };
    let painter = ui.painter_at(frame);
    painter.rect_filled(frame, 6.0, theme::BAR);
    paint_curves(&painter, &axes, profile, metric, total);

    let small = |position: Pos2, anchor: Align2, text: String, color: Color32| {
        painter.text(position, anchor, text, FontId::proportional(10.5), color);
    };
    let seconds = |step: usize| format!("{:.2} s", profile.seconds_at(step));
    small(axes.rect.left_bottom() + vec2(0.0, 4.0), Align2::LEFT_TOP, seconds(0), theme::FAINT);
    small(axes.rect.right_bottom() + vec2(0.0, 4.0), Align2::RIGHT_TOP, seconds(axes.steps - 1), theme::FAINT);
    if let Some(limit) = limit {
        let ends = [axes.rect.left(), axes.rect.right()].map(|x| pos2(x, axes.y(limit as f32)));
        painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, theme::WARNING), 4.0, 3.0));
        small(ends[1] - vec2(0.0, 1.0), Align2::RIGHT_BOTTOM, "budget".to_owned(), theme::WARNING);
    }
    let playhead = moment::of_playhead(cx.status).checked_sub(profile.first_tick).map(|step| step as usize);
    if let Some(step) = playhead.filter(|step| *step < axes.steps) {
        painter.vline(axes.x(step), axes.rect.y_range(), Stroke::new(1.0, theme::EMBER.gamma_multiply(0.7)));
    }

    let pointed = response.interact_pointer_pos().or(response.hover_pos()).map(|pointer| {
        highest_step(total, axes.step_at(pointer.x - SNAP_DISTANCE)..axes.step_at(pointer.x + SNAP_DISTANCE) + 1)
    });
    let step = pointed.unwrap_or_else(|| total.peak_step());
    painter.circle(axes.point(total, step), 3.5, theme::BAR, Stroke::new(1.5, Color32::WHITE));
    let value = format_value(total.0[step].into(), unit);
    let caption = match pointed {
        Some(_) => format!("{value} at {}; click to go there", seconds(step)),
        None => format!("{}: {value} at {}", metric.info().label, seconds(step)),
    };
    small(frame.min + vec2(10.0, 5.0), Align2::LEFT_TOP, caption, theme::DIM);
    if response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
        moment::commands_to_show(cx.status, profile.tick_at(step)).into_iter().for_each(|command| cx.send(command));
    }
}

/// Paints the total as an area, with a line for each of the costliest emitters over it.
fn paint_curves(painter: &Painter, axes: &Axes, profile: &Profile, metric: Metric, total: &Curve) {
    mesh::paint_area(painter, axes.line(total), axes.rect.bottom(), Stroke::new(1.25, theme::DIM));
    for emitter in profile.ranked_by(metric).into_iter().take(MAX_LINES).rev() {
        let Some(curve) = emitter.cost.curve(metric) else { continue };
        // An emitter that is timed alone may take a little longer than the whole scene did.
        let points = axes.line(curve).into_iter().map(|point| point.max(axes.rect.min));
        painter.line(points.collect(), Stroke::new(1.25, theme::emitter_color(emitter.index)));
    }
}
