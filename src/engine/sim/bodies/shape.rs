//! A model as the simulation sees it: a list of joints that place its vertices, and the collider and the surface that
//! are made from it when an effect first needs them.

use std::{
    borrow::Cow,
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use glam::Affine3A;

use super::{cell_texture::Cell, collider::Collider};
use crate::effect::source::{Joint, Model, Pose, Primitive, SkinWeights, Vertex};

/// The matrices and weights that put a [`Shape`]'s vertices into the world.
#[derive(Clone, Debug, PartialEq)]
pub struct ShapePose {
    /// The model's placement, followed by one matrix for each of the shape's joints.
    pub matrices: Vec<Affine3A>,
    pub morph_weights: Vec<f32>,
}

impl ShapePose {
    /// Returns the pose that lies a share of the way to `other`.
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        let pairs = self.matrices.iter().zip(&other.matrices);
        let matrices = pairs.map(|(from, to)| weighted_sum([(*from, 1.0 - share), (*to, share)]));
        Self { matrices: matrices.collect(), morph_weights: other.morph_weights.clone() }
    }
}

/// Adds up matrices, each times its weight.
pub fn weighted_sum(terms: impl IntoIterator<Item = (Affine3A, f32)>) -> Affine3A {
    terms.into_iter().fold(Affine3A::ZERO, |sum, (matrix, weight)| Affine3A {
        matrix3: sum.matrix3 + matrix.matrix3 * weight,
        translation: sum.translation + matrix.translation * weight,
    })
}

/// The matrices that place a vertex, as indices into [`ShapePose::matrices`], and their weights.
#[derive(Clone, Copy)]
pub struct Influences {
    matrices: [u32; 4],
    weights: [f32; 4],
}

impl Influences {
    /// Iterates over the matrices whose weights are not zero.
    pub fn pulling(&self) -> impl Iterator<Item = (u32, f32)> + use<> {
        self.matrices.into_iter().zip(self.weights).filter(|(_, weight)| *weight != 0.0)
    }

    pub fn weight_of(&self, wanted: u32) -> f32 {
        self.pulling().filter(|(matrix, _)| *matrix == wanted).map(|(_, weight)| weight).sum()
    }

    /// Packs them for a shader that skins the vertex.
    pub fn cells(&self) -> [Cell; 2] {
        [self.matrices, self.weights.map(f32::to_bits)]
    }
}

/// Where the matrices and morph weights of a primitive that moves begin in a [`ShapePose`].
#[derive(Clone, Copy)]
struct Binding {
    first_matrix: u32,
    first_weight: u32,
}

/// One primitive of a [`Shape`].
pub struct Piece<'a> {
    pub primitive: &'a Primitive,
    /// Those of a primitive that never moves are in the model's space, and need only the placement.
    pub vertices: Cow<'a, [Vertex]>,
    /// Whether moving the vertices into the model's space has reversed the winding of the triangles.
    is_mirrored: bool,
    binding: Option<Binding>,
}

impl Piece<'_> {
    /// Iterates over the vertex indices of each triangle, which wind counter-clockwise around its front.
    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        let corners = self.primitive.geometry.indices.as_chunks().0.iter();
        corners.map(|&[a, b, c]| if self.is_mirrored { [a, c, b] } else { [a, b, c] }.map(|index| index as usize))
    }

    /// Whether the vertices follow the joints of a skin. Otherwise they all follow the first matrix.
    pub fn is_skinned(&self) -> bool {
        self.binding.and(self.primitive.skin).is_some()
    }

    /// Returns the index in [`ShapePose::matrices`] of the first matrix that may place a vertex.
    pub fn first_matrix(&self) -> u32 {
        self.binding.map_or(0, |binding| binding.first_matrix)
    }

    pub fn influences(&self, vertex: usize) -> Influences {
        let SkinWeights { joints, weights } = if self.is_skinned() {
            self.primitive.geometry.skin_weights[vertex]
        } else {
            SkinWeights { joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] }
        };
        Influences { matrices: joints.map(|joint| self.first_matrix() + u32::from(joint)), weights }
    }

    /// Returns the index in [`ShapePose::morph_weights`] of the first morph target, unless the targets have been applied
    /// to the vertices already.
    pub fn first_morph_weight(&self) -> Option<u32> {
        Some(self.binding?.first_weight)
    }
}

