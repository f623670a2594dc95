//! Reads glTF 2.0 and GLB files. The document is not validated as a whole: each index is checked where it is followed,
//! so that a fault or an extension in a part that is not used does no harm.

mod accessor;
mod animation;
mod buffers;
mod geometry;
mod material;
mod nodes;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{Affine3A, Mat4};
use gltf::json::{self, Index, Root};
use rayon::prelude::*;
use serde_json::Value;

use self::{accessor::ANY_TYPE, buffers::Buffers, nodes::NodeTree};
use super::{Draft, Extent, ModelDetail, ModelFile, textures::UvMapping};
use crate::effect::{
    diagnostic::{Diagnostic, Result},
    source::{Joint, Primitive, Skin, limits},
};

/// A parsed glTF with its binary data.
struct Document<'a> {
    file: &'a ModelFile<'a>,
    root: &'a Root,
    buffers: Buffers<'a>,
    /// Whether the file declares `KHR_mesh_quantization`, which allows integers for every attribute.
    is_quantized: bool,
}

pub(super) fn read(file: &ModelFile<'_>, bytes: &[u8], extent: Extent) -> Result<Draft> {
    if bytes.starts_with(b"glTF\x01") {
        return Err(version_1_error(file));
    }
    let (text, binary) =
        split_glb(bytes).ok_or_else(|| file.error("it is cut short").with_hint("copy or export it again"))?;
    let root = parse(file, text)?;
    let is_quantized =
        root.extensions_used.iter().chain(&root.extensions_required).any(|name| name == "KHR_mesh_quantization");
    let document = Document { file, root: &root, buffers: Buffers::load(file, &root, binary)?, is_quantized };
    let mut draft = Draft::default();
    let tree = document.read_nodes(&mut draft.parts)?;
    document.read_meshes(&tree, &mut draft, extent)?;
    if file.detail == ModelDetail::Everything && extent == Extent::Whole {
        draft.parts.clips = document.read_clips(&tree, &draft.parts.nodes)?;
    }
    Ok(draft)
}

fn version_1_error(file: &ModelFile<'_>) -> Diagnostic {
    file.error("it is glTF 1.0, and only glTF 2.0 is read")
        .with_hint("export it again as glTF 2.0, or convert it with `gltf-pipeline -i old.gltf -o new.glb`")
}

/// Returns the JSON of a glTF, and its binary chunk, which is empty unless it is a GLB. Returns `None` if a chunk is cut
/// short.
pub fn split_glb(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    if !bytes.starts_with(b"glTF") {
        return Some((bytes, &[]));
    }
    // A chunk consists of its length, its type and its data.
    let chunk_at = |start: usize| {
        let length = u32::from_le_bytes(*bytes.get(start..)?.first_chunk()?);
        bytes.get(start + 8..)?.get(..length as usize)
    };
    let text = chunk_at(12)?;
    let end = 20 + text.len();
    Some((text, if end + 8 <= bytes.len() { chunk_at(end)? } else { &[] }))
}

