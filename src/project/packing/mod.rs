//! Copies a show's sources into a form that is safe to send, for a repro or a `.vfxprogram`.
//!
//! The copy plays the same, has only what the load read, names no folder outside the project, and can be
//! written on any operating system.

mod images;
mod json;
mod layout;
mod meshes;
mod text;

use std::sync::Arc;

pub use self::{
    json::change_strings,
    text::{last_part, without_folders},
};

use self::layout::Layout;
use super::{
    Files, Folder, Project, Show, cooked_file,
    paths::{IMAGES, has_suffix, parent, split_asset},
};
use crate::{
    diagnostic::{Checked, Diagnostic, Outcome},
    source::RandomStream,
};

/// The folder to which files from outside the project move.
const EXTERNAL: &str = "external/";

/// Whether a file is in one of the numbered folders that packing makes there.
pub(super) fn is_in_external_folder(path: &str) -> bool {
    parent(path).strip_prefix(EXTERNAL).is_some_and(|number| number.parse::<u32>().is_ok())
}

/// The sources of a show, all below one root.
pub struct Packed {
    pub files: Files,
    /// The new path of the file that plays, and of each of the show's effects.
    pub entry: String,
    pub paths: Vec<String>,
}

impl Packed {
    pub fn new(show: &Show) -> Outcome<Self> {
        let layout = Layout::new(show);
        let mut files = Files::new();
        for (path, bytes) in &show.sources {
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
            } else if has_suffix(path, cooked_file::SUFFIX) {
                Some(cooked_again(show, path)?.into_bytes())
            } else {
                None
            };
            files.insert(layout.moved(path), cleaned.map_or_else(|| Arc::clone(bytes), Into::into));
        }
        let paths = show.paths.iter().map(|path| layout.moved(path)).collect();
        Ok(Self { files, entry: layout.moved(&show.entry), paths })
    }

    /// Loads `entry` from these files alone.
    pub(super) fn load(&self, entry: &str, random: RandomStream) -> Checked<Show> {
        let mut project = Project::new(Folder::in_memory("", Arc::new(self.files.clone())), Some(entry.to_owned()));
        project.random = Some(random);
        project.load().show
    }

    /// Whether `show`, loaded from these files, plays the effects that were packed, in their order.
    pub fn is_played_by(&self, show: &Show) -> bool {
        show.paths.iter().map(|path| split_asset(path).0).eq(self.paths.iter().map(|path| split_asset(path).0))
    }
}

/// A cooked program holds files of its own, which whoever cooked it may not have cleaned.
fn cooked_again(show: &Show, path: &str) -> Outcome<String> {
    let (folder, entry) = cooked_file::open(&Folder::in_memory("", Arc::new(show.sources.clone())), path)?;
    cooked_file::cooked_file(&Project::new(folder, Some(entry)).load()).map_err(Diagnostic::first)
}
