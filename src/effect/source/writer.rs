//! Writes numbers and whole files as JSON text.

use serde_json::Value;

/// Converts a float to the JSON number with the shortest decimal form that parses back to the same value.
pub fn number(value: f32) -> Value {
    value.to_string().parse().unwrap_or_default()
}

/// Converts a vector to a JSON array, with each component in its shortest decimal form.
pub fn numbers<const N: usize>(values: impl Into<[f32; N]>) -> Value {
    values.into().map(number).into_iter().collect()
}

/// Formats a JSON object with one line for each key. An array of objects gets one line for each of its items.
pub(super) fn format_line_per_item(object: &Value) -> String {
    let members = object.as_object().into_iter().flatten().map(|(key, value)| match value {
        Value::Array(items) if items.iter().all(Value::is_object) => {
            let lines: Vec<_> = items.iter().map(|item| format!("\n    {item}")).collect();
            format!("  \"{key}\": [{}\n  ]", lines.join(","))
        }
        _ => format!("  \"{key}\": {value}"),
    });
    format!("{{\n{}\n}}\n", members.collect::<Vec<_>>().join(",\n"))
}
