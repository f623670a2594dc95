//! One test for each fault that the design rules out, named for the promise.

use crate::{
    effect::{
        diagnostic::Code,
        source::{Action, Input},
    },
    project::Project,
};
use glam::{UVec2, Vec4Swizzles};
use serde_json::json;

use super::kit::*;

#[test]
fn emission_runs_for_ever_in_a_small_pool() {
    let counters =
        Fixture::new(&spawning("p.lifetime = 0.11;"), merged(rate(6000.0), json!({ "capacity": 700 }))).counters(900);
    assert_eq!((counters.spawned, counters.dropped, counters.alive), (90_000, 0, 600));
}

#[test]
fn cost_follows_the_live_count() {
    let fixture = Fixture::new(&spawning("p.lifetime = 0.1;"), merged(rate(6000.0), json!({ "capacity": 16_777_216 })));
    let session = fixture.at(1200);
    assert!(
        session.timeline().run().max_slots_in_use() < 1000,
        "{} slots are worked on",
        session.timeline().run().max_slots_in_use()
    );
    assert!(
        session.timeline().run().pool_bytes() < 8 << 20,
        "{} bytes are held",
        session.timeline().run().pool_bytes()
    );
}

#[test]
fn samplers_are_uniform_in_solid_angle() {
    for half_angle in [std::f32::consts::PI, 0.7] {
        let code = module(
            "#import emberscope::sample::sample_cone",
            &format!("p.position = sample_cone(vec3(0.0, 2.0, 0.0), {half_angle:?}, vec2(a, b));"),
            "",
        );
        let mut bands = [0.0; 10];
        for direction in Fixture::new(&code, burst(40_000)).field(1, "position") {
            bands[((1.0 - direction.y) / (1.0 - half_angle.cos()) * 9.999) as usize] += 1.0;
        }
        // Bands of equal height have equal areas. Four standard deviations are 240.
        bands.into_iter().for_each(|count| assert_near(count, 4000.0, 240.0));
    }
}

#[test]
fn every_authored_value_reaches_the_gpu() {
    let code = |gravity: f32, red: f32| {
        module(
            "",
            "",
            &format!(
                "p.velocity.y -= ({gravity:?}) * ctx.delta; p.color.r = {red:?} * p.age; p.sprite_size.y = {red:?};"
            ),
        )
    };
    let mut session = Fixture::new(&code(9.8, 2.0), burst(1)).emitter("smoke", &code(-0.5, 6.0), burst(1)).at(31);
    for (particles, (gravity, red)) in session.particles().unwrap().iter().zip([(9.8, 2.0), (-0.5, 6.0)]) {
        assert_near(particles.field("velocity")[0].y, -gravity * 31.0 * DT, 1e-4);
        assert_near(particles.field("color")[0].x, red * 0.5, 1e-4);
        assert_eq!(particles.field("sprite_size")[0].y, red);
    }
}

#[test]
fn presets_move_like_what_they_depict() {
    let climb = |preset: &str, id: &str, tick| {
        let compiled = Project::open(preset.as_ref(), None).unwrap().load().compiled.unwrap();
        let emitter = compiled.effects[0].emitter_index(id).unwrap();
        let speeds = play(&CONTEXT, compiled, tick).particles().unwrap()[emitter].field("velocity");
        speeds.iter().map(|velocity| velocity.y).sum::<f32>() / speeds.len() as f32
    };
    assert!(climb("preset:water-splash", "drops", 8) > 1.0);
    assert!(climb("preset:water-splash", "drops", 45) < -1.0);
    assert!(climb("preset:smoke", "plume", 200) > 0.5);
}

#[test]
fn a_ramp_starts_from_the_emitted_value_at_any_frame_rate() {
    let code = module(
        "struct VfxCustom { size: f32 }",
        "custom.size = 1.0 + a; p.lifetime = 2.0;",
        "p.sprite_size = vec2(custom.size * (1.0 - p.age / p.lifetime));",
    );
    let fixture = Fixture::new(&code, burst(50));
    let mut session = fixture.at(61);
    let particles = &session.particles().unwrap()[0];
    for (size, emitted) in particles
        .field("sprite_size")
        .iter()
        .zip(particles.values(particles.program.layout.column("size", true).unwrap()))
    {
        assert_near(size.x, emitted.x * 0.5, 1e-4);
    }
    for ticks_a_frame in [1, 3, 20] {
        let mut framed = fixture.at(0);
        while framed.runtime().ticks_run() < 61 {
            framed.play(ticks_a_frame.min(61 - framed.runtime().ticks_run())).unwrap();
        }
        assert_eq!(framed.timeline_mut().run_mut().state_hash(), session.timeline_mut().run_mut().state_hash());
        assert_eq!(framed.timeline().queue_overflows() > 0, ticks_a_frame > 8);
    }
}

