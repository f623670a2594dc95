//! The session, which joins a timeline, view settings and a renderer.
//!
//! It has a method only where several of its parts take part, and for the reads that every caller makes.
//! Everything else is asked of the part itself.

use std::{ops::Range, sync::Arc};

use glam::{UVec2, Vec3};

use super::{
    context::{GpuContext, PreparedScene},
    extent::FIRST_VIEW,
    floor_check::{BelowFloor, FloorCheck},
    fork::{Fork, present_settings},
    game_inputs::inputs_to_moment,
    inputs::InputLog,
    looping::Looping,
    picture::Picture,
    probe::SceneSnapshot,
    renderer::{PictureRequest, SessionRenderer},
    timeline::Timeline,
    view_settings::ViewSettings,
    visibility::Visibility,
};
use crate::{
    Coloring,
    device::Device,
    effect::{
        diagnostic::{Code, Result, catch_panic},
        source::{Action, Camera, CameraChange, Environment, Input, Scene},
    },
    engine::{
        runtime::{Counters, Runtime, TickRate},
        sim::Particles,
    },
    project::CompiledScene,
    stage::DebugView,
};

/// Plays one scene. Its methods say which of them wait for the GPU.
pub struct Session {
    timeline: Timeline,
    view: ViewSettings,
    looping: Looping,
    floor_check: FloorCheck,
    renderer: SessionRenderer,
}

impl Session {
    /// Opens a scene before its first tick. If the scene places no camera, one is placed to frame its particles.
    /// A repro brings its own inputs and view, and a game's moment its inputs.
    /// Without a `rate`, the scene's tick rate is used.
    pub fn open(context: &GpuContext, prepared: PreparedScene, rate: Option<TickRate>) -> Result<Self> {
        let scene_camera = prepared.compiled_scene().scene.camera;
        let repro = prepared.compiled_scene().repro.clone();
        let rate = rate.or_else(|| TickRate::new(prepared.compiled_scene().scene.hz?)).unwrap_or_default();
        let mut session = Self::without_inputs(context, prepared, rate)?;
        if let Some(manifest) = repro.as_ref().map(|repro| &repro.manifest) {
            session.timeline.resume(manifest);
            session.view = ViewSettings::from_saved(&manifest.view);
            session.looping.set_range(manifest.range.clone().filter(|range| !range.is_empty()));
        } else if scene_camera.position.is_none() {
            let framed = session.framing_camera(FIRST_VIEW)?;
            session.apply(Input::Camera(CameraChange {
                position: Some(framed.position),
                target: scene_camera.target.or(Some(framed.target)),
                ..CameraChange::default()
            }));
        }
        let compiled = Arc::clone(session.compiled_scene());
        for timed in compiled.game_moment.iter().flat_map(|moment| inputs_to_moment(&compiled, moment)) {
            session.timeline.apply_at(timed.tick, timed.input);
        }
        Ok(session)
    }

    fn new(timeline: Timeline, view: ViewSettings) -> Self {
        Self {
            timeline,
            view,
            looping: Looping::default(),
            floor_check: FloorCheck::default(),
            renderer: SessionRenderer::default(),
        }
    }

    /// Opens a scene before its first tick, for a session that takes its inputs and its view from another.
    pub(super) fn without_inputs(context: &GpuContext, prepared: PreparedScene, rate: TickRate) -> Result<Self> {
        Ok(Self::new(Timeline::new(context, prepared, rate)?, ViewSettings::default()))
    }

    /// Makes another session of the revision that is shown now. The copy stands before its first tick.
    pub fn fork(&self, kind: Fork) -> Result<Self> {
        let log = self.timeline.inputs().clone();
        Ok(match kind {
            Fork::Alongside => Self::new(self.timeline.fork_alongside()?, ViewSettings::default()),
            Fork::Offline => Self::new(self.timeline.fork_offline(log)?, self.view.clone()),
            Fork::PresentSettings => {
                let mut fork = Self::new(self.timeline.fork_offline(InputLog::default())?, self.view.clone());
                fork.apply(Input::Camera(self.camera().into()));
                for (player, action) in present_settings(self.runtime(), &log) {
                    fork.apply(Input::Player(Some(player), action));
                }
                fork.set_visibility(self.visibility());
                fork
            }
        })
    }

    /// A copy of what plays now, from which another thread can start probe runs.
    pub fn scene_snapshot(&self) -> SceneSnapshot {
        SceneSnapshot::new(self.timeline.context(), self.runtime())
    }

