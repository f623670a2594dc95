//! A project that was written on Windows, with its backslashes and its disregard for letter case, plays everywhere.

use serde_json::json;

use super::kit::*;
use crate::project::{CompiledScene, PackedSources, Project};

fn windows_project() -> Fixture {
    let fields = merged(
        drawn(1, billboard(json!({ "material": r"LOOKS\Glow.Material.json" }))),
        json!({ "program": { "module": "SPARKS.vfx.wgsl" } }),
    );
    Fixture::new(&spawning(""), fields)
        .file("code/sparks.vfx.wgsl", spawning("p.lifetime = 2.0;"))
        .material("looks/glow", json!({ "texture": r"..\ÄRT\Dots.PNG" }))
        .file("ärt/dots.png", include_bytes!("../../tests/samples/game/assets/art/quadrants.png"))
}

#[track_caller]
fn assert_reads_the_stored_names(compiled: &CompiledScene) {
    for path in ["code/sparks.vfx.wgsl", "looks/glow.material.json", "ärt/dots.png"] {
        assert!(compiled.sources.contains_key(path), "{path} is not among {:?}", compiled.sources.keys());
    }
}

#[test]
fn names_in_another_letter_case_lead_to_the_stored_files() {
    assert_reads_the_stored_names(&windows_project().compile());
    let folder = tempfile::tempdir().unwrap();
    windows_project().write_to(folder.path());
    let compiled = Project::open(&folder.path().join("test.scene.json"), None).unwrap().load().compiled.unwrap();
    assert_reads_the_stored_names(&compiled);

    let packed = PackedSources::new(&compiled).unwrap();
    let material = String::from_utf8_lossy(&packed.files["looks/glow.material.json"]).into_owned();
    assert!(material.contains("../ärt/dots.png"), "a repro spells the name as it is stored: {material}");
}

#[test]
fn letter_case_decides_between_files_that_differ_in_nothing_else() {
    let exact = windows_project().file("lib/SPARKS.vfx.wgsl", spawning("")).file("sparks.vfx.wgsl", spawning(""));
    assert!(exact.compile().sources.contains_key("lib/SPARKS.vfx.wgsl"));
    let ambiguous = windows_project().file("ärt/DOTS.png", "");
    assert!(ambiguous.error().message.contains("there is no file"));
}
