//! Edits an effect's `parameters` table in the inspector, and lists what its hooks send to the game.

use super::*;
use crate::tests::kit::{Fixture, burst, module};

#[test]
fn the_inspector_adds_a_parameter_to_the_table() {
    let mut studio = Studio::new(Pane::Inspector);
    studio.harness.get_by_label_contains("Add parameter").click();
    studio.until("the parameter plays", |status| {
        let effect = &status.playback.as_ref().unwrap().runtime.players()[0].effect;
        effect
            .parameters
            .iter()
            .map(|field| (&*field.name, field.default))
            .eq([("value", Some([1_f32.to_bits(), 0, 0, 0]))])
    });
}

#[test]
fn a_parameter_has_the_range_of_the_input_that_it_feeds() {
    let head = "#import emberscope::blocks::forces::drag";
    let fixture = Fixture::new(&module(head, "", "drag(ctx, p, vfx_parameters().air);"), burst(1));
    let table = serde_json::json!({ "air": { "type": "f32", "default": 0.5 } });
    let mut studio = Studio::with(fixture.parameters(table), Pane::Parameters);
    studio.drag_slider("air");
    studio.until("it is at the end of the range of Drag", |status| {
        status.playback.as_ref().unwrap().runtime.players()[0].parameter(0)[0] == 12_f32.to_bits()
    });
}

#[test]
fn a_click_on_a_listed_event_goes_to_its_tick() {
    let folder = Arc::new(TempDir::new().unwrap());
    let update = "if ctx.tick == 4u { _ = vfx_emit_event(1u, p.position, 1.0, 77u); }";
    Fixture::new(&module("#import forgeax_vfx::data::gpu_events", "", update), burst(1)).write_to(folder.path());
    let mut studio = Studio::open(folder, Pane::Events);
    studio.harness.state().1.send(Command::Play(false));
    studio.harness.state().1.send(Command::Seek(20));
    studio.until("the event is listed", |status| {
        status.timeline.playhead == 20 && status.lab.gpu_events.as_ref().is_some_and(|logs| !logs[0].events.is_empty())
    });
    studio.click("Event of particle 77 on tick 4");
    studio.until("the playhead is after that tick", |status| status.timeline.playhead == 5);
}
