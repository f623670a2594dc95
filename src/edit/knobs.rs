//! Finds what an artist can tweak in a module without reading it: constants, colours, ranges and ramps.

use std::{collections::HashMap, ops::Range};

use super::drag::LiteralEdit;
use crate::cook::{Literal, NumberKind, Tokens};

#[derive(Clone, Debug, PartialEq)]
pub struct Knob {
    pub label: String,
    /// Its comment, and the range that this gives as `LOW..HIGH`.
    pub help: String,
    pub range: Option<[f64; 2]>,
    /// The byte at which it is written.
    pub at: usize,
    pub control: Control,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Control {
    /// A number or a vector.
    Numbers(Vec<Literal>),
    /// Three or four channels.
    Color(Vec<Literal>),
    /// The ends of a random range.
    Between(Vec<Literal>),
    /// Over time from 0 to 1, a number or a colour.
    Ramp(Vec<Key>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub time: Slot,
    pub value: Vec<Slot>,
}

/// One number of a ramp.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    Fixed(f64),
    Written(Literal),
    /// One minus what is written.
    Remainder(Literal),
}

impl Slot {
    pub fn get(&self) -> f64 {
        match self {
            Self::Fixed(value) => *value,
            Self::Written(literal) => literal.value,
            Self::Remainder(literal) => 1.0 - literal.value,
        }
    }

