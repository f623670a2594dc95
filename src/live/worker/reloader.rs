//! The state machine of hot reload, from a revision's arrival from the loader to its first picture.

use std::{
    sync::mpsc::Sender,
    time::{Duration, Instant},
};

use super::recovery::{failed_from_device_loss, needs_rebuild};
use crate::{
    edit::Edits,
    effect::diagnostic::{Diagnostic, catch_panic},
    live::loader::{LoadRequest, Loader},
    session::{PreparedScene, Session},
};

/// A reload that has taken this long is abandoned if a newer revision is waiting.
const ABANDON_AFTER: Duration = Duration::from_millis(600);

/// A revision whose pipelines are built, and which the session has not been given yet.
struct PendingRevision {
    prepared: PreparedScene,
    /// When the change that led to it was noticed.
    started: Instant,
}

#[derive(Default)]
enum ReloadState {
    /// The newest revision that loaded has been drawn.
    #[default]
    Idle,
    /// What was opened last has no session yet, so its first good revision starts one.
    NeedsSession,
    /// A revision is ready to be given to the session.
    Queued(PendingRevision),
    /// The session is simulating a revision up to the playhead. A newer one waits in `next` until that has
    /// been drawn, because otherwise a steady stream of edits would never show any of them.
    Replaying { started: Instant, next: Option<PendingRevision> },
}

pub struct Reloader {
    loader: Loader,
    state: ReloadState,
    /// True while a number is being dragged, so that more revisions are about to follow.
    is_dragging: bool,
    /// Why the newest files cannot be played.
    errors: Vec<Diagnostic>,
    last_duration: Option<Duration>,
    /// The reply channels of edits that have been loaded, but not shown yet.
    on_shown: Vec<Sender<()>>,
}

impl Reloader {
    pub fn new(loader: Loader) -> Self {
        Self {
            loader,
            state: ReloadState::Idle,
            is_dragging: false,
            errors: Vec::new(),
            last_duration: None,
            on_shown: Vec::new(),
        }
    }

    pub fn request(&self, request: LoadRequest) {
        self.loader.send(request);
    }

    pub fn edit(&mut self, edits: Edits, on_shown: Option<Sender<()>>) {
        self.is_dragging = edits.is_dragging;
        self.request(LoadRequest::Edit { edits, on_shown });
    }

    pub fn is_dragging(&self) -> bool {
        self.is_dragging
    }

    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    pub fn last_duration(&self) -> Option<Duration> {
        self.last_duration
    }

    pub fn needs_session(&self) -> bool {
        matches!(self.state, ReloadState::NeedsSession)
    }

    pub fn has_pending_revision(&self) -> bool {
        matches!(self.state, ReloadState::Queued(_) | ReloadState::Replaying { next: Some(_), .. })
    }

    /// Makes the next good revision start a new session instead of reloading the current one.
    pub fn require_new_session(&mut self) {
        self.state = ReloadState::NeedsSession;
    }

    pub fn session_started(&mut self) {
        self.state = ReloadState::Idle;
        self.errors.clear();
        self.last_duration = None;
    }

    pub fn load_failed(&mut self, errors: Vec<Diagnostic>) {
        self.errors = errors;
    }

    /// Queues a revision, replacing one that is still waiting.
    pub fn queue(&mut self, prepared: PreparedScene, started: Instant) {
        let revision = PendingRevision { prepared, started };
        match &mut self.state {
            ReloadState::Replaying { next, .. } => *next = Some(revision),
            state => *state = ReloadState::Queued(revision),
        }
        self.errors.clear();
    }

    /// Gives the waiting revision to the session, if the session is ready for it.
    pub fn start_pending(&mut self, session: &mut Session) {
        // A revision waits for a working device, so that no edit is lost with the old device.
        if needs_rebuild(session) {
            return;
        }
        session.timeline_mut().set_dragging(self.is_dragging);
        let PendingRevision { prepared, started } = match std::mem::take(&mut self.state) {
            ReloadState::Queued(revision) => revision,
            ReloadState::Replaying { started, next: Some(revision) }
                if !session.timeline().is_reloading() || started.elapsed() > ABANDON_AFTER =>
            {
                self.state = ReloadState::Replaying { started, next: None };
                revision
            }
            unchanged => {
                self.state = unchanged;
                return;
            }
        };
        // wgpu unwinds from some calls on a lost device. That must end here, because only this function knows that a
        // revision has been used up and has to be loaded again.
        match catch_panic("starting the new revision", || session.reload(prepared)).flatten() {
            Ok(()) => self.state = ReloadState::Replaying { started, next: None },
            Err(_) if failed_from_device_loss(session) => self.request(LoadRequest::Reload),
            Err(error) => self.errors = vec![error],
        }
    }

    /// Leaves the `Replaying` state, and returns when that reload started.
    fn end_replay(&mut self) -> Option<Instant> {
        let ReloadState::Replaying { started, next } = &mut self.state else { return None };
        let started = *started;
        self.state = next.take().map_or(ReloadState::Idle, ReloadState::Queued);
        Some(started)
    }

    /// Records that a revision failed on its way to the playhead, so that the one before it plays on.
    pub fn replay_failed(&mut self, error: Diagnostic) {
        self.end_replay();
        self.errors = vec![error];
    }

    /// Records that the session has been drawn at its playhead. Returns true if that completes a reload.
    pub fn frame_drawn(&mut self) -> bool {
        let Some(started) = self.end_replay() else { return false };
        self.last_duration = Some(started.elapsed());
        true
    }

    pub fn reply_when_shown(&mut self, on_shown: Vec<Sender<()>>) {
        self.on_shown.extend(on_shown);
    }

    /// Signals the edits that are now on screen. Call this after the status that shows them is published.
    pub fn send_replies(&mut self) {
        if matches!(self.state, ReloadState::Idle) && self.errors.is_empty() {
            self.on_shown.drain(..).for_each(|reply| _ = reply.send(()));
        }
    }
}
