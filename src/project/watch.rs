//! The file watcher for hot reload, which reports when a project's files may have changed.
//!
//! Folders are watched instead of files, so that saving by rename, or by deleting and re-creating, is noticed too.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, mpsc::Receiver},
    time::{Duration, Instant},
};

use notify::{
    EventKind, RecursiveMode, Watcher as _,
    event::{AccessKind, AccessMode, ModifyKind, RenameMode},
};

use super::{
    disk_paths::canonicalize,
    paths::{FIELDS, IMAGES, MESHES, has_suffix},
};
use crate::effect::diagnostic::{Code, Diagnostic, Result};

/// The number of watched folders is limited, because operating systems limit watches and the root may be a whole
/// home folder.
const MAX_WATCHED_FOLDERS: usize = 4096;
/// The suffixes of the files that a project can depend on.
const WATCHED_SUFFIXES: [&[&str]; 4] =
    [&[".json", ".pack.ts", ".wgsl", ".vfxprogram", ".bin"], &IMAGES, &MESHES, &FIELDS];

/// Folders are watched recursively where the system supports that natively. With one watch for each folder, macOS
/// would by default stop at 21 folders, and Windows would not let any folder above a watched one be renamed.
const WATCH_MODE: RecursiveMode =
    if cfg!(any(windows, target_os = "macos")) { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };

/// One save causes several events. The save counts as finished when no event has arrived for this long.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(12);
/// The same once a file is known to be complete. It only lets the next file of the same save announce itself.
const NEXT_FILE_INTERVAL: Duration = Duration::from_millis(1);
/// Debouncing ends after this long, so that a program that writes continuously cannot postpone the reload for ever.
pub const MAX_DEBOUNCE_TIME: Duration = Duration::from_millis(250);

/// What an event tells about the save that has caused it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveProgress {
    /// More may follow.
    Unknown,
    /// A file has been closed after writing, or renamed into place. Not every system reports that.
    FileComplete,
}

impl SaveProgress {
    fn of(event: &notify::Event) -> Self {
        let completes = matches!(
            event.kind,
            EventKind::Access(AccessKind::Close(AccessMode::Write))
                | EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Both))
        );
        // Some editors begin a save by renaming the file to that of a backup. The new name is the last path.
        if completes && event.paths.last().is_some_and(|path| has_watched_suffix(path)) {
            Self::FileComplete
        } else {
            Self::Unknown
        }
    }

    /// How long to wait for another event before the save counts as finished.
    pub fn quiet_time(self) -> Duration {
        match self {
            Self::Unknown => DEBOUNCE_INTERVAL,
            Self::FileComplete => NEXT_FILE_INTERVAL,
        }
    }
}

/// Tells the save of one file from a run of writes to many, whose end no event announces.
#[derive(Default)]
struct SaveTracker {
    /// The file that was completed last, and when.
    last_complete: Option<(PathBuf, Instant)>,
}

impl SaveTracker {
    fn progress(&mut self, event: &notify::Event, now: Instant) -> SaveProgress {
        let Some(path) = event.paths.last().filter(|_| SaveProgress::of(event) == SaveProgress::FileComplete) else {
            return SaveProgress::Unknown;
        };
        match self.last_complete.replace((path.clone(), now)) {
            Some((other, time)) if other != *path && now - time < DEBOUNCE_INTERVAL => SaveProgress::Unknown,
            _ => SaveProgress::FileComplete,
        }
    }
}

/// Debounces a save: yields the messages that arrive until the save in progress appears to be finished.
pub fn debounce<T>(inbox: &Receiver<T>) -> impl Iterator<Item = T> {
    let started = Instant::now();
    std::iter::from_fn(move || {
        (started.elapsed() < MAX_DEBOUNCE_TIME).then(|| inbox.recv_timeout(DEBOUNCE_INTERVAL).ok()).flatten()
    })
}

/// Watches a set of folders, and calls back when a project file in one of them may have changed.
pub struct Watcher {
    inner: notify::RecommendedWatcher,
    mode: RecursiveMode,
    /// The canonical paths of the folders whose changes are reported.
    followed: Arc<Mutex<BTreeSet<PathBuf>>>,
    /// The followed folders that are registered with the operating system. A recursive watch covers the others.
    watched: BTreeSet<PathBuf>,
}

fn watch_failed(error: &notify::Error) -> Diagnostic {
    let message = format!("changes to files will not be noticed: {error}");
    let hint = "close other programs that watch files, or reload by hand with F5";
    Diagnostic::new(Code::WatchFailed, message, "a folder that can be watched", hint).warning()
}

fn has_watched_suffix(path: &Path) -> bool {
    WATCHED_SUFFIXES.iter().copied().flatten().any(|suffix| has_suffix(&path.to_string_lossy(), suffix))
}

/// Whether a file system event may affect a project whose files are in the `followed` folders.
fn is_relevant(event: &notify::Event, followed: &BTreeSet<PathBuf>) -> bool {
    // Reading a file causes events too, and Emberscope's own reads must not trigger a reload.
    let is_read = matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write));
    let may_be_project_file = |path: &PathBuf| has_watched_suffix(path) || !path.is_file();
    let is_followed = |path: &&PathBuf| path.ancestors().take(2).any(|folder| followed.contains(folder));
    // Moving a folder also moves everything under it, but causes only one event.
    let contains_followed =
        |path: &PathBuf| followed.range(path.clone()..).next().is_some_and(|folder| folder.starts_with(path));
    let is_move = matches!(event.kind, EventKind::Modify(ModifyKind::Name(_)));
    event.need_rescan()
        || is_move && event.paths.iter().any(contains_followed)
        || !is_read && event.paths.iter().filter(is_followed).any(may_be_project_file)
}

