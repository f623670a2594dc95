//! Poses a model: the matrices of its nodes and its morph weights at a moment of a clip, and the vertices that follow.

use glam::{Affine3A, Mat3A, Vec3, Vec4};

use super::{Aabb, AnimatedProperty, ClipTime, Model, Primitive, Skin, Track};
use crate::effect::source::Vertex;

/// The state of every node of a model at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    /// For each node, the matrix from its space to the world.
    pub node_matrices: Vec<Affine3A>,
    /// For each node, one weight for each morph target of its primitives.
    pub morph_weights: Vec<Vec<f32>>,
}

impl Pose {
    /// Returns, for each joint of a skin, the matrix from the space of the geometry to the world.
    pub fn joint_matrices(&self, skin: &Skin) -> Vec<Affine3A> {
        skin.joints.iter().map(|joint| self.node_matrices[joint.node] * joint.inverse_bind_matrix).collect()
    }
}

impl Model {
    /// Poses the model at a moment of a clip or, given `None`, at rest. `placement` takes it to the world.
    pub fn pose(&self, placement: Affine3A, time: Option<ClipTime>) -> Pose {
        let mut node_matrices: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let parent = node.parent.map_or(placement, |parent| node_matrices[parent]);
            node_matrices.push(parent * self.local_matrix(index, time));
        }
        let morph_weights = (0..self.nodes.len()).map(|node| self.morph_weights(node, time)).collect();
        Pose { node_matrices, morph_weights }
    }

    /// Returns the matrix that one node has in [`Self::pose`], at the cost of posing only its ancestors.
    pub fn node_matrix(&self, node: usize, placement: Affine3A, time: Option<ClipTime>) -> Affine3A {
        let chain: Vec<_> = std::iter::successors(Some(node), |node| self.nodes[*node].parent).collect();
        chain.into_iter().rfold(placement, |parent, node| parent * self.local_matrix(node, time))
    }

    /// Returns the vertices of a primitive in the world, morphed and skinned. A mirroring matrix reverses the winding
    /// of their triangles.
    pub fn posed_vertices(&self, primitive: &Primitive, pose: &Pose) -> Vec<Vertex> {
        let geometry = &primitive.geometry;
        let mut vertices = geometry.vertices.clone();
        let targets = geometry.morph_targets.iter().zip(&pose.morph_weights[primitive.node]);
        for (target, &weight) in targets.filter(|(_, weight)| **weight != 0.0) {
            for (vertex, offset) in vertices.iter_mut().zip(&target.position_offsets) {
                vertex.position += offset * weight;
            }
            for (vertex, offset) in vertices.iter_mut().zip(&target.normal_offsets) {
                vertex.normal += offset * weight;
            }
        }
        let Some(skin) = primitive.skin else {
            let transform = vertex_transform(pose.node_matrices[primitive.node]);
            vertices.iter_mut().for_each(transform);
            return vertices;
        };
        let joint_matrices = pose.joint_matrices(&self.skins[skin]);
        for (vertex, skin_weights) in vertices.iter_mut().zip(&geometry.skin_weights) {
            let mut blended = Affine3A::ZERO;
            for (joint, weight) in skin_weights.joints.into_iter().zip(skin_weights.weights) {
                blended.matrix3 += joint_matrices[usize::from(joint)].matrix3 * weight;
                blended.translation += joint_matrices[usize::from(joint)].translation * weight;
            }
            vertex_transform(blended)(vertex);
        }
        vertices
    }

    /// Returns a box around the posed model. It visits every vertex that is skinned or morphed.
    pub fn posed_bounds(&self, pose: &Pose) -> Aabb {
        let bounds_of = |primitive: &Primitive| {
            if primitive.skin.is_none() && primitive.geometry.morph_targets.is_empty() {
                return primitive.geometry.bounds.transformed(pose.node_matrices[primitive.node]);
            }
            Aabb::around(self.posed_vertices(primitive, pose).iter().map(|vertex| vertex.position))
        };
        self.primitives.iter().map(bounds_of).fold(Aabb::EMPTY, Aabb::union)
    }

    fn tracks_of(&self, node: usize, time: ClipTime) -> &[Track] {
        self.clips[time.clip].tracks_of(node)
    }

    fn local_matrix(&self, node: usize, time: Option<ClipTime>) -> Affine3A {
        let rest = self.nodes[node].rest;
        let mut transform = rest;
        if let Some(time) = time {
            self.tracks_of(node, time).iter().for_each(|track| track.apply(time.seconds, &mut transform));
        }
        if transform == rest { self.nodes[node].rest_matrix } else { transform.affine() }
    }

    fn morph_weights(&self, node: usize, time: Option<ClipTime>) -> Vec<f32> {
        let mut weights = self.nodes[node].rest_morph_weights.clone();
        if let Some(time) = time {
            let tracks = self.tracks_of(node, time).iter();
            for track in tracks.filter(|track| track.property == AnimatedProperty::MorphWeights) {
                track.sample(time.seconds, &mut weights);
            }
        }
        weights
    }
}

/// Returns a function that moves a vertex by `matrix`, and turns its normal and its tangent to suit.
fn vertex_transform(matrix: Affine3A) -> impl Fn(&mut Vertex) {
    let normal_matrix = Mat3A::inverse_or_zero(&matrix.matrix3).transpose();
    move |vertex| {
        let tangent = Vec4::from(vertex.tangent);
        vertex.position = matrix.transform_point3(vertex.position);
        vertex.normal = (normal_matrix * vertex.normal).normalize_or_zero();
        vertex.tangent = matrix.transform_vector3(tangent.truncate()).normalize_or(Vec3::X).extend(tangent.w).into();
    }
}
