//! Defines the model: a level, a prop or a character, with its node tree, materials, lights and animation clips.
//!
//! A model is in metres, with +Y up, and front faces wind counter-clockwise. Every index in it is in range, and every
//! position is finite. Its [`Pose`] is a pure function of a clip and a time.

mod clip;
mod geometry;
mod light;
mod material;
mod pose;
mod read;

use std::sync::Arc;

pub use clip::{AnimatedProperty, Clip, ClipTime, Interpolation, Track};
pub use geometry::{Aabb, Geometry, MorphTarget, SkinWeights};
use glam::Affine3A;
pub use light::{LightKind, PunctualLight};
pub use material::{AlphaMode, MaterialTexture, PbrMaterial, UvSet};
pub use pose::Pose;
pub use read::{
    DeclaredSize, ModelDetail, ModelFile, ModelFiles, MtlMap, for_each_obj_statement, obj_library_names, split_glb,
};

use super::Transform;
use crate::effect::diagnostic::{Diagnostic, Span};

/// A node of a model's tree: a bone, an object or an empty.
#[derive(Clone, Debug)]
pub struct ModelNode {
    /// The name is empty if the file gives none, and two nodes may have the same.
    pub name: String,
    /// The index of the parent, which is always lower than the node's own.
    pub parent: Option<usize>,
    /// The transform relative to the parent, in all that a clip does not set.
    pub rest: Transform,
    /// The weights of the morph targets of the node's primitives, unless a clip sets them.
    pub rest_morph_weights: Vec<f32>,
    /// The rest transform as a matrix, which also keeps any shear that the file has.
    rest_matrix: Affine3A,
}

impl ModelNode {
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest, rest_morph_weights: Vec::new(), rest_matrix: rest.affine() }
    }
}

/// Triangles of one material, placed at one node.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// The node that places the geometry, unless it has a skin, and that holds its morph weights.
    pub node: usize,
    /// Instances of one mesh share their geometry, so its address identifies what can be uploaded once.
    pub geometry: Arc<Geometry>,
    /// An index into [`Model::materials`].
    pub material: usize,
    /// An index into [`Model::skins`]. If there is one, the geometry has skin weights, and its joints alone place it.
    pub skin: Option<usize>,
}

/// The bones that deform a primitive. [`SkinWeights::joints`] index into `joints`.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    pub joints: Vec<Joint>,
}

/// One bone of a [`Skin`].
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub node: usize,
    /// Takes a vertex from the space of its geometry to that of the node.
    pub inverse_bind_matrix: Affine3A,
}

/// Everything that a model is made of. [`Model::new`] derives the rest.
#[derive(Debug, Default)]
pub struct ModelParts {
    /// Parents come before their children.
    pub nodes: Vec<ModelNode>,
    pub primitives: Vec<Primitive>,
    pub skins: Vec<Skin>,
    pub materials: Vec<PbrMaterial>,
    pub lights: Vec<PunctualLight>,
    pub clips: Vec<Clip>,
    /// Whether a mesh particle's `submesh` counts nodes, as it does the objects of an OBJ, and not primitives.
    pub has_submesh_for_each_node: bool,
}

/// A model that is ready to be posed. The fields are those of [`ModelParts`], and what follows from them.
pub struct Model {
    pub nodes: Vec<ModelNode>,
    pub primitives: Vec<Primitive>,
    pub skins: Vec<Skin>,
    pub materials: Vec<PbrMaterial>,
    pub lights: Vec<PunctualLight>,
    pub clips: Vec<Clip>,
    /// The box around the rest pose, in the model's own space.
    pub bounds: Aabb,
    /// Identifies the content: two models with one fingerprint are alike in everything.
    pub fingerprint: String,
    has_submesh_for_each_node: bool,
    /// What had to be left out of the file, such as a missing texture.
    warnings: Vec<Diagnostic>,
    /// For each node, whether a clip moves it or one of its ancestors.
    moving_nodes: Vec<bool>,
    /// For each node, whether a clip sets its morph weights.
    morphing_nodes: Vec<bool>,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Model {}", self.fingerprint)
    }
}

