//! Draws a track for each emitter, with its rate, bursts, loops, warm-up, particle count and overflows.

use egui::{Align2, Color32, FontId, Painter, Rect, Shape, Stroke, Ui, pos2, vec2};

use super::{
    row::{ROW_HEIGHT, row_lane},
    scale::Scale,
};
use crate::{
    app::{
        panels::{PanelContext, Selection},
        theme,
        widgets::{mesh, with_commas},
    },
    effect::source::Schedule,
    live::Playback,
    session::History,
};

/// A loop's repeats are not drawn if more than this many are in view.
const MAX_REPEATS: f64 = 200.0;

/// The bursts of this many ticks after the playhead are drawn on their exact ticks.
const MAX_LOOK_AHEAD: u32 = 600;

pub fn ui(ui: &mut Ui, scale: Scale, cx: &mut PanelContext<'_>, playback: &Playback) {
    let (runtime, status) = (&playback.runtime, cx.status);
    let history = &*status.timeline.history;
    let compiled = runtime.compiled_scene();
    let effects = compiled.effects.iter().enumerate();
    let tracks: Vec<_> =
        effects.flat_map(|(effect, cooked)| (0..cooked.emitters.len()).map(move |emitter| (effect, emitter))).collect();
    let height = (ui.available_height() / tracks.len() as f32).clamp(ROW_HEIGHT - 2.0, ROW_HEIGHT * 2.0);
    ui.spacing_mut().item_spacing.y = 0.0;
    let area =
        egui::ScrollArea::vertical().auto_shrink(false).scroll_source(egui::scroll_area::ScrollSource::MOUSE_WHEEL);
    area.show_rows(ui, height, tracks.len(), |ui, shown| {
        for track in shown {
            let ((effect, index), (_, row)) = (tracks[track], ui.allocate_space(vec2(ui.available_width(), height)));
            let (source, color) = (&compiled.effects[effect].emitters[index].source, theme::emitter_color(index));
            let name = if compiled.effects.len() == 1 {
                source.id.clone()
            } else {
                format!("{} / {}", compiled.effects[effect].name, source.id)
            };
            let lane = row_lane(ui, row, scale, &name, color).shrink2(vec2(0.0, 1.5));
            let painter = ui.painter_at(lane);
            let peak = live_count(&painter, lane, scale, history, track, color);
            if peak > 0 {
                let text = painter.layout_no_wrap(
                    format!("peak {}", with_commas(peak)),
                    FontId::proportional(10.5),
                    theme::TEXT,
                );
                // Most bursts are at time 0, so the label is moved right to stay clear of their flags.
                let corner = lane.left_top() + vec2(lane.width() * 0.02 + 18.0, 1.0);
                painter.rect_filled(
                    Rect::from_min_size(corner, text.size()).expand2(vec2(3.0, 0.0)),
                    3.0,
                    theme::BAR.gamma_multiply(0.8),
                );
                painter.galley(corner, text, theme::TEXT);
            }
            for (tick, _) in history
                .bursts
                .range((*scale.ticks().start(), 0)..=(*scale.ticks().end(), usize::MAX))
                .filter(|(_, burst_track)| *burst_track == track)
            {
                burst(&painter, lane, scale.x(f64::from(*tick)), color);
            }
            // Future bursts are predicted from the selected player's clock, or else from the effect's first player.
            let player = Some(cx.selection.player)
                .filter(|player| compiled.player_effects[*player] == effect)
                .or_else(|| compiled.player_effects.iter().position(|played| *played == effect));
            if let Some((number, player)) = player.map(|number| (number, &runtime.players()[number])) {
                let seconds_per_tick = if player.delta > 0.0 { player.delta } else { 1.0 / runtime.rate().hz() };
                let state = &player.emitters[index];
                let clock = Clock {
                    now: runtime.ticks_run().into(),
                    elapsed: if state.last_commit.is_some() { state.elapsed() } else { source.schedule.warmup_seconds },
                    seconds_per_tick,
                };
                // Nearby bursts are found by running the schedule, because its arithmetic decides their exact ticks.
                let exact_end =
                    scale.ticks().end().saturating_add(1).min(runtime.ticks_run().saturating_add(MAX_LOOK_AHEAD));
                if !source.schedule.bursts.is_empty() {
                    for tick in runtime.coming_bursts(number, index, exact_end) {
                        burst(&painter, lane, scale.x(tick.into()), color.gamma_multiply(0.45));
                    }
                }
                let flags = schedule(&painter, lane, scale, &source.schedule, clock, exact_end, color);
                let seconds_per_point = scale.span * seconds_per_tick / f64::from(scale.rect.width());
                super::bursts::ui(ui, lane, &flags, seconds_per_point, cx, Selection::of_emitter(number, index));
            }
        }
    });
}

/// An emitter's clock at the playhead.
#[derive(Clone, Copy)]
struct Clock {
    now: f64,
    elapsed: f64,
    seconds_per_tick: f64,
}

fn burst(painter: &Painter, lane: Rect, x: f32, color: Color32) {
    painter.vline(x, lane.y_range(), Stroke::new(1.0, color));
    painter.add(Shape::convex_polygon(
        vec![pos2(x, lane.top()), pos2(x + 6.0, lane.top() + 3.0), pos2(x, lane.top() + 6.0)],
        color,
        Stroke::NONE,
    ));
}

/// Paints an emitter's schedule, and returns the index and the screen x of each visible burst. The flags of
/// the bursts that fire all at once before the tick `exact_end` are left to the caller.
fn schedule(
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
        warmup_mark(painter, lane, x(schedule.warmup_seconds), color);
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
                    burst(painter, lane, x(start), color.gamma_multiply(0.45));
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
fn warmup_mark(painter: &Painter, lane: Rect, x: f32, color: Color32) {
    let y = lane.bottom() - 6.0;
    for left in [x + 2.0, x + 7.0] {
        let corners = vec![pos2(left, y - 3.5), pos2(left + 5.0, y), pos2(left, y + 3.5)];
        painter.add(Shape::convex_polygon(corners, color, Stroke::NONE));
    }
}

/// Paints the number of living particles over time, and returns the highest number in view.
fn live_count(painter: &Painter, lane: Rect, scale: Scale, history: &History, track: usize, color: Color32) -> u64 {
    let ticks = scale.ticks();
    let first = history.levels.range(..*ticks.start()).next_back().map_or(0, |(tick, _)| *tick);
    let last = history.levels.range(*ticks.end()..).next().map_or(u32::MAX, |(tick, _)| *tick);
    let levels: Vec<_> = history
        .levels
        .range(first..=last)
        .filter_map(|(tick, levels)| Some((scale.x(f64::from(*tick)), *levels.get(track)?)))
        .collect();
    let peak = levels.iter().map(|(_, level)| level.alive).max().unwrap_or(0);
    let points: Vec<_> = levels
        .iter()
        .map(|(x, level)| pos2(*x, lane.bottom() - (lane.height() - 1.0) * level.alive as f32 / peak.max(1) as f32))
        .collect();

    mesh::paint_area(painter, points, lane.bottom(), Stroke::new(1.0, color));
    for pair in levels.windows(2).filter(|pair| pair[1].1.dropped > pair[0].1.dropped) {
        painter.rect_filled(
            Rect::from_x_y_ranges(pair[0].0..=pair[1].0.max(pair[0].0 + 2.0), lane.top()..=lane.top() + 3.5),
            0.0,
            theme::WARNING,
        );
    }
    peak
}
