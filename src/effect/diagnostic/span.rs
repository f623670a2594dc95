//! Source files and spans, which let a diagnostic point at a range of an author's text.

use std::{fmt, ops::Range, sync::Arc};

/// A line of more bytes than this is not quoted in a diagnostic, because a minified file would flood the terminal.
/// Only its position is given.
const MAX_QUOTED_LINE_BYTES: usize = 400;

/// A text file, normalised to have no byte-order mark and to use `\n` line endings.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// The path as the user would write it.
    pub name: String,
    pub text: String,
    /// Whether Emberscope wrote the text itself. No user has such a file, so a diagnostic never quotes it.
    pub is_generated: bool,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: &str) -> Arc<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Arc::new(Self { name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n"), is_generated: false })
    }

    /// Creates a file whose text Emberscope has written.
    pub fn generated(name: impl Into<String>, text: String) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text, is_generated: true })
    }

    /// Returns the span that covers the whole file.
    pub fn full_span(self: &Arc<Self>) -> Span {
        self.span(0..self.text.len())
    }

    /// Returns the span of a byte range, clamped to the text and to character boundaries.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.floor_char_boundary(range.end).max(start);
        Span { file: Arc::clone(self), range: start..end }
    }
}

/// A range of bytes in a source file.
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

impl Span {
    /// Returns the source text that the span covers.
    pub fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    /// Returns the line and column at which the span starts. Both count from 1, and the column counts characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let text = &self.file.text;
        let line = text[..self.range.start].matches('\n').count();
        let column = text[self.line_range().start..self.range.start].chars().count();
        (line + 1, column + 1)
    }

    /// Returns the byte range of the line on which the span starts.
    pub fn line_range(&self) -> Range<usize> {
        let (before, after) = self.file.text.split_at(self.range.start);
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        start..self.range.start + after.find('\n').unwrap_or(after.len())
    }

    /// Returns the part of the span's byte range that lies on its first line.
    pub fn range_on_first_line(&self) -> Range<usize> {
        self.range.start..self.range.end.min(self.line_range().end)
    }

    /// Whether the span's line can be shown beside a message: the file is the user's and is not empty, and the line is
    /// not too long.
    pub fn is_quotable(&self) -> bool {
        !self.file.is_generated && !self.file.text.is_empty() && self.line_range().len() <= MAX_QUOTED_LINE_BYTES
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(out, "{}:{line}:{column}", self.file.name)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
