//! Tells when a project's files may have changed.
//!
//! It watches folders, not files, so a save by rename or a deletion and re-creation is seen too.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, mpsc::Receiver},
    time::{Duration, Instant},
};

use notify::{
    EventKind, RecursiveMode, Watcher as _,
    event::{AccessKind, AccessMode, ModifyKind},
};

use super::paths::{FIELDS, IMAGES, MESHES, has_suffix};
use crate::diagnostic::{Code, Diagnostic, Outcome};

/// Operating systems ration watches, and a root may be a whole home folder.
const MOST_FOLDERS: usize = 4096;
const SUFFIXES: [&[&str]; 4] = [&[".json", ".pack.ts", ".wgsl", ".vfxprogram", ".bin"], &IMAGES, &MESHES, &FIELDS];

/// Where the system can, a folder is watched with all below it. With a watch for each folder, macOS
/// would by default stop at 21, and Windows would let no folder above a watched one be renamed.
const MODE: RecursiveMode =
    if cfg!(any(windows, target_os = "macos")) { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };

/// One save is several events. It is taken to be over when they have paused for this long.
const QUIET: Duration = Duration::from_millis(12);
/// Something that writes without end must not put loading off for ever.
const PATIENCE: Duration = Duration::from_millis(250);

/// The messages that arrive until the save that is under way seems to be over.
pub fn until_quiet<T>(inbox: &Receiver<T>) -> impl Iterator<Item = T> {
    let started = Instant::now();
    std::iter::from_fn(move || (started.elapsed() < PATIENCE).then(|| inbox.recv_timeout(QUIET).ok()).flatten())
}

pub struct Watcher {
    inner: notify::RecommendedWatcher,
    mode: RecursiveMode,
    /// The folders in which a change counts, by their canonical paths.
    followed: Arc<Mutex<BTreeSet<PathBuf>>>,
    /// Those of them that have a watch of their own.
    watched: BTreeSet<PathBuf>,
}

fn failed(error: &notify::Error) -> Diagnostic {
    let message = format!("changes to files will not be noticed: {error}");
    let hint = "close other programs that watch files, or reload by hand with F5";
    Diagnostic::new(Code::WatchFailed, message, "a folder that can be watched", hint).warning()
}

fn matters(event: &notify::Event, followed: &BTreeSet<PathBuf>) -> bool {
    // Our own reading is an event too.
    let is_read = matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write));
    let could_be_ours = |path: &PathBuf| {
        SUFFIXES.iter().copied().flatten().any(|suffix| has_suffix(&path.to_string_lossy(), suffix)) || !path.is_file()
    };
    let is_followed = |path: &&PathBuf| path.ancestors().take(2).any(|folder| followed.contains(folder));
    // Moving a folder takes all below it along, and is one event.
    let holds_followed =
        |path: &PathBuf| followed.range(path.clone()..).next().is_some_and(|folder| folder.starts_with(path));
    let is_move = matches!(event.kind, EventKind::Modify(ModifyKind::Name(_)));
    event.need_rescan()
        || is_move && event.paths.iter().any(holds_followed)
        || !is_read && event.paths.iter().filter(is_followed).any(could_be_ours)
}

impl Watcher {
    /// `changed` is called on another thread, possibly several times for one save.
    pub fn new(changed: impl Fn() + Send + 'static) -> Outcome<Self> {
        Self::in_mode(MODE, changed)
    }

    fn in_mode(mode: RecursiveMode, changed: impl Fn() + Send + 'static) -> Outcome<Self> {
        let followed = Arc::<Mutex<BTreeSet<PathBuf>>>::default();
        let shared = Arc::clone(&followed);
        let inner = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.map_or(true, |event| matters(&event, &shared.lock().unwrap_or_else(PoisonError::into_inner))) {
                changed();
            }
        });
        Ok(Self { inner: inner.map_err(|error| failed(&error))?, mode, followed, watched: BTreeSet::new() })
    }

    /// Watches exactly `folders`; for one that is gone, the nearest that is left above it.
    /// Returns whether any is new, in which case a change there may have been missed.
    pub fn follow(&mut self, folders: &BTreeSet<PathBuf>) -> Outcome<bool> {
        let mut wanted: Vec<&Path> =
            folders.iter().filter_map(|folder| folder.ancestors().find(|path| path.is_dir())).collect();
        wanted.sort_by_key(|folder| folder.components().count());
        // One folder under two names would have one watch, which the first to go would end.
        let wanted: BTreeSet<_> =
            wanted.into_iter().take(MOST_FOLDERS).filter_map(|folder| dunce::canonicalize(folder).ok()).collect();
        let is_covered = |folder: &Path| {
            self.mode == RecursiveMode::Recursive && folder.ancestors().skip(1).any(|above| wanted.contains(above))
        };
        let watched: BTreeSet<_> = wanted.iter().filter(|folder| !is_covered(folder)).cloned().collect();
        let before =
            std::mem::replace(&mut *self.followed.lock().unwrap_or_else(PoisonError::into_inner), wanted.clone());
        for gone in self.watched.difference(&watched) {
            // This fails only where the folder took its watch with it.
            _ = self.inner.unwatch(gone);
        }
        self.watched = watched;
        // A folder that was removed and made again has lost its watch, so all are renewed.
        for folder in &self.watched {
            match self.inner.watch(folder, self.mode) {
                Err(error) if folder.is_dir() => return Err(failed(&error)),
                _ => {}
            }
        }
        Ok(!wanted.is_subset(&before))
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, sync::mpsc, time::Duration};

    use super::*;

    #[test]
    fn one_recursive_watch_serves_many_folders_and_reports_no_others() {
        let root = tempfile::tempdir().unwrap();
        let folders: BTreeSet<_> =
            (0..40).map(|at| root.path().join(format!("fx/{at}"))).chain([root.path().to_owned()]).collect();
        for folder in folders.iter().chain([&root.path().join("target")]) {
            fs::create_dir_all(folder).unwrap();
        }
        let (sender, changes) = mpsc::channel();
        let mut watcher = Watcher::in_mode(RecursiveMode::Recursive, move || _ = sender.send(())).unwrap();
        watcher.follow(&folders).unwrap();
        assert_eq!(watcher.watched.len(), 1);
        fs::write(root.path().join("fx/39/a.wgsl"), "").unwrap();
        changes.recv_timeout(Duration::from_secs(60)).expect("the save is noticed");

        let followed = watcher.followed.lock().unwrap();
        let elsewhere = dunce::canonicalize(root.path()).unwrap().join("target/a.json");
        assert!(!matters(&notify::Event::new(EventKind::Any).add_path(elsewhere), &followed));
    }
}
