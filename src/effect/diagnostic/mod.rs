//! One type for every problem shown in the terminal, in JSON and in the window.
//!
//! An author's mistake is a [`Diagnostic`]: a code, a place, a cause and a repair.

mod code;
mod mistakes;
mod panic;
mod place;
mod splice;
mod suggest;

use std::{
    fmt,
    io::{self, Write},
};

use codespan_reporting::{diagnostic as report, files::SimpleFile, term};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

pub use code::Code;
pub use mistakes::{Checked, Mistakes};
pub use panic::catch_panic;
#[cfg(test)]
pub use panic::panic_if_asked;
pub use place::{Place, SourceFile};
pub use splice::spliced;
pub use suggest::{closest, did_you_mean};

/// Writes a line to standard error. If that is closed, there is no one left to tell.
pub fn say(message: impl fmt::Display) {
    _ = writeln!(io::stderr(), "{message}");
}

/// The result of anything that an author's mistake can stop.
pub type Outcome<T> = Result<T, Diagnostic>;

/// Adds a problem to a list, unless one there has the same message.
pub fn push_once(known: &mut Vec<Diagnostic>, problem: Diagnostic) {
    if known.iter().all(|other| other.message != problem.message) {
        known.push(problem);
    }
}

/// How much a diagnostic matters. Only an error stops an effect from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// A problem, with where it is and how to repair it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// What is wrong.
    pub message: Box<str>,
    /// What would have been accepted.
    pub expected: Box<str>,
    /// What to do about it.
    pub hint: Box<str>,
    /// Facts for programs, such as `path` and `emitterId`.
    pub detail: Vec<(&'static str, Value)>,
    pub place: Option<Place>,
}

impl Diagnostic {
    /// An error that says what is wrong, what was expected and how to repair it.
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
            place: None,
        }
    }

    /// The error for input that goes past a stated limit.
    pub fn limit(message: impl Into<Box<str>>, most: impl fmt::Display, hint: &str) -> Self {
        Self::new(Code::LimitExceeded, message, format!("at most {most}"), hint)
    }

    /// The first of some problems, of which there must be one.
    pub fn first(mut problems: Vec<Self>) -> Self {
        problems.swap_remove(0)
    }

    pub fn at(mut self, place: &Place) -> Self {
        self.place = Some(place.clone());
        self
    }

    /// Points at `place` unless the diagnostic already has one.
    pub fn or_at(mut self, place: &Place) -> Self {
        self.place.get_or_insert_with(|| place.clone());
        self
    }

    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.detail.retain(|(known, _)| *known != key);
        self.detail.push((key, value.into()));
        self
    }

    pub fn with_hint(mut self, hint: impl Into<Box<str>>) -> Self {
        self.hint = hint.into();
        self
    }

    pub fn warning(mut self) -> Self {
        self.severity = Severity::Warning;
        self
    }

    pub fn note(mut self) -> Self {
        self.severity = Severity::Note;
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The value of one `detail` key.
    pub fn detail(&self, key: &str) -> Option<&Value> {
        let found = self.detail.iter().find(|(known, _)| *known == key);
        found.map(|(_, value)| value)
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let detail = self.detail.iter();
        let detail: Map<_, _> = detail.map(|(k, v)| ((*k).to_owned(), v.clone())).collect();
        let position = self.place.as_ref().map(Place::line_and_column);
        json!({
            "severity": self.severity,
            "code": self.code.to_string(),
            "message": self.message,
            "expected": self.expected,
            "hint": self.hint,
            "detail": detail,
            "file": self.place.as_ref().map(|place| &place.file.name),
            "line": position.map(|(line, _)| line),
            "column": position.map(|(_, column)| column),
        })
        .serialize(serializer)
    }
}

/// The terminal's form: the source line with the place underlined, then the repair.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Error => report::Severity::Error,
            Severity::Warning => report::Severity::Warning,
            Severity::Note => report::Severity::Note,
        };
        let mut shown = report::Diagnostic::new(severity).with_code(self.code).with_message(&self.message);
        let mut file = SimpleFile::new("", "");
        match &self.place {
            Some(place) if place.is_quotable() => {
                file = SimpleFile::new(&place.file.name, &place.file.text);
                shown = shown.with_label(report::Label::primary((), place.on_first_line()));
            }
            Some(place) => shown = shown.with_note(format!("at {place}")),
            None => {}
        }
        let shown = shown.with_note(format!("expected: {}", self.expected)).with_note(format!("hint: {}", self.hint));
        let text = term::emit_into_string(&term::Config::default(), &file, &shown);
        out.write_str(text.map_err(|_| fmt::Error)?.trim_end())
    }
}

impl std::error::Error for Diagnostic {}
