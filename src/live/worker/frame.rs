//! One turn of the session: it moves towards its playhead, and is drawn there.

use crate::live::comparison::Comparison;
use crate::{
    diagnostic::{Outcome, catch_panic, say},
    session::{Session, recovered},
};
use std::time::Instant;

use super::{WHILE_CATCHING_UP, Worker, faults::earliest};

impl Worker {
    /// Catches up or keeps time, and draws if anything has changed.
    pub(super) fn frame(&mut self) -> Outcome<()> {
        self.take_edits();
        let is_running = self.is_running();
        let Some(session) = self.session.as_mut().filter(|_| self.failure.is_none()) else { return Ok(()) };
        if session.progress().is_some() || session.gpu().is_known_lost() {
            self.pacing.stop();
            if !self.catch_up()? {
                // The old revision stays whole during a reload, so the camera can still answer.
                let is_whole = self.session.as_ref().is_some_and(|session| {
                    session.is_reloading() && session.runtime().ticks_run() == session.playhead()
                });
                if is_whole && self.comparison.is_none() && self.last_published.elapsed() > WHILE_CATCHING_UP {
                    // The new revision may be the repair for what stops the old one from being drawn.
                    _ = catch_panic("drawing the effect", || self.draw());
                }
                return Ok(());
            }
        } else if self.comparison.as_ref().is_some_and(Comparison::is_behind) {
            self.pacing.stop();
        } else if is_running {
            let ticks = self.pacing.due();
            if ticks > 0 {
                let was_sound = earliest(session.counters()).is_none();
                session.play_looping(ticks)?;
                session.poll_counters()?;
                self.needs_picture = true;
                if was_sound && self.status.pauses_on_fault && earliest(session.counters()).is_some() {
                    self.go_to_fault();
                } else if self.status.auto_loop {
                    session.loop_finished();
                }
            }
        } else if self.pacing.stop() {
            // A seek waits for exact counters, which no later frame would bring.
            session.aim(session.playhead());
        }
        let Some(session) = self.session.as_ref().filter(|session| session.progress().is_none()) else { return Ok(()) };
        if let Some(comparison) = &mut self.comparison
            && !comparison.catch_up(session)?
        {
            return Ok(());
        }
        let is_first = self.picture.is_none() || self.reload_started.is_some();
        self.draw()?;
        if is_first {
            // This frame has built pipelines, and that time is owed to no tick.
            self.pacing.stop();
        }
        if let Some(started) = self.reload_started.take() {
            self.status.reload_seconds = Some(started.elapsed().as_secs_f32());
        }
        self.observe()
    }

    /// Does what looks at the session once it is at its playhead and drawn.
    fn observe(&mut self) -> Outcome<()> {
        self.name_fault()?;
        let (is_running, revision) = (self.is_running(), self.status.revisions);
        let Some(session) = &mut self.session else { return Ok(()) };
        self.status.fault.take_if(|fault| fault.tick != session.playhead() || earliest(session.counters()).is_none());
        // What is being dragged is about to be replaced, and needs the GPU to itself.
        if self.is_dragging {
            return Ok(());
        }
        if let Some(origin) = &self.status.origin {
            self.gallery.keep_up(&self.lab.wanted.thumbnails, origin, self.status.saves, &self.engine, &self.inbox)?;
        }
        if let Some(comparison) = &mut self.comparison {
            comparison.search(session, revision, &self.inbox)?;
        }
        self.lab.keep_up(session, revision, is_running, &self.inbox)
    }

    /// Does one piece of a seek, a reload or a recovery, and says whether the playhead is reached.
    fn catch_up(&mut self) -> Outcome<bool> {
        let Some(session) = &mut self.session else { return Ok(true) };
        let was_reloading = session.is_reloading();
        let has_arrived = match session.recovering(Session::catch_up) {
            Err(error) if was_reloading && !session.is_reloading() => {
                (self.load_problems, self.status.is_stale, self.reload_started) = (vec![error], true, None);
                return Ok(false);
            }
            other => other?,
        };
        if session.recoveries() > self.recovered_at.map_or(0, |(count, _)| count) {
            (self.recovered_at, self.picture) = (Some((session.recoveries(), session.playhead())), None);
            // It opens the next session, and would keep the lost device alive until then.
            self.engine = session.engine().clone();
            say(recovered(session.playhead()));
        }
        self.status.revisions += u32::from(has_arrived && was_reloading);
        self.needs_picture |= has_arrived;
        Ok(has_arrived)
    }

    fn draw(&mut self) -> Outcome<()> {
        let (scale, is_running, started) = (self.scale(), self.is_running(), Instant::now());
        let Some((session, size)) = self.session.as_mut().zip(self.viewport).filter(|_| self.needs_picture) else {
            return Ok(());
        };
        let debug = (self.status.debug.0, &self.status.debug.1);
        let size = (size.as_vec2() * scale).round().as_uvec2();
        if let Some(comparison) = &mut self.comparison {
            comparison.draw(size, debug)?;
        }
        #[cfg(test)]
        crate::diagnostic::panic_if_asked("drawing", session.show().sources.values());
        self.picture = Some(session.draw_as(size, debug)?);
        let earlier = session.end_frame();
        // Waiting here keeps frames from piling up in front of the window's own.
        session.gpu().wait(None)?;
        self.passes = session.pass_times().or(earlier).unwrap_or_else(|| std::mem::take(&mut self.passes));
        if is_running {
            self.resolution.observe(started.elapsed());
        }
        self.needs_picture = false;
        Ok(())
    }
}