#[test]
fn each_player_has_its_own_seed() {
    let fixture =
        Fixture::new(&spawning("p.position.x = a;"), burst(20)).players([json!({}), json!({}), json!({ "seed": 0 })]);
    let positions: Vec<_> =
        fixture.at(1).particles().unwrap().iter().map(|particles| particles.field("position")).collect();
    assert!(positions[0].iter().all(|position| !positions[1].contains(position)));
    assert_eq!(positions[0], positions[2]);
}

#[test]
fn every_particle_is_in_the_final_picture_also_after_a_resize() {
    let mut session = Fixture::new(&spawning("p.position.x = n * 0.5 - 1.0;"), burst(5)).at(1);
    for size in [SIZE, UVec2::new(333, 201), SIZE] {
        let picture = session.draw(size).unwrap().read().unwrap();
        let row: Vec<_> = (0..size.x).map(|x| picture[(x, size.y / 2)][0] > 128).collect();
        assert_eq!(row.windows(2).filter(|pair| pair == &[false, true]).count(), 5, "at {size}");
    }
}

#[test]
fn blend_is_per_renderer() {
    let square = |z: f32, color: &str| {
        spawning(&format!("p.position.z = {z:?}; p.sprite_size = vec2(0.5); p.color = vec4({color});"))
    };
    let over_red = |blend: &str, z| {
        let red =
            Fixture::new(&square(0.0, "1.0, 0.0, 0.0, 1.0"), drawn(1, billboard(json!({ "blend": "opaque-cutout" }))));
        red.emitter("blue", &square(z, "0.0, 0.0, 1.0, 0.75"), drawn(1, billboard(json!({ "blend": blend }))))
            .light(1)
            .at(0.0, 0.0)
    };
    assert_close(over_red("additive", 1.0), [1.0, 0.0, 0.75], 0.01);
    assert_close(over_red("alpha", 1.0), [0.25, 0.0, 0.75], 0.01);
    assert_close(over_red("opaque-cutout", 1.0), [0.0, 0.0, 1.0], 0.01);
    assert_close(over_red("alpha", -1.0), [1.0, 0.0, 0.0], 0.01);
}

#[test]
fn depth_is_tested_against_the_g_buffer() {
    let studio = json!({ "stage": "studio", "camera": { "position": [0, 3, 0.5], "target": [0, 0, 0] } });
    for (size, height) in [(0.2, 0.5), (0.2, -0.5), (0.012, 0.5), (0.012, -0.5)] {
        let code =
            spawning(&format!("p.position = vec3(a - 0.5, {height:?}, b - 0.5); p.sprite_size = vec2({size:?});"));
        let fixture = Fixture::new(&code, burst(2000)).scene(studio.clone());
        assert_eq!(fixture.light(1) != fixture.light(0), height > 0.0, "size {size} at height {height}");
    }
}

#[test]
fn the_gpu_writes_its_own_draw_arguments() {
    // The CPU never learns here how many are alive, and many frames are in flight at once.
    let code = module("", "p.position.x = n * 0.3 - 1.5;", "if ctx.tick > p.id { p.alive = 0u; }");
    let mut session = Fixture::new(&code, drawn(10, billboard(json!({ "blend": "alpha" })))).at(0);
    for _ in 0..7 {
        session.play(1).unwrap();
        session.draw(SIZE).unwrap();
    }
    assert_eq!(session.counters()[0][0].spawned, 0, "no counters were read");
    assert_eq!(Light::of(&mut session, SIZE).islands(), 4);
}

#[test]
fn every_failure_is_reported_until_it_is_fixed() {
    let endless = module(
        "",
        "",
        "for (var i = 0; i < 3; i++) { p.color.r += 1.0; }\nwhile ctx.tick == 2u && p.position.x < 1.0 { for (var i = 0; i < 9; i++) { p.position.y += 1.0; } }",
    );
    let mut session = Fixture::new(&endless, rate(600.0)).emitter("sound", &spawning(""), rate(600.0)).at(2);
    assert_eq!((session.counters()[0][0].alive, session.timeline().problems().len()), (20, 0));
    session.seek(50).unwrap();
    assert_eq!(
        session.counters()[0].iter().map(|counters| (counters.alive, counters.spawned)).collect::<Vec<_>>(),
        [(0, 30), (500, 500)]
    );
    session.apply(Input::Player(None, Action::Restart));
    session.seek(51).unwrap();
    let problem = &session.timeline().problems()[0];
    let span = problem.span.as_ref().unwrap();
    assert_eq!((problem.code, &span.file.text[span.range.clone()]), (Code::LoopBudgetExceeded, "while"));

    session.reload(CONTEXT.prepare(Fixture::new(&spawning(""), rate(600.0)).compile()).unwrap()).unwrap();
    session.seek(51).unwrap();
    assert_eq!(session.timeline().problems(), []);
    assert_eq!(session.particles().unwrap()[0].field("position")[0].xyz(), glam::Vec3::ZERO);
}
