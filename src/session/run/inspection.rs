//! Reads what a run holds: its counters, particles, problems and memory.

use std::sync::Arc;

use super::{History, Run};
use crate::{
    effect::{
        cook::DataInterface,
        diagnostic::{Diagnostic, Result},
    },
    engine::{
        runtime::{Counters, player_diagnostics},
        sim::{GpuEventLog, GpuEventReadback, LogRange, Particles, state_hash},
    },
};

impl Run {
    /// The newest counters that have arrived, for each emitter of each player. A seek makes them exact.
    pub fn counters(&self) -> &[Vec<Counters>] {
        self.simulation.counters()
    }

    /// The number of live particles in all emitters, by the newest counters.
    pub fn alive(&self) -> u64 {
        self.counters().iter().flatten().map(|counters| u64::from(counters.alive)).sum()
    }

    pub fn history(&self) -> &Arc<History> {
        &self.history
    }

    pub(in crate::session) fn simulation(&self) -> &crate::engine::sim::Simulation {
        &self.simulation
    }

    /// The bytes that particles and their trails take on the GPU.
    pub fn pool_bytes(&self) -> u64 {
        self.simulation.pools.iter().map(|pool| pool.bytes()).sum()
    }

    pub fn checkpoint_ticks(&self) -> Vec<u32> {
        self.checkpoints.ticks().collect()
    }

    pub fn checkpoint_bytes(&self) -> u64 {
        self.checkpoints.bytes()
    }

    /// An upper bound on the slots that the next tick works on, whatever the capacities are.
    #[cfg(test)]
    pub fn max_slots_in_use(&self) -> u64 {
        self.simulation.max_slots_in_use()
    }

    /// Waits for the particles of each player and emitter that `is_wanted` picks. The counters become exact too.
    pub fn read_particles(&mut self, is_wanted: impl Fn(usize, usize) -> bool) -> Result<Vec<Particles>> {
        self.gpu.record(None, |recorder| self.simulation.read_particles_now(recorder, is_wanted))
    }

    /// Waits for the live particles of one emitter of one player, if both exist.
    pub fn particles_of(&mut self, player: usize, emitter: usize) -> Result<Option<Particles>> {
        Ok(self.read_particles(|other_player, other_emitter| other_player == player && other_emitter == emitter)?.pop())
    }

    /// Waits for the GPU events that the emitters of `players` have sent in their present play cycles.
    pub fn read_gpu_events(&mut self, players: std::ops::Range<usize>) -> Result<Vec<GpuEventLog>> {
        if !self.runtime().compiled_scene().emitters().any(|emitter| emitter.program.uses(DataInterface::GpuEvents)) {
            return Ok(Vec::new());
        }
        self.gpu.record(None, |recorder| {
            let readback = self.simulation.start_reading_gpu_events(recorder, players, LogRange::PlayCycle);
            recorder.flush()?;
            readback.map_or(Ok(Vec::new()), GpuEventReadback::take)
        })
    }

    /// Waits for the hash of every live particle's values, trail history and pending events.
    pub fn state_hash(&mut self) -> Result<String> {
        Ok(state_hash(&self.read_particles(|_, _| true)?))
    }

    /// What the counters say has gone wrong. A problem that many players share is listed once.
    pub(in crate::session) fn problems(&self) -> Vec<Diagnostic> {
        let mut problems: Vec<Diagnostic> = Vec::new();
        for (index, (player, counters)) in self.runtime().players().iter().zip(self.counters()).enumerate() {
            for problem in player_diagnostics(index, player, counters) {
                if !problems.iter().any(|listed| listed.code == problem.code && listed.span == problem.span) {
                    problems.push(problem);
                }
            }
        }
        problems
    }
}
