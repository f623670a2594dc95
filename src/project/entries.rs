//! Lists the entries of a project, which are the scenes and effects that can be played, and selects one of them.

use super::{
    Folder,
    errors::effect_unavailable,
    forgeax::{Catalog, SCRIPT, builds_effects},
    paths::{self, EFFECT, MODULE, PACK, SCENE, file_name, has_suffix, split_asset, stem},
};
use crate::effect::diagnostic::{Result, did_you_mean};

/// Lists the scenes, then the effects, and last the broken packs and build scripts whose effects cannot be loaded.
/// If the project has none of these, lists its modules.
pub fn list_all(folder: &Folder, catalog: &Catalog<'_>) -> Vec<String> {
    let standalone = folder.with_suffix(SCENE).chain(folder.with_suffix(EFFECT)).map(str::to_owned);
    let broken = catalog.broken_packs().filter(|pack| pack.has_effects).map(|pack| pack.path);
    let scripts = folder.with_suffix(SCRIPT).filter(|path| builds_effects(folder, path));
    let found: Vec<_> = standalone
        .chain(catalog.effects().map(|(entry, _)| entry))
        .chain(broken.chain(scripts).map(str::to_owned))
        .collect();
    let found = match found.is_empty() {
        true => folder.dedup_links(folder.with_suffix(MODULE)),
        false => folder.dedup_links(found.iter().map(String::as_str)),
    };
    found.into_iter().map(str::to_owned).collect()
}

/// Lists the scenes and effects in the same folder as `entry`, with the scenes first.
pub fn list_siblings(folder: &Folder, entry: &str) -> Vec<String> {
    let mut siblings = folder.siblings(entry);
    siblings.retain(|path| has_suffix(path, SCENE) || has_suffix(path, EFFECT));
    siblings.sort_by_key(|path| !has_suffix(path, SCENE));
    siblings
}

/// Whether an entry cannot be played, and is listed only so that opening it can explain why.
pub fn is_unplayable(entry: &str) -> bool {
    has_suffix(entry, SCRIPT) || has_suffix(entry, PACK)
}

/// Returns the entry that plays by default: the only scene, or else the only effect. `container` is the name of the
/// folder or pack to use in messages.
pub fn default_entry(container: &str, entries: &[String]) -> Result<String> {
    let playable = entries.iter().filter(|entry| !is_unplayable(entry)).count();
    match &entries[..playable.max(1).min(entries.len())] {
        [] => Err(effect_unavailable(format!("`{container}` holds no effect"), "start one with `emberscope new DIR`")),
        [only] => Ok(only.clone()),
        [first, second, ..] if has_suffix(first, SCENE) && !has_suffix(second, SCENE) => Ok(first.clone()),
        several => {
            let names = several.iter().map(|entry| split_asset(entry).1.unwrap_or(file_name(entry)));
            Err(effect_unavailable(
                format!("`{container}` holds {playable} effects and scenes"),
                format!("with `--effect NAME`, {}", did_you_mean("", names)),
            ))
        }
    }
}

/// Finds the entry whose path is `name`, or else the entry that has `name` as its file name, stem or asset name.
/// `find_in_packs` returns the pack effects that have a given name.
pub fn find_by_name(name: &str, entries: &[String], find_in_packs: impl FnOnce(&str) -> Vec<String>) -> Result<String> {
    let is_standalone = |entry: &&String| split_asset(entry).1.is_none();
    let exact = entries.iter().find(|entry| *entry == name || **entry == paths::resolve_relative("", name));
    if let Some(entry) = exact
        .or_else(|| entries.iter().filter(is_standalone).rfind(|entry| file_name(entry) == name || stem(entry) == name))
    {
        return Ok(entry.clone());
    }
    let mut candidates = find_in_packs(name);
    candidates.retain(|entry| entries.contains(entry));
    if candidates.is_empty() {
        let matches_name = |entry: &&String| {
            file_name(entry) == name
                || stem(entry) == name
                || entry.rsplit(['/', '#']).next() == Some(name)
                || stem(split_asset(entry).0) == name
        };
        candidates.extend(entries.iter().filter(matches_name).cloned());
    }
    match &candidates[..] {
        [only] => Ok(only.clone()),
        [] => {
            let names: Vec<_> =
                entries.iter().map(|entry| split_asset(entry).1.map_or(stem(entry), Into::into)).collect();
            Err(effect_unavailable(
                format!("there is no effect `{name}` here"),
                did_you_mean(name, names.iter().map(|name| &**name)),
            ))
        }
        several => Err(effect_unavailable(
            format!("{} effects are called `{name}`", several.len()),
            did_you_mean("", several.iter().map(String::as_str)),
        )),
    }
}
