//! The compiled scene: a scene together with the cooked effects of its players. This is what loading a project
//! produces, and what the simulation and the renderer consume.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Files, GameMoment, Panorama, PlacedModel, Repro, disk_paths,
    paths::{EFFECT, SCENE, has_suffix, resolve_relative},
    presets,
    usage::Usage,
};
use crate::effect::{
    cook::{CookedEffect, CookedEmitter},
    diagnostic::{Code, Diagnostic, Result, did_you_mean, without_repeats},
    source::{Action, Camera, Environment, Input, RandomSettings, RandomStream, Scene, TimedInput, limits},
};

/// A crowd of players often shares one mistake, so only this many are reported.
const MAX_PLAYER_WARNINGS: usize = 20;

/// Everything that is needed to play a scene. It holds no GPU resources.
#[derive(Clone, Debug, Default)]
pub struct CompiledScene {
    pub title: String,
    pub scene: Scene,
    /// The cooked effects. Each appears once, however many players use it, except that one which draws its player's
    /// mesh appears once for each such mesh.
    pub effects: Vec<Arc<CookedEffect>>,
    /// For each player, the index of its effect in [`Self::effects`].
    pub player_effects: Vec<usize>,
    /// For each effect, its path relative to the project root, or `preset:NAME`.
    pub effect_paths: Vec<String>,
    /// For each player whose `mesh` is a file, by the player's index, that file's path relative to the project root.
    pub mesh_paths: BTreeMap<usize, String>,
    /// The scene's `models`, in their order. Built-in models, such as the studio's figure, come after them.
    pub models: Vec<PlacedModel>,
    /// The scene's `environment`, if it has one.
    pub panorama: Option<Panorama>,
    /// The path of the file that was opened for playing, relative to the project root.
    pub entry: String,
    /// The entry file and every file that it depends on.
    pub sources: Files,
    /// Records which file each reference in the sources resolved to, and which assets of packs were used.
    pub usage: Arc<Usage>,
    /// The canonical path of the project root, if the project is on disk.
    pub location: Option<PathBuf>,
    /// The repro that the scene was opened from, if any.
    pub repro: Option<Arc<Repro>>,
    /// The moment of a running game that the scene's one effect was opened at, if any.
    pub game_moment: Option<GameMoment>,
    /// The warnings about players whose `parameters` do not suit their effects, and about what models lack.
    pub player_warnings: Vec<Diagnostic>,
}

impl CompiledScene {
    /// Returns the effect that the player with this index plays.
    pub fn effect_of(&self, player: usize) -> &Arc<CookedEffect> {
        &self.effects[self.player_effects[player]]
    }

    /// Whether an effect or a module was opened directly, with no scene file or repro to position it.
    pub fn is_lone_effect(&self) -> bool {
        self.repro.is_none() && !has_suffix(&self.entry, SCENE)
    }

    /// Whether there are players, and each of them plays an effect from a ForgeaX pack.
    pub fn plays_only_packs(&self) -> bool {
        !self.effects.is_empty() && self.effects.iter().all(|effect| !effect.pointer.is_empty())
    }

    /// Shows a scene of packs as ForgeaX's default camera would, in all that the scene's file leaves open.
    pub(super) fn with_pack_defaults(mut self) -> Self {
        if self.plays_only_packs() {
            let Scene { environment, sets_tone_map, sets_bloom, .. } = &mut self.scene;
            let in_forgeax = environment.as_in_forgeax();
            if !*sets_tone_map {
                environment.tone_map = in_forgeax.tone_map;
            }
            if !*sets_bloom {
                environment.bloom = in_forgeax.bloom;
            }
        }
        self
    }

    /// Returns the tick at which the scene opens paused: that of its repro, or of its moment in a game.
    pub fn opening_tick(&self) -> Option<u32> {
        let in_game = || Some(self.game_moment.as_ref()?.approach(self.effect_of(0)).tick);
        self.repro.as_ref().map(|repro| repro.manifest.tick).or_else(in_game)
    }

    /// Iterates over the emitters of all effects.
    pub fn emitters(&self) -> impl Iterator<Item = &CookedEmitter> + Clone {
        self.effects.iter().flat_map(|effect| &effect.emitters)
    }

