//! The Lab shows a repair before and after, and applies it as an edit.

use super::*;
use crate::tests::kit::{Fixture, burst, spawning};

#[test]
fn a_repair_is_shown_applied_and_undone() {
    const SAMPLER: &str = "e.vfx.wgsl";
    let code = spawning("p.lifetime = 0.2; p.position = vec3(cos(a * 6.2832), sin(a * 6.2832), 0.0) * b;");
    let mut studio = Studio::with(Fixture::new(&code, burst(128)), Pane::Lab);
    studio.until("the repair is checked", |status| status.lab.checked.is_some());
    studio.click("Before and after");
    studio.until("the repair is drawn", |status| status.lab.repair_preview.is_some());
    let preview = studio.harness.state().1.status().lab.repair_preview.clone().unwrap().unwrap();
    assert!(preview.pictures.before != preview.pictures.after);

    studio.click("Apply");
    studio.until_shown("No findings");
    assert_eq!((studio.text(SAMPLER), studio.stored(SAMPLER)), (code.replace("* b;", "* sqrt(b);"), code.clone()));
    studio.press(Key::Z);
    assert_eq!(studio.text(SAMPLER), code);
}