impl Model {
    /// Completes a model from parts whose indices are all in range.
    pub fn new(parts: ModelParts, fingerprint: String) -> Self {
        let ModelParts { nodes, primitives, skins, materials, lights, clips, has_submesh_for_each_node } = parts;
        let (mut moving_nodes, mut morphing_nodes) = (vec![false; nodes.len()], vec![false; nodes.len()]);
        for track in clips.iter().flat_map(|clip| &clip.tracks) {
            match track.property {
                AnimatedProperty::MorphWeights => morphing_nodes[track.node] = true,
                _ => moving_nodes[track.node] = true,
            }
        }
        for (index, node) in nodes.iter().enumerate() {
            moving_nodes[index] |= node.parent.is_some_and(|parent| moving_nodes[parent]);
        }
        let bounds = Aabb::EMPTY;
        let model = Self {
            nodes,
            primitives,
            skins,
            materials,
            lights,
            clips,
            bounds,
            fingerprint,
            has_submesh_for_each_node,
            warnings: Vec::new(),
            moving_nodes,
            morphing_nodes,
        };
        Self { bounds: model.posed_bounds(&model.pose(Affine3A::IDENTITY, None)), ..model }
    }

    /// Iterates over the warnings about the model's file, each pointing at `span`, which names that file.
    pub fn warnings_at(&self, span: &Span) -> impl Iterator<Item = Diagnostic> {
        self.warnings.iter().map(move |warning| warning.clone().at(span))
    }

    /// Returns the index of the first node with this name.
    pub fn find_node(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }

    /// Returns the index of the first clip with this name.
    pub fn find_clip(&self, name: &str) -> Option<usize> {
        self.clips.iter().position(|clip| clip.name == name)
    }

    /// Says for each node whether it belongs to the body: it places vertices, holds one that does, or is held by one, as a
    /// socket is. That leaves out the controls of a rig, such as IK targets.
    pub fn body_nodes(&self) -> Vec<bool> {
        let mut places_vertices = vec![false; self.nodes.len()];
        for primitive in &self.primitives {
            let Some(skin) = primitive.skin else {
                places_vertices[primitive.node] = true;
                continue;
            };
            let pulls =
                primitive.geometry.skin_weights.iter().flat_map(|vertex| vertex.joints.into_iter().zip(vertex.weights));
            for (joint, _) in pulls.filter(|(_, weight)| *weight > 0.0) {
                places_vertices[self.skins[skin].joints[usize::from(joint)].node] = true;
            }
        }
        let (mut holds, mut is_held) = (places_vertices.clone(), places_vertices);
        let links = self.nodes.iter().enumerate().filter_map(|(child, node)| Some((node.parent?, child)));
        links.clone().for_each(|(parent, child)| is_held[child] |= is_held[parent]);
        links.rev().for_each(|(parent, child)| holds[parent] |= holds[child]);
        holds.into_iter().zip(is_held).map(|(holds, is_held)| holds || is_held).collect()
    }

    pub fn has_blended_materials(&self) -> bool {
        self.materials.iter().any(|material| material.alpha_mode == AlphaMode::Blend)
    }

    /// Iterates over the primitives of each part that a mesh particle's `submesh` can choose.
    pub fn submeshes(&self) -> impl Iterator<Item = &[Primitive]> {
        self.primitives.chunk_by(|one, next| self.has_submesh_for_each_node && one.node == next.node)
    }

    /// Whether the node has the same matrix in every clip and at every time.
    pub fn is_node_static(&self, node: usize) -> bool {
        !self.moving_nodes[node]
    }

    /// Whether the primitive has the same shape and place in every clip and at every time. It may still have a skin or
    /// morph targets, which [`Self::posed_vertices`] applies.
    pub fn is_static(&self, primitive: &Primitive) -> bool {
        let is_placed_statically = match primitive.skin {
            Some(skin) => self.skins[skin].joints.iter().all(|joint| self.is_node_static(joint.node)),
            None => self.is_node_static(primitive.node),
        };
        is_placed_statically && (primitive.geometry.morph_targets.is_empty() || !self.morphing_nodes[primitive.node])
    }

    /// Counts the triangles that are drawn, so those of a shared geometry count once for each instance.
    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.geometry.indices.len() / 3).sum()
    }
}
