//! Parses and orders custom stages: the `// #vfx stage` annotations that run a function after `vfx_update`.

use std::collections::BTreeMap;

use super::{
    annotations::{self, Annotation},
    unit::SourceUnit,
};
use crate::effect::diagnostic::{Code, Diagnostic, Result, Span, did_you_mean};

const KEYS: [&str; 5] = ["entry", "domain", "resources", "dependsOn", "iterationBudget"];
const RESOURCES: [&str; 10] = [
    "particles",
    "runtime",
    "aliveIndices",
    "counters",
    "indirect",
    "scratch",
    "billboardInstances",
    "channelInputs",
    "events",
    "eventCounters",
];
/// The engine's own steps, on which a stage may say that it depends.
const STEPS: [&str; 4] = ["spawn", "update", "scan", "compact"];
const EXAMPLE: &str =
    "// #vfx stage damp entry=slow domain=particle resources=particles:read-write dependsOn=update iterationBudget=1";

/// One entry of a stage's `resources=` list.
#[derive(Clone, Debug)]
pub struct ResourceAccess {
    pub name: String,
    /// `read`, `write` or `read-write`.
    pub access: String,
}

/// A custom stage: a function that runs on every particle after `vfx_update`.
#[derive(Clone, Debug)]
pub struct CustomStage {
    pub id: String,
    /// The name of the WGSL function that the stage runs.
    pub entry: String,
    pub resources: Vec<ResourceAccess>,
    pub depends_on: Vec<String>,
    /// How many times the function runs in each tick.
    pub iterations: u32,
    pub span: Span,
}

impl CustomStage {
    /// Formats the annotation that declares the stage, in the only spelling that ForgeaX reads.
    pub(super) fn annotation(&self) -> String {
        let Self { id, entry, iterations, .. } = self;
        let resources: Vec<_> =
            self.resources.iter().map(|ResourceAccess { name, access }| format!("{name}:{access}")).collect();
        let depends_on = if self.depends_on.is_empty() { "none".to_owned() } else { self.depends_on.join(",") };
        format!(
            "// #vfx stage {id} entry={entry} domain=particle resources={} dependsOn={depends_on} iterationBudget={iterations}",
            resources.join(",")
        )
    }
}

fn stage_error(code: Code, span: &Span, message: String, hint: impl Into<Box<str>>) -> Diagnostic {
    Diagnostic::new(code, message, format!("a directive like `{EXAMPLE}`"), hint).at(span)
}

/// Reads the unit's stages and returns them in execution order: as declared, except that dependencies come first.
pub fn read(unit: &SourceUnit) -> Result<Vec<CustomStage>> {
    let mut stages: Vec<CustomStage> = Vec::new();
    for Annotation { text, span } in annotations::find(unit, annotations::STAGE) {
        crate::effect::source::limits::STAGES.check(stages.len() + 1, &span)?;
        let stage = parse(&text.split_whitespace().collect::<Vec<_>>(), span)?;
        if stages.iter().any(|other| other.id == stage.id) {
            let message = format!("two stages are named `{}`", stage.id);
            return Err(stage_error(Code::StageEntryInvalid, &stage.span, message, "rename one of the two"));
        }
        stages.push(stage);
    }
    let prerequisites = dependencies(&stages)?;
    check_hazards(&stages, &prerequisites)?;
    let mut order = Vec::new();
    for index in 0..stages.len() {
        schedule(index, &prerequisites, &mut order);
    }
    Ok(order.into_iter().map(|index| stages[index].clone()).collect())
}

fn parse(words: &[&str], span: Span) -> Result<CustomStage> {
    let malformed =
        |message: String| stage_error(Code::StageEntryInvalid, &span, message, format!("write it like `{EXAMPLE}`"));
    let is_name = |word: &str| {
        word.starts_with(|c: char| c == '_' || c.is_alphabetic())
            && word.chars().all(|c| c == '_' || c.is_alphanumeric())
    };
    let Some((id, pairs)) = words.split_first().filter(|(id, _)| is_name(id)) else {
        return Err(malformed("the stage has no id".to_owned()));
    };
    let mut values = BTreeMap::new();
    for pair in pairs {
        match pair.split_once('=') {
            Some((key, value)) if KEYS.contains(&key) && !value.is_empty() && values.insert(key, value).is_none() => {}
            _ => return Err(malformed(format!("`{pair}` is not a new `key=value` with a known key"))),
        }
    }
    if let Some(key) = KEYS.iter().find(|key| !values.contains_key(*key)) {
        return Err(malformed(format!("the stage `{id}` lacks `{key}=`")));
    }
    if values["domain"] != "particle" || !is_name(values["entry"]) {
        return Err(malformed(format!("the stage `{id}` needs `domain=particle` and a function's name as its entry")));
    }
    let iterations = values["iterationBudget"].parse().ok().filter(|count| (1..=64).contains(count));
    Ok(CustomStage {
        id: (*id).to_owned(),
        entry: values["entry"].to_owned(),
        resources: parse_resources(values["resources"], &span)?,
        depends_on: values["dependsOn"].split(',').filter(|id| *id != "none").map(str::to_owned).collect(),
        iterations: iterations.ok_or_else(|| {
            let message = format!("the iteration budget is {}", values["iterationBudget"]);
            stage_error(Code::StageBudgetInvalid, &span, message, "use a whole number from 1 to 64")
        })?,
        span,
    })
}

