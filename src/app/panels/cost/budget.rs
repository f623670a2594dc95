//! Shows the project's budget against what was measured, and edits it in the project file.

use std::sync::Arc;

use egui::{RichText, Ui};
use egui_material_icons::icons::*;
use strum::VariantArray;

use super::figure;
use crate::{
    app::{
        panels::{PanelContext, Request},
        theme,
        widgets::{self, numbers},
    },
    effect::{
        diagnostic::{Checked, SourceFile},
        source::{Budget, BudgetLimit, Metric, PROJECT_FILE, ProjectFile, Unit},
    },
    tools::profile::Profile,
};

/// A new limit starts this far above what the effect costs now.
const NEW_LIMIT_HEADROOM: f64 = 1.25;

/// The budget in the project file as it is being edited. It is parsed again whenever that text changes.
pub struct ProjectBudget {
    text: Option<Arc<str>>,
    parsed: Checked<Budget>,
}

impl Default for ProjectBudget {
    fn default() -> Self {
        Self { text: None, parsed: Ok(Budget::default()) }
    }
}

impl ProjectBudget {
    /// A repro has no budget, because the folder that it lies in is not its project.
    pub fn read(&mut self, cx: &mut PanelContext<'_>) -> &Checked<Budget> {
        let text = cx.documents.text(PROJECT_FILE).filter(|_| cx.repro().is_none());
        if text != self.text {
            let parse =
                |text| Ok(ProjectFile::parse(&SourceFile::new(cx.documents.name_of(PROJECT_FILE), text))?.budget);
            self.parsed = text.as_deref().map_or(Ok(Budget::default()), parse);
            self.text = text;
        }
        &self.parsed
    }
}

/// How a limit is shown in its field.
struct FieldUnit {
    /// The stored value of 1 in the field.
    scale: f64,
    suffix: &'static str,
    is_whole: bool,
}

impl FieldUnit {
    fn of(metric: Metric) -> Self {
        let (scale, suffix) = match metric.info().unit {
            Unit::Milliseconds => (1.0, " ms"),
            Unit::Share => (0.01, "%"),
            Unit::Bytes => (f64::from(1 << 20), " MiB"),
            Unit::Texels => (1.0, " px"),
            Unit::Particles | Unit::Layers | Unit::Screens => (1.0, ""),
        };
        Self {
            scale,
            suffix,
            is_whole: matches!(metric, Metric::PeakAlive | Metric::PeakOverdraw | Metric::LargestTexture),
        }
    }

    /// Converts a number in the field to the limit that is stored.
    fn stored(&self, metric: Metric, shown: f64) -> f64 {
        match metric.info().unit {
            Unit::Share => shown.clamp(0.0, 100.0) / 100.0,
            unit if self.is_whole || unit == Unit::Bytes => (shown * self.scale).round().max(0.0),
            _ => shown.max(0.0),
        }
    }
}

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, budget: &Checked<Budget>) {
    if cx.repro().is_some() {
        return;
    }
    widgets::section(ui, "Budget");
    let profile = cx.status.lab.cost.profile.iter().flatten().next().map(|profile| &**profile);
    match budget {
        Ok(budget) => {
            budget.limits.iter().for_each(|limit| limit_ui(ui, cx, limit, profile));
            add_limit_ui(ui, cx, budget, profile);
        }
        Err(errors) => {
            let text = format!("{}; {}", errors[0].message, errors[0].hint);
            widgets::notice(ui, widgets::icon(ICON_WARNING, theme::WARNING), text);
            if let Some(span) = &errors[0].span
                && ui.button("Show the project file").clicked()
            {
                cx.show_span(span);
            }
        }
    }
}

fn set_limit(cx: &mut PanelContext<'_>, metric: Metric, max: Option<f64>) {
    cx.requests.extend(cx.documents.set_budget_limit(metric, max).err().map(Request::ShowProblem));
}

fn limit_ui(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    &BudgetLimit { metric, max, .. }: &BudgetLimit,
    profile: Option<&Profile>,
) {
    let (info, unit) = (metric.info(), FieldUnit::of(metric));
    let value = profile.and_then(|profile| profile.total.value(metric));
    let color = if value.is_some_and(|value| value > max) { theme::WARNING } else { theme::GOOD };
    let controls = |ui: &mut Ui| {
        if widgets::icon_button(ui, ICON_CLOSE, &format!("Remove the limit on {}", info.label), None, 18.0).clicked() {
            set_limit(cx, metric, None);
        }
        let mut shown = max / unit.scale;
        let speed = numbers::step_for(shown).max(if unit.is_whole { 0.25 } else { 0.0 });
        let field = ui.add_sized([72.0, 20.0], numbers::field(&mut shown, speed).suffix(unit.suffix));
        field.widget_info(|| {
            egui::WidgetInfo::labeled(egui::Role::SpinButton, true, format!("Limit on {}", info.label))
        });
        if field.changed() && shown.is_finite() {
            set_limit(cx, metric, Some(unit.stored(metric, shown)));
        }
        if let Some(profile) = profile {
            ui.weak("of");
            ui.label(RichText::new(figure(&profile.total, metric)).monospace().color(color));
        }
    };
    ui.push_id(metric, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        widgets::row(ui, controls, |ui| _ = ui.label(info.label).on_hover_text(info.help));
        widgets::meter(ui, value.map_or(0.0, |value| value / max.max(f64::MIN_POSITIVE)) as f32, 0.0, color);
    });
}

fn add_limit_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, budget: &Budget, profile: Option<&Profile>) {
    if budget.limits.is_empty() {
        ui.weak("A limit holds for every effect of the project. The viewport warns of any that goes past it.");
    }
    ui.menu_button("Add a limit", |ui| {
        for &metric in Metric::VARIANTS.iter().filter(|metric| budget.limit(**metric).is_none()) {
            if ui.button(metric.info().label).on_hover_text(metric.info().help).clicked() {
                let unit = FieldUnit::of(metric);
                let now = profile.and_then(|profile| profile.total.value(metric)).filter(|value| *value > 0.0);
                let roomy = now.map_or(1.0, |value| value * NEW_LIMIT_HEADROOM / unit.scale);
                let two_digits = format!("{roomy:.1e}").parse().unwrap_or(roomy);
                set_limit(cx, metric, Some(unit.stored(metric, two_digits)));
            }
        }
    });
}
