//! A running game's snapshot: the ways in which it arrives, the moment that it leads to, and what is marked in it.

use std::sync::{Arc, mpsc::channel};

use glam::UVec2;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    kit::*,
    pack_kit::{EFFECT_GUID, packed},
};
use crate::{
    effect::{
        diagnostic::{Code, Result, SourceFile},
        source::GameSnapshot,
    },
    live::{Command, Live},
    project::CompiledScene,
    tools::capture::GameComparison,
};

/// A pack with a steady emitter `e`, and an emitter `late` that pauses out of view.
pub(super) fn game(capacity: u32) -> Fixture {
    let code = spawning("p.position = vec3(a, b, f32(ctx.playCycle));");
    let late = merged(rate(30.0), json!({ "simulationWhenCulled": "pause" }));
    packed(
        Fixture::new(&code, merged(rate(45.0), json!({ "capacity": capacity }))).emitter("late", &code, late),
        json!({}),
    )
}

/// One player as ForgeaX describes it after 21 steps of a thirtieth of a second. Its counts follow from summing
/// those steps in double precision.
pub(super) fn player() -> Value {
    let emitter = |id: &str, rate: f64, spawn_count: u32, first_id: u32| {
        json!({
            "id": id, "capacity": if id == "e" { 64 } else { 50_000 }, "sessionEnabled": true, "phaseTick": 20,
            "spawnCount": spawn_count, "firstParticleId": first_id, "schedule": { "rate": rate, "bursts": [] },
            "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 20.0 },
            "renderers": [{ "index": 0, "kind": "billboard", "enabled": true }],
        })
    };
    json!({
        "player": 12, "assetGuid": EFFECT_GUID, "seed": 7, "fixedDelta": f64::from(1.0_f32 / 30.0), "playing": true,
        "emitters": [emitter("e", 45.0, 2, 29), emitter("late", 30.0, 1, 19)],
    })
}

fn parse(text: &str) -> Result<GameSnapshot> {
    GameSnapshot::parse(&SourceFile::new("pasted", text))
}

fn opened(fixture: &Fixture, snapshot: &Value) -> CompiledScene {
    let mut project = fixture.project("test.scene.json");
    project.open_snapshot(Arc::new(parse(&snapshot.to_string()).unwrap())).unwrap();
    project.load().compiled.unwrap()
}

/// Lists the values that differ, each after the id of its emitter.
fn differences(fixture: &Fixture, snapshot: &Value) -> Vec<String> {
    let compiled = opened(fixture, snapshot);
    let comparison = GameComparison::at_moment(&compiled.game_moment.clone().unwrap(), &compiled);
    let of_emitters = comparison.emitters.iter().map(|emitter| (&*emitter.id, &emitter.values));
    let groups = std::iter::once(("player", &comparison.values)).chain(of_emitters);
    groups
        .flat_map(|(id, values)| {
            values.iter().filter(|value| value.differs).map(move |value| format!("{id} {}", value.name))
        })
        .collect()
}

