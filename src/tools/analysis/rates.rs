//! Finds what changes by the tick and not by the second.
//!
//! The same particles run at one, two and four times the tick rate. Integration error halves with
//! each doubling. What is applied once a tick, whatever its length, does not shrink.

use std::collections::BTreeSet;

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
/// Into how many ticks each run divides a real one.
const PARTS: [u32; 3] = [1, 2, 4];
/// The ages, in real ticks, at which the three are compared.
const AGES: [u32; 10] = [1, 2, 4, 8, 16, 24, 32, 48, 64, 96];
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
    // The three tick in lockstep, so that they share dispatches; the slower ones reach each age sooner.
    let stops: BTreeSet<_> = AGES.iter().flat_map(|age| PARTS.map(|parts| age * parts)).collect();
    let (mut reached, mut oldest, mut taken) = (0, AGES[AGES.len() - 1], [const { Vec::new() }; 3]);
    for stop in stops {
        let running = || (1..).zip(PARTS).filter(|(_, parts)| stop <= oldest * parts);
        let ticks = (reached..stop)
            .map(|tick| running().flat_map(|(player, parts)| rig.intents(player, tick, COHORT, parts)).collect());
        let is_due = |player: usize| {
            running().any(|(own, parts)| own == player && stop % parts == 0 && AGES.contains(&(stop / parts)))
        };
        if running().next().is_none() {
            break;
        }
        let all = rig.run(ticks.collect(), is_due)?;
        let mut last_alive = oldest;
        for run in all.chunks(born.len()) {
            let own = &mut taken[run[0].player - 1];
            match run.iter().any(|particles| particles.len() > COHORT / 2) {
                true => own.push(run.to_vec()),
                false => last_alive = last_alive.min(own.len().checked_sub(1).map_or(0, |at| AGES[at])),
            }
        }
        (reached, oldest) = (stop, last_alive);
    }
    for ((slow, double), fast) in taken[0].iter().zip(&taken[1]).zip(&taken[2]) {
        for (at, emitter) in effect.emitters.iter().enumerate() {
            let runs = [slow, double, fast].map(|run| &run[at]);
            let [few, more, most] = runs.map(|run| (COHORT - run.len()) as f64 / COHORT as f64);
            let is_by_chance = more - few > 0.04 && (most - more) / (more - few) > 0.88;
            if is_by_chance {
                diverged[at].push((emitter.program.record.core("alive"), more / few.max(1e-3)));
            }
            if runs.iter().any(|run| run.len() <= COHORT / 2) {
                continue;
            }
            let stored = emitter.program.record.columns.iter().filter(|column| column.word.is_some());
            diverged[at].extend(stored.filter_map(|column| Some((column, divergence(&born[at], runs, column)?))));
        }
    }
    let found = effect.emitters.iter().zip(&diverged).filter_map(|(emitter, diverged)| {
        let is_sure = |column: &Column| diverged.iter().filter(|(own, _)| *own == column).count() >= AGES_NEEDED;
        // A position only follows its velocity.
        let (column, ratio) = diverged
            .iter()
            .filter(|(own, _)| is_sure(own))
            .min_by_key(|(own, _)| (own.name != "alive", own.name == "position"))?;
        Some(explained(emitter, column, *ratio, 1.0 / rig.delta()))
    });
    Ok(found.collect())
}

fn explained(emitter: &CookedEmitter, column: &Column, ratio: f64, hz: f32) -> Finding {
    let (name, places) = (&column.name, emitter.program.assignments("vfx_update", &column.name));
    let places = if name == "alive" {
        [
            places,
            emitter.program.assignments("vfx_update", "lifetime"),
            emitter.program.assignments("vfx_update", "age"),
        ]
        .concat()
    } else {
        places
    };
    let lacks_delta = places.iter().find(|place| !place.text().contains("delta"));
    let place = lacks_delta.or(places.first()).cloned().unwrap_or_else(|| emitter.program.hook_place("vfx_update"));
    let message = format!(
        "`{name}` changes {:.1} times as much at {:.0} ticks a second as at {hz:.0}, so the effect looks different wherever it ticks at another rate.",
        ratio.min(99.0),
        hz * 2.0
    );
    let context = emitter.program.hook_names("vfx_update").context;
    let rewritten = lacks_delta.and_then(|place| by_the_second(place.text(), column, &context, hz));
    let hint = format!("scale each change, and each chance, by `{context}.delta`, or work the value out from `age`");
    Finding::new(Kind::TickRateDependent, emitter, place, message, hint).with_repair(emitter, rewritten)
}

/// A compound assignment, rewritten so that it does at any tick rate what it does now at `hz`.
fn by_the_second(statement: &str, column: &Column, context: &str, hz: f32) -> Option<String> {
    let split = |operator| Some((operator, statement.trim_end_matches(';').split_once(operator)?));
    let (operator, (target, amount)) = ["*=", "/=", "+=", "-="].into_iter().find_map(split)?;
    let (amount, ticks) = (amount.trim(), format!("{context}.delta * {hz:.1}"));
    let width = if target.trim_end().ends_with(&column.name) { column.ty.width() } else { 1 };
    let scaled = match operator {
        // The amount may be a number or a vector, and `pow` needs two arguments of one type.
        "*=" | "/=" if width > 1 && amount.parse::<f32>().is_err() => {
            format!("pow(vec{width}<f32>({amount}), vec{width}({ticks}))")
        }
        "*=" | "/=" => format!("pow({amount}, {ticks})"),
        // Random kicks add up as the root of their number.
        _ if amount.contains("vfx_random_update") => format!("({amount}) * sqrt({ticks})"),
        _ => format!("({amount}) * {ticks}"),
    };
    Some(format!("{target}{operator} {scaled};"))
}
