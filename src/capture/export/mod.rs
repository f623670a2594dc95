//! Writes a session as a still, a sequence, an animation or a flipbook. The same files and options
//! give the same bytes on every run, and an export that fails or is cancelled leaves the old files.

mod flipbook;
mod frame;
mod gif;
mod images;
mod movie;
mod plan;
mod reel;

use std::path::PathBuf;

pub use plan::{Alpha, Backdrop, Export, Form};

use self::{
    plan::{Format, Plan},
    reel::Reel,
};
use crate::{diagnostic::Outcome, session::Session};

/// What an export has written.
#[derive(Clone, Debug)]
pub struct Exported {
    /// The file, or the first of a sequence.
    pub path: PathBuf,
    /// Its frames, size and times, in words.
    pub summary: String,
}

/// Tells how many frames are done and how many there are, and is told whether to go on.
pub type Progress<'a> = &'a mut dyn FnMut(u32, u32) -> bool;

/// Gives `None` if `progress` has cancelled it.
pub fn export(session: &mut Session, request: &Export, progress: Progress<'_>) -> Outcome<Option<Exported>> {
    let plan = Plan::new(request, session)?;
    let reel = Reel::new(session, &plan, progress)?;
    let written = match (plan.format, plan.form) {
        (Format::Gif, _) => gif::write(reel),
        (Format::Mp4, _) => movie::write(reel),
        (_, Form::Flipbook) => flipbook::write(reel),
        _ => images::write(reel),
    };
    Ok(written?.map(|path| Exported { path, summary: plan.to_string() }))
}
