//! File suffixes and string operations for project paths. A project path is relative to the project root and uses
//! `/` as its separator on every platform.

use std::{
    borrow::Cow,
    path::{Component, MAIN_SEPARATOR, Path},
};

pub const EFFECT: &str = ".vfx.json";
pub const SCENE: &str = ".scene.json";
pub const MODULE: &str = ".vfx.wgsl";
pub const MATERIAL: &str = ".material.json";
pub const PACK: &str = ".pack.json";
pub const MESHES: [&str; 4] = [".gltf", ".glb", ".fbx", ".obj"];
pub const IMAGES: [&str; 9] = [".png", ".tga", ".jpg", ".jpeg", ".webp", ".dds", ".ktx2", ".exr", ".hdr"];
pub const FIELDS: [&str; 2] = [".fga", ".vf"];

/// The folder into which packing moves files from outside the project.
pub(super) const EXTERNAL: &str = "external/";

/// Whether `path` ends with `suffix`, ignoring ASCII case.
pub fn has_suffix(path: &str, suffix: &str) -> bool {
    path.len() >= suffix.len() && path.as_bytes()[path.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
}

/// Splits `PACK#NAME`, which refers to one effect of a pack, into the pack's path and the name. The name may
/// contain any character. Any other path is returned whole.
pub fn split_asset(entry: &str) -> (&str, Option<&str>) {
    let found = entry.match_indices('#').map(|(offset, _)| offset).find(|offset| has_suffix(&entry[..*offset], PACK));
    found.map_or((entry, None), |offset| (&entry[..offset], Some(&entry[offset + 1..])))
}

/// Whether a path leads out of the root.
pub fn is_outside(path: &str) -> bool {
    is_absolute(path)
        || Path::new(path).components().any(|part| matches!(part, Component::ParentDir | Component::Prefix(_)))
}

/// Whether a path starts at a drive, at a network share or at `/`. The answer is the same on every system, because
/// files move between them.
pub fn is_absolute(path: &str) -> bool {
    !split_root(path).0.is_empty()
}

/// Splits a path after its root, which is `C:/`, `//server/share/` or `/`. The root of a relative path is empty.
pub(super) fn split_root(path: &str) -> (&str, &str) {
    path.split_at(match path.as_bytes() {
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => 3,
        [b'/', b'/', ..] => path.match_indices('/').nth(3).map_or(path.len(), |(offset, _)| offset + 1),
        [b'/', ..] => 1,
        _ => 0,
    })
}

/// Whether two names are equal to a system that ignores letter case, as Windows and macOS do.
pub fn is_same_ignoring_case(left: &str, right: &str) -> bool {
    left.chars().flat_map(char::to_lowercase).eq(right.chars().flat_map(char::to_lowercase))
}

/// Converts a native path to one with `/` separators. On systems where a file name may contain a backslash, that
/// backslash is kept.
pub fn with_slashes(path: &Path) -> Option<String> {
    Some(path.to_str()?.replace(MAIN_SEPARATOR, "/"))
}

/// Whether Windows reserves this name for a device, which it does whatever extension follows.
pub fn is_device_name(stem: &str) -> bool {
    matches!(
        stem.trim_end().to_ascii_lowercase().as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    )
}

/// Returns the folder of `path`, which is empty for a file directly in the root.
pub fn parent(path: &str) -> &str {
    split_asset(path).0.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// Returns the last component of `path`, including any `#NAME` of a pack asset.
pub fn file_name(path: &str) -> &str {
    &path[split_asset(path).0.rfind('/').map_or(0, |offset| offset + 1)..]
}

/// Shortens `text` and replaces its special characters, so that it is safe in a file name.
pub fn safe_file_name(text: &str) -> String {
    text.chars().take(60).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect()
}

/// Returns `name` if it is not taken, or else the first free one of `name-2`, `name-3` and so on. If `name` is
/// already a numbered copy of a taken name, the numbering continues: after `sparks` and `sparks-2` comes
/// `sparks-3`.
pub fn free_name(name: &str, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let base = match name.rsplit_once('-') {
        Some((base, number)) if number.parse::<u32>().is_ok() && is_taken(base) => base,
        _ => name,
    };
    let mut candidate = name.to_owned();
    let mut number = 1;
    while is_taken(&candidate) {
        number += 1;
        candidate = format!("{base}-{number}");
    }
    candidate
}

/// Resolves `relative` against the folder of the file at `path`, and normalizes `.`, `..` and backslashes.
pub fn resolve_relative(path: &str, relative: &str) -> String {
    if let (pack, Some(asset)) = split_asset(relative) {
        return format!("{}#{asset}", resolve_relative(path, pack));
    }
    let (root, path) = split_root(split_asset(path).0);
    let relative = relative.replace('\\', "/");
    if is_absolute(&relative) {
        return relative;
    }
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    parts.retain(|part| !matches!(*part, "" | "."));
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match parts.last() {
            Some(&last) if part == ".." && last != ".." => _ = parts.pop(),
            None if part == ".." && !root.is_empty() => {}
            _ => parts.push(part),
        }
    }
    format!("{root}{}", parts.join("/"))
}

/// Returns the relative path from `folder` to `path`. There is none between two drives or shares, or between an
/// absolute path and a relative one, and `path` is then returned as it is.
pub fn relative(folder: &str, path: &str) -> String {
    let folder = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let [(from_root, from), (to_root, to)] = [&*folder, path].map(split_root);
    if !is_same_ignoring_case(from_root, to_root) {
        return path.to_owned();
    }
    let [from, to] = [from, to].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let common_count = from.iter().zip(&to).take_while(|(left, right)| left == right).count();
    "../".repeat(from.len() - common_count) + &to[common_count..].join("/")
}

/// Returns a file's name without its folder and extensions. For a pack asset, returns the asset's name in a form
/// that is safe in a file name.
pub fn stem(path: &str) -> Cow<'_, str> {
    match split_asset(path) {
        (_, Some(asset)) => safe_file_name(
            ["effect/", "effects/", "vfx/"].iter().find_map(|kind| asset.strip_prefix(kind)).unwrap_or(asset),
        )
        .into(),
        _ => file_name(path).rsplitn(3, '.').last().unwrap_or_default().into(),
    }
}

