//! Brings what the loader delivers on show.

use crate::live::{
    loader::{Load, Request},
    pacing::Pacing,
};
use crate::{
    diagnostic::{Diagnostic, Outcome, catch_panic},
    session::{Prepared, Session},
};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::Worker;

/// A reload that has taken this long is given up for a newer one.
const OVERTAKEN_AFTER: Duration = Duration::from_millis(600);

impl Worker {
    pub(super) fn receive(&mut self, load: Load) {
        let status = &mut self.status;
        if status.origin.as_ref().map(Arc::as_ptr) != load.origin.as_ref().map(Arc::as_ptr) {
            (self.gallery, status.files) = Default::default();
        }
        // A broken file hides those that it names, and the editor should keep them.
        status.files.retain(|file| matches!(load.prepared, Some(Err(_))) && !load.files.contains(file));
        status.files.extend(load.files);
        status.files.sort();
        (status.path, status.origin, status.is_opening) = (Some(load.path), load.origin, false);
        (status.entries, status.entry) = (load.entries, load.entry);
        status.saves += u64::from(load.follows_save);
        self.watch_problem = load.watch_problem;
        // At another tick rate every recorded tick would mean another time, so the scene starts anew.
        let revised = load.prepared.as_ref().and_then(|prepared| prepared.as_ref().ok()).zip(self.session.as_ref());
        let changes_rate = revised.is_some_and(|(new, old)| new.show().scene.hz != old.show().scene.hz);
        self.is_opening_anew |= load.is_new || changes_rate;
        match load.prepared {
            Some(Ok(prepared)) if !self.is_opening_anew => self.queue_revision(prepared, load.started),
            Some(prepared) => {
                self.waiting.take_if(|_| prepared.is_ok());
                let opened = prepared.and_then(|prepared| {
                    catch_panic("starting the effect", || self.replace(prepared)).flatten().map_err(|error| vec![error])
                });
                self.is_opening_anew &= opened.is_err();
                self.note_load(opened);
            }
            None => {}
        }
    }

    /// `started` is when the change that led to it was noticed.
    pub(super) fn queue_revision(&mut self, prepared: Prepared, started: Instant) {
        self.waiting = Some((prepared, started));
        self.note_load(Ok(()));
    }

    /// Takes the newest revision. It waits for the one before it to be seen, or a steady stream of them would never show any.
    pub(super) fn take_edits(&mut self) {
        // A revision waits for a working device, so that no edit is lost with the old one.
        let Some(session) = self.session.as_mut().filter(|session| !session.gpu().is_known_lost()) else { return };
        let is_ready = |session: &Session| {
            !session.is_reloading() || self.reload_started.is_none_or(|started| started.elapsed() > OVERTAKEN_AFTER)
        };
        session.set_dragging(self.is_dragging);
        if let Some((prepared, started)) = self.waiting.take_if(|_| is_ready(session)) {
            match session.reload(prepared) {
                Ok(()) => self.reload_started = Some(started),
                Err(_) if session.gpu().is_lost() => self.loader.send(Request::Reload),
                Err(error) => self.note_load(Err(vec![error])),
            }
        }
    }

    pub(super) fn has_edits_waiting(&self) -> bool {
        self.failure.is_none() && self.waiting.is_some()
    }

    fn note_load(&mut self, brought: Result<(), Vec<Diagnostic>>) {
        self.status.is_stale = brought.is_err() && self.session.is_some();
        self.failure.take_if(|_| brought.is_ok());
        self.load_problems = brought.err().unwrap_or_default();
    }

    /// Starts a new session. A repro opens paused at its moment.
    fn replace(&mut self, prepared: Prepared) -> Outcome<()> {
        self.engine = self.engine.current()?;
        let moment = prepared.show().repro.as_ref().map(|repro| repro.manifest.tick);
        let mut session = Session::open(&self.engine, prepared, None)?;
        session.make_interactive();
        if let Some(old) = self.session.take() {
            if moment.is_none() && old.show().repro.is_none() {
                session.choose_stage(old.stage_choice());
            }
            session.inherit(old);
        }
        if let Some(tick) = moment {
            session.aim(tick);
        }
        self.pacing = Pacing::new(session.runtime().rate());
        self.session = Some(session);
        self.record_aspect();
        self.lab.forget();
        let status = &mut self.status;
        (status.is_playing, status.revisions, status.reload_seconds) = (moment.is_none(), status.revisions + 1, None);
        (self.comparison, self.reload_started, self.recovered_at, self.needs_picture) = (None, None, None, true);
        Ok(())
    }
}
