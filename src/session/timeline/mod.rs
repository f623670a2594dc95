//! The timeline: a playhead, a log of inputs, and the simulation that is brought to the playhead with them.
//!
//! This file moves the playhead. The files beside it change the inputs, the revision and the device, and
//! each of those changes ends in a seek.

mod recording;
mod recovery;
mod reload;
mod reload_restart;
mod renumbering;

use serde_json::{Value, json};

pub use self::{recovery::recovered, reload_restart::longest_life};
use self::{reload_restart::ReloadTimer, renumbering::OrphanedInputs};
use super::{
    context::{GpuContext, PreparedScene},
    inputs::InputLog,
    run::{CHECKPOINT_BUDGET, Run, SimContext},
};
use crate::{
    device::{GpuTimer, PassTime},
    effect::diagnostic::{Diagnostic, Result},
    engine::runtime::{Runtime, TickRate, player_snapshot, queue_overflow},
};

/// What remains to be done before the simulation on show is at the playhead.
enum State {
    /// The run is at the playhead.
    Arrived,
    /// The run, or its counters, are not yet at the playhead.
    Seeking,
    /// Another revision is on its way to the playhead, and replaces the run when it arrives.
    Reloading(Box<PendingRevision>),
}

struct PendingRevision {
    run: Run,
    /// Times the reload, until it has been decided whether players must restart.
    timer: Option<ReloadTimer>,
}

/// Keeps one simulation at a playhead, whatever happens to the playhead, the inputs, the sources or the device.
pub struct Timeline {
    context: GpuContext,
    /// The simulation on show.
    run: Run,
    state: State,
    log: InputLog,
    orphaned_inputs: Vec<OrphanedInputs>,
    playhead: u32,
    furthest: u32,
    is_interactive: bool,
    is_dragging: bool,
    queue_overflows: u32,
    recoveries: u32,
    timer: Option<GpuTimer>,
}

impl Timeline {
    pub(super) fn new(context: &GpuContext, prepared: PreparedScene, rate: TickRate) -> Result<Self> {
        Ok(Self::with_run(context, Run::new(context, prepared, rate, CHECKPOINT_BUDGET)?, InputLog::default()))
    }

    fn with_run(context: &GpuContext, mut run: Run, log: InputLog) -> Self {
        run.apply_due_inputs(&log);
        Self {
            context: context.clone(),
            run,
            state: State::Arrived,
            log,
            orphaned_inputs: Vec::new(),
            playhead: 0,
            furthest: 0,
            is_interactive: false,
            is_dragging: false,
            queue_overflows: 0,
            recoveries: 0,
            timer: None,
        }
    }

    /// A copy before its first tick, with the same inputs and half the checkpoint budget.
    pub(super) fn fork_alongside(&self) -> Result<Self> {
        let run = self.run.fresh_copy(&self.context, self.run.checkpoint_budget() / 2)?;
        Ok(Self { is_interactive: self.is_interactive, ..Self::with_run(&self.context, run, self.log.clone()) })
    }

    /// A copy before its first tick, with the inputs of `log` and no checkpoints.
    pub(super) fn fork_offline(&self, log: InputLog) -> Result<Self> {
        Ok(Self::with_run(&self.context, self.run.fresh_copy(&self.context, 0)?, log))
    }

    /// Makes seeks skip the cycles before a restart, and record the history finely. The particles
    /// are the same, but a runaway loop in a skipped cycle goes unreported.
    pub fn make_interactive(&mut self) {
        self.is_interactive = true;
    }

    pub fn context(&self) -> &GpuContext {
        &self.context
    }

    /// The simulation on show.
    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn run_mut(&mut self) -> &mut Run {
        &mut self.run
    }

    pub fn runtime(&self) -> &Runtime {
        self.run.runtime()
    }

    /// The run on show, and what it needs to simulate.
    pub(super) fn run_with_context(&mut self) -> (&mut Run, SimContext<'_>) {
        let Self { context, log, timer, is_interactive, run, .. } = self;
        (run, SimContext { shared: context, log, timer: timer.as_ref(), is_interactive: *is_interactive })
    }

    /// The run that a seek moves, which is the pending revision if there is one, and what it needs to simulate.
    fn newest_run_with_context(&mut self) -> (&mut Run, SimContext<'_>) {
        let Self { context, log, timer, is_interactive, run, state, .. } = self;
        let run = if let State::Reloading(pending) = state { &mut pending.run } else { run };
        (run, SimContext { shared: context, log, timer: timer.as_ref(), is_interactive: *is_interactive })
    }

    fn pending_run(&self) -> Option<&Run> {
        if let State::Reloading(pending) = &self.state { Some(&pending.run) } else { None }
    }

