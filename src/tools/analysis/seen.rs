//! What watching one emitter has shown: particles that stray, break, overflow or never show.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::{
    finding::{Finding, Kind, brief},
    rows::{Fault, first_fault},
    shape::moments::mean,
};
use crate::{
    cook::CookedEmitter,
    diagnostic::Place,
    runtime::{Counters, PlayerState, capacity_to_hold},
    session::capacity_that_holds,
    sim::Particles,
    source::limits,
    source::{Blend, Bounds, Semantic, Shape},
};

/// More than this share of the visible particles must be outside at once.
const STRAYS: f64 = 0.01;

/// What has been seen of one emitter, over all its players.
#[derive(Clone, Default)]
pub struct Seen {
    has_shown: bool,
    /// The corners of all visible particles, in the space of the bounds.
    reach: Option<[Vec3; 2]>,
    /// The largest share that was outside, and when.
    outside: (f64, f64),
    fault: Option<Fault>,
}

/// For each particle, whether any renderer shows it.
fn visible(emitter: &CookedEmitter, particles: &Particles) -> Vec<bool> {
    let mut shown = vec![false; particles.len()];
    for (renderer, look) in emitter.source.renderers.iter().zip(&emitter.looks).filter(|(renderer, _)| renderer.enabled)
    {
        let values = |semantic| {
            particles.values(&look.attribute(semantic, renderer, &emitter.program.record)).collect::<Vec<_>>()
        };
        let (size, sides) = match renderer.shape {
            Shape::Billboard { .. } => (Semantic::Size, 2),
            Shape::Mesh { .. } => (Semantic::Scale, 3),
            _ => (Semantic::Width, 1),
        };
        let is_blank = |color: Vec4| match look.blend {
            _ if look.hook.is_some() => false,
            Blend::OpaqueCutout => look.cuts_out() && color.w < 0.5,
            Blend::Additive => ((color.xyz() + look.material.emissive) * color.w).max_element() < 1e-6,
            Blend::Alpha => color.w < 1e-4,
        };
        let colors = values(Semantic::Color).into_iter().map(|color| color * look.material.tint);
        for (((shown, size), color), switch) in
            shown.iter_mut().zip(values(size)).zip(colors).zip(values(Semantic::Visibility))
        {
            let is_flat = size.to_array()[..sides].iter().any(|side| side.abs() < 1e-6);
            *shown |= !(is_flat || is_blank(color) || switch.x == 0.0);
        }
    }
    shown
}

impl Seen {
    pub fn look(
        &mut self,
        emitter: &CookedEmitter,
        player: &PlayerState,
        particles: &Particles,
        (tick, seconds): (u32, f64),
    ) {
        self.fault = self.fault.take().or_else(|| first_fault(particles, tick));
        let matrix = emitter.bounds_transform(&player.transform).affine().inverse()
            * emitter.world_from_emitter(&player.transform);
        let shown =
            particles.field("position").into_iter().zip(visible(emitter, particles)).filter(|(_, shows)| *shows);
        let places: Vec<_> = shown.map(|(place, _)| matrix.transform_point3(place.xyz())).collect();
        self.has_shown |= !places.is_empty();
        let (bounds, slack) = (emitter.source.bounds, emitter.source.bounds.sphere().1 * 0.01);
        let is_outside = |place: &Vec3| match bounds {
            Bounds::Aabb { min, max } => place.distance(place.max(min.min(max)).min(max.max(min))) > slack,
            Bounds::Sphere { center, radius } => place.distance(center) > radius + slack,
        };
        let finite = places.iter().filter(|place| place.is_finite());
        let share = mean(finite.clone().map(|place| f64::from(u8::from(is_outside(place)))));
        if share > self.outside.0 {
            self.outside = (share, seconds);
        }
        self.reach = finite.fold(self.reach, |reach, &place| {
            Some(reach.map_or([place; 2], |[min, max]| [min.min(place), max.max(place)]))
        });
    }

    /// The corners of a box that holds the visible particles, with room to spare.
    pub fn bounds(&self, counters: &Counters) -> Option<[Vec3; 2]> {
        let [min, max] = self.reach?;
        // The fewer particles were seen, the further another seed's may go.
        let doubt = (3.0 / counters.spawned as f32).clamp(0.05, 0.5);
        let margin = (max - min).max_element().max(max.abs().max(min.abs()).max_element() * 0.2) * doubt;
        Some([min - margin.max(0.01), max + margin.max(0.01)])
    }

    /// `born` is a sample of the emitter's births, and `counted` its counters in each player.
    pub fn non_finite(&self, emitter: &CookedEmitter, born: &Particles, counted: &[&Counters]) -> Option<Finding> {
        if let Some(fault) = first_fault(born, 0) {
            return Some(non_finite(emitter, &fault, "vfx_spawn"));
        }
        let first = counted.iter().filter_map(|own| own.first_fault).min().map(|tick| tick + 1);
        let caught = self.fault.clone().map(|fault| Fault { tick: first.unwrap_or(fault.tick), ..fault });
        Some(non_finite(emitter, &caught.or(first.map(Fault::passing))?, "vfx_update"))
    }

