//! Where the floor stands under a lone effect, and what is offered when it hides that effect.

use serde_json::json;

use super::kit::*;
use crate::{
    effect::source::EnvironmentKind,
    project::Project,
    session::{BelowFloor, Session, StageChoice},
    tools::capture::capture,
};

/// A cloud of one unit around this height, opened without its scene.
fn lone_cloud(height: f32, space: &str) -> Session {
    let code =
        spawning(&format!("p.position = vec3(a, b + {height:?}, c) - 0.5; p.color = vec4(20.0, 0.0, 0.0, 1.0);"));
    let fixture = Fixture::new(&code, merged(burst(300), json!({ "space": space })));
    play(&CONTEXT, fixture.project("fx.vfx.json").load().compiled.unwrap(), 2)
}

fn red_pixels(session: &mut Session) -> usize {
    Light::of(session, SIZE).pixels.iter().filter(|pixel| pixel.x > 10.0).count()
}

#[test]
fn the_floor_stays_at_zero_whatever_the_bounds() {
    let session = lone_cloud(0.6, "local");
    assert_eq!((session.environment().floor(), session.below_floor()), (Some(0.0), None));
}

#[test]
fn an_effect_under_the_floor_can_be_brought_into_view() {
    for height in [0.0, -3.0] {
        let mut session = lone_cloud(height, "local");
        assert!(red_pixels(&mut session) > 500, "{height} is not seen");
        assert_near(session.below_floor().unwrap().lift.unwrap(), 0.6 - height, 0.11);

        session.lift_above_floor().unwrap();
        session.seek(4).unwrap();
        assert_eq!(session.below_floor(), None);
        let seen = red_pixels(&mut session);
        session.view_mut().choose_stage(StageChoice { kind: Some(EnvironmentKind::None), ..StageChoice::default() });
        assert!(seen > 500 && seen.abs_diff(red_pixels(&mut session)) < 20, "{height} is still hidden");
    }
}

#[test]
fn no_lift_is_offered_for_particles_that_ignore_their_player() {
    assert_eq!(lone_cloud(-3.0, "world").below_floor(), Some(BelowFloor { share: 1.0, lift: None }));
}

#[test]
fn a_repro_keeps_the_floor_that_it_was_made_with() {
    let mut repro = capture(&mut lone_cloud(0.0, "local"), SIZE, "").unwrap();
    repro.manifest.view.environment.floor_height = Some(-20.0);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.vfxrepro");
    std::fs::write(&path, repro.to_bytes()).unwrap();
    assert_eq!(Project::open(&path, None).unwrap().load().compiled.unwrap().scene.environment.floor(), Some(-20.0));
}
