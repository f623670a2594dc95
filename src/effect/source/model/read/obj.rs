//! Reads Wavefront OBJ files. Each object becomes a node, and the materials of MTL files are not read.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{Draft, ModelDetail, ModelFile, checks::SizeTally};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Result, SourceFile},
    source::{Geometry, ModelNode, PbrMaterial, Primitive, Transform, Vertex},
};

pub(super) fn read(file: &ModelFile<'_>, bytes: &[u8]) -> Result<Draft> {
    let text = SourceFile::new("", &String::from_utf8_lossy(bytes)).text.replace("\\\n", " ");
    if text.contains('\0') {
        return Err(file.error("it is not UTF-8 text").with_hint("save it with the UTF-8 encoding"));
    }
    let text: String = text.lines().map(normalize_line).collect();
    if let Some(line) = first_invalid_face_line(&text) {
        return Err(file
            .error(format_args!("the face on line {line} names a vertex that is not there"))
            .with_hint("export it again"));
    }
    let options = tobj::LoadOptions { triangulate: false, ..tobj::GPU_LOAD_OPTIONS };
    let mut unread = text.as_bytes();
    let loaded = tobj::load_obj_buf(&mut unread, &options, |_| Ok(Default::default())).map_err(|error| {
        let line = text[..text.len() - unread.len()].lines().count();
        file.error(format_args!("{error}, by line {line}"))
            .with_hint("write numbers with a point, and count a face's vertices from 1")
    });
    let (mut draft, mut tally) = (Draft::default(), SizeTally::default());
    draft.parts.materials.push(PbrMaterial { is_double_sided: true, ..PbrMaterial::default() });
    if file.detail != ModelDetail::Shape && text.lines().any(|line| line.starts_with("mtllib")) {
        let message = format!("the materials of `{}` are not read, so it is drawn in white", file.name.name);
        let note = Diagnostic::new(
            Code::MaterialMissing,
            message,
            "a file that holds its materials",
            "export it as GLB or FBX",
        );
        draft.warnings.push(note.note());
    }
    for tobj::Model { mesh, name } in loaded?.0 {
        let vec3_at = |floats: &[f32], index: usize| floats.get(index * 3..index * 3 + 3).map(Vec3::from_slice);
        let vertex = |index: usize| Vertex {
            position: vec3_at(&mesh.positions, index).unwrap_or_default(),
            normal: vec3_at(&mesh.normals, index).unwrap_or_default(),
            uv: mesh.texcoords.get(index * 2..index * 2 + 2).map_or(Vec2::ZERO, |uv| Vec2::new(uv[0], 1.0 - uv[1])),
            color: vec3_at(&mesh.vertex_color, index).unwrap_or(Vec3::ONE).extend(1.0).into(),
            tangent: Vertex::DEFAULT_TANGENT,
            second_uv: Vec2::ZERO,
        };
        let (mut unread_indices, mut indices) = (&mesh.indices[..], Vec::new());
        for face in mesh.face_arities.iter().filter_map(|corners| unread_indices.split_off(..*corners as usize)) {
            indices.extend(triangulate(face, |index| vertex(index as usize).position));
        }
        // When every face is a triangle, tobj leaves `face_arities` empty, so all the indices are still unread
        // here.
        indices.extend(unread_indices);
        indices.truncate(indices.len() / 3 * 3);
        let vertex_count = mesh.positions.len() / 3;
        tally.add(file, indices.len() / 3, vertex_count, 0)?;
        if !indices.is_empty() {
            let geometry = Arc::new(Geometry::new((0..vertex_count).map(vertex).collect(), indices));
            draft.parts.primitives.push(Primitive { node: draft.parts.nodes.len(), geometry, material: 0, skin: None });
            draft.parts.nodes.push(ModelNode::new(name, None, Transform::IDENTITY));
        }
    }
    Ok(draft)
}

/// Rewrites a line into the form that tobj needs: removes its comment, and adds the numbers that exporters may omit.
/// Exporters write vertex colours only for the objects that have them, but tobj needs colours on all vertices or on
/// none.
fn normalize_line(line: &str) -> String {
    let line = line.split('#').next().unwrap_or(line);
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["v", x, y, z] | ["v", x, y, z, _] => format!("v {x} {y} {z} 1 1 1\n"),
        // tobj refuses these without a name, and the name is never used.
        ["usemtl"] | ["mtllib"] => "\n".to_owned(),
        ["vt", u] => format!("vt {u} 0\n"),
        _ => format!("{line}\n"),
    }
}

/// Returns the line number of the first face with an index out of range, because tobj would overflow on such an
/// index.
fn first_invalid_face_line(text: &str) -> Option<usize> {
    let kind = |line: &str| ["v", "vt", "vn"].iter().position(|kind| line.split_whitespace().next() == Some(kind));
    let (mut total_counts, mut counts_so_far) = ([0_i64; 3], [0_i64; 3]);
    text.lines().filter_map(kind).for_each(|kind| total_counts[kind] += 1);
    let line_index = text.lines().position(|line| {
        if let Some(kind) = kind(line) {
            counts_so_far[kind] += 1;
        }
        let mut words = line.split_whitespace();
        let is_out_of_range = |(index, kind): (&str, usize)| {
            total_counts[kind] > 0
                && index.parse().is_ok_and(|index: i64| index < -counts_so_far[kind] || index > total_counts[kind])
        };
        matches!(words.next(), Some("f" | "l" | "p"))
            && words.any(|corner| corner.split('/').zip(0..3).any(is_out_of_range))
    });
    line_index.map(|index| index + 1)
}

/// Triangulates a polygon, which may be concave. The triangles keep the polygon's winding.
fn triangulate(face: &[u32], position: impl Fn(u32) -> Vec3) -> Vec<u32> {
    let corners: Vec<_> = face.iter().map(|index| position(*index).to_array()).collect();
    let (mut projected, mut corner_indices) = (Vec::new(), Vec::<u32>::new());
    if face.len() >= 3 && earcut::utils3d::project3d_to_2d(&corners, corners.len(), &mut projected) {
        earcut::Earcut::new().earcut(projected, &[], &mut corner_indices);
    }
    corner_indices.into_iter().map(|index| face[index as usize]).collect()
}
