//! Reads the definitions of blocks from the comments of WGSL functions. `docs/blocks.md` describes their form.

use std::ops::Range;

use super::{read_value::ValueReader, value::Value};
use crate::{
    edit::knobs::{comment_paragraphs, names_a_color, parse_range, sentence_case},
    effect::cook::{Tokens, ValueType},
};

/// The groups of the library, in the order in which their blocks belong in a hook. The empty name stands for any other.
const GROUPS: [&str; 16] = [
    "Shape",
    "Velocity",
    "Forces",
    "",
    "Motion",
    "Collisions",
    "Kill",
    "Life",
    "Size",
    "Rotation",
    "Color",
    "Flipbook",
    "Placement",
    "Inherit",
    "World",
    "Events",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::VariantArray)]
pub enum HookKind {
    Spawn,
    Update,
}

impl HookKind {
    pub fn function(self) -> &'static str {
        match self {
            Self::Spawn => "vfx_spawn",
            Self::Update => "vfx_update",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputType {
    /// An `f32`, or a vector of them.
    Float {
        width: usize,
    },
    Signed,
    Unsigned,
    Switch,
}

impl InputType {
    fn from_spelling(spelling: &str) -> Option<Self> {
        Some(match spelling {
            "f32" => Self::Float { width: 1 },
            "vec2<f32>" | "vec2f" => Self::Float { width: 2 },
            "vec3<f32>" | "vec3f" => Self::Float { width: 3 },
            "vec4<f32>" | "vec4f" => Self::Float { width: 4 },
            "i32" => Self::Signed,
            "u32" => Self::Unsigned,
            "bool" => Self::Switch,
            _ => return None,
        })
    }

    pub fn width(self) -> usize {
        if let Self::Float { width } = self { width } else { 1 }
    }

    /// The type of a parameter that can feed such an input. No parameter is a `bool`.
    pub fn parameter_type(self) -> Option<ValueType> {
        match self {
            Self::Float { width } => {
                Some([ValueType::F32, ValueType::Vec2, ValueType::Vec3, ValueType::Vec4][width - 1])
            }
            Self::Signed => Some(ValueType::I32),
            Self::Unsigned => Some(ValueType::U32),
            Self::Switch => None,
        }
    }
}

/// A parameter of a block that the artist sets.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub name: String,
    pub label: String,
    pub help: String,
    pub unit: String,
    /// The ends of the input's slider. A value beyond them can be typed.
    pub range: Option<[f64; 2]>,
    pub ty: InputType,
    pub is_color: bool,
    /// What a new block gets. It is never a parameter or code.
    pub default: Value,
}

/// One parameter of a block's function, by what the editor passes for it.
#[derive(Clone, Debug, PartialEq)]
pub enum Parameter {
    Context,
    Particle,
    Custom,
    /// A `u32` named `key`, which gets the first of ten random keys that nothing else in the module uses.
    Key,
    /// A `u32` named `channel`, which indexes the emitter's channels.
    Channel,
    Input(Box<Input>),
}

/// A function that can stand in the behaviour stack.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub function: String,
    /// The import path of its module, or `None` if the emitter's own module declares it.
    pub module: Option<String>,
    pub label: String,
    pub group: String,
    pub help: String,
    /// The only hook that it can stand in, if it cannot stand in both.
    pub hook: Option<HookKind>,
    /// The properties of a particle that it overwrites.
    pub sets: Vec<String>,
    /// A group of which some block must stand above it.
    pub needs: Option<String>,
    pub parameters: Vec<Parameter>,
}

impl Block {
    /// Orders blocks as they belong in a hook.
    pub fn rank(&self) -> usize {
        let position = |name: &str| GROUPS.iter().position(|group| *group == name);
        position(&self.group).or(position("")).unwrap_or_default()
    }

    pub fn takes(&self, parameter: &Parameter) -> bool {
        self.parameters.contains(parameter)
    }

    /// The position among the function's parameters of the first input that `is_wanted`.
    pub fn input_position(&self, is_wanted: impl Fn(&Input) -> bool) -> Option<usize> {
        (0..self.parameters.len()).find(|&position| self.input(position).is_some_and(&is_wanted))
    }

    /// The input at this position among the function's parameters.
    pub fn input(&self, position: usize) -> Option<&Input> {
        match self.parameters.get(position)? {
            Parameter::Input(input) => Some(input),
            _ => None,
        }
    }
}

/// Reads the blocks that a module declares. A faulty definition gives a message with the line and the repair.
pub fn blocks_in(text: &str, module: Option<&str>) -> Vec<Result<Block, String>> {
    if !text.contains("@block") {
        return Vec::new();
    }
    let tokens = Tokens::of(text);
    let functions = tokens.items().into_iter().filter(|item| tokens.text(item.keyword) == "fn");
    let each = functions.filter_map(|item| {
        let offset = tokens.code[item.keyword].offset;
        let paragraphs = comment_paragraphs(text, offset);
        paragraphs.iter().any(|paragraph| paragraph.starts_with("@block")).then(|| {
            let block = read_block(&tokens, item.name, &paragraphs).map_err(|fault| {
                let line = text[..offset].matches('\n').count() + 1;
                format!("line {line}: `{}` is no block, because {fault}", tokens.text(item.name))
            });
            block.map(|block| Block { module: module.map(str::to_owned), ..block })
        })
    });
    each.collect()
}

