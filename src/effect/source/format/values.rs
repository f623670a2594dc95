//! The formats of single values, and of lists and maps of them.

use std::{ops::RangeInclusive, sync::Arc};

use glam::{Vec3, Vec4};
use serde_json::{Value, json};
use strum::VariantArray;

use super::Format;
use crate::effect::source::{
    json::{ANY_LENGTH, Node, SpannedName},
    writer::{number, numbers},
};

/// Returns the schema of an array of numbers.
pub fn vector_schema(length: RangeInclusive<usize>) -> Value {
    json!({ "type": "array", "items": { "type": "number" }, "minItems": length.start(), "maxItems": length.end() })
}

pub fn boolean() -> Format<bool> {
    Format::simple(json!({ "type": "boolean" }), |node| node.boolean(), |value| json!(value))
}

/// The format of any finite number.
pub fn float() -> Format<f32> {
    Format::simple(json!({ "type": "number" }), |node| node.float(), |value| number(*value))
}

/// The format of a number from `min` to `max`. The writer clamps to that range, so that its output can be read back.
pub fn between(min: f32, max: f32) -> Format<f32> {
    let schema = json!({ "type": "number", "minimum": number(min), "maximum": number(max) });
    Format::simple(schema, move |node| node.between(min, max), move |value| number(value.clamp(min, max)))
}

/// The format of a double-precision number from `min` to `max`.
pub fn double_between(min: f64, max: f64) -> Format<f64> {
    let expected = format!("a number from {min} to {max}");
    Format::simple(
        json!({ "type": "number", "minimum": min, "maximum": max }),
        move |node| node.number_where(&expected, |number| (min..=max).contains(&number)),
        |value| json!(value),
    )
}

pub fn non_negative() -> Format<f32> {
    let schema = json!({ "type": "number", "minimum": 0 });
    Format::simple(schema, |node| Ok(node.non_negative()? as f32), |value| number(*value))
}

pub fn integer(range: RangeInclusive<u32>) -> Format<u32> {
    let schema = json!({ "type": "integer", "minimum": range.start(), "maximum": range.end() });
    Format::simple(schema, move |node| node.integer(range.clone()), |value| json!(value))
}

pub fn vec3() -> Format<Vec3> {
    Format::simple(vector_schema(3..=3), |node| node.vec3(), |value| numbers(*value))
}

/// The format of a colour without alpha, for which the inspector shows a colour picker.
pub fn rgb() -> Format<Vec3> {
    vec3().annotated("x-color", true)
}

/// The format of a colour with three or four components. Alpha is 1 if it is omitted.
pub fn rgba() -> Format<Vec4> {
    let read = |node: &Node<'_>| match node.items(3..=4)?.len() {
        3 => Ok(node.vec3()?.extend(1.0)),
        _ => node.vec4(),
    };
    Format::simple(vector_schema(3..=4), read, |value| numbers(*value)).annotated("x-color", true)
}

/// The format of any string, including the empty one.
pub fn string() -> Format<String> {
    Format::simple(json!({ "type": "string" }), |node| Ok(node.string()?.to_owned()), |value| json!(value))
}

fn name_schema() -> Value {
    json!({ "type": "string", "minLength": 1 })
}

/// The format of a string that is not empty.
pub fn name() -> Format<String> {
    Format::simple(name_schema(), |node| Ok(node.name()?.to_owned()), |value| json!(value))
}

/// The format of a name that is looked up later, and therefore keeps its span.
pub fn reference() -> Format<SpannedName> {
    Format::simple(name_schema(), SpannedName::read, |value| json!(value.name))
}

/// The format of an image's path, for which the inspector offers the project's images.
pub fn image_file() -> Format<SpannedName> {
    reference().annotated("x-choices", "image")
}

/// The format of an enum that `keywords!` declares.
pub fn choice<T: VariantArray + Copy + Into<&'static str>>() -> Format<T> {
    let words: Vec<&str> = T::VARIANTS.iter().map(|&variant| variant.into()).collect();
    Format::simple(json!({ "enum": words }), |node| node.choice(), |value: &T| Value::from((*value).into()))
}

/// The format that accepts any JSON and keeps it unchanged.
pub fn any_json() -> Format<Value> {
    Format::simple(json!({}), |node| Ok(node.to_value()), Value::clone)
}

/// Extends `format` to accept `null`, which is read as `None`.
pub fn nullable<T: 'static>(format: Format<T>) -> Format<Option<T>> {
    let Format { read, write, mut schema } = format;
    match schema.get_mut("enum").and_then(Value::as_array_mut) {
        Some(words) => words.push(Value::Null),
        None => schema["type"] = json!([schema["type"], "null"]),
    }
    Format::compound(
        schema,
        move |node| if node.is_null() { Some(None) } else { read(node).map(Some) },
        move |value| value.as_ref().map_or(Value::Null, &*write),
    )
}

/// The format of an array of any length.
pub fn list<T: 'static>(item: Format<T>) -> Format<Vec<T>> {
    let Format { read, write, schema } = item;
    Format::compound(
        json!({ "type": "array", "items": schema }),
        move |node| node.read_list(ANY_LENGTH, &*read),
        move |items| items.iter().map(&*write).collect(),
    )
}

/// The format of an object whose keys the author chooses. The members keep their order.
pub fn map<T: 'static>(value: Format<T>) -> Format<Vec<(String, T)>> {
    let (read, write) = (Arc::clone(&value.read), value.write);
    Format::compound(
        json!({ "type": "object", "additionalProperties": value.schema }),
        move |node| {
            let members = node.open_object()?.entries();
            node.read_each(members, |(name, value)| Some((name.to_owned(), read(&value)?)))
        },
        move |members| members.iter().map(|(name, value)| (name.clone(), write(value))).collect(),
    )
}
