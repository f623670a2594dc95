//! Collects errors, so that an author sees all of them at once instead of one after each repair.

use super::{Code, Diagnostic};

/// The result of work that goes on after a mistake. The list of errors is never empty.
pub type Checked<T> = Result<T, Vec<Diagnostic>>;

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(error: Diagnostic) -> Self {
        vec![error]
    }
}

/// Errors in the order in which they were found, each once. After [`Mistakes::MOST_LISTED`] of
/// them, a note says that there are more, and the rest are dropped.
#[derive(Default)]
pub struct Mistakes(Vec<Diagnostic>);

impl Mistakes {
    pub const MOST_LISTED: usize = 100;

    /// Whether further errors would be dropped, so that looking for them is wasted time.
    pub fn is_full(&self) -> bool {
        self.0.len() > Self::MOST_LISTED
    }

    pub fn push(&mut self, error: Diagnostic) {
        let is_same = |known: &Diagnostic| known.message == error.message && known.place == error.place;
        if self.is_full() || self.0.iter().any(is_same) {
            return;
        }
        if self.0.len() < Self::MOST_LISTED {
            return self.0.push(error);
        }
        let message = format!("there are more mistakes from here on; only the first {} are listed", Self::MOST_LISTED);
        let note = Diagnostic::new(Code::LimitExceeded, message, "no mistakes", "repair these, then check again");
        self.0.push(Diagnostic { place: error.place, ..note.note() });
    }

    /// Adds what `search` finds to the `errors` of a file, unless that file is past a limit and so is to be
    /// refused quickly.
    pub fn search_on(errors: Vec<Diagnostic>, search: impl FnOnce(&mut Self)) -> Vec<Diagnostic> {
        let mut mistakes = Self(errors);
        if mistakes.0.iter().all(|error| error.code != Code::LimitExceeded) {
            search(&mut mistakes);
        }
        mistakes.0
    }

    /// Gives the value of a step that succeeded, and collects the errors of one that failed.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Vec<Diagnostic>>>) -> Option<T> {
        result.map_err(|errors| errors.into().into_iter().for_each(|error| self.push(error))).ok()
    }

    /// Gives `value` if there was no mistake. It may be `None` only if there was one.
    pub fn finish<T>(self, value: Option<T>) -> Checked<T> {
        if self.0.is_empty() { Ok(value.expect("a step that fails reports a mistake")) } else { Err(self.0) }
    }
}
