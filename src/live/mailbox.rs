//! The two directions in which data crosses to and from the worker thread.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc::Sender};

use super::{
    command::{Command, Event},
    loader::LoadResult,
    status::Status,
};

/// Everything that can wake the worker.
pub enum Message {
    /// `reply` receives the first status that is published after the command has been handled.
    Command {
        command: Box<Command>,
        reply: Option<Sender<Arc<Status>>>,
    },
    Loaded(Box<LoadResult>),
    /// A background task has made progress or has finished.
    Wake,
    Quit,
}

#[derive(Default)]
struct Published {
    status: Arc<Status>,
    events: Vec<Event>,
}

/// Holds the worker's newest status, and the events that the window has not taken yet.
#[derive(Default)]
pub struct Outbox(Mutex<Published>);

impl Outbox {
    fn lock(&self) -> MutexGuard<'_, Published> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn publish(&self, status: Arc<Status>, events: Vec<Event>) {
        let mut published = self.lock();
        published.status = status;
        published.events.extend(events);
    }

    pub fn status(&self) -> Arc<Status> {
        Arc::clone(&self.lock().status)
    }

    pub fn take_events(&self) -> Vec<Event> {
        std::mem::take(&mut self.lock().events)
    }
}
