//! Rewrites modules so that some of their numbers come from a uniform, and can change without a compiler.
//!
//! A constant cannot read a uniform, so each use of one that depends on those numbers is replaced
//! by its value. Where WGSL requires a constant, the result does not compile, and the caller cooks
//! the text with each new value instead.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::Arc,
};

use super::{
    Literal, NumberKind,
    graph::Graph,
    tokens::{Constant, Tokens},
    unit::{Unit, shader_invalid},
};
use crate::{
    diagnostic::{Outcome, SourceFile, spliced},
    source::limits,
};

/// Constants that depend on each other deeper than this are left to cooking.
const DEEPEST: usize = 64;
/// The uniform holds floats, which are exact up to here.
const LARGEST_INTEGER: f64 = 16_777_216.0;

/// Some numbers of one file; at most [`Dial::MOST`].
#[derive(Clone, Debug, PartialEq)]
pub struct Dial {
    /// The [`SourceFile::name`].
    pub file: String,
    pub literals: Vec<Literal>,
    /// It stands in for an edit that is being compiled. Otherwise its numbers are being dragged.
    pub is_sketch: bool,
}

/// The values of a dial's numbers, in order.
pub type DialValues = Vec<f32>;

impl Dial {
    /// The twin of the length of `Look::dial` in `look.wgsl`.
    pub const MOST: usize = 256;

    /// The dial of all fractional numbers of `now`, if it differs from `before` in nothing else.
    pub fn between(before: &SourceFile, now: &SourceFile) -> Option<Self> {
        let [(old_rest, _), (rest, literals)] = [before, now].map(|file| {
            let literals = fractions(&Tokens::of(&file.text));
            (spliced(&file.text, literals.iter().map(|own| (own.range.clone(), "#".to_owned()))), literals)
        });
        (rest == old_rest && literals.len() <= Self::MOST).then(|| Self {
            file: now.name.clone(),
            literals,
            is_sketch: true,
        })
    }

    /// Its values as they are written.
    pub fn values(&self) -> DialValues {
        self.literals.iter().map(|literal| literal.value as f32).collect()
    }
}

/// The numbers that are written as floats. Those that make the exponent of a `pow` are left out: drivers
/// multiply out a constant one, and so give a result for a negative base.
fn fractions(tokens: &Tokens<'_>) -> Vec<Literal> {
    let declared = tokens.declared("const").chain(tokens.declared("let"));
    let mut declared: HashMap<_, _> = declared.map(|name| (tokens.text(name), name)).collect();
    let calls = (0..tokens.code.len()).filter(|&at| tokens.text(at) == "pow");
    let mut open: Vec<_> = calls.filter_map(|at| tokens.arguments(at + 1)?.0.pop()).flatten().collect();
    let mut exponents = HashSet::new();
    while let Some(at) = open.pop() {
        exponents.insert(at);
        if let Some(name) = declared.remove(tokens.text(at)) {
            open.extend((name + 1..tokens.code.len()).take_while(|&at| tokens.text(at) != ";"));
        }
    }
    let literals = (0..tokens.code.len()).filter(|at| !exponents.contains(at)).filter_map(|at| tokens.literal(at));
    literals.filter(|literal| literal.kind == NumberKind::Float).collect()
}

/// Some code, and whether it reads the dial.
type Expansion = (String, bool);

struct Rewriter<'a> {
    dial: &'a Dial,
    /// What stands for each of its numbers.
    readings: Vec<String>,
    units: Vec<(&'a Unit, Tokens<'a>, Vec<Constant>)>,
    /// By the indices of a unit and of its constant.
    expanded: HashMap<(usize, usize), Expansion>,
}

impl Graph {
    /// Cooks the variant that reads `dial` through the module `reader`, if any of its files has the dial.
    pub(super) fn dialled<T>(
        &self,
        dial: Option<&Dial>,
        reader: &'static str,
        cook: impl Fn(&Self) -> Outcome<T>,
    ) -> Option<Outcome<T>> {
        let dial = dial.filter(|dial| self.authored().any(|unit| unit.file.name == dial.file))?;
        let has_whole = dial.literals.iter().any(|literal| literal.kind == NumberKind::Whole);
        let types = ["i32", "u32", "f32"].into_iter().take(if has_whole { 3 } else { 1 });
        let cooked =
            types.filter_map(|whole| cook(&Rewriter::new(self, dial, reader, whole)?.graph(self, reader)?).ok()).next();
        Some(cooked.ok_or_else(|| shader_invalid("this number must be a constant", "cook it again for each value")))
    }
}

impl<'a> Rewriter<'a> {
    fn new(graph: &'a Graph, dial: &'a Dial, reader: &str, whole: &str) -> Option<Self> {
        let readings = dial.literals.iter().enumerate().map(|(at, literal)| {
            let ty = match literal.kind {
                NumberKind::Float => "f32",
                _ if literal.value.abs() > LARGEST_INTEGER / 2.0 => return None,
                NumberKind::Signed => "i32",
                NumberKind::Unsigned => "u32",
                NumberKind::Whole => whole,
            };
            Some(format!(" {ty}({reader}::dial({at}u))"))
        });
        let units = graph.authored().map(|unit| {
            let tokens = unit.tokens();
            let constants = tokens.constants();
            (unit, tokens, constants)
        });
        Some(Self {
            dial,
            readings: readings.collect::<Option<_>>()?,
            units: units.collect(),
            expanded: HashMap::new(),
        })
    }

