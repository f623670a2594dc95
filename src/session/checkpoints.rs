//! Keeps saved states under a memory budget: many near the playhead, and fewer further off.

use std::collections::BTreeMap;

use super::inputs::Cursor;
use crate::{
    diagnostic::Outcome,
    gpu::Gpu,
    sim::{Saved, Simulation},
};

/// The least that checkpoints are apart, which is the most that a step back has to simulate.
pub const INTERVAL: u32 = 32;
/// A long seek leaves one at least this often on its way.
const LONGEST_INTERVAL: u32 = 2048;
const MOST: usize = 256;
/// About what the CPU's part of a checkpoint takes for each emitter.
const EMITTER_BYTES: u64 = 512;

pub struct Checkpoint {
    pub cursor: Cursor,
    pub missed_resets: Vec<(usize, usize)>,
    pub saved: Saved,
    bytes: u64,
}

pub struct Checkpoints {
    /// Bytes, on the GPU and the CPU together. With none, no checkpoint is taken.
    pub budget: u64,
    by_tick: BTreeMap<u32, Checkpoint>,
    /// When the state was last too large, so that this is not found out again on every tick.
    refused_at: Option<u32>,
}

impl Checkpoints {
    pub fn new(budget: u64) -> Self {
        Self { budget, by_tick: BTreeMap::new(), refused_at: None }
    }

    pub fn bytes(&self) -> u64 {
        self.by_tick.values().map(|checkpoint| checkpoint.bytes).sum()
    }

    pub fn ticks(&self) -> impl Iterator<Item = u32> {
        self.by_tick.keys().copied()
    }

    /// The latest one that is not after `tick`.
    pub fn before(&self, tick: u32) -> Option<&Checkpoint> {
        self.by_tick.range(..=tick).next_back().map(|(_, checkpoint)| checkpoint)
    }

    pub fn forget_from(&mut self, tick: u32) {
        self.by_tick.split_off(&tick);
    }

    /// Whether one should be taken at `tick` on the way to `target`. They come closer as it nears.
    pub fn is_due(&self, tick: u32, target: u32) -> bool {
        let last =
            self.by_tick.range(..=tick).next_back().map(|(at, _)| *at).max(self.refused_at.filter(|at| *at <= tick));
        self.budget > 0 && tick - last.unwrap_or(0) >= target.saturating_sub(tick).clamp(INTERVAL, LONGEST_INTERVAL)
    }

    pub fn take(
        &mut self,
        gpu: &Gpu,
        cursor: &Cursor,
        missed_resets: &[(usize, usize)],
        simulation: &Simulation,
    ) -> Outcome<()> {
        let tick = cursor.runtime.ticks_run();
        let emitters = cursor.runtime.players().iter().map(|player| player.emitters.len() as u64).sum::<u64>();
        let bytes = simulation.state_bytes() + emitters * EMITTER_BYTES;
        if bytes > self.budget.min(gpu.largest_buffer()) {
            self.refused_at = Some(tick);
            return Ok(());
        }
        // Room is made first, so that the budget holds at every moment.
        while self.bytes() + bytes > self.budget || self.by_tick.len() >= MOST {
            self.by_tick.remove(&self.least_missed(tick));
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

    /// The one whose going leaves the smallest hole for its distance from `playhead`.
    fn least_missed(&self, playhead: u32) -> u32 {
        let ticks: Vec<_> = std::iter::once(0).chain(self.ticks()).collect();
        let loss = |at: &usize| {
            let hole = ticks.get(at + 1).copied().unwrap_or(ticks[*at].max(playhead)) - ticks[at - 1];
            f64::from(hole) / f64::from(ticks[*at].abs_diff(playhead) + INTERVAL)
        };
        (1..ticks.len()).min_by(|a, b| loss(a).total_cmp(&loss(b))).map_or(0, |at| ticks[at])
    }
}
