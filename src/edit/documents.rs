//! Holds the text of each open file, both as it is stored and with the user's unsaved edits.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use serde_json::Value;

use super::{
    drag::{Drag, LiteralEdit},
    history::{History, Text, TextChange},
    journal::UnsavedFile,
    json,
    stored::Stored,
};
use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, Result},
        source::limits,
    },
    project::{Files, Folder, StagedFile},
};

const DRAG_LABEL: &str = "Change a number";

/// The location of a value in a JSON file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub path: String,
    /// A JSON pointer (RFC 6901) to the value. An empty one means the whole file.
    pub pointer: String,
}

impl Address {
    pub fn of_file(path: impl Into<String>) -> Self {
        Self { path: path.into(), pointer: String::new() }
    }

    /// Returns the address of a nested value. `steps` are keys and indices separated by `/`.
    pub fn below(&self, steps: impl std::fmt::Display) -> Self {
        Self { path: self.path.clone(), pointer: format!("{}/{steps}", self.pointer) }
    }
}

/// The unsaved files that the loader cooks in place of the stored ones.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    pub files: Files,
    /// True while a number is being dragged, so that more edits are about to follow.
    pub is_dragging: bool,
}

/// The bytes of a file that an undo or a redo has put in.
pub struct ChangedRange {
    pub path: String,
    pub bytes: Range<usize>,
}

#[derive(Default)]
struct Document {
    stored: Option<Stored>,
    draft: Text,
    /// The stored text at the time that the draft was started.
    base: Text,
    /// The cached result of parsing the text as JSON. The inner `None` means that it is not valid JSON.
    parsed: Option<Option<Arc<Value>>>,
}

impl Document {
    fn stored_text(&self) -> Text {
        self.stored.as_ref().map(|stored| Arc::clone(&stored.text))
    }

    fn text(&self) -> Text {
        self.draft.clone().or_else(|| self.stored_text())
    }

    /// Returns true if the file has changed on disk since the draft was started. A deleted file is no conflict.
    fn has_conflict(&self) -> bool {
        self.draft.is_some() && self.stored.is_some() && self.stored_text() != self.base
    }

    fn set_draft(&mut self, text: Text) {
        if self.draft.is_none() {
            self.base = self.stored_text();
        }
        self.draft = text.filter(|text| self.stored.as_ref().is_none_or(|stored| stored.text != *text));

        self.parsed = None;
    }
}

/// The open files of a project and their shared undo history. A file is named by its path below the project's root, and
/// is read when it is first asked for.
pub struct Documents {
    folder: Folder,
    open: BTreeMap<String, Document>,
    history: History,
    drag: Option<Drag>,
    has_unsent_edits: bool,
}

impl Default for Documents {
    fn default() -> Self {
        Self::new(&Folder::in_memory("", Arc::default()))
    }
}

pub fn refused(message: impl Into<Box<str>>, hint: &str) -> Diagnostic {
    Diagnostic::new(Code::EditRefused, message, "files that allow this change", hint).warning()
}

pub(super) fn unreadable(path: &str) -> Diagnostic {
    refused(format!("`{path}` is not valid now"), "mend it in the Code panel first")
}

impl Documents {
    pub fn new(folder: &Folder) -> Self {
        let folder = folder.with_overlay(Files::new());
        Self { folder, open: BTreeMap::new(), history: History::default(), drag: None, has_unsent_edits: false }
    }

    /// Returns a view of the project's files that includes the unsaved edits.
    pub fn folder(&self) -> Folder {
        self.folder.with_overlay(self.drafts())
    }

    /// The path of the file that diagnostics call `name`, if it can be edited.
    pub fn path_of(&self, name: &str) -> Option<String> {
        let exists = |path: &String| {
            self.open.get(path).map_or_else(|| self.folder.exists(path), |document| document.text().is_some())
        };
        self.folder.path_of(name).filter(exists)
    }

    /// Returns the name under which diagnostics refer to a file.
    pub fn name_of(&self, path: &str) -> String {
        self.folder.display(path)
    }

    fn document(&mut self, path: &str) -> &mut Document {
        let read = || self.folder.peek(path, limits::PACK_BYTES).ok().map(Stored::new);
        self.open.entry(path.to_owned()).or_insert_with(|| Document { stored: read(), ..Document::default() })
    }

    pub fn text(&mut self, path: &str) -> Text {
        self.document(path).text()
    }

    /// The text without the unsaved edits.
    pub fn stored_text(&mut self, path: &str) -> Text {
        self.document(path).stored_text()
    }

