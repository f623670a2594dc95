//! The editor of a curve: a click adds a key, a drag moves one, and the selected key has handles for its tangents.

use std::mem::discriminant;

use egui::{Align2, ComboBox, FontId, Pos2, Rect, Stroke, Ui, pos2, vec2};

use super::{
    handles::{self, between_neighbours, dragged_to, handle, time_at, x_at},
    key_selection::{KeySelection, gallery_ui},
    sliders::NumberStyle,
};
use crate::{
    app::{
        theme,
        widgets::{self, mesh},
    },
    edit::stack::{CURVE_SHAPES, CurveKey, Tangent, curve_at},
};

const HEIGHT: f32 = 72.0;
/// The distance from a key to the handles of its tangents, in points.
const TANGENT_LENGTH: f32 = 26.0;
/// The curve is drawn as this many straight pieces, with a further corner at each key.
const PIECES: u32 = 64;

/// Maps times and values to the screen.
struct Plot {
    rect: Rect,
    low: f64,
    high: f64,
}

impl Plot {
    /// Makes room for all keys. The scale is kept during a drag, and afterwards for as long as it suits the keys.
    fn around(ui: &Ui, rect: Rect, keys: &[CurveKey]) -> Self {
        let least = keys.iter().fold(0.0, |least, key| key.value.min(least));
        let greatest = keys.iter().fold(0.0, |greatest, key| key.value.max(greatest));
        let is_held = ui.input(|input| input.pointer.any_down());
        let suits =
            |[low, high]: &[f64; 2]| *low <= least && greatest <= *high && high - low < 3.0 * (greatest - least);
        let id = ui.scope_id().with("scale");
        let [low, high] =
            ui.data(|data| data.get_temp(id)).filter(|scale| is_held || suits(scale)).unwrap_or_else(|| {
                let with_room = |end: f64| format!("{:.1e}", end * 1.2).parse().unwrap_or(end);
                if greatest - least < 1e-9 { [0.0, 1.0] } else { [with_room(least), with_room(greatest)] }
            });
        ui.data_mut(|data| data.insert_temp(id, [low, high]));
        Self { rect, low, high }
    }

    fn point(&self, time: f64, value: f64) -> Pos2 {
        let share = ((value - self.low) / (self.high - self.low)).clamp(-0.1, 1.1);
        pos2(x_at(self.rect, time), self.rect.bottom() - self.rect.height() * share as f32)
    }

    fn value_at(&self, y: f32) -> f64 {
        let span = self.high - self.low;
        handles::rounded(self.low + span * f64::from((self.rect.bottom() - y) / self.rect.height()), span * 2.0)
    }

    /// The slope of a line that rises on the screen by as much as it runs.
    fn diagonal_slope(&self) -> f64 {
        (self.high - self.low) * f64::from(self.rect.aspect_ratio())
    }

