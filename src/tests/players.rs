//! What a player brings to its effect: a mesh, world bounds and prepared pipelines. Also emitters that only simulate.

use std::sync::Arc;

use glam::Vec3;
use serde_json::{Value, json};

use super::kit::*;
use crate::effect::{
    diagnostic::{Code, Severity},
    source::{Action, Input},
};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn with_player_mesh() -> Fixture {
    let renderer = json!({ "kind": "mesh", "mesh": { "source": "player" }, "lighting": "unlit" });
    Fixture::new(&spawning(""), merged(drawn(1, renderer), json!({ "space": "local" })))
        .file("art/triangle.obj", TRIANGLE)
}

#[test]
fn an_emitter_without_renderers_only_simulates() {
    let fixture = Fixture::new(&spawning("p.sprite_size = vec2(9.0);"), merged(burst(3), json!({ "renderers": [] })));
    assert_eq!(fixture.counters(2).alive, 3);
    assert_eq!(fixture.light(2).lit().len(), 0);
}

#[test]
fn each_player_is_drawn_with_its_own_mesh() {
    let fixture = with_player_mesh().players([
        json!({ "position": [-2, 0, 0], "mesh": "art/triangle.obj" }),
        json!({ "position": [1, 0, 0], "mesh": "builtin:sphere" }),
        json!({ "position": [-2, -1.5, 0], "mesh": "art/triangle.obj" }),
    ]);
    let compiled = fixture.compile();
    assert_eq!((compiled.warnings().count(), &compiled.player_effects[..]), (0, &[0, 1, 0][..]));
    assert!(Arc::ptr_eq(&compiled.effects[0].emitters[0].program, &compiled.effects[1].emitters[0].program));
    let light = fixture.light(1);
    assert!(
        light.is_lit(-1.7, 0.3) && !light.is_lit(-2.3, -0.2) && light.is_lit(-1.7, -1.2) && light.is_lit(1.0, -0.9)
    );
}

#[test]
fn a_cube_stands_in_for_a_player_without_a_mesh() {
    let compiled = with_player_mesh().compile();
    let notes: Vec<_> = compiled.warnings().map(|note| (note.code, note.severity)).collect();
    assert_eq!(notes, [(Code::MeshMissing, Severity::Note)]);
    assert!(with_player_mesh().light(1).is_lit(0.45, -0.45));
}

#[test]
fn a_wrong_mesh_or_box_is_reported_where_it_is_written() {
    let of_player = |player: Value| with_player_mesh().players([player]);
    let of_renderer = |keys: Value| Fixture::new(&spawning(""), drawn(1, merged(json!({ "kind": "mesh" }), keys)));
    for (fixture, file, wanted) in [
        (of_player(json!({ "mesh": "art/triangel.obj" })), "test.scene.json", "triangle.obj"),
        (of_player(json!({ "worldBounds": { "min": [0, 2, 0], "max": [1, 1, 1] } })), "test.scene.json", "above `max`"),
        (of_player(json!({ "worldBounds": { "min": [0, 0, 0] } })), "test.scene.json", "max"),
        (of_player(json!({ "preparePipelines": 1 })), "test.scene.json", "true"),
        (of_renderer(json!({ "mesh": { "source": "entity" } })), "fx.vfx.json", "player"),
        (
            of_renderer(json!({ "mesh": { "source": "player" }, "submesh": 2 }))
                .players([json!({ "mesh": "builtin:quad" })]),
            "fx.vfx.json",
            "no submesh 2",
        ),
    ] {
        let error = fixture.error();
        assert!(error.span.as_ref().unwrap().file.name == file && error.to_string().contains(wanted), "{error}");
    }
}

#[test]
fn world_bounds_decide_culling_in_place_of_the_emitters() {
    let behind = json!({ "min": [-9, -9, 6], "max": [9, 9, 7] });
    // The sphere around this box reaches into the view, and the box does not.
    let beside = json!({ "min": [8, -30, 0], "max": [9, 30, 1] });
    let pausing = |center: [i32; 3]| {
        let keys =
            json!({ "simulationWhenCulled": "pause", "bounds": { "kind": "sphere", "center": center, "radius": 1 } });
        Fixture::new(&spawning(""), merged(rate(60.0), keys))
    };
    let spawned =
        |fixture: Fixture, bounds: &Value| fixture.players([json!({ "worldBounds": bounds })]).counters(10).spawned;
    assert_eq!(spawned(pausing([0; 3]), &behind), 0);
    assert_eq!(spawned(pausing([0; 3]), &beside), 0);
    assert_eq!(spawned(pausing([0, 0, 99]), &json!({ "min": [0, 0, 0], "max": [0, 0, 0] })), 10);
    let inputs = json!([{ "tick": 2, "worldBounds": behind }, { "tick": 7, "worldBounds": false }]);
    assert_eq!(pausing([0; 3]).inputs(inputs).counters(10).spawned, 5);
}

#[test]
fn a_prepared_player_is_drawn_only_while_it_plays() {
    let fixture = Fixture::new(&spawning("p.sprite_size = vec2(1.0);"), burst(1))
        .players([json!({ "preparePipelines": true, "playing": false })])
        .inputs(json!([{ "tick": 2, "playing": true }, { "tick": 4, "playing": false }]));
    assert_eq!([2, 3, 5].map(|tick| fixture.light(tick).is_lit(0.0, 0.0)), [false, true, false]);
    assert_eq!(fixture.counters(2).spawned, 0);
}

#[test]
fn recorded_inputs_stay_with_their_players_when_one_is_deleted_and_comes_back() {
    let with_seeds = |seeds: &[u32]| {
        let players = seeds.iter().map(|seed| json!({ "seed": seed }));
        Fixture::new(&spawning(""), burst(1)).players(Vec::from_iter(players)).compile()
    };
    let mut session = play(&CONTEXT, with_seeds(&[0, 1, 2]), 2);
    (0..3)
        .for_each(|player| session.apply(Input::Player(Some(player), Action::Position(Vec3::X * (player + 1) as f32))));
    session.seek(5).unwrap();
    for (seeds, places) in [(&[1, 2][..], &[2.0, 3.0][..]), (&[0, 1, 2], &[1.0, 2.0, 3.0])] {
        session.reload(CONTEXT.prepare(with_seeds(seeds)).unwrap()).unwrap();
        session.seek(5).unwrap();
        assert_eq!(Vec::from_iter(session.runtime().players().iter().map(|player| player.home.position.x)), places);
    }
}
