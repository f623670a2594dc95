//! Seeks, reloads, recorded inputs and lost devices all arrive where straight play does.

use crate::{
    device::Device,
    effect::source::{Action, CameraChange, Input},
    session::{GpuContext, Session},
};
use glam::Vec3;
use proptest::prelude::*;
use serde_json::Value;

use super::kit::*;

/// The hash, and the counters of every emitter.
pub fn state(session: &mut Session) -> (String, String) {
    (session.timeline_mut().run_mut().state_hash().unwrap(), format!("{:?}", session.counters()))
}

fn lift(value: f64) -> Input {
    Input::Player(Some(0), Action::Set(vec![("lift".to_owned(), vec![value])]))
}

fn looking_at(z: f32) -> Input {
    let (position, target) = (Some(Vec3::Z * 40.0), Some(Vec3::Z * z));
    Input::Camera(CameraChange { position, target, ..CameraChange::default() })
}

#[derive(Clone, Debug)]
enum Step {
    Play(u32),
    Seek(u32),
    /// Starts a seek, and leaves it for the next step to replace.
    Aim(u32),
    Reload(usize),
    LoseDevice,
    Give(Input),
    DeleteFrom(u32),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let input = prop_oneof![
        (0..4).prop_map(|value| lift(f64::from(value) * 0.1)),
        Just(Input::Player(None, Action::Restart)),
        any::<bool>().prop_map(|on| Input::Player(Some(0), Action::Mask("e".to_owned(), on))),
        prop_oneof![Just(0.0), Just(90.0)].prop_map(looking_at),
    ];
    let step = prop_oneof![
        3 => (1..12_u32).prop_map(Step::Play),
        5 => (0..200_u32).prop_map(Step::Seek),
        2 => (0..400_u32).prop_map(Step::Aim),
        2 => (0..2_usize).prop_map(Step::Reload),
        1 => Just(Step::LoseDevice),
        4 => input.prop_map(Step::Give),
        1 => (0..200_u32).prop_map(Step::DeleteFrom),
    ];
    prop::collection::vec(step, 8..20)
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_order_of_interruptions_equals_straight_play(steps in steps(), is_interactive: bool) {
        let (revisions, mut revision) = ([busy(0.1), busy(0.2)], 0);
        let context = GpuContext::new(&Device::headless().unwrap());
        let mut session = play(&context, revisions[0].compile(), 0);
        if is_interactive {
            session.timeline_mut().make_interactive();
        }
        for step in steps {
            // Otherwise the third loss would wait for the user.
            _ = session.gpu().is_lost();
            session.gpu().allow_retry();
            session.recovering(|session| {
                match &step {
                    Step::Play(frames) => return (0..*frames).try_for_each(|_| session.play(3)),
                    Step::Seek(tick) => return session.seek(*tick),
                    Step::Aim(tick) => {
                        session.timeline_mut().request_seek(*tick);
                        session.catch_up()?;
                    }
                    Step::Reload(chosen) => {
                        revision = *chosen;
                        session.reload(context.current()?.prepare(revisions[revision].compile())?)?;
                    }
                    Step::LoseDevice => session.gpu().simulate_device_loss(),
                    Step::Give(input) => session.apply(input.clone()),
                    Step::DeleteFrom(tick) => session.timeline_mut().delete_inputs(|timed| timed.tick >= *tick),
                }
                Ok(())
            }).unwrap();
        }
        let end = session.timeline().playhead() + 10;
        _ = session.gpu().is_lost();
        session.gpu().allow_retry();
        session.seek(end).unwrap();

        let mut straight = revisions[revision].at(0);
        for tick in 0..end {
            let due = session.timeline().inputs().entries().iter().filter(|timed| timed.tick == tick);
            due.for_each(|timed| straight.apply(timed.input.clone()));
            straight.play(1).unwrap();
        }
        straight.seek(end).unwrap();
        prop_assert_eq!(state(&mut session), state(&mut straight));
    }
}

#[test]
fn a_second_loss_during_recovery_ends_at_the_same_moment() {
    let mut session = play(&GpuContext::new(&Device::headless().unwrap()), busy(0.1).compile(), 150);
    let before = session.timeline_mut().snapshot().unwrap();
    session.gpu().simulate_device_loss();
    assert!(session.gpu().is_lost());
    session
        .recovering(|session| {
            if session.timeline().recoveries() == 1 {
                session.catch_up()?;
                session.gpu().simulate_device_loss();
            }
            session.seek(150)
        })
        .unwrap();
    let after = session.timeline_mut().snapshot().unwrap();
    assert_eq!(
        (session.timeline().recoveries(), &after["stateHash"], &after["players"]),
        (2, &before["stateHash"], &before["players"])
    );
}

