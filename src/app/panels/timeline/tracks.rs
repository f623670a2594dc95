//! Draws a track for each emitter, with its rate, bursts, loops, warm-up, particle count and overflows.

use egui::{Align2, Color32, FontId, Painter, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::{
    row::{ROW_HEIGHT, paint_row_name},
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
            let lane = row.with_min_x(scale.rect.left()).shrink2(vec2(0.0, 1.5));
            let painter = ui.painter_at(lane);
            let peak = live_count(&painter, lane, scale, history, track, color);
            paint_name(ui, row.with_max_x(lane.left()), &name, color, peak);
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

/// Paints a track's name, and at the right of it the highest number of particles in view. There, neither covers the track.
fn paint_name(ui: &Ui, gutter: Rect, name: &str, color: Color32, peak: u64) {
    let mut room = gutter;
    if peak > 0 {
        let anchor = gutter.right_center() - vec2(6.0, 0.0);
        let count =
            ui.painter().text(anchor, Align2::RIGHT_CENTER, with_commas(peak), FontId::proportional(10.5), theme::DIM);
        ui.interact(count, ui.scope_id().with(name), Sense::hover())
            .on_hover_text("The most particles alive at once, in view.");
        room.set_right(count.left() - 2.0);
    }
    paint_row_name(ui, room, name, color);
}

/// Paints the number of living particles over time, and returns the highest number in view.
fn live_count(painter: &Painter, lane: Rect, scale: Scale, history: &History, track: usize, color: Color32) -> u64 {
    let ticks = scale.ticks();
    let first = history.levels.range(..*ticks.start()).next_back().map_or(0, |(tick, _)| *tick);
    let last = history.levels.range(*ticks.end()..).next().map_or(u32::MAX, |(tick, _)| *tick);
    let levels: Vec<_> =
        history.levels.range(first..=last).filter_map(|(tick, levels)| Some((*tick, *levels.get(track)?))).collect();
    let peak = levels.iter().map(|(_, level)| level.alive).max().unwrap_or(0);
    let x = |tick: u32| scale.x(tick.into());
    let point = |(tick, alive): (u32, u64)| {
        pos2(x(tick), lane.bottom() - (lane.height() - 1.0) * alive as f32 / peak.max(1) as f32)
    };
    let points = history.outline(track, first..=last).into_iter().map(point).collect();
    mesh::paint_area(painter, points, lane.bottom(), Stroke::new(1.0, color));
    for pair in levels.windows(2).filter(|pair| pair[1].1.dropped > pair[0].1.dropped) {
        painter.rect_filled(
            Rect::from_x_y_ranges(x(pair[0].0)..=x(pair[1].0).max(x(pair[0].0) + 2.0), lane.top()..=lane.top() + 3.5),
            0.0,
            theme::WARNING,
        );
    }
    peak
}
