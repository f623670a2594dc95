//! Packs the mesh that `sample_surface` emits from, for `surface_mesh.wgsl`.
//!
//! A vertex is five cells: its position and u; its normal and v; its colour and the range of its morph offsets; its
//! joints; their weights. A morph offset is two cells: that of the position, with the index of its weight, and that of
//! the normal. A triangle is one cell, with the first cells of its vertices and of its image, or 0 for no image. The
//! triangles come last.

use std::{collections::HashMap, sync::Arc};

use glam::{UVec2, Vec3, Vec4};
use half::f16;
use wgpu::AddressMode;

use super::{
    cell_texture::{self, Cell, cell},
    shape::{Piece, Shape},
};
use crate::{
    effect::{
        diagnostic::Result,
        source::{AlphaMode, MaterialTexture},
    },
    engine::gpu::Gpu,
};

/// A larger base colour map is shrunk to at most this many texels a side.
const MAX_IMAGE_SIDE: u32 = 512;

/// The mesh of a shape, on the GPU.
pub struct SurfaceMesh {
    pub view: wgpu::TextureView,
    pub first_triangle: u32,
    pub triangle_count: u32,
    /// Keeps the address by which this mesh is cached from being given to another shape.
    _shape: Arc<Shape>,
}

impl SurfaceMesh {
    pub fn new(gpu: &Gpu, shape: &Arc<Shape>) -> Result<Self> {
        let mut cells = vec![Cell::default()];
        let mut triangles = Vec::new();
        let mut images = HashMap::new();
        for piece in shape.pieces() {
            let material = &shape.model.materials[piece.primitive.material];
            let image = material.base_color_texture.as_ref().map_or(0, |map| {
                *images
                    .entry((Arc::as_ptr(&map.texture), map.sampler.address))
                    .or_insert_with(|| append_image(map, &mut cells))
            });
            let color_of = |vertex_color: Vec4| {
                let color = material.base_color * vertex_color;
                if material.alpha_mode == AlphaMode::Opaque { color.with_w(1.0) } else { color }
            };
            let vertices = (0..piece.vertices.len()).map(|index| append_vertex(&piece, index, color_of, &mut cells));
            let vertices: Vec<_> = vertices.collect();
            triangles.extend(piece.triangles().map(|[a, b, c]| [vertices[a], vertices[b], vertices[c], image]));
        }
        Ok(Self {
            view: cell_texture::upload(gpu, "a model's surface", &[&cells, &triangles])?,
            first_triangle: cells.len() as u32,
            triangle_count: triangles.len() as u32,
            _shape: Arc::clone(shape),
        })
    }
}

fn half_floats(color: Vec4) -> [u32; 2] {
    bytemuck::cast(color.to_array().map(f16::from_f32))
}

/// Appends a vertex after its morph offsets, and returns its first cell.
fn append_vertex(piece: &Piece<'_>, index: usize, color_of: impl Fn(Vec4) -> Vec4, cells: &mut Vec<Cell>) -> u32 {
    let first_offset = cells.len() as u32;
    if let Some(first_weight) = piece.first_morph_weight() {
        for (target, weight) in piece.primitive.geometry.morph_targets.iter().zip(first_weight..) {
            let position = target.position_offsets[index];
            let normal = target.normal_offsets.get(index).copied().unwrap_or_default();
            if position != Vec3::ZERO || normal != Vec3::ZERO {
                cells.extend([cell(position, weight), cell(normal, 0)]);
            }
        }
    }
    let first_cell = cells.len() as u32;
    let vertex = &piece.vertices[index];
    let [red_and_green, blue_and_alpha] = half_floats(color_of(vertex.color.into()));
    cells.extend([
        cell(vertex.position, vertex.uv.x.to_bits()),
        cell(vertex.normal, vertex.uv.y.to_bits()),
        [red_and_green, blue_and_alpha, first_offset, first_cell],
    ]);
    cells.extend(piece.influences(index).cells());
    first_cell
}

/// Appends a texture as `image_color` in `surface_sampling.wgsl` reads it, and returns its first cell. Its colours are
/// not premultiplied, as those of a particle are not.
fn append_image(MaterialTexture { texture, sampler, .. }: &MaterialTexture, cells: &mut Vec<Cell>) -> u32 {
    let size = texture.size.min(UVec2::splat(MAX_IMAGE_SIDE));
    let mut sums = vec![Vec4::ZERO; size.element_product().next_multiple_of(2) as usize];
    let mut counts = vec![0.0_f32; sums.len()];
    for (texel, index) in texture.texels().zip(0..) {
        let place = UVec2::new(index % texture.size.x, index / texture.size.x) * size / texture.size;
        let target = (place.y * size.x + place.x) as usize;
        sums[target] += texel;
        counts[target] += 1.0;
    }
    let colors = sums.iter().zip(counts).map(|(sum, count)| (sum / sum.w.max(1e-9)).with_w(sum.w / count.max(1.0)));
    let colors: Vec<_> = colors.map(half_floats).collect();
    let first_cell = cells.len() as u32;
    let [wrap_u, wrap_v] = sampler.address.map(|mode| match mode {
        AddressMode::Repeat => 0,
        AddressMode::MirrorRepeat => 1,
        AddressMode::ClampToEdge | AddressMode::ClampToBorder => 2,
    });
    cells.push([size.x, size.y, wrap_u, wrap_v]);
    cells.extend_from_slice(bytemuck::cast_slice(&colors));
    first_cell
}
