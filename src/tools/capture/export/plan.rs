//! Validates the options of an export, and fills in defaults for those that the user left out.

use std::{fmt, path::PathBuf};

use glam::UVec2;

use super::numbering::frame_file_name;
use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, Result},
        source::{Alpha, Backdrop, BakeSettings, json::keywords},
    },
    project::Overwrite,
    session::{Session, Timing},
    tools::capture::bake::BakePlan,
};

const MAX_FRAMES: f64 = 100_000.0;
const MAX_END_SECONDS: f64 = 86_400.0;
/// A GIF stores delays in hundredths of a second, and viewers slow down any frame shorter than two hundredths.
const MAX_GIF_FPS: f64 = 50.0;

keywords! {
    /// Whether an export is one image, a series of frames or a sheet of frames. A GIF or an MP4 is always a sequence.
    Form { Still, Sequence, Flipbook }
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
    /// The settings of a flipbook, which those above take the place of. Setting them asks for a flipbook.
    pub bake: Option<BakeSettings>,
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
    pub loops: bool,
    pub backdrop: Backdrop,
    pub alpha: Alpha,
    pub fits_camera: bool,
}

pub fn invalid_options(message: impl Into<Box<str>>, hint: &str) -> Diagnostic {
    Diagnostic::new(Code::ExportInvalid, message, "options that fit the format", hint)
}

/// Refuses an export that has too many frames, or that ends too late.
pub fn check_length(from: f64, frames: f64, fps: f64) -> Result<()> {
    if frames > MAX_FRAMES || from + frames / fps > MAX_END_SECONDS {
        let message = format!("{frames} frames from {from:.2} s on are too many, or too late");
        return Err(Diagnostic::limit(
            message,
            format!("{MAX_FRAMES} frames, within a day"),
            "export a shorter stretch",
        ));
    }
    Ok(())
}

impl ExportRequest {
    /// Asks for a flipbook with these settings, whose colour sheet is at `path`.
    pub fn flipbook(path: PathBuf, settings: BakeSettings) -> Self {
        Self { path, bake: Some(settings), ..Self::default() }
    }

    /// Returns all settings of the flipbook, if that is what is asked for.
    pub fn bake_settings(&self) -> Option<BakeSettings> {
        let is_flipbook = self.form.map_or(self.grid.is_some() || self.bake.is_some(), |form| form == Form::Flipbook);
        let settings = is_flipbook.then(|| self.bake.clone().unwrap_or_default())?;
        Some(BakeSettings {
            size: self.size.or(settings.size),
            fps: self.fps.or(settings.fps),
            from: self.from.or(settings.from),
            seconds: self.seconds.or(settings.seconds),
            grid: self.grid.or(settings.grid),
            loops: self.loops || settings.loops,
            backdrop: self.backdrop.unwrap_or(settings.backdrop),
            alpha: self.alpha.unwrap_or(settings.alpha),
            ..settings
        })
    }

    /// Takes the format from the file's extension, and infers the form from the other options if it is not given.
    fn format_and_form(&self) -> Result<(Format, Form)> {
        let extension = self.path.extension().and_then(|extension| extension.to_str()?.parse().ok());
        let format = extension.ok_or_else(|| {
            invalid_options(
                format!("`{}` has no known ending", self.path.display()),
                "end it in .png, .exr, .gif, .mp4 or .pack.json; a flipbook may also be a .tga",
            )
        })?;
        let is_numbered = self.path.file_name().is_some_and(|name| name.to_string_lossy().contains('#'));
        let is_sequence =
            is_numbered || self.seconds.is_some() || self.loops || matches!(format, Format::Gif | Format::Mp4);
        let implied = if is_sequence { Form::Sequence } else { Form::Still };
        Ok((format, self.form.unwrap_or(implied)))
    }

    /// Returns the requested options, or the format's defaults for those that were left out.
    pub fn resolved_options(&self) -> ResolvedOptions {
        let format = self.format_and_form().map_or(Format::Png, |(format, _)| format);
        ResolvedOptions {
            size: self.size.unwrap_or(if format == Format::Gif {
                UVec2::new(640, 360)
            } else {
                UVec2::new(1920, 1080)
            }),
            fps: self.fps.unwrap_or(if format == Format::Mp4 { 60.0 } else { 30.0 }),
            backdrop: self.backdrop.unwrap_or(if self.alpha.is_some() {
                Backdrop::Transparent
            } else {
                Backdrop::Stage
            }),
            alpha: self.alpha.unwrap_or(if format == Format::Exr { Alpha::Premultiplied } else { Alpha::Straight }),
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
        if self.alpha.is_some() && self.backdrop.is_some_and(|backdrop| backdrop != Backdrop::Transparent) {
            return Err(invalid_options("only a transparent backdrop has an alpha", "leave out one of the two"));
        }
        if let Some(settings) = self.bake_settings() {
            return BakePlan::new(&settings, &self.path).map(drop);
        }
        let (format, form) = self.format_and_form()?;
        let is_movie = matches!(format, Format::Gif | Format::Mp4);
        let rules = [
            (is_movie && form != Form::Sequence, "a still must be an image", "end its name in .png or .exr"),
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
                format == Format::Gif && self.fps.is_some_and(|fps| fps > MAX_GIF_FPS),
                "a GIF shows at most 50 frames a second",
                "lower the rate, or write MP4",
            ),
            (
                self.grid.is_some() || self.bake.is_some(),
                "only a flipbook has a grid, maps and a camera of its own",
                "leave those options out, or write a flipbook",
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
        let (fps, frames) = if form == Form::Still { (1.0, 1.0) } else { (fps, (seconds * fps).round().max(1.0)) };
        check_length(from, frames, fps)?;
        Ok(Self {
            path: request.path.clone(),
            format,
            form,
            size,
            fps,
            from,
            frames: frames as u32,
            loops: request.loops,
            backdrop,
            alpha,
            fits_camera: request.fits_camera,
        })
    }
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
