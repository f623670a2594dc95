//! Reads the vertices and triangles of a glTF primitive. Attributes that a [`Vertex`] has no place for are ignored.

use glam::{Vec2, Vec3};
use gltf::json::{
    self, Index,
    accessor::ComponentType::{self, F32, U8, U16},
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};

use super::{
    Document,
    accessor::{ANY_TYPE, Accessor, UNSIGNED},
};
use crate::effect::{
    diagnostic::Result,
    source::{
        Geometry, MorphTarget, SkinWeights, Vertex,
        mesh::strip_to_triangle_list,
        model::read::{size::SizeTally, textures::UvMapping},
    },
};

/// A vertex has at most this many sets of four joints.
const MAX_JOINT_SETS: u32 = 4;

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<json::Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// Returns the accessor of a primitive's positions, unless it consists of points or lines, or has none.
fn triangle_positions(primitive: &Primitive) -> Option<Index<json::Accessor>> {
    let has_triangles =
        matches!(primitive.mode, Checked::Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan));
    attribute(primitive, Semantic::Positions).filter(|_| has_triangles)
}

/// Returns the vertices that are kept, of `count` in the file, and renumbers the indices to suit. Some exporters give
/// all parts of a level one list of vertices, of which each part uses a few.
fn keep_used_vertices(indices: &mut [u32], count: usize) -> Vec<usize> {
    if indices.len() >= count {
        return (0..count).collect();
    }
    let mut used: Vec<_> = indices.iter().map(|index| *index as usize).collect();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|vertex| *vertex < *index as usize) as u32);
    used
}

impl Document<'_> {
    /// Adds the size that one instance of a primitive declares to the tally.
    pub(super) fn count_primitive(&self, primitive: &Primitive, tally: &mut SizeTally) -> Result<()> {
        // A part without triangles counts as one, so that there cannot be any number of them.
        let Some(positions) = triangle_positions(primitive) else { return tally.add(self.file, 1, 0, 0) };
        let corners = self.count_of(primitive.indices.unwrap_or(positions))?;
        let triangles = if primitive.mode == Checked::Valid(Mode::Triangles) { corners / 3 } else { corners };
        let morph_targets = primitive.targets.as_ref().map_or(0, Vec::len);
        tally.add(self.file, triangles.max(1), self.count_of(positions)?.min(corners), morph_targets)
    }

    /// Returns the types that an attribute may have, given those that plain glTF allows.
    fn types(&self, plain: &'static [ComponentType]) -> &'static [ComponentType] {
        if self.is_quantized { ANY_TYPE } else { plain }
    }

    /// Returns `None` for a primitive without triangles.
    pub(super) fn read_geometry(&self, primitive: &Primitive, mappings: [UvMapping; 2]) -> Result<Option<Geometry>> {
        let Some(positions) = triangle_positions(primitive) else { return Ok(None) };
        let positions = self.accessor(positions, &[3], self.types(&[F32]))?;
        let mut indices = self.read_indices(primitive, positions.count)?;
        if indices.is_empty() {
            return Ok(None);
        }
        let kept = keep_used_vertices(&mut indices, positions.count);
        let open = |index: Option<Index<json::Accessor>>, widths: &[usize], types| {
            let Some(index) = index else { return Ok(None) };
            match self.accessor(index, widths, types)? {
                accessor if accessor.count >= positions.count => Ok(Some(accessor)),
                _ => Err(self.file.error(format_args!("accessor {index} is too short for its primitive's vertices"))),
            }
        };
        let named = |semantic, widths: &[usize], types| open(attribute(primitive, semantic), widths, types);
        let normals = named(Semantic::Normals, &[3], self.types(&[F32]))?;
        let tangents = named(Semantic::Tangents, &[4], self.types(&[F32]))?;
        let colors = named(Semantic::Colors(0), &[3, 4], ANY_TYPE)?.map(Accessor::normalized);
        let [first_uvs, second_uvs] = mappings.map(|mapping| {
            let uvs = named(Semantic::TexCoords(mapping.set), &[2], self.types(&[U8, U16, F32]));
            uvs.map(|uvs| uvs.map(|uvs| if self.is_quantized { uvs } else { uvs.normalized() }))
        });
        let uv_sets = [first_uvs?, second_uvs?];
        let uv_at = |set: usize, index| {
            uv_sets[set].as_ref().map_or(Vec2::ZERO, |uvs| mappings[set].apply(uvs.floats(index).into()))
        };
        let vertices = kept.iter().map(|&index| Vertex {
            position: positions.floats(index).into(),
            normal: normals
                .as_ref()
                .map_or(Vec3::ZERO, |normals| Vec3::from(normals.floats(index)).normalize_or_zero()),
            uv: uv_at(0, index),
            second_uv: uv_at(1, index),
            color: colors.as_ref().map_or([1.0; 4], |colors| colors.floats(index)),
            tangent: tangents.as_ref().map_or(Vertex::DEFAULT_TANGENT, |tangents| tangents.floats(index)),
        });
        let mut geometry = Geometry { has_tangents: tangents.is_some(), ..Geometry::new(vertices.collect(), indices) };

        let mut joint_sets = Vec::new();
        for set in 0..MAX_JOINT_SETS {
            let weights = named(Semantic::Weights(set), &[4], ANY_TYPE)?.map(Accessor::normalized);
            joint_sets.extend(named(Semantic::Joints(set), &[4], UNSIGNED)?.zip(weights));
        }
        if !joint_sets.is_empty() {
            let mut influences = Vec::new();
            geometry.skin_weights.extend(kept.iter().map(|&index| {
                for (joints, weights) in &joint_sets {
                    let joints = (0..4).map(|slot| joints.integer(index, slot).try_into().unwrap_or(u16::MAX));
                    influences.extend(joints.zip(weights.floats::<4>(index)));
                }
                SkinWeights::strongest(&mut influences, 0)
            }));
        }

        let offsets = |index| {
            let offsets = open(index, &[3], ANY_TYPE)?;
            Result::<_>::Ok(
                offsets.map(|offsets| kept.iter().map(|index| Vec3::from(offsets.floats(*index))).collect()),
            )
        };
        for target in primitive.targets.iter().flatten() {
            geometry.morph_targets.push(MorphTarget {
                position_offsets: offsets(target.positions)?.unwrap_or_else(|| vec![Vec3::ZERO; kept.len()]),
                normal_offsets: offsets(target.normals.filter(|_| normals.is_some()))?.unwrap_or_default(),
            });
        }
        Ok(Some(geometry))
    }

    /// Returns the indices of a primitive as a triangle list. An incomplete last triangle is dropped.
    fn read_indices(&self, primitive: &Primitive, vertex_count: usize) -> Result<Vec<u32>> {
        let mut corners: Vec<u32> = match primitive.indices {
            Some(indices) => {
                let indices = self.accessor(indices, &[1], UNSIGNED)?;
                (0..indices.count).map(|corner| indices.integer(corner, 0)).collect()
            }
            None => (0..vertex_count as u32).collect(),
        };
        if corners.iter().any(|index| *index as usize >= vertex_count) {
            return Err(self.file.error("a triangle names a vertex that is not there"));
        }
        Ok(match primitive.mode {
            Checked::Valid(Mode::TriangleStrip) => strip_to_triangle_list(&corners),
            Checked::Valid(Mode::TriangleFan) => {
                corners.windows(2).skip(1).flat_map(|edge| [corners[0], edge[0], edge[1]]).collect()
            }
            _ => {
                corners.truncate(corners.len() / 3 * 3);
                corners
            }
        })
    }
}
