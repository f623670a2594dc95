//! Scrolling, masks, erosion, colour ramps, rims, and the images that a hook reads by name.

use glam::{Vec3, Vec4};
use serde_json::json;

use super::{kit::*, look_kit::*};
use crate::effect::diagnostic::Code;

#[test]
fn a_texture_scrolls_by_repeats_a_second() {
    let material = json!({ "texture": "t.png", "colorSpace": "linear", "uvScale": [2, 1], "scroll": [0.25, 0] });
    let fixture = particle("", json!({}), material).file("t.png", gradient());
    for x in [-0.5, 0.5] {
        assert_near(fixture.light(1).at(x, 0.0).x, 0.5, 0.03);
        assert_near(fixture.light(60).at(x, 0.0).x, 0.25, 0.03);
    }
}

#[test]
fn a_ribbon_scrolls_as_one_image() {
    let renderer =
        json!({ "kind": "ribbon", "material": "m", "stripKey": "alive-index", "capacity": 64, "width": 0.5 });
    let schedule = json!({ "schedule": { "rate": 0, "bursts": [{ "time": 0, "count": 9 }] }, "renderers": [renderer] });
    let light = Fixture::new(&spawning("p.position.x = n * 0.5 - 2.0; p.age = n * 3.3;"), schedule)
        .material("m", json!({ "texture": "t.png", "colorSpace": "linear", "scroll": [0.25, 0] }))
        .file("t.png", gradient())
        .light(60);
    assert_near(light.at(0.0, 0.0).x, 0.25, 0.03);
    assert_near(light.at(1.0, 0.0).x, 0.5, 0.03);
}

#[test]
fn a_mask_multiplies_alpha_by_its_stored_brightness() {
    let light = particle("", json!({}), json!({ "mask": { "texture": "t.png" } })).file("t.png", gradient()).light(1);
    assert_near(light.at(-0.5, 0.0).x, 0.25, 0.02);
    assert_near(light.at(0.5, 0.0).x, 0.75, 0.02);
}

#[test]
fn an_image_that_scrolls_one_way_shows_no_line_from_its_opposite_edge() {
    let right_half = || image(4, 4, |u, _| grey(f32::from(u > 0.5)));
    let layer = json!({ "texture": "t.png", "scroll": [0, 1] });
    for material in [json!({ "mask": layer }), layer] {
        let light = particle("", json!({}), material.clone()).file("t.png", right_half()).light(1);
        assert!(!light.is_lit(-0.9, 0.0) && light.at(0.9, 0.0).x > 0.99, "{material}");
    }
}

#[test]
fn erosion_removes_the_dark_parts_of_its_noise_without_fading_the_rest() {
    let erosion = json!({ "texture": "t.png", "softness": 0.05, "edgeColor": [4, 0, 0] });
    let light =
        particle("p.color.a = 0.5;", json!({}), json!({ "erosion": erosion })).file("t.png", gradient()).light(1);
    assert_eq!(light.at(-0.3, 0.0), Vec3::ZERO);
    assert!(light.at(0.02, 0.0).x > 3.0, "the edge glows");
    assert_close(light.at(0.3, 0.0), Vec3::ONE, 0.01);
}

#[test]
fn built_in_erosion_takes_a_whole_life() {
    let fixture = particle("p.lifetime = 1.0;", json!({}), json!({ "erosion": { "by": "life" } }));
    let whole = particle("", json!({}), json!({})).light(1).sum().x;
    let [first, middle, last] = [1, 30, 59].map(|tick| fixture.light(tick).sum().x / whole);
    assert!(first > 0.99 && (0.2..0.8).contains(&middle) && last < 0.01, "{first}, {middle}, {last}");
}

#[test]
fn an_opaque_mesh_erodes_to_holes() {
    let material = json!({ "erosion": { "texture": "t.png", "softness": 0 } });
    let light = mesh_square("p.color.a = 0.5;", false, material).file("t.png", gradient()).light(1);
    assert!(!light.is_lit(-0.5, 0.0) && light.is_lit(0.5, 0.0));
}

#[test]
fn a_colour_ramp_replaces_the_texture_by_its_brightness() {
    let material =
        json!({ "texture": "t.png", "colorSpace": "linear", "colorRamp": [[0, 0, 1], [2, 0, 0], [0, 4, 0]] });
    let light = particle("", json!({}), material).file("t.png", gradient()).light(1);
    assert_close(light.at(-0.5, 0.0), [1.0, 0.0, 0.5], 0.07);
    assert_close(light.at(0.5, 0.0), [1.0, 2.0, 0.0], 0.1);
}

#[test]
fn a_rim_lights_only_the_outline_of_a_mesh() {
    let renderer = json!({ "kind": "mesh", "mesh": "builtin:sphere", "material": "m", "lighting": "unlit" });
    let light = Fixture::new(&spawning("p.color = vec4(0.0, 0.0, 0.0, 1.0);"), drawn(1, renderer))
        .material("m", json!({ "rim": { "color": [0, 2, 0], "power": 2 } }))
        .light(1);
    assert!(light.at(0.0, 0.0).y < 0.01 && light.at(0.97, 0.0).y > 0.5, "{}", light.at(0.97, 0.0));
}

