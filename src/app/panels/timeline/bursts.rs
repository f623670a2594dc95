//! Lets the pointer drag a burst to another time.

use egui::{CursorIcon, Rect, Sense, Stroke, Ui, vec2};

use crate::{
    app::{
        panels::{PanelContext, Selection},
        theme,
    },
    edit::json,
    live::Command,
};

/// The state of a burst when its drag began.
#[derive(Clone, Copy)]
struct BurstDrag {
    burst: usize,
    seconds: f64,
    x: f32,
}

/// Handles dragging in the lane of `emitter`. `flags` holds the index and the screen x of each visible burst.
pub fn ui(
    ui: &Ui,
    lane: Rect,
    flags: &[(usize, f32)],
    seconds_per_point: f64,
    cx: &mut PanelContext<'_>,
    emitter: Selection,
) {
    let id = ui.scope_id().with(emitter);
    let (pressed, pointer) = ui.input(|input| (input.pointer.press_origin(), input.pointer.latest_pos()));
    let held = ui.data_mut(|data| data.get_temp::<BurstDrag>(id).inspect(|_| data.remove::<BurstDrag>(id)));
    let Some(target) = pressed.or(pointer).filter(|target| lane.contains(*target)) else { return };
    let Some((effect, emitter_index)) = emitter.effect(cx.status, &cx.documents).zip(emitter.emitter) else { return };
    let address = |burst: usize| effect.below(format_args!("emitters/{emitter_index}/schedule/bursts/{burst}"));
    // Shift-dragging marks a loop range and the middle button pans, so neither may grab a burst.
    let is_free =
        ui.input(|input| !input.modifiers.shift && !input.pointer.middle_down() && !input.pointer.secondary_down());
    let near = flags.iter().filter(|(_, x)| is_free && (-4.0..8.0).contains(&(target.x - x)));
    let nearest = near.min_by(|a, b| (target.x - a.1).abs().total_cmp(&(target.x - b.1).abs()));
    let take = || {
        let &(burst, x) = nearest?;
        Some(BurstDrag { burst, seconds: cx.documents.value(&address(burst))?["time"].as_f64()?, x })
    };
    let Some(held @ BurstDrag { burst, seconds, x }) = held.or_else(take) else { return };
    let response = ui.interact(Rect::from_center_size(target, vec2(24.0, lane.height())), id, Sense::DRAG);
    let moved = pointer.filter(|_| response.dragged()).map_or(0.0, |pointer| pointer.x - target.x);
    let dragged_to = ((seconds + f64::from(moved) * seconds_per_point).max(0.0) * 100.0).round() / 100.0;
    let new_time = if moved == 0.0 { seconds } else { dragged_to };
    let shown = x + ((new_time - seconds) / seconds_per_point) as f32;
    ui.painter().vline(shown, lane.y_range(), Stroke::new(2.0, egui::Color32::WHITE));
    ui.painter().text(
        egui::pos2(shown + 8.0, lane.center().y),
        egui::Align2::LEFT_CENTER,
        format!("{new_time} s"),
        egui::FontId::proportional(11.0),
        theme::TEXT,
    );
    if response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal).dragged() {
        ui.data_mut(|data| data.insert_temp(id, held));
        // Pause, because the lane scrolls during playback and would take the burst from under the pointer.
        if cx.status.is_playing {
            cx.send(Command::Play(false));
        }
        if cx.documents.value(&address(burst)).is_some_and(|burst| burst["time"].as_f64() != Some(new_time)) {
            cx.modify("Move a burst", &address(burst), |burst| burst["time"] = json::number(new_time));
        }
    }
}
