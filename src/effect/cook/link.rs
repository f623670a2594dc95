//! Resolves the imports of an author's files, so that the composer is given only full paths.
//!
//! naga_oil replaces every word that is spelled like an import, even a field or a local variable. It
//! also cannot share an `alias`, a constant without a type, or certain names of items and fields. So each
//! `#import` is taken out here, and each use of one is written in a form that survives composition.
//! Lines keep their numbers.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use naga::{Module, Type, TypeInner, keywords::wgsl::BUILTIN_IDENTIFIERS};

use super::{
    extensions::blank,
    graph::{Graph, builtin_module},
    ir, library,
    scopes::{Role, roles},
    tokens::Tokens,
    unit::{Unit, directive_tokens, shader_invalid},
};
use crate::{
    diagnostic::{Outcome, Place, spliced},
    source::limits,
};

/// An item of a shared module that its users have to repeat.
struct Repeated<'a> {
    /// An alias is written out wherever it is used. A constant is declared again after the user's last line.
    is_alias: bool,
    home: &'a Unit,
    /// What follows its `=`, on one line.
    value: String,
    place: Place,
}

pub struct Linker<'a> {
    graph: &'a Graph,
    /// By full path.
    repeated: HashMap<String, Repeated<'a>>,
    /// The items of each shared module, by its import path.
    items: HashMap<&'a str, HashSet<&'a str>>,
    /// The fields of shared structs that are escaped while they are composed.
    escaped_members: HashSet<&'a str>,
}

/// The file that is being written for the composer.
struct Output<'a> {
    unit: &'a Unit,
    /// The full path of each constant that it declares again, by the number of the copy.
    copies: Vec<String>,
}

