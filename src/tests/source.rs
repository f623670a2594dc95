//! The files that artists write: what is read from them, and how each mistake is reported.

use crate::{
    effect::{
        diagnostic::{Code, SourceFile},
        source::{Effect, Material, Scene, SpannedName, VectorGrid},
    },
    project::free_name,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use glam::Vec3;
use image::ImageFormat;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::kit::*;

fn refusal(fields: Value) -> (String, String, bool) {
    let error = Fixture::new(&spawning(""), fields).error();
    let path = error.detail("path").and_then(Value::as_str).unwrap_or_default();
    (error.code.to_string(), path.trim_start_matches("emitters[0]").to_owned(), error.detail("emitterId").is_some())
}

#[test]
fn each_mistake_is_reported_as_the_format_specifies() {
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
        (json!({ "renderers": {} }), "source-invalid", ".renderers", true),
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
fn a_misspelt_key_gets_a_repair_at_its_place() {
    for (fields, written, meant) in
        [(json!({ "capacty": 1 }), "\"capacty\"", "capacity"), (json!({ "schedule": { "rat": 1 } }), "\"rat\"", "rate")]
    {
        let error = Fixture::new(&spawning(""), fields).error();
        let span = error.span.unwrap();
        assert_eq!((&*span.file.name, &span.file.text[span.range]), ("fx.vfx.json", written));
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
    for (text, cause, line_and_column) in cases {
        let error = Effect::parse(&SourceFile::new("a.vfx.json", text)).unwrap_err().remove(0);
        assert!(error.hint.contains(cause), "{error}");
        assert_eq!(error.span.unwrap().line_and_column(), line_and_column);
    }
    assert_eq!(
        Effect::parse(&SourceFile::new("old", "{\"schemaVersion\": 2}")).unwrap_err()[0].code,
        Code::SourceVersionUnsupported
    );
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let clean = Fixture::new(&spawning(""), rate(10.0));
    let saved = clean.all_files().into_iter().fold(clean.clone(), |fixture, (name, bytes)| {
        fixture.file(&name, format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n")))
    });
    assert_eq!(saved.compile().effects[0].fingerprint, clean.compile().effects[0].fingerprint);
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
        assert_eq!((error.code, &*error.span.unwrap().file.name), (code, "test.scene.json"));
    }
}

fn with_mesh(name: &str, content: &str) -> Fixture {
    Fixture::new(&spawning(""), drawn(1, json!({ "kind": "mesh", "mesh": name }))).file(name, content)
}

#[test]
fn an_obj_may_be_written_loosely() {
    let compiled = with_mesh("a.obj", "v\t0 0 0 # tip\n v 1 0 0 1\nv 0 1 0\nvt 0.5\nf 1/1 2/1 3/1 # 9\n").compile();
    let vertices = &compiled.effects[0].emitters[0].renderers[0].mesh.as_ref().unwrap().vertices;
    assert_eq!(vertices.iter().map(|vertex| vertex.position).collect::<Vec<_>>(), [Vec3::ZERO, Vec3::X, Vec3::Y]);
    assert!(vertices.iter().all(|vertex| vertex.uv.x == 0.5 && vertex.color == [1.0; 4]));
}

/// One triangle as accessor 0, and `accessor` as number 1.
pub(super) fn gltf(primitive: Value, accessor: Value) -> String {
    let data = BASE64_STANDARD.encode(bytemuck::bytes_of(&[Vec3::ZERO, Vec3::X, Vec3::Y]));
    let positions = json!({ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] });
    let file = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": 36, "uri": format!("data:application/octet-stream;base64,{data}") }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [positions, merged(positions.clone(), accessor)],
        "meshes": [{ "primitives": [merged(json!({ "attributes": { "POSITION": 0 } }), primitive)] }],
    });
    file.to_string()
}

