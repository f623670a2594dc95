//! What a load has made of the files that it read, from which a repro knows what to keep and what to rewrite.

use std::collections::{BTreeMap, BTreeSet};

use super::paths::split_asset;

/// The file that a name was taken for.
#[derive(Clone, Debug)]
pub(super) struct Target {
    pub path: String,
    /// The name is no path to it; a search of the project has found it.
    pub was_searched: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// For each file, the path that each name in it was taken for, whether or not a file is there.
    targets: BTreeMap<String, BTreeMap<String, Target>>,
    /// For each pack the JSON pointers of the payloads that were used, and for each project file the GUIDs.
    entries: BTreeMap<String, BTreeSet<String>>,
    /// The import paths of the library modules that were used, of those that a repro can carry.
    library_modules: BTreeSet<&'static str>,
    /// The GUIDs that led to something. Those of a pack may be any text, even one that looks like a path.
    guids: BTreeSet<String>,
}

impl Usage {
    pub(super) fn note_target(&mut self, from: &str, name: &str, path: &str, was_searched: bool) {
        let [from, name, path] = [from, name, path].map(|path| split_asset(path).0.to_owned());
        self.targets.entry(from).or_default().insert(name, Target { path, was_searched });
    }

    pub(super) fn note_entry(&mut self, file: &str, entry: &str) {
        self.entries.entry(file.to_owned()).or_default().insert(entry.to_owned());
    }

    pub(super) fn note_guid(&mut self, guid: &str) {
        self.guids.insert(guid.to_lowercase());
    }

    pub(super) fn is_guid(&self, name: &str) -> bool {
        self.guids.contains(&name.to_lowercase())
    }

    pub(super) fn note_library_module(&mut self, name: &'static str) {
        self.library_modules.insert(name);
    }

    pub(super) fn library_modules(&self) -> impl Iterator<Item = &'static str> {
        self.library_modules.iter().copied()
    }

    pub(super) fn target_of(&self, from: &str, name: &str) -> Option<&Target> {
        self.targets.get(from)?.get(name)
    }

    pub(super) fn uses_entry(&self, file: &str, entry: &str) -> bool {
        self.entries.get(file).is_some_and(|used| used.contains(entry))
    }
}
