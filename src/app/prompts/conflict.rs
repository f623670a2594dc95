//! Shows both versions of a file that has changed on disk while it had unsaved edits.

use egui::Ui;

use super::card::{CardResponse, card, choices};
use crate::{
    app::{theme, widgets},
    edit::Documents,
};

pub fn conflict_ui(ui: &Ui, documents: &mut Documents, path: &str) {
    let [mine, theirs] = [documents.text(path), documents.stored_text(path)].map(Option::unwrap_or_default);
    let CardResponse { answer: keeps_mine, .. } = card(ui, "Changed in two places", 940.0, |ui| {
        ui.label(format!("{path} was saved by another program, and has unsaved edits here. Undo brings back the version that you do not choose."));
        egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() * 0.55).show(ui, |ui| {
            ui.columns(2, |columns| {
                columns[0].strong("Mine");
                columns[1].strong("On disk");
            });
            widgets::diff_ui(ui, [&mine, &theirs], [theme::EMBER, theme::COOL]);
        });
        choices(ui, &[("Keep mine", true), ("Take the one on disk", false)])
    });
    if let Some(keeps_mine) = keeps_mine {
        documents.resolve(path, keeps_mine);
    }
}
