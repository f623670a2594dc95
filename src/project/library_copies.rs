//! Copies of Emberscope's WGSL library modules inside a project. A repro carries such copies, so that later changes
//! to the library do not affect how it plays.

use std::sync::Arc;

use super::{CompiledScene, Files, Folder};
use crate::effect::{
    cook::library_text,
    diagnostic::{Result, SourceFile},
    source::limits,
};

/// Returns the path at which a project keeps its copy of the library module with this import path. The blocks have a
/// folder of their own, because `emberscope::blocks::forces` and `emberscope::forces` are different modules.
fn path_of(name: &str) -> String {
    format!("emberscope-library/{}.wgsl", name.split("::").skip(1).collect::<Vec<_>>().join("/"))
}

impl Folder {
    /// Returns the project's copy of a library module, if it has one.
    pub(super) fn library_copy(&self, name: &'static str) -> Result<Option<Arc<SourceFile>>> {
        self.usage().record_library_module(name);
        let path = path_of(name);
        match self.peek(&path, limits::TEXT_BYTES) {
            // A repro's copy that equals the built-in module is not counted as a source, so `unpack` leaves it out.
            Ok(bytes) if self.is_on_disk() || *bytes != *library_text(name).as_bytes() => self.text(&path).map(Some),
            _ => Ok(None),
        }
    }
}

/// Adds the built-in text of each library module that the scene uses, unless `files` already has a copy of it.
pub fn add_library_copies(compiled: &CompiledScene, files: &mut Files) {
    for name in compiled.usage.library_modules() {
        files.entry(path_of(name)).or_insert_with(|| library_text(name).as_bytes().into());
    }
}
