//! The tick on the GPU: pools, the data plane, seeking and reloading.

use crate::{
    device::Device,
    effect::{
        diagnostic::Code,
        source::{Action, Input},
    },
    session::{GpuContext, Session, suggested_capacity},
};
use glam::{Vec3, Vec4, Vec4Swizzles};
use proptest::prelude::*;
use serde_json::json;

use super::kit::*;

fn ids(session: &mut Session, population: usize) -> Vec<u32> {
    let particles = &session.particles().unwrap()[population];
    (0..particles.len()).map(|rank| particles.bits(rank, particles.program.layout.core("id"))[0]).collect()
}

/// Dies at an age that the CPU can work out too; whole runs of ids die together.
const MORTAL: &str =
    "if u32(p.age * 60.0 + 0.5) >= (p.id * 7u + ctx.seed) % 5u + (p.id / 700u) % 3u * 4u { p.alive = 0u; }";

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn pools_match_a_list_on_the_cpu(each_tick in 1..1500_u32, capacity in 1..6000_u32, late in 0..4_u32) {
        let fields = merged(rate(f64::from(each_tick * 60)), json!({ "capacity": capacity }));
        let mut session = Fixture::new(&module("", "", MORTAL), fields).players([json!({}), json!({ "startTick": late }), json!({})]).at(24);
        for (player, ticks) in [(0, 24), (1, 24 - late), (2, 24)] {
            let (mut alive, mut dropped, mut peak) = (Vec::new(), 0, 0);
            for tick in 0..ticks {
                let born = each_tick.min(capacity - alive.len() as u32);
                alive.extend((0..born).map(|index| (tick * each_tick + index, tick)));
                alive.retain(|(id, birth)| tick - birth < (id * 7 + player) % 5 + id / 700 % 3 * 4);
                (dropped, peak) = (dropped + u64::from(each_tick - born), peak.max(alive.len() as u32));
            }
            prop_assert_eq!(ids(&mut session, player as usize), alive.iter().map(|(id, _)| *id).collect::<Vec<_>>());
            let counters = &session.counters()[player as usize][0];
            prop_assert_eq!((counters.dropped, counters.peak_alive), (dropped, peak));
        }
    }
}

#[test]
fn a_pool_of_more_blocks_than_one_row_of_a_dispatch_stays_in_order() {
    let code = module("", "", "if p.id % 3u == ctx.tick { p.alive = 0u; }");
    let mut session = Fixture::new(&code, merged(burst(300_000), json!({ "capacity": 300_000 }))).at(2);
    assert!(ids(&mut session, 0).into_iter().eq((2..300_000).step_by(3)));
}

#[test]
fn the_named_capacity_would_hold() {
    let fixture = |capacity: u64| {
        let schedule = json!({ "rate": 900, "loopDuration": 0.4, "bursts": [{ "time": 0.1, "count": 250 }] });
        Fixture::new(&spawning("p.lifetime = 0.6 + 0.1 * a;"), json!({ "capacity": capacity, "schedule": schedule }))
    };
    let session = fixture(100).at(200);
    let holds = suggested_capacity(&session.runtime().players()[0], 0, &session.counters()[0][0]);
    assert_eq!(session.timeline().problems()[0].code, Code::CapacityOverflow);
    let roomy = fixture(holds).counters(400);
    assert!(roomy.dropped == 0 && holds < u64::from(roomy.peak_alive) * 3 / 2, "{holds} for {roomy:?}");
}

#[test]
fn age_accumulates_in_single_precision() {
    let fixture = Fixture::new(&spawning("p.lifetime = 1.0;"), burst(1));
    assert_eq!([60, 61].map(|tick| fixture.counters(tick).alive), [1, 0]);
    assert_eq!(fixture.field(1, "mesh_orientation"), [Vec4::W]);
    assert!((0.0..1.0).contains(&fixture.field(1, "material_random")[0].x));
}

#[test]
fn a_loop_may_use_its_whole_budget_but_no_more() {
    let problems = |turns: u32| {
        let code =
            module("", "", &format!("for (var i = 0u; i < {turns}u + ctx.seed; i++) {{ p.position.x += 1.0; }}"));
        Fixture::new(&code, burst(1)).at(1).timeline().problems().len()
    };
    assert_eq!([problems(16_384), problems(16_385)], [0, 1]);

    let shared = "#define_import_path spin\nfn spin(x: f32) -> f32 { var y = x; loop { y += 1.0; } return y; }";
    let code = module("#import spin::spin", "for (var i = 0; i < 4; i++) { p.age = spin(a); }", "");
    let problems = Fixture::new(&code, burst(500)).file("spin.wgsl", shared).at(1).timeline().problems();
    assert_eq!(problems[0].span.as_ref().unwrap().to_string(), "spin.wgsl:2:37");
}

