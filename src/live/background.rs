//! Keeps the result of some slow work current, on a thread of its own.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, Sender, channel},
    },
    thread::JoinHandle,
};

use super::Message;
use crate::diagnostic::{Outcome, catch_panic};

/// Tells the work whether its result is still wanted.
#[derive(Clone, Default)]
pub struct Errand(Arc<AtomicBool>);

impl Errand {
    pub fn is_wanted(&self) -> bool {
        !self.0.load(Ordering::Relaxed)
    }
}

/// One piece of work runs at a time. `K` is all that its result depends on.
pub struct Background<K, T> {
    key: Option<K>,
    running: Option<(Errand, Receiver<Outcome<T>>, JoinHandle<()>)>,
    /// The newest that has been finished, perhaps for an earlier key.
    pub result: Option<Outcome<Arc<T>>>,
}

impl<K, T> Default for Background<K, T> {
    fn default() -> Self {
        Self { key: None, running: None, result: None }
    }
}

impl<K: PartialEq, T: Send + 'static> Background<K, T> {
    /// Takes a result that has arrived, and starts what `prepare` gives unless that has been done for `key`.
    /// Work for an older key is asked to end first; `inbox` is woken when it has.
    pub fn keep<W>(&mut self, key: K, inbox: &Sender<Message>, prepare: impl FnOnce() -> Outcome<W>) -> Outcome<()>
    where
        W: FnOnce(&Errand) -> Outcome<T> + Send + 'static,
    {
        if self.key.as_ref() != Some(&key) {
            self.cancel();
        }
        self.collect();
        if self.key.is_none() && !self.is_busy() {
            let (work, errand, (answer, results), inbox) = (prepare()?, Errand::default(), channel(), inbox.clone());
            let own = errand.clone();
            let thread = std::thread::spawn(move || {
                _ = answer.send(catch_panic("working in the background", || work(&own)).flatten());
                _ = inbox.send(Message::Progressed);
            });
            (self.key, self.running) = (Some(key), Some((errand, results, thread)));
        }
        Ok(())
    }

    /// Asks the work that is under way to end.
    pub fn cancel(&mut self) {
        if let Some((errand, ..)) = &self.running {
            errand.0.store(true, Ordering::Relaxed);
        }
        self.key = None;
    }

    /// Takes a result that has arrived.
    pub fn collect(&mut self) {
        if let Some((errand, results, _)) = &self.running
            && let Ok(result) = results.try_recv()
        {
            if errand.is_wanted() {
                self.result = Some(result.map(Arc::new));
            }
            self.running = None;
        }
    }

    /// Drops the result, and that of any work under way, so that the same key starts it afresh.
    pub fn forget(&mut self) {
        self.cancel();
        self.result = None;
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }
}

impl<K, T> Drop for Background<K, T> {
    fn drop(&mut self) {
        if let Some((errand, _, thread)) = self.running.take() {
            errand.0.store(true, Ordering::Relaxed);
            _ = thread.join();
        }
    }
}
