//! Every preset is sound, shows, stays in its bounds and follows its player. Only the biased one has a finding.

use std::collections::BTreeSet;

use crate::{
    effect::source::{Bounds, EnvironmentKind, Space},
    project::{Project, presets},
    session::StageChoice,
    tools::analysis::analyze,
};
use glam::{Vec3, Vec4Swizzles};

use super::kit::*;

#[test]
fn every_preset_plays_without_a_fault() {
    let mut kinds = BTreeSet::new();
    for (name, _) in presets::ALL {
        let project = Project::open(format!("preset:{name}").as_ref(), None).unwrap();
        assert_eq!(project.check(false), [], "{name}");
        let mut session = play(&CONTEXT, project.load().compiled.unwrap(), 0);
        assert_eq!((session.environment().floor(), session.below_floor()), (Some(0.0), None), "{name}");
        let report = analyze(&session.scene_snapshot(), || true).unwrap();
        let findings: Vec<_> = report.open_findings().map(ToString::to_string).collect();
        assert_eq!(findings.len(), usize::from(name == "biased-burst"), "{name}: {findings:#?}");
        let effect = session.compiled_scene().effects[0].clone();
        // A million particles take a software driver long.
        let ticks: &[u32] = if name == "vortex" { &[15, 30] } else { &[15, 45, 110, 240, 420] };
        // Decals need a stage to lie on, so an effect that opens with one shows against the void only later.
        let mut has_shown = false;
        for &tick in ticks {
            session.seek(tick).unwrap();
            if !has_shown {
                session
                    .view_mut()
                    .choose_stage(StageChoice { kind: Some(EnvironmentKind::None), ..StageChoice::default() });
                has_shown = Light::of(&mut session, SIZE * 2).lit().len() > 12;
            }
            let player = session.runtime().players()[0].transform.position;
            for (particles, emitter) in session.particles().unwrap().iter().zip(&effect.emitters) {
                let Bounds::Aabb { min, max } = emitter.source.bounds else { panic!("{name} has no box for bounds") };
                let origin = if emitter.source.space == Space::Local { Vec3::ZERO } else { player };
                // What has sunk through the floor is hidden by it.
                let stray = particles
                    .field("position")
                    .into_iter()
                    .map(|position| position.xyz() - origin)
                    .map(|position| position.with_y(position.y.max(min.y)))
                    .find(|position| position.clamp(min, max) != *position);
                assert_eq!(stray, None, "{name}/{} on tick {tick}", emitter.source.id);
            }
        }
        assert!(has_shown, "{name} does not show");
        assert_eq!(session.timeline().problems(), [], "{name}");
        for (emitter, counters) in effect.emitters.iter().zip(&session.counters()[0]) {
            assert!(counters.spawned > 0 && emitter.follows_player(), "{name}/{}", emitter.source.id);
            kinds.extend(emitter.source.renderers.iter().map(|renderer| renderer.kind()));
        }
    }
    assert_eq!(kinds.len(), 5);
}
