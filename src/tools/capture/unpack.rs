//! Writes a repro as an editable project.

use std::path::{Path, PathBuf};

use super::repro::repro_of;
use crate::{
    effect::{
        diagnostic::Result,
        source::{Manifest, View},
    },
    project::{CompiledScene, Output, Overwrite, PackedSources, RECORDED_SCENE, Replace, Repro, free_name},
};

/// Writes the source files of an opened repro into `folder`, with a scene that plays the recorded inputs. Returns the
/// path of that scene.
pub fn unpack(compiled: &CompiledScene, folder: &Path, overwrite: &Overwrite) -> Result<PathBuf> {
    let Repro { manifest, screenshot, .. } = repro_of(compiled)?;
    // Packing again leaves out every entry of the zip that the effect does not read.
    let packed = PackedSources::new(compiled)?;
    let mut scene = compiled.with_recorded_inputs(&manifest.inputs, manifest.view.environment);
    packed.with_packed_paths(compiled).set_effect_paths(&mut scene, "", true);
    let mut files = packed.files;
    // A repro that was captured from an unpacked repro already has a scene of this name.
    let mut name = RECORDED_SCENE.to_owned();
    while files.keys().any(|taken| taken.eq_ignore_ascii_case(&name)) {
        name.insert_str(0, "next-");
    }
    let note = note_text(manifest);
    files.insert(name.clone(), scene.to_text().into_bytes().into());
    let screenshot = screenshot.as_deref().map(|png| ("repro-screenshot", "png", png));
    for (stem, extension, bytes) in std::iter::once(("repro-note", "txt", note.as_bytes())).chain(screenshot) {
        let is_taken =
            |stem: &str| files.keys().any(|taken| taken.eq_ignore_ascii_case(&format!("{stem}.{extension}")));
        files.insert(format!("{}.{extension}", free_name(stem, is_taken)), bytes.into());
    }
    let mut output = Output::new(folder, compiled, overwrite);
    files.iter().try_for_each(|(name, bytes)| output.add_bytes(name, Replace::IfUnchangedExport, bytes))?;
    output.commit()?;
    Ok(folder.join(name))
}

/// Returns the text of the note file: the artist's note, and the view settings that a scene file cannot store.
fn note_text(manifest: &Manifest) -> String {
    let Manifest { tick, hz, adapter, note, range, view: View { camera, isolated, hidden, .. }, .. } = manifest;
    let mut lines = vec![format!("Tick {tick} at {hz} ticks a second, on {}.", adapter.name)];
    lines.extend(range.iter().map(|range| format!("Ticks {} to {} were looping.", range.start, range.end)));
    lines.extend(camera.map(|camera| format!("The screenshot is from a camera of its own: {}.", camera.to_json())));
    lines.extend(isolated.iter().map(|(player, id)| format!("`{id}` of player {player} was isolated.")));
    lines.extend(
        hidden
            .iter()
            .map(|((player, id), renderer)| format!("Renderer {renderer} of `{id}` of player {player} was hidden.")),
    );
    format!("{}\n\n{note}\n", lines.join("\n"))
}
