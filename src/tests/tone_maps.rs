//! The tone maps, the exposure and their defaults, in pictures, repros and flipbooks.

use std::fs;

use glam::UVec2;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{kit::*, pack_kit::packed};
use crate::{
    effect::source::{Environment, Manifest, ToneMap},
    project::Project,
    session::{Session, StageChoice},
    tools::capture::{ExportRequest, capture, export},
};

/// A sprite of one colour that fills the picture.
fn filled_with(color: &str) -> Fixture {
    Fixture::new(&spawning(&format!("p.color = vec4({color}, 1.0); p.sprite_size = vec2(9.0);")), burst(1))
}

fn middle_pixel(session: &mut Session) -> [u8; 3] {
    session.draw(UVec2::splat(16)).unwrap().read().unwrap().get_pixel(8, 8).0
}

#[track_caller]
fn assert_pixel_near(got: [u8; 3], want: [u8; 3], tolerance: u8) {
    assert!(got.iter().zip(want).all(|(got, want)| got.abs_diff(want) <= tolerance), "got {got:?}, want {want:?}");
}

fn finish_of(environment: Environment) -> (ToneMap, f32, f32) {
    (environment.tone_map, environment.exposure, environment.bloom)
}

#[test]
fn each_tone_map_gives_its_published_values() {
    let (mut grey, mut orange) = (filled_with("vec3(0.18)").at(1), filled_with("1.0, 0.5, 0.0").at(1));
    for (tone_map, want_grey, want_orange) in [
        (ToneMap::None, 118, [255, 188, 0]),
        (ToneMap::Soft, 117, [219, 178, 0]),
        (ToneMap::Aces, 127, [232, 199, 63]),
        (ToneMap::Agx, 128, [210, 179, 77]),
    ] {
        for (session, want) in [(&mut grey, [want_grey; 3]), (&mut orange, want_orange)] {
            session.view_mut().choose_stage(StageChoice { tone_map: Some(tone_map), ..StageChoice::default() });
            // The AgX values are those of Benjamin Wrensch's polynomial fit, which is a little off the exact sigmoid.
            assert_pixel_near(middle_pixel(session), want, if tone_map == ToneMap::Agx { 3 } else { 1 });
        }
    }
}

#[test]
fn every_tone_map_runs_from_black_to_white() {
    let mut sessions = [filled_with("vec3(0.0)").at(1), filled_with("vec3(60000.0)").at(1)];
    for &tone_map in <ToneMap as strum::VariantArray>::VARIANTS {
        let pixels = sessions.each_mut().map(|session| {
            let exposure = Some(Environment::MAX_STOPS);
            session.view_mut().choose_stage(StageChoice { tone_map: Some(tone_map), exposure, ..Default::default() });
            middle_pixel(session)
        });
        assert_eq!(pixels, [[0; 3], [255; 3]], "{tone_map}");
    }
}

#[test]
fn a_stop_of_exposure_doubles_the_light() {
    let darkened = filled_with("4.0, 2.0, 0.0").scene(json!({ "toneMap": "none", "exposure": -2 }));
    assert_eq!(middle_pixel(&mut darkened.at(1)), [255, 188, 0]);
}

#[test]
fn only_a_scene_of_packs_is_clipped_by_default() {
    let finish = |players: Value, keys: Value| {
        let scene = merged(json!({ "sceneVersion": 1, "players": players }), keys);
        let fixture = packed(filled_with("vec3(1.0)"), json!({})).file("b.scene.json", scene.to_string());
        finish_of(fixture.project("b.scene.json").load().compiled.unwrap().scene.environment)
    };
    let [pack, ours] = ["a.pack.json", "fx.vfx.json"].map(|effect| json!({ "effect": effect }));
    assert_eq!(finish(json!([pack, pack]), json!({})), (ToneMap::None, 0.0, 0.0));
    assert_eq!(finish(json!([pack]), json!({ "toneMap": "soft" })), (ToneMap::Soft, 0.0, 0.0));
    assert_eq!(finish(json!([pack]), json!({ "bloom": 0.1 })), (ToneMap::None, 0.0, 0.1));
    assert_eq!(finish(json!([pack, ours]), json!({})), (ToneMap::Soft, 0.0, 0.1));
    assert_eq!(finish(json!([]), json!({})), (ToneMap::Soft, 0.0, 0.1));
    let alone = packed(filled_with("vec3(1.0)"), json!({})).project("a.pack.json").load().compiled.unwrap();
    assert_eq!(finish_of(alone.scene.environment), (ToneMap::None, 0.0, 0.0));
}

#[test]
fn a_repro_keeps_the_tone_map_that_it_was_seen_with() {
    let mut session = packed(filled_with("vec3(1.0)"), json!({})).at(1);
    let choice =
        StageChoice { tone_map: Some(ToneMap::Agx), exposure: Some(1.5), bloom: Some(0.2), ..Default::default() };
    session.view_mut().choose_stage(choice);
    let mut repro = capture(&mut session, UVec2::splat(16), "").unwrap();
    let folder = TempDir::new().unwrap();
    let reopened = |bytes: Vec<u8>| {
        let path = folder.path().join("a.vfxrepro");
        fs::write(&path, bytes).unwrap();
        finish_of(play(&CONTEXT, Project::open(&path, None).unwrap().load().compiled.unwrap(), 1).environment())
    };
    assert_eq!(reopened(repro.to_bytes()), (ToneMap::Agx, 1.5, 0.2));

    // Version 0.1.0 had only the soft curve, also for packs, and did not write the two keys.
    let mut manifest: Value = serde_json::from_str(&repro.manifest.to_text()).unwrap();
    manifest["view"].as_object_mut().unwrap().retain(|key, _| key != "toneMap" && key != "exposure");
    let file = crate::effect::diagnostic::SourceFile::new("repro.json", &manifest.to_string());
    repro.manifest = Manifest::parse(&file).unwrap();
    assert_eq!(reopened(repro.to_bytes()), (ToneMap::Soft, 0.0, 0.2));
}

#[test]
fn a_flipbook_gives_back_the_light_of_any_tone_map_at_any_exposure() {
    let folder = TempDir::new().unwrap();
    for (tone_map, exposure) in [("none", -1.0), ("soft", 1.0), ("aces", 0.0), ("agx", -0.5)] {
        let finish = json!({ "toneMap": tone_map, "exposure": exposure });
        let path = folder.path().join(format!("{tone_map}.png"));
        let request = ExportRequest {
            path: path.clone(),
            grid: Some(UVec2::ONE),
            from: Some(0.1),
            seconds: Some(0.1),
            size: Some(UVec2::splat(32)),
            ..ExportRequest::default()
        };
        export(&mut filled_with("1.2, 0.4, 0.1").scene(finish).at(0), &request, &mut |_, _| true).unwrap();
        let player = Fixture::new(
            &spawning("p.sprite_size = vec2(1.0);"),
            drawn(1, json!({ "kind": "billboard", "material": "sheet" })),
        )
        .file(&format!("{tone_map}.png"), fs::read(&path).unwrap())
        .file("sheet.material.json", fs::read(path.with_extension("flipbook.material.json")).unwrap());
        assert_close(player.light(1).at(0.0, 0.0), [1.2, 0.4, 0.1], 0.04);
    }
}
