//! Reads Wavefront OBJ files.

use glam::{Vec2, Vec3};

use super::{Mesh, Vertex, refuse};
use crate::{
    diagnostic::{Outcome, SourceFile},
    source::Named,
};

impl Mesh {
    pub(super) fn read_obj(&mut self, bytes: &[u8], file: &Named) -> Outcome<()> {
        let text = SourceFile::new("", &String::from_utf8_lossy(bytes)).text.replace("\\\n", " ");
        if text.contains('\0') {
            return Err(refuse(file, "it is not UTF-8 text").with_hint("save it with the UTF-8 encoding"));
        }
        let text: String = text.lines().map(filled_in).collect();
        if let Some(line) = first_stray_face(&text) {
            return Err(refuse(file, format_args!("the face on line {line} names a vertex that is not there"))
                .with_hint("export it again"));
        }
        let options = tobj::LoadOptions { triangulate: false, ..tobj::GPU_LOAD_OPTIONS };
        let mut unread = text.as_bytes();
        let loaded = tobj::load_obj_buf(&mut unread, &options, |_| Ok(Default::default())).map_err(|error| {
            let line = text[..text.len() - unread.len()].lines().count();
            refuse(file, format_args!("{error}, by line {line}"))
                .with_hint("write numbers with a point, and count a face's vertices from 1")
        });
        for tobj::Model { mesh, .. } in loaded?.0 {
            let triple = |floats: &[f32], at: usize| floats.get(at * 3..at * 3 + 3).map(Vec3::from_slice);
            let vertex = |at: usize| Vertex {
                position: triple(&mesh.positions, at).unwrap_or_default(),
                normal: triple(&mesh.normals, at).unwrap_or_default(),
                uv: mesh.texcoords.get(at * 2..at * 2 + 2).map_or(Vec2::ZERO, |uv| Vec2::new(uv[0], 1.0 - uv[1])),
                color: triple(&mesh.vertex_color, at).unwrap_or(Vec3::ONE).extend(1.0).into(),
                tangent: Vertex::TANGENT,
            };
            let (mut rest, mut indices) = (&mesh.indices[..], Vec::new());
            for face in mesh.face_arities.iter().filter_map(|corners| rest.split_off(..*corners as usize)) {
                indices.extend(triangles(face, |index| vertex(index as usize).position));
            }
            // Where every face is a triangle, no face has its corners counted.
            indices.extend(rest);
            self.add((0..mesh.positions.len() / 3).map(vertex).collect(), &indices, file)?;
        }
        Ok(())
    }
}

/// A line as tobj needs it: without its comment, and with the numbers that exporters may leave out.
/// They write colours only for the objects that have them, and tobj needs all or none.
fn filled_in(line: &str) -> String {
    let line = line.split('#').next().unwrap_or(line);
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["v", x, y, z] | ["v", x, y, z, _] => format!("v {x} {y} {z} 1 1 1\n"),
        ["vt", u] => format!("vt {u} 0\n"),
        _ => format!("{line}\n"),
    }
}

/// The line of the first face of an OBJ with an index out of range, on which tobj would overflow.
fn first_stray_face(text: &str) -> Option<usize> {
    let kind = |line: &str| ["v", "vt", "vn"].iter().position(|kind| line.split_whitespace().next() == Some(kind));
    let (mut all, mut so_far) = ([0_i64; 3], [0_i64; 3]);
    text.lines().filter_map(kind).for_each(|kind| all[kind] += 1);
    let found = text.lines().position(|line| {
        if let Some(kind) = kind(line) {
            so_far[kind] += 1;
        }
        let mut words = line.split_whitespace();
        let is_stray = |(index, kind): (&str, usize)| {
            all[kind] > 0 && index.parse().is_ok_and(|index: i64| index < -so_far[kind] || index > all[kind])
        };
        matches!(words.next(), Some("f" | "l" | "p")) && words.any(|corner| corner.split('/').zip(0..3).any(is_stray))
    });
    found.map(|at| at + 1)
}

/// Splits a face, which may be concave, into triangles that are wound as it is.
fn triangles(face: &[u32], position: impl Fn(u32) -> Vec3) -> Vec<u32> {
    let corners: Vec<_> = face.iter().map(|index| position(*index).to_array()).collect();
    let (mut flat, mut order) = (Vec::new(), Vec::<u32>::new());
    if face.len() >= 3 && earcut::utils3d::project3d_to_2d(&corners, corners.len(), &mut flat) {
        earcut::Earcut::new().earcut(flat, &[], &mut order);
    }
    order.into_iter().map(|at| face[at as usize]).collect()
}
