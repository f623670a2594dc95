//! The dialog that shows an effect before and after a repair: its picture, its distribution and its code.

use std::sync::Arc;

use egui::{Align2, FontId, RichText, Sense, TextureHandle, Ui, vec2};
use strum::VariantArray;

use super::map;
use crate::{
    app::{
        panels::{PanelContext, Request},
        prompts::{CardResponse, card, choices},
        theme, widgets,
    },
    live::{CheckedReport, RepairPreview},
    tools::analysis::{CheckedFinding, CheckedRepair, DensityMap, EmitterAnalysis, FindingKind, shape::Quantity},
};

pub struct Comparison {
    checked: Arc<CheckedReport>,
    /// The index of the finding.
    index: usize,
    /// The distributions before and after, if the finding is about one.
    maps: Option<[DensityMap; 2]>,
    /// The pictures before and after, once they have been drawn.
    pictures: Option<[TextureHandle; 2]>,
}

/// Whether the repair's file can be edited, and is still as the Lab read it.
pub fn can_apply(cx: &mut PanelContext<'_>, repair: &CheckedRepair) -> bool {
    repair.require_original(cx.documents.text(&repair.path).as_deref()).is_ok()
}

/// Makes the repair as an unsaved edit, which Undo takes back.
pub fn apply(cx: &mut PanelContext<'_>, repair: &CheckedRepair) {
    match repair.require_original(cx.documents.text(&repair.path).as_deref()) {
        Ok(()) => cx.documents.set("Repair", &repair.path, &repair.text),
        Err(problem) => cx.requests.push(Request::ShowProblem(problem)),
    }
}

impl Comparison {
    pub fn new(checked: &Arc<CheckedReport>, index: usize) -> Self {
        let maps = || {
            let CheckedFinding { effect, finding, repair } = &checked.findings[index];
            let quantity = Quantity::VARIANTS.iter().find(|quantity| quantity.to_string() == finding.subject)?;
            let map = |analysis: &EmitterAnalysis| {
                DensityMap::from_particles(&analysis.spawn_sample, &analysis.shapes, *quantity)
            };
            let before = checked
                .report
                .analysis_of(*effect, &finding.emitter)
                .filter(|_| finding.kind != FindingKind::TickRateDependent)?;
            Some([map(before)?, map(&repair.as_ref()?.analysis)?])
        };
        Self { checked: Arc::clone(checked), index, maps: maps(), pictures: None }
    }

    /// Shows the dialog. Returns false once it has been closed.
    pub fn ui(&mut self, ui: &Ui, cx: &mut PanelContext<'_>) -> bool {
        let checked = Arc::clone(&self.checked);
        let CheckedFinding { finding, repair: Some(repair), .. } = &checked.findings[self.index] else { return false };
        if cx.status.lab.checked.as_ref().is_none_or(|newest| !Arc::ptr_eq(newest, &checked)) {
            return false;
        }
        cx.lab_query.previewed_repair = Some(self.index);
        let title = format!("Repair {} in {}", finding.kind, finding.emitter);
        let CardResponse { answer: applies, is_escaped } = card(ui, &title, 900.0, |ui| {
            ui.label(widgets::prose(&format!("{} The repair will {}.", finding.message, finding.hint)));
            // Without a minimum, the dialog would grow to its height over several frames.
            let height = ui.ctx().content_rect().height() - 200.0;
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                self.pictures_ui(ui, cx);
                if let Some(maps) = &self.maps {
                    ui.columns(2, |columns| {
                        columns.iter_mut().zip(maps).for_each(|(ui, map)| map::compact_ui(ui, map))
                    });
                }
                widgets::section(ui, &repair.path);
                widgets::diff_ui(ui, [&repair.original.text, &repair.text], [theme::WARNING, theme::GOOD]);
            });
            choices(ui, &[("Apply", true), ("Close", false)])
        });
        if applies == Some(true) {
            apply(cx, repair);
        }
        applies.is_none() && !is_escaped
    }

    fn pictures_ui(&mut self, ui: &mut Ui, cx: &PanelContext<'_>) {
        let is_own = |preview: &&Arc<RepairPreview>| {
            Arc::ptr_eq(&preview.checked, &self.checked) && preview.finding == self.index
        };
        let preview = cx.status.lab.repair_preview.iter().flatten().find(is_own);
        if let Some(RepairPreview { pictures, .. }) = preview.map(Arc::as_ref) {
            self.pictures
                .get_or_insert_with(|| [&pictures.before, &pictures.after].map(|picture| widgets::upload(ui, picture)));
        }
        let waiting = match &cx.status.lab.repair_preview {
            Some(Err(_)) => "It could not be drawn",
            _ => "Drawing…",
        };
        ui.columns(2, |columns| {
            for (side, (ui, title)) in columns.iter_mut().zip(["Before", "After"]).enumerate() {
                ui.strong(title);
                let (rect, _) = ui.allocate_exact_size(vec2(1.0, 9.0 / 16.0) * ui.available_width(), Sense::hover());
                ui.painter().rect_filled(rect, 6.0, theme::BAR);
                match &self.pictures {
                    Some(pictures) => egui::Image::new(&pictures[side]).corner_radius(6).paint_at(ui, rect),
                    None => {
                        _ = ui.painter().text(
                            rect.center(),
                            Align2::CENTER_CENTER,
                            waiting,
                            FontId::proportional(13.0),
                            theme::DIM,
                        )
                    }
                }
            }
        });
        let caption = preview.map(|preview| match preview.other_rate {
            _ if preview.pictures.before == preview.pictures.after => {
                "At this moment, and from this camera, the two look the same.".to_owned()
            }
            Some(rate) => {
                format!("At {:.0} ticks a second. At the present rate, the effect keeps its look.", rate.hz())
            }
            None => format!("Tick {}, from the viewport's camera.", preview.tick),
        });
        ui.label(RichText::new(caption.unwrap_or_default()).size(12.0).color(theme::DIM));
    }
}
