//! Splits a shape into rigid parts, and packs each part's triangles and their hierarchy for `colliders.wgsl`.
//!
//! A skinned triangle goes with the joint that pulls hardest on each of its corners. Where a limb bends, the triangles
//! are therefore in the parts on both sides, which keeps the gap between them small.

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;

use super::{
    bvh::{self, Content, Item, Node},
    cell_texture::{Cell, cell},
    shape::{Piece, Shape},
};
use crate::effect::{cook::on_compiler_threads, source::Aabb};

const MAX_LEAF_TRIANGLES: usize = 3;
/// A link holds a leaf's number of triangles above this bit, or 0 for a pair of nodes, and their first cell below it.
const COUNT_SHIFT: u32 = 28;

type Triangle = [Vec3; 3];

/// The triangles that one matrix of a pose places.
pub struct Part {
    /// An index into [`ShapePose::matrices`](super::ShapePose::matrices).
    pub matrix: usize,
    pub bounds: Aabb,
    /// The link to the root's children or triangles.
    pub root: u32,
    /// A node is one cell, with its box as six 16-bit fractions of `bounds` and then its link. A triangle is a cell for
    /// each corner.
    pub cells: Vec<Cell>,
}

/// The rigid parts of a shape.
pub struct Collider {
    pub parts: Vec<Part>,
}

impl Collider {
    pub fn new(shape: &Shape) -> Self {
        let mut by_matrix = BTreeMap::<u32, Vec<Triangle>>::new();
        for piece in shape.pieces() {
            for indices in piece.triangles() {
                let triangle @ [a, b, c] = indices.map(|index| piece.vertices[index].position);
                // A triangle whose normal cannot be computed has no sides.
                if !(b - a).cross(c - a).length_squared().is_normal() {
                    continue;
                }
                let matrices = indices.map(|index| strongest_matrix(&piece, index));
                for corner in (0..3).filter(|&corner| !matrices[..corner].contains(&matrices[corner])) {
                    by_matrix.entry(matrices[corner]).or_default().push(triangle);
                }
            }
        }
        let parts = by_matrix.into_par_iter().map(|(matrix, triangles)| Part::new(matrix as usize, &triangles));
        Self { parts: on_compiler_threads(|| parts.collect()) }
    }
}

fn strongest_matrix(piece: &Piece<'_>, vertex: usize) -> u32 {
    let (matrices, weights) = piece.influences(vertex);
    matrices[glam::Vec4::from(weights).max_position()]
}

impl Part {
    fn new(matrix: usize, triangles: &[Triangle]) -> Self {
        let items = triangles.iter().zip(0..).map(|(corners, index)| Item { bounds: Aabb::around(*corners), index });
        let mut items: Vec<_> = items.collect();
        let root = bvh::build(&mut items, MAX_LEAF_TRIANGLES);
        let mut part = Self { matrix, bounds: root.bounds, root: 0, cells: Vec::with_capacity(triangles.len() * 4) };
        part.root = part.append(&root, &|item| triangles[items[item].index as usize]);
        part
    }

    /// Appends what a node holds, and returns the link to it.
    fn append(&mut self, node: &Node, triangle_of_item: &impl Fn(usize) -> Triangle) -> u32 {
        let first = self.cells.len();
        match &node.content {
            Content::Leaf(items) => {
                self.cells.extend(items.clone().flat_map(triangle_of_item).map(|corner| cell(corner, 0)));
                (items.len() as u32) << COUNT_SHIFT | first as u32
            }
            Content::Branch(children) => {
                self.cells.extend([Cell::default(); 2]);
                for (index, child) in children.iter().enumerate() {
                    let link = self.append(child, triangle_of_item);
                    self.cells[first + index] = self.node_cell(child.bounds, link);
                }
                first as u32
            }
        }
    }

    /// Packs a node, whose box is rounded outwards.
    fn node_cell(&self, bounds: Aabb, link: u32) -> Cell {
        let steps = Vec3::splat(u16::MAX.into());
        let steps_per_unit = steps / (self.bounds.max - self.bounds.min).max(Vec3::splat(1e-20));
        let low = ((bounds.min - self.bounds.min) * steps_per_unit).min(steps).as_uvec3();
        let high = ((bounds.max - self.bounds.min) * steps_per_unit + 1.0).min(steps).as_uvec3();
        [low.x | low.y << 16, low.z | high.x << 16, high.y | high.z << 16, link]
    }
}
