//! Force fields against their closed forms, and the files of vector fields.

use crate::effect::diagnostic::{Code, Severity};
use glam::{Affine3A, Mat4, Quat, UVec3, Vec3, Vec4Swizzles, vec3};
use serde_json::{Value, json};

use super::kit::*;

fn probe(fields: Value, space: &str) -> Fixture {
    let spawn = "p.position = vec3(a, b, c) * 4.0 - 2.0; p.mesh_scale = vfx_force_field_acceleration(p.position);";
    Fixture::new(
        &module("#import forgeax_vfx::data::force_fields", spawn, ""),
        merged(burst(400), json!({ "forceFields": fields, "space": space })),
    )
}

/// A field that is linear in each axis, so that blending its nodes gives it exactly.
fn wind(point: Vec3) -> Vec3 {
    vec3(point.y * point.z, 1.0 + point.x, -2.0 * point.z)
}

fn nodes(size: UVec3) -> Vec<Vec3> {
    let node = |index: u32| UVec3::new(index % size.x, index / size.x % size.y, index / size.x / size.y);
    (0..size.element_product()).map(|index| wind(node(index).as_vec3() / (size - 1).as_vec3() * 2.0 - 1.0)).collect()
}

fn fga(size: UVec3) -> String {
    let rows = nodes(size).into_iter().map(|vector| format!("{},{},{},\r\n", vector.x, vector.y, vector.z));
    format!("{:?},{},{},\r\n-9,-9,-9,\r\n9,9,9,\r\n{}", size.x as f32, size.y, size.z, rows.collect::<String>())
}

fn vf(size: UVec3) -> Vec<u8> {
    let sides = size.to_array().map(|side| (side as u16).to_le_bytes());
    [b"VF_V", sides.as_flattened(), bytemuck::cast_slice(&nodes(size))].concat()
}

fn vector_field(file: &str) -> Value {
    json!([{ "kind": "vector", "transform": Mat4::IDENTITY, "strength": 1, "attenuation": 0, "texture": file, "sampling": "trilinear" }])
}

#[test]
fn fields_add_up_as_the_format_says_in_any_frame() {
    let transform_of =
        |scale, turn, position| Mat4::from_scale_rotation_translation(scale, Quat::from_rotation_z(turn), position);
    let fields = [
        ("sphere", transform_of(vec3(3.0, 2.0, 2.5), 0.4, Vec3::X), 8.0, 2.0, ""),
        ("box", transform_of(vec3(1.0, 2.0, 3.0), -1.0, Vec3::NEG_Y), -3.0, 0.0, ""),
        ("vector", transform_of(vec3(2.0, 3.0, 2.0), 2.0, Vec3::Z), 1.5, 0.5, "wind.fga"),
        ("vector", transform_of(Vec3::splat(2.5), 0.0, Vec3::ZERO), 2.0, 1.0, "wind.vf"),
    ];
    let declared = fields.map(|(kind, transform, strength, attenuation, file)| {
        let grid = if file.is_empty() { json!({}) } else { json!({ "texture": file, "sampling": "trilinear" }) };
        merged(json!({ "kind": kind, "transform": transform, "strength": strength, "attenuation": attenuation }), grid)
    });
    let (scale, rotation, position) = (vec3(1.5, 0.5, 1.0), Quat::from_rotation_y(0.7), vec3(0.3, 0.2, 0.1));
    for (space, matrix) in
        [("world", Affine3A::IDENTITY), ("local", Affine3A::from_scale_rotation_translation(scale, rotation, position))]
    {
        let fixture = probe(json!(declared), space)
            .players([json!({ "position": position, "rotation": rotation, "scale": scale })])
            .file("wind.fga", fga(UVec3::new(3, 4, 5)))
            .file("wind.vf", vf(UVec3::new(70, 2, 3)));
        assert_eq!(
            fixture.compile().warnings().map(|note| (note.code, note.severity)).collect::<Vec<_>>(),
            [(Code::FieldResampled, Severity::Note)]
        );
        for (point, got) in fixture.field(1, "position").iter().zip(fixture.field(1, "mesh_scale")) {
            let world = matrix.transform_point3(point.xyz());
            let each = fields.map(|(kind, transform, strength, attenuation, _)| {
                let local = transform.inverse().transform_point3(world);
                let reach = if kind == "sphere" { local.length() } else { local.abs().max_element() };
                let push = if kind == "vector" {
                    transform.transform_vector3(wind(local))
                } else {
                    (transform.w_axis.xyz() - world).normalize()
                };
                if reach > 1.0 { Vec3::ZERO } else { push * strength * (1.0 - reach).powf(attenuation) }
            });
            assert_close(got.xyz(), matrix.inverse().transform_vector3(each.iter().sum()), 2e-3);
        }
    }
}

#[test]
fn nearest_sampling_takes_one_node() {
    let mut field = vector_field("wind.vf");
    field[0]["sampling"] = json!("nearest");
    let fixture = probe(field, "world").file("wind.vf", vf(UVec3::splat(3)));
    for (point, got) in fixture.field(1, "position").iter().zip(fixture.field(1, "mesh_scale")) {
        assert_close(
            got.xyz(),
            if point.abs().max_element() <= 1.0 { wind(point.xyz().round()) } else { Vec3::ZERO },
            1e-6,
        );
    }
}

#[test]
fn a_bad_field_file_says_what_is_wrong_with_it() {
    let good = vf(UVec3::splat(2));
    let cases = [
        ("a.vf", [b"VF_F", &good[4..]].concat(), "scalars"),
        ("a.vf", good[..50].to_vec(), "holds 10 numbers"),
        ("a.fga", fga(UVec3::splat(2)).replace("-2,", "nan,").into_bytes(), "not finite"),
        ("a.fga", b"2;2;2".to_vec(), "not a number"),
        ("a.fga", b"9000,9000,9000,0,0,0,1,1,1".to_vec(), "limit"),
    ];
    for (name, bytes, cause) in cases {
        let error = probe(vector_field(name), "world").file(name, bytes).error();
        assert!(error.message.contains(cause), "{error}");
    }
    assert_eq!(probe(vector_field("none.fga"), "world").error().code, Code::FieldAssetMissing);
}
