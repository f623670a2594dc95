//! Defines the indexed triangle mesh, and decodes it from a glTF, GLB or OBJ file.

mod gltf;
mod obj;

use std::{fmt::Display, ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::{json::SpannedName, limits};
use crate::effect::diagnostic::{Code, Diagnostic, Result};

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
}

/// The extent and surface area of some triangles, in the mesh's own units.
#[derive(Clone, Copy, Debug, Default)]
pub struct MeshSize {
    /// The largest distance of a vertex from the origin along each axis.
    pub half_extents: Vec3,
    /// The total area of the triangles.
    pub area: f32,
}

/// A function that loads a file that a glTF refers to, given its path relative to the glTF.
pub type ReadRelativeFile<'a> = &'a dyn Fn(&str) -> Result<Arc<[u8]>>;

fn mesh_error(file: &SpannedName, cause: impl Display) -> Diagnostic {
    let message = format!("`{}` cannot be read as a mesh: {cause}", file.name);
    let hint = "export it again as triangles, without compression";
    Diagnostic::new(Code::MeshInvalid, message, "a glTF, GLB or OBJ file", hint).at(&file.span)
}

impl Mesh {
    /// Returns the memory that the vertices and the indices take together.
    pub fn byte_count(&self) -> u64 {
        (size_of_val(&self.vertices[..]) + size_of_val(&self.indices[..])) as u64
    }

    /// Decodes a mesh file. The extension of the file's name selects the format.
    pub fn decode(bytes: &[u8], file: &SpannedName, read_relative: ReadRelativeFile<'_>) -> Result<Self> {
        let mut mesh = Self { draws_all_submeshes_by_default: true, ..Self::default() };
        match file.name.to_lowercase().rsplit('.').next() {
            Some("gltf" | "glb") => mesh.read_gltf(without_bom(bytes), file, read_relative)?,
            Some("obj") => mesh.read_obj(without_bom(bytes), file)?,
            _ => return Err(mesh_error(file, "its name ends in none of `.gltf`, `.glb` and `.obj`")),
        }
        if mesh.submeshes.is_empty() {
            return Err(mesh_error(file, "it has no triangles"));
        }
        Ok(mesh)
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

    /// Validates some triangles and appends them as a submesh. `indices` refer to `vertices`, and an incomplete last
    /// triangle is dropped.
    fn add_submesh(&mut self, vertices: Vec<Vertex>, indices: &[u32], file: &SpannedName) -> Result<()> {
        let indices = &indices[..indices.len() / 3 * 3];
        let (first_vertex, first_index) = (self.vertices.len(), self.indices.len());
        limits::MESH_VERTICES.check((first_vertex + vertices.len()).max(first_index + indices.len()), &file.span)?;
        if indices.iter().any(|&index| index as usize >= vertices.len()) {
            return Err(mesh_error(file, "a triangle names a vertex that is not there"));
        }
        if vertices.iter().any(|vertex| !vertex.position.is_finite()) {
            return Err(mesh_error(file, "a vertex is not finite"));
        }
        if !indices.is_empty() {
            self.vertices.extend(vertices);
            self.indices.extend(indices.iter().map(|index| first_vertex as u32 + index));
            self.submeshes.push(first_index as u32..self.indices.len() as u32);
        }
        Ok(())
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

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
