//! The formats of single values, and of lists and maps of them.

use std::{ops::RangeInclusive, sync::Arc};

use glam::{Vec3, Vec4};
use serde_json::{Value, json};
use strum::VariantArray;

use super::Format;
use crate::source::{
    json::{ANY, Named, Node},
    writer::{number, numbers},
};

/// The schema of an array of numbers.
pub fn vector_schema(length: RangeInclusive<usize>) -> Value {
    json!({ "type": "array", "items": { "type": "number" }, "minItems": length.start(), "maxItems": length.end() })
}

pub fn boolean() -> Format<bool> {
    Format::simple(json!({ "type": "boolean" }), |node| node.boolean(), |value| json!(value))
}

/// Any finite number.
pub fn float() -> Format<f32> {
    Format::simple(json!({ "type": "number" }), |node| node.float(), |value| number(*value))
}

/// A number in a range. One outside it is written as the nearest that can be read back.
pub fn between(least: f32, most: f32) -> Format<f32> {
    let schema = json!({ "type": "number", "minimum": number(least), "maximum": number(most) });
    Format::simple(schema, move |node| node.between(least, most), move |value| number(value.clamp(least, most)))
}

/// A number in a range that keeps double precision.
pub fn double_between(least: f64, most: f64) -> Format<f64> {
    let expected = format!("a number from {least} to {most}");
    Format::simple(
        json!({ "type": "number", "minimum": least, "maximum": most }),
        move |node| node.number_that(&expected, |number| (least..=most).contains(&number)),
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

/// A colour without alpha, for which the inspector shows a colour picker.
pub fn rgb() -> Format<Vec3> {
    vec3().annotated("x-color", true)
}

/// A colour whose alpha is 1 if it is left out.
pub fn rgba() -> Format<Vec4> {
    let read = |node: &Node<'_>| match node.items(3..=4)?.len() {
        3 => Ok(node.vec3()?.extend(1.0)),
        _ => node.vec4(),
    };
    Format::simple(vector_schema(3..=4), read, |value| numbers(*value)).annotated("x-color", true)
}

/// Any string, the empty one included.
pub fn string() -> Format<String> {
    Format::simple(json!({ "type": "string" }), |node| Ok(node.string()?.to_owned()), |value| json!(value))
}

fn name_schema() -> Value {
    json!({ "type": "string", "minLength": 1 })
}

/// A string that is not empty.
pub fn name() -> Format<String> {
    Format::simple(name_schema(), |node| Ok(node.name()?.to_owned()), |value| json!(value))
}

/// The name of something that is looked up later, with its place.
pub fn reference() -> Format<Named> {
    Format::simple(name_schema(), Named::read, |value| json!(value.name))
}

/// The path of an image, for which the inspector offers the project's images.
pub fn image_file() -> Format<Named> {
    reference().annotated("x-choices", "image")
}

/// A variant of an enum that `keywords!` declares.
pub fn choice<T: VariantArray + Copy + Into<&'static str>>() -> Format<T> {
    let words: Vec<&str> = T::VARIANTS.iter().map(|&variant| variant.into()).collect();
    Format::simple(json!({ "enum": words }), |node| node.choice(), |value: &T| Value::from((*value).into()))
}

/// Any JSON, kept as it is.
pub fn anything() -> Format<Value> {
    Format::simple(json!({}), |node| Ok(node.authored()), Value::clone)
}

/// A value of `format`, or `null`.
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

pub fn list<T: 'static>(item: Format<T>) -> Format<Vec<T>> {
    let Format { read, write, schema } = item;
    Format::compound(
        json!({ "type": "array", "items": schema }),
        move |node| node.read_list(ANY, &*read),
        move |items| items.iter().map(&*write).collect(),
    )
}

/// An object whose keys the author chooses.
pub fn map<T: 'static>(value: Format<T>) -> Format<Vec<(String, T)>> {
    let (read, write) = (Arc::clone(&value.read), value.write);
    Format::compound(
        json!({ "type": "object", "additionalProperties": value.schema }),
        move |node| {
            let members = node.open()?.entries();
            node.read_each(members, |(name, value)| Some((name.to_owned(), read(&value)?)))
        },
        move |members| members.iter().map(|(name, value)| (name.clone(), write(value))).collect(),
    )
}
