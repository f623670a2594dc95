//! Finds particle fields whose change depends on the tick rate.
//!
//! One cohort of particles runs at one, two and four times the tick rate. Ordinary integration error halves with
//! each doubling. The error of a change that is applied once per tick, whatever the tick's length, does not shrink.

use std::collections::BTreeSet;

use glam::Vec4;

use super::{
    finding::{Finding, FindingKind},
    sampler::SpawnSampler,
    shape::statistics::mean,
};
use crate::{
    effect::{
        cook::{Column, CookedEffect, CookedEmitter},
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
    let root_mean_square = |values: &mut dyn Iterator<Item = Vec4>| {
        mean(values.filter(|value| value.is_finite()).map(|value| value.as_dvec4().length_squared())).sqrt()
    };
    let [at_1x, at_2x, at_4x] = runs.map(|run| match all_alive {
        true => root_mean_square(&mut run.values(column).zip(initial.values(column)).map(|(now, first)| now - first)),
        false => root_mean_square(&mut run.values(column)),
    });
    let magnitude = root_mean_square(&mut runs[0].values(column));
    let gap = at_2x - at_1x;
    let is_large = gap.abs() > (0.12 * at_1x.max(at_2x)).max(0.02 * magnitude).max(1e-4);
    (is_large && (at_4x - at_2x) / gap > 0.88).then_some(at_2x / at_1x.max(1e-9))
}

/// Reports at most one field that depends on the tick rate for each emitter of the effect.
pub fn findings(sampler: &mut SpawnSampler, effect: &CookedEffect) -> Result<Vec<Finding>> {
    let initial = sampler.spawn_samples(COHORT_SIZE)?;
    // For each emitter, this lists each field that diverged with its ratio, once for each age at which it did.
    let mut diverged: Vec<Vec<(&Column, f64)>> = vec![Vec::new(); initial.len()];
    // The three runs tick in lockstep so that they share dispatches. Runs with fewer substeps reach each age
    // sooner.
    let stops: BTreeSet<_> = COMPARED_AGES.iter().flat_map(|age| SUBSTEPS.map(|substeps| age * substeps)).collect();
    let mut ticks_run = 0;
    // The comparison ends at the last age at which some emitter still has more than half of its cohort.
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
            match run.iter().any(|particles| particles.len() > COHORT_SIZE / 2) {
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
    for ((at_1x, at_2x), at_4x) in snapshots[0].iter().zip(&snapshots[1]).zip(&snapshots[2]) {
        for (index, emitter) in effect.emitters.iter().enumerate() {
            let runs = [at_1x, at_2x, at_4x].map(|run| &run[index]);
            let [dead_at_1x, dead_at_2x, dead_at_4x] =
                runs.map(|run| (COHORT_SIZE - run.len()) as f64 / COHORT_SIZE as f64);
            // A chance of dying that is rolled once per tick kills more particles at each higher rate.
            let dies_per_tick =
                dead_at_2x - dead_at_1x > 0.04 && (dead_at_4x - dead_at_2x) / (dead_at_2x - dead_at_1x) > 0.88;
            if dies_per_tick {
                diverged[index].push((emitter.program.layout.core("alive"), dead_at_2x / dead_at_1x.max(1e-3)));
            }
            if runs.iter().any(|run| run.len() <= COHORT_SIZE / 2) {
                continue;
            }
            let stored = emitter.program.layout.columns.iter().filter(|column| column.word_offset.is_some());
            diverged[index]
                .extend(stored.filter_map(|column| Some((column, divergence(&initial[index], runs, column)?))));
        }
    }
    let findings = effect.emitters.iter().zip(&diverged).filter_map(|(emitter, diverged)| {
        let is_confirmed =
            |column: &Column| diverged.iter().filter(|(other, _)| *other == column).count() >= MIN_DIVERGING_AGES;
        // Deaths are reported first and the position last, because a position usually only follows its velocity.
        let (column, ratio) = diverged
            .iter()
            .filter(|(column, _)| is_confirmed(column))
            .min_by_key(|(column, _)| (column.name != "alive", column.name == "position"))?;
        Some(describe_divergence(emitter, column, *ratio, 1.0 / sampler.delta()))
    });
    Ok(findings.collect())
}

/// Builds the finding for a diverging field. It points at an assignment that ignores `delta`, if there is one.
fn describe_divergence(emitter: &CookedEmitter, column: &Column, ratio: f64, hz: f32) -> Finding {
    let name = &column.name;
    let spans = emitter.program.assignments("vfx_update", name);
    let spans = if name == "alive" {
        [spans, emitter.program.assignments("vfx_update", "lifetime"), emitter.program.assignments("vfx_update", "age")]
            .concat()
    } else {
        spans
    };
    let lacks_delta = spans.iter().find(|span| !span.text().contains("delta"));
    let span = lacks_delta.or(spans.first()).cloned().unwrap_or_else(|| emitter.program.hook_span("vfx_update"));
    let message = format!(
        "`{name}` changes {:.1} times as much at {:.0} ticks a second as at {hz:.0}, so the effect looks different wherever it ticks at another rate.",
        ratio.min(99.0),
        hz * 2.0
    );
    let context = emitter.program.hook_names("vfx_update").context;
    let rewritten = lacks_delta.and_then(|span| scale_by_delta(span.text(), column, &context, hz));
    let hint = format!("scale each change, and each chance, by `{context}.delta`, or work the value out from `age`");
    Finding::new(FindingKind::TickRateDependent, emitter, span, message, hint).with_wgsl_repair(emitter, rewritten)
}

/// Rewrites a compound assignment so that it has, at any tick rate, the effect that it now has at `hz`.
fn scale_by_delta(statement: &str, column: &Column, context: &str, hz: f32) -> Option<String> {
    let split = |operator| Some((operator, statement.trim_end_matches(';').split_once(operator)?));
    let (operator, (target, amount)) = ["*=", "/=", "+=", "-="].into_iter().find_map(split)?;
    let amount = amount.trim();
    let ticks = format!("{context}.delta * {hz:.1}");
    let width = if target.trim_end().ends_with(&column.name) { column.ty.width() } else { 1 };
    let scaled = match operator {
        // The amount may be a number or a vector, and `pow` needs two arguments of one type.
        "*=" | "/=" if width > 1 && amount.parse::<f32>().is_err() => {
            format!("pow(vec{width}<f32>({amount}), vec{width}({ticks}))")
        }
        "*=" | "/=" => format!("pow({amount}, {ticks})"),
        // Random impulses form a random walk, which grows with the square root of the number of steps.
        _ if amount.contains("vfx_random_update") => format!("({amount}) * sqrt({ticks})"),
        _ => format!("({amount}) * {ticks}"),
    };
    Some(format!("{target}{operator} {scaled};"))
}
