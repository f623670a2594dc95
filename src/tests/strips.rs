//! How ribbons and trails break, curve and carry their textures while their emitter moves.

use glam::Vec3;
use serde_json::{Value, json};

use super::kit::*;

const HEAD: &str = "#import emberscope::{player, ribbon}";
const PLACE: &str = "player::place_in_world(ctx, p);";
/// Red rises from 0 to 1 within each repeat of the texture, and green along the whole strip.
const SHOW_U: &str = "#import emberscope::material::VfxFragment
    fn vfx_fragment(in: VfxFragment) -> vec4f { return vec4(fract(in.uv.x), in.corner.x * 0.5 + 0.5, 1.0, 1.0); }";

fn ribbon(material: &str) -> Value {
    json!({ "kind": "ribbon", "stripKey": "alive-index", "capacity": 2000, "material": material, "width": 0.1 })
}

fn trail(material: &str, history_length: u32) -> Value {
    json!({ "kind": "trail", "historyLength": history_length, "capacity": 4, "material": material, "width": 0.3 })
}

fn drawn_by(renderer: Value, schedule: Value) -> Value {
    merged(schedule, json!({ "renderers": [renderer] }))
}

/// The inputs that carry a player from x = -2 to the right, by 0.1 in each tick, followed by `more`.
fn walk(more: Value) -> Value {
    let steps = (1..40).map(|tick| json!({ "tick": tick, "position": [f64::from(tick) / 10.0 - 2.0, 0, 0] }));
    steps.chain(more.as_array().unwrap().iter().cloned()).collect()
}

fn walker(spawn: &str, emitter: Value, inputs: Value) -> Fixture {
    Fixture::new(&module(HEAD, &format!("{spawn} {PLACE}"), ""), emitter)
        .players([json!({ "position": [-2, 0, 0] })])
        .inputs(walk(inputs))
}

/// A ribbon whose emission is switched off between x = -0.6 and 0.5.
fn paused_ribbon(material: &str) -> Fixture {
    let pause = json!([{ "tick": 15, "emitting": false }, { "tick": 25, "emitting": true }]);
    walker("", drawn_by(ribbon(material), rate(60.0)), pause)
}

fn with_tiled_material(fixture: Fixture) -> Fixture {
    fixture.material("m", json!({ "tileLength": 1, "hook": "m.wgsl" })).file("m.wgsl", SHOW_U)
}

#[test]
fn a_ribbon_breaks_where_emission_paused() {
    let flat = || ribbon("builtin:flat");
    let spread =
        json!({ "rate": 0, "bursts": [{ "time": 0, "count": 15, "spreadSeconds": 0.25 }], "loopDuration": 0.42 });
    let no_rate = json!([{ "tick": 15, "rateScale": 0 }, { "tick": 25, "rateScale": 1 }]);
    let fixtures = [
        paused_ribbon("builtin:flat"),
        walker("", drawn_by(flat(), rate(60.0)), no_rate),
        walker("", drawn_by(flat(), json!({ "schedule": spread })), json!([])),
    ];
    for light in fixtures.map(|fixture| fixture.light(40)) {
        assert!(light.islands() == 2 && light.is_lit(-1.0, 0.0) && !light.is_lit(0.0, 0.0) && light.is_lit(1.0, 0.0));
    }
}

#[test]
fn a_slow_rate_is_no_pause() {
    let beads = json!({ "schedule": { "rate": 0, "bursts": [{ "time": 0, "count": 1 }], "loopDuration": 0.2 } });
    for schedule in [rate(5.0), beads] {
        assert_eq!(walker("", drawn_by(ribbon("builtin:flat"), schedule), json!([])).light(40).islands(), 1);
    }
}

#[test]
fn the_ribbon_of_a_pack_bridges_a_pause() {
    let player = json!({ "effect": "fx.pack.json", "position": [-2, 0, 0] });
    assert_eq!(paused_ribbon("builtin:flat").also_as_pack([]).players([player]).light(40).islands(), 1);
}

