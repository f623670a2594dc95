//! Maps items in parallel on the compiler threads, and does the work for duplicate items only once.

use std::{collections::HashMap, hash::Hash};

use rayon::prelude::*;

/// Runs `compute` in parallel, once for each distinct key, and returns for every item the result of its key.
pub fn par_map_deduplicated<I: Sync, K: Eq + Hash, T: Clone + Send>(
    items: &[I],
    key: impl Fn(&I) -> K,
    compute: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    let mut slot_by_key = HashMap::new();
    let mut distinct = Vec::new();
    let slots = items.iter().map(|item| {
        *slot_by_key.entry(key(item)).or_insert_with(|| {
            distinct.push(item);
            distinct.len() - 1
        })
    });
    let slots: Vec<usize> = slots.collect();
    let results: Vec<T> = super::on_compiler_threads(|| distinct.par_iter().map(|item| compute(item)).collect());
    slots.into_iter().map(|slot| results[slot].clone()).collect()
}