fn parse_resources(list: &str, span: &Span) -> Result<Vec<ResourceAccess>> {
    let mut resources: Vec<ResourceAccess> = Vec::new();
    for item in list.split(',') {
        let (name, access) = item.split_once(':').unwrap_or((item, ""));
        if !RESOURCES.contains(&name) {
            return Err(stage_error(
                Code::StageResourceUnknown,
                span,
                format!("there is no resource `{name}`"),
                did_you_mean(name, RESOURCES),
            ));
        }
        if !["read", "write", "read-write"].contains(&access) {
            let hint = format!("write `{name}:read`, `{name}:write` or `{name}:read-write`");
            return Err(stage_error(Code::StageResourceUnknown, span, format!("`{item}` has no known access"), hint));
        }
        if resources.iter().any(|other| other.name == name) {
            return Err(stage_error(
                Code::StageResourceHazard,
                span,
                format!("`{name}` is listed twice"),
                "list it once, as `read-write`",
            ));
        }
        resources.push(ResourceAccess { name: name.to_owned(), access: access.to_owned() });
    }
    Ok(resources)
}

/// Returns a bit mask for each stage, with a bit for every stage that must run before it, directly or indirectly.
fn dependencies(stages: &[CustomStage]) -> Result<Vec<u64>> {
    let mut prerequisites = vec![0_u64; stages.len()];
    for (stage, prerequisites) in stages.iter().zip(&mut prerequisites) {
        for id in &stage.depends_on {
            match stages.iter().position(|other| other.id == *id) {
                Some(index) => *prerequisites |= 1 << index,
                None if STEPS.contains(&id.as_str()) => {}
                None => {
                    let hint = did_you_mean(id, stages.iter().map(|other| &*other.id).chain(STEPS));
                    return Err(stage_error(
                        Code::StageDependencyUnknown,
                        &stage.span,
                        format!("there is no stage `{id}`"),
                        hint,
                    ));
                }
            }
        }
    }
    for via in 0..stages.len() {
        let inherited = prerequisites[via];
        prerequisites
            .iter_mut()
            .filter(|prerequisites| **prerequisites >> via & 1 == 1)
            .for_each(|prerequisites| *prerequisites |= inherited);
    }
    match (0..stages.len()).find(|&index| prerequisites[index] >> index & 1 == 1) {
        Some(index) => {
            let message = format!("the stage `{}` depends on itself", stages[index].id);
            Err(stage_error(
                Code::StageDependencyCycle,
                &stages[index].span,
                message,
                "remove one `dependsOn` of the cycle",
            ))
        }
        None => Ok(prerequisites),
    }
}

/// Checks that no stage writes a resource which a later-declared stage uses, unless a dependency orders the two.
fn check_hazards(stages: &[CustomStage], prerequisites: &[u64]) -> Result<()> {
    for (later, second) in stages.iter().enumerate() {
        let unordered =
            (0..later).filter(|&earlier| (prerequisites[later] >> earlier | prerequisites[earlier] >> later) & 1 == 0);
        for first in unordered.map(|earlier| &stages[earlier]) {
            let mut written = first.resources.iter().filter(|resource| resource.access != "read");
            if let Some(ResourceAccess { name, .. }) =
                written.find(|ResourceAccess { name, .. }| second.resources.iter().any(|other| other.name == *name))
            {
                let message = format!("`{}` writes `{name}`, which `{}` uses in no set order", first.id, second.id);
                return Err(stage_error(
                    Code::StageResourceHazard,
                    &second.span,
                    message,
                    format!("add `{}` to its `dependsOn`", first.id),
                ));
            }
        }
    }
    Ok(())
}

/// Appends `stage` to `order`, after its prerequisites.
fn schedule(stage: usize, prerequisites: &[u64], order: &mut Vec<usize>) {
    if !order.contains(&stage) {
        for before in (0..prerequisites.len()).filter(|before| prerequisites[stage] >> before & 1 == 1) {
            schedule(before, prerequisites, order);
        }
        order.push(stage);
    }
}
