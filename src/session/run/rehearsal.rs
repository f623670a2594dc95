//! Simulates parts of the next tick without keeping the result, so that each part can be timed by itself.

use super::{Run, SimContext, restore};
use crate::{
    Recorder,
    effect::diagnostic::Result,
    engine::{
        runtime::{Intent, TickPlan},
        sim::Simulation,
    },
};

/// The next tick of a run. Each emitter may be simulated at most once.
pub struct Rehearsal<'a> {
    simulation: &'a mut Simulation,
    plan: TickPlan,
}

impl Rehearsal<'_> {
    /// Records the work of the intents that `is_wanted` picks.
    pub fn simulate(&mut self, recorder: &mut Recorder<'_>, is_wanted: impl Fn(&Intent) -> bool) -> Result<()> {
        let intents = self.plan.intents.iter().filter(|intent| is_wanted(intent)).cloned().collect();
        let part = self.plan.with_intents(intents);
        self.simulation.run(recorder, &[part])
    }
}

impl Run {
    pub(in crate::session) fn rehearse_tick<T>(
        &mut self,
        context: SimContext<'_>,
        work: impl FnOnce(&mut Rehearsal<'_>) -> Result<T>,
    ) -> Result<T> {
        let saved = self.gpu.record(None, |recorder| self.simulation.save(recorder))?;
        let plan = self.cursor.clone().tick(context.log);
        let result = work(&mut Rehearsal { simulation: &mut self.simulation, plan });
        restore(&self.gpu, &mut self.simulation, Some(&saved));
        result
    }
}
