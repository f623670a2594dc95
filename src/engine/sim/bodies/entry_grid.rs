//! Lays a loose grid over a tree of triangles, so that a short search skips the upper levels of the tree.
//!
//! A voxel *covers* itself and half of its next neighbour along each axis, so a box that is no larger than that overlap is
//! covered by the voxel that holds its low corner. A voxel holds a link to at most four nodes, under which are all the
//! triangles that it covers. A larger box uses a coarser level. Each level has voxels twice as wide as the one before,
//! down to a single voxel, which covers the whole tree.

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::{
    cell_texture::Cell,
    triangle_tree::{Link, MAX_CELLS, MAX_SIBLINGS, TriangleTree, node_bounds},
};
use crate::effect::source::Aabb;

/// The most voxels in the finest level, and the most cells that the whole grid may take, for each triangle.
const VOXELS_PER_TRIANGLE: f32 = 2.0;
const CELLS_PER_TRIANGLE: usize = 3;
/// Voxels that are finer than this would be no larger than the rounding of the nodes' boxes.
const MAX_VOXELS_ACROSS: u32 = 16384;
/// How far a voxel reaches into the next one, as a share of its width. `colliders.wgsl` has the same number.
const VOXEL_OVERLAP: f32 = 0.5;
const LINKS_PER_CELL: usize = 4;

/// Where a grid is among the cells of its tree, and the shape of its finest level.
#[derive(Clone, Copy)]
pub struct EntryGrid {
    /// The links of all levels begin here, from the finest on, with x varying fastest and z slowest.
    pub first_cell: u32,
    pub size: UVec3,
    pub voxels_per_unit: f32,
}

/// The voxels of one level.
struct Level {
    size: UVec3,
    voxel_width: f32,
    links: Vec<Link>,
}

/// The cells of at most four nodes.
#[derive(Clone, Copy, Default)]
struct NodeList {
    cells: [usize; MAX_SIBLINGS],
    count: usize,
}

impl NodeList {
    /// Returns `None` if there are too many.
    fn new(cells: impl Iterator<Item = usize>) -> Option<Self> {
        let mut list = Self::default();
        for cell in cells {
            *list.cells.get_mut(list.count)? = cell;
            list.count += 1;
        }
        Some(list)
    }

    fn iter(self) -> impl Iterator<Item = usize> {
        self.cells.into_iter().take(self.count)
    }

    /// Returns a link to the nodes where they are, which is possible if they lie close enough together.
    fn link_in_place(self) -> Option<Link> {
        let Some(first) = self.iter().min() else { return Some(Link::NOTHING) };
        let mask = || self.iter().map(|cell| 1 << (cell - first)).sum();
        self.iter().all(|cell| cell - first < MAX_SIBLINGS).then(|| Link::to_nodes(first, mask()))
    }
}

impl EntryGrid {
    /// Builds the grid of a tree with this many triangles, and appends it to the tree's cells.
    pub fn append_to(tree: &mut TriangleTree, triangles: usize) -> Self {
        let max_cells = MAX_CELLS.min(tree.cells.len() + triangles * CELLS_PER_TRIANGLE);
        let finest_width = finest_width(tree.size(), triangles as f32 * VOXELS_PER_TRIANGLE);
        let finest_size = voxels_across(tree.size(), finest_width);
        let coarsest = finest_size.max_element().next_power_of_two().ilog2();
        let voxel_width = finest_width * (1 << coarsest) as f32;
        let mut levels = vec![Level { size: UVec3::ONE, voxel_width, links: vec![Link::to_run(0, 1)] }];
        let mut link_count = 1;
        for halvings in (0..coarsest).rev() {
            let size = finest_size.map(|voxels| voxels.div_ceil(1 << halvings));
            let (level, copied_nodes) = levels[0].subdivided(size, tree);
            link_count += level.links.len();
            if tree.cells.len() + copied_nodes.len() + link_count.div_ceil(LINKS_PER_CELL) > max_cells {
                break;
            }
            tree.cells.extend(copied_nodes);
            levels.insert(0, level);
        }
        let first_cell = tree.cells.len() as u32;
        let mut links: Vec<_> = levels.iter().flat_map(|level| &level.links).map(|link| link.0).collect();
        links.resize(links.len().next_multiple_of(LINKS_PER_CELL), 0);
        tree.cells.extend_from_slice(links.as_chunks().0);
        Self { first_cell, size: levels[0].size, voxels_per_unit: levels[0].voxel_width.recip() }
    }
}

