//! Finds the file that a name stands for: beside the file that has the name first, then anywhere under
//! the root, and for a file outside the root last in its own tree.

use super::{
    Folder,
    packing::is_in_external_folder,
    paths::{EFFECT, PACK, beside, file_name, has_suffix, parent, split_asset},
    presets::BUNDLED,
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    source::limits,
};

impl Folder {
    /// Picks the one candidate beside the file at `from`, or else the only one.
    pub(super) fn choose(&self, from: &str, name: &str, mut candidates: Vec<&str>) -> Outcome<Option<String>> {
        let mut prefer = |is_better: &dyn Fn(&str) -> bool| {
            if candidates.iter().any(|path| is_better(path)) {
                candidates.retain(|path| is_better(path));
            }
        };
        prefer(&|path| parent(path) == parent(from));
        // What a repro has brought in from elsewhere was out of the search's reach when the repro was made.
        prefer(&|path| !is_in_external_folder(path) && !path.starts_with(BUNDLED));
        let candidates = self.distinct(candidates);
        if let [first, second, ..] = candidates[..] {
            let message = format!("`{name}` could be `{}` or `{}`", self.display(first), self.display(second));
            let hint = "rename or remove one, or keep only the right one beside the effect";
            return Err(Diagnostic::new(Code::ModuleAmbiguous, message, "one file of that name", hint));
        }
        Ok(candidates.first().map(|path| (*path).to_owned()))
    }

    /// The path that `name`, written in the file at `from`, stands for. If nothing is there and `from` is
    /// reached through a symbolic link, it is tried from where that file really is.
    pub(super) fn locate(&self, from: &str, name: &str) -> String {
        let exists = |path: &String| self.exists(split_asset(path).0);
        let mut path = beside(from, name);
        if !exists(&path) {
            path = self.real_path(from).map(|real| beside(&real, name)).filter(exists).unwrap_or(path);
        }
        self.usage().note_target(from, name, &path, false);
        path
    }

    /// The path of a file that is named by a path from the file at `from`, or by its bare name.
    pub fn find(&self, from: &str, name: &str, suffix: &str) -> Outcome<Option<String>> {
        let near = self.locate(from, name);
        if self.exists(&near) {
            return Ok(Some(near));
        }
        let stem = |name: &'_ str| name.get(..name.len().saturating_sub(suffix.len())).map(str::to_owned);
        let same = |path: &&str| has_suffix(name, suffix) && stem(file_name(path)) == stem(name);
        let mut found = self.choose(from, name, self.with_suffix(suffix).filter(same).collect())?;
        if found.is_none() && !name.contains('/') {
            let tree = self.own_tree(from);
            let candidates = tree.iter().map(String::as_str).filter(|path| has_suffix(path, suffix)).filter(same);
            found = self.choose(from, name, candidates.collect())?;
        }
        found.iter().for_each(|path| self.usage().note_target(from, name, path, true));
        Ok(found)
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
