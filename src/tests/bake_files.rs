//! The files that a bake writes, and the bakes that are refused.

use std::fs;

use glam::{UVec2, Vec4Swizzles};
use serde_json::json;
use strum::VariantArray;
use tempfile::TempDir;

use super::{bake_kit::*, kit::*};
use crate::{
    effect::{
        diagnostic::Code,
        source::{
            BakeMap::{self, *},
            BakeSettings, GameEngine,
        },
    },
    tools::capture::{ExportRequest, export},
};

fn puffs() -> Fixture {
    smoke(
        8,
        &spawning(
            "p.sprite_size = vec2(0.4); p.position = vec3(a, b, c); p.velocity = vec3(d, 1.0, 0.0); p.color.a = 0.7;",
        ),
    )
}

#[test]
fn a_bake_is_the_same_on_every_run() {
    let settings = BakeSettings { from: None, seconds: None, ..small(BakeMap::VARIANTS) };
    let [first, second] = [(); 2].map(|()| Baked::in_format(preset("fire"), settings.clone(), "png"));
    assert_eq!(first.file_names().len(), 10);
    first.file_names().iter().for_each(|name| assert!(first.file(name) == second.file(name), "{name} differs"));
}

#[test]
fn only_the_maps_that_are_asked_for_are_written() {
    let names = Baked::of(&puffs(), small(&[Motion, Depth])).file_names();
    assert_eq!(names, ["b.depth.png", "b.flipbook.material.json", "b.flipbook.txt", "b.motion.png"]);
}

#[test]
fn every_format_holds_the_same_maps() {
    let [png, tga, exr] =
        ["png", "tga", "exr"].map(|ending| Baked::in_format(puffs().at(0), single(BakeMap::VARIANTS, 32), ending));
    for sheet in ["normal", "motion", "six-way-a", "six-way-b"] {
        assert_eq!(png.first(sheet).distance(&tga.first(sheet)), 0.0, "{sheet}");
        assert!(png.first(sheet).distance(&exr.first(sheet)) < 0.002, "{sheet}");
    }
    assert_eq!(png.file("b.depth.png"), tga.file("b.depth.png"), "a TGA cannot hold 16 bits");
    assert!(png.first("depth").distance(&exr.first("depth")) < 1e-4);
}

#[test]
fn the_material_of_every_format_plays_without_a_warning() {
    let middles = ["png", "tga", "exr"].map(|ending| {
        let baked = Baked::in_format(puffs().at(0), small(BakeMap::VARIANTS), ending);
        let renderer = billboard(json!({ "material": "b.flipbook", "blend": "alpha" }));
        let card = Fixture::new(&spawning("p.sprite_size = vec2(1.0);"), drawn(1, renderer));
        let card = baked.file_names().iter().fold(card, |card, name| card.file(name, baked.file(name)));
        assert_eq!(Vec::from_iter(card.compile().warnings().map(ToString::to_string)), [""; 0], "{ending}");
        card.light(2).sum()
    });
    assert!(middles[0].min_element() > 10.0);
    middles.iter().for_each(|sum| assert_close(*sum / middles[0], glam::Vec3::ONE, 0.03));
}

#[test]
fn the_note_gives_what_the_engine_needs() {
    let baked = Baked::of(&puffs(), BakeSettings { engine: GameEngine::Unreal, ..small(&[Color, Motion]) });
    let note = String::from_utf8(baked.file("b.flipbook.txt")).unwrap();
    let scale = format!("Motion scale: {:.6}", baked.material()["motionVectors"]["scale"].as_f64().unwrap());
    for words in
        ["Unreal", "Grid: 2x2", "Rate: 20 frames", &scale, "b.png (sRGB)", "b.motion.png (linear)", "green is down"]
    {
        assert!(note.contains(words), "`{words}` is not in {note}");
    }
}

