//! Packs triangles and their bounding volume hierarchy into the cells that `colliders.wgsl` searches.
//!
//! A node is one cell, with its box as six 16-bit fractions of the whole tree's box, and then the link to what it holds.
//! Up to four siblings lie side by side, so that a thread fetches and tests them together.

use glam::{UVec3, Vec3};

use super::{
    bvh::{self, Content, Item, Node},
    cell_texture::Cell,
};
use crate::effect::source::Aabb;

const MAX_LEAF_TRIANGLES: usize = 3;
pub const MAX_SIBLINGS: usize = 4;
/// The number of cells that links can tell apart.
pub const MAX_CELLS: usize = 1 << Link::MASK_SHIFT;
/// The fraction that stands for the far side of the tree's box.
const FULL_FRACTION: f32 = u16::MAX as f32;

/// Leads to some siblings or to the triangles of a leaf. The lowest bits are their first cell. Above those are four bits
/// that say which of the four cells from there are the siblings, and then two with the number of triangles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Link(pub u32);

impl Link {
    pub const NOTHING: Self = Self(0);
    const MASK_SHIFT: u32 = 26;
    const COUNT_SHIFT: u32 = 30;

    /// Links to `count` nodes in a row.
    pub fn to_run(first_cell: usize, count: usize) -> Self {
        Self::to_nodes(first_cell, (1 << count) - 1)
    }

    pub fn to_nodes(first_cell: usize, mask: u32) -> Self {
        Self(mask << Self::MASK_SHIFT | first_cell as u32)
    }

    fn to_triangles(first_cell: usize, count: usize) -> Self {
        Self((count as u32) << Self::COUNT_SHIFT | first_cell as u32)
    }

    /// Returns the link that a node holds.
    pub fn of(node: Cell) -> Self {
        Self(node[3])
    }

    pub fn is_leaf(self) -> bool {
        self.0 >> Self::COUNT_SHIFT != 0
    }

    /// Iterates over the cells of the siblings.
    pub fn nodes(self) -> impl Iterator<Item = usize> {
        let slots = (0..MAX_SIBLINGS).filter(move |slot| self.0 >> Self::MASK_SHIFT >> slot & 1 != 0);
        slots.map(move |slot| self.0 as usize % MAX_CELLS + slot)
    }
}

/// Returns a node's box, measured from the low corner of the tree's box, which has this size.
pub fn node_bounds(node: Cell, tree_size: Vec3) -> Aabb {
    let low = UVec3::new(node[0] & 0xffff, node[0] >> 16, node[1] & 0xffff);
    let high = UVec3::new(node[1] >> 16, node[2] & 0xffff, node[2] >> 16);
    let step = tree_size / FULL_FRACTION;
    Aabb { min: low.as_vec3() * step, max: high.as_vec3() * step }
}

/// Some triangles and their hierarchy.
pub struct TriangleTree {
    pub bounds: Aabb,
    /// The first of these is the root node.
    pub cells: Vec<Cell>,
}

impl TriangleTree {
    /// Builds the tree over triangles with these boxes. `append_triangle` adds the cells of the one with an index.
    pub fn new(boxes: impl Iterator<Item = Aabb>, append_triangle: impl Fn(usize, &mut Vec<Cell>)) -> Self {
        let mut items: Vec<_> = boxes.zip(0..).map(|(bounds, index)| Item { bounds, index }).collect();
        let root = bvh::build(&mut items, MAX_LEAF_TRIANGLES);
        let mut tree = Self { bounds: root.bounds, cells: Vec::with_capacity(items.len() * 4) };
        tree.append_siblings(&[&root], &|item, cells| append_triangle(items[item].index as usize, cells));
        tree
    }

    pub fn size(&self) -> Vec3 {
        self.bounds.max - self.bounds.min
    }

    /// Appends some nodes and all below them. The children of a node are its grandchildren in the binary hierarchy.
    fn append_siblings(&mut self, siblings: &[&Node], append_item: &impl Fn(usize, &mut Vec<Cell>)) -> Link {
        let first = self.cells.len();
        self.cells.resize(first + siblings.len(), Cell::default());
        for (slot, node) in siblings.iter().enumerate() {
            let link = match &node.content {
                Content::Leaf(items) => {
                    let link = Link::to_triangles(self.cells.len(), items.len());
                    items.clone().for_each(|item| append_item(item, &mut self.cells));
                    link
                }
                Content::Branch(children) => {
                    let grandchildren = children.iter().flat_map(|child| match &child.content {
                        Content::Leaf(_) => std::slice::from_ref(child),
                        Content::Branch(pair) => &pair[..],
                    });
                    self.append_siblings(&Vec::from_iter(grandchildren), append_item)
                }
            };
            self.cells[first + slot] = self.node_cell(node.bounds, link);
        }
        Link::to_run(first, siblings.len())
    }

    /// Packs a node, whose box is rounded outwards.
    fn node_cell(&self, bounds: Aabb, link: Link) -> Cell {
        let steps = Vec3::splat(FULL_FRACTION);
        let steps_per_unit = steps / self.size().max(Vec3::splat(1e-20));
        let low = ((bounds.min - self.bounds.min) * steps_per_unit).min(steps).as_uvec3();
        let high = ((bounds.max - self.bounds.min) * steps_per_unit + 1.0).min(steps).as_uvec3();
        [low.x | low.y << 16, low.z | high.x << 16, high.y | high.z << 16, link.0]
    }
}
