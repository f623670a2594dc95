//! Plays an effect as its scene has it, and watches for particles that stray, break, overflow or never show.

use std::collections::{BTreeSet, HashSet};

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::{
    finding::{Finding, Kind, brief},
    rows::{Fault, first_fault},
    shape::moments::mean,
};
use crate::{
    cook::CookedEmitter,
    diagnostic::{Diagnostic, Outcome},
    runtime::{Counters, PlayerState, capacity_to_hold},
    session::{Specimen, Trial, capacity_that_holds},
    sim::Particles,
    source::{Action, Blend, Bounds, HostEvent, Input, Semantic, Shape, TimedInput},
};

/// An emitter with more particles alive than this is watched through a fair sample of them.
const MOST_ALIVE: f64 = 4096.0;
/// The same, where thinning a parent would also thin its children.
const MOST_ALIVE_WITH_EVENTS: f64 = 65_536.0;
const LONGEST_WATCH: f64 = 40.0;
/// More than this share of the visible particles must be outside at once.
const STRAYS: f64 = 0.01;

pub struct Watched {
    pub findings: Vec<Finding>,
    /// What stopped an emitter.
    pub errors: Vec<Diagnostic>,
    /// For each emitter, some particles of every age.
    pub lived: Vec<Particles>,
}

/// What has been seen of one emitter, over all its players.
#[derive(Clone, Default)]
struct Seen {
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
    fn look(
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
        self.outside = if share > self.outside.0 { (share, seconds) } else { self.outside };
        self.reach = finite.fold(self.reach, |reach, &place| {
            Some(reach.map_or([place; 2], |[min, max]| [min.min(place), max.max(place)]))
        });
    }

    fn out_of_bounds(&self, emitter: &CookedEmitter, counters: &Counters) -> Option<Finding> {
        let ([min, max], (share, seconds)) = (self.reach?, Some(self.outside).filter(|(share, _)| *share > STRAYS)?);
        // The fewer particles were seen, the further another seed's may go.
        let doubt = (3.0 / counters.spawned as f32).clamp(0.05, 0.5);
        let margin = (max - min).max_element().max(max.abs().max(min.abs()).max_element() * 0.2) * doubt;
        let corner = |corner: Vec3| corner.to_array().map(brief).join(", ");
        let message = format!(
            "{:.0}% of the particles are outside the bounds at {seconds:.2} s, so they vanish when the bounds leave the view.",
            share * 100.0
        );
        let line = format!(
            r#""bounds": {{ "kind": "aabb", "min": [{}], "max": [{}] }}"#,
            corner(min - margin),
            corner(max + margin)
        );
        Some(
            Finding::new(
                Kind::OutOfBounds,
                emitter,
                emitter.source.bounds_place.clone(),
                message,
                "these bounds hold them",
            )
            .replaced_by(line),
        )
    }

