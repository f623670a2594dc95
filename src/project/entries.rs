//! Lists what can play under a root, and picks from that.

use super::{
    Folder,
    forgeax::{Catalog, SCRIPT, builds_effects},
    load::unavailable,
    paths::{self, EFFECT, MODULE, PACK, SCENE, file_name, has_suffix, split_asset, stem},
};
use crate::diagnostic::{Outcome, did_you_mean};

/// Scenes, then effects, and last the packs and build scripts whose effects cannot be had.
/// Where there is none of these, the modules.
pub fn all(folder: &Folder, catalog: &Catalog<'_>) -> Vec<String> {
    let loose = folder.with_suffix(SCENE).chain(folder.with_suffix(EFFECT)).map(str::to_owned);
    let broken = catalog.broken().filter(|(.., has_effects)| *has_effects).map(|(path, ..)| path);
    let scripts = folder.with_suffix(SCRIPT).filter(|path| builds_effects(folder, path));
    let found: Vec<_> = loose
        .chain(catalog.effects().map(|(entry, _)| entry))
        .chain(broken.chain(scripts).map(str::to_owned))
        .collect();
    let found = match found.is_empty() {
        true => folder.distinct(folder.with_suffix(MODULE)),
        false => folder.distinct(found.iter().map(String::as_str)),
    };
    found.into_iter().map(str::to_owned).collect()
}

pub fn beside(folder: &Folder, entry: &str) -> Vec<String> {
    let mut siblings = folder.siblings(entry);
    siblings.retain(|path| has_suffix(path, SCENE) || has_suffix(path, EFFECT));
    siblings.sort_by_key(|path| !has_suffix(path, SCENE));
    siblings
}

/// Whether an entry is only listed so that opening it can say what is wrong.
pub fn is_unplayable(entry: &str) -> bool {
    has_suffix(entry, SCRIPT) || has_suffix(entry, PACK)
}

/// A folder plays its only scene, or its only effect. `what` is shown as that which holds the entries.
pub fn only(what: &str, entries: &[String]) -> Outcome<String> {
    let playable = entries.iter().filter(|entry| !is_unplayable(entry)).count();
    match &entries[..playable.max(1).min(entries.len())] {
        [] => Err(unavailable(format!("`{what}` holds no effect"), "start one with `emberscope new DIR`")),
        [only] => Ok(only.clone()),
        [first, second, ..] if has_suffix(first, SCENE) && !has_suffix(second, SCENE) => Ok(first.clone()),
        several => {
            let names = several.iter().map(|entry| split_asset(entry).1.unwrap_or(file_name(entry)));
            Err(unavailable(
                format!("`{what}` holds {playable} effects and scenes"),
                format!("with `--effect NAME`, {}", did_you_mean("", names)),
            ))
        }
    }
}

/// The entry with this path or, failing that, the one that is called so in any other way.
pub fn named(name: &str, entries: &[String], catalog: impl FnOnce(&str) -> Vec<String>) -> Outcome<String> {
    let is_loose = |entry: &&String| split_asset(entry).1.is_none();
    let exact = entries.iter().find(|entry| *entry == name || **entry == paths::beside("", name));
    if let Some(entry) =
        exact.or_else(|| entries.iter().filter(is_loose).rfind(|entry| file_name(entry) == name || stem(entry) == name))
    {
        return Ok(entry.clone());
    }
    let mut packed = catalog(name);
    packed.retain(|entry| entries.contains(entry));
    if packed.is_empty() {
        let is_meant = |entry: &&String| {
            file_name(entry) == name
                || stem(entry) == name
                || entry.rsplit(['/', '#']).next() == Some(name)
                || stem(split_asset(entry).0) == name
        };
        packed.extend(entries.iter().filter(is_meant).cloned());
    }
    match &packed[..] {
        [only] => Ok(only.clone()),
        [] => {
            let names: Vec<_> =
                entries.iter().map(|entry| split_asset(entry).1.map_or(stem(entry), Into::into)).collect();
            Err(unavailable(
                format!("there is no effect `{name}` here"),
                did_you_mean(name, names.iter().map(|name| &**name)),
            ))
        }
        several => Err(unavailable(
            format!("{} effects are called `{name}`", several.len()),
            did_you_mean("", several.iter().map(String::as_str)),
        )),
    }
}
