//! The part of the documents' interface that panels may use.

use std::{ops::Deref, sync::Arc};

use serde_json::Value;

use crate::{
    edit::{Address, Documents, LiteralEdit},
    effect::{
        diagnostic::Result,
        source::{BakeSettings, Metric},
    },
};

/// Lets a panel read any file, and change the text or the value that one of its widgets shows.
///
/// Those edits apply at once, because the widgets that are drawn next in the same frame must see them.
/// Everything else is left out on purpose: only the editor saves, reverts, undoes, ends an undo step,
/// adds or removes emitters, or sends edits to the session, and a panel asks for that with a `Request`.
pub struct PanelDocuments<'a>(&'a mut Documents);

/// Gives access to the methods that change nothing.
impl Deref for PanelDocuments<'_> {
    type Target = Documents;

    fn deref(&self) -> &Documents {
        self.0
    }
}

impl<'a> PanelDocuments<'a> {
    pub fn new(documents: &'a mut Documents) -> Self {
        Self(documents)
    }

    pub fn text(&mut self, path: &str) -> Option<Arc<str>> {
        self.0.text(path)
    }

    pub fn value(&mut self, address: &Address) -> Option<Value> {
        self.0.value(address)
    }

    pub fn set(&mut self, label: &str, path: &str, text: &str) {
        self.0.set(label, path, text);
    }

    pub fn set_literals(&mut self, path: &str, edits: &[LiteralEdit]) {
        self.0.set_literals(path, edits);
    }

    pub fn set_while_dragging(&mut self, path: &str, text: &str) {
        self.0.set_while_dragging(path, text);
    }

    pub fn set_budget_limit(&mut self, metric: Metric, max: Option<f64>) -> Result<()> {
        self.0.set_budget_limit(metric, max)
    }

    pub fn set_bake_settings(&mut self, entry: &str, settings: &BakeSettings) -> Result<()> {
        self.0.set_bake_settings(entry, settings)
    }

    pub fn modify<T>(&mut self, label: &str, address: &Address, change: impl FnOnce(&mut Value) -> T) -> Result<T> {
        self.0.modify(label, address, change)
    }
}
