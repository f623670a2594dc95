//! What a player's scale and rotation do to the whole effect.

use glam::{Vec3, Vec4Swizzles};
use serde_json::{Value, json};

use super::kit::*;

const HEAD: &str = "#import emberscope::{forces, player}";
const SPACES: [&str; 2] = ["local", "world"];
/// A quarter turn about z, which takes x to y.
const QUARTER_TURN: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

fn placed(space: &str, spawn: &str, update: &str, emitter: Value) -> Fixture {
    let code = module(HEAD, &format!("{spawn} player::place_in_world(ctx, p);"), update);
    Fixture::new(&code, merged(emitter, json!({ "space": space })))
}

/// Checks the width and height of what is lit, in world units.
#[track_caller]
fn assert_size(light: &Light, [width, height]: [f32; 2]) {
    let lit = light.lit();
    let size = lit.iter().copied().reduce(|a, b| a.max(b)).unwrap() - lit.into_iter().reduce(|a, b| a.min(b)).unwrap();
    assert_close(((size + 1).as_vec2() / PIXELS_PER_UNIT).extend(0.0), [width, height, 0.0], 0.11);
}

fn square(space: &str) -> Fixture {
    placed(space, "", "p.sprite_size = vec2(1.0);", burst(1))
}

#[test]
fn sprites_take_the_largest_axis_of_the_scale() {
    for space in SPACES {
        assert_size(&square(space).players([json!({ "scale": [0.1, -0.5, 0.2] })]).light(1), [1.0, 1.0]);
    }
}

#[test]
fn the_sprites_of_a_pack_keep_their_size() {
    let player = json!({ "effect": "fx.pack.json", "scale": 0.5 });
    assert_size(&square("local").also_as_pack([]).players([player]).light(1), [2.0, 2.0]);
}

#[test]
fn an_emitter_that_ignores_its_player_keeps_its_size() {
    let fixture = Fixture::new(&spawning("p.sprite_size = vec2(1.0);"), burst(1));
    assert_size(&fixture.players([json!({ "scale": 0.5 })]).light(1), [2.0, 2.0]);
}

#[test]
fn the_width_of_a_strip_scales() {
    let ribbon = json!({ "kind": "ribbon", "stripKey": "alive-index", "capacity": 2, "width": 1 });
    for space in SPACES {
        let fixture = placed(space, "p.position.x = n * 4.0;", "", drawn(2, ribbon.clone()));
        assert_size(&fixture.players([json!({ "scale": 0.5 })]).light(1), [2.0, 1.0]);
    }
}

#[test]
fn a_mesh_is_stretched_along_the_axes_of_its_turned_player() {
    let mesh = json!({ "kind": "mesh", "mesh": "builtin:cube", "lighting": "unlit" });
    for space in SPACES {
        let fixture = placed(space, "p.mesh_scale = vec3(1.5, 1.0, 0.01);", "", drawn(1, mesh.clone()));
        let player = json!({ "scale": [2, 0.5, 1], "rotation": QUARTER_TURN });
        assert_size(&fixture.players([player]).light(1), [0.5, 3.0]);
    }
}

#[test]
fn a_fixed_sprite_turns_with_its_player() {
    let emitter = drawn(1, billboard(json!({ "material": "m" })));
    let fixture = placed("world", "p.sprite_size = vec2(2.0, 0.5);", "", emitter)
        .material("m", json!({ "facing": "fixed", "falloff": false }));
    assert_size(&fixture.players([json!({ "scale": 0.5, "rotation": QUARTER_TURN })]).light(1), [0.5, 2.0]);
}

#[test]
fn a_particle_stores_no_orientation_that_nothing_draws() {
    let compiled = square("world").compile();
    assert_eq!(compiled.effects[0].emitters[0].program.layout.core("mesh_orientation").word_offset, None);
}

#[test]
fn a_scaled_player_gives_a_scaled_flight() {
    let update = "forces::apply_acceleration(ctx, p, vec3(0.0, -9.8, 0.0));
        forces::apply_wind(ctx, p, vec3(0.0, 0.0, 3.0), 1.0);
        forces::apply_attractor(ctx, p, vec3(0.0), 4.0);";
    let fixture = placed("world", "p.velocity = vec3(2.0, 5.0, 0.0);", update, burst(1));
    let particles = fixture.players([json!({}), json!({ "scale": 0.25 })]).at(40).particles().unwrap();
    let [whole, quarter] = [0, 1].map(|player| particles[player].field("position")[0].xyz());
    assert_close(quarter * 4.0, whole, 1e-4);
}

#[test]
fn gravity_never_turns_with_the_player() {
    let player = json!({ "scale": [2, 0.5, 1], "rotation": [0.2, 0.1, 0.5, 1] });
    for space in SPACES {
        let update = "forces::apply_acceleration(ctx, p, vec3(0.0, -9.8, 0.0));";
        let mut session = placed(space, "", update, burst(1)).players([player.clone()]).at(10);
        let position = session.particles().unwrap()[0].field("position")[0].xyz();
        let state = &session.runtime().players()[0];
        let in_world = state.effect.emitters[0].world_from_emitter(&state.transform).transform_point3(position);
        assert_close(in_world.normalize(), Vec3::NEG_Y, 1e-4);
    }
}
