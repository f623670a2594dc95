//! Helpers for writing files safely: a failed write neither damages an existing file nor leaves partial results.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::TempPath;

use super::{Files, disk_paths::canonicalize, held_files::retry_while_held};
use crate::effect::diagnostic::{Code, Diagnostic, Result};

/// Creates new files under `folder`. If any of them already exists or cannot be written, none is left behind.
pub fn create_files(folder: &Path, files: &Files) -> Result<()> {
    if let Some(existing) = files.keys().map(|path| folder.join(path)).find(|path| path.symlink_metadata().is_ok()) {
        let message = format!("`{}` is there already, so nothing was written", existing.display());
        return Err(Diagnostic::new(
            Code::FileUnwritable,
            message,
            "a folder without these files",
            "choose another folder",
        ));
    }
    let mut created = Vec::new();
    let result = files.iter().try_for_each(|(path, bytes)| {
        let path = folder.join(path);
        let mut write = || {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut file = fs::File::create_new(&path)?;
            created.push(path.clone());
            file.write_all(bytes)
        };
        write().map_err(|error| unwritable(&path, &error))
    });
    if result.is_err() {
        // Remove the files created so far, because they would make the next attempt fail.
        created.iter().for_each(|path| _ = fs::remove_file(path));
    }
    result
}

/// Replaces a file atomically, so that a failure leaves the old file intact.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    StagedFile::new(path, bytes)?.commit()
}

/// A file's new content in a hidden file beside it, which is removed unless it is committed.
pub struct StagedFile {
    /// The path as the user knows it.
    path: PathBuf,
    /// The file to replace. A symbolic link to it stays a link.
    target: PathBuf,
    staged: TempPath,
}

impl StagedFile {
    /// Writes `bytes` to the disk, with the permissions of the file at `path` if there is one.
    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        let target = Path::new(".").join(writable_target(path)?);
        let stage = || {
            let folder = target.parent().unwrap_or(&target);
            // The crate's own way of creating a file would let only its owner read it.
            let staged =
                tempfile::Builder::new().prefix(".emberscope-").make_in(folder, |path| fs::File::create_new(path))?;
            let mut file = staged.as_file();
            if let Ok(old) = target.metadata() {
                // Only the administrator may give a file away, and some network drives have no permissions at all.
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
                }
                _ = file.set_permissions(old.permissions());
            }
            file.write_all(bytes)?;
            file.sync_all()?;
            io::Result::Ok(staged.into_temp_path())
        };
        let staged = stage().map_err(|error| unwritable(path, &error))?;
        Ok(Self { path: path.to_owned(), target, staged })
    }

    /// Replaces the file atomically.
    pub fn commit(self) -> Result<()> {
        retry_while_held(|| fs::rename(&self.staged, &self.target)).map_err(|error| unwritable(&self.path, &error))?;
        // The new name survives a power cut only once its folder is on the disk. Not every system can ask for that.
        _ = self.target.parent().map(|folder| fs::File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    }
}

/// Returns the file that writing to `path` would replace, which for a symbolic link is its target. Fails if that
/// file exists but is not a regular, writable file.
pub(super) fn writable_target(path: &Path) -> Result<PathBuf> {
    let target = canonicalize(path).unwrap_or_else(|_| path.to_owned());
    match target.metadata() {
        Ok(old) if !old.is_file() => Err(unwritable(path, &"it is not a file").with_hint("choose another name")),
        Ok(old) if old.permissions().readonly() => {
            Err(unwritable(path, &"it is read-only").with_hint("check it out, or make it writable"))
        }
        _ => Ok(target),
    }
}

/// Builds the error for a file that cannot be written.
pub fn unwritable(path: &Path, error: &dyn std::fmt::Display) -> Diagnostic {
    let message = format!("`{}` cannot be written: {error}", path.display());
    let hint = "check that its folder exists, can be written to and has room, and that no other program holds the file";
    Diagnostic::new(Code::FileUnwritable, message, "a place that can be written", hint)
}
