//! The menu bar above the panels.

use crate::app::{
    actions::Action,
    dock::Pane,
    panels::{PanelContext, Request, additions_ui},
    theme,
    widgets::{self},
};
use crate::project::presets;
use egui::{RichText, Ui};
use egui_material_icons::icons::*;
use std::path::PathBuf;
use strum::VariantArray;

use super::document::document_ui;

/// Lists groups of actions with a line between them.
fn actions_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, groups: &[&[Action]]) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for &action in *group {
            if ui.add_enabled_ui(cx.is_enabled(action), |ui| action.menu_ui(ui, cx.is_on(action))).inner {
                cx.request_action(action);
            }
        }
    }
}

fn file_menu_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, recent: &[PathBuf]) {
    actions_ui(ui, cx, &[&[Action::NewEffect, Action::OpenFile, Action::OpenFolder]]);
    ui.add_enabled_ui(!recent.is_empty(), |ui| {
        ui.menu_button((widgets::icon(ICON_HISTORY, theme::DIM), "Recent"), |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let chosen = recent.iter().filter(|path| ui.button(path.display().to_string()).clicked());
            cx.requests.extend(chosen.cloned().map(Request::Open));
        });
    });
    ui.menu_button((widgets::icon(ICON_AUTO_AWESOME, theme::DIM), "Presets"), |ui| {
        let chosen = presets::ALL.iter().filter(|(name, about)| ui.button(*name).on_hover_text(*about).clicked());
        cx.requests.extend(chosen.map(|(name, _)| Request::open_preset(name)));
    });
    actions_ui(
        ui,
        cx,
        &[
            &[],
            &[Action::AddModel, Action::AddPanorama],
            &[Action::Save, Action::Revert, Action::Reload],
            &[Action::Export, Action::Bake, Action::ExportPack],
            &[Action::SaveScene, Action::Capture, Action::Unpack],
            &[Action::Quit],
        ],
    );
}

pub fn menu_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, recent: &[PathBuf]) {
    use Action::*;
    egui::MenuBar::new().ui(ui, |ui| {
        ui.label(widgets::icon(ICON_LOCAL_FIRE_DEPARTMENT, theme::EMBER).size(20.0));
        ui.label(RichText::new("Emberscope").size(15.0).color(egui::Color32::WHITE));
        ui.add_space(10.0);
        ui.spacing_mut().button_padding.x = 8.0;
        ui.menu_button("File", |ui| file_menu_ui(ui, cx, recent));
        ui.menu_button("Edit", |ui| {
            actions_ui(
                ui,
                cx,
                &[&[Undo, Redo], &[MoveTool, RotateTool, ScaleTool, PickBone], &[Find, GoToLine, Palette]],
            );
        });
        ui.menu_button("Playback", |ui| {
            actions_ui(
                ui,
                cx,
                &[
                    &[TogglePlay, Step, StepBack, Rewind],
                    &[Restart, Replay, NextSeed, ForgeaxRandoms],
                    &[AutoLoop, LoopFromHere, LoopToHere, ClearLoop],
                    &[PauseOnFault, ClearRecording, LoseDevice],
                ],
            )
        });
        ui.menu_button("Emitter", |ui| {
            let selection = cx.selection;
            actions_ui(ui, cx, &[&[AddEmitter, Duplicate, Delete], &[]]);
            ui.add_enabled_ui(cx.is_enabled(Duplicate) && selection.emitter.is_some(), |ui| {
                additions_ui(ui, cx, selection)
            });
            actions_ui(
                ui,
                cx,
                &[&[], &[FitBounds, FitCapacity], &[SelectNext, SelectPrevious], &[Mute, Isolate, Hide, ShowAll]],
            );
        });
        ui.menu_button("View", |ui| {
            actions_ui(
                ui,
                cx,
                &[
                    &[Frame, NextLighting, ToggleStage],
                    &[ToggleBounds, ToggleFields, FreezeCull, FollowCamera],
                    &[Pin, SideBySide, CompareTickRates],
                    &[],
                ],
            );
            let chosen = Pane::VARIANTS
                .iter()
                .filter(|pane| ui.button((widgets::icon(pane.icon(), theme::DIM), pane.to_string())).clicked());
            cx.requests.extend(chosen.copied().map(Request::Reveal));
            actions_ui(ui, cx, &[&[], &[ResetLayout]]);
        });
        ui.menu_button("Help", |ui| actions_ui(ui, cx, &[&[CopySystemInformation]]));
        ui.add_space(18.0);
        [Design, Code, Debug].into_iter().for_each(|action| cx.labelled_ui(ui, action));
        ui.add_space(18.0);
        [Undo, Redo, Palette].into_iter().for_each(|action| cx.button_ui(ui, action));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| document_ui(ui, cx));
    });
}
