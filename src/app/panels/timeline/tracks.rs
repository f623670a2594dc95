//! Draws a track for each emitter, with its rate, bursts, loops, warm-up, particle count and overflows.

use egui::{Color32, FontId, Painter, Rect, Stroke, Ui, pos2, vec2};

use super::{
    row::{ROW_HEIGHT, row_lane},
    scale::Scale,
    schedule::{self, Clock, paint_flag},
};
use crate::{
    app::{
        panels::{PanelContext, Selection},
        theme,
        widgets::{mesh, with_commas},
    },
    live::Playback,
    session::History,
};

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
                paint_flag(&painter, lane, scale.x(f64::from(*tick)), color);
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
                        paint_flag(&painter, lane, scale.x(tick.into()), color.gamma_multiply(0.45));
                    }
                }
                let flags = schedule::paint(&painter, lane, scale, &source.schedule, clock, exact_end, color);
                let seconds_per_point = scale.span * seconds_per_tick / f64::from(scale.rect.width());
                super::bursts::ui(ui, lane, &flags, seconds_per_point, cx, Selection::of_emitter(number, index));
            }
        }
    });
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
