//! Pretty-prints JSON as a person would write it: short values and arrays without objects stay on one line, and other
//! values get a line for each item.

use serde_json::Value;

/// A value is split over several lines if it would extend past this column.
const MAX_LINE_WIDTH: usize = 118;

/// Formats `value` as the text of a new file, in the default style.
pub fn pretty_print(value: &Value) -> String {
    Style { indent: "  ", space: " " }.format_multiline(value, "") + "\n"
}

/// The whitespace conventions of a JSON file, so that inserted text can match the text around it.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    /// One level of indentation. The string is empty for a file without indentation, whose values are never split.
    indent: &'a str,
    /// The whitespace that follows a colon or a comma.
    pub space: &'a str,
}

/// Returns the leading spaces and tabs of a line.
pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

impl<'a> Style<'a> {
    /// Detects the style of an existing JSON text.
    pub fn detect(text: &'a str) -> Self {
        let indent = text.lines().map(indentation).find(|indent| !indent.is_empty()).unwrap_or_default();
        Self { indent, space: if text.contains("\":") && !text.contains("\": ") { "" } else { " " } }
    }

    /// Returns the children of an array or object, each with its prefix. The prefix is the quoted key and colon for
    /// an object's member, and is empty for an array's item.
    pub fn items(self, value: &Value) -> Vec<(String, &Value)> {
        match value {
            Value::Array(items) => items.iter().map(|item| (String::new(), item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, child)| (format!("{}:{}", Value::from(&**key), self.space), child)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn format_inline(self, value: &Value) -> String {
        let items: Vec<_> =
            self.items(value).into_iter().map(|(key, child)| key + &self.format_inline(child)).collect();
        let (list, space) = (items.join(&format!(",{}", self.space)), self.space);
        match value {
            _ if items.is_empty() => value.to_string(),
            Value::Object(_) => format!("{{{space}{list}{space}}}"),
            _ => format!("[{list}]"),
        }
    }

    /// Formats an array or object with one line for each child. `margin` is the indentation of its first line.
    fn format_multiline(self, value: &Value, margin: &str) -> String {
        let inner_margin = format!("{margin}{}", self.indent);
        let items = self
            .items(value)
            .into_iter()
            .map(|(key, child)| format!("\n{inner_margin}{}", self.format_item(&key, child, &inner_margin)));
        let [open, close] = if value.is_object() { ['{', '}'] } else { ['[', ']'] };
        format!("{open}{}\n{margin}{close}", items.collect::<Vec<_>>().join(","))
    }

    /// Formats one value after its prefix `key`, on one line if it fits. `margin` is the indentation of the line on
    /// which the value starts.
    pub fn format_item(self, key: &str, value: &Value, margin: &str) -> String {
        let line = format!("{key}{}", self.format_inline(value));
        let is_flat = self.items(value).iter().all(|(key, child)| key.is_empty() && !child.is_object());
        if is_flat || self.indent.is_empty() || margin.len() + line.len() <= MAX_LINE_WIDTH {
            return line;
        }
        format!("{key}{}", self.format_multiline(value, margin))
    }
}
