//! Turns an entry of any kind into a compiled scene, by resolving and cooking everything that it refers to.

use std::sync::Arc;

use super::{
    assets::Assets,
    compiled_scene::CompiledScene,
    cooked_file,
    errors::effect_unavailable,
    folder::Folder,
    forgeax::{SCRIPT, script_skipped},
    load_context::{Caches, LoadContext},
    paths::{EFFECT, MATERIAL, MODULE, PACK, SCENE, file_name, has_suffix, relative, split_asset, stem},
    presets,
    repro::{self, Repro},
};
use crate::effect::{
    cook::{
        CookedEffect, check_shared_module, explain_unpreviewed_feature, import_path, par_map_deduplicated,
        upgrade_steps,
    },
    diagnostic::{Checked, Diagnostic, ErrorList, SourceFile, Span},
    source::{
        Effect, EffectReferences, Manifest, Player, RandomSettings, RandomStream, Scene, SpannedName, limits,
        player_parameters,
    },
};

/// The effect through which a module is played when no effect refers to it.
const DEFAULT_EMITTER: &str = include_str!("../../assets/default-emitter.vfx.json");

/// A cooked effect and the path that it was loaded from.
struct LoadedEffect {
    path: String,
    effect: Arc<CookedEffect>,
}

impl<'a> LoadContext<'a> {
    pub(super) fn assets<'b>(&'b self, path: &'b str, random: RandomSettings) -> Assets<'b, 'a> {
        Assets { load: self, folder: self.folder, path, random }
    }

    /// Loads the entry at `path`, which may be a repro, a scene, a module or an effect.
    pub fn load_entry(&self, path: &str) -> Checked<CompiledScene> {
        // Only a repro on disk is opened. A repro inside another repro is treated as an ordinary file.
        #[cfg(feature = "repro")]
        if has_suffix(path, repro::SUFFIX) && self.folder.is_on_disk() {
            let read = Repro::read(&self.folder.display(path), &self.folder.bytes(path)?)?;
            let repro = Repro { path: self.folder.file_on_disk(path), ..read };
            let mut compiled = repro.load(self.caches, &self.folder.display(path))?;
            // Particles may collide with the floor, so the floor must be at the height it had when the repro was
            // captured.
            compiled.scene.environment.floor_height = repro.manifest.view.environment.floor_height;
            return Ok(CompiledScene {
                title: file_name(path).to_owned(),
                repro: Some(Arc::new(repro)),
                ..compiled.with_studio_figure()
            });
        }
        let random = self.random;
        let compiled = if has_suffix(path, SCENE) {
            self.load_scene(path)?
        } else if has_suffix(path, ".wgsl") {
            default_scene(self.module_effects(path, random)?, random)
        } else {
            default_scene(vec![LoadedEffect { path: path.to_owned(), effect: self.load_effect(path, random)? }], random)
        };
        compiled.check_warmup_steps()?;
        let entry = path.to_owned();
        let sources = self.folder.files_read();
        let usage = Arc::new(self.folder.usage().clone());
        Ok(CompiledScene {
            title: file_name(path).to_owned(),
            player_warnings: compiled.find_player_warnings(),
            entry,
            sources,
            usage,
            location: self.folder.location(),
            ..compiled.with_pack_defaults()
        })
    }

    /// Cooks the effect at `path`, which may be a preset, a pack asset, a cooked program, a module or an effect
    /// file.
    fn load_effect(&self, path: &str, random: RandomSettings) -> Checked<Arc<CookedEffect>> {
        if let Some(name) = path.strip_prefix(presets::PREFIX) {
            let bundle = presets::bundle_folder(name);
            let folder =
                self.folder.subfolder(&bundle).map_or_else(|| presets::open(name).map(|(folder, _)| folder), Ok)?;
            let effect = self.for_embedded_folder(&folder).load_effect(&format!("{name}{EFFECT}"), random);
            self.folder.include(&bundle, folder.files_read());
            effect
        } else if has_suffix(split_asset(path).0, PACK) {
            let asset = self.catalog().effect(path)?;
            let span = asset.payload.as_ref().map_err(|error| vec![error.clone()])?;
            let random = random.or(Some(RandomStream::Forgeax).into());
            let cooked = self.cook(Effect::from_pack(asset), span, path, random)?;
            let name = stem(&format!("{PACK}#{}", asset.label)).into_owned();
            let guid = asset.guid.parse().unwrap_or(cooked.guid);
            Ok(Arc::new(CookedEffect { name, guid, pointer: asset.pointer.clone(), ..cooked }))
        } else if has_suffix(path, SCRIPT) {
            Err(vec![script_skipped(self.folder, path)])
        } else if has_suffix(path, cooked_file::SUFFIX) {
            let program = cooked_file::open(self.folder, path)?;
            self.for_embedded_folder(&program.folder).load_effect(&program.entry, random.or(program.random))
        } else if has_suffix(path, ".wgsl") {
            Ok(self.module_effects(path, random)?.swap_remove(0).effect)
        } else if has_suffix(path, ".json") && ![MATERIAL, SCENE].iter().any(|other| has_suffix(path, other)) {
            self.cook_file(&self.folder.text(path)?, path, random)
        } else {
            let hint =
                "name a .vfx.json, .pack.json, .vfx.wgsl or .vfxprogram file; a scene or a repro opens only by itself";
            Err(vec![effect_unavailable(format!("`{}` is not an effect", self.folder.display(path)), hint)])
        }
    }

    fn cook_file(&self, file: &Arc<SourceFile>, path: &str, random: RandomSettings) -> Checked<Arc<CookedEffect>> {
        self.cook(Effect::parse(file), &file.full_span(), path, random).map(Arc::new)
    }

    /// Cooks a parsed effect. `source` is the span of the JSON that it was parsed from. If parsing failed, the
    /// errors are extended with upgrade steps or with the errors of the files that the effect refers to.
    fn cook(
        &self,
        effect: Checked<Effect>,
        source: &Span,
        path: &str,
        random: RandomSettings,
    ) -> Checked<CookedEffect> {
        let assets = self.assets(path, random);
        let effect = effect.map_err(|errors| {
            let authored: serde_json::Value = serde_json::from_str(source.text()).unwrap_or_default();
            let emitters = authored["emitters"].as_array().map_or(&[][..], Vec::as_slice);
            match authored["schemaVersion"] == 2.0 {
                true => vec![upgrade_steps(Diagnostic::first(errors), emitters, true, &assets)],
                false => ErrorList::extend_with_search(errors, |mistakes| {
                    self.caches.cook.check_references(&EffectReferences::find(source), &assets, mistakes)
                }),
            }
        });
        let cooked = effect.and_then(|effect| self.caches.cook.effect(effect, path, &assets));
        cooked.map_err(|errors| errors.into_iter().map(explain_unpreviewed_feature).collect())
    }

    /// Cooks the effects at `paths`, and collects the errors of all of them.
    pub(super) fn load_effects(&self, paths: &[String], random: RandomSettings) -> Checked<Vec<Arc<CookedEffect>>> {
        let cooked = par_map_deduplicated(paths, String::clone, |path| self.load_effect(path, random));
        let mut mistakes = ErrorList::default();
        let effects = cooked.into_iter().filter_map(|effect| mistakes.ok_or_record(effect)).collect();
        mistakes.finish(Some(effects))
    }

    fn effects_with_paths(&self, paths: Vec<String>, random: RandomSettings) -> Checked<Vec<LoadedEffect>> {
        let effects = self.load_effects(&paths, random)?;
        Ok(paths.into_iter().zip(effects).map(|(path, effect)| LoadedEffect { path, effect }).collect())
    }

    /// Cooks the effects that use the WGSL file at `path`. A successful result has at least one effect.
    fn module_effects(&self, path: &str, random: RandomSettings) -> Checked<Vec<LoadedEffect>> {
        let file = self.folder.text(path)?;
        if let Some(name) = import_path(&file.text).filter(|_| !has_suffix(path, MODULE)) {
            check_shared_module(&file, &self.assets(path, random))?;
            // The effects are probed through a separate view of the folder, so that those which do not import the
            // module are not recorded as sources.
            let scratch = self.folder.fresh_view();
            let probe = self.for_folder(&scratch);
            let paths = self.folder.dedup_links(self.folder.with_suffix(EFFECT));
            let paths: Vec<_> = paths.into_iter().map(str::to_owned).collect();
            let probed = par_map_deduplicated(&paths, String::clone, |path| probe.load_effect(path, random).ok());
            let imports =
                |effect: &Arc<CookedEffect>| effect.emitters.iter().any(|emitter| emitter.program.imports(&name));
            let users = paths.into_iter().zip(&probed).filter(|(_, effect)| effect.as_ref().is_some_and(imports));
            let users: Vec<_> = users.map(|(path, _)| path).collect();
            let users = self.effects_with_paths(users, random)?;
            let unused = effect_unavailable(
                format!("no working effect imports `{name}`"),
                "import it from an effect's module, and open that",
            );
            return if users.is_empty() { Err(vec![unused.with("unused", true)]) } else { Ok(users) };
        }
        let users = self.folder.with_suffix(EFFECT).filter(|effect| self.uses_module(effect, path));
        let users = self.folder.dedup_links(users).into_iter();
        let quoted = format!("\"{}\"", file_name(path));
        let packed = self
            .catalog()
            .effects()
            .filter(|(_, asset)| asset.payload.as_ref().is_ok_and(|span| span.text().contains(&quoted)));
        let users: Vec<_> = users.map(str::to_owned).chain(packed.map(|(entry, _)| entry)).collect();
        if !users.is_empty() {
            return self.effects_with_paths(users, random);
        }
        let module = serde_json::Value::from(file_name(path)).to_string();
        let effect = SourceFile::generated(
            "builtin/default-emitter.vfx.json",
            DEFAULT_EMITTER.replace("\"forgeax_vfx::default\"", &module),
        );
        // The user has no such effect file, so a mistake that shows there is reported in the module.
        let in_module = |error: Diagnostic| match error.span.as_ref().is_some_and(|span| span.file.is_generated) {
            true => error.at(&file.span(0..0)),
            false => error,
        };
        let effect = self
            .cook_file(&effect, path, random)
            .map_err(|errors| Vec::from_iter(errors.into_iter().map(in_module)))?;
        Ok(vec![LoadedEffect { path: path.to_owned(), effect }])
    }

    /// Whether the effect file uses `module`. An effect that does not parse counts if its text mentions the module,
    /// so that its error is shown.
    fn uses_module(&self, effect: &str, module: &str) -> bool {
        let Ok(file) =
            self.folder.peek(effect, limits::TEXT_BYTES).and_then(|bytes| self.folder.decode(effect, &bytes))
        else {
            return false;
        };
        let Ok(parsed) = Effect::parse(&file) else {
            return file.text.contains(&format!("\"{}\"", file_name(module)));
        };
        let mut names = parsed
            .emitters
            .iter()
            .map(|emitter| &emitter.module.name)
            .filter(|name| has_suffix(name, file_name(module)));
        let is_module = |found: String| self.folder.dedup_links([&*found, module]).len() == 1 || found == module;
        names.any(|name| self.folder.find(effect, name, ".wgsl").is_ok_and(|found| found.is_some_and(is_module)))
    }
}

