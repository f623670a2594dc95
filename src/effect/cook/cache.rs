//! Content hashes, and a cache of weak references that shares the results of slow work while anything still uses
//! them.

use std::{
    collections::{HashMap, VecDeque},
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

/// A thread-safe cache of weak references. By default it keeps no value alive, so a thousand reloads cost only the
/// memory of the last one.
pub struct Cache<T, K = String> {
    entries: Mutex<HashMap<K, Weak<T>>>,
    /// The values that [`Cache::get_or_create`] has returned last, oldest first, which are thereby kept alive.
    recent: Mutex<VecDeque<Arc<T>>>,
    max_recent: usize,
}

impl<T, K> Default for Cache<T, K> {
    fn default() -> Self {
        Self::keeping_recent(0)
    }
}

impl<T, K> Cache<T, K> {
    /// Creates a cache that keeps the `count` most recently used values alive. That suits values which are small and
    /// slow to make, such as pipelines: an edit that is undone then finds its old ones.
    pub fn keeping_recent(count: usize) -> Self {
        Self { entries: Mutex::default(), recent: Mutex::default(), max_recent: count }
    }

    fn mark_used(&self, value: Arc<T>) -> Arc<T> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        recent.retain(|other| !Arc::ptr_eq(other, &value));
        recent.push_back(Arc::clone(&value));
        if recent.len() > self.max_recent {
            recent.pop_front();
        }
        value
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
            return Ok(self.mark_used(cached));
        }
        let created = Arc::new(create()?);
        let mut entries = self.entries();
        entries.retain(|_, entry| entry.strong_count() > 0);
        // Another thread may have created a value for the same key in the meantime.
        let entry = entries.entry(key).or_insert_with(|| Arc::downgrade(&created));
        let value = entry.upgrade().unwrap_or(created);
        drop(entries);
        Ok(self.mark_used(value))
    }
}

#[test]
fn only_the_most_recently_used_values_outlive_their_users() {
    let cache = Cache::<u32, u32>::keeping_recent(2);
    for key in [1, 2, 1, 3] {
        cache.get_or_create(key, || Ok::<_, ()>(key)).unwrap();
    }
    assert_eq!([1, 2, 3].map(|key| cache.get(&key).is_some()), [true, false, true]);
}
