//! The session's thread. Each turn takes the messages, makes a frame, and publishes a status.

pub mod faults;
mod frame;
mod obeying;
mod publishing;
mod revisions;

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use glam::UVec2;

use crate::live::{
    Command, Message, Status,
    comparison::Comparison,
    exporting::Exporter,
    lab::Lab,
    loader::{Loader, Request},
    pacing::Pacing,
    resolution::Resolution,
    thumbnails::Gallery,
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome, catch_panic},
    gpu::{Gpu, PassTime},
    runtime::TickRate,
    session::{Engine, Picture, Prepared, Session},
    source::CameraChange,
};

/// While something catches up, its progress is published this often.
const WHILE_CATCHING_UP: Duration = Duration::from_millis(80);

struct Worker {
    /// Opens the next session; a session renews its own.
    engine: Engine,
    inbox: Sender<Message>,
    loader: Loader,
    session: Option<Session>,
    comparison: Option<Comparison>,
    lab: Lab,
    exporter: Exporter,
    gallery: Gallery,
    /// A number is being dragged, so more revisions are about to follow.
    is_dragging: bool,
    /// A revision that waits until the one before it has been seen.
    waiting: Option<(Prepared, Instant)>,
    /// What was opened last has no session yet, so its next revision starts one.
    is_opening_anew: bool,
    /// The seek that is under way leads to a NaN, which is then to be named.
    seeks_fault: bool,
    /// All but the problems, the timeline, the comparison and what the Lab has observed.
    status: Status,
    load_problems: Vec<Diagnostic>,
    watch_problem: Option<Diagnostic>,
    run_problems: Vec<Diagnostic>,
    /// What stopped the simulation or the drawing. Nothing is tried again until something changes.
    failure: Option<Diagnostic>,
    viewport: Option<UVec2>,
    picture: Option<Picture>,
    passes: Vec<PassTime>,
    resolution: Resolution,
    pacing: Pacing,
    last_published: Instant,
    /// When the save that is being brought on show was noticed.
    reload_started: Option<Instant>,
    /// How many recoveries there have been, and the tick of the last.
    recovered_at: Option<(u32, u32)>,
    needs_picture: bool,
}

pub fn run(gpu: &Gpu, inbox: &Sender<Message>, messages: &Receiver<Message>, publish: &dyn Fn(Status)) {
    let engine = Engine::new(gpu);
    let mut worker = Worker {
        loader: Loader::start(engine.clone(), inbox.clone()),
        engine,
        inbox: inbox.clone(),
        session: None,
        comparison: None,
        lab: Lab::default(),
        exporter: Exporter::default(),
        gallery: Gallery::default(),
        is_dragging: false,
        waiting: None,
        is_opening_anew: false,
        seeks_fault: false,
        status: Status { is_playing: true, auto_loop: true, pauses_on_fault: true, ..Status::default() },
        load_problems: Vec::new(),
        watch_problem: None,
        run_problems: Vec::new(),
        failure: None,
        viewport: None,
        picture: None,
        passes: Vec::new(),
        resolution: Resolution::default(),
        pacing: Pacing::new(TickRate::default()),
        last_published: Instant::now(),
        reload_started: None,
        recovered_at: None,
        needs_picture: false,
    };
    loop {
        let first = match messages.recv_timeout(worker.idle_time()) {
            Err(RecvTimeoutError::Disconnected) => return,
            first => first.ok(),
        };
        let has_news = first.is_some();
        for message in first.into_iter().chain(messages.try_iter()) {
            match message {
                Message::Quit => return,
                Message::Command(command) => {
                    if matches!(
                        *command,
                        Command::Play(true) | Command::Step(_) | Command::Open(..) | Command::Choose(_)
                    ) {
                        worker.try_again();
                    }
                    worker.attempt(|worker| worker.obey(*command));
                }
                Message::Loaded(load) => worker.receive(*load),
                Message::Progressed => {}
            }
        }
        worker.attempt(Worker::frame);
        if has_news || !worker.is_catching_up() || worker.last_published.elapsed() > WHILE_CATCHING_UP {
            worker.last_published = Instant::now();
            publish(worker.status());
        }
    }
}

impl Worker {
    /// Runs `work`. If it fails because the device is lost, the next frame recovers; any other failure is kept.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Outcome<()>) {
        let Err(error) = catch_panic("playing the effect", || work(self)).flatten() else { return };
        match error.code {
            Code::DeviceLost => (self.failure, self.status.is_playing, self.picture) = (Some(error), false, None),
            Code::GpuUnavailable => self.failure = Some(error),
            _ if self.session.as_ref().is_some_and(|session| session.gpu().is_lost()) => self.needs_picture = true,
            _ => self.failure = Some(error),
        }
    }

    /// Forgets what has stopped the effect, because the user has asked for it to run.
    fn try_again(&mut self) {
        self.engine.gpu().allow_retry();
        self.failure = None;
        if self.is_opening_anew && !self.status.is_opening {
            self.loader.send(Request::Reload);
        }
    }

    fn is_running(&self) -> bool {
        self.status.is_playing && self.viewport.is_some() && self.session.is_some() && self.failure.is_none()
    }

    fn is_catching_up(&self) -> bool {
        let is_behind =
            self.session.as_ref().is_some_and(|session| session.progress().is_some() || session.gpu().is_known_lost());
        self.failure.is_none() && (is_behind || self.comparison.as_ref().is_some_and(Comparison::is_behind))
    }

    fn scale(&self) -> f32 {
        if self.is_running() { self.resolution.scale() } else { 1.0 }
    }

    /// How long there is nothing to do, unless a message comes.
    fn idle_time(&self) -> Duration {
        match (self.is_catching_up(), self.is_running()) {
            (true, _) => Duration::ZERO,
            _ if self.has_edits_waiting() => Duration::ZERO,
            (_, true) => self.pacing.until_next_tick(),
            _ => Duration::MAX,
        }
    }

    /// A repro keeps the aspect that it recorded until the user moves the camera.
    fn record_aspect(&mut self) {
        let session = self.session.as_mut().filter(|session| session.show().repro.is_none());
        if let Some((session, size)) = session.zip(self.viewport) {
            session.set_camera(CameraChange {
                aspect: Some(size.x as f32 / size.y.max(1) as f32),
                ..CameraChange::default()
            });
        }
    }
}
