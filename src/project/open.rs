//! Opens a file, folder or preset as a [`Project`], and loads it, both the first time and on every reload.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    compiled_scene::CompiledScene,
    disk_paths, entries,
    errors::effect_unavailable,
    folder::{Files, Folder},
    game_moment::{GameMoment, MatchedSnapshot, snapshot_at},
    load_context::{Caches, LoadContext},
    paths::{PACK, has_suffix, split_asset},
    presets, root,
};
use crate::effect::{
    cook::{CookedEffect, fingerprint},
    diagnostic::{Checked, Code, Diagnostic, Result, SourceFile},
    source::GameSnapshot,
    source::RandomSettings,
};

/// An opened project: its root folder, the entry that plays, and the caches that make reloads fast.
pub struct Project {
    folder: Folder,
    /// The entry that plays. For an opened folder, this is `None` until one is chosen.
    pub(super) entry: Option<String>,
    /// Whether a whole folder or pack was opened, rather than a single entry.
    lists_folder: bool,
    /// The path of the pack, if a pack was opened.
    pub(super) pack: Option<String>,
    /// Overrides the random numbers and the schedule arithmetic that the scene specifies.
    pub random: RandomSettings,
    /// The mesh of the player of an effect that is loaded by itself, named as the effect would name a mesh.
    pub player_mesh: Option<String>,
    /// The game's snapshot that was opened last, if any.
    snapshot: Option<Arc<MatchedSnapshot>>,
    /// The moment of that snapshot at which the entry plays, once a player has been chosen.
    game_moment: Option<GameMoment>,
    caches: Caches,
}

/// The result of reading a project once.
pub struct Loaded {
    /// The compiled scene, or the errors that prevented compiling it.
    pub compiled: Checked<CompiledScene>,
    /// A hash of the paths and contents of all files that were read, and of the random stream override.
    pub revision: String,
    /// The files that were read.
    pub files: Files,
    /// The folders to watch, because a change in one of them requires a reload.
    pub folders: BTreeSet<PathBuf>,
    /// The scenes and effects of an opened folder, or those beside an opened file.
    pub entries: Vec<String>,
    /// The entry that was loaded, or `None` if none could be chosen.
    pub entry: Option<String>,
}

impl Loaded {
    /// Returns the loaded effect, or an error unless exactly one effect was loaded.
    pub fn only_effect(&self) -> Checked<Arc<CookedEffect>> {
        let compiled = self.compiled.as_ref().map_err(Clone::clone)?;
        match &compiled.effects[..] {
            [effect] => Ok(Arc::clone(effect)),
            _ => Err(vec![effect_unavailable(
                format!("`{}` is not a single effect", compiled.title),
                "name a .vfx.json file, or one effect of a pack",
            )]),
        }
    }
}

