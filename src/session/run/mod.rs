//! One simulation of one revision. Scrubbing, reloading, recovering, replaying and framing are all
//! the same two steps: [`Run::begin_seek`] to a tick, and [`Run::advance`] until the run is there.

mod checkpoints;
mod history;
mod inspection;
mod rehearsal;
mod seeking;
mod skipping;

use std::{collections::VecDeque, sync::Arc};

use self::{checkpoints::Checkpoints, skipping::SkipPlan};
pub use self::{history::History, rehearsal::Rehearsal};
use super::{
    context::{GpuContext, PreparedScene},
    inputs::{Cursor, InputLog},
    scenery::{have_same_poses, reads_scene_depth, scenery_at},
};
use crate::{
    device::{Device, GpuTimer},
    effect::diagnostic::Result,
    engine::{
        draw::GpuRenderers,
        runtime::{QueueFull, Runtime, TickPlan, TickRate},
        sim::{Simulation, SimulationCheckpoint, Stepping},
    },
};

/// The bytes that checkpoints may take, unless a run is given another budget.
pub const CHECKPOINT_BUDGET: u64 = 512 << 20;

/// The CPU's and the GPU's state of one revision at one tick, with the checkpoints and history of its earlier ticks.
pub struct Run {
    gpu: Device,
    prepared: PreparedScene,
    cursor: Cursor,
    simulation: Simulation,
    skips: SkipPlan,
    checkpoints: Checkpoints,
    history: Arc<History>,
    /// The submissions of a seek that the GPU may not have finished.
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    /// An input before the present tick has changed, so the state is no longer right.
    is_stale: bool,
    reads_scene_depth: bool,
    /// The run is one step of a drag, so it takes no checkpoints and leaves its history as it got it.
    is_drag_step: bool,
    /// How seeks run their ticks. Playing never leaps.
    seek_stepping: Stepping,
}

/// What a run borrows from its timeline in order to simulate.
#[derive(Clone, Copy)]
pub(super) struct SimContext<'a> {
    pub shared: &'a GpuContext,
    pub log: &'a InputLog,
    pub timer: Option<&'a GpuTimer>,
    /// Whether someone watches a timeline. Seeks then skip what they can, and read counters often near their end.
    pub is_interactive: bool,
}

/// What a renderer needs of a run.
pub struct Drawable<'a> {
    pub runtime: &'a Runtime,
    pub simulation: &'a Simulation,
    pub renderers: &'a mut GpuRenderers,
}

impl Run {
    /// `checkpoint_budget` is the bytes that its checkpoints may take.
    pub(super) fn new(
        context: &GpuContext,
        prepared: PreparedScene,
        rate: TickRate,
        checkpoint_budget: u64,
    ) -> Result<Self> {
        let prepared = context.adopt(prepared)?;
        let reads_scene_depth = reads_scene_depth(prepared.compiled_scene());
        Ok(Self {
            gpu: context.gpu().clone(),
            cursor: Cursor::start(prepared.shared_scene(), rate),
            simulation: context.new_simulation(&prepared)?,
            skips: SkipPlan::default(),
            checkpoints: Checkpoints::new(checkpoint_budget),
            history: Arc::default(),
            in_flight: VecDeque::new(),
            is_stale: false,
            reads_scene_depth,
            is_drag_step: false,
            seek_stepping: Stepping::Leaping,
            prepared,
        })
    }

    /// A run of the same revision, before its first tick.
    pub(super) fn fresh_copy(&self, context: &GpuContext, checkpoint_budget: u64) -> Result<Self> {
        Self::new(context, self.prepared.without_renderers(), self.runtime().rate(), checkpoint_budget)
    }

    /// The run that replaces this one on a new device. It starts before its first tick, and keeps the history.
    pub(super) fn on_new_device(&self, context: &GpuContext) -> Result<Self> {
        Ok(Self { history: Arc::clone(&self.history), ..self.fresh_copy(context, self.checkpoint_budget())? })
    }

    /// The run that replaces this one after a reload. It takes over the checkpoint budget, so this
    /// run's checkpoints are freed.
    pub(super) fn next_revision(
        &mut self,
        context: &GpuContext,
        prepared: PreparedScene,
        is_drag_step: bool,
    ) -> Result<Self> {
        let mut next = Self::new(context, prepared, self.runtime().rate(), self.checkpoint_budget())?;
        next.is_drag_step = is_drag_step;
        next.simulation.avoid_leaps_like(&self.simulation);
        if is_drag_step && next.simulation.pools.len() == self.simulation.pools.len() {
            next.history = Arc::clone(&self.history);
        }
        self.checkpoints.forget_from(0);
        Ok(next)
    }

    /// Makes the last step of a drag an ordinary run. Returns whether it was one, and must be simulated again.
    pub(super) fn end_drag(&mut self) -> bool {
        let was_drag_step = std::mem::take(&mut self.is_drag_step);
        if was_drag_step {
            self.inputs_removed(0);
        }
        was_drag_step
    }

    pub fn runtime(&self) -> &Runtime {
        &self.cursor.runtime
    }

    pub(super) fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    pub(super) fn checkpoint_budget(&self) -> u64 {
        self.checkpoints.budget()
    }

    /// Frees the checkpoints and sets their budget. With a budget of 0, every seek backwards starts from tick 0.
    pub fn set_checkpoint_budget(&mut self, bytes: u64) {
        self.checkpoints = Checkpoints::new(bytes);
    }

