//! The state of a drag of numbers in a file. Each step of the drag is an ordinary edit of the text.

use std::sync::Arc;

use crate::effect::{cook::Literal, diagnostic::replace_ranges};

/// A new value for a number that is written in a file.
#[derive(Clone, Debug)]
pub struct LiteralEdit {
    pub literal: Literal,
    pub value: f64,
}

impl LiteralEdit {
    /// Pairs each literal with the value at the same position.
    pub fn zip(literals: &[Literal], values: &[f64]) -> Vec<Self> {
        literals.iter().zip(values).map(|(literal, &value)| Self { literal: literal.clone(), value }).collect()
    }
}

/// A file's text and the dragged numbers in it, as they were when the drag began.
pub struct Drag {
    path: String,
    text: Arc<str>,
    literals: Vec<Literal>,
}

impl Drag {
    pub fn begin(path: &str, text: Arc<str>, edits: &[LiteralEdit]) -> Self {
        Self { path: path.to_owned(), text, literals: edits.iter().map(|edit| edit.literal.clone()).collect() }
    }

    pub fn is_continued_by(&self, path: &str, edits: &[LiteralEdit]) -> bool {
        self.path == path && self.literals.len() == edits.len()
    }

    /// Returns the original text, with the dragged numbers set to the values in `edits`.
    pub fn text_with(&self, edits: &[LiteralEdit]) -> String {
        let replacements =
            self.literals.iter().zip(edits).map(|(literal, edit)| {
                (literal.range.clone(), literal.rewritten(&self.text, literal.nearest(edit.value)))
            });
        replace_ranges(&self.text, replacements)
    }
}
