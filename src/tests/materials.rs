//! Materials, textures and mesh files.

use crate::effect::diagnostic::{Code, Severity};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};

use super::{image_kit::encoded, kit::*};

const SQUARE: &str = "p.sprite_size = vec2(1.0);";

fn sprite(spawn: &str, renderer: Value, material: Value) -> Fixture {
    Fixture::new(&spawning(spawn), drawn(1, billboard(merged(json!({ "material": "m" }), renderer))))
        .material("m", material)
}

/// Red and green above blue and white.
fn quarters() -> Vec<u8> {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    encoded(RgbaImage::from_fn(32, 32, |x, y| Rgba(colors[(y / 16 * 2 + x / 16) as usize])), ImageFormat::Png)
}

#[test]
fn each_image_format_is_read_in_its_colour_space() {
    let grey = image::RgbImage::from_pixel(5, 3, image::Rgb([128; 3]));
    let cases = [
        ("t.png", encoded(grey.clone(), ImageFormat::Png), json!({}), 0.216),
        (
            "t.png",
            encoded(DynamicImage::from(grey.clone()).into_luma16(), ImageFormat::Png),
            json!({ "colorSpace": "linear" }),
            0.502,
        ),
        ("t.TGA", encoded(grey.clone(), ImageFormat::Tga), json!({}), 0.216),
        ("t.jpg", encoded(grey, ImageFormat::Jpeg), json!({ "tint": [2, 2, 2, 0.25], "emissive": [2, 2, 2] }), 0.216),
        (
            "t.exr",
            encoded(image::Rgba32FImage::from_pixel(2, 2, Rgba([6.0, 6.0, 6.0, 0.5])), ImageFormat::OpenExr),
            json!({}),
            6.0,
        ),
    ];
    for (name, bytes, more, wanted) in cases {
        let fixture = sprite(SQUARE, json!({}), merged(json!({ "texture": format!("maps\\{name}") }), more))
            .file(&format!("maps/{name}"), bytes);
        assert_near(fixture.light(1).at(0.0, 0.0).x, wanted, 0.01);
    }
}

#[test]
fn a_texture_is_upright() {
    let light = sprite(SQUARE, json!({}), json!({ "texture": "t.png" })).file("t.png", quarters()).light(1);
    assert_close(light.at(-0.5, 0.5), [1.0, 0.0, 0.0], 0.01);
    assert_close(light.at(-0.5, -0.5), [0.0, 0.0, 1.0], 0.01);
}

#[test]
fn mips_take_no_colour_from_clear_texels() {
    let checks =
        RgbaImage::from_fn(256, 256, |x, y| Rgba(if (x + y) % 2 == 0 { [255, 0, 0, 255] } else { [0, 255, 0, 0] }));
    let far = sprite("p.sprite_size = vec2(0.17);", json!({}), json!({ "texture": "t.png" }))
        .file("t.png", encoded(checks, ImageFormat::Png));
    assert_close(far.light(1).at(0.05, 0.0), [0.5, 0.0, 0.0], 0.01);
}

#[test]
fn a_sheet_plays_once_by_age() {
    let color = |tick, frame_blend: bool| {
        let sheet = json!({ "textureSheet": { "columns": 2, "rows": 2, "frameRate": 6, "frameCount": 3 } });
        sprite(SQUARE, sheet, json!({ "texture": "t.png", "frameBlend": frame_blend }))
            .file("t.png", quarters())
            .light(tick)
            .at(0.9, -0.9)
    };
    assert_close(color(5, false), [1.0, 0.0, 0.0], 0.01);
    assert_close(color(15, false), [0.0, 1.0, 0.0], 0.01);
    assert_close(color(15, true), [0.0, 0.5, 0.5], 0.02);
    assert_close(color(99, true), [0.0, 0.0, 1.0], 0.01);
}

#[test]
fn stretch_trails_a_billboard_behind_its_velocity() {
    let light = sprite("p.velocity.x = 3.0;", json!({}), json!({ "stretch": 0.5, "falloff": false })).light(20);
    assert!(light.is_lit(1.0, 0.0) && light.is_lit(-0.45, 0.0) && !light.is_lit(1.15, 0.0) && !light.is_lit(0.0, 0.15));
}

