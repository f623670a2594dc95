//! Finds places in a program's own module, for findings to point at.

use super::{Program, tokens::Tokens};
use crate::diagnostic::Place;

impl Program {
    /// The name of one of its functions.
    pub fn hook_place(&self, name: &str) -> Place {
        let tokens = Tokens::of(&self.place.file.text);
        tokens
            .declaration("fn", name)
            .map_or_else(|| self.place.clone(), |at| self.place.file.place(tokens.code[at].range()))
    }

    /// Each statement of the function `hook` that assigns to a field with this name, or to a part of it.
    pub fn assignments(&self, hook: &str, field: &str) -> Vec<Place> {
        let tokens = Tokens::of(&self.place.file.text);
        let body = tokens.declaration("fn", hook).map_or(&[][..], |at| &tokens.code[tokens.body(at)]);
        let statements = body.split_inclusive(|token| matches!(token.text, ";" | "{" | "}"));
        let assigning = statements.filter(|statement| {
            let target = statement.split(|token| token.text == "=").next().unwrap_or_default();
            let is_named = target.windows(2).any(|pair| pair[0].text == "." && pair[1].text == field);
            is_named && target.len() < statement.len() && statement[statement.len() - 1].text == ";"
        });
        assigning
            .map(|statement| self.place.file.place(statement[0].at..statement[statement.len() - 1].range().end))
            .collect()
    }

    /// What follows `//` on each line of its module that has a comment.
    pub fn comments(&self) -> Vec<&str> {
        self.place.file.text.lines().filter_map(|line| Some(line.split_once("//")?.1.trim())).collect()
    }
}
