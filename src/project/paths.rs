//! Paths inside a project: strings below its root, with `/` between their parts.

use std::{
    borrow::Cow,
    path::{Component, MAIN_SEPARATOR, Path},
};

pub const EFFECT: &str = ".vfx.json";
pub const SCENE: &str = ".scene.json";
pub const MODULE: &str = ".vfx.wgsl";
pub const MATERIAL: &str = ".material.json";
pub const PACK: &str = ".pack.json";
pub const MESHES: [&str; 3] = [".gltf", ".glb", ".obj"];
pub const IMAGES: [&str; 5] = [".png", ".tga", ".jpg", ".jpeg", ".exr"];
pub const FIELDS: [&str; 2] = [".fga", ".vf"];

/// Whether a file's name ends with `suffix`, in any case.
pub fn has_suffix(path: &str, suffix: &str) -> bool {
    path.len() >= suffix.len() && path.as_bytes()[path.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
}

/// Splits `PACK#NAME`, which stands for one effect of a pack. The name may hold any character.
pub fn split_asset(entry: &str) -> (&str, Option<&str>) {
    let found = entry.match_indices('#').map(|(at, _)| at).find(|at| has_suffix(&entry[..*at], PACK));
    found.map_or((entry, None), |at| (&entry[..at], Some(&entry[at + 1..])))
}

/// Whether a path leads out of the root.
pub fn is_outside(path: &str) -> bool {
    Path::new(path).is_absolute() || Path::new(path).components().any(|part| part == Component::ParentDir)
}

/// A path of this system with `/` between its parts. Where a name may hold a backslash, that stays.
pub fn with_slashes(path: &Path) -> Option<String> {
    Some(path.to_str()?.replace(MAIN_SEPARATOR, "/"))
}

/// Windows keeps these names for devices, whatever ending a file gives them.
pub fn is_device_name(stem: &str) -> bool {
    matches!(
        stem.trim_end().to_ascii_lowercase().as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    )
}

pub fn parent(path: &str) -> &str {
    split_asset(path).0.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// With the name of its asset, if it has one.
pub fn file_name(path: &str) -> &str {
    &path[split_asset(path).0.rfind('/').map_or(0, |at| at + 1)..]
}

/// Text that is safe in the name of a file.
pub fn plain_name(text: &str) -> String {
    text.chars().take(60).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect()
}

/// `name`, or else the first of `name-2`, `name-3` and so on that is free. A name that is itself such a
/// copy of a taken one counts on: after `sparks` and `sparks-2` comes `sparks-3`.
pub fn free_name(name: &str, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let base = match name.rsplit_once('-') {
        Some((base, number)) if number.parse::<u32>().is_ok() && is_taken(base) => base,
        _ => name,
    };
    let (mut free, mut number) = (name.to_owned(), 1);
    while is_taken(&free) {
        number += 1;
        free = format!("{base}-{number}");
    }
    free
}

/// The path that `relative`, written in the file at `path`, stands for.
pub fn beside(path: &str, relative: &str) -> String {
    if let (pack, Some(asset)) = split_asset(relative) {
        return format!("{}#{asset}", beside(path, pack));
    }
    let (path, relative) = (split_asset(path).0, relative.replace('\\', "/"));
    if Path::new(&relative).is_absolute() {
        return relative;
    }
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    // An empty first part is the root of an absolute path.
    let is_rooted = parts.first() == Some(&"");
    parts.retain(|part| !matches!(*part, "" | "."));
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match parts.last() {
            Some(&last) if part == ".." && last != ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if is_rooted { "/" } else { "" }, parts.join("/"))
}

/// The way from `folder` to `path`. Both are below the same root, or both are absolute.
pub fn relative(folder: &str, path: &str) -> String {
    let [from, to] = [folder, path].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(own, other)| own == other).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}

/// A file's name without its folder and its endings, or an asset's own name made plain.
pub fn stem(path: &str) -> Cow<'_, str> {
    match split_asset(path) {
        (_, Some(asset)) => plain_name(
            ["effect/", "effects/", "vfx/"].iter().find_map(|kind| asset.strip_prefix(kind)).unwrap_or(asset),
        )
        .into(),
        _ => file_name(path).rsplitn(3, '.').last().unwrap_or_default().into(),
    }
}
