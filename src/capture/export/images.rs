//! Writes a still or a numbered sequence, as PNG or EXR.

use std::{
    fs,
    io::Cursor,
    path::{Path, PathBuf},
};

use image::{DynamicImage, ImageFormat};
use rayon::prelude::*;

use super::{
    Alpha, Backdrop, Form,
    frame::{Blending, Frame},
    plan::{Format, Plan},
    reel::Reel,
};
use crate::{
    diagnostic::Outcome,
    project::{unwritable, write_file},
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

/// The file of one frame: its number replaces the last run of `#`, or goes before the ending.
pub fn numbered(path: &Path, number: u32) -> PathBuf {
    let [stem, ending] = [path.file_stem(), path.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
    path.with_file_name(match stem.rfind('#') {
        Some(last) => {
            let before = stem[..last].trim_end_matches('#');
            format!("{before}{number:0digits$}{}.{ending}", &stem[last + 1..], digits = last + 1 - before.len())
        }
        None => format!("{stem}.{number:04}.{ending}"),
    })
}

/// A hidden folder beside `path`, from which finished files are moved into place. It goes when it is dropped.
pub fn workshop(path: &Path) -> Outcome<tempfile::TempDir> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    tempfile::Builder::new().prefix(".emberscope-export-").tempdir_in(folder).map_err(|error| unwritable(path, &error))
}

pub fn write(mut reel: Reel<'_>) -> Outcome<Option<PathBuf>> {
    let plan = reel.plan;
    if plan.form == Form::Still {
        let Some(frame) = reel.frame(0, 0)? else { return Ok(None) };
        return write_file(&plan.path, &encode(frame, plan, Blending::Srgb)).map(|()| Some(plan.path.clone()));
    }
    if let Some(folder) = plan.path.parent() {
        fs::create_dir_all(folder).map_err(|error| unwritable(folder, &error))?;
    }
    let workshop = workshop(&plan.path)?;
    let draft = |number: u32| workshop.path().join(number.to_string());
    let is_whole = reel.play(|first, frames| {
        frames.into_par_iter().enumerate().try_for_each(|(at, frame)| {
            fs::write(draft(first + at as u32), encode(frame, plan, Blending::Srgb))
                .map_err(|error| unwritable(&plan.path, &error))
        })
    })?;
    if !is_whole {
        return Ok(None);
    }
    for (number, path) in (0..plan.frames).map(|number| (number, numbered(&plan.path, number))) {
        fs::rename(draft(number), &path).map_err(|error| unwritable(&path, &error))?;
    }
    // The rest of a longer sequence that this one has replaced would play on after it.
    for stale in (plan.frames..).map(|number| numbered(&plan.path, number)).take_while(|path| path.is_file()) {
        fs::remove_file(&stale).map_err(|error| unwritable(&stale, &error))?;
    }
    Ok(Some(numbered(&plan.path, 0)))
}
