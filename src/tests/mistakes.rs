//! All the mistakes of a file are reported together, each once.

use serde_json::{Value, json};

use super::kit::*;
use crate::effect::{
    diagnostic::{Checked, Code, Diagnostic, ErrorList, Severity, SourceFile},
    source::{Effect, Material, Pack, ProjectFile, Scene},
};

fn file(json: Value) -> std::sync::Arc<SourceFile> {
    SourceFile::new("file.json", &format!("{json:#}"))
}

/// The text that each error points at, or `{` for a whole object.
fn marked<T>(result: Checked<T>) -> Vec<String> {
    let text = |error: &Diagnostic| error.span.as_ref().unwrap().text().lines().next().unwrap().replace('"', "");
    result.err().expect("it should be refused").iter().map(text).collect()
}

fn emitter(fields: Value) -> Value {
    let sound = json!({
        "id": "e",
        "capacity": 8,
        "backend": { "required": "gpu" },
        "space": "world",
        "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 1 },
        "schedule": { "rate": 1 },
        "program": { "module": "e.vfx.wgsl" },
        "renderers": [{ "kind": "billboard" }],
    });
    merged(sound, fields)
}

fn effect(emitters: Value) -> Value {
    json!({ "schemaVersion": 3, "emitters": emitters })
}

/// An effect that has every kind of object once.
fn full_effect() -> Value {
    let field = json!({ "kind": "vector", "transform": glam::Mat4::IDENTITY, "strength": 1, "attenuation": 0, "texture": "a.fga", "sampling": "nearest" });
    let parent = json!({
        "forceFields": [field],
        "schedule": { "rate": 0, "bursts": [{ "time": 0, "count": 1 }], "loopDuration": 1 },
        "channels": [{ "id": "hit", "capacity": 4, "overflow": "drop-newest" }],
        "events": [{ "id": "boom", "channel": "hit", "subEmitter": "child", "fanOut": 1, "recursionDepth": 1 }],
        "renderers": [
            {
                "kind": "billboard",
                "material": "m",
                "textureSheet": { "columns": 2, "rows": 2, "frameRate": 1, "frameCount": 3 },
                "softParticle": { "fadeDistance": 1 },
                "attributes": { "size": { "source": "custom", "name": "extent" } },
                "materialInputs": ["age"],
            },
            { "kind": "trail", "capacity": 8, "historyLength": 4 },
            { "kind": "mesh", "mesh": "builtin:cube", "submesh": 0 },
        ],
    });
    let child = json!({ "id": "child", "bounds": { "kind": "aabb", "min": [0, 0, 0], "max": [1, 1, 1] } });
    effect(json!([emitter(parent), emitter(child)]))
}

pub(super) fn full_scene() -> Value {
    json!({
        "sceneVersion": 1,
        "camera": { "position": [0, 1, 5], "target": [0, 1, 0], "fovDegrees": 30.5, "aspect": 0.0001 },
        "stage": "none",
        "floorHeight": null,
        "lighting": "night",
        "bloom": 0.3,
        "random": "forgeax",
        "hz": 29.97,
        "players": [
            { "effect": "a.vfx.json", "seed": 7, "position": [0.1, 0, 0], "rotation": [0, 1, 0, 0], "scale": [1, 2, 3] },
            {
                "effect": "b.vfx.json", "seed": 1, "timeScale": 0.1, "playing": false, "startTick": 4,
                "motion": { "kind": "projectile", "gravity": 2, "channel": "hit", "turns": true },
            },
        ],
        "inputs": [
            { "tick": 0, "camera": { "aspect": 2 } },
            { "tick": 1, "speed": 0.5 },
            { "tick": 2, "player": 1, "position": [1, 2, 3] },
            { "tick": 2, "rotation": [1, 0, 0, 0] },
            { "tick": 2, "scale": [2, 2, 2] },
            { "tick": 2, "seed": 9 },
            { "tick": 2, "timeScale": 0.3 },
            { "tick": 2, "playing": false },
            { "tick": 2, "emitting": false },
            { "tick": 2, "rateScale": 1.5 },
            { "tick": 3, "restart": true },
            { "tick": 3, "replay": true },
            { "tick": 3, "set": { "gain": [0.1, 0.2] } },
            { "tick": 3, "event": { "channel": "hit", "position": [0, 0, 0], "strength": 1 } },
            { "tick": 3, "mask": { "e": false } },
            { "tick": 3, "culling": { "e": null } },
        ],
    })
}

