//! Classifies each word of a WGSL source as a global, a local or a struct member, by WGSL's scoping rules.

use std::collections::HashMap;

use super::tokens::{Tokens, directive_tokens};

/// What a token refers to.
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
    /// Moves `names` into the innermost scope. Outside any scope they are dropped.
    fn declare(&mut self, names: &mut Vec<&'a str>) {
        let Some(scope) = self.open.last_mut() else { return names.clear() };
        names.iter().for_each(|name| *self.counts.entry(name).or_default() += 1);
        scope.names.append(names);
    }

    /// Closes the innermost scope, and also the scope of the `for` header if the block was a loop's body.
    fn close_block(&mut self) {
        let header = self.open.len().checked_sub(2).filter(|&index| self.open[index].is_loop_header);
        for scope in self.open.split_off(header.unwrap_or(self.open.len().saturating_sub(1))) {
            scope.names.iter().for_each(|name| *self.counts.entry(name).or_default() -= 1);
        }
    }
}

/// Returns the role of each of the tokens of `text`.
pub fn roles(text: &str, tokens: &Tokens<'_>) -> Vec<Role> {
    let mut roles = vec![Role::Other; tokens.code.len()];
    let mut scopes = Scopes::default();
    // A name comes into scope only once its declaration has ended.
    let mut declaring = Vec::new();
    let mut index = 0;
    let mut is_in_struct = false;
    let mut declared_at = None;
    while let Some(token) = tokens.code.get(index) {
        match token.text {
            "#" => index += directive_tokens(text, tokens, index).len() - 1,
            // The arguments of these attributes are fixed words.
            "@" if matches!(tokens.text(index + 1), "builtin" | "interpolate") => {
                index = tokens.arguments(index + 2).map_or(index + 1, |(_, close)| close);
            }
            "@" => index += 1,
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
            "let" | "var" | "const" => declared_at = Some(tokens.declared_name(index)),
            word if token.is_word() => {
                let has_type = tokens.text(index + 1) == ":";
                let is_declared = declared_at == Some(index);
                let is_parameter = scopes.open.is_empty() && has_type && !is_declared;
                roles[index] = if tokens.text(index.wrapping_sub(1)) == "." || is_in_struct && has_type {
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
        index += 1;
    }
    roles
}
