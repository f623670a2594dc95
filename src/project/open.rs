//! Opens a PATH of any kind, and loads it: the first time and on every reload.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    entries,
    folder::{Files, Folder},
    load::{Caches, Load, unavailable},
    paths::{PACK, has_suffix, split_asset},
    presets, root,
    show::Show,
};
use crate::{
    cook::{CookedEffect, fingerprint},
    diagnostic::{Checked, Code, Diagnostic, Outcome},
    source::RandomStream,
};

/// Something that has been opened: a root, and the file under it that plays.
pub struct Project {
    folder: Folder,
    /// `None` until one of a folder's files is chosen.
    pub(super) entry: Option<String>,
    /// Whether a whole folder, or a pack, was opened.
    lists_folder: bool,
    /// The pack that was opened.
    pub(super) pack: Option<String>,
    /// Takes the place of the scene's.
    pub random: Option<RandomStream>,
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
    /// The effect, if what was loaded plays only one.
    pub fn only_effect(&self) -> Checked<Arc<CookedEffect>> {
        let show = self.show.as_ref().map_err(Clone::clone)?;
        match &show.effects[..] {
            [effect] => Ok(Arc::clone(effect)),
            _ => Err(vec![unavailable(
                format!("`{}` is not a single effect", show.title),
                "name a .vfx.json file, or one effect of a pack",
            )]),
        }
    }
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
        let (file, asset) =
            path.to_str().map(split_asset).map_or((path, None), |(file, asset)| (Path::new(file), asset));
        let root = root.map_or_else(|| root::default_for(file), Path::to_owned);
        let entry = root::below(&root, file).ok_or_else(|| {
            let message = format!("`{}` cannot be found from the folder `{}`", file.display(), root.display());
            Diagnostic::new(Code::FileUnreadable, message, "a readable file", "check that both exist")
        })?;
        let folder = Folder::on_disk(&root);
        Ok(match has_suffix(&entry, PACK) {
            true => Self {
                entry: asset.map(|asset| format!("{entry}#{asset}")),
                pack: Some(entry),
                ..Self::new(folder, None)
            },
            false => Self::new(folder, Some(entry)),
        })
    }

    /// A project of the files in `folder`. Without an `entry`, it offers all that can play.
    pub fn new(folder: Folder, entry: Option<String>) -> Self {
        Self { folder, lists_folder: entry.is_none(), entry, pack: None, random: None, caches: Caches::default() }
    }

    /// Replaces the files, and keeps what has been cooked from those that are the same.
    pub fn replace_folder(&mut self, folder: Folder) {
        self.folder = folder;
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub(super) fn begin<'a>(&'a self, folder: &'a Folder) -> Load<'a> {
        Load::new(&self.caches, folder, self.random).reaching(self.pack.iter().chain(&self.entry))
    }

    /// What there is to choose from: the effects of an opened pack, or all in an opened folder.
    pub(super) fn offered(&self, load: &Load<'_>) -> Vec<String> {
        match &self.pack {
            Some(pack) => {
                let own: Vec<_> = load
                    .catalog()
                    .effects()
                    .map(|(entry, _)| entry)
                    .filter(|entry| split_asset(entry).0 == pack)
                    .collect();
                if own.is_empty() { vec![pack.clone()] } else { own }
            }
            None if self.lists_folder => entries::all(load.folder, load.catalog()),
            None => self.entry.iter().cloned().collect(),
        }
    }

    /// The scenes and effects that were opened or, if a folder has none, its modules. Nothing is cooked.
    pub fn entries(&self) -> Vec<String> {
        self.offered(&self.begin(&self.folder.again()))
    }

    /// Chooses what plays: by its path below the root, the start of its file's name, or any name that a pack has for it.
    pub fn choose(&mut self, name: &str) -> Outcome<()> {
        let folder = self.folder.again();
        let load = self.begin(&folder);
        let packed = |name: &str| {
            load.catalog().effects().filter(|(_, asset)| asset.is_called(name)).map(|(entry, _)| entry).collect()
        };
        let offered = self.offered(&load);
        let chosen = match &offered[..] {
            [pack] if has_suffix(pack, PACK) => pack.clone(),
            _ => entries::named(name, &offered, packed)?,
        };
        drop(load);
        self.entry = Some(chosen);
        Ok(())
    }

    /// Chooses what plays by its path below the root, whether or not it is among the entries.
    pub fn play(&mut self, entry: String) {
        self.entry = Some(entry);
    }

    /// Reads and cooks the files as they are now.
    pub fn load(&self) -> Loaded {
        let folder = self.folder.again();
        let load = self.begin(&folder);
        let entries = match &self.entry {
            Some(entry) if !self.lists_folder && split_asset(entry).1.is_none() => entries::beside(&folder, entry),
            _ => entries::all(&folder, load.catalog()),
        };
        let entry = match (&self.entry, &self.pack) {
            (Some(entry), _) => Ok(entry.clone()),
            (None, Some(pack)) => entries::only(&folder.display(pack), &self.offered(&load)),
            (None, None) => entries::only(&folder.display(""), &entries),
        };
        let show = entry.clone().map_err(|error| vec![error]).and_then(|entry| load.show(&entry));
        let files = folder.files_read();
        let contents = files.iter().flat_map(|(path, bytes)| [path.clone(), folder.fingerprint_of(bytes)]);
        Loaded {
            show,
            revision: fingerprint(contents.chain([format!("{:?}", self.random)])),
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
}
