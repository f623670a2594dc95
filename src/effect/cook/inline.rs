//! Writes a module as one file that imports only what ForgeaX has.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt::Write,
    ops::Range,
};

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::{
    Field, Program, annotations,
    library::{self, COLLIDE, DATA, PRELUDE},
    pointing::HookNames,
    scopes::{Role, roles},
    structs::{CUSTOM, PARAMETERS},
    tokens::Tokens,
    unit::Unit,
};
use crate::diagnostic::spliced;

/// Stands for the constructor of `VfxCustom`, which may have gained fields.
const MAKE_CUSTOM: &str = "make_own_custom";

pub struct Inlined {
    pub text: String,
    /// Each function of ours that only has a stand-in: its full path, and what that means.
    pub stand_ins: Vec<(String, String)>,
}

struct Inliner<'a> {
    program: &'a Program,
    stand_ins: &'a Unit,
    /// The items of ForgeaX's modules that are used, by module.
    imports: BTreeMap<String, BTreeSet<String>>,
    /// The name that each copied item has been given, by its path.
    names: BTreeMap<String, String>,
    /// The local names in the author's files, which would hide a copied item of the same name.
    locals: HashSet<&'a str>,
    waiting: Vec<(&'a Unit, String, String)>,
    lost: Vec<(String, String)>,
    makes_custom: bool,
}

impl<'a> Inliner<'a> {
    /// What a word of `unit` is called in the one file, if that may differ from the word.
    fn rename(&mut self, unit: &'a Unit, items: &[&str], word: &str) -> Option<String> {
        if items.contains(&word) && std::ptr::eq(unit, &*self.program.graph.root) {
            // The author's own `saturate` would take the place of WGSL's in the copied functions too.
            let is_stage = self.program.stages.iter().any(|stage| stage.entry == word);
            return (BUILTIN_IDENTIFIERS.contains(&word) && !is_stage).then(|| format!("own_{word}"));
        }
        let path =
            if items.contains(&word) { format!("{}::{word}", unit.name.as_ref()?) } else { unit.imported_path(word) };
        let (module, item) = path.rsplit_once("::")?;
        if module == PRELUDE || module.starts_with(DATA) {
            let is_listed = module == PRELUDE || item.starts_with("Vfx");
            self.imports.entry(module.to_owned()).or_default().extend(is_listed.then(|| item.to_owned()));
        }
        if module.starts_with("forgeax_vfx::") || [PARAMETERS, CUSTOM].contains(&item) {
            let is_kept = self.imports.contains_key(module) || [PARAMETERS, CUSTOM].contains(&item);
            return is_kept.then(|| item.to_owned());
        }
        if let Some(known) = self.names.get(&path) {
            return Some(known.clone());
        }
        let shared = self.program.graph.shared.iter().find(|unit| unit.name.as_deref() == Some(module));
        let mut home: &Unit = shared.or_else(|| self.program.graph.library_module(module))?;
        if let Some(range) = self.stand_ins.item_range(item).filter(|_| shared.is_none()) {
            home = self.stand_ins;
            self.lost.push((path.clone(), home.active[range].lines().next()?.trim_start_matches("// ").to_owned()));
        }
        let root = &self.program.graph.root;
        let means_it = root.imports.iter().any(|import| import.path == path && import.alias.as_deref() == Some(item));
        let is_taken = self.names.values().any(|name| name == item)
            || self.locals.contains(item)
            || BUILTIN_IDENTIFIERS.contains(&item)
            || !means_it && root.tokens().code.iter().any(|token| token.text == item);
        let name = if is_taken { path.replace("::", "_") } else { item.to_owned() };
        self.waiting.push((home, item.to_owned(), name.clone()));
        self.names.insert(path, name.clone());
        Some(name)
    }

