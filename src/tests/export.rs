//! Exports, and the motion rigs that they often show.

use std::{fs, path::Path};

use crate::{
    effect::{
        diagnostic::Code,
        source::{BakeCamera, BakeSettings},
    },
    project::{Overwrite, create_files},
    tools::capture::{Alpha, Backdrop, ExportRequest, Form, export},
};
use glam::{UVec2, Vec3, Vec4, Vec4Swizzles};
use image::Rgba32FImage;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::kit::*;

/// White smoke at the left, and an orange glow at the right; both fade towards their edges.
fn smoke_and_glow() -> Fixture {
    let sprite = |x: f32, color: &str| {
        spawning(&format!("p.position.x = {x:?}; p.sprite_size = vec2(1.0); p.color = vec4({color});"))
    };
    let soft = |blend: &str| drawn(1, json!({ "kind": "billboard", "blend": blend }));
    Fixture::new(&sprite(-1.2, "0.6, 0.6, 0.6, 0.8"), soft("alpha")).emitter(
        "glow",
        &sprite(1.2, "0.5, 0.2, 0.0, 1.0"),
        soft("additive"),
    )
}

fn write(fixture: &Fixture, path: &Path, request: ExportRequest) -> Rgba32FImage {
    let request = ExportRequest { path: path.to_owned(), size: request.size.or(Some(SIZE)), ..request };
    read(&export(&mut fixture.at(0), &request, &mut |_, _| true).unwrap().unwrap().path)
}

fn read(path: &Path) -> Rgba32FImage {
    image::open(path).unwrap().into_rgba32f()
}

fn pixels(image: &Rgba32FImage) -> impl Iterator<Item = Vec4> {
    image.pixels().map(|pixel| Vec4::from(pixel.0))
}

fn linear(color: Vec3) -> Vec3 {
    color.map(|value| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) })
}

/// The middle of what is lit, in world units.
fn middle(image: &Rgba32FImage) -> f32 {
    let lit: Vec<_> =
        image.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 0.3).map(|(x, ..)| x as f32 + 0.5).collect();
    (lit.iter().sum::<f32>() / lit.len() as f32 - image.width() as f32 / 2.0) / PIXELS_PER_UNIT
}

#[test]
fn a_transparent_export_composites_over_any_backdrop() {
    let (folder, fixture) = (TempDir::new().unwrap(), smoke_and_glow());
    let still = |name: &str, backdrop, alpha| {
        write(
            &fixture,
            &folder.path().join(name),
            ExportRequest { backdrop: Some(backdrop), alpha, ..ExportRequest::default() },
        )
    };
    let black = still("black.png", Backdrop::Black, None);
    let [premultiplied, straight] =
        [Alpha::Premultiplied, Alpha::Straight].map(|alpha| still("clear.png", Backdrop::Transparent, Some(alpha)));
    let exr = still("clear.exr", Backdrop::Transparent, None);
    for (((black, premultiplied), straight), exr) in
        pixels(&black).zip(pixels(&premultiplied)).zip(pixels(&straight)).zip(pixels(&exr))
    {
        assert_eq!(premultiplied.xyz(), black.xyz());
        assert_close(straight.xyz() * straight.w, black.xyz(), 0.005);
        // Smoke of 0.6 can take a white backdrop no lower than its own tone, whatever its alpha.
        assert!(
            (linear(premultiplied.xyz()) + 1.0 - premultiplied.w).min_element() > 1.0 - 0.5 * premultiplied.w - 0.01
        );
        assert!((exr.xyz() + 1.0 - exr.w).min_element() > 1.0 - 0.4 * exr.w - 0.005);
    }
    let [smoke, glow] = [45, 115].map(|x| Vec4::from(exr.get_pixel(x, 60).0));
    assert!(
        smoke.abs_diff_eq(Vec4::new(0.48, 0.48, 0.48, 0.8), 0.005)
            && glow.abs_diff_eq(Vec4::new(0.5, 0.2, 0.0, 0.0), 0.005)
    );
    assert_eq!(straight.get_pixel(0, 0)[3], 0.0);
}

