//! What the timeline draws of the past: live counts, overflows and bursts, for each emitter of each effect.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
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
    /// Returns the corners of a track's graph over `ticks`, each as a tick and a number of living particles. Counters are
    /// not read on every tick, so a rise between two readings is put on the bursts between them, as steps.
    pub fn outline(&self, track: usize, ticks: RangeInclusive<u32>) -> Vec<(u32, u64)> {
        let mut corners: Vec<(u32, u64)> = Vec::new();
        for (&tick, levels) in self.levels.range(ticks) {
            let Some(Level { alive, .. }) = levels.get(track) else { continue };
            if let Some(&(previous_tick, previous)) = corners.last().filter(|(_, previous)| previous < alive) {
                let bursts = self.bursts.range((previous_tick, 0)..(tick, 0)).filter(|(_, other)| *other == track);
                let burst_ticks: Vec<_> = bursts.map(|(tick, _)| *tick).collect();
                let after = |bursts: usize| previous + (alive - previous) * bursts as u64 / burst_ticks.len() as u64;
                for (index, tick) in burst_ticks.iter().enumerate() {
                    corners.extend([(*tick, after(index)), (*tick, after(index + 1))]);
                }
            }
            corners.push((tick, *alive));
        }
        corners
    }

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

#[test]
fn a_burst_between_two_readings_is_a_step() {
    let level = |alive| Arc::from([Level { alive, dropped: 0 }]);
    let history =
        History { levels: [(0, level(0)), (32, level(100)), (64, level(40))].into(), bursts: [(10, 0)].into() };
    assert_eq!(history.outline(0, 0..=64), [(0, 0), (10, 0), (10, 100), (32, 100), (64, 40)]);
}
