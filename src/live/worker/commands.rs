//! Handles commands. The match has no catch-all arm, so a new command does not compile until it is handled here.

use std::path::PathBuf;

use glam::Vec2;

use super::Worker;
use crate::{
    effect::{
        diagnostic::Result,
        source::{Action, Input, TimedInput},
    },
    live::{
        camera::{CameraMove, frame_box, orbit, pan, zoom},
        command::{Command, Event, OverwriteRefusal},
        comparison::Comparison,
        loader::LoadRequest,
        saving::{FollowUp, SaveRequest, SaveSource},
        status::DebugSettings,
        tick_rates::RateComparison,
    },
    project::Overwrite,
    session::{Session, fit_color_range},
    tools::analysis::pick_particle,
};

impl Worker {
    pub(super) fn handle_command(&mut self, command: Command) -> Result<()> {
        self.viewport.request_redraw();
        match command {
            Command::Open { path, root } => {
                self.retry();
                self.saver.clear();
                self.open(path, root);
            }
            Command::PlayEntry(entry) => self.switch_entry(LoadRequest::PlayEntry(entry)),
            Command::ContinueIn(entry) => {
                self.switch_entry(LoadRequest::PlayEntry(entry));
                self.transport.keeps_pause = true;
            }
            Command::OpenSnapshot { snapshot, on_failure } => {
                self.switch_entry(LoadRequest::OpenSnapshot { snapshot, on_failure })
            }
            Command::GoToGameMoment(moment) => self.switch_entry(LoadRequest::GoToGameMoment(moment)),
            Command::Edit { edits, on_shown } => {
                self.saver.clear_problems();
                self.reloader.edit(edits, on_shown);
            }
            Command::Random(random) => self.reloader.request(LoadRequest::Random(random)),
            Command::EntryRandom(random) => self.reloader.request(LoadRequest::EntryRandom(random)),
            Command::Reload => {
                self.saver.clear_error();
                self.reloader.request(LoadRequest::Reload);
            }
            Command::Save { request, overwrite } => self.save(request, &overwrite),
            Command::Export(job) => {
                if let Some(session) = &self.session {
                    self.exporter.start(session, job, &self.waker)?;
                }
            }
            Command::CancelExport => self.exporter.cancel(),
            Command::Play(is_playing) => {
                if is_playing {
                    self.retry();
                }
                self.transport.is_playing = is_playing;
            }
            Command::AutoLoop(auto_loop) => self.transport.auto_loop = auto_loop,
            Command::Viewport(size) => {
                self.viewport.resize(size);
                if let Some(session) = &mut self.session {
                    self.viewport.apply_aspect(session);
                }
            }
            Command::Step(ticks) => {
                self.retry();
                if let Some(session) = &mut self.session {
                    session.timeline_mut().request_seek_by(ticks);
                    self.transport.is_playing = false;
                }
            }
            Command::Seek(tick) => {
                if let Some(session) = &mut self.session {
                    session.timeline_mut().request_seek(tick);
                    self.recovery.clear_failure();
                }
            }
            Command::LoopRange(range) => {
                self.with_session(|session| session.set_loop_range(range.filter(|range| !range.is_empty())));
            }
            Command::Seed(seed) => {
                self.with_session(|session| session.timeline_mut().set_seeds(seed));
                self.step_if_paused();
            }
            Command::Input(input) => self.apply_input(input),
            Command::RaiseEvent { channel, uv } => {
                if let Some((session, picture)) = self.session.as_mut().zip(self.viewport.picture()) {
                    session.timeline_mut().raise(&channel, picture.point_at(uv)?);
                }
            }
            Command::TeleportPlayer { player, uv } => {
                if let Some((session, picture)) = self.session.as_mut().zip(self.viewport.picture()) {
                    session.timeline_mut().teleport(player, picture.point_at(uv)?);
                    self.step_if_paused();
                }
            }
            Command::DeleteInputs(inputs) => self.with_session(|session| delete_inputs(session, inputs)),
            Command::Visibility(visibility) => self.with_session(|session| session.set_visibility(visibility)),
            Command::Camera(camera_move) => self.move_camera(camera_move)?,
            Command::LiftAboveFloor => {
                self.pacer.stop();
                self.session.as_mut().map(Session::lift_above_floor).transpose()?;
                self.step_if_paused();
            }
            Command::FollowRecordedCamera => self.with_session(|session| session.view_mut().follow_recorded_camera()),
            Command::FreezeCullCamera(is_frozen) => self.with_session(|session| session.freeze_cull_camera(is_frozen)),
            Command::RestoreSetup(setup) => self.with_session(|session| session.apply_setup(&setup)),
            Command::Stage(choice) => self.with_session(|session| session.view_mut().choose_stage(choice)),
            Command::Pin(is_pinned) => {
                self.comparison = self.session.as_ref().filter(|_| is_pinned).map(Comparison::pin).transpose()?;
                self.tick_rates.take_if(|_| is_pinned);
            }
            Command::CompareTickRates(is_on) => {
                self.tick_rates = is_on.then(RateComparison::default);
                self.comparison.take_if(|_| is_on);
            }
            Command::QueryLab(query) => self.lab.set_query(query),
            Command::Fit(request) => self.lab.request_fit(request),
            Command::PickAt(uv) => self.pick_particle(uv)?,
            Command::FollowParticle(pick) => self.lab.follow_particle(pick),
            Command::DebugView { settings, fit_range } => self.set_debug_view(settings, fit_range)?,
            Command::PauseOnFault(pauses) => self.transport.pauses_on_fault = pauses,
            Command::GoToFault => {
                if self.session.as_mut().is_some_and(|session| self.faults.seek_to_fault(session)) {
                    self.transport.is_playing = false;
                }
            }
            Command::LoseDevice => self.with_session(|session| session.gpu().simulate_device_loss()),
        }
        Ok(())
    }

