//! Decides from a module's tokens whether constant folding can touch a number.
//!
//! A number is *plain* if it is at most negated, put into a vector or named by a `const` before it meets a value that is
//! known only at run time. The shader then holds nothing but copies of it. In doubt, a number counts as not plain.

use std::{collections::HashSet, ops::Range};

use super::{
    scopes::{Role, roles},
    tokens::Tokens,
};

/// The longest chain of constants that is followed.
const MAX_DEPTH: u32 = 4;

pub struct PlainNumbers<'a> {
    tokens: &'a Tokens<'a>,
    /// Whether each token names a parameter, a `let` or a local `var`.
    is_run_time: Vec<bool>,
}

impl<'a> PlainNumbers<'a> {
    pub fn of(text: &str, tokens: &'a Tokens<'a>) -> Self {
        let constants: HashSet<_> = tokens.declared("const").map(|index| tokens.text(index)).collect();
        let words = tokens.code.iter().zip(roles(text, tokens));
        let is_run_time = words.map(|(token, role)| role == Role::Local && !constants.contains(token.text));
        Self { tokens, is_run_time: is_run_time.collect() }
    }

    /// Whether the number that is the token at `index` is plain.
    pub fn is_plain(&self, index: usize) -> bool {
        self.is_only_copied(index..index + 1, MAX_DEPTH)
    }

    /// Returns the token that is `distance` places before the one at `index`.
    fn before(&self, index: usize, distance: usize) -> &str {
        self.tokens.text(index.wrapping_sub(distance))
    }

    /// Whether whatever uses the expression with these tokens leaves its numbers as they are.
    fn is_only_copied(&self, value: Range<usize>, depth: u32) -> bool {
        let (left, right) = (self.before(value.start, 1), self.tokens.text(value.end));
        let left_operand = || self.has_run_time_operand((0..value.start - 1).rev(), [")", "]"], ["(", "["]);
        let right_operand = || self.has_run_time_operand(value.end + 1..self.is_run_time.len(), ["(", "["], [")", "]"]);
        match (left, right) {
            (_, "." | "[") | ("%", _) => false,
            ("-", _) if !self.ends_value(value.start.wrapping_sub(2)) => {
                self.is_only_copied(value.start - 1..value.end, depth)
            }
            // The operator that binds more tightly, or else the left one, takes the value.
            ("*" | "/", _) => left_operand(),
            (_, "*" | "/") => right_operand(),
            (_, "%") => false,
            ("+" | "-", _) => left_operand(),
            (_, "+" | "-") => right_operand(),
            ("(" | ",", "," | ")") => self.is_argument_only_copied(value.start, depth),
            ("=", ";") if !matches!(self.before(value.start, 2), "=" | "<" | ">" | "!") => {
                self.is_assignment_only_copied(value.start, depth)
            }
            ("return", ";") => true,
            _ => false,
        }
    }

    /// Whether the token at `index` can be the last of an operand, so that a minus after it subtracts.
    fn ends_value(&self, index: usize) -> bool {
        self.tokens.code.get(index).is_some_and(|token| {
            token.is_number() || matches!(token.text, ")" | "]") || token.is_word() && token.text != "return"
        })
    }

    /// Reads one operand along `indices`, in which direction the brackets `opening` come before the brackets `closing`.
    fn has_run_time_operand(
        &self,
        indices: impl Iterator<Item = usize>,
        opening: [&str; 2],
        closing: [&str; 2],
    ) -> bool {
        let mut nesting = 0;
        let mut operand = indices.take_while(|&index| {
            let token = self.tokens.code[index];
            nesting += i32::from(opening.contains(&token.text)) - i32::from(closing.contains(&token.text));
            nesting > 0 || nesting == 0 && (closing.contains(&token.text) || token.is_word() || token.text == ".")
        });
        operand.any(|index| self.is_run_time[index])
    }

    fn is_argument_only_copied(&self, argument: usize, depth: u32) -> bool {
        let mut nesting = 0;
        let open = (0..argument).rev().find(|&index| {
            nesting += i32::from(self.tokens.text(index) == ")") - i32::from(self.tokens.text(index) == "(");
            nesting < 0
        });
        let Some((open, (_, close))) = open.and_then(|open| Some((open, self.tokens.arguments(open)?))) else {
            return false;
        };
        if self.is_run_time[open..close].contains(&true) {
            return true;
        }
        let has_type = [3, 2, 1].map(|distance| self.before(open, distance)) == ["<", "f32", ">"];
        let name = open.wrapping_sub(if has_type { 4 } else { 1 });
        matches!(self.tokens.text(name), "vec2" | "vec3" | "vec4" | "vec2f" | "vec3f" | "vec4f")
            && self.is_only_copied(name..close + 1, depth)
    }

    fn is_assignment_only_copied(&self, value: usize, depth: u32) -> bool {
        let mut statement = (0..value).rev().take_while(|&index| !matches!(self.tokens.text(index), ";" | "{" | "}"));
        let Some(keyword) = statement.find(|&index| self.tokens.text(index) == "const") else { return true };
        let name = self.tokens.text(keyword + 1);
        let mut uses =
            (0..self.is_run_time.len()).filter(|&index| index != keyword + 1 && self.tokens.text(index) == name);
        depth > 0 && uses.all(|index| self.is_only_copied(index..index + 1, depth - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the number 0.75 is plain in a module with these declarations and this function body.
    fn is_plain(declarations: &str, body: &str) -> bool {
        let text = format!("{declarations} fn f(t: f32, v: vec3f) -> f32 {{ {body} }}");
        let tokens = Tokens::of(&text);
        PlainNumbers::of(&text, &tokens).is_plain(tokens.code.iter().position(|token| token.text == "0.75").unwrap())
    }

    #[test]
    fn a_number_that_meets_a_run_time_value_is_plain() {
        for body in [
            "return 0.75;",
            "let a = -0.75;",
            "return 1.0 - 0.75 * t;",
            "return sin(t) * 0.75 + 2.0;",
            "return v.x / -0.75;",
            "let a = mix(vec3<f32>(1.0, 0.75, 0.0), vec3f(0.0), t);",
        ] {
            assert!(is_plain("", body), "{body}");
        }
        assert!(is_plain("const UP = vec3(0.0, -0.75, 0.0);", "let a = v + UP * t;"));
    }

    #[test]
    fn a_number_that_may_be_folded_is_not_plain() {
        for body in [
            "return 2.0 * 0.75 * t;",
            "return t + 0.75 * 2.0;",
            "return t + 0.75 % 2.0;",
            "return 0.75 - 2.0 + t;",
            "return max(0.75, 0.5) * t;",
            "let a = 0.5 == 0.75;",
            "let a = normalize(vec2(0.75, 1.0)) * t;",
            "const k = 2.0; return k * 0.75;",
        ] {
            assert!(!is_plain("", body), "{body}");
        }
        assert!(!is_plain("const A = 0.75; const B = A;", "return A * t + abs(B);"));
    }
}
