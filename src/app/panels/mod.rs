//! The contents of each panel. A panel reads a [`PanelContext`], and adds its requests to it.

mod bake;
mod banners;
mod code;
mod common;
mod compare;
mod context;
mod cost;
mod counters;
mod culling;
mod debug_views;
mod documents;
mod export;
mod game;
mod gizmo;
mod gpu_events;
mod inspector;
mod lab;
mod library;
mod model_picking;
mod models;
mod outliner;
mod overlays;
mod parameter_inputs;
mod parameters;
mod problems;
mod repro;
mod selection;
mod snapshot;
mod table;
mod text_cache;
mod tick_rates;
mod timeline;
mod tone_map;
mod tool;
mod transport;
mod tweak;
mod viewport;
mod wipe;

use egui::Ui;

pub use self::{
    common::player_for_new_scene,
    context::{FitTarget, PanelContext, Request, ViewportTextures},
    documents::PanelDocuments,
    inspector::additions_ui,
    selection::{Selection, Toggle},
    tool::Tool,
};
use super::{dock::Pane, widgets};
use crate::live::Playback;

/// The state that the panels keep from frame to frame.
#[derive(Default)]
pub struct Panels {
    viewport: viewport::Viewport,
    outliner: outliner::Outliner,
    counters: counters::CountersPanel,
    timeline: timeline::Timeline,
    lab: lab::Lab,
    game: game::GamePanel,
    table: table::ParticleTable,
    gpu_events: gpu_events::GpuEventsPanel,
    tweak: tweak::Tweak,
    parameter_inputs: parameter_inputs::ParameterInputs,
    library: library::Library,
    export: export::ExportForm,
    bake: bake::BakePanel,
    pub code: code::Code,
    pub cost: cost::CostPanel,
    /// The note that is saved with the next repro.
    pub note: String,
}

impl Panels {
    /// Lets panels that keep a history see every frame, also while they are behind another tab.
    pub fn observe(&mut self, playback: &Playback) {
        self.counters.record_sample(playback);
    }

    pub fn ui(&mut self, ui: &mut Ui, pane: Pane, cx: &mut PanelContext<'_>) {
        let playback = cx.status.playback.as_ref().filter(|playback| !playback.counters.is_empty());
        match (pane, playback) {
            (Pane::Viewport, _) => self.viewport.ui(ui, cx, &self.lab),
            (Pane::Library, _) => self.library.ui(ui, cx),
            (Pane::Code, _) => self.code.ui(ui, cx),
            (Pane::Problems, _) => problems::ui(ui, cx),
            (_, None) => widgets::empty_state(ui, pane.icon(), "Nothing is playing."),
            (Pane::Outliner, Some(playback)) => self.outliner.ui(ui, cx, playback),
            (Pane::Counters, Some(playback)) => self.counters.ui(ui, playback),
            (Pane::Cost, Some(_)) => self.cost.ui(ui, cx),
            (Pane::Parameters, Some(playback)) => parameters::ui(ui, cx, playback, &mut self.parameter_inputs),
            (Pane::Timeline, Some(playback)) => self.timeline.ui(ui, cx, playback),
            (Pane::Lab, Some(playback)) => self.lab.ui(ui, cx, playback),
            (Pane::Particles, Some(playback)) => self.table.ui(ui, cx, playback),
            (Pane::Events, Some(playback)) => self.gpu_events.ui(ui, cx, playback),
            (Pane::Compare, Some(_)) => compare::ui(ui, cx),
            (Pane::Repro, Some(_)) => repro::ui(ui, cx, &mut self.note),
            (Pane::Game, Some(playback)) => self.game.ui(ui, cx, playback),
            (Pane::Culling, Some(playback)) => culling::ui(ui, cx, playback),
            (Pane::Tweak, Some(playback)) => self.tweak.ui(ui, cx, playback),
            (Pane::Inspector, Some(playback)) => inspector::ui(ui, cx, playback),
            (Pane::Export, Some(playback)) => self.export.ui(ui, cx, playback),
            (Pane::Bake, Some(playback)) => self.bake.ui(ui, cx, playback),
            (Pane::Snapshot, Some(playback)) => snapshot::ui(ui, cx, playback),
        }
    }
}
