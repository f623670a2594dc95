//! Dialogs that ask for confirmation before edits are dropped or restored, or files are replaced.

use std::path::{Path, PathBuf};

use egui::{RichText, Ui};

use super::card::{CardResponse, card, choices};
use crate::{
    app::{theme, widgets::pluralized},
    edit::RecoveryFile,
};

fn files_ui<'a>(ui: &mut Ui, files: impl Iterator<Item = &'a str>) {
    let files: Vec<_> = files.collect();
    ui.label(RichText::new(files[..files.len().min(8)].join("\n")).monospace().color(theme::EMBER));
    if files.len() > 8 {
        ui.weak(format!("and {}", pluralized(files.len() - 8, "other")));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Keep,
    Discard,
    Cancel,
}

/// Returns the answer given by keyboard: Enter keeps the edits, and Escape cancels.
fn keyboard_answer(ui: &Ui, is_escaped: bool) -> Option<Answer> {
    is_escaped
        .then_some(Answer::Cancel)
        .or(ui.input(|input| input.key_pressed(egui::Key::Enter)).then_some(Answer::Keep))
}

pub fn unsaved_ui<'a>(ui: &Ui, files: impl Iterator<Item = &'a str>) -> Option<Answer> {
    let CardResponse { answer, is_escaped } = card(ui, "Save your edits first?", 400.0, |ui| {
        files_ui(ui, files);
        choices(ui, &[("Save", Answer::Keep), ("Discard", Answer::Discard), ("Cancel", Answer::Cancel)])
    });
    answer.or(keyboard_answer(ui, is_escaped))
}

/// Asks whether to replace files, and returns the answer. No key answers yes, because replacing cannot be undone.
pub fn overwrite_ui(ui: &Ui, files: &[PathBuf]) -> Option<bool> {
    let CardResponse { answer: replaces, is_escaped } = card(ui, "Replace these files?", 520.0, |ui| {
        ui.label("The effect uses them, or Emberscope did not write them, or they were edited since. Replacing them cannot be undone.");
        let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        files_ui(ui, names.iter().map(|name| &**name));
        choices(ui, &[("Keep them", false), ("Replace", true)])
    });
    replaces.or(keyboard_answer(ui, is_escaped).map(|_| false))
}

pub fn recovery_ui(ui: &Ui, recovery: &RecoveryFile) -> Option<Answer> {
    let CardResponse { answer, is_escaped } = card(ui, "Unsaved edits were kept", 440.0, |ui| {
        ui.label(format!("Emberscope ended before your edits of {} were saved.", recovery.path.display()));
        files_ui(ui, recovery.files.iter().map(|file| &*file.path));
        choices(ui, &[("Restore", Answer::Keep), ("Discard", Answer::Discard), ("Ask next time", Answer::Cancel)])
    });
    answer.or(keyboard_answer(ui, is_escaped))
}

/// Asks about recovered edits whose project is gone. `open` is the open project's folder, if they would fit there.
pub fn missing_project_ui(ui: &Ui, recovery: &RecoveryFile, missing: &Path, open: Option<&Path>) -> Option<Answer> {
    let CardResponse { answer, is_escaped } = card(ui, "Unsaved edits were kept", 520.0, |ui| {
        ui.label(format!(
            "Emberscope ended before these edits were saved, and {} is gone. They are kept until you put it back, or open the project where it is now.",
            missing.display()
        ));
        files_ui(ui, recovery.files.iter().map(|file| &*file.path));
        let mut offered = vec![("Ask next time", Answer::Cancel), ("Discard", Answer::Discard)];
        if let Some(folder) = open {
            ui.label(format!("The open project, {}, has files of these names.", folder.display()));
            offered.push(("Apply to the open project", Answer::Keep));
        }
        choices(ui, &offered)
    });
    answer.or(keyboard_answer(ui, is_escaped).map(|_| Answer::Cancel))
}
