//! What ForgeaX has added to Program v3: the time in hooks, the parameters table, structured input and water.

use std::{fs, path::Path};

use glam::{Vec3, Vec4, Vec4Swizzles};
use serde_json::{Value, json};

use super::kit::*;
use crate::{
    edit::complete,
    effect::{
        cook::portability_problems,
        diagnostic::{Code, Diagnostic, Severity},
    },
    project::{CompiledScene, Project, export_pack, program_from_scene},
    session::Session,
    tools::{analysis::analyze, capture::capture},
};

const LOOPS: &str = "#import forgeax_vfx::prelude::{vfx_forever, vfx_loop_phase, vfx_loop_angle}";
const ROWS: &str = "#import forgeax_vfx::data::structured_input";
const WATER: &str = "#import forgeax_vfx::data::{water_displacement, water_hull, water_config}";

/// One particle, whose colour each update sets to `value`.
fn showing(head: &str, value: &str) -> Fixture {
    Fixture::new(&module(head, "", &format!("p.color = {value};")), burst(1))
}

/// The colour of the first particle of each player.
fn shown(fixture: &Fixture, tick: u32) -> Vec<Vec4> {
    fixture.at(tick).particles().unwrap().iter().map(|particles| particles.field("color")[0]).collect()
}

fn lift_and_wind() -> Value {
    json!({ "lift": { "type": "f32", "default": 2.5 }, "wind": { "type": "vec3", "default": [1, 2, 3] }, "count": { "type": "u32" } })
}

fn showing_parameters() -> Fixture {
    showing("", "vec4(vfx_parameters().wind + f32(forgeax_vfx_parameters.count), vfx_parameters().lift)")
        .parameters(lift_and_wind())
}

#[test]
fn the_cycles_time_follows_the_player_while_the_worlds_runs_on() {
    let fixture = showing("", "vec4(ctx.time, f32(ctx.world_time_whole), ctx.world_time_fract, ctx.time_fract)")
        .scene(json!({ "hz": 20, "worldTick": 2_000_000_000_u32 }))
        .players([json!({ "timeScale": 0.5 })])
        .inputs(json!([{ "tick": 3, "restart": true }]));
    assert_eq!(shown(&fixture, 5), [Vec4::new(0.05, 1e8, 0.25, 0.05)]);
}

#[test]
fn a_loop_phase_stays_exact_after_years() {
    let value =
        "vec4(vfx_loop_phase(100000001u, 0.5, 1.25, 0.0625), vfx_loop_angle(3u, 0.0, 0.25, 0.0), vfx_forever(), 0.0)";
    let color = shown(&showing(LOOPS, value), 1)[0];
    assert_close(color.xyz(), [0.9375, 1.5 * std::f32::consts::PI, 3e38], 1e-6);
}

#[test]
fn only_a_program_that_reads_the_time_pays_for_it() {
    let reads_time = |head, value| showing(head, value).compile().effects[0].emitters[0].program.reads_time;
    assert!(!reads_time("struct VfxCustom { time: f32 }", "vec4(custom.time + p.sub_image)"));
    assert!(reads_time(
        "fn now(c: VfxUpdateContext) -> f32 { var copy = c; return copy.world_time; }",
        "vec4(now(ctx))"
    ));
}

#[test]
fn a_context_can_be_constructed_with_or_without_the_time() {
    let head = "alias Context = VfxUpdateContext;\nconst STILL = Context(0.0, 7u, 0u, 0u, 0u,);";
    let value = "vec4(VfxSpawnContext(2.0, 0u, 0u, 0u, 0u).delta, f32(STILL.tick), \
        VfxUpdateContext(0.0, 0u, 0u, 0u, 0u, 3.0, 3u, 0.0, 0.0, 0u, 0.0).time, ctx.time)";
    assert_eq!(shown(&showing(head, value), 30), [Vec4::new(2.0, 7.0, 3.0, 0.5)]);
}

