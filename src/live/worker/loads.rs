//! Handles what the loader delivers, by reloading the session or by starting a new one.

use super::{Worker, faults::FaultTracker, pacing::FramePacer};
use crate::{
    effect::diagnostic::{Result, catch_panic},
    live::{command::Event, loader::LoadResult, thumbnails::ThumbnailCache},
    session::{PreparedScene, Session},
};

impl Worker {
    pub(super) fn handle_load(&mut self, load: LoadResult) {
        if self.index.update(load.listing, matches!(load.prepared, Some(Err(_)))) {
            self.thumbnails = ThumbnailCache::default();
        }
        if load.files_changed {
            self.thumbnails.invalidate();
            self.publisher.emit(Event::FilesChanged);
        }
        self.reloader.reply_when_shown(load.on_shown);
        // At another tick rate every recorded tick would mean another time, so the scene starts again.
        let changes_rate = match (&load.prepared, &self.session) {
            (Some(Ok(prepared)), Some(session)) => {
                prepared.compiled_scene().scene.hz != session.compiled_scene().scene.hz
            }
            _ => false,
        };
        if load.is_new_entry || changes_rate {
            self.reloader.require_new_session();
        }
        match load.prepared {
            None => {}
            Some(Err(errors)) => self.reloader.load_failed(errors),
            Some(Ok(prepared)) if self.reloader.needs_session() => {
                if let Err(error) = catch_panic("starting the effect", || self.start_session(prepared)).flatten() {
                    self.reloader.load_failed(vec![error]);
                }
            }
            Some(Ok(prepared)) => {
                self.reloader.queue(prepared, load.started);
                self.recovery.clear_failure();
            }
        }
    }

    /// Replaces the session. A repro or a game's snapshot opens paused at its moment. Anything else plays,
    /// unless it continues a session that is paused.
    fn start_session(&mut self, prepared: PreparedScene) -> Result<()> {
        let stays_paused = std::mem::take(&mut self.transport.keeps_pause) && !self.transport.is_playing;
        let paused_at = self.session.as_ref().filter(|_| stays_paused).map(|old| old.timeline().playhead());
        let opening_tick = prepared.compiled_scene().opening_tick().or(paused_at);
        let mut session = Session::open(self.recovery.context()?, prepared, None)?;
        session.timeline_mut().make_interactive();
        if let Some(old) = self.session.take() {
            if session.compiled_scene().repro.is_none() && old.compiled_scene().repro.is_none() {
                session.view_mut().choose_stage(old.view().stage_choice());
            }
            session.reuse_renderer_of(old);
        }
        if let Some(tick) = opening_tick {
            session.timeline_mut().request_seek(tick);
        }
        self.viewport.apply_aspect(&mut session);
        self.viewport.request_redraw();
        self.pacer = FramePacer::new(session.runtime().rate());
        self.transport.is_playing = opening_tick.is_none();
        self.session = Some(session);
        self.comparison = None;
        self.faults = FaultTracker::default();
        self.lab.reset();
        self.reloader.session_started();
        self.recovery.start_session();
        self.recovery.clear_failure();
        Ok(())
    }
}
