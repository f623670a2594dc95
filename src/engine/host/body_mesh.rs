//! The forms in which a host hands over what effects collide with and emit from.

use std::sync::Arc;

use glam::{Affine3A, UVec3, Vec2, Vec3, Vec4};

use super::engine::invalid_argument;
use crate::{
    effect::source::{
        AlphaMode, Geometry, Joint, Model, ModelNode, ModelParts, PbrMaterial, Primitive, Skin, SkinWeights, Transform,
        Vertex,
    },
    engine::Error,
};

/// A triangle mesh of the host's. Each list after `indices` has one entry for each position, or none at all.
#[derive(Clone, Debug, Default)]
pub struct BodyMesh {
    /// The vertices, before they are skinned.
    pub positions: Vec<Vec3>,
    /// Three for each triangle, counter-clockwise around its front.
    pub indices: Vec<u32>,
    /// Without normals, each triangle has its own.
    pub normals: Vec<Vec3>,
    /// Without them, `uv` is zero.
    pub uvs: Vec<Vec2>,
    /// Linear colours. Without them, the mesh is white.
    pub colors: Vec<Vec4>,
    /// The four joints of each vertex, as indices into a pose. Without them, a pose is one matrix.
    pub joints: Vec<[u16; 4]>,
    /// The weights of those joints, which add up to 1.
    pub weights: Vec<[f32; 4]>,
}

impl BodyMesh {
    /// Checks the mesh, and makes a model of it that has one node for each matrix of a pose.
    pub(super) fn to_model(&self) -> Result<Model, Error> {
        let Self { positions, indices, normals, uvs, colors, joints, weights } = self;
        if indices.is_empty()
            || indices.len() % 3 != 0
            || indices.iter().any(|index| *index as usize >= positions.len())
        {
            let expected = "at least one triangle, with three indices into `positions` for each";
            return Err(invalid_argument("a body's indices are no triangles", expected).into());
        }
        let lengths = [normals.len(), uvs.len(), colors.len(), joints.len()];
        if joints.len() != weights.len() || lengths.iter().any(|length| ![0, positions.len()].contains(length)) {
            let expected = "one entry for each position or none, and as many weights as joints";
            return Err(invalid_argument("a body's lists differ in length", expected).into());
        }
        let vectors_are_finite = positions.iter().chain(normals).all(|vector| vector.is_finite());
        if !vectors_are_finite || !weights.iter().flatten().all(|weight| weight.is_finite()) {
            return Err(invalid_argument("a body's mesh is not finite", "finite numbers").into());
        }
        let vertices = positions.iter().enumerate().map(|(index, &position)| Vertex {
            position,
            normal: normals.get(index).copied().unwrap_or_default(),
            uv: uvs.get(index).copied().unwrap_or_default(),
            color: colors.get(index).unwrap_or(&Vec4::ONE).to_array(),
            tangent: Vertex::DEFAULT_TANGENT,
            second_uv: Vec2::ZERO,
        });
        let skin_weights = joints.iter().zip(weights).map(|(&joints, &weights)| SkinWeights { joints, weights });
        let geometry =
            Geometry { skin_weights: skin_weights.collect(), ..Geometry::new(vertices.collect(), indices.clone()) };
        let node_count = 1 + usize::from(joints.iter().flatten().copied().max().unwrap_or(0));
        let skin_joints = (0..node_count).map(|node| Joint { node, inverse_bind_matrix: Affine3A::IDENTITY });
        let skin = (!joints.is_empty()).then_some(0);
        let parts = ModelParts {
            nodes: vec![ModelNode::new("", None, Transform::IDENTITY); node_count],
            primitives: vec![Primitive { node: 0, geometry: Arc::new(geometry), material: 0, skin }],
            skins: vec![Skin { joints: skin_joints.collect() }],
            materials: vec![PbrMaterial { alpha_mode: AlphaMode::Blend, ..PbrMaterial::default() }],
            ..ModelParts::default()
        };
        Ok(Model::new(parts, String::new()))
    }
}

/// A signed distance field of the host's, sampled at the points of a grid.
#[derive(Clone, Debug)]
pub struct DistanceGrid {
    /// The position of the first point.
    pub origin: Vec3,
    /// The distance between neighbouring points.
    pub spacing: f32,
    /// The number of points along each axis.
    pub dimensions: UVec3,
    /// The distance at each point, which is negative inside. X varies fastest, and Z slowest.
    pub distances: Vec<f32>,
}

impl DistanceGrid {
    /// Extracts the surface on which the distance is zero, by the method of surface nets.
    pub fn to_mesh(&self) -> Result<BodyMesh, Error> {
        let Self { origin, spacing, dimensions, distances } = self;
        let count = dimensions.as_dvec3().element_product();
        let is_finite = origin.extend(*spacing).is_finite() && distances.iter().all(|distance| distance.is_finite());
        if !is_finite || *spacing <= 0.0 || dimensions.min_element() < 2 || count != distances.len() as f64 {
            let expected = "at least two points a side, a spacing above 0 and a finite distance for each point";
            return Err(invalid_argument("a distance grid is not valid", expected).into());
        }
        let index_of = |point: UVec3| {
            point.x as usize + dimensions.x as usize * (point.y as usize + dimensions.y as usize * point.z as usize)
        };
        let last_cell = dimensions - 2;
        // Each cell that the surface passes through gets one vertex, at the mean of the crossings on its edges.
        let mut vertex_of_cell = std::collections::HashMap::new();
        let mut sums: Vec<Vec4> = Vec::new();
        let mut indices = Vec::new();
        for (index, &here) in distances.iter().enumerate() {
            let (row, [width, height]) =
                (index / dimensions.x as usize, [dimensions.x, dimensions.y].map(|side| side as usize));
            let point = UVec3::new((index % width) as u32, (row % height) as u32, (row / height) as u32);
            for axis in (0..3).filter(|&axis| point[axis] <= last_cell[axis]) {
                let there = distances[index_of(point + UVec3::AXES[axis])];
                if (here < 0.0) == (there < 0.0) {
                    continue;
                }
                let crossing = point.as_vec3() + Vec3::AXES[axis] * (here / (here - there));
                let (across, up) = (UVec3::AXES[(axis + 1) % 3], UVec3::AXES[(axis + 2) % 3]);
                // The four cells around the edge make a quad. Those beyond the grid's sides extend it to the border.
                let [a, b, c, d] = [UVec3::ZERO, across, across + up, up].map(|offset| {
                    let cell = point + offset + UVec3::AXES[axis];
                    let vertex = *vertex_of_cell.entry(cell).or_insert_with(|| {
                        sums.push(Vec4::ZERO);
                        sums.len() - 1
                    });
                    sums[vertex] += crossing.extend(1.0);
                    vertex as u32
                });
                indices.extend(if here < 0.0 { [a, b, c, a, c, d] } else { [a, c, b, a, d, c] });
            }
        }
        let positions = sums.iter().map(|sum| origin + sum.truncate() / sum.w * spacing).collect();
        Ok(BodyMesh { positions, indices, ..BodyMesh::default() })
    }
}
