//! Every look of a material draws as it did when its reference image was recorded.

use emberscope::Preview;
use serde_json::{Value, json};

use crate::{
    fixture::*,
    preset_references::{HEIGHT, WIDTH, tolerance},
    reference::*,
};

const ROW: &str = "p.position = vec3(n * 1.5 - 1.5, 0.9, 0.0); p.sprite_size = vec2(0.7); p.mesh_scale = vec3(0.65);";
const BILLOWS: &str = "p.sprite_size = vec2(1.1); p.age = 0.45 + n * 0.5;";

/// Three particles in a row in the studio, with a material of this look.
fn in_studio(spawn: &str, renderer: Value, material: Value) -> Fixture {
    let camera = json!({ "position": [1.2, 2.2, 3.9], "target": [0, 0.7, 0] });
    Fixture::new(&spawning(&format!("{ROW} {spawn}")), drawn(3, merged(renderer, json!({ "material": "m" }))))
        .material("m", material)
        .scene(json!({ "stage": "studio", "lighting": "day", "camera": camera }))
}

/// A depth map of upright ridges.
fn ridges() -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    let image = image::GrayImage::from_fn(64, 64, |x, _| image::Luma([(x % 16).abs_diff(8) as u8 * 30]));
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

fn looks() -> Vec<(&'static str, Fixture)> {
    let blended = || billboard(json!({ "blend": "alpha" }));
    let orb = || json!({ "kind": "mesh", "mesh": "builtin:orb" });
    let turned = |facing: &str| {
        let spawn = "p.color = vec4(0.1, 0.3, 1.0, 1.0); p.velocity = vec3(n - 1.0, 0.5, n * 0.5) * 0.01;
            p.mesh_orientation = normalize(vec4(-0.5 * n, 0.0, 0.0, 1.0));";
        in_studio(spawn, blended(), json!({ "texture": "builtin:magic-circle", "facing": facing }))
    };
    let six_way = json!({ "a": "builtin:billow-a", "b": "builtin:billow-b" });
    let fire = json!([[0, 0, 0], [0.6, 0.04, 0], [2, 0.4, 0.02], [3, 1.6, 0.3]]);
    vec![
        ("facing-velocity", turned("velocity")),
        ("facing-axis", turned("axis")),
        ("facing-fixed", turned("fixed")),
        (
            "scroll-and-mask",
            in_studio(
                "p.color = vec4(0.1, 0.8, 1.5, 1.0); p.age = n * 0.3;",
                blended(),
                json!({ "texture": "builtin:caustics", "uvScale": [2, 1], "scroll": [0, -1], "mask": { "texture": "builtin:band" } }),
            ),
        ),
        (
            "erosion",
            in_studio(
                "p.color = vec4(0.1, 0.1, 0.12, 0.85 - n * 0.25);",
                orb(),
                json!({ "erosion": { "uvScale": [3, 1.5], "edgeColor": [6, 1.2, 0.1] } }),
            ),
        ),
        (
            "color-ramp",
            in_studio("p.age = 0.1 + n * 0.15;", blended(), json!({ "texture": "builtin:flame", "colorRamp": fire })),
        ),
        (
            "rim",
            in_studio(
                "p.color = vec4(0.0, 0.1, 0.4, 1.0 - n * 0.3);",
                orb(),
                json!({ "blend": "alpha", "rim": { "color": [0.3, 2, 6], "power": 2, "clear": 0.9 } }),
            ),
        ),
        (
            "normal-map",
            in_studio("p.color = vec4(0.2, 0.4, 0.6, 1.0);", orb(), json!({ "normalMap": "builtin:waves-normal" })),
        ),
        (
            "six-way",
            in_studio(
                &format!("{BILLOWS} p.color = vec4(0.2, 0.2, 0.2, 1.0);"),
                blended(),
                json!({ "sixWay": six_way, "colorRamp": fire }),
            ),
        ),
        (
            "motion-vectors",
            in_studio(
                BILLOWS,
                blended(),
                json!({ "sixWay": six_way, "motionVectors": { "texture": "builtin:billow-motion", "scale": 0.015 } }),
            ),
        ),
        (
            "depth-map",
            in_studio(
                "p.position.y = 0.2; p.color = vec4(1.0, 0.3, 0.1, 1.0);",
                blended(),
                json!({ "depthMap": { "texture": "ridges.png", "range": 1 } }),
            )
            .file("ridges.png", ridges()),
        ),
        (
            "decal",
            in_studio(
                "p.position.y = 0.0; p.sprite_rotation = n; p.sprite_size = vec2(0.9); p.color = vec4(0.02, 0.02, 0.02, 1.0);",
                blended(),
                json!({ "decal": true, "texture": "builtin:scorch", "emissive": [6, 1, 0.1], "emissiveMap": "builtin:cracks" }),
            ),
        ),
        ("haze", in_studio("p.sprite_size = vec2(1.0);", blended(), json!({ "distortion": { "strength": 0.15 } }))),
        (
            "shock-wave",
            in_studio(
                "p.sprite_size = vec2(0.4 + n * 0.4);",
                blended(),
                json!({ "distortion": { "strength": 0.3 }, "normalMap": "builtin:ring-normal", "falloff": false }),
            ),
        ),
    ]
}

#[test]
fn every_look_matches_its_reference() {
    assert_all_match(looks().into_iter().map(|(name, fixture)| {
        let folder = tempfile::tempdir().unwrap();
        fixture.write_to(folder.path());
        let mut preview = Preview::open(folder.path().join("test.scene.json")).unwrap();
        preview.seek(1).unwrap();
        Reference::new(format!("looks/{name}"), tolerance()).check(&preview.render(WIDTH, HEIGHT).unwrap())
    }));
}
