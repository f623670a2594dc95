//! Finds the file that a name stands for: beside the file that has the name first, then anywhere under the root.

use super::{
    Folder,
    paths::{EFFECT, PACK, beside, file_name, has_suffix, parent},
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    source::limits,
};

impl Folder {
    /// Picks the one candidate beside the file at `from`, or else the only one.
    pub(super) fn choose(&self, from: &str, name: &str, mut candidates: Vec<&str>) -> Outcome<Option<String>> {
        if candidates.iter().any(|path| parent(path) == parent(from)) {
            candidates.retain(|path| parent(path) == parent(from));
        }
        if let [first, second, ..] = candidates[..] {
            let message = format!("`{name}` could be `{}` or `{}`", self.display(first), self.display(second));
            let hint = "rename or remove one, or keep only the right one beside the effect";
            return Err(Diagnostic::new(Code::ModuleAmbiguous, message, "one file of that name", hint));
        }
        Ok(candidates.first().map(|path| (*path).to_owned()))
    }

    /// The path of a file that is named by a path from the file at `from`, or by its bare name.
    pub fn find(&self, from: &str, name: &str, suffix: &str) -> Outcome<Option<String>> {
        let near = beside(from, name);
        if self.exists(&near) {
            return Ok(Some(near));
        }
        let stem = |name: &'_ str| name.get(..name.len().saturating_sub(suffix.len())).map(str::to_owned);
        let same = |path: &&str| has_suffix(name, suffix) && stem(file_name(path)) == stem(name);
        self.choose(from, name, self.with_suffix(suffix).filter(same).collect())
    }

    /// How often `words` stand in the project's effects.
    pub fn mentions(&self, words: &str) -> usize {
        let effects = self
            .with_suffix(EFFECT)
            .chain(self.with_suffix(PACK))
            .filter_map(|path| self.peek(path, limits::PACK_BYTES).ok());
        effects.map(|bytes| String::from_utf8_lossy(&bytes).matches(words).count()).sum()
    }
}