#[test]
fn a_strip_takes_its_look_from_its_material() {
    let beam = json!({ "kind": "beam", "material": "m", "endpointField": "velocity", "capacity": 2, "width": 0.25 });
    let code = spawning("p.position = vec3(-6.0, 0.0, -10.0); p.velocity.x = 0.12;");
    let material = json!({ "texture": "t.png", "blend": "additive", "widthUnits": "screen", "tiling": 2 });
    let light = Fixture::new(&code, drawn(2, beam)).material("m", material).file("t.png", quarters()).light(1);
    assert_eq!(light.lit().iter().filter(|pixel| pixel.x == 70).count(), 30);
    assert_close(light.at(-1.5, 0.25) + light.at(-1.5, -0.25), [2.0, 0.0, 2.0], 0.05);
    assert_close(light.at(0.5, 0.25), light.at(-1.5, 0.25), 0.05);
}

#[test]
fn lit_smoke_follows_the_hour() {
    let smoke = |lighting: &str| {
        sprite(SQUARE, json!({}), json!({ "lit": true })).scene(json!({ "lighting": lighting })).light(1).at(0.0, 0.0).y
    };
    assert!(smoke("day") > smoke("night") * 10.0);
}

#[test]
fn particles_light_the_stage() {
    let scene =
        json!({ "stage": "studio", "lighting": "night", "camera": { "position": [0, 5, 0], "target": [0, 0, 0] } });
    let flash = sprite(
        "p.position = vec3(1.0, 0.5, 0.0); p.color = vec4(0.0, 4.0, 0.0, 1.0); p.lifetime = 0.04;",
        json!({}),
        json!({ "light": { "intensity": 2 } }),
    );
    let mut session = flash.scene(scene).at(1);
    let during = Light::of(&mut session, SIZE);
    session.seek(9).unwrap();
    let after = Light::of(&mut session, SIZE);
    let gain = |x| during.at(x, 0.1) - after.at(x, 0.1);
    assert!(gain(0.7).y > 0.3 && gain(0.7).x == 0.0 && gain(-1.5).y < gain(0.7).y / 5.0);
}

fn hooked(body: &str) -> Fixture {
    let code = module(
        "struct VfxCustom { heat: u32, way: vec2f }",
        &format!("{SQUARE} custom.heat = 3u; custom.way = vec2(5.0, 7.0);"),
        "",
    );
    let inputs =
        json!([{ "name": "heat", "type": "f32", "lane": 2 }, { "name": "way", "type": "vec2<f32>", "lane": 0 }]);
    Fixture::new(
        &code,
        drawn(1, billboard(json!({ "material": "looks/m.material.json", "materialInputs": ["heat", "way"] }))),
    )
    .material("looks/m", json!({ "hook": "h.wgsl", "particleInputs": inputs }))
    .file(
        "looks/h.wgsl",
        format!("#import emberscope::material::VfxFragment\nfn vfx_fragment(in: VfxFragment) -> vec4f {{ {body} }}"),
    )
}

#[test]
fn a_hook_reads_its_lanes() {
    assert_close(
        hooked("return vec4(in.inputs[2].x, in.inputs[0].y, in.corner.y, 1.0);").light(1).at(0.0, 0.5),
        [3.0, 7.0, 0.5],
        0.03,
    );
}

#[test]
fn a_hook_cannot_hang() {
    assert_close(
        hooked("var x = 0.0; while x < 1.0 { x *= 2.0; } return vec4(x);").light(1).at(0.0, 0.0),
        [1.0, 0.0, 1.0],
        0.0,
    );
}

#[test]
fn a_broken_hook_is_refused() {
    assert_eq!(hooked("return in.colour;").error().span.unwrap().to_string(), "looks/h.wgsl:2:55");
    assert_eq!(hooked("").material("looks/m", json!({})).error().code, Code::MaterialInputMissing);
}

