//! Tells when a project's files may have changed.
//!
//! It watches folders, not files, so a save by rename or a deletion and re-creation is seen too.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use notify::{
    EventKind, RecursiveMode, Watcher as _,
    event::{AccessKind, AccessMode},
};

use super::paths::{FIELDS, IMAGES, MESHES, has_suffix};
use crate::diagnostic::{Code, Diagnostic, Outcome};

/// Operating systems ration watches, and a root may be a whole home folder.
const MOST_FOLDERS: usize = 4096;
const SUFFIXES: [&[&str]; 4] = [&[".json", ".pack.ts", ".wgsl", ".vfxprogram", ".bin"], &IMAGES, &MESHES, &FIELDS];

pub struct Watcher {
    inner: notify::RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
}

fn failed(error: &notify::Error) -> Diagnostic {
    let message = format!("changes to files will not be noticed: {error}");
    let hint = "close other programs that watch files, or reload by hand with F5";
    Diagnostic::new(Code::WatchFailed, message, "a folder that can be watched", hint).warning()
}

fn matters(event: &notify::Event) -> bool {
    // Our own reading is an event too.
    let is_read = matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write));
    let could_be_ours = |path: &PathBuf| {
        SUFFIXES.iter().copied().flatten().any(|suffix| has_suffix(&path.to_string_lossy(), suffix)) || !path.is_file()
    };
    event.need_rescan() || !is_read && event.paths.iter().any(could_be_ours)
}

impl Watcher {
    /// `changed` is called on another thread, possibly several times for one save.
    pub fn new(changed: impl Fn() + Send + 'static) -> Outcome<Self> {
        let inner = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.as_ref().map_or(true, matters) {
                changed();
            }
        });
        Ok(Self { inner: inner.map_err(|error| failed(&error))?, watched: BTreeSet::new() })
    }

    /// Watches exactly `folders`; for one that is gone, the nearest that is left above it.
    /// Returns whether any is new, in which case a change there may have been missed.
    pub fn follow(&mut self, folders: &BTreeSet<PathBuf>) -> Outcome<bool> {
        let mut wanted: Vec<&Path> =
            folders.iter().filter_map(|folder| folder.ancestors().find(|path| path.is_dir())).collect();
        wanted.sort_by_key(|folder| folder.components().count());
        // One folder under two names would have one watch, which the first to go would end.
        let wanted: BTreeSet<_> =
            wanted.into_iter().take(MOST_FOLDERS).filter_map(|folder| folder.canonicalize().ok()).collect();
        for gone in self.watched.difference(&wanted) {
            // This fails only where the folder took its watch with it.
            _ = self.inner.unwatch(gone);
        }
        let grew = !wanted.is_subset(&self.watched);
        self.watched = wanted;
        // A folder that was removed and made again has lost its watch, so all are renewed.
        for folder in &self.watched {
            match self.inner.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if folder.is_dir() => return Err(failed(&error)),
                _ => {}
            }
        }
        Ok(grew)
    }
}
