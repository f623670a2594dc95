//! What each map of a bake holds.

use glam::{UVec2, Vec2, Vec3, Vec4Swizzles};
use serde_json::json;
use strum::VariantArray;

use super::{bake_kit::*, draw_paths::TILED_CONTEXT, kit::*};
use crate::effect::source::{
    Alpha,
    BakeMap::{self, *},
    BakeSettings, GameEngine, linear_from_srgb,
};

const SHEETS: [&str; 8] = ["color", "albedo", "normal", "motion", "emission", "depth", "six-way-a", "six-way-b"];

/// Returns the way to the next frame at a place, in pixels to the right and upwards.
fn motion_in_pixels(baked: &Baked, frame: usize, u: f32, v: f32) -> Vec2 {
    let scale = baked.material()["motionVectors"]["scale"].as_f64().unwrap() as f32;
    let cell = &baked.frames("motion")[frame];
    (cell.at(u, v).xy() * 2.0 - 1.0) * scale * cell.size()
}

#[test]
fn a_puff_has_the_normals_of_a_ball() {
    let puff = smoke(1, &spawning("p.sprite_size = vec2(1.0);"));
    for (engine, up) in [(GameEngine::Unity, 1.0), (GameEngine::Godot, 1.0), (GameEngine::Unreal, -1.0)] {
        let normals = Baked::of(&puff, BakeSettings { engine, ..single(&[Normal], 33) }).first("normal");
        let normal = |u, v| normals.at(u, v).xyz() * 2.0 - 1.0;
        assert_close(normal(0.5, 0.5), Vec3::Z, 0.05);
        assert!(normal(0.8, 0.5).x > 0.5 && normal(0.5, 0.2).y * up > 0.5);
        assert!(normals.pixels().all(|pixel| ((pixel.xyz() * 2.0 - 1.0).length() - 1.0).abs() < 0.2));
    }
}

#[test]
fn a_mesh_keeps_its_own_normals() {
    let code = spawning("p.mesh_orientation = vec4(0.0, 0.258819, 0.0, 0.965926);");
    let fixture = Fixture::new(&code, drawn(1, json!({ "kind": "mesh", "mesh": "builtin:cube" })));
    let normals = Baked::of(&fixture, single(&[Normal], 32)).first("normal");
    assert_close(normals.at(0.7, 0.5).xyz() * 2.0 - 1.0, [0.5, 0.0, 0.866], 0.02);
}

#[test]
fn a_turned_sprite_turns_its_normal_map() {
    let leaning_right = super::textures::png(&image::RgbaImage::from_pixel(2, 2, [204, 128, 230, 255].into()));
    let code = spawning("p.sprite_size = vec2(1.0); p.sprite_rotation = 1.5707963; p.color.a = 0.05;");
    let fixture = Fixture::new(&code, drawn(1, billboard(json!({ "material": "m", "blend": "alpha" }))))
        .material("m", json!({ "normalMap": "n.png" }))
        .file("n.png", leaning_right);
    assert_close(
        Baked::of(&fixture, single(&[Normal], 33)).first("normal").at(0.5, 0.5).xyz() * 2.0 - 1.0,
        [0.0, 0.6, 0.8],
        0.03,
    );
}

#[test]
fn depth_runs_from_the_nearest_point_to_the_farthest() {
    let code = spawning("p.sprite_size = vec2(0.4); p.position = vec3(n, 0.0, -n * n);");
    let baked = Baked::of(&squares(3, &code), single(&[Depth], 64));
    let depths = baked.first("depth");
    assert_close([0.15, 0.5, 0.85].map(|u| depths.at(u, 0.5).x), [0.0, 0.25, 1.0], 0.002);
    assert_eq!(image::load_from_memory(&baked.file("b.depth.png")).unwrap().color(), image::ColorType::L16);
    assert_near(baked.material()["depthMap"]["range"].as_f64().unwrap() as f32, 4.0 / 2.95, 0.05);
}

