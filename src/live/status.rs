//! All that a window shows, as of one frame.

use std::{ops::Range, path::PathBuf, sync::Arc};

use serde_json::Value;

use super::{Compared, Exporting, Observed, Origin, Refusal, Thumbnails};
use crate::{
    analysis::Fault,
    diagnostic::{Diagnostic, Outcome},
    gpu::PassTime,
    project::presets,
    runtime::{Counters, Runtime},
    session::{
        BelowFloor, Coloring, DebugView, History, InputLog, Picture, Session, StageChoice, Visibility, player_snapshot,
    },
    source::Stage,
};

#[derive(Clone, Default)]
pub struct Status {
    /// The PATH that was opened last, whether or not it loaded.
    pub path: Option<PathBuf>,
    pub origin: Option<Arc<Origin>>,
    /// The JSON and WGSL files of what is chosen, by their paths below the root.
    pub files: Vec<String>,
    /// Counts the times that something on disk may have changed.
    pub saves: u64,
    pub thumbnails: Arc<Thumbnails>,
    pub export: Option<Exporting>,
    /// The scenes and effects of an opened folder, and the one that is chosen.
    pub entries: Vec<String>,
    pub entry: Option<String>,
    /// A newly opened PATH is being read and cooked.
    pub is_opening: bool,
    /// What plays is older than the files, which have an error.
    pub is_stale: bool,
    /// Errors first.
    pub problems: Vec<Diagnostic>,
    pub is_playing: bool,
    pub auto_loop: bool,
    /// How many revisions have come on show, and how long the last took from its save to its picture.
    pub revisions: u32,
    pub reload_seconds: Option<f32>,
    /// How many commands have been carried out.
    pub commands: u64,
    /// What could not travel in the pack that was written last.
    pub losses: Vec<Diagnostic>,
    /// The file that was last written on request, or why it was not.
    pub written: Option<Outcome<PathBuf>>,
    /// Set instead of `written` if that file would have replaced protected ones.
    pub refusal: Option<Arc<Refusal>>,
    /// From 0 to 1, while a seek, a reload or a recovery is on its way to the playhead.
    pub progress: Option<f32>,
    pub timeline: Timeline,
    /// `None` until something has loaded. During a seek, it is the last that was whole.
    pub playback: Option<Playback>,
    pub compared: Option<Compared>,
    pub observed: Observed,
    pub debug: (DebugView, Coloring),
    pub pauses_on_fault: bool,
    /// The first NaN or infinity, while the playhead stands on it.
    pub fault: Option<Fault>,
}

impl Status {
    /// The name of the preset that is open, if one is.
    pub fn preset(&self) -> Option<&str> {
        self.path.as_ref()?.to_str()?.strip_prefix(presets::PREFIX)
    }
}

/// What has happened, and where in it the playhead is.
#[derive(Clone, Default)]
pub struct Timeline {
    pub playhead: u32,
    pub furthest: u32,
    pub loop_range: Option<Range<u32>>,
    pub inputs: InputLog,
    pub history: Arc<History>,
    /// The ticks of the checkpoints, and the bytes that they take.
    pub checkpoints: (Vec<u32>, u64),
}

impl Timeline {
    pub(super) fn of(session: &Session) -> Self {
        Self {
            playhead: session.playhead(),
            furthest: session.furthest(),
            loop_range: session.loop_range.clone(),
            inputs: session.inputs().clone(),
            history: session.history().clone(),
            checkpoints: session.checkpoints(),
        }
    }
}

/// The state of what is on show.
#[derive(Clone)]
pub struct Playback {
    pub runtime: Runtime,
    /// For each emitter of each player; a frame or two old while playing.
    pub counters: Vec<Vec<Counters>>,
    pub picture: Option<Picture>,
    /// Below 1 while a slow GPU draws fewer pixels than the viewport has.
    pub picture_scale: f32,
    pub passes: Vec<PassTime>,
    pub stage: Stage,
    pub stage_choice: StageChoice,
    pub below_floor: Option<BelowFloor>,
    pub visibility: Visibility,
    pub is_cull_camera_frozen: bool,
    pub follows_recorded_camera: bool,
    pub queue_overflows: u32,
    /// Time has run slow in the last few seconds.
    pub is_stalling: bool,
    pub pool_bytes: u64,
}

impl Playback {
    /// One player's part of the `inspectPlayers` tree.
    pub fn snapshot(&self, player: usize) -> Value {
        player_snapshot(&self.runtime, player, &self.counters[player], self.is_stalling)
    }
}
