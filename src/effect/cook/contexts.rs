//! Finds out how a program uses the hooks' two contexts, to which ForgeaX's late revision has added six members that
//! hold the time.

use std::{collections::HashSet, ops::Range};

use naga::{Expression, Module, TypeInner, front::Typifier, proc::ResolveContext};

use super::{import_graph::ImportGraph, ir, library::PRELUDE, tokens::Tokens, unit::SourceUnit};

const CONTEXTS: [&str; 2] = ["VfxSpawnContext", "VfxUpdateContext"];
/// The members that a context has in Program v3. Those that hold the time follow them.
const V3_MEMBER_COUNT: usize = 5;
pub const TIME_MEMBERS: [&str; 6] =
    ["time", "time_whole", "time_fract", "world_time", "world_time_whole", "world_time_fract"];
/// The arguments that complete a constructor which was written for Program v3.
const ZERO_TIMES: &str = ", 0.0, 0u, 0.0, 0.0, 0u, 0.0";

/// A call of a context's constructor with arguments.
pub struct Constructor {
    /// The bytes of the context's name.
    pub name: Range<usize>,
    /// Whether the call has only the members of Program v3.
    pub lacks_time: bool,
    /// The byte offset after the last argument.
    arguments_end: usize,
}

impl Constructor {
    /// Returns the edit that gives the call the time members, if it lacks them.
    pub fn completion(&self) -> Option<(Range<usize>, String)> {
        self.lacks_time.then(|| (self.arguments_end..self.arguments_end, ZERO_TIMES.to_owned()))
    }
}

/// Returns the name of the item that a word of `unit` refers to, without its module.
fn item_name(unit: &SourceUnit, word: &str) -> String {
    unit.imported_path(word).rsplit("::").next().unwrap_or_default().to_owned()
}

/// The names of the two contexts, and of every alias that the author has given them.
pub struct ContextNames(HashSet<String>);

impl ContextNames {
    pub fn new(graph: &ImportGraph) -> Self {
        let mut names: HashSet<_> = CONTEXTS.map(str::to_owned).into();
        // A module comes after those that it imports, so an alias of an imported alias is found too.
        let units = graph.shared.iter().chain([&graph.root]).filter(|unit| unit.preprocessed.contains("alias"));
        for unit in units {
            let tokens = unit.tokens();
            for alias in tokens.declared("alias") {
                if names.contains(&item_name(unit, tokens.text(alias + 2))) {
                    names.insert(tokens.text(alias).to_owned());
                }
            }
        }
        Self(names)
    }

    /// Finds the constructors of contexts among `tokens`, which come from `unit`.
    pub fn constructors(&self, unit: &SourceUnit, tokens: &Tokens<'_>) -> Vec<Constructor> {
        let calls = tokens.code.iter().enumerate().filter(|(index, token)| {
            token.is_word() && tokens.text(index + 1) == "(" && self.0.contains(&item_name(unit, token.text))
        });
        let constructors = calls.filter_map(|(index, token)| {
            let (arguments, _) = tokens.arguments(index + 1)?;
            Some(Constructor {
                name: token.range(),
                lacks_time: arguments.len() == V3_MEMBER_COUNT,
                arguments_end: tokens.code[arguments.last()?.end - 1].range().end,
            })
        });
        constructors.collect()
    }
}

/// Finds the constructors of contexts among `tokens`, which are those of one of the graph's files.
pub fn constructors(graph: &ImportGraph, unit: &SourceUnit, tokens: &Tokens<'_>) -> Vec<Constructor> {
    ContextNames::new(graph).constructors(unit, tokens)
}

/// Whether the contexts have the time members. An older repro plays with its own copy of the prelude, which may not.
pub fn have_time(graph: &ImportGraph) -> bool {
    graph.library_copies.get(PRELUDE).is_none_or(|prelude| prelude.preprocessed.contains(TIME_MEMBERS[1]))
}

/// Whether any function of `module` accesses a time member of a context.
pub fn reads_time(module: &Module) -> bool {
    let contexts = CONTEXTS.map(|name| ir::named_type(module, &ir::composed_name(Some(PRELUDE), name)));
    module.functions.iter().any(|(_, function)| {
        let resolver = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        let mut types = Typifier::new();
        function.expressions.iter().any(|(_, expression)| {
            let Expression::AccessIndex { base, index } = *expression else { return false };
            if (index as usize) < V3_MEMBER_COUNT || types.grow(base, &function.expressions, &resolver).is_err() {
                return false;
            }
            let accessed = match *types.get(base, &module.types) {
                TypeInner::Pointer { base, .. } => Some(base),
                _ => types[base].handle(),
            };
            accessed.is_some() && contexts.contains(&accessed)
        })
    })
}
