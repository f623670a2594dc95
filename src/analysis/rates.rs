//! Finds what changes by the tick and not by the second.
//!
//! The same particles run at one, two and four times the tick rate. Integration error halves with
//! each doubling. What is applied once a tick, whatever its length, does not shrink.

use glam::Vec4;

use super::{
    finding::{Finding, Kind},
    rig::Rig,
    shape::moments::mean,
};
use crate::{
    cook::{Column, CookedEffect, CookedEmitter},
    diagnostic::Outcome,
    sim::Particles,
};

const COHORT: usize = 1024;
/// The ages, in real ticks, at which the three are compared.
const AGES: [u32; 10] = [1, 2, 4, 8, 14, 22, 32, 48, 72, 120];
/// A rule that sets in at one age can differ there by chance, but not at two.
const AGES_NEEDED: usize = 2;

/// How much further a field has moved from its first value at twice the rate, if that is no integration error.
fn divergence(born: &Particles, runs: [&Particles; 3], column: &Column) -> Option<f64> {
    // Particles can only be paired while none has died, so those that have are compared as a crowd.
    let is_whole = runs.iter().all(|run| run.len() == born.len());
    let root_mean = |values: &mut dyn Iterator<Item = Vec4>| {
        mean(values.filter(|value| value.is_finite()).map(|value| value.as_dvec4().length_squared())).sqrt()
    };
    let [slow, double, fast] = runs.map(|run| match is_whole {
        true => root_mean(&mut run.values(column).zip(born.values(column)).map(|(now, first)| now - first)),
        false => root_mean(&mut run.values(column)),
    });
    let (size, gap) = (root_mean(&mut runs[0].values(column)), double - slow);
    let is_large = gap.abs() > (0.12 * slow.max(double)).max(0.02 * size).max(1e-4);
    (is_large && (fast - double) / gap > 0.88).then_some(double / slow.max(1e-9))
}

pub fn findings(rig: &mut Rig, effect: &CookedEffect) -> Outcome<Vec<Finding>> {
    let born = rig.spawned(COHORT)?;
    // For each emitter, each field that diverged, once for each age.
    let mut diverged: Vec<Vec<(&Column, f64)>> = vec![Vec::new(); born.len()];
    let mut reached = 0;
    for age in AGES {
        let ticks = (reached * 4..age * 4).map(|quarter| {
            let due = [(1, 1), (2, 2), (3, 4)].into_iter().filter(|(_, parts)| quarter * parts % 4 == 0);
            due.flat_map(|(player, parts)| rig.intents(player, quarter * parts / 4, COHORT, parts)).collect()
        });
        let all = rig.run(ticks.collect(), |player| player > 0)?;
        for (at, emitter) in effect.emitters.iter().enumerate() {
            let runs = [0, 1, 2].map(|run| &all[run * born.len() + at]);
            let columns =
                emitter.program.record.columns.iter().filter(|_| runs.iter().all(|run| run.len() > COHORT / 2));
            let stored = columns.filter(|column| column.word.is_some());
            diverged[at].extend(stored.filter_map(|column| Some((column, divergence(&born[at], runs, column)?))));
        }
        reached = age;
        if all.iter().all(|run| run.len() <= COHORT / 2) {
            break;
        }
    }
    let found = effect.emitters.iter().zip(&diverged).filter_map(|(emitter, diverged)| {
        let is_sure = |column: &Column| diverged.iter().filter(|(own, _)| *own == column).count() >= AGES_NEEDED;
        // A position only follows its velocity.
        let (column, ratio) =
            diverged.iter().filter(|(own, _)| is_sure(own)).min_by_key(|(own, _)| own.name == "position")?;
        Some(explained(emitter, column, *ratio, 1.0 / rig.delta()))
    });
    Ok(found.collect())
}

fn explained(emitter: &CookedEmitter, column: &Column, ratio: f64, hz: f32) -> Finding {
    let (name, places) = (&column.name, emitter.program.assignments("vfx_update", &column.name));
    let lacks_delta = places.iter().find(|place| !place.file.text[place.range.clone()].contains("delta"));
    let place = lacks_delta.or(places.first()).cloned().unwrap_or_else(|| emitter.program.hook_place("vfx_update"));
    let message = format!(
        "`{name}` changes {:.1} times as much at {:.0} ticks a second as at {hz:.0}, so the effect looks different wherever it ticks at another rate.",
        ratio.min(99.0),
        hz * 2.0
    );
    let statement = &place.file.text[place.range.clone()];
    let rewritten = [
        ("*=", "pow(FACTOR, ctx.delta * RATE)"),
        ("+=", "(FACTOR) * ctx.delta * RATE"),
        ("-=", "(FACTOR) * ctx.delta * RATE"),
    ]
    .into_iter()
    .find_map(|(operator, form)| {
        let (target, factor) = statement.trim_end_matches(';').split_once(operator)?;
        let factor = if operator == "*=" && column.ty.width() > 1 && factor.contains("vec") {
            return None;
        } else {
            factor.trim()
        };
        Some(format!("{target}{operator} {};", form.replace("RATE", &format!("{hz:.1}")).replace("FACTOR", factor)))
    });
    let hint = "scale each change by `ctx.delta`, or work the value out from `age`";
    Finding { replacement: rewritten, ..Finding::new(Kind::TickRateDependent, emitter, place, message, hint) }
}