#[test]
fn each_piece_of_a_ribbon_has_the_whole_texture() {
    let light = paused_ribbon("m").material("m", json!({ "hook": "m.wgsl" })).file("m.wgsl", SHOW_U).light(40);
    [-1.3, 1.2].into_iter().for_each(|middle| assert_near(light.at(middle, 0.0).x, 0.5, 0.05));
}

#[test]
fn one_emitter_draws_a_ribbon_for_each_id() {
    let spawn = "ribbon::join_ribbon(ctx.particleId % 3u * 1000u); p.position.y = f32(ctx.particleId % 3u) - 1.0;";
    let light = walker(spawn, drawn_by(ribbon("builtin:flat"), rate(180.0)), json!([])).light(40);
    assert!(light.islands() == 3 && [-1.0, 0.0, 1.0].iter().all(|y| light.is_lit(0.0, *y)));
}

#[test]
fn a_ribbon_spans_its_two_points_as_the_player_places_them() {
    let spawn = "ribbon::span_ribbon(p, vec3(0.25, 0.0, 0.0), vec3(0.75, 0.0, 0.0));";
    // The player's x axis points up, and is doubled.
    let player = json!({ "position": [-2, 0, 0], "rotation": [0, 0, 1, 1], "scale": [2, 1, 1] });
    let light = walker(spawn, drawn_by(ribbon("builtin:flat"), rate(60.0)), json!([])).players([player]).light(40);
    assert_eq!([0.4, 0.6, 1.4, 1.6].map(|y| light.is_lit(0.0, y)), [false, true, true, false]);
}

#[test]
fn a_teleport_leaves_no_strip_on_the_way() {
    let jump = json!([
        { "tick": 1, "position": [-1, 0, 0] },
        { "tick": 2, "position": [1, 0, 0], "teleport": true },
        { "tick": 3, "position": [2, 0, 0] },
    ]);
    let carried = || drawn(1, trail("builtin:flat", 30));
    let emitters = [
        ("", drawn_by(ribbon("builtin:flat"), rate(120.0))),
        ("", merged(carried(), json!({ "space": "local" }))),
        ("p.position = player::player_position();", carried()),
    ];
    for (update, emitter) in emitters {
        let fixture = Fixture::new(&module(HEAD, PLACE, update), emitter).players([json!({ "position": [-2, 0, 0] })]);
        let light = fixture.inputs(jump.clone()).light(4);
        assert_eq!([-1.3, 0.0, 1.7].map(|x| light.is_lit(x, 0.0)), [true, false, true], "{update}");
    }
}

#[test]
fn a_teleport_does_not_cut_the_trail_of_a_free_particle() {
    let code = module(HEAD, &format!("p.position.x = -2.0; p.velocity.x = 30.0; {PLACE}"), "");
    let fixture = Fixture::new(&code, drawn(1, trail("builtin:flat", 30)));
    let teleported = fixture.clone().inputs(json!([{ "tick": 4, "position": [3, 0, 0], "teleport": true }]));
    assert!(teleported.light(8) == fixture.light(8));
}

#[test]
fn a_trail_keeps_its_length_at_any_speed() {
    for (history_length, speed) in [(11, 0.05), (11, 0.3), (11, 2.5), (2, 0.3)] {
        let fixture = Fixture::new(&spawning("p.velocity.x = 6.0;"), drawn(1, trail("builtin:flat", history_length)));
        let mut session = fixture.inputs(json!([{ "tick": 15, "speed": speed }])).at(15);
        for tick in [16, 17, 22, 41] {
            session.seek(tick).unwrap();
            let points = session.particles().unwrap()[0].trail(0, 0);
            assert_near(points[points.len() - 1].x - points[0].x, (history_length - 1) as f32 * 0.1, 1e-3);
        }
    }
}

