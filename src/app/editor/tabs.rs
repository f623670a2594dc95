//! Tells `egui_tiles` how to draw the panes and their tabs.

use crate::{
    app::{
        dock::Pane,
        panels::{PanelContext, Panels},
        theme,
    },
    effect::diagnostic::Code,
};
use egui::{Color32, Frame, Margin, Stroke, Ui, Visuals, WidgetText, text::LayoutJob};
use egui_tiles::{SimplificationOptions, TabState, TileId, Tiles, UiResponse};

pub struct Dock<'a, 'b> {
    pub panels: &'a mut Panels,
    pub cx: &'a mut PanelContext<'b>,
}

impl egui_tiles::Behavior<Pane> for Dock<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        // No background is painted, because the screen is cleared to the panel colour. That saves a software driver
        // time.
        let margin = if *pane == Pane::Viewport { Margin::ZERO } else { Margin::symmetric(10, 8) };
        Frame::new().inner_margin(margin).show(ui, |ui| self.panels.ui(ui, *pane, self.cx));
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        let problems = &self.cx.problems;
        let findings = self.cx.status.lab.report.iter().flatten().flat_map(|report| report.open_findings()).count();
        let overruns = problems.iter().filter(|problem| problem.code == Code::BudgetExceeded).count();
        let (title, color) = match problems.first() {
            _ if *pane == Pane::Cost && overruns > 0 => (format!("{pane}  {overruns}"), theme::WARNING),
            _ if *pane == Pane::Lab && findings > 0 => (format!("{pane}  {findings}"), theme::WARNING),
            Some(worst) if *pane == Pane::Problems => {
                (format!("{pane}  {}", problems.len()), theme::severity_color(worst.severity))
            }
            _ => (pane.to_string(), Color32::PLACEHOLDER),
        };
        let format = |font_id| egui::TextFormat { font_id, color, valign: egui::Align::Center, ..Default::default() };
        let mut job = LayoutJob::default();
        job.append(pane.icon().codepoint, 0.0, format(egui::FontId::new(14.0, pane.icon().font_family())));
        job.append(&title, 5.0, format(egui::FontId::proportional(13.0)));
        job.into()
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn tab_bar_height(&self, _: &egui::Style) -> f32 {
        28.0
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        3.0
    }

    fn min_size(&self) -> f32 {
        70.0
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        theme::BAR
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { theme::TEXT } else { theme::DIM }
    }

    fn resize_stroke(&self, _: &egui::Style, state: egui_tiles::ResizeState) -> Stroke {
        Stroke::new(3.0, if state == egui_tiles::ResizeState::Idle { theme::GUTTER } else { theme::EMBER })
    }
}
