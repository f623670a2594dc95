//! The hidden file in which exports note what they wrote into a folder.
//!
//! It maps paths below that folder to fingerprints of their content, so it stays true when the folder is
//! moved or copied. A record that is lost or damaged only makes the next export ask.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Seek, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};

use crate::cook::fingerprint;

/// The search for sources skips hidden files.
pub const EXPORT_RECORD: &str = ".emberscope-exports";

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
    pub fn read(folder: &Path) -> Self {
        let Ok(file) = File::open(folder.join(EXPORT_RECORD)) else { return Self::default() };
        // Some network drives have no locks.
        _ = file.lock_shared();
        Self::parse(&file)
    }

    pub fn lock(folder: &Path) -> io::Result<LockedRecord> {
        let path = folder.join(EXPORT_RECORD);
        // It is written in place, which must not reach another file through a link.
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

    /// Whether the file `name` below `folder` is just as an export left it. Exports make no links.
    pub fn is_unchanged(&self, folder: &Path, name: &str) -> bool {
        let path = folder.join(name);
        self.files.get(name).is_some_and(|written| {
            !path.is_symlink() && path.is_file() && fs::read(&path).is_ok_and(|now| fingerprint([now]) == *written)
        })
    }

    pub fn insert(&mut self, name: String, fingerprint: String) {
        self.files.insert(name, fingerprint);
    }
}

impl LockedRecord {
    /// Forgets the files that are gone from `folder`, and writes the rest.
    pub fn save(mut self, folder: &Path) -> io::Result<()> {
        self.record.files.retain(|name, _| folder.join(name).exists());
        let text = serde_json::to_vec_pretty(&self.record)?;
        self.file.rewind()?;
        self.file.write_all(&text)?;
        self.file.set_len(text.len() as u64)
    }
}
