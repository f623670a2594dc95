//! Changes what a timeline plays to another revision of its files.

use super::{
    PendingRevision, State, Timeline,
    reload_restart::{DRAG_TIME_LIMIT, ReloadTimer, SAVE_TIME_LIMIT, restart_tick},
};
use crate::{
    effect::{
        diagnostic::Result,
        source::{Action, Input},
    },
    session::context::PreparedScene,
};

impl Timeline {
    /// Starts to bring another revision to the playhead. `input` is recorded once the revision is known to fit the device.
    pub(in crate::session) fn reload(&mut self, prepared: PreparedScene, input: Option<Input>) -> Result<()> {
        let run = self.run.next_revision(&self.context, prepared, self.is_dragging)?;
        let [old, new] =
            [self.pending_run().unwrap_or(&self.run), &run].map(|run| run.runtime().compiled_scene().clone());
        if let Some(input) = input {
            self.apply(input);
        }
        let timer = self.is_interactive.then(ReloadTimer::default);
        self.state = State::Reloading(Box::new(PendingRevision { run, timer }));
        self.renumber_inputs(&old, &new);
        self.request_seek(self.playhead);
        Ok(())
    }

    /// While a number is dragged, revisions follow each other so fast that they take no checkpoints
    /// and leave the history alone. When the drag ends, the last of them is simulated again with both.
    pub fn set_dragging(&mut self, is_dragging: bool) {
        self.is_dragging = is_dragging;
        if !is_dragging && self.newest_run_with_context().0.end_drag() {
            self.request_seek(self.playhead);
        }
    }

    /// Whether another revision is on its way to the playhead.
    pub fn is_reloading(&self) -> bool {
        self.pending_run().is_some()
    }

    /// Records restarts shortly before the playhead, if the reload that is under way is proving slow.
    pub(super) fn restart_if_reload_is_slow(&mut self, loop_start: Option<u32>) {
        let State::Reloading(pending) = &mut self.state else { return };
        let Some(timer) = &mut pending.timer else { return };
        let reached = pending.run.runtime().ticks_run();
        let player_count = pending.run.runtime().players().len();
        let is_simulating = (0..player_count).any(|player| pending.run.first_simulated_tick(player) < reached);
        let limit = if self.is_dragging { DRAG_TIME_LIMIT } else { SAVE_TIME_LIMIT };
        if !is_simulating || !timer.will_exceed(reached, self.playhead, limit) {
            return;
        }
        pending.timer = None;
        // The revision on show has played this far, so it knows how long the particles live.
        let target = loop_start.unwrap_or(self.playhead).min(self.playhead);
        let players = self.run.runtime().players().iter().zip(self.run.counters()).take(player_count).enumerate();
        let restarts: Vec<_> = players
            .filter_map(|(index, (player, counters))| {
                let cycle_start = pending.run.first_simulated_tick(index).max(player.cycle_start());
                Some((index, restart_tick(player, counters, cycle_start, target)?))
            })
            .collect();
        for &(player, tick) in &restarts {
            self.record(tick, Input::Player(Some(player), Action::Restart));
        }
        if !restarts.is_empty() {
            self.request_seek(self.playhead);
        }
    }
}
