//! The copies of library modules that a repro carries, so that a later change to the library does not change it.

use std::sync::Arc;

use super::{Files, Folder, Show};
use crate::{
    cook::library_text,
    diagnostic::{Outcome, SourceFile},
    source::limits,
};

/// Where a project keeps its copy of the module with this import path.
fn path_of(name: &str) -> String {
    format!("emberscope-library/{}.wgsl", name.rsplit("::").next().unwrap_or(name))
}

impl Folder {
    /// Its copy of a library module, if it has one.
    pub(super) fn library_copy(&self, name: &'static str) -> Outcome<Option<Arc<SourceFile>>> {
        self.usage().note_library_module(name);
        let path = path_of(name);
        match self.peek(&path, limits::TEXT_BYTES) {
            // A repro's copy that equals today's module is no source, so `unpack` leaves it out.
            Ok(bytes) if self.is_on_disk() || *bytes != *library_text(name).as_bytes() => self.text(&path).map(Some),
            _ => Ok(None),
        }
    }
}

/// Adds today's text of each library module that the show uses, unless `files` has a copy of it.
pub fn add_library_copies(show: &Show, files: &mut Files) {
    for name in show.usage.library_modules() {
        files.entry(path_of(name)).or_insert_with(|| library_text(name).as_bytes().into());
    }
}
