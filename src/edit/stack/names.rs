//! Keeps the names of a module right while its blocks change: how a library item is spelled, which imports come and go,
//! and whether a statement still finds what it uses.

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::{block::HookKind, read::Stack};
use crate::{
    edit::wgsl::{with_import, without_import},
    effect::cook::{DATA_MODULES, is_interface_item, library_item, module_declaring},
};

impl Stack {
    /// Whether the module declares a copy of an item of the library, as an exported one does.
    pub(super) fn has_copy_of(&self, module: Option<&str>, item: &str) -> bool {
        let own = || self.unit.item_range(item).map(|range| &self.text()[range]);
        // The first line of the comment tells a copy from a namesake, also where the export has renamed what it calls.
        self.used_names.contains(item)
            && own()
                .zip(module.and_then(|module| library_item(module, item)))
                .is_some_and(|(own, original)| own.lines().next() == original.lines().next())
    }

    /// Whether a name at the top level of the module refers to something.
    fn binds(&self, name: &str) -> bool {
        self.unit.imported_path(name) != name || self.unit.items().contains(&name)
    }

    /// Returns how a hook can refer to an item of `module`. That is its own name unless something else has that name, in
    /// which case it is the full path, which needs no import.
    pub(super) fn spelling(&self, hook: HookKind, module: &str, item: &str) -> String {
        let path = format!("{module}::{item}");
        let imports = self.unit.imports.iter().filter(|import| import.path == path);
        let is_free = !self.binds(item) && !BUILTIN_IDENTIFIERS.contains(&item) || self.has_copy_of(Some(module), item);
        let mut names = imports.filter_map(|import| import.alias.as_deref()).chain(is_free.then_some(item));
        names.find(|name| !self.section(hook).locals.contains(*name)).map_or(path.clone(), str::to_owned)
    }

    /// Returns the text with the imports that an edit of `before` has made necessary, and without those that it has left
    /// unused. `modules` gives the module of each name that the edit has written. Fails with a name that refers to
    /// nothing any more.
    pub(super) fn with_imports_updated(&self, before: &Self, modules: &[ItemPath]) -> Result<String, String> {
        let mut text = self.text().to_owned();
        for (section, earlier) in self.sections.iter().zip(&before.sections) {
            let is_new = |name: &&String| !earlier.globals.contains(name) && !name.contains("::");
            for name in section.globals.iter().filter(is_new) {
                let written = modules.iter().find(|path| path.item == *name).map(|path| &*path.module);
                let module = written
                    .or_else(|| self.catalog.named(name)?.module.as_deref())
                    .or_else(|| module_declaring(name).filter(|module| !module.starts_with(DATA_MODULES)));
                let is_predeclared = BUILTIN_IDENTIFIERS.contains(&&**name)
                    || ["true", "false"].contains(&&**name)
                    || is_interface_item(name);
                match module {
                    // The name of a variable that has gone out of scope must not turn into the library's namesake.
                    _ if earlier.locals.contains(name) => return Err(name.clone()),
                    _ if self.binds(name) => {}
                    Some(module) => text = with_import(&text, module, name),
                    None if is_predeclared => {}
                    None => return Err(name.clone()),
                }
            }
        }
        for import in &self.unit.imports {
            // A data interface is paired with the emitter's JSON, and a struct may be needed without being named.
            let is_optional = |name: &&str| !import.path.starts_with(DATA_MODULES) && !name.starts_with("Vfx");
            let has_fallen_unused = |name: &&str| before.used_names.contains(*name) && !self.used_names.contains(*name);
            if let Some(name) = import.alias.as_deref().filter(is_optional).filter(has_fallen_unused) {
                text = without_import(&text, name);
            }
        }
        Ok(text)
    }
}

/// An item of a module that can be imported.
pub(super) struct ItemPath {
    pub module: String,
    pub item: String,
}
