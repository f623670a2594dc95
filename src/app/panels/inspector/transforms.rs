//! Shows matrices, quaternions and bounds in the terms that an artist uses.

use egui::Ui;
use glam::{EulerRot, Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::{
    app::widgets::{labelled, numbers},
    edit::json,
};

fn vec3(values: &[f64]) -> Option<Vec3> {
    Some(glam::DVec3::from_array(values.try_into().ok()?).as_vec3())
}

fn vector_ui(ui: &mut Ui, vector: Vec3) -> Option<Vec3> {
    let mut values = vector.to_array().map(|value| (f64::from(value) * 1e3).round() / 1e3 + 0.0);
    numbers::vector_ui(ui, &mut values, &numbers::AXES).then(|| vec3(&values))?
}

/// Edits a rotation as Euler angles in degrees, and returns it if it has changed.
fn euler_ui(ui: &mut Ui, rotation: Quat) -> Option<Quat> {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    let mut degrees = [x, y, z].map(|angle| f64::from(angle.to_degrees() * 10.0).round() / 10.0 + 0.0);
    let is_changed =
        numbers::fields_ui(ui, &mut degrees, &["Degrees about x", "Degrees about y", "Degrees about z"], 1.0);
    let [x, y, z] = degrees.map(|angle| angle.to_radians() as f32);
    is_changed.then(|| Quat::from_euler(EulerRot::YXZ, y, x, z))
}

pub fn rotation_ui(ui: &mut Ui, components: &[f64]) -> Option<Value> {
    let rotation = glam::DQuat::from_array(components.try_into().ok()?).as_quat().normalize();
    euler_ui(ui, rotation).map(|rotation| json::numbers(rotation.to_array()))
}

pub fn matrix_ui(ui: &mut Ui, value: &mut Value) {
    let Ok(columns) = floats(value).try_into() else { return };
    let (scale, rotation, position) = glam::DMat4::from_cols_array(&columns).as_mat4().to_scale_rotation_translation();
    let (moved, label) = labelled(ui, "Position", |ui| vector_ui(ui, position));
    label.on_hover_text("Its centre, in the world.");
    let (rotated, label) = labelled(ui, "Rotation", |ui| euler_ui(ui, rotation));
    label.on_hover_text("Degrees about x, y and z.");
    let (scaled, label) = labelled(ui, "Reach", |ui| vector_ui(ui, scale));
    label.on_hover_text("From its centre to its edge, along each of its axes.");
    if moved.is_some() || rotated.is_some() || scaled.is_some() {
        let scale = scaled.map_or(scale, |scale| scale.abs().max(Vec3::splat(0.01)).copysign(scale));
        let matrix =
            Mat4::from_scale_rotation_translation(scale, rotated.unwrap_or(rotation), moved.unwrap_or(position));
        *value = json::numbers(matrix.to_cols_array());
    }
}

/// Converts bounds to another `kind` that encloses them. Returns `None` if `old` does not describe bounds.
pub fn converted_bounds(old: &Value, kind: &str) -> Option<Value> {
    let vector = |key: &str| vec3(&floats(&old[key]));
    if kind == "aabb" {
        let (center, radius) = (vector("center")?, old["radius"].as_f64()? as f32);
        let [min, max] = [center - radius, center + radius].map(|corner| json::numbers(corner.to_array()));
        return Some(json!({ "kind": kind, "min": min, "max": max }));
    }
    let (min, max) = (vector("min")?, vector("max")?);
    let radius = json::number(f64::from((min.distance(max) * 50.0).ceil().max(1.0)) / 100.0);
    Some(json!({ "kind": kind, "center": json::numbers(min.midpoint(max).to_array()), "radius": radius }))
}

pub fn floats(value: &Value) -> Vec<f64> {
    value.as_array().into_iter().flatten().filter_map(Value::as_f64).collect()
}
