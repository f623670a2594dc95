//! Writes a still or a numbered sequence, as PNG or EXR.

use std::{collections::BTreeSet, fs, io::Cursor, path::Path};

use image::ImageFormat;
use rayon::prelude::*;

use super::{
    Alpha, Backdrop,
    frame::Frame,
    frame_renderer::FrameRenderer,
    numbering::frame_number,
    plan::{ExportPlan, Format},
};
use crate::{
    effect::{diagnostic::Result, source::encode_png},
    project::{Output, folder_and_name},
};

/// Encodes a frame as the bytes of a PNG or EXR file.
fn encode(mut frame: Frame, plan: &ExportPlan) -> Vec<u8> {
    let is_transparent = plan.backdrop == Backdrop::Transparent;
    if is_transparent && plan.alpha == Alpha::Straight {
        frame.unpremultiply();
    }
    let image = frame.into_image();
    if plan.format == Format::Png {
        return if is_transparent { encode_png(image) } else { encode_png(image.into_rgb8()) };
    }
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::OpenExr).expect("an EXR can be encoded in memory");
    bytes.into_inner()
}

/// Renders each frame and stages it as the output file of the same index. Returns false if the export was cancelled.
pub fn write(mut renderer: FrameRenderer<'_>, output: &Output) -> Result<bool> {
    let plan = renderer.plan;
    renderer.render_all(|first, frames| {
        let indexed = frames.into_par_iter().enumerate();
        indexed.try_for_each(|(offset, frame)| output.stage(first as usize + offset, &encode(frame, plan)))
    })
}

/// Deletes the frames that an earlier, longer export left behind, because they would play on after this sequence.
/// Returns a note for the user about the deleted frames and about any later frames that were kept.
pub fn delete_later_frames(plan: &ExportPlan, output: &Output) -> Result<String> {
    let (folder, name) = folder_and_name(&plan.path)?;
    let is_later = |file: &str| frame_number(name, file).is_some_and(|number| number >= plan.frames);
    let deleted = output.delete_stale_files(is_later);
    let listed = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let kept: BTreeSet<_> =
        listed.filter_map(|entry| entry.file_name().into_string().ok()).filter(|file| is_later(file)).collect();
    let mut notes = String::new();
    if deleted > 0 {
        notes += &format!("; deleted {deleted} left over from a longer export");
    }
    if let Some(first) = kept.first() {
        notes += &format!("; kept {} with higher numbers that may be someone's work, from `{first}` on", kept.len());
    }
    Ok(notes)
}