fn full_material() -> Value {
    json!({
        "materialVersion": 1,
        "texture": "a.png",
        "textureSheet": { "columns": 2, "rows": 2, "frameRate": 1, "frameCount": 3 },
        "tint": [1, 1, 1],
        "light": { "intensity": 1, "range": 2 },
        "particleInputs": [{ "name": "age", "type": "f32", "lane": 1 }, { "name": "heat", "type": "f32", "lane": 0 }],
    })
}

/// Every copy of `value` in which one key is misspelt, or one value is of a wrong type.
fn with_one_mistake(value: &Value) -> Vec<Value> {
    let mut copies = vec![json!([[]]), json!("")];
    copies.retain(|_| !value.is_array() || value[0].is_number());
    for (key, member) in value.as_object().into_iter().flatten() {
        let mut misspelt = value.clone();
        misspelt.as_object_mut().unwrap().shift_remove(key);
        misspelt[format!("{key}x")] = member.clone();
        copies.push(misspelt);
        // The keys of these objects are the author's own names, which cannot be misspelt.
        if !["set", "mask", "culling"].contains(&key.as_str()) {
            copies
                .extend(with_one_mistake(member).into_iter().map(|wrong| merged(value.clone(), json!({ key: wrong }))));
        }
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        copies.extend(with_one_mistake(item).into_iter().map(|wrong| {
            let mut copy = value.clone();
            copy[index] = wrong;
            copy
        }));
    }
    copies
}

#[test]
fn one_mistake_gives_one_error() {
    type Parse = fn(Value) -> Vec<Diagnostic>;
    let formats: [(Value, Parse); 3] = [
        (full_effect(), |json| Effect::parse(&file(json)).err().unwrap_or_default()),
        (full_scene(), |json| Scene::parse(&file(json)).err().unwrap_or_default()),
        (full_material(), |json| Material::parse(&file(json)).err().unwrap_or_default()),
    ];
    for (sound, errors_of) in formats {
        assert_eq!(errors_of(sound.clone()), []);
        for wrong in with_one_mistake(&sound) {
            let messages: Vec<_> = errors_of(wrong.clone()).into_iter().map(|error| error.message).collect();
            assert_eq!(messages.len(), 1, "{messages:?} for {wrong}");
        }
    }
}

#[test]
fn an_effect_lists_its_mistakes_in_the_order_of_the_format() {
    let first = emitter(json!({
        "space": "lokal",
        "capacity": 0,
        "colour": 1,
        "speed": 2,
        "renderers": [{ "kind": "billboard", "blend": "add", "sorting": "far" }, { "kind": "trail" }],
        "events": [{ "id": "boom", "channel": "hit", "subEmitter": "nobody", "fanOut": 17, "recursionDepth": 1 }],
    }));
    let second = emitter(json!({ "id": "f", "capacity": 1e12, "schedule": { "rate": -1 } }));
    assert_eq!(
        marked(Effect::parse(&file(effect(json!([first, second]))))),
        ["colour", "speed", "0", "lokal", "far", "add", "{", "{", "17", "-1", "hit", "nobody", "1000000000000.0"]
    );
}

#[test]
fn a_renderer_of_an_unknown_kind_still_has_its_keys_checked() {
    let renderer = json!({ "kind": "tail", "historyLength": 4, "width": -1 });
    let json = effect(json!([emitter(json!({ "renderers": [renderer] }))]));
    assert_eq!(marked(Effect::parse(&file(json))), ["tail", "-1"]);
}

#[test]
fn a_packs_effect_lists_all_its_mistakes() {
    let payload = effect(json!([emitter(json!({ "capacity": 0, "space": "lokal" }))]));
    let asset = json!({ "guid": "a", "kind": "particle-effect", "payload": payload });
    let pack = Pack::parse(&file(json!({ "schemaVersion": "2.0.0", "assets": [asset] }))).unwrap();
    assert_eq!(marked(Effect::from_pack(&pack.assets[0])), ["0", "lokal"]);
}

#[test]
fn a_material_lists_all_its_mistakes() {
    let material = json!({ "tnt": 1, "stretch": 11, "light": { "intensity": -1, "reach": 2 }, "lit": "yes" });
    assert_eq!(marked(Material::parse(&file(material))), ["tnt", "11", "yes", "reach", "-1"]);
}

