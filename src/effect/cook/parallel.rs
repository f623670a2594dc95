//! Spreads work over the compiler threads without doing any of it twice.

use std::{collections::HashMap, hash::Hash};

use rayon::prelude::*;

/// Runs `make` in parallel, once for each distinct key, and gives every item its key's result.
pub fn once_each<I: Sync, K: Eq + Hash, T: Clone + Send>(
    items: &[I],
    key: impl Fn(&I) -> K,
    make: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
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