    /// Applies `change` to the session. It does nothing while there is no session.
    fn with_session(&mut self, change: impl FnOnce(&mut Session)) {
        if let Some(session) = &mut self.session {
            change(session);
        }
    }

    /// Forgets the failure that stopped the effect, because the user has asked for it to run.
    fn retry(&mut self) {
        self.recovery.allow_retry();
        if self.reloader.needs_session() && !self.index.is_opening() {
            self.reloader.request(LoadRequest::Reload);
        }
    }

    /// Runs one tick while paused, for changes that show only once a tick has run.
    fn step_if_paused(&mut self) {
        if !self.transport.is_playing {
            self.with_session(|session| session.timeline_mut().request_seek_by(1));
        }
    }

    /// Asks the loader for something else to play in the open project.
    fn switch_entry(&mut self, request: LoadRequest) {
        self.transport.keeps_pause = false;
        self.retry();
        self.saver.clear_problems();
        self.reloader.request(request);
    }

    fn open(&mut self, path: PathBuf, root: Option<PathBuf>) {
        self.transport.keeps_pause = false;
        self.index.begin_opening();
        self.reloader.request(LoadRequest::Open { path, root });
    }

    fn save(&mut self, request: SaveRequest, overwrite: &Overwrite) {
        let Some(session) = &mut self.session else { return };
        self.pacer.stop();
        let source = SaveSource {
            session,
            viewport_size: self.viewport.size(),
            preset: self.index.preset(),
            table: self.lab.results().table,
        };
        match self.saver.save(request.clone(), overwrite, source) {
            Some(FollowUp::Open(path)) => {
                self.open(path, None);
                // The unpacked files show the moment that the repro was paused at.
                self.transport.keeps_pause = true;
            }
            Some(FollowUp::ConfirmOverwrite(files)) => {
                let retry = Box::new(Command::Save { request, overwrite: overwrite.extended_with(&files) });
                self.publisher.emit(Event::OverwriteRefused(OverwriteRefusal { files, retry }));
            }
            None => {}
        }
    }

    fn apply_input(&mut self, input: Input) {
        let restarts = matches!(input, Input::Player(_, Action::Restart | Action::Replay));
        self.with_session(|session| session.apply(input));
        if restarts {
            self.step_if_paused();
        }
    }

    fn move_camera(&mut self, camera_move: CameraMove) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let camera = session.camera();
        let moved = match camera_move {
            CameraMove::Orbit(offset) => orbit(&camera, offset),
            CameraMove::Pan(offset) => pan(&camera, offset),
            CameraMove::Zoom(factor) => zoom(&camera, factor),
            CameraMove::FrameBox(bounds) => frame_box(&camera, bounds),
            CameraMove::Frame => {
                self.pacer.stop();
                session.framing_camera(-camera.forward())?
            }
        };
        session.set_camera(moved.into());
        Ok(())
    }

    fn pick_particle(&mut self, uv: Vec2) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let camera =
            self.viewport.picture().filter(|_| session.timeline().progress().is_none()).map(|picture| picture.camera);
        let picked = camera.map(|camera| pick_particle(session, &camera, uv)).transpose()?.flatten();
        self.transport.is_playing &= picked.is_none();
        self.lab.follow_particle(picked);
        Ok(())
    }

    fn set_debug_view(&mut self, mut settings: DebugSettings, fit_range: bool) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        if fit_range {
            fit_color_range(&mut settings.coloring, &session.particles()?);
        }
        self.viewport.set_debug(settings);
        Ok(())
    }
}

fn delete_inputs(session: &mut Session, mut inputs: Vec<TimedInput>) {
    inputs.sort_by_key(|input| input.tick);
    session.timeline_mut().delete_inputs(|recorded| {
        let first = inputs.partition_point(|input| input.tick < recorded.tick);
        inputs[first..].iter().take_while(|input| input.tick == recorded.tick).any(|input| input == recorded)
    });
}
