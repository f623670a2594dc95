//! Colliders, restarts and the library's turns, at speeds and sizes that are easy to get wrong.

use glam::{Vec3, Vec4, Vec4Swizzles};
use serde_json::json;

use super::{kit::*, valid_wgsl::packed_and_loose};
use crate::{engine::runtime::TickRate, session::Session};

const HEAD: &str =
    "#import emberscope::{sample, forces, collide, player}\n#import forgeax_vfx::data::{camera, scene_depth}";
const FLOOR: &str = "collide::collide_plane(p, vec3(0.0, 1.0, 0.0), 0.0, 0.6, 0.0)";
const STAGE: &str = "collide::collide_scene_depth(p, forgeax_vfx_scene_depth, forgeax_vfx_camera, 0.1, 0.6, 0.0)";
const BALL: &str = "collide::collide_sphere(p, vec3(0.0, -0.5, 0.0), 0.5, 0.6, 0.0)";
const GRAVITY: &str = "p.velocity.y -= 9.8 * ctx.delta;";

/// Particles over the studio's floor that move and then collide. `sub_image` counts their hits.
fn colliding(count: u32, spawn: &str, before: &str, collider: &str, after: &str) -> Fixture {
    let update = format!("{before} vfx_integrate(ctx, p); p.sub_image += f32({collider}); {after} //");
    let code = module(HEAD, spawn, &update).replace("//\n    vfx_integrate(ctx, p);", "");
    Fixture::new(&code, burst(count))
        .scene(json!({ "stage": "studio", "camera": { "position": [1, 3, 4], "target": [0, 0, 0] } }))
}

/// The position and the number of hits of each particle, after so many seconds at each tick rate.
fn hits_at_rates<const N: usize>(fixture: &Fixture, seconds: f32, rates: [u32; N]) -> [Vec<(Vec3, f32)>; N] {
    let compiled = fixture.compile();
    rates.map(|hz| {
        let prepared = CONTEXT.prepare(compiled.clone()).unwrap();
        let mut session = Session::open(&CONTEXT, prepared, TickRate::new(hz.into())).unwrap();
        session.seek((seconds * hz as f32) as u32).unwrap();
        let particles = &session.particles().unwrap()[0];
        let hits = particles.field("sub_image").into_iter().map(|hits| hits.x);
        particles.field("position").into_iter().map(Vec4::truncate).zip(hits).collect()
    })
}

#[test]
fn nothing_passes_through_a_collider_at_any_speed() {
    // The speeds run from 30 to 300,000 units a second.
    let spawn = "p.position = vec3(a * 0.2 - 0.1, 1.0 + b, c * 0.2 - 0.1); p.velocity.y = -30.0 * pow(10.0, d * 4.0);";
    for collider in [FLOOR, BALL, STAGE] {
        let [particles] = hits_at_rates(&colliding(200, spawn, "", collider, ""), 0.1, [60]);
        for (position, hits) in particles {
            assert!(position.y > -0.03 && hits == 1.0, "{collider}: at {position} after {hits} hits");
        }
    }
}

#[test]
fn a_slanted_shot_from_any_side_stops_where_it_meets_the_collider() {
    // Many start outside the picture or behind the camera, and all aim at the origin.
    let spawn = "let way = sample::sample_cone(vec3(0.0, 1.0, 0.0), 1.0, vec2(a, b));
        p.position = way * (1.0 + 9.0 * c); p.velocity = -way * 700.0 * pow(10.0, d * 2.0);";
    for collider in [FLOOR, BALL, STAGE] {
        let [particles] = hits_at_rates(&colliding(1000, spawn, "", collider, ""), 0.02, [60]);
        for (position, hits) in particles {
            assert!(position.length() < 0.02 && hits == 1.0, "{collider}: at {position} after {hits} hits");
        }
    }
}

#[test]
fn a_collider_sees_a_particle_that_a_hook_moves_by_hand_but_not_one_that_wraps_around() {
    let by_hand = colliding(1, "p.position.y = 1.0;", "p.position.y -= 300.0 * ctx.delta;", BALL, "");
    assert_near(by_hand.field(3, "position")[0].y, 0.0, 1e-4);
    let wrap = "if p.position.y < -2.0 { p.position.y += 5.0; }";
    let wrapping = colliding(1, "p.position.y = -2.5; p.velocity.y = -6.0;", wrap, BALL, "");
    assert_near(wrapping.field(1, "position")[0].y, 2.4, 1e-4);
}

#[test]
fn a_ball_hits_once_a_bounce_at_any_tick_rate() {
    // From 0.5 it lands at 3.13, 1.88, 1.13, 0.68 and 0.41 units a second. The next bounce would be too low.
    for collider in [FLOOR, BALL, STAGE] {
        let fixture = colliding(1, "p.position.y = 0.5;", GRAVITY, collider, "");
        for particles in hits_at_rates(&fixture, 2.0, [30, 60, 120]) {
            let (position, hits) = particles[0];
            assert!(position.y.abs() < 2e-3 && (4.0..=5.0).contains(&hits), "{collider}: {hits} hits, at {position}");
        }
    }
}

#[test]
fn sliding_is_not_a_collision() {
    let spawn = "p.velocity.x = 0.3 + a;";
    for (collider, before, after) in [(FLOOR, GRAVITY, ""), (FLOOR, "", GRAVITY), (STAGE, GRAVITY, "")] {
        let fixture = colliding(20, spawn, before, collider, after);
        for (position, hits) in hits_at_rates(&fixture, 1.0, [30, 120]).concat() {
            assert!(hits == 0.0 && position.y.abs() < 2e-3 && position.x > 0.29, "{collider}: {hits} at {position}");
        }
    }
    let off_the_ball = colliding(20, "p.velocity.x = 0.1 + a;", GRAVITY, BALL, "");
    for (position, hits) in hits_at_rates(&off_the_ball, 1.5, [30, 120]).concat() {
        assert!(hits == 0.0 && position.x > 0.5, "{hits} hits, at {position}");
    }
}

