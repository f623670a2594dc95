//! Mute, Isolate and Hide: what the user has chosen to leave out. None of it touches a file.

use std::collections::BTreeSet;

use crate::{
    effect::source::{Action, Input},
    engine::runtime::Runtime,
};

/// A player's index and an emitter's id, which outlives a reload.
pub type EmitterKey = (usize, String);

/// The emitters and renderers that the user has left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Visibility {
    /// The emitters that neither tick nor draw.
    pub muted: BTreeSet<EmitterKey>,
    /// If there are any, only these draw, and only they and their parents tick.
    pub isolated: BTreeSet<EmitterKey>,
    /// These renderers, by their index in the emitter, do not draw. Their emitters tick on.
    pub hidden: BTreeSet<(EmitterKey, usize)>,
}

/// Every emitter, and whether its mask is off.
fn masks(runtime: &Runtime) -> impl Iterator<Item = (usize, &str, bool)> {
    runtime.players().iter().enumerate().flat_map(|(index, player)| {
        player
            .emitters
            .iter()
            .zip(&player.effect.emitters)
            .map(move |(state, emitter)| (index, &*emitter.source.id, !state.enabled))
    })
}

impl Visibility {
    /// Forgets the emitters that `runtime` does not have, so that a renamed one isolates nothing.
    pub(super) fn prune(&mut self, runtime: &Runtime) {
        let exists = |(player, id): &EmitterKey| {
            runtime.players().get(*player).is_some_and(|p| p.effect.emitter_index(id).is_some())
        };
        self.isolated.retain(exists);
    }

    /// Whether a renderer is neither hidden nor left out by isolation.
    pub fn shows(&self, player: usize, id: &str, renderer: usize) -> bool {
        if self.isolated.is_empty() && self.hidden.is_empty() {
            return true;
        }
        let key = (player, id.to_owned());
        (self.isolated.is_empty() || self.isolated.contains(&key)) && !self.hidden.contains(&(key, renderer))
    }

    /// The emitters that isolation masks.
    fn outside(&self, runtime: &Runtime) -> BTreeSet<EmitterKey> {
        let mut outside = BTreeSet::new();
        for (index, player) in runtime.players().iter().enumerate().filter(|_| !self.isolated.is_empty()) {
            let key = |emitter: usize| (index, player.effect.emitters[emitter].source.id.clone());
            let all = 0..player.emitters.len();
            let isolated: Vec<_> = all.clone().filter(|&emitter| self.isolated.contains(&key(emitter))).collect();
            let parents = player.effect.ancestors(&isolated);
            outside.extend(all.filter(|emitter| !isolated.contains(emitter) && !parents.contains(emitter)).map(key));
        }
        outside
    }

    /// A copy whose muted emitters are those masked in `runtime`, which a seek or a scene may have changed.
    /// An emitter that isolation masks keeps the mute state that it had.
    pub(super) fn as_of(&self, runtime: &Runtime) -> Self {
        let outside = self.outside(runtime);
        let masked = masks(runtime).filter(|(_, _, is_off)| *is_off).map(|(player, id, _)| (player, id.to_owned()));
        let muted = masked.filter(|key| !outside.contains(key)).chain(&self.muted & &outside).collect();
        Self { muted, ..self.clone() }
    }

    /// The inputs that bring the masks of `runtime` in line with this.
    pub(super) fn mask_inputs(&self, runtime: &Runtime) -> Vec<Input> {
        let wanted = &self.outside(runtime) | &self.muted;
        let wrong =
            masks(runtime).filter(|(player, id, is_off)| wanted.contains(&(*player, (*id).to_owned())) != *is_off);
        wrong.map(|(player, id, is_off)| Input::Player(Some(player), Action::Mask(id.to_owned(), is_off))).collect()
    }
}