    /// Builds the renderers' pipelines if this is the first picture, and lends what drawing needs.
    pub(super) fn drawable(&mut self, context: &GpuContext) -> Result<Drawable<'_>> {
        let renderers = self.prepared.renderers(context)?;
        Ok(Drawable { runtime: &self.cursor.runtime, simulation: &self.simulation, renderers })
    }

    pub(super) fn apply_due_inputs(&mut self, log: &InputLog) {
        self.cursor.apply_due(log);
    }

    /// Takes note that `log` has changed from the entry `first_index` on, which is at `tick`.
    /// `changes_state` is false if the change cannot affect any particle.
    pub(super) fn inputs_added(&mut self, tick: u32, first_index: usize, changes_state: bool, log: &InputLog) {
        self.cursor.next_input = self.cursor.next_input.min(first_index);
        self.is_stale |= self.runtime().ticks_run() > tick;
        if changes_state {
            self.forget_from(tick);
        }
        self.cursor.apply_due(log);
    }

    /// Takes note that inputs at `tick` or later have gone, although they may have been applied.
    pub(super) fn inputs_removed(&mut self, tick: u32) {
        self.is_stale |= self.runtime().ticks_run() >= tick;
        self.forget_from(tick);
    }

    fn forget_from(&mut self, tick: u32) {
        self.checkpoints.forget_from(tick);
        if !self.is_drag_step {
            Arc::make_mut(&mut self.history).forget_from(tick);
        }
    }

    /// Runs the ticks of one frame. If they overflow the queue, the clock stalls and the rest wait.
    pub(super) fn play_frame(&mut self, ticks: u32, context: SimContext<'_>) -> Result<Result<(), QueueFull>> {
        self.checkpoint_if_due(self.runtime().ticks_run())?;
        let queued =
            (0..ticks).try_for_each(|_| self.cursor.runtime.tick().map(|()| self.cursor.apply_due(context.log)));
        let mut plans = self.cursor.runtime.take_queued();
        plans.iter_mut().for_each(|plan| _ = self.skips.trim(plan));
        self.simulate(&plans, context)?;
        Ok(queued)
    }

    /// Simulates `fraction` of the next tick, calls `work`, and then puts the state back as it was.
    pub(super) fn with_partial_tick<T>(
        &mut self,
        fraction: f64,
        context: SimContext<'_>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let saved = self.gpu.record(None, |recorder| self.simulation.save(recorder))?;
        let mut ahead = self.runtime().with_partial_tick(fraction);
        let plans = ahead.take_queued();
        let present = std::mem::replace(&mut self.cursor.runtime, ahead);
        let result = self.simulate(&plans, context).and_then(|()| work(self));
        restore(&self.gpu, &mut self.simulation, Some(&saved));
        self.simulation.set_ticks_run(present.ticks_run());
        self.cursor.runtime = present;
        result
    }

    /// Submits the GPU's work for `plans`.
    pub(super) fn simulate(&mut self, plans: &[TickPlan], context: SimContext<'_>) -> Result<()> {
        if !self.is_drag_step {
            let history = Arc::make_mut(&mut self.history);
            plans.iter().for_each(|plan| history.note_bursts(plan, &self.simulation));
        }
        // If an error ends this early, the GPU's state is left behind the CPU's.
        self.is_stale = true;
        if self.reads_scene_depth {
            let compiled = self.cursor.runtime.compiled_scene();
            let environment = &compiled.scene.environment;
            let (mut scene_depth, target) = context.shared.lock_scene_depth();
            for plans in plans.chunk_by(|a, b| a.camera == b.camera && have_same_poses(&a.models, &b.models)) {
                let scenery = scenery_at(compiled, &plans[0].models, environment);
                self.gpu.record(context.timer, |recorder| {
                    scene_depth.draw(recorder, target, &plans[0].camera, environment, &scenery)?;
                    self.simulation.run(recorder, plans)
                })?;
            }
        } else if plans.iter().any(|plan| !plan.intents.is_empty()) {
            self.gpu.record(context.timer, |recorder| self.simulation.run(recorder, plans))?;
        }
        self.simulation.set_ticks_run(self.cursor.runtime.ticks_run());
        self.is_stale = false;
        Ok(())
    }

    /// Takes the counters that have arrived, adds them to the history and asks for new ones, without waiting.
    pub fn poll_counters(&mut self) -> Result<()> {
        self.request_counters().map(|_| self.note_counters())
    }

    /// Takes the counters that have arrived, and returns the submission that reads the next ones.
    fn request_counters(&mut self) -> Result<wgpu::SubmissionIndex> {
        self.gpu.poll()?;
        self.simulation.collect_counters()?;
        let requested = self.gpu.record_submission(None, |recorder| {
            self.simulation.request_counters(recorder);
            Ok(())
        });
        requested.map(|((), submission)| submission)
    }

    /// Adds the newest counters to the history, unless skipped ticks have left them incomplete.
    fn note_counters(&mut self) {
        if !self.is_drag_step && self.skips.is_complete(self.simulation.counters_tick()) {
            Arc::make_mut(&mut self.history).note_counters(&self.simulation);
        }
    }

    fn is_checkpoint_due(&self, target: u32) -> bool {
        let now = self.runtime().ticks_run();
        !self.is_drag_step && self.checkpoints.is_due(now, target) && self.skips.is_complete(now)
    }

    fn checkpoint_if_due(&mut self, target: u32) -> Result<()> {
        if self.is_checkpoint_due(target) {
            self.checkpoints.take(&self.gpu, &self.cursor, &self.skips.missed_resets, &self.simulation)?;
        }
        Ok(())
    }
}

/// Returns a simulation to a saved state or, with none, to its state before the first tick.
fn restore(gpu: &Device, simulation: &mut Simulation, saved: Option<&SimulationCheckpoint>) {
    let mut encoder = gpu.encoder();
    simulation.restore(&mut encoder, saved);
    gpu.submit([encoder.finish()]);
}
