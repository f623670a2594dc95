//! Puts the parts of all colliders into one texture, and describes for `colliders.wgsl` where they stand in a tick.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, UVec3, Vec3};

use super::{
    BodyMotion, ShapePose,
    bvh::{self, Content, Item, Node},
    cell_texture::{self, Cell, cell},
    collider::Part,
    shape::{Shape, weighted_sum},
};
use crate::{
    effect::{diagnostic::Result, source::Aabb},
    engine::{gpu::Gpu, sim::affine_rows},
};

/// The floor height that stands for no floor.
const NO_FLOOR: f32 = -1e30;
/// The description of a scene with no floor and no parts.
pub const EMPTY_SCENE: Cell = [NO_FLOOR.to_bits(), 0, 0, 0];

/// The cells of the colliders of some shapes, on the GPU.
pub struct ColliderTexture {
    pub view: wgpu::TextureView,
    /// Each shape, and the cell at which its first part begins.
    shapes: Vec<(Arc<Shape>, u32)>,
}

/// A part in one tick. The layout matches `Part` in `colliders.wgsl`, which explains each field.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GpuPart {
    part_from_world: [[f32; 4]; 3],
    world_from_part: [[f32; 4]; 3],
    motion: [[f32; 4]; 3],
    origin: Vec3,
    first_cell: u32,
    size: Vec3,
    grid_cell: u32,
    grid_size: UVec3,
    voxels_per_unit: f32,
    skin: f32,
    margin: f32,
    least_scale: f32,
    is_moving: u32,
    poses: u32,
    padding: [u32; 3],
}

impl GpuPart {
    /// Places a part, and returns it with the box that it sweeps through. A part that is scaled to nothing has none.
    /// `poses` is where the matrices of its body are in the description.
    fn new(part: &Part, first_cell: u32, motion: &BodyMotion, poses: u32) -> Option<(Self, Aabb)> {
        let (bounds, blend) = (part.tree.bounds, &part.blend);
        let (start, end) = (blend.matrix(&motion.start), blend.matrix(&motion.end));
        let part_from_world = finite_inverse(end)?;
        let moved = finite_inverse(start).filter(|_| start != end).map(|inverse| end * inverse);
        let swept = bounds.transformed(end).union(bounds.transformed(start));
        let inverse_scales = affine_rows(part_from_world).map(|row| Vec3::from_slice(&row).length());
        let least_scale = Vec3::from(inverse_scales).max_element().recip();
        let largest_coordinate = |bounds: Aabb| bounds.min.abs().max(bounds.max.abs()).max_element();
        let skin = 5e-5 + 2e-6 * largest_coordinate(swept).max(largest_coordinate(bounds) * least_scale);
        // A search follows the blend's motion, and must reach a skinned triangle wherever it is in the tick.
        let stray = |pose: &ShapePose, carry: Affine3A| {
            blend.greatest_error(bounds, |joint| weighted_sum([(carry * pose.matrices[joint], 1.0), (end, -1.0)]))
        };
        let reach = skin + stray(&motion.end, Affine3A::IDENTITY).max(stray(&motion.start, moved.unwrap_or_default()));
        let packed = Self {
            part_from_world: affine_rows(part_from_world),
            world_from_part: affine_rows(end),
            motion: affine_rows(moved.unwrap_or_default()),
            origin: bounds.min,
            first_cell,
            size: part.tree.size(),
            grid_cell: first_cell + part.grid.first_cell,
            grid_size: part.grid.size,
            voxels_per_unit: part.grid.voxels_per_unit,
            skin,
            margin: reach / least_scale,
            least_scale,
            is_moving: moved.is_some().into(),
            poses: if part.is_skinned { poses } else { 0 },
            padding: [0; 3],
        };
        reach.is_finite().then_some((packed, Aabb { min: swept.min - reach, max: swept.max + reach }))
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
                slices.push(&part.tree.cells[..]);
                cell_count += part.tree.cells.len();
            }
            (Arc::clone(shape), first_cell)
        });
        let shapes = shapes.collect();
        Ok(Self { view: cell_texture::upload(gpu, "the scene's colliders", &slices)?, shapes })
    }

    /// Returns the job data that describes a scene of bodies whose shapes are in this texture: a cell with the floor's
    /// height and the range of the nodes, the poses of skinned bodies, the nodes of a hierarchy over the parts, and the parts.
    pub fn describe<'a>(
        &self,
        bodies: impl Iterator<Item = (&'a Arc<Shape>, &'a BodyMotion)>,
        floor: Option<f32>,
    ) -> Vec<Cell> {
        let mut cells = vec![Cell::default()];
        let mut parts = Vec::new();
        let mut items = Vec::new();
        for (shape, motion) in bodies {
            let uploaded = self.shapes.iter().find(|(uploaded, _)| Arc::ptr_eq(uploaded, shape));
            let mut first_cell = uploaded.expect("every solid body has been uploaded").1;
            let poses = cells.len() as u32;
            if shape.collider().parts.iter().any(|part| part.is_skinned) {
                let matrices =
                    motion.start.matrices.iter().zip(&motion.end.matrices).flat_map(|(start, end)| [*start, *end]);
                cells.extend(matrices.flat_map(affine_rows).map(|row| row.map(f32::to_bits)));
            }
            for part in &shape.collider().parts {
                if let Some((packed, bounds)) = GpuPart::new(part, first_cell, motion, poses) {
                    items.push(Item { bounds, index: parts.len() as u32 });
                    parts.push(packed);
                }
                first_cell += part.tree.cells.len() as u32;
            }
        }
        let first_node = cells.len() as u32;
        let first_part = first_node + 2 * (2 * parts.len() as u32).saturating_sub(1);
        cells[0] = [floor.unwrap_or(NO_FLOOR).to_bits(), first_node, first_part, 0];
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
        part_from_world world_from_part motion origin first_cell size grid_cell grid_size voxels_per_unit skin margin least_scale
        is_moving poses);
}
