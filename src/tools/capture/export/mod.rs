//! Writes a session as a still, a sequence, an animation or a flipbook. The same files and options
//! give the same bytes on every run, and an export that fails or is cancelled leaves the old files.

mod flipbook;
mod frame;
mod gif;
mod images;
mod movie;
mod plan;
mod reel;

use std::path::{Path, PathBuf};

pub use plan::{Alpha, Backdrop, Export, Form};

use self::{
    plan::{Format, Plan},
    reel::Reel,
};
use crate::{
    diagnostic::Outcome,
    project::{Output, Overwrite, Replace, Show, folder_and_name},
    session::Session,
};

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
    let output = output_for(&plan, session.show(), &request.overwrite)?;
    let reel = Reel::new(session, &plan, progress)?;
    let is_whole = match (plan.format, plan.form) {
        (Format::Gif, _) => gif::write(reel, &output),
        (Format::Mp4, _) => movie::write(reel, &output),
        (_, Form::Flipbook) => flipbook::write(reel, &output),
        _ => images::write(reel, &output),
    }?;
    if !is_whole {
        return Ok(None);
    }
    output.commit()?;
    let remarks = if plan.is_numbered() { images::delete_later_frames(&plan, &output)? } else { String::new() };
    Ok(Some(Exported { path: output.path(0), summary: format!("{plan}{remarks}") }))
}

/// Announces every file of the export, pictures first, and refuses before a frame is drawn if one is in the way.
fn output_for(plan: &Plan, show: &Show, overwrite: &Overwrite) -> Outcome<Output> {
    let (folder, name) = folder_and_name(&plan.path)?;
    let mut output = Output::new(folder, show, overwrite);
    if plan.is_numbered() {
        (0..plan.frames).for_each(|number| _ = output.add(&images::numbered(name, number), Replace::IfOurs));
    } else {
        output.add(name, Replace::UnlessSource);
    }
    if plan.form == Form::Flipbook {
        let material = Path::new(name).with_extension("flipbook.material.json");
        output.add_bytes(&material.to_string_lossy(), Replace::IfOurs, flipbook::material(plan).as_bytes())?;
    }
    output.check().map(|()| output)
}
