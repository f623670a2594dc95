//! The docked panels: which there are, where they start, and how their tabs look.

use egui::{Color32, Frame, Margin, Stroke, Ui, Visuals, WidgetText, text::LayoutJob};
use egui_material_icons::{MaterialIcon, icons::*};
use egui_tiles::{Linear, LinearDir, SimplificationOptions, TabState, TileId, Tiles, Tree, UiResponse};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{
    panels::{Panels, Scope},
    theme,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
pub enum Pane {
    Viewport,
    Outliner,
    Library,
    Counters,
    Parameters,
    Culling,
    Snapshot,
    Problems,
    Timeline,
    Compare,
    Repro,
    Lab,
    Particles,
}

impl Pane {
    pub fn icon(self) -> MaterialIcon {
        match self {
            Self::Viewport => ICON_VIEW_IN_AR,
            Self::Outliner => ICON_ACCOUNT_TREE,
            Self::Library => ICON_AUTO_AWESOME,
            Self::Counters => ICON_MONITORING,
            Self::Parameters => ICON_TUNE,
            Self::Culling => ICON_VIDEOCAM,
            Self::Snapshot => ICON_DATA_OBJECT,
            Self::Problems => ICON_REPORT,
            Self::Timeline => ICON_VIEW_TIMELINE,
            Self::Compare => ICON_COMPARE,
            Self::Repro => ICON_BUG_REPORT,
            Self::Lab => ICON_SCIENCE,
            Self::Particles => ICON_TABLE_ROWS,
        }
    }
}

pub fn first_layout() -> Tree<Pane> {
    let mut tiles = Tiles::default();
    let mut column = |upper: &[Pane], lower: &[Pane], share| {
        let halves = [upper, lower].map(|panes| {
            let tabs = panes.iter().map(|pane| tiles.insert_pane(*pane)).collect();
            tiles.insert_tab_tile(tabs)
        });
        tiles.insert_container(Linear::new_binary(LinearDir::Vertical, halves, share))
    };
    let columns = [
        (column(&[Pane::Outliner], &[Pane::Library], 0.5), 0.17),
        (
            column(
                &[Pane::Viewport],
                &[Pane::Timeline, Pane::Problems, Pane::Particles, Pane::Compare, Pane::Repro],
                0.745,
            ),
            0.585,
        ),
        (column(&[Pane::Counters, Pane::Lab], &[Pane::Parameters, Pane::Culling, Pane::Snapshot], 0.745), 0.245),
    ];
    let mut row = Linear::new(LinearDir::Horizontal, columns.map(|(id, _)| id).to_vec());
    columns.into_iter().for_each(|(id, share)| row.shares.set_share(id, share));
    Tree::new(egui::Id::unique("dock"), tiles.insert_container(row), tiles)
}

/// Whether a layout has every pane once, as one from another release may not.
pub fn is_whole(layout: &Tree<Pane>) -> bool {
    let count = |pane: &Pane| layout.tiles.tile_ids().filter(|id| layout.tiles.get_pane(id) == Some(pane)).count();
    layout.root().is_some() && Pane::VARIANTS.iter().all(|pane| count(pane) == 1)
}

/// Brings a pane to the front of its tabs.
pub fn reveal(layout: &mut Tree<Pane>, pane: Pane) {
    if let Some(id) = layout.tiles.find_pane(&pane) {
        layout.make_active(|tile, _| tile == id);
    }
}

pub struct Dock<'a, 'b> {
    pub panels: &'a mut Panels,
    pub scope: &'a mut Scope<'b>,
}

impl egui_tiles::Behavior<Pane> for Dock<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        // The screen is cleared to the panels' colour, which spares a software driver a layer of paint.
        let margin = if *pane == Pane::Viewport { Margin::ZERO } else { Margin::symmetric(10, 8) };
        Frame::new().inner_margin(margin).show(ui, |ui| self.panels.ui(ui, *pane, self.scope));
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        let problems = &self.scope.problems;
        let findings = self.scope.status.observed.report.iter().flatten().flat_map(|report| report.open()).count();
        let (title, color) = match problems.first() {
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
