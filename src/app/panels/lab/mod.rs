//! The Emission Lab panel, which shows findings, the distributions behind them, and the effect under other seeds.

mod comparison;
mod findings;
mod map;
mod plots;
mod seeds;

use std::sync::Arc;

use egui::{RichText, Ui};
use egui_material_icons::icons::*;
use glam::Vec3;
use strum::VariantArray;

use self::plots::Plots;
use super::{PanelContext, Request, Selection, common::scrolling};
use crate::{
    app::{theme, widgets},
    live::{EmitterIndex, Playback},
    tools::analysis::{
        DensityMap, EmitterAnalysis, Report,
        shape::{Form, Quantity},
    },
};

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
enum Page {
    #[default]
    Births,
    Alive,
    Seeds,
}

/// A heat map that the viewport paints around its emitter.
struct Shell {
    /// The last frame in which the Lab showed the map.
    frame: u64,
    map: Arc<DensityMap>,
    /// Whether the map is one of positions, which can be painted where they are.
    is_in_place: bool,
    world_from_map: glam::Affine3A,
}

#[derive(Default)]
pub struct Lab {
    page: Page,
    /// The vector whose directions are mapped, if the user has chosen one.
    quantity: Option<Quantity>,
    hides_shell: bool,
    findings: findings::Findings,
    plots: Plots,
    seeds: seeds::Seeds,
    /// The shell for the viewport to paint while the Lab shows a heat map.
    shell: Option<Shell>,
}

/// Returns the selected emitter or, if only a player is selected, its first emitter that has a finding.
pub fn chosen_emitter(cx: &PanelContext<'_>, playback: &Playback) -> usize {
    let effect = &playback.runtime.players()[cx.selection.player].effect;
    let report = cx.status.lab.report.iter().flatten();
    let flagged =
        report.flat_map(|report| report.open_findings()).find_map(|finding| effect.emitter_index(&finding.emitter));
    cx.selection.emitter.or(flagged).unwrap_or(0)
}

/// Draws a combo box that selects one of the selected player's emitters.
pub fn emitter_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback, chosen: usize) {
    let emitters = &playback.runtime.players()[cx.selection.player].effect.emitters;
    let name = |index: usize| RichText::new(&emitters[index].source.id).color(theme::emitter_color(index));
    egui::ComboBox::from_id_salt("emitter").selected_text(name(chosen)).width(90.0).show_ui(ui, |ui| {
        let clicked =
            (0..emitters.len()).filter(|index| ui.selectable_label(*index == chosen, name(*index)).clicked()).last();
        let selection = |index| Selection::of_emitter(cx.selection.player, index);
        cx.requests.extend(clicked.map(selection).map(Request::Select));
    });
}

