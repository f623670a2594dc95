//! Reads glTF and GLB files.

use std::{collections::HashSet, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use glam::{Mat3, Mat4, Vec3};
use gltf::Semantic;

use super::{Mesh, ReadBeside, Vertex, refuse, unstripped};
use crate::{
    diagnostic::Outcome,
    source::{Named, limits},
};

impl Mesh {
    pub(super) fn read_gltf(&mut self, bytes: &[u8], file: &Named, read_beside: ReadBeside<'_>) -> Outcome<()> {
        let gltf = validated(bytes, file)?;
        let buffers = gltf.buffers().map(|buffer| match buffer.source() {
            gltf::buffer::Source::Bin => Ok(gltf.blob.as_deref().unwrap_or_default().into()),
            gltf::buffer::Source::Uri(uri) => match uri.strip_prefix("data:").and_then(|uri| uri.split_once(',')) {
                Some((_, data)) => BASE64_STANDARD.decode(data).map(Arc::from).map_err(|error| refuse(file, error)),
                None => read_beside(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
            },
        });
        let buffers = buffers.collect::<Outcome<Vec<Arc<[u8]>>>>()?;
        for (mesh, file_from_mesh) in placed_meshes(&gltf) {
            for primitive in mesh.primitives() {
                let (vertices, indices) = read_primitive(&primitive, &buffers, file_from_mesh, file)?;
                self.add(vertices, &indices, file)?;
            }
        }
        Ok(())
    }
}

/// The library's validation panics on positions that name no accessor, so those are looked at first.
fn validated(bytes: &[u8], file: &Named) -> Outcome<gltf::Gltf> {
    let gltf::Gltf { document, blob } =
        gltf::Gltf::from_slice_without_validation(bytes).map_err(|error| refuse(file, error))?;
    let root = document.into_json();
    let mut named = root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|own| own.attributes.values());
    if named.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(refuse(file, "a primitive names an accessor that is not there"));
    }
    Ok(gltf::Gltf { document: gltf::Document::from_json(root).map_err(|error| refuse(file, error))?, blob })
}

/// Whether an accessor holds what glTF allows for an attribute or, with none, for indices.
/// The library's readers take that for granted.
fn is_readable(accessor: &gltf::Accessor<'_>, attribute: Option<&Semantic>) -> bool {
    use gltf::accessor::{DataType::*, Dimensions as D};
    let has_fitting_type = matches!(
        (attribute, accessor.dimensions(), accessor.data_type()),
        (None, D::Scalar, U8 | U16 | U32)
            | (Some(Semantic::Positions | Semantic::Normals), D::Vec3, F32)
            | (Some(Semantic::Tangents), D::Vec4, F32)
            | (Some(Semantic::TexCoords(0)), D::Vec2, U8 | U16 | F32)
            | (Some(Semantic::Colors(0)), D::Vec3 | D::Vec4, U8 | U16 | F32)
            | (Some(Semantic::TexCoords(1..) | Semantic::Colors(1..) | Semantic::Joints(_) | Semantic::Weights(_)), ..)
    );
    let is_spaced = accessor.view().and_then(|view| view.stride()).is_none_or(|stride| stride >= accessor.size());
    has_fitting_type && is_spaced && accessor.count() > 0 && accessor.sparse().is_none_or(|sparse| sparse.count() > 0)
}

/// The meshes of the file's scene with their nodes' transforms, or all of them if it has no scene.
fn placed_meshes(gltf: &gltf::Document) -> Vec<(gltf::Mesh<'_>, Mat4)> {
    let Some(scene) = gltf.default_scene().or_else(|| gltf.scenes().next()) else {
        return gltf.meshes().map(|mesh| (mesh, Mat4::IDENTITY)).collect();
    };
    let mut waiting: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    waiting.reverse();
    let (mut seen, mut placed) = (HashSet::new(), Vec::new());
    while let Some((node, parent)) = waiting.pop() {
        if seen.insert(node.index()) {
            let matrix = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
            placed.extend(node.mesh().map(|mesh| (mesh, matrix)));
            let siblings = waiting.len();
            waiting.extend(node.children().map(|child| (child, matrix)));
            waiting[siblings..].reverse();
        }
    }
    placed
}

fn read_primitive(
    primitive: &gltf::Primitive<'_>,
    buffers: &[Arc<[u8]>],
    file_from_mesh: Mat4,
    file: &Named,
) -> Outcome<(Vec<Vertex>, Vec<u32>)> {
    let attributes = primitive.attributes().map(|(attribute, accessor)| (Some(attribute), accessor));
    for (attribute, accessor) in attributes.chain(primitive.indices().map(|accessor| (None, accessor))) {
        limits::MESH_VERTICES.check(accessor.count(), &file.place)?;
        if !is_readable(&accessor, attribute.as_ref()) {
            return Err(refuse(file, format_args!("accessor {} is empty or has the wrong type", accessor.index())));
        }
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|bytes| &bytes[..]));
    let cut_short = || refuse(file, "its buffer is shorter than its accessors say");
    let mut normals = reader.read_normals().into_iter().flatten();
    let mut tangents = reader.read_tangents().into_iter().flatten();
    let mut uvs = reader.read_tex_coords(0).into_iter().flat_map(|uvs| uvs.into_f32());
    let mut colors = reader.read_colors(0).into_iter().flat_map(|colors| colors.into_rgba_f32());
    let normal_matrix = Mat3::from_mat4(file_from_mesh).inverse_or_zero().transpose();
    let vertices = reader.read_positions().ok_or_else(cut_short)?.map(|position| Vertex {
        position: file_from_mesh.transform_point3(position.into()),
        normal: (normal_matrix * Vec3::from(normals.next().unwrap_or_default())).normalize_or_zero(),
        uv: uvs.next().unwrap_or_default().into(),
        color: colors.next().unwrap_or([1.0; 4]),
        tangent: tangents.next().map_or(Vertex::TANGENT, |[x, y, z, w]| {
            file_from_mesh.transform_vector3(Vec3::new(x, y, z)).normalize_or(Vec3::X).extend(w).into()
        }),
    });
    let vertices: Vec<_> = vertices.collect();
    let order: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or_else(cut_short)?.into_u32().collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    let mut indices = match primitive.mode() {
        gltf::mesh::Mode::Triangles => order,
        gltf::mesh::Mode::TriangleStrip => unstripped(&order),
        gltf::mesh::Mode::TriangleFan => {
            order.windows(2).skip(1).flat_map(|edge| [order[0], edge[0], edge[1]]).collect()
        }
        _ => Vec::new(),
    };
    // A mirror turns each triangle over.
    if file_from_mesh.determinant() < 0.0 {
        indices.chunks_exact_mut(3).for_each(<[u32]>::reverse);
    }
    Ok((vertices, indices))
}
