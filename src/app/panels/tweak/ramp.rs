//! Widgets with several handles: a curve, a gradient, and the two ends of a range.

use egui::{Color32, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, pos2, vec2};

use crate::{
    app::{
        theme,
        widgets::{color, mesh, numbers},
    },
    edit::{Key, LiteralEdit, RampNumber},
};

fn handle(ui: &Ui, label: &str, number: usize, center: Pos2) -> Response {
    let response = ui.interact(
        Rect::from_center_size(center, vec2(15.0, 17.0)),
        ui.scope_id().with(number),
        Sense::click_and_drag(),
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{label} key {number}")));
    response.on_hover_cursor(egui::CursorIcon::Grab)
}

fn dragged_to(response: &Response) -> Option<Pos2> {
    response.interact_pointer_pos().filter(|_| response.dragged())
}

fn dot(ui: &Ui, response: &Response) {
    let is_highlighted = response.hovered() || response.dragged();
    ui.painter().circle(
        response.rect.center(),
        if is_highlighted { 5.5 } else { 4.0 },
        theme::BAR,
        Stroke::new(1.6, if is_highlighted { Color32::WHITE } else { theme::EMBER }),
    );
}

/// Returns the time for a key that is dragged to `x`, clamped between the times of its neighbours.
fn time_at(rect: Rect, keys: &[Key], index: usize, x: f32) -> f64 {
    let [earliest, latest] = [(index.wrapping_sub(1), 0.0), (index + 1, 1.0)]
        .map(|(index, end)| keys.get(index).map_or(end, |key: &Key| key.time.get()));
    (f64::from((x - rect.left()) / rect.width() * 100.0).round() / 100.0).max(earliest).min(latest)
}

fn x_of(rect: Rect, key: &Key) -> f32 {
    rect.left() + rect.width() * key.time.get().clamp(0.0, 1.0) as f32
}

fn rounded(value: f64, span: f64) -> f64 {
    (value / numbers::step_for(span)).round() * numbers::step_for(span)
}

pub fn curve_ui(ui: &mut Ui, label: &str, keys: &[Key]) -> Vec<LiteralEdit> {
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), 50.0));
    let (rect, values) = (whole.shrink(7.0), keys.iter().map(|key| key.value[0].get()).collect::<Vec<_>>());
    let is_fixed = keys.iter().all(|key| matches!(key.value[0], RampNumber::Fixed(_)));
    let [low, high] = if is_fixed { [0.0, 1.0] } else { numbers::auto_range(ui, &values).map(|end| end * 0.7) };
    let y_of = |value: f64| rect.bottom() - rect.height() * ((value - low) / (high - low)).clamp(0.0, 1.0) as f32;
    let points: Vec<_> = keys.iter().zip(&values).map(|(key, value)| pos2(x_of(rect, key), y_of(*value))).collect();
    ui.painter().rect_filled(whole, 5.0, theme::BAR);
    mesh::paint_area(ui.painter(), points.clone(), y_of(0.0), Stroke::new(1.5, theme::EMBER));
    let mut edits = Vec::new();
    for (index, key) in
        keys.iter().enumerate().filter(|(_, key)| key.time.edit_to(0.0).or(key.value[0].edit_to(0.0)).is_some())
    {
        let response = handle(ui, label, index, points[index]);
        dot(ui, &response);
        if let Some(pointer) = dragged_to(&response) {
            let value = low + (high - low) * f64::from((rect.bottom() - pointer.y) / rect.height());
            edits.extend(key.time.edit_to(time_at(rect, keys, index, pointer.x)));
            edits.extend(key.value[0].edit_to(rounded(value.max(low), high)));
        }
        let text = format!("{} at {:.0}%", values[index] as f32, key.time.get() * 100.0);
        if response.dragged() || response.hovered() {
            ui.painter().text(
                whole.right_top() + vec2(-6.0, 3.0),
                egui::Align2::RIGHT_TOP,
                text,
                egui::FontId::proportional(11.0),
                theme::TEXT,
            );
        }
    }
    edits
}

