//! The timeline's rows that show which clip each animated model plays.

use egui::{Align2, FontId, Rect, Sense, Stroke, Ui, UiBuilder, pos2, vec2};
use egui_material_icons::icons::ICON_ADD;

use super::{
    row::{ROW_HEIGHT, row_lane},
    scale::Scale,
};
use crate::{
    app::{
        panels::{
            PanelContext, Request, Selection,
            models::{clip_at_playhead_menu, clip_changes, shown_models},
        },
        theme, widgets,
    },
    live::Playback,
    project::PlacedModel,
};

/// At most this many models get a row, so that the emitters keep their room. The selected model is always one of them.
const MAX_ROWS: usize = 3;
/// The rounds of a loop are marked only if they are at least this many points long.
const MIN_ROUND_WIDTH: f32 = 6.0;

/// The ticks from `start` up to the next change, in which a model plays one clip.
struct ClipSpan<'a> {
    start: u32,
    clip: Option<&'a str>,
    loops: bool,
    speed: f64,
}

/// Draws the rows at the top of `area`, and returns what is left of it.
pub fn ui(ui: &mut Ui, mut area: Rect, scale: Scale, cx: &mut PanelContext<'_>, playback: &Playback) -> Rect {
    let own_models = playback.runtime.compiled_scene().scene.models.len();
    let is_selected = |index: usize| cx.selection.model == Some(index);
    let mut animated: Vec<_> = shown_models(playback)
        .filter(|(_, placed)| !placed.model.clips.is_empty())
        .filter(|(index, placed)| {
            *index < own_models || is_selected(*index) || clip_changes(playback, &placed.source.id).next().is_some()
        })
        .collect();
    animated.sort_by_key(|(index, _)| !is_selected(*index));
    animated.truncate(MAX_ROWS);
    animated.sort_by_key(|(index, _)| *index);
    for (index, placed) in animated {
        let row;
        (row, area) = area.split_top_bottom_at_y(area.top() + ROW_HEIGHT);
        let lane = row_lane(ui, row, scale, &placed.source.id, theme::COOL);
        let (name, button) = row.with_max_x(lane.left()).split_left_right_at_x(lane.left() - ROW_HEIGHT - 2.0);
        if ui.interact(name, ui.scope_id().with(("model", index)), Sense::click()).clicked() {
            cx.requests.push(Request::Select(Selection::of_model(index)));
        }
        if cx.repro().is_none() {
            ui.painter().rect_filled(button, 0.0, theme::PANEL);
            let mut ui = ui.new_child(UiBuilder::new().max_rect(button).id_salt(("clip", index)));
            let label = format!("Change the clip of {}", placed.source.id);
            clip_at_playhead_menu(widgets::icon_button(&mut ui, ICON_ADD, &label, None, ROW_HEIGHT), cx, placed);
        }
        paint_spans(ui, lane.shrink2(vec2(0.0, 2.0)), scale, playback, placed);
    }
    area
}

fn paint_spans(ui: &Ui, lane: Rect, scale: Scale, playback: &Playback, placed: &PlacedModel) {
    let source = &placed.source;
    let first = ClipSpan {
        start: 0,
        clip: source.animation.as_ref().map(|clip| &*clip.name),
        loops: source.loops,
        speed: source.speed,
    };
    let changes = clip_changes(playback, &source.id).map(|(start, change)| ClipSpan {
        start,
        clip: change.clip.as_deref(),
        loops: change.loops.unwrap_or(source.loops),
        speed: change.speed.unwrap_or(source.speed),
    });
    let spans: Vec<_> = std::iter::once(first).chain(changes).collect();
    let ends = spans.iter().skip(1).map(|next| next.start).chain([u32::MAX]);
    for (span, end) in spans.iter().zip(ends) {
        let Some(clip) = span.clip.and_then(|name| placed.model.find_clip(name)) else { continue };
        let clip = &placed.model.clips[clip];
        let band = scale.band(span.start..end).intersect(lane);
        if !band.is_positive() {
            continue;
        }
        let painter = ui.painter_at(band);
        let (start, round) =
            (f64::from(span.start), f64::from(clip.duration) * playback.runtime.rate().hz() / span.speed);
        // A clip that does not loop holds its last pose, which the fainter band stands for.
        let playing = if span.loops { band } else { band.with_max_x(scale.x(start + round).min(band.right())) };
        painter.rect_filled(band, 3.0, theme::COOL.gamma_multiply(0.08));
        painter.rect_filled(playing, 3.0, theme::COOL.gamma_multiply(0.18));
        painter.vline(scale.x(start) + 1.0, band.y_range(), Stroke::new(2.0, theme::COOL));
        if span.loops && round.is_finite() && (round / scale.span) as f32 * lane.width() >= MIN_ROUND_WIDTH {
            let first_in_view = ((scale.start - start) / round).ceil().max(1.0) as u64;
            let seams = (first_in_view..).map(|count| scale.x(start + count as f64 * round));
            for x in seams.take_while(|x| *x < band.right()) {
                painter.vline(x, band.bottom() - 4.0..=band.bottom(), Stroke::new(1.0, theme::COOL));
            }
        }
        let corner = pos2(band.left() + 7.0, band.center().y);
        painter.text(corner, Align2::LEFT_CENTER, &clip.name, FontId::proportional(11.0), theme::TEXT);
    }
}
