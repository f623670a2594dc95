//! The contents of each panel. A panel reads a [`Scope`] and adds requests to it.

mod compare;
mod counters;
mod culling;
mod lab;
mod library;
mod outliner;
mod overlays;
mod parameters;
mod problems;
mod repro;
mod selection;
mod snapshot;
mod table;
mod timeline;
mod transport;
mod viewport;
mod views;

use std::path::PathBuf;

use egui::{TextureId, Ui};
use glam::UVec2;

pub use selection::{Selection, Toggle};

use super::{actions::Action, dock::Pane, theme, widgets};
use crate::{
    diagnostic::Diagnostic,
    live::{Command, Playback, Status, Wanted},
    source::{Manifest, StageKind},
};

/// Something that a panel wants done once the frame is drawn.
pub enum Request {
    Act(Action),
    Send(Command),
    Open(PathBuf),
    Select(Selection),
    Reveal(Pane),
    /// The viewport's size in pixels.
    Viewport(UVec2),
}

/// What one frame of the window shows.
pub struct Scope<'a> {
    pub status: &'a Status,
    /// The status's, and the window's own.
    pub problems: Vec<Diagnostic>,
    pub picture: Option<TextureId>,
    pub pinned_picture: Option<TextureId>,
    pub is_side_by_side: bool,
    pub selection: Selection,
    pub shows_bounds: bool,
    pub shows_fields: bool,
    pub requests: Vec<Request>,
    /// What the panels that are on show need of the Lab.
    pub wanted: Wanted,
}

impl Scope<'_> {
    pub fn act(&mut self, action: Action) {
        self.requests.push(Request::Act(action));
    }

    pub fn send(&mut self, command: Command) {
        self.requests.push(Request::Send(command));
    }

    /// Whether the state that an action toggles is on.
    pub fn is_on(&self, action: Action) -> bool {
        let playback = self.status.playback.as_ref();
        match action {
            Action::AutoLoop => self.status.auto_loop,
            Action::Pin => self.status.compared.is_some(),
            Action::PauseOnFault => self.status.pauses_on_fault,
            Action::SideBySide => self.is_side_by_side,
            Action::FollowCamera => playback.is_some_and(|playback| playback.follows_recorded_camera),
            Action::ToggleBounds => self.shows_bounds,
            Action::ToggleFields => self.shows_fields,
            Action::ToggleStage => playback.is_some_and(|playback| playback.stage.kind == StageKind::Studio),
            Action::FreezeCull => playback.is_some_and(|playback| playback.is_cull_camera_frozen),
            _ => false,
        }
    }

    /// The repro that is open, if one is.
    pub fn repro(&self) -> Option<&Manifest> {
        Some(&self.status.playback.as_ref()?.runtime.show().repro.as_ref()?.manifest)
    }

    /// Like [`Scope::button_ui`], with its label.
    pub fn labelled_ui(&mut self, ui: &mut Ui, action: Action) {
        if action.labelled_ui(ui, self.is_on(action)) {
            self.act(action);
        }
    }

    /// An action's button, which carries it out.
    pub fn button_ui(&mut self, ui: &mut Ui, action: Action) {
        if action.button_ui(ui, self.is_on(action).then_some(theme::EMBER)) {
            self.act(action);
        }
    }
}

/// What the panels keep from frame to frame.
#[derive(Default)]
pub struct Panels {
    viewport: viewport::Viewport,
    outliner: outliner::Outliner,
    counters: counters::History,
    timeline: timeline::Timeline,
    lab: lab::Lab,
    table: table::ParticleTable,
    /// What the next repro says.
    pub note: String,
}

impl Panels {
    /// Lets panels that keep a history see every frame, also while they are behind another tab.
    pub fn observe(&mut self, revision: u32, playback: &Playback) {
        self.counters.observe(revision, playback);
    }

    pub fn ui(&mut self, ui: &mut Ui, pane: Pane, scope: &mut Scope<'_>) {
        let playback = scope.status.playback.as_ref().filter(|playback| !playback.counters.is_empty());
        match (pane, playback) {
            (Pane::Viewport, _) => self.viewport.ui(ui, scope, &self.lab),
            (Pane::Library, _) => library::ui(ui, scope),
            (Pane::Problems, _) => problems::ui(ui, scope),
            (_, None) => widgets::nothing(ui, pane.icon(), "Nothing is playing."),
            (Pane::Outliner, Some(playback)) => self.outliner.ui(ui, scope, playback),
            (Pane::Counters, Some(playback)) => self.counters.ui(ui, playback),
            (Pane::Parameters, Some(playback)) => parameters::ui(ui, scope, playback),
            (Pane::Timeline, Some(playback)) => self.timeline.ui(ui, scope, playback),
            (Pane::Lab, Some(playback)) => self.lab.ui(ui, scope, playback),
            (Pane::Particles, Some(playback)) => self.table.ui(ui, scope, playback),
            (Pane::Compare, Some(_)) => compare::ui(ui, scope),
            (Pane::Repro, Some(_)) => repro::ui(ui, scope, &mut self.note),
            (Pane::Culling, Some(playback)) => culling::ui(ui, scope, playback),
            (Pane::Snapshot, Some(playback)) => snapshot::ui(ui, scope, playback),
        }
    }
}

/// A player's number and its effect's name.
fn player_name(playback: &Playback, player: usize) -> String {
    let players = playback.runtime.players();
    let name = &players[player].effect.name;
    if players.len() == 1 { name.clone() } else { format!("{player}  {name}") }
}

fn scrolling(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, contents);
}
