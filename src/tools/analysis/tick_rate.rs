//! Finds particle fields whose change depends on the tick rate.
//!
//! One cohort of particles runs at one, two and four times the tick rate. Ordinary integration error halves with
//! each doubling. The error of a change that is applied once per tick, whatever the tick's length, does not shrink.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{
    code::HookCode,
    feedback::{Drift, Suspect, drifts},
    finding::{Finding, FindingKind},
    repair::{PerTickChange, per_tick_changes, scaled_by_delta},
    sampler::SpawnSampler,
    shape::statistics::root_mean_square,
    tick_clock,
};
use crate::{
    effect::{
        cook::{Column, CookedEffect, CookedEmitter, HookNames},
        diagnostic::Result,
    },
    engine::sim::Particles,
};

/// The number of particles of each emitter that are compared.
const COHORT_SIZE: usize = 1024;
/// For each of the three runs, the number of ticks into which it divides a real tick.
const SUBSTEPS: [u32; 3] = [1, 2, 4];
/// The ages, in real ticks, at which the three runs are compared.
const COMPARED_AGES: [u32; 10] = [1, 2, 4, 8, 16, 24, 32, 48, 64, 96];
/// A field must diverge at this many ages. A rule that starts at a certain age can make the runs differ at that age
/// by chance, but not at two ages.
const MIN_DIVERGING_AGES: usize = 2;

/// Returns how many times further a field has moved from its initial value at twice the tick rate, or `None` if the
/// difference is small or shrinks as integration error does.
fn divergence(initial: &Particles, runs: [&Particles; 3], column: &Column) -> Option<f64> {
    // Particles can be paired with their initial values only while none has died. After that, the runs are compared
    // as whole populations.
    let all_alive = runs.iter().all(|run| run.len() == initial.len());
    let [at_1x, at_2x, at_4x] = runs.map(|run| match all_alive {
        true => root_mean_square(run.values(column).zip(initial.values(column)).map(|(now, first)| now - first)),
        false => root_mean_square(run.values(column)),
    });
    let magnitude = root_mean_square(runs[0].values(column));
    let gap = at_2x - at_1x;
    let is_large = gap.abs() > (0.12 * at_1x.max(at_2x)).max(0.02 * magnitude).max(1e-4);
    (is_large && (at_4x - at_2x) / gap > 0.88).then_some(at_2x / at_1x.max(1e-9))
}

/// Returns, for each emitter, the field that is most to blame if any diverges, with how many times further it moves at
/// twice the rate. `initial` holds the cohorts as they are born.
fn divergences<'a>(
    sampler: &mut SpawnSampler,
    initial: &[Particles],
    effect: &'a CookedEffect,
) -> Result<Vec<Option<(&'a Column, f64)>>> {
    // The three runs tick in lockstep so that they share dispatches. Runs with fewer substeps reach each age
    // sooner.
    let stops: BTreeSet<_> = COMPARED_AGES.iter().flat_map(|age| SUBSTEPS.map(|substeps| age * substeps)).collect();
    let mut ticks_run = 0;
    // The comparison ends at the last age at which some emitter still has some of its cohort.
    let mut max_age = COMPARED_AGES[COMPARED_AGES.len() - 1];
    // For each run and each age, this holds the particles of every emitter.
    let mut snapshots = [const { Vec::new() }; 3];
    for stop in stops {
        let running = || (1..).zip(SUBSTEPS).filter(|(_, substeps)| stop <= max_age * substeps);
        let ticks = (ticks_run..stop).map(|tick| {
            running().flat_map(|(player, substeps)| sampler.intents(player, tick, COHORT_SIZE, substeps)).collect()
        });
        let is_due = |player: usize| {
            running().any(|(candidate, substeps)| {
                candidate == player && stop % substeps == 0 && COMPARED_AGES.contains(&(stop / substeps))
            })
        };
        if running().next().is_none() {
            break;
        }
        let populations = sampler.run(ticks.collect(), is_due)?;
        let mut last_populated_age = max_age;
        for run in populations.chunks(initial.len()) {
            let run_snapshots = &mut snapshots[run[0].player - 1];
            match run.iter().any(|particles| particles.len() > COHORT_SIZE / 16) {
                true => run_snapshots.push(run.to_vec()),
                false => {
                    last_populated_age = last_populated_age
                        .min(run_snapshots.len().checked_sub(1).map_or(0, |index| COMPARED_AGES[index]))
                }
            }
        }
        ticks_run = stop;
        max_age = last_populated_age;
    }
    let divergences = effect.emitters.par_iter().enumerate().map(|(index, emitter)| {
        let ages = snapshots[0].iter().zip(&snapshots[1]).zip(&snapshots[2]);
        let ages = ages.map(|((at_1x, at_2x), at_4x)| [at_1x, at_2x, at_4x].map(|run| &run[index]));
        worst_divergence(emitter, &initial[index], ages)
    });
    Ok(divergences.collect())
}

