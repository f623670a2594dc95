//! Remembers the hashes of files from one load to the next. Every load reads all of its files again, and comparing a
//! level with its last contents is many times as fast as hashing it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use crate::effect::cook::fingerprint;

/// For each path, the contents that were last hashed, while something still holds them.
#[derive(Default)]
pub struct FileHashes(Mutex<HashMap<String, HashedFile>>);

#[derive(Clone)]
struct HashedFile {
    bytes: Weak<[u8]>,
    hash: String,
}

/// Compares two contents, at no cost if they are the same memory.
pub fn is_same_content(left: &Arc<[u8]>, right: &Arc<[u8]>) -> bool {
    Arc::ptr_eq(left, right) || left == right
}

impl FileHashes {
    /// Returns the hash of `bytes`, which are the contents of the file at `path`.
    pub fn hash(&self, path: &str, bytes: &Arc<[u8]>) -> String {
        let files = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = files().get(path).cloned();
        let known = known.filter(|known| known.bytes.upgrade().is_some_and(|before| is_same_content(&before, bytes)));
        let hash = known.map_or_else(|| fingerprint([bytes]), |known| known.hash);
        files().insert(path.to_owned(), HashedFile { bytes: Arc::downgrade(bytes), hash: hash.clone() });
        hash
    }

    /// Forgets the files that nothing holds, because even a weak reference keeps their memory.
    pub fn forget_unused(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).retain(|_, file| file.bytes.strong_count() > 0);
    }
}
