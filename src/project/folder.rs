//! A virtual file system for a project: a tree of files on disk or in memory, with an overlay of unsaved edits. It
//! tracks which files were read, so that a load knows its dependencies.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use walkdir::WalkDir;

use super::{
    disk_cache::{DiskCache, Listing},
    disk_paths::{self, canonicalize},
    held_files::retry_while_locked,
    paths::{has_suffix, is_absolute, is_outside, is_same_ignoring_case, parent, split_asset, with_slashes},
    usage::Usage,
};
use crate::effect::{
    cook::fingerprint,
    diagnostic::{Code, Diagnostic, Result, SourceFile},
    source::{
        builtin,
        limits::{self, Limit},
    },
};

/// The name of the scene file that `unpack` adds. Searches skip a folder that contains one, because it is a
/// separate project whose copies of the modules would clash with the originals.
pub const RECORDED_SCENE: &str = "repro.scene.json";
/// A directory walk stops after this many entries, in case the root is a whole home folder.
const MAX_WALK_ENTRIES: usize = 200_000;

/// File contents, keyed by path relative to the project root.
pub type Files = BTreeMap<String, Arc<[u8]>>;

/// A view of a project's files for one load. Each file is read only once, so the load sees a single version of it.
pub struct Folder {
    /// The prefix that is joined to each path when a file is opened or shown in a message.
    root: PathBuf,
    /// The stored files, if the folder is in memory rather than on disk.
    memory: Option<Arc<Files>>,
    /// Whether a folder in memory reads absolute paths from the disk. A preset does, so that models can be added to
    /// it. A repro must not, because it comes from someone else.
    reaches_disk: bool,
    /// Unsaved edits, which are read in place of the stored files.
    overlay: Files,
    /// Every file that was requested, with its contents, or `None` if it was missing or unreadable.
    dependencies: Mutex<BTreeMap<String, Option<Arc<[u8]>>>>,
    /// Files from other folders, such as those of presets, that count as dependencies too.
    included: Mutex<Files>,
    usage: Mutex<Usage>,
    disk_cache: Option<Arc<DiskCache>>,
    /// The recursive listing of the root, which is made on first use.
    listing: OnceLock<Listing>,
}

