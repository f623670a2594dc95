//! Keeps a copy of the unsaved edits on disk, so that they outlast a crash.
//!
//! Each running window has a file of its own, and holds a lock beside it. A file whose lock is free
//! belongs to a window that has ended without saving or discarding.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread::JoinHandle,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use crate::{
    effect::diagnostic::Diagnostic,
    project::{
        Project,
        paths::{is_outside, split_asset},
        write_file,
    },
};

/// While a number is dragged, the file is written no more often than this.
const MIN_WRITE_INTERVAL: Duration = Duration::from_millis(150);

/// The unsaved text of one file.
#[derive(Clone, Serialize, Deserialize)]
pub struct UnsavedFile {
    pub path: String,
    pub text: Arc<str>,
    /// The stored text that the edits began from.
    pub base: Option<Arc<str>>,
}

/// The contents of a journal file: one window's unsaved edits and the project that they belong to.
#[derive(Clone, Serialize, Deserialize)]
pub struct RecoveryFile {
    /// The path that was opened. With `root` and `entry`, it reopens what was playing.
    pub path: PathBuf,
    pub root: Option<PathBuf>,
    pub entry: Option<String>,
    /// The project's folder, which the paths in `files` are relative to. A preset has none.
    #[serde(default)]
    pub folder: Option<PathBuf>,
    pub files: Vec<UnsavedFile>,
    /// The journal file that this was read from.
    #[serde(skip)]
    pub journal: Option<PathBuf>,
}

pub struct Journal {
    entries: Option<mpsc::Sender<RecoveryFile>>,
    writer: Option<JoinHandle<()>>,
    failure: Arc<Mutex<Option<Diagnostic>>>,
}

fn lock(journal: &Path) -> Option<File> {
    File::create(journal.with_extension("lock")).ok().filter(|file| file.try_lock().is_ok())
}

fn remove(journal: &Path) {
    [journal, &journal.with_extension("lock")].into_iter().for_each(|file| _ = fs::remove_file(file));
}

impl RecoveryFile {
    /// Returns the missing folder or file that keeps the edits from being restored where they were made, if any.
    pub fn missing_path(&self) -> Option<PathBuf> {
        let opened = self.path.to_str().map_or(&*self.path, |path| Path::new(split_asset(path).0));
        let reopened = Project::open(&self.path, self.folder.as_deref().or(self.root.as_deref()));
        let now = match reopened.as_ref().map(Project::folder) {
            Ok(folder) if !folder.is_on_disk() => return None,
            reopened => reopened.ok().and_then(|folder| folder.location()),
        };
        if let Some(folder) = self.folder.as_ref().filter(|folder| !folder.is_dir()) {
            return Some(folder.clone());
        }
        // A path that no longer exists would be opened as a file, with its parent mistaken for the project.
        let is_same_project = |now: &PathBuf| self.folder.as_ref().map_or(opened.exists(), |folder| folder == now);
        match now.filter(is_same_project) {
            Some(folder) => self.missing_outside(&folder),
            None => Some(opened.to_owned()),
        }
    }

    /// Returns an edited file outside `folder` that does not exist on disk. Restoring must never create a file there.
    fn missing_outside(&self, folder: &Path) -> Option<PathBuf> {
        let mut outside = self.files.iter().filter(|file| is_outside(&file.path));
        outside
            .find(|file| file.base.is_none() || !folder.join(&file.path).is_file())
            .map(|file| folder.join(&file.path))
    }

    /// Returns true if `folder` may be the same project after a move, because it has every file that was edited.
    pub fn fits(&self, folder: &Path) -> bool {
        let mut stored = self.files.iter().filter(|file| file.base.is_some());
        stored.all(|file| folder.join(&file.path).is_file()) && self.missing_outside(folder).is_none()
    }

    /// Deletes the journal file that this was read from.
    pub fn discard(&self) {
        if let Some(journal) = &self.journal {
            remove(journal);
        }
    }
}

impl Journal {
    /// Starts a journal in `folder`. Also returns the edits that crashed windows have left there, newest last.
    pub fn start(folder: PathBuf) -> (Self, Vec<RecoveryFile>) {
        let mut journals: Vec<_> =
            fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        journals.retain(|path| path.extension().is_some_and(|ending| ending == "json") && lock(path).is_some());
        journals.sort();
        let read = |path: PathBuf| {
            Some(RecoveryFile { journal: Some(path.clone()), ..serde_json::from_slice(&fs::read(path).ok()?).ok()? })
        };
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        let path = folder.join(format!("{started}-{}.json", std::process::id()));
        let ((entries, inbox), failure) = (mpsc::channel(), Arc::<Mutex<_>>::default());
        let report = Arc::clone(&failure);
        let writer = std::thread::spawn(move || write(&path, &inbox, &report));
        (
            Self { entries: Some(entries), writer: Some(writer), failure },
            journals.into_iter().filter_map(read).collect(),
        )
    }

    /// Replaces the journal's contents. If `entry` came from an older journal, that is deleted once this one is
    /// written.
    pub fn store(&self, entry: RecoveryFile) {
        if let Some(entries) = &self.entries {
            _ = entries.send(entry);
        }
    }

    /// Returns the error from the last attempt to write the journal, if that failed.
    pub fn failure(&self) -> Option<Diagnostic> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn write(path: &Path, inbox: &mpsc::Receiver<RecoveryFile>, failure: &Mutex<Option<Diagnostic>>) {
    let mut held = None;
    while let Ok(first) = inbox.recv() {
        let waiting: Vec<_> = std::iter::once(first).chain(inbox.try_iter()).collect();
        let newest = &waiting[waiting.len() - 1];
        let written = if newest.files.is_empty() {
            held = None;
            remove(path);
            Ok(())
        } else {
            _ = path.parent().map(fs::create_dir_all);
            held = held.or_else(|| lock(path));
            write_file(path, &serde_json::to_vec(newest).unwrap_or_default())
        };
        if written.is_ok() {
            waiting.iter().for_each(RecoveryFile::discard);
        }
        let warning =
            |error: Diagnostic| error.warning().with_hint("save soon: unsaved edits would not outlast a crash");
        *failure.lock().unwrap_or_else(PoisonError::into_inner) = written.err().map(warning);
        std::thread::sleep(MIN_WRITE_INTERVAL);
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.entries = None;
        _ = self.writer.take().map(JoinHandle::join);
    }
}
