//! Accumulates observations of one emitter during a play-through, and turns them into findings about particles that
//! become non-finite, overflow the capacity or are never visible.

use glam::Vec4;

use super::{
    bounds::Reach,
    finding::{Finding, FindingKind},
    non_finite::{NonFiniteValue, first_non_finite},
    repair::Repair,
    sampling_plan::SamplingPlan,
};
use crate::{
    effect::{cook::CookedEmitter, source::limits},
    engine::{
        runtime::{Counters, PlayerState, required_capacity},
        sim::Particles,
    },
    session::suggested_capacity,
};

/// The observations of one emitter, accumulated over all of its players.
#[derive(Clone, Default)]
pub struct EmitterStats {
    pub reach: Reach,
    /// The tick at which the emitter showed the most of itself, and how much that was.
    pub fullest_tick: u32,
    peak_fullness: f32,
    /// The first non-finite value that was observed.
    fault: Option<NonFiniteValue>,
}

impl EmitterStats {
    /// Adds the emitter's live particles in one player, as they are at `tick`, to the statistics.
    pub fn observe(&mut self, particles: &Particles, tick: u32) {
        self.fault = self.fault.take().or_else(|| first_non_finite(particles, tick));
        // A moment is the fuller the more particles show, and the further they have spread.
        let positions = particles.field("position");
        let centroid = positions.iter().sum::<Vec4>() / positions.len() as f32;
        let shown = positions.iter().zip(particles.field("color"));
        let fullness: f32 =
            shown.map(|(position, color)| color.w.clamp(0.0, 1.0) * (position.distance(centroid) + 0.01)).sum();
        if fullness > self.peak_fullness * 1.1 {
            self.peak_fullness = fullness;
            self.fullest_tick = tick;
        }
    }

    /// Reports the first NaN or infinite value. `spawn_sample` holds newly spawned particles, and `player_counters`
    /// holds the emitter's counters in each player.
    pub fn non_finite_finding(
        &self,
        emitter: &CookedEmitter,
        spawn_sample: &Particles,
        player_counters: &[&Counters],
    ) -> Option<Finding> {
        if let Some(fault) = first_non_finite(spawn_sample, 0) {
            return Some(describe_non_finite(emitter, &fault, "vfx_spawn"));
        }
        let first_tick = player_counters.iter().filter_map(|counters| counters.first_fault).min().map(|tick| tick + 1);
        let observed =
            self.fault.clone().map(|fault| NonFiniteValue { tick: first_tick.unwrap_or(fault.tick), ..fault });
        Some(describe_non_finite(emitter, &observed.or(first_tick.map(NonFiniteValue::transient))?, "vfx_update"))
    }

    /// Reports an emitter that never shows a particle. An emitter that raises events may exist only for that, and a
    /// sub-emitter may only be waiting for an event, so neither case is reported.
    pub fn invisible_finding(
        &self,
        emitter: &CookedEmitter,
        counters: &Counters,
        is_sub_emitter: bool,
    ) -> Option<Finding> {
        let source = &emitter.source;
        let first_assignment = |fields: &[&str]| {
            let spans = ["vfx_update", "vfx_spawn"]
                .into_iter()
                .flat_map(|hook| fields.iter().flat_map(move |field| emitter.program.assignments(hook, field)));
            spans.into_iter().next().unwrap_or_else(|| source.module.span.clone())
        };
        let (span, message, hint) = match counters {
            _ if self.reach.was_visible() || !source.events.is_empty() => return None,
            Counters { spawned: 0, .. } if is_sub_emitter || emitter.has_schedule() => return None,
            Counters { spawned: 0, .. } => {
                (source.capacity_span.clone(), "It never spawns a particle.", "give its `schedule` a rate or a burst")
            }
            Counters { peak_alive: 0, .. } => (
                first_assignment(&["lifetime", "alive"]),
                "Every particle dies in the tick of its birth.",
                "give it a `lifetime` of several ticks, in seconds, and leave `alive` at 1",
            ),
            _ if source.renderers.iter().all(|renderer| !renderer.enabled) => {
                (source.module.span.clone(), "None of its renderers is enabled.", "enable one")
            }
            _ => (
                first_assignment(&["color", "sprite_size", "mesh_scale"]),
                "No particle ever shows: each has no size, no alpha, or adds no light.",
                "give it a size and a colour whose alpha is above 0",
            ),
        };
        Some(Finding::new(FindingKind::Invisible, emitter, span, message.to_owned(), hint))
    }
}

