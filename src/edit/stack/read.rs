//! Reads a module's text as a [`Stack`].

use std::{collections::HashSet, ops::Range, sync::Arc};

use strum::VariantArray;

use super::{
    block::{Block, HookKind, InputType, Parameter, parameter_declarations},
    catalog::Catalog,
    read_value::ValueReader,
    statements,
    value::Value,
};
use crate::{
    edit::{LiteralEdit, wgsl::line_around},
    effect::{
        cook::{Literal, Scope, SourceUnit, Tokens, roles},
        diagnostic::{SourceFile, replace_ranges},
        source::printer::indentation,
    },
};

/// The most lines that a block which is switched off can have.
const MAX_DISABLED_LINES: usize = 200;
/// A greater integer is no random key, but a mask, a count or a salt.
pub const MAX_KEY: u32 = 100_000;
/// The functions whose second argument is a random key.
const RANDOM_FUNCTIONS: [&str; 9] = [
    "vfx_random_spawn",
    "vfx_random_update",
    "random_range",
    "random_vec2",
    "random_vec3",
    "stratified_vec2",
    "particle_random",
    "particle_random_vec3",
    "particle_range",
];

/// What a call passes for one parameter of its block.
#[derive(Clone, Debug)]
pub struct Argument {
    pub bytes: Range<usize>,
    pub value: Value,
    literals: Vec<Literal>,
}

impl Argument {
    /// Returns the edits of numbers that make this argument `value`, or `None` if more than numbers must change.
    pub fn literal_edits(&self, value: &Value) -> Option<Vec<LiteralEdit>> {
        let numbers = value.numbers();
        // A constant that stands for two of the numbers cannot take two values.
        let distinct: HashSet<_> = self.literals.iter().map(|literal| literal.range.start).collect();
        (self.value.has_shape_of(value) && distinct.len() == numbers.len())
            .then(|| LiteralEdit::zip(&self.literals, &numbers))
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    pub block: Arc<Block>,
    /// One argument for each of the block's parameters.
    pub arguments: Vec<Argument>,
}

/// One statement of a hook.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The bytes from the statement's first token to its last.
    pub statement: Range<usize>,
    /// The comment directly above the statement.
    pub note: String,
    /// The block that the statement calls, or `None` if it is other code.
    pub call: Option<Call>,
    /// The bytes that move with the statement: its whole lines and its note, if it shares no line with other code.
    pub(super) extent: Range<usize>,
    /// The offset of each `//` with which the block is switched off.
    pub(super) comment_marks: Vec<usize>,
    /// The literals that are random keys.
    pub(super) keys: Vec<Literal>,
}

impl Entry {
    pub fn is_enabled(&self) -> bool {
        self.comment_marks.is_empty()
    }

    pub fn block(&self) -> Option<&Block> {
        self.call.as_ref().map(|call| &*call.block)
    }

    /// Whether a copy of this block would do anything useful. A particle raises only one event on a channel.
    pub fn can_be_duplicated(&self) -> bool {
        self.block().is_some_and(|block| !block.takes(&Parameter::Channel) && block.input_position(|_| true).is_some())
    }
}

/// One hook of a module.
#[derive(Debug)]
pub(super) struct Section {
    pub entries: Vec<Entry>,
    /// The names that the hook's statements use for the context, the particle and the `VfxCustom`.
    pub context: String,
    pub particle: String,
    pub custom: Option<String>,
    /// The byte after the opening brace.
    pub body_start: usize,
    pub indentation: String,
    /// The names of the hook's parameters and variables.
    pub locals: HashSet<String>,
    /// The sorted words of the statements that are switched on, as far as they are looked up outside the hook.
    pub globals: Vec<String>,
}

/// A module, read as two lists of blocks and code.
#[derive(Debug)]
pub struct Stack {
    pub(super) unit: SourceUnit,
    /// The blocks that the module can import, and before them those that it declares itself.
    pub catalog: Catalog,
    pub(super) sections: Vec<Section>,
    /// The names that the module's code looks up at its top level, with those in blocks that are switched off.
    pub(super) used_names: HashSet<String>,
    /// The greatest integer in the module that may be a random key.
    pub(super) greatest_key: Option<u32>,
}

