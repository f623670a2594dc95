//! The menu bar above the panels, the status bar below them, and the window's title.

use std::path::PathBuf;

use egui::{RichText, Ui};
use egui_material_icons::icons::*;
use strum::VariantArray;

use super::{
    actions::Action,
    dock::Pane,
    panels::{Request, Scope},
    theme,
    widgets::{self, chip, counted},
};
use crate::{
    live::Status,
    project::{paths::file_name, presets},
};

/// The name of what was opened last.
fn document(status: &Status) -> String {
    let name = status.entry.as_ref().map(|entry| file_name(entry).to_owned());
    name.or_else(|| status.path.as_ref().map(|path| path.display().to_string())).unwrap_or_default()
}

fn errors(status: &Status) -> usize {
    status.problems.iter().filter(|problem| problem.is_error()).count()
}

pub fn window_title(status: &Status, is_edited: bool) -> String {
    match (document(status) + if is_edited { "*" } else { "" }, errors(status)) {
        (name, _) if name.is_empty() => "Emberscope".to_owned(),
        (name, 0) => format!("{name} - Emberscope"),
        (name, errors) => format!("{name} ({}) - Emberscope", counted(errors, "error")),
    }
}

/// Lists groups of actions with a line between them.
fn actions_ui(ui: &mut Ui, scope: &mut Scope<'_>, groups: &[&[Action]]) {
    for (at, group) in groups.iter().enumerate() {
        if at > 0 {
            ui.separator();
        }
        for &action in *group {
            if ui.add_enabled_ui(scope.is_possible(action), |ui| action.menu_ui(ui, scope.is_on(action))).inner {
                scope.act(action);
            }
        }
    }
}

fn file_menu_ui(ui: &mut Ui, scope: &mut Scope<'_>, recent: &[PathBuf]) {
    actions_ui(ui, scope, &[&[Action::NewEffect, Action::OpenFile, Action::OpenFolder]]);
    ui.add_enabled_ui(!recent.is_empty(), |ui| {
        ui.menu_button((widgets::icon(ICON_HISTORY, theme::DIM), "Recent"), |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let chosen = recent.iter().filter(|path| ui.button(path.display().to_string()).clicked());
            scope.requests.extend(chosen.cloned().map(Request::Open));
        });
    });
    ui.menu_button((widgets::icon(ICON_AUTO_AWESOME, theme::DIM), "Presets"), |ui| {
        let chosen = presets::ALL.iter().filter(|(name, about)| ui.button(*name).on_hover_text(*about).clicked());
        scope.requests.extend(chosen.map(|(name, _)| Request::open_preset(name)));
    });
    actions_ui(
        ui,
        scope,
        &[
            &[],
            &[Action::Save, Action::Revert, Action::Reload],
            &[Action::Export, Action::ExportPack],
            &[Action::SaveScene, Action::Capture, Action::Unpack],
            &[Action::Quit],
        ],
    );
}

pub fn menu_ui(ui: &mut Ui, scope: &mut Scope<'_>, recent: &[PathBuf]) {
    use Action::*;
    egui::MenuBar::new().ui(ui, |ui| {
        ui.label(widgets::icon(ICON_LOCAL_FIRE_DEPARTMENT, theme::EMBER).size(20.0));
        ui.label(RichText::new("Emberscope").size(15.0).color(egui::Color32::WHITE));
        ui.add_space(10.0);
        ui.spacing_mut().button_padding.x = 8.0;
        ui.menu_button("File", |ui| file_menu_ui(ui, scope, recent));
        ui.menu_button("Edit", |ui| {
            actions_ui(ui, scope, &[&[Undo, Redo], &[MoveTool, TurnTool, ScaleTool], &[Find, GoToLine, Palette]]);
        });
        ui.menu_button("Playback", |ui| {
            actions_ui(
                ui,
                scope,
                &[
                    &[TogglePlay, Step, StepBack, Rewind],
                    &[Restart, Replay, NextSeed, ForgeaxRandoms],
                    &[AutoLoop, LoopFromHere, LoopToHere, ClearLoop],
                    &[PauseOnFault, ClearRecording, LoseDevice],
                ],
            )
        });
        ui.menu_button("Emitter", |ui| {
            let selection = scope.selection;
            actions_ui(ui, scope, &[&[AddEmitter, Duplicate, Delete], &[]]);
            ui.add_enabled_ui(scope.is_possible(Duplicate), |ui| super::panels::additions_ui(ui, scope, selection));
            actions_ui(
                ui,
                scope,
                &[&[], &[FitBounds, FitCapacity], &[SelectNext, SelectPrevious], &[Mute, Isolate, Hide, ShowAll]],
            );
        });
        ui.menu_button("View", |ui| {
            actions_ui(
                ui,
                scope,
                &[
                    &[Frame, NextLighting, ToggleStage],
                    &[ToggleBounds, ToggleFields, FreezeCull, FollowCamera],
                    &[Pin, SideBySide],
                    &[],
                ],
            );
            let chosen = Pane::VARIANTS
                .iter()
                .filter(|pane| ui.button((widgets::icon(pane.icon(), theme::DIM), pane.to_string())).clicked());
            scope.requests.extend(chosen.copied().map(Request::Reveal));
            actions_ui(ui, scope, &[&[], &[ResetLayout]]);
        });
        ui.add_space(18.0);
        [Design, Code, Debug].into_iter().for_each(|action| scope.labelled_ui(ui, action));
        ui.add_space(18.0);
        [Undo, Redo, Palette].into_iter().for_each(|action| scope.button_ui(ui, action));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| document_ui(ui, scope));
    });
}