/// Whether a file is in one of the numbered folders that packing creates under [`EXTERNAL`].
pub(super) fn is_in_external_folder(path: &str) -> bool {
    parent(path).strip_prefix(EXTERNAL).is_some_and(|number| number.parse::<u32>().is_ok())
}

#[test]
fn drives_and_network_shares_keep_their_roots() {
    for (file, name, resolved) in [
        ("fx/a.vfx.json", r"..\art\b.png", "art/b.png"),
        ("fx/a.vfx.json", "../../b.png", "../b.png"),
        ("fx/a.vfx.json", r"D:\art\b.png", "D:/art/b.png"),
        ("fx/a.vfx.json", r"\\nas\art\b.png", "//nas/art/b.png"),
        ("//nas/art/hero/a.gltf", r"maps\b.png", "//nas/art/hero/maps/b.png"),
        ("//nas/art/hero/a.gltf", "../../../b.png", "//nas/art/b.png"),
        ("D:/hero/a.gltf", "../../b.png", "D:/b.png"),
        ("/hero/a.gltf", "../../b.png", "/b.png"),
    ] {
        assert_eq!(resolve_relative(file, name), resolved);
        assert_eq!(is_outside(resolved), resolved != "art/b.png");
    }
    for (folder, path, name) in [
        ("", "art/b.png", "art/b.png"),
        ("fx", "art/b.png", "../art/b.png"),
        ("fx", "/art/b.png", "/art/b.png"),
        ("c:/fx", "C:/art/b.png", "../art/b.png"),
        ("C:", "C:/art/b.png", "art/b.png"),
        ("C:/fx", "D:/fx/b.png", "D:/fx/b.png"),
        ("//NAS/art", "//nas/art/b.png", "b.png"),
        ("//nas/fx", "//nas/art/b.png", "//nas/art/b.png"),
    ] {
        assert_eq!(relative(folder, path), name);
    }
}
