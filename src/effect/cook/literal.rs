//! Parses numeric literals in source text, and formats them again with a new value.

use std::ops::Range;

use super::tokens::Tokens;

/// The type of a numeric literal, as its spelling shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberKind {
    Float,
    Signed,
    Unsigned,
    /// An integer without a suffix, which takes its type from its context.
    AbstractInt,
}

/// A numeric literal in a source file.
#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    /// The literal's byte range, including its sign and its suffix.
    pub range: Range<usize>,
    pub value: f64,
    pub kind: NumberKind,
}

impl Literal {
    /// Parses a decimal number. A hexadecimal number is a bit pattern and not an amount, so it gives `None`.
    pub fn parse(text: &str, range: Range<usize>) -> Option<Self> {
        let kind = match text.chars().next_back()? {
            'i' => NumberKind::Signed,
            'u' => NumberKind::Unsigned,
            _ if text.contains(['.', 'e', 'E', 'f']) => NumberKind::Float,
            _ => NumberKind::AbstractInt,
        };
        let value = text.trim_end_matches(['f', 'i', 'u']).parse().ok().filter(|value: &f64| value.is_finite())?;
        Some(Self { range, value, kind })
    }

    /// Rounds `value` to what this literal can be rewritten with: four significant digits for a float, or a whole
    /// number for an integer.
    pub fn nearest(&self, value: f64) -> f64 {
        let rounded = match self.kind {
            _ if value == self.value => value,
            NumberKind::Float => format!("{value:.3e}").parse().unwrap_or(self.value),
            NumberKind::Unsigned => value.round().max(0.0),
            NumberKind::Signed | NumberKind::AbstractInt => value.round(),
        };
        if rounded.abs() < 1e30 { rounded + 0.0 } else { self.value }
    }

    /// Returns the text that replaces this literal in `file` to give it `value`.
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
    /// Parses the token at `index` as a literal. A minus before the token is included if it is a sign and not a
    /// subtraction.
    pub fn literal(&self, index: usize) -> Option<Literal> {
        let token = self.code.get(index).filter(|token| token.is_number())?;
        let before = |distance: usize| index.checked_sub(distance).map(|index| self.code[index]);
        let follows_value = before(2).is_some_and(|previous| {
            previous.is_number()
                || previous.is_word() && previous.text != "return"
                || matches!(previous.text, ")" | "]")
        });
        match before(1).filter(|sign| sign.text == "-" && sign.range().end == token.offset && !follows_value) {
            Some(sign) => Literal::parse(&format!("-{}", token.text), sign.offset..token.range().end),
            None => Literal::parse(token.text, token.range()),
        }
    }
}
