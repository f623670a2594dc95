//! Transactional file output. All exports, cooked programs, repros and unpacked projects are written through it.
//!
//! An [`Output`] is checked for conflicts before the work begins, stages the new files in a hidden folder, is
//! checked again, and only then moves them into place. Dropping it before the commit leaves the disk unchanged.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use tempfile::TempDir;

use super::{
    CompiledScene,
    disk_paths::canonicalize,
    export_record::{EXPORT_RECORD, ExportRecord},
    held_files::retry_while_held,
    write::{unwritable, writable_target},
};
use crate::effect::{
    cook::fingerprint,
    diagnostic::{Code, Diagnostic, Result},
};

/// The key of the diagnostic detail that lists the protected files which an output would have replaced.
const WOULD_REPLACE: &str = "wouldReplace";
/// The maximum number of conflicting files that an error message lists.
const MAX_LISTED_CONFLICTS: usize = 50;

/// The protected files that the user has agreed to replace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Overwrite {
    #[default]
    Nothing,
    /// Only the listed files, which the user has confirmed in a dialog.
    Only(BTreeSet<PathBuf>),
    Anything,
}

impl Overwrite {
    fn allows(&self, path: &Path) -> bool {
        matches!(self, Self::Anything) || matches!(self, Self::Only(agreed) if agreed.contains(path))
    }

    /// Returns this permission extended to cover `files`.
    pub fn extended_with(&self, files: &[PathBuf]) -> Self {
        match self {
            Self::Nothing => Self::Only(files.iter().cloned().collect()),
            Self::Only(agreed) => Self::Only(agreed.iter().chain(files).cloned().collect()),
            Self::Anything => Self::Anything,
        }
    }
}

/// If `error` says that an [`Output`] refused to replace protected files, returns their paths.
pub fn conflicting_files(error: &Diagnostic) -> Option<Vec<PathBuf>> {
    serde_json::from_value(error.detail(WOULD_REPLACE)?.clone()).ok()
}

/// The rule for when an existing file may be replaced without asking the user.
#[derive(Clone)]
pub enum Replace {
    /// Replace the file unless the effect reads it. This is for a single file that the user has named.
    UnlessSource,
    /// Replace the file only if an export wrote it, it has not changed since, and the effect does not read it.
    IfUnchangedExport,
    /// Replace the file only if it still holds these bytes, from which the new content was derived.
    IfContentEquals(Arc<[u8]>),
}

/// One file that an [`Output`] will write.
struct OutputFile {
    /// The file's path relative to the output's folder.
    name: String,
    replace: Replace,
    /// The hash of the file's new content, once it has been staged from memory.
    content_hash: Mutex<Option<String>>,
}

