//! The snapshot of a live session that the window draws from.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;

use super::{
    comparison::ComparisonStatus, export::ExportStatus, lab::LabResults, loader::OpenedProject, thumbnails::Thumbnails,
    tick_rates::RateStatus,
};
use crate::{
    device::PassTime,
    effect::{
        diagnostic::{Diagnostic, Result},
        source::Environment,
    },
    engine::runtime::{Counters, Runtime},
    project::presets,
    session::{
        BelowFloor, Coloring, DebugView, History, InputLog, Picture, Session, StageChoice, Visibility, player_snapshot,
    },
    tools::analysis::NonFiniteValue,
};

/// The worker builds a new one for each frame, and never reads it back.
#[derive(Clone, Default)]
pub struct Status {
    /// The path that was opened last, whether or not it loaded.
    pub path: Option<PathBuf>,
    pub project: Option<Arc<OpenedProject>>,
    /// The JSON and WGSL files of the current entry, as paths below the root.
    pub files: Vec<String>,
    pub thumbnails: Arc<Thumbnails>,
    pub export: Option<ExportStatus>,
    /// The scenes and effects of the open project.
    pub entries: Vec<String>,
    /// The scene or effect that is chosen to play.
    pub entry: Option<String>,
    /// True while a newly opened path is being read and cooked.
    pub is_opening: bool,
    /// True if the files have an error, so that an older revision is playing.
    pub is_stale: bool,
    /// The problems, sorted with errors first.
    pub problems: Vec<Diagnostic>,
    pub is_playing: bool,
    pub auto_loop: bool,
    /// How long the last reload took, from the save to the finished picture.
    pub reload_seconds: Option<f32>,
    /// The features that the last exported pack could not include.
    pub pack_losses: Vec<Diagnostic>,
    /// The file that the last save command wrote, or the reason that it failed.
    pub last_save: Option<Result<PathBuf>>,
    /// How far a seek, a reload or a device recovery has come, from 0 to 1, while one is in progress.
    pub progress: Option<f32>,
    pub timeline: Timeline,
    /// `None` until something has loaded. During a seek, this is the state from before the seek.
    pub playback: Option<Playback>,
    pub comparison: Option<ComparisonStatus>,
    /// The state at each compared tick rate, while they are compared.
    pub tick_rates: Option<Vec<RateStatus>>,
    pub lab: LabResults,
    pub debug: DebugSettings,
    pub pauses_on_fault: bool,
    /// The first NaN or infinity, while the playhead is on its tick.
    pub fault: Option<NonFiniteValue>,
}

/// The debug view that the viewport draws.
#[derive(Clone, Debug, Default)]
pub struct DebugSettings {
    pub view: DebugView,
    pub coloring: Coloring,
}

/// Returns the name of the preset that `path` refers to, if it refers to one.
pub(super) fn preset_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(presets::PREFIX)
}

impl Status {
    /// The name of the preset that is open, if one is.
    pub fn preset(&self) -> Option<&str> {
        preset_name(self.path.as_ref()?)
    }
}

/// The playhead, and everything that has been recorded on the timeline.
#[derive(Clone, Default)]
pub struct Timeline {
    pub playhead: u32,
    pub furthest: u32,
    pub loop_range: Option<Range<u32>>,
    pub inputs: InputLog,
    pub history: Arc<History>,
    pub checkpoint_ticks: Vec<u32>,
    pub checkpoint_bytes: u64,
}

impl Timeline {
    pub(super) fn of(session: &Session) -> Self {
        let checkpoint_ticks = session.timeline().run().checkpoint_ticks();
        let checkpoint_bytes = session.timeline().run().checkpoint_bytes();
        Self {
            playhead: session.timeline().playhead(),
            furthest: session.timeline().furthest(),
            loop_range: session.loop_range(),
            inputs: session.timeline().inputs().clone(),
            history: session.timeline().run().history().clone(),
            checkpoint_ticks,
            checkpoint_bytes,
        }
    }
}

/// The state of the simulation that is on screen.
#[derive(Clone)]
pub struct Playback {
    pub runtime: Runtime,
    /// The counters of each emitter of each player. During playback they are a frame or two old.
    pub counters: Vec<Vec<Counters>>,
    pub picture: Option<Picture>,
    /// The fraction of the viewport's size that is drawn, which is below 1 while the GPU cannot keep up.
    pub picture_scale: f32,
    pub passes: Vec<PassTime>,
    pub environment: Environment,
    pub stage_choice: StageChoice,
    pub below_floor: Option<BelowFloor>,
    pub visibility: Visibility,
    pub is_cull_camera_frozen: bool,
    pub follows_recorded_camera: bool,
    pub queue_overflows: u32,
    /// True if the simulation has fallen behind real time in the last few seconds.
    pub is_stalling: bool,
    pub pool_bytes: u64,
}

impl Playback {
    /// One player's part of the `inspectPlayers` tree.
    pub fn snapshot(&self, player: usize) -> Value {
        player_snapshot(&self.runtime, player, &self.counters[player], self.is_stalling)
    }
}
