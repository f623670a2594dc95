//! The one undo history, of whole texts.

use std::{collections::BTreeMap, sync::Arc};

/// The oldest steps are forgotten beyond this.
const MOST_BYTES: usize = 128 << 20;

/// `None` is a file that is not there.
pub type Text = Option<Arc<str>>;

pub struct Step {
    pub label: String,
    /// Each file's text before and after it.
    pub changes: BTreeMap<String, [Text; 2]>,
}

#[derive(Default)]
pub struct History {
    pub done: Vec<Step>,
    pub undone: Vec<Step>,
    /// More changes with the same label join the last step.
    pub is_open: bool,
}

impl History {
    pub fn record(&mut self, label: &str, path: &str, [before, after]: [Text; 2]) {
        if !self.is_open || self.done.last().is_none_or(|last| last.label != label) {
            self.forget_oldest();
            self.done.push(Step { label: label.to_owned(), changes: BTreeMap::new() });
        }
        let last = self.done.last_mut().expect("there is a step");
        last.changes.entry(path.to_owned()).or_insert([before, None])[1] = after;
        self.undone.clear();
        self.is_open = true;
    }

    /// Ends the last step, and drops it if it came back to where it began.
    pub fn seal(&mut self) {
        if std::mem::take(&mut self.is_open) {
            self.done.pop_if(|last| last.changes.values().all(|[before, after]| before == after));
        }
    }

    fn forget_oldest(&mut self) {
        let mut bytes = 0;
        let first_too_old = self.done.iter().rposition(|step| {
            bytes += step.changes.values().filter_map(|[before, _]| Some(before.as_ref()?.len())).sum::<usize>();
            bytes > MOST_BYTES
        });
        self.done.drain(..first_too_old.map_or(0, |at| at + 1));
    }
}
