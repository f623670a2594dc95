//! How textures are filtered: sheets, stretching, very large images and baked pictures.

use std::io::Cursor;

use glam::{UVec2, Vec3};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};

use super::kit::*;
use crate::tools::capture::{ExportRequest, Form, export};

pub fn png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn textured(spawn: &str, count: u32, renderer: Value, material: Value, image: &RgbaImage) -> Fixture {
    Fixture::new(&spawning(spawn), drawn(count, billboard(merged(json!({ "material": "m" }), renderer))))
        .material("m", merged(json!({ "texture": "t.png" }), material))
        .file("t.png", png(image))
}

/// Upright stripes, white on the left, each a quarter of the width.
fn stripes(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, _| {
        Rgba(if (x * 4 / width).is_multiple_of(2) { [255; 4] } else { [0, 0, 0, 255] })
    })
}

#[test]
fn a_cell_of_a_sheet_takes_no_colour_from_its_neighbours() {
    // Sprites from less than a pixel to many, turned and stretched.
    let spawn = "p.position = vec3(n % 6.0 - 2.5, floor(n / 6.0) - 1.5, 0.0); p.sprite_rotation = a * 6.0;
        p.sprite_size = vec2(0.7 * pow(0.83, n), 0.7 * pow(0.83, n * b)); p.age = 1.5;";
    for (width, height, columns, rows) in [(512, 512, 7, 7), (100, 37, 3, 5), (256, 256, 4, 4), (200, 130, 64, 64)] {
        // The green cell is the second of the second row, and texels across its border are red.
        let is_inside = |pixel: u32, side: u32, cells: u32| pixel * cells >= side && (pixel + 1) * cells <= side * 2;
        let sheet = RgbaImage::from_fn(width, height, |x, y| {
            Rgba(if is_inside(x, width, columns) && is_inside(y, height, rows) {
                [0, 255, 0, 255]
            } else {
                [255, 0, 0, 255]
            })
        });
        let grid = json!({ "columns": columns, "rows": rows, "frameRate": 1000, "frameCount": columns + 2 });
        let sum = textured(spawn, 24, json!({ "textureSheet": grid }), json!({}), &sheet).light(1).sum();
        assert!(sum.x == 0.0 && sum.y > 1000.0, "{columns} by {rows}: {sum}");
    }
}

#[test]
fn a_stretched_texture_stays_sharp_at_any_angle() {
    for angle in [0.0, 0.8_f32] {
        let spawn = format!("p.sprite_size = vec2(1.0); p.sprite_rotation = {angle:?};");
        let light = textured(&spawn, 1, json!({}), json!({}), &stripes(16, 2048)).light(1);
        for (across, wanted) in [(-0.75, 1.0), (-0.25, 0.0), (0.25, 1.0), (0.75, 0.0)] {
            assert_near(light.at(across * angle.cos(), across * angle.sin()).x, wanted, 0.02);
        }
    }
}

#[test]
fn splatting_filters_a_stretched_texture_as_the_rasteriser_does() {
    // Only one sprite is in view. With enough others, additive sprites skip the rasteriser.
    let spawn = "p.position.x = n * 100.0; p.sprite_size = vec2(0.1, 0.06); p.sprite_rotation = 0.3;";
    let [rasterised, splatted] =
        [1, 5000].map(|count| textured(spawn, count, json!({}), json!({}), &stripes(16, 256)).light(1));
    assert!(rasterised.pixels.iter().any(|pixel| pixel.x > 0.8));
    rasterised.pixels.iter().zip(&splatted.pixels).for_each(|(one, other)| assert_close(*one, *other, 0.005));
}

