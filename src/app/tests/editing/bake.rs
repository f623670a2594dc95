//! The Bake panel previews a flipbook, keeps its settings in the project file, and writes it.

use super::*;
use crate::{
    effect::source::{Action, Input, PROJECT_FILE},
    live::ExportStatus,
    session::{StageChoice, Visibility},
    tests::kit::{Fixture, burst, spawning},
    tools::capture::SheetKind,
};

fn fixture() -> Fixture {
    Fixture::new(&spawning("p.sprite_size = vec2(1.0);"), burst(1))
}

fn studio() -> Studio {
    let folder = Arc::new(TempDir::new().unwrap());
    let bake = serde_json::json!({ "grid": [2, 1], "size": [16, 16], "from": 0.1, "seconds": 0.1 });
    let project = serde_json::json!({ "projectVersion": 1, "bakes": { EFFECT: bake } });
    fixture().file(PROJECT_FILE, project.to_string()).write_to(folder.path());
    Studio::open(folder, Pane::Bake)
}

#[test]
fn a_ticked_map_appears_in_the_preview() {
    let mut studio = studio();
    studio.click("Depth");
    studio.until("the depth is previewed", |status| {
        let bake = &status.lab.bake;
        bake.comparison.is_some()
            && bake.sheets.as_ref().is_some_and(|sheets| sheets.pictures.contains_key(&SheetKind::Depth))
    });
}

#[test]
fn a_setting_is_one_undo_step_of_the_project_file() {
    let mut studio = studio();
    let before = studio.text(PROJECT_FILE);
    studio.click("Six-way");
    assert!(studio.text(PROJECT_FILE).contains(r#""six-way""#));
    studio.press(Key::Z);
    assert_eq!(studio.text(PROJECT_FILE), before);
}

#[test]
fn one_click_bakes_with_the_saved_settings() {
    let mut studio = studio();
    studio.click("Bake now");
    studio.until("it is written", |status| matches!(status.export, Some(ExportStatus::Finished(_))));
    assert_eq!(image::image_dimensions(studio.path("exports/fx.png")).unwrap(), (32, 16));
}

#[test]
fn closing_the_panel_ends_its_preview() {
    let mut studio = studio();
    studio.until("it is framed", |status| status.lab.bake.framing.is_some());
    studio.harness.state_mut().0.settings.layouts.reveal(Pane::Tweak);
    studio.until("the crop is gone", |status| status.lab.bake.framing.is_none());
}

#[test]
fn a_bake_remembers_what_was_set_in_the_window() {
    let mut first = studio();
    let emitter = (0, "e".to_owned());
    let isolated = Visibility { isolated: [emitter.clone()].into(), ..Visibility::default() };
    first.harness.state().1.send(Command::Visibility(isolated.clone()));
    first.harness.state().1.send(Command::Input(Input::Player(Some(0), Action::Seed(7))));
    first.harness.state().1.send(Command::Stage(StageChoice { exposure: Some(1.5), ..StageChoice::default() }));
    let is_set_up = |status: &Status| {
        status.playback.as_ref().is_some_and(|playback| {
            (&playback.visibility, playback.stage_choice.exposure) == (&isolated, Some(1.5))
                && playback.runtime.players()[0].seed == 7
        })
    };
    first.until("it is set up", is_set_up);
    first.click("Bake now");
    let saved = first.text(PROJECT_FILE);

    let folder = Arc::new(TempDir::new().unwrap());
    fixture().file(PROJECT_FILE, saved).write_to(folder.path());
    Studio::open(folder, Pane::Bake).until("it is set up again", is_set_up);
}

#[test]
fn the_saved_setup_follows_a_renamed_emitter() {
    let bake = serde_json::json!({ "setup": { "players": [{ "mute": ["e"], "hide": { "e": [0] } }] } });
    let project = serde_json::json!({ "projectVersion": 1, "bakes": { EFFECT: bake } }).to_string();
    let mut studio = Studio::with(fixture().file(PROJECT_FILE, &project), Pane::Tweak);
    studio.rename_emitter("e", "flames");
    let saved: serde_json::Value = serde_json::from_str(&studio.text(PROJECT_FILE)).unwrap();
    let player = serde_json::json!({ "mute": ["flames"], "hide": { "flames": [0] } });
    assert_eq!(saved["bakes"][EFFECT]["setup"]["players"][0], player);
    studio.press(Key::Z);
    assert!(studio.text(PROJECT_FILE) == project && !studio.text(EFFECT).contains("flames"));
}
