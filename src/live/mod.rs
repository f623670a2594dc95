//! A session on its own thread, which plays in real time and reloads when files change.
//!
//! Whoever holds a [`Live`] never waits: it sends a [`Command`], and looks at the newest [`Status`].

mod background;
mod commands;
mod comparison;
mod exporting;
mod lab;
mod loader;
mod orbit;
mod pacing;
mod resolution;
mod saving;
mod status;
mod thumbnails;
mod worker;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread::JoinHandle,
};

pub use commands::Command;
pub use comparison::{Compared, Search};
pub use exporting::{ExportJob, Exporting};
pub use lab::{Fitting, Observed, Sheet, Shot, Table, Wanted};
pub use loader::Origin;
pub use orbit::CameraMove;
pub use saving::Refusal;
pub use status::{Playback, Status, Timeline};
pub use thumbnails::{THUMBNAIL, Thumbnails, thumbnail};
pub use worker::faults::earliest as earliest_fault;

use crate::gpu::{self, Gpu};

enum Message {
    Command(Box<Command>),
    Loaded(Box<loader::Load>),
    /// Some work in the background has moved on, or ended.
    Progressed,
    Quit,
}

pub struct Live {
    inbox: mpsc::Sender<Message>,
    status: Arc<Mutex<Arc<Status>>>,
    worker: Option<JoinHandle<()>>,
}

impl Live {
    /// `wake` is called, on another thread, whenever there is a new status.
    pub fn start(gpu: &Gpu, wake: impl Fn() + Send + 'static) -> Self {
        let (inbox, messages) = mpsc::channel();
        let status = Arc::<Mutex<Arc<Status>>>::default();
        let (gpu, own_inbox, shared) = (gpu.clone(), inbox.clone(), Arc::clone(&status));
        let publish = move |status| {
            *shared.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(status);
            wake();
        };
        let worker = std::thread::Builder::new().name("session".to_owned()).spawn(move || {
            // If the worker fails, the window must say so, not just stand still.
            if catch_unwind(AssertUnwindSafe(|| worker::run(&gpu, &own_inbox, &messages, &publish))).is_err() {
                publish(Status { problems: vec![gpu::failed("the session has ended")], ..Status::default() });
            }
        });
        Self { inbox, status, worker: Some(worker.expect("threads can be started")) }
    }

    pub fn send(&self, command: Command) {
        // The worker ends only when this is dropped.
        _ = self.inbox.send(Message::Command(Box::new(command)));
    }

    pub fn status(&self) -> Arc<Status> {
        Arc::clone(&self.status.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        _ = self.inbox.send(Message::Quit);
        _ = self.worker.take().map(JoinHandle::join);
    }
}
