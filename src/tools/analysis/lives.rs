//! Plays an effect as its scene has it, for as long as its particles take to show what they do.

use std::collections::{BTreeSet, HashMap, HashSet};

use glam::Vec3;

use super::{
    finding::Finding,
    seen::{Seen, overflow},
    shape::moments::mean,
};
use crate::{
    cook::CookedEffect,
    diagnostic::{Diagnostic, Outcome},
    project::Show,
    runtime::{Counters, PlayerState, capacity_to_hold},
    session::{Specimen, Trial, capacity_that_holds},
    sim::Particles,
    source::{Action, HostEvent, Input, Motion, TimedInput},
};

/// An emitter with more particles alive than this is watched through a fair sample of them.
const MOST_ALIVE: f64 = 4096.0;
/// The same, where thinning a parent would also thin its children.
const MOST_ALIVE_WITH_EVENTS: f64 = 65_536.0;
/// The most particles times ticks that are played to settle whether an emitter just overflows.
const MOST_EXACT_WORK: u64 = 1 << 28;
const LONGEST_WATCH: f64 = 40.0;

pub struct Watched {
    pub findings: Vec<Finding>,
    /// What stopped an emitter.
    pub errors: Vec<Diagnostic>,
    /// For each emitter, some particles of every age.
    pub lived: Vec<Particles>,
    pub fits: Vec<Fit>,
}

/// What one emitter needs, with some room to spare. Either is `None` if nothing was seen of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The lowest and the highest corner.
    pub bounds: Option<[Vec3; 2]>,
    pub capacity: Option<u64>,
}

/// How one emitter is watched.
struct Stint {
    /// The mean and the longest lifetime at birth.
    lives: [f64; 2],
    seconds: f64,
    ticks: u32,
    /// One particle in so many is spawned.
    step: u32,
}

fn lifetimes(born: &Particles) -> [f64; 2] {
    let lives = born.field("lifetime").into_iter().map(|life| f64::from(life.x).clamp(0.0, 1e6));
    let lives: Vec<_> = lives.filter(|life| life.is_finite()).collect();
    [mean(lives.iter().copied()), lives.into_iter().fold(0.0, f64::max)]
}

/// The seconds for which the children of a particle, and theirs, can outlive it.
fn descendants_life(effect: &CookedEffect, lives: &[[f64; 2]]) -> f64 {
    let one_more = |known: Vec<f64>, _| {
        let each = effect.emitters.iter().map(|emitter| {
            let children = emitter.source.events.iter().map(|event| event.sub_emitter);
            children.map(|child| lives[child][1] + known[child]).fold(0.0, f64::max)
        });
        each.collect()
    };
    let depth = effect.events().map(|event| event.recursion_depth).max().unwrap_or(0);
    (0..depth).fold(vec![0.0; lives.len()], one_more).into_iter().fold(0.0, f64::max)
}

/// `motion` is the seconds that the players' motion takes to repeat.
fn stints(effect: &CookedEffect, born: &[Particles], motion: f64, hz: f64) -> Vec<Stint> {
    let lives: Vec<_> = born.iter().map(lifetimes).collect();
    let own = effect.emitters.iter().zip(&lives).map(|(emitter, [_, longest])| {
        let schedule = &emitter.source.schedule;
        // A loop shows its fullest moment once a particle from before it has had time to die.
        let period = schedule.loop_duration.filter(|period| period < longest).unwrap_or(0.0);
        let second_round = schedule.loop_duration.map_or(0.0, |_| schedule.last_burst().min(*longest));
        schedule.last_burst().max(period).max(motion) + second_round + longest * 1.2
    });
    // Events tie emitters together, so then all are watched for as long as any.
    let together = effect.events().next().map(|_| own.clone().fold(0.0, f64::max) + descendants_life(effect, &lives));
    let most = if together.is_some() { MOST_ALIVE_WITH_EVENTS } else { MOST_ALIVE };
    let each = effect.emitters.iter().zip(&lives).zip(own).map(|((emitter, &lives), own)| {
        let seconds = together.unwrap_or(own).min(LONGEST_WATCH);
        let alive = capacity_to_hold(&emitter.source.schedule, 1.0, lives[1].min(seconds) + 1.0 / hz);
        let step = Trial::fair_step(alive.min(emitter.source.capacity.into()) as f64 / most);
        Stint { lives, seconds, ticks: ((seconds * hz) as u32 + 2).min(2400), step }
    });
    each.collect()
}

