//! The trails and meshes of a pack's material look as they do in ForgeaX.

use glam::Vec3;
use serde_json::{Value, json};

use super::{
    kit::*,
    pack_kit::{material_with_pass, packed},
};

/// A trail of five segments that are 40% opaque and 6 pixels in half width, whose head falls this far in a tick.
fn trail(pixels_per_tick: f32) -> Light {
    let speed = pixels_per_tick / PIXELS_PER_UNIT / DT;
    let code = spawning(&format!("p.velocity.y = -{speed:?}; p.color.a = 0.4;"));
    let renderer = json!({ "kind": "trail", "historyLength": 6, "capacity": 4, "width": 0.1 });
    packed(Fixture::new(&code, drawn(1, renderer)), json!({})).light(8)
}

fn rows_lit(light: &Light) -> usize {
    light.lit().iter().filter(|pixel| pixel.x == 80).count()
}

#[test]
fn a_trails_segments_reach_past_both_ends_by_its_width() {
    assert_eq!(rows_lit(&trail(4.0)), 5 * 4 + 2 * 6);
}

#[test]
fn a_slow_trail_piles_up_the_alpha_of_its_segments() {
    for pixels_per_tick in [1.0, 0.0] {
        let brightest = trail(pixels_per_tick).pixels.into_iter().fold(Vec3::ZERO, Vec3::max);
        assert_close(brightest, Vec3::splat(1.0 - 0.6_f32.powi(5)), 0.02);
    }
}

#[test]
fn a_clearcoat_adds_a_sharp_highlight_to_a_rough_mesh() {
    let light = |values: Value| {
        let fixture = Fixture::new(&spawning(""), drawn(1, json!({ "kind": "mesh", "mesh": "builtin:sphere" })));
        let values = merged(json!({ "baseColor": [0.5, 0, 0, 1], "roughness": 1 }), values);
        packed(fixture, json!({ "values": values })).scene(json!({ "lighting": "day" })).light(1)
    };
    let brightest_green = |light: &Light| light.pixels.iter().map(|pixel| pixel.y).fold(0.0, f32::max);
    let bare = light(json!({}));
    let [sharp, dull] = [0.2, 0.9].map(|roughness| light(json!({ "clearcoat": 1, "clearcoatRoughness": roughness })));
    assert!(brightest_green(&sharp) > 5.0 * brightest_green(&bare).max(brightest_green(&dull)));
    assert_near(sharp.at(0.1, -0.2).x, bare.at(0.1, -0.2).x, 0.03);
}

#[test]
fn a_shader_reads_the_second_uv_or_zero() {
    const SHADER: &str = "#define_import_path demo::paint
        #import forgeax_view::common::view
        struct Out { @builtin(position) clip: vec4f, @location(0) uv: vec2f }
        @vertex fn vs_main(@location(0) corner: vec3f, @location(15) uv: vec2f) -> Out {
            return Out(view.worldViewProj * vec4(corner, 1.0), uv);
        }
        @fragment fn fs_main(in: Out) -> @location(0) vec4f { return vec4(in.uv, 1.0, 1.0); }";
    const MESH: &str = "00000000-0000-7000-8000-000000000003";
    let seen = |more: Value| {
        let attributes = json!({ "position": [-1, -1, 0, 1, -1, 0, 0, 1, 0], "uv": [1, 1, 1, 1, 1, 1] });
        let asset = json!({ "guid": MESH, "kind": "mesh", "payload": { "attributes": merged(attributes, more) } });
        let meshes = json!({ "schemaVersion": "2.0.0", "kind": "internal-text-package", "assets": [asset] });
        let fixture = Fixture::new(&spawning(""), drawn(1, json!({ "kind": "mesh", "mesh": MESH })));
        let fixture = packed(fixture, material_with_pass("particle-mesh"));
        fixture.file("paint.wgsl", SHADER).file("meshes.pack.json", meshes.to_string()).light(1).at(0.0, 0.0)
    };
    assert_close(seen(json!({})), Vec3::Z, 0.01);
    assert_close(seen(json!({ "uv1": [0.25, 0.5, 0.25, 0.5, 0.25, 0.5] })), [0.25, 0.5, 1.0], 0.01);
}
