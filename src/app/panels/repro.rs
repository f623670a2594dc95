//! The Repro panel, which captures a repro with a note and describes the repro that is open.

use egui::{RichText, TextEdit, Ui};
use egui_material_icons::icons::{ICON_CHECK_CIRCLE, ICON_LOCK};

use super::{PanelContext, Request, common::scrolling};
use crate::{
    app::{actions::Action, theme, widgets},
    live::Command,
    tools::capture::model_notice,
};

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, note: &mut String) {
    scrolling(ui, |ui| {
        opened_ui(ui, cx);
        widgets::section(ui, "Capture this moment");
        ui.add(TextEdit::multiline(note).hint_text("What looks wrong?").desired_rows(2).desired_width(f32::INFINITY));
        ui.horizontal_wrapped(|ui| {
            cx.labelled_ui(ui, Action::Capture);
            cx.labelled_ui(ui, Action::SaveScene);
        });
        if let Some(notice) =
            cx.status.playback.as_ref().and_then(|playback| model_notice(playback.runtime.compiled_scene()))
        {
            widgets::notice(ui, widgets::icon(ICON_LOCK, theme::WARNING), notice);
        }
        let Some(Ok(path)) = &cx.status.last_save else { return };
        widgets::notice(ui, widgets::icon(ICON_CHECK_CIRCLE, theme::GOOD), format!("Wrote {}", path.display()));
        if cx.status.path.as_ref() != Some(path) && ui.link("Open it").clicked() {
            cx.requests.push(Request::Open(path.clone()));
        }
    });
}

fn opened_ui(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let Some(manifest) = cx.repro() else { return };
    widgets::section(ui, "This repro");
    if !manifest.note.is_empty() {
        ui.add(egui::Label::new(RichText::new(&manifest.note).size(15.0)).selectable(true));
    }
    ui.weak(format!("Captured by Emberscope {} on {}.", manifest.app, manifest.adapter.name));
    let tick = manifest.tick;
    ui.horizontal_wrapped(|ui| {
        if ui.button(format!("Back to tick {tick}")).clicked() {
            cx.send(Command::Play(false));
            cx.send(Command::Seek(tick));
        }
        cx.labelled_ui(ui, Action::Unpack);
    });
}
