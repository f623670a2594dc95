//! The Outliner panel, a tree of players, emitters and renderers with Mute, Isolate and Hide buttons, followed by the
//! scene's models.

use std::collections::HashSet;

use egui::{Color32, RichText, Sense, Ui, UiBuilder, vec2};
use egui_material_icons::{MaterialIcon, icons::*};

use super::{
    PanelContext, Request, Selection, Toggle,
    common::player_name,
    inspector::additions_ui,
    models::{add_player_menu, model_icon, shown_models},
};
use crate::{
    app::{actions::Action, theme, widgets},
    effect::source::{self, Input, RendererKind},
    live::{Command, Playback},
};

const ROW_HEIGHT: f32 = 24.0;
/// If there are more players than this, they start collapsed.
const MAX_EXPANDED_PLAYERS: usize = 4;

#[derive(Default)]
pub struct Outliner {
    /// The rows that the user has expanded or collapsed, away from their default state.
    toggled_rows: HashSet<Selection>,
}

fn kind_icon(kind: RendererKind) -> MaterialIcon {
    match kind {
        RendererKind::Billboard => ICON_BLUR_ON,
        RendererKind::Mesh => ICON_DEPLOYED_CODE,
        RendererKind::Ribbon => ICON_GESTURE,
        RendererKind::Trail => ICON_MOVING,
        RendererKind::Beam => ICON_BOLT,
    }
}

impl Outliner {
    fn is_open(&self, row: Selection, players: usize) -> bool {
        (row.emitter.is_some() || players <= MAX_EXPANDED_PLAYERS) != self.toggled_rows.contains(&row)
    }

    fn rows(&self, playback: &Playback) -> Vec<Selection> {
        let (players, mut rows) = (playback.runtime.players(), Vec::new());
        for (player, state) in players.iter().enumerate() {
            let top = Selection::of_player(player);
            rows.push(top);
            for (emitter_index, emitter) in
                state.effect.emitters.iter().enumerate().filter(|_| self.is_open(top, players.len()))
            {
                let row = Selection { emitter: Some(emitter_index), ..top };
                let renderers = (0..emitter.renderers.len()).filter(|_| self.is_open(row, players.len()));
                let fields = (0..emitter.grids.len()).filter(|_| self.is_open(row, players.len()));
                rows.extend(
                    std::iter::once(row)
                        .chain(renderers.map(|renderer_index| Selection { renderer: Some(renderer_index), ..row })),
                );
                rows.extend(fields.map(|field_index| Selection { field: Some(field_index), ..row }));
            }
        }
        rows.extend(shown_models(playback).map(|(index, _)| Selection::of_model(index)));
        rows
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let rows = self.rows(playback);
        egui::Panel::bottom("outliner's buttons").frame(egui::Frame::NONE).show_separator_line(false).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                cx.button_ui(ui, Action::AddEmitter);
                let add_player = |ui: &mut Ui| widgets::icon_button(ui, ICON_FLARE, "Add a player", None, 26.0);
                let button = ui.add_enabled_ui(cx.repro().is_none(), add_player).inner;
                add_player_menu(
                    &button.on_hover_text("Add a player: another effect or a preset, in the same scene"),
                    cx,
                );
                cx.button_ui(ui, Action::AddModel);
                [Action::Duplicate, Action::Delete].into_iter().for_each(|action| cx.button_ui(ui, action));
            });
        });
        ui.spacing_mut().item_spacing = vec2(2.0, 0.0);
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
            for &row in &rows[shown] {
                let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
                let response = ui.interact(rect, ui.scope_id().with(row), Sense::click());
                if cx.selection == row || response.contains_pointer() {
                    ui.painter().rect_filled(rect, 5.0, theme::RAISED);
                }
                if response.clicked() || response.secondary_clicked() {
                    cx.requests.push(Request::Select(row));
                }
                response.widget_info(|| {
                    egui::WidgetInfo::selected(egui::Role::TreeItem, true, cx.selection == row, name(playback, row))
                });
                response.context_menu(|ui| menu_ui(ui, cx, playback, row));
                let mut ui = ui.new_child(UiBuilder::new().max_rect(rect).id_salt(row));
                match row.model {
                    Some(index) => model_row_ui(&mut ui, playback, index),
                    None => self.row_ui(&mut ui, cx, playback, row),
                }
            }
        });
    }

    fn row_ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback, row: Selection) {
        let player = &playback.runtime.players()[row.player];
        let emitter = row.emitter.map(|emitter_index| (emitter_index, &player.effect.emitters[emitter_index].source));
        let renderer =
            emitter.zip(row.renderer).map(|((_, emitter), renderer_index)| &emitter.renderers[renderer_index]);
        let name = name(playback, row);
        if row.field.is_some() {
            ui.horizontal_centered(|ui| {
                ui.add_space(44.0);
                ui.label(widgets::icon(ICON_AIR, theme::COOL).size(14.0));
                ui.add_space(3.0);
                ui.label(RichText::new(name).size(12.5).color(theme::DIM));
            });
            return;
        }
        let is_running =
            player.playing && row.emitter.is_none_or(|emitter_index| player.emitters[emitter_index].enabled);
        let is_active =
            is_running && renderer.is_none_or(|renderer| renderer.enabled) && !Toggle::Hide.is_on(playback, row);
        let color = |tint: Color32| if is_active { tint } else { theme::FAINT };

        let toggles = [
            (Toggle::Hide, Action::Hide, theme::COOL),
            (Toggle::Isolate, Action::Isolate, theme::WARNING),
            (Toggle::Mute, Action::Mute, theme::ERROR),
        ];
        // In a narrow panel the buttons appear only on hover, to leave room for the name.
        let has_room = ui.available_width() > 175.0 || ui.rect_contains_pointer(ui.max_rect());
        let toggles = toggles.into_iter().take(if renderer.is_some() { 1 } else { 3 });
        let buttons = |ui: &mut Ui| {
            for (toggle, action, tint) in toggles.filter(|(toggle, ..)| has_room || toggle.is_on(playback, row)) {
                let is_on = toggle.is_on(playback, row);
                let icon = match toggle {
                    Toggle::Hide if !is_on => ICON_VISIBILITY,
                    Toggle::Mute if !is_on => ICON_VOLUME_UP,
                    _ => action.info().icon,
                };
                let label = format!("{} {name}", action.info().label);
                if action.with_tooltip(widgets::icon_button(ui, icon, &label, is_on.then_some(tint), 21.0)).clicked() {
                    cx.send(Command::Visibility(toggle.toggled(playback, row)));
                }
            }
        };
        widgets::row(ui, buttons, |ui| {
            if let Some(renderer) = renderer {
                ui.add_space(44.0);
                ui.label(widgets::icon(kind_icon(renderer.kind()), color(theme::DIM)).size(14.0));
                ui.add_space(3.0);
                let material = renderer.material.as_ref().map_or("builtin:soft", |material| &material.name);
                ui.label(RichText::new(&name).size(12.5).color(color(theme::DIM)))
                    .on_hover_text(format!("Material: {material}"));
                return;
            }
            ui.add_space(if emitter.is_some() { 12.0 } else { 0.0 });
            let arrow = if self.is_open(row, playback.counters.len()) { ICON_EXPAND_MORE } else { ICON_CHEVRON_RIGHT };
            if widgets::icon_button(ui, arrow, &format!("Fold {name}"), None, 18.0).clicked()
                && !self.toggled_rows.remove(&row)
            {
                self.toggled_rows.insert(row);
            }
            match emitter {
                Some((emitter_index, _)) => widgets::dot(ui, color(theme::emitter_color(emitter_index))),
                None => _ = ui.label(widgets::icon(ICON_FLARE, color(theme::EMBER))),
            }
            ui.add_space(3.0);
            ui.label(RichText::new(&name).color(color(theme::TEXT)));
            if let Some((emitter_index, _)) =
                emitter.filter(|(emitter_index, _)| playback.counters[row.player][*emitter_index].dropped > 0)
            {
                let dropped = widgets::with_commas(playback.counters[row.player][emitter_index].dropped);
                ui.label(widgets::icon(ICON_WARNING, theme::WARNING).size(14.0))
                    .on_hover_text(format!("{dropped} spawns dropped"));
            }
        });
    }
}