#[test]
fn a_very_large_texture_keeps_its_true_colours() {
    // Faint orange and clear green columns, in a texture just too large for half floats.
    let row: Vec<u8> = (0..4100).flat_map(|x| if x % 2 == 0 { [255, 128, 20, 2] } else { [0, 255, 0, 0] }).collect();
    let image = RgbaImage::from_raw(4100, 4100, row.repeat(4100)).unwrap();
    let mut file = Cursor::new(Vec::new());
    let encoder = image::codecs::tga::TgaEncoder::new(&mut file).disable_rle();
    image.write_with_encoder(encoder).unwrap();
    // The first sprite reads small mips, and the second is so large that it reads the base level.
    let spawn = "p.sprite_size = vec2(select(0.5, 400.0, n > 0.0)); p.position.z = select(0.0, 6.0, n > 0.0); p.velocity.z = -60.0 * n;";
    let fixture = Fixture::new(&spawning(spawn), drawn(2, billboard(json!({ "material": "m" }))))
        .material("m", json!({ "texture": "t.tga", "tint": [255, 255, 255] }))
        .file("t.tga", file.into_inner());
    let (mut session, orange) = (fixture.at(1), Vec3::new(1.0, 0.2159, 0.007));
    assert_close(Light::of(&mut session, SIZE).at(0.0, 0.0), orange, 0.003);
    session.seek(6).unwrap();
    let near = Light::of(&mut session, SIZE);
    let top_row = &near.pixels[..SIZE.x as usize];
    assert!(top_row.iter().any(|pixel| pixel.x > 1.7) && top_row.iter().any(|pixel| pixel.x < 0.3));
    top_row.iter().for_each(|pixel| assert_close(*pixel, orange * pixel.x, 0.003));
}

#[test]
fn a_baked_flipbook_plays_back_in_the_colours_of_the_live_effect() {
    let middle = |fixture: &Fixture| fixture.at(1).draw(SIZE).unwrap().read().unwrap().get_pixel(80, 60).0;
    let cases =
        [("3.0, 1.2, 0.2", "png"), ("0.3, 0.1, 0.02", "png"), ("40.0, 6.0, 0.0", "png"), ("200.0, 0.5, 0.0", "exr")];
    for (color, ending) in cases {
        let live =
            Fixture::new(&spawning(&format!("p.sprite_size = vec2(1.0); p.color = vec4({color}, 1.0);")), burst(1));
        let (folder, sheet) = (tempfile::tempdir().unwrap(), format!("baked.{ending}"));
        let request = ExportRequest {
            path: folder.path().join(&sheet),
            form: Some(Form::Flipbook),
            grid: Some(UVec2::new(2, 1)),
            size: Some(UVec2::splat(32)),
            ..ExportRequest::default()
        };
        export(&mut live.at(0), &request, &mut |_, _| true).unwrap();
        let renderer = json!({ "kind": "billboard", "material": "baked.flipbook" });
        let mut player = Fixture::new(&spawning("p.sprite_size = vec2(2.0);"), drawn(1, renderer));
        for name in [&sheet, "baked.flipbook.material.json"] {
            player = player.file(name, std::fs::read(folder.path().join(name)).unwrap());
        }
        let (played, wanted) = (middle(&player), middle(&live));
        assert!(played.iter().zip(wanted).all(|(got, want)| got.abs_diff(want) <= 1), "{played:?}, not {wanted:?}");
    }
}

#[test]
fn bloom_is_round_at_any_brightness() {
    let size = UVec2::new(320, 180);
    for brightness in [300.0, 5000.0, 60_000.0_f32] {
        let code = spawning(&format!("p.sprite_size = vec2(0.05); p.color = vec4(vec3({brightness:?}), 1.0);"));
        let picture =
            Fixture::new(&code, burst(1)).scene(json!({ "bloom": 0.1 })).at(1).draw(size).unwrap().read().unwrap();
        // How far the glow reaches in one direction before it is darker than `level`.
        let reach = |angle: f32, level: u8| {
            let pixel = |steps: &u32| (size.as_vec2() / 2.0 + glam::Vec2::from_angle(angle) * *steps as f32).as_uvec2();
            (0..120).take_while(|steps| picture.get_pixel(pixel(steps).x, pixel(steps).y)[0] >= level).count() as f32
        };
        for level in [12, 60, 180] {
            let (straight, diagonal) = (reach(0.0, level), reach(std::f32::consts::FRAC_PI_4, level));
            assert!(
                (straight - diagonal).abs() <= 1.0 + straight * 0.05,
                "{brightness} at {level}: {straight}, {diagonal}"
            );
        }
    }
}

#[test]
fn a_pack_export_keeps_the_sheet_of_a_material() {
    let sheet = json!({ "columns": 4, "rows": 2, "frameRate": 12, "frameCount": 7 });
    let compiled = textured("", 1, json!({}), json!({ "textureSheet": sheet }), &stripes(8, 8)).compile();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.pack.json");
    crate::project::export_pack(&compiled, &compiled.effects[0], &path, &Default::default()).unwrap();
    let pack: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(pack["assets"]["effect/fx"]["payload"]["emitters"][0]["renderers"][0]["textureSheet"], sheet);
}
