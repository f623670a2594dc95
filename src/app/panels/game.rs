//! The Game panel, which sets a running game's snapshot beside what plays here.

use egui::{Color32, ComboBox, Label, Layout, RichText, Ui};
use egui_material_icons::icons::*;

use super::{PanelContext, Request, common::scrolling};
use crate::{
    app::{actions::Action, theme, widgets},
    effect::source::GameSnapshot,
    live::{Command, Playback},
    project::GameMoment,
    tools::capture::{ComparedValue, GameComparison},
};

#[derive(Default)]
pub struct GamePanel {
    shows_only_differences: bool,
}

impl GamePanel {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let Some(moment) = &playback.runtime.compiled_scene().game_moment else {
            return scrolling(ui, |ui| instructions_ui(ui, cx));
        };
        let comparison = GameComparison::new(moment, &playback.runtime);
        player_ui(ui, cx, moment);
        ui.horizontal_wrapped(|ui| self.summary_ui(ui, cx, playback, &comparison));
        scrolling(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            for note in &comparison.notes {
                widgets::notice(ui, widgets::icon(ICON_INFO, theme::COOL), note.clone());
            }
            ui.add_space(4.0);
            row_ui(
                ui,
                ["", "In the game", "Here"].map(|title| RichText::new(title).size(12.0).color(theme::DIM)),
                Color32::TRANSPARENT,
            );
            self.values_ui(ui, &comparison.values);
            for emitter in &comparison.emitters {
                if !self.shows_only_differences || emitter.values.iter().any(|value| value.differs) {
                    ui.add_space(4.0);
                    ui.horizontal(|ui| {
                        let index = playback.runtime.players()[0].effect.emitter_index(&emitter.id);
                        widgets::dot(ui, theme::emitter_color(index.unwrap_or_default()));
                        ui.label(&emitter.id);
                    });
                    self.values_ui(ui, &emitter.values);
                }
            }
            ui.add_space(6.0);
            ui.weak("The game's fingerprint cannot be reproduced, so a change in the WGSL does not show here.");
        });
    }

    fn summary_ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback, comparison: &GameComparison) {
        match comparison.difference_count() {
            0 => widgets::chip(ui, ICON_CHECK_CIRCLE, "No differences", theme::GOOD),
            1 => widgets::chip(ui, ICON_WARNING, "1 difference", theme::WARNING),
            count => widgets::chip(ui, ICON_WARNING, &format!("{count} differences"), theme::WARNING),
        };
        ui.checkbox(&mut self.shows_only_differences, "Only differences");
        let tick = comparison.tick;
        if playback.runtime.ticks_run() != tick
            && ui
                .button(format!("Back to tick {tick}"))
                .on_hover_text("Spawn counts are compared only there.")
                .clicked()
        {
            cx.send(Command::Play(false));
            cx.send(Command::Seek(tick));
        }
    }

    fn values_ui(&self, ui: &mut Ui, values: &[ComparedValue]) {
        for value in values.iter().filter(|value| value.differs || !self.shows_only_differences) {
            let (color, fill) = match value.differs {
                true => (theme::WARNING, theme::WARNING.gamma_multiply(0.1)),
                false => (theme::TEXT, Color32::TRANSPARENT),
            };
            let name = RichText::new(&value.name).size(12.0).color(if value.differs { color } else { theme::DIM });
            let [game, ours] = value.texts().map(|text| RichText::new(text).size(12.0).color(color));
            row_ui(ui, [name, game, ours], fill);
        }
    }
}

/// Draws three cells of equal width, whose text wraps.
fn row_ui(ui: &mut Ui, cells: [RichText; 3], fill: Color32) {
    egui::Frame::new().fill(fill).corner_radius(3).inner_margin(egui::Margin::symmetric(4, 1)).show(ui, |ui| {
        ui.columns(cells.len(), |columns| {
            for (column, cell) in columns.iter_mut().zip(cells) {
                column.with_layout(Layout::top_down(egui::Align::Min), |ui| ui.add(Label::new(cell).wrap()));
            }
        });
    });
}

/// Draws the menu of the snapshot's players.
fn player_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, moment: &GameMoment) {
    let players = &moment.matched.snapshot.players;
    let title = |index: usize| {
        let effect = moment.matched.effect_name(index).unwrap_or_else(|| "an unknown effect".to_owned());
        format!("Player {}: {effect}", players[index].handle)
    };
    if players.len() == 1 {
        ui.label(RichText::new(title(0)).size(15.0));
        return;
    }
    let selected = format!("{}  ({} of {})", title(moment.index), moment.index + 1, players.len());
    ComboBox::from_id_salt("player").selected_text(selected).width(ui.available_width()).truncate().show_ui(ui, |ui| {
        for (index, player) in players.iter().enumerate() {
            let label = RichText::new(format!("{}, seed {}", title(index), player.seed));
            let label = if moment.matched.entries[index].is_some() { label } else { label.color(theme::FAINT) };
            if ui.selectable_label(index == moment.index, label).clicked() {
                match moment.matched.moment(index) {
                    Ok(moment) => cx.send(Command::GoToGameMoment(moment)),
                    Err(problem) => cx.requests.push(Request::ShowProblem(problem)),
                }
            }
        }
    });
}

fn instructions_ui(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    widgets::section(ui, "See a moment of the running game");
    ui.label("Open the game's assets folder here, and run this in the game's console:");
    egui::Frame::new().fill(theme::GUTTER).corner_radius(5).inner_margin(8).show(ui, |ui| {
        ui.add(Label::new(RichText::new(GameSnapshot::CONSOLE_LINE).monospace().size(11.5).color(theme::COOL)).wrap());
    });
    if ui.button((ICON_CONTENT_COPY.rich_text().size(14.0), "Copy this line")).clicked() {
        ui.ctx().copy_text(GameSnapshot::CONSOLE_LINE.to_owned());
    }
    let paste = ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(egui::Modifiers::COMMAND, egui::Key::V));
    ui.add_space(4.0);
    ui.label(format!("Then press {paste} in this window. A snapshot that was saved opens like any other file."));
    cx.labelled_ui(ui, Action::OpenFile);
}
