//! The Bake panel previews a flipbook, keeps its settings in the project file, and writes it.

use super::*;
use crate::{
    effect::source::PROJECT_FILE,
    live::ExportStatus,
    tests::kit::{Fixture, burst, spawning},
    tools::capture::SheetKind,
};

fn studio() -> Studio {
    let folder = Arc::new(TempDir::new().unwrap());
    let bake = serde_json::json!({ "grid": [2, 1], "size": [16, 16], "from": 0.1, "seconds": 0.1 });
    let project = serde_json::json!({ "projectVersion": 1, "bakes": { EFFECT: bake } });
    Fixture::new(&spawning("p.sprite_size = vec2(1.0);"), burst(1))
        .file(PROJECT_FILE, project.to_string())
        .write_to(folder.path());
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
