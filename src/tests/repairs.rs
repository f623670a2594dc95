//! A repair of a sampler, a capacity or bounds ends its finding, and keeps what the author wrote.

use glam::Vec4Swizzles;
use serde_json::json;

use super::{kit::*, repair_kit::*};
use crate::tools::analysis::FindingKind::*;

const LIBRARY: &str =
    "#import emberscope::sample::{random_vec3, sample_ball, sample_circle, sample_disc, sample_sphere}";

fn sampler(head: &str, spawn: &str) -> Fixture {
    foreign_effect(head, spawn, "", json!({}))
}

#[test]
fn a_repaired_cone_still_follows_its_constants() {
    let spawn =
        "let tilt = a * SPREAD; it.velocity = (sample_circle(b) * sin(tilt) + vec3(0.0, cos(tilt), 0.0)) * SPEED;";
    let cone = repaired(&sampler(&format!("{LIBRARY}\nconst SPREAD = 0.5; const SPEED = 3.0;"), spawn), &[PolarBias]);
    cone.assert_has("let tilt = acos(mix(1.0, cos(SPREAD), a));");
    let retuned = cone.text.replace("SPREAD = 0.5", "SPREAD = 1.0").replace("SPEED = 3.0", "SPEED = 5.0");
    let velocities = cone.fixture.file("e.vfx.wgsl", retuned).field(1, "velocity");
    assert!(velocities.iter().all(|velocity| (velocity.length() - 5.0).abs() < 1e-2));
    let widest = velocities.iter().map(|velocity| velocity.xyz().angle_between(glam::Vec3::Y)).fold(0.0, f32::max);
    assert!((0.95..1.001).contains(&widest), "{widest}");
}

#[test]
fn a_latitude_is_repaired_by_its_sine() {
    let spawn = "let lat = (a - 0.5) * 3.14159; let lon = b * 6.28318;
        it.velocity = vec3(cos(lat) * cos(lon), sin(lat), cos(lat) * sin(lon));";
    repaired(&sampler("", spawn), &[PolarBias]).assert_has("let lat = asin(a * 2.0 - 1.0);");
}

#[test]
fn an_unevenly_covered_model_gets_uniform_randoms() {
    let spawn = "it.position = sample_surface(vec3(a * a * a, b, c)).position;";
    let figure = sampler("#import emberscope::surface::sample_surface", spawn).scene(json!({ "stage": "studio" }));
    repaired(&figure, &[SurfaceBias]).assert_lacks("a * a * a");
}

#[test]
fn a_stretched_and_moved_shape_is_repaired_in_place() {
    for (spawn, repair) in [
        ("it.position = sample_sphere(vec2(a, b)) * c * vec3(0.5, 2.0, 1.0) + 4.0;", "pow(c, 1.0 / 3.0) * vec3(0.5"),
        ("it.position = sample_circle(a) * b * vec3(3.0, 1.0, 1.0);", "sqrt(b) * vec3(3.0"),
    ] {
        repaired(&sampler(LIBRARY, spawn), &[RadialBias]).assert_has(repair);
    }
}

#[test]
fn an_even_stretched_shape_is_left_alone() {
    let spawn = "it.position = sample_ball(vec3(a, b, c)) * vec3(3.0, 0.5, 1.0) + 1.0;
        it.velocity = sample_disc(vec2(c, a)) * vec3(2.0, 1.0, 1.0);";
    assert_eq!(kinds(&sampler(LIBRARY, spawn)), []);
}

#[test]
fn a_torus_and_a_mix_of_blocks_are_left_alone() {
    let head = format!("{LIBRARY}\n#import emberscope::blocks::start::add_velocity");
    let spawn = "let section = sample_disc(vec2(a, b)) * 0.4;
        it.position = sample_circle(c) * (1.55 + section.x) + vec3(0.0, section.z, 0.0);
        add_velocity(birth, it, sample_circle(rand(birth, 1u)) * rand(birth, 2u) + vec3(0.0, 1.0, 0.0));";
    assert_eq!(kinds(&sampler(&head, spawn)), []);
}

#[test]
fn a_ring_keeps_both_of_its_radii() {
    let head = format!("{LIBRARY}\nconst INNER = 0.3; const OUTER = 2.0;");
    repaired(&sampler(&head, "it.position = sample_circle(a) * mix(INNER, OUTER, b);"), &[RadialBias])
        .assert_has("sqrt(mix(INNER * INNER, OUTER * OUTER, b))");
}

