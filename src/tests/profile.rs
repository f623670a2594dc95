//! The profiler's figures and advice, for scenes whose cost is known.

use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};

use super::kit::*;
use crate::{
    device::Device,
    effect::{
        diagnostic::{Code, SourceFile},
        source::{Budget, Metric},
    },
    engine::gpu::Tuning,
    session::{GpuContext, Session},
    tools::profile::{Profile, ProfileRequest, profile},
};

fn measure(session: &mut Session, seconds: Option<f64>) -> Profile {
    profile(session, ProfileRequest { size: SIZE, seconds }, &mut |_| true).unwrap().unwrap()
}

/// The JSON of a profile of three ticks.
fn brief(fixture: &Fixture) -> Value {
    measure(&mut fixture.at(0), Some(0.05)).to_json()
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number")) as f32
}

/// The first advice of a kind, or `null`.
fn advice<'a>(profile: &'a Value, kind: &str) -> &'a Value {
    profile["advice"].as_array().unwrap().iter().find(|advice| advice["kind"] == kind).unwrap_or(&Value::Null)
}

fn squares(count: u32) -> Fixture {
    Fixture::new(&spawning("p.sprite_size = vec2(1.0);"), burst(count))
}

fn textured(half_size: f32, renderer: Value, image: &RgbaImage) -> Fixture {
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png).unwrap();
    let renderer = billboard(merged(json!({ "material": "m" }), renderer));
    Fixture::new(&spawning(&format!("p.sprite_size = vec2({half_size:?});")), drawn(1, renderer))
        .material("m", json!({ "texture": "t.png" }))
        .file("t.png", png.into_inner())
}

fn budget(text: &str) -> Budget {
    Budget::parse(&SourceFile::new("b.json", text)).unwrap()
}

#[test]
fn layers_follow_from_the_sprites_areas() {
    let beside = spawning("p.position.x = 1.0; p.sprite_size = vec2(1.0);");
    let found = brief(&squares(3).emitter("beside", &beside, burst(2)));
    let square = (2.0 * PIXELS_PER_UNIT).powi(2) / SIZE.element_product() as f32;
    let [first, second, total] = [&found["emitters"][0], &found["emitters"][1], &found["total"]];
    assert_eq!([first, second, total].map(|cost| number(&cost["peakOverdraw"])), [3.0, 2.0, 5.0]);
    assert_near(number(&first["peakCoverage"]), square, 0.005);
    assert_near(number(&total["peakCoverage"]), 1.5 * square, 0.005);
    assert_near(number(&total["peakFill"]), 5.0 * square, 0.02);
    assert_near(number(&total["meanOverdraw"]), 5.0 / 1.5, 0.05);
}

#[test]
fn overdraw_is_exact_past_what_half_floats_count() {
    // A software driver's viewport has full floats unless it is tuned as a GPU is.
    for prefers_rasteriser in [true, false] {
        let gpu = CONTEXT.gpu().with_tuning(Tuning { prefers_rasteriser, ..CONTEXT.gpu().tuning });
        let mut session = play(&GpuContext::new(&gpu), Fixture::new(&spawning(""), burst(5001)).compile(), 0);
        assert_eq!(measure(&mut session, Some(0.01)).total.value(Metric::PeakOverdraw), Some(5001.0));
    }
}

#[test]
fn a_crossing_of_one_tick_is_the_peak() {
    let crossing = spawning("let side = n * 2.0 - 1.0; p.position.x = side * 3.7; p.velocity.x = side * -6.0;");
    let found = measure(&mut Fixture::new(&crossing, burst(2)).at(0), Some(1.0));
    let ticks: Vec<_> = (0..found.steps()).filter(|step| found.total.overdraw.0[*step] == 2.0).collect();
    assert_eq!(ticks, [found.total.overdraw.peak_step()]);
    assert_near(found.seconds_at(ticks[0]) as f32, 3.7 / 6.0, DT * 1.1);
}

