//! The whole window's contents, and the one place where what the user asks for is carried out.

use std::path::PathBuf;

use egui::{CentralPanel, Frame, Margin, Panel, TextureId, Ui};
use glam::UVec2;
use strum::VariantArray;

use super::{
    actions::Action,
    bars,
    dialogs::{Dialog, Dialogs},
    dock::{self, Dock, Pane},
    panels::{Panels, Request, Scope, Selection, Toggle},
    settings::Settings,
    theme,
};
use crate::{
    analysis::Pick,
    diagnostic::Diagnostic,
    live::{CameraMove, Command, Playback, Status, Wanted},
    session::{StageChoice, Visibility},
    source::{self, Input, Lighting, StageKind},
};

pub struct Desk {
    pub settings: Settings,
    pub wants_to_quit: bool,
    adapter: wgpu::AdapterInfo,
    panels: Panels,
    selection: Selection,
    dialogs: Dialogs,
    /// What went wrong in a dialog, until the next thing is opened.
    notice: Option<Diagnostic>,
    commands: Vec<Command>,
    viewport: Option<UVec2>,
    /// What the last frame showed, so that a change is acted on once.
    shown_path: Option<PathBuf>,
    had_error: bool,
    pick: Option<Pick>,
    wanted: Wanted,
}

impl Desk {
    pub fn new(settings: Settings, adapter: &wgpu::AdapterInfo) -> Self {
        Self {
            settings,
            wants_to_quit: false,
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

    pub fn open(&mut self, path: PathBuf) {
        (self.notice, self.selection) = (None, Selection::default());
        self.commands.push(Command::Open(path, None));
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
        let mut scope = Scope {
            status,
            problems: status.problems.iter().chain(&self.notice).cloned().collect(),
            picture,
            pinned_picture,
            is_side_by_side: self.settings.is_side_by_side,
            selection: self.selection,
            shows_bounds: self.settings.shows_bounds,
            shows_fields: self.settings.shows_fields,
            requests: Action::pressed(ui).into_iter().map(Request::Act).collect(),
            wanted: Wanted::default(),
        };
        let bar = |x, y| Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(x, y));
        Panel::top("menu").frame(bar(10, 5)).show(ui, |ui| bars::menu_ui(ui, &mut scope, &self.settings.recent));
        Panel::bottom("status").frame(bar(10, 1)).show(ui, |ui| bars::status_ui(ui, &scope, &self.adapter));
        CentralPanel::no_frame().show(ui, |ui| {
            self.settings.layout.ui(&mut Dock { panels: &mut self.panels, scope: &mut scope }, ui);
        });
        if std::mem::replace(&mut self.wanted, scope.wanted.clone()) != scope.wanted {
            self.commands.push(Command::Observe(scope.wanted));
        }
        for request in scope.requests {
            self.grant(request, status, ui.ctx());
        }
        if ui.input(|input| input.pointer.any_released()) {
            self.settings.save();
        }
    }

    fn notice_changes(&mut self, status: &Status) {
        match self.dialogs.answer() {
            Some(Ok(Command::Open(path, _))) => self.open(path),
            Some(Ok(command)) => self.commands.push(command),
            Some(Err(problem)) => self.notice = Some(problem),
            None => {}
        }
        if status.path != self.shown_path {
            self.shown_path.clone_from(&status.path);
            if status.entry.as_ref().is_some_and(|entry| entry.ends_with(".vfxrepro")) {
                dock::reveal(&mut self.settings.layout, Pane::Repro);
            }
            status.path.iter().filter(|path| path.exists()).for_each(|path| self.settings.remember(path));
        }
        let has_error = status.problems.iter().any(Diagnostic::is_error);
        if std::mem::replace(&mut self.had_error, has_error) != has_error {
            dock::reveal(&mut self.settings.layout, if has_error { Pane::Problems } else { Pane::Timeline });
        }
        if std::mem::replace(&mut self.pick, status.observed.pick) != status.observed.pick
            && let Some(Pick { player, emitter, .. }) = self.pick
        {
            self.selection = Selection { player, emitter: Some(emitter), renderer: None };
            dock::reveal(&mut self.settings.layout, Pane::Particles);
        }
        if let Some(playback) = &status.playback {
            self.selection = self.selection.within(&playback.runtime);
            self.panels.observe(status.revisions, playback);
        }
    }

    fn grant(&mut self, request: Request, status: &Status, context: &egui::Context) {
        match request {
            Request::Act(action) => self.act(action, status, context),
            Request::Send(command) => return self.commands.push(command),
            Request::Open(path) => self.open(path),
            Request::Select(selection) => self.selection = selection,
            Request::Reveal(pane) => dock::reveal(&mut self.settings.layout, pane),
            Request::Viewport(size) => return self.show_viewport(Some(size)),
        }
        context.request_repaint();
    }

    fn act(&mut self, action: Action, status: &Status, context: &egui::Context) {
        match action {
            Action::OpenFile => self.dialogs.ask(Dialog::OpenFile, context),
            Action::OpenFolder => self.dialogs.ask(Dialog::OpenFolder, context),
            Action::CopyPreset => {
                status.preset().into_iter().for_each(|name| self.dialogs.ask(Dialog::Copy(name.to_owned()), context))
            }
            Action::SaveScene => self.dialogs.ask(
                Dialog::SaveScene(
                    status.playback.as_ref().and_then(|playback| playback.runtime.show().location.clone()),
                ),
                context,
            ),
            Action::SaveCsv => self.dialogs.ask(Dialog::SaveCsv, context),
            Action::PauseOnFault => self.commands.push(Command::PauseOnFault(!status.pauses_on_fault)),
            Action::Unpack => self.dialogs.ask(Dialog::Unpack, context),
            Action::Capture => {
                self.commands.push(Command::Capture(self.panels.note.clone()));
                dock::reveal(&mut self.settings.layout, Pane::Repro);
            }
            Action::Pin => {
                self.commands.push(Command::Pin(status.compared.is_none()));
                dock::reveal(&mut self.settings.layout, Pane::Compare);
            }
            Action::SideBySide => self.settings.is_side_by_side ^= true,
            Action::LoopFromHere | Action::LoopToHere | Action::ClearLoop => {
                let (here, old) = (status.timeline.playhead, status.timeline.loop_range.clone());
                self.commands.push(Command::LoopRange(match action {
                    Action::LoopFromHere => Some(
                        here..old
                            .map(|old| old.end)
                            .filter(|end| *end > here)
                            .unwrap_or(status.timeline.furthest.max(here + 60)),
                    ),
                    Action::LoopToHere => {
                        Some(old.map(|old| old.start).filter(|start| *start < here).unwrap_or(0)..here)
                    }
                    _ => None,
                }));
            }
            Action::ClearRecording => self.commands.push(Command::Delete(status.timeline.inputs.entries().to_vec())),
            Action::Quit => self.wants_to_quit = true,
            Action::ToggleBounds => self.settings.shows_bounds ^= true,
            Action::ToggleFields => self.settings.shows_fields ^= true,
            Action::ResetLayout => self.settings.layout = dock::first_layout(),
            Action::Reload => self.commands.push(Command::Reload),
            Action::TogglePlay => self.commands.push(Command::Play(!status.is_playing)),
            Action::AutoLoop => self.commands.push(Command::AutoLoop(!status.auto_loop)),
            _ => {
                let command = status.playback.as_ref().and_then(|playback| self.act_on_playback(action, playback));
                self.commands.extend(command);
            }
        }
    }

    fn act_on_playback(&mut self, action: Action, playback: &Playback) -> Option<Command> {
        let choice = playback.stage_choice;
        let toggled = |toggle: Toggle| Some(Command::Visibility(toggle.applied(playback, self.selection)));
        match action {
            Action::Step => Some(Command::Step(1)),
            Action::StepBack => Some(Command::Step(-1)),
            Action::FollowCamera => Some(if playback.follows_recorded_camera {
                Command::Camera(CameraMove::Zoom(1.0))
            } else {
                Command::FollowRecordedCamera
            }),
            Action::LoseDevice => Some(Command::LoseDevice),
            Action::Rewind => Some(Command::Seek(0)),
            Action::Restart => Some(Command::Input(Input::Player(None, source::Action::Restart))),
            Action::Replay => Some(Command::Input(Input::Player(None, source::Action::Replay))),
            Action::NextSeed => Some(Command::Seed(playback.runtime.players().first()?.seed.wrapping_add(1))),
            Action::Frame => Some(Command::Camera(CameraMove::Frame)),
            Action::FreezeCull => Some(Command::FreezeCullCamera(!playback.is_cull_camera_frozen)),
            Action::NextLighting => {
                let next = Lighting::VARIANTS[(playback.stage.lighting as usize + 1) % Lighting::VARIANTS.len()];
                Some(Command::Stage(StageChoice { lighting: Some(next), ..choice }))
            }
            Action::ToggleStage => {
                let other = if playback.stage.kind == StageKind::Studio { StageKind::None } else { StageKind::Studio };
                Some(Command::Stage(StageChoice { kind: Some(other), ..choice }))
            }
            Action::Mute => toggled(Toggle::Mute),
            Action::Isolate => toggled(Toggle::Isolate),
            Action::Hide => toggled(Toggle::Hide),
            Action::ShowAll => Some(Command::Visibility(Visibility::default())),
            Action::SelectNext | Action::SelectPrevious => {
                self.selection = self.selection.stepped(&playback.runtime, action == Action::SelectNext);
                None
            }
            _ => unreachable!("`act` handles the actions that need nothing to be playing"),
        }
    }
}
