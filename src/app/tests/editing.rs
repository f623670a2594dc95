//! Edits real files through the panels, with a session behind them.

mod assets;
mod bake;
mod cost;
mod forgeax;
mod lab;
mod models;
mod parameters;
mod protecting;
mod stack;

use std::{
    fs,
    path::Path,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use tempfile::TempDir;

use super::{builder, editor_showing};
use crate::{
    app::{dock::Pane, editing::Editing, editor::Editor},
    device::Device,
    live::{Command, Live, Status},
    project::presets::PresetCopy,
    session::GpuContext,
};

const MODULE: &str = "fx.vfx.wgsl";
const EFFECT: &str = "fx.vfx.json";
/// What the module has once the slider Spread has been dragged to its end.
const WIDEST_SPREAD: &str = ", 180.0, ";

pub(super) static CONTEXT: LazyLock<GpuContext> =
    LazyLock::new(|| Device::headless().expect("a GPU or a software driver").into());

struct Studio {
    harness: Harness<'static, (Editor, Live)>,
    folder: Arc<TempDir>,
}

impl Studio {
    fn new(front: Pane) -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        PresetCopy { preset: "empty".to_owned(), name: Some("fx".to_owned()), ..PresetCopy::default() }
            .write(folder.path())
            .unwrap();
        Self::open(folder, front)
    }

    fn with(fixture: crate::tests::kit::Fixture, front: Pane) -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        fixture.write_to(folder.path());
        Self::open(folder, front)
    }

    fn open(folder: Arc<TempDir>, front: Pane) -> Self {
        let (live, editing) =
            (Live::start(CONTEXT.clone(), || ()), Editing::with_journal(folder.path().join(".journal")));
        live.send(Command::open(folder.path().join(EFFECT)));
        let frame = |ui: &mut egui::Ui, (editor, live): &mut (Editor, Live)| {
            live.take_events().into_iter().for_each(|event| editor.handle_event(event));
            editor.ui(ui, &live.status(), Default::default());
            // With no viewport, time stands still and nothing is drawn.
            editor
                .take_commands()
                .into_iter()
                .filter(|command| !matches!(command, Command::Viewport(_)))
                .for_each(|command| live.send(command));
        };
        let mut studio =
            Self { harness: builder().build_ui_state(frame, (editor_showing(front, editing), live)), folder };
        studio.until("it has loaded", |status| status.playback.is_some());
        studio
    }

    #[track_caller]
    fn until(&mut self, what: &str, holds: impl Fn(&Status) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !holds(&self.harness.state().1.status()) {
            assert!(Instant::now() < deadline, "it never happened that {what}");
            self.harness.step();
            std::thread::sleep(Duration::from_millis(10));
        }
        self.harness.run_steps(3);
    }

    /// Waits until a file that plays has these words.
    #[track_caller]
    fn until_cooked(&mut self, file: &str, words: &str) {
        self.until(words, |status| {
            let compiled = status.playback.as_ref().unwrap().runtime.compiled_scene();
            compiled.sources.get(file).is_some_and(|bytes| String::from_utf8_lossy(bytes).contains(words))
        });
    }

    fn text(&mut self, file: &str) -> String {
        self.harness.state_mut().0.editing.documents.text(file).unwrap().to_string()
    }

    fn path(&self, file: &str) -> std::path::PathBuf {
        self.folder.path().join(file)
    }

    fn stored(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// Saves a change from outside, and waits until it plays.
    fn rewrite(&mut self, file: &str, old: &str, new: &str) {
        fs::write(self.path(file), self.stored(file).replace(old, new)).unwrap();
        self.until_cooked(file, new);
    }

    fn click(&mut self, label: &str) {
        self.harness.get_all_by_label(label).last().unwrap().click();
        self.harness.run_steps(3);
    }

    fn press(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.harness.run_steps(3);
    }

    fn write(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.harness.run_steps(2);
    }

    fn enter(&mut self) {
        self.harness.key_press(Key::Enter);
        self.harness.run_steps(2);
    }

    fn pointer(&mut self, pos: Pos2, pressed: Option<bool>) {
        self.harness.event(Event::PointerMoved(pos));
        self.harness.run_steps(2);
        if let Some(pressed) = pressed {
            self.harness.event(Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            });
            self.harness.step();
        }
    }

    /// Renames an emitter through the menu of its tab in the Tweak panel.
    fn rename_emitter(&mut self, old: &str, new: &str) {
        self.harness.get_by_label(&format!("Tweak {old}")).click_secondary();
        self.harness.run_steps(3);
        self.harness.get_by_label_contains("Rename").click();
        self.harness.run_steps(3);
        self.write(new);
        self.enter();
    }

    fn drag_slider(&mut self, label: &str) {
        let rail = self.harness.get_by_role_and_label(egui::Role::Slider, label).rect();
        self.pointer(rail.center(), Some(true));
        self.pointer(rail.right_center(), Some(false));
        self.harness.run_steps(2);
    }
}

fn rate(status: &Status) -> f64 {
    status.playback.as_ref().unwrap().runtime.players()[0].effect.emitters[0].source.schedule.rate
}

