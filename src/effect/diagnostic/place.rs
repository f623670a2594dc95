//! Positions in an author's files.

use std::{fmt, ops::Range, sync::Arc};

/// A line longer than this is named, not quoted: minified files would flood the terminal.
const LONGEST_QUOTED_LINE: usize = 400;

/// A text file, with no byte-order mark and with `\n` between its lines.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// The path as the user would write it.
    pub name: String,
    pub text: String,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: &str) -> Arc<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Arc::new(Self { name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") })
    }

    /// The place of all its text.
    pub fn whole(self: &Arc<Self>) -> Place {
        self.place(0..self.text.len())
    }

    /// The place of a range of bytes, kept inside the text.
    pub fn place(self: &Arc<Self>, range: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.floor_char_boundary(range.end).max(start);
        Place { file: Arc::clone(self), range: start..end }
    }
}

/// A range of bytes in a file.
#[derive(Clone, PartialEq, Eq)]
pub struct Place {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

impl Place {
    /// What stands there.
    pub fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    /// Both count from 1; the column counts characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let text = &self.file.text;
        let line = text[..self.range.start].matches('\n').count();
        let column = text[self.line().start..self.range.start].chars().count();
        (line + 1, column + 1)
    }

    /// The bytes of the line on which the place starts.
    pub fn line(&self) -> Range<usize> {
        let (before, after) = self.file.text.split_at(self.range.start);
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        start..self.range.start + after.find('\n').unwrap_or(after.len())
    }

    /// The part of the range that lies on its first line.
    pub fn on_first_line(&self) -> Range<usize> {
        self.range.start..self.range.end.min(self.line().end)
    }

    /// Whether the line is worth showing beside the message.
    pub fn is_quotable(&self) -> bool {
        !self.file.text.is_empty() && self.line().len() <= LONGEST_QUOTED_LINE
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(out, "{}:{line}:{column}", self.file.name)
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
