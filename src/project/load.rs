//! Turns the file that plays into a show, by following and cooking all that it names.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use super::{
    assets::{Assets, Decoded, SharedModules},
    cooked_file,
    folder::Folder,
    forgeax::{Catalog, Packs, SCRIPT, skipped},
    paths::{EFFECT, MATERIAL, MODULE, PACK, SCENE, file_name, has_suffix, split_asset, stem},
    presets,
    repro::{self, Repro},
    show::Show,
};
use crate::{
    cook::{Cook, CookedEffect, check_shared_module, import_path, name_later_addition, once_each, upgrade_steps},
    diagnostic::{Checked, Code, Diagnostic, Mistakes, Place, SourceFile},
    source::{Effect, EffectReferences, Named, Player, RandomStream, Scene, limits},
};

/// The emitter through which a module plays when no effect names it.
const DEFAULT_EMITTER: &str = include_str!("../../assets/default-emitter.vfx.json");

/// What one load leaves for the next.
#[derive(Default)]
pub struct Caches {
    cook: Cook,
    pub(super) decoded: Decoded,
    packs: Packs,
}

pub fn unavailable(message: String, hint: impl Into<Box<str>>) -> Diagnostic {
    Diagnostic::new(Code::EffectUnavailable, message, "an effect, a module, a scene, a folder or preset:NAME", hint)
}

/// One pass over one folder.
pub struct Load<'a> {
    pub caches: &'a Caches,
    pub folder: &'a Folder,
    /// While a preset or a cooked program is loaded: the project that plays it, whose library it uses.
    pub outer_folder: Option<&'a Folder>,
    /// Takes the place of what a scene says.
    pub random: Option<RandomStream>,
    /// These two are made when first needed.
    pub shared: OnceLock<SharedModules>,
    catalog: OnceLock<Catalog<'a>>,
    /// The packs that are named, but lie where the search of the root does not go.
    pub unlisted_packs: Vec<String>,
}

impl<'a> Load<'a> {
    pub fn new(caches: &'a Caches, folder: &'a Folder, random: Option<RandomStream>) -> Self {
        Self {
            caches,
            folder,
            outer_folder: None,
            random,
            shared: OnceLock::new(),
            catalog: OnceLock::new(),
            unlisted_packs: Vec::new(),
        }
    }

