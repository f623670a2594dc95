//! Models in a scene: their clocks, the names that refer to them, their reloads and their repros.

use std::{fs, sync::Arc};

use serde_json::{Value, json};

use super::{kit::*, model_file_kit::*};
use crate::{
    effect::{
        diagnostic::{Code, SourceFile},
        source::{ClipChange, ClipTime, Input, Model, Scene},
    },
    engine::runtime::{Runtime, TickRate},
    project::{CompiledScene, Folder, Overwrite, PackedSources, Project},
    tools::{
        capture::{capture, model_notice, unpack},
        wording::format_bytes,
    },
};

/// A scene with the clips `raise` and `slide`, of one second each, and these further keys in its model.
fn hero(keys: Value) -> Fixture {
    let file = GltfFile::rigged().clip("slide", 1, "translation", "LINEAR", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    file.scene().scene(json!({ "models": [merged(json!({ "id": "m", "file": "m.glb" }), keys)] }))
}

fn runtime_at(fixture: &Fixture, ticks: u32) -> Runtime {
    let mut runtime = Runtime::new(&Arc::new(fixture.compile()), TickRate::default());
    for _ in 0..ticks {
        runtime.tick().unwrap();
        runtime.take_queued();
    }
    runtime
}

fn clip_time(fixture: &Fixture, ticks: u32) -> Option<ClipTime> {
    runtime_at(fixture, ticks).models()[0].clip_time(1.0)
}

#[test]
fn a_clips_time_follows_from_the_tick() {
    for (keys, ticks, seconds) in [
        (json!({}), 30, 0.5),
        (json!({}), 60, 1.0),
        (json!({}), 75, 0.25),
        (json!({ "loop": false }), 75, 1.0),
        (json!({ "speed": 0.5 }), 30, 0.25),
    ] {
        let fixture = hero(merged(json!({ "animation": "raise" }), keys.clone()));
        assert_eq!(clip_time(&fixture, ticks), Some(ClipTime { clip: 0, seconds }), "{keys}");
    }
    assert_eq!(clip_time(&hero(json!({})), 30), None);
}

#[test]
fn an_input_starts_its_clip_from_the_beginning() {
    let inputs = json!([
        { "tick": 10, "model": "m", "animation": "slide", "loop": false },
        { "tick": 100, "model": "m", "animation": null },
    ]);
    let fixture = hero(json!({ "animation": "raise" })).inputs(inputs);
    let slide = |seconds| Some(ClipTime { clip: 1, seconds });
    assert_eq!([25, 100, 101].map(|ticks| clip_time(&fixture, ticks)), [slide(0.25), slide(1.0), None]);
    assert_eq!(runtime_at(&fixture, 11).models()[0].clip_time(0.0), slide(0.0));
}

#[test]
fn skipped_ticks_leave_a_model_where_played_ones_do() {
    let fixture = hero(json!({ "animation": "raise", "speed": 0.7 })).inputs(json!([{ "tick": 0, "speed": 0.3 }]));
    let mut skipping = runtime_at(&fixture, 1);
    skipping.fast_forward(500, 400);
    assert_eq!(skipping.ticks_run(), 399);
    assert_eq!(skipping.models(), runtime_at(&fixture, 399).models());
}

#[test]
fn a_scene_writes_its_models_as_it_read_them() {
    let fixture = hero(json!({ "animation": "raise", "loop": false, "speed": 2, "position": [1, 2, 3] }))
        .players([json!({ "attach": { "model": "m", "node": "hand" }, "surface": "m" })])
        .inputs(json!([{ "tick": 3, "model": "m", "animation": null }]));
    let scene = Scene::parse(&SourceFile::new("again", &fixture.compile().scene.to_text())).unwrap();
    let (model, player) = (&scene.models[0], &scene.players[0]);
    assert_eq!((model.loops, model.speed, model.transform.position.z), (false, 2.0, 3.0));
    assert!(model.animation.is_some() && player.surface.is_some() && player.attach.as_ref().unwrap().node.is_some());
    assert_eq!(
        scene.inputs[0].input,
        Input::Clip(ClipChange { model: "m".into(), clip: None, loops: None, speed: None })
    );
}

#[test]
fn a_missing_clip_or_bone_is_a_warning_that_lists_the_others() {
    let fixture = hero(json!({ "animation": "dance" }))
        .players([json!({ "attach": { "model": "m", "node": "tail" } })])
        .inputs(json!([{ "tick": 3, "model": "m", "animation": "jump" }]));
    let compiled = fixture.compile();
    let warnings: Vec<_> = compiled.warnings().map(|warning| (warning.code, &*warning.hint)).collect();
    let clips = (Code::ClipMissing, "its clips are `raise`, `slide`");
    assert_eq!(warnings, [clips, clips, (Code::NodeMissing, "its nodes are `body`, `root`, `hand`")]);
}

#[test]
fn a_wrong_use_of_a_models_id_is_an_error() {
    let model = json!({ "id": "m", "file": "m.glb" });
    for (fixture, code) in [
        (hero(json!({})).players([json!({ "surface": "n" })]), Code::ModelUnknown),
        (hero(json!({})).inputs(json!([{ "tick": 1, "model": "n", "animation": "raise" }])), Code::ModelUnknown),
        (hero(json!({})).inputs(json!([{ "tick": 1, "model": "m", "position": [1, 0, 0] }])), Code::SceneInvalid),
        (hero(json!({})).scene(json!({ "models": [model, model] })), Code::SceneInvalid),
    ] {
        assert_eq!(fixture.error().code, code);
    }
}

#[test]
fn a_model_is_decoded_again_only_when_one_of_its_files_changes() {
    let level = || GltfFile::textured("t.png", json!({})).scene();
    let mut project = level().project("test.scene.json");
    let revisions = [
        level(),
        level().file("t.png", png([1; 4])),
        level().file("t.png", png([1; 4])).scene(json!({ "lighting": "day" })),
        level().file("t.png", png([2; 4])),
    ];
    let [untextured, first, relit, repainted] = revisions.map(|fixture| {
        project.replace_folder(fixture.project("test.scene.json").folder().fresh_view());
        Arc::clone(&project.load().compiled.unwrap().models[0].model)
    });
    assert!(Arc::ptr_eq(&first, &relit));
    assert!(untextured.fingerprint != first.fingerprint && first.fingerprint != repainted.fingerprint);
}

/// A red PNG with the path of its scene in a text chunk.
fn png_from_blender() -> Vec<u8> {
    let (plain, text) = (png([255, 0, 0, 255]), b"File\0/home/acme/a.blend");
    [&plain[..33], &[0, 0, 0, text.len() as u8], b"tEXt", text, &[0; 4], &plain[33..]].concat()
}

/// Loads the packed files of a scene, after checking that they name no folder.
#[track_caller]
fn packed_model(original: &CompiledScene) -> Arc<Model> {
    let files = PackedSources::new(original).unwrap().files;
    assert!(files.values().all(|bytes| !String::from_utf8_lossy(bytes).contains("acme")));
    let project = Project::new(Folder::in_memory("", Arc::new(files)), Some("test.scene.json".into()));
    Arc::clone(&project.load().compiled.unwrap().models[0].model)
}

#[test]
fn an_image_in_a_buffer_file_is_packed_without_its_metadata() {
    let mut file = GltfFile::textured("", json!({}));
    file.json["images"][0] = json!({ "bufferView": file.view(&png_from_blender()) });
    file.json["buffers"] = json!([{ "uri": "m.bin", "byteLength": file.buffer.len() }]);
    let original = scene_with("m.gltf", file.json.to_string()).file("m.bin", &file.buffer).compile();
    assert_eq!(packed_model(&original).materials[0].maps().count(), 1);
}

#[test]
fn a_packed_fbx_is_the_same_model_without_its_folders() {
    let plain = png([255, 0, 0, 255]);
    let tagged = png_from_blender();
    for content in [None, Some(&tagged[..])] {
        for bytes in FbxFile::character("..\\acme art\\skin.png", content).both_encodings() {
            let original = scene_with("m.fbx", bytes).file("textures/skin.png", &plain).compile();
            let packed = packed_model(&original);
            assert_eq!(positions(&packed, Some(0.5)), positions(&original.models[0].model, Some(0.5)));
            assert_eq!(packed.materials[0].maps().count(), 1);
        }
    }
}

#[test]
fn a_packed_obj_keeps_its_materials_without_their_folders() {
    let obj = "mtllib /home/acme/m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl skin\nf 1 2 3";
    let library = "# /home/acme/a.blend\nnewmtl skin\nKe 0 1 0\nmap_Kd -s 2 2 C:\\acme\\t.png\nmap_Ks /acme/shine.png";
    let original = scene_with("m.obj", obj).file("m.mtl", library).file("textures/t.png", png([9; 4])).compile();
    let packed = packed_model(&original);
    let material = &packed.materials[packed.primitives[0].material];
    assert_eq!((material.emissive.y, material.maps().count()), (1.0, 1));
}

#[test]
fn a_file_that_a_model_only_calls_a_texture_is_not_packed() {
    let compiled = GltfFile::textured("notes.txt", json!({})).scene().file("notes.txt", "private").compile();
    assert!(!PackedSources::new(&compiled).unwrap().files.contains_key("notes.txt"));
}

#[test]
fn a_repro_unpacks_to_a_scene_with_its_models() {
    let folder = tempfile::tempdir().unwrap();
    let file = GltfFile::textured("../acme-maps/t.png", json!({})).clip("go", 0, "scale", "STEP", &[1.0; 6]);
    let fixture = scene_with("../acme-art/m.gltf", file.to_text()).file("../acme-maps/t.png", png([9; 4]));
    fixture.write_to(&folder.path().join("fx"));
    let open = |path: &std::path::Path| Project::open(path, None).unwrap().load().compiled.unwrap();
    let mut session = play(&CONTEXT, open(&folder.path().join("fx/test.scene.json")), 2);
    session.apply(Input::Clip(ClipChange { model: "m".into(), clip: Some("go".into()), loops: None, speed: None }));
    session.seek(5).unwrap();
    let size = format_bytes((file.to_text().len() + png([9; 4]).len()) as f64);
    assert!(model_notice(session.compiled_scene()).unwrap().contains(&format!("m.gltf ({size})")));

    let (repro, path) = (capture(&mut session, glam::UVec2::splat(16), "").unwrap(), folder.path().join("a.vfxrepro"));
    assert!(
        repro.files.iter().all(|(name, bytes)| !format!("{name}{}", String::from_utf8_lossy(bytes)).contains("acme"))
    );
    fs::write(&path, repro.to_bytes()).unwrap();
    let unpacked = open(&unpack(&open(&path), &folder.path().join("out"), &Overwrite::default()).unwrap());
    assert_eq!(unpacked.models[0].model.materials[0].maps().count(), 1);
    assert_eq!(play(&CONTEXT, unpacked, 5).runtime().models()[0], session.runtime().models()[0]);
}
