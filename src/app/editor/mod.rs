//! The root of the window's contents. It draws the panels, and then applies the requests that they have made.
//!
//! A panel changes only its own state and, through [`PanelDocuments`], the text that its widgets show.
//! Everything else goes through [`Editor::apply_request`].

mod dispatch;
mod modals;
mod paste;
mod scene_changes;
mod tabs;

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::{Arc, mpsc::Receiver},
};

use egui::{CentralPanel, Frame, Margin, Panel, Ui};
use glam::UVec2;

use self::{modals::Prompt, tabs::Dock};
use super::{
    actions::Action,
    bars,
    dialogs::{Dialog, Dialogs},
    dock::{Pane, Workspace},
    editing::Editing,
    panels::{PanelContext, PanelDocuments, Panels, Request, Selection, Tool, ViewportTextures},
    settings::Settings,
    theme,
};
use crate::{
    edit::{Change, SceneItem},
    effect::diagnostic::Diagnostic,
    effect::source::GameSnapshot,
    live::{Command, Event, LabQuery, OverwriteRefusal, SaveRequest, Status},
    tools::analysis::PickedParticle,
};

/// Something that an edit has added, which can be selected only once that edit is on screen.
struct PendingSelection {
    selection: Selection,
    on_shown: Receiver<()>,
}

/// What the last frame saw and sent, so that each change is acted on only once.
#[derive(Default)]
struct LastFrame {
    path: Option<PathBuf>,
    had_error: bool,
    /// The game's snapshot that was shown.
    snapshot: Option<Arc<GameSnapshot>>,
    pick: Option<PickedParticle>,
    viewport_size: Option<UVec2>,
    lab_query: LabQuery,
}

pub struct Editor {
    pub settings: Settings,
    pub wants_to_quit: bool,
    pub editing: Editing,
    panels: Panels,
    tool: Option<Tool>,
    is_picking_bone: bool,
    selection: Selection,
    /// The selection to make at the start of the next frame.
    next_selection: Option<Selection>,
    pending_selection: Option<PendingSelection>,
    /// What the last change of the scene has added, until it has loaded.
    awaited_item: Option<SceneItem>,
    /// The models and panoramas to add at the start of the next frame.
    files_to_add: Vec<PathBuf>,
    prompt: Option<Prompt>,
    /// The refused writes that the user has yet to be asked about.
    refusals: VecDeque<OverwriteRefusal>,
    dialogs: Dialogs,
    /// Why the last action failed. It is shown until the next one is tried.
    notice: Option<Diagnostic>,
    /// Receives the reason why the snapshot that was pasted last cannot be opened.
    paste_failure: Option<Receiver<Diagnostic>>,
    commands: Vec<Command>,
    last_frame: LastFrame,
    adapter: wgpu::AdapterInfo,
}

impl Editor {
    pub fn new(settings: Settings, editing: Editing, adapter: &wgpu::AdapterInfo) -> Self {
        let mut panels = Panels::default();
        panels.cost.suit_adapter(adapter);
        Self {
            settings,
            wants_to_quit: false,
            editing,
            prompt: None,
            tool: None,
            is_picking_bone: false,
            awaited_item: None,
            files_to_add: Vec::new(),
            next_selection: None,
            pending_selection: None,
            refusals: VecDeque::new(),
            adapter: adapter.clone(),
            panels,
            selection: Selection::default(),
            dialogs: Dialogs::default(),
            notice: None,
            paste_failure: None,
            commands: Vec::new(),
            last_frame: LastFrame::default(),
        }
    }

    /// Makes the system's file dialogs stay in front of `window`.
    pub fn set_dialog_parent(&mut self, window: &Arc<winit::window::Window>) {
        self.dialogs.parent = Some(Arc::clone(window));
    }

    pub fn handle_event(&mut self, event: Event) {
        match event {
            Event::FilesChanged => self.editing.documents.refresh(),
            Event::OverwriteRefused(refusal) => self.refusals.push_back(refusal),
        }
    }

