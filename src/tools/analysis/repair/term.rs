//! Builds WGSL arithmetic as text, simplified as a person would write it.

use std::fmt;

use crate::tools::analysis::code::{ExpressionId, HookCode, Operation};

/// How tightly the outermost operator of a term binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Sum,
    Product,
    Atom,
}

/// An expression of WGSL.
#[derive(Clone, Debug)]
pub struct Term {
    text: String,
    precedence: Precedence,
    /// The present value, if the term is made of numbers and constants.
    pub value: Option<f64>,
    /// The value, if the term names nothing, so that it can be folded into other numbers.
    pub literal: Option<f64>,
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl From<f64> for Term {
    fn from(value: f64) -> Self {
        let text = format!("{:?}", value as f32 + 0.0);
        Self { text, precedence: Precedence::Atom, value: Some(value), literal: Some(value) }
    }
}

impl Term {
    /// Quotes one of the author's expressions.
    pub fn of(code: &HookCode, id: ExpressionId) -> Self {
        let id = code.unwrapped(id);
        let precedence = match code[id].operation {
            Operation::Binary("*" | "/") => Precedence::Product,
            Operation::Binary(_) => Precedence::Sum,
            _ => Precedence::Atom,
        };
        let names_nothing = code
            .upstream([id])
            .iter()
            .all(|id| !matches!(code[*id].operation, Operation::Name(_) | Operation::Call { .. }));
        let value = code.constant_value(id);
        Self { text: code.text(id).to_owned(), precedence, value, literal: value.filter(|_| names_nothing) }
    }

    /// A name, a call or anything else that needs no parentheses.
    pub fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), precedence: Precedence::Atom, value: None, literal: None }
    }

    pub fn call(function: &str, arguments: &[&Self]) -> Self {
        let arguments: Vec<_> = arguments.iter().map(|argument| &*argument.text).collect();
        Self::atom(format!("{function}({})", arguments.join(", ")))
    }

    /// Calls a function of one number. The call is left out if its result is plainly -1, 0 or 1.
    pub fn apply(&self, function: &str, evaluate: fn(f64) -> f64) -> Self {
        match self.literal.map(evaluate) {
            Some(result) if result.abs() < 1.5 && (result - result.round()).abs() < 1e-5 && self.is_round_angle() => {
                result.round().into()
            }
            _ => Self { value: self.value.map(evaluate), ..Self::call(function, &[self]) },
        }
    }

    /// Whether the term is a number that stands for a whole number of quarter turns.
    fn is_round_angle(&self) -> bool {
        let quarters = self.literal.map(|angle| angle / std::f64::consts::FRAC_PI_2);
        quarters.is_some_and(|quarters| (quarters - quarters.round()).abs() < 1e-3)
    }

    fn at_least(&self, precedence: Precedence) -> String {
        if self.precedence < precedence { format!("({self})") } else { self.text.clone() }
    }

    /// Applies one of the four arithmetic operators.
    pub fn combine(&self, operator: &str, right: &Self) -> Self {
        let evaluate = |left: Option<f64>, right: Option<f64>| {
            left.zip(right).map(|(left, right)| match operator {
                "+" => left + right,
                "-" => left - right,
                "*" => left * right,
                _ => left / right,
            })
        };
        if let Some(folded) = evaluate(self.literal, right.literal) {
            return folded.into();
        }
        let value = evaluate(self.value, right.value);
        let (text, precedence) = match (self.literal, operator, right.literal) {
            (Some(0.0), "*" | "/", _) | (_, "*", Some(0.0)) => return 0.0.into(),
            (Some(0.0), "+", _) | (Some(1.0), "*", _) => return right.clone(),
            (_, "+" | "-", Some(0.0)) | (_, "*" | "/", Some(1.0)) => return self.clone(),
            (_, "+", _) if let Some(sum) = right.text.strip_suffix(&format!(" - {self}")) => {
                (sum.to_owned(), if sum.contains(' ') { Precedence::Sum } else { Precedence::Atom })
            }
            (Some(0.0), "-", _) | (Some(-1.0), "*", _) if !right.text.starts_with('-') => {
                (format!("-{}", right.at_least(Precedence::Product)), right.precedence.max(Precedence::Product))
            }
            (_, "+" | "-", _) => {
                (format!("{self} {operator} {}", right.at_least(Precedence::Product)), Precedence::Sum)
            }
            _ => {
                let right = right.at_least(if operator == "*" { Precedence::Product } else { Precedence::Atom });
                (format!("{} {operator} {right}", self.at_least(Precedence::Product)), Precedence::Product)
            }
        };
        Self { text, precedence, value, literal: None }
    }

    /// Returns the term's text, with the parentheses that it needs to take the place of one of the author's expressions.
    pub fn in_place_of(&self, code: &HookCode, id: ExpressionId) -> String {
        let Some(parent) = code[id].parent else { return self.text.clone() };
        let is_first = code[parent].operands[0] == id;
        self.at_least(match code[parent].operation {
            Operation::Call { .. } | Operation::Parentheses => Precedence::Sum,
            Operation::Binary("+" | "-" | "<" | ">" | "<=" | ">=" | "*") => Precedence::Product,
            Operation::Binary("/" | "%") if is_first => Precedence::Product,
            _ => Precedence::Atom,
        })
    }
}
