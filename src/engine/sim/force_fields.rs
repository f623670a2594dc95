//! Packs an emitter's force fields for `shaders/library/data/force_fields.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec3};

use crate::{
    effect::{
        cook::CookedEmitter,
        source::{FieldKind, Sampling},
    },
    engine::gpu::Gpu,
};

/// One force field. The layout matches `Field` in `force_fields.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuField {
    world_from_field: Mat4,
    field_from_world: Mat4,
    nodes: UVec3,
    first_node: u32,
    kind: u32,
    is_nearest: u32,
    strength: f32,
    attenuation: f32,
}

/// Uploads an emitter's force fields. The buffer holds eight fields, of which the unused ones have kind 0, followed by
/// the vectors of all their grids.
pub(super) fn upload(gpu: &Gpu, emitter: &CookedEmitter) -> wgpu::Buffer {
    let mut fields = [GpuField::zeroed(); 8];
    // A storage binding cannot end in an empty array, so the vectors start with an unused one.
    let mut vectors = vec![[0.0_f32; 4]];
    for ((packed, field), grid) in fields.iter_mut().zip(&emitter.source.force_fields).zip(&emitter.grids) {
        *packed = GpuField {
            world_from_field: field.world_from_field,
            field_from_world: field.field_from_world,
            nodes: grid.as_ref().map_or(UVec3::ZERO, |grid| grid.size),
            first_node: vectors.len() as u32,
            kind: match field.kind {
                FieldKind::Sphere => 1,
                FieldKind::Box => 2,
                FieldKind::Vector => 3,
            },
            is_nearest: matches!(field.grid, Some((_, Sampling::Nearest))).into(),
            strength: field.strength,
            attenuation: field.attenuation,
        };
        vectors.extend(grid.iter().flat_map(|grid| &grid.vectors).map(|vector| vector.extend(0.0).to_array()));
    }
    let bytes: Vec<u8> = [bytemuck::cast_slice(&fields), bytemuck::cast_slice(&vectors)].concat();
    gpu.buffer_with_data("force fields", &bytes, wgpu::BufferUsages::STORAGE)
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(GpuField, "library/data/force_fields.wgsl", "Field",
        world_from_field field_from_world nodes first_node kind is_nearest strength attenuation);
}
