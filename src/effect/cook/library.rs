//! Gives access to the WGSL that is embedded in the binary: the engine's shaders and the library that authors
//! import.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use super::unit::{self, SourceUnit};
use crate::effect::diagnostic::SourceFile;

pub const PRELUDE: &str = "forgeax_vfx::prelude";
pub const PLAYER: &str = "emberscope::player";
pub const SPACE: &str = "emberscope::space";
pub const EVENTS: &str = "emberscope::events";
pub const FORCES: &str = "emberscope::forces";
pub const RIBBON: &str = "emberscope::ribbon";
/// The one module of the engine that a copied module may import. It has no bindings, and is never copied itself.
const FRAMES: &str = "emberscope::engine::frames";
pub const COLLIDE: &str = "emberscope::collide";
pub const SURFACE: &str = "emberscope::surface";
/// The prefix of the import paths of the modules that hold the behaviour stack's blocks.
pub const BLOCKS: &str = "emberscope::blocks::";
/// The prefix of the import paths of the data interfaces.
pub const DATA: &str = "forgeax_vfx::data::";
/// Modules under this path hold the engine's bindings, and authors cannot import them.
pub const ENGINE: &str = "emberscope::engine::";
/// The name of the built-in emitter module, which an effect can use without having a file for it.
pub const DEFAULT_MODULE: &str = "forgeax_vfx::default";

#[derive(rust_embed::Embed)]
#[folder = "shaders"]
struct Shaders;

/// Returns an embedded shader, given its path under `shaders/`.
pub fn file(path: &str) -> Arc<SourceFile> {
    let embedded = Shaders::get(path).unwrap_or_else(|| panic!("no shader is embedded as {path}"));
    SourceFile::new(format!("builtin/{path}"), &String::from_utf8_lossy(&embedded.data))
}

/// Every embedded module that can be imported, by its import path.
pub static MODULES: LazyLock<BTreeMap<String, Arc<SourceUnit>>> = LazyLock::new(|| {
    let modules = Shaders::iter().map(|path| file(&path)).filter_map(|file| {
        let name = unit::import_path(&file.text)?;
        let unit = SourceUnit::embedded(&file);
        Some((name, Arc::new(unit)))
    });
    modules.collect()
});

/// The modules that an author may import.
pub fn public() -> impl Iterator<Item = (&'static str, &'static Arc<SourceUnit>)> {
    let modules = MODULES.iter().map(|(name, unit)| (name.as_str(), unit));
    modules.filter(|(name, _)| !name.starts_with(ENGINE))
}

/// The import paths of the public library modules, and of the private helper modules that only they use.
pub fn library_module_names() -> impl Iterator<Item = &'static str> {
    let modules = MODULES.iter().filter(|(_, unit)| unit.file.name.starts_with("builtin/library/"));
    modules.map(|(name, _)| name.as_str())
}

/// Whether a repro can carry a copy of this module. A module that uses the engine's private WGSL, or holds one of
/// its bindings, works only with the version of the engine that it came with.
pub fn can_be_copied(name: &str) -> bool {
    let is_private = |path: &str| path.starts_with(ENGINE) || path.starts_with(DATA);
    !is_private(name) && MODULES.contains_key(name) && imports_of(name).all(can_be_imported_by_copy)
}

pub fn can_be_imported_by_copy(name: &str) -> bool {
    name == FRAMES || can_be_copied(name)
}

/// Returns the name of the embedded module that an import path refers to, if there is one.
pub fn builtin_module(path: &str) -> Option<&'static str> {
    prefixes(path).find_map(|name| Some(MODULES.get_key_value(name)?.0.as_str()))
}

/// Iterates over the prefixes of an import path, longest first. Any of them could be the module's name.
pub fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once("::")?.0))
}

/// The modules that an embedded module imports directly.
pub fn imports_of(name: &str) -> impl Iterator<Item = &'static str> {
    MODULES[name].imports.iter().filter_map(|import| builtin_module(&import.path))
}

/// Whether an item of a data interface with this name is meant for authors, and is not one of its helpers.
pub fn is_interface_item(name: &str) -> bool {
    ["forgeax_vfx_", "vfx_", "Vfx"].iter().any(|prefix| name.starts_with(prefix)) || name == "structured_input"
}

/// Returns the embedded source of the library module with this import path.
pub fn library_text(name: &str) -> &'static str {
    &MODULES[name].file.text
}

/// Returns the declaration of an item of an embedded module, with the comment above it.
pub fn library_item(module: &str, item: &str) -> Option<&'static str> {
    let unit = MODULES.get(module)?;
    Some(&unit.preprocessed[unit.item_range(item)?])
}

/// Returns the import path of the public module that declares `item`.
pub fn module_declaring(item: &str) -> Option<&'static str> {
    public().find(|(_, unit)| unit.items().contains(&item)).map(|(name, _)| name)
}

/// The import path and the text of each module that an author may import.
pub fn library_modules() -> impl Iterator<Item = (&'static str, &'static str)> {
    public().map(|(name, unit)| (name, &*unit.file.text))
}

/// The module that [`DEFAULT_MODULE`] names.
pub fn default_module() -> Arc<SourceFile> {
    file("library/default.vfx.wgsl")
}
