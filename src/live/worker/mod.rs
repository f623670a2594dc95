//! The session's thread. Each iteration of its loop handles the messages, makes a frame and publishes a status.
//!
//! [`Worker`] only coordinates its parts, each of which keeps its own state private. Its methods are in `commands`,
//! `loads`, `frame` and `snapshot`, one file for each step of the loop.

mod collider_wait;
mod commands;
mod faults;
mod frame;
mod loads;
mod pacing;
mod project_index;
mod publisher;
mod recovery;
mod reloader;
mod resolution;
mod snapshot;
mod viewport;

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    time::Duration,
};

pub use self::faults::earliest_fault;
use self::{
    faults::FaultTracker,
    pacing::FramePacer,
    project_index::ProjectIndex,
    publisher::Publisher,
    recovery::{FailureKind, Recovery, needs_rebuild},
    reloader::Reloader,
    viewport::Viewport,
};
use super::{
    background::Waker,
    comparison::Comparison,
    export::Exporter,
    lab::Lab,
    loader::Loader,
    mailbox::{Message, Outbox},
    saving::Saver,
    thumbnails::ThumbnailCache,
    tick_rates::RateComparison,
};
use crate::{
    effect::diagnostic::{Result, catch_panic},
    engine::runtime::TickRate,
    session::{GpuContext, Session},
};

/// The user's playback switches.
struct Transport {
    is_playing: bool,
    auto_loop: bool,
    pauses_on_fault: bool,
    /// Whether the next session takes over the pause of the present one.
    keeps_pause: bool,
}

pub struct Worker {
    index: ProjectIndex,
    reloader: Reloader,
    recovery: Recovery,
    session: Option<Session>,
    transport: Transport,
    pacer: FramePacer,
    viewport: Viewport,
    faults: FaultTracker,
    comparison: Option<Comparison>,
    tick_rates: Option<RateComparison>,
    lab: Lab,
    thumbnails: ThumbnailCache,
    exporter: Exporter,
    saver: Saver,
    publisher: Publisher,
    waker: Waker,
}

impl Worker {
    /// `inbox` is the sending end of the worker's own messages, which the loader and background tasks use.
    pub fn new(context: GpuContext, inbox: &Sender<Message>, outbox: Arc<Outbox>) -> Self {
        let (loader_inbox, task_inbox) = (inbox.clone(), inbox.clone());
        let loader = Loader::start(context.clone(), move |load| _ = loader_inbox.send(Message::Loaded(Box::new(load))));
        Self {
            index: ProjectIndex::default(),
            reloader: Reloader::new(loader),
            recovery: Recovery::new(context),
            session: None,
            transport: Transport { is_playing: true, auto_loop: true, pauses_on_fault: true, keeps_pause: false },
            pacer: FramePacer::new(TickRate::default()),
            viewport: Viewport::default(),
            faults: FaultTracker::default(),
            comparison: None,
            tick_rates: None,
            lab: Lab::default(),
            thumbnails: ThumbnailCache::default(),
            exporter: Exporter::default(),
            saver: Saver::default(),
            publisher: Publisher::new(outbox),
            waker: Arc::new(move || _ = task_inbox.send(Message::Wake)),
        }
    }

    /// Runs until it is told to quit, and calls `on_status` after publishing each status.
    pub fn run(mut self, messages: &Receiver<Message>, on_status: &dyn Fn()) {
        loop {
            let first = match messages.recv_timeout(self.idle_time()) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            let had_messages = first.is_some();
            for message in first.into_iter().chain(messages.try_iter()) {
                match message {
                    Message::Command { command, reply } => {
                        self.guarded(|worker| worker.handle_command(*command));
                        if let Some(reply) = reply {
                            self.publisher.reply_with_next_status(reply);
                        }
                    }
                    Message::Loaded(load) => self.handle_load(*load),
                    Message::Wake => {}
                    Message::Quit => return,
                }
            }
            self.guarded(Self::frame);
            if had_messages || !self.is_catching_up() || self.publisher.is_progress_due() {
                self.publish();
                on_status();
            }
        }
    }

    /// Runs `work`, and turns an error or a panic in it into a recovery or a reported failure.
    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        let Err(error) = catch_panic("playing the effect", || work(self)).flatten() else { return };
        match self.recovery.report(error, self.session.as_ref()) {
            FailureKind::Recoverable => self.viewport.request_redraw(),
            FailureKind::Halted => {
                self.transport.is_playing = false;
                self.viewport.discard_picture();
            }
            FailureKind::Stopped => {}
        }
    }

    /// Returns true if the clock should run, which needs a visible session that is playing and has not failed.
    fn is_running(&self) -> bool {
        let can_run = self.viewport.size().is_some() && self.session.is_some() && self.recovery.failure().is_none();
        self.transport.is_playing && can_run
    }

    /// Returns true if the session or one that is compared with it has yet to reach the playhead.
    fn is_catching_up(&self) -> bool {
        let is_behind = self
            .session
            .as_ref()
            .is_some_and(|session| session.timeline().progress().is_some() || needs_rebuild(session));
        self.recovery.failure().is_none() && (is_behind || self.is_comparison_behind())
    }

    /// Returns true if the pinned revision or another tick rate has yet to reach the playhead.
    fn is_comparison_behind(&self) -> bool {
        self.comparison.as_ref().is_some_and(Comparison::is_behind)
            || self.tick_rates.as_ref().is_some_and(RateComparison::is_behind)
    }

    /// How long the worker may sleep if no message arrives.
    fn idle_time(&self) -> Duration {
        if self.is_catching_up() || self.recovery.failure().is_none() && self.reloader.has_pending_revision() {
            Duration::ZERO
        } else if self.is_running() {
            self.pacer.until_next_tick()
        } else {
            Duration::MAX
        }
    }
}
