//! The session's thread: carries out commands, keeps time, draws, and publishes.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use glam::UVec2;

use super::{
    CameraMove, Command, Message, Playback, Status,
    loader::{Load, Loader, Request},
    orbit,
    resolution::Resolution,
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    gpu::{Gpu, PassTime},
    runtime::{FrameClock, MAX_QUEUED_TICKS, TickRate},
    session::{Engine, Picture, Session},
    source::{Action, CameraChange, Input},
};

/// How long an overflow of the tick queue stays among the problems.
const STALL_SHOWN: Duration = Duration::from_secs(3);
/// A long reload draws the old revision this often, so that the camera still answers.
const WHILE_RELOADING: Duration = Duration::from_millis(100);

/// The window shares the GPU's queue, so a frame takes no more ticks than fit in about this long.
const LONGEST_FRAME: f64 = 0.4;

struct Worker {
    engine: Engine,
    loader: Loader,
    session: Option<Session>,
    /// All but the playback and the problems.
    status: Status,
    load_problems: Vec<Diagnostic>,
    /// What stopped the simulation or the drawing. Nothing is tried again until something changes.
    failure: Option<Diagnostic>,
    viewport: Option<UVec2>,
    picture: Option<Picture>,
    passes: Vec<PassTime>,
    resolution: Resolution,
    clock: FrameClock,
    /// When the clock was last advanced; `None` while it stands.
    last_advanced: Option<Instant>,
    last_drawn: Instant,
    last_stalled: Option<Instant>,
    /// When the save that is being brought on show was noticed.
    reload_started: Option<Instant>,
    /// Ticks to run although paused.
    steps: u32,
    /// The ticks that the last frame ran.
    last_ticks: u32,
    needs_picture: bool,
}

pub fn run(gpu: &Gpu, inbox: &Sender<Message>, messages: &Receiver<Message>, publish: &dyn Fn(Status)) {
    let (engine, inbox) = (Engine::new(gpu), inbox.clone());
    let mut worker = Worker {
        loader: Loader::start(engine.clone(), move |load| _ = inbox.send(Message::Loaded(Box::new(load)))),
        engine,
        session: None,
        status: Status { is_playing: true, auto_loop: true, ..Status::default() },
        load_problems: Vec::new(),
        failure: None,
        viewport: None,
        picture: None,
        passes: Vec::new(),
        resolution: Resolution::default(),
        clock: FrameClock::new(TickRate::default()),
        last_advanced: None,
        last_drawn: Instant::now(),
        last_stalled: None,
        reload_started: None,
        steps: 0,
        last_ticks: 0,
        needs_picture: false,
    };
    loop {
        let first = match messages.recv_timeout(worker.idle_time()) {
            Err(RecvTimeoutError::Disconnected) => return,
            first => first.ok(),
        };
        for message in first.into_iter().chain(messages.try_iter()) {
            match message {
                Message::Quit => return,
                Message::Command(command) => worker.failure = worker.obey(command).err().or(worker.failure.take()),
                Message::Loaded(load) => worker.receive(*load),
            }
        }
        worker.failure = worker.frame().err().or(worker.failure.take());
        publish(worker.status());
    }
}

impl Worker {
    fn is_running(&self) -> bool {
        self.status.is_playing && self.viewport.is_some() && self.session.is_some() && self.failure.is_none()
    }

    fn scale(&self) -> f32 {
        if self.is_running() { self.resolution.scale() } else { 1.0 }
    }

    /// How long there is nothing to do, unless a message comes.
    fn idle_time(&self) -> Duration {
        match self.last_advanced {
            _ if self.session.as_ref().is_some_and(|session| session.progress().is_some()) => Duration::ZERO,
            Some(last) if self.is_running() => {
                Duration::from_secs_f64(self.clock.seconds_to_next_tick()).saturating_sub(last.elapsed())
            }
            None if self.is_running() => Duration::ZERO,
            _ => Duration::MAX,
        }
    }

