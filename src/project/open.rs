//! Opens a PATH of any kind, and loads it: the first time and on every reload.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use super::{
    assets::{Assets, Decoded, SharedModules},
    cooked_file,
    folder::{Files, Folder, beside, file_name, has_suffix},
    presets,
    show::Show,
};
use crate::{
    cook::{Cook, CookedEffect, check_shared_module, fingerprint, import_path, once_each},
    diagnostic::{Code, Diagnostic, Outcome, SourceFile, did_you_mean},
    source::{Effect, Named, Player, Scene, limits},
};

const EFFECT: &str = ".vfx.json";
const SCENE: &str = ".scene.json";
const MODULE: &str = ".vfx.wgsl";

/// The emitter through which a module plays when no effect names it.
const DEFAULT_EMITTER: &str = include_str!("../../assets/default-emitter.vfx.json");

type Checked<T> = Result<T, Vec<Diagnostic>>;

/// Something that has been opened: a root, and the file under it that plays.
pub struct Project {
    folder: Folder,
    /// `None` until one of a folder's files is chosen.
    entry: Option<String>,
    /// Whether a whole folder was opened.
    lists_folder: bool,
    cook: Cook,
    decoded: Decoded,
}

/// The result of reading a project once.
pub struct Loaded {
    pub show: Checked<Show>,
    /// Identifies the bytes of every file that was read.
    pub revision: String,
    /// Those files, by their paths below the root.
    pub files: Files,
    /// Where a change calls for another load.
    pub folders: BTreeSet<PathBuf>,
    /// The scenes and effects of an opened folder.
    pub entries: Vec<String>,
    /// The file that was loaded.
    pub entry: Option<String>,
}

impl Loaded {
    /// The effect, if what was loaded is one and not a scene.
    pub fn only_effect(&self) -> Checked<Arc<CookedEffect>> {
        let show = self.show.as_ref().map_err(Clone::clone)?;
        match &show.effects[..] {
            [effect] if !has_suffix(&show.title, SCENE) => Ok(Arc::clone(effect)),
            _ => Err(vec![unavailable(format!("`{}` is not a single effect", show.title), "name one .vfx.json file")]),
        }
    }
}

fn unavailable(message: String, hint: impl Into<Box<str>>) -> Diagnostic {
    Diagnostic::new(Code::EffectUnavailable, message, "an effect, a module, a scene, a folder or preset:NAME", hint)
}

/// The way from the folder `root` to `path`.
fn below(root: &Path, path: &Path) -> Option<String> {
    let parent = Path::new(".").join(path.parent()?).canonicalize().ok()?;
    let root = Path::new(".").join(root).canonicalize().ok()?;
    let (ups, shared) = root.ancestors().enumerate().find(|(_, ancestor)| parent.starts_with(ancestor))?;
    let down = parent.strip_prefix(shared).ok()?.join(path.file_name()?);
    Some(beside("", &("../".repeat(ups) + down.to_str()?)))
}

impl Project {
    /// Opens a file, a folder or `preset:NAME`. The root is by default the file's folder.
    pub fn open(path: &Path, root: Option<&Path>) -> Outcome<Self> {
        if let Some(name) = path.to_str().and_then(|path| path.strip_prefix(presets::PREFIX)) {
            let (folder, entry) = presets::open(name)?;
            return Ok(Self::new(folder, Some(entry)));
        }
        if path.is_dir() {
            return Ok(Self::new(Folder::on_disk(path), None));
        }
        let root = root.or(path.parent()).unwrap_or(Path::new(""));
        let entry = below(root, path).ok_or_else(|| {
            let message = format!("`{}` cannot be found from the folder `{}`", path.display(), root.display());
            Diagnostic::new(Code::FileUnreadable, message, "a readable file", "check that both exist")
        })?;
        Ok(Self::new(Folder::on_disk(root), Some(entry)))
    }

    /// A project of the files in `folder`. Without an `entry`, it offers all that can play.
    pub fn new(folder: Folder, entry: Option<String>) -> Self {
        Self { folder, lists_folder: entry.is_none(), entry, cook: Cook::default(), decoded: Decoded::default() }
    }

    /// Replaces the files, and keeps what has been cooked from those that are the same.
    pub fn replace_folder(&mut self, folder: Folder) {
        self.folder = folder;
    }

    /// The scenes and effects of an opened folder or, if it has none, its modules.
    pub fn entries(&self) -> Vec<String> {
        if self.lists_folder { entries(&self.folder.again()) } else { self.entry.iter().cloned().collect() }
    }

