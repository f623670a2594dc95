//! The records that hooks send to the game through `forgeax_vfx::data::gpu_events`.

use serde_json::json;

use super::kit::*;
use crate::engine::sim::GpuEventLog;

fn sending(update: &str, count: u32) -> Fixture {
    Fixture::new(&module("#import forgeax_vfx::data::gpu_events", "", update), burst(count))
}

fn log(fixture: &Fixture, tick: u32) -> GpuEventLog {
    fixture.at(tick).timeline_mut().run_mut().read_gpu_events(0..1).unwrap().remove(0)
}

#[test]
fn records_come_in_the_order_in_which_they_were_raised() {
    let update = "if p.id % 7u == 0u { _ = vfx_emit_event(2u, vec3(1.0, 2.0, 3.0), 0.5, p.id); }
        if p.id % 14u == 0u { _ = vfx_emit_event(1u, p.position, 1.0, p.id); }";
    let events = log(&sending(update, 2000), 2).events;
    let of_particle =
        |tick, id: u32| [(tick, id, 2), (tick, id, 1)].into_iter().take(1 + usize::from(id.is_multiple_of(14)));
    let expected = (0..2).flat_map(|tick| (0..2000).step_by(7).flat_map(move |id| of_particle(tick, id)));
    assert!(events.iter().map(|event| (event.tick, event.particle_id, event.channel)).eq(expected));
    assert_eq!((events[0].position.to_array(), events[0].strength), ([1.0, 2.0, 3.0], 0.5));
}

#[test]
fn a_full_tick_keeps_the_records_of_its_oldest_particles() {
    let log = log(&sending("_ = vfx_emit_event(1u, p.position, 1.0, p.id);", 3000), 2);
    assert!(log.events.iter().map(|event| (event.tick, event.particle_id)).eq((0..1024).map(|id| (1, id))));
    assert_eq!(log.dropped, 2 * (3000 - 1024));
}

#[test]
fn a_hook_is_told_of_an_unknown_channel_or_a_full_outbox() {
    let update = "p.color.x = f32(vfx_emit_event(0u, p.position, 1.0, 0u) || vfx_emit_event(17u, p.position, 1.0, 0u));
        p.color.y = f32(vfx_write_observation(1u, 1024u, p.position, 1.0, 0u));
        p.color.z = 0.0;
        for (var i = 0u; i < 9u; i++) { p.color.z += f32(vfx_emit_event(16u, p.position, 1.0, i)); }";
    assert_eq!(sending(update, 1).field(2, "color")[0].to_array(), [0.0, 0.0, 4.0, 1.0]);
}

#[test]
fn the_youngest_observation_of_a_slot_wins() {
    let events = log(&sending("_ = vfx_write_observation(1u, p.id % 2u, p.position, 1.0, p.id);", 10), 1).events;
    assert_eq!(
        Vec::from_iter(events.iter().map(|event| (event.ordinal, event.particle_id))),
        [(Some(0), 8), (Some(1), 9)]
    );
}

#[test]
fn a_restart_empties_the_list_of_only_its_own_player() {
    let fixture = sending("_ = vfx_emit_event(1u, p.position, 1.0, p.id);", 1)
        .players([json!({}), json!({})])
        .inputs(json!([{ "tick": 3, "player": 1, "restart": true }]));
    let snapshot = fixture.at(4).timeline_mut().snapshot().unwrap();
    let records =
        |player: usize| snapshot["players"][player]["emitters"][0]["gpuEvents"]["records"].as_array().unwrap().len();
    assert_eq!([records(0), records(1)], [4, 1]);
}
