//! Content hashes, and a cache of weak references that shares the results of slow work while anything still uses
//! them.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use sha2::{Digest, Sha256};

/// Hashes `parts` with SHA-256, and returns `sha256:` followed by the digest in hexadecimal.
pub fn fingerprint(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let digits = hasher.finalize().into_iter().map(|byte| format!("{byte:02x}"));
    std::iter::once("sha256:".to_owned()).chain(digits).collect()
}

/// A thread-safe cache of weak references. The cache keeps no value alive, so a thousand reloads cost only the
/// memory of the last one.
pub struct Cache<T, K = String> {
    entries: Mutex<HashMap<K, Weak<T>>>,
}

impl<T, K> Default for Cache<T, K> {
    fn default() -> Self {
        Self { entries: Mutex::default() }
    }
}

impl<T, K: Eq + Hash> Cache<T, K> {
    fn entries(&self) -> MutexGuard<'_, HashMap<K, Weak<T>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the value that is cached under `key`, if it is still alive.
    pub fn get(&self, key: &K) -> Option<Arc<T>> {
        self.entries().get(key).and_then(Weak::upgrade)
    }

    /// Caches `value` under `key`, in place of any other.
    pub fn replace(&self, key: K, value: &Arc<T>) {
        let mut entries = self.entries();
        entries.retain(|_, entry| entry.strong_count() > 0);
        entries.insert(key, Arc::downgrade(value));
    }

    /// Returns the value that is cached under `key` if it is still alive, and otherwise creates and caches it.
    pub fn get_or_create<E>(&self, key: K, create: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        if let Some(cached) = self.get(&key) {
            return Ok(cached);
        }
        let created = Arc::new(create()?);
        let mut entries = self.entries();
        entries.retain(|_, entry| entry.strong_count() > 0);
        // Another thread may have created a value for the same key in the meantime.
        let entry = entries.entry(key).or_insert_with(|| Arc::downgrade(&created));
        Ok(entry.upgrade().unwrap_or(created))
    }
}
