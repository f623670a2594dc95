//! Frames that are too heavy for one submission.

use serde_json::json;

use super::{draw_paths::TILED_CONTEXT, kit::*};
use crate::{
    engine::draw::work::{SUBMISSIONS_SPLIT, TEST_WORK_LIMIT},
    session::GpuContext,
    stage::DebugView,
};

/// The picture, and how many times its work was cut, when one submission may hold `limit` pixels of work.
fn drawn_within(context: &GpuContext, fixture: &Fixture, limit: f64) -> (Light, u32) {
    let mut session = play(context, fixture.compile(), 6);
    let usual = TEST_WORK_LIMIT.replace(limit);
    SUBMISSIONS_SPLIT.set(0);
    let light = Light::of(&mut session, SIZE);
    TEST_WORK_LIMIT.set(usual);
    (light, SUBMISSIONS_SPLIT.get())
}

#[test]
fn a_heavy_frame_is_drawn_in_pieces_with_the_same_picture() {
    let code = spawning(
        "p.position = vec3(a, b, c) * 3.0 - 1.5; p.velocity = vec3(d, a, b) * 9.0 - 4.5; p.color = vec4(a, b, c, 0.3);
        p.sprite_size = vec2(select(0.6, 0.03, d < 0.5)); p.mesh_scale = vec3(0.6); p.lifetime = 0.5;",
    );
    let renderers = [
        billboard(json!({ "blend": "alpha", "sorting": "view-depth" })),
        billboard(json!({ "blend": "additive" })),
        json!({ "kind": "mesh", "mesh": "builtin:cube", "castShadows": true }),
        json!({ "kind": "mesh", "mesh": "builtin:cube" }),
        json!({ "kind": "trail", "historyLength": 4, "capacity": 2000, "width": 0.3 }),
        json!({ "kind": "ribbon", "stripKey": "alive-index", "capacity": 2000, "width": 0.2 }),
        json!({ "kind": "beam", "endpointField": "velocity", "capacity": 2000, "width": 0.3 }),
    ];
    let on_default_path = renderers.iter().map(|renderer| (&*CONTEXT, renderer));
    let in_tiles = renderers[..2].iter().map(|renderer| (&*TILED_CONTEXT, renderer));
    for (context, renderer) in on_default_path.chain(in_tiles) {
        let fixture = Fixture::new(&code, drawn(1100, renderer.clone())).scene(json!({ "stage": "studio" }));
        let ((whole, no_cuts), (in_pieces, cuts)) =
            (drawn_within(context, &fixture, 2e9), drawn_within(context, &fixture, 1e5));
        assert!(no_cuts == 0 && cuts >= 5, "{renderer}: {no_cuts} and {cuts} cuts");
        assert!(whole == in_pieces, "{renderer}");
    }
}

#[test]
fn many_small_particles_stay_in_one_submission() {
    // Were they to fill the picture, they would be forty times over the limit.
    let code = spawning("p.position = vec3(a, b, c) * 3.0 - 1.5;");
    let fixture = Fixture::new(&code, drawn(2000, billboard(json!({ "blend": "alpha" }))));
    for context in [&CONTEXT, &TILED_CONTEXT] {
        let (light, cuts) = drawn_within(context, &fixture, 1e6);
        assert!(cuts == 0 && light.lit().len() > 2000, "{cuts} cuts");
    }
}

#[test]
fn sprites_that_are_hidden_behind_others_do_not_make_a_frame_heavy() {
    // Each of them fills the picture, so together they are ten times over the limit.
    let fixture = Fixture::new(
        &spawning("p.sprite_size = vec2(9.0); p.color.a = 0.9;"),
        drawn(2000, billboard(json!({ "blend": "alpha" }))),
    );
    let (light, cuts) = drawn_within(&TILED_CONTEXT, &fixture, 4e6);
    assert!(cuts == 0 && light.lit().len() == light.pixels.len(), "{cuts} cuts");
}

#[test]
fn the_debug_views_of_a_heavy_frame_are_drawn_in_pieces_too() {
    let code = spawning("p.position = vec3(a, b, c) * 3.0 - 1.5; p.sprite_size = vec2(0.2);");
    let mut session = Fixture::new(&code, burst(900)).at(2);
    for view in [DebugView::Overdraw, DebugView::Field] {
        let [(whole, no_cuts), (in_pieces, cuts)] = [2e9, 4e4].map(|limit| {
            TEST_WORK_LIMIT.set(limit);
            let picture = session.draw_as(SIZE, view, &view.default_coloring()).unwrap().read().unwrap();
            (picture, SUBMISSIONS_SPLIT.replace(0))
        });
        assert!(no_cuts == 0 && cuts >= 2 && whole == in_pieces, "{view}: {no_cuts} and {cuts} cuts");
    }
}