    /// The edits that rename all that `range` of a unit uses.
    fn renames(&mut self, unit: &'a Unit, range: &Range<usize>) -> Vec<(Range<usize>, String)> {
        let (tokens, items) = (unit.tokens(), unit.items());
        let roles = roles(&unit.active, &tokens);
        let words = tokens.code.iter().enumerate();
        let words = words.filter(|(at, token)| roles[*at] == Role::Global && range.contains(&token.at));
        let renamed = words.filter_map(|(at, token)| {
            let is_made = token.text.rsplit("::").next() == Some(CUSTOM)
                && tokens.text(at + 1) == "("
                && tokens.text(at + 2) != ")";
            self.makes_custom |= is_made;
            Some((token.range(), if is_made { MAKE_CUSTOM.to_owned() } else { self.rename(unit, &items, token.text)? }))
        });
        renamed.collect()
    }

    /// The edit that makes `vfx_update` tell the copied colliders where the tick began, as our engine does.
    fn tick_start_call(&mut self) -> Option<(Range<usize>, String)> {
        let root = &*self.program.graph.root;
        let (tokens, HookNames { context, particle }) = (root.tokens(), HookNames::of(root, "vfx_update"));
        let body = tokens.code[tokens.body(tokens.declaration("fn", "vfx_update")?).start - 1].range().end;
        let function = self.rename(root, &[], "emberscope::engine::contact::record_tick_start")?;
        Some((body..body, format!("\n    {function}({particle}, {context}.delta);")))
    }
}

/// The edits that take the annotations out of `range` of a unit. The file's head declares them again.
fn annotation_removals(unit: &Unit, range: &Range<usize>) -> Vec<(Range<usize>, String)> {
    let found = [annotations::DEFAULT, annotations::STAGE].map(|keyword| annotations::find(unit, keyword));
    let found = found.into_iter().flatten().filter(|annotation| range.contains(&annotation.place.range.start));
    let removed = found.map(|annotation| match annotation.own_line() {
        Some(line) => line.start..(line.end + 1).min(range.end),
        None => annotation.place.range,
    });
    removed.map(|range| (range, String::new())).collect()
}

/// A struct as ForgeaX can read it; nothing if it has no fields.
fn declaration(name: &str, fields: &[Field]) -> String {
    let mut text = String::new();
    for (field, bits) in fields.iter().filter(|_| name == PARAMETERS).filter_map(|field| Some((field, field.default?)))
    {
        let numbers: Vec<_> = bits[..field.ty.width()].iter().map(|word| field.ty.text(*word).to_string()).collect();
        let value = if numbers.len() == 1 { numbers.concat() } else { format!("{}({})", field.ty, numbers.join(", ")) };
        _ = writeln!(text, "// forgeax-vfx-default {} = {value}", field.name);
    }
    let members: String = fields.iter().map(|field| format!("    {}: {},\n", field.name, field.ty)).collect();
    if fields.is_empty() { text } else { format!("\n{text}struct {name} {{\n{members}}}\n") }
}

/// Takes out the root's directives and structs, and gives its hooks the parameters that ForgeaX expects.
fn tidyings(root: &Unit, tokens: &Tokens<'_>, adds_custom: bool) -> Vec<(Range<usize>, String)> {
    let whole_lines = |range: Range<usize>| {
        range.start..root.active[range.end..].find('\n').map_or(root.active.len(), |at| range.end + at + 1)
    };
    let imports = root.imports.iter().filter(|import| import.alias.is_some()).map(|import| import.place.range.clone());
    let defines = tokens
        .code
        .windows(2)
        .filter(|pair| pair[0].text == "#" && pair[1].text.starts_with("define"))
        .map(|pair| pair[0].range());
    let structs = [PARAMETERS, CUSTOM].into_iter().filter_map(|name| root.item_range(name));
    let removed = structs.chain(imports.chain(defines).map(whole_lines));
    let mut edits: Vec<_> = removed.map(|range| (range, String::new())).collect();
    // One that stands at the start of a removed struct would keep the struct's own removal from applying.
    let annotations = annotation_removals(root, &(0..root.active.len())).into_iter();
    let annotations: Vec<_> =
        annotations.filter(|(own, _)| edits.iter().all(|(range, _)| !range.contains(&own.start))).collect();
    edits.extend(annotations);
    for hook in ["vfx_spawn", "vfx_update"].into_iter().filter_map(|name| tokens.declaration("fn", name)) {
        let Some((_, close)) = tokens.arguments(hook + 1) else { continue };
        let last = if tokens.text(close - 1) == "," { close - 2 } else { close - 1 };
        let third = if adds_custom { ", unused_custom: ptr<function, VfxCustom>" } else { "" };
        edits.push((tokens.code[last].range().end..tokens.code[close].at, third.to_owned()));
    }
    edits
}

