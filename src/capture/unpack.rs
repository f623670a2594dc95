//! Writes a repro as an editable project.

use std::path::{Path, PathBuf};

use super::repro::repro_of;
use crate::{
    diagnostic::Outcome,
    project::{RECORDED_SCENE, Repro, Show, create_files},
};

/// Writes an opened repro's files into `folder`, with a scene that plays its inputs, and gives that
/// scene's path. If any of the files is there already, it writes nothing.
pub fn unpack(show: &Show, folder: &Path) -> Outcome<PathBuf> {
    let Repro { manifest, screenshot, files } = repro_of(show)?;
    let mut scene = show.recorded(&manifest.inputs, manifest.view.stage);
    show.name_effects(&mut scene, &manifest.root, true);
    // A repro of an unpacked repro has such a scene already.
    let mut name = RECORDED_SCENE.to_owned();
    while files.contains_key(&name) {
        name.insert_str(0, "next-");
    }
    let note = format!(
        "Tick {} at {} ticks a second, on {}.\n\n{}\n",
        manifest.tick, manifest.hz, manifest.adapter.name, manifest.note
    );
    let mut files = files.clone();
    files.extend(
        [
            (name.clone(), scene.to_text().into_bytes()),
            ("repro-note.txt".to_owned(), note.into_bytes()),
            ("repro-screenshot.png".to_owned(), screenshot.clone()),
        ]
        .map(|(name, bytes)| (name, bytes.into())),
    );
    create_files(folder, &files)?;
    Ok(folder.join(name))
}
