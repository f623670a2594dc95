//! What follows from the declarations of keys: writers, schemas and the inspector's rows.

use serde_json::{Value, json};

use super::{kit::merged, mistakes::full_scene};
use crate::effect::{
    diagnostic::SourceFile,
    source::{Material, RendererKind, Scene, SchemaKind},
};

#[test]
fn a_scene_is_written_as_it_was_read() {
    let written = merged(full_scene(), json!({ "toneMap": "agx", "exposure": -1.5 }));
    let scene = Scene::parse(&SourceFile::new("scene", &written.to_string())).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&scene.to_text()).unwrap(), written);
}

#[test]
fn a_published_schema_describes_keys_for_users() {
    let schema: Value = serde_json::from_str(&SchemaKind::Material.text()).unwrap();
    let help = "Repeats of the texture along a strip.";
    let expected = json!({ "type": "number", "description": help, "minimum": 0, "maximum": 1024, "default": 1 });
    assert_eq!(schema["properties"]["tiling"], expected);
}

#[test]
fn a_named_part_of_a_schema_becomes_a_definition() {
    let schema = SchemaKind::Scene.annotated();
    assert_eq!(schema["properties"]["players"]["items"], json!({ "$ref": "#/definitions/player" }));
    assert_eq!(schema["definitions"]["player"]["required"], json!(["effect"]));
}

#[test]
fn the_inspector_hides_the_material_keys_that_a_renderer_does_not_use() {
    let unused = Material::keys_unused_on(RendererKind::Billboard);
    assert!(unused.contains(&"tiling") && !unused.contains(&"stretch") && !unused.contains(&"tint"), "{unused:?}");
}