    fn receive(&mut self, load: Load) {
        let status = &mut self.status;
        (status.path, status.entries, status.entry, status.is_opening) =
            (Some(load.path), load.entries, load.entry, false);
        let brought = load.prepared.and_then(|prepared| {
            let brought = match self.session.as_mut().filter(|_| !load.is_new) {
                Some(session) => session.reload(prepared).map(|()| self.reload_started = Some(load.started)),
                None => Session::open(&self.engine, prepared, TickRate::default()).map(|session| self.replace(session)),
            };
            brought.map_err(|error| vec![error])
        });
        self.status.is_stale = brought.is_err() && self.session.is_some();
        if brought.is_ok() {
            self.failure = None;
        }
        self.load_problems = brought.err().into_iter().flatten().chain(load.watch_problem).collect();
    }

    fn replace(&mut self, mut session: Session) {
        if let Some(old) = self.session.take() {
            session.inherit(old);
        }
        session.stage_choice = self.status.stage_choice;
        self.session = Some(session);
        self.record_aspect();
        self.status = Status {
            is_playing: true,
            revisions: self.status.revisions + 1,
            reload_seconds: None,
            ..self.status.clone()
        };
        (self.last_advanced, self.last_stalled, self.reload_started, self.needs_picture) = (None, None, None, true);
    }

    fn record_aspect(&mut self) {
        if let Some((session, size)) = self.session.as_mut().zip(self.viewport) {
            session.set_camera(CameraChange {
                aspect: Some(size.x as f32 / size.y.max(1) as f32),
                ..CameraChange::default()
            });
        }
    }

    fn obey(&mut self, command: Command) -> Outcome<()> {
        self.status.commands += 1;
        self.needs_picture = true;
        match command {
            Command::Open(path, root) => {
                self.status.is_opening = true;
                self.loader.send(Request::Open(path, root));
            }
            Command::Choose(entry) => self.loader.send(Request::Choose(entry)),
            Command::Reload => self.loader.send(Request::Reload),
            Command::Play(playing) => self.status.is_playing = playing,
            Command::Step => (self.status.is_playing, self.steps) = (false, self.steps + 1),
            Command::AutoLoop(loops) => self.status.auto_loop = loops,
            Command::Viewport(size) => {
                self.viewport = size;
                self.record_aspect();
            }
            Command::Stage(choice) => {
                self.status.stage_choice = choice;
                self.session.iter_mut().for_each(|session| session.stage_choice = choice);
            }
            other => return self.obey_in_session(other),
        }
        Ok(())
    }

