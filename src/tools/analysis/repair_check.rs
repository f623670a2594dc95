//! Tries the repairs that findings propose, by cooking the edited files and running the Lab on them again.

use std::{collections::HashSet, sync::Arc};

use super::{
    emitter_analysis::EmitterAnalysis,
    finding::{Finding, FindingKind},
    repair::Repair,
    report::{Report, analyze, analyze_effect},
    shape::{Quantity, Shape},
};
use crate::{
    edit::{Documents, refused},
    effect::diagnostic::{Result, SourceFile},
    project::{Folder, Project},
    session::SceneSnapshot,
};

/// At most this many repairs that cook are tried for one finding.
const MAX_TRIALS: usize = 8;
/// [`repair_all`] stops after this many repairs.
const MAX_REPAIRS: usize = 200;
/// A repaired shape may differ from the original by this share of its size, which is about what sampling leaves open.
const SHAPE_TOLERANCE: f32 = 0.08;

/// A repair after which the Lab no longer reports its finding, and reports nothing worse.
pub struct CheckedRepair {
    /// The path of the file that changes, below the project's root.
    pub path: String,
    /// The file as it was analysed.
    pub original: Arc<SourceFile>,
    /// The whole repaired file.
    pub text: String,
    /// The scene with the repair in it.
    pub snapshot: SceneSnapshot,
    /// The emitter's analysis with the repair in it.
    pub analysis: EmitterAnalysis,
}

/// A finding, with its repair if one has passed the check.
#[derive(Clone)]
pub struct CheckedFinding {
    /// The index of the finding's effect.
    pub effect: usize,
    pub finding: Finding,
    pub repair: Option<Arc<CheckedRepair>>,
}

impl CheckedRepair {
    /// Returns an error unless `current` is the text that the repair was made for.
    pub fn require_original(&self, current: Option<&str>) -> Result<()> {
        match current == Some(&*self.original.text) {
            true => Ok(()),
            false => {
                Err(refused(format!("`{}` has changed since the Lab read it", self.original.name), "run the Lab again"))
            }
        }
    }

    /// Makes the repair as an unsaved edit.
    pub fn apply(&self, documents: &mut Documents) -> Result<()> {
        self.require_original(documents.text(&self.path).as_deref())?;
        documents.set("Repair", &self.path, &self.text);
        Ok(())
    }
}

/// Whether a repaired sampler fills the place that the original did, or was meant to.
fn keeps_shape(kind: FindingKind, before: &Shape, after: &Shape) -> bool {
    let (mut min, mut max) = (before.min, before.max);
    for &axis in before.one_sided.iter().filter(|_| kind == FindingKind::OffCentre) {
        max[axis] = max[axis].max(-min[axis]);
        min[axis] = -max[axis];
    }
    let tolerance = (max - min).max_element() * SHAPE_TOLERANCE + 1e-6;
    let keeps_box = after.min.abs_diff_eq(min, tolerance) && after.max.abs_diff_eq(max, tolerance);
    match kind {
        // A curve touches only a part of the shape that it was meant to fill.
        FindingKind::CorrelatedSamples | FindingKind::SurfaceBias => {
            let reach = |shape: &Shape| shape.min.abs().max(shape.max.abs()).max_element();
            reach(after) <= reach(before) * 2.0 + 1e-6 && after.is_tested
        }
        FindingKind::OffCentre => keeps_box,
        FindingKind::CubeBias => {
            keeps_box
                && after.form == before.form
                && after.std_devs.abs_diff_eq(before.std_devs, before.std_devs.max_element() * 0.15)
        }
        _ => keeps_box && after.form == before.form,
    }
}

/// Whether a repair of `repaired` may leave a finding that was not there before. One fault can hide another, which then
/// has a repair of its own.
fn may_uncover(repaired: FindingKind, new: FindingKind) -> bool {
    use FindingKind::*;
    match new {
        OutOfBounds | CapacityOverflow | UnsortedAlpha => true,
        PolarBias | CubeBias | RadialBias | OffCentre => matches!(repaired, CorrelatedSamples | OffCentre | CubeBias),
        TickRateDependent => repaired == TickRateDependent,
        _ => false,
    }
}

/// Runs the Lab again on repairs of the findings of one report.
pub struct RepairChecker<'a> {
    /// The scene that was analysed.
    pub snapshot: &'a SceneSnapshot,
    /// The project's stored files.
    pub folder: &'a Folder,
    pub report: &'a Report,
}