    /// Returns the JSON value at `address`, or `None` if the file is not valid JSON or has no such value.
    pub fn value(&mut self, address: &Address) -> Option<Value> {
        let document = self.document(&address.path);
        let text = document.text()?;
        let parsed = document.parsed.get_or_insert_with(|| json::value(&text).map(Arc::new));
        parsed.as_ref()?.pointer(&address.pointer).cloned()
    }

    /// Changes with the same `label` are one step of the history until [`Documents::commit_undo_step`].
    pub fn set(&mut self, label: &str, path: &str, text: &str) {
        self.replace(label, path, Some(text.into()));
    }

    pub(super) fn replace(&mut self, label: &str, path: &str, text: Text) {
        let before = self.text(path);
        if before != text {
            self.history.record(label, path, TextChange { before, after: text.clone() });
            self.document(path).set_draft(text);
            self.has_unsent_edits = true;
        }
    }

    /// Changes a value in a JSON file, and keeps the file's formatting.
    pub fn modify<T>(&mut self, label: &str, address: &Address, change: impl FnOnce(&mut Value) -> T) -> Result<T> {
        let broken = || unreadable(&address.path);
        let mut value = self.value(address).filter(|value| value.is_object() || value.is_array()).ok_or_else(broken)?;
        let result = change(&mut value);
        let patched = self.text(&address.path).and_then(|text| json::patched(&text, &address.pointer, &value));
        self.set(label, &address.path, &patched.ok_or_else(broken)?);
        Ok(result)
    }