impl Folder {
    pub fn on_disk(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            memory: None,
            reaches_disk: false,
            overlay: Files::default(),
            dependencies: Mutex::default(),
            included: Mutex::default(),
            usage: Mutex::default(),
            disk_cache: None,
            listing: OnceLock::new(),
        }
    }

    /// Creates a folder from files in memory. Messages show `label` in place of the root's path.
    pub fn in_memory(label: &str, files: Arc<Files>) -> Self {
        Self { memory: Some(files), ..Self::on_disk(Path::new(label)) }
    }

    /// Lets this folder in memory, and the views created from it, read files on disk by their absolute paths.
    pub(super) fn reaching_disk(self) -> Self {
        Self { reaches_disk: true, ..self }
    }

    /// Returns the files in memory, if `path` is to be looked for among them rather than on disk.
    fn memory_for(&self, path: &str) -> Option<&Files> {
        self.memory.as_deref().filter(|_| !(self.reaches_disk && is_absolute(path)))
    }

    /// Returns a new view of the same files and unsaved edits, in which nothing has been read yet.
    pub fn fresh_view(&self) -> Self {
        self.with_overlay(self.overlay.clone())
    }

    /// Returns a new view of the same stored files, with `overlay` as its only unsaved edits.
    pub fn with_overlay(&self, overlay: Files) -> Self {
        Self {
            memory: self.memory.clone(),
            reaches_disk: self.reaches_disk,
            overlay,
            disk_cache: self.disk_cache.clone(),
            ..Self::on_disk(&self.root)
        }
    }

    /// Makes this folder, and the views created from it, access the disk through `disk_cache`.
    pub fn with_disk_cache(self, disk_cache: Option<Arc<DiskCache>>) -> Self {
        Self { disk_cache, ..self }
    }

    /// Returns the hash of file contents that were read from this folder, using the disk cache if there is one.
    pub(super) fn fingerprint_of(&self, bytes: &Arc<[u8]>) -> String {
        let hash = || (Arc::clone(bytes), fingerprint([bytes]));
        self.disk_cache
            .as_ref()
            .map_or_else(hash, |cache| cache.fingerprints.get_or_insert_with(bytes.as_ptr().addr(), hash))
            .1
    }

    /// Returns the operating system's path of a file, if the folder is on disk.
    pub fn file_on_disk(&self, path: &str) -> Option<PathBuf> {
        self.is_on_disk().then(|| self.root.join(path))
    }

    pub fn is_on_disk(&self) -> bool {
        self.memory.is_none()
    }

    /// Formats a path for messages, the way the user would write it.
    pub fn display(&self, path: &str) -> String {
        self.root.join(path).display().to_string()
    }

    /// Converts a name that [`Folder::display`] produced back to a path relative to the root.
    pub fn path_of(&self, name: &str) -> Option<String> {
        let path = Path::new(name);
        let relative_path = path.strip_prefix(&self.root).ok().or(path.is_absolute().then_some(path))?;
        with_slashes(relative_path)
    }

    fn dependencies(&self) -> MutexGuard<'_, BTreeMap<String, Option<Arc<[u8]>>>> {
        self.dependencies.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Resolves all symbolic links in a file's path. Returns `None` if that does not change the path.
    pub(super) fn real_path(&self, path: &str) -> Option<String> {
        let path = split_asset(path).0;
        let resolve = || {
            let real = canonicalize(self.file_on_disk(path)?).ok().filter(|real| real.is_file())?;
            disk_paths::relative_file_path(&self.location()?, &real).filter(|real| real != path)
        };
        self.disk_cache
            .as_ref()
            .map_or_else(resolve, |cache| cache.real_paths.get_or_insert_with(path.to_owned(), resolve))
    }

    /// For a file that is outside the root, or links to outside it, lists the files in and under the file's real
    /// folder. These are the files that would be searched if it were opened by itself.
    pub(super) fn external_tree(&self, path: &str) -> Vec<String> {
        let is_link = self.file_on_disk(split_asset(path).0).is_some_and(|file| file.is_symlink());
        let real = is_link.then(|| self.real_path(path)).flatten().unwrap_or_else(|| path.to_owned());
        if is_outside(&real) { self.list(parent(&real), usize::MAX).files } else { Vec::new() }
    }

    /// Removes paths that lead to the same file through symbolic links. A path without links is preferred.
    pub(super) fn dedup_links<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        let mut paths: Vec<_> = paths.into_iter().collect();
        if paths.len() > 1 {
            let all_paths = BTreeSet::from_iter(paths.clone());
            let mut visited = BTreeSet::new();
            paths.retain(|path| {
                let (file, asset) = split_asset(path);
                let real =
                    self.real_path(file).map(|real| asset.map_or(real.clone(), |asset| format!("{real}#{asset}")));
                real.is_none_or(|real| !all_paths.contains(&*real) && visited.insert(real))
            });
        }
        paths
    }

    /// Whether a file exists. A missing file is recorded as a dependency, so that creating it triggers a reload.
    pub fn exists(&self, path: &str) -> bool {
        let exists = self.overlay.contains_key(path)
            || self.memory_for(path).map_or_else(|| self.root.join(path).is_file(), |files| files.contains_key(path));
        if !exists {
            self.dependencies().entry(path.to_owned()).or_default();
        }
        exists
    }

    /// Returns the path of the one stored file that `path` names if letter case is ignored.
    pub(super) fn stored_spelling(&self, path: &str) -> Option<String> {
        let Some(files) = self.memory_for(path) else { return disk_paths::stored_spelling(&self.root, path) };
        let mut matches = files.keys().filter(|stored| is_same_ignoring_case(stored, path));
        matches.next().filter(|_| matches.next().is_none()).cloned()
    }

    fn unreadable_error(&self, path: &str, fault: impl std::fmt::Display, hint: &str) -> Diagnostic {
        let name = self.display(path);
        Diagnostic::new(Code::FileUnreadable, format!("`{name}` {fault}"), "a readable file", hint).with("file", name)
    }

    /// Reads a file without recording it as a dependency.
    pub fn peek(&self, path: &str, limit: Limit) -> Result<Arc<[u8]>> {
        match self.fetch(path, limit)? {
            bytes if bytes.starts_with(b"version https://git-lfs") => {
                Err(self.unreadable_error(path, "is a Git LFS pointer, not the file itself", "run `git lfs pull`"))
            }
            bytes => Ok(bytes),
        }
    }

    /// Reads a file from the unsaved edits, from memory or from disk, in that order.
    fn fetch(&self, path: &str, limit: Limit) -> Result<Arc<[u8]>> {
        let failed = |error: io::Error| {
            self.unreadable_error(path, format!("cannot be read: {error}"), "check its name and permissions")
        };
        if let Some(draft) = self.overlay.get(path) {
            return Ok(Arc::clone(draft));
        }
        if let Some(files) = self.memory_for(path) {
            return files.get(path).cloned().ok_or_else(|| failed(io::ErrorKind::NotFound.into()));
        }
        let read = || {
            let metadata = fs::metadata(self.root.join(path)).map_err(failed)?;
            if !metadata.is_file() {
                return Err(self.unreadable_error(path, "is not a file", "name a file"));
            }
            limit.check(metadata.len() as usize, &SourceFile::new(self.display(path), "").span(0..0))?;
            retry_while_locked(|| fs::read(self.root.join(path))).map(Arc::from).map_err(failed)
        };
        self.disk_cache
            .as_ref()
            .map_or_else(read, |cache| cache.contents.get_or_insert_with((path.to_owned(), limit.max), read))
    }

    /// Reads a file and records it as a dependency. Later reads return the same bytes.
    fn read(&self, path: &str, limit: Limit) -> Result<Arc<[u8]>> {
        if let Some(Some(bytes)) = self.dependencies().get(path) {
            return Ok(Arc::clone(bytes));
        }
        let bytes = self.peek(path, limit);
        self.dependencies().insert(path.to_owned(), bytes.as_ref().ok().cloned());
        bytes
    }

    /// Records a file that was read with [`Folder::peek`] as a dependency.
    pub(super) fn record_dependency(&self, path: &str, bytes: &Arc<[u8]>) {
        self.dependencies().insert(path.to_owned(), Some(Arc::clone(bytes)));
    }

    /// Reads a binary asset and records it as a dependency, unless it is a built-in.
    pub fn bytes(&self, path: &str) -> Result<Arc<[u8]>> {
        builtin::file(path).map_or_else(|| self.read(path, limits::ASSET_BYTES), Ok)
    }

    /// Reads a text file and records it as a dependency.
    pub fn text(&self, path: &str) -> Result<Arc<SourceFile>> {
        self.decode(path, &self.read(path, limits::TEXT_BYTES)?)
    }

    /// Decodes a file's bytes as UTF-8. The error points at the first invalid byte or NUL.
    pub(super) fn decode(&self, path: &str, bytes: &[u8]) -> Result<Arc<SourceFile>> {
        let text = String::from_utf8_lossy(bytes);
        let file = SourceFile::new(self.display(path), &text);
        let is_text = matches!(text, Cow::Borrowed(_)) && !text.contains('\0');
        match file.text.find(['\u{fffd}', '\0']).filter(|_| !is_text) {
            Some(offset) => Err(self
                .unreadable_error(path, "is not UTF-8 text, or has a NUL in it", "save it with the UTF-8 encoding")
                .at(&file.span(offset..offset))),
            None => Ok(file),
        }
    }

    /// Iterates, in sorted order, over every file under the root whose name ends with `suffix`. Hidden folders and
    /// those of build tools are skipped.
    pub fn with_suffix<'a>(&'a self, suffix: &'a str) -> impl Iterator<Item = &'a str> {
        let listing = self.listing.get_or_init(|| {
            let mut listing = self.list("", usize::MAX);
            listing.files.retain(|path| !is_outside(path));
            listing
        });
        listing.files.iter().map(String::as_str).filter(move |path| has_suffix(path, suffix))
    }

    /// Lists the files in the same folder as `path`, which may be outside the root.
    pub fn siblings(&self, path: &str) -> Vec<String> {
        let mut files = self.list(parent(path), 1).files;
        files.retain(|file| parent(file) == parent(path));
        files
    }

    /// Lists the stored files under `start`, down to `depth` levels, followed by the files that exist only as
    /// unsaved edits.
    fn list(&self, start: &str, depth: usize) -> Listing {
        let walk = || self.list_stored(start, depth);
        let mut listing = self
            .disk_cache
            .as_ref()
            .map_or_else(walk, |cache| cache.listings.get_or_insert_with((start.to_owned(), depth), walk));
        let unsaved: Vec<_> = self.overlay.keys().filter(|path| !listing.files.contains(path)).cloned().collect();
        listing.files.extend(unsaved);
        listing
    }

    fn list_stored(&self, start: &str, depth: usize) -> Listing {
        if let Some(files) = self.memory_for(start) {
            // The order must match that of a walk on disk, because it decides the seeds of effects that share a
            // module.
            let mut files: Vec<_> = files.keys().cloned().collect();
            files.sort_by(|left, right| left.split('/').cmp(right.split('/')));
            return Listing { files, folders: Vec::new() };
        }
        let start_folder = Path::new(".").join(&self.root).join(start);
        let walk = WalkDir::new(&start_folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
        let walk = walk.filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            let has_skip_marker =
                || ["CACHEDIR.TAG", RECORDED_SCENE].iter().any(|marker| entry.path().join(marker).exists());
            entry.depth() == 0
                || !(name.starts_with('.') || name == "node_modules" || entry.file_type().is_dir() && has_skip_marker())
        });
        let mut listing = Listing::default();
        for entry in walk.take(MAX_WALK_ENTRIES).flatten() {
            if entry.file_type().is_dir() {
                listing.folders.push(entry.into_path());
            } else if let Some(relative_path) = entry.path().strip_prefix(&start_folder).ok().and_then(with_slashes) {
                listing.files.push(if start.is_empty() { relative_path } else { format!("{start}/{relative_path}") });
            }
        }
        listing
    }

    /// Records files from another folder as dependencies, with `prefix` added to their paths.
    pub(super) fn include(&self, prefix: &str, files: Files) {
        let mut included = self.included.lock().unwrap_or_else(PoisonError::into_inner);
        included.extend(files.into_iter().map(|(path, bytes)| (format!("{prefix}{path}"), bytes)));
    }

    /// Returns the in-memory files under `prefix` as a separate folder, or `None` if there are no such files.
    pub(super) fn subfolder(&self, prefix: &str) -> Option<Self> {
        let entries = self
            .memory
            .as_ref()?
            .iter()
            .filter_map(|(path, bytes)| Some((path.strip_prefix(prefix)?.to_owned(), bytes.clone())));
        let files: Files = entries.collect();
        (!files.is_empty()).then(|| Self::in_memory(&self.display(prefix), Arc::new(files)))
    }

    /// Returns the canonical path of the root, if the folder is on disk.
    pub fn location(&self) -> Option<PathBuf> {
        self.is_on_disk().then(|| canonicalize(Path::new(".").join(&self.root)).ok())?
    }

    /// Returns the files that have been recorded as dependencies, with their contents.
    pub fn files_read(&self) -> Files {
        let mut files = self.included.lock().unwrap_or_else(PoisonError::into_inner).clone();
        files.extend(self.dependencies().iter().filter_map(|(path, bytes)| Some((path.clone(), bytes.clone()?))));
        files
    }

    /// The folders in which a change could alter what has been read or searched for.
    pub fn folders_to_watch(&self) -> BTreeSet<PathBuf> {
        let mut stored: Vec<_> = self.dependencies().keys().cloned().collect();
        stored.retain(|path| self.memory_for(path).is_none());
        let files: Vec<_> = stored.iter().map(|path| Path::new(".").join(&self.root).join(path)).collect();
        // The target of a symbolic link may be in a different folder, which must be watched too.
        let targets: Vec<_> = files.iter().filter_map(|file| canonicalize(file).ok()).collect();
        let parents = files.iter().chain(&targets).filter_map(|file| file.parent());
        let searched = self.listing.get().into_iter().flat_map(|listing| &listing.folders).map(PathBuf::as_path);
        parents.chain(searched).filter_map(|folder| std::path::absolute(folder).ok()).collect()
    }
}
