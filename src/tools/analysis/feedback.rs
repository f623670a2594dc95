//! Finds changes by the tick that are too slow, or begin too late in a particle's life, for a comparison of tick rates.
//!
//! One cohort runs as usual. Another has a tick of no length before each of its ticks, with the same randoms. Such a
//! tick changes nothing in sound code, so the two stay equal without any integration error, and a small gap is proof.

use glam::Vec4;

use super::{sampler::SpawnSampler, shape::statistics::root_mean_square};
use crate::{
    effect::{cook::Column, diagnostic::Result},
    engine::{runtime::Intent, sim::Particles},
};

const COHORT_SIZE: usize = 256;
/// Particles that live longer than this many seconds are followed only so far.
const MAX_SECONDS: f32 = 20.0;
/// The cohorts are compared after this many ticks at first. The interval grows with their age, up to twice this.
const COMPARISON_INTERVAL: u32 = 6;
/// A gap counts if it is this share of the largest size that the field has had.
const MIN_RELATIVE_GAP: f64 = 0.04;
/// The sampler's players that run the two cohorts.
const USUAL_PLAYER: usize = 1;
const DOUBLED_PLAYER: usize = 2;

/// A field that one of the author's statements may change by the tick.
pub struct Suspect<'a> {
    pub emitter: usize,
    pub column: &'a Column,
}

/// A field whose value depends on the number of ticks that a time is divided into.
pub struct Drift<'a> {
    pub emitter: usize,
    pub column: &'a Column,
    /// The age at which the gap first counted.
    pub seconds: f32,
}

/// Returns the size of a field. A position's origin means nothing, so its size is how far it is from `origin`.
fn magnitude(particles: &Particles, column: &Column, origin: Vec4) -> f64 {
    root_mean_square(particles.values(column).map(|value| value - origin))
}

/// Tests the suspects, and returns the first drift of each emitter that has one. `initial` holds newly spawned
/// particles of each emitter.
pub fn drifts<'a>(
    sampler: &mut SpawnSampler,
    initial: &[Particles],
    suspects: Vec<Suspect<'a>>,
) -> Result<Vec<Drift<'a>>> {
    struct Watched<'a> {
        suspect: Suspect<'a>,
        origin: Vec4,
        peak_magnitude: f64,
    }
    let watch = |suspect: Suspect<'a>| {
        let particles = &initial[suspect.emitter];
        let centroid = particles.values(suspect.column).sum::<Vec4>() / particles.len() as f32;
        let origin = if suspect.column.name == "position" { centroid } else { Vec4::ZERO };
        Watched { origin, peak_magnitude: magnitude(particles, suspect.column, origin), suspect }
    };
    let mut watched: Vec<_> = suspects.into_iter().map(watch).collect();
    let (mut drifts, mut ticks_run) = (Vec::<Drift<'a>>::new(), 0);
    while !watched.is_empty() && (ticks_run as f32) * sampler.delta() < MAX_SECONDS.min(2400.0 * sampler.delta()) {
        let stop = ticks_run + (ticks_run / 20).clamp(COMPARISON_INTERVAL, COMPARISON_INTERVAL * 2);
        let intents = |player, tick| {
            let is_watched = |intent: &Intent| watched.iter().any(|field| field.suspect.emitter == intent.emitter);
            sampler.intents(player, tick, COHORT_SIZE, 1).filter(is_watched)
        };
        let plans = (ticks_run..stop).flat_map(|tick| {
            let empty_tick = (tick > 0)
                .then(|| intents(DOUBLED_PLAYER, tick).map(|intent| Intent { delta: 0.0, ..intent }).collect());
            empty_tick.into_iter().chain([intents(USUAL_PLAYER, tick).chain(intents(DOUBLED_PLAYER, tick)).collect()])
        });
        let populations = sampler.run(plans.collect(), |player| [USUAL_PLAYER, DOUBLED_PLAYER].contains(&player))?;
        let (usual, doubled) = populations.split_at(initial.len());
        ticks_run = stop;
        watched.retain_mut(|Watched { suspect: Suspect { emitter, column }, origin, peak_magnitude }| {
            let (usual, doubled) = (&usual[*emitter], &doubled[*emitter]);
            *peak_magnitude = peak_magnitude.max(magnitude(usual, column, *origin));
            // Particles can be paired only while the same ones have died in both cohorts.
            let gap = match usual.len().abs_diff(doubled.len()) {
                0 => root_mean_square(usual.values(column).zip(doubled.values(column)).map(|(a, b)| a - b)),
                difference if difference * 20 > COHORT_SIZE => f64::INFINITY,
                _ => 0.0,
            };
            if gap > (*peak_magnitude * MIN_RELATIVE_GAP).max(1e-5)
                && drifts.iter().all(|drift| drift.emitter != *emitter)
            {
                drifts.push(Drift { emitter: *emitter, column, seconds: stop as f32 * sampler.delta() });
            }
            usual.len() * 16 >= COHORT_SIZE
        });
        watched.retain(|field| drifts.iter().all(|drift| drift.emitter != field.suspect.emitter));
    }
    Ok(drifts)
}
