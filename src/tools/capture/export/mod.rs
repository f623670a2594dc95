//! Writes a session as a still, a sequence, an animation or a flipbook. The same files and options
//! give the same bytes on every run, and an export that fails or is cancelled leaves the old files.

mod frame;
mod frame_renderer;
mod gif;
mod images;
mod looping;
mod mp4;
mod numbering;
mod plan;

use std::path::PathBuf;

pub(super) use self::{
    frame_renderer::set_backdrop,
    looping::{loop_overlap, loop_tail_share},
    plan::{check_length, invalid_options},
};
pub use crate::effect::source::{Alpha, Backdrop};
pub use plan::{ExportRequest, Form};

use self::{
    frame_renderer::{FrameRenderer, Progress},
    plan::{ExportPlan, Format},
};
use crate::{
    effect::diagnostic::Result,
    project::{Output, Overwrite, Replace, folder_and_name},
    session::Session,
};

/// What an export has written.
#[derive(Clone, Debug)]
pub struct Exported {
    /// The path of the file, or of the first file of a sequence.
    pub path: PathBuf,
    /// A description of the export's frame count, size and times, for the user.
    pub summary: String,
}

/// Renders and writes the export that `request` describes. Returns `None` if `progress` cancelled it.
pub fn export(session: &mut Session, request: &ExportRequest, progress: Progress<'_>) -> Result<Option<Exported>> {
    if let Some(settings) = request.bake_settings() {
        request.check()?;
        return super::bake::bake(session, &settings, &request.path, &request.overwrite, progress);
    }
    let plan = ExportPlan::new(request, session)?;
    let output = output_for(&plan, session, &request.overwrite)?;
    let renderer = FrameRenderer::new(session, &plan, progress)?;
    let is_complete = match plan.format {
        Format::Gif => gif::write(renderer, &output),
        Format::Mp4 => mp4::write(renderer, &output),
        _ => images::write(renderer, &output),
    }?;
    if !is_complete {
        return Ok(None);
    }
    output.commit()?;
    let notes = if plan.is_numbered() { images::delete_later_frames(&plan, &output)? } else { String::new() };
    Ok(Some(Exported { path: output.path(0), summary: format!("{plan}{notes}") }))
}

/// Registers every file of the export. Fails before any frame is drawn if an existing file may not be
/// replaced.
fn output_for(plan: &ExportPlan, session: &Session, overwrite: &Overwrite) -> Result<Output> {
    let (folder, name) = folder_and_name(&plan.path)?;
    let mut output = Output::new(folder, session.compiled_scene(), overwrite);
    if plan.is_numbered() {
        (0..plan.frames)
            .for_each(|number| _ = output.add(&numbering::frame_file_name(name, number), Replace::IfUnchangedExport));
    } else {
        output.add(name, Replace::UnlessSource);
    }
    output.check().map(|()| output)
}
