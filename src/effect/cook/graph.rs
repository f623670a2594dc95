//! Finds every module that a file imports, directly or not.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Modules, fingerprint, guards, library,
    unit::{Import, Unit, shader_invalid},
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome, SourceFile, did_you_mean},
    source::limits,
};

/// A root file and the modules beneath it.
#[derive(Clone, Debug)]
pub struct Graph {
    pub root: Arc<Unit>,
    /// The project's own modules, each after those that it imports.
    pub shared: Vec<Arc<Unit>>,
    /// The embedded modules that the author's files import by name.
    pub builtin: Vec<&'static str>,
    /// The project's copies of library modules that differ from today's, and take their place.
    pub library_copies: BTreeMap<&'static str, Arc<Unit>>,
}

/// The paths that could name the module of an import, longest first.
fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once("::")?.0))
}

/// The embedded module to which an import binds.
pub fn builtin_module(path: &str) -> Option<&'static str> {
    prefixes(path).find_map(|name| Some(library::MODULES.get_key_value(name)?.0.as_str()))
}

impl Graph {
    /// A graph of one of our own shaders, which imports only embedded modules.
    pub fn embedded(path: &str) -> Self {
        let root = Arc::new(Unit::embedded(&library::file(path)));
        Self { root, shared: Vec::new(), builtin: Vec::new(), library_copies: BTreeMap::new() }
    }

    /// Follows the imports of an author's file. A missing one is kept for `deferred`, because
    /// the format reports it with the WGSL errors, after the hooks and structs.
    pub fn resolve(file: &Arc<SourceFile>, resolver: &dyn Modules, deferred: &mut Option<Diagnostic>) -> Outcome<Self> {
        let graph = Self::below(Unit::read(file, &Default::default())?, resolver, deferred)?;
        graph.authored().try_for_each(guards::check_reserved)?;
        graph.authored().try_for_each(guards::check_globals)?;
        Ok(graph)
    }

    fn below(root: Unit, resolver: &dyn Modules, deferred: &mut Option<Diagnostic>) -> Outcome<Self> {
        let root = Arc::new(root);
        let mut graph =
            Self { root: Arc::clone(&root), shared: Vec::new(), builtin: Vec::new(), library_copies: BTreeMap::new() };
        graph.follow(&root, resolver, &mut Vec::new(), deferred)?;
        let mut visited = Vec::new();
        for name in graph.builtin.clone() {
            graph.find_library_copies(name, resolver, &mut Vec::new(), &mut visited)?;
        }
        Ok(graph)
    }

    /// The library module with this import path, as this graph has it.
    pub fn library_module(&self, name: &str) -> Option<&Arc<Unit>> {
        self.library_copies.get(name).or_else(|| library::MODULES.get(name))
    }

    /// Asks the project for its copy of a library module and of each that this imports, directly or not.
    /// `trail` holds the modules through which it was reached.
    fn find_library_copies(
        &mut self,
        name: &'static str,
        resolver: &dyn Modules,
        trail: &mut Vec<&'static str>,
        visited: &mut Vec<&'static str>,
    ) -> Outcome<()> {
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
        trail.push(name);
        for import in &unit.imports {
            let Some(imported) = builtin_module(&import.path) else { continue };
            if trail.contains(&imported) {
                return Err(import_cycle(&trail.join(" -> "), imported, import));
            }
            self.find_library_copies(imported, resolver, trail, visited)?;
        }
        trail.pop();
        Ok(())
    }

    /// The graph of a whole shader, which has bindings of its own. The lines that its switches leave out
    /// are blanked, so that the switches and ours cannot meet.
    pub fn of_switched(root: Unit, resolver: &dyn Modules) -> Outcome<Self> {
        let mut unresolved = None;
        let mut graph = Self::below(root, resolver, &mut unresolved)?;
        for unit in &mut graph.shared {
            *unit = Arc::new(Unit::read(&SourceFile::new(&*unit.file.name, &unit.active), &Default::default())?);
        }
        unresolved.map_or(Ok(graph), Err)
    }

    /// The files that the author wrote, the root first.
    pub fn authored(&self) -> impl Iterator<Item = &Unit> {
        std::iter::once(&self.root).chain(&self.shared).map(Arc::as_ref)
    }

    /// The import paths of the modules that the author's files use.
    pub fn module_names(&self) -> Vec<String> {
        let shared = self.shared.iter().filter_map(|unit| unit.name.clone());
        self.builtin.iter().map(|name| (*name).to_owned()).chain(shared).collect()
    }

