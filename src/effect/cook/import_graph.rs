//! Builds the import graph of a WGSL file: every module that the file imports, directly or indirectly.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    ModuleResolver,
    errors::shader_invalid,
    fingerprint, guards,
    library::{self, builtin_module, prefixes},
    unit::{Import, SourceUnit},
};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Result, SourceFile, did_you_mean},
    source::{TableParameter, limits},
};

/// A root file and all the modules that it imports.
#[derive(Clone, Debug)]
pub struct ImportGraph {
    pub root: Arc<SourceUnit>,
    /// The project's shared modules, sorted so that each comes after the modules that it imports.
    pub shared: Vec<Arc<SourceUnit>>,
    /// The embedded modules that the author's files import by name, and those that their blocks import.
    pub builtin: Vec<&'static str>,
    /// The project's copies of library modules that differ from the embedded versions, and are used instead of
    /// them.
    pub library_copies: BTreeMap<&'static str, Arc<SourceUnit>>,
    /// The `parameters` table of the effect that the root belongs to, which declares a struct in the root.
    pub parameter_table: Vec<TableParameter>,
}

impl ImportGraph {
    /// Builds the graph of one of the engine's shaders, which imports only embedded modules.
    pub fn embedded(path: &str) -> Self {
        let root = Arc::new(SourceUnit::embedded(&library::file(path)));
        Self::without_imports(root)
    }

    fn without_imports(root: Arc<SourceUnit>) -> Self {
        Self {
            root,
            shared: Vec::new(),
            builtin: Vec::new(),
            library_copies: BTreeMap::new(),
            parameter_table: Vec::new(),
        }
    }

    /// Follows the imports of an author's file. A missing or cyclic import is stored in `deferred` instead of being
    /// returned, because Program v3 reports it with the WGSL errors, after the errors in hooks and structs.
    pub fn resolve(
        file: &Arc<SourceFile>,
        resolver: &dyn ModuleResolver,
        deferred: &mut Option<Diagnostic>,
    ) -> Result<Self> {
        let graph = Self::from_root(SourceUnit::read(file, &Default::default())?, resolver, deferred)?;
        graph.authored().try_for_each(guards::check_reserved)?;
        graph.authored().try_for_each(guards::check_globals)?;
        Ok(graph)
    }

    fn from_root(root: SourceUnit, resolver: &dyn ModuleResolver, deferred: &mut Option<Diagnostic>) -> Result<Self> {
        let root = Arc::new(root);
        let mut graph = Self::without_imports(Arc::clone(&root));
        graph.follow_imports(&root, resolver, &mut Vec::new(), deferred)?;
        let mut visited = Vec::new();
        for name in graph.builtin.clone() {
            graph.find_library_copies(name, resolver, &mut Vec::new(), &mut visited)?;
        }
        Ok(graph)
    }

    /// Returns the library module with this import path: the project's copy if there is one, or else the embedded
    /// module.
    pub fn library_module(&self, name: &str) -> Option<&Arc<SourceUnit>> {
        self.library_copies.get(name).or_else(|| library::MODULES.get(name))
    }

    /// Asks the project for its copy of a library module, and of each module that it imports directly or
    /// indirectly. `import_stack` holds the modules through which `name` was reached.
    fn find_library_copies(
        &mut self,
        name: &'static str,
        resolver: &dyn ModuleResolver,
        import_stack: &mut Vec<&'static str>,
        visited: &mut Vec<&'static str>,
    ) -> Result<()> {
        if visited.contains(&name) {
            return Ok(());
        }
        visited.push(name);
        let mut unit = Arc::clone(&library::MODULES[name]);
        let copy = if library::can_be_copied(name) { resolver.library_copy(name)? } else { None };
        if let Some(file) = copy.filter(|file| file.text != unit.file.text) {
            unit = Arc::new(read_library_copy(name, &file)?);
            self.library_copies.insert(name, Arc::clone(&unit));
        }
        import_stack.push(name);
        for import in &unit.imports {
            let Some(imported) = builtin_module(&import.path) else { continue };
            if import_stack.contains(&imported) {
                return Err(import_cycle(&import_stack.join(" -> "), imported, import));
            }
            self.find_library_copies(imported, resolver, import_stack, visited)?;
        }
        import_stack.pop();
        Ok(())
    }

    /// Builds the graph of a complete shader, which may have bindings and preprocessor defines of its own. The
    /// lines that its defines exclude are blanked, so that its defines and the engine's cannot affect each other.
    pub fn of_custom_shader(root: SourceUnit, resolver: &dyn ModuleResolver) -> Result<Self> {
        let mut unresolved = None;
        let graph = Self::from_root(root, resolver, &mut unresolved)?;
        unresolved.map_or(Ok(graph), Err)
    }

    /// Iterates over the files that the author wrote, starting with the root.
    pub fn authored(&self) -> impl Iterator<Item = &SourceUnit> {
        std::iter::once(&self.root).chain(&self.shared).map(Arc::as_ref)
    }

    /// The import paths of the modules that the author's files use.
    pub fn module_names(&self) -> Vec<String> {
        let shared = self.shared.iter().filter_map(|unit| unit.name.clone());
        self.builtin.iter().map(|name| (*name).to_owned()).chain(shared).collect()
    }

    /// Iterates over every file that comes from the project and is not embedded.
    pub fn project_units(&self) -> impl Iterator<Item = &SourceUnit> {
        self.authored().chain(self.library_copies.values().map(Arc::as_ref))
    }

