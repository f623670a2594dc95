//! Shows a card for each Lab finding, with the problem, its location and the line that repairs it.

use egui::{Frame, RichText, Ui};
use egui_material_icons::icons::*;

use crate::{
    app::{
        panels::{PanelContext, Request, Selection, problems::span_ui},
        theme, widgets,
    },
    live::Playback,
    tools::analysis::{Finding, Report},
};

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback, report: &Report) {
    if report.open_findings().next().is_none() {
        widgets::chip(ui, ICON_CHECK_CIRCLE, "No findings", theme::GOOD);
    }
    for (index, (effect, finding)) in report.findings.iter().enumerate().take(50) {
        let card = Frame::new().fill(theme::RAISED.gamma_multiply(0.6)).corner_radius(7).inner_margin(8);
        if card.show(ui, |ui| ui.push_id(index, |ui| card_ui(ui, cx, finding)).inner).inner {
            let compiled = playback.runtime.compiled_scene();
            let player = Some(cx.selection.player)
                .filter(|player| compiled.player_effects[*player] == *effect)
                .or(compiled.player_effects.iter().position(|played| played == effect));
            let selection = |player| Selection {
                player,
                emitter: compiled.effect_of(player).emitter_index(&finding.emitter),
                ..Selection::default()
            };
            cx.requests.extend(player.map(selection).map(Request::Select));
        }
    }
}

/// Draws one finding, and returns true if the link to its emitter was clicked.
fn card_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, finding: &Finding) -> bool {
    ui.set_width(ui.available_width());
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.spacing_mut().interact_size.y = 18.0;
    let (icon, color) =
        if finding.accepted_reason.is_some() { (ICON_CHECK, theme::DIM) } else { (ICON_WARNING, theme::WARNING) };
    let mut is_clicked = false;
    widgets::row(
        ui,
        |ui| is_clicked = ui.link(&finding.emitter).clicked(),
        |ui| {
            ui.label(widgets::icon(icon, color));
            ui.label(RichText::new(finding.kind.to_string()).color(color));
        },
    );
    if let Some(reason) = &finding.accepted_reason {
        ui.label(RichText::new(format!("Accepted: {reason}")).size(12.5).color(theme::DIM))
            .on_hover_text(&finding.message);
        return is_clicked;
    }
    ui.label(RichText::new(&finding.message).size(12.5));
    ui.label(RichText::new(format!("Repair: {}.", finding.hint)).size(12.0).color(theme::DIM));
    if let Some(line) = &finding.replacement {
        Frame::new().fill(theme::BAR).corner_radius(5).inner_margin(6).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(egui::Label::new(RichText::new(line).monospace().size(11.5).color(theme::GOOD)).selectable(true));
        });
    }
    let copies = [
        (ICON_PALETTE, "Copy the comment that accepts it as art", Some(finding.acceptance_comment())),
        (ICON_CONTENT_COPY, "Copy the repair", finding.replacement.clone()),
    ];
    let copies_ui = |ui: &mut Ui| {
        for (icon, label, text) in copies.into_iter().filter_map(|(icon, label, text)| Some((icon, label, text?))) {
            if widgets::icon_button(ui, icon, label, None, 20.0).on_hover_text(label).clicked() {
                ui.ctx().copy_text(text);
            }
        }
    };
    widgets::row(ui, copies_ui, |ui| span_ui(ui, cx, &finding.span));
    is_clicked
}
