//! Normal maps, six-way lighting, motion vectors and depth maps.

use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::{kit::*, look_kit::*};

/// The light that a lamp 4 units away in this direction adds to the middle of the picture.
fn lamplight(fixture: &Fixture, direction: Vec3) -> f32 {
    with_lamp(fixture.clone(), direction * 4.0).light(1).at(0.0, 0.0).x - fixture.light(1).at(0.0, 0.0).x
}

fn six_way(spawn: &str, a: [f32; 4], b: [f32; 4], more: Value) -> Fixture {
    particle(spawn, json!({}), merged(json!({ "sixWay": { "a": "a.png", "b": "b.png" } }), more))
        .file("a.png", plain(a))
        .file("b.png", plain(b))
}

#[test]
fn each_six_way_channel_takes_the_light_of_its_side() {
    let smoke = six_way("", [1.0, 0.8, 0.6, 1.0], [0.4, 0.2, 0.0, 0.0], json!({}));
    let from_right = lamplight(&smoke, Vec3::X);
    let sides = [(Vec3::Y, 0.8), (Vec3::NEG_Z, 0.6), (Vec3::NEG_X, 0.4), (Vec3::NEG_Y, 0.2), (Vec3::Z, 0.0)];
    for (direction, share) in sides {
        assert_near(lamplight(&smoke, direction) / from_right, share, 0.02);
    }
}

#[test]
fn six_way_light_turns_with_the_sprite() {
    let smoke = six_way("p.sprite_rotation = 1.5707963;", [1.0, 0.0, 0.0, 1.0], [0.0; 4], json!({}));
    assert!(lamplight(&smoke, Vec3::Y) > 50.0 * lamplight(&smoke, Vec3::X).abs());
}

#[test]
fn six_way_maps_give_alpha_and_glow() {
    let smoke = six_way("", [0.0, 0.0, 0.0, 0.5], [0.0, 0.0, 0.0, 0.4], json!({ "emissive": [10, 0, 0] }));
    assert_close(smoke.light(1).at(0.0, 0.0), [2.0, 0.0, 0.0], 0.03);
}

#[test]
fn six_way_smoke_takes_the_suns_shadow() {
    let smoke = six_way("", [1.0; 4], [1.0; 4], json!({})).scene(json!({ "lighting": "day" }));
    let roof = json!({ "kind": "mesh", "mesh": "builtin:cube", "material": "builtin:flat", "castShadows": true });
    let spawn = "p.position.y = 2.0; p.mesh_scale = vec3(14.0, 0.1, 14.0);";
    let shaded = smoke.clone().emitter("roof", &spawning(spawn), drawn(1, roof));
    assert!(shaded.light(1).at(0.0, 0.0).x < 0.7 * smoke.light(1).at(0.0, 0.0).x);
}

#[test]
fn a_normal_map_leans_towards_its_light_on_every_kind_of_renderer() {
    let material = json!({ "normalMap": "n.png" });
    let beam = json!({ "kind": "beam", "material": "m", "endpointField": "velocity", "capacity": 4, "width": 1.0 });
    let beam = Fixture::new(&spawning("p.position.x = -1.0; p.velocity.x = 0.02;"), drawn(1, beam));
    let fixtures = [
        particle("", json!({}), material.clone()),
        particle("", json!({}), merged(material.clone(), json!({ "facing": "fixed" }))),
        mesh_square("", true, material.clone()),
        beam.material("m", material),
    ];
    for (fixture, index) in fixtures.into_iter().zip(0..) {
        let fixture = fixture.file("n.png", leaning(0.5, 0.5));
        let [right, left, top, bottom] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y]
            .map(|side| lamplight(&fixture, (side + Vec3::Z * 0.3).normalize()));
        assert!(right > 2.0 * left && top > 2.0 * bottom && right > 0.1, "{index}: {right}, {left}, {top}, {bottom}");
    }
}

#[test]
fn green_may_point_down() {
    let fixture =
        particle("", json!({}), json!({ "normalMap": "n.png", "greenDown": true })).file("n.png", leaning(0.0, 0.7));
    assert!(lamplight(&fixture, Vec3::NEG_Y) > 2.0 * lamplight(&fixture, Vec3::Y));
}

#[test]
fn motion_vectors_move_the_picture_between_two_frames() {
    // A dot goes from the lower left of the first frame to the upper right of the second.
    let is_dot = |u: f32, v: f32, center: f32| (u - center).abs() < 0.08 && (v - (1.0 - center)).abs() < 0.08;
    let sheet = image(128, 64, |u, v| grey(f32::from(is_dot(u * 2.0, v, 0.3) || is_dot(u * 2.0 - 1.0, v, 0.7))));
    let material = json!({
        "texture": "t.png", "motionVectors": { "texture": "v.png", "scale": 0.4 },
        "textureSheet": { "columns": 2, "rows": 1, "frameRate": 1 },
    });
    let light = particle("", json!({}), material)
        .file("t.png", sheet)
        .file("v.png", image(16, 8, |_, _| Vec4::new(1.0, 1.0, 0.0, 1.0)))
        .light(30);
    assert_near(light.at(0.0, 0.0).x, 1.0, 0.01);
    assert_eq!(light.islands(), 1);
}

#[test]
fn a_map_never_shows_a_neighbouring_frame() {
    let material = json!({ "emissiveMap": "e.png", "textureSheet": { "columns": 3, "rows": 3, "frameRate": 0 } });
    let all_but_first = |side| image(side, side, |u, v| grey(f32::from(u > 1.0 / 3.0 || v > 1.0 / 3.0)));
    for (side, size) in [(96, 1.0), (100, 1.0), (100, 0.1), (384, 0.2)] {
        let spawn = format!("p.color = vec4(0.0, 0.0, 0.0, 1.0); p.sprite_size = vec2({size:?});");
        let light = particle(&spawn, json!({}), material.clone()).file("e.png", all_but_first(side)).light(1);
        assert_eq!(light.lit(), [], "{side} texels at the size {size}");
    }
}

#[test]
fn a_depth_map_decides_which_parts_are_hidden() {
    let wall = json!({ "kind": "mesh", "mesh": "builtin:cube", "material": "builtin:flat", "lighting": "unlit" });
    let spawn = "p.color = vec4(0.0, 0.0, 0.0, 1.0); p.mesh_scale = vec3(4.0, 4.0, 0.01); p.position.z = 0.3;";
    let light = particle("", json!({}), json!({ "depthMap": { "texture": "d.png", "range": 1 } }))
        .file("d.png", gradient())
        .emitter("wall", &spawning(spawn), drawn(1, wall))
        .light(1);
    assert!(light.is_lit(-0.4, 0.0) && !light.is_lit(-0.2, 0.0) && !light.is_lit(0.5, 0.0));
}
