//! The session: one show, the log of its inputs, and its simulation at the playhead.

use std::{ops::Range, sync::Arc};

use super::{
    engine::{Engine, Prepared},
    framing::FIRST_VIEW,
    history::History,
    inputs::InputLog,
    looping::Idleness,
    picture::{Renderer, Viewing},
    reload_restart::ReloadTimer,
    run::{Run, Tools},
};
use crate::{
    diagnostic::Outcome,
    gpu::{Gpu, Timer},
    project::Show,
    runtime::{Counters, Runtime, TickRate},
    source::{CameraChange, Input},
};

/// The bytes that checkpoints may take, unless a session is given another budget.
pub const CHECKPOINT_BUDGET: u64 = 512 << 20;

/// Plays one show. Its methods say which of them wait for the GPU.
pub struct Session {
    pub(super) engine: Engine,
    /// What is shown.
    pub(super) run: Run,
    /// Another revision on its way to the playhead, which replaces the shown one when it arrives.
    pub(super) coming: Option<Run>,
    /// Times that revision's way, until it has been decided whether players must restart.
    pub(super) reload_timer: Option<ReloadTimer>,
    pub(super) is_dragging: bool,
    /// The ticks that are to have run, and the most that ever have.
    pub(super) playhead: u32,
    pub(super) furthest: u32,
    /// The shown run is not at the playhead, or its counters are not.
    pub(super) is_seeking: bool,
    pub(super) log: InputLog,
    /// The ticks that play again and again.
    pub loop_range: Option<Range<u32>>,
    pub(super) viewing: Viewing,
    pub(super) floor_survey: Option<super::placement::FloorSurvey>,
    pub(super) queue_overflows: u32,
    pub(super) idleness: Idleness,
    pub(super) recoveries: u32,
    pub(super) is_interactive: bool,
    pub(super) renderer: Option<Renderer>,
    pub(super) timer: Option<Timer>,
}

impl Session {
    /// Opens a show before its first tick. Where it places no camera, one frames its particles.
    /// A repro brings its inputs and its view. Without a `rate`, it is the repro's or the scene's.
    pub fn open(engine: &Engine, prepared: Prepared, rate: Option<TickRate>) -> Outcome<Self> {
        let (placed, repro) = (prepared.show.scene.camera, prepared.show.repro.clone());
        let rate = rate.or_else(|| TickRate::new(prepared.show.scene.hz?)).unwrap_or_default();
        let mut session = Self::around(engine, Run::new(engine, prepared, rate, CHECKPOINT_BUDGET)?);
        if let Some(repro) = repro {
            session.resume(&repro.manifest);
        } else if placed.position.is_none() {
            let framed = session.framed(FIRST_VIEW)?;
            let target = placed.target.or(Some(framed.target));
            session.apply(Input::Camera(CameraChange {
                position: Some(framed.position),
                target,
                ..CameraChange::default()
            }));
        }
        Ok(session)
    }

    pub(super) fn around(engine: &Engine, run: Run) -> Self {
        Self {
            engine: engine.clone(),
            run,
            coming: None,
            reload_timer: None,
            is_dragging: false,
            playhead: 0,
            furthest: 0,
            is_seeking: false,
            log: InputLog::default(),
            loop_range: None,
            viewing: Viewing::default(),
            floor_survey: None,
            queue_overflows: 0,
            idleness: Idleness::default(),
            recoveries: 0,
            is_interactive: false,
            renderer: None,
            timer: None,
        }
    }

    pub(super) fn split(&mut self) -> (&mut Run, Option<&mut Run>, Tools<'_>) {
        let tools = Tools {
            engine: &self.engine,
            log: &self.log,
            timer: self.timer.as_ref(),
            is_interactive: self.is_interactive,
        };
        (&mut self.run, self.coming.as_mut(), tools)
    }

    /// Makes seeks leave out the cycles before a restart, and fill the history finely. The
    /// particles are the same; a runaway loop in such a cycle goes unreported.
    pub fn make_interactive(&mut self) {
        self.is_interactive = true;
    }