/// The program's module with all that it imports, and with these fields in its two structs.
pub fn inlined(program: &Program, parameters: &[Field], custom: &[Field]) -> Inlined {
    let (root, stand_ins) = (&*program.graph.root, Unit::embedded(&library::file("forgeax/stand_ins.wgsl")));
    // Importing an interface by its struct leaves names such as `camera` free for variables.
    let marker = |module: &str| {
        library::MODULES[module].items().into_iter().filter(|item| item.starts_with("Vfx")).map(str::to_owned).collect()
    };
    let mut imports: BTreeMap<_, _> = program
        .interfaces
        .iter()
        .map(|interface| format!("{DATA}{interface}"))
        .map(|module| (module.clone(), marker(&module)))
        .collect();
    imports
        .insert(PRELUDE.to_owned(), ["VfxParticle", "VfxSpawnContext", "VfxUpdateContext"].map(str::to_owned).into());
    let mut inliner = Inliner {
        program,
        stand_ins: &stand_ins,
        imports,
        names: BTreeMap::new(),
        locals: program.graph.authored().flat_map(|unit| unit.words(Role::Local)).collect(),
        waiting: Vec::new(),
        lost: Vec::new(),
        makes_custom: false,
    };
    let mut edits = tidyings(root, &root.tokens(), program.custom.is_empty() && !custom.is_empty());
    edits.extend(inliner.renames(root, &(0..root.active.len())));
    if program.imports(COLLIDE) {
        edits.extend(inliner.tick_start_call());
    }
    let mut body = spliced(&root.active, edits).trim().to_owned() + "\n";
    while let Some((unit, item, name)) = inliner.waiting.pop() {
        let Some(range) = unit.item_range(&item) else { continue };
        let mut edits = inliner.renames(unit, &range);
        edits.extend(annotation_removals(unit, &range));
        // A stand-in belongs to no module, so its own name is not among those.
        edits.extend(unit.declaration("fn", &item).map(|place| (place.range, name)));
        let edits = edits.into_iter().map(|(own, new)| (own.start - range.start..own.end - range.start, new));
        _ = writeln!(body, "\n{}", spliced(&unit.active[range.clone()], edits));
    }
    if inliner.makes_custom {
        let each = |line: fn(&Field) -> String| program.custom.iter().map(line).collect::<Vec<_>>();
        let parameters = each(|field| format!("own_{}: {}", field.name, field.ty)).join(", ");
        let lines = each(|field| format!("    made.{0} = own_{0};\n", field.name)).concat();
        _ = writeln!(
            body,
            "\nfn {MAKE_CUSTOM}({parameters}) -> {CUSTOM} {{\n    var made: {CUSTOM};\n{lines}    return made;\n}}"
        );
    }
    let imports = inliner.imports.iter().rev().map(|(module, items)| match items.is_empty() {
        true => format!("#import {module}\n"),
        false => format!("#import {module}::{{{}}}\n", Vec::from_iter(items.iter().map(String::as_str)).join(", ")),
    });
    let mut stages: Vec<_> = program.stages.iter().collect();
    stages.sort_by_key(|stage| stage.place.range.start);
    let stages: String = stages.iter().map(|stage| stage.annotation() + "\n").collect();
    let text = format!(
        "{}{}{}\n{stages}{body}",
        imports.collect::<String>(),
        declaration(PARAMETERS, parameters),
        declaration(CUSTOM, custom)
    );
    Inlined { text, stand_ins: inliner.lost }
}
