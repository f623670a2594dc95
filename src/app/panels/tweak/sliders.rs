//! The sliders of the Tweak panel, for one number and for the two ends of a range.

use egui::{FontId, Rect, Slider, TextFormat, Ui, WidgetInfo, pos2, text::LayoutJob, vec2};

use super::handles::{self, dragged_to, handle};
use crate::app::{theme, widgets::numbers};

const FIELD_WIDTH: f32 = 46.0;

/// Whether a unit says that its numbers are written in radians. They are shown in degrees.
pub fn is_radians(unit: &str) -> bool {
    ["rad", "radians"].contains(&unit.split('/').next().unwrap_or_default())
}

/// Returns a row's label, followed by its unit in a fainter colour.
pub fn label_with_unit(label: &str, unit: &str) -> LayoutJob {
    let (numerator, rest) = unit.split_at(unit.find('/').unwrap_or(unit.len()));
    let unit = if is_radians(unit) || numerator == "degrees" { format!("°{rest}") } else { unit.to_owned() };
    let mut job = LayoutJob::simple_singleline(label.to_owned(), FontId::proportional(13.5), theme::TEXT);
    job.append(
        &unit,
        4.0,
        TextFormat { valign: egui::Align::Center, ..TextFormat::simple(FontId::proportional(11.0), theme::FAINT) },
    );
    job
}

/// How the numbers of one row are shown and dragged.
#[derive(Clone, Copy, Default)]
pub struct NumberStyle<'a> {
    pub label: &'a str,
    /// The ends of the slider. Without them, it makes room around the value.
    pub range: Option<[f64; 2]>,
    pub is_integer: bool,
    pub is_in_radians: bool,
    /// Gives the low end of the range more of the slider, as sizes and counts need.
    pub favours_small: bool,
}

/// Maps values to places on a slider's rail, from 0 to 1.
struct Rail {
    low: f64,
    high: f64,
    power: f64,
}

impl Rail {
    fn share_of(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0).powf(self.power.recip())
    }

    /// Returns the value at a place, rounded to the step that a pixel makes there.
    fn value_at(&self, share: f64) -> f64 {
        let share = share.clamp(0.0, 1.0);
        let exact = self.low + (self.high - self.low) * share.powf(self.power);
        handles::rounded(exact, self.rounding_span(share)).clamp(self.low, self.high)
    }

    /// Returns the span whose step the values at a place are rounded to.
    fn rounding_span(&self, share: f64) -> f64 {
        2.0 * (self.high - self.low) * share.max(0.1).powf(self.power - 1.0)
    }
}

impl NumberStyle<'_> {
    /// What a written number is multiplied by to be shown.
    fn factor(self) -> f64 {
        if self.is_in_radians { 1_f64.to_degrees() } else { 1.0 }
    }

    /// Returns a written number as it is shown.
    pub fn shown(self, value: f64) -> f64 {
        if self.is_in_radians { (value.to_degrees() * 10.0).round() / 10.0 } else { value }
    }

    /// Stores a number that the user has given, if it is another than the one that is shown.
    pub fn store(self, value: &mut f64, given: f64) {
        if given != self.shown(*value) && given.is_finite() {
            *value = if self.is_integer { given.round() } else { given / self.factor() };
        }
    }

    fn rail(self, ui: &Ui, shown: &[f64]) -> Rail {
        let range = self.range.map(|range| range.map(|end| self.shown(end))).filter(|[low, high]| low < high);
        let [low, high] = range.unwrap_or_else(|| numbers::auto_range(ui, shown));
        Rail { low, high, power: if self.favours_small { 2.5 } else { 1.0 } }
    }

    /// Draws a field in which a number is typed or dragged.
    pub fn field_ui(self, ui: &mut Ui, name: &str, value: &mut f64) {
        let mut shown = self.shown(*value);
        let span = self.range.filter(|_| !self.favours_small).map_or(shown.abs(), |[low, high]| self.shown(high - low));
        let speed = numbers::step_for(span).max(if self.is_integer { 0.1 } else { 0.0 });
        ui.spacing_mut().button_padding.x = 2.0;
        let response = ui.add_sized([FIELD_WIDTH, 20.0], numbers::field(&mut shown, speed));
        response.widget_info(|| WidgetInfo { label: Some(name.to_owned()), ..WidgetInfo::drag_value(true, shown) });
        if response.changed() {
            self.store(value, shown);
        }
    }

    /// Draws a slider that fills its row, and a field that also takes values beyond its ends.
    pub fn slider_ui(self, ui: &mut Ui, value: &mut f64) {
        let rail = self.rail(ui, &[self.shown(*value)]);
        let before = self.shown(*value);
        let mut share = rail.share_of(before);
        ui.spacing_mut().slider_width = (ui.available_width() - FIELD_WIDTH - ui.spacing().item_spacing.x).max(30.0);
        let response = ui.add(Slider::new(&mut share, 0.0..=1.0).smart_aim(false).show_value(false));
        response.widget_info(|| WidgetInfo::slider(true, self.shown(*value), self.label));
        if response.changed() {
            let mut given = rail.value_at(share);
            // An arrow key moves the handle by a pixel, which rounding may take back. It then moves by one step.
            if response.interact_pointer_pos().is_none() {
                let step = numbers::step_for(rail.rounding_span(share)).max(self.is_integer.into());
                if (given - before).abs() < step {
                    given = (before + step.copysign(share - rail.share_of(before))).clamp(rail.low, rail.high);
                }
            }
            self.store(value, given);
        }
        self.field_ui(ui, self.label, value);
    }

    /// Draws a slider with a handle and a field for each end of a range.
    pub fn between_ui(self, ui: &mut Ui, low: &mut f64, high: &mut f64) {
        let shown = [*low, *high].map(|end| self.shown(end));
        let rail = self.rail(ui, &shown);
        ui.spacing_mut().item_spacing.x = 3.0;
        let (_, whole) = ui.allocate_space(vec2((ui.available_width() - 2.0 * (FIELD_WIDTH + 3.0)).max(30.0), 20.0));
        let track = Rect::from_center_size(whole.center(), vec2(whole.width() - 14.0, 4.0));
        let [left, right] = shown.map(|end| handles::x_at(track, rail.share_of(end)));
        ui.painter().rect_filled(track.expand2(vec2(6.0, 0.0)), 2.0, theme::HOVERED);
        let chosen = Rect::from_two_pos(pos2(left, track.top()), pos2(right, track.bottom()));
        ui.painter().rect_filled(chosen, 2.0, theme::EMBER.gamma_multiply(0.5));
        for (index, (end, x, word)) in [(low, left, "from"), (high, right, "to")].into_iter().enumerate() {
            let response = handle(ui, self.label, index, pos2(x, track.center().y));
            handles::paint_dot(ui, &response, false);
            if let Some(pointer) = dragged_to(&response) {
                self.store(end, rail.value_at(f64::from((pointer.x - track.left()) / track.width())));
            }
            self.field_ui(ui, &format!("{} {word}", self.label), end);
        }
    }
}
