//! Meshes that are written out in a pack.

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::PackAsset;
use crate::{
    diagnostic::{Code, Outcome},
    source::{
        Mesh, Vertex,
        json::{ANY, Node},
        limits,
        mesh::unstripped,
    },
};

/// The floats of a vertex: its position, normal, uv and tangent.
const STRIDE: usize = 12;

fn floats(node: &Node<'_>) -> Outcome<Vec<f32>> {
    Ok(node.optional(|node| node.each(Node::float))?.unwrap_or_default())
}

fn read_vertices(root: &Node<'_>) -> Outcome<Vec<Vertex>> {
    let woven = floats(&root.get("vertices"))?;
    if woven.len() % STRIDE != 0 {
        return Err(root.get("vertices").unexpected("12 numbers for each vertex"));
    }
    let [position, normal, uv, tangent, color] =
        ["position", "normal", "uv", "tangent", "color"].map(|key| floats(&root.get("attributes").get(key)));
    let (position, normal, uv, tangent, color) = (position?, normal?, uv?, tangent?, color?);
    let count = if woven.is_empty() { position.len() / 3 } else { woven.len() / STRIDE };
    let vertex = |at: usize| {
        let part = |own: &[f32], offset: usize, width: usize| {
            let found =
                woven.get(at * STRIDE + offset..).filter(|_| offset < STRIDE).and_then(|rest| rest.get(..width));
            found.or(own.get(at * width..(at + 1) * width)).map(<[f32]>::to_vec)
        };
        Vertex {
            position: part(&position, 0, 3).map_or(Vec3::ZERO, |own| Vec3::from_slice(&own)),
            normal: part(&normal, 3, 3).map_or(Vec3::ZERO, |own| Vec3::from_slice(&own)),
            uv: part(&uv, 6, 2).map_or(Vec2::ZERO, |own| Vec2::from_slice(&own)),
            tangent: part(&tangent, 8, 4).map_or(Vertex::TANGENT, |own| Vec4::from_slice(&own).into()),
            color: part(&color, STRIDE, 4).map_or([1.0; 4], |own| Vec4::from_slice(&own).into()),
        }
    };
    Ok((0..count).map(vertex).collect())
}

impl Mesh {
    pub fn from_pack(asset: &PackAsset) -> Outcome<Self> {
        asset.try_payload(Code::MeshInvalid, |root| {
            let vertices = read_vertices(root.object()?)?;
            let last = u32::try_from(vertices.len()).ok().and_then(|count| count.checked_sub(1));
            let last = last.ok_or_else(|| root.get("vertices").unexpected("at least one triangle"))?;
            let order = root.get("indices").optional(|list| list.each(|index| index.integer(0..=last)))?;
            let order = order.filter(|order| !order.is_empty()).unwrap_or_else(|| (0..=last).collect());
            let parts = root.get("submeshes").optional(|list| list.items(ANY))?.unwrap_or_default();
            let mut mesh = Self { vertices, ..Self::default() };
            for part in parts.iter().chain(parts.is_empty().then_some(&root)) {
                let start =
                    part.get("indexOffset").optional(|n| n.integer(0..=order.len() as u32))?.unwrap_or(0) as usize;
                let count = part.get("indexCount").optional(|n| n.integer(0..=(order.len() - start) as u32))?;
                let own =
                    &order[start..count.filter(|count| *count > 0).map_or(order.len(), |count| start + count as usize)];
                let topology = part.get("topology").optional(|n| n.word(&["triangle-list", "triangle-strip"]))?;
                let first = mesh.indices.len() as u32;
                mesh.indices.extend(if topology == Some(1) {
                    unstripped(own)
                } else {
                    own[..own.len() / 3 * 3].to_vec()
                });
                limits::MESH_VERTICES.check(mesh.indices.len().max(mesh.vertices.len()), &root.place)?;
                if mesh.indices.len() as u32 == first {
                    return Err(part.unexpected("at least one triangle"));
                }
                mesh.submeshes.push(first..mesh.indices.len() as u32);
            }
            Ok(mesh)
        })
    }

    /// The payload that [`Mesh::from_pack`] reads. It has no place for vertex colours.
    /// With `as_one_part`, all submeshes are joined, because ForgeaX draws only one for each renderer.
    pub fn to_payload(&self, as_one_part: bool) -> Value {
        let mut faces = vec![Vec3::ZERO; self.vertices.len()];
        for corners in self.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|at| self.vertices[at as usize].position);
            corners.iter().for_each(|at| faces[*at as usize] += (b - a).cross(c - a));
        }
        let floats = self.vertices.iter().zip(faces).flat_map(|(own, face)| {
            let normal = if own.normal == Vec3::ZERO { face.normalize_or(Vec3::Y) } else { own.normal };
            [&own.position.to_array()[..], &normal.to_array(), &own.uv.to_array(), &own.tangent].concat()
        });
        let whole = 0..self.indices.len() as u32;
        let parts = if as_one_part { std::slice::from_ref(&whole) } else { &self.submeshes };
        let parts = parts.iter().map(|range| {
            json!({ "indexOffset": range.start, "indexCount": range.len(), "vertexCount": self.vertices.len(), "topology": "triangle-list", "materialSlot": 0 })
        });
        let vertices: Value = floats.map(crate::source::writer::number).collect();
        json!({ "vertices": vertices, "indices": self.indices, "attributes": {}, "submeshes": parts.collect::<Value>() })
    }
}
