//! The `analyze` command, which prints the Lab's findings and can repair them.

use std::{io::Write, path::Path};

use serde_json::{Value, json};

use super::{
    CommandResult, Failure,
    arguments::{PlayOptions, Target},
    simulate::finish_with_problems,
};
use crate::{
    edit::{Documents, refused},
    project::{Folder, Project},
    tools::analysis::{CheckedFinding, CheckedRepair, RepairChecker, analyze, repair_all},
};

#[derive(Clone, Copy)]
pub struct Options {
    pub json: bool,
    /// Any finding that is not accepted, and is left, fails the command.
    pub deny: bool,
    pub fix: bool,
}

pub fn run(
    target: &Target,
    play: &PlayOptions,
    options: Options,
    root: Option<&Path>,
    out: &mut impl Write,
) -> CommandResult {
    let [session] = play.open([target], root, false)?;
    let (snapshot, project) = (session.scene_snapshot(), Project::open(&target.path, root)?);
    let folder = project.folder();
    if options.fix && (!folder.is_on_disk() || session.compiled_scene().repro.is_some()) {
        let message = format!("`{}` has no files that can be repaired", target.path.display());
        let error = refused(message, "make a copy with `emberscope new` or `emberscope unpack`, and repair that");
        return Err(Failure::Problems(vec![error]));
    }
    let (fixed, mut report) =
        if options.fix { repair_all(&snapshot, folder)? } else { (Vec::new(), analyze(&snapshot, || true)?) };
    write_repairs(&fixed, folder)?;
    let left: Vec<_> = match options.fix {
        true => report
            .findings
            .drain(..)
            .map(|(effect, finding)| CheckedFinding { effect, finding, repair: None })
            .collect(),
        false => RepairChecker { snapshot: &snapshot, folder, report: &report }.check_all(|| true)?,
    };
    let (accepted, open): (Vec<_>, Vec<_>) = left.iter().partition(|checked| checked.finding.accepted_reason.is_some());
    if options.json {
        let paths = &session.compiled_scene().effect_paths;
        let list = |findings: &[&CheckedFinding]| {
            findings.iter().map(|checked| finding_json(checked, paths)).collect::<Value>()
        };
        let mut printed =
            json!({ "findings": list(&open), "accepted": list(&accepted), "emitters": report.emitters_json(paths) });
        if options.fix {
            printed["fixed"] = list(&Vec::from_iter(&fixed));
        }
        writeln!(out, "{printed}")?;
    } else {
        for CheckedFinding { finding, repair, .. } in &fixed {
            writeln!(out, "Repaired {} in `{}`, at {}: {}", finding.kind, finding.emitter, finding.span, finding.hint)?;
            writeln!(out, "{}", repair.as_deref().map(changed_lines).unwrap_or_default())?;
        }
        for CheckedFinding { finding, repair, .. } in &left {
            writeln!(
                out,
                "{finding}\n{}",
                repair.as_deref().filter(|_| finding.replacement.is_none()).map(changed_lines).unwrap_or_default()
            )?;
        }
        let repairs = match left.iter().filter(|checked| checked.repair.is_some()).count() {
            _ if options.fix => format!(" Repaired: {}.", fixed.len()),
            0 => String::new(),
            count => format!(" `--fix` repairs {count}."),
        };
        writeln!(out, "Emitters measured: {}. Findings: {}.{repairs}", report.analyses.len(), open.len())?;
    }
    finish_with_problems(report.errors)?;
    if options.deny && !open.is_empty() { Err(Failure::Problems(Vec::new())) } else { Ok(()) }
}

/// Writes every repaired file, or none if one has changed since it was analysed.
fn write_repairs(fixed: &[CheckedFinding], folder: &Folder) -> CommandResult {
    let mut documents = Documents::new(folder);
    fixed.iter().flat_map(|checked| &checked.repair).try_for_each(|repair| repair.apply(&mut documents))?;
    Ok(documents.save()?)
}

/// Lists the lines that a repair removes and adds, each marked with `-` or `+`.
fn changed_lines(repair: &CheckedRepair) -> String {
    let diff = similar::TextDiff::from_lines(&repair.original.text, &repair.text);
    let changes = diff.iter_all_changes().filter(|change| change.tag() != similar::ChangeTag::Equal);
    changes.map(|change| format!("  {} {}\n", change.tag(), change.value().trim_end())).collect()
}

/// `paths` holds the path of each effect.
fn finding_json(checked: &CheckedFinding, paths: &[String]) -> Value {
    let mut object = checked.finding.to_json();
    object["effect"] = paths[checked.effect].as_str().into();
    object["repair"] = json!(checked.repair.as_ref().map(|repair| {
        let diff = similar::TextDiff::from_lines(&repair.original.text, &repair.text);
        json!({ "file": repair.original.name, "diff": diff.unified_diff().to_string() })
    }));
    object
}