impl RepairChecker<'_> {
    /// Checks the repairs of every finding. `should_continue` is called before each trial, and can cancel the rest.
    pub fn check_all(&self, mut should_continue: impl FnMut() -> bool) -> Result<Vec<CheckedFinding>> {
        let findings = self.report.findings.iter();
        findings.map(|(effect, finding)| self.check(*effect, finding, &mut should_continue)).collect()
    }

    /// Tries a finding's repairs in turn, until one passes.
    fn check(
        &self,
        effect: usize,
        finding: &Finding,
        mut should_continue: impl FnMut() -> bool,
    ) -> Result<CheckedFinding> {
        let mut texts = HashSet::new();
        let candidates = finding.candidates.iter().filter(|_| finding.accepted_reason.is_none());
        let edited = candidates.take_while(|_| should_continue()).map(|repair| (repair, repair.repaired_text()));
        let cooked = edited.filter(|(_, text)| texts.insert(text.clone())).filter_map(|(repair, text)| {
            let (path, snapshot) = self.cook(repair, &text)?;
            Some((repair, path, text, snapshot))
        });
        for (repair, path, text, snapshot) in cooked.take(MAX_TRIALS) {
            let mut after = analyze_effect(&snapshot, effect)?;
            let emitter = after.analyses.iter().position(|analysis| analysis.id == finding.emitter);
            if let Some(emitter) = emitter.filter(|emitter| self.is_mended(effect, finding, &after, *emitter)) {
                let analysis = after.analyses.swap_remove(emitter);
                let checked = CheckedRepair { path, original: Arc::clone(&repair.file), text, snapshot, analysis };
                return Ok(CheckedFinding {
                    effect,
                    finding: finding.repaired_by(repair),
                    repair: Some(Arc::new(checked)),
                });
            }
        }
        Ok(CheckedFinding { effect, finding: finding.clone(), repair: None })
    }

    /// Loads the scene with `text` in place of the repair's file. Returns the file's path and the new scene, or `None` if
    /// the file cannot be edited or the result does not cook.
    fn cook(&self, repair: &Repair, text: &str) -> Option<(String, SceneSnapshot)> {
        let compiled = self.snapshot.runtime.compiled_scene();
        let path = self.folder.path_of(&repair.file.name).filter(|path| compiled.sources.contains_key(path))?;
        let mut files = compiled.sources.clone();
        files.insert(path.clone(), text.as_bytes().into());
        let project = Project::new(self.folder.with_overlay(files), Some(compiled.entry.clone()));
        let repaired =
            project.load().compiled.ok().filter(|repaired| repaired.player_effects == compiled.player_effects)?;
        Some((path, self.snapshot.with_revision(repaired)))
    }

    fn is_mended(&self, effect: usize, finding: &Finding, after: &Report, emitter: usize) -> bool {
        let was_reported = |new: &Finding| {
            self.report.findings.iter().any(|(old_effect, old)| *old_effect == effect && old.is_same_fault(new))
        };
        let is_acceptable =
            |new: &Finding| !new.is_same_fault(finding) && (was_reported(new) || may_uncover(finding.kind, new.kind));
        let before = self.report.analysis_of(effect, &finding.emitter);
        let quantity = [Quantity::Velocity, Quantity::Position]
            .into_iter()
            .find(|quantity| quantity.to_string() == finding.subject);
        let shapes = before.zip(quantity).filter(|_| finding.kind != FindingKind::TickRateDependent);
        after.open_findings().all(is_acceptable)
            && after.errors.len() <= self.report.errors.len()
            && shapes.is_none_or(|(before, quantity)| {
                keeps_shape(
                    finding.kind,
                    &before.shapes[quantity as usize],
                    &after.analyses[emitter].shapes[quantity as usize],
                )
            })
    }
}

/// Repairs one finding after another, until none that is left can be repaired. No file is written. Returns the findings
/// that were repaired, in order, and the report on the result.
pub fn repair_all(snapshot: &SceneSnapshot, folder: &Folder) -> Result<(Vec<CheckedFinding>, Report)> {
    let mut snapshot = snapshot.clone();
    let mut repaired: Vec<CheckedFinding> = Vec::new();
    let mut unrepaired: Vec<CheckedFinding> = Vec::new();
    loop {
        let report = analyze(&snapshot, || true)?;
        let checker = RepairChecker { snapshot: &snapshot, folder, report: &report };
        // Bounds come last, because the other repairs change where the particles go.
        let mut findings: Vec<_> = report.findings.iter().collect();
        findings.sort_by_key(|(_, finding)| finding.kind == FindingKind::OutOfBounds);
        let mut next = None;
        for (effect, finding) in findings.into_iter().filter(|_| repaired.len() < MAX_REPAIRS) {
            if !unrepaired.iter().any(|tried| tried.effect == *effect && tried.finding.is_same_fault(finding)) {
                let checked = checker.check(*effect, finding, || true)?;
                if let Some(repair) = checked.repair.clone() {
                    next = Some((checked, repair));
                    break;
                }
                unrepaired.push(checked);
            }
        }
        let Some((checked, repair)) = next else { return Ok((repaired, report)) };
        // A repair may clear the way for another of the same emitter.
        unrepaired.retain(|tried| tried.finding.emitter != checked.finding.emitter);
        snapshot = repair.snapshot.clone();
        repaired.push(checked);
    }
}
