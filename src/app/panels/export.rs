//! The Export panel, which holds the export options and shows an export's progress.

use std::path::PathBuf;

use egui::{DragValue, TextEdit, Ui};
use egui_material_icons::icons::*;
use glam::UVec2;
use strum::VariantArray;

use super::{PanelContext, common::scrolling};
use crate::{
    app::{
        settings, theme,
        widgets::{self, labelled},
    },
    live::{Command, ExportJob, ExportProgress, ExportStatus, Playback},
    project::paths::stem,
    tools::capture::{Alpha, Backdrop, ExportRequest, Form},
};

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
enum ExportKind {
    #[default]
    #[strum(to_string = "GIF")]
    Gif,
    #[strum(to_string = "MP4")]
    Mp4,
    Still,
    Sequence,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
enum TimeRange {
    #[default]
    Automatic,
    #[strum(to_string = "Loop range")]
    LoopRange,
    Custom,
}

pub struct ExportForm {
    kind: ExportKind,
    is_exr: bool,
    size: UVec2,
    fps: f64,
    time_range: TimeRange,
    custom_start_seconds: f64,
    custom_length_seconds: f64,
    loops: bool,
    backdrop: Backdrop,
    alpha: Alpha,
    reframes: bool,
    /// The output path without its extension.
    file: String,
    /// The default path for the effect that is playing. When this changes, `file` is reset to it.
    default_file: String,
}

impl Default for ExportForm {
    fn default() -> Self {
        Self::of(ExportKind::default())
    }
}

pub(super) fn options_ui<T: Copy + PartialEq + ToString>(ui: &mut Ui, value: &mut T, all: &[T]) {
    choice_ui(ui, value, &Vec::from_iter(all.iter().map(|option| (*option, option.to_string()))));
}

/// Draws a row of options, each with its label.
pub(super) fn choice_ui<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, options: &[(T, impl AsRef<str>)]) {
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.spacing_mut().button_padding.x = 5.0;
    options.iter().for_each(|(option, label)| _ = ui.selectable_value(value, *option, label.as_ref()));
}

pub(super) fn pair_ui(ui: &mut Ui, pair: &mut UVec2, max: u32) {
    ui.add(DragValue::new(&mut pair.x).range(1..=max));
    ui.weak("×");
    ui.add(DragValue::new(&mut pair.y).range(1..=max));
}

impl ExportForm {
    fn of(kind: ExportKind) -> Self {
        let defaults = ExportRequest { form: Some(Self::form(kind)), ..ExportRequest::default() };
        let defaults = ExportRequest { path: PathBuf::from(format!("x.{}", Self::extension(kind, false))), ..defaults }
            .resolved_options();
        let (size, fps, backdrop, alpha) = (defaults.size, defaults.fps, defaults.backdrop, defaults.alpha);
        Self {
            kind,
            is_exr: false,
            size,
            fps,
            time_range: TimeRange::default(),
            custom_start_seconds: 0.0,
            custom_length_seconds: 2.0,
            loops: false,
            backdrop,
            alpha,
            reframes: false,
            file: String::new(),
            default_file: String::new(),
        }
    }

    fn form(kind: ExportKind) -> Form {
        match kind {
            ExportKind::Still => Form::Still,
            _ => Form::Sequence,
        }
    }

