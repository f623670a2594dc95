//! An effect at 30, 60 and 144 Hz side by side.

use std::fs;

use glam::UVec2;
use serde_json::json;
use tempfile::TempDir;

use super::kit::*;
use crate::{
    effect::source::{Action, Input},
    engine::runtime::TickRate,
    live::{Command, Live},
    session::RateFollower,
};

#[test]
fn a_follower_has_its_inputs_at_the_leaders_times() {
    let code = module("struct VfxParameters { speed: f32 }", "", "p.velocity.x = forgeax_vfx_parameters.speed;");
    let fixture = Fixture::new(&code, burst(1))
        .players([json!({ "startTick": 10 })])
        .inputs(json!([{ "tick": 20, "set": { "speed": 6 } }]));
    let mut leader = fixture.at(30);
    leader.apply(Input::Player(None, Action::Set(vec![("speed".to_owned(), vec![12.0])])));
    for hz in [30.0, 144.0] {
        let mut follower = RateFollower::new(&leader, TickRate::new(hz).unwrap()).unwrap();
        for (tick, distance) in [(40, 3.0), (30, 1.0)] {
            leader.seek(tick).unwrap();
            while !follower.catch_up(&leader).unwrap() {}
            let particles = follower.session.particles().unwrap().remove(0);
            assert_near(particles.field("position")[0].x, distance, 1e-4);
            assert_near(particles.field("age")[0].x, (tick - 10) as f32 * DT, 1e-4);
        }
    }
}

#[test]
fn paused_pictures_differ_only_where_the_effect_depends_on_the_tick_rate() {
    let code =
        |update: &str| module("", "p.position.x = -2.0; p.velocity.x = 12.0; p.sprite_size = vec2(0.2);", update);
    let folder = TempDir::new().unwrap();
    Fixture::new(&code(""), burst(1)).write_to(folder.path());
    let live = Live::start(CONTEXT.clone(), || ());
    live.send(Command::Viewport(Some(SIZE)));
    live.send(Command::open(folder.path().join("test.scene.json")));
    eventually("it plays", || live.status().playback.clone());
    [Command::Play(false), Command::Seek(11), Command::CompareTickRates(true)]
        .into_iter()
        .for_each(|command| live.send(command));
    // The column of the middle of the sprite at each rate.
    let columns = || {
        let rates = live.request(Command::Play(false)).recv().unwrap().tick_rates.clone()?;
        let middles = rates.iter().map(|rate| {
            let lit = Light { size: SIZE, pixels: rate.picture.read_light().unwrap() }.lit();
            (lit.iter().sum::<UVec2>().x as f32 / lit.len() as f32).round()
        });
        rates.iter().map(|rate| rate.ticks).eq([5, 11, 26]).then(|| Vec::from_iter(middles))
    };
    eventually("all show one place", || columns().filter(|columns| *columns == [columns[0]; 3]));

    fs::write(folder.path().join("e.vfx.wgsl"), code("p.velocity *= 0.9;")).unwrap();
    eventually("damping by the tick slows the fastest rate most", || {
        columns().filter(|at| at[0] > at[1] && at[1] > at[2])
    });
}
