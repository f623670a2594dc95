//! One simulation of one revision. Scrubbing, reloading, recovering, replaying and framing are all
//! the same two steps: [`Run::head_for`] a tick, and [`Run::advance`] until it is there.

use std::{
    collections::VecDeque,
    sync::{Arc, PoisonError},
};

use super::{
    checkpoints::{Checkpoints, INTERVAL},
    engine::{Engine, Prepared},
    history::History,
    inputs::{Cursor, InputLog},
    skipping::SkipPlan,
};
use crate::{
    cook::Interface,
    diagnostic::Outcome,
    engine::draw::Painters,
    gpu::{Gpu, Timer},
    runtime::{QueueFull, Runtime, TickPlan, TickRate},
    sim::{MAX_SUBMISSION_COST, Particles, Programs, Saved, Simulation},
    source::Input,
};

/// One submission of a seek holds at most this many ticks, and about this many jobs.
const CHUNK_TICKS: usize = 64;
const CHUNK_INTENTS: usize = 32_768;
/// Where a timeline is drawn, the ticks that it shows are counted this finely.
const FINE_TICKS: usize = 4;
const FINE_REACH: u32 = 360;
/// Ticks that are left out cost only the CPU, so many more fit between two looks at the inbox.
const CHUNK_SKIPPED: usize = 4096;
/// A way shorter than this is not worth looking ahead on.
const SHORTEST_SHORTENED: u32 = 2 * INTERVAL;

/// A seek submits no further piece while the GPU has this many to do.
const PIECES_IN_FLIGHT: usize = 2;

pub struct Run {
    gpu: Gpu,
    /// The pieces of a seek that the GPU may not have finished.
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    pub cursor: Cursor,
    pub simulation: Simulation,
    pub painters: Option<Painters>,
    pub skips: SkipPlan,
    pub checkpoints: Checkpoints,
    pub history: Arc<History>,
    /// An input before its present tick has changed, so its state is no longer right.
    is_stale: bool,
    programs: Programs,
    reads_depth: bool,
    /// It is one step of a drag, so it takes no checkpoints and leaves its history as it got it.
    pub is_short_lived: bool,
}

/// What a run borrows from its session.
#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub engine: &'a Engine,
    pub log: &'a InputLog,
    pub timer: Option<&'a Timer>,
    /// Whether someone watches a timeline: ways are then shortened, and counted finely at their end.
    pub is_interactive: bool,
}

impl Run {
    /// `budget` is the bytes that its checkpoints may take.
    pub fn new(engine: &Engine, prepared: Prepared, rate: TickRate, budget: u64) -> Outcome<Self> {
        let Prepared { show, programs, painters, .. } = engine.adopt(prepared)?;
        Ok(Self {
            gpu: engine.gpu().clone(),
            in_flight: VecDeque::new(),
            is_short_lived: false,
            reads_depth: show.emitters().any(|emitter| emitter.program.uses(Interface::SceneDepth)),
            cursor: Cursor { runtime: Runtime::new(&show, rate), next_input: 0 },
            simulation: Simulation::new(&engine.kernels, &show, &programs)?,
            painters,
            skips: SkipPlan::default(),
            checkpoints: Checkpoints::new(budget),
            history: Arc::default(),
            is_stale: false,
            programs,
        })
    }

    pub fn runtime(&self) -> &Runtime {
        &self.cursor.runtime
    }

    /// Whether its state is that after `tick` ticks.
    pub fn is_at(&self, tick: u32) -> bool {
        !self.is_stale && self.runtime().ticks_run() == tick
    }

    /// The same revision, to be run again.
    pub fn prepared(&self) -> Prepared {
        Prepared {
            show: Arc::clone(self.runtime().show()),
            programs: self.programs.clone(),
            painters: None,
            gpu: self.gpu.clone(),
        }
    }

    /// Takes note that the inputs have changed from the one with index `first` on, which is at `tick`.
    /// If that cannot change any particle, `changes_state` is false.
    pub fn invalidate(&mut self, tick: u32, first: usize, changes_state: bool) {
        self.cursor.next_input = self.cursor.next_input.min(first);
        self.is_stale |= self.runtime().ticks_run() > tick;
        if changes_state {
            self.checkpoints.forget_from(tick);
        }
        if changes_state && !self.is_short_lived {
            Arc::make_mut(&mut self.history).forget_from(tick);
        }
    }

