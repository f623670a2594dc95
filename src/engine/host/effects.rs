//! The effects that a host has asked for, and how each of them stands.

use std::sync::Arc;

use crate::{engine::Error, project::Show};

/// Names an effect of one [`Engine`](crate::Engine).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId(pub(super) usize);

/// How an effect stands.
#[derive(Clone, Debug)]
pub enum EffectStatus {
    /// It is being cooked and its pipelines built. Its players start when it is ready.
    Loading,
    /// It plays. If a later save has errors, it keeps its last good revision and stays ready.
    Ready,
    /// It has never loaded. With hot reload, a save that repairs it makes it ready.
    Failed(Error),
    /// The host has unloaded it.
    Unloaded,
}

pub(super) enum EffectState {
    Loading,
    Ready(ReadyEffect),
    Failed(Error),
    Unloaded,
}

#[derive(Clone)]
pub(super) struct ReadyEffect {
    /// Holds the cooked effect and its files.
    pub show: Arc<Show>,
    /// Its index among the simulation's effects.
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
