//! All that a window shows, as of one frame.

use std::path::PathBuf;

use serde_json::Value;

use crate::{
    diagnostic::Diagnostic,
    gpu::PassTime,
    runtime::{Counters, Runtime},
    session::{Picture, StageChoice, Visibility, problems::player_snapshot},
    source::Stage,
};

#[derive(Clone, Default)]
pub struct Status {
    /// The PATH that was opened last, whether or not it loaded.
    pub path: Option<PathBuf>,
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
    pub stage_choice: StageChoice,
    /// How many revisions have come on show, and how long the last took from its save to its picture.
    pub revisions: u32,
    pub reload_seconds: Option<f32>,
    /// How many commands have been carried out.
    pub commands: u64,
    /// `None` until something has loaded.
    pub playback: Option<Playback>,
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
    pub visibility: Visibility,
    pub is_cull_camera_frozen: bool,
    /// From 0 to 1, while a reload is brought to the playhead.
    pub progress: Option<f32>,
    pub queue_overflows: u32,
    /// The queue has overflowed in the last few seconds.
    pub is_stalling: bool,
    /// The counters start at a jump that a reload made.
    pub has_jumped: bool,
    pub pool_bytes: u64,
}

impl Playback {
    /// One player's part of the `inspectPlayers` tree.
    pub fn snapshot(&self, player: usize) -> Value {
        player_snapshot(&self.runtime, player, &self.counters[player], self.is_stalling)
    }
}
