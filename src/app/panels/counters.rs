//! The Counters panel, which shows how full each emitter is, what has been dropped, and the GPU time of each pass.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
};

use egui::{Frame, RichText, Ui};
use egui_material_icons::icons::ICON_WARNING;
use egui_plot::{HLine, Line, LineStyle, Plot};

use super::common::scrolling;
use crate::{
    app::{
        theme,
        widgets::{self, with_commas},
    },
    effect::cook::CookedEmitter,
    engine::runtime::Counters,
    live::Playback,
    project::CompiledScene,
    session::suggested_capacity,
};

const SECONDS_SHOWN: f64 = 8.0;
const MAX_PLOT_LINES: usize = 24;

/// The counters of one emitter of one effect, combined over all players of that effect.
struct EmitterTotals<'a> {
    emitter: &'a CookedEmitter,
    index: usize,
    name: String,
    /// The player that has dropped the most spawns or, in a tie, has the most particles alive.
    fullest_player: usize,
    /// That player's counters.
    fullest: &'a Counters,
    players: usize,
    dropped: u64,
    dropped_events: u64,
}

fn emitter_totals(playback: &Playback) -> Vec<EmitterTotals<'_>> {
    let compiled = playback.runtime.compiled_scene();
    let mut emitter_totals: Vec<Vec<EmitterTotals<'_>>> = compiled.effects.iter().map(|_| Vec::new()).collect();
    for (player, (counters, &effect)) in playback.counters.iter().zip(&compiled.player_effects).enumerate() {
        let of_effect = &mut emitter_totals[effect];
        for (index, (counters, emitter)) in counters.iter().zip(&compiled.effects[effect].emitters).enumerate() {
            if of_effect.len() == index {
                let id = &emitter.source.id;
                let name = if compiled.effects.len() == 1 {
                    id.clone()
                } else {
                    format!("{} / {id}", compiled.effects[effect].name)
                };
                of_effect.push(EmitterTotals {
                    emitter,
                    index,
                    name,
                    fullest_player: player,
                    fullest: counters,
                    players: 0,
                    dropped: 0,
                    dropped_events: 0,
                });
            }
            let totals = &mut of_effect[index];
            if (counters.dropped, counters.alive) > (totals.fullest.dropped, totals.fullest.alive) {
                totals.fullest_player = player;
                totals.fullest = counters;
            }
            totals.players += 1;
            totals.dropped += counters.dropped;
            totals.dropped_events += counters.dropped_events();
        }
    }
    emitter_totals.into_iter().flatten().collect()
}

impl EmitterTotals<'_> {
    fn share(&self, particles: u32) -> f32 {
        particles as f32 / self.emitter.source.capacity as f32
    }
}

#[derive(Default)]
pub struct CountersPanel {
    /// The revision that the pass times belong to.
    revision: Weak<CompiledScene>,
    /// Each sample is a simulation time in seconds, with how full each emitter was then, in percent.
    samples: VecDeque<(f64, Vec<f32>)>,
    /// Each pass's milliseconds, smoothed so that they can be read.
    passes: Vec<(String, f64)>,
}

impl CountersPanel {
    pub fn record_sample(&mut self, playback: &Playback) {
        let now = f64::from(playback.runtime.ticks_run()) / playback.runtime.rate().hz();
        let shares: Vec<_> = emitter_totals(playback)
            .iter()
            .take(MAX_PLOT_LINES)
            .map(|totals| totals.share(totals.fullest.alive) * 100.0)
            .collect();
        self.samples.retain(|(time, old)| (now - SECONDS_SHOWN..now).contains(time) && old.len() == shares.len());
        self.samples.push_back((now, shares));

        let mut passes: Vec<(String, f64)> = Vec::new();
        for pass in &playback.passes {
            let milliseconds = (pass.seconds.end - pass.seconds.start).max(0.0) * 1e3;
            match passes.iter_mut().find(|(name, _)| *name == pass.name) {
                Some((_, sum)) => *sum += milliseconds,
                None => passes.push((pass.name.clone(), milliseconds)),
            }
        }
        let revision = Arc::downgrade(playback.runtime.compiled_scene());
        let is_same = self.revision.ptr_eq(&revision);
        self.revision = revision;
        for (name, time) in passes.iter_mut().filter(|_| is_same) {
            *time =
                self.passes.iter().find(|(old, _)| old == name).map_or(*time, |(_, old)| old + (*time - old) * 0.15);
        }
        self.passes = passes;
    }

