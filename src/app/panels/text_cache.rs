//! Caches a value that is computed from a file's text, until that text changes.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

pub struct TextCache<T>(HashMap<String, (Weak<str>, Arc<T>)>);

impl<T> Default for TextCache<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> TextCache<T> {
    pub fn get(&mut self, path: &str, text: &Arc<str>, make: impl FnOnce(&str) -> T) -> Arc<T> {
        if self.0.get(path).is_none_or(|(known, _)| !std::ptr::addr_eq(known.as_ptr(), Arc::as_ptr(text))) {
            self.0.retain(|_, (known, _)| known.strong_count() > 0);
            self.0.insert(path.to_owned(), (Arc::downgrade(text), Arc::new(make(text))));
        }
        Arc::clone(&self.0[path].1)
    }
}
