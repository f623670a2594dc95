//! Adds and removes the effects and players of a running simulation, without disturbing the others.

use std::{ops::Range, sync::Arc};

use super::{
    effect_pools::{EffectPools, PlayerSlot},
    kernels::TickKernels,
    simulation::Simulation,
};
use crate::{
    effect::{cook::CookedEffect, diagnostic::Result},
    engine::{gpu::Recorder, runtime::Counters},
};

impl Simulation {
    /// Returns the range of an effect's pools. For the index after the last effect, it returns the empty range where a
    /// new effect's pools would go.
    pub fn pools_of(&self, effect: usize) -> Range<usize> {
        self.effects.get(effect).map_or(self.pools.len()..self.pools.len(), |existing| existing.pools.clone())
    }

    /// Adds an effect at `index`, which must be the next unused index or that of a removed effect. `programs` holds the
    /// kernels of this effect's emitters only.
    pub fn set_effect(&mut self, index: usize, effect: &Arc<CookedEffect>, programs: &TickKernels) -> Result<()> {
        let first_pool = self.pools_of(index).start;
        let (effect_pools, pools) = EffectPools::new(&self.kernels, effect, &programs.0, 1, first_pool)?;
        self.pools.splice(first_pool..first_pool, pools);
        self.effects.splice(index..self.effects.len().min(index + 1), [effect_pools]);
        self.renumber_pools();
        Ok(())
    }

    /// Frees the pools of an effect that has no players.
    pub fn remove_effect(&mut self, index: usize) {
        self.pools.drain(std::mem::take(&mut self.effects[index].pools));
        self.renumber_pools();
    }

    fn renumber_pools(&mut self) {
        let mut next_pool = 0;
        for effect in &mut self.effects {
            effect.pools = next_pool..next_pool + effect.pools.len();
            next_pool = effect.pools.end;
        }
        // Readbacks in flight describe the old list of pools.
        self.counter_readbacks.clear();
    }

    /// Gives a new player an empty segment of an effect's pools. `player` must be a vacant index or the next unused
    /// one.
    pub fn add_player(&mut self, player: usize, effect: usize, recorder: &mut Recorder<'_>) -> Result<()> {
        let effect_pools = &mut self.effects[effect];
        let pools = &mut self.pools[effect_pools.pools.clone()];
        if effect_pools.free_segments.is_empty() {
            effect_pools.grow(&self.kernels, pools, recorder)?;
        }
        let segment = effect_pools.free_segments.pop().expect("a segment was free, or the pools have just grown");
        pools.iter_mut().for_each(|pool| pool.clear_segment(segment, recorder.encoder));
        effect_pools.queues.clear_segment(&mut effect_pools.queue_bounds, segment, recorder.encoder);
        if player == self.players.len() {
            self.players.push(None);
            self.counters.push(Vec::new());
        }
        self.players[player] = Some(PlayerSlot { effect, segment, added_at_tick: self.ticks_run });
        self.counters[player] = vec![Counters::default(); pools.len()];
        Ok(())
    }

    /// Frees a player's segment for the next player of its effect.
    pub fn remove_player(&mut self, player: usize) {
        let Some(PlayerSlot { effect, segment, .. }) = self.players[player].take() else { return };
        let effect_pools = &mut self.effects[effect];
        self.pools[effect_pools.pools.clone()].iter_mut().for_each(|pool| pool.segments[segment].clear());
        effect_pools.free_segments.push(segment);
        self.counters[player].clear();
    }
}