/// What is open, and whether it is current, from right to left.
fn document_ui(ui: &mut Ui, scope: &mut Scope<'_>) {
    let status = scope.status;
    let edited = scope.documents.edited().count();
    if edited > 0
        && Action::Save
            .explained(chip(ui, ICON_SAVE, &format!("Save {}", counted(edited, "file")), theme::EMBER))
            .clicked()
    {
        scope.act(Action::Save);
    }
    if status.is_opening || status.path.is_none() {
        chip(ui, ICON_HOURGLASS_TOP, "Opening…", theme::DIM);
    } else if errors(status) > 0 {
        if chip(ui, ICON_ERROR, &counted(errors(status), "error"), theme::ERROR).clicked() {
            scope.requests.push(Request::Reveal(Pane::Problems));
        }
    } else if scope.repro().is_some() {
        if Action::Unpack.explained(chip(ui, ICON_UNARCHIVE, "Unpack to edit", theme::EMBER)).clicked() {
            scope.act(Action::Unpack);
        }
    } else if status.preset().is_some() {
        if edited == 0 && Action::Save.explained(chip(ui, ICON_EDIT, "Save a copy", theme::EMBER)).clicked() {
            scope.act(Action::Save);
        }
    } else if edited == 0 {
        let text = status
            .reload_seconds
            .map_or("Watching for saves".to_owned(), |seconds| format!("Reloaded in {:.0} ms", seconds * 1e3));
        chip(ui, ICON_BOLT, &text, theme::GOOD)
            .on_hover_text("Save any of its files in any editor, and the change shows here.");
    }
    let path = status.path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
    ui.add(egui::Label::new(document(status)).truncate()).on_hover_text(path);
}

pub fn status_ui(ui: &mut Ui, scope: &Scope<'_>, adapter: &wgpu::AdapterInfo) {
    let small = |text: String, color| RichText::new(text).size(11.5).color(color);
    let right = |ui: &mut Ui| {
        let Some(playback) = &scope.status.playback else { return };
        let alive: u64 = playback.counters.iter().flatten().map(|counters| u64::from(counters.alive)).sum();
        let [pools, checkpoints] =
            [playback.pool_bytes, scope.status.timeline.checkpoints.1].map(|bytes| bytes as f64 / f64::from(1 << 20));
        ui.label(small(
            format!(
                "{}   ·   {pools:.1} MiB in pools   ·   {checkpoints:.1} MiB in checkpoints",
                counted(alive as usize, "particle")
            ),
            theme::DIM,
        ));
    };
    widgets::row(ui, right, |ui| {
        let (text, color) = match adapter.device_type {
            wgpu::DeviceType::Cpu => {
                (format!("No GPU: running slowly on the software driver {}", adapter.name), theme::WARNING)
            }
            _ => (format!("{}   ·   {}", adapter.name, adapter.backend), theme::DIM),
        };
        ui.label(widgets::icon(ICON_MEMORY, color).size(13.0));
        ui.label(small(text, color));
    });
}
