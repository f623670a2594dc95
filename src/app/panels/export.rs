//! Asks what to export, and shows how far that is.

use std::path::PathBuf;

use egui::{DragValue, TextEdit, Ui};
use egui_material_icons::icons::*;
use glam::UVec2;
use strum::VariantArray;

use super::{Scope, scrolling};
use crate::{
    app::{
        settings, theme,
        widgets::{self, labelled},
    },
    capture::{Alpha, Backdrop, Export, Form},
    live::{Command, ExportJob, Exporting, Playback},
    project::{Overwrite, paths::stem},
};

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
enum Kind {
    #[default]
    #[strum(to_string = "GIF")]
    Gif,
    #[strum(to_string = "MP4")]
    Mp4,
    Still,
    Sequence,
    Flipbook,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
enum Stretch {
    #[default]
    Automatic,
    #[strum(to_string = "Loop range")]
    Marked,
    Custom,
}

pub struct ExportForm {
    kind: Kind,
    is_exr: bool,
    size: UVec2,
    fps: f64,
    stretch: Stretch,
    /// The start and the length of a custom stretch, in seconds.
    times: [f64; 2],
    grid: UVec2,
    loops: bool,
    backdrop: Backdrop,
    alpha: Alpha,
    reframes: bool,
    /// The file without its ending.
    file: String,
    /// The one that was proposed for what plays. When that changes, so does the file.
    proposed: String,
}

impl Default for ExportForm {
    fn default() -> Self {
        Self::of(Kind::default())
    }
}

fn options_ui<T: Copy + PartialEq + ToString>(ui: &mut Ui, value: &mut T, all: &[T]) {
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.spacing_mut().button_padding.x = 5.0;
    all.iter().for_each(|own| _ = ui.selectable_value(value, *own, own.to_string()));
}

fn pair_ui(ui: &mut Ui, pair: &mut UVec2, most: u32) {
    ui.add(DragValue::new(&mut pair.x).range(1..=most));
    ui.weak("×");
    ui.add(DragValue::new(&mut pair.y).range(1..=most));
}

impl ExportForm {
    fn of(kind: Kind) -> Self {
        let (defaults, is_sheet) =
            (Export { form: Some(Self::form(kind)), ..Export::default() }, kind == Kind::Flipbook);
        let defaults = Export { path: PathBuf::from(format!("x.{}", Self::ending(kind, false))), ..defaults }.choices();
        let (size, fps, backdrop, alpha) = (defaults.size, defaults.fps, defaults.backdrop, defaults.alpha);
        Self {
            kind,
            is_exr: false,
            size,
            fps,
            stretch: Stretch::default(),
            times: [0.0, 2.0],
            grid: UVec2::splat(8),
            loops: false,
            backdrop,
            alpha,
            reframes: is_sheet,
            file: String::new(),
            proposed: String::new(),
        }
    }

    fn form(kind: Kind) -> Form {
        match kind {
            Kind::Still => Form::Still,
            Kind::Flipbook => Form::Flipbook,
            _ => Form::Sequence,
        }
    }

    fn ending(kind: Kind, is_exr: bool) -> &'static str {
        match kind {
            Kind::Gif => "gif",
            Kind::Mp4 => "mp4",
            _ if is_exr => "exr",
            _ => "png",
        }
    }

    fn job(&self, scope: &Scope<'_>, hz: f64) -> ExportJob {
        let (timeline, seconds, kind) = (&scope.status.timeline, |ticks: u32| f64::from(ticks) / hz, self.kind);
        let marked = timeline.loop_range.as_ref().filter(|_| self.stretch == Stretch::Marked);
        let (from, length) = match marked {
            _ if kind == Kind::Still => (Some(seconds(timeline.playhead)), None),
            Some(range) => (Some(seconds(range.start)), Some(seconds(range.end - range.start))),
            None => Some(self.times).filter(|_| self.stretch == Stretch::Custom).map(Into::into).unzip(),
        };
        let number = if kind == Kind::Sequence { ".####" } else { "" };
        let request = Export {
            path: format!("{}{number}.{}", self.file.trim(), Self::ending(kind, self.is_exr)).into(),
            form: Some(Self::form(kind)),
            size: Some(self.size),
            fps: (kind != Kind::Flipbook).then_some(self.fps),
            from,
            seconds: length,
            grid: (kind == Kind::Flipbook).then_some(self.grid),
            loops: self.loops && kind != Kind::Still,
            backdrop: Some(self.backdrop),
            alpha: (self.backdrop == Backdrop::Transparent && !self.is_exr).then_some(self.alpha),
            reframes: self.reframes,
            overwrite: Overwrite::Nothing,
        };
        ExportJob { request, is_recorded: kind == Kind::Still || marked.is_some() }
    }

