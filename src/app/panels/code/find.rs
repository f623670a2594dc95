//! The code editor's bar for finding text or going to a line.

use std::ops::Range;

use egui::{Key, Modifiers, TextEdit, Ui, text::CCursorRange};
use egui_material_icons::icons::*;

use super::layout::Jump;
use crate::app::{theme, widgets};

#[derive(Default)]
pub struct Find {
    is_open: bool,
    wants_focus: bool,
    /// The text to find, or a colon followed by a line number.
    query: String,
    current: usize,
}

impl Find {
    pub fn open(&mut self, for_line: bool) {
        self.is_open = true;
        self.wants_focus = true;
        if for_line || self.query.starts_with(':') {
            self.query = if for_line { ":" } else { "" }.to_owned();
        }
    }

    /// Returns the byte range of each match. Case matters only if the query has a capital letter.
    fn matches(&self, text: &str) -> Vec<Range<usize>> {
        if let Some(line) = self.query.strip_prefix(':') {
            let start = |line: usize| text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
            return line.trim().parse().map(start).map(|start: usize| start..start).into_iter().collect();
        }
        let text = if self.query.contains(char::is_uppercase) { text.to_owned() } else { text.to_ascii_lowercase() };
        text.match_indices(&self.query)
            .take_while(|_| !self.query.is_empty())
            .map(|(offset, found)| offset..offset + found.len())
            .collect()
    }

    /// Draws the bar and returns all matches. Sets `jump` when the user moves to a match.
    pub fn ui(&mut self, ui: &mut Ui, text: &str, jump: &mut Option<Jump>) -> Vec<Range<usize>> {
        if !self.is_open {
            return Vec::new();
        }
        let bar = ui.horizontal(|ui| {
            ui.label(widgets::icon(ICON_SEARCH, theme::DIM));
            let mut field =
                TextEdit::singleline(&mut self.query).hint_text("Find, or :LINE").desired_width(220.0).show(ui);
            let (found, is_for_line) = (self.matches(text), self.query.starts_with(':'));
            let (enter, escape, shift) = ui
                .input(|input| (input.key_pressed(Key::Enter), input.key_pressed(Key::Escape), input.modifiers.shift));
            let [enter, escape] = [enter, escape].map(|is_pressed| is_pressed && field.response.lost_focus());
            if enter {
                // The editor may take focus in this same frame, and would then insert a line break for this key.
                ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
            }
            let [back, on, closes] = [
                (ICON_ARROW_UPWARD, "Previous match"),
                (ICON_ARROW_DOWNWARD, "Next match"),
                (ICON_CLOSE, "Close the search"),
            ]
            .map(|(icon, label)| widgets::icon_button(ui, icon, label, None, 22.0).on_hover_text(label).clicked());
            let step = if back || enter && shift { found.len().max(1) - 1 } else { usize::from(on || enter) };
            self.current = if field.response.changed() { 0 } else { (self.current + step) % found.len().max(1) };
            self.is_open = !(closes || escape || enter && is_for_line);
            if field.response.changed() || step > 0 || !self.is_open {
                *jump = found.get(self.current).map(|bytes| Jump { bytes: bytes.clone(), takes_focus: !self.is_open });
            }
            if std::mem::take(&mut self.wants_focus) {
                let all = CCursorRange::select_all(&field.galley);
                field.state.cursor.set_char_range(Some(if is_for_line {
                    CCursorRange::one(field.galley.end())
                } else {
                    all
                }));
                field.state.store(ui.ctx(), field.response.id);
                field.response.request_focus();
            } else if enter && self.is_open {
                field.response.request_focus();
            }
            if !is_for_line && !self.query.is_empty() {
                ui.weak(if found.is_empty() {
                    "Not found".to_owned()
                } else {
                    format!("{} of {}", self.current + 1, found.len())
                });
            }
            found
        });
        bar.inner
    }
}
