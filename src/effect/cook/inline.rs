//! Flattens a module and its imports into one WGSL file for export. The file imports only modules that ForgeaX has.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt::Write,
    ops::Range,
};

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::{
    Field, Program, annotations,
    library::{self, COLLIDE, DATA, PRELUDE},
    parameter_table::ACCESSOR,
    scopes::{Role, roles},
    source_queries::HookNames,
    structs::{CUSTOM, PARAMETERS},
    tokens::Tokens,
    unit::SourceUnit,
};
use crate::effect::diagnostic::replace_ranges;

/// The generated function that replaces the constructor of `VfxCustom`, because export may add fields to the
/// struct.
const CUSTOM_CONSTRUCTOR: &str = "make_own_custom";

/// A module that has been flattened into one file.
pub struct Inlined {
    pub text: String,
    /// The library functions that were replaced by an approximation: each one's full path, and a description of the
    /// difference.
    pub stand_ins: Vec<(String, String)>,
}

/// An imported item that still has to be copied into the output.
struct PendingItem<'a> {
    unit: &'a SourceUnit,
    item: String,
    /// The name that the item has in the output.
    name: String,
}

/// Collects the imported items that a program uses, and gives each a name that is free in the output.
struct Inliner<'a> {
    program: &'a Program,
    stand_ins: &'a SourceUnit,
    /// The items of ForgeaX's modules that are used, by module.
    imports: BTreeMap<String, BTreeSet<String>>,
    /// The name that each copied item has been given, by its path.
    names: BTreeMap<String, String>,
    /// The local names in the author's files, which would hide a copied item of the same name.
    locals: HashSet<&'a str>,
    pending: Vec<PendingItem<'a>>,
    /// Becomes [`Inlined::stand_ins`].
    used_stand_ins: Vec<(String, String)>,
    /// Whether the code calls the constructor of `VfxCustom` with arguments.
    constructs_custom: bool,
}