#[test]
fn an_authors_own_functions_keep_the_names_that_forgeax_has_since_taken() {
    let head = "struct VfxParameters { lift: f32 }
        fn vfx_forever() -> f32 { return 1.0; }
        fn vfx_loop_phase(time: f32) -> f32 { return time; }
        fn vfx_parameters() -> f32 { return 3.0; }";
    let fixture = showing(head, "vec4(vfx_forever(), vfx_loop_phase(2.0), vfx_parameters(), 4.0)");
    assert_eq!(shown(&fixture, 1), [Vec4::new(1.0, 2.0, 3.0, 4.0)]);
}

#[test]
fn the_labs_births_see_their_own_times() {
    let session = Fixture::new(&spawning("p.position.x = ctx.time * 60.0 - n; p.lifetime = 0.2;"), rate(60.0)).at(0);
    let report = analyze(&session.scene_snapshot(), || true).unwrap();
    assert_eq!(report.open_findings().count(), 0);
    let positions = report.analyses[0].spawn_sample.field("position");
    assert!(positions.iter().all(|position| (position.x - 1.0).abs() < 1e-3));
}

#[test]
fn a_hand_written_struct_has_the_accessor_too() {
    let head = "// forgeax-vfx-default lift = 4\nstruct VfxParameters { lift: f32 }";
    assert_eq!(shown(&showing(head, "vec4(vfx_parameters().lift)"), 1), [Vec4::splat(4.0)]);
}

#[test]
fn a_players_values_replace_each_other_without_a_restart() {
    let fixture = showing_parameters()
        .players([json!({}), json!({ "parameters": "{\"lift\": 9}" })])
        .inputs(json!([{ "tick": 2, "player": 1, "parameters": { "count": 10 } }]));
    assert_eq!(shown(&fixture, 2), [Vec4::new(1.0, 2.0, 3.0, 2.5), Vec4::new(1.0, 2.0, 3.0, 9.0)]);
    assert_eq!(shown(&fixture, 3)[1], Vec4::new(11.0, 12.0, 13.0, 2.5));
    assert_eq!(fixture.at(3).runtime().players()[1].last_commit.unwrap().play_cycle, 0);
}

#[test]
fn wrong_values_leave_the_defaults() {
    for (values, parameter) in [
        (json!({ "lift": 9, "lfit": 1 }), "lfit"),
        (json!({ "wind": [1, 2] }), "wind"),
        (json!({ "count": -1 }), "count"),
        (json!("{\"lift\": 1e999}"), "lift"),
    ] {
        let fixture = showing_parameters().players([json!({ "parameters": values })]);
        let compiled = fixture.compile();
        let warning = compiled.warnings().next().unwrap();
        assert_eq!((warning.code, warning.detail("parameter")), (Code::ParametersInvalid, Some(&json!(parameter))));
        assert_eq!(warning.detail("validNames"), Some(&json!(["lift", "wind", "count"])));
        assert_eq!(shown(&fixture, 1)[0].w, 2.5);
    }
}

#[test]
fn a_wrong_table_is_the_only_error() {
    let too_many: Value = (0..33).map(|index| (format!("p{index}"), json!({ "type": "f32" }))).collect();
    for (table, path) in [
        (json!({ "lift": { "type": "f64" } }), "parameters.lift.type"),
        (json!({ "lift": { "type": "vec2", "default": 1 } }), "parameters.lift.default"),
        (json!({ "my lift": { "type": "f32" } }), "parameters.my lift"),
        (json!({ "loop": { "type": "f32" } }), "parameters.loop"),
        (json!([]), "parameters"),
        (too_many, "parameters"),
    ] {
        let errors = showing_parameters().parameters(table).project("fx.vfx.json").load().compiled.unwrap_err();
        assert_eq!(Vec::from_iter(errors.iter().map(|error| error.detail("path"))), [Some(&json!(path))]);
    }
}

