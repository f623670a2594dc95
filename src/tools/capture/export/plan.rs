//! Validates the options of an export, and fills in defaults for those that the user left out.

use std::{fmt, path::PathBuf};

use glam::UVec2;

use super::numbering::frame_file_name;
use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, Result},
        source::json::keywords,
    },
    project::Overwrite,
    session::{Session, Timing},
};

const MAX_FRAMES: f64 = 100_000.0;
const MAX_END_SECONDS: f64 = 86_400.0;
/// A GIF stores delays in hundredths of a second, and viewers slow down any frame shorter than two hundredths.
const MAX_GIF_FPS: f64 = 50.0;
const MAX_SHEET_SIZE: u32 = 8192;

keywords! {
    /// Whether an export is one image, a series of frames or a sheet of frames. A GIF or an MP4 is always a sequence.
    Form { Still, Sequence, Flipbook }
}

keywords! {
    /// What is drawn behind the particles.
    Backdrop { Stage, Black, Transparent }
}

keywords! {
    /// How a transparent image stores colour. Only premultiplied colours can hold additive light, which covers nothing.
    Alpha { Straight, Premultiplied }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub(super) enum Format {
    Png,
    Exr,
    Gif,
    Mp4,
}

/// The options of an export. Options that are `None` get defaults that suit the effect and the format.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportRequest {
    /// The output file, whose extension decides the format. In a sequence, the frame's number replaces a run of `#`.
    pub path: PathBuf,
    pub form: Option<Form>,
    /// The size of one frame in pixels.
    pub size: Option<UVec2>,
    pub fps: Option<f64>,
    /// The start time in seconds.
    pub from: Option<f64>,
    /// The duration in seconds.
    pub seconds: Option<f64>,
    /// A flipbook's columns and rows.
    pub grid: Option<UVec2>,
    /// Fades the end into the start, so that it loops without a seam.
    pub loops: bool,
    pub backdrop: Option<Backdrop>,
    pub alpha: Option<Alpha>,
    /// Fits the particles into the frame, from the direction that the camera has.
    pub fits_camera: bool,
    pub overwrite: Overwrite,
}

/// The options whose defaults depend only on the format, with those defaults filled in.
pub struct ResolvedOptions {
    pub size: UVec2,
    pub fps: f64,
    pub backdrop: Backdrop,
    pub alpha: Alpha,
}

/// A validated export with every option decided. The fields mean the same as those of [`ExportRequest`].
pub(super) struct ExportPlan {
    pub path: PathBuf,
    pub format: Format,
    pub form: Form,
    pub size: UVec2,
    pub fps: f64,
    pub from: f64,
    pub frames: u32,
    pub grid: UVec2,
    pub loops: bool,
    pub backdrop: Backdrop,
    pub alpha: Alpha,
    pub fits_camera: bool,
}

fn invalid_options(message: impl Into<Box<str>>, hint: &str) -> Diagnostic {
    Diagnostic::new(Code::ExportInvalid, message, "options that fit the format", hint)
}

impl ExportRequest {
    /// Takes the format from the file's extension, and infers the form from the other options if it is not given.
    fn format_and_form(&self) -> Result<(Format, Form)> {
        let extension = self.path.extension().and_then(|extension| extension.to_str()?.parse().ok());
        let format = extension.ok_or_else(|| {
            invalid_options(
                format!("`{}` has no known ending", self.path.display()),
                "end it in .png, .exr, .gif, .mp4 or .pack.json",
            )
        })?;
        let is_numbered = self.path.file_name().is_some_and(|name| name.to_string_lossy().contains('#'));
        let is_sequence =
            is_numbered || self.seconds.is_some() || self.loops || matches!(format, Format::Gif | Format::Mp4);
        let implied = if is_sequence { Form::Sequence } else { Form::Still };
        Ok((format, self.form.or(self.grid.map(|_| Form::Flipbook)).unwrap_or(implied)))
    }

    /// Returns the requested options, or the format's defaults for those that were left out.
    pub fn resolved_options(&self) -> ResolvedOptions {
        let (format, form) = self.format_and_form().unwrap_or((Format::Png, Form::Still));
        let is_transparent = form == Form::Flipbook || self.alpha.is_some();
        let is_premultiplied = form == Form::Flipbook || format == Format::Exr;
        ResolvedOptions {
            size: self.size.unwrap_or(match (form, format) {
                (Form::Flipbook, _) => UVec2::splat(256),
                (_, Format::Gif) => UVec2::new(640, 360),
                _ => UVec2::new(1920, 1080),
            }),
            fps: self.fps.unwrap_or(if format == Format::Mp4 { 60.0 } else { 30.0 }),
            backdrop: self.backdrop.unwrap_or(if is_transparent { Backdrop::Transparent } else { Backdrop::Stage }),
            alpha: self.alpha.unwrap_or(if is_premultiplied { Alpha::Premultiplied } else { Alpha::Straight }),
        }
    }

    /// Returns the path of the file that the export writes, or of the first file of a sequence.
    pub fn first_file(&self) -> PathBuf {
        match self.format_and_form() {
            Ok((Format::Png | Format::Exr, Form::Sequence)) => self
                .path
                .with_file_name(frame_file_name(&self.path.file_name().unwrap_or_default().to_string_lossy(), 0)),
            _ => self.path.clone(),
        }
    }

