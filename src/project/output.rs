//! The one way in which exports, cooked programs, repros and unpacked projects reach the disk.
//!
//! An [`Output`] is checked before the work begins, gathers the new files in a hidden folder, is checked
//! again, and only then moves them into place. Dropping it before that leaves everything as it was.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use tempfile::TempDir;

use super::{
    Show,
    export_record::{EXPORT_RECORD, ExportRecord},
    writing::{unwritable, writable_target},
};
use crate::{
    cook::fingerprint,
    diagnostic::{Code, Diagnostic, Outcome},
};

/// The `detail` of a refusal that lists the files which stand in the way.
const WOULD_REPLACE: &str = "wouldReplace";
/// A refusal's message names at most this many of them.
const MOST_NAMED: usize = 50;

/// The protected files that the user has agreed to replace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Overwrite {
    #[default]
    Nothing,
    /// Those that the window has asked about.
    Only(BTreeSet<PathBuf>),
    Anything,
}

impl Overwrite {
    fn allows(&self, path: &Path) -> bool {
        matches!(self, Self::Anything) || matches!(self, Self::Only(agreed) if agreed.contains(path))
    }

    /// This, and also `files`.
    pub fn and(&self, files: &[PathBuf]) -> Self {
        match self {
            Self::Nothing => Self::Only(files.iter().cloned().collect()),
            Self::Only(agreed) => Self::Only(agreed.iter().chain(files).cloned().collect()),
            Self::Anything => Self::Anything,
        }
    }
}

/// If `error` is the refusal of an [`Output`], the files that it would have replaced.
pub fn files_in_the_way(error: &Diagnostic) -> Option<Vec<PathBuf>> {
    serde_json::from_value(error.detail(WOULD_REPLACE)?.clone()).ok()
}

/// When a file that is already there may be replaced without asking.
#[derive(Clone)]
pub enum Replace {
    /// The user has named this one file, so it is replaced unless the effect reads it.
    UnlessSource,
    /// Only if an export wrote it and it is unchanged since, and the effect does not read it.
    IfOurs,
    /// The new content is an edit of these bytes, so only if the file still holds them.
    IfStill(Arc<[u8]>),
}

struct Entry {
    /// Its path below the output's folder.
    name: String,
    replace: Replace,
    /// The fingerprint of its new content, once that is known.
    content: Mutex<Option<String>>,
}