#[test]
fn frames_fall_at_their_exact_times() {
    let folder = TempDir::new().unwrap();
    let request = ExportRequest {
        fps: Some(7.0),
        from: Some(0.5),
        seconds: Some(1.0),
        size: Some(SIZE * 4),
        ..ExportRequest::default()
    };
    write(&runner(), &folder.path().join("a-##.png"), ExportRequest { seconds: Some(1.4), ..request.clone() });
    for name in ["a-##.png", "b.png"] {
        write(&runner(), &folder.path().join(name), request.clone());
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 15, "the frames, and the record of them");
    for frame in 0..7 {
        let [exported_frame, again] =
            [format!("a-{frame:02}.png"), format!("b.{frame:04}.png")].map(|name| folder.path().join(name));
        // A whole tick moves it by 0.033.
        assert_near(middle(&read(&exported_frame)) / 4.0, -1.0 + 2.0 * frame as f32 / 7.0, 0.006);
        assert_eq!(fs::read(exported_frame).unwrap(), fs::read(again).unwrap());
    }
}

#[test]
fn a_flipbook_plays_back_as_a_seamless_sheet() {
    let (folder, size) = (TempDir::new().unwrap(), Some(UVec2::splat(120)));
    let request = ExportRequest {
        form: Some(Form::Flipbook),
        grid: Some(UVec2::new(4, 2)),
        from: Some(0.5),
        seconds: Some(1.0),
        size,
        bake: Some(BakeSettings { camera: Some(BakeCamera::Scene), ..BakeSettings::default() }),
        ..ExportRequest::default()
    };
    write(&runner(), &folder.path().join("run.png"), request.clone());
    let file = |name: &str| fs::read(folder.path().join(name)).unwrap();
    let sidecar: Value = serde_json::from_slice(&file("run.flipbook.material.json")).unwrap();
    assert_eq!(sidecar["textureSheet"], json!({ "columns": 4, "rows": 2, "frameRate": 8.0, "frameCount": 8 }));
    // The sprite is as large as the picture that the frames were.
    let player = Fixture::new(
        &spawning("p.sprite_size = vec2(2.0711);"),
        drawn(1, json!({ "kind": "billboard", "material": "run.flipbook" })),
    )
    .file("run.png", file("run.png"))
    .file("run.flipbook.material.json", file("run.flipbook.material.json"));
    let light = player.light(45);
    assert!(light.is_lit(0.5, 0.0) && !light.is_lit(-0.3, 0.0) && !light.is_lit(1.3, 0.0));

    let fading =
        Fixture::new(&module("", "p.sprite_size = vec2(9.0);", "p.color = vec4(vec3(p.age * 0.2), 1.0);"), burst(1));
    let sheet = write(
        &fading,
        &folder.path().join("loop.exr"),
        ExportRequest { loops: true, grid: Some(UVec2::splat(4)), ..request },
    );
    let levels: Vec<_> =
        (0..17).map(|frame| sheet.get_pixel(frame % 4 * 120 + 60, frame / 4 % 4 * 120 + 60)[0]).collect();
    assert!(levels.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.03), "a step is too large in {levels:?}");
}

