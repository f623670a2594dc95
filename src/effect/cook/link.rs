//! Resolves the imports of an author's files, so that the composer is given only full paths.
//!
//! naga_oil replaces every word that is spelled like an import, even a field or a local variable. naga_oil also
//! cannot share an `alias`, a constant without a type, or certain names of items and fields. So the linker removes
//! each `#import`, and rewrites each use of an imported item in a form that survives composition. Lines keep their
//! numbers.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use naga::{Module, Type, TypeInner, keywords::wgsl::BUILTIN_IDENTIFIERS};

use super::{
    contexts::{self, Constructor, ContextNames},
    errors::shader_invalid,
    extensions::blank,
    import_graph::ImportGraph,
    ir,
    library::{self, builtin_module},
    scopes::{Role, roles},
    tokens::{Tokens, directive_tokens},
    unit::SourceUnit,
};
use crate::effect::{
    diagnostic::{Result, Span, replace_ranges},
    source::limits,
};

/// An alias or an untyped constant of a shared module. naga_oil cannot import these, so each file that uses one
/// gets a copy.
struct CopiedItem<'a> {
    /// An alias is expanded wherever it is used. A constant is declared again after the last line of the file that
    /// uses it.
    is_alias: bool,
    defining_unit: &'a SourceUnit,
    /// The text after the item's `=`, joined into one line.
    value: String,
    span: Span,
}

/// Rewrites the files of one import graph for the composer.
pub struct Linker<'a> {
    graph: &'a ImportGraph,
    /// The items that have to be copied, by full path.
    copied: HashMap<String, CopiedItem<'a>>,
    /// The items of each shared module, by its import path.
    items: HashMap<&'a str, HashSet<&'a str>>,
    /// The fields of shared structs that are escaped while they are composed.
    escaped_members: HashSet<&'a str>,
    /// The hooks' contexts, if they have time members. A constructor that was written without those is given zeros.
    contexts_with_time: Option<ContextNames>,
}

/// The state of the file that is being rewritten for the composer.
struct Output<'a> {
    unit: &'a SourceUnit,
    /// The full paths of the constants that this file declares again. A constant's index here is part of the name
    /// of its copy.
    copies: Vec<String>,
}

impl<'a> Linker<'a> {
    pub fn new(graph: &'a ImportGraph) -> Self {
        let mut linker = Self {
            graph,
            copied: HashMap::new(),
            items: HashMap::new(),
            escaped_members: HashSet::new(),
            contexts_with_time: contexts::have_time(graph).then(|| ContextNames::new(graph)),
        };
        for unit in &graph.shared {
            let tokens = unit.tokens();
            let module = unit.name.as_deref().unwrap_or_default();
            for item in tokens.items() {
                let keyword = tokens.text(item.keyword);
                let name = tokens.code[item.name];
                linker.items.entry(module).or_default().insert(name.text);
                if keyword == "struct" {
                    let members = (item.name..item.last).filter(|index| tokens.text(index + 1) == ":");
                    linker
                        .escaped_members
                        .extend(members.map(|index| tokens.text(index)).filter(|name| naga_renames(name)));
                } else if matches!(keyword, "alias" | "const") && tokens.text(item.name + 1) == "=" {
                    let value = on_one_line(&tokens, item.name + 2..item.last);
                    let copied =
                        CopiedItem { is_alias: keyword == "alias", defining_unit: unit, value, span: unit.span(name) };
                    linker.copied.insert(format!("{module}::{}", name.text), copied);
                }
            }
        }
        linker
    }

    /// Rewrites `text` for the composer. `text` is the preprocessed text of `unit`, plus whatever the engine adds.
    pub fn linked(&self, unit: &SourceUnit, text: &str) -> Result<String> {
        let tokens = Tokens::of(text);
        let bytes = |first: usize, last: usize| tokens.code[first].offset..tokens.code[last].range().end;
        let imports =
            (0..tokens.code.len()).filter(|&index| tokens.text(index) == "#" && tokens.text(index + 1) == "import");
        let mut removed: Vec<_> =
            imports.map(|index| bytes(index, index + directive_tokens(text, &tokens, index).len() - 1)).collect();
        if self.shared_name(unit).is_some() {
            let aliases = tokens.items().into_iter().filter(|item| tokens.text(item.keyword) == "alias");
            removed.extend(aliases.map(|item| bytes(item.keyword, item.last)));
        }
        let mut output = Output { unit, copies: Vec::new() };
        let text = replace_ranges(text, removed.into_iter().map(|range| blank(text, range)));
        let mut linked = self.rewrite(&text, unit, &mut output, 0)?;
        let mut index = 0;
        while let Some(path) = output.copies.get(index) {
            let constant = &self.copied[path];
            let value = self.rewrite(&constant.value, constant.defining_unit, &mut output, 0)?;
            linked += &format!("\nconst {} = {value};", copy_name(index));
            index += 1;
        }
        Ok(linked)
    }

    /// Gives the functions, structs and fields of a composed module the names that their author wrote.
    pub fn restore_names(module: &mut Module) {
        for name in module.functions.iter_mut().filter_map(|(_, function)| function.name.as_mut()) {
            *name = ir::unescaped(name);
        }
        let renamed = module.types.iter().filter_map(|(handle, ty)| {
            let TypeInner::Struct { mut members, span } = ty.inner.clone() else { return None };
            for name in members.iter_mut().filter_map(|member| member.name.as_mut()) {
                *name = ir::unescaped(name);
            }
            let restored =
                Type { name: ty.name.as_deref().map(ir::unescaped), inner: TypeInner::Struct { members, span } };
            (restored != *ty).then_some((handle, restored))
        });
        for (handle, ty) in renamed.collect::<Vec<_>>() {
            module.types.replace(handle, ty);
        }
    }