impl Stack {
    /// Returns `None` if the module lacks a hook, or is too broken for its hooks to be found.
    pub fn read(text: &str, importable: &Catalog) -> Option<Self> {
        let unit = SourceUnit::read(&SourceFile::new("", text), &Default::default()).ok()?;
        // Offsets count in `text`, which the file must therefore hold unchanged.
        if unit.file.text != text {
            return None;
        }
        let mut catalog = Catalog::default();
        catalog.add("This module", text, None);
        catalog.blocks.extend(importable.blocks.iter().filter(|block| block.module.is_some()).cloned());
        let tokens = Tokens::of(text);
        let finder = BlockFinder { unit: &unit, items: unit.items(), catalog: &catalog };

        // With the comment marks blanked, a block that is switched off reads like any other, at the same offsets.
        let hooks = HookKind::VARIANTS.iter().map(|hook| tokens.declaration("fn", hook.function()));
        let hooks: Vec<_> = hooks.collect::<Option<_>>()?;
        let marks: Vec<_> = hooks.iter().flat_map(|&hook| finder.comment_marks(text, &tokens, hook)).collect();
        let uncommented = replace_ranges(text, marks.iter().map(|&mark| (mark..mark + 2, "  ".to_owned())));
        let tokens = Tokens::of(&uncommented);
        let reader = SectionReader {
            text,
            uncommented: &uncommented,
            scopes: roles(&uncommented, &tokens),
            tokens,
            marks,
            finder,
        };

        let sections = HookKind::VARIANTS.iter().map(|hook| reader.section(*hook)).collect::<Option<_>>()?;
        let used_names = reader.words(0..reader.tokens.code.len(), Scope::Global).map(first_segment).collect();
        let integers = reader.tokens.code.iter().filter_map(|token| token.text.trim_end_matches('u').parse().ok());
        let greatest_key = integers.filter(|integer| *integer < MAX_KEY).max();
        drop(reader);
        Some(Self { unit, catalog, sections, used_names, greatest_key })
    }

    pub fn text(&self) -> &str {
        &self.unit.file.text
    }

    pub(super) fn section(&self, hook: HookKind) -> &Section {
        &self.sections[hook as usize]
    }

    pub fn entries(&self, hook: HookKind) -> &[Entry] {
        &self.section(hook).entries
    }

    /// The entries of both hooks, in the order in which they run.
    pub fn all_entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.sections.iter().flat_map(|section| &section.entries)
    }

    /// The blocks that can be added to a hook, in the order of their groups.
    pub fn offers(&self, hook: HookKind) -> Vec<&Arc<Block>> {
        let has_custom = self.section(hook).custom.is_some();
        let fits = |block: &&Arc<Block>| {
            // An exported module holds copies of the library's blocks, which take their place.
            let is_copied = block.module.is_some() && self.has_copy_of(block.module.as_deref(), &block.function);
            block.hook.is_none_or(|only| only == hook) && (has_custom || !block.takes(&Parameter::Custom)) && !is_copied
        };
        let mut offers: Vec<_> = self.catalog.blocks.iter().filter(fits).collect();
        offers.sort_by_key(|block| (block.rank(), &block.group));
        offers
    }

    /// Returns a later block that overwrites all that an entry sets, so that the entry has no effect.
    pub fn overwritten_by(&self, hook: HookKind, index: usize) -> Option<&Block> {
        let sets = &self.entries(hook)[index].block().filter(|block| !block.sets.is_empty())?.sets;
        let earlier = self.sections[..hook as usize].iter().map(|section| section.entries.len()).sum::<usize>();
        // Code in between may read the value.
        let later = self.all_entries().skip(earlier + index + 1).filter(|entry| entry.is_enabled());
        later.map_while(Entry::block).find(|block| sets.iter().all(|property| block.sets.contains(property)))
    }
}

