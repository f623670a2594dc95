//! Keeps saved states under a memory budget: many near the playhead, and fewer further off.

use std::collections::BTreeMap;

use crate::{
    device::Device,
    effect::diagnostic::Result,
    engine::sim::{Simulation, SimulationCheckpoint},
    session::inputs::Cursor,
};

/// The fewest ticks between two checkpoints. Near the playhead, a step back simulates at most this many.
pub const MIN_INTERVAL: u32 = 32;
/// A long seek takes a checkpoint at least every so many ticks.
const MAX_INTERVAL: u32 = 2048;
const MAX_CHECKPOINTS: usize = 256;
/// About what the CPU's part of a checkpoint takes for each emitter.
const EMITTER_BYTES: u64 = 512;

/// All that is needed to go on simulating from one tick.
pub struct Checkpoint {
    pub cursor: Cursor,
    pub missed_resets: Vec<(usize, usize)>,
    pub saved: SimulationCheckpoint,
    bytes: u64,
}

pub struct Checkpoints {
    /// Bytes, on the GPU and the CPU together. With none, no checkpoint is taken.
    budget: u64,
    by_tick: BTreeMap<u32, Checkpoint>,
    /// The tick on which the state was last too large, so that this is not found out again on every tick.
    refused_at: Option<u32>,
}

impl Checkpoints {
    pub fn new(budget: u64) -> Self {
        Self { budget, by_tick: BTreeMap::new(), refused_at: None }
    }

    pub fn budget(&self) -> u64 {
        self.budget
    }

    pub fn bytes(&self) -> u64 {
        self.by_tick.values().map(|checkpoint| checkpoint.bytes).sum()
    }

    pub fn ticks(&self) -> impl Iterator<Item = u32> {
        self.by_tick.keys().copied()
    }

    /// The latest checkpoint that is not after `tick`.
    pub fn before(&self, tick: u32) -> Option<&Checkpoint> {
        self.by_tick.range(..=tick).next_back().map(|(_, checkpoint)| checkpoint)
    }

    pub fn forget_from(&mut self, tick: u32) {
        self.by_tick.split_off(&tick);
    }

    /// Whether a checkpoint should be taken at `tick` during a seek to `target`. They get denser towards the target.
    pub fn is_due(&self, tick: u32, target: u32) -> bool {
        let last = self
            .by_tick
            .range(..=tick)
            .next_back()
            .map(|(taken, _)| *taken)
            .max(self.refused_at.filter(|refused| *refused <= tick));
        self.budget > 0 && tick - last.unwrap_or(0) >= target.saturating_sub(tick).clamp(MIN_INTERVAL, MAX_INTERVAL)
    }

    pub fn take(
        &mut self,
        gpu: &Device,
        cursor: &Cursor,
        missed_resets: &[(usize, usize)],
        simulation: &Simulation,
    ) -> Result<()> {
        let tick = cursor.runtime.ticks_run();
        let emitters = cursor.runtime.players().iter().map(|player| player.emitters.len() as u64).sum::<u64>();
        let bytes = simulation.state_bytes() + emitters * EMITTER_BYTES;
        if bytes > self.budget.min(gpu.max_buffer_size()) {
            self.refused_at = Some(tick);
            return Ok(());
        }
        // Room is made first, so that the budget holds at every moment.
        while self.bytes() + bytes > self.budget || self.by_tick.len() >= MAX_CHECKPOINTS {
            self.by_tick.remove(&self.eviction_candidate(tick));
        }
        self.by_tick.insert(
            tick,
            Checkpoint {
                cursor: cursor.clone(),
                missed_resets: missed_resets.to_vec(),
                saved: gpu.record(None, |recorder| simulation.save(recorder))?,
                bytes,
            },
        );
        Ok(())
    }

    /// The tick of the checkpoint whose removal leaves the smallest gap, relative to its distance from `playhead`.
    fn eviction_candidate(&self, playhead: u32) -> u32 {
        let ticks: Vec<_> = std::iter::once(0).chain(self.ticks()).collect();
        let loss = |index: &usize| {
            let gap = ticks.get(index + 1).copied().unwrap_or(ticks[*index].max(playhead)) - ticks[index - 1];
            f64::from(gap) / f64::from(ticks[*index].abs_diff(playhead) + MIN_INTERVAL)
        };
        (1..ticks.len()).min_by(|a, b| loss(a).total_cmp(&loss(b))).map_or(0, |index| ticks[index])
    }
}