    /// The scene that plays as this session has, with the environment as it is drawn. Its players' effects
    /// are named by their paths below the project's root.
    pub fn recorded_scene(&self) -> Scene {
        self.compiled_scene().with_recorded_inputs(self.timeline.inputs().entries(), self.environment())
    }

    /// Takes the inputs and the view settings of `leader`, and starts a seek to its playhead.
    pub fn follow(&mut self, leader: &Self) {
        self.view = leader.view.clone();
        self.timeline.follow(leader.timeline.inputs(), leader.timeline.playhead());
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    pub fn timeline_mut(&mut self) -> &mut Timeline {
        &mut self.timeline
    }

    pub fn view(&self) -> &ViewSettings {
        &self.view
    }

    pub fn view_mut(&mut self) -> &mut ViewSettings {
        &mut self.view
    }

    pub fn gpu(&self) -> &Device {
        self.timeline.context().gpu()
    }

    pub fn compiled_scene(&self) -> &Arc<CompiledScene> {
        self.runtime().compiled_scene()
    }

    pub fn runtime(&self) -> &Runtime {
        self.timeline.runtime()
    }

    /// The newest counters that have arrived, for each emitter of each player. A seek makes them exact.
    pub fn counters(&self) -> &[Vec<Counters>] {
        self.timeline.run().counters()
    }

    /// Waits for the live particles of every emitter of every player.
    pub fn particles(&mut self) -> Result<Vec<Particles>> {
        self.timeline.run_mut().read_particles(|_, _| true)
    }

    /// Records an input at the playhead. It takes effect before the next tick.
    pub fn apply(&mut self, input: Input) {
        self.timeline.apply(input);
    }

    /// Runs the ticks of one frame, without waiting for the GPU. Ticks that overflow the queue are not run.
    pub fn play(&mut self, ticks: u32) -> Result<()> {
        while !self.catch_up()? {}
        let camera_before = *self.runtime().camera();
        let furthest_before = self.timeline.furthest();
        self.timeline.play(ticks)?;
        // On ticks that have never run, only a scene's script can move the camera. The script then takes the view back.
        if self.timeline.playhead() > furthest_before && camera_before != *self.runtime().camera() {
            self.view.follow_recorded_camera();
        }
        Ok(())
    }

    /// The ticks that play again and again.
    pub fn loop_range(&self) -> Option<Range<u32>> {
        self.looping.range()
    }

    pub fn set_loop_range(&mut self, range: Option<Range<u32>>) {
        self.looping.set_range(range);
    }

    /// Plays up to `ticks` ticks, but not past the end of the loop range. At the end, it seeks to the start.
    pub fn play_looping(&mut self, ticks: u32) -> Result<()> {
        let playhead = self.timeline.playhead();
        match self.looping.range() {
            Some(range) if playhead >= range.end => self.timeline.request_seek(range.start),
            range => self.play(ticks.min(range.map_or(u32::MAX, |range| range.end - playhead)))?,
        }
        Ok(())
    }

    /// Starts one-shot effects again once they have played out.
    pub fn loop_finished(&mut self) {
        self.looping.restart_finished(&mut self.timeline);
    }

    /// Brings the simulation to its state after `tick` ticks, and waits for it. It survives a lost device.
    pub fn seek(&mut self, tick: u32) -> Result<()> {
        self.recovering(|session| {
            if !(session.timeline.is_seeking() && session.timeline.playhead() == tick) {
                session.timeline.request_seek(tick);
            }
            while !session.catch_up()? {}
            Ok(())
        })
    }

    /// Does one bounded piece of a seek or a reload, and says whether the playhead is reached.
    pub fn catch_up(&mut self) -> Result<bool> {
        let was_reloading = self.timeline.is_reloading();
        self.timeline.catch_up(self.looping.start())?;
        if was_reloading && !self.timeline.is_reloading() {
            // The new revision may have other emitters, which isolation must mask too.
            self.set_visibility(self.visibility());
        }
        Ok(!self.timeline.is_seeking())
    }

    /// Runs `work`, and runs it again on a new device if the device is lost before or during it, for as
    /// long as the device's owner allows. After a loss the session is seeking to its playhead, so `work`
    /// must catch up before it reads anything.
    pub fn recovering<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        loop {
            let attempt = || {
                self.timeline.rebuild_if_lost()?;
                self.renderer.release_unless_on(self.timeline.context().gpu());
                work(self)
            };
            // wgpu unwinds from some calls when the driver goes away.
            match catch_panic("playing the effect", attempt).flatten() {
                Err(error)
                    if !matches!(error.code, Code::GpuUnavailable | Code::DeviceLost) && self.gpu().is_lost() => {}
                done => return done,
            }
        }
    }