#[test]
fn a_table_conflicts_with_a_hand_written_struct() {
    let declared = "struct VfxParameters { lift: f32 }";
    let shared = showing("#import lib::shared", "vec4(1.0)")
        .file("lib.wgsl", format!("#define_import_path lib::shared\n{declared}"));
    for fixture in [showing(declared, "vec4(1.0)"), shared] {
        assert_eq!(fixture.parameters(lift_and_wind()).error().code, Code::ReservedSurfaceConflict);
    }
}

#[test]
fn each_player_reads_its_own_structured_input() {
    let rows = json!([{ "values": [0.5, 2, 3, 4] }, { "type": "u32", "values": [7, 0, 0, 0] }]);
    let value = "vec4(bitcast<vec4<f32>>(structured_input[0]).xy, f32(structured_input[arrayLength(&structured_input) - 1u].x), \
        f32(arrayLength(&structured_input)))";
    let fixture = showing(ROWS, value).players([json!({ "structuredInput": rows }), json!({})]).inputs(
        json!([{ "tick": 2, "player": 1, "structuredInput": rows }, { "tick": 2, "player": 0, "structuredInput": [] }]),
    );
    let (filled, empty) = (Vec4::new(0.5, 2.0, 7.0, 2.0), Vec4::W);
    assert_eq!([shown(&fixture, 2), shown(&fixture, 3)], [[filled, empty], [empty, filled]]);
}

#[test]
fn wrong_structured_input_is_refused() {
    let error = |rows: Value| showing(ROWS, "vec4(1.0)").players([json!({ "structuredInput": rows })]).error();
    assert_eq!(error(json!([{ "type": "u32", "values": [1, 0.5, 0, 0] }])).span.unwrap().text(), "0.5");
    assert_eq!(error(vec![json!({ "values": [0, 0, 0, 0] }); 4097].into()).code, Code::LimitExceeded);
}

#[test]
fn water_is_flat() {
    let head = format!("{WATER}\nfn under(at: vec3<f32>) -> VfxWaterSample {{ return vfx_water_sample(at); }}");
    let fixture = showing(&head, "vec4(under(p.position).normal + under(vec3(3.0)).velocity, under(vec3(5.0)).height)");
    assert_eq!(shown(&fixture, 1), [Vec3::Y.extend(0.0)]);
}

#[test]
fn an_interface_is_named_once_on_an_import_line() {
    let error = showing("#import forgeax_vfx::data::{gpu_events, camera, gpu_events}", "vec4(1.0)").error();
    assert_eq!(error.code, Code::ReflectionDuplicateDataInterface);
}

/// An effect with every addition, whose particles depend on each.
fn with_everything() -> Fixture {
    let head = format!("{LOOPS}\n{WATER}\n#import forgeax_vfx::data::{{structured_input, gpu_events}}");
    let update =
        "p.position = vfx_parameters().wind * vfx_loop_phase(ctx.time_whole, ctx.time_fract, 0.3, p.material_random);
        p.position.y += vfx_water_sample(p.position).height + f32(structured_input[0].x) + ctx.world_time;
        p.position.z += f32(vfx_emit_event(1u, p.position, 1.0, p.id));";
    let bursts = json!([{ "time": 0.1, "count": 20, "spreadSeconds": 0.3 }]);
    let schedule =
        json!({ "rate": 40, "randomness": 0.7, "warmupSeconds": 0.25, "loopDuration": 0.5, "bursts": bursts });
    Fixture::new(
        &module(&head, "p.lifetime = select(0.2 + a, vfx_forever(), b < 0.1);", update),
        json!({ "schedule": schedule }),
    )
    .parameters(lift_and_wind())
    .scene(json!({ "random": "forgeax" }))
}

/// Captures the session's moment into `folder`, and opens that repro.
fn through_repro(session: &mut Session, folder: &Path) -> CompiledScene {
    let path = folder.join("fx.vfxrepro");
    fs::write(&path, capture(session, SIZE, "").unwrap().to_bytes()).unwrap();
    Project::open(&path, None).unwrap().load().compiled.unwrap()
}

fn hash_at(compiled: CompiledScene, tick: u32) -> Value {
    play(&CONTEXT, compiled, tick).timeline_mut().snapshot().unwrap()["stateHash"].take()
}

