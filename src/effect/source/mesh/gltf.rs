//! Decodes glTF and GLB files into one mesh, with each node's transform baked into its vertices.

use std::{collections::HashSet, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use glam::{Mat3, Mat4, Vec3};
use gltf::Semantic;

use super::{Mesh, ReadRelativeFile, Vertex, mesh_error, strip_to_triangle_list, without_bom};
use crate::effect::{
    diagnostic::Result,
    source::{SpannedName, limits},
};

fn file_path(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned()
}

impl Mesh {
    /// Lists the files that decoding a glTF reads, relative to it. A file that is no glTF has none.
    pub fn buffer_files(bytes: &[u8]) -> Vec<String> {
        let Ok(gltf) = gltf::Gltf::from_slice_without_validation(without_bom(bytes)) else { return Vec::new() };
        let uris = gltf.document.into_json().buffers.into_iter().filter_map(|buffer| buffer.uri);
        uris.filter(|uri| !uri.starts_with("data:")).map(|uri| file_path(&uri)).collect()
    }
    pub(super) fn read_gltf(
        &mut self,
        bytes: &[u8],
        file: &SpannedName,
        read_relative: ReadRelativeFile<'_>,
    ) -> Result<()> {
        let gltf = parse_and_validate(bytes, file)?;
        let buffers = gltf.buffers().map(|buffer| match buffer.source() {
            gltf::buffer::Source::Bin => Ok(gltf.blob.as_deref().unwrap_or_default().into()),
            gltf::buffer::Source::Uri(uri) => match uri.strip_prefix("data:").and_then(|uri| uri.split_once(',')) {
                Some((_, data)) => BASE64_STANDARD.decode(data).map(Arc::from).map_err(|error| mesh_error(file, error)),
                None => read_relative(&file_path(uri)),
            },
        });
        let buffers = buffers.collect::<Result<Vec<Arc<[u8]>>>>()?;
        for (mesh, file_from_mesh) in mesh_instances(&gltf) {
            for primitive in mesh.primitives() {
                let (vertices, indices) = read_primitive(&primitive, &buffers, file_from_mesh, file)?;
                self.add_submesh(vertices, &indices, file)?;
            }
        }
        Ok(())
    }
}

/// Parses and validates a glTF. The `gltf` crate's validation panics if a position attribute refers to a missing
/// accessor, so accessor indices are checked first.
fn parse_and_validate(bytes: &[u8], file: &SpannedName) -> Result<gltf::Gltf> {
    let gltf::Gltf { document, blob } =
        gltf::Gltf::from_slice_without_validation(bytes).map_err(|error| mesh_error(file, error))?;
    let root = document.into_json();
    let mut accessors =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if accessors.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(mesh_error(file, "a primitive names an accessor that is not there"));
    }
    Ok(gltf::Gltf { document: gltf::Document::from_json(root).map_err(|error| mesh_error(file, error))?, blob })
}

/// Whether an accessor has a type, stride and count that glTF allows for `attribute`, or for indices if `attribute`
/// is `None`. The `gltf` crate's readers assume this without checking.
fn is_readable(accessor: &gltf::Accessor<'_>, attribute: Option<&Semantic>) -> bool {
    use gltf::accessor::{DataType::*, Dimensions as D};
    let has_valid_type = matches!(
        (attribute, accessor.dimensions(), accessor.data_type()),
        (None, D::Scalar, U8 | U16 | U32)
            | (Some(Semantic::Positions | Semantic::Normals), D::Vec3, F32)
            | (Some(Semantic::Tangents), D::Vec4, F32)
            | (Some(Semantic::TexCoords(0 | 1)), D::Vec2, U8 | U16 | F32)
            | (Some(Semantic::Colors(0)), D::Vec3 | D::Vec4, U8 | U16 | F32)
            | (Some(Semantic::TexCoords(2..) | Semantic::Colors(1..) | Semantic::Joints(_) | Semantic::Weights(_)), ..)
    );
    let has_valid_stride =
        accessor.view().and_then(|view| view.stride()).is_none_or(|stride| stride >= accessor.size());
    has_valid_type
        && has_valid_stride
        && accessor.count() > 0
        && accessor.sparse().is_none_or(|sparse| sparse.count() > 0)
}

