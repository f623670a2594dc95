//! Where and when the particles of a fast or moving emitter are born.

use glam::{Vec3, Vec4, Vec4Swizzles};
use serde_json::{Value, json};

use super::kit::*;
use crate::effect::{cook::portability_problems, diagnostic::Code};

const HEAD: &str = "#import emberscope::{events, forces, player}";
const PLACE: &str = "player::place_in_world(ctx, p);";
const BY_DISTANCE: &str = "#import emberscope::player\nconst VFX_BIRTHS_PER_UNIT = 10.0;";

fn jet(update: &str, emitter: Value) -> Fixture {
    Fixture::new(&module(HEAD, &format!("p.velocity.x = 40.0; {PLACE}"), update), emitter)
}

/// The keys with which an emitter's events spawn `fan_out` particles each in the emitter `child`.
fn event_links(fan_out: u32) -> Value {
    json!({
        "channels": [{ "id": "hit", "capacity": 64, "overflow": "drop-newest" }],
        "events": [{ "id": "puff", "channel": "hit", "subEmitter": "child", "fanOut": fan_out, "recursionDepth": 1 }],
    })
}

/// Checks that the x of the positions, once sorted, are `spacing` apart.
#[track_caller]
fn assert_even(positions: &[Vec4], spacing: f32) {
    let mut xs: Vec<_> = positions.iter().map(|position| position.x).collect();
    xs.sort_by(f32::total_cmp);
    assert!(xs.len() > 10, "{xs:?}");
    xs.windows(2).for_each(|pair| assert_near(pair[1] - pair[0], spacing, spacing * 0.1));
}

#[test]
fn a_fast_stream_is_even_at_any_tick_rate() {
    for (hz, space) in [(24, "world"), (60, "local"), (144, "world")] {
        let fixture = jet("", merged(rate(1000.0), json!({ "space": space }))).scene(json!({ "hz": hz }));
        assert_even(&fixture.field(hz / 4, "position"), 0.04);
    }
}

#[test]
fn a_spread_burst_is_even() {
    let schedule = json!({ "rate": 0, "bursts": [{ "time": 0.01, "count": 35, "spreadSeconds": 0.25 }] });
    assert_even(&jet("", json!({ "schedule": schedule })).field(20, "position"), 40.0 * 0.25 / 35.0);
}

#[test]
fn a_burst_is_born_all_at_once() {
    jet("", burst(8)).field(3, "position").iter().for_each(|position| assert_near(position.x, 120.0 * DT, 1e-5));
}

#[test]
fn age_follows_the_moment_of_birth() {
    let ages = jet("", rate(600.0)).field(6, "age");
    ages.iter().zip(1_u8..).for_each(|(age, number)| assert_near(age.x, 0.1 - f32::from(number) / 600.0, 2e-5));
}

#[test]
fn a_force_acts_from_the_moment_of_birth() {
    let fixture = jet("forces::apply_acceleration(ctx, p, vec3(0.0, -10.0, 0.0));", rate(600.0));
    let particles = &fixture.at(6).particles().unwrap()[0];
    for (velocity, age) in particles.field("velocity").into_iter().zip(particles.field("age")) {
        assert_near(velocity.y, -10.0 * age.x, 1e-5);
    }
}

#[test]
fn only_the_first_update_sees_an_age_of_zero() {
    let counts = jet("p.sub_image += f32(p.age == 0.0) * ctx.delta / ctx.delta;", rate(60.0)).field(5, "sub_image");
    assert_eq!(counts, [Vec4::X; 5]);
}

#[test]
fn a_seek_through_an_even_stream_ends_as_playing_does() {
    let schedule = json!({ "rate": 700, "bursts": [{ "time": 0.1, "count": 5 }] });
    let fixture = jet("p.lifetime = 0.31;", json!({ "schedule": schedule }));
    let (mut sought, mut played) = (fixture.at(50), fixture.at(0));
    (0..50).for_each(|_| played.play(1).unwrap());
    played.seek(50).unwrap();
    assert_eq!(sought.counters(), played.counters());
    assert_eq!(sought.timeline_mut().snapshot().unwrap(), played.timeline_mut().snapshot().unwrap());
}

#[test]
fn births_follow_the_curve_of_a_motion_rig() {
    let motion = json!({ "kind": "circle", "radius": 2, "seconds": 0.1 });
    let fixture = Fixture::new(&module(HEAD, PLACE, ""), rate(3000.0)).players([json!({ "motion": motion })]);
    fixture.field(6, "position").iter().for_each(|position| assert_near(position.length(), 2.0, 2e-3));
}

