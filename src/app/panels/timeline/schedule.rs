//! Paints an emitter's schedule on its track: the rate, the loops, the bursts and the warm-up.

use egui::{Align2, Color32, FontId, Painter, Rect, Shape, Stroke, pos2, vec2};

use super::scale::Scale;
use crate::{app::theme, effect::source::Schedule};

/// A loop's repeats are not drawn if more than this many are in view.
const MAX_REPEATS: f64 = 200.0;

/// An emitter's clock at the playhead.
#[derive(Clone, Copy)]
pub struct Clock {
    pub now: f64,
    pub elapsed: f64,
    pub seconds_per_tick: f64,
}

pub fn paint_flag(painter: &Painter, lane: Rect, x: f32, color: Color32) {
    painter.vline(x, lane.y_range(), Stroke::new(1.0, color));
    painter.add(Shape::convex_polygon(
        vec![pos2(x, lane.top()), pos2(x + 6.0, lane.top() + 3.0), pos2(x, lane.top() + 6.0)],
        color,
        Stroke::NONE,
    ));
}

/// Paints an emitter's schedule, and returns the index and the screen x of each visible burst. The flags of
/// the bursts that fire all at once before the tick `exact_end` are left to the caller.
pub fn paint(
    painter: &Painter,
    lane: Rect,
    scale: Scale,
    schedule: &Schedule,
    clock: Clock,
    exact_end: u32,
    color: Color32,
) -> Vec<(usize, f32)> {
    let x = |seconds: f64| scale.x(clock.now + (seconds - clock.elapsed) / clock.seconds_per_tick);
    let [first, last] =
        [scale.start, scale.start + scale.span].map(|tick| clock.elapsed + (tick - clock.now) * clock.seconds_per_tick);
    if schedule.rate > 0.0 {
        let (ends, stroke) = (
            [x(0.0).max(lane.left()), lane.right()].map(|x| pos2(x, lane.bottom() - 0.5)),
            Stroke::new(1.0, color.gamma_multiply(0.6)),
        );
        match schedule.randomness > 0.0 {
            true => {
                painter.extend(Shape::dashed_line_with_offset(&ends, stroke, &[7.0, 2.0, 4.0], &[2.0, 5.0, 3.0], 0.0))
            }
            false => _ = painter.line_segment(ends, stroke),
        }
    }
    painter.text(
        lane.right_bottom() - vec2(5.0, 1.0),
        Align2::RIGHT_BOTTOM,
        summary(schedule),
        FontId::proportional(10.5),
        theme::DIM,
    );
    if schedule.warmup_seconds > 0.0 {
        paint_warmup_mark(painter, lane, x(schedule.warmup_seconds), color);
    }
    let period = schedule.loop_duration.filter(|period| (last - first) / period < MAX_REPEATS);
    // This yields each repeat, from the left of the view up to `last`, of something that first happens at `time`.
    let repeats = |time: f64, last: f64| {
        let from = period.map_or(time, |period| time + ((first - time) / period).ceil().max(0.0) * period);
        std::iter::successors(Some(from), move |time| Some(time + period?))
            .take_while(move |time| *time <= last)
            .take(MAX_REPEATS as usize)
    };
    for start in period.into_iter().flat_map(|period| repeats(period, last)) {
        painter.extend(Shape::dashed_line(
            &[pos2(x(start), lane.top()), pos2(x(start), lane.bottom())],
            Stroke::new(1.0, theme::FAINT),
            2.0,
            2.0,
        ));
    }
    let mut flags = Vec::new();
    for (index, scheduled) in schedule.bursts.iter().enumerate().take(64) {
        let spread = scheduled.spread_seconds;
        // Repeats are listed by their ends, so that a window which has begun left of the view is drawn too.
        let ends = repeats(scheduled.time + spread, last + spread);
        for start in ends.map(|end| end - spread).filter(|start| start + spread >= schedule.warmup_seconds) {
            if spread > 0.0 {
                let window =
                    Rect::from_x_y_ranges(x(start.max(schedule.warmup_seconds))..=x(start + spread), lane.y_range());
                painter.rect_filled(window, 0.0, color.gamma_multiply(0.14));
                painter.hline(window.x_range(), lane.top() + 0.5, Stroke::new(1.0, color.gamma_multiply(0.7)));
            }
            if start >= schedule.warmup_seconds {
                if spread > 0.0 || x(start) > scale.x(exact_end.into()) {
                    paint_flag(painter, lane, x(start), color.gamma_multiply(0.45));
                }
                flags.push((index, x(start)));
            }
        }
    }
    flags
}

/// Describes what the lane's marks cannot show exactly, such as `40 a second, 50% uneven, 2 s warm-up`.
fn summary(schedule: &Schedule) -> String {
    let parts = [
        (schedule.rate > 0.0).then(|| format!("{} a second", schedule.rate)),
        (schedule.randomness > 0.0).then(|| format!("{:.0}% uneven", schedule.randomness * 100.0)),
        (schedule.warmup_seconds > 0.0).then(|| format!("{} s warm-up", schedule.warmup_seconds)),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

/// Paints a fast-forward sign at `x`, where a play cycle starts after its warm-up.
fn paint_warmup_mark(painter: &Painter, lane: Rect, x: f32, color: Color32) {
    let y = lane.bottom() - 6.0;
    for left in [x + 2.0, x + 7.0] {
        let corners = vec![pos2(left, y - 3.5), pos2(left + 5.0, y), pos2(left, y + 3.5)];
        painter.add(Shape::convex_polygon(corners, color, Stroke::NONE));
    }
}
