//! Stores how the panes are arranged in each workspace.

use egui_tiles::{Linear, LinearDir, Tile, Tiles, Tree};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::pane::Pane;

/// An arrangement of the panels for one kind of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
pub enum Workspace {
    #[default]
    Design,
    Code,
    Debug,
}

/// One column of a workspace's default layout, with a group of tabs above and optionally one below.
struct Column {
    /// The fraction of the window's width.
    width: f32,
    upper: &'static [Pane],
    lower: &'static [Pane],
    /// The fraction of the column's height that the upper group gets.
    upper_height: f32,
}

impl Workspace {
    fn columns(self) -> &'static [Column] {
        use Pane::*;
        match self {
            Self::Design => &[
                Column { width: 0.17, upper: &[Outliner], lower: &[Library], upper_height: 0.42 },
                Column {
                    width: 0.57,
                    upper: &[Viewport],
                    lower: &[Timeline, Problems, Parameters, Compare],
                    upper_height: 0.755,
                },
                Column { width: 0.26, upper: &[Tweak, Inspector, Cost, Bake, Export], lower: &[], upper_height: 1.0 },
            ],
            Self::Code => &[
                Column { width: 0.42, upper: &[Viewport], lower: &[Problems, Timeline, Outliner], upper_height: 0.68 },
                Column { width: 0.58, upper: &[Code], lower: &[], upper_height: 1.0 },
            ],
            Self::Debug => &[
                Column { width: 0.17, upper: &[Outliner], lower: &[Library], upper_height: 0.5 },
                Column {
                    width: 0.585,
                    upper: &[Viewport],
                    lower: &[Timeline, Problems, Particles, Events, Compare, Repro],
                    upper_height: 0.745,
                },
                Column {
                    width: 0.245,
                    upper: &[Counters, Lab, Cost, Game],
                    lower: &[Parameters, Culling, Snapshot],
                    upper_height: 0.745,
                },
            ],
        }
    }

    fn panes(self) -> impl Iterator<Item = &'static Pane> {
        self.columns().iter().flat_map(|column| column.upper.iter().chain(column.lower))
    }

    fn default_layout(self) -> Tree<Pane> {
        let (mut tiles, mut row) = (Tiles::default(), Linear::new(LinearDir::Horizontal, Vec::new()));
        for &Column { width, upper, lower, upper_height } in self.columns() {
            let mut tabs = |panes: &[Pane]| {
                let tabs = panes.iter().map(|pane| tiles.insert_pane(*pane)).collect();
                tiles.insert_tab_tile(tabs)
            };
            let column = match (tabs(upper), (!lower.is_empty()).then(|| tabs(lower))) {
                (upper, Some(lower)) => {
                    tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [upper, lower], upper_height))
                }
                (whole, None) => whole,
            };
            row.add_child(column);
            row.shares.set_share(column, width);
        }
        Tree::new(egui::Id::unique(("dock", self as usize)), tiles.insert_container(row), tiles)
    }
}

/// Adds each pane of `group` that is missing to the tabs that hold another pane of the group.
fn add_missing_panes(tiles: &mut Tiles<Pane>, group: &[Pane]) {
    let Some(tabs) = group.iter().find_map(|pane| tiles.parent_of(tiles.find_pane(pane)?)) else { return };
    for pane in group {
        if tiles.find_pane(pane).is_none() {
            let tile = tiles.insert_pane(*pane);
            if let Some(Tile::Container(container)) = tiles.get_mut(tabs) {
                container.add_child(tile);
            }
        }
    }
}

/// The layout of each workspace, as the user has arranged it.
#[derive(Serialize, Deserialize)]
pub struct Layouts {
    pub current: Workspace,
    trees: [Tree<Pane>; 3],
}

impl Default for Layouts {
    fn default() -> Self {
        Self {
            current: Workspace::default(),
            trees: [0, 1, 2].map(|index| Workspace::VARIANTS[index].default_layout()),
        }
    }
}

impl Layouts {
    pub fn tree(&mut self) -> &mut Tree<Pane> {
        &mut self.trees[self.current as usize]
    }

    pub fn reset(&mut self) {
        *self.tree() = self.current.default_layout();
    }

    /// Mends settings from another release. A missing pane is added beside its usual neighbours, and a workspace in
    /// which a pane is duplicated or still missing is reset.
    pub fn repair(&mut self) {
        for (tree, workspace) in self.trees.iter_mut().zip(Workspace::VARIANTS) {
            for group in workspace.columns().iter().flat_map(|column| [column.upper, column.lower]) {
                add_missing_panes(&mut tree.tiles, group);
            }
            let count = |pane: &Pane| tree.tiles.tile_ids().filter(|id| tree.tiles.get_pane(id) == Some(pane)).count();
            if tree.root().is_none() || workspace.panes().any(|pane| count(pane) != 1) {
                *tree = workspace.default_layout();
            }
        }
    }

    /// Brings a pane to the front of its tabs, if this workspace has it.
    pub fn raise(&mut self, pane: Pane) {
        if let Some(id) = self.tree().tiles.find_pane(&pane) {
            self.tree().make_active(|tile, _| tile == id);
        }
    }

    /// Brings a pane to the front of its tabs, switching to another workspace if this one lacks it.
    pub fn reveal(&mut self, pane: Pane) {
        let mut all = std::iter::once(self.current).chain(Workspace::VARIANTS.iter().copied());
        self.current = all.find(|workspace| workspace.panes().any(|other| *other == pane)).unwrap_or(self.current);
        self.raise(pane);
    }
}

#[test]
fn a_new_pane_joins_a_stored_layout_without_resetting_it() {
    let mut layouts = Layouts::default();
    layouts.raise(Pane::Inspector);
    let cost = layouts.tree().tiles.find_pane(&Pane::Cost).unwrap();
    layouts.tree().remove_recursively(cost);
    layouts.repair();
    let tree = layouts.tree();
    let [cost, inspector] = [Pane::Cost, Pane::Inspector].map(|pane| tree.tiles.find_pane(&pane).unwrap());
    assert_eq!(tree.tiles.parent_of(cost), tree.tiles.parent_of(inspector));
    assert!(tree.active_tiles().contains(&inspector));
}