    /// Returns the commands for the session that have been queued since the last call.
    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.commands)
    }

    /// Tells the session the viewport's size, if that has changed.
    pub fn set_viewport_size(&mut self, size: Option<UVec2>) {
        if std::mem::replace(&mut self.last_frame.viewport_size, size) != size {
            self.commands.push(Command::Viewport(size));
        }
    }

    /// Draws one frame of the window.
    pub fn ui(&mut self, ui: &mut Ui, status: &Status, textures: ViewportTextures) {
        self.begin_frame(status);
        let pressed =
            if self.has_modal() { Vec::new() } else { Action::pressed(ui, self.panels.code.has_focus(ui.ctx())) };
        self.open_pasted_snapshot(ui);
        let journal_failure = self.editing.journal_failure();
        let fit_message = self.editing.fitting.message();
        if fit_message.is_some() {
            ui.ctx().request_repaint_after_secs(1.0);
        }
        let mut cx = PanelContext {
            fit_message,
            status,
            documents: PanelDocuments::new(&mut self.editing.documents),
            has_typed: false,
            workspace: self.settings.layouts.current,
            tool: self.tool,
            is_picking_bone: self.is_picking_bone,
            awaited_item: self.awaited_item.clone(),
            problems: self
                .notice
                .iter()
                .chain(&status.problems)
                .chain(&journal_failure)
                .chain(&status.pack_losses)
                .cloned()
                .collect(),
            textures,
            is_side_by_side: self.settings.is_side_by_side,
            selection: self.selection,
            shows_bounds: self.settings.shows_bounds,
            shows_fields: self.settings.shows_fields,
            requests: pressed.into_iter().map(Request::Action).collect(),
            lab_query: LabQuery::default(),
        };
        self.panels.cost.watch_budget(&mut cx);
        let bar = |x, y| Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(x, y));
        Panel::top("menu").frame(bar(10, 5)).show(ui, |ui| bars::menu_ui(ui, &mut cx, &self.settings.recent));
        Panel::bottom("status").frame(bar(10, 1)).show(ui, |ui| bars::status_ui(ui, &cx, &self.adapter));
        CentralPanel::no_frame().show(ui, |ui| {
            self.settings.layouts.tree().ui(&mut Dock { panels: &mut self.panels, cx: &mut cx }, ui);
        });
        if let Some(Prompt::Palette(palette)) = &mut self.prompt
            && palette.ui(ui, &mut cx)
        {
            self.prompt = None;
        }
        let PanelContext { lab_query, requests, has_typed, .. } = cx;
        if std::mem::replace(&mut self.last_frame.lab_query, lab_query.clone()) != lab_query {
            self.commands.push(Command::QueryLab(lab_query));
        }
        if has_typed {
            self.editing.typed_at = Some(ui.input(|input| input.time));
        }
        self.prompts_ui(ui, status);
        for request in requests {
            self.apply_request(request, status, ui.ctx());
        }
        self.editing.finish_frame(ui.ctx(), status, &mut self.commands);
        // The reply may be newer than this frame's status, so the selection is made in the next frame.
        if let Some(pending) = self.pending_selection.take_if(|pending| pending.on_shown.try_recv().is_ok()) {
            self.next_selection = Some(pending.selection);
            ui.ctx().request_repaint();
        }
        if ui.input(|input| input.pointer.any_released()) {
            self.settings.save();
        }
    }

    fn handle_dialog_answer(&mut self, dialog: Dialog, path: PathBuf) {
        match dialog {
            Dialog::OpenFile | Dialog::OpenFolder => self.open(path),
            Dialog::AddModel | Dialog::AddPanorama => self.files_to_add.push(path),
            Dialog::Browse(request) => *request.answer.lock() = Some(path),
            Dialog::Folder => {
                if let Some(Prompt::NewEffect { form, .. }) = &mut self.prompt {
                    form.folder = path.display().to_string();
                }
            }
            Dialog::Unpack => self.commands.push(Command::save(SaveRequest::Unpack(path))),
            Dialog::SavePack(player) => {
                self.commands.push(Command::save(SaveRequest::Pack { player, path }));
                self.settings.layouts.reveal(Pane::Problems);
            }
            Dialog::SaveCsv => self.commands.push(Command::save(SaveRequest::Csv(path))),
            Dialog::SaveScene(_) => self.commands.push(Command::save(SaveRequest::Scene(path))),
        }
    }

    /// Reacts to what has changed since the last frame, before any panel is drawn.
    fn begin_frame(&mut self, status: &Status) {
        match self.dialogs.answer() {
            Some(Ok((dialog, path))) => self.handle_dialog_answer(dialog, path),
            Some(Err(problem)) => self.notice = Some(problem),
            None => {}
        }
        self.editing.sync_with_session(status, &mut self.commands);
        self.add_waiting_files(status);
        if let Err(problem) = self.editing.fitting.finish(&mut self.editing.documents) {
            self.notice = Some(problem);
        }
        if status.path != self.last_frame.path {
            self.last_frame.path.clone_from(&status.path);
            if status.entry.as_ref().is_some_and(|entry| crate::project::paths::has_suffix(entry, ".vfxrepro")) {
                self.settings.layouts.reveal(Pane::Repro);
            }
            if let Some(path) = &status.path
                && path.exists()
            {
                self.settings.add_recent(path);
            }
        }
        self.notice_snapshot(status);
        let has_error = status.problems.iter().chain(&self.notice).any(Diagnostic::is_error);
        self.awaited_item.take_if(|_| has_error && !self.last_frame.had_error);
        if std::mem::replace(&mut self.last_frame.had_error, has_error) != has_error
            && (has_error || self.settings.layouts.current != Workspace::Code)
        {
            self.settings.layouts.raise(if has_error { Pane::Problems } else { Pane::Timeline });
        }
        if std::mem::replace(&mut self.last_frame.pick, status.lab.pick) != status.lab.pick
            && let Some(PickedParticle { player, emitter, .. }) = self.last_frame.pick
        {
            self.selection = Selection::of_emitter(player, emitter);
            self.settings.layouts.raise(Pane::Particles);
        }
        if let Some(selection) = self.next_selection.take() {
            self.select(selection, status);
        }
        if let Some(playback) = &status.playback {
            self.select_awaited_item(playback);
            self.selection = self.selection.clamped_to(&playback.runtime);
            self.panels.observe(playback);
        }
    }

    fn apply_request(&mut self, request: Request, status: &Status, context: &egui::Context) {
        match request {
            Request::Action(action) => {
                self.notice = None;
                self.handle_action(action, status, context);
            }
            Request::Command(command) => return self.commands.push(command),
            Request::Open(path) => self.open(path),
            Request::Browse(request) => self.dialogs.show(Dialog::Browse(request), context),
            Request::Select(selection) => self.select(selection, status),
            Request::ShowCode { path, bytes } => {
                self.settings.layouts.reveal(Pane::Code);
                self.panels.code.show(path, bytes);
            }
            Request::Change { selection, change } => self.change(selection, &change, status),
            Request::ChangeScene(change) => self.change_scene(&change, status),
            Request::MapGuid { guid, target } => {
                if let Err(problem) = self.editing.documents.map_guid(&guid, &target) {
                    self.notice = Some(problem);
                }
            }
            Request::WrapInScene(player) => {
                if let Some(effect) = &status.entry {
                    self.editing.wrap_in_scene(effect, player);
                }
            }
            Request::ShowProblem(problem) => self.notice = Some(problem),
            Request::Reveal(pane) => self.settings.layouts.reveal(pane),
            Request::Viewport(size) => return self.set_viewport_size(Some(size)),
        }
        context.request_repaint();
    }

    fn select(&mut self, selection: Selection, status: &Status) {
        self.selection = selection;
        if selection.model.is_some() {
            self.is_picking_bone = false;
            self.settings.layouts.raise(Pane::Inspector);
        }
        let players = status.playback.as_ref().map_or(&[][..], |playback| playback.runtime.players());
        let emitter = selection.emitter.and_then(|index| players.get(selection.player)?.effect.emitters.get(index));
        let module = emitter.and_then(|emitter| self.editing.documents.path_of(&emitter.program.span.file.name));
        if let Some(path) = module {
            self.panels.code.show(path, None);
        }
    }

    /// Applies a change to the selected emitter, or to the first if none is selected. Whatever the change adds is
    /// selected once it plays.
    fn change(&mut self, selection: Selection, change: &Change, status: &Status) {
        let documents = &mut self.editing.documents;
        let Some((effect, playback)) = selection.effect(status, documents).zip(status.playback.as_ref()) else {
            return;
        };
        let (compiled, index) = (playback.runtime.compiled_scene(), selection.emitter.unwrap_or(0));
        let emitter = &compiled.effect_of(selection.player).emitters[index];
        let result = documents.change(&effect, index, change).and_then(|result| {
            let new = match change {
                Change::RenameEmitter(id) => Some(&**id),
                Change::DeleteEmitter => None,
                _ => return Ok(result),
            };
            // The scene's inputs name emitters by id, so they must stay if another effect has an emitter with this id.
            let is_named_by_scene = compiled.emitters().filter(|other| other.source.id == emitter.source.id).count()
                == 1
                && !compiled.scene.inputs.is_empty();
            if is_named_by_scene {
                documents.update_scene_inputs(&compiled.entry, &emitter.source.id, new)?;
            }
            let effects = &compiled.player_effects;
            let players: Vec<_> =
                (0..effects.len()).filter(|player| effects[*player] == effects[selection.player]).collect();
            documents.update_bake_setup(&compiled.entry, &players, &emitter.source.id, new)?;
            Ok(result)
        });
        let selection_for = |result: usize| Selection {
            renderer: matches!(change, Change::AddRenderer(_)).then_some(emitter.renderers.len()),
            field: (*change == Change::AddForceField).then_some(emitter.grids.len()),
            ..Selection::of_emitter(selection.player, result)
        };
        let keeps_selection =
            matches!(change, Change::NewMaterial { .. } | Change::PlaceInWorld | Change::RenameEmitter(_));
        // By the time that an edited stack plays, the user may have gone on to another emitter.
        let stays = |result: usize| matches!(change, Change::EditStack(_) | Change::AddParameter(_)) && result == index;
        self.pending_selection =
            result.as_ref().ok().filter(|result| !keeps_selection && !stays(**result)).map(|result| PendingSelection {
                selection: selection_for(*result),
                on_shown: self.editing.notify_when_shown(),
            });
        self.notice = result.err();
    }
}
