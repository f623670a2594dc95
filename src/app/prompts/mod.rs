//! The questions that the window asks over everything else, one at a time.

mod conflict;
mod new_effect;
mod palette;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use egui::{Button, Frame, Modal, RichText, Ui};

pub use self::{conflict::conflict_ui, new_effect::NewEffect, palette::Palette};
use super::{theme, widgets::counted};
use crate::{edit::Orphan, live::Refusal};

/// What unsaved edits stand in the way of.
#[derive(Clone)]
pub enum Leave {
    Quit,
    Open(PathBuf),
    Restore(Orphan),
}

pub enum Prompt {
    Unsaved(Leave),
    /// With what is to follow once the files are written; by default they are opened.
    New(NewEffect, Option<Leave>),
    Palette(Palette),
    Overwrite(Arc<Refusal>),
}

/// A card in the middle of the window. Escape gives `None`, as does no answer yet; the flag tells the two apart.
fn card<T>(ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui) -> Option<T>) -> (Option<T>, bool) {
    let frame = Frame::popup(ui.style()).inner_margin(18).corner_radius(10);
    let shown = Modal::new(egui::Id::unique(title)).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(width.min(ui.ctx().content_rect().width() - 60.0));
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.heading(title);
        contents(ui)
    });
    (shown.inner, shown.is_top_modal && !shown.any_popup_open && ui.input(|input| input.key_pressed(egui::Key::Escape)))
}

/// A row of buttons at the right, the first of which stands out. Gives the one that is clicked.
fn choices<T: Copy>(ui: &mut Ui, choices: &[(&str, T)]) -> Option<T> {
    ui.add_space(4.0);
    let row = ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let each = choices.iter().enumerate().filter(|(at, (label, _))| {
                let button = if *at == 0 { super::widgets::primary(label) } else { Button::new(*label) };
                ui.add(button.min_size(egui::vec2(76.0, 26.0))).clicked()
            });
            each.last().map(|(_, (_, answer))| *answer)
        })
    });
    row.inner.inner
}

fn files_ui<'a>(ui: &mut Ui, files: impl Iterator<Item = &'a str>) {
    let files: Vec<_> = files.collect();
    ui.label(RichText::new(files[..files.len().min(8)].join("\n")).monospace().color(theme::EMBER));
    if files.len() > 8 {
        ui.weak(format!("and {}", counted(files.len() - 8, "other")));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Keep,
    Discard,
    Cancel,
}

/// Enter keeps the edits, and Escape puts the question off.
fn by_key(ui: &Ui, is_escaped: bool) -> Option<Answer> {
    is_escaped
        .then_some(Answer::Cancel)
        .or(ui.input(|input| input.key_pressed(egui::Key::Enter)).then_some(Answer::Keep))
}

pub fn unsaved_ui<'a>(ui: &Ui, files: impl Iterator<Item = &'a str>) -> Option<Answer> {
    let (answer, is_escaped) = card(ui, "Save your edits first?", 400.0, |ui| {
        files_ui(ui, files);
        choices(ui, &[("Save", Answer::Keep), ("Discard", Answer::Discard), ("Cancel", Answer::Cancel)])
    });
    answer.or(by_key(ui, is_escaped))
}

/// Gives whether to replace the files. No key says yes, because that cannot be undone.
pub fn overwrite_ui(ui: &Ui, files: &[PathBuf]) -> Option<bool> {
    let (replaces, is_escaped) = card(ui, "Replace these files?", 520.0, |ui| {
        ui.label("The effect uses them, or Emberscope did not write them, or they were edited since. Replacing them cannot be undone.");
        let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        files_ui(ui, names.iter().map(|name| &**name));
        choices(ui, &[("Keep them", false), ("Replace", true)])
    });
    replaces.or(by_key(ui, is_escaped).map(|_| false))
}

pub fn recovery_ui(ui: &Ui, orphan: &Orphan) -> Option<Answer> {
    let (answer, is_escaped) = card(ui, "Unsaved edits were kept", 440.0, |ui| {
        ui.label(format!("Emberscope ended before your edits of {} were saved.", orphan.path.display()));
        files_ui(ui, orphan.files.iter().map(|file| &*file.path));
        choices(ui, &[("Restore", Answer::Keep), ("Discard", Answer::Discard), ("Ask next time", Answer::Cancel)])
    });
    answer.or(by_key(ui, is_escaped))
}

/// For edits that cannot go back where they were made. `open` is the open project's folder, if they would fit there.
pub fn gone_ui(ui: &Ui, orphan: &Orphan, missing: &Path, open: Option<&Path>) -> Option<Answer> {
    let (answer, is_escaped) = card(ui, "Unsaved edits were kept", 520.0, |ui| {
        ui.label(format!(
            "Emberscope ended before these edits were saved, and {} is gone. They are kept until you put it back, or open the project where it is now.",
            missing.display()
        ));
        files_ui(ui, orphan.files.iter().map(|file| &*file.path));
        let mut offered = vec![("Ask next time", Answer::Cancel), ("Discard", Answer::Discard)];
        if let Some(folder) = open {
            ui.label(format!("The open project, {}, has files of these names.", folder.display()));
            offered.push(("Apply to the open project", Answer::Keep));
        }
        choices(ui, &offered)
    });
    answer.or(by_key(ui, is_escaped).map(|_| Answer::Cancel))
}