#[test]
fn a_heavy_emitter_takes_longer_than_a_light_one() {
    let slow = module(
        "",
        "p.sprite_size = vec2(0.7);",
        "for (var i = 0; i < 4000; i++) { p.velocity.z = sin(p.velocity.z + f32(i)) * 1e-3; }",
    );
    let mut session = Fixture::new(&spawning(""), burst(1)).emitter("heavy", &slow, burst(2000)).at(0);
    // Mesa 22.3 loses the time of a pass's first dispatch once anything has been drawn.
    session.draw(SIZE).unwrap();
    let found = measure(&mut session, Some(0.05)).to_json();
    for key in ["simulateMs", "drawMs"] {
        let [light, heavy] = [0, 1].map(|emitter| number(&found["emitters"][emitter][key]));
        assert!(light > 0.0 && heavy > light * 2.0, "{key}: {light} and {heavy}");
    }
}

#[test]
fn the_stage_changes_no_figure() {
    let [bare, staged] = ["none", "studio"].map(|stage| brief(&squares(2).scene(json!({ "stage": stage }))));
    for key in ["peakOverdraw", "peakCoverage", "peakFill", "memoryBytes"] {
        assert_eq!(bare["total"][key], staged["total"][key], "{key}");
    }
}

#[test]
fn a_one_shot_is_measured_to_its_last_particle() {
    let late = json!({ "schedule": { "rate": 0, "bursts": [{ "time": 0, "count": 1 }, { "time": 11, "count": 7 }] } });
    let fixture = Fixture::new(&spawning("p.lifetime = 0.1;"), late);
    let found = measure(&mut fixture.at(0), None);
    let last_tick = found.tick_at(found.steps() - 1);
    assert_eq!([last_tick, last_tick + 1].map(|tick| fixture.counters(tick).alive), [7, 0]);
    assert_eq!(found.total.value(Metric::PeakAlive), Some(7.0));
}

#[test]
fn a_stream_is_measured_until_it_has_filled() {
    let stream = Fixture::new(&spawning("p.lifetime = 12.0;"), rate(5.0)).scene(json!({ "hz": 10 }));
    assert_near(measure(&mut stream.at(0), None).total.alive.peak() as f32, 60.0, 1.0);
}

#[test]
fn players_of_one_effect_count_together() {
    let found = brief(&squares(4).players([json!({}), json!({}), json!({ "startTick": 100 })]));
    let emitter = &found["emitters"][0];
    assert_eq!(json!([emitter["players"], emitter["peakAlive"], emitter["peakOverdraw"]]), json!([3, 8, 8]));
}

#[test]
fn measuring_leaves_the_particles_as_playing_does() {
    let mut measured = busy(9.0).at(0);
    let found = measure(&mut measured, Some(1.5));
    let [got, want] =
        [measured, busy(9.0).at(90)].map(|mut session| session.timeline_mut().run_mut().state_hash().unwrap());
    assert_eq!(got, want);
    assert!(found.emitters[1].cost.alive.peak() > 0.0, "the sub-emitter has no particles");
}

#[test]
fn every_kind_of_renderer_has_a_cost_of_its_own() {
    let moving = spawning(
        "p.position.x = n * 0.5; p.velocity = vec3(0.0, 9.0, 0.0); p.lifetime = 0.2; p.mesh_scale = vec3(0.3);",
    );
    let renderers = json!([
        { "kind": "mesh", "mesh": "builtin:cube", "castShadows": true },
        { "kind": "trail", "historyLength": 4, "capacity": 16, "width": 0.1 },
        { "kind": "ribbon", "stripKey": "alive-index", "capacity": 16, "width": 0.1 },
        { "kind": "beam", "endpointField": "velocity", "capacity": 16, "width": 0.1 },
        billboard(json!({ "enabled": false })),
    ]);
    let found = brief(&Fixture::new(&moving, merged(burst(3), json!({ "renderers": renderers }))));
    let renderers = found["emitters"][0]["renderers"].as_array().unwrap();
    assert_eq!(Vec::from_iter(renderers.iter().map(|renderer| &renderer["kind"])), ["mesh", "trail", "ribbon", "beam"]);
    for renderer in renderers {
        assert!(number(&renderer["drawMs"]) > 0.0 && number(&renderer["peakCoverage"]) > 0.0, "{renderer}");
    }
}

