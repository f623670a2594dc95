//! The Lab's findings about how particles are drawn.

use glam::{Vec3, Vec4Swizzles};
use serde_json::{Value, json};

use super::{
    kit::*,
    look_kit::{grey, image},
    repair_kit::*,
};
use crate::tools::analysis::FindingKind::*;

/// Large sprites of many colours, which overlap from every side.
const CLOUD: &str =
    "it.position = vec3(a, b, c) * 2.0 - 1.0; it.sprite_size = vec2(0.3); it.color = vec4(a, b, c, 1.0);";

fn effect(spawn: &str, update: &str, renderer: Value) -> Fixture {
    foreign_effect("", spawn, update, json!({ "renderers": [renderer] }))
}

fn blended(material: Value) -> Fixture {
    effect(CLOUD, "", json!({ "kind": "billboard", "material": "m", "blend": "alpha" })).material("m", material)
}

#[test]
fn a_mesh_takes_the_size_that_was_meant_for_it() {
    let cube = json!({ "kind": "mesh", "mesh": "builtin:cube" });
    let meshes = repaired(&effect("", "own.sprite_size = vec2(0.25);", cube.clone()), &[MeshScaleUnset]);
    assert_eq!(meshes.fixture.field(2, "mesh_scale")[0].xyz(), Vec3::splat(0.25));
    assert_eq!(kinds(&effect("it.mesh_scale = vec3(1.0);", "", cube)), []);
}

#[test]
fn far_sprites_that_cover_near_ones_are_sorted() {
    repaired(&blended(json!({})), &[UnsortedAlpha]).assert_has(r#""sorting": "view-depth""#);
}

#[test]
fn sprites_whose_order_does_not_show_need_no_sorting() {
    let one_colour = format!("{CLOUD} it.color = vec4(0.5);");
    assert_eq!(kinds(&effect(&one_colour, "", json!({ "kind": "billboard", "blend": "alpha" }))), []);
    let flame = json!({ "colorRamp": [[1, 0, 0], [4, 2, 0]] });
    for look in [flame, json!({ "decal": true }), json!({ "distortion": { "strength": 0.05 } })] {
        assert_eq!(kinds(&blended(look.clone())), [], "{look}");
    }
}

#[test]
fn a_glow_without_alpha_is_added_instead() {
    let glow = image(16, 16, |u, v| grey((1.0 - 3.0 * (u - 0.5).hypot(v - 0.5)).max(0.0)));
    let fixture = blended(json!({ "texture": "glow.png" })).file("glow.png", glow);
    repaired(&fixture, &[TextureWithoutAlpha]).assert_has(r#""blend": "additive""#);
}

#[test]
fn a_look_can_supply_the_alpha_that_a_texture_lacks() {
    let six_way = json!({ "a": "builtin:billow-a", "b": "builtin:billow-b" });
    let sorted = json!({ "kind": "billboard", "material": "m", "blend": "alpha", "sorting": "view-depth" });
    for look in [json!({ "sixWay": six_way }), json!({ "mask": {}, "facing": "axis" })] {
        let material = merged(json!({ "texture": "skin.png", "falloff": false }), look.clone());
        let fixture = effect(CLOUD, "", sorted.clone()).material("m", material);
        assert_eq!(kinds(&fixture.file("skin.png", image(8, 8, |u, _| grey(u)))), [], "{look}");
    }
}

#[test]
fn a_strip_of_no_length_is_invisible() {
    for strip in [
        json!({ "kind": "ribbon", "stripKey": "alive-index" }),
        json!({ "kind": "trail", "historyLength": 8 }),
        json!({ "kind": "beam", "endpointField": "velocity" }),
    ] {
        let strip = merged(strip, json!({ "material": "builtin:flat", "capacity": 128 }));
        assert_eq!(kinds(&effect("", "", strip.clone())), [Invisible], "{strip}");
        assert_eq!(kinds(&effect("it.velocity = vec3(a, b, c) - 0.5;", "", strip.clone())), [], "{strip}");
    }
}
