//! The session's thread: takes messages, keeps time, draws, and publishes.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant},
};

use glam::UVec2;

use super::{
    Message, Playback, Status, Timeline,
    comparison::Comparison,
    exporting::Exporter,
    faults::earliest,
    lab::Lab,
    loader::{Load, Loader},
    pacing::Pacing,
    resolution::Resolution,
    thumbnails::Gallery,
};
use crate::{
    cook::{Dial, DialValues},
    diagnostic::{Code, Diagnostic, Outcome, say},
    gpu::{Gpu, PassTime},
    runtime::TickRate,
    session::{Engine, Picture, Prepared, Session, recovered},
    source::CameraChange,
};

/// While something catches up, its progress is published this often.
const WHILE_CATCHING_UP: Duration = Duration::from_millis(80);

/// A reload that has taken this long is given up for a newer one.
const OVERTAKEN_AFTER: Duration = Duration::from_millis(600);

pub struct Worker {
    /// Opens the next session; a session renews its own.
    engine: Engine,
    pub inbox: Sender<Message>,
    pub loader: Loader,
    pub session: Option<Session>,
    pub comparison: Option<Comparison>,
    pub lab: Lab,
    pub exporter: Exporter,
    gallery: Gallery,
    /// The numbers that are being dragged, and their newest values.
    pub turn: Option<(Arc<Dial>, DialValues)>,
    /// A revision that waits until the one before it has been seen.
    waiting: Option<(Prepared, Instant)>,
    /// The seek that is under way leads to a NaN, which is then to be named.
    pub seeks_fault: bool,
    /// All but the problems, the timeline, the comparison and what the Lab has observed.
    pub status: Status,
    load_problems: Vec<Diagnostic>,
    watch_problem: Option<Diagnostic>,
    run_problems: Vec<Diagnostic>,
    /// What stopped the simulation or the drawing. Nothing is tried again until something changes.
    pub failure: Option<Diagnostic>,
    pub viewport: Option<UVec2>,
    pub picture: Option<Picture>,
    passes: Vec<PassTime>,
    resolution: Resolution,
    pub pacing: Pacing,
    last_published: Instant,
    /// When the save that is being brought on show was noticed.
    reload_started: Option<Instant>,
    /// How many recoveries there have been, and the tick of the last.
    recovered_at: Option<(u32, u32)>,
    pub needs_picture: bool,
}

