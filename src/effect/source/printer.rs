//! Lays out JSON as a person would: what is short or flat on one line, and the rest spread.

use serde_json::Value;

/// A new value is spread over lines if it would pass this column.
const WIDTH: usize = 118;

/// The text of a new file.
pub fn printed(value: &Value) -> String {
    Style { indent: "  ", space: " " }.spread(value, "") + "\n"
}

#[derive(Clone, Copy)]
pub struct Style<'a> {
    indent: &'a str,
    /// What follows a colon or a comma.
    pub space: &'a str,
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

impl<'a> Style<'a> {
    pub fn of(text: &'a str) -> Self {
        let indent = text.lines().map(indentation).find(|indent| !indent.is_empty()).unwrap_or_default();
        Self { indent, space: if text.contains("\":") && !text.contains("\": ") { "" } else { " " } }
    }

    /// Each item of an array or object: what goes before it, and its value.
    pub fn items(self, value: &Value) -> Vec<(String, &Value)> {
        match value {
            Value::Array(items) => items.iter().map(|item| (String::new(), item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, own)| (format!("{}:{}", Value::from(&**key), self.space), own)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn on_one_line(self, value: &Value) -> String {
        let items: Vec<_> = self.items(value).into_iter().map(|(key, own)| key + &self.on_one_line(own)).collect();
        let (list, space) = (items.join(&format!(",{}", self.space)), self.space);
        match value {
            _ if items.is_empty() => value.to_string(),
            Value::Object(_) => format!("{{{space}{list}{space}}}"),
            _ => format!("[{list}]"),
        }
    }

    fn spread(self, value: &Value, margin: &str) -> String {
        let inner = format!("{margin}{}", self.indent);
        let items =
            self.items(value).into_iter().map(|(key, own)| format!("\n{inner}{}", self.item(&key, own, &inner)));
        let [open, close] = if value.is_object() { ['{', '}'] } else { ['[', ']'] };
        format!("{open}{}\n{margin}{close}", items.collect::<Vec<_>>().join(","))
    }

    /// `margin` is the indentation of the line on which it starts.
    pub fn item(self, key: &str, value: &Value, margin: &str) -> String {
        let line = format!("{key}{}", self.on_one_line(value));
        let is_flat = self.items(value).iter().all(|(key, own)| key.is_empty() && !own.is_object());
        if is_flat || self.indent.is_empty() || margin.len() + line.len() <= WIDTH {
            return line;
        }
        format!("{key}{}", self.spread(value, margin))
    }
}