#[test]
fn an_emitter_without_renderers_costs_only_simulation() {
    let found = brief(&Fixture::new(&spawning(""), drawn(9, billboard(json!({ "enabled": false })))));
    assert_eq!(
        json!([found["total"]["drawMs"], found["total"]["peakOverdraw"], found["total"]["peakAlive"]]),
        json!([0, 0, 9])
    );
    assert_eq!(advice(&found, "draws-nothing")["detail"]["savedMs"], found["total"]["simulateMs"]);
}

#[test]
fn a_device_without_timestamps_gives_all_but_the_times() {
    let context = GpuContext::new(&Device::minimal().unwrap());
    let found = measure(&mut play(&context, squares(3).compile(), 0), Some(0.05));
    let json = found.to_json();
    assert_eq!(json!([json["total"]["drawMs"], json["total"]["peakOverdraw"]]), json!([null, 3]));
    assert!(found.caveats()[0].contains("cannot time"));
    let problems = found.check(&budget(r#"{ "drawMs": 1 }"#));
    assert!(matches!(&problems[..], [only] if !only.is_error() && only.message.contains("`drawMs`")));
}

#[test]
fn a_lost_device_starts_the_measurement_again() {
    let gpu = Device::headless().unwrap();
    let mut session = play(&GpuContext::new(&gpu), squares(3).compile(), 0);
    let found = profile(&mut session, ProfileRequest { size: SIZE, seconds: Some(0.1) }, &mut |done| {
        if done > 0.5 {
            gpu.simulate_device_loss();
        }
        true
    });
    assert_eq!(found.unwrap().unwrap().total.value(Metric::PeakOverdraw), Some(3.0));
    assert_eq!(session.timeline().recoveries(), 1);
}

#[test]
fn a_cancelled_profile_stops_at_once() {
    let mut session = squares(1).at(0);
    let request = ProfileRequest { size: SIZE, seconds: Some(100.0) };
    assert!(profile(&mut session, request, &mut |done| done == 0.0).unwrap().is_none());
    assert_eq!(session.timeline().playhead(), 1);
}

#[test]
fn the_advised_crop_saves_the_pixels_that_it_promises() {
    // In each of two frames of 32 by 32, only 16 by 8 pixels at (4, 8) show.
    let shows = |x: u32, y: u32| (4..20).contains(&(x % 32)) && (8..16).contains(&y);
    let sheet = RgbaImage::from_fn(64, 32, |x, y| Rgba(if shows(x, y) { [255; 4] } else { [0; 4] }));
    let grid = json!({ "columns": 2, "rows": 1, "frameRate": 1 });
    let loose = textured(1.0, json!({ "textureSheet": grid }), &sheet);
    let found = brief(&loose);
    let crop = advice(&found, "clear-pixels");
    assert_eq!(
        crop["hint"],
        "Crop each frame of `t.png` to the 16×8 pixels at (4, 8), multiply the sprite's size by (0.50, 0.25), and set `pivot` to [-0.25, 0.50]."
    );
    let cropped = Fixture::new(
        &spawning("p.sprite_size = vec2(0.5, 0.25);"),
        drawn(1, billboard(json!({ "pivot": [-0.25, 0.5] }))),
    );
    let saved = number(&found["total"]["peakFill"]) - number(&brief(&cropped)["total"]["peakFill"]);
    assert_near(number(&crop["detail"]["savedFill"]), saved, 0.002);
    let middle = |fixture: &Fixture| {
        let lit = fixture.light(1).lit();
        lit.iter().map(|pixel| pixel.as_vec2()).sum::<glam::Vec2>() / lit.len() as f32
    };
    assert!(middle(&loose).abs_diff_eq(middle(&cropped), 1.0));
}

#[test]
fn unseen_particles_are_counted_by_their_reason() {
    let spawn =
        "p.sprite_size = vec2(select(0.5, 0.0, n == 0.0)); p.position.x = select(0.0, 15.0, n == 1.0 || n == 2.0);
        p.color.a = select(1.0, 0.0, n >= 7.0);";
    let found = brief(&Fixture::new(&spawning(spawn), burst(10)));
    let detail = &advice(&found, "unseen-particles")["detail"];
    for (key, share) in [("noSize", 0.1), ("offScreen", 0.2), ("transparent", 0.3), ("savedPixelShare", 3.0 / 7.0)] {
        assert_near(number(&detail[key]), share, 1e-3);
    }
}

#[test]
fn nobody_is_told_to_edit_a_built_in_image() {
    let [own, built_in] = ["flash.png", "builtin:flash"].map(|texture| {
        let renderer = billboard(json!({ "material": "flash" }));
        let fixture = Fixture::new(&spawning("p.sprite_size = vec2(0.2);"), drawn(1, renderer))
            .file("flash.png", include_bytes!("../../assets/builtin/flash.png"))
            .material("flash", json!({ "texture": texture }));
        ["clear-pixels", "oversized-texture"].map(|kind| advice(&brief(&fixture), kind).is_object())
    });
    assert_eq!([own, built_in], [[true; 2], [false; 2]]);
}

#[test]
fn a_lean_effect_gets_no_advice() {
    assert_eq!(brief(&Fixture::new(&spawning(""), merged(burst(9), json!({ "capacity": 10 }))))["advice"], json!([]));
}

#[test]
fn unused_capacity_saves_what_a_fitted_trail_does() {
    let trail = json!({ "kind": "trail", "historyLength": 15, "capacity": 4096 });
    let [roomy, fitted] = [4096, 4].map(|capacity| {
        brief(&Fixture::new(&spawning(""), merged(drawn(4, trail.clone()), json!({ "capacity": capacity }))))
    });
    let history = |found: &Value| number(&found["emitters"][0]["renderers"][0]["memoryBytes"]);
    assert_eq!(number(&advice(&roomy, "unused-capacity")["detail"]["savedBytes"]), history(&roomy) - history(&fitted));
}

#[test]
fn a_smaller_texture_saves_the_memory_that_is_promised() {
    let [large, small] =
        [256, 16].map(|side| brief(&textured(0.2, json!({}), &RgbaImage::from_pixel(side, side, Rgba([255; 4])))));
    let shrink = advice(&large, "oversized-texture");
    assert!(shrink["hint"].as_str().unwrap().ends_with("16×16."), "{shrink}");
    let saved = number(&large["total"]["textureBytes"]) - number(&small["total"]["textureBytes"]);
    assert_eq!((number(&shrink["detail"]["savedBytes"]), advice(&small, "oversized-texture")), (saved, &Value::Null));
}

#[test]
fn a_profile_meets_a_budget_of_its_own_totals() {
    let found = measure(&mut squares(3).at(0), Some(0.05));
    assert_eq!(found.check(&budget(&found.to_json()["total"].to_string())), []);
}

#[test]
fn a_budget_lists_all_its_mistakes() {
    let text = r#"{ "peakAliv": 1, "drawMs": "2", "peakFill": -1, "peakCoverage": 50 }"#;
    let errors = Budget::parse(&SourceFile::new("b.json", text)).unwrap_err();
    let mut marked: Vec<_> = errors.iter().map(|error| error.span.as_ref().unwrap().text().trim_matches('"')).collect();
    marked.sort();
    assert_eq!(marked, ["-1", "2", "50", "peakAliv"]);
    assert!(errors.iter().all(|error| error.code == Code::BudgetInvalid) && errors[0].hint.contains("peakAlive"));
}
