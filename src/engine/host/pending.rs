//! A handle to an asynchronous result, which arrives once the host has submitted its encoder and the GPU has caught up.

use std::sync::mpsc::{Receiver, channel};

use crate::{
    effect::diagnostic::{Result, catch_panic},
    engine::Error,
};

/// An asynchronous result. The work makes progress whenever the host submits or polls its device, as any game does
/// every frame. Dropping the handle does not stop the work.
pub struct Pending<T>(Receiver<Result<T>>);

impl<T: Send + 'static> Pending<T> {
    /// Runs `work`, which may block on readbacks, on a thread of its own.
    pub(super) fn spawn(activity: &'static str, work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        std::thread::spawn(move || sender.send(catch_panic(activity, work).flatten()).is_ok());
        Self(receiver)
    }

    /// Takes the result without blocking. Returns `None` until the result is ready, and again after it has been taken.
    pub fn try_take(&self) -> Option<Result<T, Error>> {
        self.0.try_recv().ok().map(|result| result.map_err(Error::from))
    }
}