impl<'a> Linker<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut linker =
            Self { graph, repeated: HashMap::new(), items: HashMap::new(), escaped_members: HashSet::new() };
        for unit in &graph.shared {
            let (tokens, module) = (unit.tokens(), unit.name.as_deref().unwrap_or_default());
            for item in tokens.items() {
                let (keyword, name) = (tokens.text(item.keyword), tokens.code[item.name]);
                linker.items.entry(module).or_default().insert(name.text);
                if keyword == "struct" {
                    let members = (item.name..item.last).filter(|at| tokens.text(at + 1) == ":");
                    linker.escaped_members.extend(members.map(|at| tokens.text(at)).filter(|name| naga_renames(name)));
                } else if matches!(keyword, "alias" | "const") && tokens.text(item.name + 1) == "=" {
                    let value = on_one_line(&tokens, item.name + 2..item.last);
                    let repeated =
                        Repeated { is_alias: keyword == "alias", home: unit, value, place: unit.place(name) };
                    linker.repeated.insert(format!("{module}::{}", name.text), repeated);
                }
            }
        }
        linker
    }

    /// `text` is the active text of `unit`, with whatever the engine adds to it.
    pub fn linked(&self, unit: &Unit, text: &str) -> Outcome<String> {
        let tokens = Tokens::of(text);
        let bytes = |first: usize, last: usize| tokens.code[first].at..tokens.code[last].range().end;
        let imports = (0..tokens.code.len()).filter(|&at| tokens.text(at) == "#" && tokens.text(at + 1) == "import");
        let mut removed: Vec<_> =
            imports.map(|at| bytes(at, at + directive_tokens(text, &tokens, at).len() - 1)).collect();
        if self.shared_name(unit).is_some() {
            let aliases = tokens.items().into_iter().filter(|item| tokens.text(item.keyword) == "alias");
            removed.extend(aliases.map(|item| bytes(item.keyword, item.last)));
        }
        let mut output = Output { unit, copies: Vec::new() };
        let text = spliced(text, removed.into_iter().map(|range| blank(text, range)));
        let mut linked = self.rewritten(&text, unit, &mut output, 0)?;
        let mut number = 0;
        while let Some(path) = output.copies.get(number) {
            let constant = &self.repeated[path];
            let value = self.rewritten(&constant.value, constant.home, &mut output, 0)?;
            linked += &format!("\nconst {} = {value};", copy_name(number));
            number += 1;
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

    /// The import path of a shared module. The root has none, whatever it calls itself.
    fn shared_name<'u>(&self, unit: &'u Unit) -> Option<&'u str> {
        unit.name.as_deref().filter(|_| !std::ptr::eq(unit, &*self.graph.root))
    }

    /// Text that was written in `home`, as it must be spelled in `output`. `depth` counts the aliases around it.
    fn rewritten(&self, text: &str, home: &Unit, output: &mut Output<'_>, depth: usize) -> Outcome<String> {
        let (tokens, mut edits) = (Tokens::of(text), Vec::new());
        let mut spellings: HashMap<&str, Option<String>> = HashMap::new();
        for (token, role) in tokens.code.iter().zip(roles(text, &tokens)) {
            if role == Role::Member && self.escaped_members.contains(token.text) {
                edits.push((token.range(), ir::escaped(token.text)));
            } else if role == Role::Global {
                if !spellings.contains_key(token.text) {
                    let path = self.full_path(home, token.text)?;
                    spellings.insert(token.text, path.map(|path| self.spelling(path, output, depth)).transpose()?);
                }
                edits.extend(spellings[token.text].clone().map(|spelling| (token.range(), spelling)));
            }
        }
        Ok(spliced(text, edits))
    }

    /// The item of a module that a word in `home` names, if it names one.
    fn full_path(&self, home: &Unit, word: &str) -> Outcome<Option<String>> {
        let first = word.split("::").next().unwrap_or(word);
        let is_module = |path: &str| library::MODULES.contains_key(path) || self.items.contains_key(path);
        // A module's name says nothing by itself, so it stays free for the author's own use.
        let mut imports = home
            .imports
            .iter()
            .filter(|import| import.alias.as_deref() == Some(first) && (first != word || !is_module(&import.path)));
        if let Some(import) = imports.next() {
            if let Some(other) = imports.find(|other| other.path != import.path) {
                let message = format!("`{first}` is imported both as `{}` and as `{}`", import.path, other.path);
                return Err(shader_invalid(message, "give one of them another name with `as`").at(&other.place));
            }
            return Ok(Some(format!("{}{}", import.path, &word[first.len()..])));
        }
        let own = self.shared_name(home).filter(|name| self.items.get(name).is_some_and(|own| own.contains(word)));
        let module = own.or_else(|| data_interface_with(home, word));
        Ok(module.map(|module| format!("{module}::{word}")).or_else(|| (first != word).then(|| word.to_owned())))
    }

    /// How `output` writes the item with this full path.
    fn spelling(&self, path: String, output: &mut Output<'_>, depth: usize) -> Outcome<String> {
        let own_item = path.rsplit_once("::").filter(|(module, _)| self.shared_name(output.unit) == Some(module));
        Ok(match (self.repeated.get(&path), own_item) {
            (Some(alias), _) if alias.is_alias => {
                if depth > limits::NESTING.most {
                    return Err(shader_invalid("this alias is made of itself", "give it a real type").at(&alias.place));
                }
                // The space keeps a closing `>` apart from a following `=`.
                self.rewritten(&alias.value, alias.home, output, depth + 1)? + " "
            }
            (_, Some((_, item))) => item_spelling(item),
            (Some(_), None) => copy_name(output.copies.iter().position(|known| *known == path).unwrap_or_else(|| {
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

/// Importing a data interface makes its globals visible without naming them.
fn data_interface_with(unit: &Unit, word: &str) -> Option<&'static str> {
    if !word.starts_with("forgeax_vfx_") && !word.starts_with("vfx_") {
        return None;
    }
    let imported = unit.imports.iter().filter(|import| import.alias.is_some());
    let mut modules = imported.filter_map(|import| builtin_module(&import.path));
    modules.find(|module| module.starts_with(library::DATA) && library::MODULES[*module].items().contains(&word))
}

/// Whether naga writes every character of a name as it is. naga_oil refuses to share any other name.
fn has_plain_characters(name: &str) -> bool {
    name.is_ascii() && !name.contains("__")
}

/// How an item of a shared module is written. naga_oil adds a suffix, so its ending does not matter.
fn item_spelling(item: &str) -> String {
    if has_plain_characters(item) { item.to_owned() } else { ir::escaped(item) }
}

/// Whether naga would write a field under another name.
fn naga_renames(member: &str) -> bool {
    !has_plain_characters(member)
        || member.ends_with(|last: char| last == '_' || last.is_numeric())
        || BUILTIN_IDENTIFIERS.contains(&member)
}

/// These tokens, with one space for each run of spaces, line breaks and comments between them.
fn on_one_line(tokens: &Tokens<'_>, range: Range<usize>) -> String {
    let gap = |at: usize| if tokens.code[at - 1].range().end < tokens.code[at].at { " " } else { "" };
    range.flat_map(|at| [gap(at), tokens.text(at)]).collect()
}

fn copy_name(number: usize) -> String {
    format!("forgeax_vfx_{number}_copy")
}