impl Project {
    /// Opens a file, a folder or `preset:NAME`. The file may be a game's snapshot, whose effect is then looked for under
    /// the root. The root defaults to the file's folder.
    pub fn open(path: &Path, root: Option<&Path>) -> Result<Self> {
        if let Some(name) = path.to_str().and_then(|path| path.strip_prefix(presets::PREFIX)) {
            let (folder, entry) = presets::open(name)?;
            return Ok(Self::new(folder, Some(entry)));
        }
        if path.is_dir() {
            return Ok(Self::new(Folder::on_disk(path), None));
        }
        if let Some(file) = snapshot_at(path) {
            return Self::open_at_snapshot(path, root, file);
        }
        let (file, asset) =
            path.to_str().map(split_asset).map_or((path, None), |(file, asset)| (Path::new(file), asset));
        let root = root.map_or_else(|| root::default_for(file), Path::to_owned);
        let entry = disk_paths::relative_file_path(&root, file).ok_or_else(|| {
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

    /// Creates a project from the files in `folder`. Without an `entry`, all playable files are available to choose
    /// from.
    pub fn new(folder: Folder, entry: Option<String>) -> Self {
        Self {
            folder,
            lists_folder: entry.is_none(),
            entry,
            pack: None,
            random: RandomSettings::default(),
            player_mesh: None,
            snapshot: None,
            game_moment: None,
            caches: Caches::default(),
        }
    }

    /// Opens the project for the snapshot `file` that was saved at `path`. The root defaults to the nearest folder named
    /// `assets` above it, or else to its own folder.
    pub fn open_at_snapshot(path: &Path, root: Option<&Path>, file: Arc<SourceFile>) -> Result<Self> {
        let snapshot = GameSnapshot::parse(&file)?;
        let root = root.map(Path::to_owned).or_else(|| root::assets_above(path));
        let mut project = Self::new(Folder::on_disk(&root.unwrap_or_else(|| root::default_for(path))), None);
        project.open_snapshot(Arc::new(snapshot))?;
        Ok(project)
    }

    /// Finds the effects of a game's snapshot in the project. A snapshot of one player is gone to at once. If this
    /// fails, the project stays as it was.
    pub fn open_snapshot(&mut self, snapshot: Arc<GameSnapshot>) -> Result<()> {
        let matched = MatchedSnapshot::new(snapshot, &self.begin_load(&self.folder.fresh_view()))?;
        self.entry = None;
        self.game_moment = None;
        self.snapshot = Some(Arc::clone(&matched));
        if matched.entries.len() == 1 {
            self.go_to(matched.first_moment());
        }
        Ok(())
    }

    /// The game's snapshot that the project was opened with, until another entry plays.
    pub fn snapshot(&self) -> Option<&Arc<MatchedSnapshot>> {
        self.snapshot.as_ref()
    }

    /// Selects the effect of a game's player, to play at that player's moment.
    pub fn go_to(&mut self, moment: GameMoment) {
        self.entry = Some(moment.entry().to_owned());
        self.game_moment = Some(moment);
    }

    /// Replaces the project's files. The caches are kept, so unchanged files are not cooked again.
    pub fn replace_folder(&mut self, folder: Folder) {
        self.folder = folder;
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Starts a load of `folder` that uses this project's caches.
    pub(super) fn begin_load<'a>(&'a self, folder: &'a Folder) -> LoadContext<'a> {
        LoadContext::new(&self.caches, folder, self.random).with_packs_of(self.pack.iter().chain(&self.entry))
    }

    /// Lists the entries that can be chosen: the effects of an opened pack, everything playable in an opened
    /// folder, or just the opened file.
    pub(super) fn available_entries(&self, load: &LoadContext<'_>) -> Vec<String> {
        match &self.pack {
            Some(pack) => {
                let pack_effects: Vec<_> = load
                    .catalog()
                    .effects()
                    .map(|(entry, _)| entry)
                    .filter(|entry| split_asset(entry).0 == pack)
                    .collect();
                if pack_effects.is_empty() { vec![pack.clone()] } else { pack_effects }
            }
            None if self.lists_folder => entries::list_all(load.folder, load.catalog()),
            None => self.entry.iter().cloned().collect(),
        }
    }

    /// Lists the scenes and effects that were opened, or the modules of a folder that has neither. Nothing is
    /// cooked.
    pub fn entries(&self) -> Vec<String> {
        self.available_entries(&self.begin_load(&self.folder.fresh_view()))
    }

    /// Selects the entry to play by its path, by its file name with or without extensions, or by any name that a
    /// pack has for it. In a game's snapshot, this selects a player.
    pub fn choose(&mut self, name: &str) -> Result<()> {
        if let Some(snapshot) = &self.snapshot {
            return snapshot.moment(snapshot.find_player(name)?).map(|moment| self.go_to(moment));
        }
        let folder = self.folder.fresh_view();
        let load = self.begin_load(&folder);
        let find_in_packs = |name: &str| {
            load.catalog().effects().filter(|(_, asset)| asset.has_name(name)).map(|(entry, _)| entry).collect()
        };
        let available = self.available_entries(&load);
        let chosen = match &available[..] {
            [pack] if has_suffix(pack, PACK) => pack.clone(),
            _ => entries::find_by_name(name, &available, find_in_packs)?,
        };
        drop(load);
        self.entry = Some(chosen);
        Ok(())
    }

    /// Selects the entry to play by its path relative to the root, whether or not [`Project::entries`] lists it.
    pub fn play(&mut self, entry: String) {
        self.snapshot = None;
        self.game_moment = None;
        self.entry = Some(entry);
    }

    /// Reads and cooks the files as they are now.
    pub fn load(&self) -> Loaded {
        let folder = self.folder.fresh_view();
        let load = self.begin_load(&folder);
        let entries = match &self.entry {
            Some(entry) if !self.lists_folder && split_asset(entry).1.is_none() => {
                entries::list_siblings(&folder, entry)
            }
            _ => entries::list_all(&folder, load.catalog()),
        };
        let entry = match (&self.entry, &self.pack) {
            (Some(entry), _) => Ok(entry.clone()),
            (None, _) if let Some(snapshot) = &self.snapshot => {
                Err(snapshot.ask_for_player(format!("this snapshot holds {} players", snapshot.entries.len())))
            }
            (None, Some(pack)) => entries::default_entry(&folder.display(pack), &self.available_entries(&load)),
            (None, None) => entries::default_entry(&folder.display(""), &entries),
        };
        let compiled = entry.clone().map_err(|error| vec![error]).and_then(|entry| match &self.player_mesh {
            Some(mesh) => load.load_effect_with_mesh(&entry, mesh),
            None => load.load_entry(&entry),
        });
        let compiled = compiled.map(|mut compiled| {
            if let Some(moment) = &self.game_moment {
                compiled.scene.hz = moment.player().hz();
                compiled.game_moment = Some(moment.clone());
            }
            compiled
        });
        let files = folder.files_read();
        let hashes = &self.caches.file_hashes;
        hashes.forget_unused();
        let contents = files.iter().flat_map(|(path, bytes)| [path.clone(), hashes.hash(path, bytes)]);
        Loaded {
            compiled,
            revision: fingerprint(contents.chain([format!("{:?}", self.random)])),
            folders: folder.folders_to_watch(),
            files,
            entries,
            entry: entry.ok(),
        }
    }

    /// Loads like [`Project::load`], but first selects the first entry if none is selected. That selection is kept
    /// for later loads.
    pub fn load_any(&mut self) -> Loaded {
        if let Some(snapshot) = self.snapshot.as_ref().filter(|_| self.entry.is_none()) {
            self.go_to(snapshot.first_moment());
        }
        self.entry = self.entry.take().or_else(|| self.entries().into_iter().next());
        self.load()
    }
}
