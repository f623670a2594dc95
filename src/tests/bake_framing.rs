//! A bake's camera and range are fitted to the effect.

use glam::{UVec2, Vec2, Vec3};
use serde_json::json;

use super::{bake_kit::*, kit::*};
use crate::effect::source::{
    Backdrop, BakeCamera,
    BakeMap::{Color, SixWay},
    BakeSettings,
};

fn traveller() -> Fixture {
    squares(1, &spawning("p.sprite_size = vec2(0.2); p.position = vec3(30.0, -4.0, 0.0); p.velocity.x = 8.0;"))
}

#[test]
fn the_fullest_frame_of_a_preset_spans_its_cell() {
    for name in ["smoke", "fire", "explosion"] {
        let settings =
            BakeSettings { grid: Some(UVec2::splat(3)), size: Some(UVec2::splat(128)), ..BakeSettings::default() };
        let frames = Baked::in_format(preset(name), settings, "png").frames("color");
        let fullest = frames.iter().map(Cell::span).fold(0.0, f32::max);
        assert!(fullest >= 0.9, "{name} spans {fullest}");
    }
}

#[test]
fn the_frames_hold_the_whole_way_of_a_particle() {
    let frames =
        Baked::of(&traveller(), BakeSettings { size: Some(UVec2::new(128, 64)), ..small(&[Color]) }).frames("color");
    let bounds: Vec<_> = frames.iter().map(|frame| frame.bounds(0.5).unwrap()).collect();
    assert!(bounds[0].start.x <= 3.0 && bounds[3].end.x >= 125.0, "{bounds:?}");
    // The square is a quarter of its way, and as high as it is wide.
    assert!(bounds.iter().all(|bounds| (bounds.end - bounds.start).abs_diff_eq(Vec2::splat(31.0), 2.0)), "{bounds:?}");
}

#[test]
fn a_camera_that_follows_fills_every_frame() {
    let frames = Baked::of(&traveller(), BakeSettings { follows: true, ..small(&[Color]) }).frames("color");
    assert!(frames.iter().all(|frame| frame.span() > 0.88));
}

#[test]
fn the_padding_stays_clear() {
    let wall = squares(1, &spawning("p.sprite_size = vec2(9.0);"));
    for camera in [BakeCamera::Orthographic, BakeCamera::Scene] {
        let settings = BakeSettings { padding: Some(5), camera: Some(camera), ..small(&[Color]) };
        assert_eq!(Baked::of(&wall, settings).first("color").bounds(0.0), Some(Vec2::splat(5.0)..Vec2::splat(27.0)));
    }
}

#[test]
fn only_a_perspective_camera_enlarges_what_is_near() {
    let pair =
        squares(2, &spawning("p.sprite_size = vec2(0.4); p.position = vec3(n * 2.0 - 1.0, 0.0, n * 2.0 - 1.0);"));
    let ratio = |camera| {
        let frame = Baked::of(&pair, BakeSettings { camera: Some(camera), ..single(&[Color], 96) }).first("color");
        let height = |u: f32| (0..96).map(|row| frame.at(u, row as f32 / 96.0).w).sum::<f32>();
        height(0.9) / height(0.1)
    };
    assert_near(ratio(BakeCamera::Orthographic), 1.0, 0.02);
    assert!(ratio(BakeCamera::Perspective) > 1.15);
}

#[test]
fn the_direction_turns_the_camera() {
    let code = spawning("p.sprite_size = vec2(0.3); p.position.z = n; p.color = vec4(n, 1.0 - n, 0.0, 1.0);");
    let frame =
        Baked::of(&squares(2, &code), BakeSettings { direction: Some(Vec3::X), ..single(&[Color], 32) }).first("color");
    assert!(frame.at(0.2, 0.5).x > 0.8 && frame.at(0.8, 0.5).y > 0.8, "from +X, +Z is at the left");
}

#[test]
fn the_range_holds_only_the_visible_life() {
    let code = module("", "p.sprite_size = vec2(1.0); p.lifetime = 3.0;", "p.color.a = f32(p.age < 0.5);");
    let late = Fixture::new(&code, json!({ "schedule": { "rate": 0, "bursts": [{ "time": 1, "count": 1 }] } }));
    let baked = Baked::of(&late, BakeSettings { from: None, seconds: None, ..small(&[Color]) });
    assert!(baked.frames("color").iter().all(|frame| frame.span() > 0.8));
    assert_near(baked.material()["textureSheet"]["frameRate"].as_f64().unwrap() as f32, 3.0 / 0.47, 0.8);
}

#[test]
fn the_range_holds_all_of_a_long_life() {
    let slow = squares(1, &module("", "p.sprite_size = vec2(1.0); p.lifetime = 12.0;", ""));
    let baked = Baked::of(&slow, BakeSettings { from: None, seconds: None, ..small(&[Color]) });
    assert_near(baked.material()["textureSheet"]["frameRate"].as_f64().unwrap() as f32, 3.0 / 12.0, 0.01);
}

#[test]
fn decals_and_distortions_are_left_out_and_named() {
    let puffs = || smoke(4, &spawning("p.sprite_size = vec2(0.5); p.position = vec3(a, b, c);"));
    let vast = spawning("p.sprite_size = vec2(30.0);");
    let drawn_with = |material| drawn(1, billboard(json!({ "material": material, "blend": "alpha" })));
    let with_both = puffs()
        .emitter("scorch", &vast, drawn_with("scorch"))
        .emitter("haze", &vast, drawn_with("haze"))
        .material("scorch", json!({ "decal": true }))
        .material("haze", json!({ "distortion": { "strength": 0.1 } }));
    let [plain, baked] = [puffs(), with_both].map(|fixture| Baked::of(&fixture, single(&[Color, SixWay], 32)));
    for sheet in ["color", "six-way-a"] {
        assert!(plain.first(sheet).distance(&baked.first(sheet)) < 0.003, "{sheet}");
    }
    assert!(String::from_utf8(baked.file("b.flipbook.txt")).unwrap().contains("left out: haze, scorch."));
}

#[test]
fn particles_too_faint_to_see_one_by_one_are_framed() {
    let haze = Fixture::new(&spawning("p.sprite_size = vec2(0.3); p.color.a = 0.005;"), burst(100));
    assert!(Baked::of(&haze, single(&[Color], 32)).first("color").span() > 0.85);
}

#[test]
fn the_stage_can_be_the_backdrop() {
    let fixture = squares(1, &spawning("p.position.y = 1.0;")).scene(json!({ "stage": "studio", "lighting": "day" }));
    let frame = Baked::of(&fixture, BakeSettings { backdrop: Backdrop::Stage, ..single(&[Color], 32) }).first("color");
    assert!(frame.pixels().all(|pixel| pixel.w == 1.0) && frame.at(0.0, 0.0).z > 0.3);
}
