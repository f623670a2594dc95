//! The hidden file in which exports record what they wrote into a folder, so that a later export can replace those
//! files without asking.
//!
//! The record maps relative paths to content hashes, so it stays valid when the folder is moved or copied. If the
//! record is lost or damaged, the next export merely asks before it replaces anything.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Seek, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};

use crate::effect::cook::fingerprint;

/// The record's file name. It is hidden, so the search for source files skips it.
pub const EXPORT_RECORD: &str = ".emberscope-exports";

/// The content hash of each exported file, keyed by its path relative to the folder.
#[derive(Default, Serialize, Deserialize)]
pub struct ExportRecord {
    files: BTreeMap<String, String>,
}

/// A record that no other export can change until this is saved or dropped.
pub struct LockedRecord {
    pub record: ExportRecord,
    file: File,
}

impl ExportRecord {
    /// Reads the record of `folder`. A missing or damaged record is treated as empty.
    pub fn read(folder: &Path) -> Self {
        let Ok(file) = File::open(folder.join(EXPORT_RECORD)) else { return Self::default() };
        // A failure to lock is ignored, because some network drives do not support locks.
        _ = file.lock_shared();
        Self::parse(&file)
    }

    /// Opens or creates the record of `folder`, and locks it for writing.
    pub fn lock(folder: &Path) -> io::Result<LockedRecord> {
        let path = folder.join(EXPORT_RECORD);
        // The record is written in place, so a symbolic link is removed to avoid overwriting its target.
        if path.is_symlink() {
            fs::remove_file(&path)?;
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        _ = file.lock();
        Ok(LockedRecord { record: Self::parse(&file), file })
    }

    fn parse(file: &File) -> Self {
        serde_json::from_reader(io::BufReader::new(file)).unwrap_or_default()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Whether the file `name` under `folder` is exactly as an export left it. A symbolic link never is, because
    /// exports do not create links.
    pub fn is_unchanged(&self, folder: &Path, name: &str) -> bool {
        let path = folder.join(name);
        self.files.get(name).is_some_and(|recorded_hash| {
            !path.is_symlink()
                && path.is_file()
                && fs::read(&path).is_ok_and(|current| fingerprint([current]) == *recorded_hash)
        })
    }

    pub fn insert(&mut self, name: String, fingerprint: String) {
        self.files.insert(name, fingerprint);
    }
}

impl LockedRecord {
    /// Drops the entries of files that no longer exist in `folder`, and writes the record.
    pub fn save(mut self, folder: &Path) -> io::Result<()> {
        self.record.files.retain(|name, _| folder.join(name).exists());
        let text = serde_json::to_vec_pretty(&self.record)?;
        self.file.rewind()?;
        self.file.write_all(&text)?;
        self.file.set_len(text.len() as u64)
    }
}
