//! The edits of a stack. Each gives the module's new text.

use std::{ops::Range, sync::Arc};

use super::{
    block::{Block, HookKind, Input, Parameter},
    read::{Entry, MAX_KEY, Stack},
    value::Value,
    write::Writer,
};
use crate::{
    edit::{documents::refused, wgsl::line_around},
    effect::diagnostic::{Diagnostic, Result, replace_ranges},
};

/// A change to the list of one hook. `entry` is an index into that list.
#[derive(Clone, Debug, PartialEq)]
pub enum StackEdit {
    /// Adds a block where its group belongs. `channel` is for a block that raises events.
    Add {
        block: Arc<Block>,
        channel: usize,
    },
    /// Puts another block in an entry's place. Inputs that both have keep their values.
    Replace {
        entry: usize,
        block: Arc<Block>,
    },
    /// Moves an entry to just above the one at `before`, or to the end if that is the length of the list.
    Move {
        entry: usize,
        before: usize,
    },
    Switch {
        entry: usize,
        is_on: bool,
    },
    Duplicate {
        entry: usize,
    },
    Remove {
        entry: usize,
    },
    /// Gives a value to the input at this position among the block's parameters.
    SetInput {
        entry: usize,
        position: usize,
        value: Value,
    },
}

type Replacement = (Range<usize>, String);

fn no_such_block() -> Diagnostic {
    refused("the module has changed, and that block is not there any more", "try again")
}

fn would_break() -> Diagnostic {
    refused("this would break the module", "edit it in the Code panel")
}

impl Stack {
    /// Returns the module's text after an edit. An edit that would take a variable away from code that uses it is refused.
    pub fn edited(&self, hook: HookKind, edit: &StackEdit) -> Result<String> {
        if let StackEdit::Add { block, .. } = edit
            && let Some(needed) = self.missing_need(hook, block)
        {
            let text = self.edited(hook, &StackEdit::Add { block: Arc::clone(needed), channel: 0 })?;
            // Broken code, such as an open bracket, can swallow the block that was added.
            let prepared = Some(self.read_again(&text)?).filter(|stack| stack.missing_need(hook, block).is_none());
            return prepared.ok_or_else(would_break)?.edited(hook, edit);
        }
        let mut writer = Writer::new(self, hook);
        let replacements = self.replacements(hook, edit, &mut writer).ok_or_else(no_such_block)?;
        let after = self.read_again(&replace_ranges(self.text(), replacements))?;
        let hint = "keep a variable above the code that uses it";
        let text = after
            .with_imports_updated(self, &writer.items)
            .map_err(|name| refused(format!("some code would be left without `{name}`"), hint))?;
        if matches!(edit, StackEdit::Move { .. }) && after.section(hook).globals != self.section(hook).globals {
            return Err(refused("there, a name in the code would mean something else", hint));
        }
        Ok(text)
    }

    fn read_again(&self, text: &str) -> Result<Self> {
        Self::read(text, &self.catalog).ok_or_else(would_break)
    }

    /// Returns the first block of the group that `block` needs, if the hook has none of that group.
    fn missing_need(&self, hook: HookKind, block: &Block) -> Option<&Arc<Block>> {
        let group = block.needs.as_ref()?;
        let is_met = self.entries(hook).iter().filter_map(Entry::block).any(|other| other.group == *group);
        let is_plain = |other: &Block| other.needs.is_none() && !other.takes(&Parameter::Channel);
        self.offers(hook).into_iter().find(|other| !is_met && other.group == *group && is_plain(other))
    }

    fn replacements(&self, hook: HookKind, edit: &StackEdit, writer: &mut Writer<'_>) -> Option<Vec<Replacement>> {
        let (text, entries) = (self.text(), self.entries(hook));
        Some(match edit {
            StackEdit::Add { block, channel } => {
                let statement = writer.statement(block, *channel, |input| input.default.clone());
                vec![self.insertion(hook, self.place_for(hook, block), &statement)]
            }
            StackEdit::Replace { entry, block } => {
                let entry = entries.get(*entry).filter(|entry| entry.is_enabled())?;
                let call = entry.call.as_ref()?;
                let kept = |input: &Input| {
                    let is_same = |old: &Input| old.name == input.name && old.ty == input.ty && old.unit == input.unit;
                    let position = call.block.input_position(is_same);
                    position.map_or(&input.default, |position| &call.arguments[position].value).clone()
                };
                vec![(entry.statement.clone(), writer.statement(block, 0, kept))]
            }
            StackEdit::Move { entry, before } if [*entry, entry + 1].contains(before) => Vec::new(),
            StackEdit::Move { entry, before } => {
                let extent = entries.get(*entry).filter(|_| *before <= entries.len())?.extent.clone();
                vec![self.insertion(hook, *before, &text[extent.clone()]), (extent, String::new())]
            }
            StackEdit::Switch { entry, is_on } => match entries.get(*entry).filter(|entry| entry.call.is_some())? {
                entry if entry.is_enabled() == *is_on => Vec::new(),
                entry if entry.is_enabled() => self.commenting_out(hook, entry),
                entry => {
                    let width = |mark: usize| if text[mark..].starts_with("// ") { 3 } else { 2 };
                    entry.comment_marks.iter().map(|&mark| (mark..mark + width(mark), String::new())).collect()
                }
            },
            StackEdit::Duplicate { entry: index } => {
                let entry = entries.get(*index).filter(|entry| entry.can_be_duplicated())?;
                let start = entry.comment_marks.first().copied().unwrap_or(entry.statement.start);
                // A key that occurs twice, as the driver of a long curve does, stays one key.
                let mut new_keys = std::collections::HashMap::new();
                let keys = entry.keys.iter().map(|key| {
                    let new = *new_keys.entry(key.value as u32).or_insert_with(|| writer.free_key());
                    (key.range.start - start..key.range.end - start, format!("{new}u"))
                });
                vec![self.insertion(hook, index + 1, &replace_ranges(&text[start..entry.statement.end], keys))]
            }
            StackEdit::Remove { entry } => vec![(entries.get(*entry)?.extent.clone(), String::new())],
            StackEdit::SetInput { entry, position, value } => {
                let call = entries.get(*entry).filter(|entry| entry.is_enabled())?.call.as_ref()?;
                let (input, bytes) = (call.block.input(*position)?, call.arguments[*position].bytes.clone());
                let line_width =
                    bytes.start - line_around(text, bytes.start).start + line_around(text, bytes.end).end - bytes.end;
                vec![(bytes, writer.value(value, input, line_width))]
            }
        })
    }

