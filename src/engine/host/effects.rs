//! Tracks the loading state of each effect that a host has asked for.

use std::sync::Arc;

use crate::{engine::Error, project::CompiledScene};

/// Identifies an effect within one [`Engine`](crate::Engine).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId(pub(super) usize);

/// The loading state of an effect.
#[derive(Clone, Debug)]
pub enum EffectStatus {
    /// The effect is being cooked and its pipelines are being built. Its players start when it is ready.
    Loading,
    /// The effect can play. If a later save has errors, the effect keeps its last good revision and stays ready.
    Ready,
    /// The effect has never loaded successfully. With hot reload, a save that repairs it makes it ready.
    Failed(Error),
    /// The host has unloaded the effect.
    Unloaded,
}

/// The engine's internal form of [`EffectStatus`], which also holds the loaded effect.
pub(super) enum EffectState {
    Loading,
    Ready(ReadyEffect),
    Failed(Error),
    Unloaded,
}

/// An effect that has been added to the world.
#[derive(Clone)]
pub(super) struct ReadyEffect {
    /// Holds the cooked effect and its files.
    pub compiled: Arc<CompiledScene>,
    /// The effect's index in the simulation.
    pub index: usize,
}

impl EffectState {
    pub fn ready(&self) -> Option<&ReadyEffect> {
        if let Self::Ready(ready) = self { Some(ready) } else { None }
    }

    pub fn status(&self) -> EffectStatus {
        match self {
            Self::Loading => EffectStatus::Loading,
            Self::Ready(_) => EffectStatus::Ready,
            Self::Failed(error) => EffectStatus::Failed(error.clone()),
            Self::Unloaded => EffectStatus::Unloaded,
        }
    }
}
