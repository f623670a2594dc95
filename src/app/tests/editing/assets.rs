//! Picks images and meshes in the inspector.

use serde_json::{Value, json};

use super::*;
use crate::tests::kit::{Fixture, drawn, spawning};

const MATERIAL: &str = "looks/m.material.json";

/// Opens the inspector on a mesh renderer whose material is in a folder, in a project that has one image.
fn inspecting_a_mesh() -> Studio {
    let folder = Arc::new(TempDir::new().unwrap());
    Fixture::new(&spawning(""), drawn(1, json!({ "kind": "mesh", "mesh": "builtin:cube", "material": "m" })))
        .file(MATERIAL, "{}")
        .file("art/dot.png", include_bytes!("../../../../assets/builtin/glow.png"))
        .write_to(folder.path());
    let mut studio = Studio::open(folder, Pane::Inspector);
    studio.click("mesh");
    studio
}

#[test]
fn a_click_on_a_thumbnail_chooses_a_built_in_mesh() {
    let mut studio = inspecting_a_mesh();
    ["Choose mesh", "builtin:dome"].into_iter().for_each(|label| studio.click(label));
    studio.until_cooked(EFFECT, "builtin:dome");
}

#[test]
fn a_projects_image_is_named_from_the_material() {
    let mut studio = inspecting_a_mesh();
    ["Choose texture", "../art/dot.png"].into_iter().for_each(|label| studio.click(label));
    assert_eq!(serde_json::from_str::<Value>(&studio.text(MATERIAL)).unwrap()["texture"], "../art/dot.png");
}

#[test]
fn enter_chooses_the_first_image_whose_description_matches() {
    let mut studio = inspecting_a_mesh();
    studio.click("Choose texture");
    studio.write("blast");
    studio.enter();
    studio.until_cooked(MATERIAL, "builtin:scorch");
}

#[test]
fn a_hooks_textures_are_added_chosen_and_deleted_by_name() {
    let mut studio = inspecting_a_mesh();
    for label in ["Add named texture", "Add named texture", "Delete noise", "Choose noise_2", "../art/dot.png"] {
        studio.harness.get_all_by_label(label).last().unwrap().scroll_to_me();
        studio.harness.run_steps(30);
        studio.click(label);
    }
    let material: Value = serde_json::from_str(&studio.text(MATERIAL)).unwrap();
    assert_eq!(material["textures"], json!({ "noise_2": "../art/dot.png" }));
}