#[test]
fn the_children_of_a_stream_of_events_form_no_rings() {
    let fixture = jet("events::emit_event(0u, vec3(0.0), 1.0); p.alive = 0u;", merged(rate(600.0), event_links(1)));
    let fixture = fixture.emitter("child", &module(HEAD, &format!("p.velocity.x = 60.0; {PLACE}"), ""), json!({}));
    assert_even(&fixture.at(6).particles().unwrap()[1].field("position"), 0.1);
}

#[test]
fn children_spread_along_their_parent_make_an_even_line() {
    let update = "events::emit_event(0u, p.position + p.velocity * ctx.delta, 1.0);";
    let child = module(HEAD, "events::spread_along_parent(ctx, p);", "");
    let fixture = jet(update, merged(burst(1), event_links(4))).emitter("child", &child, json!({}));
    assert_even(&fixture.at(6).particles().unwrap()[1].field("position"), 10.0 * DT);
}

#[test]
fn births_by_distance_are_evenly_spaced_at_any_speed() {
    let moves =
        [(1, 0.03), (2, 0.25), (5, 2.0), (6, 2.5)].map(|(tick, x)| json!({ "tick": tick, "position": [x, 0, 0] }));
    let positions = Fixture::new(&module(BY_DISTANCE, PLACE, ""), json!({})).inputs(json!(moves)).field(9, "position");
    assert_eq!(positions.len(), 25);
    assert_even(&positions, 0.1);
}

#[test]
fn a_distance_rate_that_is_no_plain_number_is_refused() {
    let error = Fixture::new(&module("const VFX_BIRTHS_PER_UNIT = 2.0 * 5.0;", "", ""), json!({})).error();
    assert_eq!((error.code, error.span.as_ref().unwrap().text()), (Code::ShaderInvalid, "VFX_BIRTHS_PER_UNIT"));
}

#[test]
fn a_newborn_inherits_a_share_of_the_velocity_at_its_place_on_the_player() {
    let inherit = "player::inherit_velocity(ctx, p, 0.5);";
    // The player moves 0.1 along x, and turns 0.01 radians about z.
    let step = json!({ "tick": 1, "position": [0.1, 0, 0], "rotation": [0, 0, 0.005, 1] });
    for spawn in [format!("{inherit} {PLACE}"), format!("{PLACE} {inherit}")] {
        let fixture = Fixture::new(&module(HEAD, &format!("p.position.x = 2.0; {spawn}"), ""), rate(60.0));
        assert_close(fixture.inputs(json!([step])).field(2, "velocity")[1].xyz(), [3.0, 0.6, 0.0], 0.01);
    }
}

#[test]
fn a_teleport_leaves_no_particles_on_the_way() {
    let code = module(BY_DISTANCE, &format!("player::inherit_velocity(ctx, p, 1.0); {PLACE}"), "");
    let fixture =
        Fixture::new(&code, rate(600.0)).inputs(json!([{ "tick": 2, "position": [4, 0, 0], "teleport": true }]));
    let positions: Vec<_> = fixture.field(4, "position").into_iter().map(Vec4::truncate).collect();
    assert_eq!(positions, [[Vec3::ZERO; 20], [Vec3::X * 4.0; 20]].concat());
}

#[test]
fn the_portability_check_names_each_kind_of_motion_that_forgeax_lacks() {
    let head = format!("{BY_DISTANCE}\n#import emberscope::ribbon");
    let spawn =
        "ribbon::join_ribbon(1u); ribbon::span_ribbon(p, vec3(a), vec3(b)); player::inherit_velocity(ctx, p, c);";
    let renderer = json!({ "kind": "ribbon", "stripKey": "alive-index", "capacity": 9, "material": "m" });
    let fixture = Fixture::new(&module(&head, spawn, ""), drawn(1, renderer))
        .material("m", json!({ "tileLength": 1, "smoothing": 4 }));
    let problems = portability_problems(&fixture.compile().effects[0]);
    for name in ["VFX_BIRTHS_PER_UNIT", "join_ribbon", "span_ribbon", "inherit_velocity", "tileLength", "smoothing"] {
        assert!(problems.iter().any(|problem| problem.message.contains(&format!("`{name}`"))), "{name}");
    }
}
