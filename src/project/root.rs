//! Chooses the root of a project that is opened by one of its files.

use std::path::{self, Component, Path, PathBuf};

use super::{
    Folder, RECORDED_SCENE,
    paths::{PACK, SCENE, beside, has_suffix, split_asset, with_slashes},
};
use crate::source::Scene;

/// The way from the folder `root` to the file `path`. One that is written through the root is kept, links and all.
pub fn below(root: &Path, path: &Path) -> Option<String> {
    let way = way(root, path.parent()?)?;
    match path.strip_prefix(root) {
        Ok(written) if written.components().all(|part| matches!(part, Component::Normal(_))) => with_slashes(written),
        _ => Some(format!("{}{}", &way["./".len()..], path.file_name()?.to_str()?)),
    }
}

/// The way from one folder to another, ending in `/`. There is none between two of Windows's drives.
pub fn way(from: &Path, to: &Path) -> Option<String> {
    let (from, to) = (resolved(from)?, resolved(to)?);
    let (ups, shared) = from.ancestors().enumerate().find(|(_, ancestor)| to.starts_with(ancestor))?;
    let down = to.strip_prefix(shared).ok()?.iter().map(|part| Some(format!("{}/", part.to_str()?)));
    Some(format!("./{}{}", "../".repeat(ups), down.collect::<Option<String>>()?))
}

fn resolved(folder: &Path) -> Option<PathBuf> {
    dunce::canonicalize(Path::new(".").join(folder)).ok()
}

/// The nearest folder above a pack that is named `assets`.
fn assets_above(pack: &Path) -> Option<PathBuf> {
    let (written, real) = (pack.parent()?, resolved(pack.parent()?)?);
    let is_assets = |folder: &&Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("assets"));
    let Some(found) = real.ancestors().find(is_assets) else {
        // `assets` may be a link to a folder of another name, or hold a link to the pack's folder.
        let absolute = path::absolute(Path::new(".").join(written)).ok()?;
        let mut above = absolute.ancestors().take_while(|folder| folder.file_name().is_some());
        return above.find(is_assets).map(Path::to_owned);
    };
    // Messages are shorter with the path as it was written.
    Some(written.ancestors().find(|folder| resolved(folder).as_deref() == Some(found)).unwrap_or(found).to_owned())
}

/// The file's folder. For a pack, or a scene that plays one, it is the pack's `assets` folder,
/// except that an unpacked repro keeps to its own files.
pub fn default_for(path: &Path) -> PathBuf {
    let (folder, name) =
        (path.parent().unwrap_or(Path::new("")), path.file_name().unwrap_or_default().to_string_lossy());
    let played = || {
        let scene = Scene::parse(&Folder::on_disk(folder).text(&name).ok()?).ok()?;
        let pack = scene
            .players
            .iter()
            .map(|player| split_asset(&player.effect.name).0)
            .find(|name| has_suffix(name, PACK))?;
        assets_above(&folder.join(beside("", pack))).filter(|assets| {
            resolved(assets).zip(resolved(folder)).is_some_and(|(assets, own)| !assets.starts_with(own))
        })
    };
    let assets = if has_suffix(&name, PACK) {
        assets_above(path)
    } else {
        (has_suffix(&name, SCENE) && !folder.join(RECORDED_SCENE).exists()).then(played).flatten()
    };
    assets.unwrap_or_else(|| folder.to_owned())
}