    /// Every file that is not embedded.
    fn project_units(&self) -> impl Iterator<Item = &Unit> {
        self.authored().chain(self.library_copies.values().map(Arc::as_ref))
    }

    /// Identifies the code, whatever its files are called.
    pub fn fingerprint(&self) -> String {
        fingerprint(self.project_units().map(|unit| &unit.file.text))
    }

    /// Identifies the code and the files' names, which its places hold.
    pub fn cache_key(&self) -> String {
        fingerprint(self.project_units().flat_map(|unit| [&unit.file.name, &unit.file.text]))
    }

    fn follow(
        &mut self,
        unit: &Unit,
        resolver: &dyn Modules,
        trail: &mut Vec<String>,
        deferred: &mut Option<Diagnostic>,
    ) -> Outcome<()> {
        for import in &unit.imports {
            if let Some(name) = builtin_module(&import.path).filter(|name| !name.starts_with(library::ENGINE)) {
                if !self.builtin.contains(&name) {
                    self.builtin.push(name);
                }
                continue;
            }
            let Some((name, file)) = find_shared(import, resolver)? else {
                deferred.get_or_insert_with(|| unknown_module(import, resolver));
                continue;
            };
            if trail.iter().any(|open| open == name) {
                deferred.get_or_insert(import_cycle(&trail.join(" -> "), name, import));
            } else if self.shared.iter().all(|known| known.name.as_deref() != Some(name)) {
                limits::IMPORTS.check(self.shared.len() + trail.len() + 1, &import.place)?;
                let module = Arc::new(Unit::read(&file, &self.root.defines)?);
                trail.push(name.to_owned());
                self.follow(&module, resolver, trail, deferred)?;
                trail.pop();
                self.shared.push(module);
            }
        }
        Ok(())
    }
}

fn import_cycle(trail: &str, name: &str, import: &Import) -> Diagnostic {
    let message = format!("these modules import each other: {trail} -> {name}");
    shader_invalid(message, "move what they share into a third module").at(&import.place)
}

/// A copy comes from a file that anyone may have written, so it is checked as an author's module is.
fn read_library_copy(name: &str, file: &Arc<SourceFile>) -> Outcome<Unit> {
    let unit = Unit::read(file, &Default::default())?;
    guards::check_reserved(&unit)?;
    guards::check_globals(&unit)?;
    let refuse = |message: String| shader_invalid(message, "delete this file to use today's library");
    if unit.name.as_deref() != Some(name) {
        return Err(refuse(format!("this copy lacks `#define_import_path {name}`")).at(&file.place(0..0)));
    }
    match unit.imports.iter().find(|import| !builtin_module(&import.path).is_some_and(library::can_be_copied)) {
        Some(import) => {
            Err(refuse(format!("a copy of a library module cannot import `{}`", import.path)).at(&import.place))
        }
        None => Ok(unit),
    }
}

fn find_shared<'a>(import: &'a Import, resolver: &dyn Modules) -> Outcome<Option<(&'a str, Arc<SourceFile>)>> {
    if import.path.starts_with(library::ENGINE) {
        return Ok(None);
    }
    for name in prefixes(&import.path) {
        if let Some(file) = resolver.shared_module(name).map_err(|error| error.or_at(&import.place))? {
            return Ok(Some((name, file)));
        }
    }
    Ok(None)
}

fn unknown_module(import: &Import, resolver: &dyn Modules) -> Diagnostic {
    let shared = resolver.shared_module_names();
    let known: Vec<&str> =
        shared.iter().map(String::as_str).chain(library::public().map(|(name, _)| -> &str { name })).collect();
    if let Some(rest) = import.path.strip_prefix(library::DATA) {
        let name = rest.split("::").next().unwrap_or(rest);
        let hint = did_you_mean(name, known.iter().filter_map(|known| known.strip_prefix(library::DATA)));
        let message = format!("there is no data interface `{name}`");
        return Diagnostic::new(Code::ReflectionUnknownDataInterface, message, "a known data interface", hint)
            .at(&import.place);
    }
    let nearest =
        prefixes(&import.path).take(2).find_map(|name| crate::diagnostic::closest(name, known.iter().copied()));
    let hint = match nearest {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "add a .wgsl file under the project root that starts with `#define_import_path` and the module's name"
            .to_owned(),
    };
    shader_invalid(format!("no module provides `{}`", import.path), hint)
        .with("causeCode", "shader-import-not-found")
        .at(&import.place)
}
