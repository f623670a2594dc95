//! The whole window's contents, and the one place where what a panel asks for is granted.

use std::path::PathBuf;

use egui::{CentralPanel, Frame, Margin, Panel, TextureId, Ui};
use glam::UVec2;

use super::{
    actions::Action,
    bars,
    dialogs::{Dialog, Dialogs},
    dock::{Dock, Pane, Workspace},
    editing::Editing,
    panels::{Panels, Request, Scope, Selection, Tool},
    prompts::Prompt,
    settings::Settings,
    theme,
};
use crate::{
    analysis::Pick,
    diagnostic::Diagnostic,
    edit::Change,
    live::{Command, Status, Wanted},
};

pub struct Desk {
    pub settings: Settings,
    pub wants_to_quit: bool,
    pub editing: Editing,
    pub(super) prompt: Option<Prompt>,
    pub(super) tool: Option<Tool>,
    /// What is to be selected once so many revisions have come on show.
    pub(super) coming_selection: Option<(Selection, u32)>,
    adapter: wgpu::AdapterInfo,
    pub(super) panels: Panels,
    pub(super) selection: Selection,
    pub(super) dialogs: Dialogs,
    /// What could not be done, until the next thing is tried.
    pub(super) notice: Option<Diagnostic>,
    pub(super) commands: Vec<Command>,
    viewport: Option<UVec2>,
    /// What the last frame showed, so that a change is acted on once.
    shown_path: Option<PathBuf>,
    had_error: bool,
    pick: Option<Pick>,
    wanted: Wanted,
}

impl Desk {
    pub fn new(settings: Settings, editing: Editing, adapter: &wgpu::AdapterInfo) -> Self {
        Self {
            settings,
            wants_to_quit: false,
            editing,
            prompt: None,
            tool: None,
            coming_selection: None,
            adapter: adapter.clone(),
            panels: Panels::default(),
            selection: Selection::default(),
            dialogs: Dialogs::default(),
            notice: None,
            commands: Vec::new(),
            viewport: None,
            shown_path: None,
            had_error: false,
            pick: None,
            wanted: Wanted::default(),
        }
    }

