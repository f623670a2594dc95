//! Reads Wavefront OBJ files. Each object becomes a node, with a primitive for each run of faces of one material.

use std::{collections::BTreeSet, fmt::Write, sync::Arc};

use glam::{Vec2, Vec3};

use super::{
    Draft, Extent, ModelDetail, ModelFile,
    mtl::{MtlMaterial, parse_library},
    textures::UvMapping,
};
use crate::effect::{
    diagnostic::{Diagnostic, Result, SourceFile},
    source::{Geometry, ModelNode, PbrMaterial, Primitive, Transform, Vertex},
};

/// The model's material for faces that name none, or one that no library has.
const PLAIN_MATERIAL: usize = 0;

/// Calls `visit` with the keyword and the arguments of each line of an OBJ or MTL file, without its comment.
pub fn for_each_obj_statement(bytes: &[u8], mut visit: impl FnMut(&str, &str)) {
    fn split(line: &str) -> (&str, &str) {
        line.trim().split_once(char::is_whitespace).map_or((line.trim(), ""), |(first, rest)| (first, rest.trim()))
    }
    for line in SourceFile::new("", &String::from_utf8_lossy(bytes)).text.replace("\\\n", " ").lines() {
        let (keyword, arguments) = match split(line) {
            // 3ds Max calls its materials `Material #1`, `Material #2` and so on.
            named @ ("usemtl" | "newmtl", _) => named,
            _ => split(line.split('#').next().unwrap_or(line)),
        };
        visit(keyword, arguments);
    }
}

/// Splits the arguments of `mtllib` into the names of files, which may have spaces.
pub fn obj_library_names(arguments: &str) -> impl Iterator<Item = &str> {
    arguments.split_inclusive(".mtl ").map(str::trim)
}

/// An OBJ in the form that tobj needs, and what it declares.
#[derive(Default)]
struct Normalized {
    text: String,
    libraries: Vec<String>,
    used_materials: BTreeSet<String>,
    triangles: usize,
    objects: usize,
}

impl Normalized {
    /// Adds a line, with the numbers that exporters may omit. Exporters write vertex colours only for the objects that
    /// have them, but tobj needs colours on all vertices or on none.
    fn add_line(&mut self, keyword: &str, arguments: &str) {
        let text = &mut self.text;
        _ = match (keyword, &arguments.split_whitespace().collect::<Vec<_>>()[..]) {
            ("v", [x, y, z] | [x, y, z, _]) => writeln!(text, "v {x} {y} {z} 1 1 1"),
            ("vt", [u]) => writeln!(text, "vt {u} 0"),
            ("f", corners) => {
                self.triangles += corners.len().saturating_sub(2);
                writeln!(text, "f {arguments}")
            }
            // tobj cuts an object where its material changes. The number tells those pieces from objects of one name.
            ("o" | "g", _) => {
                self.objects += 1;
                writeln!(text, "o {}#{arguments}", self.objects)
            }
            ("mtllib", [_, ..]) => {
                self.libraries.extend(obj_library_names(arguments).map(str::to_owned));
                writeln!(text)
            }
            ("usemtl" | "mtllib", []) => writeln!(text),
            ("usemtl", _) => {
                self.used_materials.insert(arguments.to_owned());
                writeln!(text, "usemtl {arguments}")
            }
            _ => writeln!(text, "{keyword} {arguments}"),
        };
    }
}

/// Refuses UTF-16, in which no keyword would be recognised.
fn check_encoding(bytes: &[u8], error: impl FnOnce() -> Diagnostic) -> Result<()> {
    if bytes.contains(&0) { Err(error().with_hint("save it with the UTF-8 encoding")) } else { Ok(()) }
}

pub(super) fn read(file: &ModelFile<'_>, bytes: &[u8], extent: Extent) -> Result<Draft> {
    check_encoding(bytes, || file.error("it is not UTF-8 text"))?;
    let (mut draft, mut obj) = (Draft::default(), Normalized::default());
    for_each_obj_statement(bytes, |keyword, arguments| obj.add_line(keyword, arguments));
    draft.tally.add(file, obj.triangles, 0, 0)?;
    draft.parts.has_submesh_for_each_node = true;
    draft.parts.materials.push(PbrMaterial { is_double_sided: true, ..PbrMaterial::default() });
    draft.textures.maps.push(Vec::new());
    if file.detail != ModelDetail::Shape {
        add_materials(file, &mut obj, &mut draft);
    }
    if extent == Extent::Outline {
        return Ok(draft);
    }
    let mut last_object = None;
    for tobj::Model { mesh, name } in load_objects(file, &obj.text, &draft.parts.materials)? {
        let material = mesh.material_id.unwrap_or(PLAIN_MATERIAL);
        let geometry = read_geometry(&mesh, UvMapping::for_maps(&draft.textures.maps[material]));
        draft.tally.add(file, 0, geometry.vertices.len(), 0)?;
        if geometry.indices.is_empty() {
            continue;
        }
        if last_object.as_ref() != Some(&name) {
            let shown = name.split_once('#').map_or(&*name, |(_, written)| written);
            draft.parts.nodes.push(ModelNode::new(shown, None, Transform::IDENTITY));
        }
        last_object = Some(name);
        let node = draft.parts.nodes.len() - 1;
        draft.parts.primitives.push(Primitive { node, geometry: Arc::new(geometry), material, skin: None });
    }
    Ok(draft)
}