#[test]
fn the_sheet_decides_the_size_of_a_frame() {
    let settings = BakeSettings { size: None, sheet: Some(UVec2::new(64, 32)), ..small(&[Color]) };
    assert_eq!(Baked::of(&puffs(), settings).first("color").size(), glam::Vec2::new(32.0, 16.0));
}

#[test]
fn settings_that_cannot_work_are_refused_without_a_gpu() {
    let plain = BakeSettings::default;
    let cases = [
        (BakeSettings { grid: Some(UVec2::splat(6)), sheet: Some(UVec2::splat(1024)), ..plain() }, "does not divide"),
        (BakeSettings { sheet: Some(UVec2::splat(16_384)), ..plain() }, "16384 by 16384"),
        (BakeSettings { size: Some(UVec2::splat(u32::MAX)), ..plain() }, "would have"),
        (BakeSettings { grid: Some(UVec2::splat(u32::MAX)), ..plain() }, "too many"),
        (BakeSettings { sheet: Some(UVec2::splat(64)), ..small(&[Color]) }, "both given"),
        (BakeSettings { padding: Some(16), ..small(&[Color]) }, "leaves nothing"),
        (BakeSettings { fps: Some(100.0), ..small(&[Color]) }, "do not fit"),
        (BakeSettings { direction: Some(glam::Vec3::ZERO), ..plain() }, "no length"),
        (small(&[]), "no map"),
    ];
    for (settings, words) in cases {
        let refusal = ExportRequest::flipbook("b.png".into(), settings).check().unwrap_err();
        assert!(refusal.message.contains(words), "{refusal}");
    }
}

#[test]
fn an_effect_that_shows_nothing_is_refused() {
    let folder = TempDir::new().unwrap();
    for (count, spawn) in [(0, ""), (3, "p.color.a = 0.0;"), (3, "p.color = vec4(0.0, 0.0, 0.0, 1.0);")] {
        let schedule = if count == 0 { rate(0.0) } else { burst(count) };
        let request =
            ExportRequest::flipbook(folder.path().join("b.png"), BakeSettings { from: None, ..small(&[Color]) });
        let refusal =
            export(&mut Fixture::new(&spawning(spawn), schedule).at(0), &request, &mut |_, _| true).unwrap_err();
        assert!(refusal.code == Code::ExportInvalid && refusal.message.contains("shows nothing"), "{refusal}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_cancelled_bake_leaves_no_files() {
    let folder = TempDir::new().unwrap();
    for last_percent in [0, 40, 99] {
        let request = ExportRequest::flipbook(folder.path().join("b.png"), small(&[Color, Depth]));
        assert!(export(&mut puffs().at(0), &request, &mut |done, _| done <= last_percent).unwrap().is_none());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}

#[test]
fn a_map_that_was_painted_over_is_kept() {
    let baked = Baked::of(&puffs(), small(&[Color, Depth]));
    fs::write(baked.folder.path().join("b.depth.png"), "mine").unwrap();
    let request = ExportRequest::flipbook(baked.folder.path().join("b.png"), small(&[Color, Depth]));
    let refusal =
        export(&mut puffs().at(0), &request, &mut |_, _| panic!("it should refuse before it draws")).unwrap_err();
    assert!(refusal.message.contains("b.depth.png") && baked.file("b.depth.png") == b"mine");
}

#[test]
fn a_device_with_the_least_features_bakes_the_same_maps() {
    let context = crate::session::GpuContext::new(&crate::device::Device::minimal().unwrap());
    let [full, minimal] = [&*CONTEXT, &context]
        .map(|context| Baked::in_format(play(context, puffs().compile(), 0), single(BakeMap::VARIANTS, 32), "png"));
    for sheet in ["color", "normal", "motion", "depth", "six-way-a"] {
        let [wanted, got] = [&full, &minimal].map(|baked| baked.first(sheet).at(0.5, 0.5).xyz());
        assert_close(got, wanted, 0.04);
    }
}