impl<'a> Inliner<'a> {
    /// Returns the name that a word of `unit` has in the output, or `None` if it needs no change. An imported item
    /// is queued for copying when it is first met.
    fn rename(&mut self, unit: &'a SourceUnit, items: &[&str], word: &str) -> Option<String> {
        if items.contains(&word) && std::ptr::eq(unit, &*self.program.graph.root) {
            // An author's function named like a built-in, such as `saturate`, would also shadow the built-in in the
            // copied functions.
            let is_stage = self.program.stages.iter().any(|stage| stage.entry == word);
            return (is_predeclared(word) && !is_stage).then(|| format!("own_{word}"));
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
        if let Some(name) = self.names.get(&path) {
            return Some(name.clone());
        }
        let shared = self.program.graph.shared.iter().find(|unit| unit.name.as_deref() == Some(module));
        let mut defining_unit: &SourceUnit = shared.or_else(|| self.program.graph.library_module(module))?;
        if let Some(range) = self.stand_ins.item_range(item).filter(|_| shared.is_none()) {
            defining_unit = self.stand_ins;
            self.used_stand_ins.push((
                path.clone(),
                defining_unit.preprocessed[range].lines().next()?.trim_start_matches("// ").to_owned(),
            ));
        }
        let root = &self.program.graph.root;
        let is_imported_as_item =
            root.imports.iter().any(|import| import.path == path && import.alias.as_deref() == Some(item));
        let is_taken = self.names.values().any(|name| name == item)
            || self.locals.contains(item)
            || is_predeclared(item)
            || !is_imported_as_item && root.tokens().code.iter().any(|token| token.text == item);
        let name = if is_taken { path.replace("::", "_") } else { item.to_owned() };
        self.pending.push(PendingItem { unit: defining_unit, item: item.to_owned(), name: name.clone() });
        self.names.insert(path, name.clone());
        Some(name)
    }

    /// Returns the edits that rename every global name which is used within `range` of a unit.
    fn rename_edits(&mut self, unit: &'a SourceUnit, range: &Range<usize>) -> Vec<(Range<usize>, String)> {
        let tokens = unit.tokens();
        let items = unit.items();
        let roles = roles(&unit.preprocessed, &tokens);
        let words = tokens.code.iter().enumerate();
        let words = words.filter(|(index, token)| roles[*index] == Role::Global && range.contains(&token.offset));
        let renamed = words.filter_map(|(index, token)| {
            let is_constructor_call = token.text.rsplit("::").next() == Some(CUSTOM)
                && tokens.text(index + 1) == "("
                && tokens.text(index + 2) != ")";
            self.constructs_custom |= is_constructor_call;
            Some((
                token.range(),
                if is_constructor_call {
                    CUSTOM_CONSTRUCTOR.to_owned()
                } else {
                    self.rename(unit, &items, token.text)?
                },
            ))
        });
        renamed.collect()
    }

    /// Returns the edit that makes `vfx_update` tell the copied colliders where the particle began the tick, as
    /// Emberscope's engine does.
    fn tick_start_call(&mut self) -> Option<(Range<usize>, String)> {
        let root = &*self.program.graph.root;
        let tokens = root.tokens();
        let HookNames { context, particle } = HookNames::of(root, "vfx_update");
        let body = tokens.code[tokens.body(tokens.declaration("fn", "vfx_update")?).start - 1].range().end;
        let function = self.rename(root, &[], "emberscope::engine::contact::record_tick_start")?;
        Some((body..body, format!("\n    {function}({particle}, {context}.delta);")))
    }
}

/// Whether WGSL or ForgeaX gives this name a meaning in every module.
fn is_predeclared(name: &str) -> bool {
    BUILTIN_IDENTIFIERS.contains(&name) || name == ACCESSOR
}

/// Returns the edits that remove the annotations within `range` of a unit. The output declares them again at its
/// top.
fn annotation_removals(unit: &SourceUnit, range: &Range<usize>) -> Vec<(Range<usize>, String)> {
    let found = [annotations::DEFAULT, annotations::STAGE].map(|keyword| annotations::find(unit, keyword));
    let found = found.into_iter().flatten().filter(|annotation| range.contains(&annotation.span.range.start));
    let removed = found.map(|annotation| match annotation.standalone_line() {
        Some(line) => line.start..(line.end + 1).min(range.end),
        None => annotation.span.range,
    });
    removed.map(|range| (range, String::new())).collect()
}

/// Writes a struct and its defaults in the form that ForgeaX reads. The text is empty if there are no fields.
fn struct_declaration(name: &str, fields: &[Field]) -> String {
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

/// Returns the edits that remove the root's directives and structs, and give its hooks the parameters that ForgeaX
/// expects.
fn root_cleanup_edits(root: &SourceUnit, tokens: &Tokens<'_>, adds_custom: bool) -> Vec<(Range<usize>, String)> {
    let whole_lines = |range: Range<usize>| {
        range.start
            ..root.preprocessed[range.end..].find('\n').map_or(root.preprocessed.len(), |offset| range.end + offset + 1)
    };
    let imports = root.imports.iter().filter(|import| import.alias.is_some()).map(|import| import.span.range.clone());
    let defines = tokens
        .code
        .windows(2)
        .filter(|pair| pair[0].text == "#" && pair[1].text.starts_with("define"))
        .map(|pair| pair[0].range());
    let structs = [PARAMETERS, CUSTOM].into_iter().filter_map(|name| root.item_range(name));
    let removed = structs.chain(imports.chain(defines).map(whole_lines));
    let mut edits: Vec<_> = removed.map(|range| (range, String::new())).collect();
    // An annotation at the start of a removed struct is skipped, because its edit would overlap the struct's
    // removal and keep that from applying.
    let annotations = annotation_removals(root, &(0..root.preprocessed.len())).into_iter();
    let annotations: Vec<_> =
        annotations.filter(|(edited, _)| edits.iter().all(|(range, _)| !range.contains(&edited.start))).collect();
    edits.extend(annotations);
    for hook in ["vfx_spawn", "vfx_update"].into_iter().filter_map(|name| tokens.declaration("fn", name)) {
        let Some((_, close)) = tokens.arguments(hook + 1) else { continue };
        let last = if tokens.text(close - 1) == "," { close - 2 } else { close - 1 };
        let custom_parameter = if adds_custom { ", unused_custom: ptr<function, VfxCustom>" } else { "" };
        edits.push((tokens.code[last].range().end..tokens.code[close].offset, custom_parameter.to_owned()));
    }
    edits
}

/// Flattens the program's module and all its imports into one file. `parameters` and `custom` are the fields that
/// `VfxParameters` and `VfxCustom` get.
pub fn inlined(program: &Program, parameters: &[Field], custom: &[Field]) -> Inlined {
    let root = &*program.graph.root;
    let stand_ins = SourceUnit::embedded(&library::file("forgeax/stand_ins.wgsl"));
    // Importing an interface by its struct leaves names such as `camera` free for variables.
    let interface_structs = |module: &str| {
        library::MODULES[module].items().into_iter().filter(|item| item.starts_with("Vfx")).map(str::to_owned).collect()
    };
    let mut imports: BTreeMap<_, _> = program
        .interfaces
        .iter()
        .map(|interface| {
            let module = format!("{DATA}{interface}");
            let items = if interface.added_in().is_some() { BTreeSet::new() } else { interface_structs(&module) };
            (module, items)
        })
        .collect();
    imports
        .insert(PRELUDE.to_owned(), ["VfxParticle", "VfxSpawnContext", "VfxUpdateContext"].map(str::to_owned).into());
    let mut inliner = Inliner {
        program,
        stand_ins: &stand_ins,
        imports,
        names: BTreeMap::new(),
        locals: program.graph.authored().flat_map(|unit| unit.words(Role::Local)).collect(),
        pending: Vec::new(),
        used_stand_ins: Vec::new(),
        constructs_custom: false,
    };
    let mut edits = root_cleanup_edits(root, &root.tokens(), program.custom.is_empty() && !custom.is_empty());
    edits.extend(inliner.rename_edits(root, &(0..root.preprocessed.len())));
    if program.imports(COLLIDE) {
        edits.extend(inliner.tick_start_call());
    }
    let mut body = replace_ranges(&root.preprocessed, edits).trim().to_owned() + "\n";
    while let Some(PendingItem { unit, item, name }) = inliner.pending.pop() {
        let Some(range) = unit.item_range(&item) else { continue };
        let mut edits = inliner.rename_edits(unit, &range);
        edits.extend(annotation_removals(unit, &range));
        // A stand-in belongs to no module, so the edits above do not cover the name in its own declaration.
        edits.extend(unit.declaration("fn", &item).map(|span| (span.range, name)));
        let edits = edits.into_iter().map(|(edited, new)| (edited.start - range.start..edited.end - range.start, new));
        _ = writeln!(body, "\n{}", replace_ranges(&unit.preprocessed[range.clone()], edits));
    }
    if inliner.constructs_custom {
        let map_fields = |line: fn(&Field) -> String| program.custom.iter().map(line).collect::<Vec<_>>();
        let parameters = map_fields(|field| format!("own_{}: {}", field.name, field.ty)).join(", ");
        let lines = map_fields(|field| format!("    made.{0} = own_{0};\n", field.name)).concat();
        _ = writeln!(
            body,
            "\nfn {CUSTOM_CONSTRUCTOR}({parameters}) -> {CUSTOM} {{\n    var made: {CUSTOM};\n{lines}    return made;\n}}"
        );
    }
    let imports = inliner.imports.iter().rev().map(|(module, items)| match items.is_empty() {
        true => format!("#import {module}\n"),
        false => format!("#import {module}::{{{}}}\n", Vec::from_iter(items.iter().map(String::as_str)).join(", ")),
    });
    let mut stages: Vec<_> = program.stages.iter().collect();
    stages.sort_by_key(|stage| stage.span.range.start);
    let stages: String = stages.iter().map(|stage| stage.annotation() + "\n").collect();
    let text = format!(
        "{}{}{}\n{stages}{body}",
        imports.collect::<String>(),
        struct_declaration(PARAMETERS, parameters),
        struct_declaration(CUSTOM, custom)
    );
    Inlined { text, stand_ins: inliner.used_stand_ins }
}