fn voxels_across(size: Vec3, voxel_width: f32) -> UVec3 {
    (size / voxel_width).ceil().as_uvec3().clamp(UVec3::ONE, UVec3::splat(MAX_VOXELS_ACROSS))
}

/// Returns about the least width at which a box of this size takes no more than `max_voxels`.
fn finest_width(size: Vec3, max_voxels: f32) -> f32 {
    let longest_side = size.max_element().min(f32::MAX);
    let widths = std::iter::successors(Some(longest_side), |width| Some(width * 0.95));
    let fits = |width: &f32| {
        let voxels = voxels_across(size, *width);
        voxels.as_vec3().element_product() <= max_voxels && voxels.max_element() < MAX_VOXELS_ACROSS
    };
    widths.take_while(fits).last().unwrap_or(longest_side)
}

impl Level {
    /// Returns the next finer level, and the nodes that must be appended to the tree's cells for its links.
    fn subdivided(&self, size: UVec3, tree: &TriangleTree) -> (Self, Vec<Cell>) {
        let voxel_width = self.voxel_width / 2.0;
        let nodes_of = |index: u32| {
            let voxel = UVec3::new(index % size.x, index / size.x % size.y, index / (size.x * size.y));
            let parent = voxel / 2;
            let link = self.links[(parent.x + self.size.x * (parent.y + self.size.y * parent.z)) as usize];
            let low = voxel.as_vec3() * voxel_width;
            let covered = Aabb { min: low, max: low + voxel_width * (1.0 + VOXEL_OVERLAP) };
            Some((index, deepest_nodes(tree, link, covered))).filter(|(_, nodes)| nodes.count > 0)
        };
        let occupied: Vec<_> = (0..size.element_product()).into_par_iter().filter_map(nodes_of).collect();
        let mut links = vec![Link::NOTHING; size.element_product() as usize];
        let mut copied_nodes = Vec::new();
        for (index, nodes) in occupied {
            links[index as usize] = nodes.link_in_place().unwrap_or_else(|| {
                let link = Link::to_run(tree.cells.len() + copied_nodes.len(), nodes.count);
                copied_nodes.extend(nodes.iter().map(|cell| tree.cells[cell]));
                link
            });
        }
        (Self { size, voxel_width, links }, copied_nodes)
    }
}

/// Returns nodes that hold all that `link` holds of a region, and that are as far down the tree as there is room for.
fn deepest_nodes(tree: &TriangleTree, link: Link, region: Aabb) -> NodeList {
    let bounds = |cell: usize| node_bounds(tree.cells[cell], tree.size());
    let touches_region = |cell: &usize| {
        let bounds = bounds(*cell);
        bounds.min.cmple(region.max).all() && bounds.max.cmpge(region.min).all()
    };
    let mut nodes = NodeList::new(link.nodes().filter(touches_region)).expect("a link leads to at most four nodes");
    loop {
        // The largest node that can be replaced by its children goes first, since it has the most below it.
        let smallness = |cell: &usize| std::cmp::Reverse(bounds(*cell).min.distance(bounds(*cell).max).to_bits());
        nodes.cells[..nodes.count].sort_by_key(smallness);
        let mut branches = nodes.iter().filter(|cell| !Link::of(tree.cells[*cell]).is_leaf());
        let opened = branches.find_map(|branch| {
            let children = Link::of(tree.cells[branch]).nodes().filter(touches_region);
            NodeList::new(nodes.iter().filter(|cell| *cell != branch).chain(children))
        });
        match opened {
            Some(deeper) => nodes = deeper,
            None => return nodes,
        }
    }
}
