//! Defines the indexed triangle mesh that particles are drawn with, and makes one from a model.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3};

use super::{Model, json::SpannedName, limits};
use crate::effect::diagnostic::Result;

/// A mesh vertex, in the layout of the GPU's vertex buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    /// The normal is zero if the file has none, and the triangle is then flat-shaded.
    pub normal: Vec3,
    /// Texture coordinates, with the origin at the top left of the texture.
    pub uv: Vec2,
    pub color: [f32; 4],
    pub tangent: [f32; 4],
    /// The second texture coordinates, which only a pack's own shader can read. They are zero if the mesh has none.
    pub second_uv: Vec2,
}

impl Vertex {
    /// The tangent that is used when the file gives none.
    pub const DEFAULT_TANGENT: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
}

/// An indexed triangle list, divided into submeshes.
#[derive(Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// The range of `indices` for each submesh, which is a glTF primitive or an OBJ object, in the file's order.
    pub submeshes: Vec<Range<u32>>,
    /// Whether a renderer that names no submesh draws all submeshes. This is true for a mesh file, and false for a
    /// mesh from a pack, which draws only its first.
    pub draws_all_submeshes_by_default: bool,
    /// The model of the file that the mesh was read from.
    pub model: Option<Arc<Model>>,
    /// The copy that has the colours of the model's materials in its vertices, once [`Self::own_look`] has needed it.
    pub(super) painted: OnceLock<Arc<Mesh>>,
}

/// The extent and surface area of some triangles, in the mesh's own units.
#[derive(Clone, Copy, Debug, Default)]
pub struct MeshSize {
    /// The largest distance of a vertex from the origin along each axis.
    pub half_extents: Vec3,
    /// The total area of the triangles.
    pub area: f32,
}

impl Mesh {
    /// Returns the memory that the vertices and the indices take together.
    pub fn byte_count(&self) -> u64 {
        (size_of_val(&self.vertices[..]) + size_of_val(&self.indices[..])) as u64
    }

    /// Joins the primitives of a model at rest into one mesh. `file` names the model.
    pub fn from_model(model: Arc<Model>, file: &SpannedName) -> Result<Self> {
        let geometries = || model.primitives.iter().map(|primitive| &primitive.geometry);
        limits::MESH_VERTICES.check(geometries().map(|geometry| geometry.vertices.len()).sum(), &file.span)?;
        limits::MESH_VERTICES.check(geometries().map(|geometry| geometry.indices.len()).sum(), &file.span)?;
        let mut mesh = Self { draws_all_submeshes_by_default: true, ..Self::default() };
        let pose = model.pose(Affine3A::IDENTITY, None);
        for primitive in &model.primitives {
            let (first_vertex, first_index) = (mesh.vertices.len() as u32, mesh.indices.len());
            mesh.vertices.extend(model.posed_vertices(primitive, &pose));
            mesh.indices.extend(primitive.geometry.indices.iter().map(|index| first_vertex + index));
            // A mirroring transform reverses the winding of each triangle, so the winding is restored here.
            if primitive.skin.is_none() && pose.node_matrices[primitive.node].matrix3.determinant() < 0.0 {
                mesh.indices[first_index..].chunks_exact_mut(3).for_each(<[u32]>::reverse);
            }
        }
        for primitives in model.submeshes() {
            let start = mesh.submeshes.last().map_or(0, |before| before.end);
            let count: usize = primitives.iter().map(|primitive| primitive.geometry.indices.len()).sum();
            mesh.submeshes.push(start..start + count as u32);
        }
        Ok(Self { model: Some(model), ..mesh })
    }

    /// Returns the range of `indices` that a renderer with this `submesh` draws, or `None` if there is no such
    /// submesh.
    pub fn drawn_range(&self, submesh: Option<u32>) -> Option<Range<u32>> {
        match submesh {
            None if self.draws_all_submeshes_by_default => Some(0..self.indices.len() as u32),
            _ => self.submeshes.get(submesh.unwrap_or(0) as usize).cloned(),
        }
    }

    /// Builds a mesh with one submesh from the triangles in `range`, ordered so that the far side is drawn before the
    /// near side when back faces are culled. Alpha blending needs that order.
    ///
    /// Each triangle appears three times: with reversed winding, unchanged, and reversed again. A mirroring transform
    /// swaps front and back, so the first run serves particles that are not mirrored and the last run serves those
    /// that are. The built-in material does not need the tangent, so its `w` holds the handedness for which the
    /// vertex is hidden.
    pub fn back_faces_first(&self, range: Range<u32>) -> Self {
        let vertex_count = self.vertices.len() as u32;
        let copy = |hidden_handedness| {
            self.vertices.iter().map(move |vertex| Vertex { tangent: [0.0, 0.0, 0.0, hidden_handedness], ..*vertex })
        };
        let source_indices = &self.indices[range.start as usize..range.end as usize];
        let reversed = |first: u32| source_indices.iter().rev().map(move |index| first + index);
        let indices: Vec<_> =
            reversed(vertex_count).chain(source_indices.iter().copied()).chain(reversed(2 * vertex_count)).collect();
        Self {
            vertices: [0.0, -1.0, 1.0].into_iter().flat_map(copy).collect(),
            submeshes: std::iter::once(0..indices.len() as u32).collect(),
            indices,
            draws_all_submeshes_by_default: true,
            ..Self::default()
        }
    }

    /// Measures the extent and area of the triangles in `range`.
    pub fn measure(&self, range: Range<u32>) -> MeshSize {
        let triangles = self.indices[range.start as usize..range.end as usize].as_chunks::<3>().0;
        triangles.iter().fold(MeshSize::default(), |size, corners| {
            let [a, b, c] = corners.map(|index| self.vertices[index as usize].position);
            MeshSize {
                half_extents: size.half_extents.max(a.abs()).max(b.abs()).max(c.abs()),
                area: size.area + (b - a).cross(c - a).length() / 2.0,
            }
        })
    }
}

/// Converts the indices of a triangle strip to a triangle list with consistent winding.
pub(super) fn strip_to_triangle_list(strip: &[u32]) -> Vec<u32> {
    strip
        .windows(3)
        .enumerate()
        .flat_map(|(index, corners)| [corners[index % 2], corners[1 - index % 2], corners[2]])
        .collect()
}