impl Repro {
    /// Cooks the repro's files. Their paths are first made relative to the root that the project had when it was
    /// captured.
    pub(super) fn load(&self, caches: &Caches, name: &str) -> Checked<CompiledScene> {
        let Manifest { root, entry, random, hz, pack_parameters, .. } = &self.manifest;
        let files = self.files.iter().map(|(path, bytes)| (relative(root, path), Arc::clone(bytes)));
        let folder = Folder::in_memory(name, Arc::new(files.collect()));
        let mut compiled = LoadContext::new(caches, &folder, *random).load_entry(&relative(root, entry))?;
        compiled.scene.hz = Some(*hz);
        if !has_suffix(entry, SCENE) {
            // An older repro may hold a whole pack, whose players' values were not used when it was captured.
            for (index, player) in compiled.scene.players.iter_mut().enumerate() {
                player.parameters = pack_parameters.get(index).cloned().unwrap_or_default();
            }
            compiled.player_warnings = compiled.find_player_warnings();
        }
        Ok(compiled)
    }
}

/// Builds a scene for effects that have no scene file. Each effect plays at the origin, on the floor, and one
/// from a pack has the parameters of its player in that pack.
fn default_scene(effects: Vec<LoadedEffect>, random: RandomSettings) -> CompiledScene {
    let (paths, effects): (Vec<_>, Vec<_>) = effects.into_iter().map(|loaded| (loaded.path, loaded.effect)).unzip();
    let mut scene = Scene { random, ..Scene::default() };
    for ((effect, path), seed) in effects.iter().zip(&paths).zip(0..) {
        let file = &effect.emitters[0].source.module.span.file;
        let from_pack =
            has_suffix(split_asset(path).0, PACK).then(|| player_parameters(file, &effect.guid.to_string()));
        let player = Player::new(SpannedName { name: effect.name.clone(), span: file.span(0..0) }, seed);
        scene.players.push(Player { parameters: from_pack.flatten().unwrap_or_default(), ..player });
    }
    CompiledScene {
        scene,
        player_effects: (0..effects.len()).collect(),
        effects,
        effect_paths: paths,
        ..CompiledScene::default()
    }
    .with_studio_figure()
}
