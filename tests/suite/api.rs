//! The library's API.

use emberscope::Preview;

use crate::{fixture::*, shell::Shell};

#[test]
fn a_preview_plays_as_the_command_line_does_after_any_seeks() {
    let shell = Shell::with(&busy(0.1));
    let mut preview = Preview::open(shell.0.path().join("test.scene.json")).unwrap();
    preview.set("lift", &[0.3]).unwrap();
    preview.seek(50).unwrap();
    preview.seek(19).unwrap();
    preview.step().unwrap();
    let inspected = shell.json("inspect test.scene.json --tick 20 --set lift=0.3", 0);
    assert_eq!(preview.snapshot().unwrap()["stateHash"], inspected["stateHash"]);
    shell.run("render test.scene.json --tick 20 --set lift=0.3 --size 64x48 -o a.png", 0);
    assert_eq!(preview.render(64, 48).unwrap(), image::open(shell.0.path().join("a.png")).unwrap().into_rgb8());
}

#[test]
fn a_preview_reports_mistakes_as_whole_diagnostics() {
    let open = |update| {
        Preview::open(Shell::with(&Fixture::new(&module("", "", update), burst(1))).0.path().join("fx.vfx.json"))
    };
    assert!(open("p.agee = 1.0;").err().unwrap().to_string().contains("e.vfx.wgsl:9"));
    let mut sound = open("").unwrap();
    assert!(sound.set("lift", &[1.0]).is_err());
    assert_eq!(Vec::from_iter(sound.render(9000, 1).unwrap_err().codes()), ["vfx-limit-exceeded"]);
    assert!(open("while p.age >= 0.0 { p.position.x += 1.0; }").unwrap().step().is_err());
}
