//! Writes numbers and whole files as JSON text.

use serde_json::Value;

/// The shortest decimal that reads back as `value`.
pub fn number(value: f32) -> Value {
    value.to_string().parse().unwrap_or_default()
}

pub(super) fn numbers<const N: usize>(values: impl Into<[f32; N]>) -> Value {
    values.into().map(number).into_iter().collect()
}

/// The text of an object, with a line for each of its keys and for each item of its lists of objects.
pub(super) fn line_per_item(object: &Value) -> String {
    let members = object.as_object().into_iter().flatten().map(|(key, value)| match value {
        Value::Array(items) if items.iter().all(Value::is_object) => {
            let lines: Vec<_> = items.iter().map(|item| format!("\n    {item}")).collect();
            format!("  \"{key}\": [{}\n  ]", lines.join(","))
        }
        _ => format!("  \"{key}\": {value}"),
    });
    format!("{{\n{}\n}}\n", members.collect::<Vec<_>>().join(",\n"))
}
