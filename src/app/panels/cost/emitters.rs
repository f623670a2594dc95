//! Ranks the emitters by one figure. The selected emitter opens to show all its figures, and those of its renderers.

use egui::{RichText, Sense, Ui, UiBuilder};

use super::figure;
use crate::{
    app::{
        panels::{PanelContext, Request, Selection},
        theme, widgets,
    },
    effect::source::{Metric, Unit},
    tools::profile::{Cost, EmitterCost, Profile, RendererCost, format_value},
};

const MAX_ROWS: usize = 24;

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, profile: &Profile, metric: Metric) {
    widgets::section(ui, "Emitters");
    let ranked = profile.ranked_by(metric);
    let value = |cost: &Cost| cost.value(metric).unwrap_or(0.0);
    let whole = ranked.first().map_or(0.0, |first| value(&first.cost)).max(value(&profile.total));
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        ui.spacing_mut().item_spacing.y = 3.0;
        for emitter in ranked.iter().take(MAX_ROWS) {
            let is_open = is_selected(cx, emitter);
            if summary_ui(ui, emitter, metric, value(&emitter.cost) / whole.max(f64::MIN_POSITIVE)) {
                let selection = Selection::of_emitter(emitter.first_player, emitter.index);
                cx.requests
                    .push(Request::Select(Selection { emitter: selection.emitter.filter(|_| !is_open), ..selection }));
            }
            if is_open {
                widgets::indented(ui, |ui| details_ui(ui, emitter));
            }
            ui.add_space(2.0);
        }
        if ranked.len() > MAX_ROWS {
            ui.weak(format!("and {} more that cost less", ranked.len() - MAX_ROWS));
        }
    });
}

fn is_selected(cx: &PanelContext<'_>, emitter: &EmitterCost) -> bool {
    let effect_of = |player: usize| cx.status.playback.as_ref()?.runtime.compiled_scene().player_effects.get(player);
    cx.selection.emitter == Some(emitter.index) && effect_of(cx.selection.player) == effect_of(emitter.first_player)
}

/// Draws an emitter's name and figure over a bar, and returns true if they were clicked.
fn summary_ui(ui: &mut Ui, emitter: &EmitterCost, metric: Metric, share: f64) -> bool {
    let color = theme::emitter_color(emitter.index);
    let shown = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
        let text = RichText::new(figure(&emitter.cost, metric)).monospace().color(theme::DIM);
        widgets::row(
            ui,
            |ui| _ = ui.label(text),
            |ui| {
                widgets::dot(ui, color);
                ui.label(&emitter.label);
                if emitter.players > 1 {
                    ui.weak(widgets::pluralized(emitter.players, "player"));
                }
            },
        );
        widgets::meter(ui, share as f32, 0.0, color);
    });
    shown.response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}

fn peak_and_mean_ui(ui: &mut Ui, name: &str, cost: &Cost, peak: Metric, mean: Metric) {
    widgets::value_row(ui, name, format!("{}, mean {}", figure(cost, peak), figure(cost, mean)), theme::DIM);
}

fn details_ui(ui: &mut Ui, EmitterCost { cost, capacity, renderers, .. }: &EmitterCost) {
    peak_and_mean_ui(ui, "Simulation", cost, Metric::PeakSimulateMs, Metric::SimulateMs);
    widgets::value_row(ui, "Most particles", figure(cost, Metric::PeakAlive), theme::DIM);
    widgets::value_row(ui, "Capacity", widgets::with_commas(*capacity), theme::DIM);
    widgets::value_row(ui, "Memory", figure(cost, Metric::MemoryBytes), theme::DIM);
    renderers.iter().for_each(|renderer| renderer_ui(ui, renderer));
}

fn renderer_ui(ui: &mut Ui, RendererCost { kind, cost, sprite, .. }: &RendererCost) {
    ui.add_space(2.0);
    ui.label(kind.to_string());
    peak_and_mean_ui(ui, "Drawing", cost, Metric::PeakDrawMs, Metric::DrawMs);
    peak_and_mean_ui(ui, "Overdraw", cost, Metric::PeakOverdraw, Metric::MeanOverdraw);
    widgets::value_row(ui, "Coverage", figure(cost, Metric::PeakCoverage), theme::DIM);
    if let Some(sprite) = sprite {
        widgets::value_row(ui, "Clear pixels", format_value(sprite.clear_share.into(), Unit::Share), theme::DIM);
    }
    for texture in &cost.memory.textures {
        let (size, bytes) = (texture.size(), format_value(texture.bytes() as f64, Unit::Bytes));
        widgets::value_row(ui, &texture.name, format!("{}×{}, {bytes}", size.x, size.y), theme::DIM);
    }
}
