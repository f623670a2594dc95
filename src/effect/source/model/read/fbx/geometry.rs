//! Reads the faces that one material has in an FBX mesh, with their skin weights and blend shapes.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use super::{vec3, vec4};
use crate::effect::source::{Geometry, MorphTarget, SkinWeights, Vertex, model::read::textures::UvMapping};

/// Iterates over the blend channels of a mesh, each of which becomes a morph target.
pub fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    (&mesh.blend_deformers).into_iter().flat_map(|deformer| &deformer.channels)
}

pub fn skin_of(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    (&mesh.skin_deformers).into_iter().find(|skin| !skin.clusters.is_empty())
}

/// Returns the vertex at a corner of a face.
fn read_corner(mesh: &ufbx::Mesh, corner: usize, mappings: [UvMapping; 2], uses_colors: bool) -> Vertex {
    let [uv, second_uv] = mappings.map(|mapping| {
        let uvs = mesh.uv_sets.get(mapping.set as usize).map(|set| &set.vertex_uv).filter(|uvs| uvs.exists);
        // FBX counts v from the bottom of an image.
        uvs.map_or(Vec2::ZERO, |uvs| mapping.apply(Vec2::new(uvs[corner].x as f32, 1.0 - uvs[corner].y as f32)))
    });
    let (normals, colors) = (&mesh.vertex_normal, &mesh.vertex_color);
    Vertex {
        position: vec3(mesh.vertex_position[corner]),
        normal: if normals.exists { vec3(normals[corner]).normalize_or_zero() } else { Vec3::ZERO },
        uv,
        second_uv,
        color: if colors.exists && uses_colors { vec4(colors[corner]).into() } else { [1.0; 4] },
        tangent: Vertex::DEFAULT_TANGENT,
    }
}

pub fn read_part(mesh: &ufbx::Mesh, part: &ufbx::MeshPart, mappings: [UvMapping; 2], uses_colors: bool) -> Geometry {
    // FBX stores normals and UVs for each corner of a face, and weights and blend shapes for each control point.
    // Corners that are alike in both become one vertex.
    let (mut vertices, mut control_points, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    let mut welded = HashMap::new();
    let mut corners = vec![0; mesh.max_face_triangles * 3];
    for face in part.face_indices.iter().map(|face| mesh.faces[*face as usize]).filter(|face| face.num_indices >= 3) {
        let triangle_count = mesh.triangulate_face(&mut corners, face) as usize;
        for &corner in &corners[..triangle_count * 3] {
            let vertex = read_corner(mesh, corner as usize, mappings, uses_colors);
            let control_point = mesh.vertex_indices[corner as usize] as usize;
            let bits: [u32; size_of::<Vertex>() / 4] = bytemuck::cast(vertex);
            indices.push(*welded.entry((control_point, bits)).or_insert_with(|| {
                vertices.push(vertex);
                control_points.push(control_point);
                vertices.len() as u32 - 1
            }));
        }
    }
    let skin_weights = skin_of(mesh).map(|skin| read_weights(skin, &control_points)).unwrap_or_default();
    let morph_targets = blend_channels(mesh).map(|channel| read_target(channel, &control_points)).collect();
    Geometry { skin_weights, morph_targets, ..Geometry::new(vertices, indices) }
}

fn read_weights(skin: &ufbx::SkinDeformer, control_points: &[usize]) -> Vec<SkinWeights> {
    let mut influences = Vec::new();
    let weights = control_points.iter().map(|point| {
        if let Some(vertex) = skin.vertices.get(*point) {
            let weights = skin.weights.iter().skip(vertex.weight_begin as usize).take(vertex.num_weights as usize);
            influences.extend(weights.map(|weight| (weight.cluster_index as u16, weight.weight as f32)));
        }
        SkinWeights::strongest(&mut influences, skin.clusters.len() as u16)
    });
    weights.collect()
}

/// Reads the full shape of a channel. Its in-between shapes are left out.
fn read_target(channel: &ufbx::BlendChannel, control_points: &[usize]) -> MorphTarget {
    let offset = |point: &usize| {
        let shape = channel.target_shape.as_ref();
        shape.map_or(Vec3::ZERO, |shape| vec3(ufbx::get_blend_shape_vertex_offset(shape, *point)))
    };
    MorphTarget { position_offsets: control_points.iter().map(offset).collect(), normal_offsets: Vec::new() }
}
