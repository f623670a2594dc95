//! A session on its own thread, which plays in real time and reloads when files change.
//!
//! The owner of a [`Live`] never waits. It sends [`Command`]s, reads the newest [`Status`] and takes [`Event`]s.
//! A command that has an answer carries the channel on which that answer is sent.

mod background;
mod bake_preview;
mod camera;
mod command;
mod comparison;
mod cost;
mod export;
mod lab;
mod loader;
mod mailbox;
mod repairs;
mod saving;
mod status;
mod thumbnails;
mod tick_rates;
mod worker;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, mpsc},
    thread::JoinHandle,
};

pub use self::{
    bake_preview::{BakeQuery, BakeStatus, CardControls, PreviewedSheets},
    camera::CameraMove,
    command::{Command, Event, OverwriteRefusal},
    comparison::DifferenceSearch,
    cost::{CostQuery, is_setting},
    export::{ExportJob, ExportProgress, ExportStatus},
    lab::{EmitterIndex, FitRequest, LabQuery, ParticleRows, SeedSheet, SeedSheetQuery},
    loader::OpenedProject,
    repairs::{CheckedReport, RepairPreview},
    saving::SaveRequest,
    status::{DebugSettings, Playback, Status},
    thumbnails::{THUMBNAIL_SIZE, thumbnail},
    tick_rates::COMPARED_RATES,
    worker::earliest_fault,
};
use self::{
    mailbox::{Message, Outbox},
    worker::Worker,
};
use crate::{device, session::GpuContext};

/// A handle to the session's thread, which ends when the handle is dropped.
pub struct Live {
    inbox: mpsc::Sender<Message>,
    outbox: Arc<Outbox>,
    worker: Option<JoinHandle<()>>,
}

impl Live {
    /// Starts the thread, which calls `on_status` whenever it has published a new status.
    pub fn start(context: impl Into<GpuContext> + Send + 'static, on_status: impl Fn() + Send + 'static) -> Self {
        let (inbox, messages) = mpsc::channel();
        let outbox = Arc::<Outbox>::default();
        let (worker_inbox, worker_outbox) = (inbox.clone(), Arc::clone(&outbox));
        let worker = std::thread::Builder::new().name("session".to_owned()).spawn(move || {
            let run =
                || Worker::new(context.into(), &worker_inbox, Arc::clone(&worker_outbox)).run(&messages, &on_status);
            // If the worker panics, the window must report that instead of just standing still.
            if catch_unwind(AssertUnwindSafe(run)).is_err() {
                let status =
                    Status { problems: vec![device::gpu_failure("the session has ended")], ..Status::default() };
                worker_outbox.publish(Arc::new(status), Vec::new());
                on_status();
            }
        });
        Self { inbox, outbox, worker: Some(worker.expect("threads can be started")) }
    }

    pub fn send(&self, command: Command) {
        // Sending fails only after a panic of the worker, which the status reports.
        _ = self.inbox.send(Message::Command { command: Box::new(command), reply: None });
    }

    /// Sends a command. The channel receives the first status that is published after it has been handled.
    pub fn request(&self, command: Command) -> mpsc::Receiver<Arc<Status>> {
        let (reply, receiver) = mpsc::channel();
        _ = self.inbox.send(Message::Command { command: Box::new(command), reply: Some(reply) });
        receiver
    }

    pub fn status(&self) -> Arc<Status> {
        self.outbox.status()
    }

    /// Returns the events since the last call, oldest first.
    pub fn take_events(&self) -> Vec<Event> {
        self.outbox.take_events()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        _ = self.inbox.send(Message::Quit);
        _ = self.worker.take().map(JoinHandle::join);
    }
}
