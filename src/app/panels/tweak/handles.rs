//! The handles that are dragged on ranges, curves and gradients, and the painting that those widgets share.

use egui::{Color32, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, pos2, vec2};

use crate::app::{
    theme,
    widgets::{color, mesh, numbers},
};

/// Makes a small area around `center` draggable. Screen readers and tests find it as "`label` key `number`".
pub fn handle(ui: &Ui, label: &str, number: usize, center: Pos2) -> Response {
    let rect = Rect::from_center_size(center, vec2(15.0, 17.0));
    let response = ui.interact(rect, ui.scope_id().with((label, number)), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{label} key {number}")));
    response.on_hover_cursor(egui::CursorIcon::Grab)
}

pub fn dragged_to(response: &Response) -> Option<Pos2> {
    response.interact_pointer_pos().filter(|_| response.dragged())
}

pub fn paint_dot(ui: &Ui, response: &Response, is_selected: bool) {
    let is_highlighted = response.hovered() || response.dragged();
    ui.painter().circle(
        response.rect.center(),
        if is_highlighted { 5.5 } else { 4.0 },
        if is_selected { Color32::WHITE } else { theme::BAR },
        Stroke::new(1.6, if is_highlighted || is_selected { Color32::WHITE } else { theme::EMBER }),
    );
}

/// Rounds a value to the step that suits a widget whose values reach `span`.
pub fn rounded(value: f64, span: f64) -> f64 {
    let step = numbers::step_for(span);
    (value / step).round() * step
}

pub fn x_at(rect: Rect, time: f64) -> f32 {
    rect.left() + rect.width() * time.clamp(0.0, 1.0) as f32
}

/// Returns the time from 0 to 1 that `x` stands for, in hundredths.
pub fn time_at(rect: Rect, x: f32) -> f64 {
    (f64::from((x - rect.left()) / rect.width() * 100.0).round() / 100.0).clamp(0.0, 1.0)
}

/// Keeps a new time for the key at `index` between the times of its neighbours.
pub fn between_neighbours(time: f64, times: &[f64], index: usize) -> f64 {
    time.max(times.get(index.wrapping_sub(1)).copied().unwrap_or(0.0)).min(times.get(index + 1).copied().unwrap_or(1.0))
}

/// Paints a gradient over a chequerboard, and along its top the same colours without their opacity, so that faint ones
/// show. Each key is a time and its three or four linear channels.
pub fn paint_gradient(ui: &Ui, rect: Rect, keys: &[(f64, Vec<f64>)]) {
    const STEPS: u32 = 8;
    egui::color_picker::show_color_at(ui.painter(), Color32::TRANSPARENT, rect);
    ui.painter().rect_filled(rect, 0.0, Color32::from_black_alpha(185));
    let between = keys.windows(2).flat_map(|pair| {
        (0..=STEPS).map(move |step| {
            let ((from_time, from), (to_time, to), share) = (&pair[0], &pair[1], f64::from(step) / f64::from(STEPS));
            let mixed = from.iter().zip(to).map(|(from, to)| egui::lerp(*from..=*to, share));
            (egui::lerp(*from_time..=*to_time, share), mixed.collect())
        })
    });
    let held = |time: f64, key: Option<&(f64, Vec<f64>)>| key.map(|(_, channels)| (time, channels.clone()));
    let stops = held(0.0, keys.first()).into_iter().chain(between).chain(held(1.0, keys.last()));
    let (upper, lower) = rect.split_top_bottom_at_fraction(0.4);
    for (band, channel_count) in [(upper, 3), (lower, 4)] {
        let vertex_pairs = stops.clone().map(|(time, mut channels)| {
            channels.truncate(channel_count);
            [band.top(), band.bottom()].map(|y| (pos2(x_at(rect, time), y), color::display_color(&channels)))
        });
        mesh::paint_strip(ui.painter(), vertex_pairs);
    }
}

/// Paints the marker of a gradient's key in its colour.
pub fn paint_marker(ui: &Ui, response: &Response, channels: &[f64], is_selected: bool) {
    let corners = [vec2(0.0, -9.0), vec2(6.5, -3.0), vec2(6.5, 7.0), vec2(-6.5, 7.0), vec2(-6.5, -3.0)];
    let outline = Stroke::new(1.2, if response.hovered() || is_selected { Color32::WHITE } else { theme::DIM });
    let corners = corners.map(|corner| response.rect.center() + corner);
    ui.painter().add(Shape::convex_polygon(corners.to_vec(), color::display_color(&channels[..3]), outline));
}
