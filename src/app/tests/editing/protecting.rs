//! The window replaces no file unasked, and puts edits only where they belong.

use super::*;

impl Studio {
    fn send(&self, command: Command) {
        self.harness.state().1.send(command);
    }

    #[track_caller]
    pub(super) fn until_shown(&mut self, words: &str) {
        crate::tests::kit::eventually(words, || {
            self.harness.run_steps(3);
            self.harness.query_all_by_label_contains(words).next().map(drop)
        });
        self.harness.run_steps(3);
    }
}

#[test]
fn a_pack_export_asks_before_it_replaces_an_edited_file() {
    let (mut studio, module) = (Studio::new(Pane::Tweak), "x.main.vfx.wgsl");
    fs::write(studio.path(module), "mine").unwrap();
    studio.send(Command::save(crate::live::SaveRequest::Pack { player: 0, path: studio.path("x.pack.json") }));
    studio.until_shown(module);
    studio.click("Keep them");
    assert!(studio.harness.query_by_label("Replace").is_none() && !studio.path("x.pack.json").exists());
    assert_eq!(studio.stored(module), "mine");

    studio.send(Command::save(crate::live::SaveRequest::Pack { player: 0, path: studio.path("x.pack.json") }));
    studio.until_shown(module);
    studio.click("Replace");
    studio.until("it is written", |status| matches!(status.last_save, Some(Ok(_))));
    assert!(studio.stored(module).contains("vfx_spawn"));
}

#[test]
fn a_sequence_asks_before_it_replaces_a_foreign_frame() {
    let mut studio = Studio::new(Pane::Tweak);
    fs::write(studio.path("f0.png"), "mine").unwrap();
    let request = crate::tools::capture::ExportRequest {
        path: studio.path("f#.png"),
        size: Some(glam::UVec2::splat(8)),
        from: Some(0.0),
        seconds: Some(0.03),
        ..Default::default()
    };
    studio.send(Command::Export(crate::live::ExportJob { request, is_recorded: false }));
    studio.until_shown("f0.png");
    assert_eq!(studio.stored("f0.png"), "mine");
    studio.click("Replace");
    studio.until("it is written", |status| matches!(status.export, Some(crate::live::ExportStatus::Finished(Ok(_)))));
    assert_eq!(image::image_dimensions(studio.path("f0.png")).unwrap(), (8, 8));
}

#[test]
fn edits_can_follow_a_folder_that_has_moved() {
    let mut studio = Studio::new(Pane::Tweak);
    let (folder, old, new) = (Arc::clone(&studio.folder), studio.path("old"), studio.path("new"));
    PresetCopy { preset: "empty".to_owned(), name: Some("moved".to_owned()), ..PresetCopy::default() }
        .write(&old)
        .unwrap();
    studio.send(Command::open(old.clone()));
    studio.until_cooked("moved.vfx.wgsl", "launch_in_cone");
    studio.drag_slider("Spread");
    drop(studio);
    fs::rename(&old, &new).unwrap();

    let mut studio = Studio::open(Arc::clone(&folder), Pane::Tweak);
    studio.until_shown("old is gone");
    assert!(studio.harness.query_by_label("Apply to the open project").is_none());
    studio.enter();
    studio.press(Key::S);
    drop(studio);
    assert!(!folder.path().join("moved.vfx.wgsl").exists() && !old.exists());

    let mut studio = Studio::open(folder, Pane::Tweak);
    studio.send(Command::open(new));
    studio.until_shown("Apply to the open project");
    studio.click("Apply to the open project");
    studio.until_cooked("moved.vfx.wgsl", WIDEST_SPREAD);
    studio.press(Key::S);
    assert!(studio.stored("new/moved.vfx.wgsl").contains(WIDEST_SPREAD));
}

#[test]
fn a_scene_starts_anew_when_its_tick_rate_is_edited() {
    let mut studio = Studio::new(Pane::Tweak);
    fs::write(
        studio.path("a.scene.json"),
        r#"{ "sceneVersion": 1, "hz": 30, "players": [{ "effect": "fx.vfx.json" }] }"#,
    )
    .unwrap();
    studio.send(Command::open(studio.path("a.scene.json")));
    let runs_at = |hz: f64| move |status: &Status| status.playback.as_ref().unwrap().runtime.rate().hz() == hz;
    studio.until("it runs at 30 Hz", runs_at(30.0));
    studio.rewrite("a.scene.json", "30", "24");
    studio.until("it runs at 24 Hz", runs_at(24.0));
}

#[cfg(unix)]
#[test]
fn a_project_behind_links_uses_the_real_files() {
    use std::os::unix::fs::symlink;

    let (mut studio, elsewhere) = (Studio::new(Pane::Tweak), TempDir::new().unwrap());
    let (real_module, way_in) = (elsewhere.path().join("code.wgsl"), elsewhere.path().join("link"));
    fs::rename(studio.path(MODULE), &real_module).unwrap();
    symlink(&real_module, studio.path(MODULE)).unwrap();
    symlink(studio.folder.path(), &way_in).unwrap();
    studio.send(Command::open(way_in.clone()));
    studio.until("it is open", |status| status.path.as_ref() == Some(&way_in) && !status.is_opening);
    studio.rewrite(EFFECT, "\"rate\": 120", "\"rate\": 50");
    studio.rewrite(MODULE, "fn vfx_spawn", "// From outside.\nfn vfx_spawn");
    studio.drag_slider("Spread");
    studio.press(Key::S);
    assert!(studio.path(MODULE).is_symlink() && fs::read_to_string(real_module).unwrap().contains(WIDEST_SPREAD));
}
