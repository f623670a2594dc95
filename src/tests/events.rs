//! Channels, events and sub-emitters.

use crate::session::Visibility;
use glam::Vec4Swizzles;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::kit::*;

const EVENTS: &str = "#import emberscope::events::{emit_event, event_strength, parent_color, parent_velocity}";

fn link(capacity: u32, overflow: &str, child: &str, fan_out: u32, depth: u32) -> Value {
    json!({
        "channels": [{ "id": "hit", "capacity": capacity, "overflow": overflow }],
        "events": [{ "id": "spawn", "channel": "hit", "subEmitter": child, "fanOut": fan_out, "recursionDepth": depth }],
    })
}

fn host_event(tick: u32, x: f32) -> Value {
    json!({ "tick": tick, "event": { "channel": "hit", "position": [x, 0, 0], "strength": 2 } })
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn children_are_born_in_the_order_of_their_events(parents in 1..3000_u32, capacity in 1..900_u32, fan_out in 1..5_u32, hosts in 0..3_u32, keeps_newest: bool) {
        let parent = module(EVENTS, "p.position.x = n;", "if p.id % 3u != 1u { emit_event(0u, p.position, 1.0); p.alive = 0u; }");
        let overflow = if keeps_newest { "drop-oldest" } else { "drop-newest" };
        let fixture = Fixture::new(&parent, merged(burst(parents), link(capacity, overflow, "child", fan_out, 1)))
            .emitter("child", &spawning(""), rate(60.0))
            .inputs((0..hosts).map(|index| host_event(0, -1.0 - index as f32)).collect());

        let raised: Vec<f32> = (0..hosts).map(|index| -1.0 - index as f32).chain((0..parents).filter(|id| id % 3 != 1).map(|id| id as f32)).collect();
        let dropped = raised.len().saturating_sub(capacity as usize);
        let kept = if keeps_newest { &raised[dropped..] } else { &raised[..raised.len() - dropped] };
        let children = kept.iter().flat_map(|x| std::iter::repeat_n(*x, fan_out as usize));
        // The schedule's particles of ticks 0 and 1 come before the children, and that of tick 2 after.
        let wanted: Vec<f32> = [0.0, 0.0].into_iter().chain(children).chain([0.0]).collect();

        let mut session = fixture.at(3);
        let born = &session.particles().unwrap()[1];
        prop_assert_eq!(born.field("position").iter().map(|position| position.x).collect::<Vec<_>>(), wanted);
        prop_assert_eq!(born.bits(2, born.program.layout.core("id"))[0], 1 << 31);
        let counted = session.counters()[0][0].links[0];
        prop_assert_eq!((counted.raised, counted.dropped), (raised.len() as u64, dropped as u64));
    }
}

#[test]
fn events_stop_at_their_limits() {
    let code = module(EVENTS, "", "emit_event(0u, p.position, 1.0); emit_event(0u, p.position, 1.0); p.alive = 0u;");
    let counters = Fixture::new(&code, merged(burst(1), link(999, "drop-newest", "e", 2, 3))).counters(9);
    assert_eq!((counters.spawned, counters.links[0].raised, counters.refused_events), (1 + 2 + 4 + 8, 7, 15));
}

#[test]
fn a_child_gets_its_event_in_its_own_space() {
    let parent = module(
        EVENTS,
        "p.velocity.y = 6.0; p.color.g = 0.5;",
        "if ctx.tick == 0u { emit_event(0u, vec3(1.0, 0.0, 0.0), 7.0); }",
    );
    let child = module(
        EVENTS,
        "p.position.z = 1.0; p.mesh_scale = parent_velocity(); p.color = parent_color() * event_strength();",
        "",
    );
    let fields = merged(merged(burst(1), json!({ "space": "local" })), link(4, "drop-newest", "child", 1, 1));
    let fixture = Fixture::new(&parent, fields)
        .emitter("child", &child, json!({}))
        .players([json!({ "position": [0, 10, 0], "scale": 2 })]);
    let born = &fixture.at(2).particles().unwrap()[1];
    assert_close(born.field("position")[0].xyz(), [2.0, 10.0, 1.0], 1e-5);
    assert_close(born.field("mesh_scale")[0].xyz(), [0.0, 12.0, 0.0], 1e-5);
    assert_close(born.field("color")[0].xyz(), [7.0, 3.5, 7.0], 1e-5);
}

fn host_fed() -> Fixture {
    Fixture::new(&spawning("p.position.x = -1.0;"), merged(burst(1), link(4, "drop-newest", "child", 2, 1)))
        .emitter("child", &spawning(""), json!({}))
        .emitter("other", &spawning(""), burst(1))
}

#[test]
fn waiting_events_are_part_of_the_state() {
    let hash = |x| host_fed().inputs(json!([host_event(2, x)])).at(3).timeline_mut().run_mut().state_hash();
    assert_ne!(hash(1.0), hash(2.0));
    let restarted = host_fed().inputs(json!([host_event(2, 1.0), { "tick": 3, "restart": true }])).at(6);
    assert_eq!(restarted.counters()[0][1].spawned, 0);
}

#[test]
fn events_for_a_muted_child_are_counted_as_dropped() {
    let session = host_fed().inputs(json!([{ "tick": 1, "mask": { "child": false } }, host_event(2, 1.0)])).at(6);
    assert_eq!(session.counters()[0][0].dropped_events(), 1);
}

#[test]
fn isolating_a_child_keeps_its_parent_running_unseen() {
    let mut session = host_fed().inputs(json!([host_event(1, 1.0)])).at(0);
    session.set_visibility(Visibility { isolated: [(0, "child".to_owned())].into(), ..Visibility::default() });
    session.seek(4).unwrap();
    assert_eq!(session.counters()[0].iter().map(|counters| counters.alive).collect::<Vec<_>>(), [1, 2, 0]);
    let light = Light::of(&mut session, SIZE);
    assert!(light.is_lit(1.0, 0.0) && light.islands() == 1);
}