    /// The commands for the session that have gathered since the last call.
    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.commands)
    }

    /// Tells the session the viewport's size, if that has changed.
    pub fn show_viewport(&mut self, size: Option<UVec2>) {
        if std::mem::replace(&mut self.viewport, size) != size {
            self.commands.push(Command::Viewport(size));
        }
    }

    /// The pictures are the live one and the pinned one.
    pub fn ui(&mut self, ui: &mut Ui, status: &Status, [picture, pinned_picture]: [Option<TextureId>; 2]) {
        self.notice_changes(status);
        let pressed =
            if self.is_asking() { Vec::new() } else { Action::pressed(ui, self.panels.code.has_focus(ui.ctx())) };
        let (unkept, fit) = (self.editing.journal_failure(), self.editing.fitting());
        let mut scope = Scope {
            status,
            documents: &mut self.editing.documents,
            has_typed: false,
            workspace: self.settings.layouts.current,
            tool: self.tool,
            problems: self
                .notice
                .iter()
                .chain(&status.problems)
                .chain(&unkept)
                .chain(&status.losses)
                .cloned()
                .collect(),
            picture,
            pinned_picture,
            is_side_by_side: self.settings.is_side_by_side,
            selection: self.selection,
            shows_bounds: self.settings.shows_bounds,
            shows_fields: self.settings.shows_fields,
            requests: pressed.into_iter().map(Request::Act).collect(),
            wanted: Wanted { fit, ..Wanted::default() },
        };
        let bar = |x, y| Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(x, y));
        Panel::top("menu").frame(bar(10, 5)).show(ui, |ui| bars::menu_ui(ui, &mut scope, &self.settings.recent));
        Panel::bottom("status").frame(bar(10, 1)).show(ui, |ui| bars::status_ui(ui, &scope, &self.adapter));
        CentralPanel::no_frame().show(ui, |ui| {
            self.settings.layouts.tree().ui(&mut Dock { panels: &mut self.panels, scope: &mut scope }, ui);
        });
        if let Some(Prompt::Palette(palette)) = &mut self.prompt
            && palette.ui(ui, &mut scope)
        {
            self.prompt = None;
        }
        let Scope { wanted, requests, has_typed, .. } = scope;
        if std::mem::replace(&mut self.wanted, wanted.clone()) != wanted {
            self.commands.push(Command::Observe(wanted));
        }
        if has_typed {
            self.editing.typed_at = Some(ui.input(|input| input.time));
        }
        self.prompts_ui(ui, status);
        for request in requests {
            self.grant(request, status, ui.ctx());
        }
        self.editing.finish_frame(ui.ctx(), status, &mut self.commands);
        if ui.input(|input| input.pointer.any_released()) {
            self.settings.save();
        }
    }

    fn notice_changes(&mut self, status: &Status) {
        match (self.dialogs.answer(), &mut self.prompt) {
            (Some(Ok((Dialog::Folder, path))), Some(Prompt::New(new, _))) => new.folder = path.display().to_string(),
            (Some(Ok((Dialog::OpenFile | Dialog::OpenFolder, path))), _) => self.open(path),
            (Some(Ok((Dialog::Unpack, path))), _) => self.commands.push(Command::Unpack(path)),
            (Some(Ok((Dialog::SavePack(player), path))), _) => {
                self.commands.push(Command::SavePack(player, path));
                self.settings.layouts.reveal(Pane::Problems);
            }
            (Some(Ok((Dialog::SaveCsv, path))), _) => self.commands.push(Command::SaveCsv(path)),
            (Some(Ok((Dialog::SaveScene(_), path))), _) => self.commands.push(Command::SaveScene(path)),
            (Some(Err(problem)), _) => self.notice = Some(problem),
            _ => {}
        }
        self.editing.follow(status, &mut self.commands);
        if let Err(problem) = self.editing.finish_fitting(status) {
            self.notice = Some(problem);
        }
        if status.path != self.shown_path {
            self.shown_path.clone_from(&status.path);
            if status.entry.as_ref().is_some_and(|entry| entry.ends_with(".vfxrepro")) {
                self.settings.layouts.reveal(Pane::Repro);
            }
            if let Some(path) = &status.path
                && path.exists()
            {
                self.settings.remember(path);
            }
        }
        let has_error = status.problems.iter().chain(&self.notice).any(Diagnostic::is_error);
        if std::mem::replace(&mut self.had_error, has_error) != has_error
            && (has_error || self.settings.layouts.current != Workspace::Code)
        {
            self.settings.layouts.raise(if has_error { Pane::Problems } else { Pane::Timeline });
        }
        if std::mem::replace(&mut self.pick, status.observed.pick) != status.observed.pick
            && let Some(Pick { player, emitter, .. }) = self.pick
        {
            self.selection = Selection::of_emitter(player, emitter);
            self.settings.layouts.raise(Pane::Particles);
        }
        if let Some((selection, _)) = self.coming_selection.take_if(|(_, revisions)| status.revisions >= *revisions) {
            self.select(selection, status);
        }
        if let Some(playback) = &status.playback {
            self.selection = self.selection.within(&playback.runtime);
            self.panels.observe(status.revisions, playback);
        }
    }

    fn grant(&mut self, request: Request, status: &Status, context: &egui::Context) {
        match request {
            Request::Act(action) => {
                self.notice = None;
                self.act(action, status, context);
            }
            Request::Send(command) => return self.commands.push(command),
            Request::Open(path) => self.open(path),
            Request::Select(selection) => self.select(selection, status),
            Request::ShowCode(path, bytes) => {
                self.settings.layouts.reveal(Pane::Code);
                self.panels.code.show(path, bytes);
            }
            Request::Change(selection, change) => self.change(selection, &change, status),
            Request::Stage(player) => {
                if let Some(effect) = &status.entry {
                    self.editing.stage(effect, player);
                }
            }
            Request::Tell(problem) => self.notice = Some(problem),
            Request::Reveal(pane) => self.settings.layouts.reveal(pane),
            Request::Viewport(size) => return self.show_viewport(Some(size)),
        }
        context.request_repaint();
    }

    fn select(&mut self, selection: Selection, status: &Status) {
        self.selection = selection;
        let players = status.playback.as_ref().map_or(&[][..], |playback| playback.runtime.players());
        let emitter = selection.emitter.and_then(|at| players.get(selection.player)?.effect.emitters.get(at));
        let module = emitter.and_then(|emitter| self.editing.documents.path_of(&emitter.program.place.file.name));
        if let Some(path) = module {
            self.panels.code.show(path, None);
        }
    }

    /// Makes a change to an emitter, or to the first if none is selected, and selects what it has made.
    pub(super) fn change(&mut self, selection: Selection, change: &Change, status: &Status) {
        let documents = &mut self.editing.documents;
        let Some((effect, playback)) = selection.effect(status, documents).zip(status.playback.as_ref()) else {
            return;
        };
        let (show, at) = (playback.runtime.show(), selection.emitter.unwrap_or(0));
        let emitter = &show.effect_of(selection.player).emitters[at];
        let made = documents.change(&effect, at, change).and_then(|made| {
            let new = if let Change::RenameEmitter(id) = change { Some(&**id) } else { None };
            // Another effect of the scene may have an emitter of the same id, which the scene then still means.
            let is_named = show.emitters().filter(|own| own.source.id == emitter.source.id).count() == 1
                && !show.scene.inputs.is_empty();
            let follows = is_named && (new.is_some() || *change == Change::DeleteEmitter);
            if follows {
                documents.follow_emitter(&show.entry, &emitter.source.id, new)?;
            }
            Ok(made)
        });
        let part = |made: usize| Selection {
            renderer: matches!(change, Change::AddRenderer(_)).then_some(emitter.looks.len()),
            field: (*change == Change::AddForceField).then_some(emitter.grids.len()),
            ..Selection::of_emitter(selection.player, made)
        };
        let keeps = matches!(change, Change::NewMaterial(..) | Change::PlaceInWorld | Change::RenameEmitter(_));
        self.coming_selection = made.as_ref().ok().filter(|_| !keeps).map(|made| (part(*made), status.revisions + 1));
        self.notice = made.err();
    }
}
