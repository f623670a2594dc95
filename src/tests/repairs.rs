//! Every kind of repair, pasted over the place that its finding points at, cooks and ends the finding.

use serde_json::{Value, json};

use super::kit::*;
use crate::{
    effect::diagnostic::replace_ranges,
    tools::analysis::{Finding, FindingKind, analyze},
};

/// A module that imports none of the library, and has names of its own for the hooks' parameters.
fn foreign_module(head: &str, spawn: &str, update: &str) -> String {
    format!(
        "#import forgeax_vfx::prelude::{{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_random_spawn as rand}}
{head}
fn vfx_spawn(birth: VfxSpawnContext, it: ptr<function, VfxParticle>) {{
    let turn = 6.2832 * rand(birth, 20u); let b = rand(birth, 100u); let c = rand(birth, 101u);
    let ring = vec3(cos(turn), 0.0, sin(turn));
    let ball = ring * sqrt(4.0 * c * (1.0 - c)) + vec3(0.0, 2.0 * c - 1.0, 0.0);
    it.lifetime = 0.3; it.sprite_size = vec2(0.05);
    {spawn}
}}
fn vfx_update(now: VfxUpdateContext, own: ptr<function, VfxParticle>) {{
    {update}
    own.position += own.velocity * now.delta;
}}"
    )
}

fn findings(fixture: &Fixture) -> Vec<Finding> {
    analyze(&fixture.at(0).scene_snapshot(), || true).unwrap().open_findings().cloned().collect()
}

/// Pastes the repair of every finding, and checks that they were of these kinds and that none is left.
#[track_caller]
fn assert_repaired(fixture: &Fixture, kinds: &[FindingKind]) -> Vec<Finding> {
    let found = findings(fixture);
    assert_eq!(found.iter().map(|finding| finding.kind).collect::<Vec<_>>(), kinds);
    let mut repaired = fixture.clone();
    for file in found.iter().map(|finding| &finding.span.file) {
        let edits = found.iter().filter(|finding| finding.span.file.name == file.name).map(|finding| {
            (finding.span.range.clone(), finding.replacement.clone().unwrap_or_else(|| panic!("{finding}")))
        });
        repaired = repaired.file(&file.name, replace_ranges(&file.text, edits));
    }
    assert_eq!(findings(&repaired).iter().map(ToString::to_string).collect::<Vec<_>>(), [""; 0]);
    found
}

fn fixture(head: &str, spawn: &str, update: &str, fields: Value) -> Fixture {
    Fixture::new(&foreign_module(head, spawn, update), merged(burst(128), fields))
}

#[test]
fn a_repair_of_a_shape_fits_the_hook_as_written() {
    let cases = [
        (FindingKind::RadialBias, "it.position = ring.xzy * b;"),
        (FindingKind::RadialBias, "it.position = ring * b + vec3(0.0, c * 2.0, 0.0);"),
        (FindingKind::RadialBias, "(*it).position = ball * b;"),
        (FindingKind::PolarBias, "it.velocity = (ring * sin(b * 0.4) + vec3(0.0, cos(b * 0.4), 0.0)) * (1.0 + c);"),
        (FindingKind::CubeBias, "it.position = normalize(vec3(turn / 6.2832, b, c) - 0.5);"),
        (FindingKind::OffCentre, "it.velocity = vec3(c, 3.0, -b);"),
    ];
    for (kind, spawn) in cases {
        assert_repaired(&fixture("", spawn, "", json!({})), &[kind]);
    }
}

#[test]
fn a_repair_fits_the_helper_that_sets_the_field() {
    let head = "#import emberscope::sample::{sample_ring as disc, random_vec2}
        fn put(p: ptr<function, VfxParticle>, at: vec3f) { p.position = at; }";
    let found = assert_repaired(
        &fixture(head, "let random_vec2 = ring * b; put(it, random_vec2);", "", json!({})),
        &[FindingKind::RadialBias],
    );
    let repair = found[0].replacement.as_ref().unwrap();
    assert!(repair.starts_with("put(it, random_vec2);\n(*it).position = disc(0.0, "), "{repair}");
    assert!(repair.ends_with("emberscope::sample::random_vec2(birth, 300u));"), "{repair}");
}

#[test]
fn two_emitters_are_not_repaired_with_the_same_keys() {
    let second = foreign_module("", "it.position = ring * c;", "");
    let both = fixture("", "it.position = ring * b;", "", json!({})).emitter("f", &second, burst(128));
    assert_repaired(&both, &[FindingKind::RadialBias; 2]);
}

#[test]
fn a_repair_of_a_change_by_the_tick_fits_the_fields_type() {
    for update in ["own.velocity *= DAMP;", "own.velocity.y /= 1.05;", "(*own).sprite_rotation += 0.1;"] {
        let fixture = fixture("const DAMP = vec3(0.9, 0.95, 0.9);", "it.velocity.y = 2.0;", update, json!({}));
        assert_repaired(&fixture, &[FindingKind::TickRateDependent]);
    }
}

#[test]
fn repairs_of_the_effect_take_the_place_of_their_keys() {
    let fields = merged(rate(300.0), json!({ "capacity": 40 }));
    let fixture = fixture("", "it.velocity = vec3(200.0, b - 0.5, 0.0);", "", fields);
    assert_repaired(&fixture, &[FindingKind::CapacityOverflow, FindingKind::OutOfBounds]);
}

#[test]
fn the_overflow_finding_is_exact_to_one_particle() {
    let with_capacity = |capacity: u32| fixture("", "", "", merged(burst(20_000), json!({ "capacity": capacity })));
    assert_repaired(&with_capacity(19_990), &[FindingKind::CapacityOverflow]);
    assert_repaired(&with_capacity(20_000), &[]);
}
