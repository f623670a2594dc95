//! Plays things again: the loop range, and one-shot effects that have played out.

use std::ops::Range;

use super::timeline::Timeline;
use crate::{
    effect::source::{Action, Input},
    engine::runtime::{Counters, Runtime},
};

/// The pause, in ticks, between the last particle and the next start. It is also longer than the time
/// that counters take to arrive and that events take to spawn children.
const REST_TICKS: u32 = 24;

/// Decides when playback goes back to an earlier tick or restarts a player.
#[derive(Default)]
pub(super) struct Looping {
    /// The ticks that play again and again.
    range: Option<Range<u32>>,
    /// For each player, the tick since which it has had nothing to show.
    idle_since: Vec<Option<u32>>,
    /// A scene with a script has played out, and been started again as a whole.
    has_rewound: bool,
}

impl Looping {
    pub fn range(&self) -> Option<Range<u32>> {
        self.range.clone()
    }

    pub fn set_range(&mut self, range: Option<Range<u32>>) {
        self.range = range;
    }

    /// The tick to which the playhead keeps coming back, if it does.
    pub fn start(&self) -> Option<u32> {
        self.range.as_ref().map(|range| range.start).or(self.has_rewound.then_some(0))
    }

    /// Restarts the one-shot players that have played out. A scripted scene is rewound once all its players have.
    pub fn restart_finished(&mut self, timeline: &mut Timeline) {
        let finished = self.finished_players(timeline.runtime(), timeline.run().counters());
        if finished.is_empty() || self.range.is_some() || timeline.is_seeking() {
            return;
        }
        let scene = &timeline.runtime().compiled_scene().scene;
        if scene.inputs.is_empty() && scene.players.iter().all(|player| player.start_tick == 0) {
            // Over ticks that have been played before, the log has its restarts already.
            let later = &timeline.inputs().entries()[timeline.inputs().due_by(timeline.playhead())..];
            if !later.iter().any(|timed| matches!(timed.input, Input::Player(_, Action::Restart))) {
                finished.into_iter().for_each(|player| timeline.apply(Input::Player(Some(player), Action::Restart)));
            }
        } else if finished.len() == scene.players.len() && timeline.runtime().future_inputs().is_empty() {
            self.has_rewound = true;
            timeline.request_seek(0);
        }
    }

    /// The players that have had nothing to show for [`REST_TICKS`].
    fn finished_players(&mut self, runtime: &Runtime, counters: &[Vec<Counters>]) -> Vec<usize> {
        let now = runtime.ticks_run();
        self.idle_since.resize(counters.len(), None);
        let mut finished = Vec::new();
        for (index, (player, counters)) in runtime.players().iter().zip(counters).enumerate() {
            let running = || player.emitters.iter().zip(counters).filter(|(state, _)| state.enabled);
            // A motion rig restarts its player by itself.
            let is_idle = player.playing
                && player.motion_rig.is_none()
                && running().all(|(state, counters)| state.has_finished_spawning() && counters.alive == 0)
                && running().any(|(_, counters)| counters.spawned > 0 && counters.loop_mark.is_none());
            // Just after a restart, the counters are still those of the cycle before.
            let since =
                self.idle_since[index].filter(|since| (player.cycle_start()..=now).contains(since)).unwrap_or(now);
            self.idle_since[index] = is_idle.then_some(since);
            finished.extend((is_idle && now - since >= REST_TICKS).then_some(index));
        }
        finished
    }
}