#[test]
fn a_gltf_needs_only_valid_positions() {
    let bare = with_mesh("a.gltf", &gltf(json!({}), json!({}))).compile();
    assert_eq!(bare.effects[0].emitters[0].renderers[0].mesh.as_ref().unwrap().indices, [0, 1, 2]);
    let using = |name: &str, accessor: u32| json!({ "attributes": merged(json!({ "POSITION": 0 }), json!({ name: accessor })) });
    for (primitive, accessor) in [
        (using("POSITION", 7), json!({})),
        (using("POSITION", 1), json!({ "componentType": 5123 })),
        (using("POSITION", 1), json!({ "count": 0 })),
        (using("TEXCOORD_0", 1), json!({ "componentType": 5122, "type": "VEC2" })),
        (using("COLOR_0", 1), json!({ "type": "SCALAR" })),
        (json!({ "indices": 1 }), json!({ "type": "SCALAR" })),
    ] {
        let error = with_mesh("a.gltf", &gltf(primitive, accessor)).error();
        assert!(error.code == Code::MeshInvalid && error.message.contains("accessor"), "{error}");
    }
}

#[test]
fn an_image_counts_by_its_content() {
    let loaded = [ImageFormat::Png, ImageFormat::Jpeg].map(|format| {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image::GrayImage::new(5, 3).write_to(&mut bytes, format).unwrap();
        let fixture = Fixture::new(&spawning(""), drawn(1, billboard(json!({ "material": "m" }))));
        fixture
            .material("m", json!({ "texture": "a.png" }))
            .file("a.png", bytes.get_ref())
            .project("fx.vfx.json")
            .load()
    });
    let [png, jpeg] = loaded.each_ref().map(|loaded| loaded.only_effect().unwrap());
    assert_eq!(jpeg.emitters[0].renderers[0].texture.as_ref().unwrap().size.x, 5);
    assert!(png.fingerprint == jpeg.fingerprint && loaded[0].revision != loaded[1].revision);
}

#[test]
fn a_shared_module_or_a_field_in_utf_16_is_said_to_be_so() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let importing = Fixture::new(&module("#import own::f", "f();", ""), burst(1));
    let error = importing.file("own.wgsl", wide("\u{feff}#define_import_path own\nfn f() {}")).error();
    assert!(error.message.contains("`own.wgsl` is not UTF-8"), "{error}");
    let name = SpannedName { name: "a.fga".to_owned(), span: error.span.unwrap() };
    assert!(VectorGrid::decode(&wide("1,1,1,0,0,0,1,1,1,0,0,0"), &name).unwrap_err().message.contains("not UTF-8"));
}

#[test]
fn a_taken_name_gets_the_next_number() {
    let is_taken = |name: &str| ["sparks", "sparks-2", "tick-30"].contains(&name);
    let names = ["smoke", "sparks", "sparks-2", "tick-30"].map(|name| free_name(name, is_taken));
    assert_eq!(names, ["smoke", "sparks-3", "sparks-3", "tick-30-2"]);
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_place(which in 0..3_usize, offset in any::<prop::sample::Index>(), cut in 0..12_usize, junk in "[-0-9e\"{}\\[\\],:aü ]{0,4}") {
        let texts = [
            include_str!("../../presets/fireworks/fireworks.vfx.json"),
            include_str!("../../presets/embers/embers-flake.material.json"),
            r#"{"sceneVersion":1,"players":[{"effect":"a","scale":2}],"inputs":[{"tick":1,"set":{"a":[1]},"camera":{"aspect":2}}]}"#,
        ];
        let (mut text, start) = (texts[which].to_owned(), offset.index(texts[which].len()));
        text.replace_range(start..text.len().min(start + cut), &junk);
        let file = SourceFile::new("damaged", &text);
        let errors = [Effect::parse(&file).err(), Material::parse(&file).err(), Scene::parse(&file).err()][which].take();
        prop_assert!(errors.iter().flatten().all(|error| error.to_string().contains("damaged:")));
    }
}