#[test]
fn a_tiled_texture_stays_in_place_while_the_strip_moves_on() {
    let ribbon = walker("p.lifetime = 0.4;", drawn_by(ribbon("m"), rate(60.0)), json!([]));
    let trail = walker("", merged(drawn(1, trail("m", 24)), json!({ "space": "local" })), json!([]));
    for (fixture, u) in [(ribbon, 0.3), (trail, 0.7)] {
        let fixture = with_tiled_material(fixture);
        let [early, late] = [34, 37].map(|tick| fixture.light(tick));
        for color in [early.at(0.3, 0.0), late.at(0.3, 0.0), late.at(1.3, 0.0)] {
            assert_near(color.x, u, 0.04);
        }
        assert!((early.at(0.3, 0.0).y - late.at(0.3, 0.0).y).abs() > 0.08, "`corner` still spans the strip");
    }
}

#[test]
fn many_ribbons_of_one_burst_are_each_measured_from_their_start() {
    let spawn = "ribbon::join_ribbon(ctx.particleId % 2u);
        p.position = vec3(f32(ctx.particleId / 2u) * 0.01 - 2.0, f32(ctx.particleId % 2u), 0.0);";
    let light = with_tiled_material(Fixture::new(&module(HEAD, spawn, ""), drawn(800, ribbon("m")))).light(2);
    for (x, y) in [(-1.6, 0.0), (0.4, 1.0), (1.4, 0.0)] {
        assert_near(light.at(x, y).x, 0.4, 0.04);
    }
}

#[test]
fn a_mask_spans_a_strip_whose_texture_tiles() {
    let left_half = image::RgbaImage::from_fn(64, 1, |x, _| image::Rgba([if x < 32 { 255 } else { 0 }; 4]));
    let fixture = walker("", drawn_by(ribbon("m"), rate(60.0)), json!([]))
        .material("m", json!({ "tileLength": 1, "mask": { "texture": "half.png" } }))
        .file("half.png", super::textures::png(&left_half));
    let light = fixture.light(40);
    assert_eq!([-1.7, -1.2, -0.3, 0.3, 1.3].map(|x| light.is_lit(x, 0.0)), [true, true, true, false, false]);
}

#[test]
fn a_beam_tiles_from_its_start() {
    let beam = json!({ "kind": "beam", "endpointField": "velocity", "capacity": 1, "material": "m" });
    let code = spawning("p.position.x = -2.0; p.velocity.x = 0.04;");
    assert_near(with_tiled_material(Fixture::new(&code, drawn(1, beam))).light(1).at(0.6, 0.0).x, 0.6, 0.04);
}

#[test]
fn a_smooth_strip_follows_the_arc_through_its_points() {
    // The points are a sixth of a turn apart, so the chords pass 0.2 inside the circle.
    let on_circle = "let way = vec3(cos(f32(ctx.tick) * 1.0472), sin(f32(ctx.tick) * 1.0472), 0.0);";
    let thin_trail = merged(trail("m", 100), json!({ "width": 0.1 }));
    let cases = [
        (format!("{on_circle} p.position = way * 1.5;"), String::new(), drawn_by(ribbon("m"), rate(60.0))),
        (
            format!("{on_circle} ribbon::span_ribbon(p, way * 1.4, way * 1.6);"),
            String::new(),
            drawn_by(ribbon("m"), rate(60.0)),
        ),
        (String::new(), format!("{on_circle} p.position = way * 1.5;"), drawn(1, thin_trail)),
    ];
    for (spawn, update, emitter) in cases {
        let fixture = Fixture::new(&module(HEAD, &spawn, &update), emitter);
        let light = fixture.material("m", json!({ "smoothing": 8, "falloff": false })).light(4);
        for degrees in [30.0_f32, 90.0, 150.0] {
            let way = Vec3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0);
            let lit = [1.3, 1.5, 1.7].map(|radius| light.is_lit(way.x * radius, way.y * radius));
            assert_eq!(lit, [false, true, false], "{spawn}{update} at {degrees}");
        }
    }
}
