//! Recognises the expressions that the stack can edit as a [`Value`].

use std::{collections::HashMap, ops::Range};

use super::{
    block::InputType,
    curve::{ColorKey, CurveKey, Tangent},
    value::{Driver, Value},
};
use crate::effect::cook::{Literal, NumberKind, Tokens};

/// Reads values from the tokens of one text. Every range that it takes is one of tokens.
pub struct ValueReader<'a> {
    text: &'a str,
    tokens: &'a Tokens<'a>,
    /// The value of each constant whose name stands for it here.
    pub constants: HashMap<&'a str, Range<usize>>,
    /// The literals of the value that is being read, in the order in which they are written.
    literals: Vec<Literal>,
}

/// Reads an expression as one kind of value, for an input with the given number of components.
type ReadFloats<'a> = fn(&mut ValueReader<'a>, &Range<usize>, usize) -> Option<Value>;

/// A call that makes up a whole expression.
struct CallExpression<'a> {
    /// The function's name, without its module.
    name: &'a str,
    arguments: Vec<Range<usize>>,
}

impl<'a> ValueReader<'a> {
    pub fn new(text: &'a str, tokens: &'a Tokens<'a>) -> Self {
        let constants = tokens.constants().into_iter().map(|constant| (tokens.text(constant.name), constant.value));
        Self { text, tokens, constants: constants.collect(), literals: Vec::new() }
    }

    /// Reads an expression, and gives the literal of each of the value's numbers. There are fewer literals than numbers
    /// if one of them fills a whole vector.
    pub fn read(&mut self, expression: Range<usize>, ty: InputType, is_color: bool) -> (Value, Vec<Literal>) {
        let value = match ty {
            InputType::Switch => self.source(&expression).parse().ok().map(Value::Switch),
            InputType::Signed | InputType::Unsigned => self.integer(expression.clone()),
            InputType::Float { width } => self.floats(expression.clone(), width, is_color),
        };
        let literals = std::mem::take(&mut self.literals);
        value.map_or_else(|| (Value::Code(self.source(&expression).to_owned()), Vec::new()), |value| (value, literals))
    }

