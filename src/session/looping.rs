//! Plays things again: the loop range, and one-shot effects that have played out.

use super::Session;
use crate::{
    diagnostic::Outcome,
    runtime::{Counters, Runtime},
    source::{Action, Input},
};

/// The pause, in ticks, between the last particle and the next start. It also outlasts the time
/// that counters take to arrive and that events take to bear children.
const REST_TICKS: u32 = 24;

/// For each player, the tick since which it has had nothing to show.
#[derive(Default)]
pub struct Idleness {
    since: Vec<Option<u32>>,
    /// A scene with a script has played out, and been started again as a whole.
    has_rewound: bool,
}

impl Idleness {
    /// The players that have rested long enough.
    pub fn rested(&mut self, runtime: &Runtime, counters: &[Vec<Counters>]) -> Vec<usize> {
        let now = runtime.ticks_run();
        self.since.resize(counters.len(), None);
        let mut rested = Vec::new();
        for (index, (player, counters)) in runtime.players().iter().zip(counters).enumerate() {
            let running = || player.emitters.iter().zip(counters).filter(|(state, _)| state.enabled);
            // A motion rig keeps its own time.
            let is_idle = player.playing
                && player.mover.is_none()
                && running().all(|(state, counters)| state.is_spent() && counters.alive == 0)
                && running().any(|(_, counters)| counters.spawned > 0 && counters.loop_mark.is_none());
            // Just after a restart, the counters are still those of the cycle before.
            let since = self.since[index].filter(|since| (player.cycle_start()..=now).contains(since)).unwrap_or(now);
            self.since[index] = is_idle.then_some(since);
            rested.extend((is_idle && now - since >= REST_TICKS).then_some(index));
        }
        rested
    }
}

impl Session {
    /// The tick to which the playhead keeps coming back, if it does.
    pub(super) fn loop_start(&self) -> Option<u32> {
        self.loop_range.as_ref().map(|range| range.start).or(self.idleness.has_rewound.then_some(0))
    }

    /// Plays up to `ticks` ticks, but not past the end of the loop range. From there it heads for the start.
    pub fn play_looping(&mut self, ticks: u32) -> Outcome<()> {
        match self.loop_range.clone() {
            Some(range) if self.playhead >= range.end => self.aim(range.start),
            range => self.play(ticks.min(range.map_or(u32::MAX, |range| range.end - self.playhead)))?,
        }
        Ok(())
    }

    /// Starts one-shot effects again once they have played out.
    pub fn loop_finished(&mut self) {
        let rested = self.idleness.rested(self.run.runtime(), self.run.simulation.counters());
        let scene = &self.run.runtime().show().scene;
        if rested.is_empty() || self.loop_range.is_some() || self.is_seeking {
            return;
        }
        if scene.inputs.is_empty() && scene.players.iter().all(|player| player.start_tick == 0) {
            // Over ticks that have been played before, the recording has its restarts already.
            let later = &self.log.entries()[self.log.due_by(self.playhead)..];
            let is_new = !later.iter().any(|timed| matches!(timed.input, Input::Player(_, Action::Restart)));
            rested
                .into_iter()
                .filter(|_| is_new)
                .for_each(|player| self.apply(Input::Player(Some(player), Action::Restart)));
        } else if rested.len() == scene.players.len() && self.runtime().future_inputs().is_empty() {
            self.idleness.has_rewound = true;
            self.aim(0);
        }
    }
}
