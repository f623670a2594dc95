//! Lists the changes that would make the effect cheaper, each with its saving.

use egui::{Frame, Ui};

use crate::{
    app::{
        actions::Action,
        panels::{PanelContext, Request, Selection},
        theme, widgets,
    },
    tools::profile::{Advice, AdviceKind, Profile},
};

const MAX_CARDS: usize = 12;

/// The buttons of a profile that `is_stale` are disabled, because its emitters may have been renumbered.
pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, profile: &Profile, is_stale: bool) {
    widgets::section(ui, "What would help");
    if profile.advice.is_empty() {
        ui.weak("No waste was found. Fewer or smaller particles would cost less.");
    }
    for advice in profile.advice.iter().take(MAX_CARDS) {
        Frame::new().fill(theme::RAISED.gamma_multiply(0.6)).corner_radius(7).inner_margin(8).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.spacing_mut().item_spacing.y = 3.0;
            card_ui(ui, cx, profile, advice, is_stale);
        });
    }
    if profile.advice.len() > MAX_CARDS {
        ui.weak(format!("and {} more", profile.advice.len() - MAX_CARDS));
    }
}

fn card_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, profile: &Profile, advice: &Advice, is_stale: bool) {
    let emitter = &profile.emitters[advice.emitter];
    let selection =
        Selection { renderer: advice.renderer, ..Selection::of_emitter(emitter.first_player, emitter.index) };
    let can_fit = !is_stale && cx.is_enabled(Action::FitCapacity);
    let button = |ui: &mut Ui| {
        if advice.kind == AdviceKind::UnusedCapacity
            && ui.add_enabled(can_fit, egui::Button::new("Fit capacity")).clicked()
        {
            cx.requests.extend([Request::Select(selection), Request::Action(Action::FitCapacity)]);
        }
    };
    widgets::row(ui, button, |ui| {
        widgets::dot(ui, theme::emitter_color(emitter.index));
        ui.label(&emitter.label);
    });
    for (sentence, color) in
        [(&advice.finding, theme::TEXT), (&advice.remedy, theme::DIM), (&advice.saving, theme::GOOD)]
    {
        ui.add(egui::Label::new(widgets::styled_prose(sentence, 12.5, color)).wrap().selectable(true));
    }
}
