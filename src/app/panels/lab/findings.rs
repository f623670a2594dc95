//! Lists the Lab's findings. The one that is open shows the problem, its location and its repair.

use egui::{Frame, Label, RichText, Sense, Ui};
use egui_material_icons::icons::*;

use super::comparison::{self, Comparison};
use crate::{
    app::{
        panels::{PanelContext, Request, Selection, problems::span_ui},
        theme, widgets,
    },
    live::Playback,
    tools::analysis::{CheckedRepair, Finding, Report},
};

const MAX_LISTED: usize = 200;
/// The list takes at most this share of the panel's height, so that the charts stay in view.
const MAX_HEIGHT_SHARE: f32 = 0.45;

/// What is known about a finding's repair.
#[derive(Clone, Copy)]
enum RepairState<'a> {
    Checking,
    Ready(&'a CheckedRepair),
    None,
}

#[derive(Default)]
pub struct Findings {
    /// The index of the finding that the user has opened. Until then, it is the first that is not accepted.
    opened: Option<usize>,
    /// Whether the user has closed the open finding.
    is_folded: bool,
    comparison: Option<Comparison>,
}

impl Findings {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback, report: &Report) {
        let checked = cx.status.lab.checked.as_ref().filter(|checked| std::ptr::eq(&*checked.report, report));
        if report.open_findings().next().is_none() {
            widgets::chip(ui, ICON_CHECK_CIRCLE, "No findings", theme::GOOD);
        }
        let first_open = report.findings.iter().position(|(_, finding)| finding.accepted_reason.is_none());
        let opened =
            self.opened.filter(|index| *index < report.findings.len()).or(first_open).filter(|_| !self.is_folded);
        let list =
            egui::ScrollArea::vertical().id_salt("findings").max_height(ui.available_height() * MAX_HEIGHT_SHARE);
        list.min_scrolled_height(0.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            for (index, (effect, finding)) in report.findings.iter().enumerate().take(MAX_LISTED) {
                let (finding, repair) = match checked.map(|checked| &checked.findings[index]) {
                    Some(checked) => {
                        (&checked.finding, checked.repair.as_deref().map_or(RepairState::None, RepairState::Ready))
                    }
                    None => {
                        (finding, if finding.may_be_repaired() { RepairState::Checking } else { RepairState::None })
                    }
                };
                let is_open = opened == Some(index);
                let card = Frame::new()
                    .fill(theme::RAISED.gamma_multiply(0.6))
                    .corner_radius(7)
                    .inner_margin(egui::Margin::symmetric(8, 4));
                ui.push_id(index, |ui| {
                    card.show(ui, |ui| {
                        ui.set_width(ui.available_width());
                        ui.spacing_mut().interact_size.y = 20.0;
                        ui.spacing_mut().button_padding.y = 2.0;
                        if header_ui(ui, cx, finding, repair, is_open) {
                            self.opened = Some(index);
                            self.is_folded = is_open;
                            cx.requests.extend(emitter_of(cx, playback, *effect, finding).map(Request::Select));
                        }
                        if is_open && body_ui(ui, cx, finding, repair) {
                            self.comparison = checked.map(|checked| Comparison::new(checked, index));
                        }
                    })
                });
            }
        });
        if let Some(comparison) = &mut self.comparison
            && !comparison.ui(ui, cx)
        {
            self.comparison = None;
        }
    }
}

/// Returns the finding's emitter in the selected player, or else in the first player of its effect.
fn emitter_of(cx: &PanelContext<'_>, playback: &Playback, effect: usize, finding: &Finding) -> Option<Selection> {
    let compiled = playback.runtime.compiled_scene();
    let player = Some(cx.selection.player)
        .filter(|player| compiled.player_effects[*player] == effect)
        .or(compiled.player_effects.iter().position(|played| *played == effect))?;
    Some(Selection {
        player,
        emitter: compiled.effect_of(player).emitter_index(&finding.emitter),
        ..Selection::default()
    })
}

/// Draws the row that names a finding, with its Apply button. Returns true if the name was clicked.
fn header_ui(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    finding: &Finding,
    repair: RepairState<'_>,
    is_open: bool,
) -> bool {
    let color = if finding.accepted_reason.is_some() { theme::DIM } else { theme::WARNING };
    let mut is_clicked = false;
    let apply_ui = |ui: &mut Ui| match repair {
        RepairState::Ready(repair) => {
            let button = ui.add_enabled(comparison::can_apply(cx, repair), widgets::primary_button("Apply"));
            if button.on_hover_ui(|ui| _ = ui.label(widgets::prose(&repair_sentence(finding)))).clicked() {
                comparison::apply(cx, repair);
            }
        }
        RepairState::Checking => {
            _ = ui.label(widgets::icon(ICON_HOURGLASS_TOP, theme::DIM)).on_hover_text("Trying repairs")
        }
        RepairState::None => {}
    };
    widgets::row(ui, apply_ui, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let parts = [
            widgets::icon(if is_open { ICON_EXPAND_MORE } else { ICON_CHEVRON_RIGHT }, color),
            RichText::new(finding.kind.to_string()).color(color),
            RichText::new(&finding.emitter).size(12.0).color(theme::DIM),
        ];
        for part in parts {
            is_clicked |= ui
                .add(Label::new(part).sense(Sense::click()))
                .on_hover_cursor(egui::CursorIcon::PointingHand)
                .clicked();
        }
    });
    is_clicked
}

fn repair_sentence(finding: &Finding) -> String {
    format!("Repair: {}.", finding.hint)
}

/// Draws what an open finding says. Returns true if the user asks to see its repair.
fn body_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, finding: &Finding, repair: RepairState<'_>) -> bool {
    ui.label(widgets::styled_prose(&finding.message, 12.5, theme::TEXT));
    if let Some(reason) = &finding.accepted_reason {
        ui.label(RichText::new(format!("Accepted: {reason}")).size(12.0).color(theme::DIM));
        return false;
    }
    ui.label(widgets::styled_prose(&repair_sentence(finding), 12.0, theme::DIM));
    let mut wants_comparison = false;
    let buttons_ui = |ui: &mut Ui| {
        let label = "Copy the comment that accepts it as art";
        if widgets::icon_button(ui, ICON_PALETTE, label, None, 20.0).on_hover_text(label).clicked() {
            ui.ctx().copy_text(finding.acceptance_comment());
        }
        wants_comparison = matches!(repair, RepairState::Ready(_)) && ui.button("Before and after").clicked();
    };
    widgets::row(ui, buttons_ui, |ui| span_ui(ui, cx, &finding.span));
    wants_comparison
}