    /// A new pass whose catalog also has the packs of these entries.
    pub fn reaching<'b>(self, entries: impl IntoIterator<Item = &'b String>) -> Self {
        let packs = entries.into_iter().map(|entry| split_asset(entry).0).filter(|path| has_suffix(path, PACK));
        let mut packs: BTreeSet<_> = packs.collect();
        packs.retain(|pack| self.folder.with_suffix(PACK).all(|listed| listed != *pack));
        Self { unlisted_packs: packs.into_iter().map(str::to_owned).collect(), catalog: OnceLock::new(), ..self }
    }

    pub fn catalog(&self) -> &Catalog<'a> {
        self.catalog.get_or_init(|| Catalog::new(self.folder, &self.caches.packs, &self.unlisted_packs))
    }

    fn assets<'b>(&'b self, path: &'b str, random: RandomStream) -> Assets<'b, 'a> {
        Assets { load: self, folder: self.folder, path, random }
    }

    /// The same pass over other files.
    fn within<'b>(&'b self, folder: &'b Folder) -> Load<'b> {
        Load::new(self.caches, folder, self.random)
    }

    /// The same for files that are bundled inside the project.
    fn inside<'b>(&'b self, folder: &'b Folder) -> Load<'b> {
        Load { outer_folder: Some(self.outer_folder.unwrap_or(self.folder)), ..self.within(folder) }
    }

    pub fn show(&self, path: &str) -> Checked<Show> {
        // A repro inside a repro is only a file.
        if has_suffix(path, repro::SUFFIX) && self.folder.is_on_disk() {
            let read = Repro::read(&self.folder.display(path), &self.folder.bytes(path)?)?;
            let repro = Repro { path: self.folder.file_on_disk(path), ..read };
            let mut show = repro.load(self.caches, &self.folder.display(path))?;
            // Particles may collide with the floor, so it stands where it did when the repro was made.
            show.scene.stage.floor_height = repro.manifest.view.stage.floor_height;
            return Ok(Show { title: file_name(path).to_owned(), repro: Some(Arc::new(repro)), ..show });
        }
        let random = self.random.unwrap_or_default();
        let show = if has_suffix(path, SCENE) {
            self.scene(path)?
        } else if has_suffix(path, ".wgsl") {
            lone(self.module_effects(path, random)?, random)
        } else {
            lone(vec![(path.to_owned(), self.effect(path, random)?)], random)
        };
        let (entry, sources) = (path.to_owned(), self.folder.files_read());
        let usage = Arc::new(self.folder.usage().clone());
        Ok(Show { title: file_name(path).to_owned(), entry, sources, usage, location: self.folder.location(), ..show })
    }

    fn effect(&self, path: &str, random: RandomStream) -> Checked<Arc<CookedEffect>> {
        if let Some(name) = path.strip_prefix(presets::PREFIX) {
            let bundle = presets::bundle_folder(name);
            let folder = self.folder.part(&bundle).map_or_else(|| presets::open(name).map(|(folder, _)| folder), Ok)?;
            let effect = self.inside(&folder).effect(&format!("{name}{EFFECT}"), random);
            self.folder.include(&bundle, folder.files_read());
            effect
        } else if has_suffix(split_asset(path).0, PACK) {
            let asset = self.catalog().effect(path)?;
            let place = asset.payload.as_ref().map_err(|error| vec![error.clone()])?;
            let cooked = self.cook(Effect::from_pack(asset), place, path, random)?;
            let (name, guid) =
                (stem(&format!("{PACK}#{}", asset.label)).into_owned(), asset.guid.parse().unwrap_or(cooked.guid));
            Ok(Arc::new(CookedEffect { name, guid, pointer: asset.pointer.clone(), ..cooked }))
        } else if has_suffix(path, SCRIPT) {
            Err(vec![skipped(self.folder, path)])
        } else if has_suffix(path, cooked_file::SUFFIX) {
            let (folder, entry) = cooked_file::open(self.folder, path)?;
            self.inside(&folder).effect(&entry, random)
        } else if has_suffix(path, ".wgsl") {
            Ok(self.module_effects(path, random)?.swap_remove(0).1)
        } else if has_suffix(path, ".json") && ![MATERIAL, SCENE].iter().any(|other| has_suffix(path, other)) {
            self.cook_file(&self.folder.text(path)?, path, random)
        } else {
            let hint =
                "name a .vfx.json, .pack.json, .vfx.wgsl or .vfxprogram file; a scene or a repro opens only by itself";
            Err(vec![unavailable(format!("`{}` is not an effect", self.folder.display(path)), hint)])
        }
    }

    fn cook_file(&self, file: &Arc<SourceFile>, path: &str, random: RandomStream) -> Checked<Arc<CookedEffect>> {
        self.cook(Effect::parse(file), &file.whole(), path, random).map(Arc::new)
    }

    /// `source` is where the effect was parsed from.
    fn cook(&self, effect: Checked<Effect>, source: &Place, path: &str, random: RandomStream) -> Checked<CookedEffect> {
        let assets = self.assets(path, random);
        let effect = effect.map_err(|errors| {
            let authored: serde_json::Value = serde_json::from_str(source.text()).unwrap_or_default();
            let emitters = authored["emitters"].as_array().map_or(&[][..], Vec::as_slice);
            match authored["schemaVersion"] == 2.0 {
                true => vec![upgrade_steps(Diagnostic::first(errors), emitters, true, &assets)],
                false => Mistakes::search_on(errors, |mistakes| {
                    self.caches.cook.check_references(&EffectReferences::find(source), &assets, mistakes)
                }),
            }
        });
        let cooked = effect.and_then(|effect| self.caches.cook.effect(effect, path, &assets));
        cooked.map_err(|errors| errors.into_iter().map(name_later_addition).collect())
    }

    pub(super) fn effects(&self, paths: &[String], random: RandomStream) -> Checked<Vec<Arc<CookedEffect>>> {
        let cooked = once_each(paths, String::clone, |path| self.effect(path, random));
        let mut mistakes = Mistakes::default();
        let effects = cooked.into_iter().filter_map(|effect| mistakes.keep(effect)).collect();
        mistakes.finish(Some(effects))
    }

    /// The effects through which a WGSL file plays, each with its path; never none.
    fn module_effects(&self, path: &str, random: RandomStream) -> Checked<Vec<(String, Arc<CookedEffect>)>> {
        let file = self.folder.text(path)?;
        if let Some(name) = import_path(&file.text).filter(|_| !has_suffix(path, MODULE)) {
            check_shared_module(&file, &self.assets(path, random))?;
            // The effects are tried on a reading of their own, so that those which do not play are no sources.
            let scratch = self.folder.again();
            let trial = self.within(&scratch);
            let paths = self.folder.distinct(self.folder.with_suffix(EFFECT));
            let paths: Vec<_> = paths.into_iter().map(str::to_owned).collect();
            let tried = once_each(&paths, String::clone, |path| trial.effect(path, random).ok());
            let imports = |effect: &Arc<CookedEffect>| effect.emitters.iter().any(|own| own.program.imports(&name));
            let users = paths.into_iter().zip(&tried).filter(|(_, effect)| effect.as_ref().is_some_and(imports));
            let users: Vec<_> = users.map(|(path, _)| path).collect();
            let users: Vec<_> = users.iter().cloned().zip(self.effects(&users, random)?).collect();
            let unused = unavailable(
                format!("no working effect imports `{name}`"),
                "import it from an effect's module, and open that",
            );
            return if users.is_empty() { Err(vec![unused.with("unused", true)]) } else { Ok(users) };
        }
        let users = self.folder.with_suffix(EFFECT).filter(|effect| self.names_module(effect, path));
        let users = self.folder.distinct(users).into_iter();
        let quoted = format!("\"{}\"", file_name(path));
        let packed = self
            .catalog()
            .effects()
            .filter(|(_, asset)| asset.payload.as_ref().is_ok_and(|place| place.text().contains(&quoted)));
        let users: Vec<_> = users.map(str::to_owned).chain(packed.map(|(entry, _)| entry)).collect();
        if !users.is_empty() {
            return Ok(users.iter().cloned().zip(self.effects(&users, random)?).collect());
        }
        let module = serde_json::Value::from(file_name(path)).to_string();
        let effect = SourceFile::new(
            "builtin/default-emitter.vfx.json",
            &DEFAULT_EMITTER.replace("\"forgeax_vfx::default\"", &module),
        );
        Ok(vec![(path.to_owned(), self.cook_file(&effect, path, random)?)])
    }

    /// A broken effect counts if it mentions the module, so that its error is shown.
    fn names_module(&self, effect: &str, module: &str) -> bool {
        let Ok(file) =
            self.folder.peek(effect, limits::TEXT_BYTES).and_then(|bytes| self.folder.decode(effect, &bytes))
        else {
            return false;
        };
        let Ok(parsed) = Effect::parse(&file) else {
            return file.text.contains(&format!("\"{}\"", file_name(module)));
        };
        let mut names =
            parsed.emitters.iter().map(|emitter| &emitter.module.name).filter(|name| name.ends_with(file_name(module)));
        let is_module = |found: String| self.folder.distinct([&*found, module]).len() == 1 || found == module;
        names.any(|name| self.folder.find(effect, name, ".wgsl").is_ok_and(|found| found.is_some_and(is_module)))
    }
}

/// Effects without a scene play at the origin, on the floor.
fn lone(effects: Vec<(String, Arc<CookedEffect>)>, random: RandomStream) -> Show {
    let (paths, effects): (Vec<_>, Vec<_>) = effects.into_iter().unzip();
    let mut scene = Scene { random, ..Scene::default() };
    for (effect, seed) in effects.iter().zip(0..) {
        let place = effect.emitters[0].source.module.place.file.place(0..0);
        scene.players.push(Player::new(Named { name: effect.name.clone(), place }, seed));
    }
    Show { scene, cast: (0..effects.len()).collect(), effects, paths, ..Show::default() }
}
