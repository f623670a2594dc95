//! A tree of files, on disk or in memory, that remembers what was read from it.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use walkdir::WalkDir;

use super::{
    disk_cache::DiskCache,
    paths::{has_suffix, is_outside, parent, split_asset, with_slashes},
    root,
    usage::Usage,
};
use crate::{
    cook::fingerprint,
    diagnostic::{Code, Diagnostic, Outcome, SourceFile},
    source::limits::{self, Limit},
};

/// The scene that `unpack` adds. A folder with one is a project of its own, whose copies of the
/// modules would clash with the originals.
pub const RECORDED_SCENE: &str = "repro.scene.json";
/// A search stops after this many entries, in case the root is a whole home folder.
const MOST_ENTRIES: usize = 200_000;

pub type Files = BTreeMap<String, Arc<[u8]>>;

/// One reading of a project's files. Each file is read once, so a load sees one version of it.
pub struct Folder {
    /// Goes before each path when it is opened or shown.
    root: PathBuf,
    memory: Option<Arc<Files>>,
    /// Unsaved edits, which are read in place of the stored files.
    drafts: Files,
    /// Every file that was asked for; `None` where it was not there.
    seen: Mutex<BTreeMap<String, Option<Arc<[u8]>>>>,
    included: Mutex<Files>,
    usage: Mutex<Usage>,
    disk: Option<Arc<DiskCache>>,
    listing: OnceLock<Listing>,
}

#[derive(Clone, Default)]
pub(super) struct Listing {
    files: Vec<String>,
    folders: Vec<PathBuf>,
}

