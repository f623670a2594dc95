//! Meshes: indexed triangles, from whichever kind of file.

mod gltf;
mod obj;

use std::{fmt::Display, ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::{json::Named, limits};
use crate::diagnostic::{Code, Diagnostic, Outcome};

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    /// Zero where the file has none; the triangle is then shaded flat.
    pub normal: Vec3,
    /// From the top left of the texture.
    pub uv: Vec2,
    pub color: [f32; 4],
    pub tangent: [f32; 4],
}

impl Vertex {
    /// The tangent of a vertex that has none.
    pub const TANGENT: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
}

/// Indexed triangles.
#[derive(Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// Ranges of `indices`: a glTF's primitives or an OBJ's objects, in the file's order.
    pub submeshes: Vec<Range<u32>>,
    /// Whether a renderer that names no submesh draws all of them, as for a file, or only the first, as for a pack.
    pub is_whole_by_default: bool,
}

/// How large some triangles are, in the mesh's own units.
#[derive(Clone, Copy, Debug, Default)]
pub struct MeshSize {
    /// How far they reach from the origin along each axis.
    pub reach: Vec3,
    /// The sum of their areas.
    pub area: f32,
}

/// Gives the bytes of a file that a glTF names, relative to the glTF.
pub type ReadBeside<'a> = &'a dyn Fn(&str) -> Outcome<Arc<[u8]>>;

fn refuse(file: &Named, cause: impl Display) -> Diagnostic {
    let message = format!("`{}` cannot be read as a mesh: {cause}", file.name);
    let hint = "export it again as triangles, without compression";
    Diagnostic::new(Code::MeshInvalid, message, "a glTF, GLB or OBJ file", hint).at(&file.place)
}

impl Mesh {
    pub fn decode(bytes: &[u8], file: &Named, read_beside: ReadBeside<'_>) -> Outcome<Self> {
        let mut mesh = Self { is_whole_by_default: true, ..Self::default() };
        match file.name.to_lowercase().rsplit('.').next() {
            Some("gltf" | "glb") => mesh.read_gltf(without_mark(bytes), file, read_beside)?,
            Some("obj") => mesh.read_obj(without_mark(bytes), file)?,
            _ => return Err(refuse(file, "its name ends in none of `.gltf`, `.glb` and `.obj`")),
        }
        if mesh.submeshes.is_empty() {
            return Err(refuse(file, "it has no triangles"));
        }
        Ok(mesh)
    }

    /// The range of `indices` that a renderer with this `submesh` draws, or `None` if there is no such submesh.
    pub fn drawn_range(&self, submesh: Option<u32>) -> Option<Range<u32>> {
        match submesh {
            None if self.is_whole_by_default => Some(0..self.indices.len() as u32),
            _ => self.submeshes.get(submesh.unwrap_or(0) as usize).cloned(),
        }
    }

    /// A mesh of one part, made of the triangles in `range`, whose far side is drawn before its near side when
    /// back faces are culled. Blending needs that order.
    ///
    /// Each triangle is there three times: turned over, as it is, and turned over again. A mirror swaps front and
    /// back, so the first run is for particles that are not mirrored and the last for those that are.
    /// The tangent, which the built-in look does not need, holds the handedness that a vertex is not drawn for.
    pub fn insides_first(&self, range: Range<u32>) -> Self {
        let count = self.vertices.len() as u32;
        let copy =
            |hidden| self.vertices.iter().map(move |vertex| Vertex { tangent: [0.0, 0.0, 0.0, hidden], ..*vertex });
        let part = &self.indices[range.start as usize..range.end as usize];
        let turned = |first: u32| part.iter().rev().map(move |index| first + index);
        let indices: Vec<_> = turned(count).chain(part.iter().copied()).chain(turned(2 * count)).collect();
        Self {
            vertices: [0.0, -1.0, 1.0].into_iter().flat_map(copy).collect(),
            submeshes: std::iter::once(0..indices.len() as u32).collect(),
            indices,
            is_whole_by_default: true,
        }
    }

    /// The size of the triangles in `range`.
    pub fn measure(&self, range: Range<u32>) -> MeshSize {
        let triangles = self.indices[range.start as usize..range.end as usize].as_chunks::<3>().0;
        triangles.iter().fold(MeshSize::default(), |size, corners| {
            let [a, b, c] = corners.map(|index| self.vertices[index as usize].position);
            MeshSize {
                reach: size.reach.max(a.abs()).max(b.abs()).max(c.abs()),
                area: size.area + (b - a).cross(c - a).length() / 2.0,
            }
        })
    }

    fn add(&mut self, vertices: Vec<Vertex>, indices: &[u32], file: &Named) -> Outcome<()> {
        let indices = &indices[..indices.len() / 3 * 3];
        let (first_vertex, first_index) = (self.vertices.len(), self.indices.len());
        limits::MESH_VERTICES.check((first_vertex + vertices.len()).max(first_index + indices.len()), &file.place)?;
        if indices.iter().any(|&index| index as usize >= vertices.len()) {
            return Err(refuse(file, "a triangle names a vertex that is not there"));
        }
        if vertices.iter().any(|vertex| !vertex.position.is_finite()) {
            return Err(refuse(file, "a vertex is not finite"));
        }
        if !indices.is_empty() {
            self.vertices.extend(vertices);
            self.indices.extend(indices.iter().map(|index| first_vertex as u32 + index));
            self.submeshes.push(first_index as u32..self.indices.len() as u32);
        }
        Ok(())
    }
}

/// The triangles of a strip.
pub(super) fn unstripped(order: &[u32]) -> Vec<u32> {
    order.windows(3).enumerate().flat_map(|(at, next)| [next[at % 2], next[1 - at % 2], next[2]]).collect()
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