    /// Rejects combinations of options that are invalid for any effect. This check needs no GPU.
    pub fn check(&self) -> Result<()> {
        let (format, form) = self.format_and_form()?;
        let is_movie = matches!(format, Format::Gif | Format::Mp4);
        let rules = [
            (
                is_movie && form != Form::Sequence,
                "a still or a flipbook must be an image",
                "end its name in .png or .exr",
            ),
            (
                is_movie && (self.backdrop == Some(Backdrop::Transparent) || self.alpha.is_some()),
                "a GIF or an MP4 cannot be partly transparent",
                "use a black backdrop, or a PNG sequence",
            ),
            (
                format == Format::Exr && self.alpha == Some(Alpha::Straight),
                "an EXR is always premultiplied",
                "leave the alpha as it is, or write PNG",
            ),
            (
                self.alpha.is_some() && self.backdrop.is_some_and(|backdrop| backdrop != Backdrop::Transparent),
                "only a transparent backdrop has an alpha",
                "leave out one of the two",
            ),
            (
                format == Format::Gif && self.fps.is_some_and(|fps| fps > MAX_GIF_FPS),
                "a GIF shows at most 50 frames a second",
                "lower the rate, or write MP4",
            ),
            (self.grid.is_some() && form != Form::Flipbook, "only a flipbook has a grid", "leave the grid out"),
            (
                self.grid.is_some_and(|grid| grid.max_element() > 64),
                "a sheet has at most 64 frames a side",
                "use a smaller grid",
            ),
            (
                form == Form::Still && (self.seconds.is_some() || self.loops),
                "a still has no length and does not loop",
                "write a sequence, or give only the moment",
            ),
        ];
        rules
            .into_iter()
            .find(|(is_broken, ..)| *is_broken)
            .map_or(Ok(()), |(_, message, hint)| Err(invalid_options(message, hint)))
    }
}

impl ExportPlan {
    /// Whether each frame is a file of its own.
    pub fn is_numbered(&self) -> bool {
        self.form == Form::Sequence && matches!(self.format, Format::Png | Format::Exr)
    }

    /// Validates the request, and takes any missing times from a pilot run of the session's effect.
    pub fn new(request: &ExportRequest, session: &Session) -> Result<Self> {
        request.check()?;
        let (format, form) = request.format_and_form()?;
        let timing = Timing::of(session.timeline())?;
        let ResolvedOptions { size, fps, backdrop, alpha } = request.resolved_options();
        let from = request.from.unwrap_or(if form == Form::Still { timing.still } else { timing.start });
        let seconds = request.seconds.unwrap_or(timing.length);
        let (fps, frames) = match (form, request.fps, request.grid.map(|grid| f64::from(grid.element_product()))) {
            (Form::Still, ..) => (1.0, 1.0),
            (Form::Flipbook, Some(fps), Some(cells)) if request.seconds.is_none() => (fps, cells),
            (Form::Flipbook, None, cells) => (cells.unwrap_or(64.0) / seconds, cells.unwrap_or(64.0)),
            _ => (fps, (seconds * fps).round().max(1.0)),
        };
        if frames > MAX_FRAMES || from + frames / fps > MAX_END_SECONDS {
            let message = format!("{frames} frames from {from:.2} s on are too many, or too late");
            return Err(Diagnostic::limit(
                message,
                format!("{MAX_FRAMES} frames, within a day"),
                "export a shorter stretch",
            ));
        }
        let columns = frames.sqrt().ceil();
        let grid = request.grid.unwrap_or(UVec2::new(columns as u32, (frames / columns).ceil() as u32));
        if form == Form::Flipbook {
            check_sheet(grid, size, frames as u32)?;
        }
        Ok(Self {
            path: request.path.clone(),
            format,
            form,
            size,
            fps,
            from,
            frames: frames as u32,
            grid,
            loops: request.loops,
            backdrop,
            alpha,
            fits_camera: request.fits_camera,
        })
    }
}

/// Checks that the frames fit a flipbook's grid and that the sheet is within the size limits.
fn check_sheet(grid: UVec2, size: UVec2, frames: u32) -> Result<()> {
    if frames > grid.element_product() {
        let message = format!("{frames} frames do not fit a grid of {} by {}", grid.x, grid.y);
        return Err(invalid_options(message, "leave out one of the grid, the rate and the length"));
    }
    let sheet = grid.saturating_mul(size);
    if sheet.max_element() > MAX_SHEET_SIZE || grid.max_element() > 64 {
        let message =
            format!("a sheet of {} by {} frames would have {} by {} pixels", grid.x, grid.y, sheet.x, sheet.y);
        let limit = format!("64 frames and {MAX_SHEET_SIZE} pixels a side");
        return Err(Diagnostic::limit(message, limit, "use fewer or smaller frames; the size is that of one"));
    }
    Ok(())
}

impl fmt::Display for ExportPlan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frames, fps, from, size: UVec2 { x, y }, .. } = self;
        match self.form {
            Form::Still => write!(out, "{x}x{y}, at {from:.2} s"),
            _ => write!(
                out,
                "{frames} frames of {x}x{y}, {fps} a second, from {from:.2} s",
                fps = (fps * 100.0).round() / 100.0
            ),
        }
    }
}
