//! Assigns each packed file its new path, and works out how other files must refer to it there.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use super::{last_component, without_folders};
use crate::project::{
    CompiledScene,
    disk_paths::canonicalize,
    paths::{EXTERNAL, free_name, has_suffix, is_device_name, is_outside, parent, relative, split_asset},
    presets,
    usage::ResolvedReference,
};

/// The mapping from the original paths of a scene's sources to their paths in the packed copy.
pub struct PathMap<'a> {
    pub compiled: &'a CompiledScene,
    /// The new path of each file and folder.
    new_paths: BTreeMap<&'a str, String>,
    /// The new paths in lower case, because Windows and macOS treat names that differ only in case as the same.
    taken: HashSet<String>,
    /// The number of folders that have been created under `external/`.
    external_folders: usize,
}

/// Returns the most similar name that every file system accepts and that is not hidden.
fn portable_name(name: &str) -> String {
    let mut name = name.replace(|c: char| c.is_control() || r#"\:*?"<>|"#.contains(c), "_");
    if name.starts_with('.') || is_device_name(name.split('.').next().unwrap_or_default()) {
        name.insert(0, '_');
    }
    if name.ends_with(['.', ' ']) {
        name.push('_');
    }
    name
}

/// Whether `root` is an ancestor of the home folder. Under such a root, even paths inside the project reveal the
/// user's name.
fn is_above_home(root: &Path) -> bool {
    let home = etcetera::home_dir().ok().and_then(|home| canonicalize(home).ok());
    home.is_some_and(|home| home.starts_with(root) && home != root)
}

impl<'a> PathMap<'a> {
    /// Files inside the project keep their folders. Each other folder becomes `external/1`, `external/2` and so on.
    pub fn new(compiled: &'a CompiledScene) -> Self {
        let mut path_map = Self { compiled, new_paths: BTreeMap::new(), taken: HashSet::new(), external_folders: 0 };
        let hides_all_folders = compiled.location.as_deref().is_some_and(is_above_home);
        for path in compiled.sources.keys() {
            let folder = parent(path);
            let hides_folder = hides_all_folders && !folder.is_empty() && !path.starts_with(presets::BUNDLED);
            if (is_outside(path) || path.starts_with(EXTERNAL) || hides_folder)
                && !path_map.new_paths.contains_key(folder)
            {
                path_map.external_folders += 1;
                path_map.new_paths.insert(folder, format!("{EXTERNAL}{}", path_map.external_folders));
            }
        }
        for path in compiled.sources.keys() {
            // Shared modules are found by their import path. Moving one next to its effect keeps it from being
            // confused with another module of the same import path.
            let effects = compiled.effect_paths.iter().filter(|effect| is_outside(effect)).map(|effect| parent(effect));
            let effect_folder =
                effects.filter(|folder| path.starts_with(&format!("{folder}/"))).max_by_key(|folder| folder.len());
            match effect_folder.filter(|_| has_suffix(path, ".wgsl")) {
                Some(folder) => path_map.assign_in(Some(folder), path),
                None => path_map.assign(path),
            };
        }
        path_map
    }

    /// Returns the new path of a file or folder, and assigns one first if necessary.
    fn assign(&mut self, path: &'a str) -> String {
        let assigned = self.new_paths.get(path).cloned();
        assigned.unwrap_or_else(|| self.assign_in(path.rsplit_once('/').map(|(folder, _)| folder), path))
    }

    /// Assigns `path` an unused name inside the new location of `folder`, or at the top level if `folder` is
    /// `None`.
    fn assign_in(&mut self, folder: Option<&'a str>, path: &'a str) -> String {
        let folder = folder.map(|folder| self.assign(folder) + "/").unwrap_or_default();
        let name = portable_name(path.rsplit('/').next().unwrap_or(path));
        let (stem, extensions) = name.split_at(name.find('.').unwrap_or(name.len()));
        let full_path = |stem: &str| format!("{folder}{stem}{extensions}");
        let new_path = full_path(&free_name(stem, |stem| self.taken.contains(&full_path(stem).to_lowercase())));
        self.taken.insert(new_path.to_lowercase());
        self.new_paths.insert(path, new_path.clone());
        new_path
    }

    /// Returns the new path of a source file or of a pack asset. The name of a preset is returned unchanged.
    pub fn new_path(&self, path: &str) -> String {
        let (file, asset) = split_asset(path);
        let file = self.new_paths.get(file).map_or(file, String::as_str);
        asset.map_or_else(|| file.to_owned(), |asset| format!("{file}#{}", without_folders(asset)))
    }

    /// Returns the reference that the packed file `from` must use instead of `name`, or `None` if the load never
    /// resolved `name` as a path. A spelling that still works and reveals no other folder is kept, so that
    /// fingerprints do not change.
    pub fn new_reference(&self, from: &str, name: &str) -> Option<String> {
        let (name, asset) = split_asset(name);
        let ResolvedReference { path: target, was_searched } = self.compiled.usage.target_of(from, name)?;
        let file = if self.compiled.sources.contains_key(target) {
            let new_from = self.new_path(from);
            let new_target = self.new_path(target);
            let relative_path = relative(parent(&new_from), &new_target);
            let is_same_path = name.split(['/', '\\']).filter(|part| *part != ".").eq(relative_path.split('/'));
            let is_found_by_search = *was_searched && new_target == *target;
            if is_same_path || is_found_by_search { name.to_owned() } else { relative_path }
        } else if last_component(name) == name {
            name.to_owned()
        } else {
            // A bare name would be searched for, and might lead to some other file.
            format!("missing/{}", last_component(name))
        };
        Some(asset.map_or_else(|| file.clone(), |asset| format!("{file}#{}", without_folders(asset))))
    }
}
