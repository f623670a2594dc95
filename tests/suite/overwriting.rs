//! What the commands that write files replace, and what they keep.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::{fixture::*, shell::Shell};

fn plain() -> Shell {
    Shell::with(&Fixture::new(&spawning(""), burst(1)))
}

fn textured() -> Shell {
    let fixture = Fixture::new(&spawning(""), drawn(1, billboard(json!({ "material": "dot" }))));
    let shell = Shell::with(&fixture.material("dot", json!({ "texture": "dot.png" })));
    image::RgbImage::from_pixel(2, 2, [255, 0, 0].into()).save(shell.path("dot.png")).unwrap();
    shell
}

fn frames(count: u32) -> String {
    format!("export test.scene.json -o out/f.#.png --size 8x8 --from 0 --fps 10 --seconds 0.{count}")
}

#[test]
fn an_edited_pack_is_kept_until_overwrite_is_given() {
    let (shell, export) = (plain(), "export fx.vfx.json -o assets/x.pack.json");
    shell.run(export, 0);
    shell.write("e.vfx.wgsl", spawning("p.lifetime = 3.0;"));
    shell.run(export, 0);
    let edited = shell.read("assets/x.e.vfx.wgsl") + "// tuned\n";
    shell.write("assets/x.e.vfx.wgsl", &edited);
    fs::remove_file(shell.path("assets/x.pack.json")).unwrap();

    assert!(shell.run(export, 1).1.contains("x.e.vfx.wgsl"));
    assert_eq!(shell.read("assets/x.e.vfx.wgsl"), edited);
    assert!(!shell.path("assets/x.pack.json").exists());
    shell.run(&format!("{export} --overwrite"), 0);
    assert!(!shell.read("assets/x.e.vfx.wgsl").contains("tuned"));
}

#[test]
fn the_record_of_an_export_moves_with_its_folder() {
    let shell = plain();
    shell.run(&format!("export fx.vfx.json -o {}", shell.path("assets/x.pack.json").display()), 0);
    assert!(!shell.read("assets/.emberscope-exports").contains(['/', '\\']));
    fs::rename(shell.path("assets"), shell.path("moved")).unwrap();
    shell.write("e.vfx.wgsl", spawning("p.lifetime = 3.0;"));
    shell.run("export fx.vfx.json -o moved/x.pack.json", 0);
    assert!(shell.read("moved/x.e.vfx.wgsl").contains("p.lifetime = 3.0"));
}

#[test]
fn a_sequence_protects_foreign_frames() {
    let shell = plain();
    (1..4).for_each(|number| shell.write(&format!("out/f.{number}.png"), "foreign"));
    assert!(shell.run(&frames(2), 1).1.contains("f.1.png"));
    assert_eq!(shell.files_in("out"), ["f.1.png", "f.2.png", "f.3.png"]);
    shell.run(&format!("{} --overwrite", frames(2)), 0);
    assert_eq!([shell.read("out/f.2.png"), shell.read("out/f.3.png")], ["foreign"; 2]);
}

#[test]
fn a_shorter_sequence_deletes_only_its_own_unchanged_frames() {
    let shell = plain();
    shell.run(&frames(6), 0);
    shell.write("out/f.3.png", "painted over");
    let said = shell.run(&frames(2), 0).1;
    assert_eq!(shell.files_in("out"), [".emberscope-exports", "f.0.png", "f.1.png", "f.3.png"]);
    assert!(said.contains("deleted 3") && said.contains("f.3.png"), "{said}");
}

#[test]
fn a_source_is_kept_however_its_name_is_spelled() {
    let shell = textured();
    let before = fs::read(shell.path("dot.png")).unwrap();
    fs::create_dir(shell.path("sub")).unwrap();
    let mut names = vec!["dot.png", "sub/../dot.png"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("dot.png", shell.path("link.png")).unwrap();
        names.push("link.png");
    }
    for name in names {
        let said = shell.run(&format!("export test.scene.json --size 8x8 --from 0 -o {name}"), 1).1;
        assert!(said.contains("a source of the effect"), "{said}");
    }
    shell.run("render test.scene.json --tick 1 --size 8x8 -o dot.png", 1);
    assert_eq!(fs::read(shell.path("dot.png")).unwrap(), before);
}

#[test]
fn a_repro_or_a_program_is_replaced_as_usual_but_not_by_what_is_made_from_it() {
    let shell = plain();
    for (command, name) in [("capture --tick 1 --size 8x8", "a.vfxrepro"), ("cook", "a.vfxprogram")] {
        shell.write(name, "old");
        shell.run(&format!("{command} test.scene.json -o {name}"), 0);
        shell.run(&format!("{command} {name} -o {name}"), 1);
        shell.run(&format!("{command} {name} -o {name} --overwrite"), 0);
        shell.run(&format!("check {name}"), 0);
    }
}

#[test]
fn an_edited_flipbook_material_keeps_its_sheet_too() {
    let (shell, bake) = (plain(), "export test.scene.json -o b.png --size 8x8 --from 0.5 --seconds 1 --grid");
    shell.run(&format!("{bake} 1x1"), 0);
    shell.run(&format!("{bake} 2x1"), 0);
    shell.write("b.flipbook.material.json", "{ \"tint\": [1, 0, 0] }");
    assert!(shell.run(&format!("{bake} 2x2"), 1).1.contains("b.flipbook.material.json"));
    assert_eq!(image::image_dimensions(shell.path("b.png")).unwrap(), (16, 8));
}

#[test]
fn a_pack_export_keeps_the_entries_of_a_project_file() {
    let shell = Shell(TempDir::new().unwrap());
    shell.write("emberscope.project.json", r#"{ "projectVersion": 1, "guids": { "mine": "builtin:flat" } }"#);
    shell.run("export preset:vortex -o v.pack.json", 0);
    let project = shell.read("emberscope.project.json");
    assert!(project.contains("\"mine\"") && project.contains(".fga"), "{project}");
}