    /// With a budget of 0, every seek backwards starts from tick 0.
    pub fn set_checkpoint_budget(&mut self, bytes: u64) {
        self.run.checkpoints.forget_from(0);
        self.run.checkpoints.budget = bytes;
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn gpu(&self) -> &Gpu {
        self.engine.gpu()
    }

    pub fn show(&self) -> &Arc<Show> {
        self.runtime().show()
    }

    pub fn runtime(&self) -> &Runtime {
        self.run.runtime()
    }

    /// The ticks that have run, or will have once a seek arrives.
    pub fn playhead(&self) -> u32 {
        self.playhead
    }

    /// The latest that the playhead has been.
    pub fn furthest(&self) -> u32 {
        self.furthest
    }

    /// The newest counters that have arrived, for each emitter of each player. A seek makes them exact.
    pub fn counters(&self) -> &[Vec<Counters>] {
        self.run.simulation.counters()
    }

    /// The live particles of all emitters, by those counters.
    pub fn alive(&self) -> u64 {
        self.counters().iter().flatten().map(|counters| u64::from(counters.alive)).sum()
    }

    pub fn history(&self) -> &Arc<History> {
        &self.run.history
    }

    /// The bytes that particles and their trails take on the GPU.
    pub fn pool_bytes(&self) -> u64 {
        self.run.simulation.pools.iter().map(|pool| pool.bytes()).sum()
    }

    /// The ticks of the checkpoints, and the bytes that they take.
    pub fn checkpoints(&self) -> (Vec<u32>, u64) {
        (self.run.checkpoints.ticks().collect(), self.run.checkpoints.bytes())
    }

    /// At most how many slots the next tick works on, whatever the capacities are.
    #[cfg(test)]
    pub fn slots_bound(&self) -> u64 {
        self.run.simulation.slots_bound()
    }

    /// How often more ticks fell due than a frame can take.
    pub fn queue_overflows(&self) -> u32 {
        self.queue_overflows
    }

    /// Runs the ticks of one frame, without waiting for the GPU. Those past the queue's length are not run.
    pub fn play(&mut self, ticks: u32) -> Outcome<()> {
        while !self.catch_up()? {}
        let before = *self.runtime().camera();
        let (run, _, tools) = self.split();
        self.queue_overflows += u32::from(run.frame(ticks, tools)?.is_err());
        self.playhead = self.runtime().ticks_run();
        // New ticks move the camera only by a scene's script, which then takes the view back.
        if self.playhead > self.furthest && before != *self.runtime().camera() {
            self.follow_recorded_camera();
        }
        self.furthest = self.furthest.max(self.playhead);
        Ok(())
    }

    /// Takes the counters that have arrived and asks for new ones, without waiting.
    pub fn poll_counters(&mut self) -> Outcome<()> {
        self.run.poll_counters()
    }

    /// Moves the playhead, in place of any seek that is under way. [`Session::catch_up`] does the work.
    pub fn aim(&mut self, tick: u32) {
        (self.playhead, self.furthest, self.is_seeking) = (tick, self.furthest.max(tick), true);
        let (shown, coming, tools) = self.split();
        coming.unwrap_or(shown).head_for(tick, tools);
    }

    /// Brings the simulation to the state after `tick` ticks, and waits for it. It outlasts a lost device.
    pub fn seek(&mut self, tick: u32) -> Outcome<()> {
        self.recovering(|session| {
            if !(session.is_seeking && session.playhead == tick) {
                session.aim(tick);
            }
            while !session.catch_up()? {}
            Ok(())
        })
    }

    /// How far a seek or a reload has come, from 0 to 1, while one is under way.
    pub fn progress(&self) -> Option<f32> {
        let at = self.coming.as_ref().unwrap_or(&self.run).runtime().ticks_run();
        self.is_seeking.then(|| at as f32 / self.playhead.max(1) as f32)
    }

    /// Does one bounded piece of a seek or a reload, and says whether the playhead is reached.
    pub fn catch_up(&mut self) -> Outcome<bool> {
        if !self.is_seeking {
            return Ok(true);
        }
        let playhead = self.playhead;
        let (shown, coming, tools) = self.split();
        let run = coming.unwrap_or(shown);
        let advanced = run.advance(playhead, tools, |_| ());
        self.is_seeking = !run.is_at(playhead) || advanced.is_err();
        if advanced.is_err() && !self.gpu().is_lost() {
            // The last good revision goes on. If it is the one that failed, nothing is left to do.
            self.is_seeking = false;
            if self.coming.take().is_some() {
                self.aim(playhead);
            }
        }
        advanced?;
        if self.is_seeking {
            self.restart_if_reload_is_slow();
        }
        if let Some(run) = self.coming.take_if(|_| !self.is_seeking) {
            self.run = run;
            self.set_visibility(self.visibility());
        }
        Ok(!self.is_seeking)
    }
}
