//! Mute, Isolate and Hide: what the user has chosen to leave out. None of it touches a file.

use std::collections::BTreeSet;

use crate::{
    runtime::Runtime,
    source::{Action, Input},
};

/// A player's index and an emitter's id, which outlives a reload.
pub type EmitterKey = (usize, String);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Visibility {
    /// These neither tick nor draw.
    pub muted: BTreeSet<EmitterKey>,
    /// If there are any, only these draw, and only they and their parents tick.
    pub isolated: BTreeSet<EmitterKey>,
    /// These renderers, by their index in the emitter, do not draw. Their emitters tick on.
    pub hidden: BTreeSet<(EmitterKey, usize)>,
}

impl Visibility {
    /// Forgets the emitters that `runtime` does not have, so that a renamed one isolates nothing.
    pub(super) fn prune(&mut self, runtime: &Runtime) {
        let exists = |(player, id): &EmitterKey| {
            runtime.players().get(*player).is_some_and(|p| p.effect.emitter_index(id).is_some())
        };
        self.isolated.retain(exists);
    }

    pub(super) fn shows(&self, player: usize, id: &str, renderer: usize) -> bool {
        if self.isolated.is_empty() && self.hidden.is_empty() {
            return true;
        }
        let key = (player, id.to_owned());
        (self.isolated.is_empty() || self.isolated.contains(&key)) && !self.hidden.contains(&(key, renderer))
    }

    /// The emitters whose session mask is off.
    pub(super) fn masked(&self, runtime: &Runtime) -> BTreeSet<EmitterKey> {
        let mut masked = self.muted.clone();
        for (index, player) in runtime.players().iter().enumerate().filter(|_| !self.isolated.is_empty()) {
            let key = |emitter: usize| (index, player.effect.emitters[emitter].source.id.clone());
            let all = 0..player.emitters.len();
            let isolated: Vec<_> = all.clone().filter(|&emitter| self.isolated.contains(&key(emitter))).collect();
            let parents = player.effect.ancestors(&isolated);
            masked.extend(all.filter(|emitter| !isolated.contains(emitter) && !parents.contains(emitter)).map(key));
        }
        masked
    }
}

/// The inputs that change the masks from one set to another.
pub(super) fn mask_inputs(before: &BTreeSet<EmitterKey>, after: &BTreeSet<EmitterKey>) -> Vec<Input> {
    let changed = before.symmetric_difference(after);
    changed.map(|key| Input::Player(Some(key.0), Action::Mask(key.1.clone(), !after.contains(key)))).collect()
}
