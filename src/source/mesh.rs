//! Meshes from glTF, GLB and OBJ files.

use std::{collections::HashSet, fmt::Display, ops::Range, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec2, Vec3};

use super::{json::Named, limits};
use crate::diagnostic::{Code, Diagnostic, Outcome, SourceFile};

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

    /// Each triangle turned over, and then as it is. Drawn with back faces culled, its far side
    /// comes before its near side, which blending needs.
    pub fn insides_first(&self) -> Self {
        let parts = self.submeshes.iter().map(|range| &self.indices[range.start as usize..range.end as usize]);
        Self {
            vertices: self.vertices.clone(),
            indices: parts.flat_map(|part| part.iter().rev().chain(part)).copied().collect(),
            submeshes: self.submeshes.iter().map(|range| range.start * 2..range.end * 2).collect(),
        }
    }

    /// Undoes [`Mesh::insides_first`].
    pub fn outsides(&self) -> Self {
        let halves = self
            .submeshes
            .iter()
            .flat_map(|range| &self.indices[range.start.midpoint(range.end) as usize..range.end as usize]);
        let submeshes = self.submeshes.iter().map(|range| range.start / 2..range.end / 2);
        Self { vertices: self.vertices.clone(), indices: halves.copied().collect(), submeshes: submeshes.collect() }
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

    fn read_obj(&mut self, bytes: &[u8], file: &Named) -> Outcome<()> {
        // Exporters write colours only for the objects that have them, and tobj needs all or none.
        let is_plain_vertex = |line: &str| line.starts_with("v ") && line.split_whitespace().count() == 4;
        let text = SourceFile::new("", &String::from_utf8_lossy(bytes)).text.replace("\\\n", " ");
        if text.contains('\0') {
            return Err(refuse(file, "it is not UTF-8 text").with_hint("save it with the UTF-8 encoding"));
        }
        if let Some(line) = first_stray_face(&text) {
            return Err(refuse(file, format_args!("the face on line {line} names a vertex that is not there"))
                .with_hint("export it again"));
        }
        let lines = text.lines().flat_map(|line| [line, if is_plain_vertex(line) { " 1 1 1\n" } else { "\n" }]);
        let options = tobj::LoadOptions { triangulate: false, ..tobj::GPU_LOAD_OPTIONS };
        let text: String = lines.collect();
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

    fn read_gltf(&mut self, bytes: &[u8], file: &Named, read_beside: ReadBeside<'_>) -> Outcome<()> {
        let gltf = gltf::Gltf::from_slice(bytes).map_err(|error| refuse(file, error))?;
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

/// The line of the first face of an OBJ with an index out of range, on which tobj would overflow.
fn first_stray_face(text: &str) -> Option<usize> {
    let kind = |line: &str| ["v", "vt", "vn"].iter().position(|kind| line.split_whitespace().next() == Some(kind));
    let (mut all, mut so_far) = ([0_i64; 3], [0_i64; 3]);
    text.lines().filter_map(kind).for_each(|kind| all[kind] += 1);
    let found = text.lines().position(|line| {
        kind(line).into_iter().for_each(|kind| so_far[kind] += 1);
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

/// The triangles of a strip.
pub(super) fn unstripped(order: &[u32]) -> Vec<u32> {
    order.windows(3).enumerate().flat_map(|(at, next)| [next[at % 2], next[1 - at % 2], next[2]]).collect()
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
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
    for accessor in primitive.attributes().map(|(_, accessor)| accessor).chain(primitive.indices()) {
        limits::MESH_VERTICES.check(accessor.count(), &file.place)?;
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
