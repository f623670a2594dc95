//! Reads on after a mistake, so that all the mistakes of a file are reported together.
//!
//! A reader that gives `None` has reported why. It may also give a default in place of a wrong value,
//! because nothing that is read from a file with a mistake is used.

use std::ops::{Range, RangeInclusive};

use super::{Node, span};
use crate::diagnostic::{Mistakes, Outcome, Place, closest, did_you_mean};

/// The mistakes of one document, and what is needed to leave out the errors that only follow from them.
#[derive(Default)]
pub(super) struct Findings {
    pub mistakes: Mistakes,
    /// The bytes of the keys and values that have been refused. Nothing more is reported inside them.
    refused: Vec<Range<usize>>,
    misspellings: Vec<Misspelling>,
}

/// An unknown key that is close to a known one.
struct Misspelling {
    /// Where the object that holds it starts.
    object_start: usize,
    meant: String,
    place: Place,
}

impl Node<'_> {
    /// Gives the value of `outcome`, or reports its error.
    pub fn report<T>(&self, outcome: Outcome<T>) -> Option<T> {
        let error = match outcome {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let mut findings = self.document.findings.borrow_mut();
        if let Some(place) = error.place.as_ref().filter(|_| !findings.mistakes.is_full()) {
            if findings.refused.iter().any(|refused| refused.contains(&place.range.start)) {
                return None;
            }
            // An object or an array may hold further mistakes.
            if !place.text().starts_with(['{', '[']) {
                findings.refused.push(place.range.clone());
            }
        }
        findings.mistakes.push(error);
        None
    }

    fn has_room(&self) -> bool {
        !self.document.findings.borrow().mistakes.is_full()
    }

    /// Reads a value that must be there.
    pub fn read<T>(&self, read: impl FnOnce(&Self) -> Outcome<T>) -> Option<T> {
        self.report(read(self))
    }

    /// Reads a value that may be left out.
    pub fn read_optional<T>(&self, read: impl FnOnce(&Self) -> Outcome<T>) -> Option<T> {
        self.present()?.read(read)
    }

    /// This node, unless its value is left out.
    pub fn present(&self) -> Option<&Self> {
        self.exists().then_some(self)
    }

    /// Reads every one of `items`, even after one has failed, until no more mistakes can be listed.
    pub fn read_each<I, T>(
        &self,
        items: impl IntoIterator<Item = I>,
        mut read: impl FnMut(I) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut values = Vec::new();
        for item in items {
            if !self.has_room() {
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
        let fits = self.report(self.check_length(length));
        fits.and(self.read_each(self.elements(), |item| read(&item)))
    }

    /// Checks that this is an object, and reports each key that comes twice.
    pub fn open(&self) -> Option<&Self> {
        self.read_each(self.object_errors(), |error| self.report::<()>(Err(error)));
        self.is_object().then_some(self)
    }

    /// Like [`Node::open`], and reports each key outside `keys`. The values of those are not checked.
    pub fn closed(&self, keys: &[&str]) -> Option<&Self> {
        let unknown = self.open()?.properties().iter().filter(|property| !keys.contains(&property.name.as_str()));
        for property in unknown.take_while(|_| self.has_room()) {
            let name = property.name.as_str();
            let hint = did_you_mean(name, keys.iter().copied());
            self.report::<()>(Err(self.key_error(property, "is not a known key", hint)));

            let mut findings = self.document.findings.borrow_mut();
            findings.refused.push(span(property, self.document.offset));
            findings.misspellings.extend(closest(name, keys.iter().copied()).map(|meant| Misspelling {
                object_start: self.place.range.start,
                meant: meant.to_owned(),
                place: self.place_of(&property.name),
            }));
        }
        Some(self)
    }

    /// Whether this key is missing only because [`Node::closed`] has found it misspelt.
    pub fn is_misspelt(&self) -> bool {
        !self.exists() && self.reported_misspelling().is_some()
    }

    fn reported_misspelling(&self) -> Option<Place> {
        // A missing value has the place of its object.
        let is_meant = |found: &&Misspelling| found.object_start == self.place.range.start && found.meant == self.key;
        self.document.findings.borrow().misspellings.iter().find(is_meant).map(|found| found.place.clone())
    }

    /// For a key that is missing, the place of the key that was probably meant to be it.
    pub(super) fn misspelling(&self) -> Option<Place> {
        self.reported_misspelling().or_else(|| {
            let nearest = closest(self.key, self.siblings.iter().map(|property| property.name.as_str()))?;
            let property = self.siblings.iter().find(|property| property.name.as_str() == nearest)?;
            Some(self.place_of(&property.name))
        })
    }

    /// Checks a file's version. Gives `None` if it is another number, since such a file has other rules.
    pub fn version(&self, supported: f64, expected: &str) -> Option<()> {
        let version = self.report(self.number_that(expected, |version| version == supported));
        (version.is_some() || self.number().is_none()).then_some(())
    }
}