    /// Makes all changes by `work` one undo step, and rolls them back if it fails.
    pub(super) fn transact<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.commit_undo_step();
        let steps = self.history.done.len();
        let result = work(self);
        self.commit_undo_step();
        if result.is_err() && self.history.done.len() > steps {
            self.undo();
            self.history.undone.clear();
        }
        result
    }

    /// Ends the current drag and the current undo step, so that the next change starts a new step.
    pub fn commit_undo_step(&mut self) {
        self.has_unsent_edits |= self.drag.take().is_some();
        self.history.seal();
    }

    /// Reopens the last undo step so that further changes join it, and returns its label.
    pub(super) fn reopen_step(&mut self) -> String {
        self.history.is_open = true;
        self.history.done.last().map(|step| step.label.clone()).unwrap_or_default()
    }

    pub fn can_undo(&self) -> bool {
        !self.history.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.history.undone.is_empty()
    }

    /// Undoes the last step, and returns a place where that has changed the text.
    pub fn undo(&mut self) -> Option<ChangedRange> {
        self.commit_undo_step();
        let step = self.history.done.pop()?;
        let changed = self.apply(step.changes.iter().map(|(path, change)| (path, change.reversed())));
        self.history.undone.push(step);
        changed
    }

    /// Redoes the last step that was undone, and returns a place where that has changed the text.
    pub fn redo(&mut self) -> Option<ChangedRange> {
        self.commit_undo_step();
        let step = self.history.undone.pop()?;
        let changed = self.apply(step.changes.iter().map(|(path, change)| (path, change.clone())));
        self.history.done.push(step);
        changed
    }

    /// Applies changes without recording them in the history.
    fn apply<'a>(&mut self, changes: impl Iterator<Item = (&'a String, TextChange)>) -> Option<ChangedRange> {
        let mut first = None;
        for (path, change) in changes {
            first = first.or_else(|| Some(ChangedRange { path: path.clone(), bytes: change.new_bytes()? }));
            self.document(path).set_draft(change.after);
        }
        self.has_unsent_edits = true;
        first
    }

    /// Gives new values to some numbers in a file, as one step of a drag. Until [`Documents::commit_undo_step`],
    /// further calls refer to the same numbers, even if those have moved in the text.
    pub fn set_literals(&mut self, path: &str, edits: &[LiteralEdit]) {
        let ongoing = self.drag.take().filter(|drag| drag.is_continued_by(path, edits));
        let Some(drag) = ongoing.or_else(|| Some(Drag::begin(path, self.text(path)?, edits))) else { return };
        self.set(DRAG_LABEL, path, &drag.text_with(edits));
        self.drag = Some(drag);
    }

    /// Changes a file's text as one step of a drag that changes more than numbers, as when it adds a key to a curve.
    pub fn set_while_dragging(&mut self, path: &str, text: &str) {
        self.drag = None;
        self.set(DRAG_LABEL, path, text);
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// The files with unsaved edits.
    pub fn edited(&self) -> impl Iterator<Item = &str> {
        self.open.iter().filter(|(_, document)| document.draft.is_some()).map(|(path, _)| &**path)
    }

    pub fn drafts(&self) -> Files {
        let drafts =
            self.open.iter().filter_map(|(path, document)| Some((path.clone(), document.draft.clone()?.into())));
        drafts.collect()
    }

    /// Returns the edits to cook, if they have changed since the last call.
    pub fn take_edits(&mut self) -> Option<Edits> {
        std::mem::take(&mut self.has_unsent_edits)
            .then(|| Edits { files: self.drafts(), is_dragging: self.is_dragging() })
    }

    /// Reads the open files from disk again. For a file without unsaved edits, a change becomes an undo step.
    pub fn refresh(&mut self) {
        let mut changes = Vec::new();
        for (path, document) in &mut self.open {
            let (before, was_stored) = (document.text(), document.stored_text());
            document.stored = self.folder.peek(path, limits::PACK_BYTES).ok().map(Stored::new);
            if document.stored_text() == was_stored {
                continue;
            }

            match document.draft.clone() {
                None if before.is_some() && document.stored.is_some() => {
                    changes.push((path.clone(), TextChange { before, after: document.text() }))
                }
                _ => self.has_unsent_edits |= document.draft.is_some(),
            }
            document.set_draft(document.draft.clone());
        }
        if !changes.is_empty() {
            self.commit_undo_step();
            changes.into_iter().for_each(|(path, change)| self.history.record("Outside change", &path, change));
            self.history.seal();
        }
    }

    /// A file that has changed on disk while it had unsaved edits.
    pub fn conflict(&self) -> Option<&str> {
        self.open.iter().find(|(_, document)| document.has_conflict()).map(|(path, _)| &**path)
    }

    /// Resolves a conflict by choosing one of the two versions. Undo brings back the other.
    pub fn resolve(&mut self, path: &str, keeps_mine: bool) {
        let (mine, theirs) = (self.text(path), self.stored_text(path));
        self.commit_undo_step();
        self.replace("Take the outside change", path, theirs);
        if keeps_mine {
            self.replace("Keep my version", path, mine);
        }
        self.commit_undo_step();
    }

    /// Discards all unsaved edits, as one step that can be undone.
    pub fn revert(&mut self) {
        self.commit_undo_step();
        for path in self.drafts().into_keys() {
            let stored = self.stored_text(&path);
            self.replace("Revert", &path, stored);
        }
        self.commit_undo_step();
    }

    /// Writes every edited file, or none if one cannot be written or has changed on disk meanwhile.
    pub fn save(&mut self) -> Result<()> {
        self.commit_undo_step();
        self.refresh();
        if let Some(path) = self.conflict() {
            return Err(refused(
                format!("`{path}` has changed on disk, so nothing was saved"),
                "choose a version, and save again",
            ));
        }
        let mut edited: Vec<_> = self.open.iter_mut().filter(|(_, document)| document.draft.is_some()).collect();
        // New files are written first, so that no stored file ever refers to one that does not exist yet.
        edited.sort_by_key(|(path, document)| (document.stored.is_some(), !path.ends_with(".wgsl")));
        let mut written = Vec::new();
        for (path, document) in edited {
            let file = self
                .folder
                .file_on_disk(path)
                .ok_or_else(|| refused("these files are not on disk", "save a copy of them"))?;
            let text = document.draft.clone().unwrap_or_default();
            let bytes =
                document.stored.as_ref().map_or_else(|| text.as_bytes().to_vec(), |stored| stored.encode(&text));
            written.push((document, StagedFile::new(&file, &bytes)?, bytes));
        }
        for (document, replacement, bytes) in written {
            replacement.commit()?;
            document.stored = Some(Stored::new(bytes.into()));
            document.draft = None;
            self.has_unsent_edits = true;
        }
        Ok(())
    }

    /// Returns the unsaved edits in the form that the crash journal stores.
    pub fn unsaved(&self) -> Vec<UnsavedFile> {
        let each = self.open.iter().filter_map(|(path, document)| {
            Some(UnsavedFile { path: path.clone(), text: document.draft.clone()?, base: document.base.clone() })
        });
        each.collect()
    }

    /// Applies edits from the crash journal. A file that has changed on disk since then becomes a conflict.
    pub fn restore(&mut self, unsaved: &[UnsavedFile]) {
        for UnsavedFile { path, text, base } in unsaved {
            self.set("Recover", path, text);
            self.document(path).base.clone_from(base);
        }
        self.commit_undo_step();
    }
}