fn parse(file: &ModelFile<'_>, text: &[u8]) -> Result<Root> {
    let mut json: Value = serde_json::from_slice(text).map_err(|error| file.error(error))?;
    let version = &json["asset"]["version"];
    if version.as_str().is_some_and(|version| version.starts_with('1')) || *version == 1.0 || json["meshes"].is_object()
    {
        return Err(version_1_error(file));
    }
    if needs_draco(&json) {
        let message = format!("Draco compression, which `{}` uses, cannot be read", file.name.name).into();
        let hint = "export it again with compression off, or with meshopt compression; \
            `gltf-transform copy in.glb out.glb` removes Draco";
        return Err(Diagnostic { message, ..file.error("") }.with_hint(hint));
    }
    // The `gltf` crate refuses two things that the format allows: a scene without nodes, and a channel that animates
    // something other than a node.
    for scene in objects_in(&mut json, "scenes") {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for animation in objects_in(&mut json, "animations") {
        if let Some(Value::Array(channels)) = animation.get_mut("channels") {
            channels.retain(|channel| !channel["target"]["node"].is_null());
        }
    }
    serde_json::from_value(json).map_err(|error| file.error(error))
}

/// Whether a file uses Draco, and has no plain copy of its meshes for readers that cannot decompress it.
fn needs_draco(json: &Value) -> bool {
    let items = |key: &str| json[key].as_array().into_iter().flatten();
    let lists_draco = |key| items(key).any(|name| name == "KHR_draco_mesh_compression");
    let has_no_data = |accessor: &Value| accessor["bufferView"].is_null() && accessor["sparse"].is_null();
    lists_draco("extensionsRequired") || lists_draco("extensionsUsed") && items("accessors").any(has_no_data)
}

fn objects_in<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut serde_json::Map<String, Value>> {
    json.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

/// Follows an index into one of the document's lists. `noun` is what the list holds.
fn item<'a, T>(file: &ModelFile<'_>, items: &'a [T], index: Index<T>, noun: &str) -> Result<&'a T> {
    items.get(index.value()).ok_or_else(|| file.error(format_args!("it names {noun} {index}, which is not there")))
}

impl Document<'_> {
    /// Adds a primitive for each part of each mesh that the scene shows, with the materials and skins that they use.
    fn read_meshes(&self, tree: &NodeTree, draft: &mut Draft, extent: Extent) -> Result<()> {
        let mut used_meshes = BTreeSet::new();
        for instance in &tree.instances {
            for primitive in &item(self.file, &self.root.meshes, instance.mesh, "mesh")?.primitives {
                self.count_primitive(primitive, &mut draft.tally)?;
            }
            if let Some(skin) = instance.skin.and_then(|skin| self.root.get(skin)) {
                self.file.check(limits::JOINTS, skin.joints.len())?;
            }
            used_meshes.insert(instance.mesh.value());
        }

        let mut materials = BTreeMap::new();
        for primitive in used_meshes.iter().flat_map(|mesh| &self.root.meshes[*mesh].primitives) {
            if let std::collections::btree_map::Entry::Vacant(entry) = materials.entry(primitive.material) {
                entry.insert(self.add_material(primitive.material, draft)?);
            }
        }
        if extent == Extent::Outline {
            return Ok(());
        }
        let read_part = |primitive: &json::mesh::Primitive| {
            // A material file of ours expects the UVs as the artist laid them out, but quantized ones mean nothing
            // without their transform.
            let keeps_uvs = self.file.detail == ModelDetail::Shape && !self.is_quantized;
            let maps = &draft.textures.maps[materials[&primitive.material]];
            let mappings = if keeps_uvs { UvMapping::UNCHANGED } else { UvMapping::for_maps(maps) };
            Ok(self.read_geometry(primitive, mappings)?.map(Arc::new))
        };
        let read_mesh = |mesh: usize| {
            let parts: Vec<Result<_>> = self.root.meshes[mesh].primitives.par_iter().map(read_part).collect();
            (mesh, parts)
        };
        let geometries: BTreeMap<_, _> = used_meshes.into_par_iter().map(read_mesh).collect();

        let mut skins = BTreeMap::new();
        for instance in &tree.instances {
            let mesh = instance.mesh.value();
            for (primitive, geometry) in self.root.meshes[mesh].primitives.iter().zip(&geometries[&mesh]) {
                let Some(geometry) = geometry.clone()? else { continue };
                let skin = instance.skin.filter(|_| !geometry.skin_weights.is_empty());
                if let Some(skin) = skin.filter(|skin| !skins.contains_key(skin)) {
                    skins.insert(skin, draft.parts.skins.len());
                    draft.parts.skins.push(self.read_skin(skin, tree)?);
                }
                let (material, skin) = (materials[&primitive.material], skin.map(|skin| skins[&skin]));
                draft.parts.primitives.push(Primitive { node: instance.node, geometry, material, skin });
            }
        }
        Ok(())
    }

    fn read_skin(&self, index: Index<json::Skin>, tree: &NodeTree) -> Result<Skin> {
        let skin = item(self.file, &self.root.skins, index, "skin")?;
        let matrices = skin.inverse_bind_matrices.map(|index| self.accessor(index, &[16], ANY_TYPE)).transpose()?;
        if matrices.as_ref().is_some_and(|matrices| matrices.count < skin.joints.len()) {
            return Err(self.file.error(format_args!("skin {index} has more joints than bind matrices")));
        }
        let joints = skin.joints.iter().enumerate().map(|(joint, node)| {
            let matrix = matrices.as_ref().map(|matrices| Mat4::from_cols_array(&matrices.floats(joint)));
            let inverse_bind_matrix = matrix.map_or(Affine3A::IDENTITY, Affine3A::from_mat4);
            Ok(Joint { node: tree.index_of(self.file, *node)?, inverse_bind_matrix })
        });
        Ok(Skin { joints: joints.collect::<Result<_>>()? })
    }
}