#[test]
fn a_slow_particle_still_hits_a_wall_while_it_slides_on_the_floor() {
    let both = format!("{FLOOR} | collide::collide_plane(p, vec3(-2.0, 0.0, 0.0), -0.05, 1.0, 0.0)");
    let [particles] = hits_at_rates(&colliding(1, "p.velocity.x = 0.1;", GRAVITY, &both, ""), 1.0, [60]);
    assert_eq!(particles[0].1, 1.0);
    assert_close(particles[0].0, Vec3::ZERO, 5e-3);
}

#[test]
fn an_exported_pack_collides_as_the_effect_does() {
    let colliders = format!("{BALL} | {STAGE}");
    // A pack has other randoms, so the particles are spread by their ids.
    let spawn = "p.position = vec3(n * 0.1 - 0.97, 1.0, 0.0); p.velocity.y = -90.0 * fract(n * 0.618);";
    let [packed, loose] = packed_and_loose(&colliding(20, spawn, GRAVITY, &colliders, ""))
        .map(|compiled| play(&CONTEXT, compiled, 40).particles().unwrap()[0].field("position"));
    packed.iter().zip(loose).for_each(|(packed, loose)| assert_close(packed.xyz(), loose.xyz(), 1e-3));
}

#[test]
fn a_start_at_a_new_place_is_not_travel() {
    let code = module(HEAD, "p.velocity = player::player_velocity(); player::place_in_world(ctx, p);", "");
    let moved = json!({ "tick": 3, "position": [3, 0, 0] });
    let starts = [
        (json!({ "tick": 0 }), json!({ "tick": 3, "restart": true })),
        (json!({ "tick": 0 }), json!({ "tick": 3, "replay": true })),
        (json!({ "tick": 0, "playing": false }), json!({ "tick": 3, "playing": true })),
        (json!({ "tick": 0, "emitting": false }), json!({ "tick": 3, "emitting": true })),
    ];
    let fixture = Fixture::new(&code, rate(600.0));
    for (before, start) in starts {
        let before = merged(before, json!({ "rateScale": 1 }));
        for inputs in [json!([before, moved, start]), json!([before, start, moved])] {
            let positions = fixture.clone().inputs(inputs.clone()).field(4, "position");
            let is_there = |position: &Vec4| position.xyz().abs_diff_eq(Vec3::X * 3.0, 1e-5);
            assert!(positions.len() == 10 && positions.iter().all(is_there), "{inputs}: {positions:?}");
        }
    }
    let still_emitting = fixture.inputs(json!([merged(moved, json!({ "emitting": true }))]));
    assert_near(still_emitting.field(4, "velocity")[35].x, 180.0, 0.01);
}

#[test]
fn align_to_is_a_rotation_that_changes_smoothly_with_its_axis() {
    let spawn = "let axis = sample::sample_cone(vec3(0.0, 1.0, 0.0), 3.0, vec2(a, b));
        let point = vec3(1.0, 0.0, 0.0);
        p.position = sample::align_to(axis, point) - sample::align_to(axis + (vec3(c, d, a) - 0.5) * 0.02, point);
        p.velocity = cross(sample::align_to(axis, vec3(0.0, 0.0, 1.0)), sample::align_to(axis, point)) - axis;
        p.mesh_scale = sample::align_to(vec3(0.0, -2.0, 0.0), vec3(1.0, 2.0, 3.0));";
    let particles = &Fixture::new(&module(HEAD, spawn, ""), burst(4000)).at(1).particles().unwrap()[0];
    assert!(particles.field("position").iter().all(|change| change.length() < 0.3));
    assert!(particles.field("velocity").iter().all(|error| error.length() < 1e-4));
    assert_close(particles.field("mesh_scale")[0].xyz(), [-1.0, -2.0, 3.0], 1e-6);
}

#[test]
fn a_zero_axis_or_scale_gives_no_nan() {
    let spawn = "let zero = player::player_velocity();
        p.velocity = sample::sample_cone(zero, 0.3, vec2(a, b)) + sample::sample_hemisphere(zero, vec2(a, b));
        p.position = sample::align_to(zero, vec3(a, -b, c));
        p.color = forces::rotation_about(zero, 1.0);
        p.mesh_orientation = vec4(0.0);
        player::place_in_world(ctx, p);";
    let before = "let zero = player::player_velocity();
        forces::apply_vortex(ctx, p, zero, zero, 1.0);
        forces::apply_spin(ctx, p, zero, 1.0);
        forces::apply_attractor(ctx, p, p.position, 1.0);
        collide::collide_plane(p, zero, 1.0, 0.5, 0.5);
        collide::collide_sphere(p, p.position, 0.0, 0.5, 0.5);
        collide::collide_sphere(p, p.position, 0.1, 0.5, 0.5);";
    let code = module(HEAD, spawn, &format!("{before} {STAGE};"));
    let fixture = Fixture::new(&code, burst(8))
        .emitter("local", &code, merged(burst(8), json!({ "space": "local" })))
        .players([json!({}), json!({ "scale": [0, 0, 0] }), json!({ "scale": [1, 0, 1] })])
        .scene(json!({ "stage": "studio" }));
    let mut session = fixture.at(3);
    for particles in session.particles().unwrap() {
        let values = ["position", "velocity", "color", "mesh_orientation"].map(|name| particles.field(name)).concat();
        assert!(values.len() == 32 && values.iter().all(|value| value.is_finite()), "{values:?}");
    }
}
