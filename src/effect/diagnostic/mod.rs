//! Defines the one type for every problem that is shown in the terminal, in JSON output and in the window.
//!
//! An author's mistake is reported as a [`Diagnostic`], which has a code, a source span, a cause and a repair.

mod code;
mod error_list;
mod panic;
mod span;
mod splice;
mod suggest;

use std::{
    borrow::Borrow,
    collections::HashSet,
    fmt,
    io::{self, Write},
};

use codespan_reporting::{diagnostic as report, files::SimpleFile, term};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

pub use code::Code;
pub use error_list::{Checked, ErrorList};
pub use panic::catch_panic;
#[cfg(test)]
pub use panic::panic_if_asked;
pub use span::{SourceFile, Span};
pub use splice::replace_ranges;
pub use suggest::{closest, did_you_mean, list_choices};

/// Writes a line to standard error. A failed write is ignored, because there is nowhere left to report it.
pub fn print_to_stderr(message: impl fmt::Display) {
    _ = writeln!(io::stderr(), "{message}");
}

/// The result of anything that an author's mistake can stop.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// Adds a problem to a list, unless the list already has a problem with the same message.
pub fn push_once(problems: &mut Vec<Diagnostic>, problem: Diagnostic) {
    if problems.iter().all(|other| other.message != problem.message) {
        problems.push(problem);
    }
}

/// Leaves out each problem that repeats the message and the place of an earlier one. That happens where several
/// emitters, effects or scenes share a file.
pub fn without_repeats<D: Borrow<Diagnostic>>(problems: impl IntoIterator<Item = D>) -> impl Iterator<Item = D> {
    let mut listed = HashSet::new();
    problems.into_iter().filter(move |problem| {
        let Diagnostic { span, message, .. } = problem.borrow();
        listed.insert((span.as_ref().map(|span| (span.file.name.clone(), span.range.start)), message.clone()))
    })
}

/// How much a diagnostic matters. Only an error stops an effect from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// An error, warning or note, with its location in the source and a way to repair it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// What is wrong.
    pub message: Box<str>,
    /// What would have been accepted.
    pub expected: Box<str>,
    /// What the author should do to repair the problem.
    pub hint: Box<str>,
    /// Machine-readable facts, such as `path` and `emitterId`, which appear in the JSON output.
    pub detail: Vec<(&'static str, Value)>,
    /// The source text that the problem points at, if there is any.
    pub span: Option<Span>,
}

impl Diagnostic {
    /// Creates an error that says what is wrong, what was expected and how to repair it.
    pub fn new(
        code: Code,
        message: impl Into<Box<str>>,
        expected: impl Into<Box<str>>,
        hint: impl Into<Box<str>>,
    ) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            expected: expected.into(),
            hint: hint.into(),
            detail: Vec::new(),
            span: None,
        }
    }

    /// Creates the error for input that exceeds a documented limit.
    pub fn limit(message: impl Into<Box<str>>, max: impl fmt::Display, hint: &str) -> Self {
        Self::new(Code::LimitExceeded, message, format!("at most {max}"), hint)
    }

    /// Returns the first problem of a list, which must not be empty.
    pub fn first(mut problems: Vec<Self>) -> Self {
        problems.swap_remove(0)
    }

    /// Points the diagnostic at `span`.
    pub fn at(mut self, span: &Span) -> Self {
        self.span = Some(span.clone());
        self
    }

    /// Points the diagnostic at `span`, unless it already has a span.
    pub fn or_at(mut self, span: &Span) -> Self {
        self.span.get_or_insert_with(|| span.clone());
        self
    }

    /// Sets one key of `detail`, and replaces any earlier value of that key.
    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.detail.retain(|(existing, _)| *existing != key);
        self.detail.push((key, value.into()));
        self
    }

    pub fn with_hint(mut self, hint: impl Into<Box<str>>) -> Self {
        self.hint = hint.into();
        self
    }

    /// Changes the severity to a warning.
    pub fn warning(mut self) -> Self {
        self.severity = Severity::Warning;
        self
    }

    /// Changes the severity to a note.
    pub fn note(mut self) -> Self {
        self.severity = Severity::Note;
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Returns the value of one key of `detail`.
    pub fn detail(&self, key: &str) -> Option<&Value> {
        let found = self.detail.iter().find(|(existing, _)| *existing == key);
        found.map(|(_, value)| value)
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let detail = self.detail.iter();
        let detail: Map<_, _> = detail.map(|(key, value)| ((*key).to_owned(), value.clone())).collect();
        let position = self.span.as_ref().map(Span::line_and_column);
        json!({
            "severity": self.severity,
            "code": self.code.to_string(),
            "message": self.message,
            "expected": self.expected,
            "hint": self.hint,
            "detail": detail,
            "file": self.span.as_ref().map(|span| &span.file.name),
            "line": position.map(|(line, _)| line),
            "column": position.map(|(_, column)| column),
        })
        .serialize(serializer)
    }
}

/// Formats a diagnostic for the terminal: the source line with the span underlined, followed by the repair.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Error => report::Severity::Error,
            Severity::Warning => report::Severity::Warning,
            Severity::Note => report::Severity::Note,
        };
        let mut rendered = report::Diagnostic::new(severity).with_code(self.code).with_message(&self.message);
        let mut file = SimpleFile::new("", "");
        match &self.span {
            Some(span) if span.is_quotable() => {
                file = SimpleFile::new(&span.file.name, &span.file.text);
                rendered = rendered.with_label(report::Label::primary((), span.range_on_first_line()));
            }
            Some(span) => rendered = rendered.with_note(format!("at {span}")),
            None => {}
        }
        let rendered =
            rendered.with_note(format!("expected: {}", self.expected)).with_note(format!("hint: {}", self.hint));
        let text = term::emit_into_string(&term::Config::default(), &file, &rendered);
        out.write_str(text.map_err(|_| fmt::Error)?.trim_end())
    }
}

impl std::error::Error for Diagnostic {}
