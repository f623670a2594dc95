//! The outliner's selection, and the effect that Mute, Isolate and Hide have on it.

use std::collections::BTreeSet;

use crate::{
    edit::{Address, Documents},
    engine::runtime::Runtime,
    live::{Playback, Status},
    project::PlacedModel,
    session::{EmitterKey, Visibility},
};

/// Identifies a player, one of its emitters, a renderer or force field of that emitter, or a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    pub player: usize,
    pub emitter: Option<usize>,
    pub renderer: Option<usize>,
    pub field: Option<usize>,
    /// An index into the compiled scene's models. While one is selected, panels that need a player show the first.
    pub model: Option<usize>,
}

impl Selection {
    pub fn of_model(model: usize) -> Self {
        Self { model: Some(model), ..Self::default() }
    }

    pub fn of_player(player: usize) -> Self {
        Self { player, ..Self::default() }
    }

    pub fn of_emitter(player: usize, emitter: usize) -> Self {
        Self { player, emitter: Some(emitter), ..Self::default() }
    }

    /// Returns the selected model, if it is one that the scene lists rather than the studio's figure.
    pub fn scene_model(self, status: &Status) -> Option<&PlacedModel> {
        let compiled = status.playback.as_ref()?.runtime.compiled_scene();
        compiled.models.get(self.model.filter(|index| *index < compiled.scene.models.len())?)
    }

    /// Whether a whole player is selected, and the scene has another one.
    pub fn is_spare_player(self, status: &Status) -> bool {
        let has_others = status.playback.as_ref().is_some_and(|playback| playback.runtime.players().len() > 1);
        has_others && self == Self::of_player(self.player)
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
        let model = self.model.filter(|model| *model < runtime.models().len());
        Self { player: self.player, emitter: emitter.and(self.emitter), renderer, field, model }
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
