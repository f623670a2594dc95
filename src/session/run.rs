//! One simulation of one revision, from tick 0. Seeking, reloading and framing all come down to
//! [`Run::advance`]: bring it nearer to a tick.

use std::sync::{Arc, PoisonError};

use super::{
    engine::{Engine, Prepared},
    inputs::InputLog,
    shortcut::Shortcut,
};
use crate::{
    cook::Interface,
    diagnostic::Outcome,
    gpu::Timer,
    render::Painters,
    runtime::{QueueFull, Runtime, TickPlan, TickRate},
    sim::{Programs, Simulation},
};

/// One submission of a seek holds at most this many ticks, and about this many jobs.
const CHUNK_TICKS: usize = 64;
const CHUNK_INTENTS: usize = 32_768;
/// Ticks that a shortcut leaves out cost only the CPU, so many more fit between two looks at the inbox.
const CHUNK_SKIPPED: usize = 16_384;

pub struct Run {
    pub runtime: Runtime,
    pub simulation: Simulation,
    pub painters: Option<Painters>,
    pub shortcut: Option<Shortcut>,
    /// The first input of the log that has not been applied.
    pub next_input: usize,
    programs: Programs,
    reads_depth: bool,
}

/// What a run borrows from its session.
#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub engine: &'a Engine,
    pub log: &'a InputLog,
    pub timer: Option<&'a Timer>,
}

impl Run {
    pub fn new(engine: &Engine, Prepared { show, programs, painters }: Prepared, rate: TickRate) -> Outcome<Self> {
        let mut emitters = show.effects.iter().flat_map(|effect| &effect.emitters);
        Ok(Self {
            reads_depth: emitters.any(|emitter| emitter.program.uses(Interface::SceneDepth)),
            runtime: Runtime::new(&show, rate),
            simulation: Simulation::new(&engine.kernels, &show, &programs)?,
            painters,
            shortcut: None,
            next_input: 0,
            programs,
        })
    }

    /// The same revision, to be run again.
    pub fn prepared(&self) -> Prepared {
        Prepared { show: Arc::clone(self.runtime.show()), programs: self.programs.clone(), painters: None }
    }

    /// Runs one tick on the CPU, with the inputs that are due before it and after it.
    fn tick(&mut self, log: &InputLog) -> Result<(), QueueFull> {
        log.feed(&mut self.runtime, &mut self.next_input);
        self.runtime.tick()?;
        log.feed(&mut self.runtime, &mut self.next_input);
        Ok(())
    }

    /// Runs the ticks of one frame. If they overflow the queue, the clock stalls and the rest wait.
    pub fn frame(&mut self, ticks: u32, tools: Tools<'_>) -> Outcome<Result<(), QueueFull>> {
        let fitted = (0..ticks).try_for_each(|_| self.tick(tools.log));
        let plans = self.runtime.take_queued();
        self.simulate(&plans, tools)?;
        Ok(fitted)
    }

    /// Submits one bounded piece of the way to `target`. `edit` may change each tick's plan.
    pub fn advance(&mut self, target: u32, tools: Tools<'_>, mut edit: impl FnMut(&mut TickPlan)) -> Outcome<()> {
        tools.log.feed(&mut self.runtime, &mut self.next_input);
        // A piece should take the GPU a few frames at most, so that the window stays alive.
        let budget: u64 = if tools.engine.gpu().is_software() { 1 << 20 } else { 1 << 26 };
        let (mut plans, mut intents, mut population, mut work) = (Vec::new(), 0, self.simulation.slots_bound(), 0);
        for _ in 0..CHUNK_SKIPPED.min(target.saturating_sub(self.runtime.ticks_run()) as usize) {
            self.tick(tools.log).expect("the queue is emptied after every tick");
            for mut plan in self.runtime.take_queued() {
                self.shortcut.iter_mut().for_each(|shortcut| shortcut.trim(&mut plan));
                edit(&mut plan);
                if !plan.intents.is_empty() {
                    population += plan.intents.iter().map(|intent| u64::from(intent.births.count)).sum::<u64>();
                    (intents, work) = (intents + plan.intents.len(), work + population);
                    plans.push(plan);
                }
            }
            if plans.len() >= CHUNK_TICKS || intents >= CHUNK_INTENTS || work >= budget {
                break;
            }
        }
        self.simulate(&plans, tools)?;
        match self.shortcut.as_mut().filter(|shortcut| shortcut.is_watching()) {
            Some(shortcut) => {
                self.simulation.read_counters().map(|()| shortcut.watch(&self.runtime, self.simulation.counters()))
            }
            None => self.simulation.pace(),
        }
    }

    fn simulate(&mut self, plans: &[TickPlan], tools: Tools<'_>) -> Outcome<()> {
        if !self.reads_depth {
            return self.simulation.run(plans, tools.timer);
        }
        let (kernels, stage) = (&tools.engine.kernels, &self.runtime.show().scene.stage);
        let mut depth = tools.engine.scene_depth.lock().unwrap_or_else(PoisonError::into_inner);
        plans.chunk_by(|a, b| a.camera == b.camera).try_for_each(|plans| {
            depth.draw(&kernels.gpu, kernels.scene_depth(), &plans[0].camera, stage);
            self.simulation.run(plans, tools.timer)
        })
    }
}
