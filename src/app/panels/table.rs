//! The Particles panel, a table of one emitter's living particles that lays out only the visible rows.

use egui::{Align2, FontId, Rect, RichText, Sense, Ui, vec2};
use egui_material_icons::icons::*;

use super::{PanelContext, lab};
use crate::{
    app::{actions::Action, theme, widgets},
    engine::sim::Particles,
    live::{Command, EmitterIndex, ParticleRows, Playback},
    tools::analysis::{Measure, PickedParticle, TableQuery},
};

const CELL: egui::Vec2 = vec2(96.0, 18.0);

#[derive(Default)]
pub struct ParticleTable {
    order: TableQuery,
}

fn row_ui(
    ui: &mut Ui,
    particles: &Particles,
    rank: usize,
    measures: &[Measure],
    fill: egui::Color32,
) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(CELL.x * measures.len() as f32, CELL.y), Sense::click());
    response
        .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Row, true, format!("Particle {}", particles.id(rank))));
    ui.painter().rect_filled(rect, 0.0, if response.hovered() { theme::HOVERED } else { fill });
    for (measure, column_index) in measures.iter().zip(0_u16..) {
        let (cell, value) = (
            Rect::from_min_size(rect.min + vec2(CELL.x * f32::from(column_index), 0.0), CELL),
            measure.value(particles, rank),
        );
        let text = if value.fract() == 0.0 && value.abs() < 1e10 { value.to_string() } else { format!("{value:.4}") };
        let text = if text.len() > 11 { format!("{value:.3e}") } else { text };
        if ui.is_rect_visible(cell) {
            let color = if value.is_finite() { theme::TEXT } else { theme::ERROR };
            ui.painter().text(
                cell.right_center() - vec2(8.0, 0.0),
                Align2::RIGHT_CENTER,
                text,
                FontId::monospace(11.5),
                color,
            );
        }
    }
    response
}

impl ParticleTable {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let index = EmitterIndex { player: cx.selection.player, emitter: lab::chosen_emitter(cx, playback) };
        let table = cx.status.lab.table.as_deref().filter(|table| EmitterIndex::of(&table.particles) == index);
        ui.horizontal(|ui| {
            lab::emitter_ui(ui, cx, playback, index.emitter);
            ui.add(
                egui::TextEdit::singleline(&mut self.order.filter)
                    .hint_text("Filter, as in  age > 0.5  speed < 2")
                    .desired_width(230.0),
            );
            cx.button_ui(ui, Action::SaveCsv);
            match table.map(|table| (&table.rows, table.particles.len())) {
                Some((Ok(rows), all)) => {
                    _ = ui.weak(format!(
                        "{} of {}",
                        widgets::with_commas(rows.len() as u64),
                        widgets::pluralized(all, "particle")
                    ))
                }
                Some((Err(filter_error), _)) => {
                    _ = ui.label(widgets::styled_prose(filter_error, theme::BODY_SIZE, theme::WARNING))
                }
                None => {}
            }
        });
        if let Some(table) = table {
            egui::ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| self.rows_ui(ui, cx, table));
        }
        cx.lab_query.alive = Some(index);
        cx.lab_query.order = Some(self.order.clone());
    }

    fn rows_ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, table: &ParticleRows) {
        let (particles, rows) = (&*table.particles, table.rows.as_deref().unwrap_or_default());
        let measures = Measure::field_measures(&particles.program);
        self.order.sort.take_if(|(by, _)| !measures.contains(by));
        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        ui.horizontal(|ui| measures.iter().for_each(|measure| self.heading_ui(ui, measure)));

        // The picked particle stays in view above the others.
        let (player, emitter, tick) = (particles.player, particles.emitter, cx.status.timeline.playhead);
        let picked = cx.status.lab.pick.filter(|pick| (pick.player, pick.emitter) == (player, emitter));
        if let Some(rank) = picked.and_then(|pick| particles.rank_of(pick.id))
            && row_ui(ui, particles, rank, &measures, theme::SELECTED)
                .on_hover_text("Picked. Click to let it go.")
                .clicked()
        {
            cx.send(Command::FollowParticle(None));
        }
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, CELL.y, rows.len(), |ui, shown| {
            for row_index in shown {
                let (rank, fill) =
                    (rows[row_index] as usize, theme::RAISED.gamma_multiply(0.4 * (row_index % 2) as f32));
                if row_ui(ui, particles, rank, &measures, fill).clicked() {
                    cx.send(Command::FollowParticle(Some(PickedParticle {
                        player,
                        emitter,
                        id: particles.id(rank),
                        tick,
                    })));
                }
            }
        });
    }

    /// Draws a column heading. Clicks cycle through ascending order, descending order and birth order.
    fn heading_ui(&mut self, ui: &mut Ui, measure: &Measure) {
        let is_descending =
            self.order.sort.as_ref().filter(|(by, _)| by == measure).map(|(_, is_descending)| *is_descending);
        let name = RichText::new(measure.to_string()).size(11.5).color(if is_descending.is_some() {
            theme::EMBER
        } else {
            theme::DIM
        });
        let mut button = egui::Button::new((egui::Atom::grow(), name)).frame_when_inactive(false).truncate();
        if let Some(is_descending) = is_descending {
            button = button.right_text(
                widgets::icon(if is_descending { ICON_ARROW_DOWNWARD } else { ICON_ARROW_UPWARD }, theme::EMBER)
                    .size(12.0),
            );
        }
        if ui.add_sized([CELL.x, 22.0], button).on_hover_text(measure.to_string()).clicked() {
            self.order.sort = (is_descending != Some(true)).then(|| (measure.clone(), is_descending.is_some()));
        }
    }
}