/// A model, prepared for collisions and for emitting from.
pub struct Shape {
    pub model: Arc<Model>,
    joints: Vec<Joint>,
    /// The nodes whose morph weights a pose holds, and how many each has.
    morphs: Vec<(usize, usize)>,
    /// One for each primitive. That of a primitive which never moves is `None`.
    bindings: Vec<Option<Binding>>,
    collider: OnceLock<Collider>,
}

impl Shape {
    /// Prepares a model whose clips say what can move.
    pub fn new(model: &Arc<Model>) -> Self {
        Self::with_moving(model, |primitive| !model.is_static(primitive))
    }

    /// Prepares a model of which these primitives can move.
    pub fn with_moving(model: &Arc<Model>, moves: impl Fn(&Primitive) -> bool) -> Self {
        let mut joints = Vec::new();
        let mut morphs = Vec::new();
        let mut weight_count = 0;
        // Primitives with one skin share its matrices, and so do those without a skin on one node.
        let mut first_matrices = HashMap::new();
        let mut bind = |primitive: &Primitive| {
            let first_matrix = *first_matrices.entry(primitive.skin.ok_or(primitive.node)).or_insert_with(|| {
                let first = 1 + joints.len() as u32;
                match primitive.skin {
                    Some(skin) => joints.extend(&model.skins[skin].joints),
                    None => joints.push(Joint { node: primitive.node, inverse_bind_matrix: Affine3A::IDENTITY }),
                }
                first
            });
            let binding = Binding { first_matrix, first_weight: weight_count };
            morphs.push((primitive.node, primitive.geometry.morph_targets.len()));
            weight_count += primitive.geometry.morph_targets.len() as u32;
            binding
        };
        let bindings = model.primitives.iter().map(|primitive| moves(primitive).then(|| bind(primitive))).collect();
        Self { model: Arc::clone(model), joints, morphs, bindings, collider: OnceLock::new() }
    }

    /// Picks what the shape needs from a pose of its model. `pose` is called only if some part can move.
    pub fn pose(&self, placement: Affine3A, pose: impl FnOnce() -> Pose) -> ShapePose {
        let mut posed = ShapePose { matrices: vec![placement], morph_weights: Vec::new() };
        if !self.joints.is_empty() {
            let Pose { node_matrices, morph_weights } = pose();
            posed
                .matrices
                .extend(self.joints.iter().map(|joint| node_matrices[joint.node] * joint.inverse_bind_matrix));
            for &(node, count) in &self.morphs {
                posed.morph_weights.extend(morph_weights[node].iter().chain(std::iter::repeat(&0.0)).take(count));
            }
        }
        posed
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let rest = self.model.pose(Affine3A::IDENTITY, None);
        self.model.primitives.iter().zip(&self.bindings).map(move |(primitive, &binding)| {
            let vertices = match binding {
                Some(_) => Cow::from(&primitive.geometry.vertices),
                None => self.model.posed_vertices(primitive, &rest).into(),
            };
            let is_placed_by_node = binding.is_none() && primitive.skin.is_none();
            let is_mirrored = is_placed_by_node && rest.node_matrices[primitive.node].matrix3.determinant() < 0.0;
            Piece { primitive, vertices, is_mirrored, binding }
        })
    }

    /// Returns the shape's collider, which the first call builds.
    pub fn collider(&self) -> &Collider {
        // The build must not run inside `get_or_init`: a thread that waits for its parallel half may take up another
        // job that asks for this collider.
        self.collider.get().unwrap_or_else(|| {
            let built = Collider::new(self);
            self.collider.get_or_init(|| built)
        })
    }
}
