//! Drags numbers in a file. Each step is an ordinary edit of its text.

use std::sync::Arc;

use super::Documents;
use crate::{cook::Literal, diagnostic::spliced};

pub struct Drag {
    path: String,
    /// The file's text, and the dragged numbers in it, as they were at the press.
    text: Arc<str>,
    literals: Vec<Literal>,
}

impl Documents {
    /// Gives some numbers new values. Until [`Documents::settle`], further calls mean the same
    /// numbers, wherever those have moved to in the text.
    pub fn turn(&mut self, path: &str, turns: &[(Literal, f64)]) {
        let is_same = |drag: &Drag| drag.path == path && drag.literals.len() == turns.len();
        let Some(drag) = self.drag.take().filter(is_same).or_else(|| self.press(path, turns)) else { return };
        let edits = drag.literals.iter().zip(turns).map(|(literal, (_, value))| {
            (literal.range.clone(), literal.rewritten(&drag.text, literal.nearest(*value)))
        });
        self.set("Change a number", path, &spliced(&drag.text, edits));
        self.drag = Some(drag);
    }

    fn press(&mut self, path: &str, turns: &[(Literal, f64)]) -> Option<Drag> {
        let literals = turns.iter().map(|(literal, _)| literal.clone()).collect();
        Some(Drag { path: path.to_owned(), text: self.text(path)?, literals })
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }
}
