//! An effect is built in the Tweak panel, out of blocks.

use super::*;

impl Studio {
    /// Opens the panel with the Spawn blocks folded, which brings all of Update into view.
    fn with_update_in_view() -> Self {
        let mut studio = Self::new(Pane::Tweak);
        for block in ["Sphere", "Velocity in a cone", "Lifetime"] {
            let header = studio.header(block);
            studio.click_at(header);
        }
        studio
    }

    fn header(&self, block: &str) -> Pos2 {
        self.harness.get_by_role_and_label(egui::Role::ListItem, block).rect().center()
    }

    fn click_at(&mut self, position: Pos2) {
        self.pointer(position, Some(true));
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        self.harness.event(Event::PointerButton { pos: position, button, pressed: false, modifiers });
        self.harness.run_steps(3);
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.pointer(from, Some(true));
        self.pointer(from.lerp(to, 0.5), None);
        self.pointer(to, Some(false));
        self.harness.run_steps(3);
    }
}

#[test]
fn a_block_is_added_by_searching_for_it() {
    let mut studio = Studio::new(Pane::Tweak);
    studio.click("Add a block");
    studio.write("grav");
    studio.enter();
    studio.until_cooked(MODULE, "drag(ctx, p, 1.0);\n    gravity(ctx, p, 9.8);\n    vfx_integrate");
    studio.press(Key::Z);
    assert!(!studio.harness.state().0.editing.is_edited());
}

#[test]
fn a_block_is_dragged_to_another_place() {
    let mut studio = Studio::with_update_in_view();
    studio.drag(studio.header("Drag"), studio.header("Move") + vec2(0.0, 10.0));
    assert!(studio.text(MODULE).contains("{\n    vfx_integrate(ctx, p);\n    drag(ctx, p, 1.0);\n"));
}

#[test]
fn a_key_of_a_curve_is_dragged_in_one_undo_step() {
    let mut studio = Studio::with_update_in_view();
    let (before, key) = (studio.text(MODULE), studio.harness.get_by_label("Scale key 1").rect().center());
    let area = studio.harness.get_by_label("Scale keys").rect();
    studio.drag(key, egui::pos2(area.center().x, area.bottom() + 30.0));
    assert_eq!(studio.text(MODULE), before.replace("key(0.2, 1.0)", "key(0.5, 0.0)"));
    studio.press(Key::Z);
    assert_eq!(studio.text(MODULE), before);
}

#[test]
fn delete_takes_a_new_key_rather_than_the_emitter() {
    let mut studio = Studio::with_update_in_view();
    studio.click_at(studio.header("Size over life"));
    let before = studio.text(MODULE);
    studio.click_at(studio.harness.get_by_label("Color keys").rect().center_top() + vec2(60.0, 8.0));
    assert!(studio.text(MODULE).contains("gradient4("));
    studio.harness.key_press(Key::Delete);
    studio.harness.run_steps(3);
    assert_eq!(studio.text(MODULE), before);
}

#[test]
fn an_input_is_made_random_from_its_menu() {
    let mut studio = Studio::with_update_in_view();
    ["Kind of Drag", "Random between two"].into_iter().for_each(|label| {
        studio.harness.get_by_label_contains(label).click();
        studio.harness.run_steps(3);
    });
    studio.until_cooked(MODULE, "drag(ctx, p, particle_range(ctx, 40u, 0.75, 1.25));");
}

#[test]
fn an_angle_in_radians_is_shown_in_degrees() {
    let mut studio = Studio::new(Pane::Tweak);
    studio.rewrite(MODULE, "// Runs once", "const TILT = 0.5; // 0..3.1416 In radians.\n// Runs once");
    studio.harness.get_by_role_and_label(egui::Role::SpinButton, "Tilt").click();
    studio.harness.run_steps(2);
    studio.write("90");
    studio.enter();
    assert!(studio.text(MODULE).contains("TILT = 1.571;"));
}

#[test]
fn an_emitter_is_renamed_in_its_tab() {
    let mut studio = Studio::new(Pane::Tweak);
    studio.rename_emitter("main", "flames");
    studio.until_cooked(EFFECT, r#""id": "flames""#);
}