    fn extension(kind: ExportKind, is_exr: bool) -> &'static str {
        match kind {
            ExportKind::Gif => "gif",
            ExportKind::Mp4 => "mp4",
            _ if is_exr => "exr",
            _ => "png",
        }
    }

    fn job(&self, cx: &PanelContext<'_>, hz: f64) -> ExportJob {
        let (timeline, seconds, kind) = (&cx.status.timeline, |ticks: u32| f64::from(ticks) / hz, self.kind);
        let marked = timeline.loop_range.as_ref().filter(|_| self.time_range == TimeRange::LoopRange);
        let (from, length) = match marked {
            _ if kind == ExportKind::Still => (Some(seconds(timeline.playhead)), None),
            Some(range) => (Some(seconds(range.start)), Some(seconds(range.end - range.start))),
            None if self.time_range == TimeRange::Custom => {
                (Some(self.custom_start_seconds), Some(self.custom_length_seconds))
            }
            None => (None, None),
        };
        let number = if kind == ExportKind::Sequence { ".####" } else { "" };
        let request = ExportRequest {
            path: format!("{}{number}.{}", self.file.trim(), Self::extension(kind, self.is_exr)).into(),
            form: Some(Self::form(kind)),
            size: Some(self.size),
            fps: Some(self.fps),
            from,
            seconds: length,
            loops: self.loops && kind != ExportKind::Still,
            backdrop: Some(self.backdrop),
            alpha: (self.backdrop == Backdrop::Transparent && !self.is_exr).then_some(self.alpha),
            fits_camera: self.reframes,
            ..ExportRequest::default()
        };
        ExportJob { request, is_recorded: kind == ExportKind::Still || marked.is_some() }
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let compiled = playback.runtime.compiled_scene();
        let folder = compiled.location.clone().unwrap_or_else(settings::default_folder);
        let default_file = folder.join("exports").join(&*stem(&compiled.title)).display().to_string();
        if self.default_file != default_file {
            self.file.clone_from(&default_file);
            self.default_file = default_file;
        }
        scrolling(ui, |ui| {
            let mut kind = self.kind;
            ui.horizontal_wrapped(|ui| options_ui(ui, &mut kind, ExportKind::VARIANTS));
            if kind != self.kind {
                *self = Self { file: self.file.clone(), default_file: self.default_file.clone(), ..Self::of(kind) };
            }
            ui.separator();
            self.picture_ui(ui);
            self.time_ui(ui, cx);
            ui.separator();
            let job = self.job(cx, playback.runtime.rate().hz());
            labelled(ui, "File", |ui| ui.add(TextEdit::singleline(&mut self.file).desired_width(f32::INFINITY)));
            ui.add(
                egui::Label::new(egui::RichText::new(job.request.path.display().to_string()).size(11.5).weak()).wrap(),
            );
            let label = if job.request.first_file().exists() { "Export and replace" } else { "Export now" };
            progress_ui(ui, cx, Some(job), label);
        });
    }

    fn picture_ui(&mut self, ui: &mut Ui) {
        let is_image = !matches!(self.kind, ExportKind::Gif | ExportKind::Mp4);
        if is_image {
            let format_ui = |ui: &mut Ui| {
                [(false, "PNG"), (true, "EXR")]
                    .map(|(is_exr, name)| ui.selectable_value(&mut self.is_exr, is_exr, name))
            };
            labelled(ui, "Format", format_ui).1.on_hover_text(
                "PNG looks as the viewport does. EXR holds linear light, before bloom, exposure and tone mapping.",
            );
        }
        labelled(ui, "Frame", |ui| pair_ui(ui, &mut self.size, 8192)).1.on_hover_text("The pixels of one frame.");
        labelled(ui, "Backdrop", |ui| {
            options_ui(ui, &mut self.backdrop, &Backdrop::VARIANTS[..2 + usize::from(is_image)])
        });
        if self.backdrop == Backdrop::Transparent && !self.is_exr {
            let help = "Premultiplied keeps additive light exactly, and is what game engines want. Straight is for browsers and image editors.";
            labelled(ui, "Alpha", |ui| options_ui(ui, &mut self.alpha, Alpha::VARIANTS)).1.on_hover_text(help);
        }
        labelled(ui, "Camera", |ui| ui.checkbox(&mut self.reframes, "Fit the particles"))
            .1
            .on_hover_text("Otherwise it is the viewport's.");
    }

    fn time_ui(&mut self, ui: &mut Ui, cx: &PanelContext<'_>) {
        if self.kind == ExportKind::Still {
            labelled(ui, "Time", |ui| ui.weak("At the playhead"));
            return;
        }
        let is_offered =
            |time_range: &TimeRange| *time_range != TimeRange::LoopRange || cx.status.timeline.loop_range.is_some();
        let offered: Vec<_> = TimeRange::VARIANTS.iter().copied().filter(is_offered).collect();
        self.time_range = Some(self.time_range).filter(is_offered).unwrap_or_default();
        let help = "Automatic shows a one-shot whole, or a stream once it has filled. A loop range on the timeline plays what you recorded.";
        labelled(ui, "Time", |ui| options_ui(ui, &mut self.time_range, &offered)).1.on_hover_text(help);
        if self.time_range == TimeRange::Custom {
            labelled(ui, "", |ui| {
                let field = |seconds, min: f64| DragValue::new(seconds).range(min..=3600.0).speed(0.02).suffix(" s");
                ui.add(field(&mut self.custom_start_seconds, 0.0).prefix("from "));
                ui.add(field(&mut self.custom_length_seconds, 0.01).prefix("for "));
            });
        }
        let max = if self.kind == ExportKind::Gif { 50.0 } else { 1000.0 };
        labelled(ui, "Rate", |ui| {
            ui.add(DragValue::new(&mut self.fps).range(1.0..=max).max_decimals(3).suffix(" a second"))
        });
        labelled(ui, "Loop", |ui| ui.checkbox(&mut self.loops, "Without a seam"))
            .1
            .on_hover_text("Fades the end into the start.");
    }
}

/// Shows how far the running export has come, or else the button that starts `job` and how the last export ended.
/// Returns true if the job was started.
pub(super) fn progress_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, job: Option<ExportJob>, label: &str) -> bool {
    if let Some(ExportStatus::Running(ExportProgress { frames_done: done, frame_count: frames })) = cx.status.export {
        let bar = egui::ProgressBar::new(done as f32 / frames.max(1) as f32).fill(theme::EMBER.gamma_multiply(0.6));
        ui.add(if done == 0 { bar.text("Starting…") } else { bar.show_percentage() });
        if ui.button("Cancel the export").clicked() {
            cx.send(Command::CancelExport);
        }
        return false;
    }
    let button_ui = |ui: &mut Ui| ui.add_sized([ui.available_width(), 28.0], widgets::primary_button(label));
    let is_started = ui.add_enabled_ui(job.is_some(), button_ui).inner.clicked();
    if let Some(job) = job.filter(|_| is_started) {
        cx.send(Command::Export(job));
    }
    let (icon, color, text) = match &cx.status.export {
        Some(ExportStatus::Finished(Ok(done))) => {
            (ICON_CHECK_CIRCLE, theme::GOOD, format!("Wrote {}: {}.", done.path.display(), done.summary))
        }
        Some(ExportStatus::Finished(Err(error))) => {
            (ICON_ERROR, theme::ERROR, format!("{}: {}.", error.message, error.hint))
        }
        Some(ExportStatus::Refused) => (ICON_ERROR, theme::DIM, "Nothing was written.".to_owned()),
        _ => return is_started,
    };
    widgets::notice(ui, widgets::icon(icon, color), text);
    is_started
}
