//! The GPU resources that all players of one effect share: a particle pool for each emitter, and the event queues.

use std::{ops::Range, sync::Arc};

use super::{
    events::{EventQueues, QueueBounds},
    kernels::{Kernels, TickKernel},
    pool::Pool,
};
use crate::{
    effect::{cook::CookedEffect, diagnostic::Result},
    engine::gpu::Recorder,
};

/// The location of a player's particles, which are in the same segment of each of its effect's pools.
#[derive(Clone, Copy)]
pub struct PlayerSlot {
    pub effect: usize,
    pub(super) segment: usize,
    /// The number of ticks that had run when the player was added.
    pub(super) added_at_tick: u32,
}

/// The pools and event queues of one effect, and the allocation of their segments to players.
pub(super) struct EffectPools {
    pub effect: Arc<CookedEffect>,
    /// The range of the effect's pools in `Simulation::pools`.
    pub pools: Range<usize>,
    pub queues: EventQueues,
    pub queue_bounds: QueueBounds,
    /// The number of segments in each of the effect's pools.
    pub segments: usize,
    /// The segments that no player owns. The next player takes the last one.
    pub free_segments: Vec<usize>,
}

impl EffectPools {
    /// Creates the pools and queues for `segments` players. `tick_kernels` has a kernel for each emitter.
    pub fn new(
        kernels: &Kernels,
        effect: &Arc<CookedEffect>,
        tick_kernels: &[Arc<TickKernel>],
        segments: usize,
        first_pool: usize,
    ) -> Result<(Self, Vec<Pool>)> {
        let (queues, queue_bounds) = EventQueues::new(kernels, effect, segments)?;
        let pools = tick_kernels.iter().enumerate();
        let pools =
            pools.map(|(emitter, kernel)| Pool::new(kernels, effect, emitter, kernel, segments, &queues.buffer));
        let pools = pools.collect::<Result<Vec<_>>>()?;
        let effect_pools = Self {
            effect: Arc::clone(effect),
            pools: first_pool..first_pool + pools.len(),
            queues,
            queue_bounds,
            segments,
            free_segments: (0..segments).rev().collect(),
        };
        Ok((effect_pools, pools))
    }

    /// Doubles the number of segments, and keeps the state of the existing players.
    pub fn grow(&mut self, kernels: &Kernels, pools: &mut [Pool], recorder: &mut Recorder<'_>) -> Result<()> {
        let tick_kernels: Vec<_> = pools.iter().map(|pool| Arc::clone(&pool.kernel)).collect();
        let (mut larger, larger_pools) =
            Self::new(kernels, &self.effect, &tick_kernels, (self.segments * 2).max(1), self.pools.start)?;
        larger.free_segments.retain(|segment| *segment >= self.segments);
        larger.free_segments.extend(&self.free_segments);
        larger.queues.migrate_from(&self.queues, recorder.encoder);
        larger.queue_bounds.migrate_from(&self.queue_bounds);
        for (pool, larger_pool) in pools.iter_mut().zip(larger_pools) {
            let smaller = std::mem::replace(pool, larger_pool);
            pool.migrate_from(smaller, kernels, recorder.encoder);
        }
        *self = larger;
        Ok(())
    }
}