    fn source(&self, expression: &Range<usize>) -> &'a str {
        &self.text[self.tokens.bytes(expression)]
    }

    fn words(&self, expression: &Range<usize>) -> Vec<&'a str> {
        expression.clone().map(|index| self.tokens.text(index)).collect()
    }

    fn call(&self, expression: &Range<usize>) -> Option<CallExpression<'a>> {
        let has_type = self.words(expression).get(1..4) == Some(&["<", "f32", ">"]);
        let open = expression.start + if has_type { 4 } else { 1 };
        let (arguments, close) = self.tokens.arguments(open).filter(|_| self.tokens.text(open) == "(")?;
        let name = self.tokens.text(expression.start).rsplit("::").next()?;
        (close + 1 == expression.end).then_some(CallExpression { name, arguments })
    }

    /// Returns the value of the constant that an expression names, or else the expression itself.
    fn resolved(&self, expression: &Range<usize>) -> Range<usize> {
        let constant = self.constants.get(self.tokens.text(expression.start)).filter(|_| expression.len() == 1);
        constant.unwrap_or(expression).clone()
    }

    fn literal(&self, expression: &Range<usize>) -> Option<Literal> {
        let expression = Some(self.resolved(expression)).filter(|tokens| !tokens.is_empty())?;
        self.tokens.literal(expression.end - 1).filter(|literal| literal.range == self.tokens.bytes(&expression))
    }

    fn number(&mut self, expression: &Range<usize>) -> Option<f64> {
        let literal = self.literal(expression)?;
        // A constant that is written as an integer may be used as one elsewhere, so it stays one.
        let kind = if self.resolved(expression) == *expression { NumberKind::Float } else { literal.kind };
        self.literals.push(Literal { kind, ..literal.clone() });
        Some(literal.value)
    }

    fn numbers(&mut self, expression: &Range<usize>, width: usize) -> Option<Vec<f64>> {
        if width == 1 {
            return Some(vec![self.number(expression)?]);
        }
        let call = self.call(&self.resolved(expression))?;
        let is_vector = call.name.trim_end_matches('f') == format!("vec{width}");
        let parts = Some(call.arguments).filter(|parts| is_vector && [1, width].contains(&parts.len()))?;
        let numbers: Vec<_> = parts.iter().map(|part| self.number(part)).collect::<Option<_>>()?;
        Some(numbers.into_iter().cycle().take(width).collect())
    }

    fn integer(&mut self, expression: Range<usize>) -> Option<Value> {
        if let Some(literal) = self.literal(&expression) {
            self.literals.push(literal.clone());
            return Some(Value::Constant(vec![literal.value]));
        }
        match self.call(&expression) {
            Some(CallExpression { name: "u32" | "i32", arguments }) if arguments.len() == 1 => {
                self.floats(arguments[0].clone(), 1, false).filter(|value| !matches!(value, Value::Constant(_)))
            }
            _ => self.parameter(&expression),
        }
    }

    fn floats(&mut self, expression: Range<usize>, width: usize, is_color: bool) -> Option<Value> {
        let readers: [ReadFloats<'a>; 4] = [
            |reader, expression, width| reader.numbers(expression, width).map(Value::Constant),
            |reader, expression, _| reader.parameter(expression),
            Self::random,
            if is_color { Self::gradient } else { Self::curve },
        ];
        readers.into_iter().find_map(|read| {
            self.literals.clear();
            read(self, &expression, width)
        })
    }

    fn parameter(&self, expression: &Range<usize>) -> Option<Value> {
        match self.words(expression)[..] {
            ["vfx_parameters", "(", ")", ".", name] => {
                Some(Value::Parameter { name: name.into(), is_from_table: true })
            }
            ["forgeax_vfx_parameters", ".", name] => Some(Value::Parameter { name: name.into(), is_from_table: false }),
            _ => None,
        }
    }

    fn key(&self, expression: &Range<usize>) -> Option<u32> {
        self.source(expression).trim_end_matches('u').parse().ok()
    }

    /// Returns the key of a call that draws one random, or three if `is_vector`.
    fn drawn_key(&self, expression: &Range<usize>, is_vector: bool) -> Option<u32> {
        let names =
            if is_vector { ["random_vec3", "particle_random_vec3"] } else { ["vfx_random_spawn", "particle_random"] };
        self.key(self.call(expression).filter(|call| names.contains(&call.name))?.arguments.get(1)?)
    }

    fn random(&mut self, expression: &Range<usize>, width: usize) -> Option<Value> {
        let call = self.call(expression)?;
        let (key, low, high) = match (call.name, &call.arguments[..]) {
            ("random_range" | "particle_range", [_, key, low, high]) => (self.key(key)?, low, high),
            ("mix", [low, high, share]) => (self.drawn_key(share, false).or(self.drawn_key(share, true))?, low, high),
            _ => return None,
        };
        Some(Value::Random { key: Some(key), low: self.numbers(low, width)?, high: self.numbers(high, width)? })
    }

    fn driver(&mut self, expression: &Range<usize>) -> Driver {
        let read_so_far = self.literals.len();
        self.known_driver(expression).unwrap_or_else(|| {
            self.literals.truncate(read_so_far);
            Driver::Code(self.source(expression).to_owned())
        })
    }

    fn known_driver(&mut self, expression: &Range<usize>) -> Option<Driver> {
        let call = self.call(expression)?;
        Some(match (call.name, &call.arguments[..]) {
            ("life_fraction", [_]) => Driver::Life,
            ("speed_fraction", [_, slow, fast]) => Driver::Speed { slow: self.number(slow)?, fast: self.number(fast)? },
            ("fract", [time]) if matches!(self.words(time)[..], [_, ".", "time", "/", _]) => {
                Driver::Time { seconds: self.number(&(time.end - 1..time.end))? }
            }
            _ => Driver::Random { key: Some(self.drawn_key(expression, false)?) },
        })
    }

    /// Reads a call of `curveN` or `gradientN`, as `family` says. Gives its driver and the calls that make its keys.
    fn keyed(&mut self, expression: &Range<usize>, family: &str) -> Option<(Driver, Vec<CallExpression<'a>>)> {
        let call = self.call(expression)?;
        let (time, arguments) = call.arguments.split_first()?;
        if call.name != format!("{family}{}", arguments.len()) || arguments.len() < 2 {
            return None;
        }
        let before_driver = self.literals.len();
        let driver = self.driver(time);
        let mut keys = Vec::new();
        for argument in arguments {
            let key = self.call(argument)?;
            if key.name != format!("{family}_keys") {
                keys.push(key);
                continue;
            }
            let (group_time, members) = key.arguments.split_first().filter(|(_, members)| members.len() == 8)?;
            if self.words(group_time) != self.words(time) {
                return None;
            }
            // Each group repeats the driver, so a drag of one copy of its numbers would not be enough.
            self.literals.truncate(before_driver);
            keys.extend(members.iter().map(|member| self.call(member)).collect::<Option<Vec<_>>>()?);
        }
        Some((driver, keys))
    }

    fn curve(&mut self, expression: &Range<usize>, width: usize) -> Option<Value> {
        let (vector, curve) = if width == 1 {
            (Vec::new(), expression.clone())
        } else {
            let times = expression.clone().find(|&index| self.tokens.text(index) == "*")?;
            (self.numbers(&(expression.start..times), width)?, times + 1..expression.end)
        };
        let (driver, calls) = self.keyed(&curve, "curve")?;
        let keys = calls.iter().map(|call| {
            let numbers: Vec<_> = call.arguments.iter().map(|part| self.number(part)).collect::<Option<_>>()?;
            let tangent = match (call.name, numbers.get(2..)?) {
                ("key", []) => Tangent::Linear,
                ("smooth_key", &[slope]) => Tangent::Smooth { slope },
                ("broken_key", &[slope_in, slope_out]) => Tangent::Broken { slope_in, slope_out },
                _ => return None,
            };
            Some(CurveKey { time: numbers[0], value: numbers[1], tangent })
        });
        Some(Value::Curve { vector, driver, keys: keys.collect::<Option<_>>()? })
    }

    fn gradient(&mut self, expression: &Range<usize>, width: usize) -> Option<Value> {
        let has_swizzle = self.words(expression).ends_with(&[".", "rgb"]);
        let end = Some(expression.end - if has_swizzle { 2 } else { 0 }).filter(|_| has_swizzle == (width == 3))?;
        let (driver, calls) = self.keyed(&(expression.start..end), "gradient")?;
        let keys = calls.iter().map(|call| match (call.name, &call.arguments[..]) {
            ("color_key", [time, color]) => {
                Some(ColorKey { time: self.number(time)?, color: self.numbers(color, 4)?.try_into().ok()? })
            }
            _ => None,
        });
        Some(Value::Gradient { driver, keys: keys.collect::<Option<_>>()? })
    }
}
