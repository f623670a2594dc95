//! The Cost panel, which shows what each emitter costs over the effect's life, what would help, and the budget.

mod advice;
mod budget;
mod chart;
mod emitters;
mod moment;

use egui::{Align2, ComboBox, FontId, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2};
use egui_material_icons::icons::*;
use glam::UVec2;

use self::budget::ProjectBudget;
use super::{PanelContext, common::scrolling};
use crate::{
    app::{theme, widgets},
    effect::{
        diagnostic::Diagnostic,
        source::{Budget, Metric},
    },
    live::CostQuery,
    tools::profile::{Cost, DEFAULT_SIZE, Profile, format_value},
};

const SIZES: [UVec2; 5] =
    [UVec2::new(640, 360), UVec2::new(1280, 720), DEFAULT_SIZE, UVec2::new(2560, 1440), UVec2::new(3840, 2160)];
/// The figures at the top of the panel. The one that is chosen is charted, and ranks the emitters.
const HEADLINES: [[Metric; 3]; 2] = [
    [Metric::PeakFrameMs, Metric::PeakAlive, Metric::MemoryBytes],
    [Metric::PeakOverdraw, Metric::PeakCoverage, Metric::PeakFill],
];

pub struct CostPanel {
    query: CostQuery,
    chosen: Metric,
    budget: ProjectBudget,
}

impl Default for CostPanel {
    fn default() -> Self {
        Self {
            query: CostQuery { size: DEFAULT_SIZE, attempt: 0 },
            chosen: Metric::PeakFrameMs,
            budget: ProjectBudget::default(),
        }
    }
}

/// Formats one figure of a cost, or a dash if the device cannot measure it.
fn figure(cost: &Cost, metric: Metric) -> String {
    cost.value(metric).map_or("–".to_owned(), |value| format_value(value, metric.info().unit))
}

impl CostPanel {
    /// A software driver would hold up the viewport for seconds with each large picture, so it starts with a small one.
    pub fn suit_adapter(&mut self, adapter: &wgpu::AdapterInfo) {
        if adapter.device_type == wgpu::DeviceType::Cpu {
            self.query.size = SIZES[0];
        }
    }

    /// Keeps a project that has a budget measured, and adds what is over it to the problems. This runs in every frame,
    /// whether or not the panel is on show.
    pub fn watch_budget(&mut self, cx: &mut PanelContext<'_>) {
        let problems = match self.budget.read(cx) {
            Ok(budget) if budget.limits.is_empty() => return,
            Ok(budget) => {
                let profile = cx.status.lab.cost.profile.iter().flatten();
                let problems = profile.flat_map(|profile| profile.check(budget)).collect();
                self.ask_for_profile(cx);
                problems
            }
            Err(errors) => errors.clone(),
        };
        // The effect plays whatever its budget says, so none of these is an error. A pack that needs the project file
        // has listed that file's mistakes already.
        let is_new = |problem: &Diagnostic| !cx.problems.contains(problem);
        let warnings: Vec<_> = problems.into_iter().filter(is_new).map(Diagnostic::warning).collect();
        cx.problems.extend(warnings);
        cx.problems.sort_by_key(|problem| problem.severity);
    }

    /// While a number is dragged, each revision is about to be replaced and the next one needs the GPU.
    fn ask_for_profile(&self, cx: &mut PanelContext<'_>) {
        cx.lab_query.cost = Some(self.query).filter(|_| !cx.documents.is_dragging());
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        self.ask_for_profile(cx);
        let status = &cx.status.lab.cost;
        let is_stale = status.is_stale || cx.documents.is_dragging();
        self.header_ui(ui, cx, is_stale);
        let budget = self.budget.read(cx).clone();
        scrolling(ui, |ui| {
            // The figures at the right stay clear of the scroll bar.
            ui.set_max_width(ui.available_width() - 8.0);
            match &status.profile {
                None => {
                    widgets::empty_state(ui, ICON_SPEED, "Playing the effect off screen to measure it.");
                    ui.add_space(32.0);
                }
                Some(Err(error)) => {
                    widgets::notice(
                        ui,
                        widgets::icon(ICON_ERROR, theme::ERROR),
                        format!("{}; {}", error.message, error.hint),
                    );
                }
                Some(Ok(profile)) => {
                    ui.scope(|ui| {
                        ui.multiply_opacity(if is_stale { 0.55 } else { 1.0 });
                        self.profile_ui(ui, cx, profile, budget.as_ref().unwrap_or(&Budget::default()), is_stale);
                    });
                }
            }
            budget::ui(ui, cx, &budget);
        });
    }

