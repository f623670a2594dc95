//! Builds a bounding volume hierarchy (BVH) over boxes, with the surface area heuristic. The result does not depend on
//! the number of threads.

use std::ops::Range;

use glam::Vec3;

use crate::effect::source::Aabb;

/// No leaf is deeper than this, which the stack in `colliders.wgsl` relies on.
const MAX_DEPTH: u32 = 32;
/// The number of slabs along each axis between which a split may fall.
const BINS: usize = 8;
/// A split is chosen from at most about this many of a node's items.
const MAX_SAMPLES: usize = 256;
/// The two halves of a node with this many items are built in parallel.
const MIN_PARALLEL_ITEMS: usize = 4096;

/// One of the things that a hierarchy holds.
#[derive(Clone, Copy)]
pub struct Item {
    pub bounds: Aabb,
    /// The caller's number for it.
    pub index: u32,
}

impl Item {
    fn center(&self) -> Vec3 {
        self.bounds.min.midpoint(self.bounds.max)
    }
}

pub struct Node {
    pub bounds: Aabb,
    pub content: Content,
}

pub enum Content {
    /// A range of the items, as [`build`] has ordered them.
    Leaf(Range<usize>),
    Branch(Box<[Node; 2]>),
}

/// Reorders `items`, of which there must be at least one, and returns the root of their hierarchy.
pub fn build(items: &mut [Item], max_leaf_items: usize) -> Node {
    build_node(items, 0, 0, max_leaf_items)
}

fn build_node(items: &mut [Item], first: usize, depth: u32, max_leaf_items: usize) -> Node {
    let count = items.len();
    if count <= max_leaf_items {
        let bounds = items.iter().fold(Aabb::EMPTY, |bounds, item| bounds.union(item.bounds));
        return Node { bounds, content: Content::Leaf(first..first + count) };
    }
    // Where an uneven split could make the tree too deep, or the centres coincide, the items are halved instead.
    let has_depth_to_spare = depth + count.next_power_of_two().ilog2() < MAX_DEPTH;
    let uneven = has_depth_to_spare.then(|| split_by_area(items)).flatten();
    let middle = uneven.unwrap_or_else(|| split_in_half(items));
    let (left, right) = items.split_at_mut(middle);
    let mut left = || build_node(left, first, depth + 1, max_leaf_items);
    let mut right = || build_node(right, first + middle, depth + 1, max_leaf_items);
    let (left, right) = if count >= MIN_PARALLEL_ITEMS { rayon::join(left, right) } else { (left(), right()) };
    Node { bounds: left.bounds.union(right.bounds), content: Content::Branch(Box::new([left, right])) }
}

/// Some items, as the surface area heuristic sees them.
#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb,
    count: u32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Aabb::EMPTY, count: 0 };

    fn add(&mut self, other: Self) -> Self {
        *self = Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count };
        *self
    }

    fn cost(self) -> f32 {
        let size = self.bounds.max - self.bounds.min;
        (size.x * size.y + size.y * size.z + size.z * size.x) * self.count as f32
    }
}

/// Moves the items on one side of the cheapest split to the front, and returns how many they are.
fn split_by_area(items: &mut [Item]) -> Option<usize> {
    // An odd step does not fall in with the rows of a regular mesh.
    let samples = items.iter().step_by((items.len() / MAX_SAMPLES) | 1);
    let centers = Aabb::around(samples.clone().map(Item::center));
    let bins_per_unit = BINS as f32 / (centers.max - centers.min).max(Vec3::splat(1e-20));
    let bin_of = |item: &Item, axis: usize| {
        (((item.center()[axis] - centers.min[axis]) * bins_per_unit[axis]) as usize).min(BINS - 1)
    };
    let mut least_cost = f32::INFINITY;
    let mut best = None;
    for axis in 0..3 {
        let mut bins = [Bin::EMPTY; BINS];
        for item in samples.clone() {
            bins[bin_of(item, axis)].add(Bin { bounds: item.bounds, count: 1 });
        }
        let mut sum = Bin::EMPTY;
        let up_to = bins.map(|bin| sum.add(bin));
        let mut right = Bin::EMPTY;
        for first_right in (1..BINS).rev().filter(|bin| bins[*bin].count > 0 && up_to[bin - 1].count > 0) {
            let cost = up_to[first_right - 1].cost() + right.add(bins[first_right]).cost();
            if cost < least_cost {
                least_cost = cost;
                best = Some((axis, first_right));
            }
        }
    }
    let (axis, first_right) = best?;
    let mut left_count = 0;
    for index in 0..items.len() {
        if bin_of(&items[index], axis) < first_right {
            items.swap(index, left_count);
            left_count += 1;
        }
    }
    Some(left_count)
}

fn split_in_half(items: &mut [Item]) -> usize {
    let centers = Aabb::around(items.iter().map(Item::center));
    let axis = (centers.max - centers.min).max_position();
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| a.center()[axis].total_cmp(&b.center()[axis]));
    middle
}

#[test]
fn items_at_ever_greater_distances_do_not_make_the_tree_too_deep() {
    fn depth(node: &Node) -> u32 {
        match &node.content {
            Content::Leaf(_) => 0,
            Content::Branch(children) => 1 + children.iter().map(depth).max().unwrap(),
        }
    }
    let item = |index: u32| {
        let corner = Vec3::splat(1e-12 * 1.07_f32.powi(index as i32));
        Item { bounds: Aabb::around([corner, corner * 1.01]), index }
    };
    let mut items: Vec<_> = (0..1000).map(item).collect();
    assert!((12..=MAX_DEPTH).contains(&depth(&build(&mut items, 1))));
}