#[test]
fn a_shared_helper_is_repaired_in_its_own_file() {
    let shapes = "#define_import_path team::shapes
fn disc(u: vec2f) -> vec3f { return vec3(cos(u.y * 6.2831853), 0.0, sin(u.y * 6.2831853)) * u.x; }
fn unused_here() {}";
    let fixture =
        sampler("#import team::shapes::disc", "it.position = disc(vec2(a, b)) * 2.0;").file("shapes.wgsl", shapes);
    assert_eq!(repaired(&fixture, &[RadialBias]).text, shapes.replace("* u.x;", "* sqrt(u.x);"));
}

#[test]
fn a_portable_module_gets_a_copy_of_the_sampler_and_keeps_nothing_unused() {
    let sphere = repaired(&sampler("", "it.velocity = normalize(vec3(a, b, c) - 0.5) * 3.0;"), &[CubeBias]);
    sphere.assert_has("it.velocity = sample_sphere(vec2(a, b)) * 3.0;");
    sphere.assert_has("fn sample_sphere(");
    sphere.assert_lacks("emberscope::");
    sphere.assert_lacks("let c =");
}

#[test]
fn a_repair_imports_what_it_calls_and_drops_what_it_no_longer_does() {
    let head = "#import emberscope::sample::{sample_box, sample_disc}";
    let sphere = repaired(&sampler(head, "it.velocity = normalize(sample_box(vec3(a, b, c)));"), &[CubeBias]);
    sphere.assert_has("#import emberscope::sample::{sample_disc, sample_sphere}");
}

#[test]
fn a_shared_random_gets_a_key_of_its_own() {
    let disc = repaired(&sampler(LIBRARY, "it.position = sample_disc(vec2(a, a));"), &[CorrelatedSamples]);
    disc.assert_has("sample_disc(vec2(a, rand(birth, 300u)))");
}

#[test]
fn a_one_sided_spread_is_centred() {
    repaired(&sampler("const SPREAD = 0.8;", "it.velocity = vec3(a * SPREAD, 3.0, b * SPREAD);"), &[OffCentre])
        .assert_has("vec3((a * 2.0 - 1.0) * SPREAD, 3.0, (b * 2.0 - 1.0) * SPREAD)");
}

#[test]
fn deliberate_spokes_are_no_finding() {
    for spawn in [
        "let side = sample_circle(f32(birth.particleId % 6u) / 6.0); it.velocity = vec3(0.2 * side.x, 3.0 + 0.3 * a, 0.1 * side.z);",
        "it.position = sample_circle(floor(a * 5.0) / 5.0) * b;",
    ] {
        assert_eq!(kinds(&sampler(LIBRARY, spawn)), [], "{spawn}");
    }
}

#[test]
fn twin_emitters_and_players_get_randoms_of_their_own() {
    let spray = "it.velocity = vec3(a, b, c) - 0.5;";
    repaired(&sampler("", spray).emitter("twin", &foreign_module("", spray, ""), burst(128)), &[DuplicateStream]);
    repaired(&sampler("", spray).players([json!({ "seed": 5 }), json!({ "seed": 5 })]), &[DuplicateStream])
        .assert_has("\"seed\": 6");
}

#[test]
fn fitted_bounds_hold_under_other_seeds() {
    let fields = merged(burst(2), json!({ "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 0.1 } }));
    let fixture = foreign_effect(LIBRARY, "it.position = sample_circle(a) * 3.0;", "", fields);
    let effect: serde_json::Value = serde_json::from_str(&repaired(&fixture, &[OutOfBounds]).text).unwrap();
    for (corner, sign) in [("min", -1.0), ("max", 1.0)] {
        let reach = [0, 2].map(|axis| effect["emitters"][0]["bounds"][corner][axis].as_f64().unwrap() * sign);
        assert!(reach.iter().all(|reach| (3.05..3.7).contains(reach)), "{reach:?}");
    }
}

#[test]
fn a_sprite_that_reaches_past_its_bounds_is_out_of_them() {
    let bounds = json!({ "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 1 } });
    let sized = |size: f32| foreign_effect("", &format!("it.sprite_size = vec2({size:?});"), "", bounds.clone());
    repaired(&sized(4.0), &[OutOfBounds]);
    assert_eq!(kinds(&sized(1.0)), []);
}

#[test]
fn the_overflow_finding_is_exact_to_one_particle() {
    let with_capacity = |capacity| foreign_effect("", "", "", merged(burst(20_000), json!({ "capacity": capacity })));
    repaired(&with_capacity(19_990), &[CapacityOverflow]);
    assert_eq!(kinds(&with_capacity(20_000)), []);
}

#[test]
fn an_accepted_finding_is_not_repaired() {
    let spawn = "it.position = sample_circle(a) * b; // emberscope-accept radial-bias: a hot core";
    repaired(&sampler(LIBRARY, spawn), &[]);
}
