//! The outliner's selection, and the effect that Mute, Isolate and Hide have on it.

use std::collections::BTreeSet;

use crate::{
    edit::{Address, Documents},
    engine::runtime::Runtime,
    live::{Playback, Status},
    session::{EmitterKey, Visibility},
};

/// Identifies a player, one of its emitters, or a renderer or force field of that emitter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    pub player: usize,
    pub emitter: Option<usize>,
    pub renderer: Option<usize>,
    pub field: Option<usize>,
}

impl Selection {
    pub fn of_emitter(player: usize, emitter: usize) -> Self {
        Self { player, emitter: Some(emitter), ..Self::default() }
    }

    /// Returns the address of the selected player's effect, if that can be edited.
    pub fn effect(self, status: &Status, documents: &Documents) -> Option<Address> {
        let effect = &status.playback.as_ref()?.runtime.players().get(self.player)?.effect;
        documents
            .path_of(&effect.emitters[0].source.module.span.file.name)
            .map(|path| Address { path, pointer: effect.pointer.clone() })
    }

    /// Drops the parts of the selection that no longer exist after a reload.
    pub fn clamped_to(self, runtime: &Runtime) -> Self {
        let Some(player) = runtime.players().get(self.player) else { return Self::default() };
        let emitter = self.emitter.and_then(|emitter| player.effect.emitters.get(emitter));
        let renderer =
            self.renderer.filter(|renderer| emitter.is_some_and(|emitter| *renderer < emitter.renderers.len()));
        let field = self.field.filter(|field| emitter.is_some_and(|emitter| *field < emitter.grids.len()));
        Self { player: self.player, emitter: emitter.and(self.emitter), renderer, field }
    }

    /// Returns the next or the previous emitter, continuing through all players and wrapping around.
    pub fn stepped(self, runtime: &Runtime, forwards: bool) -> Self {
        let players = runtime.players().iter().enumerate();
        let all =
            players.flat_map(|(player, state)| (0..state.emitters.len()).map(move |emitter| (player, Some(emitter))));
        let current = (self.player, self.emitter);
        let found = match forwards {
            true => all.clone().find(|other| *other > current).or_else(|| all.min()),
            false => all.clone().rfind(|other| *other < current).or_else(|| all.max()),
        };
        found.map_or(self, |(player, emitter)| Self { player, emitter, ..Self::default() })
    }

    /// Yields each selected emitter, with the range of its renderers that are selected.
    fn covered(self, runtime: &Runtime) -> impl Iterator<Item = (EmitterKey, std::ops::Range<usize>)> {
        let emitters =
            runtime.players().get(self.player).into_iter().flat_map(|player| player.effect.emitters.iter().enumerate());
        emitters.filter(move |(index, _)| self.emitter.is_none_or(|selected| selected == *index)).map(
            move |(_, emitter)| {
                (
                    (self.player, emitter.source.id.clone()),
                    self.renderer.map_or(0..emitter.renderers.len(), |selected| selected..selected + 1),
                )
            },
        )
    }

    fn emitters(self, runtime: &Runtime) -> BTreeSet<EmitterKey> {
        self.covered(runtime).map(|(key, _)| key).collect()
    }

    fn renderers(self, runtime: &Runtime) -> BTreeSet<(EmitterKey, usize)> {
        self.covered(runtime)
            .flat_map(|(key, renderers)| renderers.map(move |renderer| (key.clone(), renderer)))
            .collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Toggle {
    Mute,
    Isolate,
    Hide,
}

impl Toggle {
    /// Returns true if the toggle is on for everything in `selection`.
    pub fn is_on(self, Playback { runtime, visibility, .. }: &Playback, selection: Selection) -> bool {
        match self {
            Self::Mute => selection.emitters(runtime).is_subset(&visibility.muted),
            Self::Isolate => selection.emitters(runtime).is_subset(&visibility.isolated),
            Self::Hide => selection.renderers(runtime).is_subset(&visibility.hidden),
        }
    }

    /// Returns the visibility that results from flipping the toggle for `selection`.
    pub fn toggled(self, playback: &Playback, selection: Selection) -> Visibility {
        fn flip<T: Ord + Clone>(set: &mut BTreeSet<T>, members: &BTreeSet<T>) {
            *set = if members.is_subset(set) { &*set - members } else { &*set | members };
        }
        let (runtime, mut visibility) = (&playback.runtime, playback.visibility.clone());
        match self {
            Self::Mute => flip(&mut visibility.muted, &selection.emitters(runtime)),
            Self::Isolate => flip(&mut visibility.isolated, &selection.emitters(runtime)),
            Self::Hide => flip(&mut visibility.hidden, &selection.renderers(runtime)),
        }
        visibility
    }
}