    /// Hashes the source text, without the names of the files.
    pub fn fingerprint(&self) -> String {
        let table: Vec<_> =
            self.parameter_table.iter().map(|entry| format!("{} {}", entry.name, entry.to_json())).collect();
        fingerprint(self.project_units().map(|unit| &unit.file.text).chain(&table))
    }

    /// Hashes the source text, the text that is compiled and the file names. A cached result holds spans, which include
    /// file names.
    pub fn cache_key(&self) -> String {
        let table: Vec<_> = self
            .parameter_table
            .iter()
            .map(|entry| format!("{} {} {}", entry.name, entry.to_json(), entry.span))
            .collect();
        fingerprint(
            self.project_units().flat_map(|unit| [&unit.file.name, &unit.file.text, &unit.preprocessed]).chain(&table),
        )
    }

    /// Adds the modules that `unit` imports to the graph, depth first.
    fn follow_imports(
        &mut self,
        unit: &SourceUnit,
        resolver: &dyn ModuleResolver,
        import_stack: &mut Vec<String>,
        deferred: &mut Option<Diagnostic>,
    ) -> Result<()> {
        for import in &unit.imports {
            if let Some(name) = builtin_module(&import.path).filter(|name| !name.starts_with(library::ENGINE)) {
                // Importing some modules switches on parts of the engine, and a block needs those of its own imports.
                let behind_blocks = library::imports_of(name).filter(|_| name.starts_with(library::BLOCKS));
                for name in std::iter::once(name).chain(behind_blocks) {
                    if !self.builtin.contains(&name) {
                        self.builtin.push(name);
                    }
                }
                continue;
            }
            let Some((name, file)) = find_shared(import, resolver)? else {
                deferred.get_or_insert_with(|| unknown_module(import, resolver));
                continue;
            };
            if import_stack.iter().any(|importer| importer == name) {
                deferred.get_or_insert(import_cycle(&import_stack.join(" -> "), name, import));
            } else if self.shared.iter().all(|module| module.name.as_deref() != Some(name)) {
                limits::IMPORTS.check(self.shared.len() + import_stack.len() + 1, &import.span)?;
                let module = Arc::new(SourceUnit::read(&file, &self.root.defines)?);
                import_stack.push(name.to_owned());
                self.follow_imports(&module, resolver, import_stack, deferred)?;
                import_stack.pop();
                self.shared.push(module);
            }
        }
        Ok(())
    }
}

fn import_cycle(import_stack: &str, name: &str, import: &Import) -> Diagnostic {
    let message = format!("these modules import each other: {import_stack} -> {name}");
    shader_invalid(message, "move what they share into a third module").at(&import.span)
}

/// Reads a project's copy of a library module. Anyone may have written the copy, so it gets the same checks as an
/// author's module.
fn read_library_copy(name: &str, file: &Arc<SourceFile>) -> Result<SourceUnit> {
    let unit = SourceUnit::read(file, &Default::default())?;
    guards::check_reserved(&unit)?;
    guards::check_globals(&unit)?;
    let refuse = |message: String| shader_invalid(message, "delete this file to use today's library");
    if unit.name.as_deref() != Some(name) {
        return Err(refuse(format!("this copy lacks `#define_import_path {name}`")).at(&file.span(0..0)));
    }
    match unit.imports.iter().find(|import| !builtin_module(&import.path).is_some_and(library::can_be_imported_by_copy))
    {
        Some(import) => {
            Err(refuse(format!("a copy of a library module cannot import `{}`", import.path)).at(&import.span))
        }
        None => Ok(unit),
    }
}

/// Finds the project's shared module that an import refers to, and returns its name and its file.
fn find_shared<'a>(import: &'a Import, resolver: &dyn ModuleResolver) -> Result<Option<(&'a str, Arc<SourceFile>)>> {
    if import.path.starts_with(library::ENGINE) {
        return Ok(None);
    }
    for name in prefixes(&import.path) {
        if let Some(file) = resolver.shared_module(name).map_err(|error| error.or_at(&import.span))? {
            return Ok(Some((name, file)));
        }
    }
    Ok(None)
}

fn unknown_module(import: &Import, resolver: &dyn ModuleResolver) -> Diagnostic {
    let shared = resolver.shared_module_names();
    let available: Vec<&str> =
        shared.iter().map(String::as_str).chain(library::public().map(|(name, _)| -> &str { name })).collect();
    if let Some(rest) = import.path.strip_prefix(library::DATA) {
        let name = rest.split("::").next().unwrap_or(rest);
        let hint = did_you_mean(name, available.iter().filter_map(|module| module.strip_prefix(library::DATA)));
        let message = format!("there is no data interface `{name}`");
        return Diagnostic::new(Code::ReflectionUnknownDataInterface, message, "a known data interface", hint)
            .at(&import.span)
            .with("dataInterface", name);
    }
    let nearest = prefixes(&import.path)
        .take(2)
        .find_map(|name| crate::effect::diagnostic::closest(name, available.iter().copied()));
    let hint = match nearest {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "add a .wgsl file under the project root that starts with `#define_import_path` and the module's name"
            .to_owned(),
    };
    shader_invalid(format!("no module provides `{}`", import.path), hint)
        .with("causeCode", "shader-import-not-found")
        .at(&import.span)
}
