//! Speeds up seeks by running several ticks of a segment in one dispatch, which is called a *leap*.
//!
//! Particles do not interact, so a thread can take its particle through many ticks without touching memory. A leap runs
//! the same pipeline as a single tick, and leaves the same particles and counters. Only a full pool ties one particle's
//! birth to the deaths of others. So a leap needs room for all its births beside the particles that it starts with. The
//! GPU reports a leap that lacked that room, and the seek must then go back to [`Simulation::failed_leap`].

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use super::{layout::SegmentState, pool::Pool, simulation::Simulation};
use crate::engine::runtime::Intent;

/// The most ticks that one leap covers. `job.wgsl` has the same number.
pub(super) const MAX_LEAP_TICKS: usize = 32;
/// The births of one leap may take up the capacity divided by this.
const CAPACITY_DIVISOR: u32 = 8;

/// How a simulation may run consecutive ticks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stepping {
    TickByTick,
    /// Leaps where it can. The result holds only if counters that are read afterwards show no failed leap.
    Leaping,
}

/// An intent, and the intents of the same segment in following steps that its dispatch runs too.
pub(super) struct Leap<'a> {
    pub first: &'a Intent,
    pub later_ticks: Vec<LaterTick<'a>>,
}

/// A tick of a leap other than its first.
#[derive(Clone, Copy)]
pub(super) struct LaterTick<'a> {
    pub intent: &'a Intent,
    /// The index of the step that the intent belongs to.
    pub step: usize,
}

/// A leap that may yet be extended.
struct OpenLeap {
    step: usize,
    /// The leap's position among those of its step.
    index: usize,
    births: u32,
}

impl Pool {
    /// The most particles that one leap may spawn in a segment.
    fn max_leap_births(&self) -> u32 {
        self.emitter().source.capacity / CAPACITY_DIVISOR
    }

    /// Stops leaping for good if the counters show that one of the pool's segments has been nearly full, or has
    /// failed a leap.
    pub(super) fn note_room_for_leaps(&mut self, states: &[SegmentState]) {
        let max_alive = self.emitter().source.capacity - self.max_leap_births();
        self.avoids_leaps |= states.iter().any(|state| state.first_failed_leap != 0 || state.peak_alive > max_alive);
    }
}

impl Simulation {
    /// Returns the first tick of the earliest leap that has failed, as of the newest counters. Every state after that
    /// tick is wrong.
    pub fn failed_leap(&self) -> Option<u32> {
        self.failed_leap
    }

    /// Spares each pool the leaps that would probably fail, judging by the same pool of an earlier revision.
    pub fn avoid_leaps_like(&mut self, earlier: &Self) {
        for (pool, earlier) in self.pools.iter_mut().zip(&earlier.pools) {
            let (source, earlier_source) = (&pool.emitter().source, &earlier.emitter().source);
            pool.avoids_leaps =
                earlier.avoids_leaps && source.id == earlier_source.id && source.capacity <= earlier_source.capacity;
        }
    }

    /// Returns for each step the leaps that begin in it. An intent that runs by itself is a leap without later ticks.
    pub(super) fn plan_leaps<'a>(&self, steps: &[&'a [Intent]]) -> Vec<Vec<Leap<'a>>> {
        let mut leaps: Vec<Vec<Leap<'a>>> = steps.iter().map(|_| Vec::new()).collect();
        let mut open_leaps = HashMap::<_, OpenLeap>::new();
        for (step, &intents) in steps.iter().enumerate() {
            for intent in intents {
                let segment = self.locate(intent.player, intent.emitter);
                let pool = &self.pools[segment.0];
                if self.stepping == Stepping::Leaping && pool.kernel.features.can_leap && !pool.avoids_leaps {
                    // A leap can begin with a reset, but cannot contain one. A script needs a tick of its own.
                    let births = if intent.script.is_some() { u32::MAX } else { intent.births.count };
                    if let Some(open) = open_leaps.get_mut(&segment).filter(|_| !intent.commit.reset) {
                        let later_ticks = &mut leaps[open.step][open.index].later_ticks;
                        open.births = open.births.saturating_add(births);
                        if open.births <= pool.max_leap_births() && later_ticks.len() + 1 < MAX_LEAP_TICKS {
                            later_ticks.push(LaterTick { intent, step });
                            continue;
                        }
                    }
                    open_leaps.insert(segment, OpenLeap { step, index: leaps[step].len(), births });
                }
                leaps[step].push(Leap { first: intent, later_ticks: Vec::new() });
            }
        }
        // Each segment ends with a single tick. That removes the particles that died during the leap before it, and
        // finds the age of the oldest survivor.
        for open in open_leaps.into_values() {
            if let Some(LaterTick { intent, step }) = leaps[open.step][open.index].later_ticks.pop() {
                leaps[step].push(Leap { first: intent, later_ticks: Vec::new() });
            }
        }
        leaps
    }
}
