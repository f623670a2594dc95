//! Numbers as they are written in a file, and how to write them again with another value.

use std::ops::Range;

use super::tokens::Tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberKind {
    Float,
    Signed,
    Unsigned,
    /// An integer with no suffix, which takes its type from where it stands.
    Whole,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    /// Its bytes, with its sign and its suffix.
    pub range: Range<usize>,
    pub value: f64,
    pub kind: NumberKind,
}

impl Literal {
    /// Reads a decimal number. Hexadecimal ones are patterns of bits and no amounts, so they give `None`.
    pub fn parse(text: &str, range: Range<usize>) -> Option<Self> {
        let kind = match text.chars().next_back()? {
            'i' => NumberKind::Signed,
            'u' => NumberKind::Unsigned,
            _ if text.contains(['.', 'e', 'E', 'f']) => NumberKind::Float,
            _ => NumberKind::Whole,
        };
        let value = text.trim_end_matches(['f', 'i', 'u']).parse().ok().filter(|value: &f64| value.is_finite())?;
        Some(Self { range, value, kind })
    }

    /// The nearest value that it can be written with: at most four significant digits or, for an integer, a whole one.
    pub fn nearest(&self, value: f64) -> f64 {
        let rounded = match self.kind {
            _ if value == self.value => value,
            NumberKind::Float => format!("{value:.3e}").parse().unwrap_or(self.value),
            NumberKind::Unsigned => value.round().max(0.0),
            NumberKind::Signed | NumberKind::Whole => value.round(),
        };
        if rounded.abs() < 1e30 { rounded + 0.0 } else { self.value }
    }

    /// What takes its place in `file` to give it `value`.
    pub fn rewritten(&self, file: &str, value: f64) -> String {
        let old = &file[self.range.clone()];
        let suffix = &old[old.trim_end_matches(['f', 'i', 'u']).len()..];
        // Two minus signs in a row would be a decrement.
        let gap = if value < 0.0 && file[..self.range.start].ends_with('-') { " " } else { "" };
        match self.kind {
            _ if value == self.value => old.to_owned(),
            NumberKind::Float => format!("{gap}{value:?}{suffix}"),
            _ => format!("{gap}{value}{suffix}"),
        }
    }
}

impl Tokens<'_> {
    /// The number that is the token at `at`, with the minus before it if that is its sign.
    pub fn literal(&self, at: usize) -> Option<Literal> {
        let token = self.code.get(at).filter(|token| token.is_number())?;
        let before = |back: usize| at.checked_sub(back).map(|at| self.code[at]);
        let follows_value = before(2).is_some_and(|own| {
            own.is_number() || own.is_word() && own.text != "return" || matches!(own.text, ")" | "]")
        });
        match before(1).filter(|sign| sign.text == "-" && sign.range().end == token.at && !follows_value) {
            Some(sign) => Literal::parse(&format!("-{}", token.text), sign.at..token.range().end),
            None => Literal::parse(token.text, token.range()),
        }
    }
}