    /// Replaces the sources for every tick. The old revision stays on show until [`Session::catch_up`]
    /// has brought the new one to the playhead, and for good if that fails.
    pub fn reload(&mut self, prepared: PreparedScene) -> Result<()> {
        let moved_camera =
            Some(prepared.compiled_scene().scene.camera).filter(|camera| *camera != self.compiled_scene().scene.camera);
        self.timeline.reload(prepared, moved_camera.map(Input::Camera))?;
        if moved_camera.is_some() {
            self.view.follow_recorded_camera();
        }
        Ok(())
    }

    /// The camera of the picture.
    pub fn camera(&self) -> Camera {
        self.view.camera(self.runtime())
    }

    /// Moves the camera of the picture and, unless the cull camera is frozen, records the move as an input.
    /// A change that would leave the camera without a position or a direction is ignored.
    pub fn set_camera(&mut self, change: CameraChange) {
        if let Some(input) = self.view.move_camera(change, self.timeline.runtime()) {
            self.apply(input);
        }
    }

    /// While the cull camera is frozen, culling and effects keep their camera, and only the picture's moves.
    pub fn freeze_cull_camera(&mut self, frozen: bool) {
        self.view.set_cull_camera_frozen(frozen);
        self.set_camera(self.camera().into());
    }

    /// The environment as it is drawn: the scene's, with the viewer's choices on top.
    pub fn environment(&self) -> Environment {
        self.view.environment(self.runtime())
    }

    /// What is muted at the playhead, and what is isolated and hidden.
    pub fn visibility(&self) -> Visibility {
        self.view.visibility().as_of(self.runtime())
    }

    /// Masks change at the playhead or, inside a loop, at its start, so that they hold all the way round.
    pub fn set_visibility(&mut self, mut visibility: Visibility) {
        visibility.prune(self.runtime());
        let playhead = self.timeline.playhead();
        let tick = self.looping.start().unwrap_or(playhead).min(playhead);
        for input in visibility.mask_inputs(self.runtime()) {
            self.timeline.apply_at(tick, input);
        }
        self.view.set_visibility(visibility);
    }

    /// A camera that sees, from `direction`, where the particles go. It waits for a pilot run.
    pub fn framing_camera(&mut self, direction: Vec3) -> Result<Camera> {
        self.floor_check.frame(&self.timeline, &self.view, direction)
    }

    /// What the last framing found under the floor, unless the effect, its position or the stage has changed since.
    pub fn below_floor(&self) -> Option<BelowFloor> {
        self.floor_check.finding(self.runtime()).filter(|_| self.environment().floor().is_some())
    }

    /// Raises a lone effect's player clear of the floor, starts it again there and frames it.
    pub fn lift_above_floor(&mut self) -> Result<()> {
        let Some(lift) = self.below_floor().and_then(|finding| finding.lift) else { return Ok(()) };
        let position = self.runtime().players()[0].home.position + Vec3::Y * lift;
        self.apply(Input::Player(None, Action::Position(position)));
        self.apply(Input::Player(None, Action::Restart));
        let direction = -self.camera().forward();
        let camera = self.framing_camera(direction.with_y(direction.y.max(FIRST_VIEW.y)).normalize())?;
        self.set_camera(camera.into());
        Ok(())
    }

    /// Submits a picture of the present state, without waiting for it.
    pub fn draw(&mut self, size: UVec2) -> Result<Picture> {
        self.draw_as(size, DebugView::Shaded, &Coloring::default())
    }

    /// Like [`Session::draw`], with a debug view.
    pub fn draw_as(&mut self, size: UVec2, debug: DebugView, coloring: &Coloring) -> Result<Picture> {
        let (run, context) = self.timeline.run_with_context();
        self.renderer.draw(run, context, PictureRequest { size, view: &self.view, debug, coloring })
    }

    /// Like [`Session::draw`], at `fraction` of the way through the next tick. The playhead stays where it is.
    pub fn draw_ahead(&mut self, size: UVec2, fraction: f64) -> Result<Picture> {
        if fraction == 0.0 {
            return self.draw(size);
        }
        let (run, context) = self.timeline.run_with_context();
        let request =
            PictureRequest { size, view: &self.view, debug: DebugView::Shaded, coloring: &Coloring::default() };
        run.with_partial_tick(fraction, context, |run| self.renderer.draw(run, context, request))
    }

    /// Takes over the pipelines and targets of a session that is ending, to save making them again.
    pub fn reuse_renderer_of(&mut self, old: Self) {
        self.renderer = old.renderer;
        self.renderer.release_unless_on(self.timeline.context().gpu());
    }
}
