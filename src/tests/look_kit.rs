//! Builds particles with one material, and the images that materials name.

use glam::{Vec3, Vec4};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use super::{kit::*, textures::png};

/// One white particle at the origin, drawn with the material `m`. As a billboard, it is 2 units across.
pub fn particle(spawn: &str, renderer: Value, material: Value) -> Fixture {
    let renderer = merged(json!({ "kind": "billboard", "material": "m", "blend": "alpha" }), renderer);
    Fixture::new(&spawning(&format!("p.sprite_size = vec2(1.0); {spawn}")), drawn(1, renderer))
        .material("m", merged(json!({ "falloff": false }), material))
}

/// A square of side 2 in the plane z = 0, as a mesh with the material `m`.
pub fn mesh_square(spawn: &str, is_lit: bool, material: Value) -> Fixture {
    let obj = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
    let lighting = if is_lit { "standard" } else { "unlit" };
    let renderer = json!({ "kind": "mesh", "mesh": "square.obj", "material": "m", "lighting": lighting });
    Fixture::new(&spawning(spawn), drawn(1, renderer)).material("m", material).file("square.obj", obj)
}

/// A PNG whose texels are given from 0 to 1, as a function of their uv.
pub fn image(width: u32, height: u32, texel: impl Fn(f32, f32) -> Vec4) -> Vec<u8> {
    let to_bytes = |x: u32, y: u32| {
        let value = texel((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32);
        Rgba(value.to_array().map(|channel| (channel * 255.0).round() as u8))
    };
    png(&RgbaImage::from_fn(width, height, to_bytes))
}

pub fn plain(texel: [f32; 4]) -> Vec<u8> {
    image(8, 8, |_, _| texel.into())
}

pub fn grey(value: f32) -> Vec4 {
    Vec3::splat(value).extend(1.0)
}

/// Black on the left, and rising evenly to white on the right.
pub fn gradient() -> Vec<u8> {
    image(64, 64, |u, _| grey(u))
}

/// A normal map that leans one way everywhere.
pub fn leaning(right: f32, up: f32) -> Vec<u8> {
    image(8, 8, |_, _| (Vec3::new(right, up, (1.0 - right * right - up * up).sqrt()) * 0.5 + 0.5).extend(1.0))
}

/// Adds an unseen particle that lights the others brightly from a point.
pub fn with_lamp(fixture: Fixture, position: Vec3) -> Fixture {
    let Vec3 { x, y, z } = position;
    let spawn = format!("p.position = vec3({x:?}, {y:?}, {z:?}); p.sprite_size = vec2(0.0);");
    fixture
        .emitter("lamp", &spawning(&spawn), drawn(1, billboard(json!({ "material": "lamp" }))))
        .material("lamp", json!({ "light": { "intensity": 100, "range": 1000 } }))
}