#[test]
fn emission_holds_only_the_light_that_is_given_off() {
    let fixture = smoke(1, &spawning("p.sprite_size = vec2(0.5); p.position.x = -1.0;")).emitter(
        "glow",
        &spawning("p.sprite_size = vec2(0.5); p.position.x = 1.0; p.color = vec4(4.0, 1.0, 0.0, 1.0);"),
        burst(1),
    );
    let baked = Baked::of(&fixture, single(&[Emission, SixWay], 48));
    let [emission, six_way] = ["emission", "six-way-b"].map(|sheet| baked.first(sheet));
    assert_eq!(baked.material()["emissive"], json!([4, 4, 4]));
    assert_close(emission.at(0.85, 0.5).xyz().map(linear_from_srgb), [1.0, 0.25, 0.0], 0.01);
    assert_eq!(emission.at(0.15, 0.5).xyz(), Vec3::ZERO);
    assert_eq!([0.15, 0.85].map(|u| six_way.at(u, 0.5).w), [0.0, 1.0]);
}

#[test]
fn motion_is_the_way_to_the_next_frame() {
    // The second has no velocity, so its motion must be found in the pictures.
    let moved = [
        (spawning("p.sprite_size = vec2(1.0); p.velocity = vec3(2.0, 1.0, 0.0);"), 0.25),
        (module("", "p.sprite_size = vec2(1.0);", "p.position = vec3(2.0, 1.0, 0.0) * p.age;"), 0.6),
    ];
    for (code, tolerance) in moved {
        let baked =
            Baked::of(&smoke(1, &code), BakeSettings { size: Some(UVec2::splat(64)), ..small(&[Color, Motion]) });
        let middles: Vec<_> = baked
            .frames("color")
            .iter()
            .map(|frame| frame.bounds(0.3).unwrap())
            .map(|seen| seen.start.midpoint(seen.end))
            .collect();
        let step = (middles[3] - middles[0]) / 3.0 * Vec2::new(1.0, -1.0);
        for (u, v) in [(0.5, 0.5), (0.25, 0.5), (0.0, 0.0)] {
            let motion = motion_in_pixels(&baked, 1, u, v);
            assert!(motion.abs_diff_eq(step, tolerance), "{motion} at {u}, {v}, and not {step}");
        }
    }
}

#[test]
fn steady_motion_takes_the_whole_range() {
    let code = spawning("p.sprite_size = vec2(1.0); p.velocity.x = 3.0;");
    let motion = Baked::of(&squares(1, &code), small(&[Motion])).first("motion");
    assert_close(motion.at(0.5, 0.5).xyz(), [1.0, 0.5, 0.0], 0.05);
}

#[test]
fn a_camera_that_follows_takes_its_own_motion_out() {
    let code = spawning("p.sprite_size = vec2(1.0); p.velocity.x = 10.0;");
    let baked = Baked::of(&smoke(1, &code), BakeSettings { follows: true, ..small(&[Motion]) });
    assert!(motion_in_pixels(&baked, 1, 0.5, 0.5).length() < 0.5);
}

#[test]
fn a_puff_shadows_another_only_from_its_own_side() {
    // A thin puff in the middle, and a thick one to its right, either beside it or far behind that place.
    let light = |blocker_depth: f32| {
        let code = spawning(&format!(
            "p.sprite_size = vec2(0.5); p.color.a = select(0.9, 0.2, n == 0.0);
            p.position = select(vec3(1.2, 0.0, {blocker_depth:?}), vec3(0.0), n == 0.0);"
        ));
        let baked = Baked::of(&smoke(9, &code), single(&[SixWay], 48));
        let [a, b] = ["six-way-a", "six-way-b"].map(|sheet| baked.first(sheet).at(0.22, 0.5));
        Vec3::new(a.x, b.x, a.y)
    };
    let (beside, behind) = (light(0.0), light(-3.0));
    assert!(beside.x < 0.3 && beside.y > 0.8 && beside.z > 0.8, "{beside}");
    assert!(behind.min_element() > 0.8, "{behind}");
}

#[test]
fn thick_smoke_is_dark_against_a_light_behind_it() {
    let baked = Baked::of(&smoke(12, &spawning("p.sprite_size = vec2(1.0); p.color.a = 0.8;")), single(&[SixWay], 32));
    let [back, front] = ["six-way-a", "six-way-b"].map(|sheet| baked.first(sheet));
    assert!(back.at(0.5, 0.5).z < 0.2 && front.at(0.5, 0.5).z > 0.6);
    assert!(back.at(0.5, 0.04).z > 0.6, "its thin rim shines");
}

