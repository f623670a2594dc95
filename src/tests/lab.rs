//! The Lab: each finding, its repair, and the tools for looking inside.

use crate::{
    session::{Coloring, DebugView, Fork, fit_color_range},
    tools::{
        analysis::{self, FindingKind, Measure, TableQuery, query_rows},
        bench::accuracy,
    },
};
use glam::{Vec2, Vec4Swizzles};
use serde_json::{Value, json};
use strum::VariantArray;

use super::{
    kit::*,
    repair_kit::{checked_findings, findings, kinds},
};

const LIBRARY: &str = "#import emberscope::sample::{align_to, random_range, random_vec2, random_vec3, sample_circle, sample_cone, sample_ring, sample_shell, sample_sphere, stratified_vec2}\n#import forgeax_vfx::prelude::vfx_hash";
const DUMBBELL: &str = "p.velocity = sample_circle(a) * sin(b * 3.1415927) + vec3(0.0, cos(b * 3.1415927), 0.0);";

fn effect(spawn: &str, update: &str, fields: Value) -> Fixture {
    Fixture::new(&module(LIBRARY, &format!("p.lifetime = 0.5;\n{spawn}"), update), merged(burst(128), fields))
}

#[test]
fn one_sampler_of_each_family_is_judged_rightly() {
    let mut session = accuracy::open(&CONTEXT).unwrap();
    let verdicts: Vec<_> = (0..21).map(|seed| accuracy::judge(&mut session, seed).unwrap()).collect();
    assert!(verdicts.iter().filter(|(is_biased, _)| *is_biased).count() >= 9);
    assert_eq!(verdicts.into_iter().filter_map(|(_, mistake)| mistake).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_fitted_capacity_does_not_need_a_first_tick() {
    let fixture = Fixture::new(&spawning("p.lifetime = 0.201;"), rate(600.0));
    let fitted = |tick| analysis::fit_emitters(&fixture.at(tick).scene_snapshot(), 0).unwrap()[0].capacity;
    // 600 a second, for 0.201 s and a tick.
    assert_eq!([fitted(0), fitted(1)], [Some(131); 2]);
}

#[test]
fn a_pasted_replacement_ends_its_finding() {
    let cases = [
        (FindingKind::PolarBias, DUMBBELL),
        (FindingKind::CubeBias, "p.position = normalize(vec3(a, b, c) - 0.5) * 2.0 + 1.0;"),
        (FindingKind::RadialBias, "p.position = sample_circle(a) * b * 0.1 + vec3(1.0, 1.0, 0.0);"),
    ];
    for (kind, spawn) in cases {
        let [found] = &checked_findings(&effect(spawn, "", json!({})))[..] else {
            panic!("{spawn} has not one finding")
        };
        assert_eq!((found.kind, &found.span.file.text[found.span.range.clone()]), (kind, spawn));
        assert_eq!(kinds(&effect(found.replacement.as_ref().unwrap(), "", json!({}))), [], "{found}");
    }
}

#[test]
fn a_change_by_the_tick_is_told_from_integration_error() {
    for update in ["p.velocity *= 0.95;", "p.sprite_rotation += 0.1;", "p.color.a -= 0.01;"] {
        let [found] = &checked_findings(&effect("p.velocity.y = 2.0;", update, json!({})))[..] else {
            panic!("{update}")
        };
        assert_eq!(
            (found.kind, &found.span.file.text[found.span.range.clone()]),
            (FindingKind::TickRateDependent, update)
        );
        assert_eq!(
            kinds(&effect("p.velocity.y = 2.0;", found.replacement.as_ref().unwrap(), json!({}))),
            [],
            "{found}"
        );
    }
    assert_eq!(
        kinds(&effect("", "if vfx_hash(p.id * 999u + ctx.tick) % 50u == 0u { p.alive = 0u; }", json!({}))),
        [FindingKind::TickRateDependent]
    );
    let spring = "p.velocity -= (p.position * 300.0 + p.velocity * 8.0) * ctx.delta; p.sprite_size = vec2(0.1 + pow(p.age, 3.0));";
    assert_eq!(kinds(&effect("p.velocity.y = 2.0;", spring, json!({}))), []);
}

#[test]
fn the_suggested_fit_holds_every_particle() {
    for stream in [300.0, 60_000.0] {
        let fields = merged(rate(stream), json!({ "capacity": stream / 4.0 }));
        let spawn = "p.velocity = vec3(90.0, a - 0.5, 0.0);";
        let found = findings(&effect(spawn, "", fields.clone()));
        assert_eq!(
            found.iter().map(|finding| finding.kind).collect::<Vec<_>>(),
            [FindingKind::CapacityOverflow, FindingKind::OutOfBounds]
        );
        let repairs: Vec<_> = found.into_iter().filter_map(|finding| finding.replacement).collect();
        let repaired =
            effect(spawn, "", merged(fields, serde_json::from_str(&format!("{{{}}}", repairs.join(","))).unwrap()));
        assert_eq!((kinds(&repaired), repaired.counters(70).dropped), (vec![], 0));
    }
}

#[test]
fn a_non_finite_particle_is_explained() {
    let late = effect("", "if ctx.tick == 12u && p.id == 7u { p.color.g = sqrt(-1.0 - p.age); }", json!({}));
    assert!(findings(&late)[0].message.starts_with("`color` of particle 7 is NaN at tick 13"));
    assert_eq!((late.counters(12).first_fault, late.counters(20).first_fault), (None, Some(12)));
}

#[test]
fn invisible_particles_are_reported() {
    for spawn in ["p.lifetime = 0.01;", "p.sprite_size.x = 0.0;", "p.color = vec4(0.0, 0.0, 0.0, 1.0);"] {
        assert_eq!(kinds(&effect(spawn, "", json!({}))), [FindingKind::Invisible], "{spawn}");
    }
}

#[test]
fn duplicate_streams_are_reported() {
    let code = spawning("p.lifetime = 0.2; p.velocity = vec3(a, b, c) - 0.5;");
    assert_eq!(kinds(&Fixture::new(&code, burst(9)).emitter("copy", &code, burst(9))), [FindingKind::DuplicateStream]);
    assert_eq!(
        kinds(&Fixture::new(&code, burst(9)).players([json!({ "seed": 1 }), json!({})])),
        [FindingKind::DuplicateStream]
    );
    assert_eq!(kinds(&Fixture::new(&code, burst(9)).players([json!({}), json!({})])), []);
}

#[test]
fn a_deliberate_pattern_is_left_alone() {
    let spiral = "let y = 1.0 - n / 64.0; p.velocity = (sample_circle(n * 0.01) * sqrt(1.0 - y * y) + vec3(0.0, y, 0.0)) * (1.0 + a);";
    assert_eq!(kinds(&effect(spiral, "", json!({}))), []);
}

#[test]
fn sub_emitters_are_measured() {
    let link = json!({
        "channels": [{ "id": "hit", "capacity": 8, "overflow": "drop-newest" }],
        "events": [{ "id": "split", "channel": "hit", "subEmitter": "child", "fanOut": 2, "recursionDepth": 1 }],
    });
    let found = findings(&effect("", "", link).emitter(
        "child",
        &module(LIBRARY, &format!("p.lifetime = 0.1; p.color.a = 0.0; {DUMBBELL}"), ""),
        json!({}),
    ));
    assert_eq!(
        found.iter().map(|finding| (finding.kind, &*finding.emitter)).collect::<Vec<_>>(),
        [(FindingKind::PolarBias, "child"), (FindingKind::Invisible, "child")]
    );
}

#[test]
fn a_stratified_burst_is_even_under_every_seed() {
    let fixture = effect("p.velocity = sample_sphere(stratified_vec2(ctx, 0u, 128u));", "", json!({}));
    assert_eq!(kinds(&fixture), []);
    for particles in fixture.players(vec![json!({}); 12]).at(1).particles().unwrap() {
        let pull = particles.field("velocity").iter().sum::<glam::Vec4>() / 128.0;
        assert!(pull.length() < 0.02, "independent randoms would be off by about 0.09, and these are by {pull}");
    }
}

#[test]
fn a_table_answers_its_query() {
    let particles =
        Fixture::new(&spawning("p.velocity.x = abs(n - 4.2);"), burst(9)).at(1).particles().unwrap().swap_remove(0);
    let rows = |filter: &str, sort| query_rows(&particles, &TableQuery { filter: filter.to_owned(), sort });
    assert_eq!(rows("id >= 2, speed<3", Some((Measure::Speed, true))), Ok(vec![7, 2, 6, 3, 5, 4]));
    assert_eq!(rows("id = 3", None), Ok(vec![3]));
    let counts = ["=", "<=", "!=", ">"].map(|is| rows(&format!("sprite_size.x {is} 0.05"), None).unwrap().len());
    assert_eq!(counts, [9, 9, 0, 0]);
    assert_eq!(rows("sped > 1", None), Err("there is no column `sped`; did you mean `speed`?".to_owned()));
    assert!(["age", "age >", "age =< 1", "> 1"].iter().all(|filter| rows(filter, None).is_err()));
}

#[test]
fn a_click_follows_the_nearest_particle_through_its_life() {
    let code = spawning("p.lifetime = 0.99; p.position.x = n - 2.0; p.velocity.y = 1.0;");
    let mut session = Fixture::new(&code, burst(5)).at(30);
    let camera = session.draw(SIZE).unwrap().camera;
    let to_viewport =
        |x: f32, y: f32| Vec2::new(80.0 + x * PIXELS_PER_UNIT, 60.0 - y * PIXELS_PER_UNIT) / SIZE.as_vec2();
    assert_eq!(analysis::pick_particle(&mut session, &camera, to_viewport(0.5, -1.0)).unwrap(), None);
    let pick = analysis::pick_particle(&mut session, &camera, to_viewport(1.05, 0.5)).unwrap().unwrap();
    let path = analysis::trajectory(&mut session.fork(Fork::Alongside).unwrap(), pick, || true).unwrap();
    assert_eq!((pick.id, path[0].0, path.len()), (3, 1, 59));
    path.iter().for_each(|(tick, point)| assert_close(*point, [1.0, *tick as f32 * DT, 0.0], 1e-4));
}

#[test]
fn a_contact_sheet_shows_what_each_seed_plays() {
    let fixture = Fixture::new(&spawning("p.position = vec3(a, b, c) - 0.5;"), burst(20));
    let sheet = analysis::contact_sheet(&mut fixture.at(9), (40, 3), || true).unwrap();
    let mut played = fixture.players([json!({ "seed": 45 })]).at(3);
    let picture = played.draw(glam::UVec2::from(sheet[5].1.dimensions())).unwrap().read().unwrap();
    assert!(sheet.len() == 12 && sheet[5] == (45, picture) && sheet[5].1 != sheet[6].1);
}

#[test]
fn each_debug_view_shows_its_own_quantity() {
    let code =
        spawning("p.position.x = select(-1.0, 1.0, n > 2.5); p.velocity.y = n * 3.0; p.sprite_size = vec2(0.4);");
    let mut session = Fixture::new(&code, burst(4)).scene(json!({ "stage": "studio", "floorHeight": -1.5 })).at(1);
    let mut coloring = Coloring::default();
    fit_color_range(&mut coloring, &session.particles().unwrap());
    assert_eq!(coloring.range, [0.0, 9.0]);
    let mut pictures = Vec::new();
    for &view in DebugView::VARIANTS {
        let picture = session.draw_as(SIZE, view, &coloring).unwrap();
        let light = Light { size: SIZE, pixels: picture.read_light().unwrap() };
        match view {
            DebugView::Overdraw => assert_eq!([-1.0, 0.0, 1.0].map(|x| light.at(x, 0.1).x), [3.0, 0.0, 1.0]),
            DebugView::Field => {
                let fastest = session.particles().unwrap()[0].field("position")[3].xy();
                assert_close(light.at(fastest.x, fastest.y), [1.0, 0.3, 0.22], 0.01);
            }
            DebugView::Velocity => assert!(light.is_lit(1.0, 0.9) && !light.is_lit(1.0, 1.5)),
            _ => {}
        }
        let picture = picture.read().unwrap();
        assert!(!pictures.contains(&picture), "{view} looks like another view");
        pictures.push(picture);
    }
}
