//! A session on its own thread, which plays in real time and reloads when files change.
//!
//! Whoever holds a [`Live`] never waits: it sends a [`Command`], and looks at the newest [`Status`].

mod loader;
mod orbit;
mod resolution;
mod status;
mod worker;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread::JoinHandle,
};

use glam::{UVec2, Vec2};

pub use orbit::CameraMove;
pub use status::{Playback, Status};

use super::{StageChoice, Visibility};
use crate::{
    gpu::{self, Gpu},
    source::Input,
};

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
    /// Raises an event on a channel, where the stage is seen at a place of the picture from 0 to 1.
    Raise(String, Vec2),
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
        let worker = std::thread::Builder::new().name("session".to_owned()).spawn(move || {
            // wgpu unwinds when the driver goes away. The window must say so, not just stand still.
            if catch_unwind(AssertUnwindSafe(|| worker::run(&gpu, &own_inbox, &messages, &publish))).is_err() {
                publish(Status { problems: vec![gpu::failed("the session has ended")], ..Status::default() });
            }
        });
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