#[test]
fn the_first_input_dims_a_material_without_a_hook() {
    // Without a hook, the first input dims the colour and the alpha.
    let dimmed = Fixture::new(&spawning(SQUARE), drawn(1, billboard(json!({ "materialInputs": ["sub_image"] }))));
    assert_near(dimmed.light(1).at(0.0, 0.0).x, 0.35 * 0.35, 0.001);
}

#[test]
fn only_a_missing_material_is_less_than_an_error() {
    let compiled = sprite("", json!({ "material": "n" }), json!({})).compile();
    assert_eq!(
        compiled.warnings().map(|warning| (warning.code, warning.severity)).collect::<Vec<_>>(),
        [(Code::MaterialMissing, Severity::Warning)]
    );
    let textured = sprite("", json!({}), json!({ "texture": "t.png" }));
    assert_eq!(textured.error().code, Code::TextureInvalid);
    assert_eq!(textured.clone().file("t.png", &quarters()[..60]).error().code, Code::TextureInvalid);
    assert!(textured.file("t.png", "version https://git-lfs.github.com/spec/v1").error().message.contains("Git LFS"));
    assert_eq!(meshed("none.obj", 0).error().code, Code::MeshMissing);
    assert_eq!(meshed("builtin:cube", 1).error().code, Code::RendererInvalid);
    assert_eq!(meshed("a.obj", 0).file("a.obj", "v 0 0 0\nf 1 2 3").error().code, Code::MeshInvalid);
    assert!(
        meshed("a.obj", 0).file("a.obj", "v 0 0 0\nvn 0 0 1\nf 1//-9 1//1 1//1").error().message.contains("line 3")
    );
}

fn meshed(file: &str, submesh: u32) -> Fixture {
    Fixture::new(&spawning(""), drawn(1, json!({ "kind": "mesh", "mesh": file, "submesh": submesh })))
        .scene(json!({ "lighting": "day" }))
}

#[test]
fn every_mesh_format_gives_the_same_bare_triangle() {
    let corners: Vec<u8> =
        [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].into_iter().flat_map(f32::to_le_bytes).collect();
    let gltf = |buffer: Value| {
        json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0, 1] }], "buffers": [merged(json!({ "byteLength": 36 }), buffer)],
            "nodes": [{ "mesh": 0 }, { "children": [2], "translation": [-2, 0, 0] }, { "mesh": 0, "scale": [1, 1.5, 1] }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }], "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
            "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
        })
        .to_string()
    };
    let text = format!("{:<1024}", gltf(json!({})));
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let glb = [
        b"glTF",
        &words(&[2, 12 + 8 + 1024 + 8 + 36, 1024])[..],
        b"JSON",
        text.as_bytes(),
        &words(&[36]),
        b"BIN\0",
        &corners,
    ]
    .concat();

    let obj =
        "\u{feff}o first\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\no second\nv -2 0 0\nv -1 0 0\nv -2 1.5 0\nf 4 5 6\n";
    let wanted = meshed("a.obj", 1).file("a.obj", obj).light(1);
    assert!(wanted.is_lit(-1.8, 1.0) && wanted.islands() == 1);
    let inline =
        gltf(json!({ "uri": format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&corners)) }));
    let files = [
        ("a.gltf", inline.into_bytes()),
        ("b.gltf", gltf(json!({ "uri": "the%20data.bin" })).into_bytes()),
        ("c.glb", glb),
    ];
    for (name, bytes) in files {
        assert!(meshed(name, 1).file(name, bytes).file("the data.bin", &corners).light(1) == wanted, "{name}");
    }
}

#[test]
fn a_key_that_does_nothing_on_a_renderer_gets_a_warning() {
    let warnings = |material| {
        let fixture =
            Fixture::new(&spawning(""), drawn(1, billboard(json!({ "material": "m" })))).material("m", material);
        fixture.compile().warnings().map(|warning| warning.message.to_string()).collect::<String>()
    };
    assert_eq!(warnings(json!({ "blend": "alpha" })), "`blend` in the material `m` does nothing on this billboard");
    assert_eq!(warnings(json!({ "blend": "additive", "stretch": 1 })), "");
}
