//! Drags numbers in a file: the text follows at once, and the picture follows through a dial.

use std::sync::Arc;

use super::{Documents, Language};
use crate::{
    cook::{Dial, DialValues, Literal},
    diagnostic::spliced,
    project::{Drafts, Files},
};

pub struct Drag {
    path: String,
    /// Its file, and all edited files, as they were at the press.
    text: Arc<str>,
    files: Files,
    dial: Arc<Dial>,
    values: DialValues,
}

impl Drag {
    /// JSON needs no compiler, so it needs no dial.
    pub fn dialled(&self) -> Option<(Drafts, DialValues)> {
        let drafts = || Drafts { files: self.files.clone(), dial: Some(Arc::clone(&self.dial)) };
        (Language::of(&self.path) == Language::Wgsl).then(|| (drafts(), self.values.clone()))
    }
}

impl Documents {
    /// Gives some numbers new values. Until [`Documents::settle`], further calls mean the same
    /// numbers, wherever those have moved to in the text.
    pub fn turn(&mut self, path: &str, turns: &[(Literal, f64)]) {
        let is_same = |drag: &Drag| drag.path == path && drag.dial.literals.len() == turns.len();
        let Some(mut drag) = self.drag.take().filter(is_same).or_else(|| self.press(path, turns)) else { return };
        let mut edits = Vec::new();
        for ((literal, (_, value)), shown) in drag.dial.literals.iter().zip(turns).zip(&mut drag.values) {
            let value = literal.nearest(*value);
            edits.push((literal.range.clone(), literal.rewritten(&drag.text, value)));
            *shown = value as f32;
        }
        self.set("Change a number", path, &spliced(&drag.text, edits));
        self.drag = Some(drag);
    }

    fn press(&mut self, path: &str, turns: &[(Literal, f64)]) -> Option<Drag> {
        let (text, mut files) = (self.text(path)?, self.drafts());
        // An outside save must not move the numbers away from under the dial.
        files.insert(path.to_owned(), Arc::clone(&text).into());
        let dial = Dial {
            file: self.name_of(path),
            literals: turns.iter().map(|(literal, _)| literal.clone()).collect(),
            is_sketch: false,
        };
        self.has_news = true;
        Some(Drag { path: path.to_owned(), text, files, values: dial.values(), dial: Arc::new(dial) })
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }
}
