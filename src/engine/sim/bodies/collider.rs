//! Splits a shape into parts, each of which has a tree of triangles that one matrix places.
//!
//! Triangles that follow a single joint are a rigid part. Skinned triangles whose weights are alike are a part too,
//! which the mean of their joints places roughly. That is good enough to search its tree, with a margin, and
//! `colliders.wgsl` then skins each triangle that the search reaches.

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;

use super::{
    cell_texture::{Cell, cell},
    entry_grid::EntryGrid,
    joint_blend::{JointBlend, mean_weights},
    shape::{Influences, Shape},
    triangle_tree::{MAX_CELLS, TriangleTree},
};
use crate::effect::{cook::on_compiler_threads, source::Aabb};

/// Weights count as alike if they round to the same multiple of one over this.
const WEIGHT_STEPS: f64 = 4.0;

/// Triangles that are placed together. A rigid triangle is a cell for each corner. In a skinned one, each of those is
/// followed by a cell with the corner's matrices, and one with their weights.
pub struct Part {
    pub blend: JointBlend,
    pub is_skinned: bool,
    pub tree: TriangleTree,
    pub grid: EntryGrid,
}

/// The parts of a shape.
pub struct Collider {
    pub parts: Vec<Part>,
}

/// What the triangles of one part have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Grouping {
    /// The index of their matrix.
    Rigid(u32),
    /// The index and the rounded weight of each matrix that pulls hard on them.
    Skinned(Vec<(u32, u8)>),
}

impl Grouping {
    fn of(corners: &[Influences; 3]) -> Self {
        let mut matrices = corners.iter().flat_map(Influences::pulling).map(|(matrix, _)| matrix);
        let first = matrices.next().unwrap_or_default();
        if matrices.all(|matrix| matrix == first) {
            return Self::Rigid(first);
        }
        let rounded =
            mean_weights(corners).into_iter().map(|(matrix, mean)| (matrix, (mean * WEIGHT_STEPS).round() as u8));
        Self::Skinned(rounded.filter(|(_, steps)| *steps > 0).collect())
    }
}

/// The triangles of one grouping.
#[derive(Default)]
struct Group {
    positions: Vec<[Vec3; 3]>,
    /// One entry for each triangle, or none if they are rigid.
    influences: Vec<[Influences; 3]>,
}

impl Collider {
    pub fn new(shape: &Shape) -> Self {
        let mut groups = BTreeMap::<Grouping, Group>::new();
        for piece in shape.pieces() {
            for indices in piece.triangles() {
                let positions @ [a, b, c] = indices.map(|index| piece.vertices[index].position);
                // A triangle whose normal cannot be computed has no sides.
                if !(b - a).cross(c - a).length_squared().is_normal() {
                    continue;
                }
                let influences = piece.is_skinned().then(|| indices.map(|index| piece.influences(index)));
                let grouping = influences.as_ref().map_or(Grouping::Rigid(piece.first_matrix()), Grouping::of);
                let influences = influences.filter(|_| matches!(grouping, Grouping::Skinned(_)));
                let group = groups.entry(grouping).or_default();
                group.positions.push(positions);
                group.influences.extend(influences);
            }
        }
        let parts = groups.par_iter().flat_map_iter(|(grouping, group)| group.parts(grouping));
        Self { parts: on_compiler_threads(|| parts.collect()) }
    }
}

impl Group {
    /// Builds the group's part, or several if the links of one tree cannot reach so many cells.
    fn parts(&self, grouping: &Grouping) -> impl Iterator<Item = Part> {
        let is_skinned = matches!(grouping, Grouping::Skinned(_));
        // A tree has fewer than two nodes for each triangle.
        let max_triangles = MAX_CELLS / (2 + if is_skinned { 9 } else { 3 });
        self.positions.chunks(max_triangles).zip((0..).step_by(max_triangles)).map(move |(positions, first)| {
            let append_triangle = |triangle: usize, cells: &mut Vec<Cell>| {
                for (corner, position) in positions[triangle].into_iter().enumerate() {
                    cells.push(cell(position, 0));
                    cells.extend(self.influences.get(first + triangle).iter().flat_map(|all| all[corner].cells()));
                }
            };
            let mut tree = TriangleTree::new(positions.iter().copied().map(Aabb::around), append_triangle);
            let blend = match grouping {
                Grouping::Rigid(matrix) => JointBlend::rigid(*matrix),
                Grouping::Skinned(_) => JointBlend::mean_of(self.influences.as_flattened()),
            };
            Part { blend, is_skinned, grid: EntryGrid::append_to(&mut tree, positions.len()), tree }
        })
    }
}