    /// Whether every emitter stops spawning by itself.
    pub fn is_one_shot(&self) -> bool {
        self.emitters().all(|emitter| emitter.source.schedule.stops_spawning() && !emitter.has_rate())
    }

    /// Iterates over the warnings and notes of all effects and players, and of the repro that the scene was opened from.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        let repro_warning = self.repro.iter().flat_map(|repro| &repro.warning);
        without_repeats(
            self.effects.iter().flat_map(|effect| &effect.warnings).chain(&self.player_warnings).chain(repro_warning),
        )
    }

    /// Returns the settings under which the scene's files play as they do now: those that all effects share, or else
    /// the scene's own.
    pub fn random_settings(&self) -> RandomSettings {
        let mut all = self.effects.iter().map(|effect| effect.random_settings());
        all.next().filter(|first| all.all(|other| other == *first)).unwrap_or(self.scene.random)
    }

    /// Whether every effect plays with ForgeaX's random numbers.
    pub fn has_forgeax_randoms(&self) -> bool {
        self.random_settings().stream == Some(RandomStream::Forgeax)
    }

    /// Checks the `parameters` of each player and of each input against the effects that they are for. A mistake
    /// is only a warning, because ForgeaX then plays with the defaults.
    pub(super) fn find_player_warnings(&self) -> Vec<Diagnostic> {
        let players = self.scene.players.iter().enumerate().map(|(index, player)| (Some(index), &player.parameters));
        let inputs = self.scene.inputs.iter().filter_map(|timed| match &timed.input {
            Input::Player(player, Action::Parameters(values)) => Some((*player, values)),
            _ => None,
        });
        let warnings = players.chain(inputs).flat_map(|(player, values)| {
            self.effects_of(player)
                .iter()
                .filter_map(move |effect| effect.encode_values(values).err().map(Diagnostic::warning))
        });
        let model_warnings = without_repeats(self.find_model_warnings()).take(MAX_PLAYER_WARNINGS);
        warnings.take(MAX_PLAYER_WARNINGS).chain(model_warnings).collect()
    }

    /// Returns the effect of one player or, given `None`, those of all players.
    fn effects_of(&self, player: Option<usize>) -> &[Arc<CookedEffect>] {
        player.map_or(&self.effects, |player| std::slice::from_ref(self.effect_of(player)))
    }

    /// Refuses a scene whose warm-ups are too long to plan, because all of them may fall into one tick.
    pub(super) fn check_warmup_steps(&self) -> Result<()> {
        let steps = |emitter: &CookedEmitter| emitter.source.schedule.warmup_steps() as usize;
        let Some(longest) = self.emitters().max_by_key(|emitter| steps(emitter)) else { return Ok(()) };
        let per_effect: Vec<usize> =
            self.effects.iter().map(|effect| effect.emitters.iter().map(steps).sum()).collect();
        let total = self.player_effects.iter().map(|effect| per_effect[*effect]).sum();
        limits::WARMUP_STEPS.check(total, &longest.source.schedule.span)
    }

    /// Returns a copy of the scene with the `recorded` inputs merged in and with the given environment. Inputs that
    /// refer to something that a reload has removed are left out.
    pub fn with_recorded_inputs(&self, recorded: &[TimedInput], environment: Environment) -> Scene {
        let is_valid = |input: &Input| {
            !matches!(input, Input::Player(Some(player), _) if *player >= self.player_effects.len())
                && self.check_input(input).is_ok()
        };
        let mut inputs: Vec<_> =
            recorded.iter().filter(|timed| is_valid(&timed.input)).chain(&self.scene.inputs).cloned().collect();
        inputs.sort_by_key(|timed| timed.tick);
        let mut camera = Camera::default().with_change(self.scene.camera);
        for timed in inputs.extract_if(.., |timed| timed.tick == 0 && matches!(timed.input, Input::Camera(_))) {
            if let Input::Camera(change) = timed.input {
                camera = camera.with_change(change);
            }
        }
        // Effects that collide with the environment must still find it, even if the user has hidden it from view.
        let environment = Environment {
            kind: self.scene.environment.kind,
            floor_height: self.scene.environment.floor_height,
            ..environment
        };
        Scene { camera: camera.into(), environment, inputs, ..self.scene.clone() }
    }

    /// Sets the paths of the effects, meshes, models and panorama in `scene` to what a saved scene file must contain. `root` is
    /// the relative path from that file's folder to the project root. With `bundled`, a preset is referred to by the
    /// path of its copy among the sources instead of by `preset:NAME`.
    pub fn set_effect_paths(&self, scene: &mut Scene, root: &str, bundled: bool) {
        for (player, &effect) in scene.players.iter_mut().zip(&self.player_effects) {
            let path = &self.effect_paths[effect];
            player.effect.name = match path.strip_prefix(presets::PREFIX) {
                Some(_) if !bundled => path.clone(),
                Some(name) => resolve_relative(root, &format!("{}{name}{EFFECT}", presets::bundle_folder(name))),
                None => resolve_relative(root, path),
            };
        }
        let model_files = scene
            .models
            .iter_mut()
            .zip(&self.models)
            .filter_map(|(source, placed)| Some((&mut source.file, placed.path.as_ref()?)));
        for (file, path) in model_files.chain(scene.panorama.as_mut().zip(self.panorama.as_ref().map(|sky| &sky.path)))
        {
            file.name = resolve_relative(root, path);
        }
        for (&player, path) in &self.mesh_paths {
            if let Some(mesh) = &mut scene.players[player].mesh {
                mesh.name = resolve_relative(root, path);
            }
        }
    }

    /// Serializes `scene` for saving at `path`, with effect paths that are relative to that file. `preset` is the
    /// name of the preset that is open, if one is.
    pub fn scene_text(&self, mut scene: Scene, path: &Path, preset: Option<&str>) -> Result<String> {
        let path_to_root =
            self.location.as_ref().and_then(|root| disk_paths::relative_folder_path(path.parent()?, root));
        match (path_to_root, preset) {
            (_, Some(name)) => {
                scene.players.iter_mut().for_each(|player| player.effect.name = format!("{}{name}", presets::PREFIX))
            }
            (Some(path_to_root), _) => self.set_effect_paths(&mut scene, &path_to_root, false),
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

    /// Checks that the model, parameters, channel or emitter that an input refers to exist. An input for all players needs
    /// each name in at least one of their effects.
    pub fn check_input(&self, input: &Input) -> Result<()> {
        if let Input::Clip(change) = input {
            self.require_model(&change.model)?;
        }
        let Input::Player(player, action) = input else { return Ok(()) };
        let effects = self.effects_of(*player);
        let emitters = || effects.iter().flat_map(|effect| &effect.emitters).map(|emitter| &emitter.source);
        let require_declared = |name: &str, names: Vec<&str>, code, noun: &str| match names.contains(&name) {
            true => Ok(()),
            false => Err(Diagnostic::new(
                code,
                format!("there is no {noun} `{name}`"),
                format!("the id of a declared {noun}"),
                did_you_mean(name, names),
            )),
        };
        match action {
            Action::Set(patch) => patch.iter().try_for_each(|(name, numbers)| {
                let declares = |effect: &&Arc<CookedEffect>| effect.parameters.iter().any(|field| field.name == *name);
                let mut declaring_effects: Vec<_> = effects.iter().filter(declares).collect();
                if declaring_effects.is_empty() {
                    // No effect declares the parameter, so let the first effect report the unknown name.
                    declaring_effects.extend(effects.first());
                }
                declaring_effects.iter().try_for_each(|effect| effect.encode(name, numbers).map(drop))
            }),
            Action::Event(event) => {
                let channels = emitters().flat_map(|emitter| &emitter.channels).map(|channel| &*channel.id);
                require_declared(&event.channel, channels.collect(), Code::ChannelInvalid, "channel")
            }
            Action::Mask(id, _) | Action::Culling(id, _) => {
                require_declared(id, emitters().map(|emitter| &*emitter.id).collect(), Code::EmitterUnknown, "emitter")
            }
            _ => Ok(()),
        }
    }
}
