//! Accumulates observations of one emitter during a play-through, and turns them into findings about particles that
//! leave the bounds, become non-finite, overflow the capacity or are never visible.

use glam::{Vec3, Vec4Swizzles};

use super::{
    blank::blanks,
    finding::{Finding, FindingKind, format_number},
    non_finite::{NonFiniteValue, first_non_finite},
    sampling_plan::SamplingPlan,
    shape::statistics::mean,
};
use crate::{
    effect::{cook::CookedEmitter, diagnostic::Span, source::Bounds, source::limits},
    engine::{
        runtime::{Counters, PlayerState, required_capacity},
        sim::Particles,
    },
    session::suggested_capacity,
};

/// The fraction of the visible particles that may be outside the bounds at once without a finding.
const MAX_OUTSIDE_FRACTION: f64 = 0.01;

/// The observations of one emitter, accumulated over all of its players.
#[derive(Clone, Default)]
pub struct EmitterStats {
    was_visible: bool,
    /// The minimum and maximum corners of the box around all visible particles, in the space of the bounds.
    extent: Option<[Vec3; 2]>,
    /// The largest fraction of the visible particles that was outside the bounds at once.
    peak_outside_fraction: f64,
    /// The time at which that fraction was observed.
    peak_outside_seconds: f64,
    /// The first non-finite value that was observed.
    fault: Option<NonFiniteValue>,
}

/// Returns, for each particle, whether any enabled renderer draws something for it.
fn visibility_mask(emitter: &CookedEmitter, particles: &Particles) -> Vec<bool> {
    let mut is_visible = vec![false; particles.len()];
    for (index, _) in emitter.source.renderers.iter().enumerate().filter(|(_, renderer)| renderer.enabled) {
        for (is_visible, blank) in is_visible.iter_mut().zip(blanks(emitter, index, particles)) {
            *is_visible |= blank.is_none();
        }
    }
    is_visible
}

impl EmitterStats {
    /// Adds the emitter's live particles in one player, as they are at `tick`, to the statistics.
    pub fn observe(
        &mut self,
        emitter: &CookedEmitter,
        player: &PlayerState,
        particles: &Particles,
        tick: u32,
        seconds: f64,
    ) {
        self.fault = self.fault.take().or_else(|| first_non_finite(particles, tick));
        let bounds_from_emitter = emitter.bounds_transform(&player.transform).affine().inverse()
            * emitter.world_from_emitter(&player.transform);
        let visible_positions = particles
            .field("position")
            .into_iter()
            .zip(visibility_mask(emitter, particles))
            .filter(|(_, is_visible)| *is_visible);
        let positions: Vec<_> =
            visible_positions.map(|(position, _)| bounds_from_emitter.transform_point3(position.xyz())).collect();
        self.was_visible |= !positions.is_empty();
        let bounds = emitter.source.bounds;
        let tolerance = bounds.sphere().1 * 0.01;
        let is_outside = |position: &Vec3| match bounds {
            Bounds::Aabb { min, max } => position.distance(position.max(min.min(max)).min(max.max(min))) > tolerance,
            Bounds::Sphere { center, radius } => position.distance(center) > radius + tolerance,
        };
        let finite = positions.iter().filter(|position| position.is_finite());
        let fraction = mean(finite.clone().map(|position| f64::from(u8::from(is_outside(position)))));
        if fraction > self.peak_outside_fraction {
            self.peak_outside_fraction = fraction;
            self.peak_outside_seconds = seconds;
        }
        self.extent = finite.fold(self.extent, |extent, &position| {
            Some(extent.map_or([position; 2], |[min, max]| [min.min(position), max.max(position)]))
        });
    }

    /// Returns the corners of a box that holds the visible particles with a safety margin.
    pub fn fitted_bounds(&self, counters: &Counters) -> Option<[Vec3; 2]> {
        let [min, max] = self.extent?;
        // The smaller the sample, the further the particles of another seed may go beyond it.
        let relative_margin = (3.0 / counters.spawned as f32).clamp(0.05, 0.5);
        let margin = (max - min).max_element().max(max.abs().max(min.abs()).max_element() * 0.2) * relative_margin;
        Some([min - margin.max(0.01), max + margin.max(0.01)])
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

    /// Reports visible particles outside the emitter's bounds, and offers bounds that hold them.
    pub fn out_of_bounds_finding(&self, emitter: &CookedEmitter, counters: &Counters) -> Option<Finding> {
        let [min, max] = self.fitted_bounds(counters)?;
        let fraction = self.peak_outside_fraction;
        let seconds = self.peak_outside_seconds;
        if fraction <= MAX_OUTSIDE_FRACTION {
            return None;
        }
        let corner = |corner: Vec3| corner.to_array().map(format_number).join(", ");
        let message = format!(
            "{:.0}% of the particles are outside the bounds at {seconds:.2} s, so they vanish when the bounds leave the view.",
            fraction * 100.0
        );
        let line = format!(r#""bounds": {{ "kind": "aabb", "min": [{}], "max": [{}] }}"#, corner(min), corner(max));
        Some(
            Finding::new(
                FindingKind::OutOfBounds,
                emitter,
                span_with_key(&emitter.source.bounds_span, "bounds"),
                message,
                "these bounds hold them",
            )
            .with_replacement(line),
        )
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
            _ if self.was_visible || !source.events.is_empty() => return None,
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
    let finding = Finding::new(
        FindingKind::CapacityOverflow,
        emitter,
        span_with_key(&source.capacity_span, "capacity"),
        message,
        "spawn fewer, shorten their lives, or make room",
    );
    Some(finding.with_replacement(format!(r#""capacity": {}"#, needed_capacity.min(limits::CAPACITY.max as u64))))
}

/// Extends the span of a JSON value to include its key, because a repair replaces both.
fn span_with_key(value: &Span, key: &str) -> Span {
    let before = value.file.text[..value.range.start].trim_end_matches(|c: char| c == ':' || c.is_whitespace());
    let start = before.strip_suffix(&format!("\"{key}\"")).map_or(value.range.start, str::len);
    value.file.span(start..value.range.end)
}

impl Counters {
    /// Estimates the counters of a full run from those of a run that spawned one particle in every `stride`.
    pub(super) fn scaled(&self, stride: u32) -> Self {
        Self { spawned: self.spawned * u64::from(stride), dropped: self.dropped * u64::from(stride), ..self.clone() }
    }
}
