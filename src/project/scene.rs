//! Loads a scene with the effects of its players.

use std::{collections::HashMap, sync::Arc};

use super::{
    load::{Load, unavailable},
    paths::{EFFECT, split_asset},
    presets,
    show::Show,
};
use crate::{
    cook::CookedEffect,
    diagnostic::{Checked, Diagnostic, Mistakes, Place, did_you_mean},
    source::{Action, HostEvent, Input, Motion, Named, RandomStream, Scene, effects_in_scene},
};

impl Load<'_> {
    pub(super) fn scene(&self, path: &str) -> Checked<Show> {
        let file = self.folder.text(path)?;
        let scene = Scene::parse(&file).map_err(|errors| {
            Mistakes::search_on(errors, |mistakes| {
                let (paths, _) = self.cast(&effects_in_scene(&file.whole()), path, mistakes);
                mistakes.keep(self.scene_effects(&paths, self.random.unwrap_or_default()));
            })
        })?;
        let mut mistakes = Mistakes::default();
        let (paths, cast) = self.cast(scene.players.iter().map(|player| &player.effect), path, &mut mistakes);
        let random = self.random.unwrap_or(scene.random);
        let effects = mistakes.keep(self.scene_effects(&paths, random));
        let effects = mistakes.finish(effects)?;
        let show = Show { effects, paths, scene: Scene { random, ..scene }, cast, ..Show::default() };
        check_names(&show)?;
        Ok(show)
    }

    fn scene_effects(&self, paths: &[String], random: RandomStream) -> Checked<Vec<Arc<CookedEffect>>> {
        // A pack that only this scene reaches must not answer the GUIDs of other scenes.
        let wider = Load::new(self.caches, self.folder, self.random).reaching(paths);
        if wider.unlisted_packs.is_empty() { self.effects(paths, random) } else { wider.effects(paths, random) }
    }

    /// The path of each effect of the scene at `path`, once, and for each player the index of its own.
    /// A player whose effect does not exist is a mistake, and is left out.
    fn cast<'n>(
        &self,
        effects: impl IntoIterator<Item = &'n Named>,
        path: &str,
        mistakes: &mut Mistakes,
    ) -> (Vec<String>, Vec<usize>) {
        let (mut paths, mut cast, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for Named { name, place } in effects {
            let is_preset = name.starts_with(presets::PREFIX);
            let effect = if is_preset { name.clone() } else { self.folder.locate(path, name) };
            if mistakes.is_full() {
                break;
            }
            if !known.contains_key(&effect) && !is_preset && !self.folder.exists(split_asset(&effect).0) {
                let others: Vec<_> = self.folder.with_suffix(EFFECT).collect();
                let hint = match others.is_empty() {
                    true => "give its path from the scene".to_owned(),
                    false => did_you_mean(name, others),
                };
                mistakes.push(
                    unavailable(format!("there is no effect `{}`", self.folder.display(&effect)), hint).at(place),
                );
                continue;
            }
            cast.push(*known.entry(effect.clone()).or_insert_with(|| {
                paths.push(effect);
                paths.len() - 1
            }));
        }
        (paths, cast)
    }
}

/// Checks that the effects have all that the scene's rigs and inputs name.
fn check_names(show: &Show) -> Checked<()> {
    let mut mistakes = Mistakes::default();
    let mut check = |input: &Input, place: Option<&Place>| {
        if !mistakes.is_full() {
            mistakes.keep(show.check(input).map_err(|error| Diagnostic { place: place.cloned(), ..error }));
        }
    };
    for (at, player) in show.scene.players.iter().enumerate() {
        let Some(Named { name, place }) = player.motion.as_ref().and_then(Motion::channel) else { continue };
        let hit = HostEvent { channel: name.clone(), position: Default::default(), strength: 1.0 };
        check(&Input::Player(Some(at), Action::Event(hit)), Some(place));
    }
    for timed in &show.scene.inputs {
        match &timed.input {
            // Each parameter is checked by itself, so that every wrong one is named.
            Input::Player(player, Action::Set(patch)) => {
                for value in patch {
                    check(&Input::Player(*player, Action::Set(vec![value.clone()])), timed.place.as_ref());
                }
            }
            input => check(input, timed.place.as_ref()),
        }
    }
    mistakes.finish(Some(()))
}