impl OutputFile {
    fn content_hash(&self) -> Option<String> {
        self.content_hash.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// A set of files under one folder that are written either all together or not at all.
pub struct Output {
    folder: PathBuf,
    files: Vec<OutputFile>,
    /// The canonical paths of the files that the effect reads.
    sources: BTreeSet<PathBuf>,
    overwrite: Overwrite,
    /// The hidden staging folders, keyed by their parent folders. There can be several, because a rename works only
    /// within one drive and a symbolic link may lead to another drive.
    staging: Mutex<BTreeMap<PathBuf, TempDir>>,
}

/// Splits `path` into its folder and its file name.
pub fn folder_and_name(path: &Path) -> Result<(&Path, &str)> {
    let name = path.file_name().and_then(|name| name.to_str());
    let name = name.ok_or_else(|| unwritable(path, &"it does not end in a file name that is valid Unicode"))?;
    Ok((path.parent().unwrap_or(Path::new("")), name))
}

impl Output {
    /// Creates an empty output in `folder` that protects the source files of `compiled` from being replaced.
    pub fn new(folder: &Path, compiled: &CompiledScene, overwrite: &Overwrite) -> Self {
        let source_paths =
            compiled.location.iter().flat_map(|root| compiled.sources.keys().map(|path| root.join(path)));
        let repro = compiled.repro.as_ref().and_then(|repro| repro.path.clone());
        Self {
            folder: folder.to_owned(),
            files: Vec::new(),
            sources: source_paths.chain(repro).filter_map(|path| canonicalize(path).ok()).collect(),
            overwrite: overwrite.clone(),
            staging: Mutex::default(),
        }
    }

    /// Creates and checks an output for one file that the user has named. Finish it with [`Output::write`].
    pub fn single(path: &Path, compiled: &CompiledScene, overwrite: &Overwrite) -> Result<Self> {
        let (folder, name) = folder_and_name(path)?;
        let mut output = Self::new(folder, compiled, overwrite);
        output.add(name, Replace::UnlessSource);
        output.check().map(|()| output)
    }

    /// Stages `bytes` as the first file's content, and commits the output.
    pub fn write(self, bytes: &[u8]) -> Result<()> {
        self.stage(0, bytes)?;
        self.commit()
    }

    /// Declares a file and returns its index. Files are moved into place in the order of declaration.
    pub fn add(&mut self, name: &str, replace: Replace) -> usize {
        self.files.push(OutputFile { name: name.to_owned(), replace, content_hash: Mutex::default() });
        self.files.len() - 1
    }

    /// Declares a file and stages its content.
    pub fn add_bytes(&mut self, name: &str, replace: Replace, bytes: &[u8]) -> Result<()> {
        let index = self.add(name, replace);
        self.stage(index, bytes)
    }

    /// Returns the final path of the file with this index.
    pub fn path(&self, index: usize) -> PathBuf {
        self.folder.join(&self.files[index].name)
    }

    /// Returns the temporary path to which a file's new content must be written. For content that is in memory, use
    /// [`Output::stage`] instead.
    pub fn staged_path(&self, index: usize) -> Result<PathBuf> {
        let path = self.path(index);
        let target = Path::new(".").join(canonicalize(&path).unwrap_or_else(|_| path.clone()));
        let staging_parent = target.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let mut staging = self.staging.lock().unwrap_or_else(PoisonError::into_inner);
        if !staging.contains_key(staging_parent) {
            let staging_folder = tempfile::Builder::new().prefix(".emberscope-export-").tempdir_in(staging_parent);
            staging.insert(staging_parent.to_owned(), staging_folder.map_err(|error| unwritable(&path, &error))?);
        }
        Ok(staging[staging_parent].path().join(index.to_string()))
    }

    /// Writes a file's new content to the staging folder.
    pub fn stage(&self, index: usize, bytes: &[u8]) -> Result<()> {
        let written = fs::File::create(self.staged_path(index)?).and_then(|mut file| file.write_all(bytes));
        written.map_err(|error| unwritable(&self.path(index), &error))?;
        *self.files[index].content_hash.lock().unwrap_or_else(PoisonError::into_inner) = Some(fingerprint([bytes]));
        Ok(())
    }

    fn is_source(&self, path: &Path) -> bool {
        canonicalize(path).is_ok_and(|real| self.sources.contains(&real))
    }

    /// Whether the file on disk already holds its new content, so that it need not be touched.
    fn is_up_to_date(&self, file: &OutputFile) -> bool {
        let path = self.folder.join(&file.name);
        path.is_file()
            && file.content_hash().is_some_and(|new| fs::read(path).is_ok_and(|old| fingerprint([old]) == new))
    }

    /// Fails if the output would replace a protected file, or if one of its files cannot be written.
    pub fn check(&self) -> Result<()> {
        let record = ExportRecord::read(&self.folder);
        let mut conflicts = Vec::new();
        for file in &self.files {
            let path = self.folder.join(&file.name);
            if path.symlink_metadata().is_err() || self.overwrite.allows(&path) {
                continue;
            }
            let is_protected = match &file.replace {
                Replace::IfContentEquals(expected) => fs::read(&path).is_ok_and(|current| current != **expected),
                _ if self.is_source(&path) => true,
                Replace::UnlessSource => false,
                Replace::IfUnchangedExport => {
                    !record.is_unchanged(&self.folder, &file.name) && !self.is_up_to_date(file)
                }
            };
            conflicts.extend(is_protected.then_some(path));
        }
        if !conflicts.is_empty() {
            return Err(self.conflict_error(&conflicts));
        }
        for file in &self.files {
            let path = self.folder.join(&file.name);
            // A missing folder is probably a typing mistake, so it is not created for a single named file.
            if matches!(file.replace, Replace::UnlessSource) && !Path::new(".").join(&self.folder).is_dir() {
                return Err(unwritable(&path, &"its folder is not there"));
            }
            writable_target(&path).map(drop).or_else(|error| self.is_up_to_date(file).then_some(()).ok_or(error))?;
        }
        Ok(())
    }

    /// Builds the error which says that the protected `files` would have been replaced.
    fn conflict_error(&self, files: &[PathBuf]) -> Diagnostic {
        let describe = |path: &PathBuf| {
            format!("`{}`{}", path.display(), if self.is_source(path) { " (a source of the effect)" } else { "" })
        };
        let mut names: Vec<_> = files.iter().take(MAX_LISTED_CONFLICTS).map(describe).collect();
        names.extend(
            (files.len() > MAX_LISTED_CONFLICTS).then(|| format!("and {} more", files.len() - MAX_LISTED_CONFLICTS)),
        );
        Diagnostic::new(
            Code::FileUnwritable,
            format!("nothing was written, because it would replace {}", names.join(", ")),
            "files that Emberscope wrote and that are unchanged since, none of which the effect reads",
            "choose another name or folder, or replace them with `--overwrite`",
        )
        .with(WOULD_REPLACE, files.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>())
    }

    /// Checks the output again and moves every staged file into place. If a move fails, the old files are restored.
    pub fn commit(&self) -> Result<()> {
        self.check()?;
        let is_recorded = |file: &&OutputFile| matches!(file.replace, Replace::IfUnchangedExport);
        let mut moves = Vec::new();
        for (index, file) in self.files.iter().enumerate() {
            let path = self.path(index);
            // A file that the user named is always rewritten, because build tools go by its modification time.
            if matches!(file.replace, Replace::UnlessSource) || !self.is_up_to_date(file) {
                let replacement = Replacement { staged: self.staged_path(index)?, target: writable_target(&path)? };
                retry_while_held(|| replacement.prepare()).map_err(|error| unwritable(&path, &error))?;
                moves.push((path, replacement));
            }
        }
        for (path, replacement) in &moves {
            let created = replacement.target.parent().map_or(Ok(()), fs::create_dir_all);
            created.map_err(|error| unwritable(path, &error))?;
        }
        let record_error = |error: io::Error| unwritable(&self.folder.join(EXPORT_RECORD), &error);
        let locked = self.files.iter().find(is_recorded).map(|_| retry_while_held(|| ExportRecord::lock(&self.folder)));
        let locked = locked.transpose().map_err(record_error)?;
        for (moved_count, (path, replacement)) in moves.iter().enumerate() {
            if let Err(error) = retry_while_held(|| fs::rename(&replacement.staged, &replacement.target)) {
                moves[..moved_count].iter().for_each(|(_, earlier)| earlier.undo());
                return Err(unwritable(path, &error));
            }
        }
        let Some(mut locked) = locked else { return Ok(()) };
        for file in self.files.iter().filter(is_recorded) {
            locked.record.insert(file.name.clone(), file.content_hash().unwrap_or_default());
        }
        locked.save(&self.folder).map_err(|error| {
            moves.iter().for_each(|(_, replacement)| replacement.undo());
            record_error(error)
        })
    }

    /// Deletes the files of earlier exports whose names `is_stale` accepts, provided that they are unchanged and
    /// the effect does not read them. Returns the number of deleted files.
    pub fn delete_stale_files(&self, is_stale: impl Fn(&str) -> bool) -> usize {
        let record = ExportRecord::read(&self.folder);
        let stale_names = record.names().filter(|name| is_stale(name) && record.is_unchanged(&self.folder, name));
        let paths = stale_names.map(|name| self.folder.join(name));
        paths
            .filter(|path| !self.is_source(path) && writable_target(path).is_ok() && fs::remove_file(path).is_ok())
            .count()
    }
}

/// A pending move of a staged file to its target path, in which symbolic links are already resolved.
struct Replacement {
    staged: PathBuf,
    target: PathBuf,
}

impl Replacement {
    fn backup(&self) -> PathBuf {
        self.staged.with_extension("old")
    }

    /// Flushes the staged file to disk, gives it the old file's permissions, and backs up the old file.
    fn prepare(&self) -> io::Result<()> {
        fs::File::options().write(true).open(&self.staged)?.sync_all()?;
        if let Ok(old) = self.target.metadata() {
            fs::set_permissions(&self.staged, old.permissions())?;
            // Memory cards and some network drives have no hard links. On Windows, a link to a file that another
            // program holds could not be removed again.
            if cfg!(windows) || fs::hard_link(&self.target, self.backup()).is_err() {
                fs::copy(&self.target, self.backup())?;
            }
        }
        Ok(())
    }

    /// Restores the old file from its backup, or removes the new file if there was no old one.
    fn undo(&self) {
        _ = retry_while_held(|| match self.backup().exists() {
            true => fs::rename(self.backup(), &self.target),
            false => fs::remove_file(&self.target),
        });
    }
}
