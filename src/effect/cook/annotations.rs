//! Finds the comments that mean something: a parameter's default and a custom stage.

use std::ops::Range;

use super::{tokens::Token, unit::Unit};
use crate::diagnostic::Place;

pub const DEFAULT: &str = "forgeax-vfx-default";
pub const STAGE: &str = "#vfx stage";

pub struct Annotation {
    /// What follows its keyword, with no remark after it and no spaces around its punctuation.
    pub text: String,
    pub place: Place,
}

impl Annotation {
    /// The bytes of its line, if that holds nothing but `//` and the annotation. ForgeaX reads no other.
    pub fn own_line(&self) -> Option<Range<usize>> {
        let line = self.place.line();
        let comment = self.place.file.text[line.clone()].trim().strip_prefix("//")?;
        (comment.trim_start() == self.place.text()).then_some(line)
    }
}

/// The annotations with this keyword, [`DEFAULT`] or [`STAGE`], in comments of any kind.
pub fn find(unit: &Unit, keyword: &str) -> Vec<Annotation> {
    let read = |comment: Token<'_>| {
        let said = comment.text.split("//").next()?.trim_end().trim_end_matches(';');
        let said = without_spaces_around_punctuation(said);
        let rest = said.strip_prefix(keyword).filter(|rest| !rest.starts_with(char::is_alphanumeric))?;
        Some(Annotation { text: rest.trim().to_owned(), place: unit.place(comment) })
    };
    unit.tokens().comments.into_iter().filter_map(read).collect()
}

fn without_spaces_around_punctuation(text: &str) -> String {
    let is_punctuation = |c: char| "=,:<>()#+-".contains(c);
    let mut joined = String::new();
    for word in text.split_whitespace() {
        if !(joined.is_empty() || joined.ends_with(is_punctuation) || word.starts_with(is_punctuation)) {
            joined.push(' ');
        }
        joined += word;
    }
    joined
}
