//! Custom stages: `// #vfx stage` comments that run a function after `vfx_update`.

use std::collections::BTreeMap;

use super::{
    annotations::{self, Annotation},
    unit::Unit,
};
use crate::diagnostic::{Code, Diagnostic, Outcome, Place, did_you_mean};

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

#[derive(Clone, Debug)]
pub struct Stage {
    pub id: String,
    pub entry: String,
    /// Each resource's name and access.
    pub resources: Vec<(String, String)>,
    pub depends_on: Vec<String>,
    /// The entry runs exactly this often in a tick.
    pub iterations: u32,
    pub place: Place,
}

impl Stage {
    /// The comment that declares it, in the one spelling that ForgeaX reads.
    pub(super) fn annotation(&self) -> String {
        let Self { id, entry, iterations, .. } = self;
        let resources: Vec<_> = self.resources.iter().map(|(name, access)| format!("{name}:{access}")).collect();
        let depends_on = if self.depends_on.is_empty() { "none".to_owned() } else { self.depends_on.join(",") };
        format!(
            "// #vfx stage {id} entry={entry} domain=particle resources={} dependsOn={depends_on} iterationBudget={iterations}",
            resources.join(",")
        )
    }
}

fn refuse(code: Code, place: &Place, message: String, hint: impl Into<Box<str>>) -> Diagnostic {
    Diagnostic::new(code, message, format!("a directive like `{EXAMPLE}`"), hint).at(place)
}

/// The unit's stages in the order in which they run: as declared, but dependencies first.
pub fn read(unit: &Unit) -> Outcome<Vec<Stage>> {
    let mut stages: Vec<Stage> = Vec::new();
    for Annotation { text, place } in annotations::find(unit, annotations::STAGE) {
        crate::source::limits::STAGES.check(stages.len() + 1, &place)?;
        let stage = parse(&text.split_whitespace().collect::<Vec<_>>(), place)?;
        if stages.iter().any(|known| known.id == stage.id) {
            let message = format!("two stages are named `{}`", stage.id);
            return Err(refuse(Code::StageEntryInvalid, &stage.place, message, "rename one of the two"));
        }
        stages.push(stage);
    }
    let needs = dependencies(&stages)?;
    check_hazards(&stages, &needs)?;
    let mut order = Vec::new();
    for at in 0..stages.len() {
        schedule(at, &needs, &mut order);
    }
    Ok(order.into_iter().map(|at| stages[at].clone()).collect())
}

fn parse(words: &[&str], place: Place) -> Outcome<Stage> {
    let malformed =
        |message: String| refuse(Code::StageEntryInvalid, &place, message, format!("write it like `{EXAMPLE}`"));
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
    Ok(Stage {
        id: (*id).to_owned(),
        entry: values["entry"].to_owned(),
        resources: parse_resources(values["resources"], &place)?,
        depends_on: values["dependsOn"].split(',').filter(|id| *id != "none").map(str::to_owned).collect(),
        iterations: iterations.ok_or_else(|| {
            let message = format!("the iteration budget is {}", values["iterationBudget"]);
            refuse(Code::StageBudgetInvalid, &place, message, "use a whole number from 1 to 64")
        })?,
        place,
    })
}

fn parse_resources(list: &str, place: &Place) -> Outcome<Vec<(String, String)>> {
    let mut resources: Vec<(String, String)> = Vec::new();
    for item in list.split(',') {
        let (name, access) = item.split_once(':').unwrap_or((item, ""));
        if !RESOURCES.contains(&name) {
            return Err(refuse(
                Code::StageResourceUnknown,
                place,
                format!("there is no resource `{name}`"),
                did_you_mean(name, RESOURCES),
            ));
        }
        if !["read", "write", "read-write"].contains(&access) {
            let hint = format!("write `{name}:read`, `{name}:write` or `{name}:read-write`");
            return Err(refuse(Code::StageResourceUnknown, place, format!("`{item}` has no known access"), hint));
        }
        if resources.iter().any(|(known, _)| known == name) {
            return Err(refuse(
                Code::StageResourceHazard,
                place,
                format!("`{name}` is listed twice"),
                "list it once, as `read-write`",
            ));
        }
        resources.push((name.to_owned(), access.to_owned()));
    }
    Ok(resources)
}

/// For each stage, a bit for every stage that must run before it.
fn dependencies(stages: &[Stage]) -> Outcome<Vec<u64>> {
    let mut needs = vec![0_u64; stages.len()];
    for (stage, needs) in stages.iter().zip(&mut needs) {
        for id in &stage.depends_on {
            match stages.iter().position(|other| other.id == *id) {
                Some(at) => *needs |= 1 << at,
                None if STEPS.contains(&id.as_str()) => {}
                None => {
                    let hint = did_you_mean(id, stages.iter().map(|other| &*other.id).chain(STEPS));
                    return Err(refuse(
                        Code::StageDependencyUnknown,
                        &stage.place,
                        format!("there is no stage `{id}`"),
                        hint,
                    ));
                }
            }
        }
    }
    for via in 0..stages.len() {
        let inherited = needs[via];
        needs.iter_mut().filter(|needs| **needs >> via & 1 == 1).for_each(|needs| *needs |= inherited);
    }
    match (0..stages.len()).find(|&at| needs[at] >> at & 1 == 1) {
        Some(at) => {
            let message = format!("the stage `{}` depends on itself", stages[at].id);
            Err(refuse(Code::StageDependencyCycle, &stages[at].place, message, "remove one `dependsOn` of the cycle"))
        }
        None => Ok(needs),
    }
}

fn check_hazards(stages: &[Stage], needs: &[u64]) -> Outcome<()> {
    for (late, second) in stages.iter().enumerate() {
        let unordered = (0..late).filter(|&early| (needs[late] >> early | needs[early] >> late) & 1 == 0);
        for first in unordered.map(|early| &stages[early]) {
            let mut written = first.resources.iter().filter(|(_, access)| access != "read");
            if let Some((name, _)) = written.find(|(name, _)| second.resources.iter().any(|(other, _)| other == name)) {
                let message = format!("`{}` writes `{name}`, which `{}` uses in no set order", first.id, second.id);
                return Err(refuse(
                    Code::StageResourceHazard,
                    &second.place,
                    message,
                    format!("add `{}` to its `dependsOn`", first.id),
                ));
            }
        }
    }
    Ok(())
}

fn schedule(stage: usize, needs: &[u64], order: &mut Vec<usize>) {
    if !order.contains(&stage) {
        for before in (0..needs.len()).filter(|before| needs[stage] >> before & 1 == 1) {
            schedule(before, needs, order);
        }
        order.push(stage);
    }
}