fn first_segment(path: &str) -> String {
    path.split("::").next().unwrap_or(path).to_owned()
}

/// Tells which block a name in a module refers to.
struct BlockFinder<'a> {
    unit: &'a SourceUnit,
    /// The names that the module declares.
    items: Vec<&'a str>,
    catalog: &'a Catalog,
}

impl<'a> BlockFinder<'a> {
    fn find(&self, name: &str) -> Option<&'a Arc<Block>> {
        let path = self.unit.imported_path(name);
        let (module, function) = path.rsplit_once("::").map_or((None, name), |(module, item)| (Some(module), item));
        // A block that was switched off by hand may have lost its import.
        let is_unbound = module.is_none() && !self.items.contains(&name);
        let mut blocks = self.catalog.blocks.iter();
        blocks.find(|block| block.function == function && (is_unbound || block.module.as_deref() == module))
    }

    /// If these tokens are a whole statement that calls a block, returns the block and the tokens of each argument.
    fn call(&self, tokens: &Tokens<'_>, statement: &Range<usize>) -> Option<(&'a Arc<Block>, Vec<Range<usize>>)> {
        let block = self.find(tokens.text(statement.start)).filter(|_| tokens.text(statement.start + 1) == "(")?;
        let (arguments, close) = tokens.arguments(statement.start + 1)?;
        let is_whole = close + 2 == statement.end && tokens.text(close + 1) == ";";
        let has_directive = statement.clone().any(|index| matches!(tokens.text(index), "#" | "}"));
        (is_whole && !has_directive && arguments.len() == block.parameters.len()).then_some((block, arguments))
    }

    /// Finds the comments between a hook's statements that are calls of blocks, and returns the offset of each `//`.
    fn comment_marks(&self, text: &str, tokens: &Tokens<'_>, hook: usize) -> Vec<usize> {
        let body = tokens.body(hook);
        let starts = statements::split(text, tokens, body.clone()).into_iter().map(|statement| statement.start);
        let gaps = starts.chain([body.end]).filter_map(|next| tokens.gap_before(next));
        let mut marks = Vec::new();
        for run in gaps.flat_map(|gap| statements::comment_runs(text, gap)) {
            let mut rest = &run[..];
            while !rest.is_empty() {
                let length = self.disabled_length(text, rest);
                marks.extend(&rest[..length.unwrap_or(0)]);
                rest = &rest[length.unwrap_or(1)..];
            }
        }
        marks
    }

    /// Returns how many of the comment lines at `marks` make up the call of a block, if they start with one.
    fn disabled_length(&self, text: &str, marks: &[usize]) -> Option<usize> {
        let line = |&mark: &usize| &text[mark + 2..line_around(text, mark).end];
        self.find(line(&marks[0]).split_once('(')?.0.trim())?;
        let ends_call = |mark: &usize| Tokens::of(line(mark)).code.last().is_some_and(|token| token.text == ";");
        let length = marks.iter().take(MAX_DISABLED_LINES).position(ends_call)? + 1;
        let code: String = marks[..length].iter().map(line).collect();
        let tokens = Tokens::of(&code);
        self.call(&tokens, &(0..tokens.code.len())).map(|_| length)
    }
}

struct SectionReader<'a> {
    text: &'a str,
    /// The text in which the blocks that are switched off are code. `tokens` and `scopes` are those of this text.
    uncommented: &'a str,
    tokens: Tokens<'a>,
    scopes: Vec<Scope>,
    marks: Vec<usize>,
    finder: BlockFinder<'a>,
}