#[test]
fn a_scene_lists_all_its_mistakes() {
    let players = json!([{ "effect": "a", "seed": -1 }, { "effect": "b", "motion": { "kind": "line", "radius": 2 } }]);
    let inputs = json!([{ "tick": 1, "player": 2, "speed": -3 }]);
    let scene = json!({ "sceneVersion": 1, "bloom": 5, "players": players, "inputs": inputs });
    assert_eq!(marked(Scene::parse(&file(scene))), ["-1", "radius", "2", "-3", "5"]);
}

#[test]
fn a_file_of_another_version_is_not_checked_further() {
    assert_eq!(marked(Scene::parse(&file(json!({ "sceneVersion": 2, "actors": [] })))), ["2"]);
    assert_eq!(marked(Effect::parse(&file(json!({ "schemaVersion": 4, "systems": [] })))), ["4"]);
}

#[test]
fn a_flood_of_mistakes_is_cut_off_with_a_note() {
    let keys: Value = (0..100_000).map(|number| (format!("key{number}"), json!(0))).collect();
    let errors = Material::parse(&SourceFile::new("flood", &keys.to_string())).unwrap_err();
    let (note, listed) = errors.split_last().unwrap();
    assert_eq!((listed.len(), note.code, note.severity), (ErrorList::MAX_LISTED, Code::LimitExceeded, Severity::Note));
}

fn load(fixture: &Fixture) -> Checked<()> {
    fixture.project("test.scene.json").load().compiled.map(drop)
}

#[test]
fn every_name_that_a_scenes_effects_lack_is_reported() {
    let inputs = json!([{ "tick": 1, "set": { "gian": 1, "heet": 2 } }, { "tick": 2, "mask": { "nobody": false } }]);
    let errors = load(&Fixture::new(&spawning(""), rate(1.0)).inputs(inputs)).unwrap_err();
    let codes: Vec<_> = errors.iter().map(|error| error.code).collect();
    assert_eq!(codes, [Code::ValueUnknownField, Code::ValueUnknownField, Code::EmitterUnknown]);
}

#[test]
fn a_project_file_lists_all_its_mistakes() {
    let project = json!({ "projectVersion": 1, "guid": {}, "guids": { "a": 2, "b": "b.png", "c": 3 } });
    assert_eq!(marked(ProjectFile::parse(&file(project))), ["guid", "2", "3"]);
}

/// An effect whose module and two materials are broken. Two renderers share one of the materials.
fn with_broken_files(fields: Value) -> Fixture {
    let renderers = ["a", "b", "a"].map(|material| billboard(json!({ "material": material })));
    Fixture::new(&spawning("nonsense();"), merged(json!({ "renderers": renderers }), fields))
        .material("a", json!({ "lit": 1, "tint": 2 }))
        .material("b", json!({ "texture": "none.png", "hook": "none.wgsl" }))
}

const BROKEN_FILES: [&str; 5] =
    ["e.vfx.wgsl", "a.material.json", "a.material.json", "b.material.json", "b.material.json"];

fn files_with_errors(fixture: &Fixture) -> Vec<String> {
    load(fixture).unwrap_err().into_iter().map(|error| error.span.unwrap().file.name.clone()).collect()
}

#[test]
fn a_broken_module_does_not_hide_broken_materials() {
    assert_eq!(files_with_errors(&with_broken_files(json!({}))), BROKEN_FILES);
}

#[test]
fn a_broken_scene_or_effect_does_not_hide_the_files_that_it_names() {
    let fixture = with_broken_files(json!({ "capacity": 0 })).scene(json!({ "bloom": 5 }));
    assert_eq!(files_with_errors(&fixture), [&["test.scene.json", "fx.vfx.json"][..], &BROKEN_FILES].concat());
}

#[test]
fn every_missing_effect_of_a_scene_is_reported() {
    let players = json!([{ "effect": "one.vfx.json" }, { "effect": "fx.vfx.json" }, { "effect": "two.vfx.json" }]);
    let fixture = Fixture::new(&spawning(""), rate(1.0)).scene(json!({ "players": players }));
    assert_eq!(marked(load(&fixture)), ["one.vfx.json", "two.vfx.json"]);
}
