//! The Events panel, which lists the records that the selected player's hooks have sent through `gpu_events`.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, vec2};
use egui_material_icons::icons::*;

use super::PanelContext;
use crate::{
    app::{theme, widgets},
    effect::cook::DataInterface,
    engine::sim::GpuEvent,
    live::{Command, Playback},
};

const ROW_HEIGHT: f32 = 18.0;
const HEADINGS: [&str; 9] = ["Tick", "Emitter", "Channel", "Slot", "Particle", "X", "Y", "Z", "Strength"];
const EMITTER_COLUMN: usize = 1;

#[derive(Default)]
pub struct GpuEventsPanel {
    /// The only channel that is listed, if one has been chosen.
    channel: Option<u32>,
}

/// Draws one line of the table across the panel. `color_of` gives the colour of each column.
fn row_ui(
    ui: &mut Ui,
    cells: &[impl AsRef<str>],
    fill: Color32,
    color_of: impl Fn(usize) -> Color32,
) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    ui.painter().rect_filled(rect, 0.0, if response.hovered() && fill != theme::PANEL { theme::HOVERED } else { fill });
    let width = (rect.width() / cells.len() as f32).min(110.0);
    for (column, text) in cells.iter().enumerate() {
        let cell = Rect::from_min_size(rect.min + vec2(width * column as f32, 0.0), vec2(width, ROW_HEIGHT));
        let end = cell.right_center() - vec2(8.0, 0.0);
        ui.painter_at(cell).text(end, Align2::RIGHT_CENTER, text.as_ref(), FontId::monospace(11.5), color_of(column));
    }
    response
}

impl GpuEventsPanel {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let player = cx.selection.player;
        let emitters = &playback.runtime.players()[player].effect.emitters;
        if !emitters.iter().any(|emitter| emitter.program.uses(DataInterface::GpuEvents)) {
            let help = "Import forgeax_vfx::data::gpu_events and call vfx_emit_event,\nand what the game would receive appears here.";
            return widgets::empty_state(ui, ICON_OUTBOX, help);
        }
        cx.lab_query.gpu_events = Some(player);
        let logs = cx.status.lab.gpu_events.iter().flat_map(|logs| logs.iter());
        // The logs may be those of the previous selection or revision.
        let logs = logs.filter(|log| log.player == player && log.emitter < emitters.len());
        let mut events: Vec<_> = logs.clone().flat_map(|log| &log.events).collect();
        events.sort_by_key(|event| event.global_tick);
        self.toolbar_ui(ui, &events, logs.map(|log| log.dropped).sum());
        events.retain(|event| self.channel.is_none_or(|channel| event.channel == channel));

        ui.spacing_mut().item_spacing.y = 0.0;
        row_ui(ui, &HEADINGS, theme::PANEL, |_| theme::DIM);
        let area = egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true);
        area.show_rows(ui, ROW_HEIGHT, events.len(), |ui, shown| {
            for row in shown {
                let event = events[row];
                let [x, y, z, strength] =
                    event.position.extend(event.strength).to_array().map(|value| format!("{value:.3}"));
                let cells = [
                    event.global_tick.to_string(),
                    emitters[event.emitter].source.id.clone(),
                    event.channel.to_string(),
                    event.ordinal.map(|ordinal| ordinal.to_string()).unwrap_or_default(),
                    event.particle_id.to_string(),
                    x,
                    y,
                    z,
                    strength,
                ];
                let color_of =
                    |column| if column == EMITTER_COLUMN { theme::emitter_color(event.emitter) } else { theme::TEXT };
                let response = row_ui(ui, &cells, theme::RAISED.gamma_multiply(0.4 * (row % 2) as f32), color_of);
                let label = || format!("Event of particle {} on tick {}", event.particle_id, event.global_tick);
                response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Row, true, label()));
                if response.on_hover_text("Click to go to this moment.").clicked() {
                    cx.send(Command::Play(false));
                    cx.send(Command::Seek(event.global_tick + 1));
                }
            }
        });
    }

    /// Draws a button for each channel that has records, and the number of records.
    fn toolbar_ui(&mut self, ui: &mut Ui, events: &[&GpuEvent], dropped: u64) {
        let channels =
            std::collections::BTreeSet::from_iter(events.iter().map(|event| event.channel).chain(self.channel));
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.channel, None, "All channels");
            for channel in channels {
                ui.selectable_value(&mut self.channel, Some(channel), channel.to_string());
            }
            ui.weak(widgets::pluralized(events.len(), "record"))
                .on_hover_text("The newest 1,024 of each emitter, since the player last started.");
            if dropped > 0 {
                ui.colored_label(theme::WARNING, format!("{} dropped", widgets::with_commas(dropped))).on_hover_text(
                    "An emitter can send 1,024 records in one tick. Those of its oldest particles are kept.",
                );
            }
        });
    }
}
