//! The timeline's row of input markers. Recorded inputs can be deleted, and those from the scene's file cannot.

use egui::{Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::{row::row_lane, scale::Scale};
use crate::{
    app::{
        panels::{PanelContext, models::REST_POSE},
        theme,
        widgets::pluralized,
    },
    effect::source::{Action, Input, TimedInput},
    live::{Command, Playback},
};

/// Inputs closer than this many points share a marker.
const MIN_MARKER_GAP: f32 = 9.0;
const MAX_LISTED_INPUTS: usize = 8;

fn describe(timed: &TimedInput) -> String {
    let whose =
        if let Input::Player(Some(player), _) = timed.input { format!("player {player}: ") } else { String::new() };
    let what = match &timed.input {
        Input::Clip(change) => format!("{}: {}", change.model, change.clip.as_deref().unwrap_or(REST_POSE)),
        Input::Player(_, Action::Mask(id, runs)) => format!("{} {id}", if *runs { "unmute" } else { "mute" }),
        Input::Player(_, Action::Event(event)) => format!("event on {}", event.channel),
        Input::Player(_, Action::Set(values)) => {
            format!("set {}", Vec::from_iter(values.iter().map(|(name, _)| name.as_str())).join(", "))
        }
        input => match input.to_json_member() {
            (key @ ("camera" | "restart" | "replay" | "structuredInput"), _) => key.to_owned(),
            (key, value) => format!("{key} {value}"),
        },
    };
    format!("tick {}  {whose}{what}", timed.tick)
}

fn in_view(inputs: &[TimedInput], scale: Scale) -> &[TimedInput] {
    let ticks = scale.ticks();
    &inputs[inputs.partition_point(|timed| timed.tick < *ticks.start())
        ..inputs.partition_point(|timed| timed.tick <= *ticks.end())]
}

pub fn ui(ui: &Ui, row: Rect, scale: Scale, cx: &mut PanelContext<'_>, playback: &Playback) {
    let lane = row_lane(ui, row, scale, "inputs", theme::DIM);
    let (painter, status) = (ui.painter_at(lane), cx.status);
    let x = |timed: &TimedInput| scale.x(timed.tick.into());
    let sources =
        [(&playback.runtime.compiled_scene().scene.inputs[..], false), (status.timeline.inputs.entries(), true)];
    // Camera moves are numerous and matter least, so they are drawn first, as plain bars under the other markers.
    for ((inputs, is_recorded), is_camera) in
        [true, false].into_iter().flat_map(|is_camera| sources.map(|source| (source, is_camera)))
    {
        let chosen: Vec<_> = in_view(inputs, scale)
            .iter()
            .filter(|timed| matches!(timed.input, Input::Camera(_)) == is_camera)
            .collect();
        for group in chosen.chunk_by(|a, b| x(b) - x(a) < MIN_MARKER_GAP) {
            let (left, right, y) = (x(group[0]), x(group[group.len() - 1]), lane.center().y);
            let rect = Rect::from_x_y_ranges(left - 5.0..=right + 5.0, y - 7.0..=y + 7.0);
            let response = ui.interact(
                rect.intersect(lane),
                ui.scope_id().with((group[0].tick, is_recorded, is_camera)),
                Sense::click(),
            );
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, describe(group[0])));
            let color = match (response.hovered(), is_camera, is_recorded) {
                (true, ..) => egui::Color32::WHITE,
                (_, true, _) => theme::FAINT,
                (_, _, true) => theme::EMBER,
                _ => theme::COOL,
            };
            painter.rect_filled(Rect::from_x_y_ranges(left - 2.0..=right + 2.0, y - 2.0..=y + 2.0), 2.0, color);
            for end in [left, right].into_iter().filter(|_| !is_camera) {
                let corners = [vec2(0.0, -5.5), vec2(5.5, 0.0), vec2(0.0, 5.5), vec2(-5.5, 0.0)];
                painter.add(Shape::convex_polygon(
                    corners.map(|corner| pos2(end, y) + corner).to_vec(),
                    color,
                    Stroke::NONE,
                ));
            }
            if response.clicked() {
                cx.send(Command::Play(false));
                cx.send(Command::Seek(group[0].tick));
            }
            if is_recorded {
                response.context_menu(|ui| delete_ui(ui, cx, group));
            }
            response.on_hover_ui(|ui| {
                group.iter().take(MAX_LISTED_INPUTS).for_each(|timed| _ = ui.monospace(describe(timed)));
                let origin = if is_recorded { "Right-click to delete." } else { "From the scene's file." };
                ui.weak(format!("{}. {origin}", pluralized(group.len(), "input")));
            });
        }
    }
}

fn delete_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, group: &[&TimedInput]) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    for &timed in group.iter().take(MAX_LISTED_INPUTS) {
        if ui.button(format!("Delete {}", describe(timed))).clicked() {
            cx.send(Command::DeleteInputs(vec![timed.clone()]));
        }
    }
    if group.len() > 1 && ui.button(format!("Delete all {}", group.len())).clicked() {
        cx.send(Command::DeleteInputs(group.iter().copied().cloned().collect()));
    }
}
