//! A card that plays a bake through its material looks like the live effect.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::{UVec2, Vec2, Vec3, Vec4Swizzles};
use image::{DynamicImage, RgbaImage};
use serde_json::json;
use strum::VariantArray;

use super::{bake_kit::*, kit::*};
use crate::{
    effect::source::{
        BakeCamera,
        BakeMap::{self, *},
        BakeSettings, linear_from_srgb,
    },
    session::Session,
    tools::capture::{BakePlan, BakePreview},
};

fn preview(session: Session, settings: &BakeSettings) -> BakePreview {
    BakePreview::new(session, &BakePlan::new(settings, "b.png".as_ref()).unwrap(), &mut |_| true).unwrap().unwrap()
}

fn cell(picture: RgbaImage) -> Cell {
    Cell(DynamicImage::from(picture).into_rgba32f())
}

/// Three lumps of grey smoke, turned about the camera's axis.
fn lumps(turn: f32) -> Fixture {
    let code = module(
        "#import emberscope::sample::sample_ball",
        &format!(
            "let lump = n % 3.0 * 2.1 + 0.4;
            let at = sample_ball(vec3(a, b, c)) * 0.55 + vec3(cos(lump), sin(lump), 0.3 * cos(lump * 2.0)) * 0.7;
            let turn = vec2(cos({turn:?}), sin({turn:?}));
            p.position = vec3(at.x * turn.x - at.y * turn.y, at.x * turn.y + at.y * turn.x, at.z);
            p.sprite_size = vec2(0.3); p.color = vec4(vec3(0.6), 0.25);"
        ),
        "",
    );
    smoke(300, &code).scene(json!({ "toneMap": "none" }))
}

#[test]
fn a_six_way_card_lit_from_a_new_direction_is_close_to_the_particles_under_that_light() {
    let settings = BakeSettings { camera: Some(BakeCamera::Scene), ..single(&[SixWay], 64) };
    let mut preview = preview(lumps(0.0).at(0), &settings);
    // Half way between two of the six lights, the card is furthest from the truth.
    for (angle, max_error) in [(FRAC_PI_4 / 3.0, 0.15), (FRAC_PI_4, 0.27)] {
        let turn = Vec2::from_angle(angle);
        let card = cell(preview.compare(0.0, Some(turn.extend(0.0)), 64).unwrap().card);
        // For particles that are turned back by that angle, the light from the right is the one that the card has.
        let turned = Baked::of(&lumps(-angle), settings.clone());
        let [error, against_opposite] = ["six-way-a", "six-way-b"].map(|sheet| {
            let truth = turned.first(sheet);
            let (mut error, mut total) = (0.0, 0.0);
            for (x, y, pixel) in card.0.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0.5) {
                let place = turn.rotate((UVec2::new(x, y).as_vec2() + 0.5) / 64.0 - 0.5) + 0.5;
                // The albedo, times the preview's sun and sky.
                let wanted = 0.6 * (3.5 / PI * truth.at(place.x, place.y).x + 0.04);
                error += (linear_from_srgb(pixel[0]) / pixel[3] - wanted).abs();
                total += wanted;
            }
            error / total
        });
        assert!(error < max_error && against_opposite > 2.0 * error, "{error}, and {against_opposite} if opposite");
    }
}

#[test]
fn motion_vectors_halve_the_error_between_frames() {
    let error = |maps: &[BakeMap]| {
        let settings = BakeSettings {
            maps: maps.to_vec(),
            grid: Some(UVec2::splat(4)),
            size: Some(UVec2::splat(128)),
            supersampling: 1,
            ..BakeSettings::default()
        };
        let mut preview = preview(preset("smoke"), &settings);
        let errors = [1.5, 4.25, 6.5, 9.75, 12.5].map(|frame| {
            let compared = preview.compare(frame, None, 128).unwrap();
            cell(compared.live).distance(&cell(compared.card))
        });
        errors.iter().sum::<f32>()
    };
    let (moved, faded) = (error(&[Color, Motion]), error(&[Color]));
    assert!(moved <= faded * 0.5, "{moved} with motion vectors, and {faded} without");
}

#[test]
fn a_lit_card_keeps_the_glow_of_the_live_effect() {
    let glow = spawning("p.sprite_size = vec2(0.6); p.position.x = 0.6; p.color = vec4(0.9, 0.3, 0.05, 1.0);");
    let fixture = smoke(1, &spawning("p.sprite_size = vec2(1.0); p.color = vec4(vec3(0.02), 0.9);")).emitter(
        "glow",
        &glow,
        burst(1),
    );
    for maps in [BakeMap::VARIANTS, &[SixWay], &[Normal, Emission], &[Emission]] {
        let compared = preview(fixture.at(0), &single(maps, 48)).compare(0.0, None, 48).unwrap();
        let [live, card] = [compared.live, compared.card].map(cell);
        // The glow lies over the smoke at the first place, and beyond it at the second.
        for (u, v) in [(0.55, 0.5), (0.92, 0.3)] {
            assert!(live.at(u, v).x > 0.8);
            assert_close(card.at(u, v).xyz(), live.at(u, v).xyz(), 0.03);
        }
    }
}

#[test]
fn a_normal_map_lets_a_light_move_over_the_card() {
    let mut preview = preview(smoke(1, &spawning("p.sprite_size = vec2(1.0);")).at(0), &single(&[Color, Normal], 32));
    for side in [1.0, -1.0] {
        let card = cell(preview.compare(0.0, Some(Vec3::X * side), 32).unwrap().card);
        assert!(card.at(0.5 + 0.22 * side, 0.5).x > card.at(0.5 - 0.22 * side, 0.5).x + 0.2);
    }
}