/// Builds the finding for a non-finite value, pointing at the first statement in `hook` that assigns its field.
fn describe_non_finite(emitter: &CookedEmitter, fault: &NonFiniteValue, hook: &str) -> Finding {
    let span = emitter.program.assignments(hook, fault.field.trim_start_matches("custom.")).into_iter().next();
    let hint = "look for `normalize` of a zero vector, a division by 0, or `sqrt`, `log` or `pow` of a negative number, and guard it with `max`";
    let message = format!("{fault}. Such a particle is not drawn.");
    Finding::new(
        FindingKind::NonFinite,
        emitter,
        span.unwrap_or_else(|| emitter.program.hook_span(hook)),
        message,
        hint,
    )
}

/// Reports an emitter that drops spawns because it is full, or that would do so after the play-through has ended.
/// `counters` come from a run that spawned one particle in every `stride`.
pub fn capacity_overflow(
    player: &PlayerState,
    emitter_index: usize,
    counters: &Counters,
    stride: u32,
    plan: &SamplingPlan,
) -> Option<Finding> {
    let emitter = &player.effect.emitters[emitter_index];
    let estimated = counters.scaled(stride);
    let source = &emitter.source;
    // Particles that outlive the play-through keep accumulating after it.
    let outlives_run =
        plan.lifetimes.mean > plan.seconds && counters.alive > 0 && u64::from(counters.alive) == counters.spawned;
    let (message, needed_capacity) = if counters.dropped > 0 && !outlives_run {
        let fraction = estimated.dropped as f64 / (estimated.spawned + estimated.dropped) as f64;
        (
            format!(
                "{:.0}% of its spawns are dropped, because its capacity of {} is full.",
                (fraction * 100.0).max(1.0),
                source.capacity
            ),
            suggested_capacity(player, emitter_index, &estimated),
        )
    } else if outlives_run
        && (counters.dropped > 0
            || required_capacity(&source.schedule, 1.0, plan.lifetimes.mean) > source.capacity.into())
    {
        let needed_capacity = required_capacity(&source.schedule, 1.0, plan.lifetimes.max * 1.01)
            .max(estimated.spawned + estimated.dropped);
        (
            format!(
                "Its particles live {:.0} s, so they fill its capacity of {} and later spawns are dropped.",
                plan.lifetimes.mean, source.capacity
            ),
            needed_capacity,
        )
    } else {
        return None;
    };
    let capacity = needed_capacity.min(limits::CAPACITY.max as u64);
    let pointer = format!("{}/emitters/{emitter_index}/capacity", player.effect.pointer);
    let repair =
        Repair::of_json("make room for them", &source.capacity_span.file, &pointer, |old| *old = capacity.into());
    let hint = "spawn fewer, shorten their lives, or make room";
    let finding = Finding::new(FindingKind::CapacityOverflow, emitter, source.capacity_span.clone(), message, hint);
    Some(finding.with_json_value("capacity", &capacity.to_string()).with_candidates(repair))
}

impl Counters {
    /// Estimates the counters of a full run from those of a run that spawned one particle in every `stride`.
    pub(super) fn scaled(&self, stride: u32) -> Self {
        Self { spawned: self.spawned * u64::from(stride), dropped: self.dropped * u64::from(stride), ..self.clone() }
    }
}
