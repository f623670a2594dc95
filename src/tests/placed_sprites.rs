//! Billboards that do not face the camera, decals and distortions.

use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::{draw_paths::TILED_CONTEXT, kit::*, look_kit::*};

/// Turns a decal's -Y to -Z, so that it projects away from the camera.
const AT_THE_WALL: &str = "p.mesh_orientation = vec4(0.70710678, 0.0, 0.0, 0.70710678);";

/// Adds a thin opaque box, whose particle `spawn` places.
fn with_box(fixture: Fixture, id: &str, lighting: &str, spawn: &str) -> Fixture {
    let renderer = json!({ "kind": "mesh", "mesh": "builtin:cube", "material": "builtin:flat", "lighting": lighting });
    fixture.emitter(id, &spawning(&format!("p.mesh_scale = vec3(1.0, 1.0, 0.01); {spawn}")), drawn(1, renderer))
}

/// The picture as quads draw it, and as tiles do.
fn on_both_paths(fixture: &Fixture) -> [Light; 2] {
    [fixture.light(1), Light::of(&mut play(&TILED_CONTEXT, fixture.compile(), 1), SIZE)]
}

fn area_from(camera: [f32; 3], spawn: &str, material: Value) -> f32 {
    let fixture = particle(&format!("p.sprite_size = vec2(0.5); {spawn}"), json!({}), material);
    fixture.scene(json!({ "camera": { "position": camera, "target": [0, 0, 0] } })).light(1).sum().x
}

#[test]
fn each_facing_is_foreshortened_as_its_plane_is() {
    let (above, aside) = ([0.0, 4.0, 3.0], [4.0, 0.0, 3.0]);
    let whole = area_from(above, "", json!({}));
    let cases = [
        (above, json!({ "facing": "axis" }), 0.6),
        (aside, json!({ "facing": "axis" }), 1.0),
        (aside, json!({ "facing": "axis", "axis": [2, 0, 0] }), 0.6),
        (aside, json!({ "facing": "fixed" }), 0.6),
        ([4.0, 0.0, -3.0], json!({ "facing": "fixed" }), 0.6),
    ];
    for (camera, material, share) in cases {
        assert_near(area_from(camera, "", material) / whole, share, 0.06);
    }
    assert_near(area_from(above, AT_THE_WALL, json!({ "facing": "fixed" })) / whole, 0.8, 0.06);
}

#[test]
fn the_top_of_a_sprite_follows_its_velocity() {
    let top_is_white = image(8, 8, |_, v| grey(f32::from(v < 0.5)));
    let material = json!({ "facing": "velocity", "texture": "t.png" });
    let light = particle("p.sprite_size.x = 0.2; p.velocity.x = 0.1;", json!({}), material)
        .file("t.png", top_is_white)
        .light(1);
    assert!(light.is_lit(0.8, 0.0) && !light.is_lit(-0.8, 0.0) && !light.is_lit(0.0, 0.5));
}

#[test]
fn a_slanted_sprite_passes_through_a_wall() {
    let slanted =
        particle("p.mesh_orientation = vec4(0.0, 0.38268, 0.0, 0.92388);", json!({}), json!({ "facing": "fixed" }));
    let black_wall = "p.mesh_scale = vec3(4.0, 4.0, 0.01); p.color = vec4(0.0, 0.0, 0.0, 1.0);";
    for light in on_both_paths(&with_box(slanted, "wall", "unlit", black_wall)) {
        assert!(light.is_lit(-0.3, 0.0) && !light.is_lit(0.3, 0.0));
    }
}

#[test]
fn a_fixed_sprite_may_reach_behind_the_camera() {
    let spawn = format!("{AT_THE_WALL} p.sprite_size = vec2(50.0); p.position.y = -1.0;");
    for light in on_both_paths(&particle(&spawn, json!({}), json!({ "facing": "fixed" }))) {
        assert!(
            light.is_lit(0.0, -2.0) && light.is_lit(2.5, -0.3) && !light.is_lit(0.0, 0.1) && !light.is_lit(0.0, 2.0)
        );
    }
}

fn decal_on_wall(spawn: &str, blend: &str, more: Value, wall_color: &str) -> Fixture {
    let decal =
        particle(&format!("{AT_THE_WALL} {spawn}"), json!({ "blend": blend }), merged(json!({ "decal": true }), more));
    let wall = format!("p.mesh_scale = vec3(3.0, 1.0, 0.01); p.color = vec4({wall_color}, 1.0);");
    with_box(decal, "wall", "standard", &wall).scene(json!({ "lighting": "day" }))
}

#[test]
fn a_decal_is_lit_as_a_surface_of_its_colour() {
    let painted = decal_on_wall("p.color = vec4(0.8, 0.1, 0.1, 1.0);", "alpha", json!({}), "0.2, 0.6, 0.2");
    let [red, green] = ["0.8, 0.1, 0.1", "0.2, 0.6, 0.2"]
        .map(|color| decal_on_wall("p.color.a = 0.0;", "alpha", json!({}), color).light(1));
    for light in on_both_paths(&painted) {
        assert_close(light.at(0.0, 0.0), red.at(0.0, 0.0), 0.04);
        assert_close(light.at(1.3, 0.0), green.at(1.3, 0.0), 0.001);
        assert!(!light.is_lit(0.0, 0.8), "it hangs in the air");
    }
}

