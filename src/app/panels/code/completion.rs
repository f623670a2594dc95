//! The list of completions under the caret.

use egui::{Align2, Button, Frame, Key, Modifiers, RichText, Ui};

use super::layout::Page;
use crate::{
    app::theme,
    edit::{Completions, complete},
};

/// About the most that the signature and the help of an offer take.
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

    /// Takes the keys that are meant for the list. If an offer is taken, changes `text` and gives the caret's byte.
    pub fn take_keys(&mut self, ui: &Ui, text: &mut String) -> Option<usize> {
        self.open.take_if(|_| self.text_length != text.len());
        let completions = self.open.as_ref()?;
        let keys = [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Tab, Key::Escape];
        // Keys that came together with more letters were pressed for a list that was never shown.
        let is_typing = ui.input(|input| input.events.iter().any(|event| matches!(event, egui::Event::Text(_))));
        let [up, down, enter, tab, escape] =
            keys.map(|key| !is_typing && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let count = completions.offers.len();
        self.chosen = (self.chosen + count + usize::from(down) - usize::from(up)) % count;
        let is_taken = std::mem::take(&mut self.is_clicked) || enter || tab;
        let completions = self.open.take_if(|_| is_taken || escape).filter(|_| is_taken)?;
        let (completed, caret) = completions.accepted(text, &completions.offers[self.chosen]);
        *text = completed;
        Some(caret)
    }

    pub fn ui(&mut self, ui: &Ui, page: &Page<'_>, caret: Option<usize>, has_typed: bool) {
        if has_typed {
            self.open = caret.and_then(|caret| complete(page.text, caret));
            self.text_length = page.text.len();
            self.chosen = 0;
        }
        let Some(Completions { word, offers }) = &self.open else { return };
        let area = egui::Area::new(ui.scope_id().with("offers")).order(egui::Order::Foreground);
        // Near the bottom of the window it opens upwards, so that it never covers the line.
        let line = page.rect(word.clone()).expand2(egui::vec2(12.0, 2.0));
        let has_room = line.bottom() + offers.len() as f32 * 20.0 + DETAIL_HEIGHT < ui.ctx().content_rect().bottom();
        let (pivot, place) =
            if has_room { (Align2::LEFT_TOP, line.left_bottom()) } else { (Align2::LEFT_BOTTOM, line.left_top()) };
        let shown = area.pivot(pivot).fixed_pos(place).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).inner_margin(5).show(ui, |ui| {
                ui.set_width(340.0);
                ui.spacing_mut().item_spacing.y = 0.0;
                for (at, offer) in offers.iter().enumerate() {
                    let button = Button::selectable(
                        at == self.chosen,
                        (RichText::new(&offer.name).monospace(), egui::Atom::grow()),
                    );
                    if ui.add_sized([340.0, 20.0], button.sense(egui::Sense::CLICK)).clicked() {
                        self.chosen = at;
                        self.is_clicked = true;
                        ui.ctx().request_repaint();
                    }
                }
                let chosen = &offers[self.chosen];
                for text in [
                    RichText::new(&chosen.detail).monospace().size(11.0).color(theme::COOL),
                    RichText::new(&chosen.help).size(12.0).weak(),
                ] {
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
