//! Brings a run to a tick: restores the best checkpoint, and then simulates in pieces of bounded cost.

use std::sync::Arc;

use super::{Run, SimContext, checkpoints::MIN_INTERVAL, restore};
use crate::{
    effect::{diagnostic::Result, source::Input},
    engine::{
        runtime::TickPlan,
        sim::{MAX_SUBMISSION_COST, Stepping},
    },
    session::inputs::Cursor,
};

/// One submission of a seek holds at most this many ticks, and about this many intents.
const MAX_PIECE_TICKS: usize = 64;
const MAX_PIECE_INTENTS: usize = 32_768;
/// The timeline's graph shows about [`FINE_RANGE`] ticks. Over those, counters are read every [`FINE_PIECE_TICKS`].
const FINE_PIECE_TICKS: usize = 4;
const FINE_RANGE: u32 = 360;
/// Skipped ticks cost only CPU time, so one piece may hold many more of them.
const MAX_PIECE_SKIPS: usize = 4096;
/// Seeks of up to this many ticks simulate every tick.
const MAX_UNSKIPPED_TICKS: u32 = 2 * MIN_INTERVAL;
/// A seek submits no further piece while the GPU has this many to do.
const MAX_PIECES_IN_FLIGHT: usize = 2;

impl Run {
    /// Whether the state is that after `tick` ticks.
    pub(in crate::session) fn is_at(&self, tick: u32) -> bool {
        !self.is_stale && self.runtime().ticks_run() == tick
    }

    /// The first tick that the seek under way simulates for a player.
    pub(in crate::session) fn first_simulated_tick(&self, player: usize) -> u32 {
        self.skips.first_simulated(player)
    }

    /// Goes back or forward to the best state from which to reach `target`: the present one, a checkpoint or tick 0.
    pub(in crate::session) fn begin_seek(&mut self, target: u32, context: SimContext<'_>) {
        let now = self.runtime().ticks_run();
        self.is_stale |= now > target || !self.skips.is_complete(now);
        self.skips.finish();
        let checkpoint = self.checkpoints.before(target);
        let saves_ticks = checkpoint.is_some_and(|saved| saved.cursor.runtime.ticks_run() > now.saturating_add(2));
        if self.is_stale || saves_ticks {
            restore(&self.gpu, &mut self.simulation, checkpoint.map(|checkpoint| &checkpoint.saved));
            self.skips.missed_resets =
                checkpoint.map(|checkpoint| checkpoint.missed_resets.clone()).unwrap_or_default();
            let compiled = Arc::clone(self.runtime().compiled_scene());
            self.cursor = match checkpoint {
                None => Cursor::start(&compiled, self.runtime().rate()),
                Some(checkpoint) => {
                    // If no particle depends on the camera, checkpoints outlive camera inputs, so theirs may be out of date.
                    let mut runtime = checkpoint.cursor.runtime.clone();
                    runtime.apply(&Input::Camera(context.log.camera_at(&compiled.scene, runtime.ticks_run()).into()));
                    Cursor { next_input: context.log.due_by(runtime.ticks_run()), runtime }
                }
            };
            self.is_stale = false;
        }
        self.cursor.apply_due(context.log);
        if context.is_interactive && target - self.runtime().ticks_run() > MAX_UNSKIPPED_TICKS {
            self.skips.look_ahead(&self.cursor, context.log, target);
        }
    }

    /// Makes seeks run tick by tick, so that none ever has to go back and repeat ticks.
    pub(in crate::session) fn stop_leaping(&mut self) {
        self.seek_stepping = Stepping::TickByTick;
    }

    /// Submits one bounded piece of the seek to `target`. `edit` may change each tick's plan.
    pub(in crate::session) fn advance(
        &mut self,
        target: u32,
        context: SimContext<'_>,
        edit: impl FnMut(&mut TickPlan),
    ) -> Result<()> {
        self.cursor.apply_due(context.log);
        self.checkpoint_if_due(target)?;
        let plans = self.plan_piece(target, context, edit);
        self.cursor.apply_due(context.log);
        self.simulation.stepping = self.seek_stepping;
        let simulated = self.simulate(&plans, context);
        self.simulation.stepping = Stepping::TickByTick;
        simulated?;
        if self.is_at(target) {
            self.skips.finish();
            self.gpu.record(None, |recorder| self.simulation.read_counters_now(recorder))?;
        } else {
            self.limit_pieces_in_flight()?;
        }
        self.note_counters();
        // Every seek ends with exact counters, so no failed leap goes unnoticed. A run goes back at most once.
        if let Some(tick) = self.simulation.failed_leap() {
            self.stop_leaping();
            self.inputs_removed(tick + 1);
            self.begin_seek(target, context);
        }
        Ok(())
    }

    /// Runs ticks on the CPU until their plans fill one submission, a checkpoint is due or `target` is reached.
    fn plan_piece(
        &mut self,
        target: u32,
        context: SimContext<'_>,
        mut edit: impl FnMut(&mut TickPlan),
    ) -> Vec<TickPlan> {
        // A piece should take the GPU a few frames at most, so that the window stays alive.
        let max_cost = MAX_SUBMISSION_COST / if self.gpu.is_software() { 128 } else { 2 };
        let remaining_ticks = target - self.runtime().ticks_run();
        let is_fine =
            context.is_interactive && !self.is_drag_step && (MIN_INTERVAL..FINE_RANGE).contains(&remaining_ticks);
        let max_ticks = if is_fine { FINE_PIECE_TICKS } else { MAX_PIECE_TICKS };
        let mut plans = Vec::new();
        let mut intents = 0;
        let mut cost = 0;
        let mut tick_cost = self.simulation.population_cost();
        for _ in 0..MAX_PIECE_SKIPS {
            let is_full = plans.len() >= max_ticks || intents >= MAX_PIECE_INTENTS || cost >= max_cost;
            if is_full || self.runtime().ticks_run() >= target {
                break;
            }
            let mut plan = self.cursor.tick(context.log);
            let skippable = self.skips.trim(&mut plan);
            edit(&mut plan);
            if plan.intents.is_empty() {
                self.cursor.skip(context.log, skippable, target);
                continue;
            }
            tick_cost += self.simulation.spawn_cost(&plan);
            intents += plan.intents.len();
            cost += tick_cost;
            plans.push(plan);
            if self.is_checkpoint_due(target) {
                break;
            }
        }
        plans
    }

    /// Keeps a long seek from running far ahead of the GPU.
    fn limit_pieces_in_flight(&mut self) -> Result<()> {
        if self.in_flight.len() >= MAX_PIECES_IN_FLIGHT {
            self.gpu.wait(self.in_flight.pop_front())?;
        }
        let submission = self.request_counters()?;
        self.in_flight.push_back(submission);
        Ok(())
    }
}