impl Entry {
    fn content(&self) -> Option<String> {
        self.content.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// Files below one folder that are written all together or not at all.
pub struct Output {
    folder: PathBuf,
    entries: Vec<Entry>,
    /// The canonical paths of the files that the effect reads.
    sources: BTreeSet<PathBuf>,
    overwrite: Overwrite,
    /// Hidden folders for the new files, by the folder that holds each. A file can be moved into place
    /// only within one drive, and a link may lead to another.
    staging: Mutex<BTreeMap<PathBuf, TempDir>>,
}

/// The folder of the file at `path`, and its name there.
pub fn folder_and_name(path: &Path) -> Outcome<(&Path, &str)> {
    let name = path.file_name().and_then(|name| name.to_str());
    let name = name.ok_or_else(|| unwritable(path, &"it does not end in a file name that is valid Unicode"))?;
    Ok((path.parent().unwrap_or(Path::new("")), name))
}

impl Output {
    /// An output of `show`, whose sources it protects.
    pub fn new(folder: &Path, show: &Show, overwrite: &Overwrite) -> Self {
        let read = show.location.iter().flat_map(|root| show.sources.keys().map(|path| root.join(path)));
        let repro = show.repro.as_ref().and_then(|repro| repro.path.clone());
        Self {
            folder: folder.to_owned(),
            entries: Vec::new(),
            sources: read.chain(repro).filter_map(|path| dunce::canonicalize(path).ok()).collect(),
            overwrite: overwrite.clone(),
            staging: Mutex::default(),
        }
    }

    /// The one file that the user has named, already checked. [`Output::write`] finishes it.
    pub fn single(path: &Path, show: &Show, overwrite: &Overwrite) -> Outcome<Self> {
        let (folder, name) = folder_and_name(path)?;
        let mut output = Self::new(folder, show, overwrite);
        output.add(name, Replace::UnlessSource);
        output.check().map(|()| output)
    }

    /// Stages the first file, and commits.
    pub fn write(self, bytes: &[u8]) -> Outcome<()> {
        self.stage(0, bytes)?;
        self.commit()
    }

    /// Announces a file, and gives its index. Files are moved into place in this order.
    pub fn add(&mut self, name: &str, replace: Replace) -> usize {
        self.entries.push(Entry { name: name.to_owned(), replace, content: Mutex::default() });
        self.entries.len() - 1
    }

    /// Announces and stages a file whose content is known.
    pub fn add_bytes(&mut self, name: &str, replace: Replace, bytes: &[u8]) -> Outcome<()> {
        let index = self.add(name, replace);
        self.stage(index, bytes)
    }

    pub fn path(&self, index: usize) -> PathBuf {
        self.folder.join(&self.entries[index].name)
    }

    /// Where the new content of a file is to be written. [`Output::stage`] does that for bytes in memory.
    pub fn staged_path(&self, index: usize) -> Outcome<PathBuf> {
        let path = self.path(index);
        let target = Path::new(".").join(dunce::canonicalize(&path).unwrap_or_else(|_| path.clone()));
        let home = target.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let mut staging = self.staging.lock().unwrap_or_else(PoisonError::into_inner);
        if !staging.contains_key(home) {
            let hidden = tempfile::Builder::new().prefix(".emberscope-export-").tempdir_in(home);
            staging.insert(home.to_owned(), hidden.map_err(|error| unwritable(&path, &error))?);
        }
        Ok(staging[home].path().join(index.to_string()))
    }

    pub fn stage(&self, index: usize, bytes: &[u8]) -> Outcome<()> {
        let written = fs::File::create(self.staged_path(index)?).and_then(|mut file| file.write_all(bytes));
        written.map_err(|error| unwritable(&self.path(index), &error))?;
        *self.entries[index].content.lock().unwrap_or_else(PoisonError::into_inner) = Some(fingerprint([bytes]));
        Ok(())
    }

    fn is_source(&self, path: &Path) -> bool {
        dunce::canonicalize(path).is_ok_and(|real| self.sources.contains(&real))
    }

    /// Whether the file on disk already holds its new content, so that it need not be touched.
    fn is_up_to_date(&self, entry: &Entry) -> bool {
        let path = self.folder.join(&entry.name);
        path.is_file() && entry.content().is_some_and(|new| fs::read(path).is_ok_and(|old| fingerprint([old]) == new))
    }

    /// Refuses if a file would be replaced that must not be, or cannot be.
    pub fn check(&self) -> Outcome<()> {
        let record = ExportRecord::read(&self.folder);
        let mut in_the_way = Vec::new();
        for entry in &self.entries {
            let path = self.folder.join(&entry.name);
            if path.symlink_metadata().is_err() || self.overwrite.allows(&path) {
                continue;
            }
            let is_protected = match &entry.replace {
                Replace::IfStill(read) => fs::read(&path).is_ok_and(|now| now != **read),
                _ if self.is_source(&path) => true,
                Replace::UnlessSource => false,
                Replace::IfOurs => !record.is_unchanged(&self.folder, &entry.name) && !self.is_up_to_date(entry),
            };
            in_the_way.extend(is_protected.then_some(path));
        }
        if !in_the_way.is_empty() {
            return Err(self.refusal(&in_the_way));
        }
        for entry in &self.entries {
            let path = self.folder.join(&entry.name);
            // A mistyped folder is not made for the sake of one file.
            if matches!(entry.replace, Replace::UnlessSource) && !Path::new(".").join(&self.folder).is_dir() {
                return Err(unwritable(&path, &"its folder is not there"));
            }
            writable_target(&path).map(drop).or_else(|error| self.is_up_to_date(entry).then_some(()).ok_or(error))?;
        }
        Ok(())
    }

    fn refusal(&self, files: &[PathBuf]) -> Diagnostic {
        let described = |path: &PathBuf| {
            format!("`{}`{}", path.display(), if self.is_source(path) { " (a source of the effect)" } else { "" })
        };
        let mut names: Vec<_> = files.iter().take(MOST_NAMED).map(described).collect();
        names.extend((files.len() > MOST_NAMED).then(|| format!("and {} more", files.len() - MOST_NAMED)));
        Diagnostic::new(
            Code::FileUnwritable,
            format!("nothing was written, because it would replace {}", names.join(", ")),
            "files that Emberscope wrote and that are unchanged since, none of which the effect reads",
            "choose another name or folder, or replace them with `--overwrite`",
        )
        .with(WOULD_REPLACE, files.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>())
    }

    /// Checks again, and moves every staged file into place. If one cannot be moved, the old files come back.
    pub fn commit(&self) -> Outcome<()> {
        self.check()?;
        let is_recorded = |entry: &&Entry| matches!(entry.replace, Replace::IfOurs);
        let mut moves = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            let path = self.path(index);
            // A named file always gets a new date, by which build tools tell that it was made.
            if matches!(entry.replace, Replace::UnlessSource) || !self.is_up_to_date(entry) {
                let replacement = Replacement { staged: self.staged_path(index)?, target: writable_target(&path)? };
                replacement.prepare().map_err(|error| unwritable(&path, &error))?;
                moves.push((path, replacement));
            }
        }
        for (path, replacement) in &moves {
            let made = replacement.target.parent().map_or(Ok(()), fs::create_dir_all);
            made.map_err(|error| unwritable(path, &error))?;
        }
        let unrecorded = |error: io::Error| unwritable(&self.folder.join(EXPORT_RECORD), &error);
        let locked = self.entries.iter().find(is_recorded).map(|_| ExportRecord::lock(&self.folder));
        let locked = locked.transpose().map_err(unrecorded)?;
        for (done, (path, replacement)) in moves.iter().enumerate() {
            if let Err(error) = fs::rename(&replacement.staged, &replacement.target) {
                moves[..done].iter().for_each(|(_, earlier)| earlier.undo());
                return Err(unwritable(path, &error));
            }
        }
        let Some(mut locked) = locked else { return Ok(()) };
        for entry in self.entries.iter().filter(is_recorded) {
            locked.record.insert(entry.name.clone(), entry.content().unwrap_or_default());
        }
        locked.save(&self.folder).map_err(|error| {
            moves.iter().for_each(|(_, replacement)| replacement.undo());
            unrecorded(error)
        })
    }

    /// Deletes the files of earlier exports that `is_left_over` picks by name, if they are unchanged and
    /// the effect does not read them. Gives how many it has deleted.
    pub fn delete_left_over(&self, is_left_over: impl Fn(&str) -> bool) -> usize {
        let record = ExportRecord::read(&self.folder);
        let ours = record.names().filter(|name| is_left_over(name) && record.is_unchanged(&self.folder, name));
        let paths = ours.map(|name| self.folder.join(name));
        paths
            .filter(|path| !self.is_source(path) && writable_target(path).is_ok() && fs::remove_file(path).is_ok())
            .count()
    }
}

/// A staged file, and the real path that it is to have.
struct Replacement {
    staged: PathBuf,
    target: PathBuf,
}

impl Replacement {
    fn backup(&self) -> PathBuf {
        self.staged.with_extension("old")
    }

    /// Brings the new file safely on to the disk with the old one's permissions, and keeps the old one at hand.
    fn prepare(&self) -> io::Result<()> {
        fs::File::options().write(true).open(&self.staged)?.sync_all()?;
        if let Ok(old) = self.target.metadata() {
            fs::set_permissions(&self.staged, old.permissions())?;
            // Memory cards and some network drives have no hard links.
            fs::hard_link(&self.target, self.backup()).or_else(|_| fs::copy(&self.target, self.backup()).map(drop))?;
        }
        Ok(())
    }

    fn undo(&self) {
        _ = if self.backup().exists() {
            fs::rename(self.backup(), &self.target)
        } else {
            fs::remove_file(&self.target)
        };
    }
}
