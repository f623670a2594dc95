//! Caches directory listings, file contents and hashes, so that a stream of unsaved edits does not read or hash any
//! file twice.

use std::{
    collections::HashMap,
    hash::Hash,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use crate::effect::diagnostic::Result;

/// The result of a directory walk.
#[derive(Clone, Default)]
pub(super) struct Listing {
    /// The files that were found, as paths relative to the project root.
    pub files: Vec<String>,
    /// The folders that were visited.
    pub folders: Vec<PathBuf>,
}

/// Cached results of file system calls. Nothing invalidates them, so the owner must drop the cache as soon as
/// anything on disk may have changed.
#[derive(Default)]
pub struct DiskCache {
    /// Directory listings, keyed by the start folder and the depth of the walk.
    pub(super) listings: Memo<(String, usize), Listing>,
    /// File contents, keyed by the path and the size limit of the read.
    pub(super) contents: Memo<(String, usize), Result<Arc<[u8]>>>,
    /// The results of resolving symbolic links, keyed by path.
    pub(super) real_paths: Memo<String, Option<String>>,
    /// Content hashes, keyed by the address of the contents. Each entry keeps its contents alive, so that the
    /// address cannot be reused.
    pub(super) fingerprints: Memo<usize, (Arc<[u8]>, String)>,
}

/// A thread-safe memoization table. The lock is not held while a value is computed.
pub(super) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get_or_insert_with(&self, key: K, make: impl FnOnce() -> V) -> V {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = entries().get(&key).cloned();
        cached.unwrap_or_else(|| {
            let value = make();
            entries().entry(key).or_insert(value).clone()
        })
    }
}