/// Returns each mesh of the file's scene with its node's world transform, in depth-first order. If the file has no
/// scene, returns all its meshes untransformed.
fn mesh_instances(gltf: &gltf::Document) -> Vec<(gltf::Mesh<'_>, Mat4)> {
    let Some(scene) = gltf.default_scene().or_else(|| gltf.scenes().next()) else {
        return gltf.meshes().map(|mesh| (mesh, Mat4::IDENTITY)).collect();
    };
    let mut stack: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    stack.reverse();
    let (mut visited, mut instances) = (HashSet::new(), Vec::new());
    while let Some((node, parent)) = stack.pop() {
        if visited.insert(node.index()) {
            let matrix = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
            instances.extend(node.mesh().map(|mesh| (mesh, matrix)));
            let first_child = stack.len();
            stack.extend(node.children().map(|child| (child, matrix)));
            stack[first_child..].reverse();
        }
    }
    instances
}

/// Returns the transformed vertices and the triangle-list indices of a primitive. Points and lines yield no
/// triangles.
fn read_primitive(
    primitive: &gltf::Primitive<'_>,
    buffers: &[Arc<[u8]>],
    file_from_mesh: Mat4,
    file: &SpannedName,
) -> Result<(Vec<Vertex>, Vec<u32>)> {
    let attributes = primitive.attributes().map(|(attribute, accessor)| (Some(attribute), accessor));
    for (attribute, accessor) in attributes.chain(primitive.indices().map(|accessor| (None, accessor))) {
        limits::MESH_VERTICES.check(accessor.count(), &file.span)?;
        if !is_readable(&accessor, attribute.as_ref()) {
            return Err(mesh_error(file, format_args!("accessor {} is empty or has the wrong type", accessor.index())));
        }
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|bytes| &bytes[..]));
    let truncated_error = || mesh_error(file, "its buffer is shorter than its accessors say");
    let mut normals = reader.read_normals().into_iter().flatten();
    let mut tangents = reader.read_tangents().into_iter().flatten();
    let [mut uvs, mut second_uvs] =
        [0, 1].map(|set| reader.read_tex_coords(set).into_iter().flat_map(|uvs| uvs.into_f32()));
    let mut colors = reader.read_colors(0).into_iter().flat_map(|colors| colors.into_rgba_f32());
    let normal_matrix = Mat3::from_mat4(file_from_mesh).inverse_or_zero().transpose();
    let vertices = reader.read_positions().ok_or_else(truncated_error)?.map(|position| Vertex {
        position: file_from_mesh.transform_point3(position.into()),
        normal: (normal_matrix * Vec3::from(normals.next().unwrap_or_default())).normalize_or_zero(),
        uv: uvs.next().unwrap_or_default().into(),
        second_uv: second_uvs.next().unwrap_or_default().into(),
        color: colors.next().unwrap_or([1.0; 4]),
        tangent: tangents.next().map_or(Vertex::DEFAULT_TANGENT, |[x, y, z, w]| {
            file_from_mesh.transform_vector3(Vec3::new(x, y, z)).normalize_or(Vec3::X).extend(w).into()
        }),
    });
    let vertices: Vec<_> = vertices.collect();
    let source_indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or_else(truncated_error)?.into_u32().collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    let mut indices = match primitive.mode() {
        gltf::mesh::Mode::Triangles => source_indices,
        gltf::mesh::Mode::TriangleStrip => strip_to_triangle_list(&source_indices),
        gltf::mesh::Mode::TriangleFan => {
            source_indices.windows(2).skip(1).flat_map(|edge| [source_indices[0], edge[0], edge[1]]).collect()
        }
        _ => Vec::new(),
    };
    // A mirroring transform reverses the winding of each triangle, so the winding is restored here.
    if file_from_mesh.determinant() < 0.0 {
        indices.chunks_exact_mut(3).for_each(<[u32]>::reverse);
    }
    Ok((vertices, indices))
}
