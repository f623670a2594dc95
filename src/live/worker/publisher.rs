//! Hands statuses, events and replies to the window.

use std::{
    sync::{Arc, mpsc::Sender},
    time::{Duration, Instant},
};

use crate::{
    effect::diagnostic::Diagnostic,
    live::{
        command::Event,
        mailbox::Outbox,
        status::{Playback, Status},
    },
};

/// During a seek or a reload, progress is published this often.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(80);

/// The state of a session at one tick, with the problems that it had then.
pub struct PlaybackSnapshot {
    pub playback: Playback,
    pub problems: Vec<Diagnostic>,
}

pub struct Publisher {
    outbox: Arc<Outbox>,
    last_published: Instant,
    /// The window goes on showing this during a seek, when the session's own state is at some tick on the way.
    snapshot: Option<PlaybackSnapshot>,
    events: Vec<Event>,
    replies: Vec<Sender<Arc<Status>>>,
}

impl Publisher {
    pub fn new(outbox: Arc<Outbox>) -> Self {
        Self { outbox, last_published: Instant::now(), snapshot: None, events: Vec::new(), replies: Vec::new() }
    }

    pub fn is_progress_due(&self) -> bool {
        self.last_published.elapsed() > PROGRESS_INTERVAL
    }

    pub fn snapshot(&self) -> Option<&PlaybackSnapshot> {
        self.snapshot.as_ref()
    }

    pub fn set_snapshot(&mut self, snapshot: PlaybackSnapshot) {
        self.snapshot = Some(snapshot);
    }

    /// Queues an event, which is published with the next status.
    pub fn emit(&mut self, event: Event) {
        self.events.push(event);
    }

    pub fn reply_with_next_status(&mut self, reply: Sender<Arc<Status>>) {
        self.replies.push(reply);
    }

    pub fn publish(&mut self, status: Status) {
        let status = Arc::new(status);
        self.last_published = Instant::now();
        self.outbox.publish(Arc::clone(&status), std::mem::take(&mut self.events));
        self.replies.drain(..).for_each(|reply| _ = reply.send(Arc::clone(&status)));
    }
}