    fn graph(mut self, graph: &Graph, reader: &'static str) -> Option<Graph> {
        let mut units = Vec::new();
        for at in 0..self.units.len() {
            let file = SourceFile::new(&*self.units[at].0.file.name, &self.text(at)?);
            let inherited = if at == 0 { &Default::default() } else { &graph.root.defines };
            units.push(Arc::new(Unit::read(&file, inherited).ok()?));
        }
        let builtin = graph.builtin.iter().copied().chain([reader]).collect();
        Some(Graph { root: units.remove(0), shared: units, builtin })
    }

    /// The constant that the token at `at` names.
    fn constant(&self, unit: usize, at: usize) -> Option<(usize, usize)> {
        let (own, tokens, _) = &self.units[unit];
        let token = tokens.code[at];
        if !token.is_word() || tokens.text(at.wrapping_sub(1)) == "." {
            return None;
        }
        let in_unit = |unit: usize, name: &str| {
            let (_, tokens, constants) = &self.units[unit];
            Some((unit, constants.iter().position(|constant| tokens.code[constant.name].text == name)?))
        };
        in_unit(unit, token.text).or_else(|| {
            let names_it = |import: &&super::unit::Import| match &import.alias {
                Some(alias) => alias == token.text,
                None => import.place.range == token.range(),
            };
            let (module, name) = own.imports.iter().find(names_it)?.path.rsplit_once("::")?;
            in_unit(self.units.iter().position(|(unit, ..)| unit.name.as_deref() == Some(module))?, name)
        })
    }

    /// What stands for the token at `at`, unless that is the token itself.
    fn replacement(&mut self, unit: usize, at: usize, depth: usize) -> Option<Option<Expansion>> {
        let (own, tokens, _) = &self.units[unit];
        let token = tokens.code[at];
        let mut dialled = self.dial.literals.iter().zip(&self.readings).filter(|_| own.file.name == self.dial.file);
        if let Some((_, reading)) = dialled.find(|(literal, _)| literal.range.contains(&token.at)) {
            return Some(Some((if token.is_number() { reading.clone() } else { String::new() }, true)));
        }
        self.constant(unit, at).map_or(Some(None), |constant| self.value(constant, depth + 1).map(Some))
    }

    /// A constant's value, with no constant left in it.
    fn value(&mut self, key @ (unit, number): (usize, usize), depth: usize) -> Option<Expansion> {
        if let Some(known) = self.expanded.get(&key) {
            return Some(known.clone());
        }
        if depth >= DEEPEST {
            return None;
        }
        let Constant { ty, value, .. } = &self.units[unit].2[number];
        let (ty, value) = (ty.clone(), value.clone());
        let ty: String = self.units[unit].1.code[ty].iter().map(|token| token.text).collect();
        let converts = ["vec", "mat", "f32", "i32", "u32"].iter().any(|start| ty.starts_with(start));
        let (mut code, mut reads) = (format!("{}(", if converts { &ty } else { "" }), false);
        for at in value {
            let [before, token] = [at - 1, at].map(|at| self.units[unit].1.code[at]);
            let (text, own) = self.replacement(unit, at, depth)?.unwrap_or((token.text.to_owned(), false));
            code += if before.range().end < token.at { " " } else { "" };
            (code, reads) = (code + &text, reads | own);
        }
        if code.len() >= limits::WGSL_BYTES.most {
            return None;
        }
        self.expanded.insert(key, (code + ")", reads));
        self.expanded.get(&key).cloned()
    }

    /// A unit's new text, with every line where it was.
    fn text(&mut self, unit: usize) -> Option<String> {
        let (own, tokens, constants) = &self.units[unit];
        let (own, code) = (*own, tokens.code.clone());
        let declarations: Vec<_> = constants.iter().map(|constant| constant.name + 1..constant.value.end).collect();
        let mut is_kept = vec![false; code.len()];
        constants.iter().for_each(|constant| is_kept[constant.name - 1..constant.value.end].fill(true));
        for import in own.imports.iter().filter(|import| import.alias.is_some()) {
            let index = |byte: usize| code.partition_point(|token| token.at < byte);
            is_kept[index(import.place.range.start)..index(import.place.range.end)].fill(true);
        }
        // A `const` in a function becomes a `let` if it reads the dial, or another that does.
        let (mut edits, mut open_const, mut lets) = (Vec::<(Range<usize>, String)>::new(), None, Vec::new());
        // A constant that reads the dial is used nowhere any more. Without its value, the text is the same for all values.
        for (number, tokens) in declarations.into_iter().enumerate() {
            if self.value((unit, number), 0)?.1 {
                let stand_in = |at| if at == tokens.start { "= 0i" } else { "" };
                edits.extend(tokens.clone().map(|at| (code[at].range(), stand_in(at).to_owned())));
            }
        }
        for (at, token) in code.iter().enumerate().filter(|(at, _)| !is_kept[*at]) {
            let reading = self.replacement(unit, at, 0)?.filter(|(_, reads)| *reads);
            match token.text {
                "const" => open_const = Some(at),
                ";" => open_const = None,
                name if reading.is_some() || lets.contains(&name) => {
                    let keyword = open_const.take();
                    edits.extend(keyword.map(|at| (code[at].range(), "let".to_owned())));
                    lets.extend(keyword.map(|at| code[at + 1].text));
                }
                _ => {}
            }
            edits.extend(reading.map(|(text, _)| (token.range(), text)));
        }
        Some(spliced(&own.file.text, edits))
    }
}