#[test]
fn a_number_in_the_code_is_dragged_without_another_shader() {
    let mut studio = Studio::new(Pane::Code);
    let (before, red) =
        (studio.text(MODULE), studio.harness.get_by_label("Colour 1").rect().center() + vec2(16.0, 0.0));
    let shader = |studio: &Studio| {
        let status = studio.harness.state().1.status();
        std::sync::Arc::clone(
            &status.playback.as_ref().unwrap().runtime.compiled_scene().effects[0].emitters[0].program.shader,
        )
    };
    let first = shader(&studio);
    studio.pointer(red, Some(true));
    for distance in [30.0, 60.0, 100.0] {
        studio.pointer(red + vec2(distance, 0.0), None);
    }
    studio.until_cooked(MODULE, "vec4(2.0, 0.55");
    assert!(std::sync::Arc::ptr_eq(&first, &shader(&studio)), "something was compiled during the drag");
    studio.pointer(red + vec2(100.0, 0.0), Some(false));
    assert_eq!(studio.text(MODULE), before.replace("vec4(1.0, 0.55", "vec4(2.0, 0.55"));
    assert_eq!(studio.stored(MODULE), before);
    studio.press(Key::Z);
    assert_eq!(studio.text(MODULE), before);
}

#[test]
fn a_completion_plays_without_being_saved() {
    let mut studio = Studio::new(Pane::Code);
    studio.press(Key::G);
    studio.write("23");
    studio.enter();
    assert!(!studio.harness.state().0.editing.is_edited(), "going to a line changed the text");
    studio.write("apply_vor");
    studio.harness.get_by_label("apply_vortex");
    studio.enter();
    studio.write("(ctx, p, vec3(0.0), vec3(0.0, 1.0, 0.0), 2.0)");
    studio.until("the mistake is found", |status| status.is_stale && status.problems[0].span.is_some());
    studio.write(";");
    studio.until_cooked(MODULE, "2.0);    size_over_life");
    assert!(studio.text(MODULE).contains("#import emberscope::forces::{apply_vortex}"));
    assert!(!studio.stored(MODULE).contains("apply_vortex"));
}

#[test]
fn an_inspector_edit_changes_only_its_own_bytes_through_its_whole_history() {
    let mut studio = Studio::new(Pane::Inspector);
    let before = studio.stored(EFFECT);
    studio.harness.get_by_role_and_label(egui::Role::TreeItem, "main").click();
    studio.harness.run_steps(3);
    studio.harness.get_by_role_and_label(egui::Role::SpinButton, "Rate").click();
    studio.harness.run_steps(2);
    studio.write("45.5");
    studio.enter();
    studio.until("the new rate plays", |status| rate(status) == 45.5);
    studio.press(Key::Z);
    studio.until("the old rate plays", |status| rate(status) == 120.0);
    assert!(!studio.harness.state().0.editing.is_edited());
    studio.click("Redo");
    studio.press(Key::S);
    assert_eq!(studio.stored(EFFECT), before.replace("\"rate\": 120", "\"rate\": 45.5"));
    assert!(!studio.harness.state().0.editing.is_edited());
}

#[test]
fn an_outside_save_over_unsaved_edits_offers_both_versions() {
    let mut studio = Studio::new(Pane::Tweak);
    studio.drag_slider("Spread");
    let (mine, theirs) = (studio.text(MODULE), studio.stored(MODULE).replace("drag(ctx, p, 1.0", "drag(ctx, p, 7.0"));
    assert!(mine.contains(WIDEST_SPREAD));

    fs::write(studio.path(MODULE), &theirs).unwrap();
    studio.until_shown("Changed in two places");
    studio.press(Key::S);
    assert_eq!(studio.stored(MODULE), theirs);
    studio.click("Keep mine");
    assert_eq!(studio.text(MODULE), mine);
    studio.press(Key::Z);
    studio.until_cooked(MODULE, "drag(ctx, p, 7.0");
    assert_eq!(studio.text(MODULE), theirs);
}

fn journals(folder: &Path) -> usize {
    fs::read_dir(folder.join(".journal")).into_iter().flatten().count()
}

#[test]
fn unsaved_edits_are_never_lost_with_the_window() {
    let mut studio = Studio::new(Pane::Tweak);
    studio.drag_slider("Spread");
    let folder = Arc::clone(&studio.folder);
    let other = Studio::open(Arc::clone(&folder), Pane::Tweak);
    assert!(other.harness.query_by_label("Restore").is_none(), "the edits of a window that still runs were offered");
    drop((studio, other));

    let mut studio = Studio::open(Arc::clone(&folder), Pane::Tweak);
    studio.click("Restore");
    studio.until_cooked(MODULE, WIDEST_SPREAD);
    studio.press(Key::Q);
    studio.click("Cancel");
    assert!(!studio.harness.state().0.wants_to_quit);
    studio.press(Key::Q);
    studio.click("Save");
    assert!(studio.harness.state().0.wants_to_quit && studio.stored(MODULE).contains(WIDEST_SPREAD));
    drop(studio);
    assert_eq!(journals(folder.path()), 0);
}

