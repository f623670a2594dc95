//! Tells what each word of a WGSL text is, by WGSL's rules of scope.

use std::collections::HashMap;

use super::{tokens::Tokens, unit::directive_tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A word that is looked up outside all functions: an item, an import, a built-in name or a keyword.
    Global,
    /// A parameter, or something that a function declares.
    Local,
    /// A field of a struct, where it is declared or used, or a swizzle.
    Member,
    /// Punctuation, a number, an attribute's name or part of a `#` directive.
    Other,
}

/// The local names that are in scope.
#[derive(Default)]
struct Scopes<'a> {
    open: Vec<Scope<'a>>,
    /// How many of the open scopes declare each name.
    counts: HashMap<&'a str, usize>,
}

struct Scope<'a> {
    names: Vec<&'a str>,
    /// The header of a `for` has a scope of its own, which ends with the loop's body.
    is_loop_header: bool,
}

impl<'a> Scopes<'a> {
    fn declare(&mut self, names: &mut Vec<&'a str>) {
        let Some(scope) = self.open.last_mut() else { return names.clear() };
        names.iter().for_each(|name| *self.counts.entry(name).or_default() += 1);
        scope.names.append(names);
    }

    fn close_block(&mut self) {
        let header = self.open.len().checked_sub(2).filter(|&at| self.open[at].is_loop_header);
        for scope in self.open.split_off(header.unwrap_or(self.open.len().saturating_sub(1))) {
            scope.names.iter().for_each(|name| *self.counts.entry(name).or_default() -= 1);
        }
    }
}

/// The role of each of the tokens of `text`.
pub fn roles(text: &str, tokens: &Tokens<'_>) -> Vec<Role> {
    let mut roles = vec![Role::Other; tokens.code.len()];
    let mut scopes = Scopes::default();
    // A name comes into scope only once its declaration has ended.
    let mut declaring = Vec::new();
    let (mut at, mut is_in_struct, mut declared_at) = (0, false, None);
    while let Some(token) = tokens.code.get(at) {
        match token.text {
            "#" => at += directive_tokens(text, tokens, at).len() - 1,
            // The arguments of these attributes are fixed words.
            "@" if matches!(tokens.text(at + 1), "builtin" | "interpolate") => {
                at = tokens.arguments(at + 2).map_or(at + 1, |(_, close)| close);
            }
            "@" => at += 1,
            "struct" => is_in_struct = true,
            "for" => scopes.open.push(Scope { names: Vec::new(), is_loop_header: true }),
            "{" => {
                scopes.open.push(Scope { names: Vec::new(), is_loop_header: false });
                scopes.declare(&mut declaring);
            }
            "}" => {
                scopes.close_block();
                is_in_struct = false;
            }
            ";" => scopes.declare(&mut declaring),
            "let" | "var" | "const" => declared_at = Some(tokens.declared_name(at)),
            word if token.is_word() => {
                let (has_type, is_declared) = (tokens.text(at + 1) == ":", declared_at == Some(at));
                let is_parameter = scopes.open.is_empty() && has_type && !is_declared;
                roles[at] = if tokens.text(at.wrapping_sub(1)) == "." || is_in_struct && has_type {
                    Role::Member
                } else if is_parameter || is_declared && !scopes.open.is_empty() {
                    declaring.push(word);
                    Role::Local
                } else if scopes.counts.get(word).is_some_and(|count| *count > 0) {
                    Role::Local
                } else {
                    Role::Global
                };
            }
            _ => {}
        }
        at += 1;
    }
    roles
}