    fn obey_in_session(&mut self, command: Command) -> Outcome<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        // These show only once a tick has run, so while paused they run one.
        if matches!(
            command,
            Command::Rewind | Command::Seed(_) | Command::Input(Input::Player(_, Action::Restart | Action::Replay))
        ) {
            self.steps = self.steps.max(1);
        }
        match command {
            Command::Rewind => {
                session.rewind()?;
                self.failure = None;
            }
            Command::Seed(seed) => session.set_seeds(seed),
            Command::Input(input) => session.apply(input),
            Command::Raise(channel, place) => {
                let point = self.picture.as_ref().map(|picture| picture.point_at(session.gpu(), place)).transpose()?;
                point.into_iter().for_each(|point| session.raise(&channel, point));
            }
            Command::Visibility(visibility) => session.set_visibility(visibility),
            Command::FreezeCullCamera(frozen) => session.freeze_cull_camera(frozen),
            Command::Camera(motion) => {
                let camera = session.camera();
                let moved = match motion {
                    CameraMove::Orbit(by) => orbit::orbit(&camera, by),
                    CameraMove::Pan(by) => orbit::pan(&camera, by),
                    CameraMove::Zoom(factor) => orbit::zoom(&camera, factor),
                    CameraMove::Frame => {
                        self.last_advanced = None;
                        session.framed(-camera.forward())?
                    }
                };
                session.set_camera(moved.into());
            }
            _ => unreachable!("`obey` handles the commands that need no session"),
        }
        Ok(())
    }

    /// Catches up or keeps time, and draws if anything has changed.
    fn frame(&mut self) -> Outcome<()> {
        let is_running = self.is_running();
        let Some(session) = self.session.as_mut().filter(|_| self.failure.is_none()) else { return Ok(()) };
        if session.progress().is_some() {
            self.last_advanced = None;
            match session.catch_up() {
                Ok(false) if self.last_drawn.elapsed() < WHILE_RELOADING => return Ok(()),
                Ok(false) => return self.draw(),
                Ok(true) => (self.status.revisions, self.needs_picture) = (self.status.revisions + 1, true),
                Err(error) => {
                    (self.load_problems, self.status.is_stale, self.reload_started) = (vec![error], true, None)
                }
            }
        }

        let last = std::mem::replace(&mut self.last_advanced, is_running.then(Instant::now));
        let took = last.zip(self.last_advanced).map_or(0.0, |(last, now)| (now - last).as_secs_f64());
        let mut due = self.clock.advance(took);
        if took > LONGEST_FRAME && self.last_ticks > 0 {
            due = ((f64::from(self.last_ticks) * LONGEST_FRAME / took) as u32).max(1);
            self.last_stalled = Some(Instant::now());
        }
        self.last_ticks = due.min(MAX_QUEUED_TICKS as u32);
        let (ticks, overflows) = (due + std::mem::take(&mut self.steps), session.queue_overflows());
        match is_running {
            _ if ticks == 0 => {}
            true => session.play(ticks)?,
            // A seek waits for exact counters, which no later frame would bring.
            false => session.seek(session.runtime().ticks_run() + ticks)?,
        }
        if is_running && ticks > 0 {
            session.poll_counters()?;
            if self.status.auto_loop {
                session.loop_finished()?;
            }
        } else if last.is_some() && !is_running {
            session.seek(session.runtime().ticks_run())?;
        }
        if session.queue_overflows() > overflows {
            self.last_stalled = Some(Instant::now());
        }
        self.needs_picture |= ticks > 0;
        self.draw()?;
        if last.is_none() {
            // The first frame after a pause builds pipelines, and that time is owed to no tick.
            self.last_advanced = is_running.then(Instant::now);
        }
        self.status.reload_seconds =
            self.reload_started.take().map(|started| started.elapsed().as_secs_f32()).or(self.status.reload_seconds);
        Ok(())
    }

    fn draw(&mut self) -> Outcome<()> {
        let (scale, is_running, started) = (self.scale(), self.is_running(), Instant::now());
        let Some((session, size)) = self.session.as_mut().zip(self.viewport).filter(|_| self.needs_picture) else {
            return Ok(());
        };
        self.picture = Some(session.draw((size.as_vec2() * scale).round().as_uvec2())?);
        let earlier = session.end_frame();
        // Waiting here keeps frames from piling up in front of the window's own.
        session.gpu().wait(None)?;
        self.passes = session.pass_times().or(earlier).unwrap_or_else(|| std::mem::take(&mut self.passes));
        if is_running {
            self.resolution.observe(started.elapsed());
        }
        (self.needs_picture, self.last_drawn) = (false, Instant::now());
        Ok(())
    }

    fn status(&self) -> Status {
        let is_stalling = self.is_running() && self.last_stalled.is_some_and(|stalled| stalled.elapsed() < STALL_SHOWN);
        let mut problems: Vec<_> = self.load_problems.iter().chain(&self.failure).cloned().collect();
        let playback = self.session.as_ref().map(|session| {
            problems.extend(
                session
                    .problems()
                    .into_iter()
                    .filter(|problem| is_stalling || problem.code != Code::IntentQueueOverflow),
            );
            problems.extend(session.show().remarks().cloned());
            Playback {
                runtime: session.runtime().clone(),
                counters: session.counters().to_vec(),
                picture: self.picture.clone(),
                picture_scale: self.scale(),
                passes: self.passes.clone(),
                stage: session.stage(),
                visibility: session.visibility().clone(),
                is_cull_camera_frozen: session.is_cull_camera_frozen(),
                progress: session.progress(),
                queue_overflows: session.queue_overflows(),
                is_stalling,
                has_jumped: session.has_jumped(),
                pool_bytes: session.pool_bytes(),
            }
        });
        problems.sort_by_key(|problem| problem.severity);
        Status { problems, playback, ..self.status.clone() }
    }
}
