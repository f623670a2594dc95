//! The dialog that asks for a new effect's name, folder and starting preset.

use std::path::PathBuf;

use egui::{ComboBox, TextEdit, Ui};

use super::card::{CardResponse, card, choices};
use crate::{
    app::{
        dialogs::{Dialog, Dialogs},
        settings, theme,
        widgets::{self, labelled},
    },
    project::presets::{self, PresetCopy},
};

pub enum NewEffectAnswer {
    /// The files have been written, and this is the one to play.
    Created(PathBuf),
    Cancelled,
}

pub struct NewEffect {
    copy: PresetCopy,
    name: String,
    /// The parent folder, in which the effect gets a folder of its own.
    pub folder: String,
    error: Option<String>,
    is_first_frame: bool,
}

impl NewEffect {
    pub fn new(copy: PresetCopy, folder: Option<PathBuf>) -> Self {
        let folder = folder.unwrap_or_else(settings::default_folder);
        let name = if copy.preset == presets::EMPTY { "untitled".to_owned() } else { format!("my-{}", copy.preset) };
        Self { copy, name, folder: folder.display().to_string(), error: None, is_first_frame: true }
    }

    /// Returns true if the new files will contain the unsaved edits, as when an edited preset is saved.
    pub fn includes_edits(&self) -> bool {
        !self.copy.overlay.is_empty()
    }

    fn form_ui(&mut self, ui: &mut Ui, dialogs: &mut Dialogs) -> Option<bool> {
        let mut name =
            labelled(ui, "Name", |ui| TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY).show(ui)).0;
        if std::mem::take(&mut self.is_first_frame) {
            name.response.request_focus();
            name.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&name.galley)));
            name.state.store(ui.ctx(), name.response.id);
        }
        if !self.includes_edits() {
            labelled(ui, "Start from", |ui| {
                ComboBox::from_id_salt("preset").selected_text(&self.copy.preset).height(420.0).show_ui(ui, |ui| {
                    for (name, about) in [(presets::EMPTY, "One plain emitter")].into_iter().chain(presets::ALL) {
                        ui.selectable_value(&mut self.copy.preset, name.to_owned(), name).on_hover_text(about);
                    }
                });
            });
        }
        labelled(ui, "In the folder", |ui| {
            ui.add(TextEdit::singleline(&mut self.folder).desired_width(ui.available_width() - 84.0));
            if ui.button("Browse…").clicked() {
                dialogs.show(Dialog::Folder, ui.ctx());
            }
        });
        match &self.error {
            Some(error) => ui.label(widgets::styled_prose(error, theme::BODY_SIZE, theme::ERROR)),
            None => ui.weak(format!("Its files go into {}", self.target().display())),
        };
        let is_entered = ui.input(|input| input.key_pressed(egui::Key::Enter));
        choices(ui, &[("Create", true), ("Cancel", false)]).or(is_entered.then_some(true))
    }

    fn target(&self) -> PathBuf {
        PathBuf::from(self.folder.trim()).join(self.name.trim())
    }

    /// Draws the dialog, and writes the files when it is confirmed. Returns `None` while it stays open.
    pub fn ui(&mut self, ui: &Ui, dialogs: &mut Dialogs) -> Option<NewEffectAnswer> {
        let title = if self.includes_edits() { "Save as your own effect" } else { "New effect" };
        let CardResponse { answer: creates, is_escaped } = card(ui, title, 480.0, |ui| self.form_ui(ui, dialogs));
        if is_escaped || !creates? {
            return Some(NewEffectAnswer::Cancelled);
        }
        self.copy.name = Some(self.name.trim().to_owned());
        let written = self.copy.write(&self.target());
        self.error = written.as_ref().err().map(|error| format!("{}: {}.", error.message, error.hint));
        written.ok().map(NewEffectAnswer::Created)
    }
}
