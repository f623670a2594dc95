//! Changes what a session plays to another revision of its files.

use std::sync::Arc;

use super::{
    Prepared, Session,
    reload_restart::{DRAG_TIME_LIMIT, ReloadTimer, SAVE_TIME_LIMIT, restart_tick},
    run::Run,
};
use crate::{
    diagnostic::Outcome,
    source::{Action, Input},
};

impl Session {
    /// Replaces the sources for every tick. The old ones stay on show until [`Session::catch_up`]
    /// has brought the new ones to the playhead, and for good if that fails.
    pub fn reload(&mut self, prepared: Prepared) -> Outcome<()> {
        let camera = prepared.show.scene.camera;
        let mut run = Run::new(&self.engine, prepared, self.runtime().rate(), self.run.checkpoints.budget)?;
        run.is_short_lived = self.is_dragging;
        if run.is_short_lived && run.simulation.pools.len() == self.run.simulation.pools.len() {
            run.history = Arc::clone(&self.run.history);
        }
        if camera != self.show().scene.camera {
            self.apply(Input::Camera(camera));
            self.follow_recorded_camera();
        }
        // The two revisions share one budget, and the old one has little use left for its part.
        self.run.checkpoints.forget_from(0);
        self.coming = Some(run);
        self.reload_timer = self.is_interactive.then(ReloadTimer::default);
        self.aim(self.playhead);
        Ok(())
    }

    /// While a number is dragged, revisions follow each other so fast that they take no checkpoints
    /// and leave the timeline's history alone. When the drag ends, the last of them makes up for that.
    pub fn set_dragging(&mut self, is_dragging: bool) {
        self.is_dragging = is_dragging;
        let newest = self.coming.as_mut().unwrap_or(&mut self.run);
        if !is_dragging && std::mem::take(&mut newest.is_short_lived) {
            newest.undo_from(0);
            self.aim(self.playhead);
        }
    }

    /// Whether another revision is on its way to the playhead.
    pub fn is_reloading(&self) -> bool {
        self.coming.is_some()
    }

    /// Records restarts shortly before the playhead, if the reload that is under way is proving slow.
    pub(super) fn restart_if_reload_is_slow(&mut self) {
        let Some((coming, timer)) = self.coming.as_ref().zip(self.reload_timer.as_mut()) else { return };
        let (reached, players) = (coming.runtime().ticks_run(), coming.runtime().players().len());
        let is_simulating = (0..players).any(|player| coming.skips.first_simulated(player) < reached);
        let limit = if self.is_dragging { DRAG_TIME_LIMIT } else { SAVE_TIME_LIMIT };
        if !is_simulating || !timer.will_exceed(reached, self.playhead, limit) {
            return;
        }
        // The revision on show has played this far, so it knows how long the particles live.
        let target = self.loop_start().unwrap_or(self.playhead).min(self.playhead);
        let shown = self.runtime().players().iter().zip(self.counters()).take(players).enumerate();
        let restarts = shown.filter_map(|(index, (player, counters))| {
            let cycle_start = coming.skips.first_simulated(index).max(player.cycle_start());
            Some((restart_tick(player, counters, cycle_start, target)?, Input::Player(Some(index), Action::Restart)))
        });
        let restarts: Vec<_> = restarts.collect();
        self.reload_timer = None;
        if !restarts.is_empty() {
            self.record_in_past(restarts);
        }
    }
}