#[test]
fn every_addition_survives_each_kind_of_export() {
    let (compiled, folder) = (with_everything().compile(), tempfile::tempdir().unwrap());
    export_pack(&compiled, &compiled.effects[0], &folder.path().join("fx.pack.json"), &Default::default()).unwrap();
    fs::write(folder.path().join("fx.vfxprogram"), program_from_scene(&compiled).unwrap()).unwrap();
    let expected = hash_at(compiled, 20);
    for name in ["fx.pack.json", "fx.vfxprogram"] {
        let again = Project::open(&folder.path().join(name), None).unwrap().load().compiled.unwrap();
        assert_eq!(hash_at(again, 20), expected, "{name}");
    }
    let problems = Project::open(&folder.path().join("fx.pack.json"), None).unwrap().check(true);
    assert!(!problems.iter().any(Diagnostic::is_error), "{problems:?}");
}

#[test]
fn every_addition_survives_the_way_through_a_repro() {
    let player =
        json!({ "parameters": { "wind": [3, 2, 1] }, "structuredInput": [{ "type": "i32", "values": [2, -1, 0, 0] }] });
    let fixture = with_everything().scene(json!({ "zeroLengthFirstStep": true, "worldTick": 99 })).players([player]);
    let folder = tempfile::tempdir().unwrap();
    let repro = through_repro(&mut fixture.at(20), folder.path());
    let unpacked = crate::tools::capture::unpack(&repro, &folder.path().join("files"), &Default::default()).unwrap();
    for again in [repro, Project::open(&unpacked, None).unwrap().load().compiled.unwrap()] {
        assert_eq!(hash_at(again, 20), hash_at(fixture.compile(), 20));
    }
}

#[test]
fn a_seek_shows_what_playing_shows() {
    // Without data interfaces, a seek runs many ticks in one dispatch.
    let schedule = json!({ "schedule": { "rate": 30, "randomness": 1, "warmupSeconds": 0.7 } });
    let plain = Fixture::new(
        &module("", "p.lifetime = 0.3 + a; p.color.x = ctx.time;", "p.position.x += ctx.time * ctx.world_time;"),
        schedule,
    );
    for fixture in [with_everything(), plain] {
        let fixture = fixture.inputs(json!([{ "tick": 100, "restart": true }]));
        let mut stepped = fixture.at(0);
        (1..=140).for_each(|tick| stepped.seek(tick).unwrap());
        let played = stepped.timeline_mut().snapshot().unwrap();
        let mut sought = fixture.at(0);
        sought.timeline_mut().make_interactive();
        for tick in [140, 200, 140] {
            sought.seek(tick).unwrap();
            assert!(tick != 140 || sought.timeline_mut().snapshot().unwrap() == played);
        }
    }
}

#[test]
fn a_crowd_warms_up_in_several_uploads() {
    let fields = json!({ "capacity": 16, "schedule": { "rate": 1, "warmupSeconds": 10 } });
    let session = Fixture::new(&spawning(""), fields).players(vec![json!({}); 120]).at(1);
    assert!(session.counters().iter().all(|counters| counters[0].alive == 10));
}

#[test]
fn a_sub_emitter_warms_up_with_its_parent() {
    let parent = module("#import emberscope::events::{emit_event}", "emit_event(0u, p.position, 1.0);", "");
    let fields = json!({
        "schedule": { "rate": 60, "warmupSeconds": 0.5 },
        "channels": [{ "id": "born", "capacity": 8, "overflow": "drop-newest" }],
        "events": [{ "id": "follow", "channel": "born", "subEmitter": "child", "fanOut": 1, "recursionDepth": 1 }],
    });
    let session = Fixture::new(&parent, fields).emitter("child", &spawning(""), json!({})).at(1);
    let [parent, child] = &session.counters()[0][..] else { panic!("there are two emitters") };
    assert_eq!((parent.alive, child.alive, parent.dropped_events()), (31, 30, 0));
}

