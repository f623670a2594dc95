//! Validates a whole project for `emberscope check`. A normal load reports only the problems of the entry that is
//! playing; this check visits every entry and every module.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Folder, Project, entries,
    forgeax::{SCRIPT, script_skipped},
    paths::{MODULE, file_name, has_suffix},
};
use crate::effect::{
    cook::{par_map_deduplicated, portability_problems, revision_for_players},
    diagnostic::{Code, Diagnostic},
};

impl Project {
    /// Returns every diagnostic of the opened file or folder. With `for_forgeax`, it also reports everything that
    /// would behave differently in ForgeaX.
    pub fn check(&self, for_forgeax: bool) -> Vec<Diagnostic> {
        let folder = self.folder().fresh_view();
        let load = self.begin_load(&folder);
        let check_entry = |path: &String| match load.load_entry(path) {
            _ if has_suffix(path, SCRIPT) && self.entry.is_none() => vec![script_skipped(&folder, path).warning()],
            Ok(compiled) => {
                // A module that no effect refers to plays through the built-in default emitter, which is not
                // checked for portability.
                let effects = compiled
                    .effects
                    .iter()
                    .zip(&compiled.effect_paths)
                    .filter(|(_, path)| for_forgeax && !has_suffix(path, MODULE));
                let unportable = effects.flat_map(|(effect, _)| portability_problems(effect));
                let revision = revision_for_players(&compiled.scene, &compiled.title).filter(|_| for_forgeax);
                compiled.warnings().cloned().chain(unportable).chain(revision).collect()
            }
            // A shared module that nothing imports, or a pack without effects, cannot be played but is not an
            // error.
            Err(errors) => errors.into_iter().filter(|error| error.detail("unused").is_none()).collect(),
        };
        let paths = self.entry.clone().map_or_else(|| self.available_entries(&load), |entry| vec![entry]);
        let mut diagnostics: Vec<_> = par_map_deduplicated(&paths, String::clone, check_entry).concat();
        if self.entry.is_none() && self.pack.is_none() {
            diagnostics.extend(folder.budget().err().into_iter().flatten());
            diagnostics.extend(load.catalog().broken_packs().map(|pack| pack.error.clone()));
            if paths.is_empty() {
                diagnostics.extend(entries::default_entry(&folder.display(""), &paths).err());
            }
            // If build scripts generate effects, an unreferenced module probably belongs to one of those effects.
            let files_read = folder.files_read();
            let is_unreferenced =
                |path: &&str| !files_read.contains_key(*path) && !paths.iter().any(|entry| has_suffix(entry, SCRIPT));
            let modules: Vec<_> = folder
                .dedup_links(folder.with_suffix(MODULE))
                .into_iter()
                .filter(is_unreferenced)
                .map(str::to_owned)
                .collect();
            diagnostics.extend(par_map_deduplicated(&modules, String::clone, check_entry).concat());
        }
        if for_forgeax {
            diagnostics.extend(duplicate_module_names(&folder));
        }
        let mut reported = BTreeSet::new();
        diagnostics.retain(|diagnostic| reported.insert(format!("{:?} {}", diagnostic.span, diagnostic.message)));
        diagnostics
    }
}

/// Reports modules that share a file name. ForgeaX rejects them even if they are in different folders.
fn duplicate_module_names(folder: &Folder) -> Vec<Diagnostic> {
    let mut paths_by_name = BTreeMap::new();
    let duplicates = folder.dedup_links(folder.with_suffix(MODULE)).into_iter().filter_map(|path| {
        let [first, second] = [paths_by_name.insert(file_name(path), path)?, path].map(|path| folder.display(path));
        let message = format!("ForgeaX cannot tell `{first}` from `{second}`");
        Some(Diagnostic::new(Code::NotPortable, message, "one module of each name", "rename one of the two"))
    });
    duplicates.collect()
}
