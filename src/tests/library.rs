//! The WGSL library, against closed forms.

use crate::{engine::runtime::TickRate, session::Session};
use glam::{Vec3, Vec4, Vec4Swizzles};
use serde_json::json;

use super::kit::*;

const ALL: &str = "#import emberscope::{sample, noise, curve, forces, collide}\n#import forgeax_vfx::prelude";

/// The values of a `vec4` expression for `count` newborns.
fn values(count: u32, expression: &str) -> Vec<Vec4> {
    Fixture::new(&module(ALL, &format!("p.color = vec4f({expression});"), ""), burst(count)).field(1, "color")
}

/// The largest gap between the distribution of `values` and the uniform one from 0 to 1.
fn unevenness(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f32::total_cmp);
    values
        .iter()
        .zip(0_u16..)
        .map(|(value, rank)| (value - f32::from(rank) / values.len() as f32).abs())
        .fold(0.0, f32::max)
}

#[test]
fn samplers_are_uniform_in_measure() {
    type Measure = fn(Vec3) -> f32;
    let turn: Measure = |point| point.z.atan2(point.x) / std::f32::consts::TAU + 0.5;
    let cases: [(&str, Measure); 7] = [
        ("sample_sphere(vec2(a, b))", |point| point.x / 2.0 + 0.5),
        ("sample_ball(vec3(a, b, c))", |point| point.length().powi(3)),
        ("sample_shell(1.0, 2.0, vec3(a, b, c))", |point| (point.length().powi(3) - 1.0) / 7.0),
        ("sample_disc(vec2(a, b))", Vec3::length_squared),
        ("sample_ring(1.0, 3.0, vec2(a, b))", |point| (point.length_squared() - 1.0) / 8.0),
        ("sample_cylinder(vec3(a, b, c))", |point| point.y / 2.0 + 0.5),
        ("sample_hemisphere(vec3(0.0, -1.0, 0.0), vec2(a, b))", |point| -point.y),
    ];
    for (call, measure) in cases {
        let points = values(10_000, &format!("sample::{call}, 0.0"));
        // A fair sample of 10,000 goes past 0.02 less than once in a thousand.
        for measure in [measure, turn] {
            assert!(unevenness(points.iter().map(|point| measure(point.xyz()))) < 0.02, "{call}");
        }
    }
    let turned = values(10_000, "forces::rotate(sample::sample_rotation(vec3(a, b, c)), vec3(0.0, 0.0, 1.0)), 0.0");
    assert!(unevenness(turned.iter().map(|point| point.y / 2.0 + 0.5)) < 0.02);
}

#[test]
fn the_hash_is_the_one_that_the_format_defines() {
    assert_eq!(values(1, "f32(prelude::vfx_hash(1u) == 0x31251ba7u)"), [Vec4::ONE]);
}

#[test]
fn no_two_parts_of_a_random_address_commute() {
    let address = "prelude::vfx_random_words(p.id & 3u, (p.id >> 2u) & 3u, (p.id >> 4u) & 3u, p.id >> 6u)";
    let distinct: std::collections::HashSet<_> = values(256, address).iter().map(|value| value.x.to_bits()).collect();
    assert_eq!(distinct.len(), 256);
}

#[test]
fn curl_noise_has_no_divergence() {
    let slope = |axis: &str, way: &str| {
        format!(
            "(noise::curl_noise(vec3(a, b, c) * 9.0 + vec3({way})) - noise::curl_noise(vec3(a, b, c) * 9.0 - vec3({way}))).{axis} / 0.004"
        )
    };
    let terms = [slope("x", "0.002, 0.0, 0.0"), slope("y", "0.0, 0.002, 0.0"), slope("z", "0.0, 0.0, 0.002")];
    let found = values(500, &format!("{}, noise::value_noise(vec3(a, b, c) * 9.0)", terms.join(", ")));
    assert!(found.iter().all(|value| value.xyz().element_sum().abs() < 0.02 && value.w.abs() <= 1.0));
    assert!(found.iter().any(|value| value.x.abs() > 1.0));
}

#[test]
fn curves_pass_through_their_points() {
    let curves = "curve::ease_out(0.5), curve::fade_in_out(0.1, 0.2, 0.0), curve::curve_through(0.6, 1.0, 5.0, 3.0, 0.2), curve::remap(9.0, 1.0, 2.0)";
    assert!(values(1, curves)[0].abs_diff_eq(Vec4::new(0.875, 0.5, 4.0, 1.0), 1e-5));
    assert!(
        values(1, "curve::gradient_four(0.5, vec4(0.0), vec4(2.0), vec4(4.0), vec4(9.0), vec2(0.4, 0.6))")[0]
            .abs_diff_eq(Vec4::splat(3.0), 1e-5)
    );
}

#[test]
fn the_librarys_forces_do_not_depend_on_the_tick_rate() {
    let update = "if p.id == 0u { forces::apply_drag(ctx, p, 2.0); } else { forces::apply_vortex(ctx, p, vec3(0.0), vec3(0.0, 1.0, 0.0), 1.5707963); }";
    let fixture = Fixture::new(&module(ALL, "p.position.x = 1.0; p.velocity.y = 3.0 * (1.0 - n);", update), burst(2));
    for hz in [10, 240] {
        let mut session =
            Session::open(&CONTEXT, CONTEXT.prepare(fixture.compile()).unwrap(), TickRate::new(hz.into())).unwrap();
        session.seek(hz).unwrap();
        let particles = &session.particles().unwrap()[0];
        assert_near(particles.field("velocity")[0].y, 3.0 * (-2.0_f32).exp(), 1e-3);
        assert_close(particles.field("position")[1].xyz(), Vec3::NEG_Z, 5e-3);
    }
}

#[test]
fn particles_bounce_off_every_kind_of_collider() {
    let head = format!("{ALL}\n#import forgeax_vfx::data::{{camera, scene_depth}}");
    let calls = [
        "collide::collide_plane(p, vec3(0.0, 1.0, 0.0), 0.0, 0.5, 0.0)",
        "collide::collide_sphere(p, vec3(0.0, -2.0, 0.0), 2.0, 0.5, 0.0)",
        "collide::collide_scene_depth(p, forgeax_vfx_scene_depth, forgeax_vfx_camera, 0.5, 0.5, 0.0)",
    ];
    for call in calls {
        let code = module(&head, "p.position.y = 0.45; p.velocity.y = -6.0;", &format!("{call};"));
        let fixture = Fixture::new(&code, burst(1))
            .scene(json!({ "stage": "studio", "camera": { "position": [1, 3, 4], "target": [0, 0, 0] } }));
        assert_close(fixture.field(10, "velocity")[0].xyz(), [0.0, 3.0, 0.0], 0.05);
    }
}

#[test]
fn a_local_particle_meets_the_stage_where_it_is_in_the_world() {
    let head = format!("{ALL}\n#import forgeax_vfx::data::{{camera, scene_depth}}");
    let update = "collide::collide_scene_depth(p, forgeax_vfx_scene_depth, forgeax_vfx_camera, 0.5, 0.0, 0.0);";
    let fixture =
        Fixture::new(&module(&head, "p.velocity.y = -3.0;", update), merged(burst(1), json!({ "space": "local" })))
            .players([json!({ "position": [0, 1, 0] })])
            .scene(json!({ "stage": "studio", "camera": { "position": [1, 3, 4], "target": [0, 0, 0] } }));
    assert_near(fixture.field(60, "position")[0].y, -1.0, 0.02);
}