    /// Returns the index at which a new block belongs: above the first block of a later group that stands below all
    /// blocks of its own group and of earlier ones, or else above a closing `return`.
    fn place_for(&self, hook: HookKind, block: &Block) -> usize {
        let entries = self.entries(hook);
        let is_later = |entry: &Entry| entry.block().map(|other| other.rank() > block.rank());
        let first_free = entries.iter().rposition(|entry| is_later(entry) == Some(false)).map_or(0, |last| last + 1);
        let is_return = |entry: &Entry| self.text()[entry.statement.clone()].trim_end_matches([';', ' ']) == "return";
        let ends_search = |index: &usize| is_later(&entries[*index]) == Some(true) || is_return(&entries[*index]);
        (first_free..entries.len()).find(ends_search).unwrap_or(entries.len())
    }

    /// Returns the replacement that puts `lines` above the entry at `index`, on lines of their own.
    fn insertion(&self, hook: HookKind, index: usize, lines: &str) -> Replacement {
        let (text, section) = (self.text(), self.section(hook));
        let mut offset = index.checked_sub(1).map_or(section.body_start, |above| section.entries[above].extent.end);
        let line_end = line_around(text, offset).end;
        let rest_of_line = text[offset..line_end].trim();
        let is_line_start = text[..offset].ends_with('\n');
        let skips_line = !is_line_start && (rest_of_line.is_empty() || rest_of_line.starts_with("//"));
        if skips_line {
            offset = line_end;
        }
        let break_before = if is_line_start || skips_line { "" } else { "\n" };
        let inserted = match lines.ends_with('\n') {
            true => format!("{break_before}{lines}"),
            false => format!("{break_before}{}{lines}\n", section.indentation),
        };
        (offset..offset, inserted)
    }

    /// Returns the replacements that turn a statement into `//` comments.
    fn commenting_out(&self, hook: HookKind, entry: &Entry) -> Vec<Replacement> {
        let (text, margin) = (self.text(), &self.section(hook).indentation);
        let Range { start, end } = entry.statement;
        let insert = |offset: usize, inserted: &str| (offset..offset, inserted.to_owned());
        let later_lines = text[start..end].match_indices('\n').map(|(newline, _)| {
            let line = start + newline + 1;
            insert(line + if text[line..].starts_with(margin) { margin.len() } else { 0 }, "// ")
        });
        let has_own_lines = entry.extent != entry.statement;
        let ends = match has_own_lines {
            true => vec![insert(start, "// ")],
            false => vec![insert(start, &format!("\n{margin}// ")), insert(end, "\n")],
        };
        later_lines.chain(ends).collect()
    }

    /// The range that the random keys in the hooks' statements lie in.
    pub fn key_range(&self) -> Option<Range<u32>> {
        let keys =
            self.all_entries().flat_map(|entry| &entry.keys).map(|key| key.value as u32).filter(|key| *key < MAX_KEY);
        Some(keys.clone().min()?..keys.max()? + 1)
    }

    /// Whether the hooks hold only blocks with values that the stack knows, so that it knows all their random keys.
    pub fn has_no_code(&self) -> bool {
        self.all_entries().all(|entry| {
            entry.call.as_ref().is_some_and(|call| {
                let mut parameters = call.block.parameters.iter().zip(&call.arguments);
                parameters.all(|(parameter, argument)| match parameter {
                    Parameter::Input(_) | Parameter::Key => !matches!(argument.value, Value::Code(_)),
                    _ => true,
                })
            })
        })
    }

    /// Returns the text with the random keys of the hooks' statements shifted to start at `first`.
    pub fn rekeyed(&self, first: u32) -> String {
        let shift = first.wrapping_sub(self.key_range().map_or(0, |keys| keys.start));
        let keys = self.all_entries().flat_map(|entry| &entry.keys);
        let moved = keys.map(|key| (key.range.clone(), format!("{}u", (key.value as u32).wrapping_add(shift))));
        replace_ranges(self.text(), moved)
    }
}
