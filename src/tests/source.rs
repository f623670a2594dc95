//! The JSON formats: codes, paths, places and hints.

use crate::{
    diagnostic::{Code, SourceFile},
    source::{Effect, Material, Scene},
};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::kit::*;

fn refusal(fields: Value) -> (String, String, bool) {
    let error = Fixture::new(&spawning(""), fields).error();
    let path = error.detail("path").and_then(Value::as_str).unwrap_or_default();
    (error.code.to_string(), path.trim_start_matches("emitters[0]").to_owned(), error.detail("emitterId").is_some())
}

#[test]
fn each_mistake_has_the_code_and_path_of_the_format() {
    let renderer = |fields| json!({ "renderers": [billboard(fields)] });
    let channel = json!({ "id": "hit", "capacity": 4, "overflow": "drop-newest" });
    let event = json!({ "id": "boom", "channel": "hit", "subEmitter": "e", "fanOut": 1, "recursionDepth": 1 });
    let events = |fields| json!({ "channels": [channel], "events": [merged(event.clone(), fields)] });
    let field = json!({ "kind": "sphere", "transform": glam::Mat4::IDENTITY, "strength": 1, "attenuation": 0 });
    let fields = |more| json!({ "forceFields": [merged(field.clone(), more)] });
    let cases = [
        (json!({ "capacty": 1 }), "source-invalid", ".capacty", false),
        (json!({ "id": "" }), "source-invalid", ".id", false),
        (json!({ "forceFields": [], "capacity": 0 }), "source-invalid", ".forceFields", true),
        (fields(json!({ "kind": "cone" })), "source-invalid", ".forceFields[0].transform", true),
        (fields(json!({ "transform": glam::Mat4::ZERO })), "source-invalid", ".forceFields[0].transform", true),
        (fields(json!({ "attenuation": 9 })), "source-invalid", ".forceFields[0]", true),
        (json!({ "capacity": 1.5, "space": "x" }), "source-invalid", ".capacity", true),
        (json!({ "backend": { "required": "cpu" } }), "source-invalid", ".backend", true),
        (json!({ "backend": { "required": "gpu", "x": 1 } }), "source-invalid", ".backend.x", true),
        (
            json!({ "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 0 } }),
            "source-invalid",
            ".bounds",
            true,
        ),
        (json!({ "bounds": { "kind": "aabb", "radius": 1 } }), "source-invalid", ".bounds.radius", true),
        (json!({ "schedule": { "rate": -1, "x": 1 } }), "source-invalid", ".schedule", true),
        (
            json!({ "schedule": { "rate": 1, "bursts": [{ "time": 0, "count": 0 }] } }),
            "source-invalid",
            ".schedule.bursts",
            true,
        ),
        (
            json!({ "schedule": { "rate": 1, "bursts": [{ "time": 0, "count": 1, "x": 1 }] } }),
            "source-invalid",
            ".schedule.bursts[0].x",
            true,
        ),
        (json!({ "schedule": { "rate": 1, "loopDuration": 0 } }), "source-invalid", ".schedule.loopDuration", true),
        (json!({ "program": 3 }), "source-invalid", ".program.module", true),
        (json!({ "renderers": [] }), "source-invalid", ".renderers", true),
        (renderer(json!({ "material": 3 })), "source-invalid", ".renderers[0]", false),
        (renderer(json!({ "kind": "sprite" })), "source-invalid", ".renderers[0].material", false),
        (renderer(json!({ "blend": "x", "sorting": "x" })), "source-invalid", ".renderers[0].sorting", false),
        (
            renderer(json!({ "attributes": { "size": { "source": "x", "name": "y" } } })),
            "source-invalid",
            ".renderers[0].attributes.size",
            false,
        ),
        (renderer(json!({ "materialInputs": ["a", "a"] })), "source-invalid", ".renderers[0].materialInputs", false),
        (renderer(json!({ "material": "" })), "source-renderer-invalid", ".renderers[0]", true),
        (renderer(json!({ "pivot": [0, 2] })), "source-renderer-invalid", ".renderers[0].pivot", true),
        (
            renderer(json!({ "textureSheet": { "columns": 2, "rows": 2, "frameRate": 1, "frameCount": 5 } })),
            "source-renderer-invalid",
            ".renderers[0].textureSheet",
            true,
        ),
        (
            json!({ "renderers": [{ "kind": "trail", "historyLength": 4 }] }),
            "source-renderer-invalid",
            ".renderers[0]",
            true,
        ),
        (json!({ "channels": [channel, channel] }), "source-channel-invalid", ".channels[1].id", true),
        (events(json!({ "fanOut": 17 })), "source-event-invalid", ".events[0]", true),
        (events(json!({ "subEmitter": "x" })), "source-event-invalid", ".events.boom.subEmitter", true),
        (json!({ "simulationWhenCulled": "stop" }), "source-invalid", ".simulationWhenCulled", true),
        (json!({ "capacity": 1e12 }), "limit-exceeded", ".capacity", true),
    ];
    for (fields, code, path, names_emitter) in cases {
        assert_eq!(refusal(fields.clone()), (format!("vfx-{code}"), path.to_owned(), names_emitter), "{fields}");
    }
}

#[test]
fn a_misspelt_key_is_pointed_at_and_its_repair_is_offered() {
    for (fields, written, meant) in
        [(json!({ "capacty": 1 }), "\"capacty\"", "capacity"), (json!({ "schedule": { "rat": 1 } }), "\"rat\"", "rate")]
    {
        let error = Fixture::new(&spawning(""), fields).error();
        let place = error.place.unwrap();
        assert_eq!((&*place.file.name, &place.file.text[place.range]), ("fx.vfx.json", written));
        assert_eq!(&*error.hint, format!("did you mean `{meant}`?"));
    }
}

#[test]
fn what_json_does_not_allow_is_named_with_its_place() {
    let cases = [
        ("{\n  // note\n}", "comment", (2, 3)),
        ("{ \"schemaVersion\": 3,\n}", "comma", (1, 21)),
        ("{ \"ü\": 1, \"ü\": 2 }", "keep one", (1, 11)),
    ];
    for (text, cause, place) in cases {
        let error = Effect::parse(&SourceFile::new("a.vfx.json", text)).unwrap_err();
        assert!(error.hint.contains(cause), "{error}");
        assert_eq!(error.place.unwrap().line_and_column(), place);
    }
    assert_eq!(
        Effect::parse(&SourceFile::new("old", "{\"schemaVersion\": 2}")).unwrap_err().code,
        Code::SourceVersionUnsupported
    );
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let clean = Fixture::new(&spawning(""), rate(10.0));
    let saved = clean.all_files().into_iter().fold(clean.clone(), |fixture, (name, bytes)| {
        fixture.file(&name, format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n")))
    });
    assert_eq!(saved.show().effects[0].fingerprint, clean.show().effects[0].fingerprint);
    assert!(clean.file("e.vfx.wgsl", b"\xff\xfef\0n\0").error().message.contains("not UTF-8"));
}

#[test]
fn a_scene_is_checked_against_its_effects() {
    let fixture = Fixture::new(&module("struct VfxParameters { gain: f32 }", "", ""), rate(1.0));
    let cases = [
        (json!({ "player": 1 }), Code::SceneInvalid),
        (json!({ "timeScale": -1 }), Code::PlayerInvalid),
        (json!({ "set": { "gian": 1 } }), Code::ValueUnknownField),
        (json!({ "set": { "gain": [1, 2] } }), Code::ValueTypeMismatch),
        (json!({ "event": { "channel": "hit" } }), Code::ChannelInvalid),
        (json!({ "mask": { "f": false } }), Code::EmitterUnknown),
    ];
    for (input, code) in cases {
        let error = fixture.clone().inputs(json!([merged(json!({ "tick": 1 }), input)])).error();
        assert_eq!((error.code, &*error.place.unwrap().file.name), (code, "test.scene.json"));
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_place(which in 0..3_usize, at in any::<prop::sample::Index>(), cut in 0..12_usize, junk in "[-0-9e\"{}\\[\\],:aü ]{0,4}") {
        let texts = [
            include_str!("../../presets/fireworks/fireworks.vfx.json"),
            include_str!("../../presets/embers/embers-flake.material.json"),
            r#"{"sceneVersion":1,"players":[{"effect":"a","scale":2}],"inputs":[{"tick":1,"set":{"a":[1]},"camera":{"aspect":2}}]}"#,
        ];
        let (mut text, start) = (texts[which].to_owned(), at.index(texts[which].len()));
        text.replace_range(start..text.len().min(start + cut), &junk);
        let file = SourceFile::new("damaged", &text);
        let error = [Effect::parse(&file).err(), Material::parse(&file).err(), Scene::parse(&file).err()][which].take();
        prop_assert!(error.is_none_or(|error| error.to_string().contains("damaged:")));
    }
}