/// Splits off a leading `"label"`, if there is one.
fn quoted_label(text: &str) -> (Option<&str>, &str) {
    let split = text.trim_start().strip_prefix('"').and_then(|rest| rest.split_once('"'));
    split.map_or((None, text.trim()), |(label, rest)| (Some(label), rest.trim()))
}

fn read_block(tokens: &Tokens<'_>, name: usize, paragraphs: &[String]) -> Result<Block, String> {
    let mut block = Block { function: tokens.text(name).to_owned(), help: paragraphs[0].clone(), ..Block::default() };
    let (parameters, _) = tokens.arguments(name + 1).ok_or("its parameters cannot be read")?;
    for declaration in parameter_declarations(tokens, parameters) {
        let ty: String = declaration.clone().skip(2).map(|index| tokens.text(index)).collect();
        let parameter = read_parameter(tokens.text(declaration.start), &ty)?;
        if parameter == Parameter::Context {
            block.hook = Some(if ty.ends_with("VfxSpawnContext") { HookKind::Spawn } else { HookKind::Update });
        }
        block.parameters.push(parameter);
    }
    for paragraph in &paragraphs[1..] {
        match paragraph.split_once(' ').unwrap_or((paragraph, "")) {
            ("@block", rest) => {
                let (label, rest) = quoted_label(rest);
                block.label = label.map_or_else(|| sentence_case(&block.function), str::to_owned);
                block.group = match rest.strip_prefix("in ") {
                    None if !rest.is_empty() => return Err("its line is not like `@block \"Label\" in Group`".into()),
                    group => group.unwrap_or("Project").trim().to_owned(),
                };
            }
            ("@input", rest) => {
                let (name, rest) = rest.split_at(rest.find([' ', ';', '=']).unwrap_or(rest.len()));
                let input = block.parameters.iter_mut().find_map(|parameter| match parameter {
                    Parameter::Input(input) if input.name == name => Some(input),
                    _ => None,
                });
                describe_input(input.ok_or(format!("it has no input `{name}`; correct that `@input` line"))?, rest)?;
            }
            ("@sets", rest) => block.sets = rest.split_whitespace().map(str::to_owned).collect(),
            ("@needs", group) => block.needs = Some(group.trim().to_owned()),
            ("@only", "spawn") => block.hook = block.hook.or(Some(HookKind::Spawn)),
            ("@only", "update") => block.hook = block.hook.or(Some(HookKind::Update)),
            _ => return Err(format!("`{paragraph}` is not a `@block`, `@input`, `@sets`, `@needs` or `@only` line")),
        }
    }
    Ok(block)
}

/// Joins the pieces into which a comma within a type, as in `ptr<function, VfxParticle>`, has split a parameter.
pub fn parameter_declarations(tokens: &Tokens<'_>, pieces: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut declarations: Vec<Range<usize>> = Vec::new();
    for piece in pieces {
        match declarations.last_mut() {
            Some(last) if tokens.text(piece.start + 1) != ":" => last.end = piece.end,
            _ => declarations.push(piece),
        }
    }
    declarations
}

fn read_parameter(name: &str, ty: &str) -> Result<Parameter, String> {
    Ok(match (name, ty) {
        _ if ty.ends_with("VfxSpawnContext") || ty.ends_with("VfxUpdateContext") => Parameter::Context,
        _ if ty.ends_with("VfxParticle>") => Parameter::Particle,
        _ if ty.ends_with("VfxCustom>") => Parameter::Custom,
        ("key", "u32") => Parameter::Key,
        ("channel", "u32") => Parameter::Channel,
        _ => {
            let fault = || format!("`{name}` is a `{ty}`; use `f32`, a vector of them, `i32`, `u32` or `bool`");
            let ty = InputType::from_spelling(ty).ok_or_else(fault)?;
            let is_color = ty.width() >= 3 && names_a_color(name);
            Parameter::Input(Box::new(Input {
                name: name.to_owned(),
                label: sentence_case(name),
                help: String::new(),
                unit: String::new(),
                range: None,
                ty,
                is_color,
                default: match ty {
                    InputType::Switch => Value::Switch(false),
                    _ => Value::Constant(vec![f64::from(is_color); ty.width()]),
                },
            }))
        }
    })
}

/// Applies what follows the name in an `@input` line: `"Label" LOW..HIGH UNIT = DEFAULT; Help`, each part optional.
fn describe_input(input: &mut Input, line: &str) -> Result<(), String> {
    let (label, rest) = quoted_label(line);
    let (declaration, help) = rest.split_once(';').unwrap_or((rest, ""));
    let (words, default) = declaration.split_once('=').unwrap_or((declaration, ""));
    input.label = label.unwrap_or(&input.label).to_owned();
    input.help = help.trim().to_owned();
    for word in words.split_whitespace() {
        match word {
            _ if word.contains("..") => {
                input.range = Some(parse_range(word).ok_or(format!("`{word}` is no range; write one like `0..5`"))?);
            }
            "color" | "colour" => input.is_color = input.ty.width() >= 3,
            _ => input.unit = format!("{} {word}", input.unit).trim().to_owned(),
        }
    }
    let tokens = Tokens::of(default);
    if !tokens.code.is_empty() {
        let (value, _) = ValueReader::new(default, &tokens).read(0..tokens.code.len(), input.ty, input.is_color);
        if !value.is_self_contained() {
            return Err(format!(
                "the default of `{}` is not a number, a random range or a curve of its type",
                input.name
            ));
        }
        input.default = value.without_key();
    }
    Ok(())
}
