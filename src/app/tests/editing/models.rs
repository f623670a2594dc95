//! Models are added, placed, animated and attached to through the panels.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::*;
use crate::{
    edit::{AttachTarget, SceneChange},
    project::CompiledScene,
};

const SCENE: &str = "fx.scene.json";

/// Writes a model outside the project: a triangle 2 m wide on a node `hand`, with the clips `Idle` and `Wave`.
fn hero() -> (TempDir, std::path::PathBuf) {
    let numbers: [f32; 11] = [0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0];
    let data = BASE64_STANDARD.encode(bytemuck::bytes_of(&numbers));
    let clip = |name| json!({ "name": name, "samplers": [{ "input": 1, "output": 2 }], "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }] });
    let fingers = (0..10).map(|number| json!({ "name": format!("finger{number}") }));
    let hand = json!({ "name": "hand", "mesh": 0, "children": (1..=10).collect::<Vec<_>>() });
    let file = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": 44, "uri": format!("data:application/octet-stream;base64,{data}") }],
        "bufferViews": [{ "buffer": 0, "byteLength": 44 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [2, 1, 0] },
            { "bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1] },
            { "bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3" },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "nodes": std::iter::once(hand).chain(fingers).collect::<Vec<_>>(),
        "scenes": [{ "nodes": [0] }],
        "animations": [clip("Idle"), clip("Wave")],
    });
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("hero.gltf");
    fs::write(&path, file.to_string()).unwrap();
    (folder, path)
}

impl Studio {
    /// Opens a bare effect, drops the hero on it, and waits until that is selected.
    fn with_hero(path: &Path) -> Self {
        let mut studio = Self::new(Pane::Inspector);
        studio.drop_file(path);
        studio.until_scene("the hero is there", |compiled| compiled.find_model("hero").is_some());
        studio
    }

    fn drop_file(&mut self, path: &Path) {
        self.harness.state_mut().0.drop_file(path.to_owned());
    }

    #[track_caller]
    fn until_scene(&mut self, what: &str, holds: impl Fn(&CompiledScene) -> bool) {
        self.until(what, |status| {
            status.playback.as_ref().is_some_and(|playback| holds(playback.runtime.compiled_scene()))
        });
    }

    fn scene(&mut self) -> Value {
        serde_json::from_str(&self.text(SCENE)).unwrap()
    }

    fn choose(&mut self, list: &str, name: &str) {
        self.harness.get_by_role_and_label(egui::Role::ComboBox, list).click();
        self.harness.run_steps(3);
        self.click(name);
    }

    fn change_scene(&mut self, change: SceneChange) -> crate::effect::diagnostic::Result<()> {
        self.harness.state_mut().0.editing.documents.change_scene(SCENE, &change).map(drop)
    }

    /// Gives the scene a reference of each kind to the hero.
    fn refer_to_hero(&mut self) {
        let target = Some(AttachTarget { model: "hero".into(), node: Some("hand".into()) });
        for change in [
            SceneChange::Attach { player: 0, target, position: glam::Vec3::ZERO },
            SceneChange::SetSurface { player: 0, model: Some("hero".into()) },
            SceneChange::SetClip { model: "hero".into(), tick: 9, clip: Some("Wave".into()) },
        ] {
            self.change_scene(change).unwrap();
        }
        self.until_scene("the references play", |compiled| compiled.scene.inputs.len() == 1);
    }
}

#[test]
fn a_model_dropped_on_a_bare_effect_is_saved_in_a_new_scene() {
    let (_outside, path) = hero();
    let mut studio = Studio::with_hero(&path);
    studio.press(Key::S);
    let saved: Value = serde_json::from_str(&studio.stored(SCENE)).unwrap();
    let file = saved["models"][0]["file"].as_str().unwrap();
    assert!(file.starts_with("../"), "{file} is relative, so that the project can move with its models");
    assert_eq!(fs::read(studio.path(file)).unwrap(), fs::read(path).unwrap());
}

#[test]
fn one_undo_goes_back_to_the_bare_effect() {
    let (_outside, path) = hero();
    let mut studio = Studio::with_hero(&path);
    studio.press(Key::Z);
    studio.until_scene("the effect plays alone", |compiled| compiled.entry == EFFECT);
    assert!(!studio.harness.state().0.editing.is_edited());
}

#[test]
fn files_dropped_together_share_one_scene() {
    let (outside, path) = hero();
    fs::write(outside.path().join("sky.hdr"), crate::tests::image_kit::radiance()).unwrap();
    let mut studio = Studio::new(Pane::Inspector);
    [&path, &path, &outside.path().join("sky.hdr")].into_iter().for_each(|path| studio.drop_file(path));
    studio.until_scene("all three are there", |compiled| {
        compiled.find_model("hero-2").is_some() && compiled.panorama.is_some()
    });
}

#[test]
fn a_copy_of_a_preset_keeps_the_model_that_was_dropped_on_it() {
    let (_outside, path) = hero();
    let mut studio = Studio::new(Pane::Inspector);
    studio.harness.state_mut().0.open("preset:empty".into());
    studio.until("the preset plays", |status| status.preset().is_some() && !status.is_opening);
    studio.drop_file(&path);
    studio.until_scene("the hero is there", |compiled| compiled.find_model("hero").is_some());
    let (editor, live) = studio.harness.state();
    let (overlay, entry) = (editor.editing.documents.drafts(), live.status().entry.clone());
    let copy = PresetCopy { preset: "empty".into(), name: Some("mine".into()), overlay, entry };
    let scene = copy.write(&studio.path("copy")).unwrap();
    assert!(crate::project::Project::open(&scene, None).unwrap().load().compiled.unwrap().find_model("hero").is_some());
}

#[test]
fn a_character_in_centimetres_is_shrunk_with_one_click() {
    let (_outside, path) = hero();
    assert!(Studio::with_hero(&path).harness.query_by_label("Scale to 0.01").is_none());
    let mut file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    file["nodes"][0]["scale"] = json!([100, 100, 100]);
    fs::write(&path, file.to_string()).unwrap();
    let mut studio = Studio::with_hero(&path);
    studio.click("Scale to 0.01");
    assert_eq!(studio.scene()["models"][0]["scale"], json!(0.01));
}

#[test]
fn a_copy_of_a_model_stands_beside_it() {
    let (_outside, path) = hero();
    let mut studio = Studio::with_hero(&path);
    studio.click("Duplicate");
    assert_eq!(studio.scene()["models"][1]["position"], json!([2, 0, 0]));
}

#[test]
fn the_clip_that_is_chosen_plays_from_the_start() {
    let (_outside, path) = hero();
    let mut studio = Studio::with_hero(&path);
    studio.choose("Clip", "Wave");
    studio.until("it waves", |status| status.playback.as_ref().unwrap().runtime.models()[0].clip == Some(1));
}

#[test]
fn a_clip_chosen_at_the_playhead_is_a_timed_input() {
    let (_outside, path) = hero();
    let mut studio = Studio::with_hero(&path);
    studio.harness.state().1.send(Command::Seek(30));
    studio.until("it is at tick 30", |status| status.timeline.playhead == 30);
    studio.click("Change the clip of hero");
    studio.click("Wave");
    assert_eq!(studio.scene()["inputs"], json!([{ "tick": 30, "model": "hero", "animation": "Wave" }]));
}

#[test]
fn the_figure_plays_a_clip_at_a_speed_of_its_own() {
    let mut studio = Studio::new(Pane::Inspector);
    studio.harness.get_by_role_and_label(egui::Role::TreeItem, "figure").click();
    studio.harness.run_steps(3);
    studio.choose("Clip", "run");
    studio.until_scene("it runs", |compiled| compiled.scene.inputs.len() == 1);
    studio.harness.get_all_by_role_and_label(egui::Role::SpinButton, "Speed").last().unwrap().focus();
    studio.harness.run_steps(2);
    studio.write("3");
    studio.enter();
    studio.until_cooked(SCENE, "\"clipSpeed\": 3");
    studio.harness.state().1.send(Command::Seek(60));
    studio.until("a second plays three of the clip", |status| {
        let runtime = &status.playback.as_ref().unwrap().runtime;
        runtime.ticks_run() == 60 && (runtime.models()[0].played_seconds(1.0) - 3.0).abs() < 1e-6
    });
}

#[test]
fn a_bone_is_found_by_typing_a_part_of_its_name() {
    let (_outside, path) = hero();
    let mut studio = Studio::with_hero(&path);
    studio.harness.get_by_role_and_label(egui::Role::TreeItem, "fx").click();
    studio.harness.run_steps(3);
    studio.choose("Attached to", "hero");
    studio.until_scene("it is attached", |compiled| compiled.attach_point_of(0).is_some());
    studio.harness.get_by_role_and_label(egui::Role::ComboBox, "Bone").click();
    studio.harness.run_steps(3);
    studio.write("FING 7");
    studio.enter();
    assert_eq!(studio.scene()["players"][0]["attach"], json!({ "model": "hero", "node": "finger7" }));
}

#[test]
fn deleting_a_model_leaves_no_reference_to_it() {
    let (_outside, path) = hero();
    let mut studio = Studio::with_hero(&path);
    studio.refer_to_hero();
    studio.click("Delete");
    assert!(!studio.text(SCENE).contains("hero"), "{}", studio.text(SCENE));
}

#[test]
fn renaming_a_model_renames_every_reference_to_it() {
    let (_outside, path) = hero();
    let mut studio = Studio::with_hero(&path);
    studio.refer_to_hero();
    let before = studio.text(SCENE);
    studio.change_scene(SceneChange::RenameModel { id: "hero".into(), new_id: "mage".into() }).unwrap();
    assert_eq!(studio.text(SCENE), before.replace("\"hero\"", "\"mage\""));
    assert!(studio.change_scene(SceneChange::RenameModel { id: "mage".into(), new_id: "figure".into() }).is_err());
}

#[test]
fn deleting_a_player_leaves_the_others_as_they_play() {
    let mut studio = Studio::new(Pane::Inspector);
    let restart = |player| json!({ "tick": 5, "player": player, "restart": true });
    let scene = json!({ "sceneVersion": 1, "players": [{ "effect": EFFECT }, { "effect": EFFECT }], "inputs": [restart(0), restart(1)] });
    fs::write(studio.path(SCENE), scene.to_string()).unwrap();
    studio.change_scene(SceneChange::DeletePlayer { player: 0 }).unwrap();
    assert_eq!(
        studio.scene(),
        json!({ "sceneVersion": 1, "players": [{ "effect": EFFECT, "seed": 1 }], "inputs": [restart(0)] })
    );
}

#[test]
fn a_scene_that_is_made_around_a_paused_effect_stays_paused() {
    let (_outside, path) = hero();
    let mut studio = Studio::new(Pane::Inspector);
    [Command::Play(false), Command::Seek(30)].into_iter().for_each(|command| studio.harness.state().1.send(command));
    studio.until("it is at tick 30", |status| status.timeline.playhead == 30);
    studio.drop_file(&path);
    studio.until_scene("the hero is there", |compiled| compiled.find_model("hero").is_some());
    let status = studio.harness.state().1.status();
    assert_eq!((status.is_playing, status.timeline.playhead), (false, 30));
}
