//! Resolves file references. A name is looked up first next to the file that contains it, then anywhere under the
//! project root. For a referring file outside the root, that file's own folder tree is searched last.

use super::{
    Folder,
    paths::{EFFECT, PACK, file_name, has_suffix, is_in_external_folder, parent, resolve_relative, split_asset},
    presets::BUNDLED,
};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Result},
    source::limits,
};

impl Folder {
    /// Picks the file that `name` refers to from `candidates`, preferring one in the same folder as `from`. Fails
    /// if several candidates remain.
    pub(super) fn choose_candidate(&self, from: &str, name: &str, mut candidates: Vec<&str>) -> Result<Option<String>> {
        let mut prefer = |is_better: &dyn Fn(&str) -> bool| {
            if candidates.iter().any(|path| is_better(path)) {
                candidates.retain(|path| is_better(path));
            }
        };
        prefer(&|path| parent(path) == parent(from));
        // Files that a repro copied in from elsewhere were not searchable when it was captured, so they rank last.
        prefer(&|path| !is_in_external_folder(path) && !path.starts_with(BUNDLED));
        let candidates = self.dedup_links(candidates);
        if let [first, second, ..] = candidates[..] {
            let message = format!("`{name}` could be `{}` or `{}`", self.display(first), self.display(second));
            let hint = "rename or remove one, or keep only the right one beside the effect";
            return Err(Diagnostic::new(Code::ModuleAmbiguous, message, "one file of that name", hint));
        }
        Ok(candidates.first().map(|path| (*path).to_owned()))
    }

    /// Resolves `name` as a path relative to the file `from`. If no file is there and `from` is reached through a
    /// symbolic link, the name is also tried relative to the link's target.
    pub(super) fn resolve_path(&self, from: &str, name: &str) -> String {
        let exists = |path: &String| self.exists(split_asset(path).0);
        let mut path = resolve_relative(from, name);
        if !exists(&path) {
            path = self.real_path(from).map(|real| resolve_relative(&real, name)).filter(exists).unwrap_or(path);
        }
        self.usage().record_reference(from, name, &path, false);
        path
    }

    /// Finds the file that `name` refers to, either as a path relative to the file `from` or by searching the
    /// project for a file of that name.
    pub fn find(&self, from: &str, name: &str, suffix: &str) -> Result<Option<String>> {
        let direct_path = self.resolve_path(from, name);
        if self.exists(&direct_path) {
            return Ok(Some(direct_path));
        }
        let stem = |name: &'_ str| name.get(..name.len().saturating_sub(suffix.len())).map(str::to_owned);
        let has_same_stem = |path: &&str| has_suffix(name, suffix) && stem(file_name(path)) == stem(name);
        let mut found = self.choose_candidate(from, name, self.with_suffix(suffix).filter(has_same_stem).collect())?;
        if found.is_none() && !name.contains('/') {
            let tree = self.external_tree(from);
            let candidates =
                tree.iter().map(String::as_str).filter(|path| has_suffix(path, suffix)).filter(has_same_stem);
            found = self.choose_candidate(from, name, candidates.collect())?;
        }
        found.iter().for_each(|path| self.usage().record_reference(from, name, path, true));
        Ok(found)
    }

    /// Counts the occurrences of `text` in the project's effect files and packs.
    pub fn count_mentions(&self, text: &str) -> usize {
        let effects = self
            .with_suffix(EFFECT)
            .chain(self.with_suffix(PACK))
            .filter_map(|path| self.peek(path, limits::PACK_BYTES).ok());
        effects.map(|bytes| String::from_utf8_lossy(&bytes).matches(text).count()).sum()
    }
}
