//! Finds every problem of what was opened, where a load stops at those of the one file that plays.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Folder, Project, entries,
    forgeax::{SCRIPT, skipped},
    paths::{MODULE, file_name, has_suffix},
};
use crate::{
    cook::{not_portable, once_each},
    diagnostic::{Code, Diagnostic},
};

impl Project {
    /// Every diagnostic of what was opened. With `for_forgeax`, also all that would not be the same there.
    pub fn check(&self, for_forgeax: bool) -> Vec<Diagnostic> {
        let folder = self.folder().again();
        let load = self.begin(&folder);
        let check = |path: &String| match load.show(path) {
            _ if has_suffix(path, SCRIPT) && self.entry.is_none() => vec![skipped(&folder, path).warning()],
            Ok(show) => {
                // A module that no effect names plays through an emitter of ours.
                let effects =
                    show.effects.iter().zip(&show.paths).filter(|(_, path)| for_forgeax && !has_suffix(path, MODULE));
                let unportable = effects.flat_map(|(effect, _)| not_portable(effect));
                show.remarks().cloned().chain(unportable).collect()
            }
            // A shared module that nothing imports, or a pack of other assets, cannot play, but it can be sound.
            Err(errors) => errors.into_iter().filter(|error| error.detail("unused").is_none()).collect(),
        };
        let paths = self.entry.clone().map_or_else(|| self.offered(&load), |entry| vec![entry]);
        let mut found: Vec<_> = once_each(&paths, String::clone, check).concat();
        if self.entry.is_none() && self.pack.is_none() {
            found.extend(load.catalog().broken().map(|(_, error, _)| error.clone()));
            if paths.is_empty() {
                found.extend(entries::only(&folder.display(""), &paths).err());
            }
            // Where a build script makes effects, a module that nothing names is probably one of theirs.
            let read = folder.files_read();
            let is_loose =
                |path: &&str| !read.contains_key(*path) && !paths.iter().any(|entry| has_suffix(entry, SCRIPT));
            let modules: Vec<_> =
                folder.distinct(folder.with_suffix(MODULE)).into_iter().filter(is_loose).map(str::to_owned).collect();
            found.extend(once_each(&modules, String::clone, check).concat());
        }
        if for_forgeax {
            found.extend(namesakes(&folder));
        }
        let mut seen = BTreeSet::new();
        found.retain(|found| seen.insert(format!("{:?} {}", found.place, found.message)));
        found
    }
}

/// ForgeaX stops at two modules of one name, wherever they are.
fn namesakes(folder: &Folder) -> Vec<Diagnostic> {
    let mut seen = BTreeMap::new();
    let each = folder.distinct(folder.with_suffix(MODULE)).into_iter().filter_map(|path| {
        let [first, second] = [seen.insert(file_name(path), path)?, path].map(|path| folder.display(path));
        let message = format!("ForgeaX cannot tell `{first}` from `{second}`");
        Some(Diagnostic::new(Code::NotPortable, message, "one module of each name", "rename one of the two"))
    });
    each.collect()
}
