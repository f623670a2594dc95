//! The error of the library's API.

use std::fmt;

use crate::effect::diagnostic::Diagnostic;

/// One or more problems. It displays as the command line shows them, with file, place and repair.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) Vec<Diagnostic>);

impl Error {
    /// The code of each problem, such as `vfx-limit-exceeded`. `docs/errors.md` lists them.
    pub fn codes(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|problem| problem.code.to_string())
    }
}

impl From<Diagnostic> for Error {
    fn from(problem: Diagnostic) -> Self {
        Self(vec![problem])
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(problems: Vec<Diagnostic>) -> Self {
        Self(problems)
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        Self::first(error.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|problem| writeln!(out, "{problem}"))
    }
}

impl std::error::Error for Error {}
