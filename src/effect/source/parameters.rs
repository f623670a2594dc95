//! Parses an effect's `parameters` table, and the values that a player gives its parameters.

use serde_json::{Value, json};

use super::{
    Bits, ValueType,
    format::{Format, Key, key},
    json::Node,
    limits,
};
use crate::effect::diagnostic::{Result, Span};

pub(super) const PARAMETER_KEYS: &[&str] = &["type", "default"];

/// Each spelling of a type that the table accepts.
const TYPE_NAMES: [(&str, ValueType); 9] = [
    ("f32", ValueType::F32),
    ("i32", ValueType::I32),
    ("u32", ValueType::U32),
    ("vec2<f32>", ValueType::Vec2),
    ("vec3<f32>", ValueType::Vec3),
    ("vec4<f32>", ValueType::Vec4),
    ("vec2", ValueType::Vec2),
    ("vec3", ValueType::Vec3),
    ("vec4", ValueType::Vec4),
];

impl ValueType {
    /// Returns the type that has this name in a table.
    pub fn from_spelling(name: &str) -> Option<Self> {
        TYPE_NAMES.into_iter().find(|(spelling, _)| *spelling == name).map(|(_, ty)| ty)
    }
}

/// One entry of an effect's `parameters` table. It becomes a member of every emitter's `VfxParameters`.
#[derive(Clone, Debug)]
pub struct TableParameter {
    pub name: String,
    pub ty: ValueType,
    pub default: Option<Bits>,
    pub span: Span,
}

/// Whether WGSL accepts `name` as the name of a struct's member.
fn is_identifier(name: &str) -> bool {
    name.chars().all(|letter| letter == '_' || letter.is_ascii_alphanumeric())
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && name != "_"
        && !name.starts_with("__")
        && !naga::keywords::wgsl::RESERVED.contains(&name)
}

impl TableParameter {
    /// Reads the whole table. An effect without the key has an empty one.
    pub(super) fn read_table(table: &Node<'_>) -> Option<Vec<Self>> {
        if !table.exists() {
            return Some(Vec::new());
        }
        let count = table.open_object()?.entries().count();
        table.report(limits::PARAMETERS.check(count, &table.span).map_err(|error| table.locate(error)))?;
        table.read_each(table.entries(), |(name, entry)| Self::read(name, &entry))
    }

    fn read(name: &str, entry: &Node<'_>) -> Option<Self> {
        if !is_identifier(name) {
            let message = format!("`{name}` cannot be the name of a parameter");
            let hint = "use letters, digits and `_`, start with a letter, and avoid the words that WGSL reserves";
            return entry.report(Err(entry.error(message, "a WGSL identifier", hint)));
        }
        let spellings = TYPE_NAMES.map(|(spelling, _)| spelling);
        let (_, ty) = TYPE_NAMES[entry.closed_object(PARAMETER_KEYS)?.get("type").read(|ty| ty.one_of(&spellings))?];
        let default = entry.get("default").read_optional(|default| read_value(default, ty));
        Some(Self { name: name.to_owned(), ty, default, span: entry.span.clone() })
    }

    /// Returns the entry as the table holds it.
    pub fn to_json(&self) -> Value {
        let mut entry = json!({ "type": self.ty.to_string() });
        if let Some(default) = self.default {
            entry["default"] = self.ty.json(default);
        }
        entry
    }
}

/// Reads a number, or an array of numbers, that fits the type `ty`.
pub fn read_value(node: &Node<'_>, ty: ValueType) -> Result<Bits> {
    let items = node.items(1..=4).unwrap_or_else(|_| vec![node.clone()]);
    let numbers: Option<Vec<_>> = items.iter().map(|item| item.number_where("", |_| true).ok()).collect();
    numbers.and_then(|numbers| ty.encode(&numbers)).ok_or_else(|| {
        node.unexpected(&match ty {
            ValueType::F32 => "a finite number".to_owned(),
            ValueType::I32 | ValueType::U32 => format!("a whole number that fits in {ty}"),
            _ => format!("an array of {} finite numbers", ty.width()),
        })
    })
}

/// The values that a player gives its effect's parameters. Only the effect can tell whether they are valid.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParameterValues {
    /// The JSON text of an object from names to values, which is how ForgeaX holds them. It is empty for none.
    pub text: String,
    /// Where a file has the values, if they came from one.
    pub span: Option<Span>,
}

impl ParameterValues {
    /// Reads an object, or a string that holds the JSON text of one.
    pub(super) fn read(node: &Node<'_>) -> Result<Self> {
        let text = node.string().or_else(|_| node.object().map(|object| object.span.text()));
        let text = text.map_err(|_| node.unexpected("an object from names to values, or the JSON text of one"))?;
        Ok(Self { text: text.to_owned(), span: Some(node.span.clone()) })
    }

    /// Returns the values as an object, or as a string if the text is not that of an object.
    fn to_json(&self) -> Value {
        serde_json::from_str(&self.text).ok().filter(Value::is_object).unwrap_or_else(|| self.text.clone().into())
    }

    pub(super) fn format() -> Format<Self> {
        Format::simple(json!({ "type": ["object", "string"] }), Self::read, Self::to_json).example(json!({}))
    }

    /// The key of a player, and of an input that changes it.
    pub(super) fn key() -> Key<Self> {
        key("parameters", Self::format())
            .help("Values for the effect's parameters, by name. Those that are left out have their defaults.")
    }
}
