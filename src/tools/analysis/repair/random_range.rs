//! Recognises the expressions that spread one random number evenly between two ends, however they are written.

use super::term::Term;
use crate::tools::analysis::code::{Binding, ExpressionId, Expressions, HookCode, Operation};

/// The most steps through operators, names and calls that are followed from one expression.
const MAX_DEPTH: u32 = 24;

/// Where the random number of a range comes from.
#[derive(Clone, Debug)]
enum Source {
    /// An expression that is uniform from 0 to 1.
    Unit(Term),
    /// A function such as `random_range`, whose last two arguments are the ends.
    RangeFunction { name: String, leading_arguments: Vec<Term> },
}

/// A value that runs from `low` to `high` as one random number runs from 0 to 1.
#[derive(Clone, Debug)]
pub struct RandomRange {
    pub low: Term,
    pub high: Term,
    source: Source,
    /// Whether the author has bent the random number with a power or a root, which a repair takes the place of.
    is_bent: bool,
}

impl RandomRange {
    fn unit(random: Term) -> Self {
        Self { low: 0.0.into(), high: 1.0.into(), source: Source::Unit(random), is_bent: false }
    }

    /// Whether the range runs from 0 to 1.
    pub fn is_unit(&self) -> bool {
        (self.low.literal, self.high.literal) == (Some(0.0), Some(1.0))
    }

    /// Returns an expression that spreads the same random number evenly between two other ends.
    pub fn between(&self, low: &Term, high: &Term) -> Term {
        match (&self.source, low.literal, high.literal) {
            (Source::RangeFunction { name, leading_arguments }, ..) => {
                Term::call(name, &leading_arguments.iter().chain([low, high]).collect::<Vec<_>>())
            }
            (Source::Unit(random), Some(0.0), _) => random.combine("*", high),
            (Source::Unit(random), Some(-1.0), Some(1.0)) => random.combine("*", &2.0.into()).combine("-", high),
            (Source::Unit(random), Some(1.0), Some(-1.0)) => low.combine("-", &Term::from(2.0).combine("*", random)),
            (Source::Unit(random), ..) => Term::call("mix", &[low, high, random]),
        }
    }

    fn map(self, change: impl Fn(&Term) -> Term) -> Self {
        Self { low: change(&self.low), high: change(&self.high), ..self }
    }
}

/// Finds the random ranges in one hook's code.
pub struct RangeFinder<'a> {
    code: &'a HookCode,
    random_values: Expressions,
}

impl<'a> RangeFinder<'a> {
    pub fn new(code: &'a HookCode) -> Self {
        Self { code, random_values: code.random_values() }
    }

    pub fn is_random(&self, id: ExpressionId) -> bool {
        self.random_values.contains(&id)
    }

    pub fn range_of(&self, id: ExpressionId) -> Option<RandomRange> {
        self.range_within(id, MAX_DEPTH)
    }

    /// Returns the range of an expression that is not part of a larger one.
    pub fn outermost_range(&self, id: ExpressionId) -> Option<RandomRange> {
        self.range_of(id).filter(|_| self.code[id].parent.is_none_or(|parent| self.range_of(parent).is_none()))
    }

    fn range_within(&self, id: ExpressionId, depth: u32) -> Option<RandomRange> {
        let (code, depth) = (self.code, depth.checked_sub(1).filter(|_| self.is_random(id))?);
        let range = |id: ExpressionId| self.range_within(id, depth);
        let fixed = |id: ExpressionId| (!self.is_random(id)).then(|| Term::of(code, id));
        let bent =
            |id: ExpressionId| range(id).filter(RandomRange::is_unit).map(|unit| RandomRange { is_bent: true, ..unit });
        let itself = || RandomRange::unit(Term::of(code, id));
        match (&code[id].operation, code.callee(id), &code[id].operands[..]) {
            (Operation::Parentheses, _, &[inner]) => range(inner),
            (Operation::Unary("-"), _, &[inner]) => Some(range(inner)?.map(|end| Term::from(0.0).combine("-", end))),
            (Operation::Binary("*"), _, &[left, right]) if code.text(left) == code.text(right) => bent(left),
            (Operation::Binary(operator @ ("+" | "-" | "*" | "/")), _, &[left, right]) => match fixed(right) {
                Some(right) => Some(range(left)?.map(|end| end.combine(operator, &right))),
                None => {
                    let left = fixed(left).filter(|_| *operator != "/")?;
                    Some(range(right)?.map(|end| left.combine(operator, end)))
                }
            },
            (Operation::Name(binding), ..) => {
                let &[value] = code.inputs(id) else { return None };
                let named = range(value)?;
                match named.is_unit() && !named.is_bent {
                    true => Some(itself()),
                    // The ends of an argument are written in the names of the function that passes it.
                    false => matches!(binding, Binding::Declaration(_)).then_some(named),
                }
            }
            (Operation::Member(component), _, &[vector]) if component.len() == 1 => {
                self.is_unit_vector(vector, depth).then(itself)
            }
            (_, "sqrt", &[inner]) => bent(inner),
            (_, "pow", &[inner, exponent]) if !self.is_random(exponent) && !code.uses_settings(exponent) => bent(inner),
            (_, "radians", &[inner]) => Some(range(inner)?.map(|end| end.apply("radians", f64::to_radians))),
            (_, "mix", &[low, high, share]) => {
                Some(RandomRange { low: fixed(low)?, high: fixed(high)?, ..range(share).filter(RandomRange::is_unit)? })
            }
            (_, name, [leading @ .., low, high]) if name.contains("range") || name.contains("between") => {
                let source = Source::RangeFunction {
                    name: code.text(id).split('(').next()?.to_owned(),
                    leading_arguments: leading.iter().map(|argument| Term::of(code, *argument)).collect(),
                };
                Some(RandomRange { low: fixed(*low)?, high: fixed(*high)?, source, is_bent: false })
            }
            // One of the author's functions that returns a random scalar is taken to be a generator.
            (Operation::Call { function: Some(function), .. }, ..) => {
                code.function(*function).returns_scalar.then(itself)
            }
            (_, name, _) => name.starts_with("vfx_random_").then(itself),
        }
    }

    /// Whether each component of a vector is uniform from 0 to 1.
    fn is_unit_vector(&self, id: ExpressionId, depth: u32) -> bool {
        let Some(depth) = depth.checked_sub(1) else { return false };
        let is_unit = |id: &ExpressionId| {
            self.range_within(*id, depth).is_some_and(|range| range.is_unit()) || self.is_unit_vector(*id, depth)
        };
        let code = self.code;
        match (&code[id].operation, code.inputs(id)) {
            (Operation::Call { name, function: None }, inputs) if name.starts_with("vec") => inputs.iter().all(is_unit),
            (Operation::Call { name, function: None }, _) => code.is_random_call(id) && name.contains("_vec"),
            (Operation::Call { name, .. }, _) if name.contains("hash") || name.contains("rand") => true,
            (Operation::Parentheses | Operation::Name(_) | Operation::Call { .. }, &[value]) => {
                self.is_unit_vector(value, depth)
            }
            _ => false,
        }
    }

    /// Whether an expression makes a vector of random numbers from 0 to 1.
    pub fn is_random_vector(&self, id: ExpressionId) -> bool {
        self.is_random(id) && self.range_of(id).is_none() && self.is_unit_vector(id, MAX_DEPTH)
    }
}
