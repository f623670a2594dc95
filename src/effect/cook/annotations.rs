//! Finds annotations: the WGSL comments that declare a parameter's default value or a custom stage.

use std::ops::Range;

use super::{tokens::Token, unit::SourceUnit};
use crate::effect::diagnostic::Span;

pub const DEFAULT: &str = "forgeax-vfx-default";
pub const STAGE: &str = "#vfx stage";

/// One annotation comment in a WGSL file.
pub struct Annotation {
    /// The text after the keyword, without a trailing `//` remark and without spaces around punctuation.
    pub text: String,
    pub span: Span,
}

impl Annotation {
    /// Returns the byte range of the annotation's line, if the line holds nothing but `//` and the annotation.
    /// ForgeaX reads annotations only in that form.
    pub fn standalone_line(&self) -> Option<Range<usize>> {
        let line = self.span.line_range();
        let comment = self.span.file.text[line.clone()].trim().strip_prefix("//")?;
        (comment.trim_start() == self.span.text()).then_some(line)
    }
}

/// Finds the annotations that start with `keyword` ([`DEFAULT`] or [`STAGE`]), in line and block comments alike.
pub fn find(unit: &SourceUnit, keyword: &str) -> Vec<Annotation> {
    let parse = |comment: Token<'_>| {
        let content = comment.text.split("//").next()?.trim_end().trim_end_matches(';');
        let content = without_spaces_around_punctuation(content);
        let rest = content.strip_prefix(keyword).filter(|rest| !rest.starts_with(char::is_alphanumeric))?;
        Some(Annotation { text: rest.trim().to_owned(), span: unit.span(comment) })
    };
    unit.tokens().comments.into_iter().filter_map(parse).collect()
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
