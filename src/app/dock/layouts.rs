//! Where the panes are in each workspace.

use egui_tiles::{Linear, LinearDir, Tiles, Tree};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::Pane;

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
