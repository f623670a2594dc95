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

use crate::{diagnostic::Diagnostic, project::write_file};

/// While a number is dragged, the file is written no more often than this.
const PAUSE: Duration = Duration::from_millis(150);

/// One edited file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unsaved {
    pub path: String,
    pub text: Arc<str>,
    /// The stored text that the edits began from.
    pub base: Option<Arc<str>>,
}

/// The edits of one window.
#[derive(Clone, Serialize, Deserialize)]
pub struct Orphan {
    /// The PATH and the root that were open, and the entry that played.
    pub path: PathBuf,
    pub root: Option<PathBuf>,
    pub entry: Option<String>,
    pub files: Vec<Unsaved>,
    /// The journal that it was read from.
    #[serde(skip)]
    pub journal: Option<PathBuf>,
}

pub struct Journal {
    entries: Option<mpsc::Sender<Orphan>>,
    writer: Option<JoinHandle<()>>,
    failure: Arc<Mutex<Option<Diagnostic>>>,
}

fn lock(journal: &Path) -> Option<File> {
    File::create(journal.with_extension("lock")).ok().filter(|file| file.try_lock().is_ok())
}

fn remove(journal: &Path) {
    [journal, &journal.with_extension("lock")].into_iter().for_each(|file| _ = fs::remove_file(file));
}

impl Orphan {
    /// Deletes the journal that it was read from.
    pub fn discard(&self) {
        if let Some(journal) = &self.journal {
            remove(journal);
        }
    }
}

impl Journal {
    /// Starts a journal in `folder`, and gives the edits that ended windows have left there, the newest last.
    pub fn start(folder: PathBuf) -> (Self, Vec<Orphan>) {
        let mut journals: Vec<_> =
            fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        journals.retain(|path| path.extension().is_some_and(|ending| ending == "json") && lock(path).is_some());
        journals.sort();
        let read = |path: PathBuf| {
            Some(Orphan { journal: Some(path.clone()), ..serde_json::from_slice(&fs::read(path).ok()?).ok()? })
        };
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        let own = folder.join(format!("{started}-{}.json", std::process::id()));
        let ((entries, inbox), failure) = (mpsc::channel(), Arc::<Mutex<_>>::default());
        let report = Arc::clone(&failure);
        let writer = std::thread::spawn(move || write(&own, &inbox, &report));
        (
            Self { entries: Some(entries), writer: Some(writer), failure },
            journals.into_iter().filter_map(read).collect(),
        )
    }

    /// Replaces what is kept. The journal that `entry` was read from goes once this one holds it.
    pub fn keep(&self, entry: Orphan) {
        if let Some(entries) = &self.entries {
            _ = entries.send(entry);
        }
    }

    /// Why the newest edits could not be kept.
    pub fn failure(&self) -> Option<Diagnostic> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn write(own: &Path, inbox: &mpsc::Receiver<Orphan>, failure: &Mutex<Option<Diagnostic>>) {
    let mut held = None;
    while let Ok(first) = inbox.recv() {
        let waiting: Vec<_> = std::iter::once(first).chain(inbox.try_iter()).collect();
        let newest = &waiting[waiting.len() - 1];
        let written = if newest.files.is_empty() {
            held = None;
            remove(own);
            Ok(())
        } else {
            _ = own.parent().map(fs::create_dir_all);
            held = held.or_else(|| lock(own));
            write_file(own, &serde_json::to_vec(newest).unwrap_or_default())
        };
        if written.is_ok() {
            waiting.iter().for_each(Orphan::discard);
        }
        let warning =
            |error: Diagnostic| error.warning().with_hint("save soon: unsaved edits would not outlast a crash");
        *failure.lock().unwrap_or_else(PoisonError::into_inner) = written.err().map(warning);
        std::thread::sleep(PAUSE);
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.entries = None;
        _ = self.writer.take().map(JoinHandle::join);
    }
}
