//! An effect that uses only built-in images and meshes can be passed on in every form.

use serde_json::{Value, json};

use crate::{fixture::*, shell::Shell};

fn project() -> Shell {
    let renderer = json!({ "kind": "mesh", "mesh": "builtin:dome", "material": "m", "lighting": "unlit" });
    Shell::with(&Fixture::new(&spawning(""), drawn(1, renderer)).material("m", json!({ "texture": "builtin:cells" })))
}

#[test]
fn a_repro_draws_the_same_built_ins() {
    let shell = project();
    std::fs::create_dir(shell.path("sent")).unwrap();
    shell.run("capture test.scene.json --tick 2 -o sent/bug.vfxrepro", 0);
    shell.run("render test.scene.json --tick 2 --size 64x36 -o here.png", 0);
    shell.run("render sent/bug.vfxrepro --tick 2 --size 64x36 -o there.png", 0);
    let [here, there] = ["here.png", "there.png"].map(|file| image::open(shell.path(file)).unwrap().into_rgb8());
    assert!(here.iter().any(|value| *value > 100) && here == there);
}

#[test]
fn a_pack_gets_its_own_copy_of_each_built_in() {
    let shell = project();
    shell.run("export fx.vfx.json -o assets/x.pack.json", 0);
    let pack: Value = serde_json::from_str(&shell.read("assets/x.pack.json")).unwrap();
    assert_eq!(pack["assets"]["mesh/dome"]["kind"], "mesh");
    assert!(shell.files_in("assets").iter().any(|file| file.ends_with(".png")));
    assert!(!pack.to_string().contains("builtin:"));
    shell.run("check assets/x.pack.json", 0);
}