    /// Takes note that inputs at `tick` or later have gone, although they may have been applied.
    pub fn undo_from(&mut self, tick: u32) {
        self.is_stale |= self.runtime().ticks_run() >= tick;
        self.invalidate(tick, usize::MAX, true);
    }

    /// Goes back or forward to the best place from which to reach `target`.
    pub fn head_for(&mut self, target: u32, tools: Tools<'_>) {
        let now = self.runtime().ticks_run();
        self.is_stale |= now > target || !self.skips.is_complete(now);
        self.skips.finish();
        let checkpoint = self.checkpoints.before(target);
        if self.is_stale
            || checkpoint.is_some_and(|checkpoint| checkpoint.cursor.runtime.ticks_run() > now.saturating_add(2))
        {
            restore(&self.gpu, &mut self.simulation, checkpoint.map(|checkpoint| &checkpoint.saved));
            self.skips.missed_resets =
                checkpoint.map(|checkpoint| checkpoint.missed_resets.clone()).unwrap_or_default();
            let (show, rate) = (Arc::clone(self.runtime().show()), self.runtime().rate());
            self.cursor = checkpoint.map_or_else(
                || Cursor { runtime: Runtime::new(&show, rate), next_input: 0 },
                |checkpoint| {
                    // Where no particle depends on the camera, its inputs change without a checkpoint going.
                    let mut runtime = checkpoint.cursor.runtime.clone();
                    runtime.apply(&Input::Camera(tools.log.camera_at(&show.scene, runtime.ticks_run()).into()));
                    Cursor { next_input: tools.log.due_by(runtime.ticks_run()), runtime }
                },
            );
            self.is_stale = false;
        }
        self.cursor.feed(tools.log);
        if tools.is_interactive && target - self.runtime().ticks_run() > SHORTEST_SHORTENED {
            self.skips.look_ahead(&self.cursor, tools.log, target);
        }
    }

    fn is_checkpoint_due(&self, target: u32) -> bool {
        let now = self.runtime().ticks_run();
        !self.is_short_lived && self.checkpoints.is_due(now, target) && self.skips.is_complete(now)
    }

    fn checkpoint_if_due(&mut self, target: u32) -> Outcome<()> {
        match self.is_checkpoint_due(target) {
            true => self.checkpoints.take(&self.gpu, &self.cursor, &self.skips.missed_resets, &self.simulation),
            false => Ok(()),
        }
    }

    /// Runs the ticks of one frame. If they overflow the queue, the clock stalls and the rest wait.
    pub fn frame(&mut self, ticks: u32, tools: Tools<'_>) -> Outcome<Result<(), QueueFull>> {
        let now = self.runtime().ticks_run();
        self.checkpoint_if_due(now)?;
        let fitted = (0..ticks).try_for_each(|_| self.cursor.runtime.tick().map(|()| self.cursor.feed(tools.log)));
        let mut plans = self.cursor.runtime.take_queued();
        plans.iter_mut().for_each(|plan| _ = self.skips.trim(plan));
        self.simulate(&plans, tools)?;
        Ok(fitted)
    }