#[test]
fn a_glow_map_replaces_the_texture_in_the_glow() {
    let material = json!({ "texture": "t.png", "emissive": [3, 3, 3], "emissiveMap": "e.png" });
    let fixture = particle("", json!({}), material).file("t.png", plain([1.0, 0.0, 0.0, 1.0]));
    assert_close(fixture.file("e.png", plain([0.0, 1.0, 0.0, 1.0])).light(1).at(0.0, 0.0), [1.0, 3.0, 0.0], 0.01);
}

#[test]
fn a_hook_reads_every_image_by_name() {
    let hook = "#import emberscope::material::VfxFragment
        fn vfx_fragment(in: VfxFragment) -> vec4f {
            return vec4(sample_first(in.uv).r, sample_mask(in.uv).g, sample_second_2(in.uv).b, 1.0);
        }";
    let textures = json!({ "unread": "m.png", "first": "a.png", "second_2": "b.png" });
    let light =
        particle("", json!({}), json!({ "hook": "h.wgsl", "textures": textures, "mask": { "texture": "m.png" } }))
            .file("h.wgsl", hook)
            .file("a.png", plain([1.0, 0.0, 0.0, 0.5]))
            .file("b.png", plain([0.0, 0.0, 0.5, 1.0]))
            .file("m.png", gradient())
            .light(1);
    assert_close(light.at(0.5, 0.0), [1.0, 0.75, 0.216], 0.02);
}

#[test]
fn a_hook_keeps_its_own_function_of_the_same_name() {
    let hook = "#import emberscope::material::VfxFragment
        fn sample_mask(uv: vec2f) -> f32 { return 0.25; }
        fn vfx_fragment(in: VfxFragment) -> vec4f { return vec4(vec3(sample_mask(in.uv)), 1.0); }";
    let fixture = particle("", json!({}), json!({ "hook": "h.wgsl", "mask": { "texture": "m.png" } }));
    assert_near(fixture.file("h.wgsl", hook).file("m.png", gradient()).light(1).at(0.5, 0.0).x, 0.25, 0.001);
}

#[test]
fn too_many_images_are_refused() {
    let textures: serde_json::Map<_, _> = (0..13).map(|index| (format!("t{index}"), json!("t.png"))).collect();
    let error = particle("", json!({}), json!({ "textures": textures })).file("t.png", gradient()).error();
    assert_eq!(error.code, Code::LimitExceeded);
}

#[test]
fn an_image_of_the_wrong_kind_or_size_is_named() {
    let fire = image(64, 64, |u, v| Vec4::new(1.0, u * v, 0.0, 1.0));
    let wide_normals = image(64, 32, |_, _| Vec4::new(0.5, 0.5, 1.0, 1.0));
    let no_alpha = super::image_kit::encoded(image::RgbImage::new(64, 64), image::ImageFormat::Png);
    let sheet = json!({ "columns": 2, "rows": 2, "frameRate": 1 });
    let motion = json!({ "motionVectors": { "texture": "x.png", "scale": 0.1 }, "textureSheet": sheet });
    let cases = [
        (json!({ "normalMap": "x.png" }), gradient(), "not directions"),
        (json!({ "normalMap": "x.png" }), fire.clone(), "not directions"),
        (json!({ "normalMap": "x.png" }), wide_normals, "64 by 32, and the sheet is 64 by 64"),
        (motion.clone(), gradient(), "not motions"),
        (motion, fire.clone(), "not motions"),
        (json!({ "sixWay": { "a": "x.png", "b": "t.png" } }), no_alpha, "no alpha"),
        (json!({ "depthMap": { "texture": "x.png" } }), fire, "in colour"),
        (json!({ "erosion": { "texture": "x.png" } }), plain([1.0; 4]), "equally bright"),
    ];
    for (keys, bytes, finding) in cases {
        let fixture = particle("", json!({}), merged(json!({ "texture": "t.png" }), keys));
        let compiled = fixture.file("t.png", gradient()).file("x.png", bytes).compile();
        let warnings: Vec<_> = compiled.warnings().collect();
        assert!(
            matches!(warnings[..], [only] if only.code == Code::TextureUnsuitable && only.message.contains(finding)),
            "{finding}: {warnings:?}"
        );
    }
}

#[test]
fn portability_names_each_look() {
    let compiled = particle("", json!({}), json!({ "decal": true, "scroll": [1, 0], "erosion": {} })).compile();
    let problems = crate::effect::cook::portability_problems(&compiled.effects[0]);
    for key in ["`decal`", "`scroll`", "`erosion`"] {
        assert!(problems.iter().any(|problem| problem.message.contains(key)), "{key}");
    }
}
