//! Builds a small ForgeaX pack in memory, with one effect and one material.

use serde_json::{Value, json};

use super::kit::*;

pub const EFFECT_GUID: &str = "00000000-0000-7000-8000-000000000001";
pub const MATERIAL_GUID: &str = "00000000-0000-7000-8000-000000000002";

/// Moves the effect of `fixture` into `a.pack.json`, which its scene then plays. Each renderer gets `material`.
pub fn packed(fixture: Fixture, material: Value) -> Fixture {
    let mut effect: Value = serde_json::from_slice(&fixture.all_files()[0].1).unwrap();
    for emitter in effect["emitters"].as_array_mut().unwrap() {
        for renderer in emitter["renderers"].as_array_mut().unwrap() {
            renderer["material"] = MATERIAL_GUID.into();
        }
    }
    let assets = json!([
        { "guid": EFFECT_GUID, "kind": "particle-effect", "payload": effect, "refs": [] },
        { "guid": MATERIAL_GUID, "kind": "material", "payload": material, "refs": [] },
    ]);
    let pack = json!({ "schemaVersion": "2.0.0", "kind": "internal-text-package", "assets": assets });
    fixture
        .file("a.pack.json", format!("{pack:#}"))
        .players([json!({ "effect": format!("a.pack.json#{EFFECT_GUID}") })])
}

/// A material with one pass of this name, whose shader is the module `demo::paint`.
pub fn material_with_pass(name: &str) -> Value {
    json!({
        "passes": [{ "name": name, "program": { "module": "demo::paint" } }],
        "values": { "ink": [1, 0, 0, 1] },
    })
}