    /// The turn that would give it `value`.
    pub fn turned(&self, value: f64) -> Option<LiteralEdit> {
        match self {
            Self::Fixed(_) => None,
            Self::Written(literal) => Some(LiteralEdit { literal: literal.clone(), value }),
            Self::Remainder(literal) => Some(LiteralEdit { literal: literal.clone(), value: 1.0 - value }),
        }
    }
}

/// The comment lines just above the line of a byte.
pub(super) fn comment_above(text: &str, byte: usize) -> String {
    let above = text[..byte].rsplit('\n').skip(1).map_while(|line| line.trim().strip_prefix("//"));
    above.map(str::trim).collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join(" ")
}

fn names_a_color(words: &str) -> bool {
    ["color", "colour", "tint", "rgb", "emissive"].iter().any(|word| words.to_lowercase().contains(word))
}

fn as_floats(literals: Vec<Literal>) -> Vec<Literal> {
    literals.into_iter().map(|literal| Literal { kind: NumberKind::Float, ..literal }).collect()
}

/// A call of a vector constructor such as `vec3f`, as token indices.
struct VectorCall {
    is_float: bool,
    arguments: Vec<Range<usize>>,
    /// The closing parenthesis.
    close: usize,
}

struct Reader<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    /// The numbers of each constant that is nothing but numbers.
    constants: HashMap<&'a str, Vec<Literal>>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        let mut reader = Self { text, tokens: Tokens::of(text), constants: HashMap::new() };
        for constant in reader.tokens.constants() {
            let is_float = constant
                .ty
                .clone()
                .any(|at| reader.tokens.text(at).ends_with(['f']) || reader.tokens.text(at) == "f32");
            let numbers =
                reader.written(constant.value).map(|numbers| if is_float { as_floats(numbers) } else { numbers });
            reader.constants.extend(numbers.map(|numbers| (reader.tokens.text(constant.name), numbers)));
        }
        reader
    }

    fn number(&self, tokens: Range<usize>) -> Option<Literal> {
        self.tokens.literal(tokens.end - 1).filter(|literal| literal.range.start == self.tokens.code[tokens.start].at)
    }

    /// For a vector that is constructed from the token `at` on: whether it is of floats, its arguments, and its last token.
    fn vector(&self, at: usize) -> Option<VectorCall> {
        let suffix = ["vec2", "vec3", "vec4"].iter().find_map(|name| self.tokens.text(at).strip_prefix(name))?;
        let is_generic = self.tokens.text(at + 1) == "<";
        let (arguments, close) = self.tokens.arguments(at + if is_generic { 4 } else { 1 })?;
        Some(VectorCall {
            is_float: suffix == "f" || is_generic && self.tokens.text(at + 2) == "f32",
            arguments,
            close,
        })
    }

    /// The numbers of some tokens that are one number, or a vector of numbers.
    fn written(&self, tokens: Range<usize>) -> Option<Vec<Literal>> {
        let Some(VectorCall { is_float, arguments, .. }) =
            self.vector(tokens.start).filter(|call| call.close + 1 == tokens.end)
        else {
            return Some(vec![self.number(Some(tokens).filter(|tokens| !tokens.is_empty())?)?]);
        };
        let numbers: Vec<_> = arguments.into_iter().map(|argument| self.number(argument)).collect::<Option<_>>()?;
        let is_float = is_float || numbers.iter().any(|number| number.kind == NumberKind::Float);
        Some(if is_float { as_floats(numbers) } else { numbers }).filter(|numbers| (1..=4).contains(&numbers.len()))
    }

    /// The same, or the name of such a constant.
    fn floats(&self, tokens: &Range<usize>) -> Option<Vec<Literal>> {
        let named = self.constants.get(self.tokens.text(tokens.start)).filter(|_| tokens.len() == 1);
        named.cloned().or_else(|| self.written(tokens.clone())).map(as_floats)
    }

    /// A vector whose first three arguments are numbers, and its last token.
    fn color(&self, at: usize) -> Option<(Vec<Literal>, usize)> {
        let VectorCall { arguments, close, .. } = self.vector(at)?;
        let channels: Vec<_> = arguments.into_iter().map_while(|argument| self.number(argument)).collect();
        ((3..=4).contains(&channels.len()) && channels.iter().all(|own| own.value >= 0.0))
            .then(|| (as_floats(channels), close))
    }

    /// What a call from the token `at` on lets one tweak, and its last token.
    fn call(&self, at: usize, is_color: bool) -> Option<(Control, usize)> {
        const RAMPS: [&str; 6] =
            ["random_range", "mix", "fade_in_out", "curve_through", "gradient_three", "gradient_four"];
        let name = self.tokens.text(at).rsplit("::").next().filter(|name| RAMPS.contains(name))?;
        let (arguments, close) = self.tokens.arguments(at + 1)?;
        let floats = |number: usize| self.floats(arguments.get(number)?);
        let slots = |number: usize| Some(floats(number)?.into_iter().map(Slot::Written).collect::<Vec<_>>());
        let one = |number: usize| floats(number)?.pop();
        let key = |time: Slot, number: usize| Some(Key { time, value: slots(number)? });
        let fixed = |time: Slot, value: f64| Key { time, value: vec![Slot::Fixed(value)] };
        let (start, end) = (Slot::Fixed(0.0), Slot::Fixed(1.0));
        let keys = match name {
            "random_range" => return Some((Control::Between(vec![one(2)?, one(3)?]), close)),
            "mix" if arguments.get(2)?.clone().any(|at| self.tokens.text(at).contains("random")) && !is_color => {
                return Some((Control::Between([floats(0)?, floats(1)?].concat()), close))
                    .filter(|_| floats(0).is_some_and(|own| own.len() == 1));
            }
            "mix" => vec![key(start, 0)?, key(end, 1)?],
            "fade_in_out" => {
                vec![
                    fixed(start, 0.0),
                    fixed(Slot::Written(one(1)?), 1.0),
                    fixed(Slot::Remainder(one(2)?), 1.0),
                    fixed(end, 0.0),
                ]
            }
            "gradient_four" => {
                let [early, late] = slots(5)?.try_into().ok()?;
                vec![key(start, 1)?, key(early, 2)?, key(late, 3)?, key(end, 4)?]
            }
            _ => vec![key(start, 1)?, key(Slot::Written(one(4)?), 2)?, key(end, 3)?],
        };
        let width = keys[0].value.len();
        let is_gradient = width >= 3 && (is_color || name != "mix");
        (keys.iter().all(|key| key.value.len() == width) && (width == 1 || is_gradient))
            .then_some((Control::Ramp(keys), close))
    }

    /// `name` is the token from which its label comes.
    fn knob(&self, name: usize, control: Control) -> Knob {
        let token = self.tokens.code[name];
        let after = self.text[token.at..].lines().next().and_then(|line| Some(line.split_once("//")?.1.to_owned()));
        let comment = after.unwrap_or_else(|| comment_above(self.text, token.at));
        let bounds = |word: &str| {
            let (low, high) = word.trim_end_matches([':', ',', ';']).split_once("..")?;
            Some([low.parse().ok()?, high.parse().ok()?])
                .filter(|[low, high]: &[f64; 2]| low < high && (high - low).is_finite())
        };
        let part = if self.tokens.text(name + 1) == "." { self.tokens.text(name + 2) } else { "" };
        let words = format!("{} {part}", token.text.trim_start_matches("sprite_").trim_start_matches("apply_"));
        let words = words.replace('_', " ").to_lowercase();
        let mut letters = words.trim().chars();
        Knob {
            label: letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect(),
            help: comment.split_whitespace().filter(|word| bounds(word).is_none()).collect::<Vec<_>>().join(" "),
            range: comment.split_whitespace().find_map(bounds),
            at: token.at,
            control,
        }
    }

    /// The knobs of one statement inside a function.
    fn statement(&self, tokens: Range<usize>, knobs: &mut Vec<Knob>) {
        let text = |at: usize| self.tokens.text(at);
        let equals = tokens.clone().find(|at| text(*at) == "=");
        let target = tokens.start..equals.unwrap_or(tokens.start + 1);
        let field = target.clone().find(|at| text(at - 1) == ".");
        let is_name = |at: &usize| self.tokens.code[*at].is_word() && !super::syntax::KEYWORDS.contains(&text(*at));
        let Some(name) = field.or_else(|| tokens.clone().find(is_name)) else { return };
        let is_color =
            names_a_color(text(name)) || text(tokens.start) == "return" && self.text.contains("vfx_fragment");
        let mut at = equals.map_or(tokens.start, |at| at + 1);
        if let Some(numbers) =
            self.written(at..tokens.end).filter(|own| field.is_some() && (!is_color || own.len() < 3))
        {
            // The integers are ids and switches.
            if numbers[0].kind == NumberKind::Float {
                knobs.push(self.knob(name, Control::Numbers(numbers)));
            }
            return;
        }
        while at < tokens.end {
            let color = || self.color(at).filter(|_| is_color).map(|(channels, _)| (Control::Color(channels), at));
            if let Some((control, last)) = self.call(at, is_color).or_else(color) {
                let mut knob = self.knob(name, control);
                knob.label = match &knob.control {
                    _ if text(at) == "fade_in_out" => "Fade".to_owned(),
                    Control::Between(_) => format!("Random {}", knob.label.to_lowercase()),
                    Control::Ramp(_) => format!("{} ramp", knob.label),
                    _ => knob.label,
                };
                knobs.push(knob);
                at = last;
            }
            at += 1;
        }
    }
}