impl Lab {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        cx.lab_query.report = true;
        let (emitter, observed) = (chosen_emitter(cx, playback), &cx.status.lab);
        ui.horizontal(|ui| {
            emitter_ui(ui, cx, playback, emitter);
            ui.spacing_mut().item_spacing.x = 2.0;
            Page::VARIANTS.iter().for_each(|page| _ = ui.selectable_value(&mut self.page, *page, page.to_string()));
            if observed.is_measuring {
                ui.label(widgets::icon(ICON_HOURGLASS_TOP, theme::DIM)).on_hover_text("Measuring");
            }
        });
        match (&observed.report, self.page) {
            (_, Page::Seeds) => scrolling(ui, |ui| self.seeds.ui(ui, cx, playback)),
            (None, _) => widgets::empty_state(ui, ICON_SCIENCE, "Measuring…"),
            (Some(Err(error)), _) => widgets::empty_state(ui, ICON_ERROR, &error.message),
            (Some(Ok(report)), page) => {
                if page == Page::Births {
                    self.findings.ui(ui, cx, playback, report);
                }
                scrolling(ui, |ui| self.report_ui(ui, cx, playback, report, emitter))
            }
        }
    }

    fn report_ui(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        playback: &Playback,
        report: &Report,
        emitter: usize,
    ) {
        let (player, effect) =
            (cx.selection.player, playback.runtime.compiled_scene().player_effects[cx.selection.player]);
        let Some(study) = report.analyses.iter().find(|study| (study.effect, study.emitter) == (effect, emitter))
        else {
            return;
        };
        let is_alive = self.page == Page::Alive;
        cx.lab_query.alive = cx.lab_query.alive.or(is_alive.then_some(EmitterIndex { player, emitter }));
        let alive =
            cx.status.lab.alive.as_ref().filter(|particles| (particles.player, particles.emitter) == (player, emitter));
        let Some(particles) =
            if is_alive { alive } else { Some(&study.spawn_sample) }.filter(|particles| !particles.is_empty())
        else {
            return widgets::empty_state(ui, ICON_GRAIN, "No particle is alive now.");
        };
        let [velocity, position] = &study.shapes;
        let prefers_position = velocity.form == Form::Point
            || velocity.form == Form::Line && position.form.is_flat()
            || velocity.biases.is_empty() && !position.biases.is_empty();
        let quantity = self.quantity.unwrap_or(if prefers_position { Quantity::Position } else { Quantity::Velocity });

        ui.add_space(2.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let clicked = Quantity::VARIANTS
                .iter()
                .filter(|option| ui.selectable_label(**option == quantity, option.to_string()).clicked())
                .last();
            self.quantity = clicked.copied().or(self.quantity);
            let tint = (!self.hides_shell).then_some(theme::EMBER);
            self.hides_shell ^= widgets::icon_button(ui, ICON_PUBLIC, "Heat shell", tint, 22.0)
                .on_hover_text("Shows the map as a shell in the viewport")
                .clicked();
        });
        ui.label(RichText::new(described(study, quantity, particles.len())).size(12.0).color(theme::DIM));
        self.plots.load(particles, study, quantity);
        if let Some(map) = self.plots.map.clone() {
            map::ui(ui, &map);
            let player = &playback.runtime.players()[player];
            let origin =
                if quantity == Quantity::Position { position.centre } else { position.min.midpoint(position.max) };
            let placed = player.effect.emitters.get(emitter).map(|emitter| {
                emitter.bounds_transform(&player.transform).affine() * glam::Affine3A::from_translation(origin)
            });
            self.shell = placed.filter(|_| !self.hides_shell).map(|placed| Shell {
                frame: ui.ctx().cumulative_frame_nr(),
                map,
                world_from_map: placed,
                is_in_place: quantity == Quantity::Position,
            });
        }
        self.plots.ui(ui, study, theme::emitter_color(emitter));
    }

    /// Paints the current heat map as a shell around its emitter.
    pub fn paint_shell(&self, painter: &egui::Painter, rect: egui::Rect, camera: &crate::effect::source::Camera) {
        let is_current = |frame: u64| frame + 1 >= painter.ctx().cumulative_frame_nr();
        if let Some(shell) = self.shell.as_ref().filter(|shell| is_current(shell.frame)) {
            map::paint_shell(painter, rect, camera, &shell.map, shell.world_from_map, shell.is_in_place);
        }
    }
}

fn described(study: &EmitterAnalysis, quantity: Quantity, count: usize) -> String {
    let shape = &study.shapes[quantity as usize];
    let vector = |value: Vec3| {
        format!("({})", value.to_array().map(|part| format!("{:.2}", (part * 100.0).round() / 100.0 + 0.0)).join(", "))
    };
    let extent = match shape.form {
        Form::Point => format!("always {}", vector(shape.min)),
        Form::Surface => "on the surface of the model".to_owned(),
        Form::Line | Form::Cloud | Form::Curve => {
            format!("a {} from {} to {}", shape.form, vector(shape.min), vector(shape.max))
        }
        Form::Sphere | Form::Ball if shape.angles[1] < 3.0 => {
            format!(
                "a cone of {:.0}° about {}, out to {:.2}",
                shape.angles[1].to_degrees(),
                vector(shape.axis),
                shape.radii[1]
            )
        }
        form => format!(
            "a {form} of radius {:.2} at {}, about {}",
            shape.radii[1],
            vector(shape.centre),
            vector(shape.axis)
        ),
    };
    let stretched = if shape.stretch.is_some() { ", stretched" } else { "" };
    format!("{}. At birth it is {extent}{stretched}.", widgets::pluralized(count, "particle"))
}
