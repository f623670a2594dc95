//! Collects errors, so that an author sees all of them at once instead of one after each repair.

use super::{Code, Diagnostic};

/// The result of work that continues after an error in order to find more. The list of errors is never empty.
pub type Checked<T> = Result<T, Vec<Diagnostic>>;

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(error: Diagnostic) -> Self {
        vec![error]
    }
}

/// Collects errors in the order in which they were found, without duplicates. After [`ErrorList::MAX_LISTED`] errors,
/// a note is added to say that there are more, and the rest are dropped.
#[derive(Default)]
pub struct ErrorList(Vec<Diagnostic>);

impl ErrorList {
    pub const MAX_LISTED: usize = 100;

    /// Whether further errors would be dropped, so that looking for them is wasted time.
    pub fn is_full(&self) -> bool {
        self.0.len() > Self::MAX_LISTED
    }

    /// Adds an error, unless the list is full or already has the same message at the same span.
    pub fn push(&mut self, error: Diagnostic) {
        let is_duplicate = |listed: &Diagnostic| listed.message == error.message && listed.span == error.span;
        if self.is_full() || self.0.iter().any(is_duplicate) {
            return;
        }
        if self.0.len() < Self::MAX_LISTED {
            return self.0.push(error);
        }
        let message = format!("there are more mistakes from here on; only the first {} are listed", Self::MAX_LISTED);
        let note = Diagnostic::new(Code::LimitExceeded, message, "no mistakes", "repair these, then check again");
        self.0.push(Diagnostic { span: error.span, ..note.note() });
    }

    /// Extends the `errors` of a file with those that `search` finds. The search is skipped if the file exceeds a
    /// limit, because such a file must be refused quickly.
    pub fn extend_with_search(errors: Vec<Diagnostic>, search: impl FnOnce(&mut Self)) -> Vec<Diagnostic> {
        let mut list = Self(errors);
        if list.0.iter().all(|error| error.code != Code::LimitExceeded) {
            search(&mut list);
        }
        list.0
    }

    /// Returns the value of a step that succeeded. If the step failed, records its errors and returns `None`.
    pub fn ok_or_record<T>(&mut self, result: Result<T, impl Into<Vec<Diagnostic>>>) -> Option<T> {
        result.map_err(|errors| errors.into().into_iter().for_each(|error| self.push(error))).ok()
    }

    /// Returns `value` if no error was recorded, and the errors otherwise. `value` may be `None` only if an error was
    /// recorded.
    pub fn finish<T>(self, value: Option<T>) -> Checked<T> {
        if self.0.is_empty() { Ok(value.expect("a step that fails reports a mistake")) } else { Err(self.0) }
    }
}
