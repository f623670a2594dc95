//! What the user can ask of a live session.

use std::{ops::Range, path::PathBuf};

use glam::{UVec2, Vec2};

use super::{CameraMove, ExportJob, Wanted};
use crate::{
    analysis::Pick,
    edit::Edits,
    project::Overwrite,
    session::{Coloring, DebugView, StageChoice, Visibility},
    source::{Input, RandomStream, TimedInput},
};

#[derive(Clone, Debug)]
pub enum Command {
    /// Opens a PATH, under a project root if one is given.
    Open(PathBuf, Option<PathBuf>),
    /// Plays another file of the project, by its path below the root.
    Choose(String),
    /// Cooks these unsaved edits in place of the files.
    Edit(Edits),
    /// Cooks with this stream of randoms, whatever a scene says.
    Random(Option<RandomStream>),
    /// Writes a player's effect as a ForgeaX pack.
    SavePack(usize, PathBuf),
    /// Starts an export, or cancels the one that is running.
    Export(Option<ExportJob>),
    /// Reads the files again, changed or not.
    Reload,
    /// Pausing freezes the clock, and playing resumes it.
    Play(bool),
    AutoLoop(bool),
    /// The viewport's size in pixels; `None` while it cannot be seen, which also stops the clock.
    Viewport(Option<UVec2>),
    /// Pauses, and moves the playhead by this many ticks.
    Step(i32),
    /// Moves the playhead, in place of any seek that is under way.
    Seek(u32),
    LoopRange(Option<Range<u32>>),
    /// The first player's seed; the others count on from it.
    Seed(u32),
    Input(Input),
    /// Raises an event on a channel, where the stage is seen at a place of the picture from 0 to 1.
    Raise(String, Vec2),
    /// Deletes these recorded inputs.
    Delete(Vec<TimedInput>),
    Visibility(Visibility),
    Camera(CameraMove),
    /// Raises a lone effect that plays under the floor until it is clear of it.
    LiftAboveFloor,
    FollowRecordedCamera,
    FreezeCullCamera(bool),
    Stage(StageChoice),
    /// Keeps the revision on show as A, beside which later ones are B; or lets it go.
    Pin(bool),
    /// Writes a repro of the moment with this note, under a name that is free.
    Capture(String),
    /// Writes the scene with its recorded inputs.
    SaveScene(PathBuf),
    /// Writes the opened repro's files to a folder, and opens them.
    Unpack(PathBuf),
    /// What of the Lab is on show.
    Observe(Wanted),
    /// Pauses, and follows the particle at a place of the picture from 0 to 1.
    PickAt(Vec2),
    Follow(Option<Pick>),
    /// With the flag, the colours' range is fitted to the living particles.
    View(DebugView, Coloring, bool),
    PauseOnFault(bool),
    /// Pauses at the first NaN or infinity.
    GoToFault,
    /// Writes the table's rows.
    SaveCsv(PathBuf),
    /// Repeats a command that writes, now that the user has agreed to replace some files.
    Overwriting(Box<Command>, Overwrite),
    /// Destroys the device, to exercise recovery.
    LoseDevice,
}
