//! Splits WGSL and JSON into highlights, for syntax highlighting and for dragging numbers.

use std::ops::Range;

use jsonc_parser::{Scanner, ScannerOptions, tokens::Token as JsonToken};

use crate::{
    effect::cook::{Literal, NumberKind, Tokens},
    project::paths::has_suffix,
};

pub(super) const KEYWORDS: [&str; 21] = [
    "alias",
    "break",
    "case",
    "const",
    "continue",
    "continuing",
    "default",
    "discard",
    "else",
    "false",
    "fn",
    "for",
    "if",
    "let",
    "loop",
    "return",
    "struct",
    "switch",
    "true",
    "var",
    "while",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    Json,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Keyword,
    Type,
    Function,
    /// A struct member in WGSL, or an object key in JSON.
    Member,
    Constant,
    Number(Literal),
    Text,
    Comment,
    Punctuation,
}

/// A highlighted range of bytes. Plain identifiers and white space have no highlight.
#[derive(Clone, Debug)]
pub struct Highlight {
    pub range: Range<usize>,
    pub role: Role,
}

impl Language {
    pub fn of(path: &str) -> Self {
        if has_suffix(path, ".wgsl") { Self::Wgsl } else { Self::Json }
    }

    /// Returns the highlights of `text` in order. For JSON, they stop at the first syntax error.
    pub fn highlights(self, text: &str) -> Vec<Highlight> {
        match self {
            Self::Wgsl => wgsl_highlights(text),
            Self::Json => json_highlights(text),
        }
    }
}

fn is_type(word: &str) -> bool {
    let is_sized = |start: &&str| word.strip_prefix(*start).is_some_and(|rest| rest.starts_with(['2', '3', '4']));
    ["f32", "i32", "u32", "bool", "array", "ptr", "function", "private"].contains(&word)
        || ["vec", "mat"].iter().any(is_sized)
        || word.starts_with(char::is_uppercase)
}

fn wgsl_highlights(text: &str) -> Vec<Highlight> {
    let (tokens, mut highlights, mut end) = (Tokens::of(text), Vec::<Highlight>::new(), 0);
    let beside = |index: usize| tokens.text(index);
    // Whatever lies between tokens and is not blank is a comment.
    let comment = |gap: Range<usize>| {
        (!text[gap.clone()].trim().is_empty()).then_some(Highlight { range: gap, role: Role::Comment })
    };
    for (index, token) in tokens.code.iter().enumerate() {
        highlights.extend(comment(end..token.offset));
        end = token.range().end;
        let role = match token.text {
            _ if let Some(literal) = tokens.literal(index) => {
                highlights.pop_if(|sign| sign.range.start == literal.range.start);
                highlights.push(Highlight { range: literal.range.clone(), role: Role::Number(literal) });
                continue;
            }
            _ if token.is_number() => Role::Constant,
            word if word == "#" || beside(index.wrapping_sub(1)) == "#" || KEYWORDS.contains(&word) => Role::Keyword,
            _ if !token.is_word() => Role::Punctuation,
            _ if beside(index.wrapping_sub(1)) == "." => Role::Member,
            word if !word.contains(char::is_lowercase) => Role::Constant,
            word if is_type(word) => Role::Type,
            _ if beside(index + 1) == "(" => Role::Function,
            _ => continue,
        };
        highlights.push(Highlight { range: token.range(), role });
    }
    highlights.extend(comment(end..text.len()));
    highlights
}

fn json_highlights(text: &str) -> Vec<Highlight> {
    let (mut scanner, mut highlights) = (Scanner::new(text, &ScannerOptions::default()), Vec::<Highlight>::new());
    while let Ok(Some(token)) = scanner.scan() {
        let range = scanner.token_start()..scanner.token_end();
        let role = match token {
            JsonToken::String(_) => Role::Text,
            JsonToken::Number(number) => Literal::parse(number, range.clone()).map_or(Role::Constant, |literal| {
                // In a list, a whole number is a coordinate and not a count.
                let is_count = highlights.iter().rev().nth(1).is_some_and(|key| key.role == Role::Member)
                    && literal.kind == NumberKind::AbstractInt;
                Role::Number(Literal { kind: if is_count { literal.kind } else { NumberKind::Float }, ..literal })
            }),
            JsonToken::Boolean(_) | JsonToken::Null => Role::Keyword,
            JsonToken::CommentLine(_) | JsonToken::CommentBlock(_) => Role::Comment,
            JsonToken::Colon => {
                if let Some(key) = highlights.last_mut() {
                    key.role = Role::Member;
                }
                Role::Punctuation
            }
            _ => Role::Punctuation,
        };
        highlights.push(Highlight { range, role });
    }
    highlights
}
