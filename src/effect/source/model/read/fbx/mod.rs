//! Reads binary and text FBX files through ufbx, which converts them to metres and to +Y up.

mod animation;
mod geometry;
mod material;

use std::{collections::BTreeMap, sync::Arc};

use glam::{Affine3A, DVec3, DVec4, Quat, Vec3, Vec4};

use super::{
    Draft, Extent, ModelDetail, ModelFile,
    textures::{MapKind, UvMapping},
};
use crate::effect::{
    diagnostic::Result,
    source::{Joint, LightKind, ModelNode, ModelParts, Primitive, PunctualLight, Skin, Transform, limits},
};

/// The memory that ufbx may take for its work, and again for its result.
const MAX_MEMORY_BYTES: usize = 4 << 30;

pub(super) fn read(file: &ModelFile<'_>, bytes: &[u8], extent: Extent) -> Result<Draft> {
    let reads_clips = file.detail == ModelDetail::Everything && extent == Extent::Whole;
    let scene = load(file, bytes, reads_clips)?;
    file.check(limits::MODEL_NODES, scene.nodes.len())?;
    let mut draft = Draft::default();
    // ufbx sorts the nodes by their depth, so a node's index in the model is its `typed_id`.
    for (index, node) in scene.nodes.iter().enumerate() {
        let parent = node.parent.as_ref().map(|parent| index_of(parent)).filter(|parent| *parent < index);
        let ufbx::Transform { translation, rotation, scale } = node.local_transform;
        let rest = Transform { position: vec3(translation), rotation: quat(rotation), scale: vec3(scale) };
        let channels = node.mesh.iter().flat_map(|mesh| geometry::blend_channels(mesh));
        let rest_morph_weights = channels.map(|channel| channel.weight as f32).collect();
        draft.parts.nodes.push(ModelNode { rest_morph_weights, ..ModelNode::new(&*node.element.name, parent, rest) });
    }
    read_meshes(file, &scene, &mut draft, extent)?;
    if reads_clips {
        scene.nodes.iter().filter(|node| node.visible).for_each(|node| add_light(node, &mut draft.parts));
        draft.parts.clips = animation::read_clips(file, &scene)?;
    }
    Ok(draft)
}

fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: MAX_MEMORY_BYTES, ..Default::default() }
}

fn load(file: &ModelFile<'_>, bytes: &[u8], reads_clips: bool) -> Result<ufbx::SceneRoot> {
    let options = || ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        ..Default::default()
    };
    let load = |options| {
        ufbx::load_memory(bytes, options)
            .map_err(|error| file.error(format_args!("the FBX file is damaged ({})", error.description)))
    };
    // Either way of converting the units gives the same picture. The aim is that bones end up with a scale of 1, so
    // that a player which is attached to one keeps its size. Blender writes the units into its objects' scales.
    let exporter = load(ufbx::LoadOpts { ignore_all_content: true, ..options() })?.metadata.exporter;
    let space_conversion = match exporter {
        ufbx::Exporter::BlenderBinary => ufbx::SpaceConversion::AdjustTransforms,
        _ => ufbx::SpaceConversion::ModifyGeometry,
    };
    load(ufbx::LoadOpts {
        space_conversion,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        ignore_animation: !reads_clips,
        ..options()
    })
}

