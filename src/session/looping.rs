//! Notices when a one-shot effect has played out.

use crate::runtime::{Counters, Runtime};

/// The pause, in ticks, between the last particle and the next start. It also outlasts the time
/// that counters take to arrive and that events take to bear children.
const REST_TICKS: u32 = 24;

/// For each player, the tick since which it has had nothing to show.
#[derive(Default)]
pub struct Idleness(Vec<Option<u32>>);

impl Idleness {
    /// The players that have rested long enough.
    pub fn rested(&mut self, runtime: &Runtime, counters: &[Vec<Counters>]) -> Vec<usize> {
        let now = runtime.ticks_run();
        self.0.resize(counters.len(), None);
        let mut rested = Vec::new();
        for (index, (player, counters)) in runtime.players().iter().zip(counters).enumerate() {
            let running = || player.emitters.iter().zip(counters).filter(|(state, _)| state.enabled);
            let is_idle = player.playing
                && running().all(|(state, counters)| state.is_spent() && counters.alive == 0)
                && running().any(|(_, counters)| counters.spawned > 0 && counters.loop_mark.is_none());
            let since = self.0[index].filter(|since| *since <= now).unwrap_or(now);
            self.0[index] = is_idle.then_some(since);
            rested.extend((is_idle && now - since >= REST_TICKS).then_some(index));
        }
        rested
    }
}
