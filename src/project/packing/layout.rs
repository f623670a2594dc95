//! Decides where each packed file goes, and how other files name it there.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use super::{EXTERNAL, last_part, without_folders};
use crate::project::{
    Show,
    paths::{free_name, has_suffix, is_device_name, is_outside, parent, relative, split_asset},
    presets,
    usage::Target,
};

pub struct Layout<'a> {
    pub show: &'a Show,
    /// The new path of each file and folder.
    places: BTreeMap<&'a str, String>,
    /// The new paths in lower case, because Windows and macOS take names that differ only in case for one.
    taken: HashSet<String>,
    external_folders: usize,
}

/// The nearest name that every file system takes, and that is not hidden.
fn portable(name: &str) -> String {
    let mut name = name.replace(|c: char| c.is_control() || r#"\:*?"<>|"#.contains(c), "_");
    if name.starts_with('.') || is_device_name(name.split('.').next().unwrap_or_default()) {
        name.insert(0, '_');
    }
    if name.ends_with(['.', ' ']) {
        name.push('_');
    }
    name
}

/// Under such a root, even the folders inside the project spell out the user's name.
fn is_above_home(root: &Path) -> bool {
    let home = etcetera::home_dir().ok().and_then(|home| dunce::canonicalize(home).ok());
    home.is_some_and(|home| home.starts_with(root) && home != root)
}

impl<'a> Layout<'a> {
    /// Files inside the project keep their folders. Each other folder becomes `external/1`, `external/2` and so on.
    pub fn new(show: &'a Show) -> Self {
        let mut layout = Self { show, places: BTreeMap::new(), taken: HashSet::new(), external_folders: 0 };
        let hides_all = show.location.as_deref().is_some_and(is_above_home);
        for path in show.sources.keys() {
            let folder = parent(path);
            let is_hidden = hides_all && !folder.is_empty() && !path.starts_with(presets::BUNDLED);
            if (is_outside(path) || path.starts_with(EXTERNAL) || is_hidden) && !layout.places.contains_key(folder) {
                layout.external_folders += 1;
                layout.places.insert(folder, format!("{EXTERNAL}{}", layout.external_folders));
            }
        }
        for path in show.sources.keys() {
            // Shared modules are found by their import path. Beside its effect, none can be taken for a namesake.
            let effects = show.paths.iter().filter(|effect| is_outside(effect)).map(|effect| parent(effect));
            let above =
                effects.filter(|folder| path.starts_with(&format!("{folder}/"))).max_by_key(|folder| folder.len());
            match above.filter(|_| has_suffix(path, ".wgsl")) {
                Some(folder) => layout.place_in(Some(folder), path),
                None => layout.place(path),
            };
        }
        layout
    }

    fn place(&mut self, path: &'a str) -> String {
        let known = self.places.get(path).cloned();
        known.unwrap_or_else(|| self.place_in(path.rsplit_once('/').map(|(folder, _)| folder), path))
    }

    /// Gives `path` a free name in what becomes of `folder`, or at the top.
    fn place_in(&mut self, folder: Option<&'a str>, path: &'a str) -> String {
        let folder = folder.map(|folder| self.place(folder) + "/").unwrap_or_default();
        let name = portable(path.rsplit('/').next().unwrap_or(path));
        let (stem, endings) = name.split_at(name.find('.').unwrap_or(name.len()));
        let whole = |stem: &str| format!("{folder}{stem}{endings}");
        let new = whole(&free_name(stem, |stem| self.taken.contains(&whole(stem).to_lowercase())));
        self.taken.insert(new.to_lowercase());
        self.places.insert(path, new.clone());
        new
    }

    /// The new path of a source, or of an asset in a pack. A preset's name stays as it is.
    pub fn moved(&self, path: &str) -> String {
        let (file, asset) = split_asset(path);
        let file = self.places.get(file).map_or(file, String::as_str);
        asset.map_or_else(|| file.to_owned(), |asset| format!("{file}#{}", without_folders(asset)))
    }

    /// What the file at `from` must say in place of `name`, or `None` if the load never took that for a path.
    /// A spelling that still works and names no other folder is kept, so that fingerprints stay as they are.
    pub fn renamed(&self, from: &str, name: &str) -> Option<String> {
        let (name, asset) = split_asset(name);
        let Target { path: target, was_searched } = self.show.usage.target_of(from, name)?;
        let file = if self.show.sources.contains_key(target) {
            let (new_from, new_target) = (self.moved(from), self.moved(target));
            let way = relative(parent(&new_from), &new_target);
            let is_same_way = name.split(['/', '\\']).filter(|part| *part != ".").eq(way.split('/'));
            let is_found_by_search = *was_searched && new_target == *target;
            if is_same_way || is_found_by_search { name.to_owned() } else { way }
        } else if last_part(name) == name {
            name.to_owned()
        } else {
            // A bare name would be searched for, and might lead to some other file.
            format!("missing/{}", last_part(name))
        };
        Some(asset.map_or_else(|| file.clone(), |asset| format!("{file}#{}", without_folders(asset))))
    }
}