    /// Chooses what plays, by its path below the root or by the start of its name.
    pub fn choose(&mut self, name: &str) -> Outcome<()> {
        let entries = self.entries();
        let short = |path: &'_ str| file_name(path).rsplitn(3, '.').last().map(str::to_owned).unwrap_or_default();
        let exact = entries.iter().find(|path| *path == name);
        let found = exact.or_else(|| entries.iter().rfind(|path| file_name(path) == name || short(path) == name));
        let names: Vec<_> = entries.iter().map(|path| short(path)).collect();
        let missing = || {
            unavailable(
                format!("there is no effect `{name}` here"),
                did_you_mean(name, names.iter().map(String::as_str)),
            )
        };
        self.entry = Some(found.ok_or_else(missing)?.clone());
        Ok(())
    }

    /// Reads and cooks the files as they are now.
    pub fn load(&self) -> Loaded {
        let folder = self.folder.again();
        let entries = if self.lists_folder { entries(&folder) } else { Vec::new() };
        let entry = self.entry.clone().map_or_else(|| only_entry(&folder, &entries), Ok);
        let load = Load { project: self, folder: &folder, shared: OnceLock::new() };
        let show = entry.clone().map_err(|error| vec![error]).and_then(|entry| load.show(&entry));
        let files = folder.files_read();
        let contents = files.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]);
        Loaded {
            show,
            revision: fingerprint(contents),
            folders: folder.folders_to_watch(),
            files,
            entries,
            entry: entry.ok(),
        }
    }

    /// Like [`Project::load`], but a folder in which nothing is chosen chooses its first entry for good.
    pub fn load_any(&mut self) -> Loaded {
        self.entry = self.entry.take().or_else(|| self.entries().into_iter().next());
        self.load()
    }

    /// Every diagnostic of the opened file, or of all that an opened folder holds.
    pub fn check(&self) -> Vec<Diagnostic> {
        let folder = self.folder.again();
        let load = Load { project: self, folder: &folder, shared: OnceLock::new() };
        let mut paths = self.entry.clone().map_or_else(|| entries(&folder), |entry| vec![entry]);
        if paths.is_empty() {
            return only_entry(&folder, &paths).err().into_iter().collect();
        }
        let check = |path: &String| match load.show(path) {
            Ok(show) => show.remarks().cloned().collect(),
            // A shared module that nothing imports cannot play, but it can be sound.
            Err(errors) => errors.into_iter().filter(|error| error.detail("unused").is_none()).collect(),
        };
        let mut found: Vec<Vec<_>> = once_each(&paths, String::clone, check);
        if self.entry.is_none() {
            let read = folder.files_read();
            paths = folder.with_suffix(MODULE).filter(|path| !read.contains_key(*path)).map(str::to_owned).collect();
            found.extend(once_each(&paths, String::clone, check));
        }
        let mut seen = BTreeSet::new();
        found
            .into_iter()
            .flatten()
            .filter(|found| seen.insert(format!("{:?} {}", found.place, found.message)))
            .collect()
    }
}

fn entries(folder: &Folder) -> Vec<String> {
    let playable: Vec<_> = folder.with_suffix(SCENE).chain(folder.with_suffix(EFFECT)).map(str::to_owned).collect();
    if playable.is_empty() { folder.with_suffix(MODULE).map(str::to_owned).collect() } else { playable }
}

/// A folder plays its only scene, or its only effect.
fn only_entry(folder: &Folder, entries: &[String]) -> Outcome<String> {
    match entries {
        [] => {
            Err(unavailable(format!("`{}` holds no effect", folder.display("")), "start one with `emberscope new DIR`"))
        }
        [only] => Ok(only.clone()),
        [first, second, ..] if has_suffix(first, SCENE) && !has_suffix(second, SCENE) => Ok(first.clone()),
        _ => {
            let message = format!("`{}` holds {} effects and scenes", folder.display(""), entries.len());
            Err(unavailable(message, format!("name one, as in `--effect {}`", file_name(&entries[0]))))
        }
    }
}

/// One pass over one folder.
struct Load<'a> {
    project: &'a Project,
    folder: &'a Folder,
    shared: OnceLock<SharedModules>,
}

