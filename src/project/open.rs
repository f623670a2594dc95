//! Opens a PATH of any kind, and loads it: the first time and on every reload.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    folder::{Files, Folder},
    load::{Caches, Checked, EFFECT, Load, MODULE, SCENE, unavailable},
    paths::{beside, file_name, has_suffix, stem},
    presets,
    show::Show,
};
use crate::{
    cook::{CookedEffect, fingerprint, once_each},
    diagnostic::{Code, Diagnostic, Outcome, did_you_mean},
};

/// Something that has been opened: a root, and the file under it that plays.
pub struct Project {
    folder: Folder,
    /// `None` until one of a folder's files is chosen.
    entry: Option<String>,
    /// Whether a whole folder was opened.
    lists_folder: bool,
    caches: Caches,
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
    /// The scenes and effects of an opened folder, or those beside an opened file.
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
        Self { folder, lists_folder: entry.is_none(), entry, caches: Caches::default() }
    }

    /// Replaces the files, and keeps what has been cooked from those that are the same.
    pub fn replace_folder(&mut self, folder: Folder) {
        self.folder = folder;
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// The scenes and effects of an opened folder or, if it has none, its modules.
    pub fn entries(&self) -> Vec<String> {
        if self.lists_folder { entries(&self.folder.again()) } else { self.entry.iter().cloned().collect() }
    }

    /// Chooses what plays, by its path below the root or by the start of its name.
    pub fn choose(&mut self, name: &str) -> Outcome<()> {
        let entries = self.entries();
        let exact = entries.iter().find(|path| *path == name);
        let found = exact.or_else(|| entries.iter().rfind(|path| file_name(path) == name || stem(path) == name));
        let names: Vec<_> = entries.iter().map(|path| stem(path)).collect();
        let missing = || unavailable(format!("there is no effect `{name}` here"), did_you_mean(name, names));
        self.entry = Some(found.ok_or_else(missing)?.clone());
        Ok(())
    }

    /// Chooses what plays by its path below the root, whether or not it is among the entries.
    pub fn play(&mut self, entry: String) {
        self.entry = Some(entry);
    }

    /// Reads and cooks the files as they are now.
    pub fn load(&self) -> Loaded {
        let folder = self.folder.again();
        let entries = match &self.entry {
            Some(entry) if !self.lists_folder => entries_beside(&folder, entry),
            _ => entries(&folder),
        };
        let entry = self.entry.clone().map_or_else(|| only_entry(&folder, &entries), Ok);
        let load = Load::new(&self.caches, &folder);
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
        let load = Load::new(&self.caches, &folder);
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

fn entries_beside(folder: &Folder, entry: &str) -> Vec<String> {
    let mut siblings = folder.siblings(entry);
    siblings.retain(|path| has_suffix(path, SCENE) || has_suffix(path, EFFECT));
    siblings.sort_by_key(|path| !has_suffix(path, SCENE));
    siblings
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