/// Adds the materials that the faces use. A library that cannot be read is left out, and a diagnostic says so.
fn add_materials(file: &ModelFile<'_>, obj: &mut Normalized, draft: &mut Draft) {
    let mut seen = BTreeSet::new();
    for library in obj.libraries.iter().filter(|library| seen.insert(*library)) {
        let not_text = || Diagnostic { message: format!("`{library}` is not UTF-8 text").into(), ..file.error("") };
        let read = file.files.material_library(library).and_then(|bytes| {
            check_encoding(&bytes, not_text)?;
            match bytes.is_empty() {
                true => Err(Diagnostic { message: format!("`{library}` is empty").into(), ..file.error("") }),
                false => Ok(bytes),
            }
        });
        match read {
            Ok(bytes) => {
                let is_used = |material: &MtlMaterial| obj.used_materials.remove(&material.name);
                parse_library(library, &bytes).into_iter().filter(is_used).for_each(|material| material.add_to(draft));
            }
            Err(error) => {
                let message = format!("`{}` is drawn without its materials: {}", file.name.name, error.message).into();
                let problem = Diagnostic { message, ..error };
                // A mesh particle often takes only its shape from the file, and its colour from the effect.
                draft.warnings.push(if file.detail == ModelDetail::Everything {
                    problem.warning()
                } else {
                    problem.note()
                });
            }
        }
    }
}

/// Parses the normalized text. A mesh's `material_id` is an index into `materials`.
fn load_objects(file: &ModelFile<'_>, text: &str, materials: &[PbrMaterial]) -> Result<Vec<tobj::Model>> {
    if let Some(line) = first_invalid_face_line(text) {
        return Err(file
            .error(format_args!("the face on line {line} names a vertex that is not there"))
            .with_hint("export it again"));
    }
    let names = || materials.iter().map(|material| material.name.clone()).zip(0..).collect();
    let library = |_: &std::path::Path| Ok((vec![tobj::Material::default(); materials.len()], names()));
    let options = tobj::LoadOptions { triangulate: false, ..tobj::GPU_LOAD_OPTIONS };
    // tobj learns the materials' names only when it meets a library.
    let mut unread = std::io::Read::chain(&b"mtllib all\n"[..], text.as_bytes());
    let loaded = tobj::load_obj_buf(&mut unread, &options, library).map_err(|error| {
        let line = text[..text.len() - unread.get_ref().1.len()].lines().count();
        file.error(format_args!("{error}, by line {line}"))
            .with_hint("write numbers with a point, and count a face's vertices from 1")
    });
    Ok(loaded?.0)
}

fn read_geometry(mesh: &tobj::Mesh, [first, second]: [UvMapping; 2]) -> Geometry {
    let vec3_at = |floats: &[f32], index: usize| floats.get(index * 3..index * 3 + 3).map(Vec3::from_slice);
    let vertex = |index: usize| {
        let uv = mesh.texcoords.get(index * 2..index * 2 + 2).map_or(Vec2::ZERO, |uv| Vec2::new(uv[0], 1.0 - uv[1]));
        Vertex {
            position: vec3_at(&mesh.positions, index).unwrap_or_default(),
            normal: vec3_at(&mesh.normals, index).unwrap_or_default(),
            uv: first.apply(uv),
            color: vec3_at(&mesh.vertex_color, index).unwrap_or(Vec3::ONE).extend(1.0).into(),
            tangent: Vertex::DEFAULT_TANGENT,
            second_uv: if second.set == 0 { second.apply(uv) } else { Vec2::ZERO },
        }
    };
    let (mut unread_indices, mut indices) = (&mesh.indices[..], Vec::new());
    for face in mesh.face_arities.iter().filter_map(|corners| unread_indices.split_off(..*corners as usize)) {
        indices.extend(triangulate(face, |index| vertex(index as usize).position));
    }
    // When every face is a triangle, tobj leaves `face_arities` empty, so all the indices are still unread here.
    indices.extend(unread_indices);
    indices.truncate(indices.len() / 3 * 3);
    Geometry::new((0..mesh.positions.len() / 3).map(vertex).collect(), indices)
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