    fn paint_curve(&self, ui: &Ui, keys: &[CurveKey]) {
        let even = (0..=PIECES).map(|piece| f64::from(piece) / f64::from(PIECES));
        let mut times: Vec<_> = even.chain(keys.iter().map(|key| key.time)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let points = times.into_iter().map(|time| self.point(time, curve_at(keys, time)));
        mesh::paint_area(ui.painter(), points.collect(), self.point(0.0, 0.0).y, Stroke::new(1.5, theme::EMBER));
    }
}

/// Draws the button that gives the curve a common shape, at the height that it has.
pub fn shapes_ui(ui: &mut Ui, label: &str, keys: &mut Vec<CurveKey>) {
    let paint =
        |ui: &Ui, rect, index: usize| Plot { rect, low: 0.0, high: 1.0 }.paint_curve(ui, CURVE_SHAPES[index].keys);
    if let Some(index) = gallery_ui(ui, "Shape", label, &CURVE_SHAPES.map(|shape| shape.name), paint) {
        let peak = keys.iter().map(|key| key.value).max_by(|a, b| a.abs().total_cmp(&b.abs()));
        let height = peak.filter(|peak| *peak != 0.0).unwrap_or(1.0);
        *keys = CURVE_SHAPES[index].keys.iter().map(|key| key.scaled(height)).collect();
    }
}

pub fn ui(ui: &mut Ui, style: NumberStyle<'_>, keys: &mut Vec<CurveKey>) {
    let (_, area) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
    let plot = Plot::around(ui, area.shrink(8.0), keys);
    let times_of = |keys: &[CurveKey]| keys.iter().map(|key| key.time).collect::<Vec<_>>();
    // An input that cannot be negative is not dragged below its range.
    let least = style.range.map(|[low, _]| low).filter(|low| *low >= 0.0).unwrap_or(f64::MIN);
    let mut selection = KeySelection::load(ui, keys.len());
    if let Some((index, time)) = selection.added_key(ui, style.label, area, plot.rect, &times_of(keys)) {
        let y = ui.ctx().pointer_interact_pos().unwrap_or_default().y;
        keys.insert(index, CurveKey::linear(time, plot.value_at(y).max(least)));
        // A key between smooth ones is smooth too.
        if keys.iter().skip(index.saturating_sub(1)).take(3).any(|key| key.tangent != Tangent::Linear) {
            keys[index].tangent = Tangent::Smooth { slope: slope_past(keys, index) };
        }
    }

    ui.painter().rect_filled(area, 5.0, theme::BAR);
    for quarter in [0.25, 0.5, 0.75] {
        ui.painter().vline(x_at(plot.rect, quarter), area.y_range(), Stroke::new(1.0, theme::PANEL));
    }
    ui.painter().hline(area.x_range(), plot.point(0.0, 0.0).y, Stroke::new(1.0, theme::RAISED));
    let top = widgets::short(style.shown(plot.high) as f32);
    ui.painter().text(
        area.right_top() + vec2(-5.0, 2.0),
        Align2::RIGHT_TOP,
        top,
        FontId::proportional(10.0),
        theme::FAINT,
    );
    plot.paint_curve(ui, keys);

    let times = times_of(keys);
    for (index, key) in keys.iter_mut().enumerate() {
        let response = handle(ui, style.label, index, plot.point(key.time, key.value));
        selection.watch(&response, index);
        if selection.index == Some(index) {
            tangent_handles_ui(ui, &plot, style.label, key);
        }
        handles::paint_dot(ui, &response, selection.index == Some(index));
        if let Some(pointer) = dragged_to(&response) {
            key.time = between_neighbours(time_at(plot.rect, pointer.x), &times, index);
            key.value = plot.value_at(pointer.y).max(least);
        }
    }
    if let Some(index) = selection.index {
        let slope = slope_past(keys, index);
        let CurveKey { time, value, tangent } = &mut keys[index];
        selection.row_ui(ui, &times, time, |ui| {
            ui.colored_label(theme::DIM, "is");
            style.field_ui(ui, "Key's value", value);
            tangent_kind_ui(ui, tangent, slope);
        });
    }
    selection.finish(ui, keys);
}

/// Returns the slope from the key before one to the key after it, which is level at a peak or a trough.
fn slope_past(keys: &[CurveKey], index: usize) -> f64 {
    let (before, key, after) = (keys[index.saturating_sub(1)], keys[index], keys[(index + 1).min(keys.len() - 1)]);
    let turns = (key.value - before.value) * (after.value - key.value) <= 0.0;
    if turns { 0.0 } else { rounded_slope((after.value - before.value) / (after.time - before.time).max(0.01)) }
}

fn rounded_slope(slope: f64) -> f64 {
    format!("{slope:.2e}").parse().unwrap_or(0.0)
}

fn tangent_kind_ui(ui: &mut Ui, tangent: &mut Tangent, natural_slope: f64) {
    let slope = tangent.slope_out().unwrap_or(natural_slope);
    let kinds = [
        ("Straight", Tangent::Linear),
        ("Smooth", Tangent::Smooth { slope }),
        ("Broken", Tangent::Broken { slope_in: slope, slope_out: slope }),
    ];
    let current = kinds.iter().position(|(_, kind)| discriminant(kind) == discriminant(tangent)).unwrap_or(0);
    let combo = ComboBox::from_id_salt("tangent").selected_text(kinds[current].0).width(ui.available_width() - 4.0);
    let shown = combo.show_ui(ui, |ui| {
        for (index, (name, kind)) in kinds.into_iter().enumerate() {
            if ui.selectable_label(index == current, name).clicked() && index != current {
                *tangent = kind;
            }
        }
    });
    shown.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "Key's tangents"));
}

/// Draws the handles with which the slopes of a key are dragged.
fn tangent_handles_ui(ui: &Ui, plot: &Plot, label: &str, key: &mut CurveKey) {
    let center = plot.point(key.time, key.value);
    let sides = [(-1.0, key.tangent.slope_in(), key.time > 0.0), (1.0, key.tangent.slope_out(), key.time < 1.0)];
    for (number, (side, slope, has_curve)) in sides.into_iter().enumerate() {
        let Some(slope) = slope.filter(|_| has_curve) else { continue };
        let end = center + vec2(1.0, (-slope / plot.diagonal_slope()) as f32).normalized() * (TANGENT_LENGTH * side);
        let response = handle(ui, &format!("{label} tangent"), number, end);
        ui.painter().line_segment([center, end], Stroke::new(1.0, theme::DIM));
        ui.painter().circle_filled(end, if response.hovered() { 4.0 } else { 3.0 }, theme::TEXT);
        let Some(pointer) = dragged_to(&response) else { continue };
        let offset = (pointer - center) * side;
        let dragged = rounded_slope(f64::from(-offset.y / offset.x.max(2.0)) * plot.diagonal_slope());
        match &mut key.tangent {
            Tangent::Broken { slope_in, .. } if side < 0.0 => *slope_in = dragged,
            Tangent::Broken { slope_out: slope, .. } | Tangent::Smooth { slope } => *slope = dragged,
            Tangent::Linear => {}
        }
    }
}
