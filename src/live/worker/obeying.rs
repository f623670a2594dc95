//! Carries out each command.

use super::Worker;
use crate::live::{CameraMove, Command, Refusal, comparison::Comparison, loader::Request, orbit, saving};
use crate::{
    analysis::pick,
    capture::unpack,
    diagnostic::{Diagnostic, Outcome},
    project::{Overwrite, export_pack},
    source::{Action, Input},
};
use std::path::PathBuf;

impl Worker {
    pub(super) fn obey(&mut self, command: Command) -> Outcome<()> {
        self.status.commands += 1;
        if matches!(command, Command::Open(..) | Command::Choose(_) | Command::Edit(_) | Command::SavePack(..)) {
            self.status.losses.clear();
        }
        if matches!(command, Command::Open(..) | Command::Choose(_) | Command::Edit(_) | Command::Reload) {
            self.status.written.take_if(|written| written.is_err());
        }
        self.needs_picture = true;
        match command {
            Command::Open(path, root) => self.open(path, root),
            Command::Choose(entry) => self.loader.send(Request::Choose(entry)),
            Command::Edit(edits) => {
                self.is_dragging = edits.is_dragging;
                self.loader.send(Request::Edit(edits));
            }
            Command::Random(random) => self.loader.send(Request::Random(random)),
            Command::Export(None) => self.exporter.cancel(),
            Command::Reload => self.loader.send(Request::Reload),
            Command::Play(playing) => self.status.is_playing = playing,
            Command::AutoLoop(loops) => self.status.auto_loop = loops,
            Command::Viewport(size) => {
                self.viewport = size;
                self.record_aspect();
            }
            Command::Observe(wanted) => self.lab.wanted = wanted,
            Command::Follow(pick) => self.lab.choose(pick),
            Command::PauseOnFault(pauses) => self.status.pauses_on_fault = pauses,
            Command::GoToFault => self.go_to_fault(),
            Command::Capture(_)
            | Command::SaveScene(_)
            | Command::Unpack(_)
            | Command::SaveCsv(_)
            | Command::SavePack(..) => self.write_or_ask(command, &Overwrite::Nothing),
            Command::Overwriting(command, overwrite) => self.write_or_ask(*command, &overwrite),
            other => return self.obey_in_session(other),
        }
        Ok(())
    }

    fn open(&mut self, path: PathBuf, root: Option<PathBuf>) {
        self.status.is_opening = true;
        self.loader.send(Request::Open(path, root));
    }

    /// A file that cannot be written stops nothing.
    fn write_or_ask(&mut self, command: Command, overwrite: &Overwrite) {
        let written = self.write(command.clone(), overwrite);
        let retry = |overwrite| Command::Overwriting(Box::new(command), overwrite);
        self.status.refusal = written.as_ref().err().and_then(|error| Refusal::of(error, overwrite, retry));
        self.status.written = written.transpose().filter(|_| self.status.refusal.is_none());
    }

    fn write(&mut self, command: Command, overwrite: &Overwrite) -> Outcome<Option<PathBuf>> {
        let Some(session) = &mut self.session else { return Ok(None) };
        self.pacing.stop();
        let written = match command {
            Command::Capture(note) => saving::save_repro(session, self.viewport, &note)?,
            Command::SaveScene(path) => saving::save_scene(session, path, self.status.preset(), overwrite)?,
            Command::SaveCsv(path) => {
                let Some(table) = self.lab.observed().table else { return Ok(None) };
                saving::save_csv(session, &table, path, overwrite)?
            }
            Command::SavePack(player, path) => {
                let show = session.show();
                let Some(effect) = show.cast.get(player).map(|effect| &show.effects[*effect]) else { return Ok(None) };
                self.status.losses = export_pack(show, effect, &path, overwrite).map_err(Diagnostic::first)?;
                path
            }
            Command::Unpack(folder) => {
                let scene = unpack(session.show(), &folder, overwrite)?;
                self.open(scene.clone(), None);
                scene
            }
            _ => unreachable!("no other command writes a file"),
        };
        Ok(Some(written))
    }

    fn obey_in_session(&mut self, command: Command) -> Outcome<()> {
        let is_paused = !self.status.is_playing;
        let Some(session) = &mut self.session else { return Ok(()) };
        // These show only once a tick has run, so while paused they run one.
        let steps = is_paused
            && matches!(
                command,
                Command::Seed(_)
                    | Command::LiftAboveFloor
                    | Command::Input(Input::Player(_, Action::Restart | Action::Replay))
            );
        match command {
            Command::Step(ticks) => {
                session.aim(session.playhead().saturating_add_signed(ticks));
                (self.status.is_playing, self.failure) = (false, None);
            }
            Command::Seek(tick) => {
                session.aim(tick);
                self.failure = None;
            }
            Command::LoopRange(range) => session.loop_range = range.filter(|range| !range.is_empty()),
            Command::Seed(seed) => session.set_seeds(seed),
            Command::Input(input) => session.apply(input),
            Command::Raise(channel, place) => {
                if let Some(picture) = &self.picture {
                    session.raise(&channel, picture.point_at(place)?);
                }
            }
            Command::Delete(mut inputs) => {
                inputs.sort_by_key(|timed| timed.tick);
                let from = |tick: u32| inputs[inputs.partition_point(|timed| timed.tick < tick)..].iter();
                session.delete_inputs(|own| {
                    from(own.tick).take_while(|timed| timed.tick == own.tick).any(|timed| timed == own)
                });
            }
            Command::Visibility(visibility) => session.set_visibility(visibility),
            Command::LiftAboveFloor => {
                self.pacing.stop();
                session.lift_above_floor()?;
            }
            Command::FollowRecordedCamera => session.follow_recorded_camera(),
            Command::FreezeCullCamera(frozen) => session.freeze_cull_camera(frozen),
            Command::Stage(choice) => session.choose_stage(choice),
            Command::Pin(pins) => self.comparison = pins.then(|| Comparison::pin(session)).transpose()?,
            Command::PickAt(place) => {
                let camera =
                    self.picture.as_ref().filter(|_| session.progress().is_none()).map(|picture| picture.camera);
                let found = camera.map(|camera| pick(session, &camera, place)).transpose()?.flatten();
                self.status.is_playing &= found.is_none();
                self.lab.choose(found);
            }
            Command::View(view, mut coloring, fits) => {
                if fits {
                    session.fit_range(&mut coloring)?;
                }
                self.status.debug = (view, coloring);
            }
            Command::Export(Some(job)) => self.exporter.start(session, job, &self.inbox)?,
            Command::LoseDevice => session.gpu().lose(),
            Command::Camera(motion) => {
                let camera = session.camera();
                let moved = match motion {
                    CameraMove::Orbit(by) => orbit::orbit(&camera, by),
                    CameraMove::Pan(by) => orbit::pan(&camera, by),
                    CameraMove::Zoom(factor) => orbit::zoom(&camera, factor),
                    CameraMove::Frame => {
                        self.pacing.stop();
                        session.framed(-camera.forward())?
                    }
                };
                session.set_camera(moved.into());
            }
            _ => unreachable!("`obey` handles the commands that need no session"),
        }
        if steps {
            session.aim(session.playhead().saturating_add(1));
        }
        Ok(())
    }
}
