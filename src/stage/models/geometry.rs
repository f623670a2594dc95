//! A geometry's buffers on the GPU, and the bounds by which it is culled in any pose.

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec4};
use wgpu::BufferUsages;

use crate::{
    effect::source::{Aabb, Geometry},
    engine::gpu::Gpu,
};

/// A rigid geometry is culled in runs of this many indices, so that a level which is one large mesh is culled too.
const CLUSTER_INDICES: usize = 3 * 2048;

/// Consecutive triangles, and the box around them in the geometry's space.
pub struct Cluster {
    pub indices: Range<u32>,
    pub bounds: Aabb,
}

pub struct GpuMorphTarget {
    /// The index of its offsets in the model's deformation buffer.
    pub offsets: u32,
    /// The largest offset along each axis.
    pub reach: Vec3,
}

pub struct GpuGeometry {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
    pub clusters: Vec<Cluster>,
    /// The index of its skin weights in the model's deformation buffer.
    pub skin_weights: u32,
    pub morph_targets: Vec<GpuMorphTarget>,
    /// For each joint of a skin, the box around the vertices that it pulls on.
    joint_bounds: Vec<Aabb>,
    bounds: Aabb,
}

impl GpuGeometry {
    /// Returns the bytes that a geometry adds to its model's deformation buffer.
    pub fn deformation_bytes(geometry: &Geometry) -> u64 {
        let vertex_count = geometry.skin_weights.len() + geometry.morph_targets.len() * geometry.vertices.len();
        (vertex_count * 2 * size_of::<Vec4>()) as u64
    }

    /// Uploads the vertices and indices, and appends the skin weights and morph targets to `deformations`, as
    /// `model.wgsl` reads them.
    pub fn upload(gpu: &Gpu, geometry: &Geometry, deformations: &mut Vec<Vec4>) -> Self {
        let skin_weights = deformations.len() as u32;
        let mut joint_bounds = Vec::new();
        for (vertex, skin) in geometry.vertices.iter().zip(&geometry.skin_weights) {
            deformations.extend([skin.joints.map(f32::from), skin.weights].map(Vec4::from));
            let pulls = skin.joints.map(usize::from).into_iter().zip(skin.weights);
            for (joint, _) in pulls.filter(|(_, weight)| *weight != 0.0) {
                joint_bounds.resize(joint_bounds.len().max(joint + 1), Aabb::EMPTY);
                joint_bounds[joint] = joint_bounds[joint].union(Aabb::around([vertex.position]));
            }
        }
        let mut morph_targets = Vec::new();
        for target in &geometry.morph_targets {
            let reach = target.position_offsets.iter().fold(Vec3::ZERO, |reach, offset| reach.max(offset.abs()));
            morph_targets.push(GpuMorphTarget { offsets: deformations.len() as u32, reach });
            for (index, position) in target.position_offsets.iter().enumerate() {
                let normal = target.normal_offsets.get(index).unwrap_or(&Vec3::ZERO);
                deformations.extend([position.extend(0.0), normal.extend(0.0)]);
            }
        }
        let cluster = |(number, indices): (usize, &[u32])| {
            let start = (number * CLUSTER_INDICES) as u32;
            let bounds = Aabb::around(indices.iter().map(|index| geometry.vertices[*index as usize].position));
            Cluster { indices: start..start + indices.len() as u32, bounds }
        };
        Self {
            vertices: gpu.buffer_with_data("model vertices", &geometry.vertices, BufferUsages::VERTEX),
            indices: gpu.buffer_with_data("model indices", &geometry.indices, BufferUsages::INDEX),
            index_count: geometry.indices.len() as u32,
            clusters: geometry.indices.chunks(CLUSTER_INDICES).enumerate().map(cluster).collect(),
            skin_weights,
            morph_targets,
            joint_bounds,
            bounds: geometry.bounds,
        }
    }

    /// Returns a box in the world around the geometry, whose vertices are morphed by at most `reach` and then placed
    /// by `matrix`.
    pub fn rigid_bounds(&self, matrix: Affine3A, reach: Vec3) -> Aabb {
        grown(self.bounds, reach).transformed(matrix)
    }

    /// Like [`Self::rigid_bounds`], for a skin. A skinned vertex lies between the places where its joints would put it.
    pub fn skinned_bounds(&self, joint_matrices: &[Affine3A], reach: Vec3) -> Aabb {
        let joints = self.joint_bounds.iter().zip(joint_matrices);
        joints.map(|(bounds, matrix)| grown(*bounds, reach).transformed(*matrix)).fold(Aabb::EMPTY, Aabb::union)
    }
}

fn grown(bounds: Aabb, reach: Vec3) -> Aabb {
    Aabb { min: bounds.min - reach, max: bounds.max + reach }
}
