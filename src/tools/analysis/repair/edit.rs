//! A repair is a set of changes to the text of one file.

use std::{ops::Range, sync::Arc};

use serde_json::Value;

use super::tidy::tidied;
use crate::{
    edit::json,
    effect::diagnostic::{SourceFile, Span, replace_ranges},
};

/// Text that takes the place of a span.
#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
}

impl Replacement {
    /// Inserts text just before a span.
    pub fn before(span: &Span, text: String) -> Self {
        Self { span: span.file.span(span.range.start..span.range.start), text }
    }

    /// Inserts text just after a span.
    pub fn after(span: &Span, text: String) -> Self {
        Self { span: span.file.span(span.range.end..span.range.end), text }
    }
}

/// A change that may end a finding. It is offered only once the Lab has run on its result.
#[derive(Clone, Debug, PartialEq)]
pub struct Repair {
    /// Says what the change does, in words that continue "To repair it, …".
    pub summary: String,
    pub file: Arc<SourceFile>,
    edits: Vec<(Range<usize>, String)>,
    /// The first statement that changes, if the file is WGSL.
    pub statement: Option<Span>,
}

impl Repair {
    /// Changes WGSL. `statement` holds the first of the replacements. Returns `None` unless all are in its file.
    pub fn of_wgsl(summary: impl Into<String>, statement: &Span, replacements: Vec<Replacement>) -> Option<Self> {
        let is_in_one_file = replacements.iter().all(|replacement| replacement.span.file.name == statement.file.name);
        let mut edits: Vec<_> = replacements.into_iter().map(|Replacement { span, text }| (span.range, text)).collect();
        // Code that is reached in two ways yields its edit twice.
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        edits.dedup();
        (is_in_one_file && !edits.is_empty()).then(|| Self {
            summary: summary.into(),
            file: Arc::clone(&statement.file),
            edits,
            statement: Some(statement.clone()),
        })
    }

    /// Gives a file a new text.
    pub fn of_text(summary: impl Into<String>, file: &Arc<SourceFile>, text: String) -> Self {
        let edits = vec![(0..file.text.len(), text)];
        Self { summary: summary.into(), file: Arc::clone(file), edits, statement: None }
    }

    /// Changes the JSON value at `pointer`, and keeps the file's formatting.
    pub fn of_json(
        summary: impl Into<String>,
        file: &Arc<SourceFile>,
        pointer: &str,
        change: impl FnOnce(&mut Value),
    ) -> Option<Self> {
        let mut value = json::value(&file.text)?.pointer_mut(pointer)?.take();
        change(&mut value);
        Some(Self::of_text(summary, file, json::patched(&file.text, pointer, &value)?))
    }

    /// Returns the whole repaired file. WGSL gains the imports that it now needs, and loses what it no longer uses.
    pub fn repaired_text(&self) -> String {
        let text = replace_ranges(&self.file.text, self.edits.clone());
        if self.statement.is_some() { tidied(&self.file.text, text) } else { text }
    }

    /// Returns the text that does the repair when it is pasted over [`Repair::statement`], if nothing else changes.
    pub fn pasted_statement(&self) -> Option<String> {
        let statement = self.statement.as_ref()?;
        let inside = |(range, text): &(Range<usize>, String)| {
            let start = range.start.checked_sub(statement.range.start).filter(|_| range.end <= statement.range.end)?;
            Some((start..start + range.len(), text.clone()))
        };
        Some(replace_ranges(statement.text(), self.edits.iter().map(inside).collect::<Option<Vec<_>>>()?))
    }
}

/// Returns what separates a statement from one that is added beside it: a line break and its indentation, or a space if
/// it shares its line.
pub fn statement_separator(statement: &Span) -> String {
    let margin = &statement.file.text[statement.line_range().start..statement.range.start];
    if margin.trim().is_empty() { format!("\n{margin}") } else { " ".to_owned() }
}