#[test]
fn the_portability_check_says_why_a_revision_is_needed() {
    let notes = |fixture: Fixture| {
        let problems = portability_problems(&fixture.compile().effects[0]).into_iter();
        Vec::from_iter(problems.filter(|problem| problem.code == Code::RevisionNeeded))
    };
    assert_eq!(notes(showing("", "vec4(1.0)")), []);
    let [note] = &notes(with_everything())[..] else { panic!("one note is expected") };
    assert_eq!((note.severity, note.detail("revision")), (Severity::Note, Some(&json!("late"))));
    let reasons = "`parameters` `vfx_parameters()` time `vfx_forever` `warmupSeconds` `randomness` `spreadSeconds` `gpu_events` \
        `structured_input` `water_hull`";
    reasons.split_whitespace().for_each(|reason| assert!(note.message.contains(reason), "{reason}: {note}"));
}

#[test]
fn completion_offers_each_addition_with_its_import() {
    let compiled = showing_parameters().compile();
    let accept = |typed: &str| {
        let text = module("", "", typed);
        let found = complete(&text, text.find(typed).unwrap() + typed.len(), &compiled.effects[0].parameters).unwrap();
        found.accepted(&text, &found.items[0]).0
    };
    for (typed, added) in [
        ("let x = ctx.world_time_w", "ctx.world_time_whole"),
        ("let x = vfx_par", "x = vfx_parameters"),
        ("let x = vfx_parameters().wi", "().wind"),
        ("let x = vfx_water_sample(abs(p.position)).he", ").height"),
        ("let x = vfx_loop_a", "vfx_integrate, vfx_loop_angle, vfx_random_spawn}"),
        ("let x = structured", ROWS),
        ("let x = vfx_write_o", "#import forgeax_vfx::data::gpu_events"),
        ("let x = vfx_water_s", WATER),
    ] {
        assert!(accept(typed).contains(added), "{typed}: {}", accept(typed));
    }
}

#[test]
fn the_portability_check_tells_mid_from_late() {
    let revisions = |fixture: &Fixture| {
        let notes = fixture.project("test.scene.json").check(true).into_iter();
        Vec::from_iter(notes.filter_map(|note| note.detail("revision").cloned()))
    };
    let unseen = Fixture::new(&spawning(""), json!({ "renderers": [] }));
    assert_eq!(revisions(&unseen), ["mid"]);
    assert_eq!(
        revisions(&unseen.players([json!({ "worldBounds": { "min": [0, 0, 0], "max": [1, 1, 1] } })])),
        ["mid", "late"]
    );
}

#[test]
fn a_packs_own_player_gives_its_values_also_in_a_repro() {
    let (fixture, folder) = (showing_parameters(), tempfile::tempdir().unwrap());
    let entity =
        |effect: u32, text: &str| json!({ "components": { "Player": { "effect": effect, "parameters": text } } });
    let entities = [entity(0, "{\"lift\": 8}"), entity(1, "{\"lift\": 9}")];
    let level = json!({ "guid": "level", "kind": "scene", "refs": ["other", PACKED_GUID], "payload": { "entities": entities } });
    let fixture = fixture.also_as_pack([level]);
    let mut session = play(&CONTEXT, fixture.project("fx.pack.json").load().compiled.unwrap(), 1);
    let repro = through_repro(&mut session, folder.path());
    for mut session in [session, play(&CONTEXT, repro, 1)] {
        assert_eq!(session.particles().unwrap()[0].field("color")[0].w, 9.0);
    }
}

#[test]
fn a_repro_keeps_the_pair_of_each_player_of_a_mixed_scene() {
    let fixture = Fixture::new(&spawning("p.position.x = a;"), rate(18.0)).also_as_pack([]);
    let fixture = fixture.players([json!({}), json!({ "effect": "fx.pack.json" })]);
    let folder = tempfile::tempdir().unwrap();
    let repro = through_repro(&mut fixture.at(20), folder.path());
    assert_eq!(hash_at(repro, 20), hash_at(fixture.compile(), 20));
}
