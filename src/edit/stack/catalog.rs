//! Collects the blocks of the library and of a project's shared modules.

use std::sync::{Arc, LazyLock};

use super::block::{Block, blocks_in};
use crate::{
    effect::{
        cook::{import_path, library_modules},
        diagnostic::SourceFile,
    },
    project::Folder,
};

/// The blocks that a module can import.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Catalog {
    pub blocks: Vec<Arc<Block>>,
    /// Says of each faulty definition where it is and what is wrong with it.
    pub faults: Vec<String>,
}

static LIBRARY: LazyLock<Catalog> = LazyLock::new(|| {
    let mut catalog = Catalog::default();
    library_modules().for_each(|(module, text)| catalog.add(module, text, Some(module)));
    catalog
});

impl Catalog {
    /// Returns the library's blocks together with those of `files`. Of two files with one import path, the first counts.
    pub fn with<'a>(files: impl IntoIterator<Item = &'a Arc<SourceFile>>) -> Self {
        let mut catalog = LIBRARY.clone();
        for file in files {
            let module = import_path(&file.text);
            if module.is_some() && catalog.blocks.iter().all(|block| block.module != module) {
                catalog.add(&file.name, &file.text, module.as_deref());
            }
        }
        catalog
    }

    pub fn library() -> &'static Self {
        &LIBRARY
    }

    /// Adds the blocks of one file, which messages call `name`.
    pub(super) fn add(&mut self, name: &str, text: &str, module: Option<&str>) {
        for definition in blocks_in(text, module) {
            match definition.map_err(|fault| format!("{name}, {fault}.")) {
                Ok(block) => self.blocks.push(Arc::new(block)),
                Err(fault) if !self.faults.contains(&fault) => self.faults.push(fault),
                Err(_) => {}
            }
        }
    }

    /// Returns the first block whose function has this name.
    pub fn named(&self, function: &str) -> Option<&Arc<Block>> {
        self.blocks.iter().find(|block| block.function == function)
    }
}

/// Reads the shared modules of a project that define blocks.
pub fn shared_modules(folder: &Folder) -> Vec<Arc<SourceFile>> {
    let files = folder.with_suffix(".wgsl").filter_map(|path| folder.text(path).ok());
    files.filter(|file| file.text.contains("@block") && import_path(&file.text).is_some()).collect()
}