/// What only the host can start gets one event at `tick`, unless the scene has its own.
fn add_host_events(show: &mut Show, effect: &CookedEffect, tick: u32) {
    let scene = &mut show.scene;
    if scene.inputs.iter().any(|timed| matches!(timed.input, Input::Player(_, Action::Event(_))))
        || scene.players.iter().any(|player| player.motion.as_ref().is_some_and(|motion| motion.channel().is_some()))
    {
        return;
    }
    let waiting = effect.emitters.iter().filter(|emitter| !emitter.raises_events());
    let raised = waiting.flat_map(|emitter| {
        emitter.source.events.iter().map(|event| {
            let (center, radius) = effect.emitters[event.sub_emitter].source.bounds.sphere();
            let position = if center.length() < radius { Vec3::ZERO } else { center };
            HostEvent { channel: emitter.source.channels[event.channel].id.clone(), position, strength: 1.0 }
        })
    });
    let mut channels = HashSet::new();
    let once_each = raised.filter(|event| channels.insert(event.channel.clone()));
    let inputs = once_each.map(|event| Input::Player(None, Action::Event(event)));
    scene.inputs.extend(inputs.map(|input| TimedInput { tick, input, place: None }));
    scene.inputs.sort_by_key(|timed| timed.tick);
}

/// The ticks at which the particles are looked at: often at first, and after each burst.
fn looks(effect: &CookedEffect, stints: &[Stint], hz: f64) -> BTreeSet<u32> {
    let last = stints.iter().map(|stint| stint.ticks).max().unwrap_or(1);
    let bursts = effect.emitters.iter().flat_map(|emitter| &emitter.source.schedule.bursts).take(16);
    let bursts = bursts.map(|burst| (burst.time * hz) as u32 + 2).filter(|tick| *tick < last);
    // Each emitter is looked at a dozen times or more.
    let next = |tick: &u32| {
        let soonest = stints.iter().map(|stint| stint.ticks).filter(|end| end > tick).min()?;
        Some((tick + 1 + (tick * 3 / 4).min(soonest / 12)).min(soonest))
    };
    std::iter::successors(Some(1), next).chain(bursts).collect()
}

fn capacity_needed(player: &PlayerState, at: usize, counters: &Counters, stint: &Stint) -> Option<u64> {
    let whole = counters.scaled(stint.step);
    let scheduled = capacity_to_hold(&player.effect.emitters[at].source.schedule, 1.0, stint.lives[1] + player.delta);
    match (counters.dropped > 0, player.effect.is_sub_emitter(at)) {
        _ if counters.spawned == 0 => None,
        (true, _) => Some(capacity_that_holds(player, at, &whole)),
        // Another seed may bring more events at once.
        (_, true) => Some((u64::from(counters.peak_alive) * u64::from(stint.step) * 3).div_ceil(2).max(scheduled)),
        _ => Some(scheduled),
    }
}

/// The counters of the player in which an emitter has dropped the most.
fn busiest(trial: &Trial, emitter: usize) -> &Counters {
    let counted = trial.counters().iter().map(|counters| &counters[emitter]);
    counted.max_by_key(|own| (own.dropped, own.spawned)).expect("there is a player")
}