impl Load<'_> {
    fn assets<'a>(&'a self, path: &'a str) -> Assets<'a> {
        Assets { folder: self.folder, path, decoded: &self.project.decoded, shared: &self.shared }
    }

    fn show(&self, path: &str) -> Checked<Show> {
        let mut show = if has_suffix(path, SCENE) {
            self.scene(path)?
        } else if has_suffix(path, ".wgsl") {
            lone(self.module_effects(path)?)
        } else {
            lone(vec![self.effect(path)?])
        };
        show.title = file_name(path).to_owned();
        Ok(show)
    }

    fn effect(&self, path: &str) -> Checked<Arc<CookedEffect>> {
        let elsewhere = if let Some(name) = path.strip_prefix(presets::PREFIX) {
            presets::open(name)
        } else if has_suffix(path, cooked_file::SUFFIX) {
            cooked_file::open(self.folder, path)
        } else if has_suffix(path, ".wgsl") {
            return Ok(self.module_effects(path)?.swap_remove(0));
        } else if has_suffix(path, ".json") && !has_suffix(path, ".material.json") {
            return self.cook(&self.folder.text(path).map_err(|error| vec![error])?, path);
        } else {
            let hint = "open a .vfx.json, .vfx.wgsl, .scene.json or .vfxprogram file";
            Err(unavailable(format!("`{}` is not a kind of file that plays", self.folder.display(path)), hint))
        };
        let (folder, entry) = elsewhere.map_err(|error| vec![error])?;
        Load { project: self.project, folder: &folder, shared: OnceLock::new() }.effect(&entry)
    }

    fn cook(&self, file: &Arc<SourceFile>, path: &str) -> Checked<Arc<CookedEffect>> {
        let effect = Effect::parse(file).map_err(|error| vec![error])?;
        self.project.cook.effect(effect, path, &self.assets(path)).map(Arc::new)
    }

    fn effects(&self, paths: &[String]) -> Checked<Vec<Arc<CookedEffect>>> {
        let cooked = once_each(paths, String::clone, |path| self.effect(path));
        let errors: Vec<_> = cooked.iter().filter_map(|effect| effect.as_ref().err()).flatten().cloned().collect();
        if errors.is_empty() { cooked.into_iter().collect() } else { Err(errors) }
    }

    /// The effects through which a WGSL file plays; never none.
    fn module_effects(&self, path: &str) -> Checked<Vec<Arc<CookedEffect>>> {
        let file = self.folder.text(path).map_err(|error| vec![error])?;
        if let Some(name) = import_path(&file.text).filter(|_| !has_suffix(path, MODULE)) {
            check_shared_module(&file, &self.assets(path)).map_err(|error| vec![error])?;
            let paths: Vec<_> = self.folder.with_suffix(EFFECT).map(str::to_owned).collect();
            let mut users: Vec<_> =
                once_each(&paths, String::clone, |path| self.effect(path).ok()).into_iter().flatten().collect();
            users.retain(|effect| effect.emitters.iter().any(|emitter| emitter.program.imports(&name)));
            let unused = unavailable(
                format!("no working effect imports `{name}`"),
                "import it from an effect's module, and open that",
            );
            return if users.is_empty() { Err(vec![unused.with("unused", true)]) } else { Ok(users) };
        }
        let users = self.folder.with_suffix(EFFECT).filter(|effect| self.names_module(effect, path));
        let users: Vec<_> = users.map(str::to_owned).collect();
        if !users.is_empty() {
            return self.effects(&users);
        }
        let module = serde_json::Value::from(file_name(path)).to_string();
        let effect = SourceFile::new(
            "builtin/default-emitter.vfx.json",
            &DEFAULT_EMITTER.replace("\"forgeax_vfx::default\"", &module),
        );
        Ok(vec![self.cook(&effect, path)?])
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
        names.any(|name| self.assets(effect).find(name, ".wgsl").is_ok_and(|found| found.as_deref() == Some(module)))
    }

    fn scene(&self, path: &str) -> Checked<Show> {
        let scene = self.folder.text(path).and_then(|file| Scene::parse(&file)).map_err(|error| vec![error])?;
        let (mut paths, mut cast) = (Vec::new(), Vec::new());
        for Named { name, place } in scene.players.iter().map(|player| &player.effect) {
            let is_preset = name.starts_with(presets::PREFIX);
            let effect = if is_preset { name.clone() } else { beside(path, name) };
            let known = paths.iter().position(|known| *known == effect);
            cast.push(known.unwrap_or(paths.len()));
            if known.is_none() && !is_preset && !self.folder.exists(&effect) {
                let hint = did_you_mean(name, self.folder.with_suffix(EFFECT));
                return Err(vec![
                    unavailable(format!("there is no effect `{}`", self.folder.display(&effect)), hint).at(place),
                ]);
            }
            paths.extend(known.is_none().then_some(effect));
        }
        let show = Show { title: String::new(), effects: self.effects(&paths)?, scene, cast };
        for timed in &show.scene.inputs {
            show.check(&timed.input).map_err(|error| vec![Diagnostic { place: timed.place.clone(), ..error }])?;
        }
        Ok(show)
    }
}

/// Effects without a scene play at the origin, over a floor that lies below their bounds.
fn lone(effects: Vec<Arc<CookedEffect>>) -> Show {
    let mut scene = Scene::default();
    let bottoms = effects.iter().flat_map(|effect| &effect.emitters).map(|emitter| emitter.source.bounds.bottom());
    scene.stage.floor_height = Some(bottoms.fold(0.0, f32::min).max(-1e5));
    for (effect, seed) in effects.iter().zip(0..) {
        let place = effect.emitters[0].source.module.place.file.place(0..0);
        scene.players.push(Player::new(Named { name: effect.name.clone(), place }, seed));
    }
    Show { title: String::new(), scene, cast: (0..effects.len()).collect(), effects }
}
