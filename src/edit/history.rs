//! The undo history, which covers all files and stores whole texts.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

/// The oldest steps are dropped once the history holds more text than this.
const MAX_BYTES: usize = 128 << 20;

/// A file's text, or `None` if the file does not exist.
pub type Text = Option<Arc<str>>;

/// A file's whole text before and after a change.
#[derive(Clone)]
pub struct TextChange {
    pub before: Text,
    pub after: Text,
}

impl TextChange {
    pub fn reversed(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone() }
    }

    /// The range of the new text that differs from the old, or `None` if the change deletes the file.
    pub fn new_bytes(&self) -> Option<Range<usize>> {
        let (old, new) = (self.before.as_deref().unwrap_or_default().as_bytes(), self.after.as_ref()?.as_bytes());
        let prefix = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let ends = old[prefix..].iter().rev().zip(new[prefix..].iter().rev());
        Some(prefix..new.len() - ends.take_while(|(old, new)| old == new).count())
    }
}

pub struct Step {
    pub label: String,
    /// The change to each file, by its path.
    pub changes: BTreeMap<String, TextChange>,
}

#[derive(Default)]
pub struct History {
    pub done: Vec<Step>,
    pub undone: Vec<Step>,
    /// While this is true, further changes with the same label join the last step.
    pub is_open: bool,
}

impl History {
    pub fn record(&mut self, label: &str, path: &str, TextChange { before, after }: TextChange) {
        if !self.is_open || self.done.last().is_none_or(|last| last.label != label) {
            self.drop_oldest_steps();
            self.done.push(Step { label: label.to_owned(), changes: BTreeMap::new() });
        }
        let last = self.done.last_mut().expect("there is a step");
        last.changes.entry(path.to_owned()).or_insert(TextChange { before, after: None }).after = after;
        self.undone.clear();
        self.is_open = true;
    }

    /// Closes the last step, and drops it if its changes have cancelled each other out.
    pub fn seal(&mut self) {
        if std::mem::take(&mut self.is_open) {
            self.done.pop_if(|last| last.changes.values().all(|change| change.before == change.after));
        }
    }

    fn drop_oldest_steps(&mut self) {
        let mut bytes = 0;
        let first_too_old = self.done.iter().rposition(|step| {
            bytes += step.changes.values().filter_map(|change| Some(change.before.as_ref()?.len())).sum::<usize>();
            bytes > MAX_BYTES
        });
        self.done.drain(..first_too_old.map_or(0, |index| index + 1));
    }
}
