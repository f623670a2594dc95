//! Adds effects and players to a simulation, and takes them away, while the others play on.

use std::{ops::Range, sync::Arc};

use super::{Programs, Simulation, effect_pools::EffectPools, simulation::PlayerSlot};
use crate::{cook::CookedEffect, diagnostic::Outcome, engine::gpu::Recorder, runtime::Counters};

impl Simulation {
    /// The pools of an effect. For the index after the last effect's, it is where they would be added.
    pub fn pools_of(&self, effect: usize) -> Range<usize> {
        self.effects.get(effect).map_or(self.pools.len()..self.pools.len(), |known| known.pools.clone())
    }

    /// Adds an effect, if `index` is the next free one, or one that has been removed.
    /// `programs` are those of its emitters alone.
    pub fn set_effect(&mut self, index: usize, effect: &Arc<CookedEffect>, programs: &Programs) -> Outcome<()> {
        let first_pool = self.pools_of(index).start;
        let (made, pools) = EffectPools::new(&self.kernels, effect, &programs.0, 1, first_pool)?;
        self.pools.splice(first_pool..first_pool, pools);
        self.effects.splice(index..self.effects.len().min(index + 1), [made]);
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
        // They describe pools that are gone.
        self.readings.clear();
    }

    /// Gives the player with this index, which must be vacant or the next free one, an empty segment of an effect's pools.
    pub fn add_player(&mut self, player: usize, effect: usize, recorder: &mut Recorder<'_>) -> Outcome<()> {
        let own = &mut self.effects[effect];
        let pools = &mut self.pools[own.pools.clone()];
        if own.free_segments.is_empty() {
            own.grow(&self.kernels, pools, recorder)?;
        }
        let segment = own.free_segments.pop().expect("it has just grown");
        pools.iter_mut().for_each(|pool| pool.clear_segment(segment, recorder.encoder));
        own.queues.clear_segment(&mut own.waiting, segment, recorder.encoder);
        if player == self.players.len() {
            self.players.push(None);
            self.counters.push(Vec::new());
        }
        self.players[player] = Some(PlayerSlot { effect, segment, added_at: self.clock });
        self.counters[player] = vec![Counters::default(); pools.len()];
        Ok(())
    }

    /// Frees a player's segment for the next player of its effect.
    pub fn remove_player(&mut self, player: usize) {
        let Some(PlayerSlot { effect, segment, .. }) = self.players[player].take() else { return };
        let own = &mut self.effects[effect];
        self.pools[own.pools.clone()].iter_mut().for_each(|pool| pool.segments[segment].empty());
        own.free_segments.push(segment);
        self.counters[player].clear();
    }
}
