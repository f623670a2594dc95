//! Records how a load resolved the references in its files. Packing a repro uses this record to decide which assets
//! to keep and which paths to rewrite.

use std::collections::{BTreeMap, BTreeSet};

use super::paths::split_asset;

/// The file that a reference resolved to.
#[derive(Clone, Debug)]
pub(super) struct ResolvedReference {
    pub path: String,
    /// Whether the file was found by searching the project, rather than by following the name as a path.
    pub was_searched: bool,
}

/// The references, pack assets, library modules and GUIDs that one load used.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// For each file, the path that each reference in it resolved to, whether or not a file exists there.
    targets: BTreeMap<String, BTreeMap<String, ResolvedReference>>,
    /// For each pack, the JSON pointers of the payloads that were used. For each project file, the GUIDs that were
    /// looked up in it.
    entries: BTreeMap<String, BTreeSet<String>>,
    /// The import paths of the library modules that were used and that a repro can carry a copy of.
    library_modules: BTreeSet<&'static str>,
    /// The GUIDs that resolved to an asset. A GUID in a pack may be any text, even text that looks like a path.
    guids: BTreeSet<String>,
}

impl Usage {
    pub(super) fn record_reference(&mut self, from: &str, name: &str, path: &str, was_searched: bool) {
        let [from, name, path] = [from, name, path].map(|path| split_asset(path).0.to_owned());
        self.targets.entry(from).or_default().insert(name, ResolvedReference { path, was_searched });
    }

    pub(super) fn record_entry(&mut self, file: &str, entry: &str) {
        self.entries.entry(file.to_owned()).or_default().insert(entry.to_owned());
    }

    pub(super) fn record_guid(&mut self, guid: &str) {
        self.guids.insert(guid.to_lowercase());
    }

    /// Whether the load resolved `name` as a GUID.
    pub(super) fn is_guid(&self, name: &str) -> bool {
        self.guids.contains(&name.to_lowercase())
    }

    pub(super) fn record_library_module(&mut self, name: &'static str) {
        self.library_modules.insert(name);
    }

    pub(super) fn library_modules(&self) -> impl Iterator<Item = &'static str> {
        self.library_modules.iter().copied()
    }

    /// Returns what the reference `name` in the file `from` resolved to.
    pub(super) fn target_of(&self, from: &str, name: &str) -> Option<&ResolvedReference> {
        self.targets.get(from)?.get(name)
    }

    /// Iterates over the paths that the references in the file `from` resolved to.
    pub(super) fn targets_of(&self, from: &str) -> impl Iterator<Item = &str> {
        self.targets.get(from).into_iter().flat_map(|targets| targets.values()).map(|target| &*target.path)
    }

    /// Whether the load used this JSON pointer of a pack, or this GUID of a project file.
    pub(super) fn uses_entry(&self, file: &str, entry: &str) -> bool {
        self.entries.get(file).is_some_and(|used| used.contains(entry))
    }
}