    /// The number of ticks that have run, or will have once a seek arrives.
    pub fn playhead(&self) -> u32 {
        self.playhead
    }

    /// The latest tick that the playhead has reached.
    pub fn furthest(&self) -> u32 {
        self.furthest
    }

    /// Whether a seek or a reload is under way.
    pub fn is_seeking(&self) -> bool {
        !matches!(self.state, State::Arrived)
    }

    /// How far a seek or a reload has come, from 0 to 1, while one is under way.
    pub fn progress(&self) -> Option<f32> {
        let reached = self.pending_run().unwrap_or(&self.run).runtime().ticks_run();
        self.is_seeking().then(|| reached as f32 / self.playhead.max(1) as f32)
    }

    /// How often more ticks fell due than a frame can take.
    pub fn queue_overflows(&self) -> u32 {
        self.queue_overflows
    }

    /// Runs the ticks of one frame. No seek may be under way.
    pub(super) fn play(&mut self, ticks: u32) -> Result<()> {
        let (run, context) = self.run_with_context();
        self.queue_overflows += u32::from(run.play_frame(ticks, context)?.is_err());
        self.playhead = self.runtime().ticks_run();
        self.furthest = self.furthest.max(self.playhead);
        Ok(())
    }

    /// Moves the playhead, in place of any seek that is under way. The session's `catch_up` does the work.
    pub fn request_seek(&mut self, tick: u32) {
        self.playhead = tick;
        self.furthest = self.furthest.max(tick);
        if !self.is_seeking() {
            self.state = State::Seeking;
        }
        let (run, context) = self.newest_run_with_context();
        run.begin_seek(tick, context);
    }

    /// Requests a seek to `ticks` after the playhead, or before it if that is negative.
    pub fn request_seek_by(&mut self, ticks: i32) {
        self.request_seek(self.playhead.saturating_add_signed(ticks));
    }

    /// Does one bounded piece of a seek or a reload. `loop_start` is the tick that playback keeps returning to.
    pub(super) fn catch_up(&mut self, loop_start: Option<u32>) -> Result<()> {
        if !self.is_seeking() {
            return Ok(());
        }
        let playhead = self.playhead;
        let (run, context) = self.newest_run_with_context();
        match run.advance(playhead, context, |_| ()).map(|()| run.is_at(playhead)) {
            Ok(true) => {
                if let State::Reloading(pending) = std::mem::replace(&mut self.state, State::Arrived) {
                    self.run = pending.run;
                }
            }
            Ok(false) => self.restart_if_reload_is_slow(loop_start),
            // The seek goes on once the device has been replaced.
            Err(error) if self.context.gpu().is_lost() => return Err(error),
            Err(error) => {
                // The last good revision goes on. If that is the one that failed, nothing is left to do.
                if let State::Reloading(failed) = std::mem::replace(&mut self.state, State::Arrived) {
                    let shown = self.runtime().compiled_scene().clone();
                    self.renumber_inputs(failed.run.runtime().compiled_scene(), &shown);
                    self.request_seek(playhead);
                }
                return Err(error);
            }
        }
        Ok(())
    }

    /// What has gone wrong while simulating. A problem that many players share is listed once.
    pub fn problems(&self) -> Vec<Diagnostic> {
        self.run.problems().into_iter().chain((self.queue_overflows > 0).then(queue_overflow)).collect()
    }

    /// Waits for what `emberscope inspect` prints.
    pub fn snapshot(&mut self) -> Result<Value> {
        let hash = self.run.state_hash()?;
        let players = self.run.counters().iter().enumerate();
        let players = players
            .map(|(player, counters)| player_snapshot(self.runtime(), player, counters, self.queue_overflows > 0));
        let mut players: Vec<_> = players.collect();
        for log in self.run.read_gpu_events(0..players.len())? {
            players[log.player]["emitters"][log.emitter]["gpuEvents"] = log.to_json();
        }
        Ok(json!({ "tick": self.playhead, "stateHash": hash, "players": players }))
    }

    /// Ends a timed frame, and returns the pass times of the newest frame that the GPU has finished, if any.
    /// Passes are timed from the first call on.
    pub fn end_frame(&mut self) -> Option<Vec<PassTime>> {
        let gpu = self.context.gpu();
        self.timer.get_or_insert_with(|| GpuTimer::new(gpu)).end_frame(gpu);
        self.pass_times()
    }

    /// The pass times of the newest frame that the GPU has finished since the last call.
    pub fn pass_times(&mut self) -> Option<Vec<PassTime>> {
        self.timer.as_mut()?.take_finished_frame(self.context.gpu())
    }
}
