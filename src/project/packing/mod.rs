//! Packs the sources of a compiled scene into a form that is safe to share, for a repro or a `.vfxprogram`.
//!
//! The packed copy plays identically, contains only what the load read, mentions no folder outside the project, and
//! can be written on any operating system.

mod images;
mod json;
mod layout;
mod meshes;
mod program;
mod text;

use std::sync::Arc;

pub use self::{
    json::change_strings,
    program::{cooked_file, cooked_show},
    text::{last_part, without_folders},
};

use self::layout::Layout;
use super::{
    Files, Folder, Project, Show,
    cooked_file::{SUFFIX as PROGRAM_SUFFIX, open as open_program},
    paths::{IMAGES, has_suffix, split_asset},
};
use crate::{
    diagnostic::{Checked, Diagnostic, Outcome},
    source::RandomStream,
};

/// The sanitized source files of a compiled scene, all under one root.
pub struct Packed {
    pub files: Files,
    /// The path of the entry among the packed files.
    pub entry: String,
    /// The path of each of the scene's effects among the packed files.
    pub paths: Vec<String>,
}

impl Packed {
    pub fn new(compiled: &Show) -> Outcome<Self> {
        let layout = Layout::new(compiled);
        let mut files = Files::new();
        for (path, bytes) in &compiled.sources {
            let cleaned = if has_suffix(path, ".json") {
                json::cleaned(&layout, path, bytes)
            } else if has_suffix(path, ".gltf") || has_suffix(path, ".glb") {
                meshes::cleaned_gltf(&layout, path, bytes)
            } else if has_suffix(path, ".obj") {
                Some(meshes::cleaned_obj(bytes))
            } else if has_suffix(path, ".wgsl") {
                str::from_utf8(bytes).ok().map(|code| text::cleaned_wgsl(code).into_bytes())
            } else if IMAGES.iter().any(|suffix| has_suffix(path, suffix)) {
                images::without_metadata(path, bytes)
            } else if has_suffix(path, PROGRAM_SUFFIX) {
                Some(cooked_again(compiled, path)?.into_bytes())
            } else {
                None
            };
            files.insert(layout.moved(path), cleaned.map_or_else(|| Arc::clone(bytes), Into::into));
        }
        let paths = compiled.paths.iter().map(|path| layout.moved(path)).collect();
        Ok(Self { files, entry: layout.moved(&compiled.entry), paths })
    }

    /// Loads `entry` from these files alone.
    pub(super) fn load(&self, entry: &str, random: RandomStream) -> Checked<Show> {
        let mut project = Project::new(Folder::in_memory("", Arc::new(self.files.clone())), Some(entry.to_owned()));
        project.random = Some(random);
        project.load().show
    }

    /// Whether `compiled`, which was loaded from these files, plays the packed effects in their original order.
    pub fn is_played_by(&self, compiled: &Show) -> bool {
        compiled.paths.iter().map(|path| split_asset(path).0).eq(self.paths.iter().map(|path| split_asset(path).0))
    }
}

/// Cooks a `.vfxprogram` again, because whoever cooked it may not have sanitized the files embedded in it.
fn cooked_again(compiled: &Show, path: &str) -> Outcome<String> {
    let (folder, entry) = open_program(&Folder::in_memory("", Arc::new(compiled.sources.clone())), path)?;
    cooked_file(&Project::new(folder, Some(entry)).load()).map_err(Diagnostic::first)
}
