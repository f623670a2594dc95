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
    Tweak,
    Inspector,
    Code,
    Export,
}

impl Pane {
    pub fn icon(self) -> MaterialIcon {
        match self {
            Self::Viewport => ICON_VIEW_IN_AR,
            Self::Outliner => ICON_ACCOUNT_TREE,
            Self::Library => ICON_AUTO_AWESOME,
            Self::Counters => ICON_MONITORING,
            Self::Parameters => ICON_INPUT,
            Self::Culling => ICON_VIDEOCAM,
            Self::Snapshot => ICON_DATA_OBJECT,
            Self::Problems => ICON_REPORT,
            Self::Timeline => ICON_VIEW_TIMELINE,
            Self::Compare => ICON_COMPARE,
            Self::Repro => ICON_BUG_REPORT,
            Self::Lab => ICON_SCIENCE,
            Self::Particles => ICON_TABLE_ROWS,
            Self::Tweak => ICON_TUNE,
            Self::Inspector => ICON_LIST_ALT,
            Self::Code => ICON_CODE,
            Self::Export => ICON_MOVIE,
        }
    }
}

/// An arrangement of the panels for one kind of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
pub enum Workspace {
    #[default]
    Design,
    Code,
    Debug,
}

/// The share of the width, the tabs above and those below, and the share of the height that the upper get.
type Column = (f32, &'static [Pane], &'static [Pane], f32);

impl Workspace {
    fn columns(self) -> &'static [Column] {
        use Pane::*;
        match self {
            Self::Design => &[
                (0.17, &[Outliner], &[Library], 0.42),
                (0.57, &[Viewport], &[Timeline, Problems, Parameters, Compare], 0.755),
                (0.26, &[Tweak, Inspector, Export], &[], 1.0),
            ],
            Self::Code => &[(0.42, &[Viewport], &[Problems, Timeline, Outliner], 0.68), (0.58, &[Code], &[], 1.0)],
            Self::Debug => &[
                (0.17, &[Outliner], &[Library], 0.5),
                (0.585, &[Viewport], &[Timeline, Problems, Particles, Compare, Repro], 0.745),
                (0.245, &[Counters, Lab], &[Parameters, Culling, Snapshot], 0.745),
            ],
        }
    }

    fn panes(self) -> impl Iterator<Item = &'static Pane> {
        self.columns().iter().flat_map(|(_, upper, lower, _)| upper.iter().chain(*lower))
    }

    fn first_layout(self) -> Tree<Pane> {
        let (mut tiles, mut row) = (Tiles::default(), Linear::new(LinearDir::Horizontal, Vec::new()));
        for &(width, upper, lower, height) in self.columns() {
            let mut tabs = |panes: &[Pane]| {
                let tabs = panes.iter().map(|pane| tiles.insert_pane(*pane)).collect();
                tiles.insert_tab_tile(tabs)
            };
            let column = match (tabs(upper), (!lower.is_empty()).then(|| tabs(lower))) {
                (upper, Some(lower)) => {
                    tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [upper, lower], height))
                }
                (whole, None) => whole,
            };
            row.add_child(column);
            row.shares.set_share(column, width);
        }
        Tree::new(egui::Id::unique(("dock", self as usize)), tiles.insert_container(row), tiles)
    }
}

/// Each workspace as the user has arranged it.
#[derive(Serialize, Deserialize)]
pub struct Layouts {
    pub current: Workspace,
    trees: [Tree<Pane>; 3],
}

impl Default for Layouts {
    fn default() -> Self {
        Self { current: Workspace::default(), trees: [0, 1, 2].map(|at| Workspace::VARIANTS[at].first_layout()) }
    }
}

impl Layouts {
    pub fn tree(&mut self) -> &mut Tree<Pane> {
        &mut self.trees[self.current as usize]
    }

    pub fn reset(&mut self) {
        *self.tree() = self.current.first_layout();
    }

    /// Resets each workspace that does not have every one of its panes once, as one from another release may not.
    pub fn mend(&mut self) {
        for (tree, workspace) in self.trees.iter_mut().zip(Workspace::VARIANTS) {
            let count = |pane: &Pane| tree.tiles.tile_ids().filter(|id| tree.tiles.get_pane(id) == Some(pane)).count();
            if tree.root().is_none() || workspace.panes().any(|pane| count(pane) != 1) {
                *tree = workspace.first_layout();
            }
        }
    }

    /// Brings a pane to the front of its tabs, if this workspace has it.
    pub fn raise(&mut self, pane: Pane) {
        if let Some(id) = self.tree().tiles.find_pane(&pane) {
            self.tree().make_active(|tile, _| tile == id);
        }
    }

    /// The same, in another workspace if need be.
    pub fn reveal(&mut self, pane: Pane) {
        let mut all = std::iter::once(self.current).chain(Workspace::VARIANTS.iter().copied());
        self.current = all.find(|workspace| workspace.panes().any(|own| *own == pane)).unwrap_or(self.current);
        self.raise(pane);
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
