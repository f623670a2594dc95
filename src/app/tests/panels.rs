//! What the panels show and send, with no session behind them.

use std::sync::Arc;

use egui_kittest::{Harness, kittest::Queryable};

use super::{builder, editor_showing};
use crate::{
    app::{dock::Pane, editor::Editor},
    effect::{
        diagnostic::{Code, Diagnostic, SourceFile},
        source::{Action, CullPolicy, Input, TimedInput},
    },
    engine::runtime::{Counters, Runtime, TickRate},
    live::{Command, Playback, Status},
    project::Project,
    session::InputLog,
};

fn status_of(preset: &str) -> Status {
    let compiled = Arc::new(Project::open(preset.as_ref(), None).unwrap().load().compiled.unwrap());
    let playback = Playback {
        below_floor: None,
        runtime: Runtime::new(&compiled, TickRate::default()),
        counters: vec![vec![Counters::default(); compiled.effects[0].emitters.len()]],
        picture: None,
        picture_scale: 1.0,
        passes: Vec::new(),
        environment: compiled.scene.environment,
        visibility: Default::default(),
        is_cull_camera_frozen: false,
        follows_recorded_camera: false,
        stage_choice: Default::default(),
        queue_overflows: 0,
        is_stalling: false,
        pool_bytes: 0,
    };
    Status { path: Some(preset.into()), is_playing: true, playback: Some(playback), ..Status::default() }
}

fn editor(status: Status, front: Pane) -> Harness<'static, Editor> {
    let frame = move |ui: &mut egui::Ui, editor: &mut Editor| editor.ui(ui, &status, Default::default());
    let mut harness = builder().build_ui_state(frame, editor_showing(front, Default::default()));
    harness.run();
    harness
}

/// Clicks, and gives the last command that this sends.
fn click(harness: &mut Harness<'_, Editor>, label: &str) -> Option<Command> {
    harness.state_mut().take_commands();
    harness.get_by_label(label).click();
    harness.run();
    harness.state_mut().take_commands().pop()
}

#[test]
fn buttons_send_their_commands() {
    let mut harness = editor(status_of("preset:fire"), Pane::Viewport);
    let Some(Command::Visibility(muted)) = click(&mut harness, "Mute flames") else { panic!("no mask was sent") };
    assert_eq!((Vec::from_iter(muted.muted), muted.hidden.len()), (vec![(0, "flames".to_owned())], 0));
    let Some(Command::Visibility(hidden)) = click(&mut harness, "Hide fire") else { panic!("nothing was hidden") };
    assert_eq!((hidden.hidden.len(), hidden.muted.len()), (7, 0));
    assert!(matches!(click(&mut harness, "Pause"), Some(Command::Play(false))));
    assert!(matches!(click(&mut harness, "Next seed"), Some(Command::Seed(1))));
}

#[test]
fn a_policy_can_be_overridden_for_the_session() {
    let mut harness = editor(status_of("preset:vortex"), Pane::Culling);
    harness.get_by_value("continue").click();
    harness.run();
    let Some(Command::Input(input)) = click(&mut harness, "pause") else { panic!("no input was sent") };
    assert_eq!(input, Input::Player(Some(0), Action::Culling("motes".to_owned(), Some(CullPolicy::Pause))));
}

#[test]
fn a_parameter_is_patched_only_when_its_widget_is_moved() {
    let mut harness = editor(status_of("preset:embers"), Pane::Parameters);
    assert!(harness.state_mut().take_commands().iter().all(|command| matches!(command, Command::Viewport(_))));
    harness.get_by_role_and_label(egui::Role::Slider, "turbulence").focus();
    harness.run();
    harness.key_press(egui::Key::ArrowRight);
    harness.run();
    let Some(Command::Input(Input::Player(Some(0), Action::Set(patch)))) = harness.state_mut().take_commands().pop()
    else {
        panic!("no patch was sent")
    };
    assert!(patch[0].0 == "turbulence" && patch[0].1[0] > 1.35);
}

#[test]
fn an_overflow_names_the_capacity_that_would_hold() {
    let mut status = status_of("preset:impact-sparks");
    status.playback.as_mut().unwrap().counters[0][0] =
        Counters { alive: 16, spawned: 16, dropped: 9, ..Counters::default() };
    let harness = editor(status, Pane::Counters);
    harness.get_by_label("dust is full: 9 spawns dropped");
    harness.get_by_label("A capacity of 17 would hold them.");
}

#[test]
fn an_error_shows_its_lines() {
    let mut status = status_of("preset:impact-sparks");
    let span = SourceFile::new("a.vfx.wgsl", "above\nthe wrong line\nbelow").span(10..15);
    status.problems.push(Diagnostic::new(Code::ShaderInvalid, "it is wrong", "right", "mend it").at(&span));
    let harness = editor(status, Pane::Counters);
    harness.get_by_label("a.vfx.wgsl:2:5");
    harness.get_by_label("   1  above\n   2  the wrong line\n   3  below");
}

#[test]
fn the_timeline_acts_on_what_is_under_the_pointer() {
    let mut status = status_of("preset:fireworks");
    let restart = TimedInput { tick: 90, input: Input::Player(Some(0), Action::Restart), span: None };
    status.timeline.inputs = InputLog::new(vec![restart.clone()]);
    let mut harness = editor(status, Pane::Timeline);
    let Some(Command::Seek(tick)) = click(&mut harness, "Timeline lanes") else { panic!("no seek was sent") };
    assert!((170..=180).contains(&tick), "the middle of six seconds is not tick {tick}");
    assert!(matches!(click(&mut harness, "tick 90  player 0: restart"), Some(Command::Seek(90))));
    harness.get_by_label("tick 90  player 0: restart").click_secondary();
    harness.run();
    let deleted = click(&mut harness, "Delete tick 90  player 0: restart");
    assert!(matches!(deleted, Some(Command::DeleteInputs(inputs)) if inputs == [restart]));
}