/// Returns the field of one emitter that is most to blame if any diverges, with how many times further it moves at twice
/// the rate. `ages` yields the particles of the three runs at each age at which they are compared.
fn worst_divergence<'a, 'b>(
    emitter: &'a CookedEmitter,
    initial: &Particles,
    ages: impl Iterator<Item = [&'b Particles; 3]>,
) -> Option<(&'a Column, f64)> {
    // This lists each field that diverged with its ratio, once for each age at which it did.
    let mut diverged = Vec::new();
    for runs in ages {
        let [dead_at_1x, dead_at_2x, dead_at_4x] =
            runs.map(|run| (COHORT_SIZE - run.len()) as f64 / COHORT_SIZE as f64);
        // A chance of dying that is rolled once per tick kills more particles at each higher rate.
        let dies_per_tick =
            dead_at_2x - dead_at_1x > 0.04 && (dead_at_4x - dead_at_2x) / (dead_at_2x - dead_at_1x) > 0.88;
        if dies_per_tick {
            diverged.push((emitter.program.layout.core("alive"), dead_at_2x / dead_at_1x.max(1e-3)));
        }
        if runs.iter().any(|run| run.len() <= COHORT_SIZE / 2) {
            continue;
        }
        let stored = emitter.program.layout.columns.iter().filter(|column| column.word_offset.is_some());
        diverged.extend(stored.filter_map(|column| Some((column, divergence(initial, runs, column)?))));
    }
    let is_confirmed =
        |column: &Column| diverged.iter().filter(|(other, _)| *other == column).count() >= MIN_DIVERGING_AGES;
    let confirmed = diverged.iter().filter(|(column, _)| is_confirmed(column));
    confirmed.min_by_key(|(column, _)| blame_order(column)).copied()
}

/// Orders fields by how likely they are to be the cause. Deaths come first and the position last, because a position
/// usually only follows its velocity.
fn blame_order(column: &Column) -> (bool, bool) {
    (column.name != "alive", column.name == "position")
}

/// Reports the emitters of the effect that behave differently at another tick rate.
pub fn findings(sampler: &mut SpawnSampler, effect: &CookedEffect) -> Result<Vec<Finding>> {
    let (initial, hz) = (sampler.spawn_samples(COHORT_SIZE)?, sampler.delta().recip());
    let divergences = divergences(sampler, &initial, effect)?;
    let codes: Vec<_> = effect.emitters.iter().map(|emitter| HookCode::of_update(&emitter.program)).collect();
    let (mut findings, mut suspects, mut changes_by_emitter) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (emitter, code)) in effect.emitters.iter().zip(&codes).enumerate() {
        let mut columns: Vec<_> =
            emitter.program.layout.columns.iter().filter(|column| column.word_offset.is_some()).collect();
        columns.sort_by_key(|column| blame_order(column));
        let changes = per_tick_changes(code, &Vec::from_iter(columns.iter().map(|column| &*column.name)));
        let clocks = tick_clock::findings(emitter, hz);
        match divergences[index] {
            // A clock explains a divergence, unless a statement is at fault too.
            Some((column, _)) if !clocks.is_empty() && causes(&changes, column).is_empty() => {}
            Some((column, ratio)) => {
                let how = format!(
                    "changes {:.1} times as much at {:.0} ticks a second as at {hz:.0}",
                    ratio.min(99.0),
                    hz * 2.0
                );
                findings.push(describe(emitter, code, &changes, column, &how, hz));
            }
            None => {
                let is_steady = |change: &&PerTickChange<'_>| !change.is_chance() && !change.is_contact_response(code);
                columns.retain(|column| {
                    changes.iter().filter(is_steady).any(|change| change.fields.contains(&&*column.name))
                });
                suspects.extend(columns.into_iter().map(|column| Suspect { emitter: index, column }));
            }
        }
        findings.extend(clocks);
        changes_by_emitter.push(changes);
    }
    for Drift { emitter, column, seconds } in drifts(sampler, &initial, suspects)? {
        let how = format!("feeds on its own value once a tick, which shows from an age of about {seconds:.1} s");
        findings.push(describe(
            &effect.emitters[emitter],
            &codes[emitter],
            &changes_by_emitter[emitter],
            column,
            &how,
            hz,
        ));
    }
    Ok(findings)
}

/// Returns the statements that could make a field depend on the tick rate. Those that assign to it come first.
fn causes<'a, 'b>(changes: &'a [PerTickChange<'b>], column: &Column) -> Vec<&'a PerTickChange<'b>> {
    let fields = if column.name == "alive" { vec!["alive", "lifetime", "age"] } else { vec![&*column.name] };
    let mut causes: Vec<_> =
        changes.iter().filter(|change| change.fields.iter().any(|field| fields.contains(field))).collect();
    causes.sort_by_key(|change| !change.statement.span.text().contains(&*column.name));
    causes
}

/// Builds the finding for a field that depends on the tick rate. `how` continues a sentence that starts with its name.
fn describe(
    emitter: &CookedEmitter,
    code: &HookCode,
    changes: &[PerTickChange<'_>],
    column: &Column,
    how: &str,
    hz: f32,
) -> Finding {
    let mut causes = causes(changes, column);
    if causes.iter().any(|cause| !cause.is_contact_response(code)) {
        causes.retain(|cause| !cause.is_contact_response(code));
    }
    let statement = causes.first().map(|cause| cause.statement).or_else(|| code.assignments(&column.name).next());
    let span = statement.map_or_else(|| emitter.program.hook_span("vfx_update"), |statement| statement.span.clone());
    let message = format!("`{}` {how}, so the effect looks different wherever it ticks at another rate.", column.name);
    let HookNames { context, .. } = emitter.program.hook_names("vfx_update");
    let hint = format!("scale each change, and each chance, by `{context}.delta`, or work the value out from `age`");
    let finding = Finding::new(FindingKind::TickRateDependent, emitter, span, message, hint);
    finding.about(column.title()).with_candidates(scaled_by_delta(code, &causes, hz))
}