    /// Returns the import path of a shared module. The root has none, even if it has a `#define_import_path`.
    fn shared_name<'u>(&self, unit: &'u SourceUnit) -> Option<&'u str> {
        unit.name.as_deref().filter(|_| !std::ptr::eq(unit, &*self.graph.root))
    }

    /// Rewrites text from `defining_unit` as it must be spelled in `output`. `depth` counts the aliases that are
    /// being expanded.
    fn rewrite(&self, text: &str, defining_unit: &SourceUnit, output: &mut Output<'_>, depth: usize) -> Result<String> {
        let tokens = Tokens::of(text);
        let mut edits = Vec::new();
        if let Some(names) = &self.contexts_with_time {
            edits.extend(names.constructors(defining_unit, &tokens).iter().filter_map(Constructor::completion));
        }
        let mut spellings: HashMap<&str, Option<String>> = HashMap::new();
        for (token, role) in tokens.code.iter().zip(roles(text, &tokens)) {
            if role == Role::Member && self.escaped_members.contains(token.text) {
                edits.push((token.range(), ir::escaped(token.text)));
            } else if role == Role::Global {
                if !spellings.contains_key(token.text) {
                    let path = self.full_path(defining_unit, token.text)?;
                    spellings.insert(token.text, path.map(|path| self.spelling(path, output, depth)).transpose()?);
                }
                edits.extend(spellings[token.text].clone().map(|spelling| (token.range(), spelling)));
            }
        }
        Ok(replace_ranges(text, edits))
    }

    /// Returns the full path of the module item that a word in `defining_unit` refers to, if it refers to one.
    fn full_path(&self, defining_unit: &SourceUnit, word: &str) -> Result<Option<String>> {
        let first = word.split("::").next().unwrap_or(word);
        let is_module = |path: &str| library::MODULES.contains_key(path) || self.items.contains_key(path);
        // A module's name without `::item` refers to nothing, so the author may use that word for something else.
        let mut imports = defining_unit
            .imports
            .iter()
            .filter(|import| import.alias.as_deref() == Some(first) && (first != word || !is_module(&import.path)));
        if let Some(import) = imports.next() {
            if let Some(other) = imports.find(|other| other.path != import.path) {
                let message = format!("`{first}` is imported both as `{}` and as `{}`", import.path, other.path);
                return Err(shader_invalid(message, "give one of them another name with `as`").at(&other.span));
            }
            return Ok(Some(format!("{}{}", import.path, &word[first.len()..])));
        }
        let declaring_module = self
            .shared_name(defining_unit)
            .filter(|name| self.items.get(name).is_some_and(|items| items.contains(word)));
        let module = declaring_module.or_else(|| data_interface_with(defining_unit, word));
        Ok(module.map(|module| format!("{module}::{word}")).or_else(|| (first != word).then(|| word.to_owned())))
    }

    /// Returns the text that refers, in `output`, to the item with this full path.
    fn spelling(&self, path: String, output: &mut Output<'_>, depth: usize) -> Result<String> {
        let local_item = path.rsplit_once("::").filter(|(module, _)| self.shared_name(output.unit) == Some(module));
        Ok(match (self.copied.get(&path), local_item) {
            (Some(alias), _) if alias.is_alias => {
                if depth > limits::NESTING_DEPTH.max {
                    return Err(shader_invalid("this alias is made of itself", "give it a real type").at(&alias.span));
                }
                // The space keeps a closing `>` apart from a following `=`.
                self.rewrite(&alias.value, alias.defining_unit, output, depth + 1)? + " "
            }
            (_, Some((_, item))) => item_spelling(item),
            (Some(_), None) => copy_name(output.copies.iter().position(|copy| *copy == path).unwrap_or_else(|| {
                output.copies.push(path);
                output.copies.len() - 1
            })),
            (None, None) => match path.rsplit_once("::") {
                Some((module, item)) => format!("{module}::{}", item_spelling(item)),
                None => path,
            },
        })
    }
}

/// Finds the imported data interface that declares `word`. Importing a data interface makes its globals visible
/// without listing them, unless the file declares the same name.
fn data_interface_with(unit: &SourceUnit, word: &str) -> Option<&'static str> {
    if !library::is_interface_item(word) {
        return None;
    }
    let imported = unit.imports.iter().filter(|import| import.alias.is_some());
    let mut modules = imported.filter_map(|import| builtin_module(&import.path));
    let module =
        modules.find(|module| module.starts_with(library::DATA) && library::MODULES[*module].items().contains(&word));
    module.filter(|_| !unit.items().contains(&word))
}

/// Whether naga writes every character of a name as it is. naga_oil refuses to share any other name.
fn has_plain_characters(name: &str) -> bool {
    name.is_ascii() && !name.contains("__")
}

/// Returns the spelling of a shared module's item for the composer. naga_oil adds a suffix, so the name's ending
/// does not matter.
fn item_spelling(item: &str) -> String {
    if has_plain_characters(item) { item.to_owned() } else { ir::escaped(item) }
}

/// Whether naga would write a field under another name.
fn naga_renames(member: &str) -> bool {
    !has_plain_characters(member)
        || member.ends_with(|last: char| last == '_' || last.is_numeric())
        || BUILTIN_IDENTIFIERS.contains(&member)
}

/// Joins a range of tokens into one line, with one space for each run of spaces, line breaks and comments between
/// them.
fn on_one_line(tokens: &Tokens<'_>, range: Range<usize>) -> String {
    let gap = |index: usize| if tokens.code[index - 1].range().end < tokens.code[index].offset { " " } else { "" };
    range.flat_map(|index| [gap(index), tokens.text(index)]).collect()
}

fn copy_name(index: usize) -> String {
    format!("forgeax_vfx_{index}_copy")
}