/// The constants first, and then what its functions hold, in the order written.
pub fn knobs(text: &str) -> Vec<Knob> {
    let (reader, mut knobs) = (Reader::new(text), Vec::new());
    for constant in reader.tokens.constants() {
        let Some(numbers) = reader.constants.get(reader.tokens.text(constant.name)).cloned() else { continue };
        let knob = reader.knob(constant.name, Control::Numbers(numbers.clone()));
        let is_color = numbers.len() >= 3 && names_a_color(&format!("{} {}", knob.label, knob.help));
        knobs.push(if is_color { Knob { control: Control::Color(as_floats(numbers)), ..knob } } else { knob });
    }
    for function in reader.tokens.declared("fn") {
        let body = reader.tokens.body(function);
        let mut start = body.start;
        for end in body.filter(|at| matches!(reader.tokens.text(*at), ";" | "{" | "}")) {
            if reader.tokens.text(end) == ";" && start < end {
                reader.statement(start..end, &mut knobs);
            }
            start = end + 1;
        }
    }
    knobs
}

/// The channels of every colour that `knobs` hold.
pub fn colors(knobs: &[Knob]) -> Vec<Vec<Literal>> {
    let written = |key: &Key| key.value.iter().filter_map(|slot| Some(slot.turned(0.0)?.literal)).collect::<Vec<_>>();
    let each = knobs.iter().flat_map(|knob| match &knob.control {
        Control::Color(channels) => vec![channels.clone()],
        Control::Ramp(keys) => keys.iter().map(written).filter(|channels| channels.len() >= 3).collect(),
        _ => Vec::new(),
    });
    let mut all: Vec<_> = each.collect();
    all.sort_by_key(|channels| channels[0].range.start);
    all.dedup();
    all
}
