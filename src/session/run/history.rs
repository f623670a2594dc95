//! What the timeline draws of the past: live counts, overflows and bursts, for each emitter of each effect.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::engine::{runtime::TickPlan, sim::Simulation};

/// When there are more samples than this, every other one is dropped, except near the newest.
const MAX_SAMPLES: usize = 4096;

/// One emitter's counters, summed over its players.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Level {
    pub alive: u64,
    /// The spawns and events that were dropped since the players' last resets.
    pub dropped: u64,
}

/// A track is an emitter of an effect; tracks are numbered through all effects in order.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// For each tick on which counters were read, one level for each track.
    pub levels: BTreeMap<u32, Arc<[Level]>>,
    /// The tick and the track of each burst.
    pub bursts: BTreeSet<(u32, usize)>,
}

impl History {
    pub(super) fn note_counters(&mut self, simulation: &Simulation) {
        let mut levels = vec![Level::default(); simulation.pools.len()];
        for (player, counters) in simulation.counters().iter().enumerate() {
            for (emitter, counters) in counters.iter().enumerate() {
                let level = &mut levels[simulation.locate(player, emitter).0];
                level.alive += u64::from(counters.alive);
                level.dropped += counters.dropped + counters.dropped_events();
            }
        }
        let tick = simulation.counters_tick();
        self.levels.insert(tick, levels.into());
        if self.levels.len() > MAX_SAMPLES {
            let mut keeps = false;
            self.levels.retain(|sampled, _| {
                keeps = !keeps;
                keeps || sampled.abs_diff(tick) < MAX_SAMPLES as u32 / 4
            });
        }
    }

    pub(super) fn note_bursts(&mut self, plan: &TickPlan, simulation: &Simulation) {
        for intent in plan
            .intents
            .iter()
            .filter(|intent| intent.steps_ahead == 0 && intent.births.count > intent.births.from_rate)
        {
            self.bursts.insert((intent.commit.tick, simulation.locate(intent.player, intent.emitter).0));
        }
        while self.bursts.len() > MAX_SAMPLES {
            self.bursts.pop_first();
        }
    }

    /// Forgets what an input before tick `tick` may have changed.
    pub(super) fn forget_from(&mut self, tick: u32) {
        self.levels.split_off(&tick.saturating_add(1));
        self.bursts.split_off(&(tick, 0));
    }
}