/// A sample cannot tell whether an emitter that is nearly full overflows. If there are such emitters,
/// this plays all of their particles, and gives their counters by their index.
fn recount_nearly_full(
    specimen: &Specimen,
    players: &[usize],
    stints: &[Stint],
    sampled: &Trial,
    start: u32,
) -> Outcome<HashMap<usize, Counters>> {
    let effect = &*specimen.runtime.players()[players[0]].effect;
    let peak = |at: usize| u64::from(busiest(sampled, at).peak_alive) * u64::from(stints[at].step);
    let is_doubtful = |&at: &usize| {
        let is_nearly_full = peak(at) * 100 >= u64::from(effect.emitters[at].source.capacity) * 97;
        stints[at].step > 1 && busiest(sampled, at).dropped == 0 && is_nearly_full
    };
    let doubtful: Vec<_> = (0..stints.len()).filter(is_doubtful).collect();
    // Children need their parents.
    let plays = |at: &usize| effect.events().next().is_some() || doubtful.contains(at);
    let ticks = doubtful.iter().map(|at| stints[*at].ticks).max().unwrap_or(0);
    let work = (0..stints.len()).filter(plays).map(peak).sum::<u64>() * u64::from(ticks) * players.len() as u64;
    if doubtful.is_empty() || work > MOST_EXACT_WORK {
        return Ok(HashMap::new());
    }
    let mut show = specimen.part(players, |_, _| {});
    add_host_events(&mut show, effect, start);
    let mut trial = specimen.trial(show, players)?;
    trial.play_to(start + ticks, |intent| plays(&intent.emitter).then_some(1))?;
    // Reading waits for the counters.
    trial.particles(|_, _| false)?;
    Ok(doubtful.iter().map(|&at| (at, busiest(&trial, at).clone())).collect())
}

/// `players` play one effect, and `born` is a sample of each of its emitters.
pub fn watch(specimen: &Specimen, players: &[usize], born: &[Particles]) -> Outcome<Watched> {
    let (original, hz) = (&specimen.runtime.players()[players[0]], specimen.runtime.rate().hz());
    let (effect, cast) = (&*original.effect, players.iter().map(|at| &specimen.runtime.show().scene.players[*at]));
    let motion = cast.clone().filter_map(|player| player.motion.as_ref().map(Motion::seconds)).fold(0.0, f64::max);
    let start = cast.map(|player| player.start_tick).min().unwrap_or(0).min(36_000);
    let stints = stints(effect, born, motion, hz);
    // A sample's count wavers, so it gets a little more than its share of the room.
    let mut show = specimen.part(players, |at, source| {
        let step = stints[at].step;
        source.capacity = if step == 1 { source.capacity } else { source.capacity / step * 103 / 100 + 2 };
    });
    add_host_events(&mut show, effect, start);

    let mut trial = specimen.trial(show, players)?;
    let mut seen = vec![Seen::default(); stints.len()];
    let mut lived: Vec<_> = born.iter().map(|born| born.only(&[])).collect();
    for look in looks(effect, &stints, hz) {
        let (tick, is_watched) = (start + look, |emitter: usize| look <= stints[emitter].ticks);
        trial.play_to(tick, |intent| is_watched(intent.emitter).then_some(stints[intent.emitter].step))?;
        for particles in trial.particles(|_, emitter| is_watched(emitter))? {
            let (at, player) = (particles.emitter, &trial.runtime().players()[particles.player]);
            lived[at].add_some(&particles, 256);
            seen[at].look(&effect.emitters[at], player, &particles, (tick, f64::from(tick) / hz));
        }
    }

    let recounted = recount_nearly_full(specimen, players, &stints, &trial, start)?;
    let mut watched = Watched { findings: Vec::new(), errors: Vec::new(), lived, fits: Vec::new() };
    for (at, ((emitter, seen), stint)) in effect.emitters.iter().zip(&seen).zip(&stints).enumerate() {
        let counted: Vec<_> = trial.counters().iter().map(|counters| &counters[at]).collect();
        let busiest = busiest(&trial, at);
        let (surest, step) = recounted.get(&at).map_or((busiest, stint.step), |exact| (exact, 1));
        let found = [
            seen.non_finite(emitter, &born[at], &counted),
            overflow(original, at, surest, step, (stint.lives, stint.seconds)),
            seen.out_of_bounds(emitter, busiest),
            seen.invisible(emitter, busiest, effect.is_sub_emitter(at)).filter(|_| busiest.loop_mark.is_none()),
        ];
        watched.findings.extend(found.into_iter().flatten());
        watched.errors.extend(busiest.loop_mark.map(|mark| emitter.program.loop_fault(mark)));
        let capacity = capacity_needed(original, at, busiest, stint);
        watched.fits.push(Fit { bounds: seen.bounds(busiest), capacity });
    }
    Ok(watched)
}
