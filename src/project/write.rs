//! Helpers for writing files safely: a failed write neither damages an existing file nor leaves partial results.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;

use super::Files;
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
    let mut file = begin_atomic_write(path)?;
    file.write_all(bytes).and_then(|()| file.commit()).map_err(|error| unwritable(path, &error))
}

/// Opens a file that atomically replaces the one at `path` when it is committed. The old file's permissions are
/// kept, and a symbolic link to it stays a link.
pub fn begin_atomic_write(path: &Path) -> Result<AtomicWriteFile> {
    AtomicWriteFile::open(writable_target(path)?).map_err(|error| unwritable(path, &error))
}

/// Returns the file that writing to `path` would replace, which for a symbolic link is its target. Fails if that
/// file exists but is not a regular, writable file.
pub(super) fn writable_target(path: &Path) -> Result<PathBuf> {
    let target = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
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
    let hint = "check that its folder exists, can be written to and has room";
    Diagnostic::new(Code::FileUnwritable, message, "a place that can be written", hint)
}