    pub fn ui(&mut self, ui: &mut Ui, scope: &mut Scope<'_>, playback: &Playback) {
        let show = playback.runtime.show();
        let folder = show.location.clone().unwrap_or_else(settings::own_folder);
        let proposed = folder.join("exports").join(&*stem(&show.title)).display().to_string();
        if self.proposed != proposed {
            (self.file, self.proposed) = (proposed.clone(), proposed);
        }
        scrolling(ui, |ui| {
            let mut kind = self.kind;
            ui.horizontal_wrapped(|ui| options_ui(ui, &mut kind, Kind::VARIANTS));
            if kind != self.kind {
                *self = Self { file: self.file.clone(), proposed: self.proposed.clone(), ..Self::of(kind) };
            }
            ui.separator();
            self.picture_ui(ui);
            self.time_ui(ui, scope);
            ui.separator();
            let job = self.job(scope, playback.runtime.rate().hz());
            labelled(ui, "File", |ui| ui.add(TextEdit::singleline(&mut self.file).desired_width(f32::INFINITY)));
            ui.add(
                egui::Label::new(egui::RichText::new(job.request.path.display().to_string()).size(11.5).weak()).wrap(),
            );
            progress_ui(ui, scope, job);
        });
    }

    fn picture_ui(&mut self, ui: &mut Ui) {
        let is_image = !matches!(self.kind, Kind::Gif | Kind::Mp4);
        if is_image {
            let format_ui = |ui: &mut Ui| {
                [(false, "PNG"), (true, "EXR")]
                    .map(|(is_exr, name)| ui.selectable_value(&mut self.is_exr, is_exr, name))
            };
            labelled(ui, "Format", format_ui).1.on_hover_text(
                "PNG looks as the viewport does. EXR holds linear light, before bloom and tone mapping.",
            );
        }
        labelled(ui, "Frame", |ui| pair_ui(ui, &mut self.size, 8192)).1.on_hover_text("The pixels of one frame.");
        if self.kind == Kind::Flipbook {
            labelled(ui, "Grid", |ui| pair_ui(ui, &mut self.grid, 64)).1.on_hover_text("Columns and rows.");
        }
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

    fn time_ui(&mut self, ui: &mut Ui, scope: &Scope<'_>) {
        if self.kind == Kind::Still {
            labelled(ui, "Time", |ui| ui.weak("At the playhead"));
            return;
        }
        let is_offered = |stretch: &Stretch| *stretch != Stretch::Marked || scope.status.timeline.loop_range.is_some();
        let offered: Vec<_> = Stretch::VARIANTS.iter().copied().filter(is_offered).collect();
        self.stretch = Some(self.stretch).filter(is_offered).unwrap_or_default();
        let help = "Automatic shows a one-shot whole, or a stream once it has filled. A loop range on the timeline plays what you recorded.";
        labelled(ui, "Time", |ui| options_ui(ui, &mut self.stretch, &offered)).1.on_hover_text(help);
        if self.stretch == Stretch::Custom {
            labelled(ui, "", |ui| {
                for (time, (word, least)) in self.times.iter_mut().zip([("from ", 0.0), ("for ", 0.01)]) {
                    ui.add(DragValue::new(time).range(least..=3600.0).speed(0.02).prefix(word).suffix(" s"));
                }
            });
        }
        if self.kind != Kind::Flipbook {
            let most = if self.kind == Kind::Gif { 50.0 } else { 1000.0 };
            labelled(ui, "Rate", |ui| {
                ui.add(DragValue::new(&mut self.fps).range(1.0..=most).max_decimals(3).suffix(" a second"))
            });
        }
        labelled(ui, "Loop", |ui| ui.checkbox(&mut self.loops, "Without a seam"))
            .1
            .on_hover_text("Fades the end into the start.");
    }
}

fn progress_ui(ui: &mut Ui, scope: &mut Scope<'_>, job: ExportJob) {
    if let Some(Exporting::Running(done, frames)) = scope.status.export {
        let bar = egui::ProgressBar::new(done as f32 / frames.max(1) as f32).fill(theme::EMBER.gamma_multiply(0.6));
        ui.add(bar.text(if done == 0 { "Starting…".to_owned() } else { format!("{done} of {frames} frames") }));
        if ui.button("Cancel the export").clicked() {
            scope.send(Command::Export(None));
        }
        return;
    }
    let label = if job.request.first_file().exists() { "Export and replace" } else { "Export now" };
    if ui.add_sized([ui.available_width(), 28.0], widgets::primary(label)).clicked() {
        scope.send(Command::Export(Some(job)));
    }
    let (icon, color, text) = match &scope.status.export {
        Some(Exporting::Ended(Ok(done))) => {
            (ICON_CHECK_CIRCLE, theme::GOOD, format!("Wrote {}: {}.", done.path.display(), done.summary))
        }
        Some(Exporting::Ended(Err(error))) => (ICON_ERROR, theme::ERROR, format!("{}: {}.", error.message, error.hint)),
        Some(Exporting::Refused(_)) => (ICON_ERROR, theme::DIM, "Nothing was written.".to_owned()),
        _ => return,
    };
    widgets::notice(ui, widgets::icon(icon, color), text);
}
