//! A session on its own thread, which plays in real time and reloads when files change.
//!
//! Whoever holds a [`Live`] never waits: it sends a [`Command`], and looks at the newest [`Status`].

mod loader;
mod orbit;
mod status;
mod worker;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread::JoinHandle,
};

use glam::UVec2;

pub use orbit::CameraMove;
pub use status::{Playback, Status};

use super::{StageChoice, Visibility};
use crate::{gpu::Gpu, source::Input};

/// Something that the user asks for.
#[derive(Clone, Debug)]
pub enum Command {
    /// Opens a PATH, under a project root if one is given.
    Open(PathBuf, Option<PathBuf>),
    /// Plays another entry of the opened folder.
    Choose(String),
    /// Reads the files again, changed or not.
    Reload,
    /// Pausing freezes the clock, and playing resumes it.
    Play(bool),
    /// Pauses, and runs one tick.
    Step,
    Rewind,
    AutoLoop(bool),
    /// The first player's seed; the others count on from it.
    Seed(u32),
    Input(Input),
    Visibility(Visibility),
    Camera(CameraMove),
    FreezeCullCamera(bool),
    Stage(StageChoice),
    /// The viewport's size in pixels; `None` while it cannot be seen, which also stops the clock.
    Viewport(Option<UVec2>),
}

enum Message {
    Command(Command),
    Loaded(Box<loader::Load>),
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
        let worker = std::thread::Builder::new()
            .name("session".to_owned())
            .spawn(move || worker::run(&gpu, &own_inbox, &messages, &publish));
        Self { inbox, status, worker: Some(worker.expect("threads can be started")) }
    }

    pub fn send(&self, command: Command) {
        // The worker ends only when this is dropped.
        _ = self.inbox.send(Message::Command(command));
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
