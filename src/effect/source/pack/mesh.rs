//! Reads and writes meshes whose vertices and indices are stored inline in a pack.

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::PackAsset;
use crate::effect::{
    diagnostic::{Code, Result},
    source::{
        Mesh, Vertex,
        json::{ANY_LENGTH, Node},
        limits,
        mesh::strip_to_triangle_list,
        writer::number,
    },
};

/// The number of floats in an interleaved vertex: its position, normal, uv and tangent.
const STRIDE: usize = 12;

/// Reads an array of floats. A missing array is read as empty.
fn read_floats(node: &Node<'_>) -> Result<Vec<f32>> {
    Ok(node.optional(|node| node.map_items(Node::float))?.unwrap_or_default())
}

/// Reads the vertices from the interleaved `vertices` array, and from the separate `attributes` arrays for whatever
/// that does not hold. Colours and second UVs are never interleaved.
fn read_vertices(root: &Node<'_>) -> Result<Vec<Vertex>> {
    let interleaved = read_floats(&root.get("vertices"))?;
    if interleaved.len() % STRIDE != 0 {
        return Err(root.get("vertices").unexpected("12 numbers for each vertex"));
    }
    let [position, normal, uv, tangent, color] =
        ["position", "normal", "uv", "tangent", "color"].map(|key| read_floats(&root.get("attributes").get(key)));
    let (position, normal, uv, tangent, color) = (position?, normal?, uv?, tangent?, color?);
    let second_uv = read_floats(&root.get("attributes").get("uv1"))?;
    let count = if interleaved.is_empty() { position.len() / 3 } else { interleaved.len() / STRIDE };
    let vertex = |index: usize| {
        let attribute = |values: &[f32], offset: usize, width: usize| {
            let found = interleaved
                .get(index * STRIDE + offset..)
                .filter(|_| offset < STRIDE)
                .and_then(|rest| rest.get(..width));
            found.or(values.get(index * width..(index + 1) * width)).map(<[f32]>::to_vec)
        };
        Vertex {
            position: attribute(&position, 0, 3).map_or(Vec3::ZERO, |values| Vec3::from_slice(&values)),
            normal: attribute(&normal, 3, 3).map_or(Vec3::ZERO, |values| Vec3::from_slice(&values)),
            uv: attribute(&uv, 6, 2).map_or(Vec2::ZERO, |values| Vec2::from_slice(&values)),
            tangent: attribute(&tangent, 8, 4)
                .map_or(Vertex::DEFAULT_TANGENT, |values| Vec4::from_slice(&values).into()),
            second_uv: attribute(&second_uv, STRIDE, 2).map_or(Vec2::ZERO, |values| Vec2::from_slice(&values)),
            color: attribute(&color, STRIDE, 4).map_or([1.0; 4], |values| Vec4::from_slice(&values).into()),
        }
    };
    Ok((0..count).map(vertex).collect())
}

impl Mesh {
    pub fn from_pack(asset: &PackAsset) -> Result<Self> {
        asset.try_payload(Code::MeshInvalid, |root| {
            let vertices = read_vertices(root.object()?)?;
            let last_vertex = u32::try_from(vertices.len()).ok().and_then(|count| count.checked_sub(1));
            let last_vertex = last_vertex.ok_or_else(|| root.get("vertices").unexpected("at least one triangle"))?;
            let indices =
                root.get("indices").optional(|list| list.map_items(|index| index.integer(0..=last_vertex)))?;
            let indices = indices.filter(|indices| !indices.is_empty()).unwrap_or_else(|| (0..=last_vertex).collect());
            let submeshes = root.get("submeshes").optional(|list| list.items(ANY_LENGTH))?.unwrap_or_default();
            let mut mesh = Self { vertices, ..Self::default() };
            for submesh in submeshes.iter().chain(submeshes.is_empty().then_some(&root)) {
                let start =
                    submesh.get("indexOffset").optional(|node| node.integer(0..=indices.len() as u32))?.unwrap_or(0)
                        as usize;
                let count =
                    submesh.get("indexCount").optional(|node| node.integer(0..=(indices.len() - start) as u32))?;
                let submesh_indices = &indices
                    [start..count.filter(|count| *count > 0).map_or(indices.len(), |count| start + count as usize)];
                let topology =
                    submesh.get("topology").optional(|node| node.one_of(&["triangle-list", "triangle-strip"]))?;
                let first_index = mesh.indices.len() as u32;
                mesh.indices.extend(if topology == Some(1) {
                    strip_to_triangle_list(submesh_indices)
                } else {
                    submesh_indices[..submesh_indices.len() / 3 * 3].to_vec()
                });
                limits::MESH_VERTICES.check(mesh.indices.len().max(mesh.vertices.len()), &root.span)?;
                if mesh.indices.len() as u32 == first_index {
                    return Err(submesh.unexpected("at least one triangle"));
                }
                mesh.submeshes.push(first_index..mesh.indices.len() as u32);
            }
            Ok(mesh)
        })
    }

    /// Builds the payload that [`Mesh::from_pack`] reads. Vertex colours are lost, because an interleaved vertex has
    /// no room for them. With `merge_submeshes`, all submeshes are joined into one, because ForgeaX draws only one
    /// submesh for each renderer.
    pub fn to_payload(&self, merge_submeshes: bool) -> Value {
        let mut face_normals = vec![Vec3::ZERO; self.vertices.len()];
        for corners in self.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|index| self.vertices[index as usize].position);
            corners.iter().for_each(|index| face_normals[*index as usize] += (b - a).cross(c - a));
        }
        let floats = self.vertices.iter().zip(face_normals).flat_map(|(vertex, face_normal)| {
            let normal = if vertex.normal == Vec3::ZERO { face_normal.normalize_or(Vec3::Y) } else { vertex.normal };
            [&vertex.position.to_array()[..], &normal.to_array(), &vertex.uv.to_array(), &vertex.tangent].concat()
        });
        let all_indices = 0..self.indices.len() as u32;
        let submeshes = if merge_submeshes { std::slice::from_ref(&all_indices) } else { &self.submeshes };
        let submeshes = submeshes.iter().map(|range| {
            json!({ "indexOffset": range.start, "indexCount": range.len(), "vertexCount": self.vertices.len(), "topology": "triangle-list", "materialSlot": 0 })
        });
        let vertices: Value = floats.map(number).collect();
        let mut attributes = json!({});
        if self.vertices.iter().any(|vertex| vertex.second_uv != Vec2::ZERO) {
            attributes["uv1"] =
                self.vertices.iter().flat_map(|vertex| vertex.second_uv.to_array()).map(number).collect();
        }
        json!({ "vertices": vertices, "indices": self.indices, "attributes": attributes, "submeshes": submeshes.collect::<Value>() })
    }
}