pub fn gradient_ui(ui: &mut Ui, label: &str, keys: &[Key]) -> Vec<LiteralEdit> {
    const STEPS: u32 = 8;
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), 40.0));
    let rect = whole.shrink2(vec2(7.0, 0.0)).with_max_y(whole.top() + 22.0);
    let channels = |key: &Key| key.value.iter().map(RampNumber::get).collect::<Vec<_>>();
    egui::color_picker::show_color_at(ui.painter(), Color32::TRANSPARENT, rect);
    ui.painter().rect_filled(rect, 0.0, Color32::from_black_alpha(185));
    let steps = keys.windows(2).flat_map(|pair| (0..=STEPS).map(move |step| (pair, step as f32 / STEPS as f32)));
    let vertex_pairs = steps.map(|(pair, share)| {
        let mixed: Vec<_> = channels(&pair[0])
            .iter()
            .zip(channels(&pair[1]))
            .map(|(from, to)| egui::lerp(*from..=to, f64::from(share)))
            .collect();
        let x = egui::lerp(x_of(rect, &pair[0])..=x_of(rect, &pair[1]), share);
        [rect.top(), rect.bottom()].map(|y| (pos2(x, y), color::display_color(&mixed)))
    });
    mesh::paint_strip(ui.painter(), vertex_pairs);
    let mut edits = Vec::new();
    for (index, key) in keys.iter().enumerate() {
        let (center, mut values) = (pos2(x_of(rect, key), rect.bottom() + 9.0), channels(key));
        let response = handle(ui, label, index, center);
        let corners = [vec2(0.0, -9.0), vec2(6.5, -3.0), vec2(6.5, 7.0), vec2(-6.5, 7.0), vec2(-6.5, -3.0)]
            .map(|corner| center + corner);
        let outline = Stroke::new(1.2, if response.hovered() { Color32::WHITE } else { theme::DIM });
        ui.painter().add(Shape::convex_polygon(corners.to_vec(), color::display_color(&values[..3]), outline));
        edits.extend(dragged_to(&response).and_then(|pointer| key.time.edit_to(time_at(rect, keys, index, pointer.x))));
        if color::popup_ui(&response, &mut values) {
            edits.extend(key.value.iter().zip(values).filter_map(|(slot, value)| slot.edit_to(value)));
        }
    }
    edits
}

/// Draws a slider with a handle for each end of a range. Returns true if either has changed.
pub fn between_ui(ui: &mut Ui, label: &str, ends: &mut [f64]) -> bool {
    let [low, high] = numbers::auto_range(ui, ends);
    let (_, whole) = ui.allocate_space(vec2((ui.available_width() - 104.0).max(30.0), 20.0));
    let rail = Rect::from_center_size(whole.center(), vec2(whole.width() - 12.0, 4.0));
    let x_of = |value: f64| rail.left() + rail.width() * ((value - low) / (high - low)).clamp(0.0, 1.0) as f32;
    ui.painter().rect_filled(rail.expand2(vec2(6.0, 0.0)), 2.0, theme::RAISED);
    ui.painter().rect_filled(
        Rect::from_two_pos(pos2(x_of(ends[0]), rail.top()), pos2(x_of(ends[1]), rail.bottom())),
        2.0,
        theme::EMBER.gamma_multiply(0.5),
    );
    let mut has_changed = false;
    for (index, end) in ends.iter_mut().enumerate() {
        let response = handle(ui, label, index, pos2(x_of(*end), rail.center().y));
        dot(ui, &response);
        if let Some(pointer) = dragged_to(&response) {
            let share = f64::from(((pointer.x - rail.left()) / rail.width()).clamp(0.0, 1.0));
            *end = rounded(low + (high - low) * share, high);
            has_changed = true;
        }
    }
    has_changed | numbers::vector_ui(ui, ends, &["At random, from", "At random, up to"])
}
