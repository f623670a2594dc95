//! Lets the user drag any number in the code editor, and pick any colour from a swatch.

use std::ops::Range;

use egui::{CursorIcon, Rect, Sense, Stroke, Ui, vec2};

use super::layout::{ParsedText, SWATCH, TextLayout};
use crate::{
    app::{
        panels::PanelDocuments,
        theme,
        widgets::{color, numbers::step_for},
    },
    edit::{Control, Knob, LiteralEdit, Role},
    effect::cook::NumberKind,
};

#[derive(Default)]
pub struct Handles {
    /// The dragged number as it was when the drag began, with its current value before rounding.
    held: Option<LiteralEdit>,
}

impl Handles {
    /// Handles the pointer. If a number was clicked rather than dragged, returns the bytes to select.
    pub fn ui(
        &mut self,
        ui: &Ui,
        text_layout: &TextLayout<'_>,
        parsed: &ParsedText,
        documents: &mut PanelDocuments<'_>,
        path: &str,
    ) -> Option<Range<usize>> {
        swatches_ui(ui, text_layout, parsed, documents, path);
        let pointer = ui.input(|input| input.pointer.press_origin().or(input.pointer.hover_pos()))?;
        let byte = self.held.as_ref().map_or_else(|| text_layout.byte_at(pointer), |held| held.literal.range.start + 1);
        let first = parsed.highlights.partition_point(|highlight| highlight.range.end < byte);
        let mut near = parsed.highlights[first..].iter().take_while(|highlight| highlight.range.start <= byte);
        let literal =
            near.find_map(|highlight| if let Role::Number(literal) = &highlight.role { Some(literal) } else { None });
        let Some(literal) =
            literal.filter(|literal| self.held.is_some() || text_layout.rect(literal.range.clone()).contains(pointer))
        else {
            self.held = None;
            return None;
        };
        let rect = text_layout.rect(literal.range.clone());
        let response = ui
            .interact(rect, ui.scope_id().with("number"), Sense::CLICK | Sense::DRAG)
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        if response.hovered() || response.dragged() {
            ui.painter().rect_filled(rect.expand2(vec2(2.0, 0.0)), 3.0, theme::EMBER.gamma_multiply(0.16));
        }
        if !response.dragged() {
            self.held = None;
            let caret = text_layout.byte_at(pointer);
            return response
                .clicked()
                .then(|| if response.double_clicked() { literal.range.clone() } else { caret..caret });
        }
        // A colour channel is dragged as a float, even if it is written as an integer.
        let literal = parsed.colors.iter().flatten().find(|channel| channel.range == literal.range).unwrap_or(literal);
        let LiteralEdit { literal: pressed, value } =
            self.held.get_or_insert_with(|| LiteralEdit { literal: literal.clone(), value: literal.value });
        let contains_literal = |knob: &&Knob| matches!(&knob.control, Control::Numbers(all) if all.iter().any(|number| number.range.start == pressed.range.start));
        let range = parsed.knobs.iter().find(contains_literal).and_then(|knob| knob.range);
        let step = step_for(range.map_or(pressed.value, |[low, high]| (high - low) / 2.0))
            .max(if pressed.kind == NumberKind::Float { 0.0 } else { 0.1 });
        let step = step * if ui.input(|input| input.modifiers.shift) { 0.1 } else { 1.0 };
        *value += f64::from(response.drag_delta().x) * step;
        documents
            .set_literals(path, &[LiteralEdit { literal: pressed.clone(), value: (*value / step).round() * step }]);
        None
    }
}

fn swatches_ui(
    ui: &Ui,
    text_layout: &TextLayout<'_>,
    parsed: &ParsedText,
    documents: &mut PanelDocuments<'_>,
    path: &str,
) {
    let in_view = text_layout.in_view(ui);
    for (index, channels) in
        parsed.colors.iter().enumerate().filter(|(_, channels)| in_view.contains(&channels[0].range.start))
    {
        let number = text_layout.rect(channels[0].range.clone());
        let rect = Rect::from_center_size(number.left_center() - vec2(SWATCH / 2.0 + 1.0, 0.0), vec2(11.0, 11.0));
        let response = ui
            .interact(rect.expand(2.0), ui.scope_id().with(("color", index)), Sense::click())
            .on_hover_cursor(CursorIcon::PointingHand);
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::ColorWell, true, format!("Colour {}", index + 1)));
        let mut values: Vec<_> = channels.iter().map(|channel| channel.value).collect();
        let outline = Stroke::new(1.0, if response.hovered() { theme::TEXT } else { theme::FAINT });
        ui.painter().rect(rect, 2.0, color::display_color(&values[..3]), outline, egui::StrokeKind::Outside);
        if color::popup_ui(&response, &mut values) {
            documents.set_literals(path, &LiteralEdit::zip(channels, &values));
        }
    }
}