    pub fn ui(&self, ui: &mut Ui, playback: &Playback) {
        let mut emitter_totals = emitter_totals(playback);
        scrolling(ui, |ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            ui.spacing_mut().item_spacing.y = 3.0;
            emitter_totals
                .iter()
                .filter(|totals| totals.dropped > 0)
                .take(4)
                .for_each(|totals| overflow_ui(ui, totals, playback));
            widgets::section(ui, "Alive against capacity");
            self.plot_ui(ui, &emitter_totals);
            emitter_totals.sort_by_key(|totals| totals.dropped + totals.dropped_events == 0);
            emitter_totals.iter().for_each(|totals| emitter_ui(ui, totals));

            widgets::section(ui, "Lost");
            let lost = [
                ("Dropped spawns", emitter_totals.iter().map(|totals| totals.dropped).sum()),
                ("Dropped events", emitter_totals.iter().map(|totals| totals.dropped_events).sum()),
                ("Tick queue overflows", u64::from(playback.queue_overflows)),
            ];
            for (name, count) in lost {
                widgets::value_row(ui, name, with_commas(count), if count > 0 { theme::WARNING } else { theme::DIM });
            }
            self.passes_ui(ui);
        });
    }

    fn plot_ui(&self, ui: &mut Ui, emitter_totals: &[EmitterTotals<'_>]) {
        let now = self.samples.back().map_or(0.0, |(time, _)| *time);
        let plot = Plot::new("alive").height(92.0).show_axes(false).show_grid(false).show_x(false).show_y(false);
        let plot =
            plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false).show_background(false);
        Frame::new().fill(theme::BAR).corner_radius(6).inner_margin(4).show(ui, |ui| {
            let shown = plot.show(ui, |plot| {
                plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max([now - SECONDS_SHOWN, -2.0], [now, 106.0]));
                plot.hline(HLine::new("capacity", 100.0).color(theme::FAINT).style(LineStyle::dashed_dense()));
                for (line_index, totals) in emitter_totals.iter().enumerate().take(MAX_PLOT_LINES) {
                    let points: Vec<_> = self
                        .samples
                        .iter()
                        .filter_map(|(time, shares)| Some([*time, f64::from(*shares.get(line_index)?)]))
                        .collect();
                    plot.line(Line::new(&*totals.name, points).color(theme::emitter_color(totals.index)).width(1.5));
                }
            });
            shown.response.on_hover_text(format!(
                "The last {SECONDS_SHOWN} seconds. The dashed line is each emitter's capacity."
            ));
        });
        ui.add_space(2.0);
    }

    fn passes_ui(&self, ui: &mut Ui) {
        widgets::section(ui, "GPU time");
        if self.passes.is_empty() {
            ui.weak("No pass has been timed. Some graphics cards give no times.");
            return;
        }
        let total: f64 = self.passes.iter().map(|(_, time)| time).sum();
        for (name, time) in &self.passes {
            let line = egui::Rect::from_min_size(
                ui.cursor().min,
                egui::vec2(ui.available_width() * (time / total.max(1e-9)) as f32, 16.0),
            );
            ui.painter().rect_filled(line, 3.0, theme::RAISED);
            widgets::value_row(ui, &format!(" {name}"), format!("{time:.2} ms"), theme::DIM);
        }
        widgets::value_row(ui, " all passes", format!("{total:.2} ms"), theme::TEXT);
    }
}

fn overflow_ui(ui: &mut Ui, totals: &EmitterTotals<'_>, playback: &Playback) {
    let needed_capacity =
        suggested_capacity(&playback.runtime.players()[totals.fullest_player], totals.index, totals.fullest);
    Frame::new().fill(theme::WARNING.gamma_multiply(0.13)).corner_radius(6).inner_margin(8).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.horizontal_wrapped(|ui| {
            ui.label(widgets::icon(ICON_WARNING, theme::WARNING));
            ui.colored_label(
                theme::WARNING,
                format!("{} is full: {} spawns dropped", totals.name, with_commas(totals.dropped)),
            );
        });
        ui.label(format!("A capacity of {} would hold them.", with_commas(needed_capacity)));
    });
}

fn emitter_ui(ui: &mut Ui, totals: &EmitterTotals<'_>) {
    let (counters, source) = (totals.fullest, &totals.emitter.source);
    let color = theme::emitter_color(totals.index);
    let figure =
        RichText::new(format!("{} / {}", with_commas(counters.alive), with_commas(source.capacity))).monospace();
    let shown = ui.scope(|ui| {
        widgets::row(
            ui,
            |ui| _ = ui.label(figure.color(if totals.dropped > 0 { theme::WARNING } else { theme::DIM })),
            |ui| {
                widgets::dot(ui, color);
                ui.label(&totals.name);
            },
        );
        widgets::meter(ui, totals.share(counters.alive), totals.share(counters.peak_alive), color);
    });
    let player_note =
        if totals.players > 1 { format!("\nThe fullest of {} players.", totals.players) } else { String::new() };
    shown.response.on_hover_text(format!(
        "Peak {}, spawned {}, dropped {}.{player_note}",
        with_commas(counters.peak_alive),
        with_commas(counters.spawned),
        with_commas(counters.dropped)
    ));

    let events = source
        .events
        .iter()
        .zip(&counters.links)
        .map(|(event, link)| (format!("Event {}: dropped", event.id), link.dropped));
    let renderers = source.renderers.iter().filter(|renderer| renderer.enabled);
    let renderers = renderers.map(|renderer| {
        (
            format!("Past the {}'s capacity", renderer.kind()),
            u64::from(counters.alive - renderer.drawn_count(counters.alive)),
        )
    });
    let refused = ("Events raised twice or on no channel".to_owned(), u64::from(counters.refused_events));
    for (name, count) in events.chain([refused]).chain(renderers).filter(|(_, count)| *count > 0) {
        widgets::value_row(ui, &name, with_commas(count), theme::WARNING);
    }
    ui.add_space(2.0);
}