#[test]
fn a_snapshot_is_read_however_it_was_saved() {
    let list = json!([player(), player()]);
    let as_a_console_prints_it = format!("{list:#}").replace("\": ", ": ").replace("  \"", "  ").replace('"', "'");
    for text in [
        list.to_string(),
        format!("\u{feff}{list:#}").replace('\n', "\r\n"),
        json!({ "generation": 1, "renderGeneration": 1, "players": list, "diagnostics": [] }).to_string(),
        json!({ "level": "debug", "tags": [{ "a": 1 }], "vfx": { "players": list } }).to_string(),
        format!("[12:00:01] {{main}} it's here [vfx] {list} main.js:12\n[12:00:02] next"),
        format!("Look at this:\n```json\n{list:#}\n```").replace("  ", "\u{a0} "),
        format!("'{list}'"),
        format!("< {}", Value::from(format!("{list:#}"))),
        format!("(2) {as_a_console_prints_it};").replace("playing: true", "playing: undefined"),
    ] {
        let players = parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}")).players;
        assert_eq!((players.len(), players[1].seed, players[1].hz()), (2, 7, Some(30.0)), "{text}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{}", player()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(GameSnapshot::parse(&GameSnapshot::decode("saved", &utf16)).unwrap().players[0].handle, 12);
}

#[test]
fn a_snapshot_that_is_cut_anywhere_is_refused() {
    let whole = json!({ "generation": 1, "players": [player(), player()] }).to_string();
    let list = json!([player(), player()]).to_string();
    for text in [&whole, &list, &Value::from(&*list).to_string()] {
        for length in 0..text.len() {
            let error = parse(&text[..length]).expect_err(&text[..length]);
            assert!(
                error.code == Code::SnapshotInvalid && (length < 50 || error.message.contains("cut short")),
                "{error}"
            );
        }
    }
    for start in 1..list.rfind("assetGuid").unwrap() {
        assert!(parse(&list[start..]).is_err_and(|error| error.message.contains("cut short")), "{}", &list[start..]);
    }
    let abbreviated = "[ { player: 1, assetGuid: 'a', emitters: [ [Object], [Object] ] } ]";
    assert!(parse(abbreviated).unwrap_err().message.contains("`[Object]`"));
}

#[test]
fn a_wrong_value_is_named() {
    for (change, wanted) in [
        (json!({ "seed": "seven" }), "`seed` of player 12"),
        (json!({ "fixedDelta": -1 }), "`fixedDelta`"),
        (json!({ "emitters": null }), "`emitters`"),
        (json!({ "emitters": [{ "id": "e" }] }), "`phaseTick`"),
        (json!({ "emitters": [{ "id": "e", "phaseTick": 4e9 as u64 }] }), "4000000000 steps"),
    ] {
        let error = parse(&merged(player(), change).to_string()).unwrap_err();
        assert!(error.message.contains(wanted), "{error}");
    }
    assert!(parse("[]").unwrap_err().message.contains("no player"));
}

#[test]
fn a_snapshot_of_the_same_files_has_no_difference() {
    assert_eq!(differences(&game(64), &player()), [""; 0]);
}

#[test]
fn each_kind_of_difference_is_marked() {
    let mut changed = player();
    changed["emitters"][0]["schedule"]["rate"] = 40.into();
    changed["emitters"][0]["bounds"]["radius"] = 2.into();
    changed["emitters"][0]["spawnCount"] = 3.into();
    changed["emitters"][1]["id"] = "renamed".into();
    let wanted = ["player emitters", "e capacity", "e schedule rate", "e bounds radius", "e spawned in it"];
    assert_eq!(differences(&game(65), &changed), wanted);
}

#[test]
fn a_snapshot_leads_to_the_very_particles_of_the_game() {
    let mask = |tick: u32, id: &str, runs: bool| json!({ "tick": tick, "mask": { id: runs } });
    let history = json!([{ "tick": 3, "restart": true }, { "tick": 6, "restart": true }, mask(8, "late", false), mask(12, "late", true), mask(19, "e", false)]);
    let mut in_game = game(64).scene(json!({ "hz": 144 })).inputs(history).at(0);
    in_game.timeline_mut().set_seeds(99);
    in_game.seek(30).unwrap();
    let snapshot = in_game.timeline_mut().snapshot().unwrap();

    let compiled = opened(&game(64), &snapshot);
    let tick = compiled.opening_tick().unwrap();
    let mut here = play(&CONTEXT, compiled, tick);
    let [theirs, ours] = [&mut in_game, &mut here].map(|session| {
        Vec::from_iter(session.particles().unwrap().iter().map(|particles| particles.field("position")))
    });
    assert!(theirs == ours && ours.iter().all(|positions| positions[0].z == 2.0), "{theirs:?}\n{ours:?}");
    assert_eq!(Vec::from_iter(here.visibility().muted), [(0, "e".to_owned())]);
    assert_eq!(differences(&game(64), &snapshot), [""; 0]);
}

#[test]
fn a_first_step_of_no_length_is_told_from_the_spawn_counts() {
    let snapshot = game(64).scene(json!({ "zeroLengthFirstStep": true })).at(21).timeline_mut().snapshot().unwrap();
    assert_eq!(snapshot["players"][0]["emitters"][0]["firstParticleId"], 14);
    assert_eq!(differences(&game(64), &snapshot), [""; 0]);
}

#[test]
fn the_window_goes_to_each_player_of_a_pasted_snapshot() {
    let folder = TempDir::new().unwrap();
    game(64).write_to(folder.path());
    let live = Live::start(CONTEXT.clone(), || ());
    live.send(Command::Viewport(Some(UVec2::new(32, 24))));
    live.send(Command::open(folder.path().join("fx.vfx.json")));
    let paste = |players: Value| {
        let (on_failure, failure) = channel();
        live.send(Command::OpenSnapshot { snapshot: Arc::new(parse(&players.to_string()).unwrap()), on_failure });
        failure.recv().ok()
    };
    let paused_with_seed = |seed: u32| {
        eventually("the moment is shown", || {
            let status = live.status();
            let runtime = &status.playback.as_ref()?.runtime;
            let is_there = !status.is_playing && runtime.ticks_run() == 21 && runtime.players()[0].seed == seed;
            runtime.compiled_scene().game_moment.clone().filter(|_| is_there && runtime.rate().hz() == 30.0)
        })
    };
    let unknown = merged(player(), json!({ "assetGuid": "0b9e2c4a-6f1d-5e7b-9a3c-2d8f4e6a1b5c" }));
    assert_eq!(paste(json!([unknown, player(), merged(player(), json!({ "seed": 8 }))])), None);
    let moment = paused_with_seed(7);
    live.send(Command::GoToGameMoment(moment.matched.moment(2).unwrap()));
    paused_with_seed(8);

    assert!(paste(unknown).unwrap().message.contains("0b9e2c4a"));
    assert_eq!(live.request(Command::Play(false)).recv().unwrap().problems, []);
    paused_with_seed(8);
}
