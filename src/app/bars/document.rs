//! Shows the open document's name and state, in the window's title and at the right end of the menu bar.

use crate::app::{
    actions::Action,
    dock::Pane,
    panels::{PanelContext, Request},
    theme,
    widgets::{chip, pluralized},
};
use crate::{live::Status, project::paths::file_name};
use egui::Ui;
use egui_material_icons::icons::*;

/// Returns the display name of the entry or path that was opened last.
fn document(status: &Status) -> String {
    let name = status.entry.as_ref().map(|entry| file_name(entry).to_owned());
    name.or_else(|| status.path.as_ref().map(|path| path.display().to_string())).unwrap_or_default()
}

fn errors(status: &Status) -> usize {
    status.problems.iter().filter(|problem| problem.is_error()).count()
}

pub fn window_title(status: &Status, is_edited: bool) -> String {
    match (document(status) + if is_edited { "*" } else { "" }, errors(status)) {
        (name, _) if name.is_empty() => "Emberscope".to_owned(),
        (name, 0) => format!("{name} - Emberscope"),
        (name, errors) => format!("{name} ({}) - Emberscope", pluralized(errors, "error")),
    }
}

/// Draws the document's state and then its name. The layout runs from right to left.
pub fn document_ui(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let status = cx.status;
    let edited = cx.documents.edited().count();
    if edited > 0
        && Action::Save
            .with_tooltip(chip(ui, ICON_SAVE, &format!("Save {}", pluralized(edited, "file")), theme::EMBER))
            .clicked()
    {
        cx.request_action(Action::Save);
    }
    if status.is_opening || status.path.is_none() {
        chip(ui, ICON_HOURGLASS_TOP, "Opening…", theme::DIM);
    } else if errors(status) > 0 {
        if chip(ui, ICON_ERROR, &pluralized(errors(status), "error"), theme::ERROR).clicked() {
            cx.requests.push(Request::Reveal(Pane::Problems));
        }
    } else if cx.repro().is_some() {
        if Action::Unpack.with_tooltip(chip(ui, ICON_UNARCHIVE, "Unpack to edit", theme::EMBER)).clicked() {
            cx.request_action(Action::Unpack);
        }
    } else if status.preset().is_some() {
        if edited == 0 && Action::Save.with_tooltip(chip(ui, ICON_EDIT, "Save a copy", theme::EMBER)).clicked() {
            cx.request_action(Action::Save);
        }
    } else if edited == 0 {
        let text = status
            .reload_seconds
            .map_or("Watching for saves".to_owned(), |seconds| format!("Reloaded in {:.0} ms", seconds * 1e3));
        chip(ui, ICON_BOLT, &text, theme::GOOD)
            .on_hover_text("Save any of its files in any editor, and the change shows here.");
    }
    let path = status.path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
    ui.add(egui::Label::new(document(status)).truncate()).on_hover_text(path);
}