#[test]
fn the_maps_share_the_colours_coverage() {
    let code = spawning("p.sprite_size = vec2(0.4); p.position = vec3(a, b, c); p.color.a = d; p.velocity.y = a;");
    let baked = Baked::of(&smoke(12, &code), small(&[Color, SixWay]));
    let alphas =
        |sheet| Vec::from_iter(baked.frames(sheet).iter().flat_map(|frame| frame.pixels().map(|pixel| pixel.w)));
    assert!(alphas("color").iter().any(|alpha| *alpha > 0.5));
    assert_eq!(alphas("color"), alphas("six-way-a"));
    assert!(alphas("color").iter().zip(alphas("albedo")).all(|(a, b)| (a - b).abs() < 0.005));
}

#[test]
fn straight_colour_is_carried_out_under_clear_pixels() {
    let code = spawning("p.sprite_size = vec2(1.0); p.color = vec4(1.0, 0.2158605, 0.0, 0.8);");
    let soft = Fixture::new(&code, drawn(1, json!({ "kind": "billboard", "blend": "alpha" })))
        .scene(json!({ "toneMap": "none" }));
    let frame = Baked::of(&soft, BakeSettings { alpha: Alpha::Straight, ..single(&[Color], 32) }).first("color");
    assert_eq!(frame.at(0.0, 0.0).w, 0.0);
    frame.pixels().for_each(|pixel| assert_close(pixel.xyz(), [1.0, 0.502, 0.0], 0.01));
}

#[test]
fn supersampling_smooths_a_hard_edge() {
    let diamond = squares(1, &spawning("p.sprite_size = vec2(1.0); p.sprite_rotation = 0.5;"));
    let partly_covered = |supersampling| {
        let frame = Baked::of(&diamond, BakeSettings { supersampling, ..single(&[Color], 48) }).first("color");
        frame.pixels().filter(|pixel| (0.1..0.7).contains(&pixel.w)).count()
    };
    assert!(partly_covered(1) == 0 && partly_covered(3) > 50);
}

#[test]
fn a_loop_has_no_seam_in_any_map() {
    let code = module(
        "",
        "p.sprite_size = vec2(0.6); p.position = vec3(a, b, c) - 0.5; p.velocity = vec3(0.6 * b, 0.3, n * 0.1);",
        "p.color = vec4(vec3(0.2 + p.age * 0.5), 0.7); p.velocity.y -= ctx.delta;",
    );
    let fixture = smoke(6, &code).material("smoke", json!({ "lit": true, "emissive": [0.3, 0.1, 0] }));
    let settings =
        BakeSettings { grid: Some(UVec2::splat(4)), seconds: Some(1.0), loops: true, ..small(BakeMap::VARIANTS) };
    let baked = Baked::of(&fixture, settings);
    for sheet in SHEETS {
        let frames = baked.frames(sheet);
        let largest_step = frames.windows(2).map(|pair| pair[0].distance(&pair[1])).fold(0.0, f32::max);
        let seam = frames[15].distance(&frames[0]);
        assert!(seam <= largest_step * 1.1, "{sheet} jumps by {seam}, and otherwise by at most {largest_step}");
    }
}

#[test]
fn tiles_bake_the_same_maps_as_quads() {
    let cloud = "p.position = vec3(a, b, c) * 2.0 - 1.0; p.velocity = vec3(d, a, b); p.color = vec4(b, c, a, 0.6);";
    let sized = |size: &str| spawning(&format!("{cloud} p.sprite_size = vec2({size}); p.mesh_scale = vec3(0.2);"));
    let fixture = smoke(30, &sized("0.4"))
        .emitter("sparks", &sized("0.02 + 0.2 * d * d"), burst(20))
        .emitter("cutouts", &sized("0.15"), drawn(4, billboard(json!({ "blend": "opaque-cutout" }))))
        .emitter(
            "trails",
            &sized("0.1"),
            drawn(4, json!({ "kind": "trail", "material": "trail", "historyLength": 6, "capacity": 8, "width": 0.03 })),
        )
        .emitter("meshes", &sized("0.1"), drawn(3, json!({ "kind": "mesh", "mesh": "builtin:cube" })))
        .material("trail", json!({ "blend": "additive" }));
    let [quads, tiles] = [&*CONTEXT, &*TILED_CONTEXT]
        .map(|context| Baked::in_format(play(context, fixture.compile(), 0), single(BakeMap::VARIANTS, 48), "png"));
    for sheet in SHEETS {
        let distance = quads.first(sheet).distance(&tiles.first(sheet));
        assert!(distance < 0.006, "{sheet} differs by {distance}");
    }
}
