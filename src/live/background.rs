//! Runs slow work on a background thread, and runs it again when its inputs change.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, channel},
    },
    thread::JoinHandle,
};

use crate::{
    effect::diagnostic::{Result, catch_panic},
    project::CompiledScene,
    session::Session,
};

/// Wakes the worker thread, so that it collects a background task's progress or result.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// Lets a background task see that its result is no longer needed.
#[derive(Clone, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Identifies the revision that a session plays and the device that it plays on.
///
/// Background tasks have this in their keys, so they restart after a reload or a device loss
/// without having to detect either.
#[derive(Clone)]
pub struct RevisionKey {
    scene: Weak<CompiledScene>,
    device_recoveries: u32,
}

impl RevisionKey {
    pub fn of(session: &Session) -> Self {
        Self { scene: Arc::downgrade(session.compiled_scene()), device_recoveries: session.timeline().recoveries() }
    }
}

impl PartialEq for RevisionKey {
    fn eq(&self, other: &Self) -> bool {
        self.scene.ptr_eq(&other.scene) && self.device_recoveries == other.device_recoveries
    }
}

struct RunningTask<T> {
    token: CancelToken,
    result: Receiver<Result<T>>,
    thread: JoinHandle<()>,
}

/// Computes a `T` on at most one thread at a time. The key `K` holds every input that the result depends on.
pub struct BackgroundTask<K, T> {
    key: Option<K>,
    running: Option<RunningTask<T>>,
    result: Option<Result<Arc<T>>>,
}

impl<K, T> Default for BackgroundTask<K, T> {
    fn default() -> Self {
        Self { key: None, running: None, result: None }
    }
}

impl<K: PartialEq, T: Send + 'static> BackgroundTask<K, T> {
    /// Makes sure that the task has run, or is running, for `key`. `prepare` builds the closure to run.
    ///
    /// A run for another key is cancelled, and the new run starts in the first call after it has ended.
    pub fn update<W>(&mut self, key: K, waker: &Waker, prepare: impl FnOnce() -> Result<W>) -> Result<()>
    where
        W: FnOnce(&CancelToken) -> Result<T> + Send + 'static,
    {
        if self.key.as_ref() != Some(&key) {
            self.cancel();
        }
        self.poll();
        if self.key.is_none() && !self.is_running() {
            let work = prepare()?;
            let token = CancelToken::default();
            let (sender, result) = channel();
            let (thread_token, wake) = (token.clone(), Arc::clone(waker));
            let thread = std::thread::spawn(move || {
                _ = sender.send(catch_panic("working in the background", || work(&thread_token)).flatten());
                wake();
            });
            self.key = Some(key);
            self.running = Some(RunningTask { token, result, thread });
        }
        Ok(())
    }

    fn cancel(&mut self) {
        if let Some(running) = &self.running {
            running.token.cancel();
        }
        self.key = None;
    }

    /// Stores the result of a run that has finished, unless that run was cancelled.
    pub fn poll(&mut self) {
        if let Some(running) = &self.running
            && let Ok(result) = running.result.try_recv()
        {
            if !running.token.is_cancelled() {
                self.result = Some(result.map(Arc::new));
            }
            self.running = None;
        }
    }

    /// Cancels the current run and drops the result, so that even the same key starts a new run.
    pub fn reset(&mut self) {
        self.cancel();
        self.result = None;
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// The newest finished result, which may be for an earlier key.
    pub fn result(&self) -> Option<Result<Arc<T>>> {
        self.result.clone()
    }

    pub fn take_result(&mut self) -> Option<Result<Arc<T>>> {
        self.result.take()
    }
}

impl<K, T> Drop for BackgroundTask<K, T> {
    fn drop(&mut self) {
        if let Some(running) = self.running.take() {
            running.token.cancel();
            _ = running.thread.join();
        }
    }
}
