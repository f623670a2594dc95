//! The contents of each panel. A panel reads a [`Scope`] and adds requests to it.

mod banners;
mod code;
mod compare;
mod counters;
mod culling;
mod export;
mod gizmo;
mod inspector;
mod lab;
mod library;
mod memo;
mod outliner;
mod overlays;
mod parameters;
mod problems;
mod repro;
mod scope;
mod selection;
mod snapshot;
mod table;
mod timeline;
mod transport;
mod tweak;
mod viewport;
mod views;
mod wipe;

use egui::Ui;

pub use self::{
    gizmo::Tool,
    inspector::additions_ui,
    scope::{FitTarget, Request, Scope},
    selection::{Selection, Toggle},
};
use super::{dock::Pane, widgets};
use crate::live::Playback;

/// What the panels keep from frame to frame.
#[derive(Default)]
pub struct Panels {
    viewport: viewport::Viewport,
    outliner: outliner::Outliner,
    counters: counters::History,
    timeline: timeline::Timeline,
    lab: lab::Lab,
    table: table::ParticleTable,
    tweak: tweak::Tweak,
    library: library::Library,
    export: export::ExportForm,
    pub code: code::Code,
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
            (Pane::Library, _) => self.library.ui(ui, scope),
            (Pane::Code, _) => self.code.ui(ui, scope),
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
            (Pane::Tweak, Some(playback)) => self.tweak.ui(ui, scope, playback),
            (Pane::Inspector, Some(playback)) => inspector::ui(ui, scope, playback),
            (Pane::Export, Some(playback)) => self.export.ui(ui, scope, playback),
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