#[test]
fn parameters_belong_to_each_player_until_a_replay() {
    let code = |default: u32| {
        let head = format!("// forgeax-vfx-default gain = {default}\nstruct VfxParameters {{ gain: u32, way: vec2f }}");
        module(&head, "", "p.color = vec4(f32(forgeax_vfx_parameters.gain), forgeax_vfx_parameters.way, 0.0);")
    };
    let inputs = json!([
        { "tick": 1, "player": 1, "set": { "gain": 8 } }, { "tick": 1, "player": 1, "set": { "gain": 9, "way": [1, 2] } },
        { "tick": 2, "player": 1, "replay": true },
    ]);
    let fixture = Fixture::new(&code(2), burst(1))
        .emitter("other", &code(3), burst(1))
        .players([json!({}), json!({})])
        .inputs(inputs);
    let colors = |session: &mut Session| {
        session
            .particles()
            .unwrap()
            .iter()
            .map(|particles| particles.field("color")[0].xyz().to_array())
            .collect::<Vec<_>>()
    };
    let mut session = fixture.at(2);
    assert_eq!(colors(&mut session), [[2.0, 0.0, 0.0], [3.0, 0.0, 0.0], [9.0, 1.0, 2.0], [9.0, 1.0, 2.0]]);
    let player = &session.timeline_mut().snapshot().unwrap()["players"][1];
    assert_eq!(
        (&player["values"]["generation"], &player["lastCommitted"]["instancePatchCount"]),
        (&json!(1), &json!(2))
    );
    assert_eq!(colors(&mut fixture.at(3))[2..], [[2.0, 0.0, 0.0], [3.0, 0.0, 0.0]]);
}

#[test]
fn stages_keep_their_place_in_the_tick() {
    let head =
        "// #vfx stage double entry=twice domain=particle resources=particles:write dependsOn=add iterationBudget=3
// #vfx stage add entry=more domain=particle resources=particles:write dependsOn=update iterationBudget=1
fn twice(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) { p.position.x *= 2.0; p.alive = 0u; }
fn more(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) { p.position.x += 1.0; }";
    let fixture = Fixture::new(&module(head, "", ""), burst(1));
    assert_eq!((fixture.field(1, "position")[0].x, fixture.counters(2).alive), (8.0, 0));
}

#[test]
fn each_data_interface_gives_its_values() {
    let head = "#import forgeax_vfx::data::camera\n#import forgeax_vfx::data::noise\n#import forgeax_vfx::data::scene_depth::{VfxSceneDepthData}";
    let update = "p.color = textureLoad(forgeax_vfx_noise, vec2(0), 0) * 255.0;
        let clip = forgeax_vfx_camera * vec4(0.0, 0.0, 0.0, 1.0);
        p.mesh_scale = vec3(clip.w, clip.z / textureLoad(forgeax_vfx_scene_depth, textureDimensions(forgeax_vfx_scene_depth) / 2u, 0), 0.0);";
    let scene =
        json!({ "stage": "studio", "floorHeight": -1, "camera": { "position": [0, 4, 0], "target": [0, 0, 0] } });
    let fixture = Fixture::new(&module(head, "", update), burst(1))
        .scene(scene)
        .inputs(json!([{ "tick": 2, "camera": { "position": [0, 7, 0] } }]));
    assert!(fixture.field(1, "color")[0].abs_diff_eq(Vec4::new(64.0, 145.0, 156.0, 101.0), 0.01));
    assert_close(fixture.field(2, "mesh_scale")[0].xyz(), [4.0, 5.0, 0.0], 0.01);
    assert_close(fixture.field(3, "mesh_scale")[0].xyz(), [7.0, 8.0, 0.0], 0.01);
}

#[test]
fn a_fast_emitter_leaves_an_even_line() {
    let code = module("#import emberscope::player::place_in_world", "place_in_world(ctx, p);", "");
    let moves: Vec<_> = (0..9).map(|tick| json!({ "tick": tick, "position": [tick + 1, 0, 0] })).collect();
    for (position, number) in
        Fixture::new(&code, rate(150.0)).inputs(json!(moves)).field(9, "position").iter().zip(1_u8..)
    {
        assert_close(position.xyz(), Vec3::X * 0.4 * f32::from(number), 1e-4);
    }
}

