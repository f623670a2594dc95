//! Loads a scene file and cooks the effects of its players.

use std::{collections::HashMap, sync::Arc};

use super::{
    compiled_scene::CompiledScene,
    errors::effect_unavailable,
    load_context::LoadContext,
    paths::{EFFECT, split_asset},
    presets,
};
use crate::effect::{
    cook::CookedEffect,
    diagnostic::{Checked, Diagnostic, ErrorList, Span, did_you_mean},
    source::{Action, HostEvent, Input, Motion, RandomSettings, Scene, SpannedName, effects_in_scene},
};

/// The effects that the players of a scene refer to.
#[derive(Default)]
struct PlayerEffects {
    /// The path of each distinct effect.
    paths: Vec<String>,
    /// For each player, the index of its effect in `paths`.
    indices: Vec<usize>,
}

impl LoadContext<'_> {
    /// Loads the scene at `path`. If it does not parse, the errors of the effects that it refers to are reported
    /// too.
    pub(super) fn load_scene(&self, path: &str) -> Checked<CompiledScene> {
        let file = self.folder.text(path)?;
        let scene = Scene::parse(&file).map_err(|errors| {
            ErrorList::extend_with_search(errors, |mistakes| {
                let PlayerEffects { paths, .. } =
                    self.resolve_player_effects(&effects_in_scene(&file.full_span()), path, mistakes);
                mistakes.ok_or_record(self.scene_effects(&paths, self.random));
            })
        })?;
        let mut mistakes = ErrorList::default();
        let PlayerEffects { paths, indices } =
            self.resolve_player_effects(scene.players.iter().map(|player| &player.effect), path, &mut mistakes);
        let random = self.random.or(scene.random);
        let effects = mistakes.ok_or_record(self.scene_effects(&paths, random));
        let effects = mistakes.finish(effects)?;
        let compiled = CompiledScene {
            effects,
            effect_paths: paths,
            scene: Scene { random, ..scene },
            player_effects: indices,
            ..CompiledScene::default()
        };
        let compiled = self.with_models(compiled, path)?.with_studio_figure();
        compiled.check_model_ids()?;
        check_names(&compiled)?;
        self.with_player_meshes(compiled, path, |load, effect| {
            Ok(load.scene_effects(&[effect.to_owned()], random)?.remove(0))
        })
    }

    /// Cooks the effects of a scene, including those in packs that the search of the root does not find.
    fn scene_effects(&self, paths: &[String], random: RandomSettings) -> Checked<Vec<Arc<CookedEffect>>> {
        // A pack that only this scene refers to gets a separate catalog, so that it does not resolve the GUIDs of
        // other scenes.
        let with_scene_packs = self.for_folder(self.folder).with_packs_of(paths);
        if with_scene_packs.unlisted_packs.is_empty() {
            self.load_effects(paths, random)
        } else {
            with_scene_packs.load_effects(paths, random)
        }
    }

    /// Resolves the effect of each player of the scene at `path`. A player whose effect does not exist is reported
    /// as an error and left out.
    fn resolve_player_effects<'n>(
        &self,
        effects: impl IntoIterator<Item = &'n SpannedName>,
        path: &str,
        mistakes: &mut ErrorList,
    ) -> PlayerEffects {
        let mut resolved = PlayerEffects::default();
        let mut index_by_path = HashMap::new();
        for SpannedName { name, span } in effects {
            let is_preset = name.starts_with(presets::PREFIX);
            let effect = if is_preset { name.clone() } else { self.folder.resolve_path(path, name) };
            if mistakes.is_full() {
                break;
            }
            if !index_by_path.contains_key(&effect) && !is_preset && !self.folder.exists(split_asset(&effect).0) {
                let others: Vec<_> = self.folder.with_suffix(EFFECT).collect();
                let hint = match others.is_empty() {
                    true => "give its path from the scene".to_owned(),
                    false => did_you_mean(name, others),
                };
                mistakes.push(
                    effect_unavailable(format!("there is no effect `{}`", self.folder.display(&effect)), hint).at(span),
                );
                continue;
            }
            let index = *index_by_path.entry(effect.clone()).or_insert_with(|| {
                resolved.paths.push(effect);
                resolved.paths.len() - 1
            });
            resolved.indices.push(index);
        }
        resolved
    }
}

/// Checks that the effects declare every parameter, channel and emitter that the scene's motion rigs and inputs
/// refer to.
fn check_names(compiled: &CompiledScene) -> Checked<()> {
    let mut mistakes = ErrorList::default();
    let mut check = |input: &Input, span: Option<&Span>| {
        if !mistakes.is_full() {
            mistakes
                .ok_or_record(compiled.check_input(input).map_err(|error| Diagnostic { span: span.cloned(), ..error }));
        }
    };
    for (index, player) in compiled.scene.players.iter().enumerate() {
        let Some(SpannedName { name, span }) = player.motion.as_ref().and_then(Motion::channel) else { continue };
        let event = HostEvent { channel: name.clone(), position: Default::default(), strength: 1.0 };
        check(&Input::Player(Some(index), Action::Event(event)), Some(span));
    }
    for timed in &compiled.scene.inputs {
        match &timed.input {
            // Each parameter is checked separately, so that every wrong one is reported.
            Input::Player(player, Action::Set(patch)) => {
                for value in patch {
                    check(&Input::Player(*player, Action::Set(vec![value.clone()])), timed.span.as_ref());
                }
            }
            input => check(input, timed.span.as_ref()),
        }
    }
    mistakes.finish(Some(()))
}
