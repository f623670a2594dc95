//! Bakes an effect into a flipbook: sheets of frames with its colour and its other maps, a material that plays them, and
//! a note for importing them into a game engine.
//!
//! `plan` checks the settings. `framing` plays the effect once, and fits the frames to what `survey` sees. `flipbook`
//! then plays it again: for each frame it draws the `layers`, turns them into `maps`, and reads those back into a
//! `sheet` each. All work on pixels is done on the GPU, except that `ranges` scales three maps at the end.

mod canvas;
mod flipbook;
mod flow;
mod framing;
mod kernels;
mod layers;
mod maps;
mod material;
mod note;
mod plan;
mod preview;
mod progress;
mod ranges;
mod sheet;
mod shot;
mod studio;
mod survey;
mod volume;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use self::{
    flipbook::Flipbook,
    framing::Framing,
    plan::{BakePlan, SheetFormat},
    preview::{BakePreview, CardComparison, PreviewStep},
    sheet::SheetKind,
};
use self::{progress::Progress, studio::Studio};
use super::Exported;
use crate::{
    effect::{diagnostic::Result, source::BakeSettings},
    project::{Output, Overwrite, Replace, folder_and_name, paths::stem},
    session::Session,
};

/// Returns the colour sheet's path from the project's root, for an effect or a scene with this title.
pub fn sheet_path(settings: &BakeSettings, title: &str) -> PathBuf {
    settings.file.as_ref().map_or_else(|| Path::new("exports").join(format!("{}.png", stem(title))), PathBuf::from)
}

/// Bakes a flipbook and writes its files. Returns `None` if `report` cancelled it.
pub(super) fn bake(
    session: &mut Session,
    settings: &BakeSettings,
    path: &Path,
    overwrite: &Overwrite,
    report: &mut dyn FnMut(u32, u32) -> bool,
) -> Result<Option<Exported>> {
    let plan = BakePlan::new(settings, path)?;
    let mut output = Output::new(folder_and_name(path)?.0, session.compiled_scene(), overwrite);
    for &sheet in &plan.sheets {
        let is_named = sheet == SheetKind::Color;
        output.add(&plan.sheet_name(sheet), if is_named { Replace::UnlessSource } else { Replace::IfUnchangedExport });
    }
    let material = output.add(&plan.material_name(), Replace::IfUnchangedExport);
    let note = output.add(&plan.note_name(), Replace::IfUnchangedExport);
    output.check()?;

    let mut progress = Progress::new(report);
    let written = session.recovering(|session| {
        let mut studio = Studio::new(session, &plan)?;
        let framing = Framing::fit(session, &mut studio, &plan, &mut progress)?;
        let (flipbook, sheets) = Flipbook::bake(session, &mut studio, &plan, framing, &mut progress)?;
        let sheets = Vec::from_iter(sheets).into_par_iter().enumerate();
        sheets.try_for_each(|(index, (kind, pixels))| output.stage(index, &flipbook.encode(kind, pixels)))?;
        output.stage(material, flipbook.material().as_bytes())?;
        output.stage(note, flipbook.note().as_bytes())?;
        progress.set_written();
        progress.check().map(|()| flipbook)
    });
    let Some(flipbook) = progress.outcome(written)? else { return Ok(None) };
    output.commit()?;
    let Framing { layout, from, fps, .. } = flipbook.framing;
    let summary = format!(
        "{} frames of {}x{}, {} a second, from {from:.2} s; {:.0}% of the sheet is in use{}",
        layout.frames,
        layout.cell.x,
        layout.cell.y,
        (fps * 100.0).round() / 100.0,
        flipbook.used_share * 100.0,
        flipbook.left_out_remark().map_or_else(String::new, |remark| format!(". {remark}")),
    );
    Ok(Some(Exported { path: output.path(0), summary }))
}
