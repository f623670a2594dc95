//! Resolves file references. A name is looked up first next to the file that contains it, then anywhere under the
//! project root. For a referring file outside the root, that file's own folder tree is searched last.

use super::{
    Folder,
    paths::{
        EFFECT, PACK, file_name, has_suffix, is_in_external_folder, is_same_ignoring_case, parent, resolve_relative,
        split_asset,
    },
    presets::BUNDLED,
};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Result},
    source::limits,
};

/// Whether this system's usual file systems ignore letter case.
const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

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
    /// symbolic link, the name is also tried relative to the link's target. Letter case counts only where several files
    /// differ in nothing else, so that a project from Windows or macOS plays on Linux too.
    pub(super) fn resolve_path(&self, from: &str, name: &str) -> String {
        let path = self.resolve_as_written(from, name);
        let (file, asset) = split_asset(&path);
        let respelled = match self.exists(file) {
            // Where the system ignores case, two spellings of one file must not become two files with their own edits.
            true if IGNORES_CASE => self.real_path(file).filter(|real| is_same_ignoring_case(real, file)),
            true => None,
            false => self.stored_spelling(file),
        };
        let path = match (respelled, asset) {
            (Some(file), Some(asset)) => format!("{file}#{asset}"),
            (Some(file), None) => file,
            (None, _) => path,
        };
        self.usage().record_reference(from, name, &path, false);
        path
    }

    fn resolve_as_written(&self, from: &str, name: &str) -> String {
        let exists = |path: &String| self.exists(split_asset(path).0);
        let path = resolve_relative(from, name);
        if exists(&path) {
            return path;
        }
        self.real_path(from).map(|real| resolve_relative(&real, name)).filter(exists).unwrap_or(path)
    }

    /// Finds the file that `name` refers to, either as a path relative to the file `from` or by searching the
    /// project for a file of that name. A file in another letter case is taken only if there is none as written.
    pub fn find(&self, from: &str, name: &str, suffix: &str) -> Result<Option<String>> {
        let direct_path = self.resolve_path(from, name);
        if self.exists(&self.resolve_as_written(from, name)) {
            return Ok(Some(direct_path));
        }
        let stem = |name: &'_ str| name.get(..name.len().saturating_sub(suffix.len())).map(str::to_owned);
        let found = match self.search(from, name, suffix, |other| stem(other) == stem(name))? {
            None if self.exists(&direct_path) => return Ok(Some(direct_path)),
            None => self.search(from, name, suffix, |other| is_same_ignoring_case(other, name))?,
            found => found,
        };
        found.iter().for_each(|path| self.usage().record_reference(from, name, path, true));
        Ok(found)
    }

    /// Searches for the file with this suffix whose file name `is_match` accepts.
    fn search(&self, from: &str, name: &str, suffix: &str, is_match: impl Fn(&str) -> bool) -> Result<Option<String>> {
        let is_candidate =
            |path: &&str| has_suffix(name, suffix) && has_suffix(path, suffix) && is_match(file_name(path));
        let found = self.choose_candidate(from, name, self.with_suffix(suffix).filter(is_candidate).collect())?;
        if found.is_some() || name.contains('/') {
            return Ok(found);
        }
        let tree = self.external_tree(from);
        self.choose_candidate(from, name, tree.iter().map(String::as_str).filter(is_candidate).collect())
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
