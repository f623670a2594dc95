//! Writes a still or a numbered sequence, as PNG or EXR.

use std::{collections::BTreeSet, fs, io::Cursor, path::Path};

use image::{DynamicImage, ImageFormat};
use rayon::prelude::*;

use super::{
    Alpha, Backdrop,
    frame::{Blending, Frame},
    plan::{Format, Plan},
    reel::Reel,
};
use crate::{
    diagnostic::Outcome,
    project::{Output, folder_and_name},
};

/// The bytes of a frame's file.
pub fn encode(mut frame: Frame, plan: &Plan, blending: Blending) -> Vec<u8> {
    let is_clear = plan.backdrop == Backdrop::Transparent;
    if is_clear && plan.alpha == Alpha::Straight {
        frame.straighten(blending);
    }
    let (image, format) = match (frame.into_image(), plan.format) {
        (image, Format::Exr) => (image, ImageFormat::OpenExr),
        (image, _) if is_clear => (image, ImageFormat::Png),
        (image, _) => (DynamicImage::from(image.into_rgb8()), ImageFormat::Png),
    };
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).expect("these pixels can be encoded in memory");
    bytes.into_inner()
}

/// The name of one frame's file: its number replaces the last run of `#`, or goes before the ending.
pub fn numbered(name: &str, number: u32) -> String {
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    match stem.rfind('#') {
        Some(last) => {
            let before = stem[..last].trim_end_matches('#');
            format!("{before}{number:0digits$}{}.{ending}", &stem[last + 1..], digits = last + 1 - before.len())
        }
        None => format!("{stem}.{number:04}.{ending}"),
    }
}

/// The number that [`numbered`] turns the sequence's `name` into `file` with, if there is one.
fn frame_number(name: &str, file: &str) -> Option<u32> {
    let (stem, _) = name.rsplit_once('.')?;
    let (before, after) = match stem.rfind('#') {
        Some(last) => (stem[..last].trim_end_matches('#').len(), name.len() - last - 1),
        None => (stem.len() + 1, name.len() - stem.len()),
    };
    let number = file.get(before..file.len().checked_sub(after)?)?.parse().ok()?;
    (numbered(name, number) == file).then_some(number)
}

/// Stages each frame as the file of the same index. Says whether it got to the end.
pub fn write(mut reel: Reel<'_>, output: &Output) -> Outcome<bool> {
    let plan = reel.plan;
    reel.play(|first, frames| {
        let each = frames.into_par_iter().enumerate();
        each.try_for_each(|(at, frame)| output.stage(first as usize + at, &encode(frame, plan, Blending::Srgb)))
    })
}

/// The rest of a longer sequence would play on after this one, so the frames that an export wrote are
/// deleted. Gives what is to be said about that, and about later frames that stay.
pub fn delete_later_frames(plan: &Plan, output: &Output) -> Outcome<String> {
    let (folder, name) = folder_and_name(&plan.path)?;
    let is_later = |file: &str| frame_number(name, file).is_some_and(|number| number >= plan.frames);
    let deleted = output.delete_left_over(is_later);
    let listed = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let kept: BTreeSet<_> =
        listed.filter_map(|entry| entry.file_name().into_string().ok()).filter(|file| is_later(file)).collect();
    let mut remarks = String::new();
    if deleted > 0 {
        remarks += &format!("; deleted {deleted} left over from a longer export");
    }
    if let Some(first) = kept.first() {
        remarks += &format!("; kept {} with higher numbers that may be someone's work, from `{first}` on", kept.len());
    }
    Ok(remarks)
}