#[test]
fn a_cancelled_export_leaves_what_was_there() {
    let folder = TempDir::new().unwrap();
    for (name, first) in [("x.gif", "x.gif"), ("x.mp4", "x.mp4"), ("x.#.png", "x.0.png")] {
        fs::write(folder.path().join(first), "old").unwrap();
        let request = ExportRequest {
            path: folder.path().join(name),
            size: Some(SIZE),
            overwrite: Overwrite::Anything,
            ..ExportRequest::default()
        };
        assert!(export(&mut runner().at(0), &request, &mut |done, _| done < 5).unwrap().is_none());
        assert_eq!(fs::read(folder.path().join(first)).unwrap(), b"old");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn files_that_belong_together_are_written_all_or_not_at_all() {
    let folder = TempDir::new().unwrap();
    let (sheet, sidecar) = (folder.path().join("x.png"), folder.path().join("x.flipbook.material.json"));
    for path in [&sheet, &sidecar] {
        fs::write(path, "old").unwrap();
    }
    let mut permissions = sidecar.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&sidecar, permissions).unwrap();
    let request =
        ExportRequest { path: sheet.clone(), size: Some(SIZE), grid: Some(UVec2::ONE), ..ExportRequest::default() };
    assert_eq!(export(&mut runner().at(0), &request, &mut |_, _| true).unwrap_err().code, Code::FileUnwritable);
    assert_eq!(fs::read(sheet).unwrap(), b"old");

    let files = ["a.txt", "x.png/b.txt"].map(|name| (name.to_owned(), b"new".as_slice().into()));
    assert!(create_files(folder.path(), &files.into()).is_err());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

fn rigged(motion: Value) -> Fixture {
    let code = module("#import emberscope::player::place_in_world", "place_in_world(ctx, p);", "");
    let links = json!({
        "channels": [{ "id": "hit", "capacity": 4, "overflow": "drop-newest" }],
        "events": [{ "id": "hit", "channel": "hit", "subEmitter": "child", "fanOut": 2, "recursionDepth": 1 }],
    });
    Fixture::new(&code, merged(rate(60.0), links))
        .emitter("child", &code, json!({}))
        .players([json!({ "position": [0, 2, 0], "motion": motion })])
        .scene(json!({ "stage": "studio" }))
}

#[test]
fn rigs_carry_a_player_along_their_ways() {
    let position_at = |motion: Value, tick| rigged(motion).field(tick, "position").last().unwrap().xyz();
    assert_close(position_at(json!({ "kind": "line", "to": [4, 0, 0], "seconds": 2 }), 60), [4.0, 2.0, 0.0], 1e-4);
    assert_close(position_at(json!({ "kind": "circle", "radius": 2, "seconds": 1 }), 15), [2.0, 2.0, 0.0], 1e-4);
    assert_close(position_at(json!({ "kind": "figure-eight", "radius": 2, "seconds": 1 }), 30), [0.0, 2.0, 0.0], 1e-4);
    assert_eq!(rigged(json!({ "kind": "projectile", "channel": "hti" })).error().code, Code::ChannelInvalid);
}

#[test]
fn a_projectile_fires_its_channel_at_each_landing() {
    let fixture = rigged(
        json!({ "kind": "projectile", "velocity": [3, 0, 0], "gravity": 4, "channel": "hit", "restSeconds": 0.5 }),
    );
    let mut session = fixture.at(80);
    let all = session.particles().unwrap();
    assert!((60..=61).contains(&all[0].len()), "it emitted {} times", all[0].len());
    assert_eq!(all[1].len(), 2);
    assert_close(all[1].field("position")[0].xyz(), [3.0, 0.0, 0.0], 1e-4);
    session.timeline_mut().make_interactive();
    session.seek(400).unwrap();
    assert_eq!(
        session.timeline_mut().run_mut().state_hash().unwrap(),
        fixture.at(400).timeline_mut().run_mut().state_hash().unwrap()
    );
    assert!(
        session.particles().unwrap()[0].field("position").iter().all(|position| position.x < 2.2 && position.y > 0.5)
    );
}

#[test]
fn a_file_that_appears_during_an_export_is_kept() {
    let folder = TempDir::new().unwrap();
    let (path, frame) = (folder.path().join("x#.png"), folder.path().join("x1.png"));
    let request =
        ExportRequest { path, size: Some(SIZE), from: Some(0.0), seconds: Some(0.1), ..ExportRequest::default() };
    let refusal = export(&mut runner().at(0), &request, &mut |_, _| fs::write(&frame, "mine").is_ok()).unwrap_err();
    assert!(refusal.message.contains("x1.png"));
    assert_eq!((fs::read(&frame).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (b"mine".to_vec(), 1));
    export(&mut runner().at(0), &request, &mut |_, _| panic!("it should refuse before it draws")).unwrap_err();
}

#[test]
fn a_picture_that_is_wider_than_the_view_that_culls_shows_the_emitters_at_its_sides() {
    let bounds = json!({ "bounds": { "kind": "sphere", "center": [7, 0, 0], "radius": 0.5 } });
    let fixture = Fixture::new(&spawning("p.position.x = 7.0; p.sprite_size = vec2(0.5);"), merged(burst(1), bounds));
    assert!(!Light::of(&mut fixture.at(1), UVec2::new(160, 32)).lit().is_empty());
}
