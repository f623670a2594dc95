//! One frame of the worker: it moves the session to its playhead, draws it, and updates the analyses.

use super::{Worker, recovery::needs_rebuild};
use crate::{
    effect::diagnostic::{Result, catch_panic},
    session::Session,
};

impl Worker {
    pub(super) fn frame(&mut self) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        self.reloader.start_pending(session);
        if self.recovery.failure().is_some() || !self.advance()? {
            return Ok(());
        }
        let is_first_picture = self.viewport.picture().is_none();
        self.draw()?;
        let completes_reload = self.reloader.frame_drawn();
        if is_first_picture || completes_reload {
            // This frame has built pipelines, and the simulation should not make up for that time.
            self.pacer.stop();
        }
        self.update_analyses()
    }

    /// Continues a seek, or runs the ticks that are due. Returns true if everything is at the playhead.
    fn advance(&mut self) -> Result<bool> {
        let is_running = self.is_running();
        let is_comparison_behind = self.is_comparison_behind();
        let Some(session) = &mut self.session else { return Ok(false) };
        if session.timeline().progress().is_some() || needs_rebuild(session) {
            self.pacer.stop();
            if !self.catch_up()? {
                self.draw_old_revision();
                return Ok(false);
            }
        } else if is_comparison_behind {
            self.pacer.stop();
        } else if is_running {
            self.play_due_ticks()?;
        } else if self.pacer.stop() {
            // Playback has just paused. A seek waits for exact counters, which no later frame would bring.
            session.timeline_mut().request_seek_by(0);
        }
        let Some(session) = self.session.as_ref().filter(|session| session.timeline().progress().is_none()) else {
            return Ok(false);
        };
        if let Some(tick_rates) = &mut self.tick_rates {
            return tick_rates.catch_up(session);
        }
        self.comparison.as_mut().map_or(Ok(true), |comparison| comparison.catch_up(session))
    }

    fn play_due_ticks(&mut self) -> Result<()> {
        let ticks = self.pacer.take_due_ticks();
        let Some(session) = self.session.as_mut().filter(|_| ticks > 0) else { return Ok(()) };
        session.play_looping(ticks)?;
        session.timeline_mut().run_mut().poll_counters()?;
        self.viewport.request_redraw();
        let has_new_fault = self.faults.note_counters(session);
        if has_new_fault && self.transport.pauses_on_fault && self.faults.seek_to_fault(session) {
            self.transport.is_playing = false;
        } else if self.transport.auto_loop {
            session.loop_finished();
        }
        Ok(())
    }

    /// Does one bounded step of a seek, a reload or a device recovery. Returns true once the playhead is reached.
    fn catch_up(&mut self) -> Result<bool> {
        let Some(session) = &mut self.session else { return Ok(true) };
        let was_reloading = session.timeline().is_reloading();
        let has_arrived = match session.recovering(Session::catch_up) {
            Err(error) if was_reloading && !session.timeline().is_reloading() => {
                self.reloader.replay_failed(error);
                return Ok(false);
            }
            result => result?,
        };
        if self.recovery.notice_recovery(session) {
            self.viewport.discard_picture();
        }
        if has_arrived {
            // A fault that a seek or a reload has passed does not stop playback.
            self.faults.note_counters(session);
            self.viewport.request_redraw();
        }
        Ok(has_arrived)
    }

    /// Keeps the camera responsive during a slow reload, by drawing the revision that is being replaced.
    fn draw_old_revision(&mut self) {
        let is_at_playhead = self.session.as_ref().is_some_and(|session| {
            session.timeline().is_reloading() && session.runtime().ticks_run() == session.timeline().playhead()
        });
        if is_at_playhead && self.comparison.is_none() && self.tick_rates.is_none() && self.publisher.is_progress_due()
        {
            // A failure is ignored, because the new revision may be the repair for it.
            _ = catch_panic("drawing the effect", || self.draw());
        }
    }

    fn draw(&mut self) -> Result<()> {
        let is_running = self.is_running();
        let Some(session) = &mut self.session else { return Ok(()) };
        self.viewport.draw(session, self.comparison.as_mut(), self.tick_rates.as_mut(), is_running, &self.waker)
    }

    /// Updates everything that reads the session once it is at its playhead and has been drawn.
    fn update_analyses(&mut self) -> Result<()> {
        let is_running = self.is_running();
        let Some(session) = &mut self.session else { return Ok(()) };
        if let Some(faulty_particle) = self.faults.update(session)? {
            self.lab.follow_particle(Some(faulty_particle));
        }
        // During a drag this revision is about to be replaced, and the next one needs the GPU to itself.
        if self.reloader.is_dragging() {
            return Ok(());
        }
        if let Some(project) = self.index.project() {
            self.thumbnails.update(
                &self.lab.query().thumbnails,
                &project.folder,
                session.timeline().context(),
                &self.waker,
            )?;
        }
        if let Some(comparison) = &mut self.comparison {
            comparison.update_search(session, &self.waker)?;
        }
        self.lab.update(session, self.index.project().map(|project| &project.folder), is_running, &self.waker)
    }
}
