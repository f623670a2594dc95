//! Captures a repro with a note, and tells of the one that is open.

use egui::{RichText, TextEdit, Ui};
use egui_material_icons::icons::ICON_CHECK_CIRCLE;

use super::{Request, Scope, scrolling};
use crate::{
    app::{actions::Action, theme, widgets},
    live::Command,
};

pub fn ui(ui: &mut Ui, scope: &mut Scope<'_>, note: &mut String) {
    scrolling(ui, |ui| {
        opened_ui(ui, scope);
        widgets::section(ui, "Capture this moment");
        ui.add(TextEdit::multiline(note).hint_text("What looks wrong?").desired_rows(2).desired_width(f32::INFINITY));
        ui.horizontal_wrapped(|ui| {
            scope.labelled_ui(ui, Action::Capture);
            scope.labelled_ui(ui, Action::SaveScene);
        });
        let Some(Ok(path)) = &scope.status.written else { return };
        widgets::notice(ui, widgets::icon(ICON_CHECK_CIRCLE, theme::GOOD), format!("Wrote {}", path.display()));
        if ui.link("Open it").clicked() {
            scope.requests.push(Request::Open(path.clone()));
        }
    });
}

fn opened_ui(ui: &mut Ui, scope: &mut Scope<'_>) {
    let Some(manifest) = scope.repro() else { return };
    widgets::section(ui, "This repro");
    if !manifest.note.is_empty() {
        ui.add(egui::Label::new(RichText::new(&manifest.note).size(15.0)).selectable(true));
    }
    ui.weak(format!("Captured by Emberscope {} on {}.", manifest.app, manifest.adapter.name));
    let tick = manifest.tick;
    ui.horizontal_wrapped(|ui| {
        if ui.button(format!("Back to tick {tick}")).clicked() {
            scope.send(Command::Play(false));
            scope.send(Command::Seek(tick));
        }
        scope.labelled_ui(ui, Action::Unpack);
    });
}
