//! Reads the node tree of a glTF's scene, with its lights and the places at which it shows meshes.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index, extensions::scene::khr_lights_punctual::Type as LightType, validation::Checked};

use super::{Document, accessor::ANY_TYPE, item};
use crate::effect::{
    diagnostic::Result,
    source::{LightKind, ModelDetail, ModelFile, ModelNode, ModelParts, PunctualLight, Transform, limits},
};

/// A mesh at a node of the model.
pub struct MeshInstance {
    pub node: usize,
    pub mesh: Index<json::Mesh>,
    pub skin: Option<Index<json::Skin>>,
}

/// What the other parts of the reader need to know of the nodes.
pub struct NodeTree {
    /// For each node of the file, its index in the model.
    model_indices: Vec<Option<usize>>,
    /// The meshes of the scene, in depth-first order.
    pub instances: Vec<MeshInstance>,
}

impl NodeTree {
    pub fn index_of(&self, file: &ModelFile<'_>, node: Index<json::Node>) -> Result<usize> {
        let index = self.model_indices.get(node.value()).copied().flatten();
        index.ok_or_else(|| file.error(format_args!("it names node {node}, which is not there or is its own ancestor")))
    }
}

fn unit_quaternion(numbers: [f32; 4]) -> Quat {
    Quat::from_vec4(Vec4::from(numbers).normalize_or(Vec4::W))
}

fn read_node(node: &json::Node, parent: Option<usize>) -> ModelNode {
    let name = node.name.clone().unwrap_or_default();
    let Some(matrix) = node.matrix else {
        let rest = Transform {
            position: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node.rotation.map_or(Quat::IDENTITY, |rotation| unit_quaternion(rotation.0)),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        };
        return ModelNode::new(name, parent, rest);
    };
    let rest_matrix = Affine3A::from_mat4(Mat4::from_cols_array(&matrix));
    let (scale, rotation, position) = rest_matrix.to_scale_rotation_translation();
    let rest = Transform { position, rotation: unit_quaternion(rotation.into()), scale };
    ModelNode { rest_matrix, ..ModelNode::new(name, parent, rest) }
}

