//! The `surface` and `collide` workloads: generates a skinned character as a glTF file, and times the building of
//! colliders.

use std::{f32::consts::TAU, time::Instant};

use glam::{Mat4, Quat, Vec3, vec3};
use serde_json::{Value, json};

use super::{
    level::{FLOAT, GltfBuffer, UNSIGNED_INT},
    metrics::{milliseconds, rounded},
};
use crate::{effect::diagnostic::Result, engine::sim::bodies::BodyCache, session::Session, stage::props_model};

pub(super) const CHARACTER_FILE: &str = "character.gltf";
pub(super) const CLIP: &str = "sway";
const VERTICES: f64 = 50_000.0;
const JOINTS: u16 = 64;
const HEIGHT: f32 = 8.0;
const UNSIGNED_SHORT: u32 = 5123;

/// Generates the files of a tube whose chain of bones sways. `scale` multiplies its vertices.
pub(super) fn character_files(scale: f64) -> Vec<(String, Vec<u8>)> {
    let side = ((VERTICES * scale).sqrt().ceil() as u32).max(3);
    let bone_length = HEIGHT / f32::from(JOINTS);
    let share = |step: u32| step as f32 / (side - 1) as f32;
    let positions = Vec::from_iter((0..side * side).map(|index| {
        let (sin, cos) = (share(index % side) * TAU).sin_cos();
        vec3(sin, share(index / side) * HEIGHT, cos)
    }));
    let normals = Vec::from_iter(positions.iter().map(|position| position.with_y(0.0)));
    let joints_around =
        |position: &Vec3| [0, 1, 2, 3].map(|next| ((position.y / bone_length) as u16 + next).min(JOINTS - 1));
    let joints = Vec::from_iter(positions.iter().map(joints_around));
    let corners = (0..side * (side - 1)).filter(|corner| corner % side < side - 1);
    let indices = Vec::from_iter(corners.flat_map(|corner| [0, 1, side, 1, side + 1, side].map(|step| corner + step)));
    let unbind = |joint| Mat4::from_translation(Vec3::NEG_Y * bone_length * f32::from(joint + 1));

    let mut buffer = GltfBuffer::default();
    let floats = |kind: &str| json!({ "componentType": FLOAT, "type": kind });
    let bounded = json!({ "componentType": FLOAT, "type": "VEC3", "min": [-1, 0, -1], "max": [1, HEIGHT, 1] });
    let attributes = json!({
        "POSITION": buffer.add(&positions, bounded),
        "NORMAL": buffer.add(&normals, floats("VEC3")),
        "JOINTS_0": buffer.add(&joints, json!({ "componentType": UNSIGNED_SHORT, "type": "VEC4" })),
        "WEIGHTS_0": buffer.add(&vec![[0.4_f32, 0.3, 0.2, 0.1]; positions.len()], floats("VEC4")),
    });
    let indices = buffer.add(&indices, json!({ "componentType": UNSIGNED_INT, "type": "SCALAR" }));
    let inverse_binds = buffer.add(&Vec::from_iter((0..JOINTS).map(unbind)), floats("MAT4"));
    let times =
        buffer.add(&[0.0_f32, 1.0, 2.0], json!({ "componentType": FLOAT, "type": "SCALAR", "min": [0], "max": [2] }));
    let bends = buffer.add(&[-0.02, 0.02, -0.02].map(Quat::from_rotation_z), floats("VEC4"));
    let mut bones = Vec::from_iter((0..JOINTS).map(|_| json!({ "translation": [0, bone_length, 0] })));
    (1..bones.len()).for_each(|child| bones[child - 1]["children"] = json!([child]));
    let channel = |node| json!({ "sampler": 0, "target": { "node": node, "path": "rotation" } });
    let channels = Value::from_iter((0..JOINTS).map(channel));
    let gltf = json!({
        "scenes": [{ "nodes": [0, JOINTS] }],
        "nodes": Value::from_iter(bones.into_iter().chain([json!({ "mesh": 0, "skin": 0 })])),
        "meshes": [{ "primitives": [{ "attributes": attributes, "indices": indices }] }],
        "skins": [{ "joints": Vec::from_iter(0..JOINTS), "inverseBindMatrices": inverse_binds }],
        "animations": [{ "name": CLIP, "samplers": [{ "input": times, "output": bends }], "channels": channels }],
    });
    buffer.into_files(CHARACTER_FILE, gltf).into()
}

/// Returns the extra JSON fields of `surface`, given those that every workload has.
pub(super) fn report_surface(session: &Session, common: &Value) -> Value {
    let character = &session.compiled_scene().models[0].model;
    let vertices: usize = character.primitives.iter().map(|primitive| primitive.geometry.vertices.len()).sum();
    json!({ "vertices": vertices, "surface_ms": common["gpu_sim_ms"] })
}

/// Builds and uploads the level's colliders anew, and returns the extra JSON fields of `collide`.
pub(super) fn measure_colliders(session: &Session, common: &Value) -> Result<Value> {
    let (gpu, compiled) = (session.gpu(), session.compiled_scene());
    let start = Instant::now();
    let bodies = BodyCache::new(gpu).prepare(compiled, props_model)?;
    gpu.wait(Some(gpu.submit([])))?;
    let field_ms = rounded(milliseconds(start.elapsed()), 1);
    let texture = bodies.colliders.as_ref().expect("the workload's effect collides").view.texture();
    Ok(json!({
        "triangles": compiled.models[0].model.triangle_count(),
        "field_ms": field_ms,
        "field_bytes": u64::from(texture.width()) * u64::from(texture.height()) * 16,
        "collide_ms": common["gpu_sim_ms"],
    }))
}