    pub fn out_of_bounds(&self, emitter: &CookedEmitter, counters: &Counters) -> Option<Finding> {
        let ([min, max], (share, seconds)) = (self.bounds(counters)?, self.outside);
        if share <= STRAYS {
            return None;
        }
        let corner = |corner: Vec3| corner.to_array().map(brief).join(", ");
        let message = format!(
            "{:.0}% of the particles are outside the bounds at {seconds:.2} s, so they vanish when the bounds leave the view.",
            share * 100.0
        );
        let line = format!(r#""bounds": {{ "kind": "aabb", "min": [{}], "max": [{}] }}"#, corner(min), corner(max));
        Some(
            Finding::new(
                Kind::OutOfBounds,
                emitter,
                with_key(&emitter.source.bounds_place, "bounds"),
                message,
                "these bounds hold them",
            )
            .replaced_by(line),
        )
    }

    /// `is_needed` is true for an emitter that may exist only to raise events, or wait for them.
    pub fn invisible(&self, emitter: &CookedEmitter, counters: &Counters, is_needed: bool) -> Option<Finding> {
        let (source, is_due) = (
            &emitter.source,
            emitter.source.schedule.rate > 0.0 || emitter.source.schedule.bursts.iter().any(|burst| burst.count > 0),
        );
        let at = |fields: &[&str]| {
            let places = ["vfx_update", "vfx_spawn"]
                .into_iter()
                .flat_map(|hook| fields.iter().flat_map(move |field| emitter.program.assignments(hook, field)));
            places.into_iter().next().unwrap_or_else(|| source.module.place.clone())
        };
        let (place, message, hint) = match counters {
            _ if self.has_shown || !source.events.is_empty() => return None,
            Counters { spawned: 0, .. } if is_needed || is_due => return None,
            Counters { spawned: 0, .. } => {
                (source.capacity_place.clone(), "It never spawns a particle.", "give its `schedule` a rate or a burst")
            }
            Counters { peak_alive: 0, .. } => (
                at(&["lifetime", "alive"]),
                "Every particle dies in the tick of its birth.",
                "give it a `lifetime` of several ticks, in seconds, and leave `alive` at 1",
            ),
            _ if source.renderers.iter().all(|renderer| !renderer.enabled) => {
                (source.module.place.clone(), "None of its renderers is enabled.", "enable one")
            }
            _ => (
                at(&["color", "sprite_size", "mesh_scale"]),
                "No particle ever shows: each has no size, no alpha, or adds no light.",
                "give it a size and a colour whose alpha is above 0",
            ),
        };
        Some(Finding::new(Kind::Invisible, emitter, place, message.to_owned(), hint))
    }
}

fn non_finite(emitter: &CookedEmitter, fault: &Fault, hook: &str) -> Finding {
    let place = emitter.program.assignments(hook, fault.field.trim_start_matches("custom.")).into_iter().next();
    let hint = "look for `normalize` of a zero vector, a division by 0, or `sqrt`, `log` or `pow` of a negative number, and guard it with `max`";
    let message = format!("{fault}. Such a particle is not drawn.");
    Finding::new(Kind::NonFinite, emitter, place.unwrap_or_else(|| emitter.program.hook_place(hook)), message, hint)
}

/// `counters` are of a run with one particle in `step`. `lives` are the mean and the longest lifetime at birth.
pub fn overflow(
    player: &PlayerState,
    at: usize,
    counters: &Counters,
    step: u32,
    (lives, watched): ([f64; 2], f64),
) -> Option<Finding> {
    let (emitter, whole) = (&player.effect.emitters[at], counters.scaled(step));
    let source = &emitter.source;
    // Particles that outlive the watch go on piling up after it.
    let outlives = lives[0] > watched && counters.alive > 0 && u64::from(counters.alive) == counters.spawned;
    let (message, holds) = if counters.dropped > 0 && !outlives {
        let share = whole.dropped as f64 / (whole.spawned + whole.dropped) as f64;
        (
            format!(
                "{:.0}% of its spawns are dropped, because its capacity of {} is full.",
                (share * 100.0).max(1.0),
                source.capacity
            ),
            capacity_that_holds(player, at, &whole),
        )
    } else if outlives
        && (counters.dropped > 0 || capacity_to_hold(&source.schedule, 1.0, lives[0]) > source.capacity.into())
    {
        let holds = capacity_to_hold(&source.schedule, 1.0, lives[1] * 1.01).max(whole.spawned + whole.dropped);
        (
            format!(
                "Its particles live {:.0} s, so they fill its capacity of {} and later spawns are dropped.",
                lives[0], source.capacity
            ),
            holds,
        )
    } else {
        return None;
    };
    let finding = Finding::new(
        Kind::CapacityOverflow,
        emitter,
        with_key(&source.capacity_place, "capacity"),
        message,
        "spawn fewer, shorten their lives, or make room",
    );
    Some(finding.replaced_by(format!(r#""capacity": {}"#, holds.min(limits::CAPACITY.most as u64))))
}

/// The place of a JSON value together with its key, which is what a repair replaces.
fn with_key(value: &Place, key: &str) -> Place {
    let before = value.file.text[..value.range.start].trim_end_matches(|c: char| c == ':' || c.is_whitespace());
    let start = before.strip_suffix(&format!("\"{key}\"")).map_or(value.range.start, str::len);
    value.file.place(start..value.range.end)
}

impl Counters {
    /// What they would be if every particle had been spawned, and not one in `step`.
    pub(super) fn scaled(&self, step: u32) -> Self {
        Self { spawned: self.spawned * u64::from(step), dropped: self.dropped * u64::from(step), ..self.clone() }
    }
}