#[test]
fn playback_controls_edit_nothing() {
    let mut studio = Studio::new(Pane::Tweak);
    for label in ["Mute main", "Mute main", "Timeline lanes", "Next seed"] {
        studio.click(label);
    }
    assert!(!studio.harness.state().0.editing.is_edited());
}

#[test]
fn the_palette_fits_the_capacity() {
    let mut studio = Studio::new(Pane::Tweak);
    studio.press(Key::K);
    studio.write("fit cap");
    studio.enter();
    // 120 a second, for at most 1.2 s and a tick.
    studio.until_cooked(EFFECT, "\"capacity\": 146,");
}

#[test]
fn a_motion_rig_puts_a_lone_effect_into_a_scene_until_that_is_undone() {
    let mut studio = Studio::new(Pane::Inspector);
    studio.click("Pause");
    studio.until("it has paused", |status| !status.is_playing);
    studio.harness.get_by_role_and_label(egui::Role::ComboBox, "Rig").click();
    studio.harness.run_steps(2);
    studio.click("circle");
    studio.until_cooked("fx.scene.json", "\"motion\": { \"kind\": \"circle\" }");
    assert!(!studio.harness.state().1.status().is_playing);
    studio.press(Key::Z);
    studio.until("the effect plays alone", |status| {
        status.entry.as_deref() == Some(EFFECT) && status.problems.is_empty()
    });
}

#[test]
fn a_press_moves_no_slider_of_an_emitter_without_a_rate() {
    let mut studio = Studio::new(Pane::Tweak);
    studio.rewrite(EFFECT, "\"rate\": 120", "\"rate\": 0");
    let rail = |studio: &Studio| studio.harness.get_by_role_and_label(egui::Role::Slider, "Spread").rect();
    let before = rail(&studio);
    studio.pointer(before.center(), Some(true));
    studio.harness.run_steps(2);
    assert_eq!(rail(&studio), before);
}

#[test]
fn a_burst_that_is_dragged_back_has_its_very_time_again() {
    let mut studio = Studio::new(Pane::Timeline);
    studio.rewrite(
        EFFECT,
        "\"rate\": 120",
        r#""rate": 0, "bursts": [{ "time": 2.88, "count": 1 }, { "time": 2.925, "count": 2 }]"#,
    );
    // The lanes show six seconds, from 0.
    let (before, lanes) = (studio.text(EFFECT), studio.harness.get_by_label("Timeline lanes").rect());
    let second = vec2(lanes.width() / 6.0, 0.0);
    let flag = lanes.left_top() + second * 2.925 + vec2(0.0, 64.0);
    studio.pointer(flag, Some(true));
    studio.pointer(flag + second * 1.075, None);
    assert_eq!(studio.text(EFFECT), before.replace("2.925", "4"));
    studio.pointer(flag, Some(false));
    assert_eq!(studio.text(EFFECT), before);
}

#[test]
fn an_export_goes_to_the_open_project_even_if_the_last_had_the_same_name() {
    let (mut studio, other) = (Studio::new(Pane::Export), Studio::new(Pane::Export));
    let path = other.path(EFFECT);
    studio.harness.state_mut().0.open(path.clone());
    studio.until("the other is open", |status| status.path.as_ref() == Some(&path));
    let file = other.folder.path().canonicalize().unwrap().join("exports").join("fx.gif");
    studio.harness.get_by_label(&file.display().to_string());
}

#[test]
fn both_fits_can_be_asked_for_in_a_row() {
    let mut studio = Studio::new(Pane::Inspector);
    let emitter = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap()["emitters"][0].take();
    for label in ["Fit bounds", "Fit capacity"] {
        studio.harness.get_all_by_label_contains(label).last().unwrap().click();
        studio.harness.step();
    }
    let stored = emitter(&studio.stored(EFFECT));
    studio.until("both are fitted", |status| {
        let authored = &status.playback.as_ref().unwrap().runtime.players()[0].effect.emitters[0].source.authored;
        ["bounds", "capacity"].iter().all(|key| authored[key] != stored[key])
    });
    let capacity = &emitter(&studio.text(EFFECT))["capacity"];
    studio.harness.get_by_label_contains(&format!(" m. The capacity is now {capacity}."));
}

#[test]
fn a_long_number_moves_no_other_slider() {
    let mut studio = Studio::new(Pane::Tweak);
    let rail = |studio: &Studio| studio.harness.get_by_role_and_label(egui::Role::Slider, "Drag").rect();
    let before = rail(&studio);
    studio.rewrite(MODULE, ", 20.0, ", ", -1234.5678e9, ");
    assert_eq!(rail(&studio).x_range(), before.x_range());
}

#[test]
fn an_added_emitter_is_selected_once_it_plays() {
    let mut studio = Studio::new(Pane::Inspector);
    studio.harness.key_press_modifiers(Modifiers::SHIFT, Key::A);
    studio.until_shown("Emitter's name");
    assert_eq!(studio.harness.get_by_label("Emitter's name").value().as_deref(), Some("emitter"));
}
