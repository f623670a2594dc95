//! Answers the Lab's questions about a program's source: the spans that findings point at, and the names that
//! suggested repairs must use.

use super::{Program, scopes::Role, tokens::Token, unit::SourceUnit};
use crate::effect::diagnostic::{SourceFile, Span};

/// The names that the author gave to the first two parameters of a hook.
pub struct HookNames {
    pub context: String,
    pub particle: String,
}

impl HookNames {
    /// Reads the parameter names of `hook`, which must be a function of `unit` whose signature has been checked.
    pub(super) fn of(unit: &SourceUnit, hook: &str) -> Self {
        let tokens = unit.tokens();
        let name = tokens.declaration("fn", hook).unwrap_or(tokens.code.len());
        let mut parameters = (name..tokens.code.len()).filter(|index| tokens.text(index + 1) == ":");
        let mut next = || parameters.next().map_or("", |index| tokens.text(index)).to_owned();
        Self { context: next(), particle: next() }
    }
}

impl Program {
    /// Returns the span of the name of a function in the program's module, or the module's start if there is no
    /// such function.
    pub fn hook_span(&self, name: &str) -> Span {
        self.graph.root.declaration("fn", name).unwrap_or_else(|| self.span.clone())
    }

    pub fn hook_names(&self, hook: &str) -> HookNames {
        HookNames::of(&self.graph.root, hook)
    }

    /// Finds the statements of the function `hook` that assign to a field with this name, or to a component of it.
    pub fn assignments(&self, hook: &str, field: &str) -> Vec<Span> {
        self.statements(hook, |statement| {
            let target = statement.split(|token| token.text == "=").next().unwrap_or_default();
            let target: String = target.iter().map(|token| token.text).collect();
            // In `(*p).field` and `p.field` alike, only a name stands before the first dot.
            let Some((owner, rest)) = target.split_once('.') else { return false };
            let is_name_char = |c: char| c == '_' || c.is_alphanumeric();
            let is_plain = owner.trim_matches(['(', '*', ')']).chars().all(is_name_char);
            let is_named = rest.split(|c| !is_name_char(c)).next() == Some(field);
            is_plain && is_named && statement.iter().any(|token| token.text == "=")
        })
    }

    /// Returns the full path of what `word` names in one of the program's files, or `word` if it is not imported.
    pub fn imported_path(&self, file: &SourceFile, word: &str) -> String {
        let unit = self.graph.authored().find(|unit| unit.file.name == file.name);
        unit.map_or_else(|| word.to_owned(), |unit| unit.imported_path(word))
    }

    /// Finds the statements of `hook` that end in a semicolon and satisfy `is_wanted`.
    fn statements(&self, hook: &str, is_wanted: impl Fn(&[Token<'_>]) -> bool) -> Vec<Span> {
        let tokens = self.graph.root.tokens();
        let body = tokens.declaration("fn", hook).map_or(&[][..], |index| &tokens.code[tokens.body(index)]);
        let statements = body.split_inclusive(|token| matches!(token.text, ";" | "{" | "}"));
        let spans = statements.filter_map(|statement| {
            let last = statement.last().filter(|last| last.text == ";" && is_wanted(statement))?;
            Some(self.span.file.span(statement[0].offset..last.range().end))
        });
        spans.collect()
    }

    /// Returns how the program's module can refer to a library item: by the name that it imports, or else by the
    /// full path, which needs no import.
    pub fn spelling_of(&self, path: &str) -> String {
        let root = &self.graph.root;
        let locals = root.words(Role::Local);
        let aliases = root.imports.iter().filter(|import| import.path == path);
        let mut aliases = aliases.filter_map(|import| import.alias.as_deref());
        aliases.find(|alias| !locals.contains(alias)).unwrap_or(path).to_owned()
    }

    /// Returns the greatest integer literal below `limit` in the author's files, such as the key of a random
    /// number.
    pub fn greatest_integer_below(&self, limit: u32) -> u32 {
        let numbers = self.graph.authored().flat_map(|unit| unit.tokens().code).filter(Token::is_number);
        let integers = numbers.filter_map(|token| match token.text.trim_end_matches(['u', 'i']) {
            digits if digits.starts_with("0x") => u32::from_str_radix(&digits[2..], 16).ok(),
            digits => digits.parse().ok(),
        });
        integers.filter(|integer| *integer < limit).max().unwrap_or(0)
    }

    /// Whether the program's module, or a shared module that it imports, has this name in its code.
    pub fn mentions(&self, name: &str) -> bool {
        self.graph
            .authored()
            .any(|unit| unit.preprocessed.contains(name) && unit.tokens().code.iter().any(|token| token.text == name))
    }

    /// Returns the text of each comment line in the program's module.
    pub fn comments(&self) -> Vec<&str> {
        self.graph.root.tokens().comments.into_iter().map(|comment| comment.text).collect()
    }
}
