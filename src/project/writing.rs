//! Writes files so that a failure loses nothing.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;

use super::Files;
use crate::diagnostic::{Code, Diagnostic, Outcome};

/// Writes new files under `folder`. If any of them is there already or cannot be written, it leaves none.
pub fn create_files(folder: &Path, files: &Files) -> Outcome<()> {
    if let Some(taken) = files.keys().map(|path| folder.join(path)).find(|path| path.symlink_metadata().is_ok()) {
        let message = format!("`{}` is there already, so nothing was written", taken.display());
        return Err(Diagnostic::new(
            Code::FileUnwritable,
            message,
            "a folder without these files",
            "choose another folder",
        ));
    }
    let mut made = Vec::new();
    let written = files.iter().try_for_each(|(path, bytes)| {
        let path = folder.join(path);
        let mut write = || {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut file = fs::File::create_new(&path)?;
            made.push(path.clone());
            file.write_all(bytes)
        };
        write().map_err(|error| unwritable(&path, &error))
    });
    if written.is_err() {
        // They would stand in the way of the next try.
        made.iter().for_each(|path| _ = fs::remove_file(path));
    }
    written
}

/// Replaces a file all at once, so that a failure leaves the old one whole.
pub fn write_file(path: &Path, bytes: &[u8]) -> Outcome<()> {
    let mut file = begin_file(path)?;
    file.write_all(bytes).and_then(|()| file.commit()).map_err(|error| unwritable(path, &error))
}

/// A file that takes the place of the one at `path` when it is committed. That one's permissions
/// are kept, and a link to it stays a link.
pub fn begin_file(path: &Path) -> Outcome<AtomicWriteFile> {
    AtomicWriteFile::open(writable_target(path)?).map_err(|error| unwritable(path, &error))
}

/// The file that writing to `path` replaces, which for a link is its target. It must be an ordinary, writable one.
pub(super) fn writable_target(path: &Path) -> Outcome<PathBuf> {
    let target = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    match target.metadata() {
        Ok(old) if !old.is_file() => Err(unwritable(path, &"it is not a file").with_hint("choose another name")),
        Ok(old) if old.permissions().readonly() => {
            Err(unwritable(path, &"it is read-only").with_hint("check it out, or make it writable"))
        }
        _ => Ok(target),
    }
}

pub fn unwritable(path: &Path, error: &dyn std::fmt::Display) -> Diagnostic {
    let message = format!("`{}` cannot be written: {error}", path.display());
    let hint = "check that its folder exists, can be written to and has room";
    Diagnostic::new(Code::FileUnwritable, message, "a place that can be written", hint)
}