#[test]
fn a_decal_reaches_only_what_is_in_its_box_and_faces_it() {
    let bare = decal_on_wall("p.color.a = 0.0;", "additive", json!({}), "0.0, 0.0, 0.0").light(1).at(0.0, 0.0).x;
    let cases = [
        ("p.position.z = 0.7;", 1.0),
        ("p.position.z = -0.7;", 1.0),
        ("p.position.z = 1.2;", 0.0),
        ("p.mesh_orientation.x *= -1.0;", 0.0),
    ];
    for (spawn, added) in cases {
        for light in on_both_paths(&decal_on_wall(spawn, "additive", json!({}), "0.0, 0.0, 0.0")) {
            assert_near(light.at(0.0, 0.0).x - bare, added, 0.01);
        }
    }
}

#[test]
fn a_decal_that_paints_can_glow() {
    let [plain, glowing] =
        [0, 3].map(|blue| decal_on_wall("", "alpha", json!({ "emissive": [0, 0, blue] }), "0.5, 0.5, 0.5"));
    for (plain, glowing) in on_both_paths(&plain).into_iter().zip(on_both_paths(&glowing)) {
        assert_close(glowing.at(0.0, 0.0) - plain.at(0.0, 0.0), [0.0, 0.0, 3.0], 0.02);
    }
}

#[test]
fn a_decal_leaves_no_mark_once_it_is_gone() {
    let fixture =
        decal_on_wall("p.color = vec4(1.0, 0.0, 0.0, 1.0); p.lifetime = 0.1;", "alpha", json!({}), "0.5, 0.5, 0.5");
    let mut session = fixture.at(1);
    assert!(Light::of(&mut session, SIZE) != fixture.light(200));
    session.seek(200).unwrap();
    assert!(Light::of(&mut session, SIZE) == fixture.light(200));
}

/// A haze across the whole picture that looks 0.4 units to the right, times the alpha that `spawn` sets.
fn haze(spawn: &str) -> Fixture {
    let material = json!({ "distortion": { "strength": 0.5 }, "normalMap": "n.png" });
    particle(&format!("p.sprite_size = vec2(4.0); {spawn}"), json!({}), material).file("n.png", leaning(0.8, 0.0))
}

/// The x in the plane z = 0 of the centre of the light in one channel.
fn center_x(light: &Light, channel: usize) -> f32 {
    let moments = light.pixels.iter().zip(0..).map(|(pixel, index)| pixel[channel] * ((index % SIZE.x) as f32 - 79.5));
    moments.sum::<f32>() / light.sum()[channel] / PIXELS_PER_UNIT
}

#[test]
fn a_distortion_shifts_what_is_behind_by_its_strength_times_alpha() {
    for (spawn, shift) in [("", -0.4), ("p.color.a = 0.5;", -0.2), ("p.color.a = 0.0;", 0.0)] {
        let bare = with_box(haze("p.color.a = 0.0;"), "box", "unlit", "p.position.z = -1.0;").light(1);
        for light in on_both_paths(&with_box(haze(spawn), "box", "unlit", "p.position.z = -1.0;")) {
            assert_near(center_x(&light, 0), shift, 0.01);
            assert_close(light.sum() / bare.sum(), Vec3::ONE, 0.002);
        }
    }
}

#[test]
fn overlapping_distortions_shift_no_further_than_one() {
    let many = with_box(haze(""), "box", "unlit", "p.position.z = -1.0;").players([json!({}), json!({}), json!({})]);
    assert_near(center_x(&many.light(1), 0), -0.4, 0.01);
}

#[test]
fn what_is_in_front_of_a_distortion_stays_sharp() {
    let scene = |spawn| {
        let sprite = spawning(
            "p.position = vec3(1.0, 0.0, 1.0); p.sprite_size = vec2(0.2); p.color = vec4(0.0, 0.0, 1.0, 1.0);",
        );
        with_box(haze(spawn).emitter("sprite", &sprite, burst(1)), "box", "unlit", "p.position = vec3(-1.0, 0.0, 1.0);")
    };
    for (bent, bare) in on_both_paths(&scene("")).into_iter().zip(on_both_paths(&scene("p.color.a = 0.0;"))) {
        // The anti-aliased edge of the box lies partly on pixels that are behind the haze.
        let changed = bent.pixels.iter().zip(&bare.pixels).filter(|(bent, bare)| !bent.abs_diff_eq(**bare, 0.3));
        assert_eq!(changed.count(), 0);
    }
}

#[test]
fn a_distortion_shifts_the_particles_that_are_behind_it() {
    let sprite = spawning("p.position.z = -1.0; p.sprite_size = vec2(0.3);");
    for light in on_both_paths(&haze("").emitter("sprite", &sprite, burst(1))) {
        assert_near(center_x(&light, 0), -0.4, 0.01);
    }
}

#[test]
fn a_distortion_without_a_normal_map_moves_as_time_passes() {
    let stripes = image(64, 64, |u, _| Vec4::new((u * 8.0).fract().round(), 0.0, 0.0, 1.0));
    let noisy = json!({ "kind": "billboard", "material": "haze" });
    let fixture = mesh_square("p.position.z = -1.0;", false, json!({ "texture": "t.png" }))
        .file("t.png", stripes)
        .emitter(
            "haze",
            &spawning("p.sprite_size = vec2(2.0);"),
            drawn(1, merged(noisy, json!({ "blend": "additive" }))),
        )
        .material("haze", json!({ "distortion": { "strength": 0.2 } }));
    let [first, later] = [1, 30].map(|tick| fixture.light(tick));
    assert!(first != later);
    assert_eq!(first.sum().y, 0.0, "it adds light");
}