impl Watcher {
    /// Creates a watcher. `on_change` is called on another thread, possibly several times for one save.
    pub fn new(on_change: impl Fn(SaveProgress) + Send + 'static) -> Result<Self> {
        Self::with_mode(WATCH_MODE, on_change)
    }

    fn with_mode(mode: RecursiveMode, on_change: impl Fn(SaveProgress) + Send + 'static) -> Result<Self> {
        let followed = Arc::<Mutex<BTreeSet<PathBuf>>>::default();
        let shared = Arc::clone(&followed);
        let mut saves = SaveTracker::default();
        let inner = notify::recommended_watcher(move |event: notify::Result<notify::Event>| match event {
            Ok(event) if !is_relevant(&event, &shared.lock().unwrap_or_else(PoisonError::into_inner)) => {}
            Ok(event) => on_change(saves.progress(&event, Instant::now())),
            Err(_) => on_change(SaveProgress::Unknown),
        });
        Ok(Self { inner: inner.map_err(|error| watch_failed(&error))?, mode, followed, watched: BTreeSet::new() })
    }

    /// Replaces the set of watched folders. For a folder that no longer exists, its nearest existing ancestor is
    /// watched. Returns whether any folder is new, in which case a change in it may have been missed.
    pub fn set_folders(&mut self, folders: &BTreeSet<PathBuf>) -> Result<bool> {
        let mut wanted: Vec<&Path> =
            folders.iter().filter_map(|folder| folder.ancestors().find(|path| path.is_dir())).collect();
        wanted.sort_by_key(|folder| folder.components().count());
        // Paths are canonicalized, because two names for one folder would share a watch, and removing either name
        // would end it.
        let wanted: BTreeSet<_> =
            wanted.into_iter().take(MAX_WATCHED_FOLDERS).filter_map(|folder| canonicalize(folder).ok()).collect();
        let is_covered = |folder: &Path| {
            self.mode == RecursiveMode::Recursive
                && folder.ancestors().skip(1).any(|ancestor| wanted.contains(ancestor))
        };
        let watched: BTreeSet<_> = wanted.iter().filter(|folder| !is_covered(folder)).cloned().collect();
        let previous =
            std::mem::replace(&mut *self.followed.lock().unwrap_or_else(PoisonError::into_inner), wanted.clone());
        for removed in self.watched.difference(&watched) {
            // Unwatching fails only if the folder was deleted, which has already ended its watch.
            _ = self.inner.unwatch(removed);
        }
        self.watched = watched;
        // A folder that was deleted and re-created has lost its watch, so all watches are renewed.
        for folder in &self.watched {
            match self.inner.watch(folder, self.mode) {
                Err(error) if folder.is_dir() => return Err(watch_failed(&error)),
                _ => {}
            }
        }
        Ok(!wanted.is_subset(&previous))
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, sync::mpsc, time::Duration};

    use super::*;

    fn closed(path: &str) -> notify::Event {
        notify::Event::new(EventKind::Access(AccessKind::Close(AccessMode::Write))).add_path(path.into())
    }

    fn renamed(from: &str, to: &str) -> notify::Event {
        let kind = EventKind::Modify(ModifyKind::Name(RenameMode::Both));
        notify::Event::new(kind).add_path(from.into()).add_path(to.into())
    }

    #[test]
    fn only_a_close_or_a_rename_into_place_completes_a_file() {
        let written = notify::Event::new(EventKind::Modify(ModifyKind::Any)).add_path("a.wgsl".into());
        for event in [closed("a.wgsl"), renamed("a.tmp", "a.wgsl")] {
            assert_eq!(SaveProgress::of(&event), SaveProgress::FileComplete, "{event:?}");
        }
        for event in [written, closed("a.tmp"), renamed("a.wgsl", "a.wgsl~")] {
            assert_eq!(SaveProgress::of(&event), SaveProgress::Unknown, "{event:?}");
        }
    }

    #[test]
    fn a_save_of_several_files_is_waited_out() {
        let (mut saves, start) = (SaveTracker::default(), Instant::now());
        let mut progress =
            |path, milliseconds| saves.progress(&closed(path), start + Duration::from_millis(milliseconds));
        assert_eq!(progress("a.wgsl", 0), SaveProgress::FileComplete);
        assert_eq!(progress("b.wgsl", 5), SaveProgress::Unknown);
        assert_eq!(progress("a.wgsl", 500), SaveProgress::FileComplete);
    }

    #[test]
    fn one_recursive_watch_reports_exactly_the_wanted_folders() {
        let root = tempfile::tempdir().unwrap();
        let folders: BTreeSet<_> =
            (0..40).map(|index| root.path().join(format!("fx/{index}"))).chain([root.path().to_owned()]).collect();
        for folder in folders.iter().chain([&root.path().join("target")]) {
            fs::create_dir_all(folder).unwrap();
        }
        let (sender, changes) = mpsc::channel();
        let mut watcher = Watcher::with_mode(RecursiveMode::Recursive, move |_| _ = sender.send(())).unwrap();
        watcher.set_folders(&folders).unwrap();
        assert_eq!(watcher.watched.len(), 1);
        fs::write(root.path().join("fx/39/a.wgsl"), "").unwrap();
        changes.recv_timeout(Duration::from_secs(60)).expect("the save is noticed");

        let followed = watcher.followed.lock().unwrap();
        let unfollowed_file = canonicalize(root.path()).unwrap().join("target/a.json");
        assert!(!is_relevant(&notify::Event::new(EventKind::Any).add_path(unfollowed_file), &followed));
    }
}
