//! The Bake panel, which previews a flipbook, edits its settings in the project file, and writes it.

mod card;
mod form;
mod sheets;

use std::{path::PathBuf, sync::Arc};

use egui::{Frame, Panel, TextEdit, Ui};
use egui_material_icons::icons::*;

use super::{PanelContext, Request, common::scrolling, export::progress_ui};
use crate::{
    app::{settings::default_folder, theme, widgets},
    effect::{
        diagnostic::{Checked, Diagnostic, SourceFile},
        source::{BakeSettings, BakeSetup, PROJECT_FILE, ProjectFile},
    },
    live::{BakeQuery, CardControls, Command, ExportJob, Playback},
    project::CompiledScene,
    tools::capture::{BakePlan, ExportRequest, sheet_path},
};

#[derive(Default)]
pub struct BakePanel {
    /// What `settings` were last read from.
    source: Option<SettingsSource>,
    settings: BakeSettings,
    /// What is wrong with the project file, if it cannot be read.
    mistake: Option<Diagnostic>,
    /// The project and the entry whose saved setup has been looked at.
    restored: Option<(Option<PathBuf>, String)>,
    controls: CardControls,
    card: card::CardView,
    sheets: sheets::SheetView,
}

#[derive(PartialEq)]
struct SettingsSource {
    entry: String,
    project_file: Option<Arc<str>>,
}

impl BakePanel {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let compiled = playback.runtime.compiled_scene();
        self.read_settings(cx, compiled);
        if let Some(mistake) = &self.mistake {
            problem_ui(ui, mistake);
            if let Some(span) = mistake.span.as_ref().filter(|_| ui.button("Show the project file").clicked()) {
                cx.show_span(span);
            }
            return;
        }
        self.restore_setup(cx, playback);
        let before = self.settings.clone();
        let plan = BakePlan::new(&before, &self.path(compiled));
        let frame = Frame::new().inner_margin(egui::Margin { top: 8, ..egui::Margin::ZERO });
        Panel::bottom("bake").frame(frame).show(ui, |ui| self.file_ui(ui, cx, playback, plan.is_ok()));
        scrolling(ui, |ui| {
            let status = &cx.status.lab.bake;
            self.card.ui(ui, status, &mut self.controls);
            if let Some(problem) = plan.as_ref().err().or(status.failure.as_ref()) {
                problem_ui(ui, problem);
            }
            widgets::section(ui, "Maps");
            form::maps_ui(ui, &mut self.settings);
            self.sheets.ui(ui, status, &mut self.controls);
            form::ui(ui, &mut self.settings, cx, playback);
        });
        let plan = BakePlan::new(&self.settings, &self.path(compiled));
        cx.lab_query.bake = plan.ok().map(|plan| Box::new(BakeQuery { plan, controls: self.controls }));
        // A repro is no project, so its settings last only while it is open.
        if self.settings != before && compiled.repro.is_none() {
            let saved = cx.documents.set_bake_settings(&compiled.entry, &self.settings);
            cx.requests.extend(saved.err().map(Request::ShowProblem));
        }
    }

    /// Takes the settings from the project file, if its text or what plays has changed.
    fn read_settings(&mut self, cx: &mut PanelContext<'_>, compiled: &CompiledScene) {
        let project_file = cx.documents.text(PROJECT_FILE).filter(|_| compiled.repro.is_none());
        let source = SettingsSource { entry: compiled.entry.clone(), project_file };
        if self.source.as_ref() == Some(&source) {
            return;
        }
        let parse = |text: &str| -> Checked<_> {
            let file = SourceFile::new(cx.documents.name_of(PROJECT_FILE), text);
            Ok(ProjectFile::parse(&file)?.bake_settings(&source.entry))
        };
        let read = source.project_file.as_deref().map(parse).transpose();
        self.mistake = read.as_ref().err().map(|mistakes| mistakes[0].clone());
        self.settings = read.ok().flatten().unwrap_or_default();
        self.source = Some(source);
    }

    /// Sets the window up as it was for the last bake, when the panel first shows an effect. The mutes, seeds and
    /// parameters that the user has set since opening it are kept instead, if there are any.
    fn restore_setup(&mut self, cx: &mut PanelContext<'_>, playback: &Playback) {
        let compiled = playback.runtime.compiled_scene();
        let shown = Some((compiled.location.clone(), compiled.entry.clone()));
        if cx.status.is_opening || std::mem::replace(&mut self.restored, shown.clone()) == shown {
            return;
        }
        if self.settings.setup != BakeSetup::default() && present_setup(cx, playback).players.is_empty() {
            cx.send(Command::RestoreSetup(self.settings.setup.clone()));
        }
    }

    fn path(&self, compiled: &CompiledScene) -> PathBuf {
        compiled.location.clone().unwrap_or_else(default_folder).join(sheet_path(&self.settings, &compiled.title))
    }

    fn file_ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback, is_valid: bool) {
        let compiled = playback.runtime.compiled_scene();
        let (mut file, path) = (self.settings.file.clone().unwrap_or_default(), self.path(compiled));
        let usual = sheet_path(&BakeSettings::default(), &compiled.title).display().to_string();
        let field = TextEdit::singleline(&mut file).hint_text(usual).desired_width(f32::INFINITY);
        widgets::labelled(ui, "File", |ui| ui.add(field).on_hover_text(path.display().to_string()));
        self.settings.file = Some(file).filter(|file| !file.is_empty());
        let label = if path.exists() { "Bake again" } else { "Bake now" };
        let job = ExportJob { request: ExportRequest::flipbook(path, self.settings.clone()), is_recorded: false };
        if progress_ui(ui, cx, is_valid.then_some(job), label) {
            self.settings.setup = present_setup(cx, playback);
        }
    }
}

fn present_setup(cx: &PanelContext<'_>, playback: &Playback) -> BakeSetup {
    BakeSetup::of(&playback.runtime, &cx.status.timeline.inputs, &playback.visibility, playback.stage_choice)
}

fn problem_ui(ui: &mut Ui, problem: &Diagnostic) {
    widgets::notice(ui, widgets::icon(ICON_WARNING, theme::WARNING), format!("{}; {}.", problem.message, problem.hint));
}
