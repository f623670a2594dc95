//! Runs the Lab and its repairs on small projects.

use serde_json::Value;

use super::kit::*;
use crate::tools::analysis::{Finding, FindingKind, RepairChecker, analyze, repair_all};

/// An effect of one burst, whose module has names of its own for the hooks' parameters and the random function. In
/// `spawn`, `a`, `b` and `c` are independent randoms. `fields` are the emitter's.
pub fn foreign_effect(head: &str, spawn: &str, update: &str, fields: Value) -> Fixture {
    Fixture::new(&foreign_module(head, spawn, update), merged(burst(128), fields))
}

pub fn foreign_module(head: &str, spawn: &str, update: &str) -> String {
    format!(
        "#import forgeax_vfx::prelude::{{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_random_spawn as rand}}
{head}
fn vfx_spawn(birth: VfxSpawnContext, it: ptr<function, VfxParticle>) {{
    let a = rand(birth, 20u);
    let b = rand(birth, 100u);
    let c = rand(birth, 101u);
    it.lifetime = 0.2; it.sprite_size = vec2(0.05);
    {spawn}
}}
fn vfx_update(now: VfxUpdateContext, own: ptr<function, VfxParticle>) {{
    {update}
    own.position += own.velocity * now.delta;
}}"
    )
}

/// The open findings, before any repair has been tried.
pub fn findings(fixture: &Fixture) -> Vec<Finding> {
    analyze(&fixture.at(0).scene_snapshot(), || true).unwrap().open_findings().cloned().collect()
}

pub fn kinds(fixture: &Fixture) -> Vec<FindingKind> {
    findings(fixture).iter().map(|finding| finding.kind).collect()
}

/// The findings as `analyze` prints them, each pointing at what its repair changes.
pub fn checked_findings(fixture: &Fixture) -> Vec<Finding> {
    let (snapshot, project) = (fixture.at(0).scene_snapshot(), fixture.project("test.scene.json"));
    let report = analyze(&snapshot, || true).unwrap();
    let checker = RepairChecker { snapshot: &snapshot, folder: project.folder(), report: &report };
    checker.check_all(|| true).unwrap().into_iter().map(|checked| checked.finding).collect()
}

/// A project after all of its repairs.
pub struct Repaired {
    pub fixture: Fixture,
    /// The file that was repaired last.
    pub text: String,
}

/// Repairs all that can be, and checks that the findings were of these kinds and that none is left.
#[track_caller]
pub fn repaired(fixture: &Fixture, kinds: &[FindingKind]) -> Repaired {
    let project = fixture.project("test.scene.json");
    let (fixed, report) = repair_all(&fixture.at(0).scene_snapshot(), project.folder()).unwrap();
    assert_eq!(Vec::from_iter(report.open_findings().map(ToString::to_string)), [""; 0]);
    assert_eq!(Vec::from_iter(fixed.iter().map(|checked| checked.finding.kind)), kinds);
    let repairs = fixed.iter().flat_map(|checked| &checked.repair);
    repairs.fold(Repaired { fixture: fixture.clone(), text: String::new() }, |Repaired { fixture, .. }, repair| {
        Repaired { fixture: fixture.file(&repair.path, &repair.text), text: repair.text.clone() }
    })
}

impl Repaired {
    #[track_caller]
    pub fn assert_has(&self, words: &str) {
        assert!(self.text.contains(words), "`{words}` is not in:\n{}", self.text);
    }

    #[track_caller]
    pub fn assert_lacks(&self, words: &str) {
        assert!(!self.text.contains(words), "`{words}` is still in:\n{}", self.text);
    }
}