#[test]
fn a_reload_shows_the_same_moment_as_a_fresh_run_of_the_new_code() {
    let fixture = |speed: f32| {
        Fixture::new(&spawning(&format!("p.velocity.x = a * {speed:?}; p.lifetime = 0.5 + b;")), rate(100.0))
    };
    let live = |session: &mut Session, ticks| {
        for (tick, action) in [(40, Action::Restart), (50, Action::RateScale(2.5)), (ticks, Action::Emitting(true))] {
            session.seek(tick).unwrap();
            session.apply(Input::Player(None, action));
        }
    };
    for ticks in [90, 2400] {
        let (mut edited, mut fresh) = (fixture(1.0).at(0), fixture(2.0).at(0));
        live(&mut edited, ticks);
        live(&mut fresh, ticks);
        edited.reload(CONTEXT.prepare(fixture(2.0).compile()).unwrap()).unwrap();
        assert_ne!(
            edited.timeline_mut().run_mut().state_hash(),
            fresh.timeline_mut().run_mut().state_hash(),
            "the old revision stays until the new one has caught up"
        );
        while !edited.catch_up().unwrap() {}
        assert_eq!(edited.timeline_mut().run_mut().state_hash(), fresh.timeline_mut().run_mut().state_hash());
    }
}

#[test]
fn only_a_one_shot_loops() {
    let cycles = |fields| {
        let mut session = Fixture::new(&spawning("p.lifetime = 0.1;"), fields).at(0);
        for tick in 1..=80 {
            session.seek(tick).unwrap();
            session.loop_finished();
        }
        session.runtime().players()[0].last_commit.unwrap().play_cycle
    };
    assert_eq!([cycles(burst(3)), cycles(rate(1.0))], [2, 0]);
}

#[test]
fn the_smallest_device_plays_what_it_can_hold() {
    let small = GpuContext::new(&Device::minimal().unwrap());
    let fixture =
        Fixture::new(&module("", "p.position = vec3(a, b, c); p.sprite_size = vec2(0.02);", MORTAL), rate(60_000.0));
    let (mut there, mut here) = (play(&small, fixture.compile(), 9), fixture.at(9));
    assert_eq!(there.timeline_mut().run_mut().state_hash(), here.timeline_mut().run_mut().state_hash());
    let sums = [&mut there, &mut here].map(|session| Light::of(session, SIZE).sum().x);
    assert_near(sums[0], sums[1], sums[1] * 0.02);

    let vast = Fixture::new(&spawning(""), merged(burst(16_000_000), json!({ "capacity": 16_000_000 })));
    there.reload(small.prepare(vast.compile()).unwrap()).unwrap();
    assert_eq!(there.seek(9).unwrap_err().code, Code::LimitExceeded);
    assert_eq!(
        there.timeline_mut().run_mut().state_hash(),
        here.timeline_mut().run_mut().state_hash(),
        "the last good effect is still there"
    );
}

#[test]
fn the_first_view_shows_particles_that_have_left_their_bounds() {
    let bounds = json!({ "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 1 } });
    let fixture = Fixture::new(&spawning("p.position = vec3(a, b + 8.0, c);"), merged(burst(100), bounds));
    let mut session = play(&CONTEXT, fixture.project("fx.vfx.json").load().compiled.unwrap(), 2);
    assert_eq!(session.timeline_mut().snapshot().unwrap()["players"][0]["emitters"][0]["cameraVisible"], true);
}

#[test]
fn a_tick_that_is_split_between_submissions_gives_the_same_particles() {
    // Until counters have shown that this loop is short, it is taken to use its whole budget.
    let sums = "p.position.x = sin(p.position.x) * 0.5 + a;".repeat(40);
    let fixture = Fixture::new(&spawning(&format!("for (var turn = 0; turn < 2; turn++) {{ {sums} }}")), burst(50_000));
    let mut session = fixture.at(0);
    let cost = session.compiled_scene().effects[0].emitters[0].program.shader.cost;
    assert!(
        cost.with_iterations(crate::effect::cook::LOOP_BUDGET) * 50_000 > 2 * crate::engine::sim::MAX_SUBMISSION_COST
    );
    assert!(cost.with_iterations(4) * 50_000 < crate::engine::sim::MAX_SUBMISSION_COST);
    let mut first_tick = || {
        session.seek(0).and_then(|()| session.seek(1)).unwrap();
        (session.timeline().run().alive(), session.timeline_mut().run_mut().state_hash().unwrap())
    };
    let (split, whole) = (first_tick(), first_tick());
    assert_eq!((split.0, split), (50_000, whole));
}
