//! Lets the pointer drag any number in the text, and pick any colour.

use std::ops::Range;

use egui::{CursorIcon, Rect, Sense, Stroke, Ui, vec2};

use super::layout::{Page, Parsed, SWATCH};
use crate::{
    app::{
        panels::PanelDocuments,
        theme,
        widgets::{color, numbers::step_for},
    },
    cook::NumberKind,
    edit::{Control, Knob, LiteralEdit, Role},
};

#[derive(Default)]
pub struct Handles {
    /// The number as it was at the press, and its value now before rounding.
    held: Option<LiteralEdit>,
}

impl Handles {
    /// Gives the bytes to select, if a number was only clicked.
    pub fn ui(
        &mut self,
        ui: &Ui,
        page: &Page<'_>,
        parsed: &Parsed,
        documents: &mut PanelDocuments<'_>,
        path: &str,
    ) -> Option<Range<usize>> {
        swatches_ui(ui, page, parsed, documents, path);
        let pointer = ui.input(|input| input.pointer.press_origin().or(input.pointer.hover_pos()))?;
        let byte = self.held.as_ref().map_or_else(|| page.byte_at(pointer), |held| held.literal.range.start + 1);
        let first = parsed.spans.partition_point(|span| span.range.end < byte);
        let mut near = parsed.spans[first..].iter().take_while(|span| span.range.start <= byte);
        let literal = near.find_map(|span| if let Role::Number(literal) = &span.role { Some(literal) } else { None });
        let Some(literal) =
            literal.filter(|literal| self.held.is_some() || page.rect(literal.range.clone()).contains(pointer))
        else {
            self.held = None;
            return None;
        };
        let rect = page.rect(literal.range.clone());
        let response = ui
            .interact(rect, ui.scope_id().with("number"), Sense::CLICK | Sense::DRAG)
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        if response.hovered() || response.dragged() {
            ui.painter().rect_filled(rect.expand2(vec2(2.0, 0.0)), 3.0, theme::EMBER.gamma_multiply(0.16));
        }
        if !response.dragged() {
            self.held = None;
            let caret = page.byte_at(pointer);
            return response
                .clicked()
                .then(|| if response.double_clicked() { literal.range.clone() } else { caret..caret });
        }
        // A channel of a colour is a float, however it is written.
        let literal = parsed.colors.iter().flatten().find(|own| own.range == literal.range).unwrap_or(literal);
        let LiteralEdit { literal: pressed, value } =
            self.held.get_or_insert_with(|| LiteralEdit { literal: literal.clone(), value: literal.value });
        let is_its = |knob: &&Knob| matches!(&knob.control, Control::Numbers(all) if all.iter().any(|own| own.range.start == pressed.range.start));
        let range = parsed.knobs.iter().find(is_its).and_then(|knob| knob.range);
        let step = step_for(range.map_or(pressed.value, |[low, high]| (high - low) / 2.0))
            .max(if pressed.kind == NumberKind::Float { 0.0 } else { 0.1 });
        let step = step * if ui.input(|input| input.modifiers.shift) { 0.1 } else { 1.0 };
        *value += f64::from(response.drag_delta().x) * step;
        documents
            .set_literals(path, &[LiteralEdit { literal: pressed.clone(), value: (*value / step).round() * step }]);
        None
    }
}

fn swatches_ui(ui: &Ui, page: &Page<'_>, parsed: &Parsed, documents: &mut PanelDocuments<'_>, path: &str) {
    let in_view = page.in_view(ui);
    for (at, channels) in
        parsed.colors.iter().enumerate().filter(|(_, channels)| in_view.contains(&channels[0].range.start))
    {
        let number = page.rect(channels[0].range.clone());
        let rect = Rect::from_center_size(number.left_center() - vec2(SWATCH / 2.0 + 1.0, 0.0), vec2(11.0, 11.0));
        let response = ui
            .interact(rect.expand(2.0), ui.scope_id().with(("color", at)), Sense::click())
            .on_hover_cursor(CursorIcon::PointingHand);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ColorWell, true, format!("Colour {}", at + 1)));
        let mut values: Vec<_> = channels.iter().map(|channel| channel.value).collect();
        let outline = Stroke::new(1.0, if response.hovered() { theme::TEXT } else { theme::FAINT });
        ui.painter().rect(rect, 2.0, color::shown(&values[..3]), outline, egui::StrokeKind::Outside);
        if color::popup_ui(&response, &mut values) {
            documents.set_literals(path, &LiteralEdit::zip(channels, &values));
        }
    }
}
