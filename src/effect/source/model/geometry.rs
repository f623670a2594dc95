//! The vertices and triangles of a model, with the data that deforms them.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use crate::effect::source::Vertex;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    /// The box around nothing, which leaves any other unchanged in a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns the box around this box after it has been transformed.
    pub fn transformed(self, matrix: Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = matrix.transform_point3(self.min.midpoint(self.max));
        let half_size = matrix.matrix3.abs() * ((self.max - self.min) / 2.0);
        Self { min: center - half_size, max: center + half_size }
    }
}

/// The four joints that pull hardest on a vertex. The weights add up to 1, and every joint is in range even where its
/// weight is 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct SkinWeights {
    /// Indices into [`Skin::joints`](super::Skin::joints).
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// A blend shape. Its offsets, times its weight, are added to the vertices before they are skinned.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    /// One offset for each vertex.
    pub position_offsets: Vec<Vec3>,
    /// One offset for each vertex, or none at all.
    pub normal_offsets: Vec<Vec3>,
}

/// An indexed triangle list with at least one triangle.
#[derive(Debug)]
pub struct Geometry {
    /// A zero normal asks for flat shading. The material's texture transforms have been applied to the UVs.
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// Whether the vertices have the file's tangents. Without them, a normal map takes its frame from the UVs.
    pub has_tangents: bool,
    /// One for each vertex, or none at all.
    pub skin_weights: Vec<SkinWeights>,
    pub morph_targets: Vec<MorphTarget>,
    /// The box around the vertices before they are morphed or skinned.
    pub bounds: Aabb,
}

impl Geometry {
    /// Creates a geometry with no tangents, skin weights or morph targets.
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        let bounds = Aabb::around(vertices.iter().map(|vertex| vertex.position));
        Self { vertices, indices, has_tangents: false, skin_weights: Vec::new(), morph_targets: Vec::new(), bounds }
    }
}
