//! Keeps the runtime, the pools and the drawing resources in step as effects and players come and go.

use std::sync::Arc;

use super::{effects::ReadyEffect, loader::PreparedEffect};
use crate::{
    effect::{
        diagnostic::Result,
        source::{Player, SpannedName, Transform},
    },
    engine::{
        draw::GpuRenderers,
        gpu::Recorder,
        runtime::{Runtime, TickRate},
        sim::{Kernels, Simulation},
    },
};

/// The CPU runtime, the GPU simulation and the GPU renderers, which all use the same player and effect indices.
pub(super) struct World {
    pub runtime: Runtime,
    pub simulation: Simulation,
    pub renderers: GpuRenderers,
    /// This list and the next are free lists of the indices of removed players and effects.
    free_player_indices: Vec<usize>,
    free_effect_indices: Vec<usize>,
    /// The number of effect indices that have been handed out, including those that are free again.
    effect_count: usize,
}

/// Describes a host's player in the form that a scene file uses.
pub(super) fn scene_player(effect: &ReadyEffect, name: String, seed: u32, transform: Transform) -> Player {
    let span = effect.compiled.effects[0].emitters[0].source.module.span.clone();
    Player { transform, ..Player::new(SpannedName { name, span }, seed) }
}

impl World {
    pub fn new(kernels: &Arc<Kernels>, rate: TickRate) -> Self {
        Self {
            runtime: Runtime::new(&Arc::default(), rate),
            simulation: Simulation::empty(kernels),
            renderers: GpuRenderers::default(),
            free_player_indices: Vec::new(),
            free_effect_indices: Vec::new(),
            effect_count: 0,
        }
    }

    /// Adds an effect to the simulation and the renderers, and reuses a free index if there is one.
    pub fn add_effect(
        &mut self,
        PreparedEffect { compiled, tick_kernels, renderers }: PreparedEffect,
    ) -> Result<ReadyEffect> {
        let index = self.free_effect_indices.last().copied().unwrap_or(self.effect_count);
        let pools = self.simulation.pools_of(index);
        self.simulation.set_effect(index, &compiled.effects[0], &tick_kernels)?;
        self.renderers.replace(pools, renderers);
        self.effect_count += usize::from(self.free_effect_indices.pop().is_none());
        Ok(ReadyEffect { compiled, index })
    }

    /// Removes an effect, which must have no players left.
    pub fn remove_effect(&mut self, effect: &ReadyEffect) {
        self.renderers.replace(self.simulation.pools_of(effect.index), GpuRenderers::default());
        self.simulation.remove_effect(effect.index);
        self.free_effect_indices.push(effect.index);
    }

    /// Adds a player that starts on the next tick, and returns its index.
    pub fn add_player(
        &mut self,
        recorder: &mut Recorder<'_>,
        effect: &ReadyEffect,
        seed: u32,
        transform: Transform,
    ) -> Result<usize> {
        let index = self.free_player_indices.last().copied().unwrap_or(self.runtime.players().len());
        self.simulation.add_player(index, effect.index, recorder)?;
        self.free_player_indices.pop();
        self.runtime.add_player(
            index,
            &scene_player(effect, String::new(), seed, transform),
            &effect.compiled.effects[0],
        );
        Ok(index)
    }

    pub fn remove_player(&mut self, index: usize) {
        self.runtime.remove_player(index);
        self.simulation.remove_player(index);
        self.free_player_indices.push(index);
    }
}
