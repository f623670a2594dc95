//! Remembers what the disk has answered, so that a stream of unsaved edits reads and hashes no file twice.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, PoisonError},
};

use super::folder::Listing;
use crate::diagnostic::Outcome;

/// Whoever holds one must drop it as soon as anything on disk may have changed.
#[derive(Default)]
pub struct DiskCache {
    /// By the folder that was listed and the depth of the walk.
    pub(super) listings: Memo<(String, usize), Listing>,
    /// By a file's path and the most bytes that were accepted.
    pub(super) contents: Memo<(String, usize), Outcome<Arc<[u8]>>>,
    pub(super) real_paths: Memo<String, Option<String>>,
    /// By the address of some contents. The entry holds them too, so that no others can get that address.
    pub(super) fingerprints: Memo<usize, (Arc<[u8]>, String)>,
}

pub(super) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> V) -> V {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = entries().get(&key).cloned();
        known.unwrap_or_else(|| {
            let made = make();
            entries().entry(key).or_insert(made).clone()
        })
    }
}
