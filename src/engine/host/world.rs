//! Keeps the runtime, the pools and the drawing resources in step as effects and players come and go.

use std::sync::Arc;

use super::{effects::ReadyEffect, loader::PreparedEffect};
use crate::{
    diagnostic::Outcome,
    engine::{draw::Painters, gpu::Recorder},
    runtime::{Runtime, TickRate},
    sim::{Kernels, Simulation},
    source::{Named, Player, Transform},
};

pub(super) struct World {
    pub runtime: Runtime,
    pub simulation: Simulation,
    pub painters: Painters,
    /// The indices that removed players and effects have left for the next ones.
    vacant_players: Vec<usize>,
    vacant_effects: Vec<usize>,
    effect_count: usize,
}

/// A player as a scene would describe it.
pub(super) fn scene_player(effect: &ReadyEffect, name: String, seed: u32, transform: Transform) -> Player {
    let place = effect.show.effects[0].emitters[0].source.module.place.clone();
    Player { transform, ..Player::new(Named { name, place }, seed) }
}

impl World {
    pub fn new(kernels: &Arc<Kernels>, rate: TickRate) -> Self {
        Self {
            runtime: Runtime::new(&Arc::default(), rate),
            simulation: Simulation::empty(kernels),
            painters: Painters::default(),
            vacant_players: Vec::new(),
            vacant_effects: Vec::new(),
            effect_count: 0,
        }
    }

    pub fn add_effect(&mut self, PreparedEffect { show, programs, painters }: PreparedEffect) -> Outcome<ReadyEffect> {
        let index = self.vacant_effects.last().copied().unwrap_or(self.effect_count);
        let pools = self.simulation.pools_of(index);
        self.simulation.set_effect(index, &show.effects[0], &programs)?;
        self.painters.replace(pools, painters);
        self.effect_count += usize::from(self.vacant_effects.pop().is_none());
        Ok(ReadyEffect { show, index })
    }

    /// The effect must have no players.
    pub fn remove_effect(&mut self, effect: &ReadyEffect) {
        self.painters.replace(self.simulation.pools_of(effect.index), Painters::default());
        self.simulation.remove_effect(effect.index);
        self.vacant_effects.push(effect.index);
    }

    /// Returns the new player's index. Its first tick is the next.
    pub fn add_player(
        &mut self,
        recorder: &mut Recorder<'_>,
        effect: &ReadyEffect,
        seed: u32,
        transform: Transform,
    ) -> Outcome<usize> {
        let index = self.vacant_players.last().copied().unwrap_or(self.runtime.players().len());
        self.simulation.add_player(index, effect.index, recorder)?;
        self.vacant_players.pop();
        self.runtime.add_player(index, &scene_player(effect, String::new(), seed, transform), &effect.show.effects[0]);
        Ok(index)
    }

    pub fn remove_player(&mut self, index: usize) {
        self.runtime.remove_player(index);
        self.simulation.remove_player(index);
        self.vacant_players.push(index);
    }
}
