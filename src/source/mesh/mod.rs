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
        let mut mesh = Self::default();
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

    /// Drawn with back faces culled, this mesh's far side comes before its near side, which blending needs.
    /// Each triangle is there turned over, as it is, and turned over again. A mirror swaps front and back,
    /// so the first run is for particles that have none and the last for those that have one.
    /// The tangent, which the built-in look does not need, holds the handedness that a vertex is not drawn for.
    pub fn insides_first(&self) -> Self {
        let count = self.vertices.len() as u32;
        let copy =
            |hidden| self.vertices.iter().map(move |vertex| Vertex { tangent: [0.0, 0.0, 0.0, hidden], ..*vertex });
        let runs = self.submeshes.iter().flat_map(|range| {
            let part = &self.indices[range.start as usize..range.end as usize];
            let turned = move |first: u32| part.iter().rev().map(move |index| first + index);
            turned(count).chain(part.iter().copied()).chain(turned(2 * count))
        });
        Self {
            vertices: [0.0, -1.0, 1.0].into_iter().flat_map(copy).collect(),
            indices: runs.collect(),
            submeshes: self.submeshes.iter().map(|range| range.start * 3..range.end * 3).collect(),
        }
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