impl<'a> SectionReader<'a> {
    fn words(&self, tokens: Range<usize>, scope: Scope) -> impl Iterator<Item = &'a str> {
        tokens.filter(move |&index| self.scopes[index] == scope).map(|index| self.tokens.text(index))
    }

    fn section(&self, hook: HookKind) -> Option<Section> {
        let tokens = &self.tokens;
        let name = tokens.declaration("fn", hook.function())?;
        let parameters = parameter_declarations(tokens, tokens.arguments(name + 1)?.0);
        let parameter = |position: usize| Some(tokens.text(parameters.get(position)?.start));
        let body = Some(tokens.body(name)).filter(|body| body.end < tokens.code.len())?;
        let locals: HashSet<_> = self.words(name..body.end, Scope::Local).map(str::to_owned).collect();
        let mut values = ValueReader::new(self.uncommented, tokens);
        values.constants.retain(|name, _| !locals.contains(*name));

        let (mut entries, mut globals) = (Vec::new(), Vec::new());
        for statement in statements::split(self.uncommented, tokens, body.clone()) {
            let entry = self.entry(hook, &statement, &mut values)?;
            globals.extend(self.words(statement, Scope::Global).filter(|_| entry.is_enabled()).map(str::to_owned));
            entries.push(entry);
        }
        globals.sort();
        let first_lines = entries.iter().map(|entry| &self.text[entry.extent.clone()]);
        let margin =
            first_lines.filter(|lines| lines.ends_with('\n')).map(indentation).find(|margin| !margin.is_empty());
        // A duplicated emitter reseeds a copy of its context, which has the name that the context had before.
        let reseeded = parameter(0)?.strip_prefix("shared_").filter(|name| locals.contains(*name));
        Some(Section {
            context: reseeded.or(parameter(0))?.to_owned(),
            particle: parameter(1)?.to_owned(),
            custom: parameter(2).map(str::to_owned),
            body_start: tokens.gap_before(body.start)?.start,
            indentation: margin.unwrap_or("    ").to_owned(),
            entries,
            locals,
            globals,
        })
    }

    fn entry(&self, hook: HookKind, tokens: &Range<usize>, values: &mut ValueReader<'_>) -> Option<Entry> {
        let statement = self.tokens.bytes(tokens);
        let lines = statements::own_lines(self.uncommented, &statement);
        let gap_start = self.tokens.gap_before(tokens.start)?.start;
        let note = lines.as_ref().map_or(statement.start..statement.start, |lines| {
            statements::note_start(self.uncommented, gap_start..lines.start)..lines.start
        });
        let note_lines = self.text[note.clone()].lines().map(|line| line.trim().trim_start_matches('/').trim());
        let extent = note.start..lines.map_or(statement.end, |lines| lines.end);

        let is_block = |(block, _): &(&Arc<Block>, _)| {
            self.scopes[tokens.start] == Scope::Global && block.hook.is_none_or(|only| only == hook)
        };
        let is_drawn = |index: &usize| {
            RANDOM_FUNCTIONS.contains(&self.tokens.text(*index).rsplit("::").next().unwrap_or_default())
                && [3, 5]
                    .map(|distance| self.tokens.text(index + distance))
                    .iter()
                    .all(|text| [",", ")"].contains(text))
        };
        let mut keys: Vec<_> = tokens.clone().filter(is_drawn).map(|index| index + 4).collect();
        let call = self.finder.call(&self.tokens, tokens).filter(is_block).map(|(block, arguments)| {
            let arguments = block.parameters.iter().zip(arguments).map(|(parameter, argument)| {
                keys.extend((*parameter == Parameter::Key && argument.len() == 1).then_some(argument.start));
                let bytes = self.tokens.bytes(&argument);
                let (value, literals) = match parameter {
                    Parameter::Input(input) => values.read(argument, input.ty, input.is_color),
                    _ => values.read(argument, InputType::Unsigned, false),
                };
                Argument { bytes, value, literals }
            });
            Call { block: Arc::clone(block), arguments: arguments.collect() }
        });
        keys.sort_unstable();
        Some(Entry {
            note: note_lines.collect::<Vec<_>>().join(" "),
            comment_marks: self.marks.iter().copied().filter(|mark| extent.contains(mark)).collect(),
            keys: keys.into_iter().filter_map(|index| self.tokens.literal(index)).collect(),
            statement,
            call,
            extent,
        })
    }
}
