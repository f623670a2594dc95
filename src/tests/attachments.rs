//! Players that follow a node of a model.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Quat, Vec3};
use serde_json::json;

use super::{body_kit::*, kit::*};
use crate::effect::source::{AnimatedProperty, ModelParts, Transform};

fn plate() -> ModelParts {
    parts([sheet(Vec3::ZERO, Vec3::X, Vec3::Y, 1)])
}

/// Node 0 goes 6 units along x in each tenth of a second, and then jumps back.
fn runner() -> ModelParts {
    animated(plate(), 0, AnimatedProperty::Translation, 0.1, &[&[0.0; 3], &[6.0, 0.0, 0.0]])
}

fn stream(fields: serde_json::Value) -> Fixture {
    let code = module("#import emberscope::player::place_in_world", "place_in_world(ctx, p);", "");
    Fixture::new(&code, merged(rate(6000.0), fields))
}

#[test]
fn a_players_transform_is_relative_to_its_node() {
    let code = module("#import emberscope::player::place_in_world", "p.position.x = 1.0; place_in_world(ctx, p);", "");
    let fixture = Fixture::new(&code, burst(1)).players([json!({ "position": [0, 1, 0], "scale": [3, 3, 3] })]);
    let rotation = Quat::from_rotation_z(90_f32.to_radians());
    let placement = Transform { position: Vec3::Z, rotation, scale: Vec3::splat(2.0) };
    let staged = Staged::new(&fixture, plate()).placed(placement).attached_to("0");
    assert_close(staged.positions(1)[0], [-2.0, 6.0, 1.0], 1e-4);
}

#[test]
fn a_swing_of_a_quarter_turn_a_tick_leaves_an_even_arc() {
    let keys: [&[f32]; 3] = [&[0.0, 0.0, 0.0, 1.0], &[0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2], &[0.0, 0.0, 1.0, 0.0]];
    let swing = animated(plate(), 0, AnimatedProperty::Rotation, 2.0 * DT, &keys);
    let fixture = stream(json!({})).players([json!({ "position": [1, 0, 0] })]);
    let positions = Staged::new(&fixture, swing).attached_to("0").positions(2);
    assert_eq!(positions.len(), 200);
    for pair in positions.windows(2) {
        assert_near(pair[0].length(), 1.0, 0.002);
        assert_near(pair[0].distance(pair[1]), std::f32::consts::PI / 200.0, 0.001);
    }
}

#[test]
fn nothing_is_born_on_the_jump_back_of_a_loop() {
    let positions = Staged::new(&stream(json!({})), runner()).attached_to("0").positions(7);
    assert!(positions[600..].iter().all(|position| position.x < 1.001), "{:?}", &positions[600..]);
}

#[test]
fn an_emitter_is_culled_where_its_node_has_taken_it() {
    let bounds = json!({ "kind": "sphere", "center": [0, 0, 0], "radius": 0.1 });
    let fixture = stream(json!({ "bounds": bounds, "simulationWhenCulled": "pause" }));
    let farthest = |fixture: &Fixture| {
        let positions = Staged::new(fixture, runner()).attached_to("0").positions(6);
        positions.iter().map(|position| position.x).fold(0.0, f32::max)
    };
    assert!(farthest(&fixture) < 4.1);
    assert_near(farthest(&stream(json!({ "bounds": bounds }))), 6.0, 0.02);
}
