//! The commands that a live session accepts, and the events that it sends back.

use std::{
    ops::Range,
    path::PathBuf,
    sync::{Arc, mpsc::Sender},
};

use glam::{UVec2, Vec2};

use super::{
    camera::CameraMove,
    export::ExportJob,
    lab::{FitRequest, LabQuery},
    saving::SaveRequest,
    status::DebugSettings,
};
use crate::{
    edit::Edits,
    effect::source::{BakeSetup, Input, RandomStream, TimedInput},
    effect::{diagnostic::Diagnostic, source::GameSnapshot},
    project::{GameMoment, Overwrite},
    session::{StageChoice, Visibility},
    tools::analysis::PickedParticle,
};

/// A request to the session's thread. `Worker::handle_command` is the only place that matches on it.
#[derive(Clone, Debug)]
pub enum Command {
    /// Opens a file, a folder or a preset. `root` overrides the project root that would be found for it.
    Open {
        path: PathBuf,
        root: Option<PathBuf>,
    },
    /// Plays another effect or scene of the open project, given by its path below the root.
    PlayEntry(String),
    /// Goes from an effect to the scene that was made around it, or back. If it is paused, it stays so at its playhead.
    ContinueIn(String),
    /// Goes to a game's snapshot in the open project, at its first player whose effect is there. If none is, what
    /// plays goes on and `on_failure` receives the reason.
    OpenSnapshot {
        snapshot: Arc<GameSnapshot>,
        on_failure: Sender<Diagnostic>,
    },
    /// Goes to another player of the snapshot that is open.
    GoToGameMoment(GameMoment),
    /// Cooks unsaved edits in place of the stored files.
    /// `on_shown` is signalled once the published status shows a revision that contains them.
    Edit {
        edits: Edits,
        on_shown: Option<Sender<()>>,
    },
    /// Overrides the choice of random numbers and schedule, for everything that is opened.
    Random(Option<RandomStream>),
    /// Overrides that choice for the effect or scene that is open, until another one is opened.
    EntryRandom(RandomStream),
    /// Reads the files again, whether or not they have changed.
    Reload,
    /// Writes a file. `overwrite` names the protected files that the user has agreed to replace.
    Save {
        request: SaveRequest,
        overwrite: Overwrite,
    },
    /// Starts an export, unless one is running already.
    Export(ExportJob),
    CancelExport,
    /// Resumes the clock if true, and pauses it if false.
    Play(bool),
    AutoLoop(bool),
    /// Sets the viewport's size in pixels. `None` means that it is hidden, which also stops the clock.
    Viewport(Option<UVec2>),
    /// Pauses, and moves the playhead by this many ticks.
    Step(i32),
    /// Moves the playhead to this tick, replacing any seek in progress.
    Seek(u32),
    LoopRange(Option<Range<u32>>),
    /// Sets the first player's seed. The other players get the seeds that follow it.
    Seed(u32),
    /// Records an input at the playhead and applies it.
    Input(Input),
    /// Raises an event at the point of the stage that is seen at `uv`, which runs from 0 to 1 over the picture.
    RaiseEvent {
        channel: String,
        uv: Vec2,
    },
    /// Teleports a player to the point of the stage that is seen at `uv`, and records that as an input.
    TeleportPlayer {
        player: usize,
        uv: Vec2,
    },
    /// Deletes these inputs from the recording.
    DeleteInputs(Vec<TimedInput>),
    Visibility(Visibility),
    Camera(CameraMove),
    /// Moves an effect that plays under the floor up until it is clear of it.
    LiftAboveFloor,
    FollowRecordedCamera,
    FreezeCullCamera(bool),
    Stage(StageChoice),
    /// Brings back what was set for the last bake.
    RestoreSetup(BakeSetup),
    /// If true, keeps the current revision as A, to compare later revisions with. If false, ends the comparison.
    Pin(bool),
    /// If true, plays the effect at 30, 60 and 144 ticks a second side by side, in place of any pinned revision.
    CompareTickRates(bool),
    /// Says which of the Lab's results the window needs.
    QueryLab(LabQuery),
    /// Measures the bounds and capacities that a player's emitters need.
    Fit(FitRequest),
    /// Pauses and follows the particle at this position, which runs from 0 to 1 over the picture.
    PickAt(Vec2),
    FollowParticle(Option<PickedParticle>),
    /// Chooses the debug view. With `fit_range`, its colour range is fitted to the living particles.
    DebugView {
        settings: DebugSettings,
        fit_range: bool,
    },
    PauseOnFault(bool),
    /// Pauses at the first NaN or infinity.
    GoToFault,
    /// Destroys the GPU device, to exercise recovery.
    LoseDevice,
}

impl Command {
    /// Opens `path` under the project root that is found for it.
    pub fn open(path: PathBuf) -> Self {
        Self::Open { path, root: None }
    }

    /// Cooks `edits` without asking for a reply.
    pub fn edit(edits: Edits) -> Self {
        Self::Edit { edits, on_shown: None }
    }

    /// Writes a file, unless that would replace a protected one.
    pub fn save(request: SaveRequest) -> Self {
        Self::Save { request, overwrite: Overwrite::Nothing }
    }
}

/// Something that happened once and that the window must act on. Lasting state is in the status instead.
#[derive(Debug)]
pub enum Event {
    /// Some of the project's files may have changed on disk.
    FilesChanged,
    OverwriteRefused(OverwriteRefusal),
}

/// A save or an export that wrote nothing, because it would have replaced protected files.
#[derive(Debug)]
pub struct OverwriteRefusal {
    pub files: Vec<PathBuf>,
    /// The command that writes again, with permission to replace those files.
    pub retry: Box<Command>,
}
