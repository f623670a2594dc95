//! Shares the results of slow work for as long as anything still uses them.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use sha2::{Digest, Sha256};

/// `sha256:` and the digest of `parts`, in hexadecimal.
pub fn fingerprint(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let digits = hasher.finalize().into_iter().map(|byte| format!("{byte:02x}"));
    std::iter::once("sha256:".to_owned()).chain(digits).collect()
}

/// Holds nothing alive itself, so a thousand reloads cost the memory of the last one.
pub struct Cache<T, K = String> {
    entries: Mutex<HashMap<K, Weak<T>>>,
}

impl<T, K> Default for Cache<T, K> {
    fn default() -> Self {
        Self { entries: Mutex::default() }
    }
}

impl<T, K: Eq + Hash> Cache<T, K> {
    pub fn get_or_make<E>(&self, key: K, make: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let entries = || self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = entries().get(&key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let made = Arc::new(make()?);
        let mut entries = entries();
        entries.retain(|_, entry| entry.strong_count() > 0);
        // Another thread may have made the same thing meanwhile.
        let entry = entries.entry(key).or_insert_with(|| Arc::downgrade(&made));
        Ok(entry.upgrade().unwrap_or(made))
    }
}