#[test]
fn checkpoints_spend_their_budget_near_the_playhead() {
    let mut session = Fixture::new(&spawning("p.lifetime = 0.5;"), rate(2000.0)).at(0);
    session.timeline_mut().run_mut().set_checkpoint_budget(2 << 20);
    for _ in 0..500 {
        session.play(8).unwrap();
        session.seek(session.timeline().playhead()).unwrap();
        assert!(session.timeline().run().checkpoint_bytes() <= 2 << 20);
    }
    let ticks = session.timeline().run().checkpoint_ticks();
    assert!(ticks.len() >= 4 && ticks[0] < 2000 && ticks[ticks.len() - 2] >= 4000 - 128, "{ticks:?}");
}

#[test]
fn a_reload_after_hours_keeps_the_population() {
    let falling = |fall: f32| {
        let update = format!("p.velocity.y += forgeax_vfx_parameters.lift - {fall:?};");
        Fixture::new(&module("struct VfxParameters { lift: f32 }", "p.lifetime = 1.0 + a;", &update), rate(20.0))
    };
    let mut session = falling(0.1).at(3000);
    session.apply(lift(0.5));
    session.timeline_mut().make_interactive();
    const HOURS: u32 = 2_160_000;
    session.timeline_mut().request_seek(HOURS);
    session.reload(CONTEXT.prepare(falling(0.2).compile()).unwrap()).unwrap();
    session.seek(HOURS).unwrap();
    let restart = session.timeline().inputs().entries().last().unwrap();
    assert_eq!((restart.tick, &restart.input), (HOURS - 300, &Input::Player(Some(0), Action::Restart)));

    let particles = session.particles().unwrap().swap_remove(0);
    assert!((25..=35).contains(&particles.len()));
    for (velocity, age) in particles.field("velocity").into_iter().zip(particles.field("age")) {
        assert_near(velocity.y, 0.3 * age.x / DT, 0.31);
    }

    // The restart is an ordinary input: a saved scene plays it, and the ticks before it are as they always were.
    let mut saved = falling(0.2).scene(serde_json::from_str(&session.recorded_scene().to_text()).unwrap()).at(0);
    saved.timeline_mut().make_interactive();
    saved.seek(HOURS).unwrap();
    assert_eq!(state(&mut session), state(&mut saved));
    session.seek(1500).unwrap();
    assert_eq!(state(&mut session), state(&mut falling(0.2).at(1500)));
}

#[test]
fn a_saved_scene_plays_exactly_the_inputs_that_remain() {
    let mut session = busy(0.1).at(20);
    for (tick, input) in [(20, lift(0.3)), (45, looking_at(90.0)), (60, looking_at(0.0)), (80, Input::Speed(0.5))] {
        session.seek(tick).unwrap();
        session.apply(input);
    }
    session.timeline_mut().raise("hit", Vec3::X);
    session.timeline_mut().set_seeds(11);
    session.seek(120).unwrap();
    let saved: Value = serde_json::from_str(&session.recorded_scene().to_text()).unwrap();
    assert_eq!(state(&mut busy(0.1).scene(saved).at(120)), state(&mut session));

    let plain = state(&mut busy(0.1).at(120));
    assert_ne!(state(&mut session), plain);
    session.timeline_mut().delete_inputs(|_| true);
    session.seek(120).unwrap();
    assert_eq!(state(&mut session), plain);
}

#[test]
fn auto_loop_restarts_once_although_counters_arrive_late() {
    let mut session = Fixture::new(&spawning("p.lifetime = 0.1;"), burst(5)).at(20);
    for _ in 0..5 {
        session.play(8).unwrap();
        session.loop_finished();
    }
    assert_eq!(session.timeline().inputs().entries().iter().map(|timed| timed.tick).collect::<Vec<_>>(), [52]);
}

#[test]
fn a_long_session_leaves_nothing_behind_on_the_gpu() {
    // Other tests allocate on the shared device meanwhile.
    let context = GpuContext::new(&Device::headless().unwrap());
    let mut session = play(&context, busy(0.0).compile(), 0);
    let mut round = |number: u16| {
        session.reload(context.prepare_to_draw(busy(f32::from(number % 2)).compile()).unwrap()).unwrap();
        for tick in [150, 40, 100] {
            session.seek(tick).unwrap();
            session.draw(SIZE + tick).unwrap();
        }
        context.gpu().wait(None).unwrap();
        context.gpu().allocated_bytes().unwrap()
    };
    let bytes: Vec<_> = (0..8).map(&mut round).collect();
    // No buffer is smaller than 256 bytes, and uploads that are in flight differ by less than that.
    assert!(bytes[3] > 0 && bytes[7] < bytes[3] + 256, "{bytes:?}");
}
