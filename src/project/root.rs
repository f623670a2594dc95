//! Chooses the root folder of a project that is opened through one of its files.

use std::path::{self, Path, PathBuf};

use super::{
    Folder, RECORDED_SCENE,
    disk_paths::canonical_folder,
    paths::{PACK, SCENE, has_suffix, resolve_relative, split_asset},
};
use crate::effect::source::Scene;

/// Finds the nearest ancestor folder of a pack that is named `assets`.
pub(super) fn assets_above(pack: &Path) -> Option<PathBuf> {
    let as_written = pack.parent()?;
    let real = canonical_folder(as_written)?;
    let is_assets = |folder: &&Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("assets"));
    let Some(found) = real.ancestors().find(is_assets) else {
        // `assets` may be a link to a folder of another name, or hold a link to the pack's folder.
        let absolute = path::absolute(Path::new(".").join(as_written)).ok()?;
        let mut ancestors = absolute.ancestors().take_while(|folder| folder.file_name().is_some());
        return ancestors.find(is_assets).map(Path::to_owned);
    };
    // Messages are shorter with the path as it was written.
    Some(
        as_written
            .ancestors()
            .find(|folder| canonical_folder(folder).as_deref() == Some(found))
            .unwrap_or(found)
            .to_owned(),
    )
}

/// Returns the default root for the file at `path`, which is normally the file's folder. For a pack, or a scene
/// that plays one, the root is the pack's `assets` folder. An unpacked repro always uses its own folder.
pub fn default_for(path: &Path) -> PathBuf {
    let folder = path.parent().unwrap_or(Path::new(""));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let assets_of_played_pack = || {
        let scene = Scene::parse(&Folder::on_disk(folder).text(&name).ok()?).ok()?;
        let pack = scene
            .players
            .iter()
            .map(|player| split_asset(&player.effect.name).0)
            .find(|name| has_suffix(name, PACK))?;
        assets_above(&folder.join(resolve_relative("", pack))).filter(|assets| {
            canonical_folder(assets)
                .zip(canonical_folder(folder))
                .is_some_and(|(assets, scene_folder)| !assets.starts_with(scene_folder))
        })
    };
    let assets = if has_suffix(&name, PACK) {
        assets_above(path)
    } else {
        (has_suffix(&name, SCENE) && !folder.join(RECORDED_SCENE).exists()).then(assets_of_played_pack).flatten()
    };
    assets.unwrap_or_else(|| folder.to_owned())
}