fn model_row_ui(ui: &mut Ui, playback: &Playback, index: usize) {
    let placed = &playback.runtime.compiled_scene().models[index];
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    ui.horizontal_centered(|ui| {
        ui.add_space(20.0);
        ui.label(widgets::icon(model_icon(placed), theme::COOL));
        ui.add_space(3.0);
        ui.label(RichText::new(&placed.source.id).color(theme::TEXT));
    });
}

fn name(playback: &Playback, row: Selection) -> String {
    if let Some(index) = row.model {
        return playback.runtime.compiled_scene().models[index].source.id.clone();
    }
    let emitter =
        row.emitter.map(|emitter_index| &playback.runtime.players()[row.player].effect.emitters[emitter_index].source);
    match (emitter, row.renderer, row.field) {
        (Some(emitter), Some(renderer_index), _) => emitter.renderers[renderer_index].kind().to_string(),
        (Some(emitter), _, Some(field_index)) => format!("{} field", emitter.force_fields[field_index].kind),
        (Some(emitter), ..) => emitter.id.clone(),
        _ => player_name(playback, row.player),
    }
}

fn menu_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback, row: Selection) {
    let is_player = row == Selection::of_player(row.player);
    let edits: &[_] = if is_player {
        &[Action::AddEmitter, Action::PickBone, Action::Delete]
    } else {
        &[Action::Duplicate, Action::Delete]
    };
    for &action in edits {
        if ui.add_enabled_ui(cx.is_enabled(action), |ui| action.menu_ui(ui, false)).inner {
            cx.request_action(action);
        }
    }
    if row.emitter.is_some() {
        ui.add_enabled_ui(cx.effect().is_some(), |ui| additions_ui(ui, cx, row));
    }
    if !is_player {
        return;
    }
    ui.separator();
    let (index, player) = (row.player, &playback.runtime.players()[row.player]);
    let items = [
        ("Restart this player", source::Action::Restart),
        ("Replay with default parameters", source::Action::Replay),
        (if player.playing { "Stop" } else { "Play from the start" }, source::Action::Playing(!player.playing)),
        (if player.emitting { "Stop emitting" } else { "Emit again" }, source::Action::Emitting(!player.emitting)),
    ];
    for (label, action) in items {
        if ui.button(label).clicked() {
            cx.send(Command::Input(Input::Player(Some(index), action)));
        }
    }
}
