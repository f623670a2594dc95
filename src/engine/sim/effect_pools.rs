//! All that the players of one effect share on the GPU: a pool for each emitter, and the event queues.

use std::{ops::Range, sync::Arc};

use super::{
    events::{Queues, Waiting},
    kernels::{Kernels, TickKernel},
    pool::Pool,
};
use crate::{cook::CookedEffect, diagnostic::Outcome, engine::gpu::Recorder};

pub(super) struct EffectPools {
    pub effect: Arc<CookedEffect>,
    /// Its pools among the simulation's.
    pub pools: Range<usize>,
    pub queues: Queues,
    pub waiting: Waiting,
    /// How many segments each of its pools has, and those of them that no player holds, the lowest last.
    pub segments: usize,
    pub free_segments: Vec<usize>,
}

impl EffectPools {
    /// Makes room for `segments` players. `ticks` has a kernel for each emitter.
    pub fn new(
        kernels: &Kernels,
        effect: &Arc<CookedEffect>,
        ticks: &[Arc<TickKernel>],
        segments: usize,
        first_pool: usize,
    ) -> Outcome<(Self, Vec<Pool>)> {
        let (queues, waiting) = Queues::new(kernels, effect, segments)?;
        let pools = ticks.iter().enumerate();
        let pools = pools.map(|(emitter, tick)| Pool::new(kernels, (effect, emitter), tick, segments, &queues.buffer));
        let pools = pools.collect::<Outcome<Vec<_>>>()?;
        let made = Self {
            effect: Arc::clone(effect),
            pools: first_pool..first_pool + pools.len(),
            queues,
            waiting,
            segments,
            free_segments: (0..segments).rev().collect(),
        };
        Ok((made, pools))
    }

    /// Makes room for twice as many players, and keeps the state of those that it has.
    pub fn grow(&mut self, kernels: &Kernels, pools: &mut [Pool], recorder: &mut Recorder<'_>) -> Outcome<()> {
        let ticks: Vec<_> = pools.iter().map(|pool| Arc::clone(&pool.kernel)).collect();
        let (mut larger, larger_pools) =
            Self::new(kernels, &self.effect, &ticks, (self.segments * 2).max(1), self.pools.start)?;
        larger.free_segments.retain(|segment| *segment >= self.segments);
        larger.free_segments.extend(&self.free_segments);
        larger.queues.take_over(&self.queues, recorder.encoder);
        larger.waiting.take_over(&self.waiting);
        for (pool, larger_pool) in pools.iter_mut().zip(larger_pools) {
            let smaller = std::mem::replace(pool, larger_pool);
            pool.take_over(smaller, kernels, recorder.encoder);
        }
        *self = larger;
        Ok(())
    }
}
