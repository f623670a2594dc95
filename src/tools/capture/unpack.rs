//! Writes a repro as an editable project.

use std::path::{Path, PathBuf};

use super::repro::repro_of;
use crate::{
    diagnostic::Outcome,
    project::{Output, Overwrite, Packed, RECORDED_SCENE, Replace, Repro, Show, free_name},
    source::{Manifest, View},
};

/// Writes the files that an opened repro reads into `folder`, with a scene that plays its inputs, and gives that
/// scene's path.
pub fn unpack(show: &Show, folder: &Path, overwrite: &Overwrite) -> Outcome<PathBuf> {
    let Repro { manifest, screenshot, .. } = repro_of(show)?;
    // Packing again leaves out every entry of the zip that the effect does not read.
    let Packed { mut files, paths, .. } = Packed::new(show)?;
    let mut scene = show.recorded(&manifest.inputs, manifest.view.stage);
    Show { paths, ..show.clone() }.name_effects(&mut scene, "", true);
    // A repro of an unpacked repro has such a scene already.
    let mut name = RECORDED_SCENE.to_owned();
    while files.keys().any(|taken| taken.eq_ignore_ascii_case(&name)) {
        name.insert_str(0, "next-");
    }
    let note = note(manifest);
    files.insert(name.clone(), scene.to_text().into_bytes().into());
    let screenshot = screenshot.as_deref().map(|png| ("repro-screenshot", "png", png));
    for (stem, ending, bytes) in std::iter::once(("repro-note", "txt", note.as_bytes())).chain(screenshot) {
        let is_taken = |stem: &str| files.keys().any(|taken| taken.eq_ignore_ascii_case(&format!("{stem}.{ending}")));
        files.insert(format!("{}.{ending}", free_name(stem, is_taken)), bytes.into());
    }
    let mut output = Output::new(folder, show, overwrite);
    files.iter().try_for_each(|(name, bytes)| output.add_bytes(name, Replace::IfOurs, bytes))?;
    output.commit()?;
    Ok(folder.join(name))
}

/// The artist's words, and how the moment was looked at, as far as a scene has no key for that.
fn note(manifest: &Manifest) -> String {
    let Manifest { tick, hz, adapter, note, range, view: View { camera, isolated, hidden, .. }, .. } = manifest;
    let mut lines = vec![format!("Tick {tick} at {hz} ticks a second, on {}.", adapter.name)];
    lines.extend(range.iter().map(|range| format!("Ticks {} to {} were looping.", range.start, range.end)));
    lines.extend(camera.map(|camera| format!("The screenshot is from a camera of its own: {}.", camera.to_json())));
    lines.extend(isolated.iter().map(|(player, id)| format!("`{id}` of player {player} was isolated.")));
    lines.extend(
        hidden.iter().map(|((player, id), at)| format!("Renderer {at} of `{id}` of player {player} was hidden.")),
    );
    format!("{}\n\n{note}\n", lines.join("\n"))
}