impl Folder {
    pub fn on_disk(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            memory: None,
            drafts: Files::default(),
            seen: Mutex::default(),
            included: Mutex::default(),
            usage: Mutex::default(),
            disk: None,
            listing: OnceLock::new(),
        }
    }

    /// `label` stands in for the root in messages.
    pub fn in_memory(label: &str, files: Arc<Files>) -> Self {
        Self { memory: Some(files), ..Self::on_disk(Path::new(label)) }
    }

    /// The same files, to be read afresh.
    pub fn again(&self) -> Self {
        self.drafted(self.drafts.clone())
    }

    /// The same, with these unsaved edits and no others.
    pub fn drafted(&self, drafts: Files) -> Self {
        Self { memory: self.memory.clone(), drafts, disk: self.disk.clone(), ..Self::on_disk(&self.root) }
    }

    /// The same, but it and the readings made from it take what `disk` knows for what is stored.
    pub fn cached(self, disk: Option<Arc<DiskCache>>) -> Self {
        Self { disk, ..self }
    }

    /// Identifies some bytes that were read from it.
    pub(super) fn fingerprint_of(&self, bytes: &Arc<[u8]>) -> String {
        let hash = || (Arc::clone(bytes), fingerprint([bytes]));
        self.disk.as_ref().map_or_else(hash, |disk| disk.fingerprints.get_or_make(bytes.as_ptr().addr(), hash)).1
    }

    /// Where a file is, if the folder is on disk.
    pub fn file_on_disk(&self, path: &str) -> Option<PathBuf> {
        self.is_on_disk().then(|| self.root.join(path))
    }

    pub fn is_on_disk(&self) -> bool {
        self.memory.is_none()
    }

    /// The path as the user would write it.
    pub fn display(&self, path: &str) -> String {
        self.root.join(path).display().to_string()
    }

    /// The path that [`Folder::display`] turns into `name`.
    pub fn path_of(&self, name: &str) -> Option<String> {
        let path = Path::new(name);
        let below = path.strip_prefix(&self.root).ok().or(path.is_absolute().then_some(path))?;
        with_slashes(below)
    }

    fn seen(&self) -> MutexGuard<'_, BTreeMap<String, Option<Arc<[u8]>>>> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The path of a file with every symbolic link followed, if that is another one.
    pub(super) fn real_path(&self, path: &str) -> Option<String> {
        let path = split_asset(path).0;
        let resolve = || {
            let real = dunce::canonicalize(self.file_on_disk(path)?).ok().filter(|real| real.is_file())?;
            root::below(&self.location()?, &real).filter(|real| real != path)
        };
        self.disk.as_ref().map_or_else(resolve, |disk| disk.real_paths.get_or_make(path.to_owned(), resolve))
    }

    /// For a file that lies outside the root, or is a link to there: the files in and below its own folder,
    /// where names would be searched for if it were opened by itself.
    pub(super) fn own_tree(&self, path: &str) -> Vec<String> {
        let is_link = self.file_on_disk(split_asset(path).0).is_some_and(|file| file.is_symlink());
        let real = is_link.then(|| self.real_path(path)).flatten().unwrap_or_else(|| path.to_owned());
        if is_outside(&real) { self.list(parent(&real), usize::MAX).files } else { Vec::new() }
    }

    /// Leaves one path for each file, where links give several. One without links is preferred.
    pub(super) fn distinct<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        let mut paths: Vec<_> = paths.into_iter().collect();
        if paths.len() > 1 {
            let (listed, mut seen) = (BTreeSet::from_iter(paths.clone()), BTreeSet::new());
            paths.retain(|path| {
                let (file, asset) = split_asset(path);
                let real =
                    self.real_path(file).map(|real| asset.map_or(real.clone(), |asset| format!("{real}#{asset}")));
                real.is_none_or(|real| !listed.contains(&*real) && seen.insert(real))
            });
        }
        paths
    }

    pub fn exists(&self, path: &str) -> bool {
        let exists = self.drafts.contains_key(path)
            || self.memory.as_ref().map_or_else(|| self.root.join(path).is_file(), |files| files.contains_key(path));
        if !exists {
            self.seen().entry(path.to_owned()).or_default();
        }
        exists
    }

    fn unreadable(&self, path: &str, fault: impl std::fmt::Display, hint: &str) -> Diagnostic {
        let name = self.display(path);
        Diagnostic::new(Code::FileUnreadable, format!("`{name}` {fault}"), "a readable file", hint).with("file", name)
    }

    /// Reads a file without counting it among those that the result depends on.
    pub fn peek(&self, path: &str, limit: Limit) -> Outcome<Arc<[u8]>> {
        match self.fetch(path, limit)? {
            bytes if bytes.starts_with(b"version https://git-lfs") => {
                Err(self.unreadable(path, "is a Git LFS pointer, not the file itself", "run `git lfs pull`"))
            }
            bytes => Ok(bytes),
        }
    }

    fn fetch(&self, path: &str, limit: Limit) -> Outcome<Arc<[u8]>> {
        let failed = |error: io::Error| {
            self.unreadable(path, format!("cannot be read: {error}"), "check its name and permissions")
        };
        if let Some(draft) = self.drafts.get(path) {
            return Ok(Arc::clone(draft));
        }
        if let Some(files) = &self.memory {
            return files.get(path).cloned().ok_or_else(|| failed(io::ErrorKind::NotFound.into()));
        }
        let read = || {
            let metadata = fs::metadata(self.root.join(path)).map_err(failed)?;
            if !metadata.is_file() {
                return Err(self.unreadable(path, "is not a file", "name a file"));
            }
            limit.check(metadata.len() as usize, &SourceFile::new(self.display(path), "").place(0..0))?;
            fs::read(self.root.join(path)).map(Arc::from).map_err(failed)
        };
        self.disk.as_ref().map_or_else(read, |disk| disk.contents.get_or_make((path.to_owned(), limit.most), read))
    }

    fn read(&self, path: &str, limit: Limit) -> Outcome<Arc<[u8]>> {
        if let Some(Some(bytes)) = self.seen().get(path) {
            return Ok(Arc::clone(bytes));
        }
        let bytes = self.peek(path, limit);
        self.seen().insert(path.to_owned(), bytes.as_ref().ok().cloned());
        bytes
    }

    /// Counts a file that was peeked at among those that the result depends on.
    pub(super) fn note_read(&self, path: &str, bytes: &Arc<[u8]>) {
        self.seen().insert(path.to_owned(), Some(Arc::clone(bytes)));
    }

    pub fn bytes(&self, path: &str) -> Outcome<Arc<[u8]>> {
        self.read(path, limits::ASSET_BYTES)
    }

    pub fn text(&self, path: &str) -> Outcome<Arc<SourceFile>> {
        self.decode(path, &self.read(path, limits::TEXT_BYTES)?)
    }

    pub(super) fn decode(&self, path: &str, bytes: &[u8]) -> Outcome<Arc<SourceFile>> {
        let text = String::from_utf8_lossy(bytes);
        let file = SourceFile::new(self.display(path), &text);
        let is_text = matches!(text, Cow::Borrowed(_)) && !text.contains('\0');
        match file.text.find(['\u{fffd}', '\0']).filter(|_| !is_text) {
            Some(at) => Err(self
                .unreadable(path, "is not UTF-8 text, or has a NUL in it", "save it with the UTF-8 encoding")
                .at(&file.place(at..at))),
            None => Ok(file),
        }
    }

    /// Every file under the root whose name ends with `suffix`, in order. Hidden folders and
    /// those of build tools are left out.
    pub fn with_suffix<'a>(&'a self, suffix: &'a str) -> impl Iterator<Item = &'a str> {
        let listing = self.listing.get_or_init(|| {
            let mut listing = self.list("", usize::MAX);
            listing.files.retain(|path| !is_outside(path));
            listing
        });
        listing.files.iter().map(String::as_str).filter(move |path| has_suffix(path, suffix))
    }

    /// The files in the same folder as `path`, which may lie outside the root.
    pub fn siblings(&self, path: &str) -> Vec<String> {
        let mut files = self.list(parent(path), 1).files;
        files.retain(|file| parent(file) == parent(path));
        files
    }

    fn list(&self, start: &str, depth: usize) -> Listing {
        let walk = || self.list_stored(start, depth);
        let mut listing =
            self.disk.as_ref().map_or_else(walk, |disk| disk.listings.get_or_make((start.to_owned(), depth), walk));
        let unsaved: Vec<_> = self.drafts.keys().filter(|path| !listing.files.contains(path)).cloned().collect();
        listing.files.extend(unsaved);
        listing
    }

    fn list_stored(&self, start: &str, depth: usize) -> Listing {
        if let Some(files) = &self.memory {
            // The order is that of a walk on disk, because it decides the seeds of effects that share a module.
            let mut files: Vec<_> = files.keys().cloned().collect();
            files.sort_by(|own, other| own.split('/').cmp(other.split('/')));
            return Listing { files, folders: Vec::new() };
        }
        let top = Path::new(".").join(&self.root).join(start);
        let walk = WalkDir::new(&top).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
        let walk = walk.filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            let is_marked = || ["CACHEDIR.TAG", RECORDED_SCENE].iter().any(|mark| entry.path().join(mark).exists());
            entry.depth() == 0
                || !(name.starts_with('.') || name == "node_modules" || entry.file_type().is_dir() && is_marked())
        });
        let mut listing = Listing::default();
        for entry in walk.take(MOST_ENTRIES).flatten() {
            if entry.file_type().is_dir() {
                listing.folders.push(entry.into_path());
            } else if let Some(below) = entry.path().strip_prefix(&top).ok().and_then(with_slashes) {
                listing.files.push(if start.is_empty() { below } else { format!("{start}/{below}") });
            }
        }
        listing
    }

    /// Counts files from elsewhere among those that have been read, under `prefix`.
    pub(super) fn include(&self, prefix: &str, files: Files) {
        let mut included = self.included.lock().unwrap_or_else(PoisonError::into_inner);
        included.extend(files.into_iter().map(|(path, bytes)| (format!("{prefix}{path}"), bytes)));
    }

    /// The files in memory under `prefix`, as a folder of their own, if there are any.
    pub(super) fn part(&self, prefix: &str) -> Option<Self> {
        let below = self
            .memory
            .as_ref()?
            .iter()
            .filter_map(|(path, bytes)| Some((path.strip_prefix(prefix)?.to_owned(), bytes.clone())));
        let files: Files = below.collect();
        (!files.is_empty()).then(|| Self::in_memory(&self.display(prefix), Arc::new(files)))
    }

    /// Where it is on disk.
    pub fn location(&self) -> Option<PathBuf> {
        self.is_on_disk().then(|| dunce::canonicalize(Path::new(".").join(&self.root)).ok())?
    }

    /// The files that have been read, with their bytes.
    pub fn files_read(&self) -> Files {
        let mut files = self.included.lock().unwrap_or_else(PoisonError::into_inner).clone();
        files.extend(self.seen().iter().filter_map(|(path, bytes)| Some((path.clone(), bytes.clone()?))));
        files
    }

    /// The folders in which a change could alter what has been read or searched for.
    pub fn folders_to_watch(&self) -> BTreeSet<PathBuf> {
        if !self.is_on_disk() {
            return BTreeSet::new();
        }
        let files: Vec<_> = self.seen().keys().map(|path| Path::new(".").join(&self.root).join(path)).collect();
        // A link's target changes in another folder than the link's.
        let targets: Vec<_> = files.iter().filter_map(|file| dunce::canonicalize(file).ok()).collect();
        let parents = files.iter().chain(&targets).filter_map(|file| file.parent());
        let searched = self.listing.get().into_iter().flat_map(|listing| &listing.folders).map(PathBuf::as_path);
        parents.chain(searched).filter_map(|folder| std::path::absolute(folder).ok()).collect()
    }
}