    /// `is_needed` is true for an emitter that may exist only to raise events, or wait for them.
    fn invisible(&self, emitter: &CookedEmitter, counters: &Counters, is_needed: bool) -> Option<Finding> {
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
fn overflow(
    player: &PlayerState,
    at: usize,
    counters: &Counters,
    step: u32,
    (lives, watched): ([f64; 2], f64),
) -> Option<Finding> {
    let (emitter, step) = (&player.effect.emitters[at], u64::from(step));
    let source = &emitter.source;
    let whole = Counters { spawned: counters.spawned * step, dropped: counters.dropped * step, ..counters.clone() };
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
        source.capacity_place.clone(),
        message,
        "spawn fewer, shorten their lives, or make room",
    );
    Some(finding.replaced_by(format!(r#""capacity": {holds}"#)))
}

/// `players` play one effect, and `born` is a sample of each of its emitters.
pub fn watch(specimen: &Specimen, players: &[usize], born: &[Particles]) -> Outcome<Watched> {
    let (original, hz) = (&specimen.runtime.players()[players[0]], specimen.runtime.rate().hz());
    let emitters = &original.effect.emitters;
    let lives: Vec<[f64; 2]> = born
        .iter()
        .map(|born| {
            let lives: Vec<_> = born
                .field("lifetime")
                .iter()
                .map(|life| f64::from(life.x).clamp(0.0, 1e6))
                .filter(|life| life.is_finite())
                .collect();
            [mean(lives.iter().copied()), lives.into_iter().fold(0.0, f64::max)]
        })
        .collect();
    let events = || original.effect.events();
    let each = emitters.iter().zip(&lives).map(|(emitter, [_, longest])| {
        let schedule = &emitter.source.schedule;
        // A loop shows its fullest moment once a particle from before it has had time to die.
        let period = schedule.loop_duration.filter(|period| period < longest).unwrap_or(0.0);
        schedule.last_burst().max(period)
            + schedule.loop_duration.map_or(0.0, |_| schedule.last_burst().min(*longest))
            + longest * 1.2
    });
    let after = |known: &[f64], at: usize| {
        emitters[at]
            .source
            .events
            .iter()
            .map(|event| lives[event.sub_emitter][1] + known[event.sub_emitter])
            .fold(0.0, f64::max)
    };
    let depth = events().map(|event| event.recursion_depth).max().unwrap_or(0);
    let chains = (0..depth)
        .fold(vec![0.0; emitters.len()], |known, _| (0..emitters.len()).map(|at| after(&known, at)).collect());
    let descendants = chains.into_iter().fold(0.0, f64::max);
    let seconds = (each.fold(0.0, f64::max) + descendants).min(LONGEST_WATCH);
    let most = if events().next().is_some() { MOST_ALIVE_WITH_EVENTS } else { MOST_ALIVE };
    let steps: Vec<_> = emitters
        .iter()
        .zip(&lives)
        .map(|(emitter, [_, longest])| {
            let alive = capacity_to_hold(&emitter.source.schedule, 1.0, longest.min(seconds) + 1.0 / hz)
                .min(emitter.source.capacity.into());
            Trial::fair_step(alive as f64 / most)
        })
        .collect();
    // A sample's count wavers, so it gets a little more than its share of the room.
    let mut show = specimen.part(players, |at, source| {
        source.capacity = if steps[at] == 1 { source.capacity } else { source.capacity / steps[at] * 103 / 100 + 2 };
    });
    let start = show.scene.players.iter().map(|player| player.start_tick).min().unwrap_or(0).min(36_000);
    // What only the host can start gets one event, unless the scene has its own.
    if !show.scene.inputs.iter().any(|timed| matches!(timed.input, Input::Player(_, Action::Event(_)))) {
        let waiting = emitters.iter().filter(|emitter| !emitter.raises_events());
        let raised = waiting.flat_map(|emitter| {
            emitter.source.events.iter().map(|event| {
                let (center, radius) = emitters[event.sub_emitter].source.bounds.sphere();
                let position = if center.length() < radius { Vec3::ZERO } else { center };
                HostEvent { channel: emitter.source.channels[event.channel].id.clone(), position, strength: 1.0 }
            })
        });
        let mut channels = HashSet::new();
        let once_each = raised.filter(|event| channels.insert(event.channel.clone()));
        show.scene.inputs.extend(once_each.map(|event| TimedInput {
            tick: start,
            input: Input::Player(None, Action::Event(event)),
            place: None,
        }));
        show.scene.inputs.sort_by_key(|timed| timed.tick);
    }
    let mut trial = specimen.trial(show, players)?;

    let last = ((seconds * hz) as u32 + 2).min(2400);
    let bursts = emitters
        .iter()
        .flat_map(|emitter| &emitter.source.schedule.bursts)
        .take(16)
        .map(|burst| (burst.time * hz) as u32 + 2);
    let spread = std::iter::successors(Some(1), |tick| {
        (*tick < last).then(|| (tick + 1 + (tick * 3 / 4).min(last / 12)).min(last))
    });
    let looks: BTreeSet<_> = spread.chain(bursts.filter(|tick| *tick < last)).map(|tick| tick + start).collect();
    let mut seen = vec![Seen::default(); emitters.len()];
    let mut lived: Vec<_> = born.iter().map(|born| born.only(&[])).collect();
    for tick in looks {
        trial.play_to(tick, |intent| steps[intent.emitter])?;
        for particles in trial.particles(|_, _| true)? {
            lived[particles.emitter].add_some(&particles, 256);
            let player = &trial.runtime().players()[particles.player];
            seen[particles.emitter].look(
                &emitters[particles.emitter],
                player,
                &particles,
                (tick, f64::from(tick) / hz),
            );
        }
    }

    let (mut found, mut errors) = (Vec::new(), Vec::new());
    for (at, (emitter, seen)) in emitters.iter().zip(&seen).enumerate() {
        let counted = || trial.counters().iter().map(|counters| &counters[at]);
        let busiest = counted().max_by_key(|counters| (counters.dropped, counters.spawned)).expect("there is a player");
        errors.extend(busiest.loop_mark.map(|mark| emitter.program.loop_fault(mark)));
        let at_birth = first_fault(&born[at], 0).map(|fault| non_finite(emitter, &fault, "vfx_spawn"));
        let exact = |fault: &Fault| Fault {
            tick: counted().filter_map(|own| own.first_fault).min().map_or(fault.tick, |tick| tick + 1),
            ..fault.clone()
        };
        let passing = busiest.first_fault.map(|tick| Fault::passing(tick + 1));
        found.extend(
            at_birth.or_else(|| Some(non_finite(emitter, &seen.fault.as_ref().map(exact).or(passing)?, "vfx_update"))),
        );
        found.extend(overflow(original, at, busiest, steps[at], (lives[at], seconds)));
        found.extend(seen.out_of_bounds(emitter, busiest));
        let is_child = original.effect.is_sub_emitter(at);
        found.extend(seen.invisible(emitter, busiest, is_child).filter(|_| busiest.loop_mark.is_none()));
    }
    Ok(Watched { findings: found, errors, lived })
}