pub fn run(gpu: &Gpu, inbox: &Sender<Message>, messages: &Receiver<Message>, publish: &dyn Fn(Status)) {
    let (engine, deliveries) = (Engine::new(gpu), inbox.clone());
    let mut worker = Worker {
        loader: Loader::start(engine.clone(), move |load| _ = deliveries.send(Message::Loaded(Box::new(load)))),
        engine,
        inbox: inbox.clone(),
        session: None,
        comparison: None,
        lab: Lab::default(),
        exporter: Exporter::default(),
        gallery: Gallery::default(),
        turn: None,
        waiting: None,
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
                Message::Command(command) => worker.attempt(|worker| worker.obey(*command)),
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
        let done = catch_unwind(AssertUnwindSafe(|| work(self)));
        match done {
            Ok(Ok(())) => {}
            Ok(Err(error)) if error.code == Code::GpuUnavailable => self.failure = Some(error),
            _ if self.session.as_ref().is_some_and(|session| session.gpu().is_lost()) => self.needs_picture = true,
            Ok(Err(error)) => self.failure = Some(error),
            Err(panic) => resume_unwind(panic),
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

    fn has_edits_waiting(&self) -> bool {
        let is_behind = |(session, (dial, values)): (&Session, &(_, _))| {
            session.dial_values(dial).is_some_and(|own| own != *values)
        };
        self.failure.is_none()
            && (self.waiting.is_some() || self.session.as_ref().zip(self.turn.as_ref()).is_some_and(is_behind))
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

    fn receive(&mut self, load: Load) {
        let status = &mut self.status;
        if status.origin.as_ref().map(Arc::as_ptr) != load.origin.as_ref().map(Arc::as_ptr) {
            (self.gallery, status.files) = Default::default();
        }
        // A broken file hides those that it names, and the editor should keep them.
        status.files.retain(|file| matches!(load.prepared, Some(Err(_))) && !load.files.contains(file));
        status.files.extend(load.files);
        status.files.sort();
        (status.path, status.origin, status.is_opening) = (Some(load.path), load.origin, false);
        (status.entries, status.entry) = (load.entries, load.entry);
        status.saves += u64::from(load.follows_save);
        self.watch_problem = load.watch_problem;
        match load.prepared {
            Some(Ok(prepared)) if self.session.is_some() && !load.is_new => {
                self.waiting = Some((prepared, load.started));
                self.note_load(Ok(()));
            }
            Some(prepared) => {
                self.waiting.take_if(|_| prepared.is_ok());
                let opened = prepared.and_then(|prepared| self.replace(prepared).map_err(|error| vec![error]));
                self.note_load(opened);
            }
            None => {}
        }
    }

    fn note_load(&mut self, brought: Result<(), Vec<Diagnostic>>) {
        self.status.is_stale = brought.is_err() && self.session.is_some();
        self.failure.take_if(|_| brought.is_ok());
        self.load_problems = brought.err().unwrap_or_default();
    }

    /// Takes the newest revision and the newest values of a drag. Each waits for the one before it
    /// to be seen, or a steady stream of them would never show any.
    fn take_edits(&mut self) {
        let Some(session) = &mut self.session else { return };
        let is_ready = |session: &Session| {
            !session.is_reloading() || self.reload_started.is_none_or(|started| started.elapsed() > OVERTAKEN_AFTER)
        };
        if let Some((prepared, started)) = self.waiting.take_if(|_| is_ready(session)) {
            match session.reload(prepared) {
                Ok(()) => self.reload_started = Some(started),
                Err(error) => return self.note_load(Err(vec![error])),
            }
        }
        if let Some((dial, values)) = self.turn.as_ref().filter(|_| session.progress().is_none()) {
            self.needs_picture |= session.turn_dial(dial, *values);
        }
    }

    /// Starts a new session. A repro opens paused at its moment.
    fn replace(&mut self, prepared: Prepared) -> Outcome<()> {
        self.engine = self.engine.current()?;
        let moment = prepared.show().repro.as_ref().map(|repro| repro.manifest.tick);
        let mut session = Session::open(&self.engine, prepared, None)?;
        session.make_interactive();
        if let Some(old) = self.session.take() {
            if moment.is_none() && old.show().repro.is_none() {
                session.choose_stage(old.stage_choice());
            }
            session.inherit(old);
        }
        if let Some(tick) = moment {
            session.aim(tick);
        }
        self.pacing = Pacing::new(session.runtime().rate());
        self.session = Some(session);
        self.record_aspect();
        self.lab.forget();
        let status = &mut self.status;
        (status.is_playing, status.revisions, status.reload_seconds) = (moment.is_none(), status.revisions + 1, None);
        (self.comparison, self.reload_started, self.recovered_at, self.needs_picture) = (None, None, None, true);
        Ok(())
    }

    /// A repro keeps the aspect that it recorded until the user moves the camera.
    pub fn record_aspect(&mut self) {
        let session = self.session.as_mut().filter(|session| session.show().repro.is_none());
        if let Some((session, size)) = session.zip(self.viewport) {
            session.set_camera(CameraChange {
                aspect: Some(size.x as f32 / size.y.max(1) as f32),
                ..CameraChange::default()
            });
        }
    }

    /// Catches up or keeps time, and draws if anything has changed.
    fn frame(&mut self) -> Outcome<()> {
        self.take_edits();
        let is_running = self.is_running();
        let Some(session) = self.session.as_mut().filter(|_| self.failure.is_none()) else { return Ok(()) };
        if session.progress().is_some() || session.gpu().is_known_lost() {
            self.pacing.stop();
            if !self.catch_up()? {
                // The old revision stays whole during a reload, so the camera can still answer.
                let is_whole = self.session.as_ref().is_some_and(|session| {
                    session.is_reloading() && session.runtime().ticks_run() == session.playhead()
                });
                return if is_whole && self.comparison.is_none() && self.last_published.elapsed() > WHILE_CATCHING_UP {
                    self.draw()
                } else {
                    Ok(())
                };
            }
        } else if self.comparison.as_ref().is_some_and(Comparison::is_behind) {
            self.pacing.stop();
        } else if is_running {
            let ticks = self.pacing.due();
            if ticks > 0 {
                let was_sound = earliest(session.counters()).is_none();
                session.play_looping(ticks)?;
                session.poll_counters()?;
                self.needs_picture = true;
                if was_sound && self.status.pauses_on_fault && earliest(session.counters()).is_some() {
                    self.go_to_fault();
                } else if self.status.auto_loop {
                    session.loop_finished();
                }
            }
        } else if self.pacing.stop() {
            // A seek waits for exact counters, which no later frame would bring.
            session.aim(session.playhead());
        }
        let Some(session) = self.session.as_ref().filter(|session| session.progress().is_none()) else { return Ok(()) };
        if let Some(comparison) = &mut self.comparison
            && !comparison.catch_up(session)?
        {
            return Ok(());
        }
        let is_first = self.picture.is_none() || self.reload_started.is_some();
        self.draw()?;
        if is_first {
            // This frame has built pipelines, and that time is owed to no tick.
            self.pacing.stop();
        }
        if let Some(started) = self.reload_started.take() {
            self.status.reload_seconds = Some(started.elapsed().as_secs_f32());
        }
        self.observe()
    }

    /// Does what looks at the session once it is at its playhead and drawn.
    fn observe(&mut self) -> Outcome<()> {
        self.name_fault()?;
        let (is_running, revision) = (self.is_running(), self.status.revisions);
        let Some(session) = &mut self.session else { return Ok(()) };
        self.status.fault.take_if(|fault| fault.tick != session.playhead() || earliest(session.counters()).is_none());
        // What is being dragged is about to be replaced, and needs the GPU to itself.
        if session.show().dial.is_some() {
            return Ok(());
        }
        if let Some(origin) = &self.status.origin {
            self.gallery.keep_up(&self.lab.wanted.thumbnails, origin, self.status.saves, &self.engine, &self.inbox)?;
        }
        if let Some(comparison) = &mut self.comparison {
            comparison.search(session, revision, &self.inbox)?;
        }
        self.lab.keep_up(session, revision, is_running, &self.inbox)
    }

    /// Does one piece of a seek, a reload or a recovery, and says whether the playhead is reached.
    fn catch_up(&mut self) -> Outcome<bool> {
        let Some(session) = &mut self.session else { return Ok(true) };
        let was_reloading = session.is_reloading();
        let has_arrived = match session.recovering(Session::catch_up) {
            Err(error) if was_reloading && !session.is_reloading() => {
                (self.load_problems, self.status.is_stale, self.reload_started) = (vec![error], true, None);
                return Ok(false);
            }
            other => other?,
        };
        if session.recoveries() > self.recovered_at.map_or(0, |(count, _)| count) {
            (self.recovered_at, self.picture) = (Some((session.recoveries(), session.playhead())), None);
            say(recovered(session.playhead()));
        }
        self.status.revisions += u32::from(has_arrived && was_reloading);
        self.needs_picture |= has_arrived;
        Ok(has_arrived)
    }

    fn draw(&mut self) -> Outcome<()> {
        let (scale, is_running, started) = (self.scale(), self.is_running(), Instant::now());
        let Some((session, size)) = self.session.as_mut().zip(self.viewport).filter(|_| self.needs_picture) else {
            return Ok(());
        };
        let debug = (self.status.debug.0, &self.status.debug.1);
        let size = (size.as_vec2() * scale).round().as_uvec2();
        if let Some(comparison) = &mut self.comparison {
            comparison.draw(size, debug)?;
        }
        self.picture = Some(session.draw_as(size, debug)?);
        let earlier = session.end_frame();
        // Waiting here keeps frames from piling up in front of the window's own.
        session.gpu().wait(None)?;
        self.passes = session.pass_times().or(earlier).unwrap_or_else(|| std::mem::take(&mut self.passes));
        if is_running {
            self.resolution.observe(started.elapsed());
        }
        self.needs_picture = false;
        Ok(())
    }

    fn status(&mut self) -> Status {
        let is_stalling = self.is_running() && self.pacing.is_stalling();
        let progress = self.session.as_ref().and_then(Session::progress);
        if let Some(session) = self
            .session
            .as_ref()
            .filter(|session| progress.is_none() || session.is_reloading() || self.status.playback.is_none())
        {
            self.run_problems = session.problems();
            self.run_problems.retain(|problem| is_stalling || problem.code != Code::IntentQueueOverflow);
            self.run_problems
                .extend(session.show().remarks().cloned().chain(self.recovered_at.map(|(_, tick)| recovered(tick))));
            self.status.playback = Some(Playback {
                runtime: session.runtime().clone(),
                counters: session.counters().to_vec(),
                picture: self.picture.clone(),
                picture_scale: self.scale(),
                passes: self.passes.clone(),
                stage: session.stage(),
                stage_choice: session.stage_choice(),
                visibility: session.visibility(),
                is_cull_camera_frozen: session.is_cull_camera_frozen(),
                follows_recorded_camera: session.follows_recorded_camera(),
                queue_overflows: session.queue_overflows(),
                is_stalling,
                pool_bytes: session.pool_bytes(),
                recoveries: session.recoveries(),
            });
        }
        let unwritten = self.status.written.iter().filter_map(|written| written.as_ref().err());
        let mut problems: Vec<_> = self
            .load_problems
            .iter()
            .chain(&self.watch_problem)
            .chain(&self.failure)
            .chain(unwritten)
            .chain(&self.run_problems)
            .cloned()
            .collect();
        problems.sort_by_key(|problem| problem.severity);
        Status {
            problems,
            progress,
            timeline: self.session.as_ref().map(Timeline::of).unwrap_or_default(),
            observed: self.lab.observed(),
            thumbnails: Arc::clone(&self.gallery.pictures),
            export: self.exporter.status(),
            compared: self.comparison.as_ref().map(Comparison::status),
            ..self.status.clone()
        }
    }
}
