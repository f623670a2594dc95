//! Puts the parts of all colliders into one texture, and describes for `colliders.wgsl` where they stand in a tick.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use super::{
    BodyMotion,
    bvh::{self, Content, Item, Node},
    cell_texture::{self, Cell, cell},
    collider::Part,
    shape::Shape,
};
use crate::{
    effect::{diagnostic::Result, source::Aabb},
    engine::{gpu::Gpu, sim::affine_rows},
};

/// The floor height that stands for no floor.
const NO_FLOOR: f32 = -1e30;
/// The description of a scene with no floor and no parts.
pub const EMPTY_SCENE: Cell = [NO_FLOOR.to_bits(), 1, 0, 0];

/// The cells of the colliders of some shapes, on the GPU.
pub struct ColliderTexture {
    pub view: wgpu::TextureView,
    /// Each shape, and the cell at which its first part begins.
    shapes: Vec<(Arc<Shape>, u32)>,
}

/// A rigid part in one tick. The layout matches `Part` in `colliders.wgsl`, which explains each field.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GpuPart {
    part_from_world: [[f32; 4]; 3],
    world_from_part: [[f32; 4]; 3],
    motion: [[f32; 4]; 3],
    origin: Vec3,
    first_cell: u32,
    size: Vec3,
    root: u32,
    skin: f32,
    least_scale: f32,
    is_moving: u32,
    padding: u32,
}

impl GpuPart {
    /// Places a part, and returns it with the box that it sweeps through. A part that is scaled to nothing has none.
    fn new(part: &Part, first_cell: u32, motion: &BodyMotion) -> Option<(Self, Aabb)> {
        let (start, end) = (motion.start.matrices[part.matrix], motion.end.matrices[part.matrix]);
        let part_from_world = finite_inverse(end)?;
        let moved = finite_inverse(start).filter(|_| start != end).map(|inverse| end * inverse);
        let swept = part.bounds.transformed(end).union(part.bounds.transformed(start));
        let inverse_scales = affine_rows(part_from_world).map(|row| Vec3::from_slice(&row).length());
        let least_scale = Vec3::from(inverse_scales).max_element().recip();
        let largest_coordinate = |bounds: Aabb| bounds.min.abs().max(bounds.max.abs()).max_element();
        let skin = 5e-5 + 2e-6 * largest_coordinate(swept).max(largest_coordinate(part.bounds) * least_scale);
        let packed = Self {
            part_from_world: affine_rows(part_from_world),
            world_from_part: affine_rows(end),
            motion: affine_rows(moved.unwrap_or_default()),
            origin: part.bounds.min,
            first_cell,
            size: part.bounds.max - part.bounds.min,
            root: part.root,
            skin,
            least_scale,
            is_moving: moved.is_some().into(),
            padding: 0,
        };
        skin.is_finite().then_some((packed, Aabb { min: swept.min - skin, max: swept.max + skin }))
    }
}

fn finite_inverse(matrix: Affine3A) -> Option<Affine3A> {
    Some(matrix.inverse()).filter(Affine3A::is_finite)
}

impl ColliderTexture {
    /// Builds the colliders that are not built yet, and uploads all. `shapes` has no shape twice.
    pub fn new(gpu: &Gpu, shapes: &[Arc<Shape>]) -> Result<Self> {
        let mut slices = Vec::new();
        let mut cell_count = 0;
        let shapes = shapes.iter().map(|shape| {
            let first_cell = cell_count as u32;
            for part in &shape.collider().parts {
                slices.push(&part.cells[..]);
                cell_count += part.cells.len();
            }
            (Arc::clone(shape), first_cell)
        });
        let shapes = shapes.collect();
        Ok(Self { view: cell_texture::upload(gpu, "the scene's colliders", &slices)?, shapes })
    }

    /// Returns the job data that describes a scene of bodies whose shapes are in this texture: a cell with the floor's
    /// height and the end of the nodes, the nodes of a hierarchy over the parts, and the parts.
    pub fn describe<'a>(
        &self,
        bodies: impl Iterator<Item = (&'a Arc<Shape>, &'a BodyMotion)>,
        floor: Option<f32>,
    ) -> Vec<Cell> {
        let mut parts = Vec::new();
        let mut items = Vec::new();
        for (shape, motion) in bodies {
            let uploaded = self.shapes.iter().find(|(uploaded, _)| Arc::ptr_eq(uploaded, shape));
            let mut first_cell = uploaded.expect("every solid body has been uploaded").1;
            for part in &shape.collider().parts {
                if let Some((packed, bounds)) = GpuPart::new(part, first_cell, motion) {
                    items.push(Item { bounds, index: parts.len() as u32 });
                    parts.push(packed);
                }
                first_cell += part.cells.len() as u32;
            }
        }
        let first_part = 1 + 2 * (2 * parts.len() as u32).saturating_sub(1);
        let mut cells = vec![[floor.unwrap_or(NO_FLOOR).to_bits(), first_part, 0, 0]];
        if !items.is_empty() {
            let root = bvh::build(&mut items, 1);
            let part_cells = (size_of::<GpuPart>() / size_of::<Cell>()) as u32;
            append_node(&root, &|item| first_part + items[item].index * part_cells, &mut cells);
        }
        cells.extend_from_slice(bytemuck::cast_slice(&parts));
        cells
    }
}

/// Appends a node and all below it, depth first.
fn append_node(node: &Node, part_of_item: &impl Fn(usize) -> u32, cells: &mut Vec<Cell>) {
    let first = cells.len();
    cells.extend([cell(node.bounds.min, 0), cell(node.bounds.max, 0)]);
    match &node.content {
        Content::Leaf(items) => cells[first + 1][3] = part_of_item(items.start),
        Content::Branch(children) => children.iter().for_each(|child| append_node(child, part_of_item, cells)),
    }
    cells[first][3] = cells.len() as u32;
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(GpuPart, "engine/bodies/colliders.wgsl", "Part",
        part_from_world world_from_part motion origin first_cell size root skin least_scale is_moving);
}
