//! Lets a module import a constant that has no type, such as `const K = 2.0;`.
//!
//! naga drops such a constant from a compiled module, since it takes a type only where it is used.
//! So the importer declares a copy after its last line. Each use stays one token, which keeps places.

use std::collections::HashMap;

use super::{
    graph::Graph,
    tokens::Tokens,
    unit::{Unit, directive_tokens},
};
use crate::diagnostic::spliced;

/// The value of each untyped constant of a graph's shared modules, by its full path.
/// The names in a value are full paths too.
pub struct Untyped(HashMap<String, String>);

impl Untyped {
    pub fn of(graph: &Graph) -> Self {
        let mut values = HashMap::new();
        for unit in &graph.shared {
            let (tokens, items, module) = (unit.tokens(), unit.items(), unit.name.as_deref().unwrap_or_default());
            for constant in tokens.constants().into_iter().filter(|constant| constant.ty.is_empty()) {
                let (start, end) = (tokens.code[constant.value.start].at, tokens.code[constant.value.end].at);
                let edits = constant.value.filter(|at| is_name(&tokens, *at)).map(|at| {
                    let token = tokens.code[at];
                    let path = if items.contains(&token.text) {
                        format!("{module}::{}", token.text)
                    } else {
                        unit.imported_path(token.text)
                    };
                    (token.at - start..token.range().end - start, path)
                });
                let value = spliced(&unit.active[start..end], edits);
                values.insert(format!("{module}::{}", tokens.text(constant.name)), value);
            }
        }
        Self(values)
    }

    /// `text`, which is that of `unit` with whatever the engine adds, with its own copy of each that it uses.
    pub fn copied_into(&self, unit: &Unit, text: &str) -> String {
        if self.0.is_empty() {
            return text.to_owned();
        }
        let mut used = Vec::new();
        let mut result = self.renamed(text, |word| unit.imported_path(word), &mut used);
        let mut number = 0;
        while let Some(path) = used.get(number) {
            let value = self.renamed(&self.0[path], str::to_owned, &mut used);
            result += &format!("\nconst {} = {value};", copy_name(number));
            number += 1;
        }
        result
    }

    /// Names the copies in place of the constants. `used` has the path of each copy, by its number.
    fn renamed(&self, text: &str, path_of: impl Fn(&str) -> String, used: &mut Vec<String>) -> String {
        let (tokens, mut edits, mut at) = (Tokens::of(text), Vec::new(), 0);
        while let Some(token) = tokens.code.get(at) {
            if token.text == "#" {
                at += directive_tokens(text, &tokens, at).len();
                continue;
            }
            let path = path_of(token.text);
            if is_name(&tokens, at) && self.0.contains_key(&path) {
                let number = used.iter().position(|known| *known == path).unwrap_or_else(|| {
                    used.push(path);
                    used.len() - 1
                });
                edits.push((token.range(), copy_name(number)));
            }
            at += 1;
        }
        spliced(text, edits)
    }
}

/// Whether the token is a word that could name an item: no member and no attribute.
fn is_name(tokens: &Tokens<'_>, at: usize) -> bool {
    tokens.code[at].is_word() && !matches!(tokens.text(at.wrapping_sub(1)), "." | "@")
}

fn copy_name(number: usize) -> String {
    format!("forgeax_vfx_{number}_copy")
}