    /// Submits one bounded piece of the way to `target`. `edit` may change each tick's plan.
    pub fn advance(&mut self, target: u32, tools: Tools<'_>, mut edit: impl FnMut(&mut TickPlan)) -> Outcome<()> {
        self.cursor.feed(tools.log);
        self.checkpoint_if_due(target)?;
        // A piece should take the GPU a few frames at most, so that the window stays alive.
        let budget = MAX_SUBMISSION_COST / if tools.engine.gpu().is_software() { 128 } else { 2 };
        let way = target - self.runtime().ticks_run();
        let most = if tools.is_interactive && !self.is_short_lived && (INTERVAL..FINE_REACH).contains(&way) {
            FINE_TICKS
        } else {
            CHUNK_TICKS
        };
        let (mut plans, mut intents, mut tick_cost, mut work) = (Vec::new(), 0, self.simulation.population_cost(), 0);
        for _ in 0..CHUNK_SKIPPED {
            if self.runtime().ticks_run() >= target || plans.len() >= most || intents >= CHUNK_INTENTS || work >= budget
            {
                break;
            }
            let mut plan = self.cursor.tick(tools.log);
            let left_out = self.skips.trim(&mut plan);
            edit(&mut plan);
            if plan.intents.is_empty() {
                self.cursor.leap(tools.log, left_out, target);
                continue;
            }
            tick_cost += self.simulation.births_cost(&plan);
            (intents, work) = (intents + plan.intents.len(), work + tick_cost);
            plans.push(plan);
            if self.is_checkpoint_due(target) {
                break;
            }
        }
        self.cursor.feed(tools.log);
        self.simulate(&plans, tools)?;
        if self.is_at(target) {
            self.skips.finish();
            self.gpu.record(None, |recorder| self.simulation.read_counters_now(recorder))?;
        } else {
            self.pace()?;
        }
        self.note_counters();
        Ok(())
    }

    /// Keeps a long seek from running far ahead of the GPU.
    fn pace(&mut self) -> Outcome<()> {
        if self.in_flight.len() >= PIECES_IN_FLIGHT {
            self.gpu.wait(self.in_flight.pop_front())?;
        }
        let submission = self.request_counters()?;
        self.in_flight.push_back(submission);
        Ok(())
    }

    /// Takes the counters that have arrived and asks for new ones, without waiting.
    fn request_counters(&mut self) -> Outcome<wgpu::SubmissionIndex> {
        self.gpu.poll()?;
        self.simulation.collect_counters()?;
        let requested = self.gpu.record_submission(None, |recorder| {
            self.simulation.request_counters(recorder);
            Ok(())
        });
        requested.map(|((), submission)| submission)
    }

    /// The same, and adds them to the history.
    pub fn poll_counters(&mut self) -> Outcome<()> {
        self.request_counters().map(|_| self.note_counters())
    }

    /// Waits for the particles of each player's emitter that `wanted` picks. The counters become exact too.
    pub fn read_particles(&mut self, wanted: impl Fn(usize, usize) -> bool) -> Outcome<Vec<Particles>> {
        self.gpu.record(None, |recorder| self.simulation.read_particles_now(recorder, wanted))
    }

    /// Adds the newest counters to the history, unless ticks that were left out spoil them.
    pub fn note_counters(&mut self) {
        if !self.is_short_lived && self.skips.is_complete(self.simulation.counted_at()) {
            Arc::make_mut(&mut self.history).note_counters(&self.simulation);
        }
    }

    pub fn simulate(&mut self, plans: &[TickPlan], tools: Tools<'_>) -> Outcome<()> {
        if !self.is_short_lived {
            let history = Arc::make_mut(&mut self.history);
            plans.iter().for_each(|plan| history.note_bursts(plan, &self.simulation));
        }
        // An error leaves the GPU behind the CPU.
        self.is_stale = true;
        if self.reads_depth {
            let (kernels, stage) = (&tools.engine.kernels, &self.cursor.runtime.show().scene.stage);
            let mut depth = tools.engine.scene_depth.lock().unwrap_or_else(PoisonError::into_inner);
            for plans in plans.chunk_by(|a, b| a.camera == b.camera) {
                self.gpu.record(tools.timer, |recorder| {
                    depth.draw(recorder, kernels.scene_depth(), &plans[0].camera, stage)?;
                    self.simulation.run(recorder, plans)
                })?;
            }
        } else if plans.iter().any(|plan| !plan.intents.is_empty()) {
            self.gpu.record(tools.timer, |recorder| self.simulation.run(recorder, plans))?;
        }
        self.simulation.set_clock(self.cursor.runtime.ticks_run());
        self.is_stale = false;
        Ok(())
    }
}

/// Returns a simulation to a saved state or, with none, to that before its first tick.
pub fn restore(gpu: &Gpu, simulation: &mut Simulation, saved: Option<&Saved>) {
    let mut encoder = gpu.encoder();
    simulation.restore(&mut encoder, saved);
    gpu.submit([encoder.finish()]);
}