impl Document<'_> {
    /// Adds the nodes and the lights. The nodes of the file's scene come first. The others show nothing, but may be
    /// joints. A node that is reached twice, as in a cycle, keeps its first place.
    pub(super) fn read_nodes(&self, parts: &mut ModelParts) -> Result<NodeTree> {
        let (file, root) = (self.file, self.root);
        file.check(limits::MODEL_NODES, root.nodes.len())?;
        let mut is_child = vec![false; root.nodes.len()];
        for child in root.nodes.iter().filter_map(|node| node.children.as_ref()).flatten() {
            item(file, &root.nodes, *child, "node")?;
            is_child[child.value()] = true;
        }
        let all_roots = (0..root.nodes.len()).filter(|node| !is_child[*node]).map(|node| Index::new(node as u32));
        let scene =
            root.scene.map(|scene| item(file, &root.scenes, scene, "scene")).transpose()?.or(root.scenes.first());
        let shown_roots = scene.into_iter().flat_map(|scene| &scene.nodes).map(|node| (*node, true));

        let mut tree = NodeTree { model_indices: vec![None; root.nodes.len()], instances: Vec::new() };
        for (top, is_shown) in shown_roots.chain(all_roots.map(|node| (node, scene.is_none()))) {
            let mut pending = vec![(top, None)];
            while let Some((source, parent)) = pending.pop() {
                let node = item(file, &root.nodes, source, "node")?;
                if tree.model_indices[source.value()].is_some() {
                    continue;
                }
                let index = parts.nodes.len();
                tree.model_indices[source.value()] = Some(index);
                parts.nodes.push(read_node(node, parent));
                if is_shown {
                    self.add_mesh(node, index, parts, &mut tree)?;
                    parts.lights.extend(self.read_light(node, index).transpose()?);
                }
                pending.extend(node.children.iter().flatten().rev().map(|child| (*child, Some(index))));
            }
        }
        // A file that is only a library of meshes shows each at the origin.
        if scene.is_none() && tree.instances.is_empty() {
            for (index, mesh) in root.meshes.iter().enumerate() {
                let node =
                    json::Node { mesh: Some(Index::new(index as u32)), name: mesh.name.clone(), ..Default::default() };
                parts.nodes.push(read_node(&node, None));
                self.add_mesh(&node, parts.nodes.len() - 1, parts, &mut tree)?;
            }
        }
        Ok(tree)
    }

    /// Records the mesh of a node, which has `index` in the model. Each copy that `EXT_mesh_gpu_instancing` asks for
    /// gets a child node.
    fn add_mesh(&self, node: &json::Node, index: usize, parts: &mut ModelParts, tree: &mut NodeTree) -> Result<()> {
        let Some(mesh) = node.mesh else { return Ok(()) };
        let source = item(self.file, &self.root.meshes, mesh, "mesh")?;
        let target_count =
            source.primitives.iter().filter_map(|primitive| primitive.targets.as_ref()).map(Vec::len).max();
        self.file.check(limits::MORPH_TARGETS, target_count.unwrap_or(0))?;
        let mut weights = node.weights.clone().or_else(|| source.weights.clone()).unwrap_or_default();
        weights.resize(target_count.unwrap_or(0), 0.0);

        let extension =
            node.extensions.as_ref().and_then(|extensions| extensions.others.get("EXT_mesh_gpu_instancing"));
        let open = |name: &str, width| {
            let accessor = extension.and_then(|extension| extension["attributes"][name].as_u64());
            accessor.map(|accessor| self.accessor(Index::new(accessor as u32), &[width], ANY_TYPE)).transpose()
        };
        let (positions, rotations, scales) = (open("TRANSLATION", 3)?, open("ROTATION", 4)?, open("SCALE", 3)?);
        let Some(copies) = [&positions, &rotations, &scales].into_iter().flatten().map(|values| values.count).min()
        else {
            parts.nodes[index].rest_morph_weights = weights;
            tree.instances.push(MeshInstance { node: index, mesh, skin: node.skin });
            return Ok(());
        };
        self.file.check(limits::MODEL_NODES, parts.nodes.len().saturating_add(copies))?;
        for copy in 0..copies {
            let rest = Transform {
                position: positions.as_ref().map_or(Vec3::ZERO, |positions| positions.floats(copy).into()),
                rotation: rotations
                    .as_ref()
                    .map_or(Quat::IDENTITY, |rotations| unit_quaternion(rotations.floats(copy))),
                scale: scales.as_ref().map_or(Vec3::ONE, |scales| scales.floats(copy).into()),
            };
            tree.instances.push(MeshInstance { node: parts.nodes.len(), mesh, skin: node.skin });
            parts
                .nodes
                .push(ModelNode { rest_morph_weights: weights.clone(), ..ModelNode::new("", Some(index), rest) });
        }
        Ok(())
    }

    fn read_light(&self, node: &json::Node, index: usize) -> Option<Result<PunctualLight>> {
        let named = node.extensions.as_ref().filter(|_| self.file.detail == ModelDetail::Everything)?;
        let lights = &self.root.extensions.as_ref()?.khr_lights_punctual.as_ref()?.lights;
        let light = lights.get(named.khr_lights_punctual.as_ref()?.light.value())?;
        let kind = match light.type_ {
            Checked::Valid(LightType::Directional) => LightKind::Directional,
            Checked::Valid(LightType::Point) => LightKind::Point,
            Checked::Valid(LightType::Spot) => LightKind::Spot {
                inner_angle: light.spot.as_ref().map_or(0.0, |spot| spot.inner_cone_angle),
                outer_angle: light.spot.as_ref().map_or(std::f32::consts::FRAC_PI_4, |spot| spot.outer_cone_angle),
            },
            Checked::Invalid => {
                return Some(Err(self.file.error("a light's type is not `directional`, `point` or `spot`")));
            }
        };
        let range = light.range.filter(|range| *range > 0.0);
        Some(Ok(PunctualLight { node: index, kind, color: light.color.into(), intensity: light.intensity, range }))
    }
}