fn index_of(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

fn vec3(vector: ufbx::Vec3) -> Vec3 {
    DVec3::new(vector.x, vector.y, vector.z).as_vec3()
}

fn vec4(vector: ufbx::Vec4) -> Vec4 {
    DVec4::new(vector.x, vector.y, vector.z, vector.w).as_vec4()
}

fn quat(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> Quat {
    Quat::from_vec4(vec4(ufbx::Vec4 { x, y, z, w }).normalize_or(Vec4::W))
}

fn affine(m: &ufbx::Matrix) -> Affine3A {
    let columns = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    Affine3A::from_cols_array(&columns.map(|number| number as f32))
}

/// Adds a primitive for each material of each visible mesh.
fn read_meshes(file: &ModelFile<'_>, scene: &ufbx::Scene, draft: &mut Draft, extent: Extent) -> Result<()> {
    let shown = || scene.nodes.iter().filter(|node| node.visible).filter_map(|node| Some((node, node.mesh.as_ref()?)));
    for (_, mesh) in shown() {
        let morph_targets = geometry::blend_channels(mesh).count();
        draft.tally.add(file, mesh.num_triangles, mesh.num_vertices, morph_targets)?;
        file.check(limits::MORPH_TARGETS, morph_targets)?;
        file.check(limits::JOINTS, geometry::skin_of(mesh).map_or(0, |skin| skin.clusters.len()))?;
    }
    let (mut materials, mut geometries) = (BTreeMap::new(), BTreeMap::new());
    for (node, mesh) in shown() {
        let skin = geometry::skin_of(mesh).map(|skin| {
            draft.parts.skins.push(read_skin(skin, node));
            draft.parts.skins.len() - 1
        });
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let source = node.materials.get(part.index as usize).map(|material| &**material);
            let material = *materials
                .entry(source.map(|material| material.element.typed_id))
                .or_insert_with(|| material::add_material(source, mesh, draft));
            if extent == Extent::Outline {
                continue;
            }
            let mappings = match file.detail {
                ModelDetail::Shape => UvMapping::UNCHANGED,
                _ => UvMapping::for_maps(&draft.textures.maps[material]),
            };
            // Engines take the vertex colours of a textured FBX for masks, and do not multiply them in.
            let is_textured = draft.textures.maps[material].iter().any(|map| map.kind == MapKind::BaseColor);
            let uses_colors = file.detail == ModelDetail::Shape || !is_textured;
            let geometry = geometries
                .entry((mesh.element.typed_id, part.index, material))
                .or_insert_with(|| Arc::new(geometry::read_part(mesh, part, mappings, uses_colors)));
            if !geometry.indices.is_empty() {
                let geometry = Arc::clone(geometry);
                draft.parts.primitives.push(Primitive { node: index_of(node), geometry, material, skin });
            }
        }
    }
    Ok(())
}

/// Reads the skin of the mesh at `node`. Its last joint is that node, for the vertices that no bone pulls on.
fn read_skin(skin: &ufbx::SkinDeformer, node: &ufbx::Node) -> Skin {
    let unbound = Joint { node: index_of(node), inverse_bind_matrix: Affine3A::IDENTITY };
    let joints = skin.clusters.iter().map(|cluster| match &cluster.bone_node {
        Some(bone) => Joint { node: index_of(bone), inverse_bind_matrix: affine(&cluster.geometry_to_bone) },
        None => unbound,
    });
    Skin { joints: joints.chain([unbound]).collect() }
}

/// Adds the light of a node, if it has one, at a child node whose −Z points the way that the light shines.
fn add_light(node: &ufbx::Node, parts: &mut ModelParts) {
    let Some(light) = node.light.as_ref().filter(|light| light.cast_light) else { return };
    // FBX gives the whole angle of a cone, in degrees.
    let from_axis = |degrees: f64| (degrees.clamp(0.0, 180.0) / 2.0).to_radians() as f32;
    let kind = match light.type_ {
        ufbx::LightType::Directional => LightKind::Directional,
        ufbx::LightType::Spot => {
            LightKind::Spot { inner_angle: from_axis(light.inner_angle), outer_angle: from_axis(light.outer_angle) }
        }
        _ => LightKind::Point,
    };
    let rotation = Quat::from_rotation_arc(Vec3::NEG_Z, vec3(light.local_direction).normalize_or(Vec3::NEG_Y));
    let (color, intensity) = (vec3(light.color), light.intensity as f32);
    parts.lights.push(PunctualLight { node: parts.nodes.len(), kind, color, intensity, range: None });
    parts.nodes.push(ModelNode::new("", Some(index_of(node)), Transform { rotation, ..Transform::IDENTITY }));
}
