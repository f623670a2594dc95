//! Shares the results of slow work for as long as anything still uses them.

use std::{
    collections::HashMap,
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
pub struct Cache<T> {
    entries: Mutex<HashMap<String, Weak<T>>>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { entries: Mutex::default() }
    }
}

impl<T> Cache<T> {
    pub fn get_or_make<E>(&self, key: String, make: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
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

/// Runs `make` in parallel, once for each distinct key, and gives every item its key's result.
pub fn once_each<I: Sync, K: Eq + std::hash::Hash, T: Clone + Send>(
    items: &[I],
    key: impl Fn(&I) -> K,
    make: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    use rayon::prelude::*;
    let (mut known, mut distinct) = (HashMap::new(), Vec::new());
    let slots = items.iter().map(|item| {
        *known.entry(key(item)).or_insert_with(|| {
            distinct.push(item);
            distinct.len() - 1
        })
    });
    let slots: Vec<usize> = slots.collect();
    let made: Vec<T> = super::on_compiler_threads(|| distinct.par_iter().map(|item| make(item)).collect());
    slots.into_iter().map(|slot| made[slot].clone()).collect()
}
