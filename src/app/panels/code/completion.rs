//! The popup that lists code completions under the caret.

use egui::{Align2, Button, Frame, Key, Modifiers, RichText, Ui};

use super::layout::TextLayout;
use crate::{
    app::{theme, widgets},
    edit::{Completions, complete},
    effect::cook::Field,
};

/// The approximate maximum height of a completion's signature and help, in points.
const DETAIL_HEIGHT: f32 = 130.0;

#[derive(Default)]
pub struct CompletionPopup {
    open: Option<Completions>,
    /// The length of the text that the completions were computed for.
    text_length: usize,
    chosen: usize,
    is_clicked: bool,
}

impl CompletionPopup {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Consumes the keys that navigate the list. If a completion is accepted, inserts it into `text` and returns the
    /// caret's new byte offset.
    pub fn take_keys(&mut self, ui: &Ui, text: &mut String) -> Option<usize> {
        self.open.take_if(|_| self.text_length != text.len());
        let completions = self.open.as_ref()?;
        let keys = [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Tab, Key::Escape];
        // If more letters were typed in the same frame, the keys were pressed for a list that the user never saw.
        let is_typing = ui.input(|input| input.events.iter().any(|event| matches!(event, egui::Event::Text(_))));
        let [up, down, enter, tab, escape] =
            keys.map(|key| !is_typing && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let count = completions.items.len();
        self.chosen = (self.chosen + count + usize::from(down) - usize::from(up)) % count;
        let is_accepted = std::mem::take(&mut self.is_clicked) || enter || tab;
        let completions = self.open.take_if(|_| is_accepted || escape).filter(|_| is_accepted)?;
        let (completed, caret) = completions.accepted(text, &completions.items[self.chosen]);
        *text = completed;
        Some(caret)
    }

    pub fn ui(
        &mut self,
        ui: &Ui,
        text_layout: &TextLayout<'_>,
        caret: Option<usize>,
        has_typed: bool,
        parameters: &[Field],
    ) {
        if has_typed {
            self.open = caret.and_then(|caret| complete(text_layout.text, caret, parameters));
            self.text_length = text_layout.text.len();
            self.chosen = 0;
        }
        let Some(Completions { word, items }) = &self.open else { return };
        let area = egui::Area::new(ui.scope_id().with("offers")).order(egui::Order::Foreground);
        // Near the bottom of the window the popup opens upwards, so that it never covers the line being typed.
        let line = text_layout.rect(word.clone()).expand2(egui::vec2(12.0, 2.0));
        let has_room = line.bottom() + items.len() as f32 * 20.0 + DETAIL_HEIGHT < ui.ctx().content_rect().bottom();
        let (pivot, position) =
            if has_room { (Align2::LEFT_TOP, line.left_bottom()) } else { (Align2::LEFT_BOTTOM, line.left_top()) };
        let shown = area.pivot(pivot).fixed_pos(position).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).inner_margin(5).show(ui, |ui| {
                ui.set_width(340.0);
                ui.spacing_mut().item_spacing.y = 0.0;
                for (index, item) in items.iter().enumerate() {
                    let button = Button::selectable(
                        index == self.chosen,
                        (RichText::new(&item.name).monospace(), egui::Atom::grow()),
                    );
                    if ui.add_sized([340.0, 20.0], button.sense(egui::Sense::CLICK)).clicked() {
                        self.chosen = index;
                        self.is_clicked = true;
                        ui.ctx().request_repaint();
                    }
                }
                let chosen = &items[self.chosen];
                let detail = RichText::new(&chosen.detail).monospace().size(11.0).color(theme::COOL);
                let help = widgets::styled_prose(&chosen.help, 12.0, theme::DIM);
                for text in [egui::WidgetText::from(detail), help.into()] {
                    if !text.is_empty() {
                        ui.add_space(5.0);
                        ui.label(text);
                    }
                }
            });
        });
        if caret != Some(word.end) && !self.is_clicked && !shown.response.contains_pointer() {
            self.open = None;
        }
    }
}
