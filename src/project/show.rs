//! A scene together with the cooked effects of its players.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Files, Repro,
    paths::{EFFECT, SCENE, beside, has_suffix},
    presets, root,
    usage::Usage,
};
use crate::{
    cook::{CookedEffect, CookedEmitter},
    diagnostic::{Code, Diagnostic, Outcome, did_you_mean},
    source::{Action, Camera, Input, Scene, Stage, TimedInput},
};

/// Everything that is needed to play, and nothing that refers to a GPU.
#[derive(Clone, Debug, Default)]
pub struct Show {
    pub title: String,
    pub scene: Scene,
    /// Each effect once, however many players it has.
    pub effects: Vec<Arc<CookedEffect>>,
    /// For each player, the index of its effect.
    pub cast: Vec<usize>,
    /// For each effect, its path below the root, or `preset:NAME`.
    pub paths: Vec<String>,
    /// The file that plays, and every file that it needs, by their paths below the root.
    pub entry: String,
    pub sources: Files,
    /// Which names in those files led where, and which entries of packs were used.
    pub usage: Arc<Usage>,
    /// The root, if it is on disk.
    pub location: Option<PathBuf>,
    /// The repro that it was opened from.
    pub repro: Option<Arc<Repro>>,
}

impl Show {
    pub fn effect_of(&self, player: usize) -> &Arc<CookedEffect> {
        &self.effects[self.cast[player]]
    }

    /// Whether it is an effect or a module that plays by itself, with no scene or repro to place it.
    pub fn is_lone_effect(&self) -> bool {
        self.repro.is_none() && !has_suffix(&self.entry, SCENE)
    }

    pub fn emitters(&self) -> impl Iterator<Item = &CookedEmitter> + Clone {
        self.effects.iter().flat_map(|effect| &effect.emitters)
    }

    /// The warnings and notes of all its effects, and of the repro that it was opened from.
    pub fn remarks(&self) -> impl Iterator<Item = &Diagnostic> {
        let of_repro = self.repro.iter().flat_map(|repro| &repro.warning);
        self.effects.iter().flat_map(|effect| &effect.remarks).chain(of_repro)
    }

    /// The scene that plays as this one does with `recorded` inputs added, on `stage`.
    /// Inputs that name what a reload has taken away are left out.
    pub fn recorded(&self, recorded: &[TimedInput], stage: Stage) -> Scene {
        let exists = |input: &Input| {
            !matches!(input, Input::Player(Some(player), _) if *player >= self.cast.len()) && self.check(input).is_ok()
        };
        let mut inputs: Vec<_> =
            recorded.iter().filter(|timed| exists(&timed.input)).chain(&self.scene.inputs).cloned().collect();
        inputs.sort_by_key(|timed| timed.tick);
        let mut camera = Camera::default().changed(self.scene.camera);
        for timed in inputs.extract_if(.., |timed| timed.tick == 0 && matches!(timed.input, Input::Camera(_))) {
            if let Input::Camera(change) = timed.input {
                camera = camera.changed(change);
            }
        }
        // Effects that collide with the stage must find it there, even if it was only hidden from view.
        let stage = Stage { kind: self.scene.stage.kind, floor_height: self.scene.stage.floor_height, ..stage };
        Scene { camera: camera.into(), stage, inputs, ..self.scene.clone() }
    }

    /// Names each player's effect as a scene file must, from which `root` leads to the project's root.
    /// With `bundled`, presets are named by their copies among the sources.
    pub fn name_effects(&self, scene: &mut Scene, root: &str, bundled: bool) {
        for (player, &effect) in scene.players.iter_mut().zip(&self.cast) {
            let path = &self.paths[effect];
            player.effect.name = match path.strip_prefix(presets::PREFIX) {
                Some(_) if !bundled => path.clone(),
                Some(name) => beside(root, &format!("{}{name}{EFFECT}", presets::bundle_folder(name))),
                None => beside(root, path),
            };
        }
    }

    /// The text of `scene` for a file at `path`. `preset` is the name of the preset that this show is, if it is one.
    pub fn scene_text(&self, mut scene: Scene, path: &Path, preset: Option<&str>) -> Outcome<String> {
        let way = self.location.as_ref().and_then(|root| root::way(path.parent()?, root));
        match (way, preset) {
            (_, Some(name)) => {
                scene.players.iter_mut().for_each(|player| player.effect.name = format!("{}{name}", presets::PREFIX))
            }
            (Some(way), _) => self.name_effects(&mut scene, &way, false),
            _ => {
                let message = format!("a scene at `{}` could not name the effects of `{}`", path.display(), self.title);
                return Err(Diagnostic::new(
                    Code::FileUnwritable,
                    message,
                    "effects and a folder that are on disk",
                    "unpack the repro first, and choose a folder that exists on the project's drive",
                ));
            }
        }
        Ok(scene.to_text())
    }

    /// Checks that the parameters, channel or emitter that an input names exist. An input for
    /// all players needs each name in at least one of them.
    pub fn check(&self, input: &Input) -> Outcome<()> {
        let Input::Player(player, action) = input else { return Ok(()) };
        let effects = player.map_or(&self.effects[..], |player| std::slice::from_ref(self.effect_of(player)));
        let emitters = || effects.iter().flat_map(|effect| &effect.emitters).map(|emitter| &emitter.source);
        let known = |name: &str, names: Vec<&str>, code, what: &str| match names.contains(&name) {
            true => Ok(()),
            false => Err(Diagnostic::new(
                code,
                format!("there is no {what} `{name}`"),
                format!("the id of a declared {what}"),
                did_you_mean(name, names),
            )),
        };
        match action {
            Action::Set(patch) => patch.iter().try_for_each(|(name, numbers)| {
                let declares = |effect: &&Arc<CookedEffect>| effect.parameters.iter().any(|field| field.name == *name);
                let mut checked: Vec<_> = effects.iter().filter(declares).collect();
                if checked.is_empty() {
                    // It gives the error for an unknown name.
                    checked.extend(effects.first());
                }
                checked.iter().try_for_each(|effect| effect.encode(name, numbers).map(drop))
            }),
            Action::Event(event) => {
                let channels = emitters().flat_map(|emitter| &emitter.channels).map(|channel| &*channel.id);
                known(&event.channel, channels.collect(), Code::ChannelInvalid, "channel")
            }
            Action::Mask(id, _) | Action::Culling(id, _) => {
                known(id, emitters().map(|emitter| &*emitter.id).collect(), Code::EmitterUnknown, "emitter")
            }
            _ => Ok(()),
        }
    }
}
