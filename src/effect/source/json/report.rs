//! The methods of [`Node`] that record an error and let reading continue, so that all the errors of a file are
//! reported together.
//!
//! A reader that returns `None` has already reported the reason. A reader may also return a default in place of an
//! invalid value, because nothing that is read from a file with an error is used.

use std::ops::{Range, RangeInclusive};

use super::{Node, byte_range};
use crate::effect::diagnostic::{ErrorList, Result, Span, closest, did_you_mean};

/// The errors of one document, with the state that is needed to suppress follow-on errors.
#[derive(Default)]
pub(super) struct DocumentErrors {
    pub list: ErrorList,
    /// The byte ranges of the keys and values that have been rejected. No further error is reported inside them.
    rejected: Vec<Range<usize>>,
    misspellings: Vec<Misspelling>,
}

/// An unknown key that is spelt almost like a known key.
struct Misspelling {
    /// The byte offset of the object that holds the key.
    object_start: usize,
    /// The known key that the author probably meant.
    intended_key: String,
    span: Span,
}

impl Node<'_> {
    /// Returns the value of `outcome`, or records its error and returns `None`.
    pub fn report<T>(&self, outcome: Result<T>) -> Option<T> {
        let error = match outcome {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let mut errors = self.document.errors.borrow_mut();
        if let Some(span) = error.span.as_ref().filter(|_| !errors.list.is_full()) {
            if errors.rejected.iter().any(|rejected| rejected.contains(&span.range.start)) {
                return None;
            }
            // A rejected object or array may hold further errors, so only other values suppress later ones.
            if !span.text().starts_with(['{', '[']) {
                errors.rejected.push(span.range.clone());
            }
        }
        errors.list.push(error);
        None
    }

    /// Whether the document's error list can take more errors.
    fn can_report_more(&self) -> bool {
        !self.document.errors.borrow().list.is_full()
    }

    /// Reads a required value with `read`, and reports any error.
    pub fn read<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Option<T> {
        self.report(read(self))
    }

    /// Reads an optional value with `read`, and reports any error. Returns `None` if the value is missing or invalid.
    pub fn read_optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Option<T> {
        self.present()?.read(read)
    }

    /// Returns this node, or `None` if its value is missing.
    pub fn present(&self) -> Option<&Self> {
        self.exists().then_some(self)
    }

    /// Reads all of `items`, and continues after a failure until the error list is full. Returns `None` if any item
    /// failed.
    pub fn read_each<I, T>(
        &self,
        items: impl IntoIterator<Item = I>,
        mut read: impl FnMut(I) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut values = Vec::new();
        for item in items {
            if !self.can_report_more() {
                return None;
            }
            values.push(read(item));
        }
        values.into_iter().collect()
    }

    /// Reads every item of an array whose length must lie in `length`.
    pub fn read_list<T>(
        &self,
        length: RangeInclusive<usize>,
        mut read: impl FnMut(&Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let length_check = self.report(self.check_length(length));
        length_check.and(self.read_each(self.elements(), |item| read(&item)))
    }

    /// Checks that the value is an object, and reports each duplicate key. Unknown keys are allowed.
    pub fn open_object(&self) -> Option<&Self> {
        self.read_each(self.object_errors(), |error| self.report::<()>(Err(error)));
        self.is_object().then_some(self)
    }

    /// Like [`Node::open_object`], but also reports each key that is not in `keys`. The values of such keys are not
    /// checked.
    pub fn closed_object(&self, keys: &[&str]) -> Option<&Self> {
        let unknown =
            self.open_object()?.properties().iter().filter(|property| !keys.contains(&property.name.as_str()));
        for property in unknown.take_while(|_| self.can_report_more()) {
            let name = property.name.as_str();
            let hint = did_you_mean(name, keys.iter().copied());
            self.report::<()>(Err(self.key_error(property, "is not a known key", hint)));

            let mut errors = self.document.errors.borrow_mut();
            errors.rejected.push(byte_range(property, self.document.offset));
            errors.misspellings.extend(closest(name, keys.iter().copied()).map(|intended_key| Misspelling {
                object_start: self.span.range.start,
                intended_key: intended_key.to_owned(),
                span: self.span_of(&property.name),
            }));
        }
        Some(self)
    }

    /// Whether this key is missing only because it is misspelt, which [`Node::closed_object`] has already reported.
    pub fn is_misspelt(&self) -> bool {
        !self.exists() && self.reported_misspelling().is_some()
    }

    fn reported_misspelling(&self) -> Option<Span> {
        // A missing value has the span of the object that should hold it.
        let is_for_this_key = |misspelling: &&Misspelling| {
            misspelling.object_start == self.span.range.start && misspelling.intended_key == self.key
        };
        self.document
            .errors
            .borrow()
            .misspellings
            .iter()
            .find(is_for_this_key)
            .map(|misspelling| misspelling.span.clone())
    }

    /// For a missing key, returns the span of the key that is probably a misspelling of it.
    pub(super) fn misspelling(&self) -> Option<Span> {
        self.reported_misspelling().or_else(|| {
            let nearest = closest(self.key, self.siblings.iter().map(|property| property.name.as_str()))?;
            let property = self.siblings.iter().find(|property| property.name.as_str() == nearest)?;
            Some(self.span_of(&property.name))
        })
    }

    /// Checks a file's version number. Returns `None` if the number is not `supported`, because such a file follows
    /// other rules and should not be checked further. A missing or non-numeric version is reported, but reading
    /// continues.
    pub fn version(&self, supported: f64, expected: &str) -> Option<()> {
        let version = self.report(self.number_where(expected, |version| version == supported));
        (version.is_some() || self.number().is_none()).then_some(())
    }
}
