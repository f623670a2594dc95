//! Finds what an artist can tweak in a module without reading it: constants, colours, ranges and ramps.

use std::{collections::HashMap, ops::Range};

use super::drag::LiteralEdit;
use crate::effect::cook::{Literal, NumberKind, Tokens};

#[derive(Clone, Debug, PartialEq)]
pub struct Knob {
    pub label: String,
    /// The comment beside the value. `range` is taken from a `LOW..HIGH` in that comment.
    pub help: String,
    pub range: Option<[f64; 2]>,
    /// The byte offset of the knob's name in the text.
    pub offset: usize,
    pub control: Control,
}

impl Knob {
    /// Whether the numbers are an angle in radians, as the field's name or the comment says.
    pub fn is_angle(&self) -> bool {
        let is_one_value = matches!(&self.control, Control::Numbers(numbers) if numbers.len() == 1);
        let is_named =
            self.help.to_lowercase().contains("radian") || ["Rotation", "Random rotation"].contains(&&*self.label);
        is_named && (is_one_value || matches!(self.control, Control::Between(_)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Control {
    /// A number or a vector.
    Numbers(Vec<Literal>),
    /// A colour with three or four channels.
    Color(Vec<Literal>),
    /// The ends of a random range.
    Between(Vec<Literal>),
    /// A curve or a colour gradient over a time from 0 to 1.
    Ramp(Vec<Key>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub time: RampNumber,
    pub value: Vec<RampNumber>,
}

/// One number of a ramp's key, which is either implied by the function or written in the code.
#[derive(Clone, Debug, PartialEq)]
pub enum RampNumber {
    Fixed(f64),
    Written(Literal),
    /// The number is one minus the literal.
    Remainder(Literal),
}

impl RampNumber {
    pub fn get(&self) -> f64 {
        match self {
            Self::Fixed(value) => *value,
            Self::Written(literal) => literal.value,
            Self::Remainder(literal) => 1.0 - literal.value,
        }
    }

    /// Returns the edit that would give this number `value`, or `None` if it is not written in the code.
    pub fn edit_to(&self, value: f64) -> Option<LiteralEdit> {
        match self {
            Self::Fixed(_) => None,
            Self::Written(literal) => Some(LiteralEdit { literal: literal.clone(), value }),
            Self::Remainder(literal) => Some(LiteralEdit { literal: literal.clone(), value: 1.0 - value }),
        }
    }
}

/// Returns the prose of the comment directly above the line that contains `byte`, joined into one line.
pub(super) fn comment_above(text: &str, byte: usize) -> String {
    comment_paragraphs(text, byte).swap_remove(0)
}

/// Splits the comment directly above the line that contains `byte` into its prose and its `@` lines, each joined with
/// the lines that follow it.
pub(super) fn comment_paragraphs(text: &str, byte: usize) -> Vec<String> {
    let above = text[..byte].rsplit('\n').skip(1).map_while(|line| line.trim().strip_prefix("//"));
    let lines: Vec<_> = above.map(|line| line.trim_start_matches('/').trim()).collect();
    let mut paragraphs = vec![String::new()];
    for line in lines.into_iter().rev() {
        match paragraphs.last_mut() {
            Some(last) if !line.starts_with('@') => *last = format!("{last} {line}").trim().to_owned(),
            _ => paragraphs.push(line.to_owned()),
        }
    }
    paragraphs
}

/// Parses a word of the form `LOW..HIGH`.
pub(super) fn parse_range(word: &str) -> Option<[f64; 2]> {
    let (low, high) = word.trim_end_matches([':', ',', ';']).split_once("..")?;
    Some([low.parse().ok()?, high.parse().ok()?])
        .filter(|[low, high]: &[f64; 2]| low < high && (high - low).is_finite())
}

/// Turns a name such as `MAX_SPEED` into a label such as "Max speed".
pub(super) fn sentence_case(name: &str) -> String {
    let words = name.replace('_', " ").to_lowercase();
    let mut letters = words.trim().chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn names_a_color(words: &str) -> bool {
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

struct KnobParser<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    /// The literals of each constant whose value is a plain number or vector, by the constant's name.
    constants: HashMap<&'a str, Vec<Literal>>,
}

impl<'a> KnobParser<'a> {
    fn new(text: &'a str) -> Self {
        let mut parser = Self { text, tokens: Tokens::of(text), constants: HashMap::new() };
        for constant in parser.tokens.constants() {
            let is_float = constant
                .ty
                .clone()
                .any(|index| parser.tokens.text(index).ends_with(['f']) || parser.tokens.text(index) == "f32");
            let numbers =
                parser.literals(constant.value).map(|numbers| if is_float { as_floats(numbers) } else { numbers });
            parser.constants.extend(numbers.map(|numbers| (parser.tokens.text(constant.name), numbers)));
        }
        parser
    }

    fn number(&self, tokens: Range<usize>) -> Option<Literal> {
        self.tokens
            .literal(tokens.end - 1)
            .filter(|literal| literal.range.start == self.tokens.code[tokens.start].offset)
    }

    /// Parses the vector constructor that starts at token `at`, if there is one.
    fn vector(&self, index: usize) -> Option<VectorCall> {
        let suffix = ["vec2", "vec3", "vec4"].iter().find_map(|name| self.tokens.text(index).strip_prefix(name))?;
        let is_generic = self.tokens.text(index + 1) == "<";
        let (arguments, close) = self.tokens.arguments(index + if is_generic { 4 } else { 1 })?;
        Some(VectorCall {
            is_float: suffix == "f" || is_generic && self.tokens.text(index + 2) == "f32",
            arguments,
            close,
        })
    }

    /// Returns the literals of a range of tokens, if it is a single number or a vector of numbers.
    fn literals(&self, tokens: Range<usize>) -> Option<Vec<Literal>> {
        let Some(VectorCall { is_float, arguments, .. }) =
            self.vector(tokens.start).filter(|call| call.close + 1 == tokens.end)
        else {
            return Some(vec![self.number(Some(tokens).filter(|tokens| !tokens.is_empty())?)?]);
        };
        let numbers: Vec<_> = arguments.into_iter().map(|argument| self.number(argument)).collect::<Option<_>>()?;
        let is_float = is_float || numbers.iter().any(|number| number.kind == NumberKind::Float);
        Some(if is_float { as_floats(numbers) } else { numbers }).filter(|numbers| (1..=4).contains(&numbers.len()))
    }

    /// Like [`Self::literals`], but also accepts the name of a constant, and treats the numbers as floats.
    fn floats(&self, tokens: &Range<usize>) -> Option<Vec<Literal>> {
        let named = self.constants.get(self.tokens.text(tokens.start)).filter(|_| tokens.len() == 1);
        named.cloned().or_else(|| self.literals(tokens.clone())).map(as_floats)
    }

    /// Parses a vector at token `at` whose first three arguments are numbers. Returns its channels and its last token.
    fn color(&self, index: usize) -> Option<(Vec<Literal>, usize)> {
        let VectorCall { arguments, close, .. } = self.vector(index)?;
        let channels: Vec<_> = arguments.into_iter().map_while(|argument| self.number(argument)).collect();
        ((3..=4).contains(&channels.len()) && channels.iter().all(|channel| channel.value >= 0.0))
            .then(|| (as_floats(channels), close))
    }

    /// Parses a call of a range or ramp function at token `at`. Returns its control and its last token.
    fn call(&self, index: usize, is_color: bool) -> Option<(Control, usize)> {
        const RAMPS: [&str; 6] =
            ["random_range", "mix", "fade_in_out", "curve_through", "gradient_three", "gradient_four"];
        let name = self.tokens.text(index).rsplit("::").next().filter(|name| RAMPS.contains(name))?;
        let (arguments, close) = self.tokens.arguments(index + 1)?;
        let floats = |number: usize| self.floats(arguments.get(number)?);
        let slots = |number: usize| Some(floats(number)?.into_iter().map(RampNumber::Written).collect::<Vec<_>>());
        let one = |number: usize| floats(number)?.pop();
        let key = |time: RampNumber, number: usize| Some(Key { time, value: slots(number)? });
        let fixed = |time: RampNumber, value: f64| Key { time, value: vec![RampNumber::Fixed(value)] };
        let (start, end) = (RampNumber::Fixed(0.0), RampNumber::Fixed(1.0));
        let keys = match name {
            "random_range" => return Some((Control::Between(vec![one(2)?, one(3)?]), close)),
            "mix" if arguments.get(2)?.clone().any(|index| self.tokens.text(index).contains("random")) && !is_color => {
                return Some((Control::Between([floats(0)?, floats(1)?].concat()), close))
                    .filter(|_| floats(0).is_some_and(|numbers| numbers.len() == 1));
            }
            "mix" => vec![key(start, 0)?, key(end, 1)?],
            "fade_in_out" => {
                vec![
                    fixed(start, 0.0),
                    fixed(RampNumber::Written(one(1)?), 1.0),
                    fixed(RampNumber::Remainder(one(2)?), 1.0),
                    fixed(end, 0.0),
                ]
            }
            "gradient_four" => {
                let [early, late] = slots(5)?.try_into().ok()?;
                vec![key(start, 1)?, key(early, 2)?, key(late, 3)?, key(end, 4)?]
            }
            _ => vec![key(start, 1)?, key(RampNumber::Written(one(4)?), 2)?, key(end, 3)?],
        };
        let width = keys[0].value.len();
        let is_gradient = width >= 3 && (is_color || name != "mix");
        (keys.iter().all(|key| key.value.len() == width) && (width == 1 || is_gradient))
            .then_some((Control::Ramp(keys), close))
    }

    /// Builds a knob whose label and help come from the token `name` and its comment.
    fn knob(&self, name: usize, control: Control) -> Knob {
        let token = self.tokens.code[name];
        let after = self.text[token.offset..].lines().next().and_then(|line| Some(line.split_once("//")?.1.to_owned()));
        let comment = after.unwrap_or_else(|| comment_above(self.text, token.offset));
        let part = if self.tokens.text(name + 1) == "." { self.tokens.text(name + 2) } else { "" };
        let words = format!("{} {part}", token.text.trim_start_matches("sprite_").trim_start_matches("apply_"));
        Knob {
            label: sentence_case(&words),
            help: comment.split_whitespace().filter(|word| parse_range(word).is_none()).collect::<Vec<_>>().join(" "),
            range: comment.split_whitespace().find_map(parse_range),
            offset: token.offset,
            control,
        }
    }

    /// Adds the knobs of one statement in a function body to `knobs`.
    fn statement(&self, tokens: Range<usize>, knobs: &mut Vec<Knob>) {
        let text = |index: usize| self.tokens.text(index);
        let equals = tokens.clone().find(|index| text(*index) == "=");
        let target = tokens.start..equals.unwrap_or(tokens.start + 1);
        let field = target.clone().find(|index| text(index - 1) == ".");
        let is_name =
            |index: &usize| self.tokens.code[*index].is_word() && !super::syntax::KEYWORDS.contains(&text(*index));
        let Some(name) = field.or_else(|| tokens.clone().find(is_name)) else { return };
        let is_color =
            names_a_color(text(name)) || text(tokens.start) == "return" && self.text.contains("vfx_fragment");
        let mut index = equals.map_or(tokens.start, |index| index + 1);
        if let Some(numbers) =
            self.literals(index..tokens.end).filter(|numbers| field.is_some() && (!is_color || numbers.len() < 3))
        {
            // Integer fields are ids and switches, which should not get sliders.
            if numbers[0].kind == NumberKind::Float {
                knobs.push(self.knob(name, Control::Numbers(numbers)));
            }
            return;
        }
        while index < tokens.end {
            let color =
                || self.color(index).filter(|_| is_color).map(|(channels, _)| (Control::Color(channels), index));
            if let Some((control, last)) = self.call(index, is_color).or_else(color) {
                let mut knob = self.knob(name, control);
                knob.label = match &knob.control {
                    _ if text(index) == "fade_in_out" => "Fade".to_owned(),
                    Control::Between(_) => format!("Random {}", knob.label.to_lowercase()),
                    Control::Ramp(_) => format!("{} ramp", knob.label),
                    _ => knob.label,
                };
                knobs.push(knob);
                index = last;
            }
            index += 1;
        }
    }
}

/// Returns a module's knobs: its constants first, and then the values in its functions, in source order.
pub fn knobs(text: &str) -> Vec<Knob> {
    let (parser, mut knobs) = (KnobParser::new(text), Vec::new());
    for constant in parser.tokens.constants() {
        let Some(numbers) = parser.constants.get(parser.tokens.text(constant.name)).cloned() else { continue };
        let knob = parser.knob(constant.name, Control::Numbers(numbers.clone()));
        let is_color = numbers.len() >= 3 && names_a_color(&format!("{} {}", knob.label, knob.help));
        knobs.push(if is_color { Knob { control: Control::Color(as_floats(numbers)), ..knob } } else { knob });
    }
    for function in parser.tokens.declared("fn") {
        let body = parser.tokens.body(function);
        let mut start = body.start;
        for end in body.filter(|index| matches!(parser.tokens.text(*index), ";" | "{" | "}")) {
            if parser.tokens.text(end) == ";" && start < end {
                parser.statement(start..end, &mut knobs);
            }
            start = end + 1;
        }
    }
    knobs
}

/// Returns the channels of every colour in `knobs`, sorted by their position in the text.
pub fn colors(knobs: &[Knob]) -> Vec<Vec<Literal>> {
    let literals = |key: &Key| key.value.iter().filter_map(|slot| Some(slot.edit_to(0.0)?.literal)).collect::<Vec<_>>();
    let each = knobs.iter().flat_map(|knob| match &knob.control {
        Control::Color(channels) => vec![channels.clone()],
        Control::Ramp(keys) => keys.iter().map(literals).filter(|channels| channels.len() >= 3).collect(),
        _ => Vec::new(),
    });
    let mut all: Vec<_> = each.collect();
    all.sort_by_key(|channels| channels[0].range.start);
    all.dedup();
    all
}