    fn header_ui(&mut self, ui: &mut Ui, cx: &PanelContext<'_>, is_stale: bool) {
        let status = &cx.status.lab.cost;
        let profile = status.profile.iter().flatten().next();
        let name = |size: UVec2| format!("{}×{}", size.x, size.y);
        let controls = |ui: &mut Ui| {
            if widgets::icon_button(ui, ICON_REFRESH, "Measure again", None, 22.0)
                .on_hover_text("Measure again")
                .clicked()
            {
                self.query.attempt += 1;
            }
            let sizes = ComboBox::from_id_salt("cost size").width(96.0).selected_text(name(self.query.size));
            let shown = sizes.show_ui(ui, |ui| {
                for size in SIZES {
                    ui.selectable_value(&mut self.query.size, size, name(size));
                }
            });
            shown.response.on_hover_text("The size of the game's picture");
        };
        widgets::row(ui, controls, |ui| match (status.progress, profile) {
            (Some(done), Some(_)) if is_stale => {
                _ = ui.colored_label(theme::COOL, format!("Out of date; measuring {:.0}%", done * 100.0))
            }
            (Some(done), _) => _ = ui.colored_label(theme::COOL, format!("Measuring {:.0}%", done * 100.0)),
            (None, Some(_)) if is_stale => _ = ui.colored_label(theme::COOL, "Out of date"),
            (None, Some(profile)) => _ = ui.weak(format!("{:.1} s from this view", profile.seconds())),
            (None, None) => {}
        });
        match status.progress {
            Some(done) => _ = widgets::meter(ui, done, 0.0, theme::COOL),
            None => _ = ui.allocate_space(vec2(0.0, 4.0)),
        }
    }

    fn profile_ui(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        profile: &Profile,
        budget: &Budget,
        is_stale: bool,
    ) {
        if profile.total.value(self.chosen).is_none() {
            self.chosen = Metric::PeakFill;
        }
        for metrics in HEADLINES {
            ui.columns(metrics.len(), |columns| {
                for (ui, metric) in columns.iter_mut().zip(metrics) {
                    if headline_ui(ui, profile, metric, budget, metric == self.chosen) {
                        self.chosen = metric;
                    }
                }
            });
        }
        // Memory does not change over time, so the particles that take it are charted instead.
        let charted = Some(self.chosen).filter(|metric| profile.total.curve(*metric).is_some());
        let charted = charted.unwrap_or(Metric::PeakAlive);
        chart::ui(ui, cx, profile, charted, budget.limit(charted));
        for caveat in profile.caveats() {
            ui.label(RichText::new(caveat).size(11.5).color(theme::DIM));
        }
        emitters::ui(ui, cx, profile, self.chosen);
        advice::ui(ui, cx, profile, is_stale);
    }
}

/// Draws one total as a tile, and returns true if it was clicked.
fn headline_ui(ui: &mut Ui, profile: &Profile, metric: Metric, budget: &Budget, is_chosen: bool) -> bool {
    let info = metric.info();
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 42.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_chosen, info.label));
    let is_over = profile.overruns(budget).iter().any(|overrun| overrun.limit.metric == metric);
    let fill = match is_chosen {
        true => theme::SELECTED,
        false if response.hovered() => theme::HOVERED,
        false => theme::RAISED,
    };
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 6.0, fill);
    let inner: Rect = rect.shrink2(vec2(8.0, 5.0));
    let label_color = if is_chosen { theme::EMBER } else { theme::DIM };
    painter.text(inner.left_top(), Align2::LEFT_TOP, info.label, FontId::proportional(11.0), label_color);
    let color = if is_over { theme::WARNING } else { theme::TEXT };
    painter.text(
        inner.left_bottom(),
        Align2::LEFT_BOTTOM,
        figure(&profile.total, metric),
        FontId::proportional(15.0),
        color,
    );
    response.on_hover_text(info.help).clicked()
}
