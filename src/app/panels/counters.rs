//! How full each emitter is, now and lately; what has been dropped; and where the GPU's time goes.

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
        widgets::{self, grouped},
    },
    cook::CookedEmitter,
    live::Playback,
    project::Show,
    runtime::Counters,
    session::capacity_that_holds,
};

const SECONDS_SHOWN: f64 = 8.0;
const MOST_LINES: usize = 24;

/// One emitter of one effect, over all its players.
struct Tally<'a> {
    emitter: &'a CookedEmitter,
    index: usize,
    name: String,
    /// The player that has dropped most or, failing that, has most alive. Capacity is for each player.
    fullest_player: usize,
    /// That player's counters.
    fullest: &'a Counters,
    players: usize,
    dropped: u64,
    dropped_events: u64,
}

fn tallies(playback: &Playback) -> Vec<Tally<'_>> {
    let show = playback.runtime.show();
    let mut tallies: Vec<Vec<Tally<'_>>> = show.effects.iter().map(|_| Vec::new()).collect();
    for (player, (counters, &effect)) in playback.counters.iter().zip(&show.cast).enumerate() {
        let own = &mut tallies[effect];
        for (index, (counters, emitter)) in counters.iter().zip(&show.effects[effect].emitters).enumerate() {
            if own.len() == index {
                let id = &emitter.source.id;
                let name =
                    if show.effects.len() == 1 { id.clone() } else { format!("{} / {id}", show.effects[effect].name) };
                own.push(Tally {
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
            let tally = &mut own[index];
            if (counters.dropped, counters.alive) > (tally.fullest.dropped, tally.fullest.alive) {
                tally.fullest_player = player;
                tally.fullest = counters;
            }
            tally.players += 1;
            tally.dropped += counters.dropped;
            tally.dropped_events += counters.dropped_events();
        }
    }
    tallies.into_iter().flatten().collect()
}

impl Tally<'_> {
    fn share(&self, particles: u32) -> f32 {
        particles as f32 / self.emitter.source.capacity as f32
    }
}

#[derive(Default)]
pub struct History {
    /// The revision that the pass times belong to.
    revision: Weak<Show>,
    /// The seconds on the one clock, and how full each emitter was then, in percent.
    samples: VecDeque<(f64, Vec<f32>)>,
    /// Each pass's milliseconds, smoothed so that they can be read.
    passes: Vec<(String, f64)>,
}

impl History {
    pub fn observe(&mut self, playback: &Playback) {
        let now = f64::from(playback.runtime.ticks_run()) / playback.runtime.rate().hz();
        let shares: Vec<_> =
            tallies(playback).iter().take(MOST_LINES).map(|tally| tally.share(tally.fullest.alive) * 100.0).collect();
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
        let revision = Arc::downgrade(playback.runtime.show());
        let is_same = self.revision.ptr_eq(&revision);
        self.revision = revision;
        for (name, time) in passes.iter_mut().filter(|_| is_same) {
            *time =
                self.passes.iter().find(|(old, _)| old == name).map_or(*time, |(_, old)| old + (*time - old) * 0.15);
        }
        self.passes = passes;
    }

    pub fn ui(&self, ui: &mut Ui, playback: &Playback) {
        let mut tallies = tallies(playback);
        scrolling(ui, |ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            ui.spacing_mut().item_spacing.y = 3.0;
            tallies.iter().filter(|tally| tally.dropped > 0).take(4).for_each(|tally| overflow_ui(ui, tally, playback));
            widgets::section(ui, "Alive against capacity");
            self.plot_ui(ui, &tallies);
            tallies.sort_by_key(|tally| tally.dropped + tally.dropped_events == 0);
            tallies.iter().for_each(|tally| emitter_ui(ui, tally));

            widgets::section(ui, "Lost");
            let lost = [
                ("Dropped spawns", tallies.iter().map(|tally| tally.dropped).sum()),
                ("Dropped events", tallies.iter().map(|tally| tally.dropped_events).sum()),
                ("Tick queue overflows", u64::from(playback.queue_overflows)),
            ];
            for (name, count) in lost {
                widgets::figure(ui, name, grouped(count), if count > 0 { theme::WARNING } else { theme::DIM });
            }
            self.passes_ui(ui);
        });
    }

    fn plot_ui(&self, ui: &mut Ui, tallies: &[Tally<'_>]) {
        let now = self.samples.back().map_or(0.0, |(time, _)| *time);
        let plot = Plot::new("alive").height(92.0).show_axes(false).show_grid(false).show_x(false).show_y(false);
        let plot =
            plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false).show_background(false);
        Frame::new().fill(theme::BAR).corner_radius(6).inner_margin(4).show(ui, |ui| {
            let shown = plot.show(ui, |plot| {
                plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max([now - SECONDS_SHOWN, -2.0], [now, 106.0]));
                plot.hline(HLine::new("capacity", 100.0).color(theme::FAINT).style(LineStyle::dashed_dense()));
                for (at, tally) in tallies.iter().enumerate().take(MOST_LINES) {
                    let points: Vec<_> = self
                        .samples
                        .iter()
                        .filter_map(|(time, shares)| Some([*time, f64::from(*shares.get(at)?)]))
                        .collect();
                    plot.line(Line::new(&*tally.name, points).color(theme::emitter_color(tally.index)).width(1.5));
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
            ui.weak("No pass has been timed yet.");
            return;
        }
        let total: f64 = self.passes.iter().map(|(_, time)| time).sum();
        for (name, time) in &self.passes {
            let line = egui::Rect::from_min_size(
                ui.cursor().min,
                egui::vec2(ui.available_width() * (time / total.max(1e-9)) as f32, 16.0),
            );
            ui.painter().rect_filled(line, 3.0, theme::RAISED);
            widgets::figure(ui, &format!(" {name}"), format!("{time:.2} ms"), theme::DIM);
        }
        widgets::figure(ui, " all passes", format!("{total:.2} ms"), theme::TEXT);
    }
}

fn overflow_ui(ui: &mut Ui, tally: &Tally<'_>, playback: &Playback) {
    let holds = capacity_that_holds(&playback.runtime.players()[tally.fullest_player], tally.index, tally.fullest);
    Frame::new().fill(theme::WARNING.gamma_multiply(0.13)).corner_radius(6).inner_margin(8).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.horizontal_wrapped(|ui| {
            ui.label(widgets::icon(ICON_WARNING, theme::WARNING));
            ui.colored_label(
                theme::WARNING,
                format!("{} is full: {} spawns dropped", tally.name, grouped(tally.dropped)),
            );
        });
        ui.label(format!("A capacity of {} would hold them.", grouped(holds)));
    });
}

fn emitter_ui(ui: &mut Ui, tally: &Tally<'_>) {
    let (counters, source) = (tally.fullest, &tally.emitter.source);
    let color = theme::emitter_color(tally.index);
    let figure = RichText::new(format!("{} / {}", grouped(counters.alive), grouped(source.capacity))).monospace();
    let shown = ui.scope(|ui| {
        widgets::row(
            ui,
            |ui| _ = ui.label(figure.color(if tally.dropped > 0 { theme::WARNING } else { theme::DIM })),
            |ui| {
                widgets::dot(ui, color);
                ui.label(&tally.name);
            },
        );
        widgets::meter(ui, tally.share(counters.alive), tally.share(counters.peak_alive), color);
    });
    let whose = if tally.players > 1 { format!("\nThe fullest of {} players.", tally.players) } else { String::new() };
    shown.response.on_hover_text(format!(
        "Peak {}, spawned {}, dropped {}.{whose}",
        grouped(counters.peak_alive),
        grouped(counters.spawned),
        grouped(counters.dropped)
    ));

    let events = source
        .events
        .iter()
        .zip(&counters.links)
        .map(|(event, link)| (format!("Event {}: dropped", event.id), link.dropped));
    let renderers = source.renderers.iter().filter(|renderer| renderer.enabled);
    let renderers = renderers.map(|renderer| {
        (format!("Past the {}'s capacity", renderer.kind()), u64::from(counters.alive - renderer.drawn(counters.alive)))
    });
    let refused = ("Events raised twice or on no channel".to_owned(), u64::from(counters.refused_events));
    for (name, count) in events.chain([refused]).chain(renderers).filter(|(_, count)| *count > 0) {
        widgets::figure(ui, &name, grouped(count), theme::WARNING);
    }
    ui.add_space(2.0);
}
